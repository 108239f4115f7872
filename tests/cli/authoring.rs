//! Writing a rule: the guide's examples, mistakes in rule files, and failing examples.

use crate::harness::{Scratch, findings, project};

const RULE: &str = "version = 1\nseverity = \"warning\"\nmessage = \"m\"\nhelp = \"h\"\n";

#[test]
fn every_rule_in_the_guide_passes_its_examples() {
    let guide = std::fs::read_to_string(project("docs/writing-rules.md")).unwrap();
    let blocks = guide.split("```toml\n# ").skip(1).map(|block| block.split("\n```").next().unwrap());
    let files: Vec<_> = blocks.filter_map(|block| block.split_once('\n')).collect();
    assert!(files.len() >= 2);
    for (path, text) in files {
        let run = Scratch::new().write(path, text).run(&["test", path]);
        assert!(run.code == 0 && !run.stdout.contains("note:"), "{path}: {}{}", run.stdout, run.stderr);
    }
}

#[test]
fn mistakes_are_shown_where_they_are() {
    let cases = [
        ("neddles = ['a']", "5:1", "did you mean `needles`?"),
        ("needles = 'abc'\nregex = '(a'", "6:9", "unclosed group"),
        ("on = 'trace-stp'", "5:6", "did you mean `trace-step`?"),
        ("on = 'trace'\nwhere.tok.over = '1s'", "6:7", "did you mean `took`?"),
        ("on = 'trace'\nwhere.took.ovr = '1s'", "6:12", "did you mean `over`?"),
        ("on = 'trace'\nwhere.took.over = 5", "6:19", "has the type duration"),
        ("on = 'trace'\nwhere.step.over = '1s'", "6:12", "needs a number"),
        ("on = 'trace'\nlabel.text = '{cont}'", "6:14", "did you mean `count`?"),
        ("on = 'trace'\nlabel.text = 'a {'", "6:14", "no partner"),
        ("on = 'trace'\nquiet = 'soon'", "6:9", "not a duration"),
        ("on = 'trace'\nfolds = [{ rule = 'etcd-stal' }]", "6:19", "did you mean `etcd-stall`?"),
        ("on = 'trace'\n[related.a]\non = 'trace'", "6:10", "needs a window"),
        ("on = 'trace'\n[[example]]\ninput = 'a'", "6:1", "either `fires` or `silent"),
        ("", "1:11", "does not say what to look for"),
    ];
    for (keys, place, message) in cases {
        let run = Scratch::new().write("mine.toml", format!("{RULE}{keys}")).run(&["test", "mine.toml"]);
        let says = |text: &str| run.stderr.contains(text);
        assert!(run.code == 2 && says(&format!("mine.toml:{place}")) && says(message), "{keys}\n{}", run.stderr);
    }
}

#[test]
fn a_file_from_a_later_release_is_refused_for_its_version() {
    let run = Scratch::new().write("mine.toml", "version = 2\nnovelty = true").run(&["test", "mine.toml"]);
    assert!(run.code == 2 && run.stderr.contains("upgrade planelint"), "{}", run.stderr);
}

#[test]
fn wrong_examples_and_wrong_needles_fail() {
    let cases = [
        ("needles = 'disk full'\n[[example]]\ninput = 'disk full'\nsilent = true", "should be silent"),
        ("needles = 'disk full'\n[[example]]\ninput = 'disk fine'\nfires = {}", "should fire"),
        ("needles = 'disk full'\n[[example]]\ninput = 'disk full'\nfires.count = 2", "the count is `1`, not `2`"),
        (
            "needles = 'disk full'\nregex = 'full'\n[[example]]\ninput = 'volume full'\nsilent = true",
            "none of its needles",
        ),
    ];
    for (keys, message) in cases {
        let run = Scratch::new().write("mine.toml", format!("{RULE}{keys}")).run(&["test", "mine.toml"]);
        assert!(run.code == 1 && run.stdout.contains(message), "{keys}\n{}{}", run.stdout, run.stderr);
    }
}

#[test]
fn a_rule_can_be_kept_to_a_component_and_to_its_uptime() {
    let scratch = Scratch::new();
    scratch.write(
        "late.toml",
        format!("{RULE}needles = 'gadget jammed'\ncomponents = ['kube-apiserver']\nwhere.uptime.not.under = '1m'"),
    );
    let jam = |minute| format!("E0301 10:0{minute}:30.000000 1 a.go:1] gadget jammed\n");
    scratch
        .write("a/started.log", format!("I0301 10:00:00.000000 1 server.go:1] Version: v1.30.0\n{}{}", jam(0), jam(5)));
    scratch.write("b/kubelet.log", jam(5)).write("c/unknown.log", jam(5));
    let report = scratch.report(&[".", "--rules", "late.toml"]);
    let found: Vec<_> = findings(&report)
        .iter()
        .map(|finding| format!("{} {}", finding["labels"][0]["line"], finding["count"]))
        .collect();
    assert_eq!(found, ["3 1", "1 1"]);
}

#[test]
fn a_needle_may_span_a_message_and_its_error_and_a_class_may_hold_any_letter() {
    let keys = "needles = 'it failed: took'\nregex = 'took 5[µm]s'\n[[example]]\nfires = {}\n\
                input = 'E0301 10:00:00.000000 1 a.go:1] \"it failed\" err=\"took 5µs\"'";
    let run = Scratch::new().write("mine.toml", format!("{RULE}{keys}")).run(&["test", "mine.toml"]);
    assert_eq!(run.code, 0, "{}{}", run.stdout, run.stderr);
}

#[test]
fn a_users_rule_replaces_a_built_in_one() {
    let scratch = Scratch::new();
    let run = scratch.write("etcd-stall.toml", format!("{RULE}needles = 'a'\nsummary = 'mine'")).run(&[
        "explain",
        "etcd-stall",
        "--rules",
        ".",
    ]);
    assert!(run.stdout.contains("mine"), "{}{}", run.stdout, run.stderr);
}
