//! Numbers, periods and paragraphs, as people read them.

use jiff::Timestamp;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// As in `12,345`.
pub fn number(value: impl TryInto<u64>) -> String {
    let mut text = value.try_into().unwrap_or(u64::MAX).to_string();
    for at in (1..text.len()).rev().skip(2).step_by(3) {
        text.insert(at, ',');
    }
    text
}

/// As in `1 record` or `1,200 records`.
pub fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    let count = count.try_into().unwrap_or(u64::MAX);
    format!("{} {noun}{}", number(count), if count == 1 { "" } else { "s" })
}

/// The two largest units of the time between two moments, as in `12m11s`.
pub fn period(start: Timestamp, end: Timestamp) -> String {
    let milliseconds = (end.as_millisecond() - start.as_millisecond()).max(0);
    match milliseconds / 1000 {
        0 => format!("{milliseconds}ms"),
        seconds @ ..60 => format!("{seconds}s"),
        seconds @ ..3600 => format!("{}m{}s", seconds / 60, seconds % 60),
        seconds @ ..86400 => format!("{}h{}m", seconds / 3600, seconds % 3600 / 60),
        seconds => format!("{}d{}h", seconds / 86400, seconds % 86400 / 3600),
    }
}

/// The longest start of `text` that fits in `columns`.
pub fn head(text: &str, columns: usize) -> &str {
    &text[..fitting_bytes(text.chars(), columns)]
}

/// The longest end of `text` that fits in `columns`.
pub fn tail(text: &str, columns: usize) -> &str {
    &text[text.len() - fitting_bytes(text.chars().rev(), columns)..]
}

/// `text`, or as much of it as fits in `columns` with an ellipsis.
pub fn shortened(text: &str, columns: usize) -> String {
    if head(text, columns).len() == text.len() {
        text.to_owned()
    } else {
        format!("{}…", head(text, columns.max(1) - 1))
    }
}

/// The columns that `text` fills, counted as the diagnostic renderer counts them.
pub fn columns(text: &str) -> usize {
    text.chars().map(|character| character.width().unwrap_or(0)).sum()
}

fn fitting_bytes(characters: impl Iterator<Item = char>, columns: usize) -> usize {
    let mut used = 0;
    let fits = |character: &char| {
        used += character.width().unwrap_or(0);
        used <= columns
    };
    characters.take_while(fits).map(char::len_utf8).sum()
}

/// Breaks `text` at spaces, into a line of `first` columns and further lines of `rest`.
///
/// A long word stays whole, and so does a `command` that fits on a line, so that either can be copied.
pub fn wrap(text: &str, first: usize, rest: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for paragraph in text.split('\n') {
        let mut line = String::new();
        let mut remaining = paragraph;
        while !remaining.is_empty() {
            let (piece, after) = remaining.split_at(unbroken(remaining, rest));
            remaining = after;
            let room = if lines.is_empty() { first } else { rest };
            if !line.is_empty() && line.width() + piece.width() > room {
                lines.push(std::mem::replace(&mut line, piece.trim_start().to_owned()));
            } else {
                line.push_str(piece);
            }
        }
        lines.push(line);
    }
    lines
}

/// The length of the spaces and the word that open `text`.
fn unbroken(text: &str, room: usize) -> usize {
    let word_end = |from: usize| {
        let start = text.len() - text[from..].trim_start().len();
        text[start..].find(' ').map_or(text.len(), |at| start + at)
    };
    let mut end = word_end(0);
    if text[..end].matches('`').count() == 1
        && let Some(close) = head(&text[end..], room).find('`')
        && text[..word_end(end + close)].trim_start().width() <= room
    {
        end = word_end(end + close);
    }
    // A line that opens with `::` is a command to a CI runner.
    while text[end..].trim_start().starts_with("::") {
        end = word_end(end);
    }
    end
}
