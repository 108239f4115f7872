//! Builds a scene from the names in a cluster's logs, findings and configs.

use rustc_hash::FxHashMap;

use super::nodes;
use super::scene::Scene;
use crate::cluster::{
    Address, Cluster, Edge, Entity, EntityId, EntityName, NODE, Name, ObjectName, POD, Process, Relation, RoleId,
    SERVICE, Vocabulary, WORKLOAD, static_pod_node, workload_of,
};
use crate::finding::Report;

/// A log is compared with this many containers of its name.
const MOST_NAMESAKES: usize = 256;

/// What a report holds of one cluster, by places in the report.
#[derive(Default)]
pub struct Evidence<'r> {
    pub sources: Vec<usize>,
    pub logged: Vec<usize>,
    pub declared: Vec<usize>,
    pub relations: Vec<&'r [Relation]>,
}

impl<'r> Scene<'r> {
    pub fn gather(evidence: &Evidence<'r>, report: &'r Report, vocabulary: &'r Vocabulary) -> Self {
        let findings = evidence.logged.iter().chain(&evidence.declared).map(|index| &report.findings[*index]);
        let mut scene = Self {
            cluster: Cluster::default(),
            vocabulary,
            sources: &report.sources,
            findings: findings.collect(),
            logged: evidence.logged.len(),
            about: Vec::new(),
            writers: FxHashMap::default(),
            logs: FxHashMap::default(),
            listeners: FxHashMap::default(),
        };
        let sources: Vec<_> = evidence.sources.iter().map(|index| &report.sources[*index]).collect();
        let nodes = nodes::assign(&sources, vocabulary).into_iter().map(|node| Some(scene.cluster.add(node?).0));
        let nodes: FxHashMap<_, _> = evidence.sources.iter().copied().zip(nodes).collect();
        scene.add_objects(evidence);
        scene.add_pods(evidence, &nodes);
        scene.add_writers(evidence, &nodes);
        for finding in scene.findings.clone() {
            let about = finding
                .claims
                .about
                .iter()
                .flat_map(|name| scene.add_named(name, finding.source, finding.is_about_state()))
                .collect();
            scene.about.push(about);
        }
        scene.assume_edges();
        scene
    }

    /// Names that have a namespace come first, so that one without can be taken for the same object.
    fn add_objects(&mut self, evidence: &Evidence<'r>) {
        let claims = || self.findings.iter().map(|finding| &finding.claims);
        let relations: Vec<_> =
            evidence.relations.iter().copied().flatten().chain(claims().flat_map(|it| &it.relations)).collect();
        let targets =
            claims().flat_map(|it| &it.sought).flat_map(|sought| sought.targets.as_deref().unwrap_or_default());
        let named = claims().flat_map(|it| &it.about).chain(targets).filter_map(EntityName::object);
        let pods = evidence.sources.iter().filter_map(|source| self.sources[*source].placement.pod.as_ref());
        let mut names: Vec<_> = named
            .chain(pods)
            .chain(claims().flat_map(|it| &it.reported_on))
            .chain(relations.iter().flat_map(|it| [&it.from, &it.to]))
            .collect();
        names.sort_by_key(|name| name.namespace.is_none());
        names.into_iter().for_each(|name| _ = self.add_object(name));
        for Relation { from, edge, to } in relations {
            let (from, to) = (self.add_object(from), self.add_object(to));
            self.cluster.connect(from, *edge, to);
        }
    }

    fn add_object(&mut self, name: &ObjectName) -> EntityId {
        let (id, is_new) = self.cluster.add(Entity::Object(name.clone()));
        if let Some(workload) = workload_of(&name.name).filter(|_| is_new && name.kind == POD) {
            let workload = self.add_object(&ObjectName::new(WORKLOAD, name.namespace.as_deref(), workload));
            self.cluster.connect(id, Edge::OwnedBy, workload);
        }
        id
    }

