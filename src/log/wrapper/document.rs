//! Exports that are one JSON document of many entries: Loki's API, CloudWatch, GKE and Event Hubs.

use super::{Wrapping, envelope};
use crate::log::json::Json;
use crate::log::stamp;
use crate::log::text::{Text, has_at, skip_while};

/// The keys under which exports keep their entries.
const LISTS: [&[u8]; 6] = [b"events", b"logEvents", b"records", b"data", b"result", b"entries"];
const DEEPEST: usize = 6;

pub fn is_document(head: &[u8]) -> bool {
    let Some(root) = Json::next(head, start(head)) else { return false };
    let mut found = false;
    // An object on one line is read as a line; only lists, and objects spread over lines, need this.
    let is_line =
        root.first_byte() == b'{' && envelope::is_envelope(&root) && !head[root.range.clone()].contains(&b'\n');
    if !is_line && matches!(root.first_byte(), b'{' | b'[') {
        walk(head, &root, &Wrapping::default(), 0, &mut |_, _| found = true);
    }
    found
}

/// Gives each entry, with what the document around it says of it.
pub fn entries<'a>(bytes: &'a [u8], emit: &mut dyn FnMut(Text<'a>, Wrapping)) {
    let mut at = start(bytes);
    while at < bytes.len() {
        let root = Json::next(bytes, at);
        root.iter().for_each(|root| walk(bytes, root, &Wrapping::default(), 0, emit));
        at = root.map_or_else(|| skip_while(bytes, at, |byte| !matches!(byte, b'}' | b']')) + 1, |root| root.range.end);
    }
}

fn start(bytes: &[u8]) -> usize {
    if has_at(bytes, 0, b"\xef\xbb\xbf") { 3 } else { 0 }
}

fn walk<'a>(
    bytes: &'a [u8],
    value: &Json<'a>,
    outer: &Wrapping,
    depth: usize,
    emit: &mut dyn FnMut(Text<'a>, Wrapping),
) {
    if depth > DEEPEST {
        return;
    }
    for item in value.items().filter(|item| item.first_byte() == b'{') {
        walk(bytes, &item, outer, depth + 1, emit);
    }
    if value.first_byte() != b'{' {
        return;
    }
    let is_record = || depth > 0 && ["msg", "auditID"].iter().any(|key| value.get(key).is_some());
    if envelope::is_envelope(value) || is_record() {
        return emit(Text::borrowed(bytes, value.range.clone()), outer.clone());
    }
    let mut wrapping = outer.clone();
    value.get("logStream").iter().for_each(|name| wrapping.add_name(name.raw()));
    value.get("stream").iter().for_each(|labels| envelope::add_labels(labels, &mut wrapping));
    for (key, inner) in value.entries() {
        if LISTS.contains(&key.raw()) {
            walk(bytes, &inner, &wrapping, depth + 1, emit);
        }
        for pair in inner.items().filter(|_| key.raw() == b"values") {
            let mut halves = pair.items();
            if let (Some(time), Some(line)) = (halves.next().and_then(|time| stamp::any(time.raw())), halves.next()) {
                let text = envelope::contents(&Text::borrowed(bytes, 0..bytes.len()), &line);
                emit(text, Wrapping { stamp: Some(time), ..wrapping.clone() });
            }
        }
    }
}
