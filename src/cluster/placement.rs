//! Where a log was written, as far as its path and the name of its stream tell.

use super::address::Address;
use super::name::{Name, ObjectName, POD, workload_of};
use super::vocabulary::Vocabulary;

/// Words in a file's name that tell copies of one log apart, and not machines.
const RUN_WORDS: [&str; 12] =
    ["log", "logs", "txt", "journal", "previous", "prev", "current", "old", "new", "stdout", "stderr", "service"];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Placement {
    pub node: Option<Name>,
    pub pod: Option<ObjectName>,
    /// The unit or container.
    pub program: Option<Name>,
    /// The rest of the file's name, or else its folder. It may be a node or a container, or mean nothing.
    pub hint: Name,
    /// The name of the cluster that kind exported it from.
    pub kind_cluster: Option<Name>,
    /// The log is of a run that another has followed.
    pub is_past_run: bool,
    /// The log is of a tool on another machine, with a clock of its own.
    pub is_outside: bool,
    /// It is what a bundle's collector got for a command of its own.
    pub is_collectors: bool,
    /// It is no log, but what an object's Events and status say.
    pub is_reported: bool,
    /// Where the process says that it listens.
    pub addresses: Vec<Address>,
}

impl Placement {
    /// `host` is the part of `stream` that names a machine, if one does.
    pub fn new(path: &str, stream: Option<&str>, host: Option<&str>, vocabulary: &Vocabulary) -> Self {
        let parts: Vec<_> = path.split(['/', '\\', '!']).collect();
        let mut placement = Self::of_path(&parts);
        let names: Vec<_> = stream.into_iter().flat_map(|stream| stream.split([' ', '/'])).collect();
        match (host, names.as_slice()) {
            (None, [_, pod, container]) if placement.pod.as_ref().is_some_and(|own| own.name == *pod) => {
                placement.program = Some((*container).into());
            }
            // A container's own lines may quote a journal.
            _ if placement.pod.is_some() => {}
            (Some(host), [.., unit]) => {
                placement.node.get_or_insert(host.into());
                placement.program = Some(unit.trim_end_matches(".service").into());
            }
            (None, [pod, container]) => placement.in_pod(None, pod, Some(container)),
            (None, [namespace, pod, container]) => placement.in_pod(Some(namespace), pod, Some(container)),
            (None, [name]) => placement.read_name(name, vocabulary),
            _ => placement.read_name(parts.last().unwrap_or(&path), vocabulary),
        }
        if placement.hint.is_empty() {
            placement.hint = parts.iter().rev().nth(1).copied().unwrap_or_default().into();
        }
        placement
    }

    fn of_path(parts: &[&str]) -> Self {
        let mut placement = Self::default();
        match parts {
            // must-gather
            [.., "namespaces", namespace, "pods", pod, container, _, "logs", _] => {
                placement.in_pod(Some(namespace), pod, Some(container));
            }
            // /var/log/pods
            [.., folder, container, file]
                if let [namespace, pod, _] = folder.split('_').collect::<Vec<_>>()[..]
                    && file.starts_with(|first: char| first.is_ascii_digit()) =>
            {
                placement.in_pod(Some(namespace), pod, Some(container));
            }
            // /var/log/containers
            [.., "containers", file]
                if let [pod, namespace, rest] = file.split('_').collect::<Vec<_>>()[..]
                    && let Some((container, _)) = rest.rsplit_once('-') =>
            {
                placement.in_pod(Some(namespace), pod, Some(container));
            }
            // kubectl cluster-info dump
            [.., namespace, pod, "logs.txt"] if *namespace == "kube-system" || workload_of(pod).is_some() => {
                placement.in_pod(Some(namespace), pod, None);
            }
            // Rancher and sosreport
            [.., "k3s" | "rke2" | "k8s", "kubectl", _] => placement.is_collectors = true,
            [.., file]
                if parts.contains(&"sos_commands") && file.starts_with("kubectl_") && !file.contains("_logs") =>
            {
                placement.is_collectors = true
            }
            _ => {}
        }
        for start in 0..parts.len() {
            match parts[start..] {
                ["nodes", node, _, ..] => placement.node = Some(without_archive_ending(node).into()),
                [node, below, ..] if let Some(cluster) = kind_cluster(node).filter(|_| is_in_kind_node(below)) => {
                    (placement.node, placement.kind_cluster) = (Some(node.into()), Some(cluster.into()));
                }
                _ => {}
            }
        }
        placement
    }

