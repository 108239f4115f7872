//! From lines to records: one log entry with its continuation lines.

use std::mem::take;
use std::ops::Deref;

use super::event_row;
use super::format::{Format, Glance, Level, Supplied, audit, excerpt, fatal, plain, request, trace};
use super::line::{Line, LinePart, Window};
use super::locate::RecordPosition;
use super::message::Message;
use super::stamp::Stamp;
use super::text::{Text, has_at, skip_while};
use crate::fact::Span;

/// How many lines of other streams may come between two lines of one record.
pub const LONGEST_GAP: usize = 6;
/// How many lines of a klog record may be bare text. Further ones are records of their own.
pub const BARE_REACH: usize = 16;

const FRAME_END: &[u8] = b" ====";

pub enum Item<'r, 'a> {
    Record(&'r Record<'a>),
    /// `kubectl cluster-info dump` frames each container's log: its name, or `None` at its end.
    Frame(Option<String>),
}

#[derive(Debug)]
pub struct Record<'a> {
    /// Its first line, with the text and extent of the others added.
    line: Box<Line<'a>>,
    lines: usize,
    /// The number of its latest line in the chunk.
    latest: usize,
    /// Its latest line that is not blank, if that is bare text.
    bare_end: Option<Seam>,
}

/// Where a line was joined to a record.
#[derive(Clone, Copy, Debug)]
struct Seam {
    /// The length of the text before it, and where that ended in the chunk.
    text: usize,
    end: usize,
    /// Where the line starts in the chunk.
    start: usize,
    /// How many lines the record had before it.
    lines: usize,
}

impl<'a> Window<'a> {
    /// Gives the records of each stream in order.
    pub fn records(self, emit: &mut impl FnMut(Item<'_, 'a>)) {
        let mut open: Vec<Record<'a>> = Vec::new();
        let mut number = 0;
        self.lines(&mut |line| {
            number += 1;
            // Most lines end the one record that is open, and start the next.
            if let [record] = open.as_mut_slice()
                && line.header.format == Format::Klog
                && line.part == LinePart::Starts
                && record.wrapping.stream == line.wrapping.stream
                && !line.text.ends_with(FRAME_END)
            {
                emit(Item::Record(record));
                return record.start(line, number);
            }
            let frame = frame(line);
            let own = open.iter().position(|record| record.wrapping.stream == line.wrapping.stream);
            if let Some(record) = own.map(|index| &mut open[index])
                && let Some(mut error) = record.part_from_error(line)
            {
                emit(Item::Record(record));
                record.start(&mut error, number - 1);
            }
            match own.map(|index| &mut open[index]) {
                Some(record) if record.takes(line, number) => record.add(line, number),
                _ if line.text.trim_ascii().is_empty() => {}
                Some(record) => {
                    emit(Item::Record(record));
                    record.start(line, number);
                }
                None => open.push(Record { line: take(line), lines: 1, latest: number, bare_end: None }),
            }
            let has_ended = |record: &Record| frame.is_some() || number - record.latest >= LONGEST_GAP;
            while let Some(index) = open.iter().position(has_ended) {
                emit(Item::Record(&open.remove(index)));
            }
            if let Some(name) = frame {
                emit(Item::Frame(name));
            }
        });
        for record in &mut open {
            let last_words = self.ends_input.then(|| record.part_from_last_words()).flatten();
            emit(Item::Record(record));
            if let Some(mut line) = last_words {
                record.start(&mut line, number);
                emit(Item::Record(record));
            }
        }
    }
}

/// Takes a frame marker off the line. The closing one may follow an unfinished line.
#[inline]
fn frame(line: &mut Line) -> Option<Option<String>> {
    let inside = line.text.strip_suffix(FRAME_END)?;
    let (kept, name) = match inside.strip_prefix(b"==== START logs for container ") {
        Some(name) => {
            let name = String::from_utf8_lossy(name);
            (0, name.split_once(" of pod ").map(|(container, pod)| format!("{pod}/{container}")))
        }
        None => (memchr::memmem::rfind(inside, b"==== END logs for container ")?, None),
    };
    line.text.keep(0..kept);
    line.read_header(0);
    Some(name)
}

impl<'a> Deref for Record<'a> {
    type Target = Line<'a>;

    fn deref(&self) -> &Line<'a> {
        &self.line
    }
}

impl<'a> Record<'a> {
    /// Makes this the record that `line` starts, and leaves a spent line in its place.
    fn start(&mut self, line: &mut Box<Line<'a>>, number: usize) {
        std::mem::swap(&mut self.line, line);
        (self.lines, self.latest, self.bare_end) = (1, number, None);
    }

