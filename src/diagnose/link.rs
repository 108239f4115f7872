//! Gives each finding the one that best explains it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::chains::{Chains, Parent};
use super::effects::{Candidate, Effects, Target};
use super::scene::{Duty, Scene};
use super::timing::{self, Cause, Window};
use crate::cluster::{
    Address, Edge, Entity, EntityId, EntityName, Knowledge, LAST_WORDS, NODE, ObjectName, Process, RoleId, Sought,
};
use crate::fact::Micros;
use crate::finding::{Finding, Severity};

/// How many other processes of a role are asked whether they were working.
const MOST_REPLICAS: usize = 16;

struct Linker<'a> {
    scene: &'a Scene<'a>,
    effects: Effects,
    /// The processes of each role whose logs are at hand.
    replicas: FxHashMap<Duty, Vec<EntityId>>,
    /// Each process, with the rules that its logs break.
    complaints: FxHashSet<(EntityId, &'a str)>,
}

/// One `explained-by` entry of one finding.
#[derive(Clone, Copy)]
struct Search<'a> {
    finding: &'a Finding,
    about: &'a [EntityId],
    writer: EntityId,
    sought: &'a Sought,
}

/// Also gives, for each finding from a log, the config findings that explain it.
pub fn link(scene: &Scene, chains: &mut Chains) -> Vec<Vec<usize>> {
    let (linker, logged) = (Linker::new(scene), scene.logged());
    let mut declared = vec![Vec::new(); logged.len()];
    // Where two could explain each other, the later one is the consequence.
    let mut order: Vec<_> = (0..logged.len()).filter(|index| !logged[*index].claims.sought.is_empty()).collect();
    order.sort_by_key(|index| {
        std::cmp::Reverse((
            is_vague(logged[*index]) && logged[*index].is_about_state(),
            timing::start(logged[*index]),
            &logged[*index].id,
        ))
    });
    for own in order {
        let (finding, mut fitting) = (logged[own], Vec::new());
        // Recorded state has no writer, and is seen from what it is about.
        let Some(writer) = scene.writer(finding.source).or(scene.about[own].first().copied()) else { continue };
        for (place, sought) in finding.claims.sought.iter().enumerate() {
            for candidate in linker.candidates(Search { finding, about: &scene.about[own], writer, sought }) {
                let cause = scene.findings[candidate.finding];
                if cause.is_about_config() {
                    declared[own].push(candidate.finding);
                } else if finding.is_about_state() && is_vague(cause) && !cause.is_about_state() {
                    // The state says at least as much.
                } else if !tells_the_same(cause, finding) || !scene.about[own].contains(&candidate.entity) {
                    let narrowness = scene.vocabulary.widenings(candidate.effect).len();
                    let is_elsewhere = cause.source != finding.source;
                    // The widest effect is the nearest step of a chain, and has the narrower ones behind it.
                    let nearness = (
                        (cause.severity == Severity::Note, is_vague(cause) && finding.is_about_state()),
                        place,
                        is_elsewhere,
                        candidate.distance,
                        narrowness,
                    );
                    fitting.push(((nearness, timing::start(cause), &cause.id), candidate));
                }
            }
        }
        fitting.sort_unstable_by_key(|(rank, _)| *rank);
        for (((_, place, ..), ..), candidate) in fitting {
            let Sought { lead, within, .. } = finding.claims.sought[place];
            let lasts = candidate.is_down || Some(candidate.effect) == scene.vocabulary.effect(LAST_WORDS);
            if as_cause(scene, candidate.finding, lasts).fits(finding, Window { lead, within })
                && chains.attach(own, Parent { finding: candidate.finding, is_repeat: false })
            {
                break;
            }
        }
    }
    declared
}

fn is_vague(finding: &Finding) -> bool {
    finding.claims.knows < Knowledge::Cause
}

fn tells_the_same(one: &Finding, other: &Finding) -> bool {
    one.rule == other.rule && one.claims.effects == other.claims.effects
}

