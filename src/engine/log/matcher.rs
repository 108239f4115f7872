//! A worker's job: from a chunk to what the reducer needs of it.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::chunk_facts::{ChunkFacts, Entry, MatchedRecord, RecordFacts};
use super::excerpt::{Excerpt, Standing};
use super::extract::{Extractor, Intermediates, LogFact};
use super::hash::hash;
use super::memo::Memo;
use super::plan::{BlindSpotSet, Gating, Plan};
use super::unmatched::{self, Unmatched};
use crate::cluster::Knowledge;
use crate::log::{Chunk, Format, Glance, Item, Level, Message, REQUEST, Record, SCHEMAS, StreamName};
use crate::rule::{Noise, Rule};

pub struct Matcher<'p> {
    plan: &'p Plan<'p>,
    candidates: Vec<usize>,
    lower_case: Vec<u8>,
    memo: Memo,
    excerpt: Excerpt,
}

impl<'p> Matcher<'p> {
    pub fn new(plan: &'p Plan<'p>) -> Self {
        Self {
            plan,
            candidates: Vec::new(),
            lower_case: Vec::new(),
            memo: Memo::default(),
            excerpt: Excerpt::default(),
        }
    }

    /// The records that follow are from this chunk.
    pub fn enter(&mut self, chunk: &Chunk, standing: Standing) {
        self.excerpt = Excerpt::of(chunk, standing);
    }

    pub fn chunk_facts(&mut self, chunk: &Chunk, standing: Standing) -> ChunkFacts {
        let mut chunk_facts =
            ChunkFacts { entries: Vec::with_capacity(chunk.bytes().len() / 128), ..ChunkFacts::default() };
        let mut numbers = FxHashMap::<StreamName, u32>::default();
        let mut stream = 0;
        self.enter(chunk, standing);
        chunk.records(|item| {
            let record = match item {
                Item::Record(record) => record,
                Item::Frame(name) => return chunk_facts.entries.push(Entry::Frame(name)),
            };
            let name = &record.wrapping.stream;
            if chunk_facts.streams.get(stream as usize).is_none_or(|(own, _)| own != name) {
                stream = numbers.get(name).copied().unwrap_or_else(|| {
                    numbers.insert(name.clone(), numbers.len() as u32);
                    chunk_facts.streams.push((name.clone(), record.wrapping.host_at));
                    chunk_facts.streams.len() as u32 - 1
                });
            }
            let (covered, record_facts) = self.read(record);
            chunk_facts.entries.push(Entry::Record {
                stream,
                length: record.text.len() as u32,
                stamp: record.stamp(),
                covered,
                is_matched: record_facts.is_some(),
            });
            if let Some(record_facts) = record_facts {
                let fingerprint = hash(0, &record.text);
                chunk_facts.matched.push(MatchedRecord {
                    record_facts,
                    record_position: record.record_position(),
                    fingerprint,
                });
            }
        });
        chunk_facts
    }

    /// Every fact of a record, whether or not a rule wants it.
    pub fn facts(&mut self, record: &Record, message: &Message) -> Vec<LogFact> {
        self.choose_patterns(record);
        self.extract(record, message, true, Intermediates::Kept)
    }

