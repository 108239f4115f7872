//! `--report`, `schema` and `completions`.

use serde_json::Value;

use crate::harness::Scratch;
use crate::settings::project;

#[test]
fn a_report_file_is_what_the_format_prints() {
    let scratch = project("");
    let formats = ["text", "concise", "summary", "json", "sarif", "github", "gitlab", "junit", "markdown", "html"];
    let reports = formats.map(|format| format!("--report={format}=out/{format}"));
    let arguments = [vec!["check", "logs", "--color", "always"], reports.iter().map(String::as_str).collect()].concat();
    assert_eq!(scratch.run(&arguments).code, 1);
    for format in formats {
        let run = scratch.run(&["check", "logs", "--format", format]);
        assert_eq!((run.code, run.stdout), (1, scratch.read(&format!("out/{format}"))));
    }
}

#[test]
fn a_report_is_not_linted_by_the_next_run() {
    let scratch = project("");
    let run = || scratch.run(&["check", "logs", "--report", "text=logs/planelint.log"]).stdout;
    assert!(run().contains("disk-full"));
    assert!(!run().contains("planelint.log"));
}

#[test]
fn a_report_that_cannot_be_written_is_trouble_and_spares_the_rest() {
    let scratch = project("");
    let run = scratch.run(&["check", "logs", "--report", "json=logs", "--report", "sarif=a.sarif"]);
    assert!(run.code == 2 && run.stderr.contains("cannot write the report logs"), "{}", run.stderr);
    assert!(run.stdout.contains("disk-full") && scratch.read("a.sarif").contains("disk-full"));
}

#[test]
fn an_input_is_never_written_over() {
    let scratch = project("");
    let before = scratch.read("logs/old/a.log");
    assert_eq!(scratch.run(&["check", "logs/old/a.log", "--report", "text=./logs/old/a.log"]).code, 2);
    assert_eq!(scratch.read("logs/old/a.log"), before);
}

#[test]
fn sarif_paths_start_at_the_repository_and_fingerprints_survive_a_move() {
    let scratch = project("");
    let result = || {
        let output = scratch.command(&["check", "old", "--format", "sarif"]).current_dir(scratch.path("logs")).output();
        serde_json::from_slice::<Value>(&output.unwrap().stdout).unwrap()["runs"][0]["results"][0].take()
    };
    let before = result();
    scratch.write("logs/old/a.log", format!("\n\n{}", scratch.read("logs/old/a.log").replace("01:56", "07:12")));
    let after = result();
    assert_eq!(after["locations"][0]["physicalLocation"]["artifactLocation"]["uri"], "logs/old/a.log");
    assert_ne!(before["locations"], after["locations"]);
    assert_eq!(before["partialFingerprints"], after["partialFingerprints"]);
}

#[test]
fn schemas_and_completions_know_the_current_keys_and_flags() {
    let scratch = Scratch::new();
    for (kind, key) in [("rule", "needles"), ("config", "extend-select"), ("report", "findings")] {
        assert!(scratch.run(&["schema", kind]).json()["properties"][key].is_object(), "{kind}");
    }
    assert!(scratch.run(&["completions", "bash"]).stdout.contains("--write-baseline"));
}

#[test]
fn a_report_never_replaces_an_input_or_another_report() {
    let manifest = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n";
    let scratch = Scratch::new();
    scratch.write("deploy/a.yaml", manifest);
    for input in ["deploy/a.yaml", "deploy", "."] {
        let run = scratch.run(&["check", input, "--report", "json=deploy/a.yaml"]);
        assert!(run.code == 2 && run.stderr.contains("is an input"), "{input}: {}", run.stderr);
        assert_eq!(scratch.read("deploy/a.yaml"), manifest);
    }
    let run = scratch.run(&["check", "deploy", "--report", "json=out", "--report", "sarif=out"]);
    assert!(run.code == 2 && run.stderr.contains("two outputs"), "{}", run.stderr);
    for _ in 0..2 {
        assert_eq!(scratch.run(&["check", "deploy", "--report", "json=deploy/out.json"]).code, 0);
    }
}
