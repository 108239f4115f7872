//! Facts about mounts of one file from a volume that Kubernetes itself fills.

use rustc_hash::FxHashMap;

use super::reference::{data, has_final_keys};
use super::{Sink, at, derived, list, maybe_mention, text};
use crate::fact::{Field, Type, kind};
use crate::manifest::object::Object;
use crate::manifest::set::ObjectSet;
use crate::manifest::yaml::Node;

const MOST_LISTED: usize = 32;

kind!(SubPath, "sub-path", "The `subPath` of a mount, where the inputs show every file of its ConfigMap, Secret, downward API or projected volume. Paths start at that path.", {
    container: Text "the container's name",
    volume: Text "the volume's name",
    sub_path: Text "as it is written",
    found: Bool "whether the volume has that file or folder",
    files: List "the files that it has, where that one is not found",
    target: Text "the ConfigMap or Secret whose keys name the files; no value where `items` do",
    target_kind: Text "its kind",
    target_name: Text "its name",
    optional: Bool "whether the volume may do without it",
});

#[derive(Default)]
struct Contents<'s> {
    files: Vec<Node<'s>>,
    /// The object whose keys are among the files, and whether it is optional.
    keyed: Option<(&'s Object<'s>, bool)>,
}

pub fn sub_paths<'s>(set: &'s ObjectSet<'s>, sink: &mut Sink<'s, '_>) {
    for workload in set.workloads().filter(|workload| workload.is_literal()) {
        let object = workload.object;
        let mut mounts = workload
            .containers()
            .flat_map(|container| container.get("volumeMounts").items().map(move |mount| (container, mount)))
            .filter_map(|(container, mount)| Some((container, mount, inner_path(mount.get("subPath").known()?)?)))
            .peekable();
        if mounts.peek().is_none() || set.may_change(object, "volume") {
            continue;
        }
        let volumes = workload.pod().get("volumes").items();
        let volumes: FxHashMap<_, _> =
            volumes.filter_map(|it| Some((it.get("name").known()?, contents(set, object, it)?))).collect();
        for (container, mount, wanted) in mounts {
            let Some(Contents { files, keyed }) = mount.get("name").known().and_then(|name| volumes.get(name)) else {
                continue;
            };
            let mut paths = files.iter().filter_map(|file| inner_path(file.text()?));
            let found = paths.any(|path| std::path::Path::new(path).starts_with(wanted));
            let (target, written) = (keyed.map(|(target, _)| target), mount.get("subPath"));
            let fact = SubPath {
                container: text(container.get("name")),
                volume: text(mount.get("name")),
                sub_path: text(written),
                found: at(found, written),
                files: list(files.iter().take(if found { 0 } else { MOST_LISTED }).copied().map(text)),
                target: maybe_mention(target),
                target_kind: derived(target.map(|target| target.kind)),
                target_name: derived(target.map(|target| target.name)),
                optional: Field::derived(keyed.is_some_and(|(_, is_optional)| is_optional)),
            };
            sink.push(object, written, fact);
        }
    }
}

/// None for the whole volume, and for the kubelet's own folders in it, such as `..data`.
fn inner_path(written: &str) -> Option<&str> {
    Some(written.trim_start_matches("./")).filter(|path| !matches!(*path, "" | ".") && !path.starts_with(".."))
}

/// None unless every file is known.
fn contents<'s>(set: &'s ObjectSet<'s>, user: &'s Object<'s>, volume: Node<'s>) -> Option<Contents<'s>> {
    let projected = volume.at("projected.sources");
    let mut contents = Contents::default();
    for source in projected.items().chain((!projected.exists()).then_some(volume)) {
        let (key, settings) = source.entries().find(|(key, value)| *key != "name" && value.is_set())?;
        let items = settings.get("items");
        match key {
            "serviceAccountToken" | "clusterTrustBundle" => contents.files.push(settings.get("path")),
            _ if items.is_placeholder() => return None,
            "configMap" | "secret" | "downwardAPI" if !items.is_empty() => {
                contents.files.extend(items.items().map(|item| item.get("path")));
            }
            // A rule asks what else may fill the object, and can ask that of only one.
            "configMap" | "secret" if contents.keyed.is_none() => {
                let kind = if key == "secret" { "Secret" } else { "ConfigMap" };
                let name = settings.get("name").or(settings.get("secretName")).known()?;
                let [target] = set.find(kind, name, set.place(user))[..] else { return None };
                if !has_final_keys(set, target) {
                    return None;
                }
                contents.files.extend(data(target).flat_map(Node::entries).filter_map(|(_, value)| value.key()));
                contents.keyed = Some((target, settings.get("optional").is_true()));
            }
            _ => return None,
        }
    }
    (!contents.files.is_empty() && contents.files.iter().all(|file| file.known().is_some())).then_some(contents)
}
