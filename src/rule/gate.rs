//! The literal gate: which needles does a record hold?
//!
//! aho-corasick falls from 2,600 to about 400 MB/s once it has more than 64 needles, and the rules
//! have thousands. So this samples: cut a text into grams of N bytes, and a needle of 2N - 1
//! bytes or more covers a whole one, wherever it lies. Only those grams are looked up.

use super::RuleSet;
use super::located::Text;

/// Turns a letter into lower case. It also merges some punctuation, which the full comparison undoes.
const FOLD: u64 = 0x2020_2020_2020_2020;
const BUCKET_BITS: u32 = 13;
/// Covers as many bytes as the shortest sampled needle has.
const OPENING: u64 = u64::MAX >> 8;

/// The ids of each are indexes of the list of that name.
#[derive(Debug)]
pub struct Gates {
    pub patterns: Gate,
    pub noise: Gate,
}

#[derive(Debug)]
pub struct Gate {
    long: Sampler<8>,
    medium: Sampler<4>,
    /// Needles too short to sample.
    short: Vec<Needle>,
    frequencies: Frequencies,
}

#[derive(Clone, Debug)]
struct Needle {
    bytes: Vec<u8>,
    /// None once it is replaced.
    id: Option<usize>,
}

#[derive(Debug)]
struct Sampler<const GRAM: usize> {
    grams: Filter<{ 1 << 12 }>,
    /// Each sampled gram with the half gram beside it.
    widened: Filter<{ 1 << 14 }>,
    /// The first of each chain of samples whose grams hash alike. A chain ends at a place past the last sample.
    buckets: Vec<u32>,
    samples: Vec<Sample>,
    needles: Vec<Needle>,
}

/// A set of hashes, one bit each, that may seem to hold others too.
#[derive(Debug)]
struct Filter<const WORDS: usize>(Box<[u64; WORDS]>);

/// A gram of a needle.
#[derive(Debug)]
struct Sample {
    /// The needle's first bytes, which rule out nearly every text that shares only the gram.
    opening: u64,
    offset: u32,
    needle: u32,
    next: u32,
}

/// How many needles hold each run of four bytes. Logs use the words of needles, so what is common there is common here.
#[derive(Debug)]
struct Frequencies(Vec<u8>);

impl RuleSet {
    pub fn gates(&self) -> &Gates {
        fn gate<'a>(lists: impl Iterator<Item = &'a Vec<Text>>) -> Gate {
            Gate::new(lists.enumerate().flat_map(|(id, list)| list.iter().map(move |needle| (id, needle.as_str()))))
        }
        self.gates.get_or_init(|| Gates {
            patterns: gate(self.patterns.iter().map(|pattern| &pattern.needles)),
            noise: gate(self.noise.iter().map(|noise| &noise.needles)),
        })
    }
}

impl Gate {
    fn new<'a>(needles: impl Iterator<Item = (usize, &'a str)>) -> Self {
        let needles: Vec<_> = needles.flat_map(|(id, text)| Needle::all_for(id, text)).collect();
        let frequencies = Frequencies::of(&needles);
        let mut gate = Self { long: Sampler::new(), medium: Sampler::new(), short: Vec::new(), frequencies };
        needles.into_iter().for_each(|needle| gate.add(needle));
        gate
    }

    fn add(&mut self, needle: Needle) {
        let left = self.long.add(needle, &self.frequencies);
        self.short.extend(left.and_then(|needle| self.medium.add(needle, &self.frequencies)));
    }

    /// Gives `id` other needles, which is far quicker than a new gate.
    pub(super) fn replace(&mut self, id: usize, needles: &[Text]) {
        let all = self.long.needles.iter_mut().chain(&mut self.medium.needles).chain(&mut self.short);
        all.filter(|needle| needle.id == Some(id)).for_each(|needle| needle.id = None);
        needles.iter().flat_map(|text| Needle::all_for(id, text)).for_each(|needle| self.add(needle));
    }

    /// Replaces `found` by the sorted ids of the needles that `text` may hold, once it is decoded.
    pub fn search(&self, text: &[u8], found: &mut Vec<usize>) {
        found.clear();
        self.long.search(text, found);
        self.medium.search(text, found);
        found.extend(self.short.iter().filter(|needle| needle.is_in(text)).filter_map(|needle| needle.id));
        if found.len() > 1 {
            found.sort_unstable();
            found.dedup();
        }
    }
}

