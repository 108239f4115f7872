//! No output shows a credential, wherever the input had it.

use crate::harness::{Scratch, WEB, findings};
use crate::reports::FORMATS;

const CONFIG_MAP: &str = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: settings\ndata:\n";
const PIN: &str = "73915524";

/// Asserts that nothing shows `secret`, and gives the text report.
#[track_caller]
fn masked(scratch: &Scratch, secret: &str) -> String {
    let reports = FORMATS.map(|format| format!("--report={format}=out/{format}"));
    let reports: Vec<_> = reports.iter().map(String::as_str).collect();
    let commands = [
        [&["check", "in", "--unexplained", "--write-baseline=out/baseline"], &reports[..]].concat(),
        vec!["check", "in", "--diff", "--unsafe-fixes"],
        vec!["facts", "in", "--all"],
    ];
    let printed = commands.map(|command| scratch.run(&command)).map(|run| run.stdout + &run.stderr);
    let written = FORMATS.iter().chain(&["baseline"]).map(|name| scratch.read(&format!("out/{name}")));
    for text in printed.into_iter().chain(written) {
        assert_eq!(text.lines().find(|line| line.contains(secret)), None);
    }
    scratch.read("out/text")
}

#[test]
fn a_value_that_needs_quotes_is_masked_everywhere_and_still_fixed() {
    for text in [
        format!("{CONFIG_MAP}  password: {PIN}\n"),
        format!("{WEB}          env:\n            - name: DB_PASSWORD\n              value: {PIN}\n"),
        format!("{WEB}          env:\n            - value: {PIN}\n              name: API_TOKEN\n"),
        format!("{WEB}          env: [{{name: DB_PASSWORD, value: {PIN}}}]\n"),
        format!("{WEB}          args:\n            - --password\n            - {PIN}\n"),
    ] {
        let scratch = Scratch::new();
        masked(scratch.write("in/a.yaml", &text), PIN);
        let edit = &findings(&scratch.report(&["in"]))[0]["fix"]["edits"][0].clone();
        assert_eq!((&edit["replacement"], &edit["masked"]), (&"\"[masked]\"".into(), &true.into()));
        assert!(!scratch.read("out/sarif").contains("artifactChanges"));
        assert!(scratch.run(&["check", "in", "--diff"]).stderr.contains("in/a.yaml hides a secret"));
        assert_eq!(scratch.run(&["check", "in", "--fix"]).code, 0);
        assert_eq!(scratch.read("in/a.yaml"), text.replace(PIN, &format!("\"{PIN}\"")));
    }
}

#[test]
fn only_a_diff_that_shows_a_secret_is_said_not_to_apply() {
    let text = format!("{CONFIG_MAP}  port: 80\n  a: a\n  b: b\n  c: c\n  password: hunter\n");
    let run = Scratch::new().write("a.yaml", text).run(&["check", "a.yaml", "--diff"]);
    assert_eq!(run.stderr, "would apply 1 fix to 1 file\n");
}

#[test]
fn a_rule_cannot_lift_a_value_out_of_its_line() {
    let rule = "version = 1\nseverity = 'warning'\nregex = 'rejected Config\\{Password:.{0,2}?(?<pin>\\d+)'\nneedles = 'rejected Config'\n\
                subject = ['pin']\nmessage = 'bad {pin}'\nhelp = 'change {pin}'";
    let scratch = Scratch::new();
    scratch.write("planelint.toml", "rules = ['pin.toml']").write("pin.toml", rule);
    scratch.write(
        "in/a.log",
        format!("E0301 10:00:00.000000 1 a.go:1] \"No\" err=\"rejected Config{{Password:\\\"{PIN}\\\"}}\"\n"),
    );
    assert!(masked(&scratch, PIN).contains("bad [masked]"));
}

#[test]
fn a_secret_that_an_error_quotes_is_masked_however_long_the_line() {
    let entries: Vec<_> = (0..40).map(|index| format!(r#""key{index}":"{PIN}""#)).collect();
    let object = format!(r#"{{"apiVersion":"v1","data":{{{}}},"kind":"Secret"}}"#, entries.join(","));
    let refused = "dial tcp 10.0.0.1:6443: connect: connection refused";
    for line in [
        format!("Error: UPGRADE FAILED: cannot patch \"db\": Invalid value: {object:?}\n"),
        format!("error: cannot apply {object}: Patch \"https://10.0.0.1:6443/api\": {refused}\n"),
    ] {
        assert!(masked(Scratch::new().write("in/helm.log", line), PIN).contains("in/helm.log:1:"));
    }
}

#[test]
fn recorded_state_is_masked_but_for_what_the_diagnosis_needs() {
    let pod = format!(
        r#"{{"apiVersion":"v1","kind":"Pod","metadata":{{"name":"web","namespace":"shop","uid":"1","creationTimestamp":"2026-01-01T00:00:00Z"}},"spec":{{"containers":[{{"name":"web","image":"web:1","env":[{{"name":"DB_PASSWORD","value":"{PIN}"}}]}}]}},"status":{{"phase":"Pending","containerStatuses":[{{"name":"web","ready":false,"state":{{"waiting":{{"reason":"CreateContainerConfigError","message":"secret \"db-token\" not found, --token={PIN}"}}}}}}]}}}}"#
    );
    assert!(masked(Scratch::new().write("in/pod.json", pod), PIN).contains("db-token"));
}

#[test]
fn a_password_that_is_also_a_name_is_masked_only_as_the_password() {
    let env = "          env:\n            - name: DB_PASSWORD\n              value: web\n            - name: PORT\n              value: 80\n";
    let scratch = Scratch::new();
    let report = scratch.write("a.yaml", format!("{WEB}{env}")).report(&["a.yaml"]);
    assert!(!findings(&report).is_empty() && !report.to_string().contains("masked"), "{report}");
}

#[test]
fn a_log_without_newlines_is_quoted_one_record_at_a_time() {
    let log = [
        "I0301 10:00:00.000000 1 a.go:1] the till opens with password=hunter2hunter2",
        "F0301 10:00:01.000000 1 a.go:2] the till is stuck, token=Zx81kQp0Lm3vTr7Y",
        "I0301 10:00:02.000000 1 a.go:3] the drawer is shut",
    ];
    let shown = Scratch::new().write("a.log", log.join(" ")).run(&["check", "a.log"]).stdout;
    assert!(shown.contains("the till is stuck, token=[masked]"), "{shown}");
    assert!(["hunter2", "Zx81", "drawer"].iter().all(|word| !shown.contains(word)), "{shown}");
}
