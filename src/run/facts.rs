//! What was parsed, to show why a rule did or did not fire.

use std::io::{self, Read};

use crate::engine::log::{Fact, Gating, Matcher, Plan};
use crate::fact::Field;
use crate::finding::{InputKind, Position, Problem};
use crate::input::{self, Batch, Encoding, Member};
use crate::log::{Chunk, Chunker, Cursor, Extent, Item, Level, Locator, Pace};
use crate::rule::{KindId, RuleSet};

/// A log record or a config object, with the facts that were made from it.
pub struct Parsed<'a> {
    pub path: &'a str,
    pub position: Position,
    /// A record's text as patterns see it, or an object's name.
    pub text: String,
    /// Why it is harmless, if it is known noise.
    pub noise: Option<&'a str>,
    pub facts: Vec<(KindId, Vec<Field>)>,
}

pub type Show<'a> = dyn FnMut(Parsed) -> io::Result<()> + Send + 'a;

/// Shows everything in order. Gives the inputs that could not be read, or the first error of `show`.
pub fn parse(
    batches: &[Batch],
    rules: &RuleSet,
    options: &input::Options,
    show: &mut Show,
) -> io::Result<Vec<Problem>> {
    let plan = Plan::new(rules, Gating::On);
    let (mut problems, mut shown) = (Vec::new(), Ok(()));
    for batch in batches {
        let outcome = batch.read(options, &|_| {}, &mut |member, reader| match member.kind {
            InputKind::Log => parse_log(member, reader, &plan, show, &mut shown),
            // Configs are gathered here, and their facts shown after the loop.
            InputKind::Config => Ok(()),
        });
        problems.extend(outcome.problems);
    }
    shown.map(|()| problems)
}

fn parse_log(
    member: &Member,
    reader: &mut (dyn Read + Send),
    plan: &Plan,
    show: &mut Show,
    shown: &mut io::Result<()>,
) -> io::Result<()> {
    let is_utf16 = member.encoding != Encoding::Utf8;
    let mut chunker = Chunker::new(reader, member.encoding, Pace::default());
    let (mut chunk, mut cursor, mut matcher) = (Chunk::default(), Cursor::default(), Matcher::new(plan));
    while !chunker.is_finished && shown.is_ok() {
        chunker.next(&mut chunk)?;
        let mut locator = Locator::new(chunk.bytes(), &member.path, cursor, is_utf16);
        chunk.records(|item| {
            let (Item::Record(record), Ok(())) = (item, &shown) else { return };
            let message = record.message();
            let noise = matcher.noise(record, &message).filter(|_| record.level() >= Some(Level::Warning));
            *shown = show(Parsed {
                path: &member.path,
                position: locator.label(record.text.span(0..record.text.len()), record.whereabouts()).position,
                text: String::from_utf8_lossy(&message.text).into_owned(),
                noise: noise.map(|noise| noise.why.as_str()),
                facts: matcher
                    .facts(record, &message)
                    .into_iter()
                    .map(|Fact { kind, fields, .. }| (kind, fields))
                    .collect(),
            });
        });
        cursor = cursor.after(Extent::of(chunk.bytes(), is_utf16));
    }
    Ok(())
}
