//! Facts about what is defined twice.

use rustc_hash::FxHashMap;

use super::{Sink, text};
use crate::fact::{Field, Type, kind};
use crate::manifest::object::Object;
use crate::manifest::set::ObjectSet;
use crate::manifest::workload::Workload;
use crate::manifest::yaml::Node;

kind!(Duplicate, "duplicate", "Something that is defined again. Paths start at the later definition.", {
    what: Text "`object` (in one file), `rival` (an object that another plain manifest of its folder or Argo CD Application defines differently), `key` (in a map), `env` (in a container) or `webhook` (in a configuration)",
    repeated: Text "the name, where it is repeated",
    first: Text "the name, where it is first defined",
    container: Text "the container of an `env`",
    other_file: Text "for a `rival`, the file of the first definition",
    together: Bool "for a `rival`, whether one installer is known to apply both files",
});

pub fn duplicates<'s>(set: &'s ObjectSet<'s>, sink: &mut Sink<'s, '_>) {
    rivals(set, sink);
    let mut push = |what: &str, object, node, (first, again): (Node<'s>, Node<'s>), container| {
        sink.push(
            object,
            node,
            Duplicate {
                what: Field::derived(what),
                repeated: text(again),
                first: text(first),
                container,
                ..Duplicate::default()
            },
        );
    };
    let mut seen: FxHashMap<_, &Object<'_>> = FxHashMap::default();
    for object in set.whole_objects() {
        // Hooks for different events never exist together.
        let events = Some(object.hook_events()).filter(|events| !events.is_empty()).unwrap_or(vec![String::new()]);
        let written = object.root.at("metadata.namespace").text().filter(|_| object.namespaced);
        let identity = (object.file.index, object.group, object.kind, object.namespace.or(written), object.name);
        let firsts: Vec<_> = events.into_iter().map(|event| *seen.entry((identity, event)).or_insert(object)).collect();
        let is_named = object.root.at("metadata.name").known().is_some();
        if let Some(first) = firsts.iter().find(|first| first.id != object.id && is_named) {
            push("object", object, object.root, (first.name_node(), object.name_node()), Field::default());
        }
        if object.is_webhook_configuration() {
            for (node, names) in repeated_names(object.root.get("webhooks")) {
                push("webhook", object, node, names, Field::default());
            }
        }
        for container in Workload::of(object).into_iter().flat_map(Workload::containers) {
            for (node, names) in repeated_names(container.get("env")) {
                push("env", object, node, names, text(container.get("name")));
            }
        }
    }
    for objects in set.objects.chunk_by(|a, b| std::ptr::eq(a.document, b.document)) {
        for (first, again) in objects[0].document.tree().into_iter().flat_map(|tree| tree.duplicate_keys()) {
            let holder = objects.partition_point(|object| object.root.range().start <= again.range().start);
            push("key", &objects[holder.saturating_sub(1)], again, (first, again), Field::default());
        }
    }
}

fn rivals<'s>(set: &'s ObjectSet<'s>, sink: &mut Sink<'s, '_>) {
    let is_compared = |object: &&Object<'s>| {
        let is_named = object.root.at("metadata.name").known().is_some();
        is_named && !object.is_live && object.hook_events().is_empty() && set.is_applied_as_written(object)
    };
    let mut seen = FxHashMap::default();
    for object in set.whole_objects().filter(is_compared) {
        let home = (object.deployed_by, set.place(object).folder);
        let written = object.root.at("metadata.namespace").text().filter(|_| object.namespaced);
        let identity = (home, object.group, object.kind, object.namespace.or(written), object.name);
        let first = *seen.entry(identity).or_insert(object);
        if first.file.index != object.file.index && first.root.to_json() != object.root.to_json() {
            let fact = Duplicate {
                what: Field::derived("rival"),
                repeated: text(object.name_node()),
                first: text(first.name_node()),
                other_file: Field::derived(first.file.path.as_str()),
                together: Field::derived(set.is_built(object.file)),
                ..Duplicate::default()
            };
            sink.push(object, object.root, fact);
        }
    }
}

/// Each item whose name an earlier one has, with both names.
fn repeated_names(items: Node<'_>) -> Vec<(Node<'_>, (Node<'_>, Node<'_>))> {
    let mut seen = FxHashMap::default();
    let repeated = items.items().enumerate().filter_map(|(index, item)| {
        let name = item.get("name");
        let (first_index, first) = *seen.entry(name.known()?).or_insert((index, name));
        (first_index != index).then_some((item, (first, name)))
    });
    repeated.collect()
}
