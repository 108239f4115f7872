//! What a run found. The engine writes these types, and every report format reads them.

mod conceal;
mod entity;
mod label;
mod pool;
pub mod subject;
mod summary;
mod texts;

use std::collections::BTreeMap;
use std::sync::Arc;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use conceal::conceal;
pub use entity::{Basis, EntitySummary};
pub use label::{Excerpt, Label, Position};
pub use pool::Pool;
pub use summary::{
    Checked, ClusterSummary, Diff, Fixed, Hidden, Input, InputKind, Problem, Source, Unexplained, UnitSummary,
};
pub use texts::Texts;

use crate::cluster::{Claims, Relation};

/// The result of one run.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Report {
    /// The likeliest cause first. The findings that are folded into one follow it, each after the one that explains it.
    pub findings: Vec<Finding>,
    /// Every file that was read.
    pub inputs: Vec<Input>,
    /// Every process whose log was read.
    pub sources: Vec<Source>,
    /// Every cluster whose state was read.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub clusters: Vec<ClusterSummary>,
    /// Every unit of a repository, unless all of them are plain manifests.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub units: Vec<UnitSummary>,
    /// How many custom resources of each kind were not validated, for want of a schema.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub unvalidated: BTreeMap<String, u64>,
    /// Warnings and errors that no rule knows, most frequent first.
    pub unexplained: Vec<Unexplained>,
    /// What could not be read. Any of these makes the exit code 2.
    pub problems: Vec<Problem>,
    /// The files that `--fix` rewrote, or that `--diff` would.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub fixed: Vec<Fixed>,
    /// How many findings were left out, and why.
    pub hidden: Hidden,
    /// The files that no input named, but that a unit or a manifest led to.
    #[serde(skip)]
    pub opened: Vec<std::path::PathBuf>,
    /// What the configs say of how their objects relate, by the folder that they are in.
    #[serde(skip)]
    pub relations: BTreeMap<String, Vec<Relation>>,
}

/// All matches of one rule, in one source or file, for one subject.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Finding {
    /// Unique in the report, and stable when times and line numbers move.
    pub id: String,
    pub rule: String,
    pub severity: Severity,
    /// Null for a config finding.
    pub status: Option<Status>,
    /// The grounds for the status, such as "no recurrence in the remaining 11m15s".
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status_reason: Option<Arc<str>>,
    pub message: Arc<str>,
    pub help: Arc<str>,
    /// Further lines, such as the Helm template of an object or the symptom to expect.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    #[schemars(with = "BTreeMap<String, String>")]
    pub subject: Texts,
    pub count: u64,
    /// The id of the finding that this one is a consequence of. That one is never folded itself.
    pub folded_into: Option<String>,
    /// The id of the finding just before it in its chain, which is the one in `folded_into` or another of those in it.
    pub explained_by: Option<String>,
    /// The id of a finding of the same fault, as another log or another subject shows it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub repeats: Option<String>,
    /// What it is about, or the first of those. Null if the input does not name it.
    pub entity: Option<Arc<EntitySummary>>,
    pub basis: Basis,
    /// The ids of the config findings that explain this one.
    pub caused_by: Vec<String>,
    /// The primary label comes first, and there is exactly one.
    pub labels: Vec<Label>,
    /// The index in `sources` of the log that it was found in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<usize>,
    /// In time order. Empty for a config, or a log without times.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub episodes: Vec<Episode>,
    /// The longest delays that were measured, in time order.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub latencies: Vec<Latency>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fix: Option<Box<Fix>>,
    /// The fields that other rules compare when they fold this finding or name it as a cause.
    #[serde(skip)]
    pub keys: Texts,
    #[serde(skip)]
    pub claims: Arc<Claims>,
    /// The cluster of a finding that has no source.
    #[serde(skip)]
    pub folder: String,
}

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    JsonSchema,
    clap::ValueEnum,
)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    #[default]
    Note,
    Warning,
    Error,
}

/// Ordered from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// A later record shows that it healed.
    Recovered,
    /// The log goes on past the rule's quiet period without another match.
    Stopped,
    /// The log ends within the quiet period, or has no usable times.
    Ongoing,
}

/// A run of matches with no gap longer than the rule's quiet period.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Episode {
    #[schemars(with = "String")]
    pub start: Timestamp,
    #[schemars(with = "String")]
    pub end: Timestamp,
    pub count: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Latency {
    #[schemars(with = "String")]
    pub time: Timestamp,
    pub seconds: f64,
}

/// Edits to one config file that together remove a finding.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Fix {
    pub message: String,
    /// Whether `--fix` applies it without `--unsafe-fixes`.
    pub safe: bool,
    /// Whether the input is one that cannot be rewritten, such as stdin or a member of an archive.
    #[serde(skip)]
    pub by_hand: bool,
    pub edits: Vec<Edit>,
}

/// A replacement of a range of the unedited file. An empty range is an insertion.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Edit {
    pub path: String,
    #[serde(flatten)]
    pub position: Position,
    pub replacement: String,
    /// Whether a secret in the replacement is masked, so that only `--fix` can apply it.
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "is_some")]
    #[schemars(with = "Option<bool>")]
    pub masked: Option<String>,
    /// The lines that the edit touches, as they are and as they become, for display.
    #[serde(skip)]
    pub preview: (String, String),
}

impl Finding {
    pub fn is_about_config(&self) -> bool {
        self.status.is_none()
    }

    /// Whether it rests on recorded state, and so is true at the moment of the recording.
    pub fn is_about_state(&self) -> bool {
        self.status.is_some() && self.source.is_none()
    }

    /// Whether all that is known of its time is that it held when the state was recorded.
    pub fn holds_at_recording(&self) -> bool {
        self.claims.is_recorded && self.status == Some(Status::Ongoing) && self.episodes.is_empty()
    }

    /// Equal claims are shared, so this may copy them.
    pub fn claims_mut(&mut self) -> &mut Claims {
        Arc::make_mut(&mut self.claims)
    }

    pub fn primary(&self) -> Option<&Label> {
        self.labels.first()
    }

    /// The values of the subject, with spaces between them.
    pub fn subject_text(&self) -> String {
        self.subject.values().map(String::as_str).filter(|value| !value.is_empty()).collect::<Vec<_>>().join(" ")
    }
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

impl Status {
    pub fn name(self) -> &'static str {
        match self {
            Self::Recovered => "recovered",
            Self::Stopped => "stopped",
            Self::Ongoing => "ongoing",
        }
    }
}

/// Keeps only the findings at these places. It works in place, since a fleet's findings are most of a run's memory.
pub fn keep_in_order(findings: &mut Vec<Finding>, order: &[usize]) {
    let mut places = vec![usize::MAX; findings.len()];
    order.iter().enumerate().for_each(|(place, index)| places[*index] = place);
    for index in 0..findings.len() {
        while let place @ ..usize::MAX = places[index]
            && place != index
        {
            findings.swap(index, place);
            places.swap(index, place);
        }
    }
    findings.truncate(order.len());
}

fn is_some<S: serde::Serializer>(value: &Option<String>, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bool(value.is_some())
}

/// A short digest that is the same on every machine and in every release.
pub fn digest<'a>(parts: impl IntoIterator<Item = &'a str>) -> String {
    let mut hasher = xxhash_rust::xxh3::Xxh3::new();
    for part in parts {
        hasher.update(part.as_bytes());
        hasher.update(&[0]);
    }
    format!("{:016x}", hasher.digest())
}
