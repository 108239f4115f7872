//! GitHub Actions annotations. The runner shows ten of each level, so the worst come first.

use std::io::{self, Write};

use super::escape::printable_lines;
use super::outline::{entries, fix_title};
use super::repository::Repository;
use super::words::shortened;
use super::{Context, printable};
use crate::finding::{Report, Severity};

/// The runner cuts a message at 4,096 characters, without saying so.
const MOST_MESSAGE: usize = 4000;

pub fn write(report: &Report, context: &Context, out: &mut dyn Write) -> io::Result<()> {
    let repository = Repository::around(&context.directory);
    for problem in &report.problems {
        writeln!(out, "::error title=planelint::{}", message(&problem.to_string()))?;
    }
    for entry in entries(report) {
        let finding = entry.finding;
        let labels = entry.labels();
        let Some((primary, others)) = labels.split_first() else { continue };
        let level = if finding.severity == Severity::Note { "notice" } else { finding.severity.name() };
        let (path, at) = (&primary.path, primary.position);
        let (file, title) = (property(&repository.path(path)), property(&format!("planelint ({})", finding.rule)));
        write!(out, "::{level} title={title},file={file},line={},endLine={}", at.line, at.end_line.max(at.line))?;
        if at.end_line == at.line {
            write!(out, ",col={},endColumn={}", at.column, at.end_column)?;
        }

        // The job's log shows the message alone, so it names the place too.
        let mut lines = vec![format!("{}: {}", primary.place(), finding.message)];
        lines.extend(others.iter().map(|label| format!("{}: {}", label.place(), label.message)));
        lines.extend(entry.remarks().iter().map(|remark| remark.line()));
        lines.extend(finding.fix.as_ref().map(|fix| format!("fix: {}", fix_title(fix))));
        writeln!(out, "::{}", message(&lines.join("\n")))?;
    }
    Ok(())
}

fn message(text: &str) -> String {
    shortened(&printable_lines(text), MOST_MESSAGE).replace('%', "%25").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    printable(text).replace('%', "%25").replace(':', "%3A").replace(',', "%2C")
}
