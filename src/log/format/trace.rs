//! Request traces, in the nested form of Kubernetes 1.19 and later, and the flat one before it.
//!
//! The text has lost its line breaks by now, so `Trace[id]:` separates the items and brackets give
//! their depth.

use std::ops::Range;
use std::sync::LazyLock;

use memchr::memmem::{self, Finder};

use super::request::{client_name, resource_in_url};
use super::{Glance, Supplied};
use crate::fact::{Field, Micros, Schema, Type, Value, parse_duration};
use crate::log::message::Message;
use crate::log::search::{skip_digits, skip_until};
use crate::log::stamp::{self, Stamp};
use crate::log::text::{has_at, skip_while};

pub const TRACE: Schema = Schema {
    name: "trace",
    about: "A slow operation that was traced. The record's time is when it ended.",
    fields: &[
        ("trace", Type::Text, "its name, such as `Update`; no value if its first line is missing"),
        ("took", Type::Duration, "its total time"),
        ("resource", Type::Text, "the kind of resource, such as `leases`"),
        ("object", Type::Text, "the URL, or else the storage key"),
        ("user_agent", Type::Text, "the client's name, without its version"),
        ("webhook", Type::Text, "a webhook that it waited for"),
        ("step", Type::Text, "where the time went: the deepest step that took at least half as long as the longest"),
        (
            "step_trace",
            Type::Text,
            "the innermost trace around that step; without `step`, a nested trace that shows no steps",
        ),
    ],
};

pub const STEP: Schema = Schema {
    name: "trace-step",
    about: "One step of a trace, at any depth.",
    fields: &[
        ("step", Type::Text, "its name, such as `Txn call completed`"),
        ("took", Type::Duration, "the time since the item before it"),
        ("trace", Type::Text, "the name of the innermost trace around it"),
        ("resource", Type::Text, "the kind of resource, such as `leases`"),
        ("object", Type::Text, "the URL, or else the storage key"),
        ("user_agent", Type::Text, "the client's name, without its version"),
        ("webhook", Type::Text, "the webhook that the trace around it calls"),
        ("error", Type::Text, "the error that it ended in"),
    ],
};

pub static OPENING: LazyLock<Finder> = LazyLock::new(|| Finder::new("Trace["));
static TOTAL: LazyLock<Finder> = LazyLock::new(|| Finder::new(" (total time: "));

/// A trace, or a step of one.
#[derive(Default)]
struct Item {
    is_step: bool,
    parent: Option<usize>,
    depth: usize,
    name: Range<usize>,
    took: Option<(Micros, Range<usize>)>,
    /// From the name to the duration.
    whole: Range<usize>,
    url: Range<usize>,
    key: Range<usize>,
    resource: Range<usize>,
    go_type: Range<usize>,
    user_agent: Range<usize>,
    webhook: Range<usize>,
    error: Range<usize>,
}

#[derive(Clone, Copy)]
enum Key {
    Url,
    Storage,
    GoType,
    Resource,
    UserAgent,
    Webhook,
    Error,
    Other,
}

/// `Trace[id]:`, if `text` starts with it.
#[inline]
pub fn tag(text: &[u8]) -> Option<&[u8]> {
    let close = text.starts_with(b"Trace[").then(|| skip_digits(text, "Trace[".len()))?;
    has_at(text, close, b"]:").then(|| &text[..close + 2])
}

/// When the trace started. This has the year that a klog header lacks.
pub fn start(body: &[u8]) -> Option<Stamp> {
    let total = TOTAL.find(body)?;
    let open = memchr::memrchr(b'(', &body[..total])? + 1;
    if has_at(body, open, b"started: ") {
        return stamp::dated(body, open + "started: ".len()).map(|(stamp, _)| stamp);
    }
    let (day, month) = (stamp::number(body, open, 2)?, stamp::month(body.get(open + 3..open + 6)?)?);
    let year = stamp::number(body, open + 7, 4).filter(|year| (1970..2200).contains(year))?;
    Some(Stamp::Wall {
        wall: stamp::midnight(year as i16, month, day as i8)? + stamp::clock(body, open + 12)?.0,
        zone: None,
    })
}

