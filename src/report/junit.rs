//! JUnit XML: a suite for each input, and a case for each finding or problem in it.

use std::collections::BTreeMap;
use std::io::{self, Write};

use super::outline::entries;
use super::repository::Repository;
use super::{Context, printable, text};
use crate::finding::Report;

/// Later findings are listed without their evidence, since GitLab refuses a file of over 30 MB.
const MOST_IN_FULL: usize = 3000;

struct Case {
    /// Unique in its suite: of cases with one name, only the first is kept.
    name: String,
    outcome: Outcome,
    message: String,
    /// Already printable.
    detail: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Outcome {
    Failure,
    /// A problem with the input.
    Error,
    /// A finding that does not fail the run.
    Skipped,
}

pub fn write(report: &Report, context: &Context, out: &mut dyn Write) -> io::Result<()> {
    let suites = suites(report, context)?;
    let repository = Repository::around(&context.directory);
    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(out, r#"<testsuites name="planelint" {}>"#, totals(suites.values()))?;
    for (path, cases) in &suites {
        let path = attribute(&repository.path(path));
        writeln!(out, r#"  <testsuite name="{path}" {}>"#, totals([cases].into_iter()))?;
        if cases.is_empty() {
            writeln!(out, r#"    <testcase classname="{path}" file="{path}" name="no findings"/>"#)?;
        }
        for case in cases {
            let element = match case.outcome {
                Outcome::Failure => "failure",
                Outcome::Error => "error",
                Outcome::Skipped => "skipped",
            };
            let (message, detail) = (attribute(&case.message), escaped(case.detail.trim_end()));
            writeln!(out, r#"    <testcase classname="{path}" file="{path}" name="{}">"#, attribute(&case.name))?;
            writeln!(out, "      <{element} message=\"{message}\">{detail}</{element}>\n    </testcase>")?;
        }
        writeln!(out, "  </testsuite>")?;
    }
    writeln!(out, "</testsuites>")
}

fn suites<'a>(report: &'a Report, context: &Context) -> io::Result<BTreeMap<&'a str, Vec<Case>>> {
    let mut suites: BTreeMap<&str, Vec<Case>> = report.inputs.iter().map(|input| (&*input.path, Vec::new())).collect();
    for problem in &report.problems {
        let cases = suites.entry(&problem.path).or_default();
        let (name, message) = (format!("could not be linted ({})", cases.len() + 1), problem.message.clone());
        cases.push(Case { name, outcome: Outcome::Error, detail: printable(&message).into_owned(), message });
    }
    let plain = Context::plain();
    for (index, entry) in entries(report).iter().enumerate() {
        let finding = entry.finding;
        let Some(label) = finding.primary() else { continue };
        let fails = context.fail_on.is_some_and(|least| finding.severity >= least);
        suites.entry(&label.path).or_default().push(Case {
            // The id keeps a case's history together when its line moves.
            name: format!("{} {} ({})", finding.rule, finding.subject_text(), finding.id),
            outcome: if fails { Outcome::Failure } else { Outcome::Skipped },
            message: format!("{}: {}", label.place(), finding.message),
            detail: if index < MOST_IN_FULL { text::diagnostic(entry, &plain)? } else { String::new() },
        });
    }
    Ok(suites)
}

fn totals<'a>(suites: impl Iterator<Item = &'a Vec<Case>> + Clone) -> String {
    let tests: usize = suites.clone().map(|cases| cases.len().max(1)).sum();
    let [failures, errors, skipped] = [Outcome::Failure, Outcome::Error, Outcome::Skipped]
        .map(|outcome| suites.clone().flatten().filter(|case| case.outcome == outcome).count());
    format!(r#"tests="{tests}" failures="{failures}" errors="{errors}" skipped="{skipped}""#)
}

fn attribute(text: &str) -> String {
    escaped(&printable(text)).replace('"', "&quot;")
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
