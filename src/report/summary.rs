//! Each rule and subject with how many of the inputs have it, to tell what is chronic from what is new.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use super::style::Style;
use super::words::{columns, number};
use super::{Context, printable};
use crate::finding::{InputKind, Report, Severity, subject};

#[derive(Default)]
struct Tally<'a> {
    severity: Severity,
    paths: BTreeSet<&'a str>,
    count: u64,
    /// How many inputs are of the kind that the rule reads.
    out_of: usize,
}

pub fn write(report: &Report, context: &Context, out: &mut dyn Write) -> io::Result<()> {
    let tallies = tallies(report);
    if tallies.is_empty() {
        return Ok(());
    }
    let mut rows = vec![(Style::Strong, ["severity", "inputs", "count", "rule", "subject"].map(String::from))];
    for ((rule, subject), tally) in tallies {
        let inputs = format!("{} of {}", number(tally.paths.len() as u64), number(tally.out_of as u64));
        let only = tally.paths.first().filter(|_| tally.paths.len() == 1 && tally.out_of > 1);
        let subject = subject + &only.map(|path| format!(" (only in {path})")).unwrap_or_default();
        let subject = printable(subject.trim_start()).into_owned();
        let cells = [tally.severity.name().to_owned(), inputs, number(tally.count), rule.to_owned(), subject];
        rows.push((Style::Severity(tally.severity), cells));
    }
    let [severity, inputs, count, rule] =
        [0, 1, 2, 3].map(|column| rows.iter().map(|(_, cells)| columns(&cells[column])).max().unwrap_or(0));
    for (style, cells) in &rows {
        let first = format!("{:severity$}", cells[0]);
        let rest = format!("{:>inputs$}  {:>count$}  {:rule$}  {}", cells[1], cells[2], cells[3], cells[4]);
        writeln!(out, "{}  {}", style.paint(&first, context.color), rest.trim_end())?;
    }
    writeln!(out)
}

/// Worst first, and then the most widespread. Folded findings count, since what they fold into differs between runs.
fn tallies(report: &Report) -> Vec<((&str, String), Tally<'_>)> {
    let logs = report.inputs.iter().filter(|input| input.kind != InputKind::Config).count();
    let mut tallies: BTreeMap<(&str, String), Tally> = BTreeMap::new();
    for finding in &report.findings {
        let subject = subject::without_generated(&finding.subject_text());
        let tally = tallies.entry((&finding.rule, subject)).or_default();
        tally.severity = tally.severity.max(finding.severity);
        tally.paths.extend(finding.primary().map(|label| &*label.path));
        tally.count += finding.count;
        let inputs = if finding.status.is_some() { logs } else { report.inputs.len() - logs };
        // A file that only a unit led to is not among the inputs.
        tally.out_of = inputs.max(tally.paths.len());
    }
    let mut tallies: Vec<_> = tallies.into_iter().collect();
    tallies.sort_by_key(|(_, tally)| Reverse((tally.severity, tally.paths.len(), tally.count)));
    tallies
}
