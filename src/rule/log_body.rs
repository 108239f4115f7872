//! The parts of a log rule that look at more than one fact.

use std::ops::Range;

use super::condition::Condition;
use super::kind::{Domain, FactKind, KindId};
use super::located::Text;
use super::mistake::Mistake;
use super::node;
use super::parsed::Parsed;
use super::scope::{Scope, Slot};
use super::syntax::{self, Expectation};
use super::template::Template;
use crate::fact::{Micros, SECOND, Type};

const DEFAULT_QUIET: Micros = 60 * SECOND;

/// What describes a whole finding. Its row holds the fields of the match that is shown, these,
/// each of `counts`, two for each of `collect`, and then those of each related fact.
pub const FINDING_FIELDS: &[(&str, Type)] = &[
    ("count", Type::Number),
    ("episodes", Type::Number),
    ("bursts", Type::Number),
    ("status", Type::Text),
    ("lasted", Type::Duration),
    ("first", Type::Text),
    ("last", Type::Text),
    ("log_records", Type::Number),
    ("log_pasted", Type::Bool),
    ("reason_precedence", Type::Number),
];
/// So many at the end of those are newer than the first release, and give up their names to a rule's own.
const NEWER_FINDING_FIELDS: usize = 3;

#[derive(Debug)]
pub struct LogBody {
    pub components: Vec<String>,
    pub quiet: Micros,
    pub burst: Option<Burst>,
    pub worst: Option<Slot>,
    pub latency: Option<Slot>,
    pub is_verdict: bool,
    pub counts: Vec<Condition>,
    pub collect: Vec<Slot>,
    pub related: Vec<Related>,
    pub having: Condition,
    /// The slot of `reason_precedence`, which costs a reading to fill.
    pub precedence_slot: Slot,
    /// How many fields a whole finding has.
    pub row_width: usize,
}

#[derive(Debug)]
pub struct Burst {
    pub at_least: usize,
    pub distinct: Option<Slot>,
    pub within: Micros,
}

#[derive(Debug)]
pub struct Related {
    pub kind: KindId,
    pub condition: Condition,
    /// Slots of the rule's own fact that must equal `same_there` of the related one.
    pub same_here: Vec<Slot>,
    pub same_there: Vec<Slot>,
    pub before: Option<Micros>,
    pub after: Option<Micros>,
    pub expect: Option<Expectation>,
    pub recovers: bool,
    pub label: Option<Template>,
    /// Its part of the finding's row: whether it was found, the delay, and its own fields.
    pub slots: Range<Slot>,
}

impl LogBody {
    /// Also gives the scope of a whole finding.
    pub fn compile(
        file: &syntax::File,
        fact: &Scope,
        kinds: &[FactKind],
        parsed: &Parsed,
    ) -> Result<(Self, Scope), Mistake> {
        let mut finding = fact.clone();
        finding.fields.extend(FINDING_FIELDS.iter().map(|(name, kind)| ((*name).into(), *kind)));
        finding.yielding.extend(finding.fields.len() - NEWER_FINDING_FIELDS..finding.fields.len());
        let precedence_slot = finding.fields.len() - 1;
        let mut counts = Vec::new();
        for (name, condition) in &file.counts {
            finding.add_name(name, Type::Number)?;
            counts.push(Condition::compile(condition, fact, parsed.checking)?);
        }
        for name in &file.collect {
            finding.push(format!("{}.values", **name), Type::List);
            finding.push(format!("{}.distinct", **name), Type::Number);
        }
        let mut related = Vec::new();
        for (name, written) in &file.related {
            related.push(Related::compile(name, written, (fact, &mut finding), kinds, parsed)?);
        }
        for (compiled, written) in related.iter_mut().zip(file.related.values()) {
            compiled.label = written.label.as_ref().map(|text| Template::compile(text, &finding)).transpose()?;
        }
        let body = Self {
            components: file.components.as_deref().cloned().unwrap_or_default(),
            quiet: file.quiet.as_ref().map_or(Ok(DEFAULT_QUIET), |quiet| fact.duration(quiet))?,
            burst: file.burst.as_ref().map(|burst| Burst::compile(burst, fact)).transpose()?,
            worst: file.worst.as_ref().map(|name| ordered_slot(name, fact)).transpose()?,
            latency: file.latency.as_ref().map(|name| duration_slot(name, fact)).transpose()?,
            is_verdict: file.verdict.as_deref().is_some_and(|verdict| *verdict),
            counts,
            collect: file.collect.iter().map(|name| fact.slot(name)).collect::<Result<_, _>>()?,
            related,
            precedence_slot,
            row_width: finding.fields.len(),
            having: Condition::compile_optional(file.having.as_ref(), &finding, parsed.checking)?,
        };
        Ok((body, finding))
    }

