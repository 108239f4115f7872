//! Works out the layout of an input from its first lines.

use super::event_row;
use super::format::{Format, Header};
use super::layout::{Layout, Order, Wrap, columns as width};
use super::line::{self, Line, LinePart, Window};
use super::stamp::Stamp;
use super::text::physical_lines;
use super::wrapper::{self, document};
use crate::input::dress::margin_of;

/// How much of the input decides its layout.
pub const HEAD: usize = 64 << 10;
/// The lines of the head that are looked at. Small logs come by the thousand, so this is kept low.
const SAMPLE: usize = 24;
/// No terminal or editor wraps at fewer columns.
const NARROWEST: usize = 40;

pub fn layout(head: &[u8]) -> Layout {
    let head = &head[..head.len().min(HEAD)];
    let physical: Vec<_> = physical_lines(head).take(SAMPLE).collect();
    let sample = &head[..physical.last().map_or(0, |last| last.end)];
    let physical: Vec<_> = physical.into_iter().map(|range| &head[range]).collect();
    let margin = margin(&physical);
    let has_json = physical.iter().any(|line| past(margin, line).starts_with(b"{\""));
    let json_wrap = has_json.then(|| json_wrap(head, margin)).flatten();
    if json_wrap.is_none() && document::is_document(head) {
        return Layout { is_document: true, order: Order::ByTime, ..Layout::default() };
    }
    let mut layout = Layout {
        is_flat: is_flat(&physical),
        has_spelled_damage: wrapper::has_spelled_damage(sample),
        margin: margin.to_vec(),
        wrap: json_wrap,
        ..Layout::default()
    };
    if layout.is_flat {
        return layout;
    }
    let mut lines = Vec::with_capacity(SAMPLE);
    let plain = layout.clone();
    let window = Window::of(sample, &plain);
    window.lines_as_written(&mut |line| lines.push(std::mem::take(&mut **line)));
    layout.columns = columns(&lines);
    layout.order = order(&lines);
    if json_wrap.is_none() && lines.iter().any(|line| line.part != LinePart::Starts && line.wrapping.stamp.is_none()) {
        layout.wrap = wrap(&physical, margin);
    }
    layout
}

/// What stands before every record. One record that is indented among others is only quoted by the one above.
fn margin<'l>(lines: &[&'l [u8]]) -> &'l [u8] {
    let is_record = |line: &&[u8]| {
        let header = Header::at(line, margin_of(line).len());
        header.is_some_and(|header| header.stamp.is_some() || header.format == Format::Audit || header.level.is_some())
    };
    if lines.iter().all(|line| margin_of(line).is_empty()) {
        return b"";
    }
    let records: Vec<_> = lines.iter().copied().filter(is_record).collect();
    // A selection often starts at the first word, and so leaves out the margin of the first line.
    let is_trimmed = records.len() > 3 && !matches!(lines[0].last(), Some(b'<' | b':')) && records[0] == lines[0];
    let margins = records.iter().skip(usize::from(is_trimmed)).map(|line| margin_of(line));
    margins.min_by_key(|margin| margin.len()).unwrap_or_default()
}

fn past<'l>(margin: &[u8], line: &'l [u8]) -> &'l [u8] {
    if margin.is_empty() { line } else { line.strip_prefix(margin).unwrap_or(line) }
}

/// A JSON record shows that it was broken, however late the first long one comes.
fn json_wrap(head: &[u8], margin: &[u8]) -> Option<Wrap> {
    let lines = || physical_lines(head).map(|range| &head[range]);
    let opens = |line: &[u8]| past(margin, line).starts_with(b"{\"");
    let pairs = lines().zip(lines().skip(1));
    let broken: Vec<_> = pairs.filter(|(line, next)| !line.ends_with(b"}") && opens(line) && !opens(next)).collect();
    let widest = broken.iter().map(|(line, _)| width(line)).max().filter(|widest| *widest >= NARROWEST)?;
    let fits = |(line, next): &&(&[u8], &[u8])| {
        width(line) == widest && (width(next) == widest || width(next) < widest && next.ends_with(b"}"))
    };
    (2 * broken.iter().filter(fits).count() > broken.len()).then_some(Wrap::AtColumn(widest))
}

fn is_flat(lines: &[&[u8]]) -> bool {
    // One further header may be a stream's name in front of the line's own, or a quotation.
    let holds_many = |line: &[u8]| {
        let inner = line::inner_starts(&line[..line.len().min(8 << 10)]).len();
        inner >= 2 && !line.starts_with(b"{\"log\"")
            || inner == 1 && lines.len() == 1 && super::format::klog::header(line, 0).is_some()
    };
    let long = lines.iter().filter(|line| line.len() > 120).take(3).filter(|line| holds_many(line));
    2 * long.map(|line| line.len()).sum::<usize>() > lines.iter().map(|line| line.len()).sum()
}