/// The time of day of the last step, for a trace whose first line is missing.
pub fn last_step_time(body: &[u8]) -> Option<Micros> {
    memmem::rfind_iter(body, b"ms (").find_map(|at| stamp::clock(body, at + 4)).map(|(time, _)| time)
}

pub fn facts(message: &Message, is_step_wanted: impl Fn(&Glance) -> bool, mut add: impl FnMut(Supplied)) {
    let items = parse(message.headline());
    let Some(root) = items.first() else { return };
    let reader =
        Reader { message, valid: simdutf8::basic::from_utf8(message.headline()).unwrap_or_default(), items: &items };
    add(reader.trace(root));
    items
        .iter()
        .filter(|item| item.is_step && is_step_wanted(&reader.glance(item)))
        .for_each(|it| add(reader.step(it)));
}

/// The root comes first, even if its line is missing.
fn parse(text: &[u8]) -> Vec<Item> {
    let Some(tag) = tag(text) else { return Vec::new() };
    let mut items = Vec::with_capacity(6);
    items.push(Item::default());
    let mut open = 0;
    let mut starts = OPENING.find_iter(text).filter(|at| has_at(text, *at, tag)).peekable();
    while let Some(start) = starts.next() {
        let line = text[..starts.peek().copied().unwrap_or(text.len())].trim_ascii_end();
        let at = skip_while(line, start + tag.len(), |byte| byte == b' ');
        let is_nested = has_at(line, at, b"[\"");
        let (mut item, closed) = if has_at(line, at, b"\"") {
            items[0] = root(line, at);
            continue;
        } else if is_nested || has_at(line, at, b"---") {
            timed(line, at + if is_nested { 1 } else { 3 })
        } else if items[0].took.is_some() && line.ends_with(b"] END") {
            continue;
        } else {
            let Some(item) = old_step(line, at) else { continue };
            (item, 0)
        };
        if &line[item.name.clone()] == b"END" {
            let total = bracketed(line, at).map(|(total, _)| total);
            items[0].took = items[0].took.take().or(total);
            continue;
        }
        (item.is_step, item.parent, item.depth) = (!is_nested, Some(open), items[open].depth + 1);
        items.push(item);
        // Real traces nest two or three deep; the cap keeps the walks to the root short.
        if is_nested && items[open].depth < 16 {
            open = items.len() - 1;
        }
        for _ in 0..closed {
            open = items[open].parent.unwrap_or(0);
        }
    }
    items
}

/// `"NAME" FIELDS (START) (total time: 612ms):`
fn root(line: &[u8], at: usize) -> Item {
    let total = TOTAL.find(&line[at..]).map(|found| at + found);
    let fields_end =
        total.and_then(|total| memchr::memrchr(b'(', &line[at..total])).map_or(line.len(), |open| at + open);
    let mut item = named(line[..fields_end].trim_ascii_end(), at);
    item.took = total.and_then(|total| {
        let start = total + TOTAL.needle().len();
        duration(line, start..skip_until(line, start, [b')']))
    });
    item
}

/// `"NAME" FIELDS 612ms (15:04:05.000)]]`, and the number of closing brackets.
fn timed(line: &[u8], at: usize) -> (Item, usize) {
    let time = memchr::memrchr_iter(b'(', &line[at..])
        .map(|open| at + open)
        .find(|open| stamp::clock(line, open + 1).is_some());
    let end = line[..time.unwrap_or(line.len())].trim_ascii_end().len().max(at);
    let start = memchr::memrchr(b' ', &line[at..end]).map_or(end, |space| at + space + 1);
    let took = duration(line, start..end);
    let mut item = named(line[..if took.is_some() { start } else { end }].trim_ascii_end(), at);
    (item.took, item.whole) = (took, at..end);
    let after = time.map_or(line.len(), |open| skip_until(line, open, [b')']) + 1);
    (item, skip_while(line, after, |byte| byte == b']').saturating_sub(after))
}