    /// The place of a key that only a log rule may have.
    pub fn first_key(file: &syntax::File) -> Option<Range<usize>> {
        let names = file.counts.keys().chain(&file.collect);
        let texts = names.chain(&file.quiet).chain(&file.worst).chain(&file.latency).map(Text::span);
        let others = [file.components.as_ref().map(|key| key.span()), file.burst.as_ref().map(|key| key.span())];
        texts.chain(others.into_iter().flatten()).chain(file.verdict.as_ref().map(|key| key.span())).next()
    }
}

impl Burst {
    fn compile(burst: &syntax::Burst, fact: &Scope) -> Result<Self, Mistake> {
        const MOST: usize = 1000;
        if !(2..=MOST).contains(&*burst.at_least) {
            return Err(Mistake::new(burst.at_least.span(), format!("a burst is from 2 to {MOST} matches")));
        }
        Ok(Self {
            at_least: *burst.at_least,
            distinct: burst.distinct.as_ref().map(|name| fact.slot(name)).transpose()?,
            within: fact.duration(&burst.within)?,
        })
    }
}

impl Related {
    fn compile(
        name: &Text,
        written: &syntax::Related,
        (fact, finding): (&Scope, &mut Scope),
        kinds: &[FactKind],
        parsed: &Parsed,
    ) -> Result<Self, Mistake> {
        let kind = parsed.kind(kinds, &written.on)?;
        let wrong = |message: &str| Err(Mistake::new(name.span(), message));
        if kinds[kind].domain != Domain::Log {
            return wrong("a related fact must come from a log");
        }
        if written.via.is_some() || written.near.is_some() || written.each.is_some() || !written.fields.is_empty() {
            return wrong("`via`, `near`, `each` and `fields` are for a config rule, and this rule reads logs");
        }
        if written.before.is_none() && written.after.is_none() {
            return wrong("a related fact needs a window: `before`, `after` or both, such as after = \"10m\"");
        }
        if written.recovers && (written.before.is_some() || written.expect.is_some()) {
            return wrong("`recovers` goes with `after` alone, and not with `expect`");
        }
        let there = Scope { params: fact.params.clone(), ..parsed.scope(&kinds[kind]) };
        let start = finding.add_name(name, Type::Bool)?;
        finding.push(format!("{}.delay", **name), Type::Duration);
        finding.fields.extend(there.fields.iter().map(|(field, kind)| (format!("{}.{field}", **name).into(), *kind)));
        let window = |text: &Option<Text>| text.as_ref().map(|text| fact.duration(text)).transpose();
        let same = || written.same.iter().flat_map(|names| node::one_or_many(&names.0));
        let slots = |scope: &Scope| {
            same().map(|name| Ok(scope.field(node::text(name)?, name.span())?.0)).collect::<Result<_, Mistake>>()
        };
        Ok(Self {
            kind,
            condition: Condition::compile_optional(written.condition.as_ref(), &there, parsed.checking)?,
            same_here: slots(fact)?,
            same_there: slots(&there)?,
            before: window(&written.before)?,
            after: window(&written.after)?,
            expect: written.expect.as_deref().copied(),
            recovers: written.recovers,
            label: None,
            slots: start..finding.fields.len(),
        })
    }
}

fn ordered_slot(name: &Text, scope: &Scope) -> Result<Slot, Mistake> {
    match scope.field(name, name.span())? {
        (slot, kind) if kind.is_ordered() || kind == Type::Bool => Ok(slot),
        (_, kind) => Err(Mistake::new(name.span(), format!("a field of the type {} has no worst value", kind.name()))
            .help(format!("give it a type, as in types.{} = \"duration\"", **name))),
    }
}

fn duration_slot(name: &Text, scope: &Scope) -> Result<Slot, Mistake> {
    match scope.field(name, name.span())? {
        (slot, Type::Duration) => Ok(slot),
        _ => Err(Mistake::new(name.span(), format!("`{}` is not a duration", **name))),
    }
}