    pub fn noise(&mut self, record: &Record, message: &Message) -> Option<&'p Noise> {
        let noise = &self.plan.rules.noise;
        // These needles are no shortcut: they say which message it is, and the regex only narrows that.
        self.plan.noise_gate.search(&record.text, &mut self.candidates);
        self.lower(message);
        let mut candidates = self.candidates.iter().map(|index| &noise[*index]);
        candidates.find(|noise| noise.regexes.iter().any(|regex| regex.is_in(&message.text, Some(&self.lower_case))))
    }

    fn choose_patterns(&mut self, record: &Record) {
        match self.plan.gating {
            // These fill a busy log, and all that they say is in their `request` fact.
            _ if record.is_bare_request() => self.candidates.clear(),
            Gating::On => {
                self.plan.gate.search(&record.text, &mut self.candidates);
                self.candidates.retain(|index| self.plan.may_match_at(*index, record.level()));
            }
            Gating::Off => {
                let patterns = &self.plan.rules.patterns;
                self.candidates = (0..patterns.len()).filter(|index| !patterns[*index].needles.is_empty()).collect();
            }
        }
    }

    /// Makes the copy in which the candidates look for their literals.
    fn lower(&mut self, message: &Message) {
        self.lower_case.clear();
        if !self.candidates.is_empty() {
            self.lower_case.extend(message.text.iter().map(u8::to_ascii_lowercase));
        }
    }

    fn extract(&mut self, record: &Record, message: &Message, with_request: bool, rest: Intermediates) -> Vec<LogFact> {
        self.lower(message);
        let mut extractor = Extractor::new(self.plan, record, message, &self.lower_case);
        self.candidates.iter().for_each(|index| extractor.try_pattern(&self.plan.rules.patterns[*index]));
        let is_step_wanted = |step: &Glance| rest == Intermediates::Kept || self.plan.wanted_steps.may_be_met(step);
        record.trace_facts(message, is_step_wanted, |supplied| extractor.add_supplied(supplied));
        let request = with_request.then(|| record.request_fact(message)).flatten();
        for supplied in [request, record.fatal_fact(message), record.error_fact(message)].into_iter().flatten() {
            extractor.add_supplied(supplied);
        }
        self.excerpt.supply(record, message, |supplied| extractor.add_supplied(supplied));
        extractor.finish(rest)
    }

    /// The blind spots that the record covers, and what it means.
    fn read(&mut self, record: &Record) -> (BlindSpotSet, Option<Arc<RecordFacts>>) {
        let is_trouble = record.level() >= Some(Level::Warning);
        let (covered, record_facts) = match record.request_glance() {
            Some(request) => {
                // A rule that is not selected may still know a request that failed.
                let is_wanted = is_trouble || self.plan.wanted_requests.may_be_met(&request);
                self.choose_patterns(record);
                let is_telling = is_wanted || !self.candidates.is_empty() || record.is_error();
                (self.plan.uses[REQUEST].covers, is_telling.then(|| self.interpret(record, is_wanted)))
            }
            // It says more here than it would in a long log, so it must stay out of the memo.
            None if self.excerpt.holds(record) => {
                self.choose_patterns(record);
                (0, Some(self.interpret(record, false)))
            }
            None => (0, self.read_message(record, is_trouble)),
        };
        let Some(record_facts) = record_facts else { return (covered, None) };
        let says_more = !record_facts.facts.is_empty() || record_facts.unmatched.is_some();
        (covered | record_facts.covered, says_more.then_some(record_facts))
    }

    fn read_message(&mut self, record: &Record, is_trouble: bool) -> Option<Arc<RecordFacts>> {
        /// An ordinary record that is longer than this most often holds an id, and so never comes again.
        const LONGEST_ROUTINE: usize = 160;
        let may_repeat = is_trouble || record.text.len() <= LONGEST_ROUTINE;
        let key = may_repeat.then(|| Memo::key(record)).flatten();
        if let Some(known) = key.and_then(|key| self.memo.get(key)) {
            return known;
        }
        self.choose_patterns(record);
        if !is_trouble && self.candidates.is_empty() && !record.is_trace() && !record.is_error() {
            key.into_iter().for_each(|key| self.memo.insert(key, None));
            return None;
        }
        let key = key.or_else(|| Memo::key(record));
        if let Some(known) = key.filter(|_| !may_repeat).and_then(|key| self.memo.get(key)) {
            return known;
        }
        let record_facts = Some(self.interpret(record, false));
        key.into_iter().for_each(|key| self.memo.insert(key, record_facts.clone()));
        record_facts
    }

    #[inline(never)]
    fn interpret(&mut self, record: &Record, with_request: bool) -> Arc<RecordFacts> {
        let trouble = record.level().filter(|level| *level >= Level::Warning);
        let message = record.message();
        let (mut is_explained, mut covered) = (false, 0);
        let facts =
            self.extract(record, &message, with_request, Intermediates::Emptied).into_iter().filter_map(|fact| {
                let uses = &self.plan.uses[fact.kind];
                covered |= uses.covers;
                let mut matched = Vec::new();
                for index in &uses.rules {
                    let (rule, waits) = (&self.plan.rules.rules[*index], self.plan.waits[*index]);
                    if waits || rule.condition.holds(&fact.fields) {
                        is_explained |=
                            !waits && !rule.gives_way && rule.log().is_some_and(|body| body.components.is_empty());
                        matched.push(*index);
                    }
                }
                let is_context = !uses.related.is_empty() || fact.describes_source();
                (is_context || !matched.is_empty()).then_some((fact, matched))
            });
        let mut facts: Vec<_> = facts.collect();
        if self.excerpt.holds(record) {
            prefer_known_wording(&mut facts, self.plan);
        }
        let (plan, mut verdict) = (self.plan, None);
        let mut is_noise = || *verdict.get_or_insert_with(|| self.noise(record, &message).is_some());
        give_way(&mut facts, record, &plan.rules.rules, &mut is_noise);
        let unmatched = trouble.filter(|_| !is_explained).map(|level| match is_noise() {
            true => Unmatched::Harmless,
            false => unmatched::unexplained(record, &message, level),
        });
        // A line of a paste may look like trouble by its words alone.
        let unmatched = unmatched.or((!is_explained && verdict == Some(true)).then_some(Unmatched::Harmless));
        Arc::new(RecordFacts { facts, unmatched, covered, is_fatal: trouble == Some(Level::Fatal) })
    }
}

