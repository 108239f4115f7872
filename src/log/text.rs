//! Bytes that remember where in the chunk each of them came from.

use std::borrow::Cow;
use std::ops::{Deref, Range};

use super::search::skip_until;
use crate::fact::Span;

/// A piece of a chunk, or text that was decoded and joined from several pieces.
#[derive(Clone, Debug, Default)]
pub struct Text<'a> {
    bytes: Cow<'a, [u8]>,
    origins: Origins,
}

/// Where in the chunk each byte of a text came from.
#[derive(Clone, Debug, Default)]
pub struct Origins {
    /// The chunk offset of the first byte.
    start: u32,
    /// Each later place where the text jumps in the chunk: an offset in the text, and its chunk offset.
    jumps: Vec<(u32, u32)>,
}

/// How much quoting to undo.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unquoting {
    /// One level, for a wrapper whose payload has quoting of its own.
    Once,
    /// Every level, since errors quote errors.
    Fully,
    /// Every level, with escaped line breaks turned into spaces.
    OntoOneLine,
}

impl<'a> Text<'a> {
    pub fn borrowed(chunk: &'a [u8], range: Range<usize>) -> Self {
        Self { origins: Origins { start: range.start as u32, jumps: Vec::new() }, bytes: Cow::Borrowed(&chunk[range]) }
    }

    pub fn with_capacity(capacity: usize) -> Self {
        Self { bytes: Cow::Owned(Vec::with_capacity(capacity)), origins: Origins::default() }
    }

    /// Makes room to append, and for as much again, since a record that has a second line often has a third.
    pub fn reserve(&mut self, more: usize) {
        if let Cow::Borrowed(bytes) = self.bytes {
            let mut owned = Vec::with_capacity(2 * (bytes.len() + more));
            owned.extend_from_slice(bytes);
            self.bytes = Cow::Owned(owned);
        }
    }

    /// Drops everything outside `range`.
    pub fn keep(&mut self, range: Range<usize>) {
        if let Cow::Borrowed(bytes) = self.bytes {
            self.origins.start += range.start as u32;
            self.bytes = Cow::Borrowed(&bytes[range]);
        } else if range.start == 0 {
            self.bytes.to_mut().truncate(range.end);
            self.origins.jumps.retain(|jump| (jump.0 as usize) < range.end);
        } else {
            let mut kept = Self::with_capacity(range.len());
            kept.copy(self, range);
            *self = kept;
        }
    }

    pub fn part(&self, range: Range<usize>) -> Self {
        if matches!(self.bytes, Cow::Borrowed(_)) {
            let mut part = self.clone();
            part.keep(range);
            return part;
        }
        let mut part = Self::with_capacity(range.len());
        part.copy(self, range);
        part
    }

    pub fn skip(&mut self, count: usize) {
        self.keep(count.min(self.len())..self.len());
    }

    pub fn span(&self, range: Range<usize>) -> Span {
        self.origins.span(range)
    }

    pub fn origins(&self) -> &Origins {
        &self.origins
    }

    #[inline]
    fn push_at(&mut self, bytes: &[u8], origin: u32) {
        let (from, last) = self.origins.jump(self.origins.jumps.len());
        if self.is_empty() {
            self.origins.start = origin;
        } else if last + (self.len() as u32 - from) != origin && !bytes.is_empty() {
            self.origins.jumps.push((self.len() as u32, origin));
        }
        self.bytes.to_mut().extend_from_slice(bytes);
    }

    /// Appends bytes that stand for what `source` has at `at`.
    pub fn replace(&mut self, source: &Text, at: usize, bytes: &[u8]) {
        self.push_at(bytes, source.origins.of(at));
    }

    /// Appends bytes that are not in the input, such as a separator.
    pub fn push(&mut self, bytes: &[u8]) {
        self.bytes.to_mut().extend_from_slice(bytes);
    }

