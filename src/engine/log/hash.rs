//! The hashes that stand for records and values within one run.

use std::hash::{BuildHasher, Hash, Hasher};

use foldhash::quality::FixedState;

/// Sixty-four bits make a collision too rare to matter.
#[inline]
pub(super) fn hash(seed: u64, bytes: &[u8]) -> u64 {
    let mut hasher = FixedState::with_seed(seed).build_hasher();
    hasher.write(bytes);
    hasher.finish()
}

/// For what is hashed too seldom for its speed to matter.
pub(super) fn hash_of(value: impl Hash) -> u64 {
    FixedState::default().hash_one(value)
}