/// Literals, one of which a record holds before it is decoded if it holds the needle afterwards.
///
/// Quotes and the like may be escaped, and decoding itself writes the `=` of a key, so only the
/// longest part without them is used. Decoding also writes the `: ` in front of an error, where the
/// record has a quote or a tab on either side.
fn spellings(needle: &str) -> Vec<String> {
    const SELECTIVE: usize = 15;
    const SHORTEST_SAMPLED: usize = 7;
    let may_differ = |c: char| !c.is_ascii() || c.is_ascii_control() || "\"\\'<>&=".contains(c);
    let part = needle.split(may_differ).max_by_key(|part| part.len()).unwrap_or_default();
    // A word between tabs, as a table has it, is long enough only with them.
    if part.len() < SHORTEST_SAMPLED && needle.contains('\t') && needle.chars().all(|c| c == '\t' || !may_differ(c)) {
        return vec![needle.to_owned(), needle.replace('\t', "\\t")];
    }
    if let Some(piece) = part.split(": ").max_by_key(|piece| piece.len()).filter(|piece| piece.len() >= SELECTIVE) {
        return vec![piece.to_owned()];
    }
    let joins = part.match_indices(": ").flat_map(|(at, _)| match (&part[..at], &part[at + 2..]) {
        (_, error) if error.len() + 1 >= SHORTEST_SAMPLED => vec![format!("\"{error}"), format!("\t{error}")],
        (message, _) if message.len() + 1 >= SHORTEST_SAMPLED => vec![format!("{message}\""), format!("{message}\t")],
        // So few characters tell no message from another, and looking for them would slow every scan.
        _ => Vec::new(),
    });
    joins.chain([part.to_owned()]).collect()
}

impl Needle {
    fn all_for(id: usize, text: &str) -> impl Iterator<Item = Self> {
        spellings(text).into_iter().map(move |text| Self { bytes: text.into(), id: Some(id) })
    }

    fn is_at(&self, text: &[u8], at: usize) -> bool {
        text.get(at..at + self.bytes.len()).is_some_and(|text| text.eq_ignore_ascii_case(&self.bytes))
    }

    fn is_in(&self, text: &[u8]) -> bool {
        self.bytes.first().is_none_or(|first| {
            memchr::memchr2_iter(first.to_ascii_lowercase(), first.to_ascii_uppercase(), text)
                .any(|at| self.is_at(text, at))
        })
    }
}

impl Frequencies {
    fn of(needles: &[Needle]) -> Self {
        let mut counts = vec![0u8; 1 << u16::BITS];
        for bytes in needles.iter().flat_map(|needle| needle.bytes.array_windows()) {
            counts[Self::place(bytes)] = counts[Self::place(bytes)].saturating_add(1);
        }
        Self(counts)
    }

    /// A run of bytes is as rare as its rarest part.
    fn of_run(&self, bytes: &[u8]) -> u8 {
        bytes.array_windows().step_by(2).map(|bytes| self.0[Self::place(bytes)]).min().unwrap_or_default()
    }

    fn place(bytes: &[u8; 4]) -> usize {
        (hash(bytes) >> (u64::BITS - u16::BITS)) as usize
    }
}

impl<const GRAM: usize> Sampler<GRAM> {
    fn new() -> Self {
        let buckets = vec![u32::MAX; 1 << BUCKET_BITS];
        Self { grams: Filter::new(), widened: Filter::new(), buckets, samples: Vec::new(), needles: Vec::new() }
    }

    /// Gives the needle back if it is too short.
    fn add(&mut self, needle: Needle, frequencies: &Frequencies) -> Option<Needle> {
        if needle.bytes.len() < 2 * GRAM - 1 {
            return Some(needle);
        }
        // Wherever the needle lies, a text's grams fall on all the offsets of one of these series.
        for first in 0..GRAM {
            let series = needle.bytes.array_windows::<GRAM>().enumerate().skip(first).step_by(GRAM);
            let Some((offset, gram)) = series.min_by_key(|(_, gram)| frequencies.of_run(*gram)) else { continue };
            let hash = hash(gram);
            self.grams.insert(hash);
            let widened = |start| Self::widened(&needle.bytes, start);
            widened(offset)
                .or(widened(offset.wrapping_sub(GRAM / 2)))
                .into_iter()
                .for_each(|it| self.widened.insert(it));
            let next = std::mem::replace(&mut self.buckets[bucket(hash)], self.samples.len() as u32);
            let (offset, opening) = (offset as u32, opening(&needle.bytes));
            self.samples.push(Sample { opening, offset, needle: self.needles.len() as u32, next });
        }
        self.needles.push(needle);
        None
    }

