//! `planelint check --follow`.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use super::Failure;
use super::arguments::Check;
use super::filters::Filters;
use crate::finding::{Finding, Report};
use crate::input::STDIN;
use crate::report::{self, Context, Format};
use crate::rule::RuleSet;
use crate::run;
use crate::run::follow::{Stream, follow};
use crate::run::growing::Growing;

/// Prints each finding when it appears, and again if it gets worse. Gives the whole report at the end.
pub fn run(
    check: &Check,
    rules: &RuleSet,
    options: &run::Options,
    filters: &Filters,
    context: &Context,
) -> Result<Report, Failure> {
    let format = check.output.format;
    if !matches!(format, Format::Text | Format::Concise) {
        return Err("--follow prints text or concise; write other formats at its end with --report".to_owned().into());
    }
    let stream = open(check)?;
    signal_hook::flag::register(signal_hook::consts::SIGINT, Arc::clone(&stream.stop))
        .map_err(|error| format!("cannot catch Ctrl-C: {error}"))?;

    let mut printed = HashMap::new();
    let mut print_news = |mut report: Report| {
        filters.apply(&mut report);
        report.findings.retain(|finding| {
            let worst = printed.entry(finding.id.clone()).or_insert(None);
            std::mem::replace(worst, Some(finding.severity).max(*worst)) < Some(finding.severity)
        });
        // A consequence whose cause was printed earlier stands on its own.
        let ids: HashSet<_> = report.findings.iter().map(|finding| finding.id.clone()).collect();
        for Finding { folded_into, explained_by, repeats, .. } in &mut report.findings {
            for link in [folded_into, explained_by, repeats] {
                link.take_if(|parent| !ids.contains(parent));
            }
        }
        match report::write_findings(format, &report, context, &mut io::stdout()) {
            Ok(()) => ControlFlow::Continue(()),
            Err(_) => ControlFlow::Break(()),
        }
    };
    let report = follow(stream, rules, options, &mut print_news);
    let _ = print_news(report.clone());
    Ok(report)
}

fn open(check: &Check) -> Result<Stream, String> {
    let [path] = check.inputs.as_slice() else {
        return Err("--follow takes one input: a file, or - for stdin".to_owned());
    };
    let stop = Arc::new(AtomicBool::new(false));
    if path.as_os_str() == "-" {
        let name = check.stdin_filename.clone().unwrap_or_else(|| STDIN.to_owned());
        return Ok(Stream { name, reader: Box::new(io::stdin()), stop });
    }
    let name = path.display().to_string();
    if path.is_dir() {
        return Err(format!("{name}: --follow takes a file, not a folder"));
    }
    let reader = File::open(path).and_then(|file| match path.is_file() {
        true => Ok(Box::new(Growing::new(path.clone(), file)?) as Box<dyn io::Read + Send>),
        false => Ok(Box::new(file)),
    });
    Ok(Stream { reader: reader.map_err(|error| format!("{name}: cannot be read: {error}"))?, name, stop })
}
