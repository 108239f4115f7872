//! Writes a report in each output format. Whatever came from an input is masked and escaped on the way out.

mod concise;
mod escape;
mod file;
mod github;
mod gitlab;
mod html;
mod json;
mod junit;
mod markdown;
mod outline;
mod overview;
mod recognise;
mod repository;
mod sarif;
mod style;
mod summary;
#[cfg(test)]
mod tests;
mod text;
mod units;
mod words;

use std::io::{self, Write};
use std::path::PathBuf;

use crate::finding::{Report, Severity};

pub use escape::{printable, printable_lines};
pub use file::{destination, write_file};
pub use json::Document as JsonDocument;
pub use recognise::is_own_output;
pub use repository::Repository;
pub use style::Style;
pub use words::{counted, number};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// Diagnostics with their evidence, cause and fix
    #[default]
    Text,
    /// One line for each finding
    Concise,
    /// Each rule and subject, with how many of the inputs have it
    Summary,
    /// Everything, for scripts; see `planelint schema report`
    Json,
    /// SARIF 2.1.0, for GitHub code scanning
    Sarif,
    /// GitHub Actions annotations
    Github,
    /// GitLab Code Quality
    Gitlab,
    /// JUnit XML
    Junit,
    /// For a job summary or a comment
    Markdown,
    /// One self-contained page with a timeline
    Html,
}

impl Format {
    pub fn quotes_lines(self) -> bool {
        !matches!(self, Self::Concise | Self::Summary | Self::Json | Self::Github | Self::Gitlab)
    }
}

/// What a format needs to know beyond the report.
#[derive(Clone, Debug)]
pub struct Context {
    /// The selected rules.
    pub rules: Vec<RuleInfo>,
    pub color: bool,
    /// The columns that text may fill.
    pub width: usize,
    pub list_unexplained: bool,
    /// Show the notes of a recorded cluster, which are otherwise only counted.
    pub list_notes: bool,
    /// The least severity that fails the run, if any does.
    pub fail_on: Option<Severity>,
    /// The folder that relative paths in the report start from.
    pub directory: PathBuf,
}

#[derive(Clone, Debug, Default)]
pub struct RuleInfo {
    pub id: String,
    pub summary: String,
    /// Markdown.
    pub docs: String,
    pub severity: Severity,
    pub tags: Vec<String>,
}

impl Default for Context {
    fn default() -> Self {
        Self {
            rules: Vec::new(),
            color: false,
            width: 120,
            list_unexplained: false,
            list_notes: false,
            fail_on: Some(Severity::Warning),
            directory: std::env::current_dir().unwrap_or_default(),
        }
    }
}

impl Context {
    /// For a diagnostic inside a document, which no terminal will show.
    fn plain() -> Self {
        Self { width: 110, ..Self::default() }
    }
}

/// Writes the whole report. `out` need not be buffered.
pub fn write(format: Format, report: &Report, context: &Context, out: &mut dyn Write) -> io::Result<()> {
    buffered(out, |out| match format {
        Format::Text | Format::Concise => {
            write_findings(format, report, context, out)?;
            if format == Format::Concise && !report.findings.is_empty() {
                writeln!(out)?;
            }
            write_summary(report, context, out)
        }
        Format::Summary => summary::write(report, context, out).and_then(|()| write_summary(report, context, out)),
        Format::Json => json::write(report, out),
        Format::Sarif => sarif::write(report, context, out),
        Format::Github => github::write(report, context, out).and_then(|()| write_summary(report, context, out)),
        Format::Gitlab => gitlab::write(report, context, out),
        Format::Junit => junit::write(report, context, out),
        Format::Markdown => markdown::write(report, context, out),
        Format::Html => html::write(report, context, out),
    })
}

/// Writes findings with nothing around them, as a followed stream needs: concise if asked for, and otherwise text.
pub fn write_findings(format: Format, report: &Report, context: &Context, out: &mut dyn Write) -> io::Result<()> {
    buffered(out, |out| match format {
        Format::Concise => concise::write(report, context, out),
        _ => text::write_findings(report, context, out),
    })
}

/// Writes what closes a text report: the unexplained messages if asked for, what was read, and the totals.
pub fn write_summary(report: &Report, context: &Context, out: &mut dyn Write) -> io::Result<()> {
    buffered(out, |out| text::write_summary(report, context, out))
}

fn buffered(out: &mut dyn Write, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut out = io::BufWriter::with_capacity(1 << 16, out);
    write(&mut out)?;
    out.flush()
}
