//! A program's last words fail the run, however they are wrapped and whichever rule half knows them.

use crate::harness::{Scratch, findings};

fn rules_for(log: &str, arguments: &[&str]) -> Vec<String> {
    let scratch = Scratch::new();
    scratch.write("own/shard-busy.toml", RULE_FOR_A_BURST).write("a.log", log);
    let report = scratch.report(&[&["a.log"], arguments].concat());
    findings(&report).iter().map(|finding| finding["rule"].as_str().unwrap().to_owned()).collect()
}

const RULE_FOR_A_BURST: &str = r#"
version = 1
severity = "warning"
needles = ["the shard is busy"]
burst = { at-least = 2, within = "1m" }
message = "the shard is often busy"
help = "add a shard"
"#;

#[test]
fn a_rule_that_comes_to_nothing_leaves_the_verdict_standing() {
    let verdict = "Error: the shard is busy\n";
    assert_eq!(rules_for(verdict, &["--rules", "own"]), ["unexplained-error"]);
    assert_eq!(rules_for(&verdict.repeat(2), &["--rules", "own"]), ["shard-busy"]);
}

#[test]
fn a_bare_level_is_a_verdict() {
    for (line, rule) in
        [("FATA the shards disagree", "unexplained-fatal"), ("FATAL: the shards disagree", "unexplained-error")]
    {
        assert_eq!(rules_for(line, &[]), [rule], "{line}");
    }
}

#[test]
fn a_record_that_k0s_relays_keeps_its_own_level() {
    let relayed = |level: char| {
        let record = format!(r#"{level}0301 10:00:00.000000    9 server.go:1] \"The shards disagree\""#);
        format!(r#"time="2026-03-01 10:00:00" level=info msg="{record}" component=kubelet stream=stderr"#)
    };
    let report = Scratch::new().write("a.log", relayed('F')).report(&["a.log"]);
    assert_eq!(findings(&report)[0]["rule"], "unexplained-fatal");
    assert_eq!(report["sources"][0]["component"], "kubelet");
    assert_eq!(rules_for(&relayed('I'), &[]), [""; 0]);
}

#[test]
fn a_fault_that_had_stopped_does_not_stand_for_a_later_death() {
    let busy = "W0409 01:00:00.000000 1 a.go:1] the shard is busy\n".repeat(2);
    let dying_at = |time| rules_for(&format!("{busy}F0409 {time}.000000 1 a.go:1] it is over\n"), &["--rules", "own"]);
    assert_eq!(dying_at("01:00:02"), ["shard-busy"]);
    assert_eq!(dying_at("01:30:00"), ["unexplained-fatal", "shard-busy"]);
}

#[test]
fn the_net_for_pastes_is_only_for_short_logs_that_are_named() {
    let line = "The till cannot open its drawer\n";
    assert_eq!(rules_for(line, &[]), ["unexplained-output"]);
    for lines in [45, 200] {
        assert_eq!(rules_for(&("Counting the coins\n".repeat(lines) + line), &[]), [""; 0]);
    }
    let table = format!("$ kubectl get configmaps\nNAME     DATA   AGE\n{}", "prices   1      9d\n".repeat(1000));
    let transcript = format!("{table}$ shop open\n{line}");
    assert_eq!(rules_for(&transcript, &[]), [""; 0]);
    let scratch = Scratch::new();
    assert!(!scratch.pipe(&["check", "-"], transcript.as_bytes()).stdout.contains("unexplained-output"));
    scratch.write("bundle/till.log", line).write("bundle/notes.txt", line);
    assert!(findings(&scratch.report(&["bundle"])).is_empty());
    assert!(scratch.pipe(&["check", "-"], line.as_bytes()).stdout.contains("unexplained-output"));
}

#[test]
fn the_net_for_pastes_gives_way_to_a_later_verdict() {
    assert_eq!(rules_for("The till cannot open its drawer\n[✖]  the shop stayed shut\n", &[]), ["unexplained-step"]);
}
