//! Parts the manifests in a text from what a tool or a person wrote around them.

use std::ops::Range;

use super::chatter::Chatter;
use super::{Verdict, json, text};
use crate::input::dress::{self, Margin, Plain};
use crate::input::name::{self, Hint};
use crate::state;

/// With more other lines than this, and than its manifests have, a text is a log that quotes them.
const MOST_CHATTER: usize = 24;
const HELM_SOURCE: &str = "# Source: ";

/// Manifests that cannot be parsed as they stand, for the lines around them or the dress on their own.
#[derive(Debug)]
pub struct Paste {
    /// Lines that interrupt a document are blank in it.
    pub plain: Plain,
    /// In the plain text.
    pub documents: Vec<Range<usize>>,
    /// The other lines, in the text as written.
    pub logs: Vec<Range<usize>>,
    /// If its name says that the file is to be applied: where in the plain text a client gives up.
    pub refused_at: Option<usize>,
    /// Whether its name, or Helm's comments, show that the manifests are its point.
    pub is_for_manifests: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Part {
    Manifest,
    Log,
    Neither,
}

struct Line<'t> {
    text: &'t str,
    range: Range<usize>,
    chatter: Option<Chatter>,
    part: Part,
}

/// The lines of one document, among which asides may stand.
struct Block {
    lines: Range<usize>,
    is_typed: bool,
    is_whole: bool,
}

impl Paste {
    /// None for manifests that can be parsed as they stand, and for a text that is not about manifests.
    pub fn of(written: &[u8], path: &str) -> Option<Self> {
        let is_config = name::hint(path) == Hint::Yaml || path.ends_with(".json");
        // YAML may be indented as a whole, and a client takes it so.
        let margin = Margin::of_stamps(written).unwrap_or_else(|| Margin::of(written));
        let margin = Some(margin).filter(|margin| !(is_config && margin.is_spaces())).unwrap_or_default();
        if margin.is_empty() && is_plainly_yaml(written, is_config) {
            return None;
        }
        let mut plain = Plain::of(written, &margin);
        let mut lines = lines(&plain.bytes);
        let blocks = blocks(&mut lines);
        let first = blocks.iter().find(|block| block.is_whole)?;

        let count = |part| lines.iter().filter(|line| line.part == part && !line.text.is_empty()).count();
        let has = |chatter| lines.iter().any(|line| line.chatter == Some(chatter));
        let is_for_manifests = is_config || lines.iter().any(|line| line.text.starts_with(HELM_SOURCE));
        let is_ticket = has(Chatter::Fence) && (has(Chatter::Aside) || has(Chatter::Verdict));
        // The steps of a CI job may render one chart many times, or print live objects, so Helm's comments do not settle it.
        let is_job = margin.is_stamped && !is_config;
        let is_mostly_log = is_ticket || count(Part::Log) > count(Part::Manifest).max(MOST_CHATTER);
        if is_mostly_log && (is_job || !is_for_manifests) || is_job && state::looks_live(&plain.bytes) {
            return None;
        }
        let own = lines[first.lines.start].range.start..lines[first.lines.end - 1].range.end;
        let is_dressed = !margin.is_empty() || dress::is_marked(&written[plain.sources.written(own.clone())]);
        let has_title = lines.iter().find(|line| !line.text.is_empty()).is_some_and(|line| line.part == Part::Log);
        if !(is_dressed || has_title && !is_config || lines.iter().any(|line| line.chatter.is_some())) {
            return None;
        }

        let refused_at = if is_dressed { Some(own.start) } else { intrusion(&lines, &blocks) }.filter(|_| is_config);
        let range = |block: &Block| lines[block.lines.start].range.start..lines[block.lines.end - 1].range.end;
        let (documents, logs) = (blocks.iter().map(range).collect(), logs(&lines, written));
        let others: Vec<_> = lines.into_iter().filter(|it| it.part != Part::Manifest).map(|it| it.range).collect();
        others.into_iter().for_each(|line| plain.bytes[line].fill(b'\n'));
        Some(Self { plain, documents, logs, refused_at, is_for_manifests })
    }
}