    fn in_pod(&mut self, namespace: Option<&str>, pod: &str, container: Option<&str>) {
        (self.pod, self.program) = (Some(ObjectName::new(POD, namespace, pod)), container.map(Into::into));
    }

    /// People name a saved log after its pod, its program or its node, or after two of them.
    fn read_name(&mut self, name: &str, vocabulary: &Vocabulary) {
        let stem = name.split_once(".log").map_or(name, |(stem, _)| stem);
        let mut stem = stem.to_ascii_lowercase().replace('_', "-");
        while let Some((rest, word)) = stem.rsplit_once(['-', '.']).or(Some(("", &stem)))
            && RUN_WORDS.contains(&word)
        {
            stem.truncate(rest.len());
        }
        if workload_of(&stem).is_some_and(|owner| stem.len() - owner.len() > 5) {
            return self.in_pod(None, &stem, None);
        }
        let programs = vocabulary.roles.iter().flat_map(|(_, role)| &role.programs);
        let found = programs.filter_map(|program| {
            let before =
                stem.strip_suffix(program.as_str()).filter(|rest| rest.is_empty() || rest.ends_with(['-', '.']));
            // `etcd-cp-1` is etcd, but `etcd-operator` is not.
            let is_machine =
                |rest: &&str| rest.starts_with(['-', '.']) && rest.contains(|it: char| it.is_ascii_digit());
            Some((program, before.or(stem.strip_prefix(program.as_str()).filter(is_machine))?))
        });
        let found = found.max_by_key(|(program, _)| program.len());
        self.program = found.map(|(program, _)| program.into());
        self.hint = found.map_or(stem.as_str(), |(_, rest)| rest.trim_matches(['-', '.'])).into();
    }
}

/// A collector may pack the files of each node into an archive of that name.
pub fn without_archive_ending(name: &str) -> &str {
    [".zip", ".tar", ".tgz", ".tar.gz", ".tar.xz", ".tar.zst"]
        .iter()
        .find_map(|end| name.strip_suffix(end))
        .unwrap_or(name)
}

/// kind names a node after its cluster, its role and perhaps a number.
pub fn kind_cluster(node: &str) -> Option<&str> {
    let role = node.trim_end_matches(|letter: char| letter.is_ascii_digit());
    role.strip_suffix("-control-plane").or(role.strip_suffix("-worker"))
}

fn is_in_kind_node(name: &str) -> bool {
    matches!(name, "pods" | "containers") || name.ends_with(".log")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cluster::Role;

    #[test]
    fn paths_and_streams_name_nodes_pods_and_programs() {
        let programs = ["kubelet", "etcd"].map(String::from).into();
        let vocabulary =
            Vocabulary { roles: vec![(String::new(), Role { programs, ..Role::default() })], ..Vocabulary::default() };
        for (path, stream, host, expected) in [
            ("a.log", Some("cp-1 kubelet"), Some("cp-1"), "node=cp-1 program=kubelet"),
            ("a.log", Some("shop/web-0/app"), None, "pod=shop/web-0 program=app"),
            (
                "lab-worker2/pods/shop_web-0_1f/app/3.log",
                None,
                None,
                "node=lab-worker2 pod=shop/web-0 program=app hint=app",
            ),
            ("containers/web-0_shop_my-app-1f.log", None, None, "pod=shop/web-0 program=my-app hint=containers"),
            ("b.zip!nodes/w1/kubelet.log", None, None, "node=w1 program=kubelet hint=w1"),
            ("cart-6d8f7b9c5-q4x7n-previous.log", None, None, "pod=/cart-6d8f7b9c5-q4x7n"),
            ("Worker_1-kubelet.log.1", None, None, "program=kubelet hint=worker-1"),
            ("etcd-cp-2.txt", None, None, "program=etcd hint=cp-2"),
            ("etcd-operator.log", None, None, "hint=etcd-operator"),
        ] {
            let Placement { node, pod, program, hint, .. } = Placement::new(path, stream, host, &vocabulary);
            let pod = pod.map(|pod| format!("{}/{}", pod.namespace.unwrap_or_default(), pod.name).into());
            let parts =
                [("node", node), ("pod", pod), ("program", program), ("hint", Some(hint).filter(|it| !it.is_empty()))];
            let parts: Vec<_> =
                parts.into_iter().filter_map(|(key, value)| Some(format!("{key}={}", value?))).collect();
            assert_eq!(parts.join(" "), expected, "{path}");
        }
    }
}