/// `[SINCE_START] [SINCE_PREVIOUS] name`
fn old_step(line: &[u8], at: usize) -> Option<Item> {
    let (_, second) = bracketed(line, at)?;
    let (took, start) = bracketed(line, second)?;
    // Fields follow the name as `key:value`, and a CSV cell may leave its closing quote behind.
    let colon = skip_while(line, start, |byte| !matches!(byte, b':' | b'"'));
    let end = match line.get(colon) {
        Some(b':') => memchr::memrchr(b' ', &line[start..colon]).map_or(colon, |space| start + space),
        _ => colon,
    };
    let end = if has_at(line, start, b"END") { start + 3 } else { end };
    Some(Item { name: start..end, took: Some(took), whole: second..end, ..Item::default() })
}

/// `[1.5s] `, and where the next thing starts.
fn bracketed(line: &[u8], at: usize) -> Option<((Micros, Range<usize>), usize)> {
    let close = skip_until(line, at, [b']']);
    let took = has_at(line, at, b"[").then(|| duration(line, at + 1..close))??;
    Some((took, skip_while(line, close + 1, |byte| byte == b' ')))
}

fn duration(line: &[u8], range: Range<usize>) -> Option<(Micros, Range<usize>)> {
    Some((parse_duration(line.get(range.clone())?)?, range))
}

/// `"NAME" key:value,key:value`, up to the end of `line`.
fn named(line: &[u8], at: usize) -> Item {
    let start = skip_while(line, at, |byte| byte == b'"');
    let end = skip_until(line, start, [b'"']);
    let mut item = Item { name: start..end, whole: start..end, ..Item::default() };
    let mut next = key_from(line, skip_while(line, end, |byte| matches!(byte, b'"' | b' ')));
    while let Some((key, name)) = next {
        next = key_from(line, skip_until(line, name.end, [b',']) + 1);
        let value = name.end + 1..next.as_ref().map_or(line.len(), |(_, next)| next.start - 1);
        match key {
            Key::Url => item.url = value,
            Key::Storage => item.key = value,
            Key::GoType => item.go_type = value,
            Key::Resource => item.resource = value,
            Key::UserAgent => item.user_agent = client_name(line, value),
            Key::Webhook => item.webhook = value,
            Key::Error if !has_at(line, value.start, b"<nil>") => {
                item.error = value.start..line.len();
                break;
            }
            Key::Error | Key::Other => {}
        }
    }
    item
}

/// The first key that stands at `at` or behind a later comma, and where its name is.
#[inline(always)]
fn key_from(line: &[u8], mut at: usize) -> Option<(Key, Range<usize>)> {
    loop {
        let end = skip_until(line, at, [b':', b',']);
        if *line.get(end)? == b':'
            && let Some(key) = Key::named(&line[at..end])
        {
            return Some((key, at..end));
        }
        at = skip_until(line, end, [b',']) + 1;
    }
}

struct Reader<'a> {
    message: &'a Message,
    /// The text if it is UTF-8, which is quicker to check once than for each field.
    valid: &'a str,
    items: &'a [Item],
}

