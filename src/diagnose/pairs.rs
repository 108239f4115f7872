//! `folds` and `caused-by`, with which a rule names other rules. They take no account of entities.

use rustc_hash::FxHashMap;

use super::chains::{Chains, Parent};
use super::timing::overlaps;
use crate::finding::Finding;
use crate::rule::{Link, RuleSet};

/// `findings` are those of one cluster's logs.
pub fn fold(findings: &[&Finding], rules: &RuleSet, chains: &mut Chains) {
    let with_rules = findings.iter().enumerate().filter_map(|(index, own)| Some((index, rules.get(&own.rule)?)));
    let mut parents: Vec<_> = with_rules.filter(|(_, rule)| !rule.folds.is_empty()).collect();
    if parents.is_empty() {
        return;
    }
    let mut by_rule = FxHashMap::<_, Vec<usize>>::default();
    for (index, finding) in findings.iter().enumerate() {
        by_rule.entry(finding.rule.as_str()).or_default().push(index);
    }
    // A consequence goes to the nearest cause in its own log if there is one, and then to the earliest.
    parents.sort_by_key(|(index, _)| findings[*index].episodes.first().map(|episode| episode.start));
    for same_source in [true, false] {
        for &(parent, rule) in &parents {
            let (own, quiet) = (findings[parent], rule.log().map_or(0, |body| body.quiet));
            for link in &rule.folds {
                let Some(children) = by_rule.get_mut(link.rule.as_str()) else { continue };
                children.retain(|&child| {
                    let (other, is_repeat) = (findings[child], link.rule == own.rule);
                    // A rule that folds itself joins what several logs saw, never two subjects of one log.
                    let folds = (other.source == own.source) == same_source
                        && !(same_source && is_repeat)
                        && overlaps(own, other, quiet)
                        && holds(link, own, other)
                        && chains.attach(child, Parent { finding: parent, is_repeat });
                    !folds
                });
            }
        }
    }
}

/// The places among `declared`, the config findings of its cluster, of those that a finding's rule names.
pub fn causes(own: &Finding, declared: &[&Finding], rules: &RuleSet) -> Vec<usize> {
    let links = rules.get(&own.rule).into_iter().flat_map(|rule| &rule.caused_by);
    let named = links.flat_map(|link| {
        let is_named = move |place: &usize| declared[*place].rule == link.rule && holds(link, own, declared[*place]);
        (0..declared.len()).filter(is_named).take(super::MOST_CAUSES)
    });
    named.collect()
}

fn holds(link: &Link, own: &Finding, other: &Finding) -> bool {
    link.same.iter().all(|key| own.keys.get(key).is_some_and(|value| other.keys.get(key) == Some(value)))
        && link.with.iter().all(|(key, value)| other.keys.get(key) == Some(value))
}
