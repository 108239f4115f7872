//! What each format prints, and how it behaves at its limits.

mod safety;
mod sample;

use clap::ValueEnum;
use proptest::prelude::*;
use serde_json::Value;

use super::*;
use crate::finding::{Finding, Input, Problem, Source};

fn rendered(format: Format, report: &Report, context: &Context) -> String {
    let mut bytes = Vec::new();
    write(format, report, context, &mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

fn parsed(format: Format, report: &Report) -> Value {
    serde_json::from_str(&rendered(format, report, &sample::context())).unwrap()
}

fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: prop::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}

/// One log finding in each of `count` logs.
fn fleet(count: usize) -> Report {
    let sample = sample::report();
    let mut report = Report::default();
    for index in 0..count {
        let path = format!("job-{index}/api.log");
        let mut finding = Finding { id: index.to_string(), source: Some(index), ..sample.findings[0].clone() };
        finding.labels.iter_mut().for_each(|label| label.path = path.as_str().into());
        report.findings.push(finding);
        report.sources.push(Source { path: path.clone(), ..sample.sources[0].clone() });
        report.inputs.push(Input { path, notices: vec![format!("lost {index} records")], ..sample.inputs[0].clone() });
    }
    report
}

#[test]
fn each_format_prints_the_sample() {
    for &format in Format::value_variants().iter().filter(|&&format| format != Format::Html) {
        let text = rendered(format, &sample::report(), &sample::context());
        let text = text.replace(&format!("\"{}\"", env!("CARGO_PKG_VERSION")), "\"VERSION\"");
        insta::assert_snapshot!(format!("{format:?}").to_lowercase(), text);
    }
}

#[test]
fn colour_adds_nothing_but_colour() {
    let codes = regex::Regex::new("\x1b\\[[0-9;]*m").unwrap();
    let text = |color| rendered(Format::Text, &sample::report(), &Context { color, ..sample::context() });
    assert_ne!(text(true), text(false));
    assert_eq!(codes.replace_all(&text(true), "").replace(" \n", "\n"), text(false));
}

#[test]
fn no_format_gives_an_all_clear_after_a_problem() {
    let report =
        Report { findings: Vec::new(), problems: vec![Problem::new("a.gz", "is damaged")], ..sample::report() };
    for &format in Format::value_variants() {
        let text = rendered(format, &report, &sample::context());
        assert!(text.contains("is damaged") || text.contains("Incomplete: 1 problem"), "{format:?}");
        assert!(!text.contains("No findings."), "{format:?}");
    }
    assert_eq!(parsed(Format::Sarif, &report)["runs"][0]["invocations"][0]["executionSuccessful"], false);
}

#[test]
fn a_clean_run_is_still_a_whole_document() {
    let report = Report { findings: Vec::new(), ..sample::report() };
    assert_eq!(parsed(Format::Sarif, &report)["runs"][0]["results"], Value::Array(Vec::new()));
    assert_eq!(parsed(Format::Gitlab, &report), Value::Array(Vec::new()));
    assert!(rendered(Format::Junit, &report, &sample::context()).contains(r#"tests="2" failures="0""#));
}

#[test]
fn a_finding_whose_parent_is_gone_stands_alone() {
    let mut report = sample::report();
    report.findings.remove(0);
    assert!(rendered(Format::Text, &report, &sample::context()).starts_with("note[hook-refused]"));
}

#[test]
fn labels_on_one_short_line_share_it() {
    let mut report = sample::report();
    let label = |marked| sample::label("a.yaml", 3, "ports: {port: 443, targetPort: 9443}", marked, "here");
    report.findings[2].labels = vec![label("9443"), crate::finding::Label { primary: false, ..label("443") }];
    report.findings.drain(..2);
    let text = rendered(Format::Text, &report, &sample::context());
    assert!(text.matches("targetPort").count() == 1 && text.contains("a.yaml:3:32"), "{text}");
}

#[test]
fn a_fix_to_stdin_is_shown_without_the_flag_that_could_not_apply_it() {
    let mut report = sample::report();
    report.findings[2].fix.as_mut().unwrap().by_hand = true;
    let text = rendered(Format::Text, &report, &sample::context());
    assert!(text.contains("= fix: register it after the install\n") && !text.contains("--fix"), "{text}");
}

#[test]
fn the_summary_stays_short_for_many_inputs() {
    let text = rendered(Format::Summary, &fleet(1200), &sample::context());
    assert!(text.contains("1,200 of 1,200  2,400  hook-missing  gate.example.com"), "{text}");
    assert!(text.lines().count() < 10, "{text}");
}

#[test]
fn markdown_fits_in_a_comment() {
    let text = rendered(Format::Markdown, &fleet(200), &sample::context());
    assert!(text.len() < 65_536 && text.contains("further findings"));
}

#[test]
fn sarif_drops_the_last_findings_to_fit_its_limits() {
    let kept = |limits| {
        let mut bytes = Vec::new();
        sarif::write_within(&fleet(100), &sample::context(), limits, &mut bytes).unwrap();
        let run = serde_json::from_slice::<Value>(&bytes).unwrap()["runs"][0].take();
        assert!(run["invocations"].to_string().contains("left out"));
        assert_eq!(run["results"][0]["partialFingerprints"]["primaryLocationLineHash"], "0:1");
        run["results"].as_array().unwrap().len()
    };
    assert_eq!(kept((30, usize::MAX)), 30);
    assert!((1..100).contains(&kept((1000, 4000))));
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn text_fits_the_width_with_its_carets_under_the_mark(
        before in "[a-z 日本é\t\x1b]{0,400}",
        after in "[a-z 日本é\t]{0,400}",
        message in "([a-z]{1,9} ){0,20}",
        width in 60..200_usize,
    ) {
        let mut report = sample::report();
        let line = format!("W0409 01:56:54.839886 {before} MARK日 {after}");
        report.findings[0].labels = vec![sample::label("api.log", 7, &line, "MARK日", message.trim())];
        let text = rendered(Format::Text, &report, &Context { width, ..sample::context() });
        prop_assert!(text.lines().all(|line| words::columns(line) <= width), "{}", text);
        let column = |needle| text.lines().find_map(|line| Some(words::columns(&line[..line.find(needle)?])));
        prop_assert_eq!(column("MARK日"), column("^^^^^^"), "{}", &text);
        prop_assert!(text.contains("7 │ W0409 01:56:54.839886"), "{}", text);
    }
}

#[test]
fn a_summary_never_counts_more_files_than_there_are() {
    let report = Report { inputs: Vec::new(), ..fleet(2) };
    assert!(rendered(Format::Summary, &report, &sample::context()).contains(" 2 of 2 "));
}
