//! What a known run had, so that a later one reports only what is new, more severe or much more frequent.

#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::finding::{Finding, Severity, Unexplained, subject};
use crate::report::{Repository, printable};

const VERSION: u64 = 1;
/// Counts vary from run to run, so only a rise by this factor is news.
const SURGE: u64 = 10;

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

#[derive(Serialize, Deserialize)]
struct Template {
    template: String,
}

#[derive(Serialize, Deserialize)]
struct Entry<K, S> {
    #[serde(flatten)]
    key: K,
    #[serde(flatten)]
    seen: Seen<S>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(rename = "version")]
    _version: u64,
    findings: Vec<Entry<Key, Severity>>,
    unexplained: Vec<Entry<Template, Level>>,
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
            let Some((key, known)) = keys.next().and_then(|key| self.findings.get_key_value(key)) else { return true };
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
            let (Some(known), Some(now)) = (self.unexplained.get(&template), now.unexplained.get(&template)) else {
                return true;
            };
            known.is_dwarfed_by(now.count) || level(message) > known.severity
        });
    }

    pub fn read(path: &Path) -> Result<Self, String> {
        let bytes = std::fs::read(path).map_err(|error| error.to_string());
        bytes.and_then(|bytes| Self::parse(&bytes)).map_err(|reason| {
            format!("cannot read the baseline {}: {reason}; --write-baseline makes a new one", path.display())
        })
    }

    fn parse(bytes: &[u8]) -> Result<Self, String> {
        #[derive(Deserialize)]
        struct Head {
            version: u64,
        }
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        let Head { version } = serde_json::from_slice(bytes).map_err(|error| error.to_string())?;
        if version != VERSION {
            return Err(format!("it is of version {version}, and this planelint reads version {VERSION}"));
        }
        let file: File = serde_json::from_slice(bytes).map_err(|error| error.to_string())?;
        Ok(Self {
            findings: file.findings.into_iter().map(|entry| (entry.key, entry.seen)).collect(),
            unexplained: file.unexplained.into_iter().map(|entry| (entry.key.template, entry.seen)).collect(),
        })
    }

    /// JSON with one entry on each line, sorted, so that a change to it reads well in a review.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let findings = self.findings.iter().map(|(key, &seen)| Entry { key, seen });
        let unexplained = self.unexplained.iter();
        let unexplained = unexplained.map(|(text, &seen)| Entry { key: Template { template: text.clone() }, seen });
        let (findings, unexplained) = (list(findings)?, list(unexplained)?);
        writeln!(
            out,
            "{{\n  \"version\": {VERSION},\n  \"findings\": {findings},\n  \"unexplained\": {unexplained}\n}}"
        )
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

fn list(entries: impl Iterator<Item = impl Serialize>) -> io::Result<String> {
    let lines = entries.map(|entry| serde_json::to_string(&entry)).collect::<Result<Vec<_>, _>>()?;
    Ok(if lines.is_empty() { "[]".to_owned() } else { format!("[\n    {}\n  ]", lines.join(",\n    ")) })
}
