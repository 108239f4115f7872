//! What counts as known, through a baseline that was written and read back.

use std::path::Path;

use super::*;
use crate::finding::{Label, Status};

fn logged(path: &str, pod: &str, severity: Severity, count: u64) -> Finding {
    Finding {
        rule: "pod-failed".into(),
        status: Some(Status::Stopped),
        subject: [("pod".into(), pod.into())].into(),
        labels: vec![Label { path: path.into(), ..Label::default() }],
        source: Some(path.len()),
        severity,
        count,
        ..Finding::default()
    }
}

fn declared(path: &str) -> Finding {
    Finding { status: None, source: None, ..logged(path, "web", Severity::Warning, 1) }
}

fn unexplained(template: &str, level: &str, count: u64) -> Unexplained {
    Unexplained { template: template.into(), level: level.into(), count, ..Unexplained::default() }
}

fn repository() -> Repository {
    Repository::around(Path::new("/nowhere"))
}

fn written(findings: &[Finding]) -> String {
    let mut baseline = Baseline::default();
    baseline.add_findings(findings, &repository());
    baseline.add_unexplained(&[unexplained("lost 10.0.0.1 with token=s3cr3t", "warning", 2)]);
    let mut bytes = Vec::new();
    baseline.write(&mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

fn left(known: &[Finding], mut findings: Vec<Finding>) -> usize {
    Baseline::parse(written(known).as_bytes()).unwrap().hide_findings(&mut findings, &repository());
    findings.len()
}

#[test]
fn the_file_is_sorted_masked_and_free_of_generated_names() {
    let findings = [declared("./deploy/a.yaml"), logged("a.log", "web-x7k2p", Severity::Note, 3)];
    let expected = r#"{
  "version": 1,
  "findings": [
    {"rule":"pod-failed","subject":{"pod":"web-*"},"severity":"note","count":3},
    {"rule":"pod-failed","path":"deploy/a.yaml","subject":{"pod":"web"},"severity":"warning","count":1}
  ],
  "unexplained": [
    {"template":"lost * with token=[masked]","severity":"warning","count":2}
  ]
}
"#;
    assert_eq!(written(&findings), expected);
}

#[test]
fn a_log_finding_returns_when_new_worse_or_ten_times_as_frequent() {
    let known = [logged("1/a.log", "web-x7k2p", Severity::Warning, 3)];
    let left = |pod, severity, count| left(&known, vec![logged("22/b.log", pod, severity, count)]);
    assert_eq!(left("web-9zq4w", Severity::Warning, 29), 0);
    assert_eq!(left("web-9zq4w", Severity::Note, 1), 0);
    assert_eq!(left("web-9zq4w", Severity::Warning, 30), 1);
    assert_eq!(left("web-9zq4w", Severity::Error, 1), 1);
    assert_eq!(left("db-9zq4w", Severity::Note, 1), 1);
}

#[test]
fn pods_add_up_within_a_log_but_logs_do_not() {
    let finding = |path, pod| logged(path, pod, Severity::Warning, 5);
    let known = [logged("a.log", "web-x7k2p", Severity::Warning, 1)];
    assert_eq!(left(&known, vec![finding("a.log", "web-9zq4w"), finding("a.log", "web-8vl2c")]), 2);
    assert_eq!(left(&known, vec![finding("a.log", "web-9zq4w"), finding("bb.log", "web-8vl2c")]), 0);
}

#[test]
fn a_config_finding_is_known_only_in_its_file_and_number() {
    let known = [declared("deploy/a.yaml")];
    assert_eq!(left(&known, vec![declared("/nowhere/deploy/a.yaml")]), 0);
    assert_eq!(left(&known, vec![declared("deploy/b.yaml")]), 1);
    assert_eq!(left(&known, vec![declared("deploy/a.yaml"), declared("deploy/a.yaml")]), 2);
}

#[test]
fn unexplained_messages_are_compared_in_the_same_way() {
    let baseline = Baseline::parse(written(&[]).as_bytes()).unwrap();
    let same = "lost 10.9.9.9 with token=other";
    for (template, level, count, left) in
        [(same, "warning", 19, 0), (same, "warning", 20, 1), (same, "fatal", 1, 1), ("other", "warning", 1, 1)]
    {
        let mut messages = vec![unexplained(template, level, count)];
        baseline.hide_unexplained(&mut messages);
        assert_eq!(messages.len(), left, "{template} {level} {count}");
    }
}

#[test]
fn other_files_are_refused() {
    assert!(Baseline::parse(br#"{"version": 2, "entries": 1}"#).unwrap_err().contains("version 2"));
    assert!(Baseline::parse(br#"{"version": 1, "findings": [], "inputs": [], "unexplained": []}"#).is_err());
    assert!(Baseline::parse(b"").is_err());
}

#[test]
fn any_line_may_be_deleted_or_moved_in_any_editor() {
    let findings = ["a", "b", "c"].map(|pod| logged("a.log", pod, Severity::Note, 1));
    let text = written(&findings);
    let left = |bytes: &[u8]| {
        let mut findings = findings.to_vec();
        Baseline::parse(bytes).unwrap().hide_findings(&mut findings, &repository());
        findings.iter().map(Finding::subject_text).collect::<String>()
    };
    for pod in ["a", "b", "c"] {
        let edited = text.lines().filter(|line| !line.contains(&format!(r#""pod":"{pod}""#))).collect::<Vec<_>>();
        assert_eq!(left(edited.join("\n").as_bytes()), pod);
        let saved = format!("\u{feff}{}", edited.join(" \r\n\r\n"));
        assert_eq!(left(&saved.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()), pod);
    }
    let mut lines: Vec<_> = text.lines().collect();
    lines.swap(3, 5);
    assert_eq!(left(lines.join("\n").as_bytes()), "");
}

#[test]
fn an_entry_that_shows_what_is_now_masked_still_matches() {
    let text = written(&[logged("a.log", "run --token X now", Severity::Note, 1)]).replace("[masked]", "abc1");
    let baseline = Baseline::parse(text.as_bytes()).unwrap();
    let mut findings =
        ["now", "later"].map(|end| logged("a.log", &format!("run --token abc1 {end}"), Severity::Note, 1)).to_vec();
    baseline.hide_findings(&mut findings, &repository());
    assert_eq!(findings.iter().map(Finding::subject_text).collect::<Vec<_>>(), ["run --token abc1 later"]);
    let mut messages = vec![unexplained("lost 10.9.9.9 with token=abc1", "warning", 1)];
    baseline.hide_unexplained(&mut messages);
    assert!(messages.is_empty());
}
