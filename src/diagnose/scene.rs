//! One cluster with its findings, and what can be asked of it.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::cluster::{
    Address, Cluster, Entity, EntityId, NODE, Name, ObjectName, POD, RoleId, Vocabulary, static_pod_node, workload_of,
};
use crate::finding::{EntitySummary, Finding, Source};

/// A role, and the namespace that it is filled for if that is not the whole cluster.
pub type Duty = (RoleId, Option<Name>);

pub struct Scene<'r> {
    pub cluster: Cluster,
    pub vocabulary: &'r Vocabulary,
    pub sources: &'r [Source],
    /// Those from state and logs, and then those from configs.
    pub findings: Vec<&'r Finding>,
    pub logged: usize,
    /// By finding.
    pub about: Vec<Vec<EntityId>>,
    /// The process that wrote each source, and the other way round.
    pub writers: FxHashMap<usize, EntityId>,
    pub logs: FxHashMap<EntityId, Vec<usize>>,
    /// The process that says it listens on each host.
    pub listeners: FxHashMap<&'r str, EntityId>,
}

impl<'r> Scene<'r> {
    pub fn logged(&self) -> &[&'r Finding] {
        &self.findings[..self.logged]
    }

    pub fn writer(&self, source: Option<usize>) -> Option<EntityId> {
        self.writers.get(&source?).copied()
    }

    pub fn find(&self, name: &ObjectName) -> Option<EntityId> {
        self.cluster.find(&Entity::Object(name.clone()))
    }

    pub fn addresses(&self, process: EntityId) -> impl Iterator<Item = &'r Address> {
        self.logs.get(&process).into_iter().flatten().flat_map(|source| &self.sources[*source].placement.addresses)
    }

    /// Something on the machine that `address` leads `client` to.
    pub fn resident(&self, address: &Address, client: EntityId) -> Option<EntityId> {
        let Some(host) = address.host.as_deref() else { return Some(client) };
        self.listeners.get(host).copied().or_else(|| self.find(&ObjectName::new(NODE, None, host)))
    }

    /// The roles of an endpoint, or those that a process or pod has by its own name or by that of its workload.
    pub fn duties(&self, id: EntityId) -> Vec<Duty> {
        let (program, pod) = match self.cluster.entity(id) {
            Entity::Endpoint { role, .. } => return vec![(*role, None)],
            Entity::Process(process) => {
                (process.program.as_deref(), process.host.and_then(|host| self.cluster.object(host, POD)))
            }
            _ => (None, self.cluster.object(id, POD)),
        };
        let workload = pod.and_then(|pod| workload_of(&pod.name));
        let prefixes = pod.into_iter().flat_map(|pod| {
            let starts = pod.name.match_indices('-').map(|(end, _)| &pod.name[..end]);
            starts.filter(|start| self.vocabulary.roles_of(start).next().is_some() && self.is_static_pod(pod, start))
        });
        let names = program.into_iter().chain(workload).chain(prefixes);
        let roles: BTreeSet<_> = names.flat_map(|name| self.vocabulary.roles_of(name)).collect();
        let namespace = pod.and_then(|pod| pod.namespace.as_ref());
        let confined = |role: RoleId| namespace.filter(|it| !self.vocabulary.roles[role].1.serves_cluster_from(it));
        roles.into_iter().map(|role| (role, confined(role).cloned())).collect()
    }

    pub fn summary(&self, id: EntityId) -> EntitySummary {
        let host = |kind| self.cluster.hosts(id).skip(1).find_map(|host| self.cluster.object(host, kind));
        let (kind, name) = match self.cluster.entity(id) {
            Entity::Object(object) => {
                return EntitySummary { node: host(NODE).map(|it| it.name.to_string()), ..object.into() };
            }
            Entity::UnnamedNode(_) => (NODE, None),
            Entity::Process(process) => ("process", process.program.as_deref()),
            Entity::Endpoint { role, address, .. } => {
                (self.vocabulary.roles[*role].0.as_str(), address.as_ref().and_then(|address| address.host.as_deref()))
            }
        };
        EntitySummary {
            kind: kind.to_owned(),
            namespace: host(POD).and_then(|pod| Some(pod.namespace.as_ref()?.to_string())),
            name: name.map(str::to_owned),
            pod: host(POD).map(|pod| pod.name.to_string()),
            node: host(NODE).map(|node| node.name.to_string()),
        }
    }

    /// Its suffix must be a node, or else its name is one that only happens to start with the program's.
    pub fn is_static_pod(&self, pod: &ObjectName, program: &str) -> bool {
        static_pod_node(&pod.name, program).is_some_and(|node| {
            pod.namespace.as_deref() == Some("kube-system") || self.find(&ObjectName::new(NODE, None, node)).is_some()
        })
    }
}
