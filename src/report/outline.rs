//! Arranges findings as a reader meets them: each with its consequences and its causes.

use rustc_hash::FxHashMap;

use super::words::number;
use crate::finding::{Finding, Fix, Label, Report};

/// A finding that is shown in its own right.
pub struct Entry<'a> {
    pub finding: &'a Finding,
    pub folded: Vec<&'a Finding>,
    /// The config findings behind it, or behind one that is folded into it.
    pub causes: Vec<&'a Finding>,
}

/// A line that follows the evidence, such as `help: …`. The text is not yet printable.
pub struct Remark {
    /// Such as `also`, `stopped`, `note` or `help`.
    pub kind: &'static str,
    pub text: String,
}

/// Worst first. A finding whose parent is not in the report stands alone.
pub fn entries(report: &Report) -> Vec<Entry<'_>> {
    let by_id: FxHashMap<&str, usize> =
        report.findings.iter().enumerate().map(|(index, finding)| (finding.id.as_str(), index)).collect();
    let mut entries: Vec<Option<Entry>> =
        report.findings.iter().map(|finding| Some(Entry { finding, folded: Vec::new(), causes: Vec::new() })).collect();
    for (index, finding) in report.findings.iter().enumerate() {
        let parent = finding.folded_into.as_deref().and_then(|id| by_id.get(id).copied());
        let owner = parent.filter(|&parent| report.findings[parent].folded_into.is_none()).unwrap_or(index);
        if owner != index {
            entries[index] = None;
        }
        let Some(entry) = &mut entries[owner] else { continue };
        if owner != index {
            entry.folded.push(finding);
        }
        for &cause in finding.caused_by.iter().filter_map(|id| by_id.get(id.as_str())) {
            let cause = &report.findings[cause];
            if entry.causes.iter().all(|known| known.id != cause.id) {
                entry.causes.push(cause);
            }
        }
    }
    entries.into_iter().flatten().collect()
}

impl Entry<'_> {
    /// The finding's own labels, then the place of each cause.
    pub fn labels(&self) -> Vec<Label> {
        let causes = self.causes.iter().filter_map(|cause| {
            let label = cause.primary()?;
            let reason = if label.message.is_empty() { &cause.message } else { &label.message };
            Some(Label { primary: false, message: format!("cause: {reason} [{}]", cause.rule), ..label.clone() })
        });
        self.finding.labels.iter().cloned().chain(causes).collect()
    }

    /// The consequences, the status, the notes and the advice, in that order.
    pub fn remarks(&self) -> Vec<Remark> {
        /// A stalled etcd can fold hundreds of findings, and the advice must stay in sight.
        const FOLDED: usize = 8;
        let finding = self.finding;
        let mut remarks = Vec::new();
        let mut add = |kind, text: String| remarks.push(Remark { kind, text });
        let (listed, rest) = self.folded.split_at(self.folded.len().min(FOLDED));
        for folded in listed {
            let elsewhere =
                folded.primary().filter(|label| Some(&label.path) != finding.primary().map(|own| &own.path));
            let place = elsewhere.map(|label| format!(" ({}:{})", label.path, label.position.line)).unwrap_or_default();
            let is_repeat = folded.rule == finding.rule && folded.message == finding.message && !place.is_empty();
            let what = if is_repeat {
                "the same, in another log".to_owned()
            } else {
                format!("{}: {}", folded.rule, folded.message)
            };
            add("also", what + &place);
        }
        if !rest.is_empty() {
            add("also", format!("{} more: {}", number(rest.len()), rules_of(rest).join(", ")));
        }
        if let Some(status) = finding.status {
            add(status.name(), finding.status_reason.clone().unwrap_or_default());
        }
        for note in &finding.notes {
            add("note", note.clone());
        }
        if !finding.help.is_empty() {
            add("help", finding.help.clone());
        }
        remarks
    }
}

impl Remark {
    pub fn line(&self) -> String {
        if self.text.is_empty() { self.kind.to_owned() } else { format!("{}: {}", self.kind, self.text.trim_end()) }
    }
}

/// The rules of `findings`, each once, in their order.
pub fn rules_of<'a>(findings: &[&'a Finding]) -> Vec<&'a str> {
    let mut rules = Vec::new();
    for finding in findings {
        if !rules.contains(&finding.rule.as_str()) {
            rules.push(finding.rule.as_str());
        }
    }
    rules
}

/// What the fix does, and the flags that apply it.
pub fn fix_title(fix: &Fix) -> String {
    if !can_be_applied(fix) {
        return fix.message.clone();
    }
    format!("{} (apply with {})", fix.message, if fix.safe { "--fix" } else { "--fix --unsafe-fixes" })
}

/// `--fix` cannot rewrite stdin or the member of an archive.
pub fn can_be_applied(fix: &Fix) -> bool {
    !fix.by_hand
}

/// The changed lines of a fix, printable, each behind `-` or `+`.
pub fn fix_lines(fix: &Fix) -> Vec<String> {
    const MOST: usize = 16;
    let mut lines = Vec::new();
    for edit in &fix.edits {
        let [before, after] =
            [&edit.preview.0, &edit.preview.1].map(|text| super::escape::printable_lines(text) + "\n");
        for change in similar::TextDiff::from_lines(&before, &after).iter_all_changes() {
            if !change.value().trim().is_empty() {
                lines.push(format!("{} {}", change.tag(), change.value().trim_end()));
            }
        }
    }
    if lines.len() > MOST {
        let more = lines.len() - MOST + 1;
        lines.truncate(MOST - 1);
        lines.push(format!("  … {} more lines; --diff shows them all", number(more)));
    }
    lines
}
