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
    /// Such as `so`, `stopped`, `note` or `help`.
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

impl<'a> Entry<'a> {
    /// The finding's own labels, then the place of each cause.
    pub fn labels(&self) -> Vec<Label> {
        let causes = self.causes.iter().filter_map(|cause| {
            let label = cause.primary()?;
            let reason = if label.message.is_empty() { &cause.message } else { label.message.as_str() };
            Some(Label { primary: false, message: format!("cause: {reason} [{}]", cause.rule), ..label.clone() })
        });
        self.finding.labels.iter().cloned().chain(causes).collect()
    }

    /// The consequences, the status, the notes and the advice, in that order.
    pub fn remarks(&self) -> Vec<Remark> {
        let finding = self.finding;
        let mut remarks = self.chain();
        let mut add = |kind, text: String| remarks.push(Remark { kind, text });
        if let Some(status) = finding.status {
            add(status.name(), finding.status_reason.as_deref().unwrap_or_default().to_owned());
        }
        for note in &finding.notes {
            add("note", note.clone());
        }
        if !finding.help.is_empty() {
            add("help", finding.help.to_string());
        }
        remarks
    }

    /// A line for the finding's repeats, and then one for each consequence, after the one that explains it.
    fn chain(&self) -> Vec<Remark> {
        /// A stalled etcd can have hundreds of consequences, and the advice must stay in sight.
        const MOST_STEPS: usize = 8;
        let place = |folded: &Finding| {
            let own = self.finding.primary().map(|label| &label.path);
            let elsewhere = folded.primary().filter(|label| Some(&label.path) != own || folded.repeats.is_some());
            elsewhere.map(|label| format!("{}:{}", label.path, label.position.line))
        };
        let steps = self.steps();
        let (listed, rest) = steps.split_at(steps.len().min(MOST_STEPS));
        let lines = listed.iter().map(|&(first, others)| {
            let more = (others > 0).then(|| format!("{} more like it", number(others)));
            let asides: Vec<_> = place(first).into_iter().chain(more).collect();
            let asides = if asides.is_empty() { String::new() } else { format!(" ({})", asides.join(", and ")) };
            match first.repeats {
                Some(_) if first.message == self.finding.message => {
                    Remark { kind: "also", text: format!("the same{asides}") }
                }
                Some(_) => Remark { kind: "also", text: format!("{}{asides}", first.message) },
                None => Remark { kind: "so", text: format!("{} [{}]{asides}", first.message, first.rule) },
            }
        });
        let unlisted: Vec<_> = rest.iter().map(|(first, _)| *first).collect();
        let count: usize = rest.iter().map(|(_, others)| others + 1).sum();
        let text = format!("{} more: {}", number(count), rules_of(&unlisted).join(", "));
        lines.chain((count > 0).then_some(Remark { kind: "so", text })).collect()
    }

    /// The first of each fault among the folded findings, and how many others tell of the same.
    fn steps(&self) -> Vec<(&'a Finding, usize)> {
        let mut steps = Vec::<(&Finding, usize)>::new();
        let (mut by_id, mut by_words) = (FxHashMap::<&str, usize>::default(), FxHashMap::default());
        // A log rule that reads an object's Event says again what the state's own finding does.
        let is_echo = |it: &Finding| it.claims.reported_on.is_some() && it.repeats.is_some();
        for &folded in self.folded.iter().filter(|it| !is_echo(it)) {
            let repeated = folded.repeats.as_deref().and_then(|id| by_id.get(id));
            let step = repeated.or(by_words.get(&(&folded.rule, &folded.message))).copied().unwrap_or(steps.len());
            match steps.get_mut(step) {
                Some((_, others)) => *others += 1,
                None => steps.push((folded, 0)),
            }
            by_id.extend([&folded.id].into_iter().chain(&folded.repeats).map(|id| (id.as_str(), step)));
            by_words.insert((&folded.rule, &folded.message), step);
        }
        steps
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
    if fix.by_hand {
        return fix.message.clone();
    }
    format!("{} (apply with {})", fix.message, if fix.safe { "--fix" } else { "--fix --unsafe-fixes" })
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
