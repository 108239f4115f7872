//! What components write: a file for each format.

pub mod audit;
mod cell;
mod console;
pub mod excerpt;
pub mod fatal;
mod glance;
pub mod klog;
mod logfmt;
pub mod plain;
pub mod request;
mod structured;
pub mod trace;
mod weblogic;

use std::ops::Range;

pub use cell::CellReader;
pub use glance::Glance;

use super::message::{Key, Message, Parts};
use super::search::skip_until;
use super::stamp::Stamp;
use super::text::Text;
use crate::fact::{Field, Schema, Span};

/// The kinds of fact that need more structure than a pattern can see.
pub const SCHEMAS: &[Schema] = &[
    trace::TRACE,
    trace::STEP,
    request::REQUEST,
    fatal::FATAL_LINE,
    fatal::ERROR_LINE,
    fatal::ERROR_RECORD,
    fatal::CROSSED_LINE,
    excerpt::EXCERPT_LINE,
    cell::EXCERPT_CELL,
];
const TRACE: usize = 0;
pub const STEP: usize = 1;
pub const REQUEST: usize = 2;
const FATAL: usize = 3;
const ERROR: usize = 4;
const ANY_ERROR: usize = 5;
const CROSSED: usize = 6;
pub const EXCERPT: usize = 7;
pub const CELL: usize = 8;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    Klog,
    /// klog's JSON, zap and their like.
    Json,
    Audit,
    /// capnslog, zap's console form, logrus on a terminal, and others that are meant for people.
    Console,
    Logfmt,
    Panic,
    #[default]
    Plain,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Debug,
    Info,
    Warning,
    Error,
    Fatal,
}

/// What the start of a line says. Every line is read this far, and few any further.
#[derive(Clone, Debug, Default)]
pub struct Header {
    pub format: Format,
    pub level: Option<Level>,
    pub stamp: Option<Stamp>,
    /// The level and time.
    pub lead: Range<usize>,
    pub caller: Range<usize>,
    /// Where the record starts. Anything before that is a prefix that no wrapper explains.
    pub start: usize,
    /// Where the message starts.
    pub body: usize,
}

/// A fact of one of the `SCHEMAS`, without the fields that every log fact has.
pub struct Supplied {
    pub schema: usize,
    pub span: Span,
    pub fields: Vec<Field>,
}

impl Header {
    /// Reads a header that starts exactly at `at`.
    pub fn at(line: &[u8], at: usize) -> Option<Self> {
        match line.get(at)? {
            b'{' => structured::header(line, at),
            b't' | b'l' => logfmt::header(line, at),
            b'0'..=b'9' | b'r' => console::header(line, at),
            b'[' => console::envoy_header(line, at),
            b'<' | b'#' => weblogic::header(line, at),
            _ => klog::header(line, at).or_else(|| console::terminal_header(line, at)),
        }
    }

    /// Looks for a header behind a prefix that no wrapper explains.
    pub fn behind_prefix(line: &[u8]) -> Option<Self> {
        const LONGEST_PREFIX: usize = 200;
        const LONGEST_DATE: usize = 24;
        if !may_hold_time(&line[..line.len().min(LONGEST_PREFIX + LONGEST_DATE)]) {
            return None;
        }
        let is_boundary = |byte: u8| !byte.is_ascii_alphanumeric() && !matches!(byte, b'\\' | b'.' | b'/');
        let pairs = line[..line.len().min(LONGEST_PREFIX)].windows(2).enumerate();
        let starts = pairs.filter(|(_, pair)| {
            is_boundary(pair[0]) && matches!(pair[1], b'I' | b'W' | b'E' | b'F' | b'{' | b't' | b'2')
        });
        starts.filter_map(|(at, _)| Self::at(line, at + 1)).find(|header| header.stamp.is_some())
    }

    pub fn plain(line: &[u8]) -> Self {
        plain::header(line)
    }

    pub fn message(&self, raw: &Text) -> Message {
        let mut parts = match self.format {
            Format::Klog => klog::parts(raw, self.body),
            Format::Json => structured::parts(raw, self.start),
            Format::Audit => audit::parts(raw, self.start),
            Format::Console => console::parts(raw, self.body),
            Format::Logfmt => logfmt::parts(raw, self.start),
            Format::Panic | Format::Plain => plain::parts(raw, self.body),
        };
        if self.start > 0 {
            parts.pairs.push((Key::Given("prefix"), 0..self.start));
        }
        Message::new(raw, &parts)
    }
}

impl Level {
    pub fn name(self) -> &'static str {
        match self {
            Self::Debug => "debug",
            Self::Info => "info",
            Self::Warning => "warning",
            Self::Error => "error",
            Self::Fatal => "fatal",
        }
    }

    /// Reads a level's name in any case, or the four letters that logrus keeps of it.
    pub fn parse(name: &[u8]) -> Option<Self> {
        let mut lower = [0; 8];
        let lower = lower.get_mut(..name.len())?;
        lower.copy_from_slice(name);
        lower.make_ascii_lowercase();
        Some(match &*lower {
            b"trace" | b"trac" | b"debug" | b"debu" | b"dbg" => Self::Debug,
            b"info" | b"inf" | b"notice" => Self::Info,
            b"warn" | b"warning" | b"wrn" => Self::Warning,
            b"error" | b"erro" | b"err" | b"eror" | b"dpanic" => Self::Error,
            b"fatal" | b"fata" | b"ftl" | b"panic" | b"pani" | b"critical" => Self::Fatal,
            _ => return None,
        })
    }
}

/// Whether it has a clock, JSON, or logfmt's key for a time. Looking for those is far quicker than trying each word.
fn may_hold_time(text: &[u8]) -> bool {
    let from = |at| Some(skip_until(text, at, [b':', b'{', b'='])).filter(|found| *found < text.len());
    std::iter::successors(from(0), |at| from(at + 1)).any(|at| match (&text[..at], &text[at..]) {
        (before, [b'=', ..]) => before.ends_with(b"ts") || before.ends_with(b"time"),
        (_, [b'{', ..] | [b':', _, _, b':', ..]) => true,
        _ => false,
    })
}

/// The file name in `dir/file.go:12`, which starts at `start`.
fn caller_range(line: &[u8], range: Range<usize>) -> Range<usize> {
    let start = memchr::memrchr(b'/', &line[range.clone()]).map_or(range.start, |at| range.start + at + 1);
    start..memchr::memchr(b':', &line[start..range.end]).map_or(range.end, |at| start + at)
}

impl Parts {
    fn only(message: Range<usize>) -> Self {
        Self { message, ..Self::default() }
    }
}
