//! Each log format, and the text that patterns see of it.

use crate::harness::Scratch;

/// The text of each record, with `¶` between its lines.
fn records(log: &str) -> Vec<String> {
    let run = Scratch::new().write("a.log", log).run(&["facts", "--all", "a.log"]);
    let blocks = run.stdout.split("\n\n").filter(|block| block.starts_with("a.log"));
    blocks
        .map(|block| block.lines().filter_map(|line| line.strip_prefix("  | ")).collect::<Vec<_>>().join("¶"))
        .collect()
}

#[test]
fn one_event_reads_the_same_in_every_format() {
    let spellings = [
        r#"E0301 10:00:00.000000       1 a.go:1] "sync failed" err="pod \"web\" is gone" pod="shop/web""#,
        "E0301 10:00:00.000000 1 a.go:1] \"sync failed\" err=<\n\tpod \"web\"\n\tis gone\n > pod=\"shop/web\"",
        r#"{"ts":1772359200000.5,"caller":"x/a.go:1","msg":"sync failed\n","err":"pod \"web\" is gone","pod":{"name":"web","namespace":"shop"}}"#,
        r#"{"level":"error","ts":"2026-03-01T10:00:00.000+0800","msg":"sync failed","pod":"shop/web","error":"pod \\\"web\\\" is gone"}"#,
        "2026-03-01T10:00:00Z\tERROR\tsync failed\t{\"pod\": \"shop/web\", \"error\": \"pod \\\"web\\\" is gone\"}",
        r#"time="2026-03-01T10:00:00Z" level=error msg="sync failed" error="pod \"web\" is gone" pod=shop/web"#,
    ];
    for log in spellings {
        assert_eq!(records(log), [r#"sync failed: pod "web" is gone¶pod=shop/web"#], "{log}");
    }
}

#[test]
fn klog_values_may_hold_spaces_and_go_escapes() {
    let log =
        r#"I0301 10:00:00.000000 1 a.go:1] "m" a=map[IPv4:10.0.0.1 b:c] j={"k":"x y=1"} s="\x41\u00e9\U0001F600" n=3"#;
    assert_eq!(records(log), [r#"m¶a=map[IPv4:10.0.0.1 b:c]¶j={"k":"x y=1"}¶s=Aé😀¶n=3"#]);
}

#[test]
fn formats_mix_within_one_file() {
    let log = "\
E0301 10:00:00.000000 1 a.go:1] \"Unhandled Error\" err=\"it broke\"
W0301 10:00:01.000000 1 a.go:2] cannot dial {
  \"Addr\": \"x\"
}. Err: no
{\"level\":\"warn\",\"ts\":\"2026-03-01T10:00:02Z\",\"msg\":\"retrying\",\"attem
2026-03-01 10:00:03.000000 W | pkg/wal: slow disk
raft2026/03/01 10:00:04 INFO: became leader
WARN[0012] low on space
Error: no such release
panic: boom

goroutine 1 [running]:
main.main()
";
    let expected = [
        "it broke",
        "cannot dial { \"Addr\": \"x\" }. Err: no",
        "retrying¶rest=,\"attem",
        "slow disk",
        "became leader",
        "low on space",
        "Error: no such release",
        "panic: boom¶rest=goroutine 1 [running]: main.main()",
    ];
    assert_eq!(records(log), expected);
}

#[test]
fn the_rows_of_a_table_are_not_taken_for_wrapped_lines() {
    let rows = ["4m12s", "21h", "9s", "77m"]
        .map(|age| format!("{age:8}Warning   BackOff   pod/web-1   it was restarted again\n"));
    assert_eq!(records(&rows.concat()).len(), 4);
}

#[test]
fn a_panic_is_its_own_record_when_it_is_indented_or_behind_names() {
    assert_eq!(records("  I0301 10:00:00.000000 1 a.go:1] hello\n  panic: boom\n")[1], "panic: boom");
    assert_eq!(
        records("op-1 manager panic: boom\nop-1 manager \nop-1 manager goroutine 1 [running]:\n"),
        ["panic: boom¶rest=goroutine 1 [running]:"]
    );
}

#[test]
fn records_that_jq_printed_are_read_in_order() {
    let events = serde_json::json!([1, 2].map(|second| serde_json::json!({
        "kind": "Event", "apiVersion": "audit.k8s.io/v1", "auditID": "1", "verb": second.to_string(), "stageTimestamp": format!("2026-03-01T10:00:0{second}Z"),
    })));
    assert_eq!(records(&format!("{events:#}")), ["¶verb=1", "¶verb=2"]);
    assert_eq!(records(&format!("{:#}\n{:#}\n", events[0], events[1])), ["¶verb=1", "¶verb=2"]);
}

#[test]
fn an_audit_event_hides_its_bodies() {
    let event = r#"{"kind":"Event","apiVersion":"audit.k8s.io/v1","auditID":"1","stage":"ResponseComplete","requestURI":"/api/v1/namespaces/a/secrets","verb":"create","responseStatus":{"message":"it broke","code":500},"requestObject":{"data":{"k":"hunter2 failed calling webhook \"x\": EOF"}},"requestReceivedTimestamp":"2026-03-01T10:00:00Z","stageTimestamp":"2026-03-01T10:00:09Z"}"#;
    assert_eq!(records(event), ["it broke¶URI=/api/v1/namespaces/a/secrets¶verb=create¶resp=500"]);
    for format in ["text", "sarif", "html"] {
        let run =
            Scratch::new().write("audit.log", event).run(&["check", "--unexplained", "--format", format, "audit.log"]);
        assert!(run.code == 1 && !run.stdout.contains("hunter2"), "{}", run.stdout);
    }
}

#[test]
fn a_trace_is_blamed_on_its_deepest_long_step_without_its_indentation() {
    let log = r#"I0301 10:00:01.000000 1 trace.go:236] Trace[5]: "Patch" accept:a, */*,client:::1,resource:nodes,user-agent:kubelet/v1 (x) (01-Mar-2026 10:00:00.100) (total time: 900ms): Trace[5]: ["GuaranteedUpdate etcd3" key:/minions/a[0] 898ms (10:00:00.101) Trace[5]: ---"Txn call failed" err:x,y:[z] 880ms (10:00:00.990)] Trace[5]: ---"Object stored in database" 890ms (10:00:00.999) Trace[5]: [900ms] [900ms] END"#;
    let printed = Scratch::new().write("a.log", log).run(&["facts", "--kind", "trace,trace-step", "a.log"]).stdout;
    let facts: Vec<_> = printed.split("  fact ").skip(1).collect();
    let expected = [
        ["step = Txn call failed", "user_agent = kubelet", "took = 900ms"],
        ["trace = GuaranteedUpdate etcd3", "error = x,y:[z]", "resource = nodes"],
        ["trace = Patch", "step = Object stored in database", "took = 890ms"],
    ];
    assert_eq!(facts.len(), expected.len());
    for (fact, fields) in facts.iter().zip(expected) {
        assert!(fields.iter().all(|field| fact.contains(&format!("    {field}\n"))), "{fact}");
    }
}

#[test]
fn a_level_may_be_a_number() {
    let log =
        [30, 40, 50].map(|level| format!(r#"{{"level":{level},"time":1772359200000,"msg":"shard {level} lags"}}"#));
    let report = Scratch::new().write("a.log", log.join("\n")).report(&["a.log"]);
    assert_eq!(report["sources"][0]["unexplained"], 2);
    assert_eq!(report["unexplained"][0]["level"], "error");
}

#[test]
fn headers_for_people_give_a_level_and_the_message() {
    let flux = "Kustomization/apps.flux-system - no shard";
    for (log, text) in [
        (format!("2026-03-01T10:00:00.120Z error {flux}").as_str(), flux),
        ("2026-03-01 10:00:00.120 [ERROR][40] sync.go 147: no shard", "no shard"),
        ("2026-03-01T10:00:00.120Z [ERROR] till: no shard", "till: no shard"),
        ("2026-03-01T10:00:00.120Z [ERROR] till: no sale:\n  error=\n  | no\n  | shard\n", "till: no sale: no shard"),
        ("<Mar 1, 2026 1:00:00,120 PM UTC> <Error> <Till> <BEA-000001> <no shard", "no shard"),
        ("####<Mar 1, 2026 1:00:00 PM UTC> <Critical> <Till> <host> <> <BEA-000001> <no shard", "no shard"),
        ("INFO[2026-03-01 10:00:00] E0301 10:00:00.000000 9 a.go:1] no shard  component=kubelet", "no shard"),
    ] {
        assert_eq!(records(log), [text], "{log}");
        let report = Scratch::new().write("a.log", log).report(&["a.log"]);
        assert_eq!(report["unexplained"][0]["level"], "error", "{log}");
    }
}

#[test]
fn a_wrappers_time_leaves_a_scripts_own_tag_alone() {
    assert_eq!(records("2026-03-01T10:00:00.1234567Z [ERROR]  no shard"), ["[ERROR]  no shard"]);
}

#[test]
fn lines_that_stand_alone_are_not_joined_to_the_record_above() {
    let klog = "I0301 10:00:00.000000 1 a.go:1] listing";
    let access = r#"192.0.2.7 - - [01/Mar/2026:10:00:00 +0000] "GET / HTTP/1.1" 200 5"#;
    assert_eq!(records(&format!("{klog}\n{access}\n")), ["listing", access]);
    let stack = format!("{klog}\nthe shards\nthe list is empty\nshop.example/cmd/app.run\n");
    assert_eq!(records(&stack), ["listing the shards", "the list is empty", "shop.example/cmd/app.run"]);
}

#[test]
fn a_blank_line_ends_a_paragraph_of_terraform() {
    let source = r#"29: resource "shop_till" "main" {"#;
    let log = format!("│ Error: no till\n│ \n│   with shop_till.main,\n│   {source}\n│ \n│ the drawer\n│ is stuck\n");
    assert_eq!(records(&log)[2..], [source, "the drawer is stuck"]);
}

#[test]
fn an_editors_apostrophes_and_dashes_are_undone() {
    assert_eq!(records("Error: can’t open ‘till’ – it is shut"), ["Error: can't open 'till' - it is shut"]);
}
