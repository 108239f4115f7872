//! Joins the findings that are one fault, as several logs or several subjects show it.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::chains::{Chains, Parent};
use super::link::as_cause;
use super::scene::{Duty, Scene};
use super::timing::{self, Window};
use crate::cluster::{Edge, Entity, EntityId, EntityName, Name};
use crate::fact::{Micros, SECOND};

/// Two logs seldom notice one fault at the same moment.
const SLACK: Micros = 60 * SECOND;
/// A finding is compared with this many others that lead.
const MOST_LEADERS: usize = 32;

/// What the findings of one fault share.
#[derive(PartialEq, Eq, Hash)]
enum Sameness<'a> {
    Fields(&'a [String]),
    /// The members of a role speak of one service.
    Duty(Duty),
    /// With the name of a container. A pod counts as its workload.
    Entity(EntityId, Option<&'a Name>),
}

pub fn group(scene: &Scene, chains: &mut Chains) {
    let (findings, mut groups) = (scene.logged(), FxHashMap::<_, Vec<usize>>::default());
    for (index, finding) in findings.iter().enumerate() {
        if let Some(sameness) = finding.claims.is_grouped.then(|| sameness(scene, index)).flatten() {
            groups.entry((&finding.rule, &finding.claims.effects, sameness)).or_default().push(index);
        }
    }
    let mut groups: Vec<_> = groups.into_values().filter(|members| members.len() > 1).collect();
    groups.sort_unstable_by_key(|members| members.iter().map(|member| &findings[*member].id).min());
    for mut members in groups {
        // One that has a cause leads, so that its repeats get that cause too.
        members.sort_by_key(|&member| {
            let own = findings[member];
            (chains.parents[member].is_none(), Reverse((own.status, own.severity)), timing::start(own), &own.id)
        });
        let mut leaders = Vec::new();
        for member in members {
            let repeats = leaders.iter().rev().take(MOST_LEADERS).rev().any(|&leader: &usize| {
                let is_same = match (chains.parents[leader], chains.parents[member]) {
                    (Some(one), Some(other)) => one.finding == other.finding,
                    (None, Some(_)) => false,
                    // What outlasts a consequence is not explained by its cause.
                    (Some(_), None) => {
                        as_cause(scene, leader, false).fits(findings[member], Window { lead: SLACK, within: SLACK })
                    }
                    (None, None) => timing::overlaps(findings[leader], findings[member], SLACK),
                };
                is_same && chains.move_under(member, Parent { finding: leader, is_repeat: true })
            });
            leaders.extend((!repeats).then_some(member));
        }
    }
}

fn sameness<'a>(scene: &'a Scene, finding: usize) -> Option<Sameness<'a>> {
    let (claims, cluster) = (&scene.findings[finding].claims, &scene.cluster);
    if let Some(values) = &claims.grouped_by {
        return values.iter().all(|value| !value.is_empty()).then_some(Sameness::Fields(values));
    }
    let entity = *scene.about[finding].first()?;
    let workload = |pod| cluster.targets(pod, Edge::OwnedBy).next().unwrap_or(pod);
    Some(match (claims.about.first()?, cluster.entity(entity)) {
        (EntityName::Role(role, None), _) if !scene.vocabulary.is_for_one_node(*role) => {
            Sameness::Duty(scene.duties(entity).into_iter().find(|(own, _)| own == role)?)
        }
        // Each node has its own manifest for a static pod.
        (EntityName::Container { pod, name }, Entity::Process(process)) if !scene.is_static_pod(pod, name) => {
            Sameness::Entity(workload(process.host?), Some(name))
        }
        _ => Sameness::Entity(workload(entity), None),
    })
}
