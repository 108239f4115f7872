//! What terminals, web pages and spreadsheets do to a line.

use crate::log::format::{Header, trace};
use crate::log::text::{Text, skip_while};

/// How a colour code starts: as it is, and as a pager and rsyslog print it.
const ESCAPES: [&str; 3] = ["\x1b", "^[", "#033"];
const SUBSTITUTES: [(&str, &str); 12] = [
    ("\u{a0}", " "),
    ("“", "\""),
    ("”", "\""),
    ("‘", "'"),
    ("’", "'"),
    ("–", "-"),
    ("&quot;", "\""),
    ("&#34;", "\""),
    ("&#39;", "'"),
    ("&lt;", "<"),
    ("&gt;", ">"),
    ("&amp;", "&"),
];

/// Whether `repair` could change anything, short of the damage that is spelled in ASCII.
pub fn may_be_damaged(bytes: &[u8]) -> bool {
    memchr::memchr3(0x1b, 0xc2, 0xe2, bytes).is_some()
}

/// Whether the text has HTML entities or printed colour codes. Too slow to ask of every line.
pub fn has_spelled_damage(bytes: &[u8]) -> bool {
    ["&quot;", "&#34;", "^[[", "#033["].iter().any(|sign| memchr::memmem::find(bytes, sign.as_bytes()).is_some())
}

/// Removes colour codes, and undoes typographic quotes and dashes, no-break spaces and HTML entities.
pub fn repair(text: &mut Text) {
    let mut clean = Text::default();
    let (mut copied, mut at) = (0, 0);
    while at < text.len() {
        let Some((length, replacement)) =
            matches!(text[at], 0x1b | 0xc2 | 0xe2 | b'^' | b'#' | b'&').then(|| damage(&text[at..])).flatten()
        else {
            at += 1;
            continue;
        };
        clean.copy(text, copied..at);
        clean.replace(text, at, replacement.as_bytes());
        at += length;
        copied = at;
    }
    if copied > 0 {
        clean.copy(text, copied..text.len());
        *text = clean;
    }
}

/// The length of the damage that `text` starts with, and what it stands for.
fn damage(text: &[u8]) -> Option<(usize, &'static str)> {
    let mut codes = ESCAPES.iter().filter_map(|escape| text.strip_prefix(escape.as_bytes()));
    if let Some(code) = codes.find(|code| matches!(code.first(), Some(b'[' | b'('))) {
        let end = skip_while(code, 1, |byte| (0x20..0x40).contains(&byte)) + 1;
        return Some((text.len() - code.len() + end.min(code.len()), ""));
    }
    let substitute = SUBSTITUTES.iter().find(|(written, _)| text.starts_with(written.as_bytes()));
    substitute.map(|(written, meant)| (written.len(), *meant))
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
