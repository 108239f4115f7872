//! Takes off what a terminal, a CI job, a mail or a web page put on pasted lines: colours, a margin and no-break spaces.

use std::ops::Range;

const NO_BREAK_SPACE: &[u8] = "\u{a0}".as_bytes();
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// The indentation and quotation marks that every line of a text starts with.
#[derive(Clone, Debug, Default)]
pub struct Margin {
    marks: Vec<u8>,
    /// Each line starts with its time instead, as in the log of a CI job.
    pub is_stamped: bool,
}

/// A text without its dress. It has the same lines.
#[derive(Clone, Debug, Default)]
pub struct Plain {
    pub bytes: Vec<u8>,
    pub sources: Sources,
}

/// Where each stretch of a plain text starts, and what it was as written.
#[derive(Clone, Debug, Default)]
pub struct Sources(Vec<(usize, Range<usize>)>);

impl Margin {
    pub fn of(text: &[u8]) -> Self {
        let mut shared: Option<&[u8]> = None;
        for line in text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text).split(|byte| *byte == b'\n') {
            let own = margin_of(line.trim_ascii_end());
            if own.len() == line.trim_ascii_end().len() {
                continue;
            }
            let length = own.iter().zip(shared.unwrap_or(own)).take_while(|(own, shared)| own == shared).count();
            if length == 0 {
                return Self::default();
            }
            shared = Some(&own[..length]);
        }
        Self { marks: shared.unwrap_or_default().to_vec(), is_stamped: false }
    }

    /// The margin of a text that has a time before every line. The last may be cut off inside it.
    pub fn of_stamps(text: &[u8]) -> Option<Self> {
        let text = text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text);
        let is_stamped = |line: &[u8]| stamp_length(line) > 0 || line.trim_ascii().is_empty() || !line.ends_with(b"\n");
        (stamp_length(text) > 0 && text.split_inclusive(|byte| *byte == b'\n').all(is_stamped))
            .then_some(Self { marks: Vec::new(), is_stamped: true })
    }

    pub fn is_empty(&self) -> bool {
        self.marks.is_empty() && !self.is_stamped
    }

    pub fn is_spaces(&self) -> bool {
        self.marks.iter().all(|byte| *byte == b' ') && !self.is_stamped
    }

    /// How much of the line is margin. A reply quotes only some of its lines, so their marks count wherever they are.
    fn width_in(&self, line: &[u8]) -> usize {
        if self.is_stamped {
            return stamp_length(line);
        }
        let mut at = line.iter().zip(&self.marks).take_while(|(own, shared)| own == shared).count();
        while let [b'>', next @ (b' ' | b'>' | b'\r' | b'\n'), ..] = &line[at..] {
            at += 1 + usize::from(*next == b' ');
        }
        at
    }
}

impl Plain {
    pub fn of(text: &[u8], margin: &Margin) -> Self {
        let (mut plain, mut start) = (Self::default(), 0);
        for end in memchr::memchr_iter(b'\n', text).map(|newline| newline + 1).chain([text.len()]) {
            let line = &text[start..end];
            let mark = if start == 0 && line.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
            let mut at = mark + margin.width_in(&line[mark..]);
            while let Some(found) = memchr::memchr2(0x1b, NO_BREAK_SPACE[0], &line[at..]).map(|found| at + found) {
                plain.push(&line[at..found], start + at..start + found);
                let (length, meant) = match colour_length(&line[found..]) {
                    0 if line[found..].starts_with(NO_BREAK_SPACE) => (NO_BREAK_SPACE.len(), b" ".as_slice()),
                    0 => (1, &line[found..=found]),
                    length => (length, b"".as_slice()),
                };
                at = found + length;
                plain.push(meant, start + found..start + at);
            }
            plain.push(&line[at..], start + at..start + line.len());
            start = end;
        }
        plain
    }

