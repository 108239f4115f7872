//! Drives a run: reads each batch of inputs on a worker, and gathers what the engine finds.

pub mod configs;
pub mod examples;
pub mod facts;
pub mod follow;
#[cfg(test)]
mod properties;
mod scan;

use std::io::{self, Read};

use rayon::prelude::*;

use crate::engine;
use crate::engine::log::{Conclusion, Gating, Period, Plan, Reducer};
use crate::finding::{Input, InputKind, Problem, Report};
use crate::input::{self, Batch, Member};
use crate::log::Pace;
use crate::rule::RuleSet;

#[derive(Clone, Default)]
pub struct Options {
    pub input: input::Options,
    pub configs: configs::Options,
    pub period: Period,
    pub pace: Pace,
    pub gating: Gating,
}

/// What one batch gave.
#[derive(Default)]
struct Harvest {
    inputs: Vec<Input>,
    problems: Vec<Problem>,
    conclusions: Vec<Conclusion>,
    configs: Vec<(Member, Vec<u8>)>,
}

/// Lints the batches. The findings have their ids, but are not yet folded or sorted: the caller
/// first drops those that it does not want, so that their consequences come back, and then calls
/// `engine::settle`.
pub fn lint(batches: &[Batch], rules: &RuleSet, options: &Options, progress: &(dyn Fn(u64) + Sync)) -> Report {
    let plan = Plan::new(rules, options.gating);
    let scanner = scan::Scanner::new(&plan, options.pace);
    let harvests: Vec<_> = batches.par_iter().map(|batch| harvest(batch, &scanner, options, progress)).collect();

    let mut report = Report::default();
    let (mut conclusions, mut configs) = (Vec::new(), Vec::new());
    for harvest in harvests {
        report.inputs.extend(harvest.inputs);
        report.problems.extend(harvest.problems);
        conclusions.extend(harvest.conclusions);
        configs.extend(harvest.configs);
    }
    engine::log::merge(conclusions, rules, &mut report);
    configs::lint(configs, rules, options, &mut report);
    engine::identify(&mut report);
    report
}

/// A run that linted nothing must not pass for a clean one.
pub fn refuse_empty(report: &mut Report) {
    let records =
        |kind| report.inputs.iter().filter(|input| input.kind == kind).map(|input| input.records).sum::<u64>();
    let has_result = !report.sources.is_empty() || records(InputKind::Config) > 0;
    if has_result
        || !report.problems.is_empty()
        || report.findings.iter().any(|finding| finding.severity > crate::finding::Severity::Note)
    {
        return;
    }
    let message = match records(InputKind::Log) {
        0 => "nothing to lint: found no log records and no Kubernetes objects",
        _ => "nothing to lint: no record lies between --since and --until; check --year and --log-timezone",
    };
    let path = if let [only] = report.inputs.as_slice() { only.path.as_str() } else { "" };
    report.problems.push(Problem::new(path, message));
}

fn harvest<'p>(
    batch: &Batch,
    scanner: &scan::Scanner<'p>,
    options: &'p Options,
    progress: &(dyn Fn(u64) + Sync),
) -> Harvest {
    let mut harvest = Harvest::default();
    let mut reducer = Reducer::new(scanner.plan, &options.period);
    let outcome = batch.read(&options.input, progress, &mut |member, reader| match member.kind {
        InputKind::Log => {
            let (input, result) = scanner.scan(member, reader, &mut reducer);
            harvest.inputs.push(input);
            result
        }
        InputKind::Config => read_config(reader).map(|bytes| harvest.configs.push((member.clone(), bytes))),
    });
    for (path, notice) in outcome.notices {
        let index = harvest.inputs.iter().rposition(|input| input.path == path).unwrap_or_else(|| {
            harvest.inputs.push(Input { path, ..Input::default() });
            harvest.inputs.len() - 1
        });
        harvest.inputs[index].notices.push(notice);
    }
    Harvest { problems: outcome.problems, conclusions: reducer.finish(), ..harvest }
}

fn read_config(reader: &mut dyn Read) -> io::Result<Vec<u8>> {
    const LARGEST_CONFIG: u64 = crate::manifest::LARGEST_FILE as u64;
    let mut bytes = Vec::new();
    if reader.take(LARGEST_CONFIG + 1).read_to_end(&mut bytes)? as u64 > LARGEST_CONFIG {
        return Err(io::Error::other("is past the limit of 64 MiB for one config file; split it"));
    }
    Ok(bytes)
}
