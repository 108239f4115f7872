//! Manifests, state and JSON logs among a tool's chatter, in colour, quoted, indented or wrapped.

use serde_json::{Value, json};

use crate::harness::{Scratch, alarms, findings, project};

const POD: &str = "\
apiVersion: v1
kind: Pod
metadata:
  name: web
spec:
  containers:
  - name: web
    image: web:1
    env:
    - name: PORT
      value: 8080
";
const CLIENT_WARNING: &str = "W1225 09:00:00.000000   41235 loader.go:222] Config not found: kubeconfig\n";
const RELEASE: &str = "NAME: web\nLAST DEPLOYED: Fri Dec 25 09:00:00 2026\nNAMESPACE: default\nREVISION: 1\n";

fn check(text: &str) -> Value {
    Scratch::new().pipe(&["check", "--format", "json", "-"], text.as_bytes()).json()
}

fn fixture(path: &str) -> String {
    std::fs::read_to_string(project(&format!("fixtures/{path}"))).unwrap()
}

fn each(text: &str, change: impl Fn(&str) -> String) -> String {
    text.lines().map(|line| change(line) + "\n").collect()
}

fn coloured(text: &str) -> String {
    let token = if text.starts_with('{') { r#""(\\.|[^"\\])*"|[{}\[\]]|\d+"# } else { r"\w[\w./-]*" };
    regex::Regex::new(token).unwrap().replace_all(text, "\x1b[1;36m$0\x1b(B\x1b[m").into_owned()
}

/// The ways in which any text gets pasted.
fn dressed(text: &str) -> Vec<String> {
    let behind = |margin: &str| each(text, |line| format!("{margin}{line}").trim_end().to_owned());
    let fenced = format!("It broke.\n\nSee:\n\n```\n{text}```\n\nAny idea?\n");
    vec![coloured(text), behind("\t"), behind("    "), behind("> "), behind("> > ").replace('\n', "\r\n"), fenced]
}

/// Each finding, with the text under its label.
fn marked(text: &str) -> Vec<String> {
    let paint = regex::Regex::new(r"\x1b.[\d;]*.").unwrap();
    let describe = |finding: &Value| {
        let [start, end, line] =
            ["byte_start", "byte_end", "line"].map(|key| finding["labels"][0][key].as_u64().unwrap() as usize);
        assert_eq!(text[..start].matches('\n').count() + 1, line);
        format!("{} {} at {}", finding["rule"], finding["message"], paint.replace_all(&text[start..end], ""))
    };
    findings(&check(text)).iter().map(describe).collect()
}

fn assert_read_alike(clean: &str, pastes: impl IntoIterator<Item = String>) {
    let expected = marked(clean);
    assert!(!expected.is_empty());
    pastes.into_iter().for_each(|paste| assert_eq!(marked(&paste), expected, "{paste}"));
}

#[test]
fn manifests_are_linted_among_the_lines_of_helm_kubectl_and_kustomize() {
    let rendered = format!("---\n# Source: web/templates/pod.yaml\n{POD}");
    let hook = "---\n# Source: web/templates/hook.yaml\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: hook}\n";
    let values = format!("COMPUTED VALUES:\nkind: Deployment\n{}\n", "note: connection refused\n".repeat(3000));
    let notes = "NOTES:\n1. Get the URL by running:\n  kubectl get pods\n---\napiVersion: v1\nkind: Pod\nspec: ...\n";
    let pastes = [
        format!("Getting updates for unmanaged Helm repositories...\nUpdate Complete. ⎈Happy Helming!⎈\n{rendered}"),
        format!("{hook}Saving 1 charts\nDeleting outdated charts\n{rendered}"),
        format!(
            "Release \"web\" has been upgraded. Happy Helming!\n{RELEASE}HOOKS:\n{hook}MANIFEST:\n{rendered}\n{notes}"
        ),
        format!(
            "install.go:214: [debug] Original chart version: \"\"\n\n{RELEASE}{values}HOOKS:\nMANIFEST:\n{rendered}"
        ),
        format!("level=DEBUG msg=\"Original chart version\" version=\"\"\n{rendered}"),
        format!(
            "# Warning: 'bases' is deprecated.\n2026/12/25 09:00:00 well-defined vars that were never replaced: A\n{POD}"
        ),
        format!("Some words that no tool is known for\n{POD}"),
        format!("{CLIENT_WARNING}{POD}{CLIENT_WARNING}"),
        POD.replace("    env:\n", &format!("{CLIENT_WARNING}    env:\n")),
        format!("me@box:~$ cat a.yaml\n{POD}me@box:~$ kubectl apply -f b.yaml\nconfigmap/b created\n"),
        format!("\u{feff}{hook}---\n\u{feff}{POD}"),
    ];
    assert_read_alike(POD, pastes.into_iter().chain(dressed(POD)).chain(dressed(&format!("{hook}{rendered}"))));

    let container = json!({ "name": "web", "image": "web:1", "env": [{ "name": "PORT", "value": 8080 }] });
    let pod = json!({ "apiVersion": "v1", "kind": "Pod", "metadata": { "name": "web" }, "spec": { "containers": [container] } });
    let pretty = format!("{pod:#}\n");
    let below = [format!("{CLIENT_WARNING}{pod}\n"), format!("{CLIENT_WARNING}{pretty}{CLIENT_WARNING}")];
    assert_read_alike(POD, dressed(&pretty).into_iter().chain(below));
}

#[test]
fn a_failure_around_manifests_and_a_mistake_among_them_are_both_reported() {
    let failure = "Error: UPGRADE FAILED: another operation (install/upgrade/rollback) is in progress\n";
    let rule = alarms(&check(failure))[0].replace(":1", "");
    for (comments, line) in [(0, 12), (40_000, 40_012)] {
        let mut found = alarms(&check(&format!("{POD}{}{failure}", "# far down\n".repeat(comments))));
        found.retain(|alarm| alarm != "config-pod-invalid <stdin>:11");
        assert_eq!(found, [format!("{rule}:{line}")]);
    }
    let broken = format!("Saving 1 charts\n---\n{}", POD.replace("spec:", "spec"));
    assert!(alarms(&check(&broken))[0].starts_with("config-yaml-invalid"));
}

#[test]
fn a_file_that_is_to_be_applied_must_hold_only_yaml_and_is_not_rewritten() {
    for (text, line) in [(format!("{CLIENT_WARNING}{POD}"), 12), (coloured(POD), 11)] {
        let scratch = Scratch::new();
        let mut found = alarms(&scratch.write("deploy/pod.yaml", &text).report(&["deploy"]));
        found.sort();
        assert_eq!(
            found,
            [format!("config-pod-invalid deploy/pod.yaml:{line}"), "config-yaml-invalid deploy/pod.yaml:1".into()]
        );
        assert_eq!((scratch.run(&["check", "--fix", "deploy"]).code, scratch.read("deploy/pod.yaml")), (2, text));
    }
}

#[test]
fn a_pasted_secret_stays_hidden() {
    let secret = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: db\ndata:\n  key: hunter2!\n";
    for paste in dressed(secret) {
        let report = check(&paste);
        assert!(!alarms(&report).is_empty() && !report.to_string().contains("hunter2"), "{report}");
    }
}

fn stamped(text: &str) -> String {
    each(text, |line| format!("2026-12-25T11:11:11.1234567Z {line}"))
}

#[test]
fn manifests_are_linted_behind_the_times_of_a_ci_job() {
    let step = format!("##[group]Run helm template\n##[endgroup]\n---\n# Source: web/templates/pod.yaml\n{POD}\n");
    let jenkins = each(POD, |line| format!("[2026-12-25T11:11:11.123Z] {line}"));
    assert_read_alike(POD, [stamped(POD), format!("\u{feff}{}", stamped(&step).replace('\n', "\r\n")), jenkins]);
    let failed = check(&stamped(&format!("{POD}##[error]the release is stuck\n")));
    assert_eq!(alarms(&failed).len(), 2, "{failed:#}");
}

#[test]
fn a_log_that_quotes_manifests_says_that_they_were_not_linted() {
    let long = format!("{}---\n# Source: web/templates/pod.yaml\n{POD}", "a step goes on\n".repeat(30));
    let live = POD.replace("spec:", "  creationTimestamp: 2026-12-25T09:00:00Z\n  uid: a\nspec:");
    for log in [stamped(&long), stamped(&live), each(POD, |line| format!("11:11:11  {line}"))] {
        let report = check(&log);
        assert!(report["inputs"][0]["notices"][0].as_str().unwrap().contains("pass them alone"), "{report}");
    }
}

#[test]
fn state_is_read_however_it_was_pasted() {
    let waiting = json!({ "name": "web", "restartCount": 0, "state": { "waiting": { "reason": "InvalidImageName" } } });
    let metadata = json!({ "name": "web", "uid": "1", "creationTimestamp": "2026-01-01T10:00:00Z" });
    let pod = json!({ "apiVersion": "v1", "kind": "Pod", "metadata": metadata, "status": { "containerStatuses": [waiting] } });
    let list = json!({ "apiVersion": "v1", "items": [pod], "kind": "List" });
    let yaml = format!(
        "apiVersion: v1\nitems:\n- kind: Pod\n  metadata: {metadata}\n  status: {}\nkind: List\n",
        pod["status"]
    );
    let unit = "× kubelet.service - kubelet\n     Loaded: loaded (/lib/systemd/system/kubelet.service; enabled)\n     \
        Active: failed (Result: exit-code) since Sat 2026-01-10 15:31:41 UTC; 1h ago\n";
    let texts =
        [fixture("cluster/get.txt"), fixture("cluster/describe.txt"), format!("{pod:#}\n"), format!("{list:#}\n")];
    for text in texts.into_iter().chain([yaml, unit.to_owned()]) {
        assert_read_alike(&text, dressed(&text).into_iter().chain([text.replace('\n', "\n\n")]));
    }
}

/// A JSON log and an audit log, whose failures come after more short records than are sampled.
fn json_logs() -> [String; 2] {
    let error =
        r#"failed calling webhook "a.example": Post "https://a.b.svc:443/v?timeout=10s": service "a" not found"#;
    let failure = |padding| {
        let note = "é".repeat(padding);
        json!({ "about": note, "err": error, "level": "error", "msg": "Failed", "pod": { "name": "a" }, "ts": "2026-12-25T09:00:01Z" })
    };
    let event = |padding| {
        json!({
            "apiVersion": "audit.k8s.io/v1", "auditID": "1".repeat(padding), "kind": "Event", "stage": "ResponseComplete",
            "responseStatus": { "code": 500, "message": error, "metadata": {} }, "stageTimestamp": "2026-12-25T09:00:01Z",
        })
    };
    let quiet = "{\"level\":\"info\",\"msg\":\"ok\"}\n".repeat(30);
    // Each is a column longer, so that a break falls everywhere.
    let lines = |record: &dyn Fn(usize) -> Value| (1..130).map(|it| format!("{}\n", record(it))).collect::<String>();
    [quiet + &lines(&failure), lines(&event)]
}

#[test]
fn json_logs_are_read_wrapped_indented_or_pretty_printed() {
    let wrapped = |text: &str, width| {
        let pieces =
            |line: &str| line.chars().collect::<Vec<_>>().chunks(width).map(String::from_iter).collect::<Vec<_>>();
        each(text, |line| pieces(line).join("\n"))
    };
    let outline = |text: &str| {
        let describe = |it: &Value| format!("{} {} {}", it["rule"], it["count"], it["message"]);
        findings(&check(text)).iter().map(describe).collect::<Vec<_>>()
    };
    for log in json_logs() {
        let (expected, pretty) = (outline(&log), each(&log, |line| format!("{:#}", line.parse::<Value>().unwrap())));
        assert!(expected[0].contains(" 129 "), "{expected:?}");
        assert_read_alike(&log, dressed(&log).into_iter().chain(dressed(&pretty)).chain([pretty.replace("  ", "\t")]));
        let trimmed = each(&wrapped(&log, 80), |line| line.trim_end().to_owned());
        let quoted = each(&wrapped(&log, 72), |line| format!("> {line}"));
        for (index, paste) in
            [60, 100, 120].map(|width| wrapped(&log, width)).into_iter().chain([trimmed, quoted]).enumerate()
        {
            assert_eq!(outline(&paste), expected, "{index}");
        }
    }
}

#[test]
fn a_pretty_printed_record_has_the_fields_of_its_line() {
    let rule = "version = 1\nseverity = 'error'\nneedles = 'Lost'\nregex = 'pod=(?<pod>\\S+)'\nmessage = '{pod}'\nhelp = 'h'\n";
    let record = json!({ "level": "error", "msg": "Lost", "pod": { "name": "web", "namespace": "shop" } });
    let scratch = Scratch::new();
    scratch.write("lost.toml", rule).write("a.log", format!("{record:#}\n"));
    assert_eq!(findings(&scratch.report(&["--rules", "lost.toml", "a.log"]))[0]["message"], "shop/web");
}

#[test]
fn manifests_behind_times_in_a_file_of_carriage_returns_are_mentioned() {
    let lines = ["apiVersion: v1", "kind: ConfigMap", "metadata:", "  name: prices"];
    let log = lines.map(|line| format!("2026-01-05T10:00:00.1234567Z {line}\r")).concat();
    let run = Scratch::new().write("job.log", log).run(&["check", "job.log"]);
    assert!(run.stdout.contains("to lint the manifests in it"), "{}", run.stdout);
}
