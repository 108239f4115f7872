//! Facts about text that gave no object, and about suppressions.

use rustc_hash::FxHashSet;

use super::{ConfigFact, Sink, derived};
use crate::fact::{Field, Span, Type, kind};
use crate::manifest::document::{Content, Document};
use crate::manifest::file::File;
use crate::manifest::set::ObjectSet;
use crate::manifest::yaml::Node;
use crate::manifest::{is_kustomization, resource, suppression};

kind!(SyntaxError, "syntax-error", "A document that is meant for Kubernetes, but cannot be read as an object.", {
    problem: Text "`syntax`, `encoding`, `foreign` for colours, a margin or a tool's output, or `untyped` for a missing `apiVersion` or `kind`",
    reason: Text "what the parser said, or the key that is missing",
    document: Text "the document's kind and name, as far as they can be read",
});

kind!(Template, "template", "A Helm chart, or a file with template actions, that has not been rendered.", {
    chart: Text "the chart's folder",
});

kind!(Suppression, "suppression", "One rule id in a `planelint: ignore` comment or a `planelint/ignore` annotation.", {
    rule: Text "the id; no value if the comment cannot be read",
    form: Text "`comment` or `annotation`",
    known: Bool "whether there is such a rule",
    selected: Bool "whether that rule ran",
    used: Bool "whether it silenced anything",
    nearest: Text "for an unknown id, the most similar one",
});

pub fn syntax_errors<'s>(set: &'s ObjectSet<'s>, sink: &mut Sink<'s, '_>) {
    let with_objects: FxHashSet<u32> = set.objects.iter().map(|object| object.file.index).collect();
    for &file in &set.files {
        let has_objects = with_objects.contains(&file.index);
        let mut push = |problem: &str, reason: &str, document: Option<&Document>, span: Span| {
            let document = derived(document.map(|document| describe(&file.shown()[document.range.clone()])));
            let fact = SyntaxError { problem: Field::derived(problem), reason: Field::new(reason, span), document };
            sink.state(span, fact);
        };
        if let Some(at) = file.invalid_byte.filter(|_| has_objects) {
            push("encoding", "a byte is not UTF-8", None, file.span(at..at + 1));
        }
        let is_to_be_applied = |_: &usize| set.objects.iter().any(|it| it.file.index == file.index && !it.is_live);
        if let Some(at) = file.foreign_text.filter(is_to_be_applied) {
            push("foreign", "it holds text that is not YAML", None, file.span_from(at));
        }
        for document in &file.documents {
            match &document.content {
                Content::Broken { at, reason }
                    if has_objects || file.is_paste || set.is_built(file) || looks_like_object(file, document) =>
                {
                    let span = file.span_from(
                        (*at).min(document.range.start + file.text[document.range.clone()].trim_end().len()),
                    );
                    // The parser quotes the character that it stopped at.
                    let is_hidden = file.shown()[document.range.clone()] != file.text[document.range.clone()];
                    let reason =
                        if is_hidden { reason.split([':', '`']).next().unwrap_or_default().trim_end() } else { reason };
                    push("syntax", reason, Some(document), span);
                }
                Content::Parsed(tree) if !set.is_patch_file(file) => {
                    if let Some((missing, present)) = missing_type(tree.root()) {
                        push("untyped", missing, Some(document), present.span());
                    }
                }
                _ => {}
            }
        }
    }
}

pub fn templates<'s>(set: &'s ObjectSet<'s>, sink: &mut Sink<'s, '_>) {
    for &file in &set.files {
        let action = file.documents.iter().find_map(|document| match document.content {
            Content::Template { at } if looks_like_object(file, document) => Some(at),
            _ => None,
        });
        if let Some(at) = file.chart.as_ref().map(|_| 0).or(action) {
            let fact = Template { chart: derived(file.chart.as_deref()) };
            sink.state(file.span_from(at), fact);
        }
    }
}

/// What the engine learnt about one suppression.
pub struct SuppressionUse<'a> {
    pub known: bool,
    pub selected: bool,
    pub used: bool,
    pub nearest: Option<&'a str>,
}

pub fn suppression_fact<'s>(
    set: &ObjectSet<'s>,
    written: &suppression::Suppression<'s>,
    outcome: &SuppressionUse<'_>,
) -> ConfigFact<'s> {
    let fact = Suppression {
        rule: Field {
            value: Some(written.rule).filter(|rule| !rule.is_empty()).map(Into::into),
            span: Some(written.span),
        },
        form: Field::derived(if written.is_comment { "comment" } else { "annotation" }),
        known: Field::derived(outcome.known),
        selected: Field::derived(outcome.selected),
        used: Field::derived(outcome.used),
        nearest: derived(outcome.nearest),
    };
    ConfigFact::new(set, written.object, None, written.span, fact.into())
}

/// A repository holds much YAML that is not for Kubernetes, and its faults are not ours to report.
fn looks_like_object(file: &File, document: &Document) -> bool {
    let text = &file.text[document.range.clone()];
    let has_key = |key: &str| text.contains(&format!("{key}:")) || text.contains(&format!("\"{key}\""));
    is_kustomization(&file.path)
        || document.source.is_some()
        || ["apiVersion", "kind", "metadata"].into_iter().filter(|key| has_key(key)).count() >= 2
}

/// The key that a named object lacks, and the other of the two.
fn missing_type(root: Node<'_>) -> Option<(&'static str, Node<'_>)> {
    let (api_version, kind) = (root.get("apiVersion"), root.get("kind"));
    let is_built_in =
        |text: &str| text.rsplit_once('/').map_or(text == "v1", |(group, _)| resource::is_built_in(group));
    match (api_version.text(), kind.text()) {
        _ if !root.at("metadata.name").is_set() => None,
        (None, Some(name)) if name.starts_with(char::is_uppercase) => Some(("apiVersion", kind)),
        (Some(text), None) if is_built_in(text) => Some(("kind", api_version)),
        _ => None,
    }
}

fn describe(text: &str) -> String {
    let value = |key: &str| {
        let found = text.lines().find_map(|line| line.strip_prefix(key))?.trim().trim_matches(['"', '\'']);
        Some(found)
            .filter(|value| !value.is_empty() && value.chars().all(|c| c.is_ascii_alphanumeric() || ".-:".contains(c)))
    };
    match (value("kind:"), value("  name:")) {
        (Some(kind), Some(name)) => format!("{kind} {name}"),
        (Some(kind), None) => format!("this {kind}"),
        (None, _) => "this document".to_owned(),
    }
}
