//! A reader that can look ahead, and that remembers a failure so that the bytes before it are not lost.

use std::io::{self, BufRead, ErrorKind, Read};

/// How much is fetched at a time for a decoder or an archive's headers.
const REFILL: usize = 64 << 10;

pub struct Lookahead<'a> {
    inner: &'a mut (dyn Read + Send),
    buffer: Vec<u8>,
    /// The part of `buffer` that has been fetched and not yet consumed.
    start: usize,
    end: usize,
    fetched: u64,
    ended: bool,
    failure: Option<io::Error>,
}

impl<'a> Lookahead<'a> {
    pub fn new(inner: &'a mut (dyn Read + Send)) -> Self {
        Self { inner, buffer: Vec::new(), start: 0, end: 0, fetched: 0, ended: false, failure: None }
    }

    pub fn buffered(&self) -> &[u8] {
        &self.buffer[self.start..self.end]
    }

    /// Everything buffered, which is at least `length` bytes unless the stream ends first.
    pub fn peek(&mut self, length: usize) -> &[u8] {
        while self.buffered().len() < length && self.fetch_once(length) {}
        self.buffered()
    }

    /// Reads once, towards having `length` bytes buffered. Returns whether that gave any.
    pub fn fetch_once(&mut self, length: usize) -> bool {
        if self.buffered().len() >= length {
            return false;
        }
        self.buffer.copy_within(self.start..self.end, 0);
        (self.start, self.end) = (0, self.end - self.start);
        let mut buffer = std::mem::take(&mut self.buffer);
        buffer.resize(buffer.len().max(length), 0);
        let count = self.fetch(&mut buffer[self.end..]);
        self.buffer = buffer;
        self.end += count;
        count > 0
    }

    /// The next `N` bytes, or nothing if the stream ends first.
    pub fn next_array<const N: usize>(&mut self) -> Option<[u8; N]> {
        let array = *self.peek(N).first_chunk()?;
        self.consume(N);
        Some(array)
    }

    /// Consumes NUL bytes, up to about `limit`, and counts them.
    pub fn skip_zeros(&mut self, limit: u64) -> u64 {
        let mut skipped = 0;
        while skipped < limit && self.refill().first() == Some(&0) {
            let bytes = self.buffered();
            let blocks = bytes.as_chunks::<64>().0.iter().take_while(|block| **block == [0; 64]).count();
            let run = blocks * 64 + bytes[blocks * 64..].iter().take_while(|byte| **byte == 0).count();
            self.consume(run);
            skipped += run as u64;
        }
        skipped
    }

    /// Whether nothing is left beyond what is buffered.
    pub fn ended(&self) -> bool {
        self.ended
    }

    pub fn fetched(&self) -> u64 {
        self.fetched
    }

    /// The error that ended the stream early.
    pub fn failure(&self) -> Option<&io::Error> {
        self.failure.as_ref()
    }

    pub fn into_failure(self) -> Option<io::Error> {
        self.failure
    }

    fn refill(&mut self) -> &[u8] {
        if self.start == self.end {
            self.fetch_once(REFILL);
        }
        self.buffered()
    }

    fn fetch(&mut self, target: &mut [u8]) -> usize {
        while !self.ended && !target.is_empty() {
            match self.inner.read(target) {
                Ok(0) => self.ended = true,
                Ok(count) => {
                    self.fetched += count as u64;
                    return count;
                }
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => (self.ended, self.failure) = (true, Some(error)),
            }
        }
        0
    }
}

impl Read for Lookahead<'_> {
    /// Once the buffer is used up, reads go straight to the inner reader.
    fn read(&mut self, target: &mut [u8]) -> io::Result<usize> {
        if self.start == self.end {
            return Ok(self.fetch(target));
        }
        let count = self.buffered().read(target)?;
        self.consume(count);
        Ok(count)
    }
}

impl BufRead for Lookahead<'_> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        Ok(self.refill())
    }

    fn consume(&mut self, count: usize) {
        self.start = (self.start + count).min(self.end);
    }
}

/// Makes a reader of a closure.
pub struct ReadWith<F>(pub F);

impl<F: FnMut(&mut [u8]) -> io::Result<usize>> Read for ReadWith<F> {
    fn read(&mut self, target: &mut [u8]) -> io::Result<usize> {
        (self.0)(target)
    }
}
