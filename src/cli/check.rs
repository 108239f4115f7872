//! `planelint check`.

use std::io;
use std::path::{Path, PathBuf};

use super::arguments::Check;
use super::filters::Filters;
use super::settings::Settings;
use super::terminal::{Terminal, with_progress};
use super::{Exit, Failure, fixes, follow, overwrite, rule_set, time};
use crate::finding::Report;
use crate::report::{self, Context, RuleInfo};
use crate::rule::{Purpose, RuleSet};
use crate::{input, run};

pub fn run(check: &Check, terminal: &Terminal) -> Result<Exit, Failure> {
    if let Some(jobs) = check.jobs {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(jobs.get().min(256)).build_global();
        pool.map_err(|error| format!("cannot start {jobs} threads: {error}"))?;
    }
    let settings = Settings::load(&check.choice)?;
    let rules = rule_set::load(&check.choice, &settings, Purpose::Lint)?;
    let filters = Filters::new(&check.output, &settings, &rules)?;
    let mut formats = check.output.reports.iter().map(|file| file.format).chain([check.output.format]);
    let mut options = run::Options {
        input: input::Options {
            stdin_filename: check.stdin_filename.clone(),
            one_cluster: check.logs.cluster,
            skip_unrelated: check.skip_unrelated,
            ..settings.input_options()?
        },
        configs: check.configs.options(&settings, check.fixes.fixing(&settings)?)?,
        time_filter: time::filter(&check.logs)?,
        drops_excerpts: !formats.any(report::Format::quotes_lines),
        ..run::Options::default()
    };
    check.repository.add_to(&mut options.configs)?;
    options.configs.inputs.clone_from(&check.inputs);
    let others = rules
        .files
        .iter()
        .map(|file| file.path.clone().into())
        .chain(settings.location())
        .chain(filters.baseline_path.clone())
        .chain(check.stdin_filename.as_ref().map(PathBuf::from));
    spare_inputs(check, others.collect(), &mut options)?;
    options.input.excludes.extend(filters.baseline_path.as_deref().and_then(overwrite::exclusion));
    let context = Context {
        rules: rules.selected().map(RuleInfo::from).collect(),
        color: terminal.color,
        width: terminal.width,
        list_notes: check.output.min_severity.is_some() || check.output.format != report::Format::Text,
        list_unexplained: check.output.unexplained,
        fail_on: filters.fail_on,
        ..Context::default()
    };

    let mut report = match check.logs.follow {
        true => follow::run(check, &rules, &options, &filters, &context)?,
        false => lint(check, &rules, &options),
    };
    overwrite::refuse_opened(&outputs(check), &report.opened)?;
    if !check.skip_unrelated {
        run::refuse_empty(&mut report, &rules);
    }
    filters.filter(&mut report);
    let mut saved =
        Vec::from_iter(check.output.write_baseline.as_ref().map(|path| filters.write_baseline(&report, path)));
    let mut exit = filters.conclude(&mut report);
    if exit == Exit::Clean && check.fixes.diff && !report.fixed.is_empty() {
        exit = Exit::Findings;
    }
    // Files come first, so that a reader who closes stdout early does not lose them.
    saved.extend(check.output.reports.iter().map(|file| file.write(&report, &context)));
    let mut out = io::stdout().lock();
    let written = match check.logs.follow {
        true => report::write_summary(&report, &context, &mut out),
        false if check.fixes.diff => fixes::write_diffs(&report.fixed, terminal.color, &mut out),
        false => report::write(check.output.format, &report, &context, &mut out),
    };
    check.fixes.announce(&report);
    terminal.problems(&report.problems);
    for message in saved.into_iter().filter_map(Result::err) {
        exit = terminal.error(&message);
    }
    if let Some(path) = check.output.write_baseline.as_ref().filter(|_| exit == Exit::Clean) {
        terminal.note(&format!("wrote the baseline {}", path.display()));
    }
    // Freeing a large report takes as long as writing it, and the process is about to end.
    std::mem::forget((report, rules));
    exit.after_writing(written)
}

fn outputs(check: &Check) -> Vec<&Path> {
    let reports = check.output.reports.iter().map(|file| file.path.as_path());
    reports.chain(check.output.write_baseline.as_deref()).collect()
}

fn spare_inputs(check: &Check, others: Vec<PathBuf>, options: &mut run::Options) -> Result<(), Failure> {
    let outputs = outputs(check);
    let inputs = [check.inputs.as_slice(), &options.configs.context].concat();
    let chart = check.stdin_filename.iter().map(PathBuf::from).filter(|path| path.is_dir());
    let shelves = options.configs.catalog.folders.iter().cloned().chain(chart).collect();
    overwrite::refuse(&outputs, &overwrite::Reads { inputs, others, shelves, options: &options.input })?;
    options.input.excludes.extend(outputs.into_iter().filter_map(overwrite::exclusion));
    Ok(())
}

fn lint(check: &Check, rules: &RuleSet, options: &run::Options) -> Report {
    let (batches, mut problems) = input::discover(&check.inputs, &options.input);
    let total = batches.iter().map(input::Batch::size).sum();
    let mut report = with_progress(total, |progress| run::lint(&batches, rules, options, progress));
    problems.append(&mut report.problems);
    Report { problems, ..report }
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
