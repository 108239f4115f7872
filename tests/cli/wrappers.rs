//! However a log was collected, pasted or encoded, its findings are the same, and point into the file as given.

use std::io::Write;

use serde_json::{Value, json};

use crate::harness::{Scratch, findings, project};

struct Line {
    text: String,
    /// `09:00:41.236652`
    clock: String,
}

impl Line {
    fn iso(&self) -> String {
        format!("2026-12-25T{}Z", self.clock)
    }

    fn micros(&self) -> i64 {
        self.iso().parse::<jiff::Timestamp>().unwrap().as_microsecond()
    }

    fn second(&self) -> &str {
        &self.clock[..8]
    }
}

fn clean() -> String {
    std::fs::read_to_string(project("fixtures/install/kube-apiserver.log")).unwrap()
}

fn lines() -> Vec<Line> {
    let mut clock = String::new();
    let line = |text: &str| {
        if !text.starts_with("Trace[") {
            clock = text[6..21].to_owned();
        }
        Line { text: text.to_owned(), clock: clock.clone() }
    };
    clean().lines().map(line).collect()
}

fn each(wrap: impl Fn(&Line) -> String) -> String {
    lines().iter().map(|line| wrap(line) + "\n").collect()
}

fn newest_first(text: &str) -> String {
    text.lines().rev().map(|line| format!("{line}\n")).collect()
}

fn pieces(text: &str, size: usize) -> Vec<&str> {
    text.as_bytes().chunks(size).map(|piece| std::str::from_utf8(piece).unwrap()).collect()
}

fn cri(line: &Line) -> String {
    format!("{} stderr F {}", line.iso(), line.text)
}

fn journal(line: &Line) -> String {
    format!("Dec 25 {} cp-1 kube-apiserver[812]: {}", line.second(), line.text)
}

fn gke(line: &Line) -> Value {
    let (severity, message) = match line.text.split_once("] ").filter(|_| !line.text.starts_with("Trace[")) {
        Some((header, body)) => (["INFO", "WARNING", "ERROR"]["IWE".find(&header[..1]).unwrap()], body),
        None => ("INFO", line.text.as_str()),
    };
    json!({
        "timestamp": line.iso(), "severity": severity, "jsonPayload": { "message": message },
        "resource": { "type": "k8s_control_plane_component", "labels": { "component_name": "apiserver" } },
        "sourceLocation": { "file": "server.go", "line": "1" },
    })
}

fn word_wrapped(text: &str, width: usize) -> String {
    let mut out = String::new();
    let mut column = 0;
    for word in text.split_inclusive(' ') {
        if column > 0 && column + word.len() > width {
            out.push('\n');
            column = 0;
        }
        out.push_str(word);
        column += word.len();
    }
    out
}

