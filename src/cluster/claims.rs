//! What a finding says about its cluster: what it is about, what it does to that, and what would explain it.

use std::sync::Arc;

use super::graph::Relation;
use super::name::{EntityName, ObjectName};
use super::vocabulary::{EffectId, Vocabulary};
use crate::fact::Micros;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Claims {
    pub about: Vec<EntityName>,
    /// Each holds for all that it is about.
    pub effects: Arc<[EffectId]>,
    /// What its place in the log says of the process that wrote it.
    pub ending: Option<EffectId>,
    pub relations: Vec<Relation>,
    pub sought: Vec<Sought>,
    /// Whether it can be a repeat of another. A rule from before `about` says nothing of that.
    pub is_grouped: bool,
    /// Findings of one rule with the same values here are one fault. Without any, those about the same entity are.
    pub grouped_by: Option<Vec<String>>,
    pub knows: Knowledge,
    /// The object in whose Events or status it was found.
    pub reported_on: Option<ObjectName>,
    /// Its cluster's state was recorded, at this time if that is known.
    pub is_recorded: bool,
    pub recorded_at: Option<Micros>,
    /// For each episode, how much later a record shows that it was over.
    pub aftermaths: Vec<Option<Micros>>,
    /// Its log does not reach back to a time when all was well.
    pub has_open_start: bool,
}

impl Claims {
    /// Whether it puts something down, by its rule or by its place in the log.
    pub fn is_down(&self, vocabulary: &Vocabulary) -> bool {
        self.effects.iter().chain(&self.ending).any(|effect| vocabulary.is_down(*effect))
    }
}

/// How much a finding knows of why something is wrong. It gives way to any that knows more.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Deserialize, schemars::JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Knowledge {
    /// Only that something fails.
    Failure,
    /// The words in which it fails, but not what they mean.
    Complaint,
    #[default]
    Cause,
}

/// One `explained-by` entry, with the names filled in.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Sought {
    pub effects: Arc<[EffectId]>,
    /// None stands for what the finding is about.
    pub targets: Option<Arc<[EntityName]>>,
    /// Only what the finding's own entities depend on counts.
    pub among_dependencies: bool,
    /// How long before its cause is first seen a consequence may start, and how long after the cause's end.
    pub lead: Micros,
    pub within: Micros,
}