/// Whether a line says `apiVersion:`, behind any prefix, and one near it says `kind:`.
pub fn quotes_manifest(head: &[u8]) -> bool {
    const NEAR: usize = 200;
    memchr::memmem::find_iter(head, "apiVersion: ").any(|at| {
        let around = &head[at.saturating_sub(NEAR)..head.len().min(at + NEAR)];
        let ends_a_line = |key: &str| {
            let mut values = around.split(|byte| matches!(byte, b'\n' | b'\r')).filter_map(|line| {
                memchr::memmem::find(line, key.as_bytes()).map(|found| line[found + key.len()..].trim_ascii())
            });
            values.any(|value| !value.contains(&b' '))
        };
        ["apiVersion: ", "kind: ", "metadata:"].into_iter().all(ends_a_line)
    })
}

/// Spares nearly every config a copy and a closer look. In one that is named as such, a title is a mistake to report.
fn is_plainly_yaml(written: &[u8], is_config: bool) -> bool {
    let starts = [0].into_iter().chain(memchr::memchr_iter(b'\n', written).map(|at| at + 1));
    let lines = starts.filter(|start| written.get(*start) != Some(&b' ')).map(|start| first_line(&written[start..]));
    !dress::is_marked(written)
        && (is_config || lines.clone().take_while(|line| !is_type(line)).all(is_yaml))
        && lines.filter_map(Chatter::of).next().is_none()
}

fn first_line(bytes: &[u8]) -> &str {
    let line = &bytes[..memchr::memchr(b'\n', bytes).unwrap_or(bytes.len())];
    line.utf8_chunks().next().map_or("", |chunk| chunk.valid().trim_start_matches('\u{feff}').trim_end())
}

fn lines(plain: &[u8]) -> Vec<Line<'_>> {
    let mut end = 0;
    let line = |bytes| {
        let text = first_line(bytes);
        end += bytes.len();
        Line { text, range: end - bytes.len()..end, chatter: Chatter::of(text), part: Part::Log }
    };
    plain.split_inclusive(|byte| *byte == b'\n').map(line).collect()
}

/// Finds the documents, and gives each line its part.
fn blocks(lines: &mut [Line]) -> Vec<Block> {
    let (mut blocks, mut at, mut is_advice, mut follows_document) = (Vec::new(), 0, false, true);
    while let Some(line) = lines.get(at) {
        let is_rendered = |at: usize| lines.get(at).is_some_and(|line| line.text.starts_with(HELM_SOURCE));
        let is_rendered = is_rendered(at) || is_marker(line.text) && is_rendered(at + 1);
        is_advice = match line.chatter {
            Some(Chatter::Notes) => true,
            Some(Chatter::Prompt) => false,
            _ => is_advice && !is_rendered,
        };
        let opens = if follows_document { is_yaml(line.text) } else { opens_document(line.text) };
        if line.chatter == Some(Chatter::Values) {
            let length = lines[at..].iter().take_while(|it| !matches!(it.text, "HOOKS:" | "MANIFEST:" | "---")).count();
            lines[at..at + length].iter_mut().for_each(|line| line.part = Part::Neither);
            (at, follows_document) = (at + length, false);
        } else if line.chatter.is_some() || is_advice || !opens {
            lines[at].part = if line.chatter == Some(Chatter::Fence) { Part::Neither } else { Part::Log };
            (at, follows_document) = (at + 1, false);
        } else {
            // Between two documents, whatever stands after a marker was meant as a third.
            let is_meant = is_rendered || follows_document && is_marker(line.text);
            let end = at + length(&lines[at..], is_meant);
            let block = Block::new(lines, at..end);
            let precedes_marker = lines.get(end).is_some_and(|line| is_marker(line.text));
            follows_document =
                (block.is_typed || is_meant || follows_document && precedes_marker) && !reports_status(&lines[at..end]);
            if follows_document {
                lines[at..end].iter_mut().filter(|it| it.chatter.is_none()).for_each(|it| it.part = Part::Manifest);
                blocks.push(block);
            }
            at = end;
        }
    }
    blocks
}

