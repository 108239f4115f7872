//! The JSON report, and the one writer that every JSON-based format goes through.

use std::io::{self, Write};

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::ser::{CharEscape, Formatter};

use super::escape::quotable;
use crate::finding::Report;

/// What `planelint check --format json` prints.
#[derive(Serialize, JsonSchema)]
#[schemars(title = "planelint report")]
pub struct Document<'a> {
    /// Always 1. Keys may be added without a new version, but none is removed or changes its meaning.
    version: u32,
    #[serde(flatten)]
    report: &'a Report,
}

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    write_masked(&Document { version: 1, report }, Layout::Indented, out)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    Indented,
    /// With no spaces, and nothing that could close an HTML `script` element.
    Embedded,
}

/// Writes `value` with every string in it masked, so that a new field cannot be forgotten.
pub fn write_masked(value: &impl Serialize, layout: Layout, out: &mut dyn Write) -> io::Result<()> {
    let formatter = Masking { layout, string: String::new(), depth: 0, has_value: false };
    value.serialize(&mut serde_json::Serializer::with_formatter(&mut *out, formatter))?;
    writeln!(out)
}

/// Gathers each string, which serde hands over in pieces, to mask it whole.
struct Masking {
    layout: Layout,
    string: String,
    depth: usize,
    has_value: bool,
}

impl Masking {
    fn open<W: Write + ?Sized>(&mut self, out: &mut W, bracket: &[u8]) -> io::Result<()> {
        self.depth += 1;
        self.has_value = false;
        out.write_all(bracket)
    }

    fn close<W: Write + ?Sized>(&mut self, out: &mut W, bracket: &[u8]) -> io::Result<()> {
        self.depth -= 1;
        if self.has_value {
            self.break_line(out, b"")?;
        }
        self.has_value = true;
        out.write_all(bracket)
    }

    fn break_line<W: Write + ?Sized>(&mut self, out: &mut W, after: &[u8]) -> io::Result<()> {
        self.has_value = true;
        out.write_all(after)?;
        if self.layout == Layout::Indented {
            out.write_all(b"\n")?;
            (0..self.depth).try_for_each(|_| out.write_all(b"  "))?;
        }
        Ok(())
    }
}

impl Formatter for Masking {
    fn begin_string<W: Write + ?Sized>(&mut self, _: &mut W) -> io::Result<()> {
        self.string.clear();
        Ok(())
    }

    fn write_string_fragment<W: Write + ?Sized>(&mut self, _: &mut W, fragment: &str) -> io::Result<()> {
        self.string.push_str(fragment);
        Ok(())
    }

    fn write_char_escape<W: Write + ?Sized>(&mut self, _: &mut W, escape: CharEscape) -> io::Result<()> {
        self.string.push(match escape {
            CharEscape::Quote => '"',
            CharEscape::ReverseSolidus => '\\',
            CharEscape::Solidus => '/',
            CharEscape::Backspace => '\u{8}',
            CharEscape::FormFeed => '\u{c}',
            CharEscape::LineFeed => '\n',
            CharEscape::CarriageReturn => '\r',
            CharEscape::Tab => '\t',
            CharEscape::AsciiControl(byte) => byte.into(),
        });
        Ok(())
    }

    fn end_string<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        let mut quoted = serde_json::to_string(&quotable(&self.string))?;
        // JSON printed in a CI job is read by the runner too. These escapes change nothing for a parser.
        if quoted.contains("##") && quoted.contains('[') {
            quoted = quoted.replace("##", "#\\u0023");
        }
        if self.layout == Layout::Embedded {
            quoted = quoted.replace('<', "\\u003c");
        }
        out.write_all(quoted.as_bytes())
    }

    fn begin_array<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.open(out, b"[")
    }

    fn begin_array_value<W: Write + ?Sized>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        self.break_line(out, if first { b"" } else { b"," })
    }

    fn end_array<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.close(out, b"]")
    }

    fn begin_object<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.open(out, b"{")
    }

    fn begin_object_key<W: Write + ?Sized>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        self.begin_array_value(out, first)
    }

    fn begin_object_value<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        out.write_all(if self.layout == Layout::Indented { b": " } else { b":" })
    }

    fn end_object<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.close(out, b"}")
    }
}
