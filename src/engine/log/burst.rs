//! Keeps only the matches that come close together.

use std::collections::VecDeque;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::evidence::Evidence;
use crate::rule::Burst;

/// The most matches held while a window waits for enough different values.
const MOST_HELD: usize = 1000;

#[derive(Debug, Default)]
pub(super) struct Window {
    /// Each with the key of its distinct value.
    matches: VecDeque<(Arc<Evidence>, u64)>,
    /// How many of those, from the front, have been released.
    released: usize,
    values: FxHashMap<u64, usize>,
    pub bursts: u64,
}

impl Window {
    /// Gives the matches that this one shows to be part of a burst.
    pub fn push(&mut self, burst: &Burst, evidence: Arc<Evidence>) -> Vec<Arc<Evidence>> {
        let capacity = if burst.distinct.is_some() { MOST_HELD } else { burst.at_least };
        while let Some((oldest, value)) = self.matches.front()
            && (evidence.since(oldest).abs() > burst.within || self.matches.len() >= capacity)
        {
            let value = *value;
            self.matches.pop_front();
            self.released = self.released.saturating_sub(1);
            if *self.values.entry(value).and_modify(|count| *count -= 1).or_default() == 0 {
                self.values.remove(&value);
            }
        }
        let value = evidence.key(burst.distinct);
        *self.values.entry(value).or_default() += 1;
        self.matches.push_back((evidence, value));

        let size = if burst.distinct.is_some() { self.values.len() } else { self.matches.len() };
        if size < burst.at_least {
            return Vec::new();
        }
        self.bursts += u64::from(self.released == 0);
        let held = std::mem::replace(&mut self.released, self.matches.len());
        self.matches.range(held..).map(|(evidence, _)| Arc::clone(evidence)).collect()
    }
}