/// How many lines the document has that starts here. A line in it that is not YAML is a mistake to report.
fn length(lines: &[Line], mut is_meant: bool) -> usize {
    let mut length = 1;
    for (index, line) in lines.iter().enumerate().skip(1) {
        let (above, below) = (&lines[index - 1], lines.get(index + 1));
        is_meant |= is_type(above.text);
        let stands_apart = above.text.is_empty() && below.is_none_or(|below| !below.text.starts_with(' '))
            || below.is_some_and(|below| below.chatter == Some(Chatter::Verdict));
        match line.chatter {
            Some(Chatter::Aside) => {}
            Some(_) => break,
            None if is_marker(line.text) || lines[length - 1].text == "}" && !line.text.is_empty() => break,
            None if length < index && line.text.is_empty() => {}
            None if length < index && (!is_yaml(line.text) || line.text.starts_with('\t')) => break,
            None if !is_yaml(line.text) && (!is_meant || stands_apart) => break,
            None => length = index + 1,
        }
    }
    length
}

impl Block {
    fn new(all: &[Line], lines: Range<usize>) -> Self {
        let own = || all[lines.clone()].iter().filter(|line| line.chatter.is_none()).map(|line| line.text);
        let body = || own().skip_while(|text| text.is_empty() || text.starts_with('#') || is_marker(text));
        if body().next().is_some_and(json::is_start) {
            let is_object = json::guess(&body().collect::<String>()).verdict == Verdict::Config;
            return Self { lines, is_typed: is_object, is_whole: is_object };
        }
        let types = own().filter(|text| is_type(text)).count();
        let is_whole = types >= 2 && own().filter_map(text::key).count() > types;
        Self { lines, is_typed: types > 0, is_whole }
    }
}

/// An object with a message in its status is evidence, which the rules for logs read.
fn reports_status(lines: &[Line]) -> bool {
    let status = lines.iter().skip_while(|line| line.text != "status:").skip(1);
    status.take_while(|line| line.text.starts_with(' ')).any(|line| line.text.contains(" message: "))
}

/// The first other line that no marker keeps apart from an object.
fn intrusion(lines: &[Line], blocks: &[Block]) -> Option<usize> {
    let is_other = |line: &&Line| line.part != Part::Manifest && !line.text.is_empty();
    let mut documents = lines
        .chunk_by(|_, next| !is_marker(next.text))
        .scan(0, |start, document| Some((std::mem::replace(start, *start + document.len()), document)));
    documents.find_map(|(start, document)| {
        let inside = blocks[blocks.partition_point(|block| block.lines.start < start)..].iter();
        let has_object = inside.take_while(|it| it.lines.start < start + document.len()).any(|it| it.is_typed);
        document.iter().find(is_other).filter(|_| has_object).map(|line| line.range.start)
    })
}

fn logs(lines: &[Line], written: &[u8]) -> Vec<Range<usize>> {
    let mut logs: Vec<Range<usize>> = Vec::new();
    let mut start = 0;
    for (line, bytes) in lines.iter().zip(written.split_inclusive(|byte| *byte == b'\n')) {
        match logs.last_mut().filter(|last| last.end == start) {
            _ if line.part != Part::Log => {}
            Some(last) => last.end += bytes.len(),
            None => logs.extend((!line.text.is_empty()).then_some(start..start + bytes.len())),
        }
        start += bytes.len();
    }
    logs
}

fn is_marker(line: &str) -> bool {
    line == "---" || line.starts_with("--- #")
}

fn is_type(line: &str) -> bool {
    matches!(text::key(line), Some("apiVersion" | "kind"))
}

/// After other text, a line needs to be plainer about it than one that goes on with a document.
fn opens_document(line: &str) -> bool {
    is_marker(line)
        || line.starts_with(['#', '{'])
        || text::key(line).is_some_and(|key| key.starts_with(char::is_lowercase))
}

fn is_yaml(line: &str) -> bool {
    line.is_empty()
        || line == "..."
        || line.starts_with([' ', '\t', '-', '#', '%', '{', '}', ']'])
        || line.starts_with("//")
        || text::key(line).is_some()
}
