//! Chooses the part of a long line to show.

use std::ops::Range;

use crate::finding::Excerpt;
use crate::report::escape::printable_excerpt;
use crate::report::words::{columns, head, tail};

/// A printable line, with an ellipsis wherever it was cut.
#[derive(Debug, PartialEq, Eq)]
pub struct Window {
    pub text: String,
    pub marked: Range<usize>,
}

impl Window {
    /// Fits the excerpt in `room` columns, leaving `message` columns after the mark if the line must be cut anyway.
    pub fn new(excerpt: &Excerpt, room: usize, message: usize) -> Self {
        /// Enough of what leads up to the mark to tell what it belongs to.
        const LEAST_BEFORE: usize = 12;
        let excerpt = printable_excerpt(excerpt);
        let (before, marked) = (&excerpt.text[..excerpt.marked.start], &excerpt.text[excerpt.marked.clone()]);
        let after = excerpt.text[excerpt.marked.end..].trim_end();

        let lead = match excerpt.lead.trim_end() {
            lead if lead.is_empty() || columns(lead) > room / 2 => "…".to_owned(),
            lead => format!("{lead} …"),
        };
        let least_before = columns(&lead) + LEAST_BEFORE;
        let wanted_after = match columns(after).min(room / 5) {
            _ if !excerpt.cut_before && !excerpt.cut_after && columns(&excerpt.text) <= room => 0,
            // A message that cannot fit beside the mark goes below it, and needs no room here.
            context if least_before + columns(marked) + message >= room => context,
            context => context.max(message + 1),
        };
        let room_before = room.saturating_sub(columns(marked) + wanted_after).max(least_before);
        let mut text = if !excerpt.cut_before && columns(before) <= room_before {
            before.to_owned()
        } else {
            let kept = from_word_start(before, tail(before, room_before - columns(&lead)));
            // In a log without newlines, the window may reach back to the record's own head.
            match before.rfind(excerpt.lead.trim_end()).filter(|_| !excerpt.lead.is_empty()) {
                Some(at) if columns(&before[at..]) < room_before => format!("…{}", &before[at..]),
                _ if !excerpt.lead.is_empty() && marked.starts_with(excerpt.lead.trim_end()) => "…".to_owned(),
                _ => lead + kept,
            }
        };

        let start = text.len();
        let rest = format!("{marked}{after}");
        let room = room.saturating_sub(columns(&text)).max(2);
        let is_cut = excerpt.cut_after || columns(&rest) > room;
        text.push_str(if is_cut { head(&rest, room - 1) } else { &rest });
        let end = text.len().min(start + marked.len());
        if is_cut {
            text.push('…');
        }
        Self { text, marked: start..end }
    }
}

/// `kept`, an end of `whole`, without a short piece of a word at its start.
fn from_word_start<'a>(whole: &str, kept: &'a str) -> &'a str {
    if whole[..whole.len() - kept.len()].ends_with(' ') {
        return kept.trim_start();
    }
    match kept.split_once(' ') {
        Some((piece, rest)) if piece.len() < 12 && piece.len() < rest.len() => rest.trim_start(),
        _ => kept,
    }
}