/// Any line of an excerpt is a fact, so a vague rule for that knows less than every rule that knows the line's wording.
fn prefer_known_wording(facts: &mut [(LogFact, Vec<usize>)], plan: &Plan) {
    let rules = &plan.rules.rules;
    let is_of_excerpt = |fact: &LogFact| plan.uses[fact.kind].is_of_excerpt;
    let is_worded = |fact: &LogFact| fact.kind >= SCHEMAS.len() && !is_of_excerpt(fact);
    if facts.iter().any(|(fact, matched)| is_worded(fact) && !matched.is_empty()) {
        for (_, matched) in facts.iter_mut().filter(|(fact, _)| is_of_excerpt(fact)) {
            matched.retain(|index| !rules[*index].gives_way || rules[*index].is_verdict());
        }
    }
}

/// A vague rule leaves a record to one that knows more, and to known noise. Last words stay a failure until their
/// source is done, since the rule that knows more may come to nothing.
fn give_way(facts: &mut [(LogFact, Vec<usize>)], record: &Record, rules: &[Rule], is_noise: impl FnOnce() -> bool) {
    let matched = || facts.iter().flat_map(|(_, matched)| matched).map(|index| &rules[*index]);
    if !matched().any(|rule| rule.gives_way) {
        return;
    }
    let (most, is_fatal) = (matched().map(|rule| rule.causality.knows).max(), record.level() == Some(Level::Fatal));
    let is_noise = !is_fatal && is_noise();
    let mut better = matched().filter(|rule| rule.causality.knows > Knowledge::Failure);
    let is_bare = record.header.format == Format::Plain;
    let is_failure_kept = is_fatal || is_bare && better.all(Rule::may_let_match_go);
    let stays = |rule: &Rule| {
        let knows = rule.causality.knows;
        !rule.gives_way
            || is_bare && rule.is_verdict()
            || !is_noise && (Some(knows) == most || is_failure_kept && knows == Knowledge::Failure)
    };
    facts.iter_mut().for_each(|(_, matched)| matched.retain(|index| stays(&rules[*index])));
}
