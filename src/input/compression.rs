//! Streaming decoders that read every member or frame, and yield what came before any damage.

use std::io::{self, BufRead, ErrorKind, Read};
use std::sync::atomic::{AtomicU64, Ordering};

use flate2::bufread::GzDecoder;
use lzma_rust2::{Action, Status, XzStream};
use ruzstd::decoding::errors::{FrameDecoderError, ReadFrameHeaderError};
use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};

use super::lookahead::{Lookahead, ReadWith};

/// `xz -9` needs 65 MiB and `zstd --long` 128 MiB, but a header may ask for gigabytes.
pub const MAX_DECODER_MEMORY: u32 = 256 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Compression {
    Gzip,
    Zstd,
    Xz,
}

/// Counts what all the decoders of one file yield, against the limit.
pub struct Allowance {
    limit: u64,
    used: AtomicU64,
}

struct ZstdFrames<'a, 'b> {
    source: &'a mut Lookahead<'b>,
    decoder: FrameDecoder,
    /// Reported once the bytes before it have been read.
    failure: Option<io::Error>,
}

impl Compression {
    pub fn decoder<'a>(self, source: &'a mut Lookahead<'_>) -> Box<dyn Read + Send + 'a> {
        match self {
            Self::Gzip => Box::new(gzip_members(source)),
            Self::Zstd => {
                let mut decoder = FrameDecoder::new();
                decoder.set_max_window_size(MAX_DECODER_MEMORY.into());
                Box::new(ZstdFrames { source, decoder, failure: None })
            }
            Self::Xz => Box::new(xz_streams(source)),
        }
    }
}

impl Allowance {
    pub fn new(limit: u64) -> Self {
        Self { limit, used: AtomicU64::new(0) }
    }

    pub fn is_exceeded(&self) -> bool {
        self.used.load(Ordering::Relaxed) > self.limit
    }

    /// The decoder's output, which ends where the allowance does.
    pub fn meter(&self, mut decoder: impl Read + Send) -> impl Read + Send {
        ReadWith(move |target: &mut [u8]| {
            if self.is_exceeded() {
                return Ok(0);
            }
            let count = decoder.read(target)? as u64;
            let left = self.limit.saturating_sub(self.used.fetch_add(count, Ordering::Relaxed));
            Ok(count.min(left) as usize)
        })
    }
}

impl Read for ZstdFrames<'_, '_> {
    fn read(&mut self, target: &mut [u8]) -> io::Result<usize> {
        while self.decoder.can_collect() == 0 {
            if let Some(failure) = self.failure.take() {
                return Err(failure);
            }
            if !self.decoder.is_finished() {
                self.decode_block();
            } else if self.has_wrong_checksum() {
                return Err(io::Error::other("wrong checksum"));
            } else if self.source.fill_buf()?.is_empty() {
                return Ok(0);
            } else {
                self.start_frame()?;
            }
        }
        self.decoder.read(target)
    }
}

impl ZstdFrames<'_, '_> {
    fn has_wrong_checksum(&self) -> bool {
        let stated = self.decoder.get_checksum_from_data();
        stated.is_some() && stated != self.decoder.get_calculated_checksum()
    }

    fn start_frame(&mut self) -> io::Result<()> {
        match self.decoder.reset(&mut *self.source) {
            Err(FrameDecoderError::ReadFrameHeaderError(ReadFrameHeaderError::SkipFrame { length, .. })) => {
                io::copy(&mut self.source.take(length.into()), &mut io::sink()).map(drop)
            }
            result => result.map_err(|error| self.explain(error)),
        }
    }

    fn decode_block(&mut self) {
        let Err(error) = self.decoder.decode_blocks(&mut *self.source, BlockDecodingStrategy::UptoBlocks(1)) else {
            return;
        };
        self.failure = Some(self.explain(error));
        // The decoder keeps a window of megabytes to itself until the frame ends, so end it: an empty last block,
        // and room for a checksum. If that fails too, only the window is lost.
        let last_block: &[u8] = &[1, 0, 0, 0, 0, 0, 0];
        let _ = self.decoder.decode_blocks(last_block, BlockDecodingStrategy::All);
    }

    fn explain(&self, error: FrameDecoderError) -> io::Error {
        if matches!(error, FrameDecoderError::WindowSizeTooBig { .. }) {
            return ErrorKind::OutOfMemory.into();
        }
        if self.source.ended() && self.source.buffered().is_empty() {
            return ErrorKind::UnexpectedEof.into();
        }
        io::Error::other(error.to_string())
    }
}

/// `MultiGzDecoder` takes for damage the zeros with which bsdtar pads its output to a whole block.
fn gzip_members(source: &mut Lookahead<'_>) -> impl Read + Send {
    let mut member = Some(GzDecoder::new(source));
    ReadWith(move |target: &mut [u8]| {
        while let Some(decoder) = &mut member {
            let count = decoder.read(target)?;
            if count > 0 || target.is_empty() {
                return Ok(count);
            }
            decoder.get_mut().skip_zeros(u64::MAX);
            let goes_on = !decoder.get_mut().fill_buf()?.is_empty();
            member = member.take().filter(|_| goes_on).map(|decoder| GzDecoder::new(decoder.into_inner()));
        }
        Ok(0)
    })
}

/// The crate's own reader decodes a chunk of up to 2 MiB at a time, and loses all of one that is cut off.
fn xz_streams(source: &mut Lookahead<'_>) -> impl Read + Send {
    let mut decoder = XzStream::new_mem_limit(true, MAX_DECODER_MEMORY >> 10);
    ReadWith(move |target: &mut [u8]| {
        while !target.is_empty() {
            let input = source.fill_buf()?;
            let action = if input.is_empty() { Action::Finish } else { Action::Run };
            let step = decoder.process(input, target, action)?;
            source.consume(step.bytes_consumed);
            if step.bytes_produced > 0 || step.status == Status::StreamEnd {
                return Ok(step.bytes_produced);
            }
            if step.bytes_consumed == 0 {
                return Err(ErrorKind::UnexpectedEof.into());
            }
        }
        Ok(0)
    })
}
