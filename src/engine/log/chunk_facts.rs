//! What a worker hands to the reducer.

use std::sync::Arc;

use super::extract::LogFact;
use super::plan::BlindSpotSet;
use super::unmatched::Unmatched;
use crate::log::{RecordPosition, Stamp, StreamName};

/// One chunk, in the order of its records.
#[derive(Default)]
pub struct ChunkFacts {
    /// Each with the place of the machine's name in it.
    pub(super) streams: Vec<(StreamName, Option<u16>)>,
    pub(super) entries: Vec<Entry>,
    /// One for each entry that has one.
    pub(super) matched: Vec<MatchedRecord>,
}

pub(super) enum Entry {
    Record { stream: u32, length: u32, stamp: Option<Stamp>, covered: BlindSpotSet, is_matched: bool },
    Frame(Option<String>),
}

/// A record that says more than that time has passed.
pub(super) struct MatchedRecord {
    pub record_facts: Arc<RecordFacts>,
    pub record_position: RecordPosition,
    /// Tells a copy of the record in another file.
    pub fingerprint: u64,
}

/// What a record says, whenever and wherever it was written. The spans are in its own text.
#[derive(Debug)]
pub(super) struct RecordFacts {
    /// Each with the rules that it matches, or may match once the source is known.
    pub facts: Vec<(LogFact, Vec<usize>)>,
    /// What the record is if no rule matches it after all.
    pub unmatched: Option<Unmatched>,
    pub covered: BlindSpotSet,
    pub is_fatal: bool,
}
