//! Who was well when a cluster's state was recorded. It settles what a log leaves in doubt.

use jiff::Timestamp;
use rustc_hash::{FxHashMap, FxHashSet};

use super::name::{Name, ObjectName};

#[derive(Clone, Debug, Default)]
pub struct Census {
    /// By name.
    pub pods: FxHashMap<Name, Vec<PodHealth>>,
    /// Whether each is ready.
    pub nodes: FxHashMap<Name, bool>,
    pub lists_all_pods: bool,
    /// The namespaces all of whose pods are here.
    pub listed_namespaces: FxHashSet<Name>,
    /// Some of the state came from the API server, which was therefore up.
    pub has_api_answered: bool,
    /// When a node or a part of the control plane started, in order.
    pub starts: Vec<Timestamp>,
}

#[derive(Clone, Debug)]
pub struct PodHealth {
    pub namespace: Option<Name>,
    /// None for a pod that is only named, or that has failed for good.
    pub is_sound: Option<bool>,
    pub node: Option<Name>,
    /// The latest start of a container that is ready.
    pub ready_since: Option<Timestamp>,
}

impl Census {
    pub fn pod(&self, pod: &ObjectName) -> Option<&PodHealth> {
        let fits = |own: &&PodHealth| {
            own.namespace.as_ref().zip(pod.namespace.as_ref()).is_none_or(|(own, wanted)| own == wanted)
        };
        self.pods.get(&pod.name)?.iter().find(fits)
    }

    /// A journal may name the machine without its domain, or in another case.
    pub fn is_node_ready(&self, machine: &str) -> Option<bool> {
        let short = |name: &str| name.split('.').next().unwrap_or(name).to_ascii_lowercase();
        let namesake = || self.nodes.iter().filter(|(name, _)| short(name) == short(machine)).map(|(_, it)| *it).min();
        self.nodes.get(machine).copied().or_else(namesake)
    }

    pub fn is_gone(&self, pod: &ObjectName) -> bool {
        let is_listed =
            self.lists_all_pods || pod.namespace.as_ref().is_some_and(|it| self.listed_namespaces.contains(it));
        is_listed && self.pod(pod).is_none()
    }
}