fn variants() -> Vec<(&'static str, String)> {
    let pretty = |value: Value| serde_json::to_string_pretty(&value).unwrap();
    let list = |entry: &dyn Fn(&Line) -> Value| lines().iter().map(entry).collect::<Vec<_>>();
    let backwards = |mut entries: Vec<Value>| {
        entries.reverse();
        entries
    };
    let event = |line: &Line| json!({ "timestamp": line.micros() / 1000, "message": line.text, "logStreamName": "kube-apiserver-0a1b" });
    let aks = |line: &Line| json!({ "time": line.iso(), "category": "kube-apiserver", "properties": { "log": line.text.clone() + "\n", "pod": "p" } });
    let partial = |line: &Line| {
        let pieces = pieces(&line.text, 70);
        let tagged = pieces.iter().enumerate().map(|(index, piece)| {
            format!("{} stderr {} {piece}", line.iso(), if index + 1 == pieces.len() { "F" } else { "P" })
        });
        tagged.collect::<Vec<_>>().join(&format!("\n{} stdout F ok\n", line.iso()))
    };
    let frame = "logs for container kube-apiserver of pod kube-system/kube-apiserver-cp-1 ====";
    vec![
        ("flattened", clean().split_whitespace().collect::<Vec<_>>().join(" ")),
        ("crlf", clean().replace('\n', "\r\n")),
        ("carriage returns", clean().replace('\n', "\r")),
        ("byte order mark", format!("\u{feff}{}", clean())),
        ("cri", each(cri)),
        ("cri, partial", each(partial)),
        (
            "docker",
            each(|line| json!({ "log": line.text.clone() + "\n", "stream": "stderr", "time": line.iso() }).to_string()),
        ),
        ("timestamps", each(|line| format!("{} {}", line.iso(), line.text))),
        ("prefix", each(|line| format!("[pod/kube-apiserver-cp-1/kube-apiserver] {} {}", line.iso(), line.text))),
        ("stern", each(|line| format!("kube-apiserver-cp-1 kube-apiserver {}", line.text))),
        ("compose", each(|line| format!("apiserver-1  | {}", line.text))),
        ("journal", each(journal)),
        (
            "journal, interleaved",
            each(|line| format!("{}\nDec 25 {} cp-1 sshd[9]: Accepted key", journal(line), line.second())),
        ),
        ("journal, Polish", each(|line| journal(line).replacen("Dec", "gru", 1))),
        (
            "journal, iso",
            each(|line| format!("2026-12-25T{}+0000 cp-1 kube-apiserver[8]: {}", line.second(), line.text)),
        ),
        (
            "journal, full",
            each(|line| format!("Fri 2026-12-25 {} CET cp-1 kube-apiserver.service[8]: {}", line.second(), line.text)),
        ),
        ("journal, monotonic", each(|line| format!("[   12.000000] cp-1 kube-apiserver[8]: {}", line.text))),
        (
            "journal, unix",
            each(|line| format!("{}.000000 cp-1 kube-apiserver[8]: {}", line.micros() / 1_000_000, line.text)),
        ),
        (
            "journal, json",
            each(|line| json!({ "MESSAGE": line.text, "__REALTIME_TIMESTAMP": line.micros().to_string() }).to_string()),
        ),
        ("syslog without a process id", each(|line| format!("Dec 25 {} node kubelet: {}", line.second(), line.text))),
        ("zuul", each(|line| format!("2026-12-25 {} | primary | {}", line.clock, line.text))),
        ("printed later by a CI job", each(|line| format!("2026-12-25T11:11:11.1234567Z {}", line.text))),
        ("stacked", each(|line| format!("[2026-12-25T11:11:11.123Z] [pod/a/b] {}", cri(line)))),
        (
            "logcli",
            newest_first(&each(|line| {
                format!("2026-12-25T{}Z {{pod=\"a\", level=\"x\"}}   {}", line.second(), line.text)
            })),
        ),
        ("logcli, raw", newest_first(&clean())),
        (
            "logcli, jsonl",
            newest_first(&each(|line| {
                json!({ "labels": { "pod": "a" }, "line": line.text, "timestamp": line.iso() }).to_string()
            })),
        ),
        (
            "loki",
            json!({ "data": { "resultType": "streams", "result": [{ "stream": { "pod": "a" }, "values":
            backwards(list(&|line| json!([(line.micros() * 1000).to_string(), line.text]))) }] } })
            .to_string(),
        ),
        ("aws logs tail", each(|line| format!("2026-12-25T{}+00:00 kube-apiserver-0a1b2c {}", line.clock, line.text))),
        (
            "cloudwatch, pasted",
            format!("$ aws logs get-log-events\n```json\n{}\n```\n", pretty(json!({ "events": list(&event) }))),
        ),
        ("no-break spaces", clean().replace("  ", "\u{a0} ").replace("] ", "]\u{a0}")),
        ("printed colour", each(|line| format!("#033[31m{}^[[0m", line.text))),
        ("cloudwatch", pretty(json!({ "events": list(&event), "nextForwardToken": "f/1" }))),
        (
            "cloudwatch, csv",
            format!(
                "timestamp,message\n{}",
                each(|line| format!("{},\"{}\"", line.micros() / 1000, line.text.replace('"', "\"\"")))
            ),
        ),
        ("gke", pretty(backwards(list(&gke)).into())),
        ("gke, lines", each(|line| gke(line).to_string())),
        ("aks", each(|line| aks(line).to_string())),
        ("event hubs", json!({ "records": list(&aks) }).to_string()),
        (
            "cluster-info dump",
            format!(
                "{{\n    \"kind\": \"NodeList\",\n    \"apiVersion\": \"v1\",\n    \"items\": []\n}}\n==== START {frame}\n{}==== END {frame}\n",
                clean().trim_end()
            ),
        ),
        ("unknown prefix", each(|line| format!("<7>|build #12| -> {}", line.text))),
        ("grep -n", each(|line| format!("logs/api.txt:12:{}", line.text))),
        ("fenced and quoted", format!("It broke:\n\n> ```\n{}> ```\n", each(|line| format!("> {}", line.text)))),
        ("colour", each(|line| format!("\x1b[1;31m{}\x1b[0m", line.text.replace("calling", "\x1b[Kcall\x1b[32ming")))),
        ("csv", each(|line| format!("api,\"{}\",x", line.text.replace('"', "\"\"")))),
        ("wrapped at a column", each(|line| pieces(&line.text, 80).join("\n"))),
        ("wrapped at words", each(|line| word_wrapped(&line.text, 100))),
        ("wrapped at words, trimmed", each(|line| word_wrapped(&line.text, 100).replace(" \n", "\n"))),
    ]
}

fn outline(report: &Value) -> Vec<String> {
    let keys = ["rule", "severity", "status", "count", "message", "help"];
    let describe = |finding: &Value| {
        format!("{:?} {}", keys.map(|key| finding[key].to_string()), finding["folded_into"].is_null())
    };
    let mut lines: Vec<_> = findings(report).iter().map(describe).collect();
    lines.sort();
    lines
}