    /// A few grams of each line pass the first filter, at random, so nothing branches on that.
    fn search(&self, text: &[u8], found: &mut Vec<usize>) {
        for (block, grams) in text.as_chunks::<GRAM>().0.chunks(u64::BITS as usize).enumerate() {
            let mut passed = grams.iter().rev().fold(0, |passed, gram| passed << 1 | self.grams.holds(hash(gram)));
            while passed != 0 {
                let at = (block * u64::BITS as usize + passed.trailing_zeros() as usize) * GRAM;
                passed &= passed - 1;
                let wider = |start| Self::widened(text, start).map_or(0, |hash| self.widened.holds(hash));
                if wider(at) | wider(at.wrapping_sub(GRAM / 2)) != 0 {
                    self.confirm(text, at, found);
                }
            }
        }
    }

    /// The hash of one and a half grams. A needle that is sampled has room for that on one side of any gram.
    fn widened(text: &[u8], start: usize) -> Option<u64> {
        let bytes = text.get(start..)?.get(..GRAM + GRAM / 2)?;
        Some(hash::<GRAM>(bytes.first_chunk()?).wrapping_add(hash::<GRAM>(bytes.last_chunk()?).rotate_left(21)))
    }

    #[cold]
    #[inline(never)]
    fn confirm(&self, text: &[u8], at: usize, found: &mut Vec<usize>) {
        let mut next = text[at..].first_chunk::<GRAM>().map_or(u32::MAX, |gram| self.buckets[bucket(hash(gram))]);
        while let Some(sample) = self.samples.get(next as usize) {
            if let Some(start) = at.checked_sub(sample.offset as usize)
                && opening(&text[start..]) == sample.opening
                && let needle = &self.needles[sample.needle as usize]
                && needle.is_at(text, start)
            {
                found.extend(needle.id);
            }
            next = sample.next;
        }
    }
}

impl<const WORDS: usize> Filter<WORDS> {
    fn new() -> Self {
        Self(Box::new([0; _]))
    }

    fn insert(&mut self, hash: u64) {
        self.0[Self::word(hash)] |= 1 << (hash >> 40 & 63);
    }

    /// 1 or 0.
    fn holds(&self, hash: u64) -> u64 {
        self.0[Self::word(hash)] >> (hash >> 40 & 63) & 1
    }

    fn word(hash: u64) -> usize {
        (hash >> (u64::BITS - WORDS.ilog2())) as usize
    }
}

fn opening(bytes: &[u8]) -> u64 {
    let padded = || std::array::from_fn(|at| bytes.get(at).copied().unwrap_or(0));
    (u64::from_le_bytes(bytes.first_chunk().copied().unwrap_or_else(padded)) | FOLD) & OPENING
}

fn hash<const GRAM: usize>(gram: &[u8; GRAM]) -> u64 {
    let mut word = [0; 8];
    word[..GRAM].copy_from_slice(gram);
    (u64::from_le_bytes(word) | FOLD).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

fn bucket(hash: u64) -> usize {
    (hash >> (u64::BITS - BUCKET_BITS)) as usize
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_needles_of_every_length_at_every_offset() {
        let letters = "abcdefghijklmnopqrstuvwxyz";
        let gate = Gate::new((1..=26).map(|length| (length, &letters[..length])));
        let mut found = Vec::new();
        for (length, padding) in (1..=26).flat_map(|length| (0..17).map(move |padding| (length, padding))) {
            gate.search(format!("{}{}", "-".repeat(padding), letters[..length].to_uppercase()).as_bytes(), &mut found);
            assert_eq!(found, Vec::from_iter(1..=length), "{length} after {padding}");
        }
    }

    #[test]
    fn no_built_in_needle_is_too_short_to_sample() {
        let rules = crate::rule::load(&[], &[], crate::rule::Purpose::Lint).unwrap();
        let gate =
            Gate::new(rules.patterns.iter().flat_map(|pattern| &pattern.needles).map(|needle| (0, needle.as_str())));
        assert_eq!(Vec::from_iter(gate.short.iter().map(|needle| String::from_utf8_lossy(&needle.bytes))), [""; 0]);
    }

    #[test]
    fn looks_only_for_what_quoting_cannot_change() {
        assert_eq!(spellings(r#"namespaces "kube-system-x" not found"#), ["kube-system-x"]);
        assert_eq!(spellings("\tfailed\t"), ["\tfailed\t", r"\tfailed\t"]);
        assert_eq!(spellings("it failed: bad flag"), ["\"bad flag", "\tbad flag", "it failed: bad flag"]);
    }
}
