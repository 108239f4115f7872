//! One self-contained page. The report is embedded as JSON, and `page.js` draws it without ever parsing it as markup.

use std::io::{self, Write};

use serde_json::{Value, json};

use super::json::{Layout, write_masked};
use super::outline::{Entry, entries, fix_lines, fix_title};
use super::text::window::Window;
use super::words::number;
use super::{Context, overview};
use crate::finding::{Finding, Label, Report};

/// About 16 MB. Twice that takes a browser many seconds to open.
const MOST_FINDINGS: usize = 10_000;
const MOST_UNEXPLAINED: usize = 200;
const EVIDENCE_COLUMNS: usize = 260;

pub fn write(report: &Report, context: &Context, out: &mut dyn Write) -> io::Result<()> {
    write!(out, "{}<style>\n{}</style>\n", include_str!("page.html"), include_str!("page.css"))?;
    write!(out, r#"<script type="application/json" id="data">"#)?;
    write_masked(&data(report, context), Layout::Embedded, out)?;
    write!(
        out,
        "</script>\n<script type=\"module\">\n{}{}</script>\n",
        include_str!("timeline.js"),
        include_str!("page.js")
    )
}

/// The `Report` of `types.d.ts`.
fn data(report: &Report, context: &Context) -> Value {
    let mut entries = entries(report);
    let mut read = [overview::read(report), overview::caveats(report)].concat();
    let mut verdict = overview::verdict(report);
    if entries.len() > MOST_FINDINGS {
        entries.truncate(MOST_FINDINGS);
        verdict += &format!(" The worst {} are shown.", number(MOST_FINDINGS as u64));
    }
    if report.unexplained.len() > MOST_UNEXPLAINED {
        read.push(format!("Only the {MOST_UNEXPLAINED} most frequent unexplained messages are shown."));
    }
    let sources = report.sources.iter().map(|source| {
        let period = source.start.zip(source.end).map(|(start, end)| [start.as_millisecond(), end.as_millisecond()]);
        json!({"name": overview::source_name(source), "component": source.component, "cluster": source.cluster, "period": period})
    });
    let unexplained = report.unexplained.iter().take(MOST_UNEXPLAINED);
    let unexplained =
        unexplained.map(|it| json!({"template": it.template, "count": it.count, "evidence": evidence(&it.label)}));
    let rules = context.rules.iter().filter(|rule| report.findings.iter().any(|finding| finding.rule == rule.id));
    json!({
        "verdict": verdict,
        "read": read,
        "problems": report.problems.iter().map(ToString::to_string).collect::<Value>(),
        "sources": sources.collect::<Value>(),
        "findings": entries.iter().map(finding).collect::<Value>(),
        "unexplained": unexplained.collect::<Value>(),
        "rules": rules.map(|rule| json!({"id": rule.id, "summary": rule.summary, "docs": rule.docs})).collect::<Value>(),
    })
}

fn finding(entry: &Entry) -> Value {
    let finding = entry.finding;
    let causes = entry.causes.iter().map(|cause| {
        let evidence: Vec<_> = cause.primary().map(evidence).into_iter().collect();
        json!({"rule": cause.rule, "message": cause.message, "help": cause.help, "evidence": evidence, "fix": fix(cause)})
    });
    json!({
        "rule": finding.rule,
        "severity": finding.severity,
        "message": finding.message,
        "evidence": finding.labels.iter().map(evidence).collect::<Value>(),
        "remarks": entry.remarks().iter().map(|remark| json!([remark.kind, remark.text])).collect::<Value>(),
        "causes": causes.collect::<Value>(),
        "fix": fix(finding),
        "tracks": std::iter::once(finding).chain(entry.folded.iter().copied()).map(track).collect::<Value>(),
    })
}

/// What the timeline draws of a finding. Times are in milliseconds.
fn track(finding: &Finding) -> Value {
    let episodes =
        finding.episodes.iter().map(|it| json!([it.start.as_millisecond(), it.end.as_millisecond(), it.count]));
    json!({
        "rule": finding.rule,
        "severity": finding.severity,
        "subject": finding.subject_text(),
        "source": finding.source,
        "folded": finding.folded_into.is_some(),
        "episodes": episodes.collect::<Value>(),
        "latencies": finding.latencies.iter().map(|it| json!([it.time.as_millisecond(), it.seconds])).collect::<Value>(),
    })
}

fn evidence(label: &Label) -> Value {
    let Window { text, marked } = Window::new(&label.excerpt, EVIDENCE_COLUMNS, 0);
    let line = [&text[..marked.start], &text[marked.clone()], &text[marked.end..]];
    json!({"place": label.place(), "message": label.message, "line": line})
}

fn fix(finding: &Finding) -> Value {
    json!(finding.fix.as_ref().map(|fix| json!({"title": fix_title(fix), "lines": fix_lines(fix)})))
}