    /// Each stretch, with where it starts as written.
    pub fn stretches(&self) -> impl Iterator<Item = (Range<usize>, usize)> {
        let ends = self.sources.0.iter().skip(1).map(|(start, _)| *start).chain([self.bytes.len()]);
        self.sources.0.iter().zip(ends).map(|((start, written), end)| (*start..end, written.start))
    }

    fn push(&mut self, bytes: &[u8], written: Range<usize>) {
        match self.sources.0.last_mut() {
            _ if bytes.is_empty() => {}
            Some((start, last)) if last.end == written.start && last.len() == self.bytes.len() - *start => {
                last.end = written.end;
            }
            _ => self.sources.0.push((self.bytes.len(), written)),
        }
        self.bytes.extend_from_slice(bytes);
    }
}

impl Sources {
    /// Leaves out any dress at either end.
    pub fn written(&self, range: Range<usize>) -> Range<usize> {
        let place = |at: usize, passed: usize| {
            let Some((start, written)) = passed.checked_sub(1).map(|index| &self.0[index]) else { return 0 };
            // A no-break space ends its stretch, and is longer than what stands for it.
            let is_end = self.0.get(passed).is_some_and(|(next, _)| *next == at);
            if is_end { written.end } else { written.end.min(written.start + at - start) }
        };
        let end = place(range.end, self.0.partition_point(|(start, _)| *start < range.end));
        if range.is_empty() {
            return end..end;
        }
        place(range.start, self.0.partition_point(|(start, _)| *start <= range.start))..end
    }
}

/// Whether a text has colours or quoted lines.
pub fn is_marked(text: &[u8]) -> bool {
    memchr::memchr(0x1b, text).is_some() || text.starts_with(b">") || memchr::memmem::find(text, b"\n>").is_some()
}

/// The indentation and quotation marks that a line starts with.
pub fn margin_of(line: &[u8]) -> &[u8] {
    &line[..line.iter().take_while(|byte| matches!(byte, b' ' | b'\t' | b'>')).count()]
}

/// The length of `2026-01-05T10:00:00.1234567Z ` at the start of a line, or of Jenkins's `[…Z] `, or else 0.
fn stamp_length(line: &[u8]) -> usize {
    const LONGEST: usize = "[2026-01-05T10:00:00.123456789+01:00]".len();
    let end = line.iter().take(LONGEST).take_while(|byte| !byte.is_ascii_whitespace()).count();
    let word = str::from_utf8(&line[..end]).unwrap_or_default();
    let time = word.strip_prefix('[').and_then(|inner| inner.strip_suffix(']')).unwrap_or(word);
    let is_time = time.starts_with(|first: char| first.is_ascii_digit()) && time.parse::<jiff::Timestamp>().is_ok();
    if is_time { end + usize::from(line.get(end) == Some(&b' ')) } else { 0 }
}

/// The length of the terminal's code that `text` starts with, or 0.
pub fn colour_length(text: &[u8]) -> usize {
    let [0x1b, b'[' | b'(', code @ ..] = text else { return 0 };
    let parameters = code.iter().take_while(|byte| (0x20..0x40).contains(*byte)).count();
    if code.get(parameters).is_some_and(u8::is_ascii_alphabetic) { parameters + 3 } else { 0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_word_is_found_where_it_was_written() {
        let text = "\u{feff}\t> \x1b[36mkey\x1b(B\x1b[m:\u{a0}é\r\n\t>\r\n\t> >   \x1b[1mnext\x1b[0m\n";
        let plain = Plain::of(text.as_bytes(), &Margin::of(text.as_bytes()));
        let shown = str::from_utf8(&plain.bytes).unwrap();
        assert_eq!(shown, "key: é\r\n\r\n  next\n");
        for (word, written) in [("key", "key"), (": ", ":\u{a0}"), ("é", "é"), ("next", "next")] {
            let at = shown.find(word).unwrap();
            assert_eq!(&text[plain.sources.written(at..at + word.len())], written);
        }
    }
}
