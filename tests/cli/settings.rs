//! `planelint.toml` and baselines.

use crate::harness::{Run, Scratch, findings};

const FULL: &str = r#"
version = 1
severity = "warning"
needles = ["is full"]
regex = 'disk (?<disk>\S+) is full at (?<percent>\d+)'
types.percent = "number"
params.limit = 90
where.percent.over = "{limit}"
subject = ["disk"]
message = "{disk} is full"
help = "free some space"
folds = [{ rule = "write-failed" }]
"#;
const FAILED: &str = "version = 1\nseverity = 'error'\nneedles = ['write failed']\nmessage = 'lost'\nhelp = 'retry'\n";

pub fn log(messages: &[&str]) -> String {
    messages.iter().map(|message| format!("E0409 01:56:00.000000       1 disk.go:1] {message}\n")).collect()
}

/// A repository with two rules of its own, and a log in which one of them fires.
pub fn project(settings: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write(".git/HEAD", "").write("planelint.toml", format!("rules = ['policy']\n{settings}"));
    scratch.write("policy/disk-full.toml", FULL).write("policy/write-failed.toml", FAILED);
    scratch.write("logs/old/a.log", log(&["disk data-x7k2p is full at 95"]));
    scratch
}

fn check(scratch: &Scratch, arguments: &[&str]) -> Run {
    scratch.run(&[&["check", "--format", "concise"], arguments].concat())
}

#[test]
fn each_setting_changes_the_outcome_and_a_flag_wins() {
    let cases: &[(&str, &[&str], i32)] = &[
        ("", &[], 1),
        ("", &["--no-config"], 0),
        ("ignore = ['disk-*']", &[], 0),
        ("ignore = ['disk-*']", &["--extend-select", "disk-full"], 1),
        ("select = ['write-failed']", &[], 0),
        ("select = ['write-failed']", &["--select", "disk-full"], 1),
        ("select = ['write-failed']\nextend-select = ['disk-full']", &[], 1),
        ("fail-on = 'never'", &[], 0),
        ("fail-on = 'never'", &["--fail-on", "note"], 1),
        ("severity.disk-full = 'note'", &[], 0),
        ("params.disk-full.limit = 99", &[], 0),
        ("params.disk-full.limit = 99", &["--set", "disk-full.limit=1"], 1),
        ("exclude = ['old/']", &[], 2),
        ("exclude = ['logs/old']", &[], 2),
        ("exclude = ['*tmp*', 'old/a.log']", &[], 1),
        ("exclude = ['*.log']", &["logs/old/a.log"], 1),
        ("exclude = ['logs/old']", &["--skip-unrelated", "logs/old/a.log", "planelint.toml"], 0),
        ("suppress = [{ rule = 'disk-full', subject = 'data-*', path = 'logs/old', reason = 'r' }]", &[], 0),
        ("suppress = [{ path = '*.log', reason = 'r' }]", &[], 0),
        ("suppress = [{ rule = 'disk-full', subject = 'other', reason = 'r' }]", &[], 1),
        ("suppress = [{ rule = 'disk-full', path = 'logs/*.log', reason = 'r' }]", &[], 1),
    ];
    for (settings, flags, code) in cases {
        let run = check(&project(settings), &[&["logs"], *flags].concat());
        assert_eq!(run.code, *code, "{settings} {flags:?}\n{}{}", run.stdout, run.stderr);
    }
}

#[test]
fn paths_mean_the_same_from_a_folder_below() {
    let scratch = project("exclude = ['logs/new']\n[[suppress]]\npath = 'logs/old/a.log'\nreason = 'known'");
    scratch.write("logs/new/b.log", log(&["write failed"]));
    for input in [".", "*/*.log"] {
        let output = scratch.command(&["check", input]).current_dir(scratch.path("logs")).output().unwrap();
        assert!(String::from_utf8_lossy(&output.stdout).contains("No findings (1 suppressed)."), "{output:?}");
    }
}

#[test]
fn the_unpacked_limit_can_be_set() {
    let scratch = project("max-unpacked = '1KiB'");
    scratch.write("a.log.xz", include_bytes!("../../fixtures/input/2000-lines.log.xz"));
    assert_eq!(check(&scratch, &["a.log.xz"]).code, 2);
    assert_eq!(check(&scratch, &["a.log.xz", "--no-config"]).stderr, "");
}

#[test]
fn a_mistake_is_shown_where_it_is() {
    for (settings, column, advice) in [
        ("exclud = []", 1, "did you mean `exclude`?"),
        ("version = 2\nlater = true", 11, "upgrade planelint"),
        ("ignore = ['disk-ful']", 11, "did you mean `disk-full`?"),
        ("[[ignore]]\nrule = 'disk-full'", 1, "write [[suppress]]"),
        ("severity.disk-ful = 'note'", 10, "did you mean `disk-full`?"),
        ("severity.disk-full = 'info'", 22, "`warning`"),
        ("params.disk-full.limt = 1", 18, "did you mean `limit`?"),
        ("params.disk-full.limit = 'high'", 26, "give a number"),
        ("exclude = ['a[']", 12, "not a valid glob"),
        ("max-unpacked = 'lots'", 16, "64GiB"),
        ("baseline = 'none.json'", 12, "--write-baseline"),
        ("[[suppress]]\nrule = 'disk-full'", 1, "missing key `reason`"),
        ("[[suppress]]\nreason = 'r'", 1, "every finding"),
    ] {
        let run = check(&project(settings), &["logs"]);
        let is_shown = run.stderr.contains(&format!("planelint.toml:2:{column}\n")) && run.stderr.contains(advice);
        assert!(run.code == 2 && is_shown, "{}", run.stderr);
    }
}

#[test]
fn a_baseline_holds_for_another_job_and_lets_through_what_is_new() {
    let scratch = project("baseline = 'known.json'");
    scratch.write("good/a.log", log(&["disk data-x7k2p is full at 95", "lost contact with 10.0.0.1"]));
    scratch.write("same/b.log", log(&["lost contact with 10.0.7.7", "disk data-9zq4w is full at 99"]));
    scratch.write("worse/c.log", log(&["disk data-9zq4w is full at 99", "write failed", "something else broke"]));
    assert_eq!(check(&scratch, &["good", "--write-baseline", "known.json"]).code, 0);

    let same = scratch.report(&["same"]);
    assert_eq!(
        (findings(&same).len(), &same["hidden"]["baseline"], &same["unexplained"][0]),
        (0, &1.into(), &().into())
    );
    // The consequence comes back when its cause is known.
    let worse = scratch.report(&["worse"]);
    assert_eq!(
        (&findings(&worse)[0]["rule"], &findings(&worse)[0]["folded_into"]),
        (&"write-failed".into(), &().into())
    );
    assert_eq!(worse["unexplained"][0]["template"], "something else broke");
}

#[test]
fn a_baseline_records_severities_before_folding() {
    let scratch = project("");
    scratch.write("a.log", log(&["disk data is full at 95", "write failed"]));
    check(&scratch, &["a.log", "--write-baseline", "known.json"]);
    assert!(scratch.read("known.json").contains(r#"{"disk":"data"},"severity":"warning""#));
    assert_eq!(check(&scratch, &["a.log", "--baseline", "known.json"]).code, 0);
}

#[test]
fn no_baseline_is_written_from_part_of_the_input() {
    let scratch = project("");
    assert_eq!(check(&scratch, &["logs", "missing.log", "--write-baseline", "known.json"]).code, 2);
    assert!(!scratch.path("known.json").exists());
}