    /// Puts each pod on its node: that of its own log, or else that of a node's log which names it.
    fn add_pods(&mut self, evidence: &Evidence<'r>, nodes: &FxHashMap<usize, Option<EntityId>>) {
        for source in &evidence.sources {
            let placement = &self.sources[*source].placement;
            let Some(pod) = &placement.pod else { continue };
            let program = placement.program.as_deref().filter(|program| self.is_static_pod(pod, program));
            let suffix = program.and_then(|program| static_pod_node(&pod.name, program));
            let node = nodes[source].or_else(|| Some(self.add_object(&ObjectName::new(NODE, None, suffix?))));
            self.place_pod(pod, node);
        }
        for finding in self.logged().to_vec() {
            let Some(source) = finding.source.filter(|_| finding.claims.reported_on.is_none()) else { continue };
            let placement = &self.sources[source].placement;
            let mut roles = placement.program.iter().flat_map(|program| self.vocabulary.roles_of(program)).peekable();
            let names_own_pods = placement.pod.is_none()
                && (roles.peek().is_none() || roles.any(|it| self.vocabulary.is_for_one_node(it)));
            for name in &finding.claims.about {
                if let Some(pod) = name.object().filter(|object| object.kind == POD) {
                    self.place_pod(pod, nodes[&source].filter(|_| names_own_pods));
                    self.add_named(name, None, false);
                }
            }
        }
    }

    fn place_pod(&mut self, pod: &ObjectName, node: Option<EntityId>) {
        let pod = self.add_object(pod);
        if let Some(node) = node.filter(|_| self.cluster.node(pod).is_none()) {
            self.cluster.connect(pod, Edge::RunsOn, node);
        }
    }

    fn add_writers(&mut self, evidence: &Evidence<'r>, nodes: &FxHashMap<usize, Option<EntityId>>) {
        let containers = self.containers_by_name();
        for &source in &evidence.sources {
            let placement = &self.sources[source].placement;
            let (pod, node) = (placement.pod.as_ref().map(|pod| self.add_object(pod)), nodes[&source]);
            // A saved log is that of a container which another log names, if only one fits.
            let name =
                placement.pod.as_ref().map(|pod| &pod.name).or(placement.program.as_ref()).unwrap_or(&placement.hint);
            let fits = |container: &&EntityId| match pod {
                Some(pod) => placement.program.is_none() && self.cluster.hosts(**container).any(|host| host == pod),
                None => {
                    node.and_then(|node| self.cluster.share_node(node, **container)) != Some(false)
                        || placement.program.is_none()
                }
            };
            let has_rival =
                node.is_some_and(|node| placement.program.is_some() && self.cluster.object(node, NODE).is_none());
            let mut twins = containers.get(name).into_iter().flatten().take(MOST_NAMESAKES).filter(fits);
            let writer = match (twins.next(), twins.next()) {
                (Some(only), None) if !has_rival => *only,
                _ => self.add_process(placement.program.clone(), pod.or(node), Some(source)),
            };
            self.writers.insert(source, writer);
            self.logs.entry(writer).or_default().push(source);
            for host in placement.addresses.iter().filter_map(|address| address.host.as_deref()) {
                self.listeners.entry(host).or_insert(writer);
            }
        }
    }

    /// The containers that findings name, by their own names and by those of their pods and workloads.
    fn containers_by_name(&self) -> FxHashMap<Name, Vec<EntityId>> {
        let mut containers = FxHashMap::<Name, Vec<EntityId>>::default();
        for id in self.cluster.ids() {
            let Entity::Process(Process { program: Some(program), host: Some(pod), .. }) = self.cluster.entity(id)
            else {
                continue;
            };
            let Some(pod) = self.cluster.object(*pod, POD) else { continue };
            // An application's own etcd is not the one that wrote `etcd.log`.
            let is_foreign = self.duties(id).iter().any(|(_, namespace)| namespace.is_some());
            let others = [Some(program.as_str()), workload_of(&pod.name).filter(|name| name != program)];
            for name in others.into_iter().flatten().filter(|_| !is_foreign).chain([pod.name.as_str()]) {
                let namesakes = containers.entry(name.into()).or_default();
                namesakes.extend((namesakes.last() != Some(&id)).then_some(id));
            }
        }
        containers
    }

