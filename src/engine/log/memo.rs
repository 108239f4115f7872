//! Remembers what was made of each message.
//!
//! A fault repeats one message thousands of times, and hashing a record costs a small part of
//! decoding and searching it.

use std::sync::Arc;

use super::chunk_facts::RecordFacts;
use super::hash::hash;
use crate::log::Record;

const SETS: usize = 512;
/// As many as fit in one line of the cache.
const WAYS: usize = 4;
const LONGEST_REMEMBERED: usize = 2048;

/// Each key has one set, and drives out the oldest there. A record that means nothing is remembered as `None`.
pub(super) struct Memo(Vec<[(u64, Option<Arc<RecordFacts>>); WAYS]>);

impl Default for Memo {
    fn default() -> Self {
        Self(vec![Default::default(); SETS])
    }
}

impl Memo {
    /// Stands for everything in a record but its time. Long records and traces are seldom repeated.
    pub fn key(record: &Record) -> Option<u64> {
        let time = &record.header.lead;
        let (before, after) = (record.text.get(..time.start)?, record.text.get(time.end..)?);
        // Spans are remembered too, so the length of the time matters.
        let shape = (time.end as u64) << 8 | record.level().map_or(0xff, |level| level as u64);
        (record.text.len() <= LONGEST_REMEMBERED && !record.is_trace())
            .then(|| hash(if before.is_empty() { shape } else { hash(shape, before) }, after))
    }

    pub fn get(&self, key: u64) -> Option<Option<Arc<RecordFacts>>> {
        // Which of them has the key cannot be foreseen, so nothing branches on that.
        let set = &self.0[key as usize % SETS];
        let hits = set.iter().rev().fold(0u32, |hits, (own, _)| hits << 1 | u32::from(*own == key));
        set.get(hits.trailing_zeros() as usize).map(|(_, record_facts)| record_facts.clone())
    }

    pub fn insert(&mut self, key: u64, record_facts: Option<Arc<RecordFacts>>) {
        let set = &mut self.0[key as usize % SETS];
        set.rotate_right(1);
        set[0] = (key, record_facts);
    }
}
