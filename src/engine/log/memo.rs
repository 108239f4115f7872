//! Remembers what was made of each message.
//!
//! A fault repeats one message thousands of times, and hashing a record costs a small part of
//! decoding and searching it.

use std::sync::Arc;

use super::chunk_facts::RecordFacts;
use super::hash::hash;
use crate::log::Record;

const MOST_REMEMBERED: usize = 2048;
const LONGEST_REMEMBERED: usize = 2048;

/// Each key has one place, and takes it from any other. A record that means nothing is remembered as `None`.
pub(super) struct Memo(Vec<(u64, Option<Arc<RecordFacts>>)>);

impl Default for Memo {
    fn default() -> Self {
        Self(vec![(0, None); MOST_REMEMBERED])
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
        let (own, record_facts) = &self.0[key as usize % MOST_REMEMBERED];
        (*own == key).then(|| record_facts.clone())
    }

    pub fn insert(&mut self, key: u64, record_facts: Option<Arc<RecordFacts>>) {
        self.0[key as usize % MOST_REMEMBERED] = (key, record_facts);
    }
}
