//! UTF-16, as PowerShell's `>` writes it, read as UTF-8.

use std::io::{self, Read};

pub struct Transcoder<R> {
    inner: R,
    unit: fn([u8; 2]) -> u16,
    /// Bytes that do not make a whole character yet.
    pending: Vec<u8>,
    ready: io::Cursor<Vec<u8>>,
}

impl<R: Read> Transcoder<R> {
    pub fn new(inner: R, unit: fn([u8; 2]) -> u16) -> Self {
        Self { inner, unit, pending: Vec::new(), ready: io::Cursor::default() }
    }
}

impl<R: Read> Read for Transcoder<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        while self.ready.position() == self.ready.get_ref().len() as u64 {
            let mut block = [0; 16 << 10];
            let count = self.inner.read(&mut block)?;
            if count == 0 {
                return Ok(0);
            }
            self.pending.extend_from_slice(&block[..count]);
            let mut units: Vec<_> = self.pending.as_chunks().0.iter().map(|pair| (self.unit)(*pair)).collect();
            units.pop_if(|last| (0xd800..0xdc00).contains(last));
            self.pending.drain(..units.len() * 2);
            // A bad unit becomes one character of one unit, so offsets can be counted back.
            self.ready = io::Cursor::new(String::from_utf16_lossy(&units).into_bytes());
        }
        self.ready.read(out)
    }
}