    pub fn copy(&mut self, source: &Text, range: Range<usize>) {
        if source.origins.jumps.is_empty() && !range.is_empty() {
            return self.push_at(&source[range.clone()], source.origins.start + range.start as u32);
        }
        let mut passed = source.origins.jumps.partition_point(|jump| jump.0 as usize <= range.start);
        let mut at = range.start;
        while at < range.end {
            let (from, origin) = source.origins.jump(passed);
            let end = source.origins.jumps.get(passed).map_or(range.end, |next| range.end.min(next.0 as usize));
            self.push_at(&source[at..end], origin + (at as u32 - from));
            (at, passed) = (end, passed + 1);
        }
    }

    /// Appends `source[range]` with Go and JSON escapes undone.
    ///
    /// Unless it is `Once`, a real line break and its indentation become one space, so that a log
    /// reads the same with and without its newlines.
    pub fn unquote(&mut self, source: &Text, range: Range<usize>, unquoting: Unquoting) {
        let mut at = range.start;
        while let Some(found) = memchr::memchr2(b'\\', b'\n', &source[at..range.end]) {
            self.copy(source, at..at + found);
            at += found;
            let rest = &source[at..range.end];
            let mut buffer = [0; 4];
            let (length, decoded) = match (rest[0], unquoting) {
                (b'\n', Unquoting::Once) => (1, b"\n".as_slice()),
                (b'\n', _) => (rest.len() - rest.trim_ascii_start().len(), b" ".as_slice()),
                _ => escape(rest, unquoting, &mut buffer),
            };
            at += length;
            self.replace(source, at - decoded.len().clamp(1, length), decoded);
        }
        self.copy(source, at..range.end);
    }
}

impl Origins {
    pub fn span(&self, range: Range<usize>) -> Span {
        let start = self.of(range.start);
        let end = if range.is_empty() { start } else { self.of(range.end - 1) + 1 };
        // Decoding can reorder the parts of a record.
        Span { file: 0, start, end: if end < start { start + 1 } else { end } }
    }

    fn of(&self, at: usize) -> u32 {
        if self.jumps.is_empty() {
            return self.start + at as u32;
        }
        let (from, origin) = self.jump(self.jumps.partition_point(|jump| jump.0 as usize <= at));
        origin + (at as u32 - from)
    }

    /// The start of the run that follows `passed` jumps.
    fn jump(&self, passed: usize) -> (u32, u32) {
        passed.checked_sub(1).map_or((0, self.start), |index| self.jumps[index])
    }
}

/// Decodes the escape that `text` starts with: its length, and the bytes that it stands for.
fn escape<'b>(text: &[u8], unquoting: Unquoting, buffer: &'b mut [u8; 4]) -> (usize, &'b [u8]) {
    let run = if unquoting == Unquoting::Once { 1 } else { text.iter().take_while(|byte| **byte == b'\\').count() };
    let hex = |at: usize, digits: usize| {
        text.get(at..at + digits)?.iter().try_fold(0, |sum, digit| Some(sum << 4 | char::from(*digit).to_digit(16)?))
    };
    let (length, code) = match text.get(run) {
        Some(b'n' | b'r') if unquoting == Unquoting::OntoOneLine => (1, Some(b' '.into())),
        Some(b'n') => (1, Some(b'\n'.into())),
        Some(b'r') => (1, Some(b'\r'.into())),
        Some(b't') => (1, Some(b'\t'.into())),
        Some(b'a') => (1, Some(7)),
        Some(b'b') => (1, Some(8)),
        Some(b'v') => (1, Some(11)),
        Some(b'f') => (1, Some(12)),
        Some(byte @ (b'"' | b'\\' | b'/' | b'\'')) => (1, Some((*byte).into())),
        Some(b'x') => (3, hex(run + 1, 2)),
        Some(b'U') => (9, hex(run + 1, 8)),
        Some(b'u') => match (hex(run + 1, 4), hex(2 * run + 6, 4)) {
            (Some(high @ 0xd800..0xdc00), Some(low @ 0xdc00..0xe000)) => {
                (run + 10, Some(0x10000 + ((high - 0xd800) << 10) + (low - 0xdc00)))
            }
            (code, _) => (5, code),
        },
        _ => (0, None),
    };
    match code.and_then(char::from_u32) {
        Some(decoded) => (run + length, decoded.encode_utf8(buffer).as_bytes()),
        None => (run, b"\\"),
    }
}

