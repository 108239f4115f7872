//! What terminals and spreadsheets do to a line.

use crate::log::format::{Header, trace};
use crate::log::text::{Text, skip_while};

const ESCAPE: u8 = 0x1b;

/// Removes terminal control sequences.
pub fn strip_colour(text: &mut Text) {
    if memchr::memchr(ESCAPE, text).is_none() {
        return;
    }
    let mut clean = Text::with_capacity(text.len());
    let mut at = 0;
    while let Some(found) = memchr::memchr(ESCAPE, &text[at..]) {
        clean.copy(text, at..at + found);
        at += found + 1;
        if matches!(text.get(at), Some(b'[' | b'(')) {
            at = (skip_while(text, at + 1, |byte| (0x20..0x40).contains(&byte)) + 1).min(text.len());
        }
    }
    clean.copy(text, at..text.len());
    *text = clean;
}

/// Replaces a CSV row by its longest quoted cell, if that is a log line.
pub fn open_cell(text: &mut Text) -> bool {
    let is_separator = |byte: Option<&u8>| matches!(byte, None | Some(b',' | b';' | b'\t'));
    let mut longest = 0..0;
    let mut quotes = memchr::memchr_iter(b'"', text).peekable();
    while let Some(open) = quotes.next() {
        // A cell with a line break in it is still open at the end of its first line.
        let close = loop {
            match quotes.next() {
                Some(quote) if quotes.next_if_eq(&(quote + 1)).is_some() => {}
                close => break close.unwrap_or(text.len()),
            }
        };
        if !is_separator(open.checked_sub(1).map(|before| &text[before])) || !is_separator(text.get(close + 1)) {
            return false;
        }
        longest = std::cmp::max_by_key(longest, open + 1..close, |cell| cell.len());
    }
    let cell = &text[longest.clone()];
    if !cell.contains(&b'"') && Header::at(cell, 0).is_none() && trace::tag(cell).is_none() {
        return false;
    }
    let mut inner = Text::with_capacity(cell.len());
    let mut at = longest.start;
    while let Some(quote) = memchr::memchr(b'"', &text[at..longest.end]) {
        inner.copy(text, at..at + quote + 1);
        at = (at + quote + 2).min(longest.end);
    }
    inner.copy(text, at..longest.end);
    *text = inner;
    true
}
