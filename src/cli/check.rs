//! `planelint check`.

use std::io;

use super::arguments::{Check, FailOn};
use super::terminal::{Terminal, with_progress};
use super::{Exit, Failure, follow, rule_set, time};
use crate::finding::{Report, Severity};
use crate::report::{self, Context, RuleInfo};
use crate::rule::RuleSet;
use crate::{engine, input, run};

/// Turns what the engine found into what the user asked to see.
pub struct Review<'a> {
    rules: &'a RuleSet,
    min_severity: Severity,
    fail_on: Option<Severity>,
}

pub fn run(check: &Check, terminal: &Terminal) -> Result<Exit, Failure> {
    if let Some(jobs) = check.jobs {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(jobs.get().min(256)).build_global();
        pool.map_err(|error| format!("cannot start {jobs} threads: {error}"))?;
    }
    let rules = rule_set::load(&check.choice)?;
    let options = run::Options {
        input: input::Options {
            stdin_filename: check.stdin_filename.clone(),
            one_cluster: check.logs.cluster,
            ..input::Options::default()
        },
        period: time::period(&check.logs)?,
        ..run::Options::default()
    };
    let review = Review {
        rules: &rules,
        min_severity: check.output.min_severity.unwrap_or(Severity::Note),
        fail_on: check.output.fail_on.unwrap_or(FailOn::Warning).severity(),
    };
    let context = Context {
        rules: rules.selected().map(RuleInfo::from).collect(),
        color: terminal.color,
        width: terminal.width,
        list_unexplained: check.output.unexplained,
        fail_on: review.fail_on,
        ..Context::default()
    };

    let mut report = match check.logs.follow {
        true => follow::run(check, &rules, &options, &review, &context)?,
        false => lint(check, &rules, &options),
    };
    run::refuse_empty(&mut report);
    let exit = review.apply(&mut report);
    let mut out = io::stdout().lock();
    let written = match check.logs.follow {
        true => report::write_summary(&report, &context, &mut out),
        false => report::write(check.output.format, &report, &context, &mut out),
    };
    terminal.problems(&report.problems);
    // Freeing a large report takes as long as writing it, and the process is about to end.
    std::mem::forget(report);
    match written {
        // `| head` closes the pipe, which must not turn findings into a pass.
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(exit),
    }
}

fn lint(check: &Check, rules: &RuleSet, options: &run::Options) -> Report {
    let (batches, mut problems) = input::discover(&check.inputs, &options.input);
    let total = batches.iter().map(input::Batch::size).sum();
    let mut report = with_progress(total, |progress| run::lint(&batches, rules, options, progress));
    problems.append(&mut report.problems);
    Report { problems, ..report }
}

impl Review<'_> {
    /// Ignores and baselines drop findings here, before folding, so that their consequences come back.
    pub fn apply(&self, report: &mut Report) -> Exit {
        let fails = self.fail_on.is_some_and(|least| report.findings.iter().any(|finding| finding.severity >= least));
        engine::settle(report, self.rules, self.min_severity);
        match (report.problems.is_empty(), fails) {
            (false, _) => Exit::Trouble,
            (true, true) => Exit::Findings,
            (true, false) => Exit::Clean,
        }
    }
}

impl From<&crate::rule::Rule> for RuleInfo {
    fn from(rule: &crate::rule::Rule) -> Self {
        Self {
            id: rule.id.clone(),
            summary: rule.summary.clone(),
            docs: rule.docs.clone(),
            severity: rule.severity,
            tags: rule.tags.clone(),
        }
    }
}