pub fn as_cause<'a>(scene: &Scene<'a>, index: usize, lasts: bool) -> Cause<'a> {
    let finding = scene.findings[index];
    let log_end = finding.source.and_then(|source| scene.sources[source].end).map(|end| end.as_microsecond());
    Cause { finding, log_end, lasts }
}

impl<'a> Linker<'a> {
    fn new(scene: &'a Scene) -> Self {
        let mut replicas = FxHashMap::<_, Vec<_>>::default();
        for process in scene.cluster.ids().filter(|id| scene.logs.contains_key(id)) {
            scene.duties(process).into_iter().for_each(|duty| replicas.entry(duty).or_default().push(process));
        }
        let complaints = scene.logged().iter().filter_map(|it| Some((scene.writer(it.source)?, it.rule.as_str())));
        Self { scene, effects: Effects::new(scene), replicas, complaints: complaints.collect() }
    }

    fn candidates(&self, search: Search) -> Vec<Candidate> {
        let (cluster, mut found) = (&self.scene.cluster, Vec::new());
        if !search.sought.effects.iter().any(|effect| self.effects.present.contains(effect)) {
            return found;
        }
        let Some(names) = &search.sought.targets else {
            search.about.iter().for_each(|entity| self.look_up(Target::Entity(*entity), search, &mut found));
            return found;
        };
        if search.sought.among_dependencies {
            let is_named = |id: &EntityId| {
                names.iter().any(|name| match name {
                    EntityName::Any(kind) => cluster.object(*id, kind).is_some(),
                    name => name.object().is_some_and(|wanted| {
                        cluster.object(*id, &wanted.kind).is_some_and(|it| it.name == wanted.name)
                    }),
                })
            };
            let parts = search.about.iter().flat_map(|entity| cluster.hosts(*entity));
            let owners = parts.flat_map(|part| [part].into_iter().chain(cluster.targets(part, Edge::OwnedBy)));
            let dependencies = owners.flat_map(|owner| cluster.targets(owner, Edge::DependsOn)).filter(is_named);
            dependencies.for_each(|entity| self.look_up(Target::Entity(entity), search, &mut found));
            return found;
        }
        for name in names.iter() {
            let process = |program, host| {
                cluster.find(&Entity::Process(Process { program: Some(program), host: Some(host?), source: None }))
            };
            let entity = match name {
                EntityName::Writer => Some(search.writer),
                EntityName::WritersNode => cluster.node(search.writer),
                EntityName::Object(object) => self.scene.find(object),
                EntityName::Container { pod, name } => process(name.clone(), self.scene.find(pod)),
                EntityName::Program(name) => process(name.clone(), cluster.node(search.writer)),
                EntityName::Daemon { program, node } => {
                    process(program.clone(), self.scene.find(&ObjectName::new(NODE, None, node)))
                }
                EntityName::Any(kind) => {
                    self.look_up(Target::Kind(kind.clone()), search, &mut found);
                    continue;
                }
                EntityName::Role(role, address) => {
                    found.extend(self.in_role(*role, address.as_ref(), search));
                    continue;
                }
            };
            entity.into_iter().for_each(|entity| self.look_up(Target::Entity(entity), search, &mut found));
        }
        found
    }

    fn look_up(&self, target: Target, Search { finding, sought, .. }: Search, found: &mut Vec<Candidate>) {
        let deadline = timing::start(finding).map_or(Micros::MAX, |start| start + sought.lead);
        let mut key = (target, 0);
        for effect in sought.effects.iter() {
            key.1 = *effect;
            self.effects.on(&key, self.scene, finding.source, deadline, found);
        }
    }

