//! Leaves a source with no vague finding that another makes needless.

use std::cmp::Reverse;

use crate::cluster::Knowledge;
use crate::finding::{Finding, Label, Severity, Status};

/// A program states its error, perhaps its usage or a stack, and then its verdict, all within this many records.
const NEARBY: u64 = 12;

/// Where a finding lies in its source.
#[derive(Clone, Copy)]
pub(super) struct Reach {
    pub records: [u64; 2],
    pub gives_way: bool,
    pub is_verdict: bool,
    /// Its rule knows the wording of its line, and does not take any line of an excerpt.
    pub is_worded: bool,
    /// Its rule only passes on the line's own words.
    pub quotes: bool,
    /// Its program logged it below the level `error`, so it is not what that ended on.
    pub is_aside: bool,
    /// The precedence of the reason that has taken it over.
    pub reason: Option<i32>,
}

/// `reaches` has an entry for each finding.
pub(super) fn drop_needless<Beside>(findings: &mut Vec<(Finding, Beside)>, reaches: &[Reach]) {
    let entry = |index: usize| (&findings[index].0, reaches[index], index);
    let betters = (0..findings.len()).map(|own| {
        let others = (0..findings.len()).filter(|_| reaches[own].gives_way);
        others.filter(|other| makes_needless(entry(*other), entry(own))).max_by_key(|other| rank(entry(*other)))
    });
    let betters: Vec<_> = betters.collect();
    // A reason that stands beside a program's last words, which give none, is what the program ended on.
    for (own, better) in betters.iter().enumerate() {
        let is_underrated = |better: usize| belies(&findings[own].0, reaches[own], &findings[better].0);
        let Some(better) = better.filter(|it| reaches[*it].reason.is_some() || is_underrated(*it)) else { continue };
        let (severity, label) = (findings[own].0.severity, findings[own].0.primary().cloned());
        let ending = findings[own].0.claims.ending;
        let better = &mut findings[better].0;
        if better.claims.ending.is_none() && ending.is_some() {
            better.claims_mut().ending = ending;
        }
        if severity > better.severity {
            better.severity = severity;
            let label = label.filter(|it| better.labels.iter().all(|own| own.position.line != it.position.line));
            better.labels.extend(label.map(|label| Label { primary: false, ..label }));
        }
    }
    for ((finding, _), _) in findings.iter_mut().zip(reaches).filter(|(_, reach)| reach.reason.is_some()) {
        finding.claims_mut().knows = finding.claims.knows.max(Knowledge::Complaint);
    }
    let mut betters = betters.into_iter();
    findings.retain(|_| betters.next() == Some(None));
}

/// A fault that is a note where a program gets over it is none where the program gives up.
fn belies(own: &Finding, reach: Reach, better: &Finding) -> bool {
    let is_standing = own.status == Some(Status::Ongoing) && better.status != Some(Status::Recovered);
    reach.is_verdict && is_standing && better.severity == Severity::Note
}

/// A finding, with its place among the others, which settles a tie.
type Entry<'f> = (&'f Finding, Reach, usize);

fn rank((finding, reach, place): Entry) -> impl Ord + use<> {
    let is_telling = !reach.is_aside && finding.severity > Severity::Note && finding.status == Some(Status::Ongoing);
    let reason = reach.reason.filter(|_| is_telling);
    let weight = (finding.claims.knows, reason.is_some(), finding.severity, reason);
    (weight, reach.is_worded, Reverse(reach.records[0]), !reach.quotes, place)
}

fn makes_needless(better @ (other, theirs, _): Entry, worse @ (own, reach, _): Entry) -> bool {
    let is_near = theirs.records[0] <= reach.records[1] + NEARBY && reach.records[1] <= theirs.records[1] + NEARBY;
    // In a quiet log, a fault that ended long before is only a few records away.
    let is_outlived = other.status == Some(Status::Stopped) && own.status == Some(Status::Ongoing);
    let is_loud = other.severity > Severity::Note && other.status != Some(Status::Recovered) && !is_outlived;
    match (own.claims.knows, other.claims.knows) {
        (Knowledge::Failure, Knowledge::Failure) if theirs.gives_way => is_near && rank(better) > rank(worse),
        // A rule that knows the very line has already judged how much it matters.
        (Knowledge::Failure, _) if theirs.records.contains(&reach.records[1]) => true,
        (Knowledge::Failure, Knowledge::Failure) => false,
        // A restart loop knows that the program exits, and only this knows why.
        (Knowledge::Failure, _) if reach.reason.is_some() && own.claims.ending.is_some() && !is_near => false,
        (Knowledge::Failure, _) => {
            is_loud && (is_near || other.severity == Severity::Error && other.status == Some(Status::Ongoing))
        }
        (_, knows) => knows == Knowledge::Cause && is_loud && is_near && other.severity >= own.severity,
    }
}
