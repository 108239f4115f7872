//! What a known run had, so that a later one reports only what is new, more severe or much more frequent.

mod file;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::finding::{Finding, Severity, Unexplained, subject};
use crate::report::{Repository, printable};
use crate::secret::MASK;

/// Counts vary from run to run, so only a rise by this factor is news.
const SURGE: u64 = 10;
/// How many entries are tried for a masked one that is not there as it is.
const MOST_COMPARED: usize = 1000;

#[derive(Debug, Default)]
pub struct Baseline {
    findings: BTreeMap<Key, Seen<Severity>>,
    unexplained: BTreeMap<String, Seen<Level>>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Key {
    rule: String,
    /// Only for a config, from the root of the repository. A log's path differs with every job.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    path: Option<String>,
    #[serde(default)]
    subject: BTreeMap<String, String>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Seen<S> {
    severity: S,
    count: u64,
}

/// The level that a log gave a message.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Level {
    #[default]
    Warning,
    Error,
    Fatal,
}

impl Baseline {
    /// Records findings as they are before folding, which changes severities.
    pub fn add_findings(&mut self, findings: &[Finding], repository: &Repository) {
        let keys = keys(findings, repository);
        for ((key, _), now) in totals(findings, &keys) {
            let seen = self.findings.entry(key.clone()).or_default();
            *seen = Seen { severity: seen.severity.max(now.severity), count: seen.count.max(now.count) };
        }
    }

    pub fn add_unexplained(&mut self, unexplained: &[Unexplained]) {
        for message in unexplained {
            self.unexplained.entry(steady(&message.template)).or_default().add(level(message), message.count);
        }
    }

    /// Removes the findings that are known, and returns how many they were.
    pub fn hide_findings(&self, findings: &mut Vec<Finding>, repository: &Repository) -> u64 {
        let keys = keys(findings, repository);
        let totals = totals(findings, &keys);
        let mut keys = keys.iter();
        let before = findings.len();
        findings.retain(|finding| {
            let Some((key, known)) = keys.next().and_then(|key| Some((key, self.finding(key)?))) else { return true };
            let count = totals.get(&(key, finding.source)).map_or(0, |now| now.count);
            // A config does not vary by chance, so one more of the same is new.
            let has_grown = if key.path.is_some() { count > known.count } else { known.is_dwarfed_by(count) };
            has_grown || finding.severity > known.severity
        });
        (before - findings.len()) as u64
    }

    /// Removes the unexplained messages that are known.
    pub fn hide_unexplained(&self, unexplained: &mut Vec<Unexplained>) {
        let mut now = Self::default();
        now.add_unexplained(unexplained);
        unexplained.retain(|message| {
            let template = steady(&message.template);
            let (Some(known), Some(now)) = (self.message(&template), now.unexplained.get(&template)) else {
                return true;
            };
            known.is_dwarfed_by(now.count) || level(message) > known.severity
        });
    }

    /// A baseline from a release that knew fewer secrets shows some that are masked now.
    fn finding(&self, key: &Key) -> Option<&Seen<Severity>> {
        self.findings.get(key).or_else(|| {
            key.subject.values().find(|value| value.contains(MASK))?;
            let later = self.findings.range(Key { subject: BTreeMap::new(), ..key.clone() }..).take(MOST_COMPARED);
            let mut alike = later.take_while(|(old, _)| (&old.rule, &old.path) == (&key.rule, &key.path));
            let is_same = |old: &Key| {
                old.subject.keys().eq(key.subject.keys())
                    && old.subject.values().zip(key.subject.values()).all(|(old, new)| is_unmasked(old, new))
            };
            alike.find(|(old, _)| is_same(old)).map(|(_, seen)| seen)
        })
    }

    fn message(&self, template: &str) -> Option<&Seen<Level>> {
        self.unexplained.get(template).or_else(|| {
            let head = template.split_once(MASK)?.0;
            let later = self.unexplained.range(head.to_owned()..).take(MOST_COMPARED);
            let mut alike = later.take_while(|(old, _)| old.starts_with(head));
            alike.find(|(old, _)| is_unmasked(old, template)).map(|(_, seen)| seen)
        })
    }
}

impl<S: Ord + Copy> Seen<S> {
    fn add(&mut self, severity: S, count: u64) {
        *self = Self { severity: self.severity.max(severity), count: self.count + count };
    }

    fn is_dwarfed_by(&self, count: u64) -> bool {
        count >= self.count.max(1).saturating_mul(SURGE)
    }
}

/// Whether `recorded` is `text` with something in place of each mask.
fn is_unmasked(recorded: &str, text: &str) -> bool {
    let Some((head, rest)) = text.split_once(MASK) else { return recorded == text };
    let (middle, tail) = rest.rsplit_once(MASK).unwrap_or(("", rest));
    let between = recorded.strip_prefix(head).and_then(|it| it.strip_suffix(tail));
    between.and_then(|it| middle.split(MASK).try_fold(it, |left, piece| Some(left.split_once(piece)?.1))).is_some()
}

fn keys(findings: &[Finding], repository: &Repository) -> Vec<Key> {
    let key = |finding: &Finding| Key {
        rule: finding.rule.clone(),
        path: finding.primary().filter(|_| finding.status.is_none()).map(|label| repository.path(&label.path)),
        subject: finding.subject.iter().map(|(name, value)| (name.clone(), steady(value))).collect(),
    };
    findings.iter().map(key).collect()
}

/// Counts are kept for each source, so that linting more logs at once is not a surge.
fn totals<'a>(findings: &[Finding], keys: &'a [Key]) -> BTreeMap<(&'a Key, Option<usize>), Seen<Severity>> {
    let mut totals: BTreeMap<_, Seen<Severity>> = BTreeMap::new();
    for (finding, key) in findings.iter().zip(keys) {
        totals.entry((key, finding.source)).or_default().add(finding.severity, finding.count);
    }
    totals
}

/// The file gets committed, so it is masked like a report.
fn steady(text: &str) -> String {
    subject::without_generated(&printable(text))
}

fn level(message: &Unexplained) -> Level {
    match message.level.as_str() {
        "fatal" => Level::Fatal,
        "error" => Level::Error,
        _ => Level::Warning,
    }
}