    fn add_process(&mut self, program: Option<Name>, host: Option<EntityId>, source: Option<usize>) -> EntityId {
        let source = source.filter(|_| program.is_none() || host.is_none());
        let process = self.cluster.add(Entity::Process(Process { program, host, source })).0;
        host.into_iter().for_each(|host| self.cluster.connect(process, Edge::RunsOn, host));
        process
    }

    /// The entities that a name means in a log, or in a config if `source` is None.
    fn add_named(&mut self, name: &EntityName, source: Option<usize>, is_live: bool) -> Vec<EntityId> {
        let (writer, source) = match (name, self.writer(source).zip(source)) {
            (EntityName::Object(object), _) => return vec![self.add_object(object)],
            (EntityName::Container { pod, name }, _) => {
                let pod = self.add_object(pod);
                return vec![self.add_process(Some(name.clone()), Some(pod), None)];
            }
            (EntityName::Daemon { program, node }, _) => {
                let node = self.add_object(&ObjectName::new(NODE, None, node));
                return vec![self.add_process(Some(program.clone()), Some(node), None)];
            }
            (EntityName::Role(role, address), None) if !self.vocabulary.is_for_one_node(*role) && is_live => {
                return vec![
                    self.cluster.add(Entity::Endpoint { role: *role, address: address.clone(), node: None }).0,
                ];
            }
            (_, Some(written)) => written,
            (_, None) => return Vec::new(),
        };
        let (node, own) = (self.cluster.node(writer), &self.sources[source]);
        let program = own.placement.program.as_deref();
        let other = match name {
            EntityName::WritersNode => return Vec::from_iter(node),
            EntityName::Program(name) if ![program, own.component.as_deref()].contains(&Some(name)) => {
                self.add_process(Some(name.clone()), node, Some(source))
            }
            EntityName::Role(role, address) if !self.fills(writer, *role, address.as_ref()) => {
                let resident = address.as_ref().and_then(|address| self.resident(address, writer));
                let node = if self.vocabulary.is_for_one_node(*role) {
                    node
                } else {
                    resident.and_then(|it| self.cluster.node(it))
                };
                let endpoint = self.cluster.add(Entity::Endpoint { role: *role, address: address.clone(), node }).0;
                node.into_iter().for_each(|node| self.cluster.connect(endpoint, Edge::RunsOn, node));
                endpoint
            }
            _ => return vec![writer],
        };
        // A log that does not show its program may be that very one's.
        let may_be_writer = program.is_none() && !matches!(name, EntityName::Role(_, Some(_)));
        [other].into_iter().chain(may_be_writer.then_some(writer)).collect()
    }

    fn fills(&self, process: EntityId, role: RoleId, address: Option<&Address>) -> bool {
        self.duties(process).iter().any(|(own, _)| *own == role)
            && address.is_none_or(|address| self.resident(address, process) == Some(process))
    }

    /// A workload with the Service's name, in its namespace or in one that is not known.
    fn namesake(&self, service: &ObjectName) -> Option<EntityId> {
        let is_unplaced = |id: &EntityId| self.cluster.object(*id, WORKLOAD).is_some_and(|it| it.namespace.is_none());
        let own = self.find(&ObjectName { kind: WORKLOAD.into(), ..service.clone() });
        own.or_else(|| self.find(&ObjectName::new(WORKLOAD, None, &service.name)).filter(is_unplaced))
    }

    /// The edges that nothing shows, but that have only one candidate.
    fn assume_edges(&mut self) {
        let mut nodes = self.cluster.ids().filter(|id| self.cluster.is_node(*id));
        let only_node = nodes.next().filter(|_| nodes.next().is_none());
        for id in self.cluster.ids() {
            if let Some(service) =
                self.cluster.object(id, SERVICE).filter(|_| self.cluster.sources(id, Edge::Backs).next().is_none())
                && let Some(namesake) = self.namesake(service)
            {
                self.cluster.connect(namesake, Edge::Backs, id);
            }
            if let Some(node) =
                only_node.filter(|_| self.cluster.object(id, POD).is_some() && self.cluster.node(id).is_none())
                && self.duties(id).iter().any(|(role, _)| self.vocabulary.is_for_one_node(*role))
            {
                self.cluster.connect(id, Edge::RunsOn, node);
            }
        }
    }
}
