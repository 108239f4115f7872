//! From one record to its facts.

use std::ops::Range;

use super::memo::{Hashed, Memo};
use super::plan::Plan;
use crate::fact::{Field, Span};
use crate::log::{Message, Record, Supplied};
use crate::rule::{CALLER, Groups, KindId, LEVEL, LOG_FIELDS, Pattern, Role, Slot};

#[derive(Debug)]
pub struct Fact {
    pub kind: KindId,
    pub span: Span,
    pub fields: Vec<Field>,
    pub role: Role,
}

pub(super) struct Extractor<'a> {
    plan: &'a Plan<'a>,
    message: &'a Message,
    common: [Field; LOG_FIELDS.len()],
    facts: Vec<Fact>,
    /// For each fact with a precedence: its index, that precedence, and the text that it matched.
    claims: Vec<(usize, i32, Range<usize>)>,
}

impl<'a> Extractor<'a> {
    pub fn new(plan: &'a Plan, record: &Record, message: &'a Message) -> Self {
        let mut common: [Field; LOG_FIELDS.len()] = Default::default();
        common[LEVEL].value = record.level().map(|level| level.name().into());
        common[CALLER].value =
            std::str::from_utf8(record.caller()).ok().filter(|name| !name.is_empty()).map(Into::into);
        Self { plan, message, common, facts: Vec::new(), claims: Vec::new() }
    }

    pub fn try_patterns<'p>(&mut self, patterns: impl Iterator<Item = &'p Pattern>, memo: &mut Memo) {
        let mut hashed = None;
        for pattern in patterns {
            if self.facts.iter().all(|fact| fact.kind != pattern.kind) {
                self.try_pattern(pattern, *hashed.get_or_insert_with(|| Hashed::new(&self.message.text)), memo);
            }
        }
    }

    fn try_pattern(&mut self, pattern: &Pattern, text: Hashed, memo: &mut Memo) {
        let before = self.facts.len();
        for groups in &pattern.regexes {
            let matches = memo.matches(groups, text).map(|ranges| {
                let mut fields = self.plan.empty_fields(pattern.kind);
                self.fill_groups(pattern, &mut fields, groups, ranges);
                (ranges[0].start as usize..ranges[0].end as usize, fields)
            });
            for (range, mut fields) in matches.collect::<Vec<_>>() {
                self.complete(pattern, &mut fields, text, memo);
                let repeats = |other: &Fact| other.fields.iter().zip(&fields).all(|(a, b)| a.value == b.value);
                if pattern.condition.holds(&fields) && !self.facts[before..].iter().any(repeats) {
                    let span = self.message.text.span(range.clone());
                    self.facts.push(Fact { kind: pattern.kind, span, fields, role: pattern.role });
                    self.claims.extend(pattern.precedence.map(|precedence| (self.facts.len() - 1, precedence, range)));
                }
            }
            if self.facts.len() > before {
                return;
            }
        }
    }

    pub fn add_supplied(&mut self, mut supplied: Supplied) {
        let mut fields = Vec::with_capacity(self.common.len() + supplied.fields.len());
        fields.extend_from_slice(&self.common);
        fields.append(&mut supplied.fields);
        self.facts.push(Fact { kind: supplied.schema, span: supplied.span, fields, role: Role::Plain });
    }

    /// Drops the facts whose text another has claimed, and adds those that are made from the rest.
    pub fn finish(self) -> Vec<Fact> {
        let Self { plan, mut facts, claims, .. } = self;
        for (index, own, text) in claims.iter().rev() {
            if claims.iter().any(|(_, other, claim)| other > own && claim.start < text.end && text.start < claim.end) {
                facts.remove(*index);
            }
        }

        let mut next = 0;
        while next < facts.len() {
            let siblings = facts.len();
            for pattern in plan.uses[facts[next].kind].derived.iter().map(|index| &plan.rules.patterns[*index]) {
                let parent = &facts[next];
                if pattern.condition.holds(&parent.fields)
                    && facts[siblings..].iter().all(|fact| fact.kind != pattern.kind)
                {
                    let mut fields = plan.empty_fields(pattern.kind);
                    for (from, to) in pattern.inherited.iter().filter(|(from, _)| parent.fields[*from].value.is_some())
                    {
                        fields[*to] = parent.fields[*from].clone();
                    }
                    add_defaults(pattern, &mut fields);
                    let role = if pattern.role == Role::Plain && parent.role == Role::Echo {
                        Role::Echo
                    } else {
                        pattern.role
                    };
                    facts.push(Fact { kind: pattern.kind, span: parent.span, fields, role });
                }
            }
            next += 1;
        }
        facts
    }

    /// Fills what the main regex left empty, from each other source in turn.
    fn complete(&self, pattern: &Pattern, fields: &mut [Field], text: Hashed, memo: &mut Memo) {
        for groups in &pattern.extract {
            memo.matches(groups, text).take(1).for_each(|ranges| self.fill_groups(pattern, fields, groups, ranges));
        }
        for (key, slot) in &pattern.keys {
            self.message.value(key).into_iter().for_each(|range| self.fill(pattern, fields, *slot, range));
        }
        for (field, common) in fields.iter_mut().zip(&self.common).filter(|(field, _)| field.value.is_none()) {
            field.clone_from(common);
        }
        add_defaults(pattern, fields);
    }

    fn fill_groups(&self, pattern: &Pattern, fields: &mut [Field], groups: &Groups, ranges: &[Range<u32>]) {
        for (slot, range) in groups.slots.iter().zip(&ranges[1..]) {
            self.fill(pattern, fields, *slot, range.start as usize..range.end as usize);
        }
    }

    fn fill(&self, pattern: &Pattern, fields: &mut [Field], slot: Slot, range: Range<usize>) {
        if fields[slot].value.is_none() && !range.is_empty() {
            fields[slot] = self.message.field(range, self.plan.rules.kinds[pattern.kind].scope.fields[slot].1);
        }
    }
}

fn add_defaults(pattern: &Pattern, fields: &mut [Field]) {
    for (slot, value) in &pattern.defaults {
        fields[*slot].value.get_or_insert_with(|| value.clone());
    }
}
