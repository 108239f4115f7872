//! One mistake is one finding: a rule that gives way is silent where another speaks of the same line.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::matching::Match;
use crate::fact::{Field, Span};
use crate::finding::Severity;
use crate::manifest::File;

/// Marks a rule whose findings the API server would refuse.
const REFUSAL_TAG: &str = "rejected";

pub fn settle<'s>(files: &[&File], matches: Vec<Match<'s>>) -> Vec<Match<'s>> {
    if !matches.iter().any(|found| found.rule.gives_way) {
        return matches;
    }
    let line = |span: Span| (span.file, files[span.file as usize].line_around(span.start as usize).start);
    let (mut yielding, mut kept): (Vec<_>, Vec<_>) = matches.into_iter().partition(|found| found.rule.gives_way);
    let mut spoken_for: FxHashMap<_, Severity> = FxHashMap::default();
    for found in &kept {
        let severity = found.severity();
        // Only a rule about the same refusal is trusted to mean its further labels too.
        let is_refusal = found.rule.tags.iter().any(|tag| tag == REFUSAL_TAG);
        let others = labelled(found).filter(|_| is_refusal);
        for span in others.chain([found.primary]) {
            spoken_for.entry(line(span)).and_modify(|it| *it = severity.max(*it)).or_insert(severity);
        }
    }
    yielding.sort_by_cached_key(|found| (Reverse(found.severity()), found.primary));
    let mut taken = FxHashMap::default();
    yielding.retain(|found| {
        let is_covered = spoken_for.get(&line(found.primary)).is_some_and(|other| *other >= found.severity());
        !is_covered && std::ptr::eq(*taken.entry(found.primary).or_insert(found.rule), found.rule)
    });
    // A lesser finding in the very place of a refusal is a consequence of it.
    let severities: FxHashMap<_, _> = yielding.iter().rev().map(|found| (found.primary, found.severity())).collect();
    kept.retain(|found| {
        !found.rule.built_in || severities.get(&found.primary).is_none_or(|other| *other <= found.severity())
    });
    kept.extend(yielding);
    kept
}

fn labelled<'m>(found: &'m Match<'_>) -> impl Iterator<Item = Span> + 'm {
    let chosen = found.check.wording.choose(found.check.severity, &found.fields);
    let fields = chosen.secondary.iter().filter_map(|spec| found.fields.get(spec.field?));
    fields.flat_map(Field::items).filter_map(|field| field.span).chain([found.span])
}
