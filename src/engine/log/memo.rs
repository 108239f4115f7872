//! Remembers what each regex found in each message.
//!
//! A fault repeats one message thousands of times, and capturing groups costs far more than hashing.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::rule::Groups;

/// A record that repeats one message without end tells nothing more after this many matches.
const MOST_MATCHES: usize = 64;
const MOST_REMEMBERED: usize = 4096;

#[derive(Default)]
pub(super) struct Memo {
    /// By the address of the regex and the hash of the text.
    found: FxHashMap<(usize, u128), Box<[Range<u32>]>>,
}

/// A text with its hash.
#[derive(Clone, Copy)]
pub(super) struct Hashed<'a> {
    text: &'a [u8],
    hash: u128,
}

impl<'a> Hashed<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Self { text, hash: xxhash_rust::xxh3::xxh3_128(text) }
    }
}

impl Memo {
    /// For each match: its range, and then that of each named group. A group that took no part is empty.
    pub fn matches(
        &mut self,
        groups: &Groups,
        Hashed { text, hash }: Hashed,
    ) -> impl Iterator<Item = &[Range<u32>]> + use<'_> {
        if self.found.len() >= MOST_REMEMBERED {
            self.found.clear();
        }
        let ranges = self.found.entry((std::ptr::from_ref(groups).addr(), hash)).or_insert_with(|| {
            let Some(regex) = groups.regex.get() else { return Box::default() };
            let mut ranges = Vec::new();
            for captures in regex.captures_iter(text).take(MOST_MATCHES) {
                let named = regex.capture_names().enumerate().filter(|(index, name)| *index == 0 || name.is_some());
                let found = named.map(|(index, _)| captures.get(index));
                ranges.extend(found.map(|group| group.map_or(0..0, |group| group.start() as u32..group.end() as u32)));
            }
            ranges.into()
        });
        ranges.chunks_exact(groups.slots.len() + 1)
    }
}
