//! GitLab Code Quality.

use std::io::{self, Write};

use serde_json::json;

use super::json::{Layout, write_masked};
use super::outline::entries;
use super::repository::Repository;
use super::{Context, printable};
use crate::finding::{Report, Severity, digest};

pub fn write(report: &Report, context: &Context, out: &mut dyn Write) -> io::Result<()> {
    let repository = Repository::around(&context.directory);
    let issue = |check: &str, severity: &str, fingerprint: &str, description: &str, path: &str, line: u64| {
        json!({
            "check_name": check,
            "severity": severity,
            "fingerprint": fingerprint,
            "description": printable(description),
            "location": {"path": repository.path(path), "lines": {"begin": line.max(1)}},
        })
    };
    // The format has no place for trouble, and an empty list would read as an all-clear.
    let problems = report.problems.iter().map(|problem| {
        let fingerprint = digest([problem.path.as_str(), &problem.message]);
        issue("planelint", "critical", &fingerprint, &format!("Not linted: {}", problem.message), &problem.path, 1)
    });
    let findings = entries(report).into_iter().filter_map(|entry| {
        let finding = entry.finding;
        let label = finding.primary()?;
        let severity = match finding.severity {
            Severity::Error => "major",
            Severity::Warning => "minor",
            Severity::Note => "info",
        };
        let description = format!("{}: {}; help: {}", finding.rule, finding.message, finding.help.trim_end());
        Some(issue(&finding.rule, severity, &finding.id, &description, &label.path, label.position.line))
    });
    write_masked(&problems.chain(findings).collect::<Vec<_>>(), Layout::Indented, out)
}
