//! Which findings have which effect on what, once `down` has spread from parts to wholes.

use rustc_hash::{FxHashMap, FxHashSet};

use super::scene::{Duty, Scene};
use super::timing;
use crate::cluster::{Edge, EffectId, Entity, EntityId, NODE, Name};
use crate::fact::Micros;

/// Of more candidates than this, only those in the consequence's own log, the oldest and the latest are tried.
const MOST_TRIED: usize = 64;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    Entity(EntityId),
    /// Any entity of this kind.
    Kind(Name),
    /// Whatever has the role: in the cluster, or on this node if it serves only its own.
    Duty(Duty, Option<EntityId>),
    /// The processes that start this node's pods.
    Carriers(EntityId),
}

#[derive(Clone, Copy, Debug)]
pub struct Candidate {
    pub finding: usize,
    /// What the finding is about, and how many edges that is from the target.
    pub entity: EntityId,
    pub distance: usize,
    pub effect: EffectId,
    pub is_down: bool,
}

#[derive(Default)]
struct Candidates {
    /// In the order of findings, which is that of sources.
    all: Vec<Candidate>,
    /// The starts and places of `all`, sorted. Only a long list has it.
    by_start: Vec<(Option<Micros>, usize)>,
}

pub struct Effects {
    index: FxHashMap<(Target, EffectId), Candidates>,
    /// The effects that anything has, with the wider ones.
    pub present: FxHashSet<EffectId>,
    /// The entities that some finding says are down.
    pub down: FxHashSet<EntityId>,
}

impl Effects {
    pub fn new(scene: &Scene) -> Self {
        let vocabulary = scene.vocabulary;
        let sought = scene.logged().iter().flat_map(|finding| &finding.claims.sought).flat_map(|it| it.effects.iter());
        let sought: FxHashSet<_> = sought.copied().collect();
        let mut effects =
            Self { index: FxHashMap::default(), present: FxHashSet::default(), down: FxHashSet::default() };
        let mut reaches = FxHashMap::default();
        for (index, (finding, about)) in scene.findings.iter().zip(&scene.about).enumerate() {
            let claimed =
                about.iter().flat_map(|entity| finding.claims.effects.iter().map(|effect| (*entity, *effect)));
            for (entity, effect) in claimed.chain(scene.writer(finding.source).zip(finding.claims.ending)) {
                let is_down = vocabulary.is_down(effect);
                effects.down.extend(is_down.then_some(entity));
                if !vocabulary.widenings(effect).iter().any(|wider| sought.contains(wider)) {
                    continue;
                }
                effects.present.extend(vocabulary.widenings(effect));
                let reach = reaches.entry((entity, is_down)).or_insert_with(|| reach(scene, entity, is_down));
                for (target, distance) in reach.iter() {
                    for wider in vocabulary.widenings(effect).iter().filter(|wider| sought.contains(wider)) {
                        let candidate = Candidate { finding: index, entity, distance: *distance, effect, is_down };
                        effects.index.entry((target.clone(), *wider)).or_default().all.push(candidate);
                    }
                }
            }
        }
        for Candidates { all, by_start } in effects.index.values_mut().filter(|it| it.all.len() > MOST_TRIED) {
            by_start.extend(all.iter().map(|it| timing::start(scene.findings[it.finding])).zip(0..));
            by_start.sort_unstable();
        }
        effects
    }

    /// Those worth trying for a finding in `source` whose cause must be seen by `deadline`.
    pub fn on(
        &self,
        key: &(Target, EffectId),
        scene: &Scene,
        source: Option<usize>,
        deadline: Micros,
        found: &mut Vec<Candidate>,
    ) {
        let Some(Candidates { all, by_start }) = self.index.get(key) else { return };
        if by_start.is_empty() {
            return found.extend(all);
        }
        let source_of = |candidate: &Candidate| scene.findings[candidate.finding].source;
        let first = all.partition_point(|candidate| source_of(candidate).is_some() && source_of(candidate) < source);
        found.extend(all[first..].iter().take(MOST_TRIED).take_while(|candidate| source_of(candidate) == source));
        let early = &by_start[..by_start.partition_point(|(start, _)| *start <= Some(deadline))];
        let (oldest, rest) = early.split_at(early.len().min(MOST_TRIED / 8));
        found.extend(oldest.iter().chain(rest.iter().rev().take(MOST_TRIED / 4)).map(|(_, place)| all[*place]));
    }
}

/// The targets that an effect on `entity` counts for, each with its distance.
///
/// Spread never follows depends-on, so each step from one program to another needs a finding of its own.
fn reach(scene: &Scene, entity: EntityId, is_down: bool) -> Vec<(Target, usize)> {
    let cluster = &scene.cluster;
    let (mut targets, mut seen) = (Vec::new(), FxHashSet::from_iter([entity]));
    let mut open = std::collections::VecDeque::from([(entity, 0, false)]);
    while let Some((id, distance, is_past_node)) = open.pop_front() {
        targets.push((Target::Entity(id), distance));
        match cluster.entity(id) {
            Entity::Object(object) => targets.push((Target::Kind(object.kind.clone()), distance)),
            Entity::UnnamedNode(_) => targets.push((Target::Kind(NODE.into()), distance)),
            _ => {}
        }
        // A node that is not ready leaves its Services, but its pods may well go on running.
        let duties = if is_past_node { Vec::new() } else { scene.duties(id) };
        let node = cluster.node(id);
        let carried =
            node.filter(|_| is_down && duties.iter().any(|(role, _)| scene.vocabulary.roles[*role].1.carries_pods));
        targets.extend(carried.map(|node| (Target::Carriers(node), distance)));
        for duty in duties {
            let is_for_one_node = scene.vocabulary.is_for_one_node(duty.0);
            if node.is_some() || !is_for_one_node {
                targets.push((Target::Duty(duty, node.filter(|_| is_for_one_node)), distance));
            }
        }
        if !is_down {
            break;
        }
        let is_node = cluster.is_node(id);
        let pod = cluster.targets(id, Edge::RunsOn).filter(|host| !cluster.is_node(*host));
        let pods = cluster
            .sources(id, Edge::RunsOn)
            .filter(|guest| is_node && matches!(cluster.entity(*guest), Entity::Object(_)));
        let wholes = pod
            .chain(pods)
            .chain(carried)
            .chain(cluster.targets(id, Edge::OwnedBy))
            .chain(cluster.targets(id, Edge::Backs));
        open.extend(
            wholes.filter(|whole| seen.insert(*whole)).map(|whole| (whole, distance + 1, is_past_node || is_node)),
        );
    }
    targets
}
