//! A program's last words fail the run, however they are wrapped and whichever rule half knows them.

use crate::harness::{Scratch, alarms, findings};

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
fn the_net_for_output_takes_a_paste_or_the_end_of_a_log_that_is_named() {
    let line = "The till cannot open its drawer\n";
    assert_eq!(rules_for(line, &[]), ["unexplained-output"]);
    for lines in [45, 200, 60_000] {
        let routine = "Counting the coins\n".repeat(lines);
        assert_eq!(rules_for(&format!("{routine}{line}"), &[]), ["unexplained-output"]);
        assert_eq!(rules_for(&format!("{line}{routine}"), &[]), [""; 0]);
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

#[test]
fn what_systemd_says_of_a_unit_is_no_part_of_its_fatal_line() {
    let log = "\
Mar  1 10:00:00 cp-1 kubelet[7]: F0301 10:00:00.000000       7 main.go:40] the drawer is odd
Mar  1 10:00:00 cp-1 systemd[1]: kubelet.service: Failed with result 'exit-code'.
";
    let report = Scratch::new().write("a.log", log).report(&["a.log"]);
    let messages: Vec<_> = findings(&report).iter().map(|finding| &finding["message"]).collect();
    assert_eq!(messages, ["kubelet exited: the drawer is odd"]);
}

#[test]
fn a_program_that_logs_in_another_zone_than_its_journal_ends_on_its_fatal_line() {
    for own in ["2026-03-01T02:00:00Z", "2026-03-01T15:30:00+05:30"] {
        let log = format!(
            "Mar  1 10:00:00 cp-1 k3s[7]: time=\"{own}\" level=fatal msg=\"the drawer is odd\"\n\
             Mar  1 10:00:00 cp-1 systemd[1]: k3s.service: Failed with result 'exit-code'.\n"
        );
        assert_eq!(rules_for(&log, &[]), ["unexplained-fatal"], "{own}");
    }
}

#[test]
fn a_commands_last_error_is_no_part_of_the_warning_above_it() {
    let warning = "W0301 10:00:00.000000       7 main.go:40] the till is old\n";
    for last in ["error execution phase addon/till: the drawer is odd", "FATAL failed to sell: the drawer is odd"] {
        let report = Scratch::new().write("a.log", format!("{warning}{last}\n")).report(&["a.log"]);
        assert_eq!(findings(&report)[0]["labels"][0]["line"], 2, "{last}");
    }
}

#[test]
fn zerolog_envoy_and_open_vswitch_have_their_level_and_message_read() {
    let headers = [
        "2026-03-01T10:00:00Z ERR ",
        "2026-03-01T10:00:00Z    error    ",
        "2026-03-01T10:00:00.000Z|00051|reconnect(main)|ERR|",
        "[2026-03-01 10:00:00.000][17][error][config] [source/till.cc:26] ",
        "[2026-03-01 10:00:00.000][17][error][config] ",
    ];
    for header in headers {
        let report = Scratch::new().write("a.log", format!("{header}the drawer is odd\n")).report(&["a.log"]);
        assert_eq!(findings(&report)[0]["message"], "the log has an error: the drawer is odd", "{header}");
    }
}

#[test]
fn klogr_has_its_message_and_error_read() {
    let bodies = [
        r#"shop/till "msg"="Sale failed" "error"="the \"drawer\" is odd"  "till"={"name":"a b"} "tries"=3"#,
        r#""level"=0 "msg"="Sale failed" "cause"=null "error"="the \"drawer\" is odd""#,
    ];
    for body in bodies {
        let log = format!("F0301 10:00:00.000000       1 main.go:40] {body}\n");
        let report = Scratch::new().write("a.log", log).report(&["a.log"]);
        assert_eq!(findings(&report)[0]["message"], "the program exited: Sale failed: the \"drawer\" is odd");
    }
}

#[test]
fn a_task_whose_failure_ansible_ignores_fails_no_run() {
    let task = r#"fatal: [cp-1]: FAILED! => {"stderr": "Error from server (NotFound): configmaps \"till\" not found"}"#;
    let alarms = |log: String| alarms(&Scratch::new().write("a.log", log).report(&["a.log"])).len();
    assert_eq!(alarms(format!("{task}\n...ignoring\n")), 0);
    assert_eq!(alarms(format!("{task}\n...ignoring\n{task}\n")), 1);
}

#[test]
fn a_manifest_with_an_empty_status_and_no_name_is_still_a_manifest() {
    let manifest = "apiVersion: extensions/v1beta1\nkind: Deployment\nspec: {}\nstatus: {}\n";
    let report = Scratch::new().pipe(&["check", "--format", "json", "-"], manifest.as_bytes()).json();
    assert_ne!(alarms(&report), [""; 0]);
}

#[test]
fn spaces_and_blank_lines_at_the_end_hide_no_failure() {
    let below_klog = "I0301 10:00:00.000000 1 main.go:40] loading the list of all prices\nthe sale went wrong\n";
    let table = "+--------+------------------+--------------+\n| Member | Address          | State        |\n\
                 | db-1   | 192.0.2.107:5432 | start failed |\n";
    for (log, rule) in [(below_klog, "unexplained-output"), (table, "unexplained-field")] {
        for saved in [log.to_owned(), log.replace('\n', " \n"), log.replace('\n', "\r\n"), format!("{log}\n \n\n")] {
            assert_eq!(rules_for(&saved, &[]), [rule], "{saved}");
        }
    }
}

#[test]
fn a_fatal_level_counts_wherever_its_logger_puts_it() {
    let formats = [
        "[2026-03-01T10:00:00Z LEVEL shop::till] the gold is heavy",
        r#"{"severity":"LEVEL","message":"the gold is heavy","timestamp":"2026-03-01T10:00:00Z"}"#,
        r#"{"@timestamp":"2026-03-01T10:00:00Z","log.level":"LEVEL","message":"the gold is heavy"}"#,
        r#"{"@level":"LEVEL","@message":"the gold is heavy","@timestamp":"2026-03-01T10:00:00Z"}"#,
    ];
    for format in formats {
        assert_eq!(rules_for(&(format.replace("LEVEL", "FATAL") + "\n"), &[]), ["unexplained-fatal"], "{format}");
        assert_eq!(rules_for(&(format.replace("LEVEL", "INFO") + "\n"), &[]), [""; 0], "{format}");
    }
}

#[test]
fn a_critical_record_is_no_exit() {
    for level in [r#""levelname":"CRITICAL""#, r#""severity":"CRITICAL","timestamp":"2026-03-01T10:00:00Z""#] {
        let rules = rules_for(&format!("{{{level},\"message\":\"the gold is heavy\"}}\n"), &[]);
        assert!(!rules.contains(&"unexplained-fatal".to_owned()), "{level}");
    }
}

#[test]
fn a_fault_that_is_only_a_note_is_an_error_once_a_command_ends_on_it() {
    let scratch = Scratch::new();
    let rule =
        "version = 1\nseverity = 'note'\nneedles = ['the shard is busy']\nmessage = 'busy'\nhelp = 'add a shard'";
    scratch.write("own/shard-busy.toml", rule).write("a.log", "Error: the shard is busy\n");
    let report = scratch.report(&["a.log", "--rules", "own"]);
    let found = Vec::from_iter(findings(&report).iter().map(|it| (it["rule"].as_str(), it["severity"].as_str())));
    assert_eq!(found, [(Some("shard-busy"), Some("error"))]);
}

#[test]
fn systemds_lines_about_one_failed_unit_are_one_finding() {
    for (unit, description) in
        [("k3s", "k3s.service - Lightweight Kubernetes"), ("kubelet", "kubelet: The Kubernetes Node Agent")]
    {
        let lines =
            [format!("{unit}.service: Failed with result 'exit-code'"), format!("Failed to start {description}")];
        let log = lines.map(|line| format!("Mar 01 10:00:00 w1 systemd[1]: {line}.\n")).concat();
        assert_eq!(rules_for(&log, &[]), ["unexplained-exit"], "{unit}");
    }
}