impl Reader<'_> {
    fn trace(&self, root: &Item) -> Supplied {
        let took = |item: &Item| item.took.as_ref().map_or(0, |took| took.0);
        let is_leaf = |index: usize| self.items.get(index + 1).is_none_or(|next| next.parent != Some(index));
        let leaves = || (1..self.items.len()).filter(|index| is_leaf(*index)).map(|index| &self.items[index]);
        let longest = leaves().map(took).max().unwrap_or_default();
        // A nested trace without steps ranks with the steps that it does not show.
        let rank = |item: &&Item| (item.depth + usize::from(!item.is_step), took(item));
        let blamed = leaves().filter(|item| 2 * took(item) >= longest).max_by_key(rank).unwrap_or(root);
        let around = if blamed.is_step { &self.items[blamed.parent.unwrap_or(0)] } else { blamed };
        let own_took = if root.took.is_some() { root } else { self.items.get(1).unwrap_or(root) };
        let fields = vec![
            self.text(root.name.clone()),
            self.took(own_took),
            self.resource(blamed),
            self.object(blamed),
            self.text(root.user_agent.clone()),
            self.text(
                self.items.iter().map(|item| item.webhook.clone()).find(|name| !name.is_empty()).unwrap_or_default(),
            ),
            self.text(if blamed.is_step { blamed.name.clone() } else { 0..0 }),
            self.text(around.name.clone()),
        ];
        let span = fields[1].span.unwrap_or_else(|| self.message.text.span(0..self.message.headline().len()));
        Supplied { schema: super::TRACE, span, fields }
    }

    fn glance(&self, step: &Item) -> Glance<'_> {
        const NAME: usize = 0;
        const TOOK: usize = 1;
        let took = step.took.as_ref().map(|(took, _)| (TOOK, *took as f64, *took as f64));
        Glance { magnitudes: [took, None], text: &self.message.text[step.name.clone()], in_text: 1 << NAME }
    }

    fn step(&self, step: &Item) -> Supplied {
        let around = &self.items[step.parent.unwrap_or(0)];
        let fields = vec![
            self.text(step.name.clone()),
            self.took(step),
            self.text(around.name.clone()),
            self.resource(step),
            self.object(step),
            self.text(self.items[0].user_agent.clone()),
            self.text(around.webhook.clone()),
            self.text(step.error.clone()),
        ];
        Supplied { schema: super::STEP, span: self.message.text.span(step.whole.clone()), fields }
    }

    /// The value from the outermost trace around `item` that has one.
    fn outermost(&self, item: &Item, value: impl Fn(&Item) -> &Range<usize>) -> Option<Range<usize>> {
        let around = std::iter::successors(Some(item), |item| self.items.get(item.parent?));
        around.map(value).filter(|range| !range.is_empty()).last().cloned()
    }

    fn object(&self, item: &Item) -> Field {
        self.text(self.outermost(item, |item| &item.url).or(self.outermost(item, |item| &item.key)).unwrap_or_default())
    }

    fn resource(&self, item: &Item) -> Field {
        let text = &self.message.text;
        // A webhook's trace has `apps/v1, Resource=deployments`; a storage trace `deployments.apps`.
        let stated = self.outermost(item, |item| &item.resource).map(|range| {
            let start = memchr::memrchr(b'=', &text[range.clone()]).map_or(range.start, |at| range.start + at + 1);
            start..skip_until(&text[..range.end], start, [b'.'])
        });
        let from_url = || resource_in_url(text, self.outermost(item, |item| &item.url)?);
        self.text(stated.or_else(from_url).or(self.outermost(item, |item| &item.go_type)).unwrap_or_default())
    }

    fn took(&self, item: &Item) -> Field {
        let field = |(micros, range)| Field::new(Value::Duration(micros), self.message.text.span(range));
        item.took.clone().map(field).unwrap_or_default()
    }

    fn text(&self, range: Range<usize>) -> Field {
        match self.valid.get(range.clone()) {
            Some("") => Field::default(),
            Some(text) => Field::new(text, self.message.text.span(range)),
            None => self.message.field(range, Type::Text),
        }
    }
}

impl Key {
    /// Values are not escaped and may hold commas and colons, so only these keys end one.
    #[rustfmt::skip]
    fn named(name: &[u8]) -> Option<Self> {
        Some(match name {
            b"url" => Self::Url,
            b"key" => Self::Storage,
            b"type" => Self::GoType,
            b"resource" => Self::Resource,
            b"user-agent" => Self::UserAgent,
            b"webhook" => Self::Webhook,
            b"err" => Self::Error,
            b"accept" | b"audit-id" | b"client" | b"protocol" | b"scope" | b"verb" | b"api-group" | b"api-version" | b"name"
            | b"subresource" | b"namespace" | b"group" | b"configuration" | b"operation" | b"UID" | b"resourceVersion" => Self::Other,
            _ => return None,
        })
    }
}