/// The text under each primary label, after checking that its line and column name the same place.
fn underlined(report: &Value, text: &str, unit: impl Fn(char) -> usize) -> Vec<String> {
    let label = |finding: &Value| {
        let number = |key: &str| finding["labels"][0][key].as_u64().unwrap() as usize;
        let mut offsets = text.chars().scan(0, |offset, c| Some((std::mem::replace(offset, *offset + unit(c)), c)));
        let before: String = offsets.clone().take_while(|(at, _)| *at < number("byte_start")).map(|(_, c)| c).collect();
        let before = before.replace("\r\n", "\n").replace('\r', "\n").replace('\u{feff}', "");
        let column = before.rsplit('\n').next().unwrap().chars().count() + 1;
        assert_eq!((before.matches('\n').count() + 1, column), (number("line"), number("column")));
        let inside = offsets.by_ref().filter(|(at, _)| (number("byte_start")..number("byte_end")).contains(at));
        inside.map(|(_, c)| c).filter(|c| !matches!(c, '\\' | '"')).collect()
    };
    findings(report).iter().map(label).collect()
}

#[test]
fn every_wrapper_gives_the_same_findings_with_spans_in_the_file() {
    let scratch = Scratch::new();
    let expected = scratch.write("clean.log", clean()).report(&["clean.log"]);
    assert!(findings(&expected).len() >= 3);
    let marks = underlined(&expected, &clean(), char::len_utf8);
    let mut failed = Vec::new();
    for (name, text) in variants() {
        let report = scratch.write("input.txt", &text).report(&["input.txt"]);
        // A label stops at the end of its line, so one that was wrapped is a prefix.
        let is_marked = |mark: &String| !mark.is_empty() && marks.iter().any(|whole| whole.starts_with(mark.as_str()));
        if outline(&report) != outline(&expected) || !underlined(&report, &text, char::len_utf8).iter().all(is_marked) {
            failed.push(format!("{name}: {:#?} {:?}", outline(&report), underlined(&report, &text, char::len_utf8)));
        }
    }
    assert!(failed.is_empty(), "{}", failed.join("\n"));
}

#[test]
fn utf16_gives_the_same_findings_with_spans_in_its_own_bytes() {
    let scratch = Scratch::new();
    let expected = scratch.write("clean.log", clean()).report(&["clean.log"]);
    let text = format!("\u{feff}π 😀\r\n{}", clean().replace('\n', "\r\n"));
    for order in [u16::to_le_bytes, u16::to_be_bytes] {
        let report =
            scratch.write("wide.log", text.encode_utf16().flat_map(order).collect::<Vec<_>>()).report(&["wide.log"]);
        assert_eq!(outline(&report), outline(&expected));
        assert_eq!(underlined(&report, &text, |c| 2 * c.len_utf16()), underlined(&expected, &clean(), char::len_utf8));
    }
}

#[test]
fn every_wrapper_survives_compression_and_a_pipe() {
    let scratch = Scratch::new();
    let expected = outline(&scratch.write("clean.log", clean()).report(&["clean.log"]));
    for (name, text) in variants() {
        let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        encoder.write_all(text.as_bytes()).unwrap();
        let report = scratch.pipe(&["check", "--format", "json", "-"], &encoder.finish().unwrap()).json();
        assert_eq!(outline(&report), expected, "{name}");
    }
}

#[test]
fn an_error_is_known_however_a_tool_or_a_web_page_reprinted_it() {
    let error =
        r#"failed calling webhook "a.example": Post "https://a.b.svc:443/v?timeout=10s": service "a" not found"#;
    let folded = |prefix: &str| {
        error.replace("webhook ", &format!("webhook\n{prefix}")).replace("service ", &format!("service\n{prefix}"))
    };
    let pastes = [
        error.replace('"', "&quot;"),
        error.replace(" \"", " “").replace('"', "”"),
        error.replace("a.example", "[a.example](http://a.example/)"),
        format!("╷\n│ Error: {}\n│ \n╵", folded("│ ")),
        format!("  - type: Ready\n    message: '{}'\n    reason: Failed", folded("      ")),
        format!("{{\n  \"level\": \"info\",\n  \"msg\": \"hello\"\n}}\nError: {error}"),
    ];
    for paste in pastes {
        let report = Scratch::new().write("paste.txt", &paste).report(&["paste.txt"]);
        let messages: Vec<_> = findings(&report).iter().map(|finding| &finding["message"]).collect();
        assert_eq!(messages, ["webhook a.example was called, but its Service b/a does not exist"], "{paste}");
    }
}

#[test]
fn lines_cut_by_a_pager_still_give_their_findings() {
    let cut = each(|line| pieces(&journal(line), 420)[0].to_owned() + ">");
    let report = Scratch::new().write("cut.log", cut).report(&["cut.log"]);
    let rules: Vec<_> = findings(&report).iter().map(|finding| finding["rule"].as_str().unwrap()).collect();
    assert!(
        ["webhook-service-missing", "etcd-slow-txn", "lease-namespace-missing"].iter().all(|rule| rules.contains(rule)),
        "{rules:?}"
    );
}