    fn in_role(&self, role: RoleId, address: Option<&Address>, search: Search) -> Vec<Candidate> {
        let (scene, mut found) = (self.scene, Vec::new());
        // A member of an application's own etcd has its peers in that namespace.
        let duty = scene.duties(search.writer).into_iter().find(|(own, _)| *own == role).unwrap_or((role, None));
        let is_for_one_node = scene.vocabulary.is_for_one_node(role);
        let resident = if is_for_one_node {
            Some(search.writer)
        } else {
            address.and_then(|it| scene.resident(it, search.writer))
        };
        let node = resident.and_then(|resident| scene.cluster.node(resident));
        self.look_up(Target::Duty(duty.clone(), node.filter(|_| is_for_one_node)), search, &mut found);

        let working: Vec<_> = self.working(&duty, search.finding).collect();
        if !is_for_one_node {
            found.retain(|candidate| self.may_be_meant(candidate, address, resident, &working, search.writer));
        }
        let is_unserved =
            |node: &EntityId| working.iter().all(|it| scene.cluster.share_node(*it, *node) == Some(false));
        if let Some(node) = node.filter(|node| is_unserved(node) && self.may_be_pod(&duty, *node)) {
            let first = found.len();
            self.look_up(Target::Carriers(node), search, &mut found);
            found[first..].iter_mut().for_each(|candidate| candidate.distance += 2);
        }
        found
    }

    /// What starts pods is not one, and neither is a unit of the node.
    fn may_be_pod(&self, duty: &Duty, node: EntityId) -> bool {
        let is_unit = |process: &EntityId| self.scene.cluster.hosts(*process).nth(1) == Some(node);
        let is_named = self.scene.cluster.object(node, NODE).is_some();
        let mut replicas = self.replicas.get(duty).into_iter().flatten().take(MOST_REPLICAS);
        !(self.scene.vocabulary.roles[duty.0].1.carries_pods || is_named && replicas.any(is_unit))
    }

    /// The processes of a role that were logging when the finding began, and that were neither down nor in the same trouble.
    fn working(&self, duty: &Duty, finding: &Finding) -> impl Iterator<Item = EntityId> {
        let start = finding.episodes.first().map(|episode| episode.start);
        self.replicas.get(duty).into_iter().flatten().copied().take(MOST_REPLICAS).filter(move |process| {
            let mut logs = self.scene.logs[process].iter().map(|source| &self.scene.sources[*source]);
            !self.effects.down.contains(process)
                && !self.complaints.contains(&(*process, finding.rule.as_str()))
                && start.is_some()
                && logs.any(|log| log.start <= start && start <= log.end)
        })
    }

    /// Whether a candidate is about the process that `client` was trying to reach, as far as anything shows.
    fn may_be_meant(
        &self,
        candidate: &Candidate,
        address: Option<&Address>,
        resident: Option<EntityId>,
        working: &[EntityId],
        client: EntityId,
    ) -> bool {
        let (scene, entity) = (self.scene, candidate.entity);
        let is_there =
            resident.and_then(|it| if it == entity { Some(true) } else { scene.cluster.share_node(it, entity) });
        let own: Vec<_> = match scene.cluster.entity(entity) {
            Entity::Endpoint { address: seen, .. } => {
                return is_there != Some(false)
                    && seen.as_ref().zip(address).is_none_or(|(seen, wanted)| seen == wanted);
            }
            _ => scene.addresses(entity).collect(),
        };
        if let Some(wanted) = address {
            let is_remote = wanted.host.is_some() && is_there != Some(true);
            let is_anothers = is_remote
                && resident.is_some_and(|it| {
                    is_there.is_some()
                        || !own.is_empty()
                        || scene.logs.contains_key(&it)
                            && scene.logs.contains_key(&entity)
                            && scene.duties(it) == scene.duties(entity)
                });
            let has_other_port =
                !own.is_empty() && own.iter().all(|it| it.port.zip(wanted.port).is_some_and(|(a, b)| a != b));
            if is_there == Some(false) || is_anothers || has_other_port || is_remote && entity == client {
                return false;
            }
        }
        // One replica that is down stops no client that another could have served.
        let could_serve = |replica: &EntityId| {
            let is_elsewhere = resident.is_some_and(|it| scene.cluster.share_node(it, *replica) == Some(false))
                || address.is_some_and(|it| it.host.is_some())
                    && own.is_empty()
                    && resident != Some(*replica)
                    && scene.addresses(*replica).next().is_some();
            // The log of a pod that is down may be one of its container's earlier runs.
            !is_elsewhere && scene.cluster.share_node(*replica, entity) != Some(true) && *replica != client
        };
        !candidate.is_down || is_there == Some(true) || !working.iter().any(could_serve)
    }
}
