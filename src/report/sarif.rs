//! SARIF 2.1.0, within what GitHub code scanning accepts.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::{Value, json};

use super::escape::{printable_lines, quotable};
use super::json::{Layout, write_masked};
use super::outline::{Entry, entries, fix_title};
use super::repository::Repository;
use super::text::window::Window;
use super::words::{number, shortened};
use super::{Context, RuleInfo, overview, printable};
use crate::finding::{Fix, Label, Position, Report};

const SCHEMA: &str = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

// GitHub refuses the whole file past either of the first two, and drops what is past the others.
const MOST_RESULTS: usize = 25_000;
const MOST_GZIPPED_BYTES: usize = 10_000_000;
const MOST_RELATED: usize = 99;
const MOST_TAGS: usize = 10;
const MOST_DESCRIPTION: usize = 1000;

/// A struct, so that the version comes first, as the standard asks.
#[derive(Serialize)]
struct Log {
    version: &'static str,
    #[serde(rename = "$schema")]
    schema: &'static str,
    runs: [Value; 1],
}

pub fn write(report: &Report, context: &Context, out: &mut dyn Write) -> io::Result<()> {
    write_within(report, context, (MOST_RESULTS, MOST_GZIPPED_BYTES), out)
}

/// Keeps as many of the worst findings as fit in a number of results and of gzipped bytes.
pub fn write_within(report: &Report, context: &Context, limits: (usize, usize), out: &mut dyn Write) -> io::Result<()> {
    let (most_results, most_bytes) = limits;
    let entries = entries(report);
    let mut kept = entries.len().min(most_results);
    loop {
        let run = run(report, &entries[..kept], entries.len() - kept, context);
        let mut bytes = Vec::new();
        write_masked(&Log { version: "2.1.0", schema: SCHEMA, runs: [run] }, Layout::Indented, &mut bytes)?;
        if kept == 0 || bytes.len() <= most_bytes || gzipped_size(&bytes)? <= most_bytes {
            return out.write_all(&bytes);
        }
        kept = kept * 3 / 4;
    }
}

fn gzipped_size(bytes: &[u8]) -> io::Result<usize> {
    // The fastest level overstates what the upload will make of it.
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes)?;
    Ok(encoder.finish()?.len())
}

fn run(report: &Report, entries: &[Entry], left_out: usize, context: &Context) -> Value {
    let repository = Repository::around(&context.directory);
    let notification = |level, text: &str| json!({"level": level, "message": message(text)});
    let problems = report.problems.iter().map(ToString::to_string);
    let mut notifications: Vec<_> = problems.map(|text| notification("error", &text)).collect();
    if left_out > 0 {
        let text =
            format!("The least severe findings ({}) are left out, to fit upload limits.", number(left_out as u64));
        notifications.push(notification("warning", &text));
    }
    notifications.extend(overview::caveats(report).iter().map(|text| notification("note", text)));
    json!({
        "tool": {"driver": {
            "name": env!("CARGO_PKG_NAME"),
            "version": env!("CARGO_PKG_VERSION"),
            "semanticVersion": env!("CARGO_PKG_VERSION"),
            "rules": context.rules.iter().map(rule).collect::<Value>(),
        }},
        "invocations": [{"executionSuccessful": report.problems.is_empty(), "toolExecutionNotifications": notifications}],
        "columnKind": "unicodeCodePoints",
        "results": entries.iter().filter_map(|entry| result(entry, context, &repository)).collect::<Value>(),
    })
}

fn rule(rule: &RuleInfo) -> Value {
    let summary = if rule.summary.trim().is_empty() { &rule.id } else { &rule.summary };
    let docs = if rule.docs.trim().is_empty() { summary } else { rule.docs.trim() };
    let is_prose = |paragraph: &&str| !paragraph.trim().is_empty() && !paragraph.starts_with(['#', '`']);
    let opening = docs.split("\n\n").find(is_prose).unwrap_or(summary);
    let mut tags: Vec<_> = rule.tags.iter().take(MOST_TAGS).collect();
    tags.sort();
    tags.dedup();
    json!({
        "id": rule.id,
        "shortDescription": {"text": shortened(&printable(summary), MOST_DESCRIPTION)},
        "fullDescription": {"text": shortened(&printable(opening), MOST_DESCRIPTION)},
        "help": {"text": docs, "markdown": docs},
        "defaultConfiguration": {"level": rule.severity},
        "properties": {"tags": tags},
    })
}

