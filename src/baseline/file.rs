//! Reads and writes the file of a baseline.

use std::io::{self, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{Baseline, Key, Level, Seen};
use crate::finding::Severity;

const VERSION: u64 = 1;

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
    pub fn read(path: &Path) -> Result<Self, String> {
        let bytes = std::fs::read(path).map_err(|error| error.to_string());
        bytes.and_then(|bytes| Self::parse(&bytes)).map_err(|reason| {
            format!("cannot read the baseline {}: {reason}; --write-baseline makes a new one", path.display())
        })
    }

    pub(super) fn parse(bytes: &[u8]) -> Result<Self, String> {
        #[derive(Deserialize)]
        struct Head {
            version: u64,
        }
        let text = with_mended_commas(&encoding_rs::UTF_8.decode(bytes).0);
        let bytes = text.as_bytes();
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

/// People delete, add and move whole lines, which leaves a comma too many or too few.
fn with_mended_commas(text: &str) -> String {
    let mut lines: Vec<_> = text.lines().map(|line| line.trim_end().to_owned()).collect();
    let mut next = None;
    for line in lines.iter_mut().rev().filter(|line| !line.is_empty()) {
        match next {
            Some(']') if line.ends_with(',') => drop(line.pop()),
            Some('{') if line.ends_with('}') => line.push(','),
            _ => {}
        }
        next = line.trim_start().chars().next();
    }
    lines.join("\n")
}

fn list(entries: impl Iterator<Item = impl Serialize>) -> io::Result<String> {
    let lines = entries.map(|entry| serde_json::to_string(&entry)).collect::<Result<Vec<_>, _>>()?;
    Ok(if lines.is_empty() { "[]".to_owned() } else { format!("[\n    {}\n  ]", lines.join(",\n    ")) })
}
