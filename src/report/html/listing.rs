//! The findings as the page holds them, within what a browser opens quickly.

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::jobs::Jobs;
use crate::finding::{Finding, Label, Report, Severity, Status, subject};
use crate::report::outline::{entries, fix_lines, fix_title};
use crate::report::text::window::Window;
use crate::report::words::{counted, number};

const EVIDENCE_COLUMNS: usize = 320;

#[derive(Clone, Copy)]
pub struct Limits {
    /// Folded ones included.
    findings: usize,
    detail_bytes: usize,
    /// So many roots of each rule keep their details past the limit, or a chronic fault would crowd out a rare one.
    details_of_each_rule: usize,
}

impl Limits {
    pub const PAGE: Self = Self { findings: 100_000, detail_bytes: 16 << 20, details_of_each_rule: 20 };
}

#[derive(Serialize)]
pub struct Listed<'a> {
    id: &'a str,
    rule: &'a str,
    severity: Severity,
    status: Option<Status>,
    message: &'a str,
    subject: String,
    place: String,
    job: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    source: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    recording: Option<usize>,
    episodes: Vec<(i64, i64, u64)>,
    #[serde(skip_serializing_if = "Option::is_none")]
    follows: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    repeats: Option<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    causes: Vec<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    folded: Vec<Listed<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    detail: Option<Box<Detail<'a>>>,
}

#[derive(Serialize)]
struct Detail<'a> {
    subject: String,
    evidence: Vec<Evidence<'a>>,
    grounds: Option<&'a str>,
    notes: &'a [String],
    help: &'a str,
    fix: Option<Fix>,
    delays: Vec<(i64, f64)>,
}

#[derive(Serialize)]
pub struct Evidence<'a> {
    place: String,
    message: &'a str,
    line: [String; 3],
}

#[derive(Serialize)]
struct Fix {
    title: String,
    lines: Vec<String>,
}

/// The roots with what is folded into them, and a sentence on each kind of thing that was left out.
pub fn list<'a>(report: &'a Report, jobs: &Jobs, limits: Limits) -> (Vec<Listed<'a>>, Vec<String>) {
    let recordings: FxHashMap<&str, usize> = report.clusters.iter().map(|it| it.name.as_str()).zip(0..).collect();
    let mut of_rule = FxHashMap::<&str, usize>::default();
    let (mut roots, mut held, mut bare, mut bytes) = (Vec::new(), 0, 0, 0);
    for entry in entries(report) {
        if held == limits.findings {
            break;
        }
        let earlier = of_rule.entry(&entry.finding.rule).or_default();
        let is_rare = *earlier < limits.details_of_each_rule;
        *earlier += 1;
        let has_room = bytes < limits.detail_bytes;
        let mut listed = |finding: &'a Finding| {
            // The second bound is for one tree that is larger than the whole allowance.
            let is_detailed = (has_room || is_rare) && bytes < 2 * limits.detail_bytes;
            let detail = is_detailed.then(|| Box::new(Detail::new(finding)));
            bytes += detail.as_ref().and_then(|it| serde_json::to_vec(it).ok()).map_or(0, |json| json.len());
            bare += usize::from(!is_detailed);
            let recording = recordings.get(finding.folder.as_str()).filter(|_| finding.is_about_state()).copied();
            Listed { job: jobs.of(finding), recording, detail, ..Listed::new(finding) }
        };
        let mut root = listed(entry.finding);
        root.causes = entry.causes.iter().map(|cause| cause.id.as_str()).collect();
        root.folded = entry.folded.into_iter().take(limits.findings - held - 1).map(listed).collect();
        held += 1 + root.folded.len();
        roots.push(root);
    }
    let mut omissions = Vec::new();
    if held < report.findings.len() {
        let (held, all) = (number(held), number(report.findings.len()));
        omissions.push(format!(
            "This page lists and counts the worst {held} of {all} findings, folded ones included. `--format json` has them all."
        ));
    }
    if bare > 0 {
        omissions.push(format!(
            "To keep this page small, the evidence of {}, folded ones included, is neither shown nor searched. Lint fewer inputs to see it.",
            counted(bare, "finding")
        ));
    }
    (roots, omissions)
}

impl<'a> Listed<'a> {
    fn new(finding: &'a Finding) -> Self {
        let episodes = finding.episodes.iter().map(|it| (it.start.as_millisecond(), it.end.as_millisecond(), it.count));
        Self {
            id: &finding.id,
            rule: &finding.rule,
            severity: finding.severity,
            status: finding.status,
            message: &finding.message,
            subject: subject::without_generated(&finding.subject_text()),
            place: finding.primary().map(Label::place).unwrap_or_default(),
            job: None,
            source: finding.source,
            recording: None,
            episodes: episodes.collect(),
            follows: finding.explained_by.as_deref(),
            repeats: finding.repeats.as_deref(),
            causes: Vec::new(),
            folded: Vec::new(),
            detail: None,
        }
    }
}

impl<'a> Detail<'a> {
    fn new(finding: &'a Finding) -> Self {
        Self {
            subject: finding.subject_text(),
            evidence: finding.labels.iter().map(Evidence::new).collect(),
            grounds: finding.status_reason.as_deref(),
            notes: &finding.notes,
            help: &finding.help,
            fix: finding.fix.as_ref().map(|fix| Fix { title: fix_title(fix), lines: fix_lines(fix) }),
            delays: finding.latencies.iter().map(|it| (it.time.as_millisecond(), it.seconds)).collect(),
        }
    }
}

impl<'a> Evidence<'a> {
    pub fn new(label: &'a Label) -> Self {
        let Window { text, marked } = Window::new(label.excerpt(), EVIDENCE_COLUMNS, 0);
        let line = [&text[..marked.start], &text[marked.clone()], &text[marked.end..]].map(str::to_owned);
        Self { place: label.place(), message: &label.message, line }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Five roots of one rule and then one of another, each with a consequence.
    fn report() -> Report {
        let trees = ["chronic"; 5].into_iter().chain(["rare"]).enumerate().flat_map(|(index, rule)| {
            let root = Finding {
                id: index.to_string(),
                rule: rule.into(),
                help: "h".repeat(900).into(),
                ..Finding::default()
            };
            let folded = Finding { id: format!("{index}.1"), folded_into: Some(root.id.clone()), ..Finding::default() };
            [root, folded]
        });
        Report { findings: trees.collect(), ..Report::default() }
    }

    #[test]
    fn a_rare_fault_keeps_its_evidence_past_the_limit() {
        let report = report();
        let limits = Limits { detail_bytes: 2000, details_of_each_rule: 1, ..Limits::PAGE };
        let (roots, omissions) = list(&report, &Jobs::new(&report), limits);
        let detailed: Vec<_> = roots.iter().map(|root| root.detail.is_some()).collect();
        assert_eq!(detailed, [true, true, false, false, false, true]);
        assert!(matches!(&omissions[..], [only] if only.contains("evidence of 6 findings")), "{omissions:?}");
    }

    #[test]
    fn findings_past_the_limit_are_counted() {
        let report = report();
        let (roots, omissions) = list(&report, &Jobs::new(&report), Limits { findings: 5, ..Limits::PAGE });
        assert_eq!(roots.iter().map(|root| root.folded.len()).collect::<Vec<_>>(), [1, 1, 0]);
        assert!(matches!(&omissions[..], [only] if only.contains("worst 5 of 12")), "{omissions:?}");
    }
}
