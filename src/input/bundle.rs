//! Recognises the layouts that collectors write, so that the files of one bundle count as one cluster.

use rustc_hash::FxHashSet;

use super::name;
use super::rotation::is_pod_folder;
use crate::cluster::{kind_cluster, without_archive_ending};

/// The bundle roots that the paths seen so far give away.
#[derive(Default)]
pub struct Bundles {
    clusters: FxHashSet<String>,
    /// Folders of one machine's logs, which are clusters unless they lie in a larger bundle.
    machines: FxHashSet<String>,
}

/// How sure it is that a folder holds all of one cluster.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Root {
    Folder,
    Machine,
    Bundle,
}

impl Bundles {
    pub fn learn(&mut self, path: &str) {
        let parts: Vec<&str> = path.split('/').collect();
        for index in 0..parts.len() {
            let (above, below) = parts.split_at(index);
            if is_top_of_cluster(above.last().unwrap_or(&""), below) {
                self.clusters.insert(above.join("/"));
            } else if is_top_of_machine(below) {
                self.machines.insert(above.join("/"));
                // `pods/` itself would match next, and part the pods from the journal beside them.
                break;
            }
        }
    }

    /// The root of the nearest bundle around a file, or else its folder.
    pub fn cluster<'a>(&self, path: &'a str) -> (&'a str, Root) {
        let nearest = |roots: &FxHashSet<String>| {
            let ancestors = path.rmatch_indices('/').map(|(slash, _)| &path[..slash]);
            ancestors.chain([""]).find(|ancestor| roots.contains(*ancestor))
        };
        let bundle = nearest(&self.clusters).map(|root| (root, Root::Bundle));
        let bundle = bundle.or_else(|| Some((nearest(&self.machines)?, Root::Machine)));
        bundle.unwrap_or_else(|| (name::folder(path), Root::Folder))
    }
}

/// Whether the path `below` shows that `folder` is the root of a bundle.
fn is_top_of_cluster(folder: &str, below: &[&str]) -> bool {
    match below {
        // kind export logs
        ["kind-version.txt"] => true,
        [node, "pods" | "containers", _, ..] | [node, "journal.log" | "kubelet.log" | "serial.log"]
            if kind_cluster(node).is_some() =>
        {
            true
        }
        // A folder or an archive for each node
        ["nodes", _, _] | ["nodes", _, "pods" | "containers" | "var", _, ..] => true,
        ["nodes", archive] => without_archive_ending(archive) != *archive,
        // kubectl cluster-info dump
        ["kube-system", _, "logs.txt"] | [_, "replication-controllers.json" | "replication-controllers.yaml"] => true,
        // must-gather
        ["cluster-scoped-resources" | "host_service_logs", _, ..] => true,
        ["namespaces", _, "pods", _, _, _, "logs", ..] => true,
        // sosreport
        ["sos_commands" | "sos_strings", _, ..] => true,
        ["var", "log", ..] => folder.starts_with("sosreport-"),
        // troubleshoot
        ["cluster-resources", "pods", _, ..] | ["cluster-resources", "nodes.json"] | ["host-collectors", _, ..] => true,
        // Harvester and Longhorn
        ["yamls", "cluster" | "namespaced", _, ..] => true,
        // Rancher
        ["systeminfo", _] | ["k3s" | "rke2" | "k8s", "kubectl" | "podlogs" | "containerlogs", _] => true,
        // microk8s inspect
        [unit, "systemctl.log" | "journal.log"] if unit.starts_with("snap.microk8s.") => true,
        // Zuul
        ["job-output.txt" | "job-output.txt.gz" | "zuul-manifest.json"] | ["zuul-info", _] => true,
        _ => false,
    }
}

fn is_top_of_machine(below: &[&str]) -> bool {
    match below {
        ["pods", pod, _, _] | [pod, _, _] if is_pod_folder(pod) => is_restart_log(below[below.len() - 1]),
        ["containers", link] => is_pod_folder(link) && link.ends_with(".log"),
        ["pod-logs", _, _, _, ..] => true,
        _ => false,
    }
}

fn is_restart_log(file: &str) -> bool {
    file.split_once(".log").is_some_and(|(restart, _)| restart.parse::<u32>().is_ok())
}
