//! The facts of records that tell of an error. No literal that is long enough to search for marks them.

use super::{ANY_ERROR, CROSSED, ERROR, FATAL, Format, Header, Level, Supplied, plain};
use crate::fact::{Schema, Type};
use crate::log::message::Message;
use crate::log::text::skip_while;

pub const FATAL_LINE: Schema = Schema {
    name: "fatal-line",
    about: "A record at the level `fatal`.",
    fields: &[("text", Type::Text, "its first line")],
};

pub const ERROR_LINE: Schema = Schema {
    name: "error-line",
    about: "A line with no header that opens with `Error:`, `fatal:`, `##[error]` or the like, as a command's last does.",
    fields: &[("text", Type::Text, "the rest of it")],
};

pub const ERROR_RECORD: Schema = Schema {
    name: "error-record",
    about: "A record at the level `error`, or a line that has `ERROR` in a header of no known format.",
    fields: &[
        ("text", Type::Text, "its first line"),
        ("operation", Type::Text, "that, up to a colon, a quote or a digit"),
    ],
};

pub const CROSSED_LINE: Schema = Schema {
    name: "crossed-line",
    about: "A line with no header that opens with a cross, such as `✗` or `[✖]`.",
    fields: &[("text", Type::Text, "the rest of it")],
};

pub fn error_record(message: &Message) -> Supplied {
    const LONGEST_OPERATION: usize = 60;
    let line = message.headline();
    let line = &line[..memchr::memchr(b'\n', line).unwrap_or(line.len())];
    let start = line.len() - line.strip_prefix(b"Unhandled Error: ").unwrap_or(line).len();
    let head = &line[..line.len().min(start + LONGEST_OPERATION)];
    let end = skip_while(head, start, |byte| !matches!(byte, b':' | b'"' | b'0'..=b'9'));
    let fields = [0..line.len(), start..end].map(|range| message.field(range, Type::Text)).into();
    Supplied { schema: ANY_ERROR, span: message.text.span(0..line.len()), fields }
}

pub fn fact(header: &Header, wrapper_level: Option<Level>, message: &Message) -> Option<Supplied> {
    let line = message.headline();
    // Collectors call all of stderr an error, but nothing fatal unless the program has.
    let (schema, start) = match header.level.or(wrapper_level.filter(|level| *level == Level::Fatal))? {
        Level::Fatal => (FATAL, 0),
        Level::Error
            if header.format == Format::Plain
                && let Some(end) = plain::cross(line) =>
        {
            (CROSSED, end)
        }
        Level::Error if header.format == Format::Plain => (
            ERROR,
            line.iter()
                .take(12)
                .position(|byte| matches!(byte, b' ' | b']'))
                .filter(|at| line[*at] == b']' || line[..*at].ends_with(b":"))?
                + 1,
        ),
        _ => return None,
    };
    let (span, text) = (message.text.span(0..line.len()), message.field(start..line.len(), Type::Text));
    Some(Supplied { schema, span, fields: vec![text] })
}
