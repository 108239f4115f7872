//! From one record to its facts.

use std::ops::Range;

use regex_automata::util::captures::Captures;

use super::plan::Plan;
use crate::fact::{Field, Span};
use crate::log::{Message, Record, Supplied};
use crate::rule::syntax::Shows;
use crate::rule::{CALLER, FactUse, Groups, KindId, LEVEL, LOG_FIELDS, LazyRegex, Pattern, Slot};

/// A record that repeats one message without end tells nothing more after this many.
const MOST_MATCHES: usize = 64;

#[derive(Clone, Debug)]
pub struct LogFact {
    pub kind: KindId,
    pub span: Span,
    pub fields: Vec<Field>,
    pub fact_use: FactUse,
    pub shows: Option<Shows>,
}

impl LogFact {
    /// Whether it matters even if no rule reads it.
    pub(super) fn describes_source(&self) -> bool {
        self.fact_use == FactUse::StartsProcess || self.shows.is_some()
    }
}

/// What becomes of a fact that serves only to make another.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Intermediates {
    Kept,
    /// Its fields are moved into the other, which spares a copy.
    Emptied,
}

pub(super) struct Extractor<'a> {
    plan: &'a Plan<'a>,
    message: &'a Message,
    /// The message's text, for patterns to look for their literals in.
    lower_case: &'a [u8],
    common: [Field; LOG_FIELDS.len()],
    facts: Vec<LogFact>,
    /// For each fact with a precedence: its index, its table, and the text that it matched.
    claims: Vec<(usize, &'a Pattern, Range<usize>)>,
}

impl<'a> Extractor<'a> {
    pub fn new(plan: &'a Plan, record: &Record, message: &'a Message, lower_case: &'a [u8]) -> Self {
        let mut common: [Field; LOG_FIELDS.len()] = Default::default();
        common[LEVEL].value = record.level().map(|level| level.name().into());
        common[CALLER].value =
            std::str::from_utf8(record.caller()).ok().filter(|name| !name.is_empty()).map(Into::into);
        Self { plan, message, lower_case, common, facts: Vec::new(), claims: Vec::new() }
    }

    pub fn try_pattern(&mut self, pattern: &'a Pattern) {
        let before = self.facts.len();
        if self.facts.iter().any(|fact| fact.kind == pattern.kind) {
            return;
        }
        for groups in &pattern.regexes {
            for captures in groups.regex.matches(&self.message.text, self.lower_case).take(MOST_MATCHES) {
                let range = captures.get_match().map(|found| found.range()).unwrap_or_default();
                let mut fields = self.plan.empty_fields(pattern.kind);
                self.fill_groups(pattern, &mut fields, groups, &captures);
                self.complete(pattern, &mut fields);
                let repeats = |other: &LogFact| other.fields.iter().zip(&fields).all(|(a, b)| a.value == b.value);
                if pattern.condition.holds(&fields) && !self.facts[before..].iter().any(repeats) {
                    let span = self.message.text.span(range.clone());
                    self.facts.push(LogFact {
                        kind: pattern.kind,
                        span,
                        fields,
                        fact_use: pattern.fact_use,
                        shows: pattern.shows,
                    });
                    self.claims.extend(pattern.precedence.map(|_| (self.facts.len() - 1, pattern, range)));
                }
            }
            if self.facts.len() > before {
                return;
            }
        }
    }

    pub fn add_supplied(&mut self, mut supplied: Supplied) {
        let mut fields = Vec::with_capacity(self.plan.uses[supplied.schema].width);
        fields.extend_from_slice(&self.common);
        fields.append(&mut supplied.fields);
        self.facts.push(LogFact {
            kind: supplied.schema,
            span: supplied.span,
            fields,
            fact_use: FactUse::Plain,
            shows: None,
        });
    }

    /// Drops the facts whose text another has claimed, and adds those that are made from the rest.
    pub fn finish(self, intermediates: Intermediates) -> Vec<LogFact> {
        let Self { plan, mut facts, claims, .. } = self;
        for (index, own, text) in claims.iter().rev() {
            let mut overlapping = claims.iter().filter(|(.., claim)| claim.start < text.end && text.start < claim.end);
            if overlapping.any(|(_, other, _)| other.outranks(own, &plan.rules.kinds)) {
                facts.remove(*index);
            }
        }

        let (mut next, mut chosen) = (0, Vec::<&Pattern>::new());
        while let Some(parent) = facts.get(next) {
            let uses = &plan.uses[parent.kind];
            for pattern in uses.derived.iter().map(|index| &plan.rules.patterns[*index]) {
                if chosen.iter().all(|other| other.kind != pattern.kind) && pattern.condition.holds(&parent.fields) {
                    chosen.push(pattern);
                }
            }
            let is_spare = intermediates == Intermediates::Emptied
                && uses.rules.is_empty()
                && uses.related.is_empty()
                && !parent.describes_source()
                && chosen.len() == 1;
            for pattern in chosen.drain(..) {
                let child = derive(plan, pattern, &mut facts[next], is_spare);
                facts.push(child);
            }
            next += 1;
        }
        facts
    }

    /// Fills what the main regex left empty, from each other source in turn.
    fn complete(&self, pattern: &Pattern, fields: &mut [Field]) {
        for groups in &pattern.extract {
            if let Some(captures) = groups.regex.matches(&self.message.text, self.lower_case).next() {
                self.fill_groups(pattern, fields, groups, &captures);
            }
        }
        for (key, slot) in &pattern.keys {
            self.message.value(key).into_iter().for_each(|range| self.fill(pattern, fields, *slot, range));
        }
        for (field, common) in fields.iter_mut().zip(&self.common).filter(|(field, _)| field.value.is_none()) {
            field.clone_from(common);
        }
        add_defaults(pattern, fields);
    }

    fn fill_groups(&self, pattern: &Pattern, fields: &mut [Field], groups: &Groups, captures: &Captures) {
        for (range, slot) in LazyRegex::named_groups(captures).zip(&groups.slots) {
            range.into_iter().for_each(|range| self.fill(pattern, fields, *slot, range));
        }
    }

    fn fill(&self, pattern: &Pattern, fields: &mut [Field], slot: Slot, range: Range<usize>) {
        if fields[slot].value.is_none() && !range.is_empty() {
            fields[slot] = self.message.field(range, self.plan.rules.kinds[pattern.kind].scope.fields[slot].1);
        }
    }
}

fn derive(plan: &Plan, pattern: &Pattern, parent: &mut LogFact, is_spare: bool) -> LogFact {
    let mut fields;
    if is_spare && pattern.keeps_slots && pattern.inherited.len() == parent.fields.len() {
        fields = std::mem::take(&mut parent.fields);
        fields.resize_with(plan.rules.kinds[pattern.kind].scope.fields.len(), Field::default);
    } else {
        fields = plan.empty_fields(pattern.kind);
        for (from, to) in pattern.inherited.iter().filter(|(from, _)| parent.fields[*from].value.is_some()) {
            fields[*to] = parent.fields[*from].clone();
        }
    }
    add_defaults(pattern, &mut fields);
    let fact_use = if pattern.fact_use == FactUse::Plain && parent.fact_use == FactUse::Echo {
        FactUse::Echo
    } else {
        pattern.fact_use
    };
    LogFact { kind: pattern.kind, span: parent.span, fields, fact_use, shows: pattern.shows }
}

fn add_defaults(pattern: &Pattern, fields: &mut [Field]) {
    for (slot, value) in &pattern.defaults {
        fields[*slot].value.get_or_insert_with(|| value.clone());
    }
}
