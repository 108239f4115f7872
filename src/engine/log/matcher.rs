//! A worker's job: from a chunk to what the reducer needs of it.

use std::sync::Arc;

use compact_str::CompactString;
use rustc_hash::FxHashMap;

use super::extract::{Extractor, Fact, Intermediates};
use super::memo::Memo;
use super::plan::{Gating, Lifted, Plan};
use super::residue::{self, Residue};
use crate::log::{Chunk, Item, Level, Message, REQUEST, Record, Stamp, Whereabouts};
use crate::rule::{Noise, Role};

/// One chunk, in the order of its records.
#[derive(Default)]
pub struct Digest {
    pub(super) streams: Vec<CompactString>,
    pub(super) entries: Vec<Entry>,
    /// One for each entry that has one.
    pub(super) readings: Vec<Reading>,
}

pub(super) enum Entry {
    Record { stream: u32, length: u32, stamp: Option<Stamp>, lifted: Lifted, has_reading: bool },
    Frame(Option<String>),
}

/// A record that says more than that time has passed.
pub(super) struct Reading {
    pub meaning: Arc<Meaning>,
    pub whereabouts: Whereabouts,
    /// Tells a copy of the record in another file.
    pub fingerprint: u64,
}

/// What a record says, whenever and wherever it was written. The spans are in its own text.
#[derive(Debug)]
pub(super) struct Meaning {
    /// Each with the rules that it matches, or may match once the source is known.
    pub facts: Vec<(Fact, Vec<usize>)>,
    /// What the record is if no rule matches it after all.
    pub residue: Option<Residue>,
    lifted: Lifted,
}

pub struct Matcher<'p> {
    plan: &'p Plan<'p>,
    candidates: Vec<usize>,
    memo: Memo,
}

impl<'p> Matcher<'p> {
    pub fn new(plan: &'p Plan<'p>) -> Self {
        Self { plan, candidates: Vec::new(), memo: Memo::default() }
    }

    pub fn digest(&mut self, chunk: &Chunk) -> Digest {
        let mut digest = Digest { entries: Vec::with_capacity(chunk.bytes().len() / 128), ..Digest::default() };
        let mut numbers = FxHashMap::<CompactString, u32>::default();
        let mut stream = 0;
        chunk.records(|item| {
            let record = match item {
                Item::Record(record) => record,
                Item::Frame(name) => return digest.entries.push(Entry::Frame(name)),
            };
            let name = &record.wrapping.stream;
            if digest.streams.get(stream as usize) != Some(name) {
                stream = *numbers.entry(name.clone()).or_insert_with(|| {
                    digest.streams.push(name.clone());
                    digest.streams.len() as u32 - 1
                });
            }
            let (lifted, meaning) = self.read(record);
            digest.entries.push(Entry::Record {
                stream,
                length: record.text.len() as u32,
                stamp: record.stamp(),
                lifted,
                has_reading: meaning.is_some(),
            });
            if let Some(meaning) = meaning {
                let fingerprint = xxhash_rust::xxh3::xxh3_64(&record.text);
                digest.readings.push(Reading { meaning, whereabouts: record.whereabouts(), fingerprint });
            }
        });
        digest
    }

    /// Every fact of a record, whether or not a rule wants it.
    pub fn facts(&mut self, record: &Record, message: &Message) -> Vec<Fact> {
        self.choose_patterns(record);
        self.extract(record, message, true).finish(Intermediates::Kept)
    }

    pub fn noise(&mut self, record: &Record, message: &Message) -> Option<&'p Noise> {
        let noise = &self.plan.rules.noise;
        match self.plan.gating {
            Gating::On => self.plan.noise_gate.search(&record.text, &mut self.candidates),
            Gating::Off => self.candidates = (0..noise.len()).collect(),
        }
        let mut candidates = self.candidates.iter().map(|index| &noise[*index]);
        candidates.find(|noise| noise.regexes.iter().any(|regex| regex.is_match(&message.text)))
    }

    fn choose_patterns(&mut self, record: &Record) {
        match self.plan.gating {
            // These fill a busy log, and all that they say is in their `request` fact.
            _ if record.is_bare_request() => self.candidates.clear(),
            Gating::On => self.plan.gate.search(&record.text, &mut self.candidates),
            Gating::Off => self.candidates = (0..self.plan.rules.patterns.len()).collect(),
        }
    }

    fn extract<'m>(&self, record: &Record, message: &'m Message, with_request: bool) -> Extractor<'m>
    where
        'p: 'm,
    {
        let mut extractor = Extractor::new(self.plan, record, message);
        self.candidates.iter().for_each(|index| extractor.try_pattern(&self.plan.rules.patterns[*index]));
        let request = with_request.then(|| record.request_fact(message)).flatten();
        record.trace_facts(message).into_iter().chain(request).for_each(|supplied| extractor.add_supplied(supplied));
        extractor
    }

    /// The blind spots that the record lifts, and what it means.
    fn read(&mut self, record: &Record) -> (Lifted, Option<Arc<Meaning>>) {
        if record.is_routine_request(self.plan.request_floor) {
            return (self.plan.uses[REQUEST].lifts, None);
        }
        let latency = record.request_latency();
        let is_slow = latency.is_some_and(|latency| latency >= self.plan.request_floor);
        let key = if latency.is_some() { None } else { Memo::key(record) };
        let meaning = match key {
            None => self.interpret(record, is_slow),
            Some(key) => self.memo.get(key).unwrap_or_else(|| {
                let meaning = self.interpret(record, is_slow);
                self.memo.insert(key, meaning.clone());
                meaning
            }),
        };
        let lifted =
            latency.map_or(0, |_| self.plan.uses[REQUEST].lifts) | meaning.as_ref().map_or(0, |own| own.lifted);
        (lifted, meaning.filter(|meaning| !meaning.facts.is_empty() || meaning.residue.is_some()))
    }

    #[inline(never)]
    fn interpret(&mut self, record: &Record, is_slow: bool) -> Option<Arc<Meaning>> {
        self.choose_patterns(record);
        let trouble = record.level().filter(|level| *level >= Level::Warning);
        if self.candidates.is_empty() && trouble.is_none() && !is_slow && !record.is_trace() {
            return None;
        }
        let message = record.message();
        let (mut is_explained, mut lifted) = (false, 0);
        let facts =
            self.extract(record, &message, is_slow).finish(Intermediates::Emptied).into_iter().filter_map(|fact| {
                let uses = &self.plan.uses[fact.kind];
                lifted |= uses.lifts;
                let mut matched = Vec::new();
                for (index, waits) in &uses.rules {
                    let rule = &self.plan.rules.rules[*index];
                    if *waits || rule.condition.holds(&fact.fields) {
                        is_explained |=
                            !waits && rule.timing.as_ref().is_some_and(|timing| timing.components.is_empty());
                        matched.push(*index);
                    }
                }
                let is_context = !uses.related.is_empty() || fact.role == Role::StartsProcess;
                (is_context || !matched.is_empty()).then_some((fact, matched))
            });
        let facts: Vec<_> = facts.collect();
        let residue = trouble.filter(|_| !is_explained).map(|level| match self.noise(record, &message) {
            Some(_) => Residue::Harmless,
            None => residue::unexplained(record, &message, level),
        });
        Some(Arc::new(Meaning { facts, residue, lifted }))
    }
}
