//! Leaves a source with no vague finding that another makes needless.

use std::cmp::Reverse;

use crate::cluster::Knowledge;
use crate::finding::{Finding, Severity, Status};

/// A program states its error, perhaps its usage or a stack, and then its verdict, all within this many records.
const NEARBY: u64 = 12;

/// Where a finding lies in its source.
#[derive(Clone, Copy)]
pub(super) struct Reach {
    pub records: [u64; 2],
    pub gives_way: bool,
    /// Its rule knows the wording of its line, and does not take any line of an excerpt.
    pub is_worded: bool,
}

/// For each finding, whether it stays.
pub(super) fn needed<'f>(findings: impl Iterator<Item = (&'f Finding, Reach)> + Clone) -> Vec<bool> {
    let rank = |(finding, reach): (&Finding, Reach)| {
        (finding.claims.knows, finding.severity, reach.is_worded, Reverse(reach.records[0]))
    };
    let is_needless = |(own, reach): (&Finding, Reach)| {
        findings.clone().any(|(other, theirs)| {
            let is_near =
                theirs.records[0] <= reach.records[1] + NEARBY && reach.records[1] <= theirs.records[1] + NEARBY;
            // In a quiet log, a fault that ended long before is only a few records away.
            let is_outlived = other.status == Some(Status::Stopped) && own.status == Some(Status::Ongoing);
            let is_loud = other.severity > Severity::Note && other.status != Some(Status::Recovered) && !is_outlived;
            match (own.claims.knows, other.claims.knows) {
                (Knowledge::Failure, Knowledge::Failure) if theirs.gives_way => {
                    is_near && rank((other, theirs)) > rank((own, reach))
                }
                // A rule that knows the very line has already judged how much it matters.
                (Knowledge::Failure, _) if theirs.records.contains(&reach.records[1]) => true,
                (Knowledge::Failure, Knowledge::Failure) => false,
                (Knowledge::Failure, _) => {
                    is_loud && (is_near || other.severity == Severity::Error && other.status == Some(Status::Ongoing))
                }
                (_, knows) => knows == Knowledge::Cause && is_loud && is_near && other.severity >= own.severity,
            }
        })
    };
    findings.clone().map(|own| !(own.1.gives_way && is_needless(own))).collect()
}
