//! WebLogic: `<Mar 1, 2026 1:04:05,000 PM UTC> <Warning> <Subsystem> <BEA-000001> <message>`.

use memchr::memmem;

use super::{Format, Header, Level};
use crate::fact::SECOND;
use crate::log::stamp::{self, Stamp};
use crate::log::text::has_at;

const LONGEST_TIME: usize = 48;
const NEXT_FIELD: &[u8] = b"> <";

pub fn header(line: &[u8], start: usize) -> Option<Header> {
    // Its log files have this mark, and its standard output does not.
    let open = start + if has_at(line, start, b"####") { 4 } else { 0 };
    let month = stamp::month(line.get(open + 1..open + 4).filter(|_| line[open] == b'<')?)?;
    let time_end = open + memmem::find(&line[open..line.len().min(open + LONGEST_TIME)], NEXT_FIELD)?;
    let name = time_end + NEXT_FIELD.len();
    let name_end = name + memmem::find(&line[name..], NEXT_FIELD)?;
    let level = match &line[name..name_end] {
        // The server may run on after any of these.
        b"Critical" | b"Alert" | b"Emergency" => Level::Error,
        name => Level::parse(name)?,
    };
    let id = memmem::find(&line[name_end..], b"> <BEA-").map_or(name_end, |at| name_end + at) + NEXT_FIELD.len();
    Some(Header {
        format: Format::Console,
        level: Some(level),
        stamp: line.get(open + 4..time_end).and_then(|rest| time(month, rest)),
        lead: start..time_end,
        caller: 0..0,
        start,
        body: memmem::find(&line[id..], NEXT_FIELD).map_or(id, |at| id + at + NEXT_FIELD.len()),
    })
}

/// ` 1, 2026 1:04:05,000 PM UTC`
fn time(month: i8, text: &[u8]) -> Option<Stamp> {
    let text = std::str::from_utf8(text).ok()?;
    let mut numbers = text.split(|c: char| !c.is_ascii_digit()).filter(|digits| !digits.is_empty());
    let mut next = |most: i64| numbers.next()?.parse::<i64>().ok().filter(|number| *number <= most);
    let (day, _year) = (next(31).filter(|day| *day > 0)?, next(9999)?);
    let (hour, minute, second) = (next(12)?, next(59)?, next(59)?);
    let hour = hour % 12 + if text.contains("PM") { 12 } else { 0 };
    Some(Stamp::Yearless { month, day: day as i8, time: ((hour * 60 + minute) * 60 + second) * SECOND })
}
