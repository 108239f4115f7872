//! Facts about single objects.

use super::{Sink, at, list, maybe};
use crate::fact::{Field, Type, kind};
use crate::manifest::object::Object;
use crate::manifest::resource;
use crate::manifest::set::ObjectSet;
use crate::manifest::yaml::Node;

kind!(ObjectFact, "object", "Any Kubernetes object, or a configuration file of a component. Paths start at its root.", {
    live: Bool "whether it was read back from a cluster",
    size: Quantity "its size as compact JSON",
    data_size: Quantity "the size of a ConfigMap's or Secret's values, after base64 decoding",
    built_in: Bool "whether the API server serves its group without a CRD",
});

kind!(Definition, "crd", "A CustomResourceDefinition. Paths start at its root.", {
    expected_name: Text "`<plural>.<group>`",
    versions: Number "how many versions it lists",
    storage_versions: List "the versions that are marked for storage",
    storage_count: Number "how many those are",
});

kind!(ApiService, "apiservice", "An APIService. Paths start at its root.", {
    expected_name: Text "`<version>.<group>`",
});

pub fn objects<'s>(set: &'s ObjectSet<'s>, sink: &mut Sink<'s, '_>) {
    for object in &set.objects {
        let holds_data = object.is("ConfigMap") || object.is("Secret");
        let values = |key| object.root.get(key).entries().filter_map(|(_, value)| value.text());
        let decoded =
            |key| values(key).map(|value| value.trim_end().trim_end_matches('=').len() * 3 / 4).sum::<usize>();
        let plain = |key| values(key).map(str::len).sum::<usize>();
        let data_size = || match object.kind {
            "Secret" => decoded("data") + plain("stringData"),
            _ => plain("data") + decoded("binaryData"),
        };
        let fact = ObjectFact {
            live: Field::derived(object.is_live),
            built_in: Field::derived(resource::is_built_in(object.group)),
            size: at(bytes(object.root.json_size()), object.name_node()),
            data_size: maybe(holds_data.then(|| bytes(data_size())), object.name_node()),
        };
        sink.push(object, object.root, fact);
    }
}

fn bytes(size: usize) -> crate::fact::Value {
    crate::fact::Value::Quantity(size as f64, size.to_string().into())
}

pub fn definitions<'s>(set: &'s ObjectSet<'s>, sink: &mut Sink<'s, '_>) {
    for crd in set.of_kind("CustomResourceDefinition") {
        let versions = crd.spec().get("versions");
        let stored = || versions.items().filter(|version| version.get("storage").is_true());
        let is_known =
            !versions.items().any(|version| version.get("storage").is_placeholder()) && !set.may_change(crd, "storage");
        let fact = Definition {
            expected_name: joined_name(crd, crd.spec().at("names.plural"), crd.spec().get("group")),
            versions: at(versions.items().len(), versions),
            storage_versions: list(stored().map(|version| maybe(version.get("name").text(), version.get("storage")))),
            storage_count: maybe(is_known.then(|| stored().count()), versions),
        };
        sink.push(crd, crd.root, fact);
    }
}

pub fn api_services<'s>(set: &'s ObjectSet<'s>, sink: &mut Sink<'s, '_>) {
    for object in set.of_kind("APIService") {
        let expected_name = joined_name(object, object.spec().get("version"), object.spec().get("group"));
        sink.push(object, object.root, ApiService { expected_name });
    }
}

fn joined_name(object: &Object<'_>, first: Node<'_>, group: Node<'_>) -> Field {
    let is_known = !object.name_node().is_placeholder() && !group.is_placeholder();
    maybe(
        first.known().filter(|_| is_known).map(|first| format!("{first}.{}", group.text().unwrap_or_default())),
        first,
    )
}
