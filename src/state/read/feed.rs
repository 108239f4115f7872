//! A window on an input, so that state of any size is read an object at a time.

use std::io::{self, Read};
use std::sync::Arc;

use crate::input::Encoding;
use crate::input::dress::{self, Margin, Plain};
use crate::log::{Cursor, Extent};
use crate::state::passage::Passage;

/// etcd stores no object above 1.5 MiB, and indentation multiplies that by less than ten.
pub const LONGEST_PASSAGE: usize = 16 << 20;
const STEP: u64 = 256 << 10;

pub struct Feed<'r> {
    reader: &'r mut (dyn Read + Send),
    pub path: Arc<str>,
    encoding: Encoding,
    buffer: Vec<u8>,
    /// Where the bytes that are not yet taken start, in the buffer and in the file.
    start: usize,
    pub cursor: Cursor,
    pub fetched: u64,
    margin: Margin,
    /// Whether anything that was fetched has colours, a margin or no-break spaces.
    is_dressed: bool,
    plain_head: Vec<u8>,
    uses_carriage_returns: bool,
    has_ended: bool,
    pub failure: Option<io::Error>,
}

impl<'r> Feed<'r> {
    pub fn new(reader: &'r mut (dyn Read + Send), path: &str, encoding: Encoding) -> Self {
        let (buffer, cursor) = (Vec::new(), Cursor::default());
        Self {
            reader,
            path: path.into(),
            encoding,
            buffer,
            start: 0,
            cursor,
            fetched: 0,
            margin: Margin::default(),
            is_dressed: false,
            plain_head: Vec::new(),
            uses_carriage_returns: false,
            has_ended: false,
            failure: None,
        }
    }

    /// At least `length` bytes, unless the input ends first.
    pub fn peek(&mut self, length: usize) -> &[u8] {
        while self.buffer.len() - self.start < length && !self.has_ended {
            self.buffer.drain(..std::mem::take(&mut self.start));
            let before = self.buffer.len();
            self.failure = self.reader.take(STEP).read_to_end(&mut self.buffer).err();
            self.uses_carriage_returns |= self.fetched == 0 && !self.buffer.contains(&b'\n');
            if self.uses_carriage_returns {
                self.buffer[before..].iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
            }
            if self.fetched == 0 {
                self.margin = Margin::of(&self.buffer);
            }
            self.is_dressed = self.is_dressed || is_dressed(&self.buffer[before.saturating_sub(1)..], &self.margin);
            let count = (self.buffer.len() - before) as u64;
            (self.fetched, self.has_ended) = (self.fetched + count, count < STEP);
        }
        &self.buffer[self.start..]
    }

    /// The line that starts `from` bytes ahead, with its ending. Empty at the end of the input, or of the longest passage.
    pub fn line(&mut self, from: usize) -> &[u8] {
        let mut searched = from;
        let end = loop {
            let ahead = self.peek(searched + 1);
            match ahead.get(searched..).filter(|rest| !rest.is_empty() && searched < LONGEST_PASSAGE) {
                None => break searched.min(ahead.len()),
                Some(rest) => match memchr::memchr(b'\n', rest) {
                    Some(at) => break searched + at + 1,
                    None => searched = ahead.len(),
                },
            }
        };
        self.buffer.get(self.start + from..self.start + end).unwrap_or_default()
    }

    /// Enough of what starts `from` bytes ahead to tell what it is.
    pub fn head(&mut self, from: usize) -> &[u8] {
        const LENGTH: usize = 2 << 10;
        let end = self.peek(from + LENGTH).len().min(from + LENGTH);
        let head = self.buffer.get(self.start + from..self.start + end).unwrap_or_default();
        if !self.is_dressed || head.is_empty() || !is_dressed(head, &self.margin) {
            return head;
        }
        // A last line that is all dress must not look like the end of the input.
        self.plain_head = Some(Plain::of(head, &self.margin).bytes).filter(|it| !it.is_empty()).unwrap_or(vec![b'\n']);
        &self.plain_head
    }

    /// Overwrites the colour, quotation mark or no-break space that starts `from` bytes ahead. Tells whether one did.
    pub fn blank_dress(&mut self, from: usize) -> bool {
        const LONGEST_COLOUR: usize = 64;
        let length = match self.peek(from + LONGEST_COLOUR).get(from..).unwrap_or_default() {
            [b'>', ..] => 1,
            [0xc2, 0xa0, ..] => 2,
            rest => dress::colour_length(rest),
        };
        self.buffer.iter_mut().skip(self.start + from).take(length).for_each(|byte| *byte = b' ');
        length > 0
    }

    pub fn skip_prefix(&mut self, prefix: &str) {
        if self.peek(prefix.len()).starts_with(prefix.as_bytes()) {
            self.skip(prefix.len());
        }
    }

    pub fn skip(&mut self, length: usize) {
        let end = (self.start + length).min(self.buffer.len());
        self.cursor = self.cursor.after(Extent::of(&self.buffer[self.start..end], self.encoding));
        self.start = end;
    }

    pub fn skip_line(&mut self) {
        let length = self.line(0).len();
        self.skip(length);
    }

    /// Tells whether there were any.
    pub fn skip_blank_lines(&mut self) -> bool {
        let before = self.cursor;
        while self.head(0).split_inclusive(|byte| *byte == b'\n').next().is_some_and(|it| it.trim_ascii().is_empty()) {
            self.skip_line();
        }
        self.cursor != before
    }

    pub fn take(&mut self, length: usize) -> Passage {
        let bytes = &self.buffer[self.start..(self.start + length).min(self.buffer.len())];
        let passage = Passage::new(Arc::clone(&self.path), self.encoding, self.cursor, bytes);
        self.skip(length);
        passage
    }

    /// Takes the next line, and each further one for which `goes_on` holds, given the text from its start.
    pub fn take_lines(&mut self, mut goes_on: impl FnMut(&[u8]) -> bool) -> Passage {
        let mut length = self.line(0).len();
        while let next @ 1.. = self.line(length).len()
            && goes_on(self.head(length))
        {
            length += next;
        }
        let lines = &self.buffer[self.start..self.start + length];
        let plain = (self.is_dressed && is_dressed(lines, &self.margin)).then(|| Plain::of(lines, &self.margin));
        let passage = self.take(length);
        match plain {
            Some(plain) => passage.undressed(plain),
            None => passage,
        }
    }
}

fn is_dressed(text: &[u8], margin: &Margin) -> bool {
    !margin.is_empty() || dress::is_marked(text) || memchr::memchr(0xa0, text).is_some()
}

/// The first line of `text`, without its ending. Empty if it is not UTF-8.
pub fn first_line(text: &[u8]) -> &str {
    let line = &text[..memchr::memchr(b'\n', text).unwrap_or(text.len())];
    let valid = |_| line.utf8_chunks().next().map_or("", |chunk| chunk.valid());
    simdutf8::basic::from_utf8(line).unwrap_or_else(valid).trim_end()
}

pub fn indentation(line: &str) -> usize {
    line.len() - line.trim_start().len()
}
