//! Lines with no header: the output of kubectl, helm and CI, and Go panics.

use super::{Format, Header, Level, caller_range, klog};
use crate::log::message::{Key, Parts};
use crate::log::text::{has_at, skip_while};

/// How tools announce trouble at the start of a line.
const OPENINGS: [(&[u8], Format, Level); 12] = [
    (b"panic: ", Format::Panic, Level::Fatal),
    (b"fatal error: ", Format::Panic, Level::Fatal),
    (b"Error: ", Format::Plain, Level::Error),
    (b"error: ", Format::Plain, Level::Error),
    (b"ERROR: ", Format::Plain, Level::Error),
    (b"Error from server", Format::Plain, Level::Error),
    (b"Unable to connect to the server", Format::Plain, Level::Error),
    (b"fatal: ", Format::Plain, Level::Error),
    (b"##[error]", Format::Plain, Level::Error),
    (b"Warning: ", Format::Plain, Level::Warning),
    (b"WARNING: ", Format::Plain, Level::Warning),
    (b"[WARNING]", Format::Plain, Level::Warning),
];

pub fn header(line: &[u8]) -> Header {
    if let Some((_, format, level)) = OPENINGS.iter().find(|(opening, ..)| line.starts_with(opening)) {
        return Header { format: *format, level: Some(*level), ..Header::default() };
    }
    // A paste may begin in the middle of a klog header: `run.go:72] "command failed"`.
    let word_end = skip_while(&line[..line.len().min(80)], 0, |byte| byte != b' ');
    if line[..word_end].ends_with(b"]") && memchr::memmem::find(&line[..word_end], b".go:").is_some() {
        let body = skip_while(line, word_end, |byte| byte == b' ');
        return Header { caller: caller_range(line, 0..word_end), body, ..Header::default() };
    }
    Header::default()
}

pub fn parts(raw: &[u8], body: usize) -> Parts {
    // Cloud exports keep a klog body and drop its header.
    if has_at(raw, body, b"\"") || has_at(raw, body, b"Trace[") {
        return klog::parts(raw, body);
    }
    let start = skip_while(raw, body, |byte| byte.is_ascii_whitespace());
    let line_end = memchr::memchr(b'\n', &raw[start..]).map_or(raw.len(), |at| start + at);
    let next = skip_while(raw, line_end, |byte| byte.is_ascii_whitespace());
    let rest = (next < raw.len()).then_some((Key::Given("rest"), next..raw.len()));
    Parts { message: start..line_end, pairs: Vec::from_iter(rest), keeps_lines: true }
}
