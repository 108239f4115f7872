//! Reports built by hand, so that these tests do not depend on the wording of any rule.

use jiff::Timestamp;

use crate::finding::*;
use crate::report::{Context, RuleInfo};

const FAILED: &str = r#"W0409 01:56:54.839886       1 dispatcher.go:210] Failed calling webhook, failing open gate.example.com: failed calling webhook "gate.example.com": failed to call webhook: Post "https://gate.shop.svc:443/mutate?timeout=10s": service "gate" not found"#;
const CREATED: &str = r#"I0409 01:57:07.070007       1 alloc.go:330] "allocated clusterIPs" service="shop/gate" clusterIPs={"IPv4":"10.96.7.1"}"#;

/// A label on the first `marked` in `text`, which is line `line` of `path`.
pub fn label(path: &str, line: u64, text: &str, marked: &str, message: &str) -> Label {
    let start = text.find(marked).unwrap();
    let column = text[..start].chars().count() as u64 + 1;
    let (byte_start, byte_end) = (start as u64, (start + marked.len()) as u64);
    let end_column = column + marked.chars().count() as u64;
    let lead = if path.ends_with(".log") { text.chars().take(21).collect() } else { String::new() };
    Label {
        primary: true,
        path: path.into(),
        message: message.into(),
        position: Position { line, column, end_line: line, end_column, byte_start, byte_end },
        excerpt: Excerpt { lead, ..Excerpt::new(text.as_bytes(), start..start + marked.len()) },
    }
}

pub fn time(clock: &str) -> Timestamp {
    format!("2025-04-09T{clock}Z").parse().unwrap()
}

pub fn context() -> Context {
    let rule = |id: &str| RuleInfo {
        id: id.into(),
        summary: format!("The summary of {id}"),
        docs: "## Why\n\nIt matters.\n".into(),
        severity: Severity::Warning,
        tags: vec!["webhook".into()],
    };
    let rules = vec![rule("hook-early"), rule("hook-missing")];
    Context { rules, width: 100, list_unexplained: true, directory: "/nowhere".into(), ..Context::default() }
}

/// A log finding with a consequence, and the config finding that caused it.
pub fn report() -> Report {
    let created = label("api.log", 173, CREATED, "shop/gate", "created here");
    let missing = Finding {
        id: "a1".into(),
        rule: "hook-missing".into(),
        severity: Severity::Warning,
        status: Some(Status::Stopped),
        status_reason: Some("no failure in the remaining 11m15s".into()),
        message: "webhook gate.example.com was called 12.2s before its Service existed".into(),
        help:
            "register the webhook after its Service is ready, and check that with `kubectl -n shop get endpoints gate`"
                .into(),
        subject: [("webhook".into(), "gate.example.com".into())].into(),
        count: 2,
        caused_by: vec!["c3".into()],
        labels: vec![
            label("api.log", 170, FAILED, r#"service "gate" not found"#, "2 requests skipped this webhook"),
            Label { primary: false, ..created },
        ],
        source: Some(0),
        episodes: vec![Episode { start: time("01:56:54"), end: time("01:56:58"), count: 2 }],
        ..Finding::default()
    };
    let refused = Finding {
        id: "b2".into(),
        rule: "hook-refused".into(),
        severity: Severity::Note,
        message: "1 call was refused".into(),
        count: 1,
        folded_into: Some("a1".into()),
        explained_by: Some("a1".into()),
        caused_by: Vec::new(),
        labels: vec![label("api.log", 174, FAILED, "failed to call webhook", "refused")],
        ..missing.clone()
    };
    let source = Source {
        path: "api.log".into(),
        component: Some("kube-apiserver".into()),
        version: Some("1.31.2".into()),
        records: 1329,
        start: Some(time("01:55:58")),
        end: Some(time("02:08:09")),
        harmless: 31,
        unexplained: 3,
        blind_spots: vec!["latency cannot be judged without -v=2".into()],
        ..Source::default()
    };
    let odd = label("api.log", 9, "E0409 01:56:01.000000       1 odd.go:1] gave up on 7", "gave up on 7", "");
    Report {
        findings: vec![missing, refused, config_finding()],
        inputs: vec![
            Input { path: "api.log".into(), kind: InputKind::Log, records: 1329, notices: vec!["is cut off".into()] },
            Input { path: "deploy/gate.yaml".into(), kind: InputKind::Config, records: 4, notices: Vec::new() },
        ],
        sources: vec![source],
        unexplained: vec![Unexplained {
            template: "gave up on <*>".into(),
            level: "error".into(),
            count: 3,
            label: odd,
        }],
        ..Report::default()
    }
}

fn config_finding() -> Finding {
    let line = "    helm.sh/hook: pre-install";
    let hook = label("deploy/gate.yaml", 12, line, "pre-install", "registered before the Service");
    let preview = (line.to_owned(), line.replace("pre-", "post-"));
    let edit = Edit {
        path: hook.path.clone(),
        position: hook.position,
        replacement: "post-install".into(),
        masked: None,
        preview,
    };
    Finding {
        id: "c3".into(),
        rule: "hook-early".into(),
        severity: Severity::Note,
        message: "webhook gate.example.com is registered before its Service".into(),
        help: "make it a post-install hook".into(),
        notes: vec!["rendered from gate/templates/webhook.yaml".into()],
        subject: [("webhook".into(), "gate.example.com".into())].into(),
        count: 1,
        labels: vec![hook],
        fix: Some(Box::new(Fix {
            message: "register it after the install".into(),
            safe: false,
            by_hand: false,
            edits: vec![edit],
        })),
        ..Finding::default()
    }
}

/// The sample, with `text` in every place that an input can reach.
pub fn report_saying(text: &str) -> Report {
    let mut report = report();
    let quoting = || label(text, 1, &format!("see {text} here"), text, text);
    for finding in &mut report.findings {
        (finding.message, finding.help, finding.notes) = (text.into(), text.into(), vec![text.into()]);
        finding.status_reason = Some(text.into());
        finding.subject = [("name".into(), text.into())].into();
        finding.labels = vec![quoting(), Label { primary: false, ..quoting() }];
        finding.labels[0].excerpt.lead = text.into();
        if let Some(fix) = &mut finding.fix {
            fix.message = text.into();
            (fix.edits[0].replacement, fix.edits[0].preview) = (text.into(), (text.into(), format!("{text} 2")));
        }
    }
    (report.inputs[0].path, report.inputs[0].notices) = (text.into(), vec![text.into()]);
    let source = &mut report.sources[0];
    (source.path, source.stream, source.component) = (text.into(), Some(text.into()), Some(text.into()));
    (report.unexplained[0].template, report.unexplained[0].label) = (text.into(), quoting());
    report.problems.push(Problem::new(text, text));
    report
}
