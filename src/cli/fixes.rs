//! What `--fix` and `--diff` ask for, and what is printed about them.

use std::io::{self, Write};
use std::sync::Arc;

use super::Failure;
use super::arguments::Fixes;
use super::settings::Settings;
use crate::finding::{Finding, Fixed, Report, Severity};
use crate::report::{Repository, Style, number, printable};
use crate::rule::RuleSet;
use crate::run::configs::Fixing;

impl Fixes {
    pub fn fixing(&self, settings: &Settings) -> Result<Option<Fixing>, Failure> {
        if !self.fix && !self.diff {
            return Ok(None);
        }
        let (suppressions, allow_unsafe) = (settings.suppressions()?, self.unsafe_fixes);
        let folder = Repository::at(&settings.folder, &std::env::current_dir().unwrap_or_default());
        let is_wanted = move |finding: &Finding, rules: &RuleSet| {
            finding.fix.as_ref().is_some_and(|fix| fix.safe || allow_unsafe)
                && !suppressions.iter().any(|suppression| suppression.covers(finding, rules, &folder))
        };
        Ok(Some(Fixing { is_wanted: Arc::new(is_wanted), write: !self.diff }))
    }

    /// Says on stderr what was fixed, since stdout may be a diff or JSON.
    pub fn announce(&self, report: &Report) {
        if !self.fix && !self.diff {
            return;
        }
        let counted =
            |count: usize, one: &str, many: &str| format!("{} {}", number(count), if count == 1 { one } else { many });
        let fixes = counted(report.fixed.iter().map(|file| file.fixes).sum(), "fix", "fixes");
        let verb = if self.diff { "would apply" } else { "applied" };
        let mut line = format!("{verb} {fixes} to {}", counted(report.fixed.len(), "file", "files"));
        let withheld =
            report.findings.iter().filter(|finding| finding.fix.as_ref().is_some_and(|fix| !fix.safe)).count();
        // A report says this itself.
        if withheld > 0 && self.diff && !self.unsafe_fixes {
            line += &format!("; {} --unsafe-fixes", counted(withheld, "more needs", "more need"));
        }
        // A diff takes the place of the report, so nothing else would explain the exit code.
        let left = report.findings.iter().filter(|it| it.folded_into.is_none() && it.severity > Severity::Note).count();
        if left > 0 && self.diff {
            line +=
                &format!("\n{}; check without --diff lists them", counted(left, "finding remains", "findings remain"));
        }
        for file in report.fixed.iter().filter(|file| file.diff.as_ref().is_some_and(|diff| diff.is_masked)) {
            line += &format!("\nthe diff of {} hides a secret; apply it with --fix, not patch", printable(&file.path));
        }
        let _ = writeln!(io::stderr(), "{line}");
    }
}

pub fn write_diffs(fixed: &[Fixed], color: bool, out: &mut impl Write) -> io::Result<()> {
    for line in fixed.iter().flat_map(|file| &file.diff).flat_map(|diff| diff.text.split_inclusive('\n')) {
        let text = line.trim_end_matches(['\r', '\n']);
        // Tabs and line endings stay as they are, so that `patch` can apply it.
        let shown = text.split('\t').map(printable).collect::<Vec<_>>().join("\t");
        let style = if line.starts_with('+') { Style::Added } else { Style::Removed };
        write!(out, "{}{}", style.paint(&shown, color && line.starts_with(['+', '-'])), &line[text.len()..])?;
    }
    Ok(())
}
