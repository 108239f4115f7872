//! Joins what the state shows of an object with what its Events and the logs say of the same object.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::chains::{Chains, Parent};
use super::scene::Scene;
use crate::cluster::{Edge, Entity, EntityId, Knowledge};
use crate::finding::{Finding, Severity, Status};

/// A finding is compared with this many of the state's on one entity.
const MOST_TRIED: usize = 16;

pub fn fold(scene: &Scene, chains: &mut Chains) {
    let findings = scene.logged();
    let mut stated = FxHashMap::<EntityId, Vec<usize>>::default();
    for index in (0..findings.len()).filter(|index| findings[*index].is_about_state()) {
        // What is said of a workload may be about any of its pods, but what is said of one pod is not about the others.
        let with_owner = |object| [object].into_iter().chain(scene.cluster.targets(object, Edge::OwnedBy));
        objects(scene, index).flat_map(with_owner).for_each(|object| stated.entry(object).or_default().push(index));
    }
    if stated.is_empty() {
        return;
    }
    let (knows, under) =
        (|index: usize| findings[index].claims.knows, |finding, is_repeat| Parent { finding, is_repeat });
    for (own, finding) in findings.iter().enumerate().filter(|(_, it)| it.status != Some(Status::Recovered)) {
        let reported_on = finding.claims.reported_on.as_ref().and_then(|name| scene.find(name));
        let about =
            objects(scene, own).filter(|_| finding.is_about_state() || finding.claims.is_down(scene.vocabulary));
        let others = reported_on
            .into_iter()
            .chain(about)
            .flat_map(|it| stated.get(&it))
            .flat_map(|it| it.iter().take(MOST_TRIED));
        let mut others: Vec<_> =
            others.copied().filter(|other| !finding.is_about_state() || knows(*other) > knows(own)).collect();
        others.sort_by_key(|other| Reverse((findings[*other].severity, knows(*other))));
        let Some(&best) = others.first() else { continue };
        // A cause that a log names takes in the vague findings, and what only repeats the state goes under that.
        let is_cause = |index: &usize| knows(*index) > knows(best) && findings[*index].severity > Severity::Note;
        if let Some(cause) = Some(own).filter(is_cause).or(chains.parents[own].map(|it| it.finding).filter(is_cause)) {
            others.retain(|other| chains.parents[*other].is_none() && knows(*other) < knows(cause));
            others.into_iter().for_each(|other| _ = chains.attach(other, under(cause, false)));
        } else if chains.parents[own].is_none()
            && (!finding.is_about_state() || findings[best].severity >= finding.severity)
        {
            chains.attach(own, under(best, !finding.is_about_state()));
        }
    }
    fold_quoted(findings, chains);
}

/// The state's finding for a container quotes the end of its log, and a vague rule adds nothing to that line.
fn fold_quoted(findings: &[&Finding], chains: &mut Chains) {
    let stated = findings.iter().enumerate().filter(|(_, finding)| finding.is_about_state());
    let quoted = stated.flat_map(|(index, it)| it.labels.iter().map(move |it| ((&it.path, it.position.line), index)));
    let quoted: FxHashMap<_, _> = quoted.collect();
    for (own, finding) in findings.iter().enumerate() {
        let is_vague = finding.source.is_some() && finding.claims.knows < Knowledge::Cause;
        let mut quoting = finding.labels.iter().filter_map(|label| quoted.get(&(&label.path, label.position.line)));
        if let Some(&state) = quoting.next().filter(|_| is_vague && chains.parents[own].is_none())
            && findings[state].claims.knows >= finding.claims.knows
        {
            chains.attach(own, Parent { finding: state, is_repeat: true });
        }
    }
}

/// What a finding is about, with a container taken for its pod.
fn objects<'a>(scene: &'a Scene, finding: usize) -> impl Iterator<Item = EntityId> + 'a {
    let cluster = &scene.cluster;
    scene.about[finding].iter().map(|entity| match cluster.entity(*entity) {
        Entity::Process(process) => process.host.filter(|host| !cluster.is_node(*host)).unwrap_or(*entity),
        _ => *entity,
    })
}
