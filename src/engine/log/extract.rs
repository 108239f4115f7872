//! From one record to its facts.

use std::ops::Range;

use regex::bytes::Captures;

use super::plan::Plan;
use crate::fact::{Field, Span};
use crate::log::{Message, Record, Supplied};
use crate::rule::{CALLER, Groups, KindId, LEVEL, LOG_FIELDS, Pattern, Role};

/// A record that repeats one message without end tells nothing more after this many.
const MOST_MATCHES: usize = 64;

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
    /// For each fact, its precedence and the text that it matched.
    claims: Vec<Option<(i32, Range<usize>)>>,
}

impl<'a> Extractor<'a> {
    pub fn new(plan: &'a Plan, record: &Record, message: &'a Message) -> Self {
        let mut common: [Field; LOG_FIELDS.len()] = Default::default();
        common[LEVEL].value = record.level().map(|level| level.name().into());
        common[CALLER].value =
            std::str::from_utf8(record.caller()).ok().filter(|name| !name.is_empty()).map(Into::into);
        Self { plan, message, common, facts: Vec::new(), claims: Vec::new() }
    }

    pub fn try_pattern(&mut self, pattern: &Pattern) {
        let before = self.facts.len();
        if self.facts.iter().any(|fact| fact.kind == pattern.kind) {
            return;
        }
        for groups in &pattern.regexes {
            let Some(regex) = groups.regex.get() else { continue };
            for captures in regex.captures_iter(&self.message.text).take(MOST_MATCHES) {
                let fields = self.fields(pattern, groups, &captures);
                let repeats = |other: &Fact| other.fields.iter().zip(&fields).all(|(a, b)| a.value == b.value);
                if pattern.condition.holds(&fields) && !self.facts[before..].iter().any(repeats) {
                    let range = captures.get_match().range();
                    let span = self.message.text.span(range.clone());
                    self.facts.push(Fact { kind: pattern.kind, span, fields, role: pattern.role });
                    self.claims.push(pattern.precedence.map(|precedence| (precedence, range)));
                }
            }
            if self.facts.len() > before {
                return;
            }
        }
    }

    pub fn add_supplied(&mut self, supplied: Supplied) {
        let fields = self.common.iter().cloned().chain(supplied.fields).collect();
        self.facts.push(Fact { kind: supplied.schema, span: supplied.span, fields, role: Role::Plain });
        self.claims.push(None);
    }

    /// Drops the facts whose text another has claimed, and adds those that are made from the rest.
    pub fn finish(self) -> Vec<Fact> {
        let Self { plan, mut facts, claims, .. } = self;
        let is_claimed = |(own, text): &(i32, Range<usize>)| {
            claims
                .iter()
                .flatten()
                .any(|(other, claim)| other > own && claim.start < text.end && text.start < claim.end)
        };
        let mut own_claims = claims.iter();
        facts.retain(|_| !own_claims.next().is_some_and(|claim| claim.as_ref().is_some_and(is_claimed)));

        let mut next = 0;
        while next < facts.len() {
            let siblings = facts.len();
            for pattern in plan.uses[facts[next].kind].derived.iter().map(|index| &plan.rules.patterns[*index]) {
                let parent = &facts[next];
                if pattern.condition.holds(&parent.fields)
                    && facts[siblings..].iter().all(|fact| fact.kind != pattern.kind)
                {
                    let mut fields = vec![Field::default(); plan.width(pattern.kind)];
                    pattern.inherited.iter().for_each(|(from, to)| fields[*to] = parent.fields[*from].clone());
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

    fn fields(&self, pattern: &Pattern, groups: &Groups, captures: &Captures) -> Vec<Field> {
        let types = &self.plan.rules.kinds[pattern.kind].scope.fields;
        let mut fields = vec![Field::default(); types.len()];
        let mut fill = |slot: usize, range: Option<Range<usize>>| {
            if let (None, Some(range)) = (&fields[slot].value, range) {
                fields[slot] = self.message.field(range, types[slot].1);
            }
        };
        let mut fill_groups = |groups: &Groups, captures: &Captures| {
            let names = groups.regex.get().into_iter().flat_map(|regex| regex.capture_names().enumerate());
            for ((index, _), slot) in names.filter(|(_, name)| name.is_some()).zip(&groups.slots) {
                fill(*slot, captures.get(index).map(|group| group.range()));
            }
        };
        fill_groups(groups, captures);
        for groups in &pattern.extract {
            groups
                .regex
                .get()
                .and_then(|regex| regex.captures(&self.message.text))
                .inspect(|found| fill_groups(groups, found));
        }
        pattern.keys.iter().for_each(|(key, slot)| fill(*slot, self.message.value(key)));
        for (field, common) in fields.iter_mut().zip(&self.common).filter(|(field, _)| field.value.is_none()) {
            field.clone_from(common);
        }
        add_defaults(pattern, &mut fields);
        fields
    }
}

fn add_defaults(pattern: &Pattern, fields: &mut [Field]) {
    for (slot, value) in &pattern.defaults {
        fields[*slot].value.get_or_insert_with(|| value.clone());
    }
}