fn columns(lines: &[Line]) -> usize {
    let headed = || lines.iter().filter(|line| line.header.stamp.is_some());
    if headed().next().is_none() {
        return shared_names(lines);
    }
    let mut counts = [0; 4];
    // stern's own time may stand between the names and the record.
    for prefix in headed().map(|line| &line.text[..line.header.start]) {
        let time = (0..prefix.len()).find(|at| super::stamp::dated(prefix, *at).is_some());
        counts[wrapper::name_columns(&prefix[..time.unwrap_or(prefix.len())]).unwrap_or(0)] += 1;
    }
    (1..counts.len()).find(|columns| 2 * counts[*columns] > headed().count()).unwrap_or(0)
}

/// Without any header, names show only by being the same on every line, as `web-1 manager ` would be.
fn shared_names(lines: &[Line]) -> usize {
    let names = |line: &Line| memchr::memchr_iter(b' ', &line.text).nth(1).map(|end| line.text[..=end].to_vec());
    let first = lines.first().and_then(names).filter(|first| first.contains(&b'-') && lines.len() >= 3);
    let shared = first.filter(|first| lines.iter().all(|line| line.text.starts_with(first.trim_ascii_end())));
    shared.and_then(|names| wrapper::name_columns(&names)).unwrap_or(0)
}

fn order(lines: &[Line]) -> Order {
    let steps = |time: fn(&Line) -> Option<Stamp>| {
        let times: Vec<_> = lines.iter().filter_map(time).map(Stamp::rank).collect();
        let pairs = || times.iter().zip(times.iter().skip(1));
        (pairs().filter(|(a, b)| b < a).count(), pairs().filter(|(a, b)| b > a).count())
    };
    let is_disordered = match (steps(|line| line.wrapping.stamp), steps(|line| line.header.stamp)) {
        ((0, 0), (back, forward)) => back >= 3 && back > 3 * forward,
        ((back, forward), _) => 3 * back > forward,
    };
    if is_disordered { Order::ByTime } else { Order::AsWritten }
}

fn wrap(lines: &[&[u8]], margin: &[u8]) -> Option<Wrap> {
    const WIDEST_PROSE: usize = 240;
    let widest = lines.iter().map(|line| width(line)).max().filter(|widest| *widest >= NARROWEST)?;
    // Repeated messages are equally long too, but they also start alike.
    let pairs = lines.iter().zip(lines[1..].iter().map(|next| past(margin, next)));
    let pairs = pairs.filter(|(line, next)| past(margin, line).get(..8) != next.get(..8));
    // The rows of a table are equally long too, but padded.
    let is_padded = |line: &[u8]| !line::starts_anew(line) && event_row::has_columns(line);
    // So are a table's borders, banners, and lines with a mark such as `[ ok ]` at the right edge.
    let edges = [b" |".as_slice(), b"-+", b"---", b"===", b" ]"];
    let is_drawn = |line: &[u8]| edges.iter().any(|end| line.trim_ascii_end().ends_with(end));
    let pairs = pairs.filter(|(line, _)| !is_drawn(line));
    let broken: Vec<_> = pairs.filter(|(_, next)| !line::starts_anew(next) && !is_padded(next)).collect();
    let at_word = broken.iter().filter(|(line, next)| Wrap::AtWord(widest).may_have_broken(line, next));
    // The short lines of a command's output are about as long as each other too, but none of them starts a record.
    let at_word = if at_word.clone().any(|(line, _)| line::starts_anew(line)) { at_word.count() } else { 0 };
    let broken: Vec<_> = broken.into_iter().map(|(line, _)| *line).collect();
    let at_column = broken.iter().filter(|line| width(line) == widest).count();
    let after_space = broken.iter().filter(|line| line.ends_with(b" ") && !line.ends_with(b"  ")).count();
    let is_common = |count: usize| count > 0 && 2 * count >= broken.len();
    // The last piece of a wrapped line has no space after it.
    let is_space_a_mark = lines.iter().any(|line| !line.is_empty() && !line.ends_with(b" "));
    if is_space_a_mark && after_space >= at_column && is_common(after_space) {
        return Some(Wrap::AfterSpace(widest));
    }
    if at_column >= 2 && is_common(at_column) {
        return Some(Wrap::AtColumn(widest));
    }
    (at_word >= 2 && 4 * at_word >= 3 * broken.len() && widest <= WIDEST_PROSE).then_some(Wrap::AtWord(widest))
}
