//! Diagnostics as a compiler prints them, and the summary that closes them.

mod snippet;
pub mod window;

use std::io::{self, Write};

use codespan_reporting::diagnostic::{self, Diagnostic};
use codespan_reporting::term::{self, termcolor::Ansi};

use super::escape::printable_lines;
use super::outline::{Entry, entries, fix_lines, fix_title};
use super::style::Style;
use super::words::{columns, counted, shortened, wrap};
use super::{Context, overview, printable, units};
use crate::finding::{Fix, Label, Report, Severity, Unexplained};
use snippet::Snippets;

pub fn write_findings(report: &Report, context: &Context, out: &mut dyn Write) -> io::Result<()> {
    shown(report, context).0.iter().try_for_each(|entry| out.write_all(diagnostic(entry, context)?.as_bytes()))
}

/// Also gives the number of notes that are left out. A cluster's record is full of what has ended.
fn shown<'r>(report: &'r Report, context: &Context) -> (Vec<Entry<'r>>, usize) {
    const FEW: usize = 3;
    let mut entries = entries(report);
    let (all, is_loud) = (entries.len(), |entry: &Entry| entry.finding.severity > Severity::Note);
    if !report.clusters.is_empty() && !context.list_notes {
        // With nothing worse, a pod that may just be starting is the answer.
        let mut room = 0..if entries.iter().any(is_loud) { 0 } else { FEW };
        entries.retain(|entry| is_loud(entry) || entry.finding.is_about_state() && room.next().is_some());
    }
    let hidden = all - entries.len();
    (entries, hidden)
}

pub fn write_summary(report: &Report, context: &Context, out: &mut dyn Write) -> io::Result<()> {
    if context.list_unexplained {
        for unexplained in &report.unexplained {
            out.write_all(unexplained_diagnostic(unexplained, context)?.as_bytes())?;
        }
    }
    let wrapped = |line: &str| wrap(line, context.width, context.width.saturating_sub(2)).join("\n  ");
    for line in [overview::read(report), overview::caveats(report)].concat() {
        writeln!(out, "{}", wrapped(&line))?;
    }
    let style = if report.problems.is_empty() { Style::Strong } else { Style::Severity(Severity::Error) };
    let verdict = [overview::verdict(report)].into_iter().chain(overview::likeliest_cause(report)).collect::<Vec<_>>();
    let mut hints = overview::hints(report, context.list_unexplained);
    if let notes @ 1.. = if report.clusters.is_empty() { 0 } else { shown(report, context).1 } {
        hints.insert(0, format!("--min-severity note shows {}.", counted(notes, "note")));
    }
    let mut lines: Vec<_> = hints.iter().map(|hint| wrapped(hint)).collect();
    // A terminal leaves the reader at the last line, which must give a cluster's cause, or say what was not checked.
    let comes_last = !report.clusters.is_empty() || units::shortfall(&report.units).is_some();
    let place = if comes_last { lines.len() } else { 0 };
    lines.insert(place, style.paint(&wrapped(&verdict.join(" ")), context.color).to_string());
    lines.iter().try_for_each(|line| writeln!(out, "{line}"))
}

/// One finding in full, ending with an empty line.
pub fn diagnostic(entry: &Entry, context: &Context) -> io::Result<String> {
    let finding = entry.finding;
    let snippets = Snippets::new(&entry.labels(), Style::Severity(finding.severity), context);
    let room = context.width.saturating_sub(snippets.gutter + " = ".len());
    let mut notes: Vec<_> = entry.remarks().iter().map(|remark| note(&remark.line(), room)).collect();
    notes.extend(finding.fix.as_ref().map(|fix| fix_note(fix, room, context.color)));
    render(finding.severity, &finding.rule, &finding.message, &snippets, notes, context)
}

fn unexplained_diagnostic(unexplained: &Unexplained, context: &Context) -> io::Result<String> {
    let message = format!("{} at level {}", counted(unexplained.count, "record"), unexplained.level);
    let label = Label { primary: true, message, ..unexplained.label.clone() };
    let snippets = Snippets::new(&[label], Style::Severity(Severity::Note), context);
    render(Severity::Note, "unexplained", &unexplained.template, &snippets, Vec::new(), context)
}

fn note(text: &str, room: usize) -> String {
    wrap(&printable_lines(text), room, room.saturating_sub(2)).join("\n  ")
}

fn fix_note(fix: &Fix, room: usize, color: bool) -> String {
    let mut text = note(&format!("fix: {}", fix_title(fix)), room);
    for line in fix_lines(fix) {
        let line = shortened(&line, room.saturating_sub(2));
        let style = if line.starts_with('+') { Style::Added } else { Style::Removed };
        text += &format!("\n  {}", style.paint(&line, color && !line.starts_with(' ')));
    }
    text
}

fn render(
    severity: Severity,
    code: &str,
    message: &str,
    snippets: &Snippets,
    notes: Vec<String>,
    context: &Context,
) -> io::Result<String> {
    let opening = columns(severity.name()) + columns(code) + "[]: ".len();
    let message = wrap(&printable(message), context.width.saturating_sub(opening), context.width.saturating_sub(2));
    let severity = match severity {
        Severity::Error => diagnostic::Severity::Error,
        Severity::Warning => diagnostic::Severity::Warning,
        Severity::Note => diagnostic::Severity::Note,
    };
    let diagnostic = Diagnostic::new(severity)
        .with_code(code)
        .with_message(message.join("\n  "))
        .with_labels(snippets.labels.clone())
        .with_notes(notes);
    let config = term::Config::default();
    let mut bytes = Vec::new();
    match context.color {
        true => term::emit_to_write_style(&mut Ansi::new(&mut bytes), &config, snippets, &diagnostic),
        false => term::emit_to_io_write(&mut bytes, &config, snippets, &diagnostic),
    }
    .map_err(io::Error::other)?;
    // A label's message that went on below leaves a space after its carets.
    Ok(String::from_utf8_lossy(&bytes).replace(" \n", "\n"))
}