fn result(entry: &Entry, context: &Context, repository: &Repository) -> Option<Value> {
    let finding = entry.finding;
    let labels = entry.labels();
    let (primary, others) = labels.split_first()?;
    let folded = entry.folded.iter().filter_map(|folded| {
        Some(Label {
            message: format!("{}: {}", if folded.repeats.is_some() { "also" } else { "so" }, folded.rule),
            ..folded.primary()?.clone()
        })
    });
    let related: Vec<Label> = others.iter().cloned().chain(folded).take(MOST_RELATED).collect();

    // GitHub shows neither fixes nor a related location that the message does not link.
    let mut lines = vec![format!("{}.", finding.message.trim_end_matches('.'))];
    lines.extend(entry.remarks().iter().map(|remark| remark.line()));
    lines.extend(finding.fix.as_ref().map(|fix| format!("fix: {}", fix_title(fix))));
    let mut text = literal(&lines.join("\n"));
    let mut related_locations = Vec::new();
    for (id, label) in (1..).zip(&related) {
        let title = literal(&printable(if label.message.is_empty() { &label.path } else { label.message.as_str() }));
        text += &format!("\nsee: [{}]({id})", title.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]"));
        let mut location = location(label, repository);
        location["id"] = json!(id);
        related_locations.push(location);
    }

    let mut result = json!({
        "ruleId": finding.rule,
        "level": finding.severity,
        "message": {"text": text},
        "locations": [location(primary, repository)],
        "partialFingerprints": {"planelintFindingId/v1": finding.id},
        "occurrenceCount": finding.count.max(1),
    });
    // For a config on disk the upload hashes the line itself, and warns about any other value. That would not do for a
    // log, where lines begin with a time and every finding may be on line 1.
    if finding.status.is_some() || !repository.holds_file(&primary.path) {
        result["partialFingerprints"]["primaryLocationLineHash"] = json!(format!("{}:1", finding.id));
    }
    if let Some(index) = context.rules.iter().position(|rule| rule.id == finding.rule) {
        result["ruleIndex"] = json!(index);
    }
    if !related_locations.is_empty() {
        result["relatedLocations"] = related_locations.into();
    }
    if let Some(fix) = finding.fix.as_ref().and_then(|it| fix(it, repository)) {
        result["fixes"] = json!([fix]);
    }
    Some(result)
}

fn location(label: &Label, repository: &Repository) -> Value {
    let mut region = region(label.position);
    let window = Window::new(label.excerpt(), 400, 0);
    if !window.marked.is_empty() {
        region["snippet"] = json!({"text": window.text[window.marked.clone()]});
    }
    let mut location =
        json!({"physicalLocation": {"artifactLocation": {"uri": repository.uri(&label.path)}, "region": region}});
    if !label.message.is_empty() {
        location["message"] = message(&label.message);
    }
    location
}

fn region(position: Position) -> Value {
    let start = (position.line.max(1), position.column.max(1));
    let end = (position.end_line, position.end_column.max(1)).max(start);
    json!({"startLine": start.0, "startColumn": start.1, "endLine": end.0, "endColumn": end.1})
}

fn fix(fix: &Fix, repository: &Repository) -> Option<Value> {
    // Applying a masked replacement would damage the file.
    if fix.edits.iter().any(|edit| edit.masked.is_some() || quotable(&edit.replacement) != edit.replacement) {
        return None;
    }
    let replacements = fix
        .edits
        .iter()
        .map(|edit| json!({"deletedRegion": region(edit.position), "insertedContent": {"text": edit.replacement}}));
    Some(json!({
        "description": message(&fix.message),
        "artifactChanges": [{
            "artifactLocation": {"uri": repository.uri(&fix.edits.first()?.path)},
            "replacements": replacements.collect::<Value>(),
        }],
    }))
}

fn message(text: &str) -> Value {
    json!({"text": literal(text)})
}

/// In a message, `{0}` is a placeholder and `[text](target)` is a link.
fn literal(text: &str) -> String {
    printable_lines(text).replace('{', "{{").replace('}', "}}").replace("](", "] (")
}