impl Deref for Text<'_> {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.bytes
    }
}

/// The offset just past the string whose opening quote is at `open`, if it is closed.
pub fn string_end(bytes: &[u8], open: usize) -> Option<usize> {
    let mut at = open + 1;
    loop {
        at = skip_until(bytes, at, [b'"', b'\\']);
        if *bytes.get(at)? == b'"' {
            return Some(at + 1);
        }
        at += 2;
    }
}

/// The first offset from `from` on whose byte fails `test`, or the length.
pub fn skip_while(bytes: &[u8], from: usize, test: impl Fn(u8) -> bool) -> usize {
    let mut at = from.min(bytes.len());
    while at < bytes.len() && test(bytes[at]) {
        at += 1;
    }
    at
}

/// Each line, without its line ending. Of a long run of blank ones, only the first few.
pub fn physical_lines(bytes: &[u8]) -> impl Iterator<Item = Range<usize>> {
    /// More than it takes to end any record.
    const MOST_BLANK: usize = 32;
    let (mut start, mut blank) = (0, 0);
    std::iter::from_fn(move || {
        if blank >= MOST_BLANK {
            let text = skip_while(bytes, start, |byte| byte.is_ascii_whitespace());
            start += memchr::memrchr(b'\n', bytes.get(start..text)?).map_or(0, |newline| newline + 1);
        }
        let rest = bytes.get(start..).filter(|rest| !rest.is_empty())?;
        let (line, from) = (&rest[..memchr::memchr(b'\n', rest).unwrap_or(rest.len())], start);
        start += line.len() + 1;
        blank = if line.iter().all(u8::is_ascii_whitespace) { blank + 1 } else { 0 };
        Some(from..from + line.len() - line.iter().rev().take_while(|byte| **byte == b'\r').count())
    })
}

pub fn has_at(bytes: &[u8], at: usize, expected: &[u8]) -> bool {
    bytes.get(at..).is_some_and(|rest| rest.starts_with(expected))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn unquoted(source: &str, unquoting: Unquoting) -> Text<'static> {
        let mut text = Text::default();
        text.unquote(&Text::borrowed(source.as_bytes(), 0..source.len()), 0..source.len(), unquoting);
        text
    }

    #[test]
    fn undoes_one_level_or_all() {
        let source = r#"a \\\"b\\\" \u00e9\x41\ud83d\ude00\n\q"#;
        assert_eq!(&*unquoted(source, Unquoting::Once), "a \\\"b\\\" éA😀\n\\q".as_bytes());
        assert_eq!(&*unquoted(source, Unquoting::OntoOneLine), "a \"b\" éA😀 \\q".as_bytes());
    }

    #[test]
    fn a_run_of_blank_lines_is_cut_short_and_the_next_line_keeps_its_indent() {
        let text = format!("a\r\n{}  b\n", "\n \r\n".repeat(5000));
        let lines: Vec<_> = physical_lines(text.as_bytes()).map(|line| &text[line]).collect();
        assert_eq!((lines.len(), lines[0], lines[33]), (34, "a", "  b"));
    }

    #[test]
    fn spans_point_into_the_source() {
        let source = r#"say \"one\"\ttwo"#;
        let span = unquoted(source, Unquoting::Fully).span(5..13);
        assert_eq!(&source[span.start as usize..span.end as usize], r#"one\"\ttwo"#);
    }
}
