//! Remembers the texts that hold no credential.
//!
//! Many findings share their advice, and each text is looked at again on its way into a report.

use std::hash::BuildHasher;
use std::sync::atomic::{AtomicU64, Ordering};

const PLACES: usize = 1 << 13;

/// Each hash has one place, and takes it from any other.
static CLEARED: [AtomicU64; PLACES] = [const { AtomicU64::new(0) }; PLACES];

/// What `search` finds in `text`, unless it has found nothing there before.
pub fn unless_cleared<Found>(text: &str, search: impl FnOnce() -> Vec<Found>) -> Vec<Found> {
    let hash = foldhash::quality::FixedState::default().hash_one(text);
    let place = &CLEARED[hash as usize % PLACES];
    if place.load(Ordering::Relaxed) == hash {
        return Vec::new();
    }
    let found = search();
    if found.is_empty() {
        place.store(hash, Ordering::Relaxed);
    }
    found
}
