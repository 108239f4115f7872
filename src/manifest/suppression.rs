//! Comments and annotations that silence a rule, and the bytes that each covers.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::file::{Document, File};
use super::object::Object;
use super::set::Set;
use super::yaml::Node;
use crate::fact::Span;

const COMMENT_PREFIX: &str = "planelint:";
const ANNOTATION: &str = "planelint/ignore";

/// One rule id in one comment or annotation.
pub struct Suppression<'s> {
    /// Empty for a comment that is addressed to planelint but cannot be read.
    pub rule: &'s str,
    pub span: Span,
    pub object: Option<&'s Object<'s>>,
    pub is_comment: bool,
    covers: Range<usize>,
}

pub struct Suppressions<'s> {
    pub all: Vec<Suppression<'s>>,
    /// By file, start of document and rule.
    nearby: FxHashMap<(u32, usize, &'s str), Vec<usize>>,
}

impl<'s> Suppressions<'s> {
    pub fn new(set: &'s Set<'s>) -> Self {
        let mut all = Vec::new();
        for file in set.files {
            for document in &file.documents {
                all.extend(
                    document.comments.iter().flat_map(|comment| read_comment(set, file, document, comment.clone())),
                );
            }
        }
        // A patch's annotation is meant for the object that it is merged into.
        for object in set.whole_objects() {
            let node = object.annotation(ANNOTATION);
            all.extend(ids(node.text().unwrap_or_default()).map(|rule| Suppression {
                rule,
                span: narrow(object.file, node.range(), rule).unwrap_or(node.span()),
                object: Some(object),
                is_comment: false,
                covers: object.root.range(),
            }));
        }
        let mut nearby: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (index, suppression) in all.iter().enumerate() {
            nearby.entry(key(set.files, suppression.span, suppression.rule)).or_default().push(index);
        }
        Self { all, nearby }
    }

    /// The indexes of the suppressions of `rule` that cover `span`.
    pub fn covering(&self, files: &[File], rule: &'s str, span: Span) -> impl Iterator<Item = usize> {
        let nearby = self.nearby.get(&key(files, span, rule)).into_iter().flatten().copied();
        nearby.filter(move |&index| self.all[index].covers.contains(&(span.start as usize)))
    }
}

fn key<'s>(files: &[File], span: Span, rule: &'s str) -> (u32, usize, &'s str) {
    let document = files[span.file as usize].document_at(span.start as usize);
    (span.file, document.map_or(0, |document| document.range.start), rule)
}

fn read_comment<'s>(
    set: &'s Set<'s>,
    file: &'s File,
    document: &Document,
    comment: Range<usize>,
) -> Vec<Suppression<'s>> {
    let text = &file.shown()[comment.clone()];
    // It may follow another tool's directive, as in `# noqa # planelint: ignore[…]`.
    let Some(directive) = text.split('#').find_map(|part| part.trim_start().strip_prefix(COMMENT_PREFIX)) else {
        return Vec::new();
    };
    let listed = directive.trim_start().strip_prefix("ignore[").and_then(|rest| rest.split_once(']'));
    let mut rules: Vec<_> = listed.into_iter().flat_map(|(list, _)| ids(list)).collect();
    if rules.is_empty() {
        rules.push("");
    }
    let covers = coverage(file, document, comment.start);
    let first =
        set.objects.partition_point(|object| (object.file.index, object.root.range().end) < (file.index, covers.start));
    let object = set.objects.get(first).filter(|object| std::ptr::eq(object.document, document));
    let suppression = |rule: &'s str| {
        let span = narrow(file, comment.clone(), rule).unwrap_or(file.span(comment.clone()));
        Suppression { rule, span, object, is_comment: true, covers: covers.clone() }
    };
    rules.into_iter().map(suppression).collect()
}

/// A comment covers its own line, or the next if it stands alone, and everything that is nested under that line.
fn coverage(file: &File, document: &Document, comment: usize) -> Range<usize> {
    let Some(root) = document.tree().map(|tree| tree.root()) else { return 0..0 };
    let mut line = file.line_around(comment);
    if comment < root.range().start {
        return document.range.clone();
    }
    let is_blank =
        |line: &Range<usize>| file.text[line.clone()].trim_start().chars().next().is_none_or(|first| first == '#');
    while is_blank(&line) && file.next_line(line.start) < document.range.end {
        line = file.line_around(file.next_line(line.start));
    }
    line.start..nested_end(root, &line).unwrap_or(0).max(line.end)
}

/// The end of the outermost entry or item that starts on `line`.
fn nested_end(node: Node<'_>, line: &Range<usize>) -> Option<usize> {
    node.children().find_map(|child| match child.entry_start() {
        at if line.contains(&at) => Some(child.range().end),
        at if at < line.start && child.range().end > line.start => nested_end(child, line),
        _ => None,
    })
}

fn ids(list: &str) -> impl Iterator<Item = &str> {
    list.split(|character: char| character == ',' || character.is_whitespace()).filter(|id| !id.is_empty())
}

fn narrow(file: &File, range: Range<usize>, id: &str) -> Option<Span> {
    let at = range.start + file.text[range].find(id).filter(|_| !id.is_empty())?;
    Some(file.span(at..at + id.len()))
}
