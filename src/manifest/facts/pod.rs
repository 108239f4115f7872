//! Facts about workloads and their containers.

use rustc_hash::FxHashMap;

use super::guesses::near_miss;
use super::{Sink, at, list, maybe, maybe_mention, text};
use crate::fact::{Field, Type, kind};
use crate::manifest::process::Image;
use crate::manifest::selector::Selector;
use crate::manifest::set::ObjectSet;
use crate::manifest::workload::Workload;
use crate::manifest::yaml::Node;

kind!(WorkloadFact, "workload", "An object that makes pods. Paths start at the pod template, which holds `metadata` and `spec`.", {
    replicas: Number "`spec.replicas`, as written",
    autoscaler: Text "the HorizontalPodAutoscaler or KEDA ScaledObject that scales it",
    live: Bool "whether it was read back from a cluster",
    has_selector: Bool "whether it has a selector; no value if an overlay may add one",
    unmet_terms: List "the terms of its selector that its own pods do not meet",
    pod_labels: List "the labels of its pods, as `key=value`",
});

kind!(Container, "container", "A container or init container of a workload. Paths start at the container.", {
    container: Text "its name",
    image: Text "its image; no value for a placeholder, or if a kustomization sets it",
    repository: Text "the image without its tag and digest",
    tag: Text "the image's tag",
    digest: Text "the image's digest",
    has_resources: Bool "whether it has a request or a limit; no value if an overlay may add one",
    limit_range: Text "a LimitRange in its namespace",
});

kind!(Mount, "mount", "A volume mount or device of a container. Paths start at the mount.", {
    container: Text "the container's name",
    volume: Text "the name that it mounts",
    found: Bool "whether a volume or claim template has that name; no value if an overlay may add one",
    volumes: List "the pod's volumes, where it is not found",
    nearest: Text "the one volume whose name is nearly the same",
});

kind!(Resource, "resource", "A resource that a container requests. Paths start at the container's `resources`.", {
    container: Text "the container's name",
    resource: Text "such as `cpu` or `memory`",
    request: Quantity "the amount requested",
    limit: Quantity "the limit for the same resource",
});

fn literal_workloads<'s>(set: &'s ObjectSet<'s>) -> impl Iterator<Item = Workload<'s>> {
    set.workloads().filter(|workload| workload.is_literal())
}

pub fn workloads<'s>(set: &'s ObjectSet<'s>, sink: &mut Sink<'s, '_>) {
    for workload in literal_workloads(set) {
        let (object, written) = (workload.object, workload.object.spec().get("selector"));
        let is_plain = matches!(object.kind, "ReplicationController" | "DeploymentConfig");
        let selector = if is_plain { Selector::from_labels(written) } else { Selector::new(written) };
        let labels = workload.labels();
        let is_known = !selector.has_placeholder()
            && !labels.is_placeholder()
            && !labels.entries().any(|(_, value)| value.is_placeholder());
        let is_final = is_known && !set.may_change(object, "labels") && !set.may_change(object, "selector");
        let unmet = selector
            .terms
            .iter()
            .filter(|term| is_final && !term.accepts(crate::manifest::selector::label(labels, term.key)));
        let fact = WorkloadFact {
            replicas: object.spec().get("replicas").field(Type::Number),
            autoscaler: maybe_mention(set.autoscaler(object)),
            live: Field::derived(object.is_live),
            has_selector: maybe(is_final.then_some(!selector.terms.is_empty() || written.is_placeholder()), written),
            unmet_terms: list(unmet.map(|term| at(term.describe(), term.node))),
            pod_labels: label_list(labels),
        };
        sink.push(object, workload.template, fact);
    }
}

/// One label for the whole map, where a list would give one for each item.
pub fn label_list(labels: Node<'_>) -> Field {
    let items =
        labels.entries().map(|(key, value)| Field::derived(format!("{key}={}", value.text().unwrap_or_default())));
    Field { span: Some(labels.span()), ..list(items) }
}

pub fn containers<'s>(set: &'s ObjectSet<'s>, sink: &mut Sink<'s, '_>) {
    for workload in set.objects.iter().filter_map(Workload::of).filter(|workload| workload.is_literal()) {
        let object = workload.object;
        let limit_range = maybe_mention(set.siblings("LimitRange", set.place(object)).first().copied());
        for container in workload.containers() {
            let (image, resources) = (container.get("image"), container.get("resources"));
            let written = image.known().filter(|_| !set.may_change(object, "image"));
            let parts = written.map(Image::parse);
            let has_resources =
                resources.is_placeholder() || ["requests", "limits"].iter().any(|key| !resources.get(key).is_empty());
            let fact = Container {
                container: text(container.get("name")),
                image: maybe(written, image),
                repository: maybe(parts.as_ref().map(|parts| parts.repository), image),
                tag: maybe(parts.as_ref().and_then(|parts| parts.tag), image),
                digest: maybe(parts.as_ref().and_then(|parts| parts.digest), image),
                has_resources: maybe(
                    Some(has_resources).filter(|&has| has || !set.may_change(object, "resources")),
                    resources,
                ),
                limit_range: limit_range.clone(),
            };
            sink.push(object, container, fact);
        }
    }
}

pub fn mounts<'s>(set: &'s ObjectSet<'s>, sink: &mut Sink<'s, '_>) {
    const MOST_LISTED: usize = 32;
    for workload in literal_workloads(set) {
        let (object, volumes) = (workload.object, workload.pod().get("volumes"));
        let claims = object.spec().get("volumeClaimTemplates").items().map(|claim| claim.at("metadata.name"));
        let names = volumes.items().map(|volume| volume.get("name")).chain(claims);
        let by_name: FxHashMap<_, _> = names.clone().map(|name| (name.text(), name)).collect();
        let is_open =
            volumes.is_placeholder() || names.clone().any(Node::is_placeholder) || set.may_change(object, "volume");
        for container in workload.containers() {
            for mount in container.get("volumeMounts").items().chain(container.get("volumeDevices").items()) {
                let Some(name) = mount.get("name").known() else { continue };
                let found = by_name.contains_key(&Some(name));
                let others = names.clone().take(if found { 0 } else { MOST_LISTED });
                let fact = Mount {
                    container: text(container.get("name")),
                    volume: text(mount.get("name")),
                    found: maybe(Some(found).filter(|&found| found || !is_open), mount.get("name")),
                    volumes: list(others.clone().map(text)),
                    nearest: near_miss(name, others),
                };
                sink.push(object, mount, fact);
            }
        }
    }
}

pub fn resources<'s>(set: &'s ObjectSet<'s>, sink: &mut Sink<'s, '_>) {
    for workload in literal_workloads(set) {
        for container in workload.containers() {
            let resources = container.get("resources");
            for (name, request) in resources.get("requests").entries() {
                let fact = Resource {
                    container: text(container.get("name")),
                    resource: at(name, request.key().unwrap_or(request)),
                    request: request.field(Type::Quantity),
                    limit: resources.get("limits").get(name).field(Type::Quantity),
                };
                sink.push(workload.object, resources, fact);
            }
        }
    }
}
