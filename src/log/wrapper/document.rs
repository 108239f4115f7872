//! JSON that is not one entry a line: what `jq` prints, and the exports of Loki's API, CloudWatch, GKE and Event Hubs.

use std::ops::Range;

use super::{Wrapping, envelope};
use crate::input::dress::{self, Margin, Plain};
use crate::log::json::Json;
use crate::log::stamp;
use crate::log::text::{Text, has_at, physical_lines, skip_while, string_end};

/// The keys under which exports keep their entries.
const LISTS: [&[u8]; 7] = [b"items", b"events", b"logEvents", b"records", b"data", b"result", b"entries"];
const DEEPEST: usize = 6;

/// How many lines of a ticket may come before the fence around a document.
const LONGEST_TITLE: usize = 24;

pub fn is_document(head: &[u8]) -> bool {
    let head = undressed(head);
    let lines: Vec<_> = physical_lines(&head).take(LONGEST_TITLE).collect();
    // A paste may start with a title, or with the command that printed it.
    let may_open = |index: &usize| *index < 3 || has_at(&head, lines[index - 1].start, b"```");
    let Some(root) = (0..lines.len()).filter(may_open).find_map(|index| root_at(&head, lines[index].start)) else {
        return false;
    };
    // An object on one line is read as a line, and so is one that was wrapped between the words of a string.
    let text = &head[root.range.clone()];
    let is_line = match memchr::memchr(b'\n', text) {
        None => root.first_byte() == b'{' && is_entry(&root),
        Some(end) => strings(text).any(|string| string.contains(&end)),
    };
    let mut found = false;
    if !is_line {
        walk(&head, &root, &Wrapping::default(), 0, &mut |_, _| found = true);
    }
    found
}

/// Gives each entry, with what the document around it says of it. Whatever holds none is given as lines.
pub fn entries<'a>(bytes: &'a [u8], emit: &mut dyn FnMut(Text<'a>, Wrapping)) {
    let (source, mut at) = (undressed(bytes), 0);
    while at < source.len() {
        let root = root_at(&source, at);
        let mut found = false;
        for root in root.iter() {
            walk(&source, root, &Wrapping::default(), 0, &mut |text, wrapping| {
                found = true;
                emit(text, wrapping);
            });
        }
        let mut end = root.map_or(at, |root| root.range.end);
        if !found {
            end = (skip_while(&source, end, |byte| byte != b'\n') + 1).min(source.len());
            for line in physical_lines(&source[at..end]) {
                emit(source.part(at + line.start..at + line.end), Wrapping::default());
            }
        }
        at = end;
    }
}

fn undressed(bytes: &[u8]) -> Text<'_> {
    let whole = Text::borrowed(bytes, 0..bytes.len());
    if !dress::is_marked(bytes) {
        return whole;
    }
    let (plain, mut text) = (Plain::of(bytes, &Margin::default()), Text::with_capacity(bytes.len()));
    plain.stretches().for_each(|(stretch, written)| text.replace(&whole, written, &plain.bytes[stretch]));
    text
}

/// An entry as its program wrote it, with no space between its tokens.
fn compact<'a>(source: &Text<'a>, entry: Range<usize>) -> Text<'a> {
    let written = &source[entry.clone()];
    if !written.contains(&b'\n') {
        return source.part(entry);
    }
    let (mut text, mut copied) = (Text::with_capacity(written.len()), 0);
    for string in strings(written).chain(std::iter::once(written.len()..written.len())) {
        let signs = (copied..string.start).filter(|at| !written[*at].is_ascii_whitespace());
        signs.for_each(|at| text.replace(source, entry.start + at, &written[at..=at]));
        text.copy(source, entry.start + string.start..entry.start + string.end);
        copied = string.end;
    }
    text
}

fn strings(json: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end + memchr::memchr(b'"', &json[end..])?;
        end = string_end(json, start).unwrap_or(json.len());
        Some(start..end)
    })
}

fn root_at(bytes: &[u8], at: usize) -> Option<Json<'_>> {
    let at = if has_at(bytes, at, b"\xef\xbb\xbf") { at + 3 } else { at };
    let start = skip_while(bytes, at, |byte| matches!(byte, b' ' | b'\t'));
    let first = *bytes.get(skip_while(bytes, start + 1, |byte| byte.is_ascii_whitespace()))?;
    matches!((bytes[start], first), (b'{', b'"') | (b'[', b'{')).then(|| Json::next(bytes, start))?
}

fn is_entry(object: &Json) -> bool {
    envelope::is_envelope(object)
        || object.entries().any(|(key, _)| matches!(key.raw(), b"msg" | b"auditID"))
        || object.get("level").and(object.get("message")).is_some()
}

fn walk<'a>(source: &Text<'a>, value: &Json, outer: &Wrapping, depth: usize, emit: &mut dyn FnMut(Text<'a>, Wrapping)) {
    if depth > DEEPEST {
        return;
    }
    for item in value.items().filter(|item| item.first_byte() == b'{') {
        walk(source, &item, outer, depth + 1, emit);
    }
    if value.first_byte() != b'{' {
        return;
    }
    if is_entry(value) {
        return emit(compact(source, value.range.clone()), outer.clone());
    }
    let mut wrapping = outer.clone();
    value.get("logStream").iter().for_each(|name| wrapping.stream.add(name.raw()));
    value.get("stream").iter().for_each(|labels| envelope::add_labels(labels, &mut wrapping));
    for (key, inner) in value.entries() {
        if LISTS.contains(&key.raw()) {
            walk(source, &inner, &wrapping, depth + 1, emit);
        }
        for pair in inner.items().filter(|_| key.raw() == b"values") {
            let mut halves = pair.items();
            if let (Some(time), Some(line)) = (halves.next().and_then(|time| stamp::any(time.raw())), halves.next()) {
                let text = envelope::contents(source, &line);
                emit(text, Wrapping { stamp: Some(time), ..wrapping.clone() });
            }
        }
    }
}