    /// A command prints its last error bare, and then that error's stack. Only the first frame shows that the error
    /// was not more of the routine record above it.
    #[inline]
    fn part_from_error(&mut self, frame: &Line) -> Option<Box<Line<'a>>> {
        let seam = self.bare_end.filter(|_| self.header.level == Some(Level::Info))?;
        let is_function = frame.part == LinePart::Continues
            && frame.text.first().is_some_and(u8::is_ascii_lowercase)
            && frame.text.contains(&b'/')
            && !frame.text.contains(&b' ');
        is_function.then(|| self.part_at(seam))
    }

    /// Without a stack, only the end of the input shows that.
    fn part_from_last_words(&mut self) -> Option<Box<Line<'a>>> {
        let seam = self.bare_end.filter(|seam| seam.lines == 1 && self.header.level < Some(Level::Error))?;
        let leads_on = matches!(self.text[..seam.text].trim_ascii_end().last(), Some(b':' | b','));
        (!leads_on).then(|| self.part_at(seam))
    }

    fn part_at(&mut self, seam: Seam) -> Box<Line<'a>> {
        let mut error =
            Line { wrapping: self.wrapping.clone(), extent: seam.start..self.extent.end, ..Line::default() };
        error.text.copy(&self.text, seam.text + 1..self.text.len());
        self.line.text.keep(0..seam.text);
        self.line.extent.end = seam.end;
        Box::new(error)
    }

    #[inline]
    fn takes(&self, line: &Line, number: usize) -> bool {
        let format = self.header.format;
        match line.part {
            LinePart::Starts => false,
            _ if let Some(tag) = trace::tag(&line.text) => self.body().starts_with(tag),
            _ if format == Format::Plain && event_row::is_warning(&self.text) => {
                self.lines < BARE_REACH && number == self.latest + 1 && event_row::is_detail(&line.text)
            }
            _ if format == Format::Plain => self.lines < BARE_REACH && self.was_folded_before(line, number),
            _ if self.holds_barred(line) => self.lines < BARE_REACH,
            LinePart::Continues => {
                matches!(format, Format::Klog | Format::Console | Format::Logfmt | Format::Panic)
            }
            LinePart::Either => {
                let is_open =
                    !self.text.ends_with(b"\"") && !self.text.ends_with(b" END") && !self.text.ends_with(b"\n");
                format == Format::Klog
                    && self.lines < BARE_REACH
                    && is_open
                    && !line.text.starts_with(b"```")
                    && !plain::is_access_line(&line.text)
                    && !plain::is_heading(&line.text)
            }
        }
    }

    /// Whether the line is part of a value that hclog wrote below its key.
    fn holds_barred(&self, line: &Line) -> bool {
        line.wrapping.is_barred && !self.wrapping.is_barred && self.header.format == Format::Console
    }

    /// Whether the line goes on with a paragraph in Terraform's box or with a YAML value, or is the first in a list of errors.
    fn was_folded_before(&self, line: &Line, number: usize) -> bool {
        let indent = |text: &[u8]| skip_while(text, 0, |byte| matches!(byte, b' ' | b'-'));
        if self.wrapping.is_boxed {
            // A blank line ends a paragraph, but a headline takes the detail below it.
            let goes_on = number == self.latest + 1 || self.header.level.is_some();
            return line.wrapping.is_boxed && line.part == LinePart::Either && goes_on;
        }
        let opening = self.text.trim_ascii_end();
        // An item with a tag, as newer releases of kubeadm write it, stands by itself.
        if opening.ends_with(b"fatal errors occurred:") {
            return matches!(line.text.first(), Some(b' ' | b'\t'))
                && line.text.trim_ascii().first().is_some_and(|first| *first != b'[');
        }
        // A list of errors: the first is the likeliest cause, and the others stay records of their own.
        if opening.ends_with(b"error occurred:") || opening.ends_with(b"errors occurred:") {
            return self.lines == 1 && line.text.trim_ascii_start().starts_with(b"* ");
        }
        let key = indent(&self.text);
        let is_value =
            [b"message: ".as_slice(), b"error: ", b"reason: "].iter().any(|name| has_at(&self.text, key, name));
        is_value && key > 0 && indent(&line.text) > key
    }

    fn add(&mut self, line: &Line, number: usize) {
        // Bare text is most often a sentence that was wrapped, and a needle may span the break.
        let is_prose = line.part == LinePart::Either
            || self.header.format == Format::Plain && !self.is_trace()
            || self.holds_barred(line);
        let seam = Seam { text: self.text.len(), end: self.extent.end, start: line.extent.start, lines: self.lines };
        if !line.text.trim_ascii().is_empty() {
            self.bare_end = (line.part == LinePart::Either && self.header.format == Format::Klog).then_some(seam);
        }
        self.line.text.reserve(line.text.len() + 1);
        self.line.text.push(if is_prose { b" " } else { b"\n" });
        let start = if is_prose { skip_while(&line.text, 0, |byte| matches!(byte, b' ' | b'\t')) } else { 0 };
        self.line.text.copy(&line.text, start..line.text.len());
        (self.line.extent.end, self.lines, self.latest) = (line.extent.end, self.lines + 1, number);
    }

    /// From the message on, with its quoting.
    pub fn body(&self) -> &[u8] {
        self.text.get(self.header.body..).unwrap_or_default()
    }

    pub fn level(&self) -> Option<Level> {
        self.header.level.or(self.wrapping.level)
    }

    /// The source file that wrote it, without its folder or line.
    pub fn caller(&self) -> &[u8] {
        let caller = self.text.get(self.header.caller.clone()).unwrap_or_default();
        let name = caller.rsplit(|byte| *byte == b'/').next().unwrap_or_default();
        name.split(|byte| *byte == b':').next().unwrap_or_default()
    }

    #[inline]
    pub fn stamp(&self) -> Option<Stamp> {
        match (self.header.stamp, self.wrapping.stamp) {
            (Some(own), Some(outer @ (Stamp::Wall { .. } | Stamp::Instant { .. }))) => Some(own.completed_by(outer)),
            (Some(own), _) if self.is_trace() => {
                let own = trace::start(self.body()).map_or(own, |start| own.completed_by(start));
                Some(self.wrapping.stamp.map_or(own, |outer| own.in_zone_of(outer)))
            }
            (Some(own), Some(outer)) => Some(own.in_zone_of(outer)),
            // The steps of a trace that lost its first line are more exact than a syslog prefix.
            (None, Some(outer @ Stamp::Yearless { .. })) if self.is_trace() => {
                Some(trace::last_step_time(self.body()).map_or(outer, |time| outer.at_time(time)))
            }
            (own, outer) => own.or(outer),
        }
    }

    /// Its spans are in the record's own text, which `record_position` places in the chunk.
    pub fn message(&self) -> Message {
        self.header.message(&Text::borrowed(&self.text, 0..self.text.len()))
    }

    pub fn whole(&self) -> Span {
        Span { file: 0, start: 0, end: self.text.len() as u32 }
    }

    pub fn record_position(&self) -> RecordPosition {
        let private = (self.header.format == Format::Audit).then(|| audit::bodies(&self.text, self.header.start));
        RecordPosition {
            origins: self.text.origins().clone(),
            extent: Span { file: 0, start: self.extent.start as u32, end: self.extent.end as u32 },
            lead: self.text.span(self.header.lead.clone()),
            private: private.flatten().map(|range| self.text.span(range)),
        }
    }

    /// Whether it has none of the header that a program which runs on would write.
    pub fn is_command_output(&self) -> bool {
        self.header.format == Format::Plain && !event_row::is_row(&self.text)
    }

    pub fn is_trace(&self) -> bool {
        self.body().starts_with(b"Trace[")
    }

    /// The time that a request took, if this record is the log of one. Builds nothing.
    fn request_latency(&self) -> Option<f64> {
        match self.header.format {
            Format::Audit => audit::latency(&self.text, self.header.start),
            _ => request::latency(self.body()),
        }
        .map(|micros| micros as f64)
    }

    /// Whether it is an `"HTTP"` line that ends with its status, and so quotes no error to search.
    #[inline]
    pub fn is_bare_request(&self) -> bool {
        request::bare_status(self.body()).is_some()
    }

    /// Set if this record is the log of a request.
    #[inline]
    pub fn request_glance(&self) -> Option<Glance<'_>> {
        let took = match self.header.format {
            Format::Audit => audit::latency(&self.text, self.header.start).map(|exact| (exact, exact)),
            _ => request::rough_latency(self.body()),
        };
        Some(request::glance(&self.text, self.body(), took?))
    }

    pub fn trace_facts(&self, message: &Message, is_step_wanted: impl Fn(&Glance) -> bool, add: impl FnMut(Supplied)) {
        trace::facts(message, is_step_wanted, add);
    }

    pub fn fatal_fact(&self, message: &Message) -> Option<Supplied> {
        fatal::fact(&self.header, self.wrapping.level, message)
    }

    pub fn is_error(&self) -> bool {
        self.level().map_or_else(|| plain::has_error_tag(self.body()), |level| level == Level::Error)
    }

    pub fn error_fact(&self, message: &Message) -> Option<Supplied> {
        self.is_error().then(|| fatal::error_record(message))
    }

    pub fn excerpt_facts(&self, message: &Message, place: excerpt::ExcerptPlace, add: impl FnMut(Supplied)) {
        excerpt::lines(message, self.stamp().is_some(), place).for_each(add);
    }

    pub fn request_fact(&self, message: &Message) -> Option<Supplied> {
        request::fact(message, self.header.format, self.request_latency()?)
    }
}
