//! `--report`, `schema` and `completions`.

use serde_json::Value;

use crate::harness::Scratch;
use crate::settings::project;

pub const FORMATS: [&str; 10] =
    ["text", "concise", "summary", "json", "sarif", "github", "gitlab", "junit", "markdown", "html"];

#[test]
fn a_report_file_is_what_the_format_prints() {
    let scratch = project("");
    let reports = FORMATS.map(|format| format!("--report={format}=out/{format}"));
    let arguments = [vec!["check", "logs", "--color", "always"], reports.iter().map(String::as_str).collect()].concat();
    assert_eq!(scratch.run(&arguments).code, 1);
    for format in FORMATS {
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

const MANIFEST: &str = r#"{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}}"#;

#[test]
fn an_output_never_replaces_what_the_run_reads() {
    let job_log = "E0301 10:00:00.000000 1 a.go:1] build failed\nFound 1 error.\n";
    let rule = "version = 1\nseverity = 'note'\nneedles = 'gadget jammed'\nmessage = 'm'\nhelp = 'h'";
    let baseline = r#"{"version": 1, "findings": [], "unexplained": []}"#;
    let cases: [(&str, &str, &[&str]); 14] = [
        ("deploy/kustomization.yaml", "resources: [a.yaml]", &["deploy/a.yaml"]),
        ("deploy/.gitignore", "old/", &["deploy"]),
        ("schemas/node_modules/a.json", "{}", &["deploy", "--schemas", "schemas"]),
        ("chart/templates/_a.tpl", "a", &["-", "deploy", "--stdin-filename", "chart"]),
        ("b.yaml", MANIFEST, &["-", "--stdin-filename", "b.yaml"]),
        ("deploy/b.YAML", MANIFEST, &["deploy"]),
        ("deploy/b.json", MANIFEST, &["."]),
        ("deploy/b.json", MANIFEST, &["deploy/*.json"]),
        ("deploy/b.json", MANIFEST, &["./deploy/../deploy/b.json"]),
        ("logs/job.log", job_log, &["logs"]),
        ("base/b.yaml", MANIFEST, &["deploy", "--context", "base"]),
        ("known.json", baseline, &["deploy", "--baseline", "known.json"]),
        ("policy/mine.toml", rule, &["deploy", "--rules", "policy"]),
        ("planelint.toml", "version = 1", &["deploy"]),
    ];
    for (name, text, arguments) in cases {
        let scratch = Scratch::new();
        scratch.write("deploy/a.yaml", MANIFEST).write(name, text);
        std::fs::hard_link(scratch.path(name), scratch.path("twin.md")).unwrap();
        let is_known_by_name = name.ends_with(".gitignore");
        for output in [name, &format!("new/../{name}"), if is_known_by_name { name } else { "twin.md" }] {
            let run = scratch.run(&[&["check", &format!("--report=json={output}")], arguments].concat());
            assert!(run.code == 2 && run.stderr.contains("is an input"), "{arguments:?}: {}", run.stderr);
            assert_eq!(scratch.read(name), text);
        }
    }
}

#[cfg(unix)]
#[test]
fn an_output_never_replaces_an_input_through_a_link() {
    let scratch = Scratch::new();
    scratch.write("in/deep/a.json", MANIFEST);
    std::os::unix::fs::symlink("in/deep", scratch.path("folder")).unwrap();
    std::os::unix::fs::symlink("in/deep/a.json", scratch.path("file")).unwrap();
    for output in ["file", "folder/a.json", "folder/../deep/a.json", "new/../folder/a.json"] {
        let run = scratch.run(&["check", "in", "--write-baseline", output]);
        assert_eq!((run.code, scratch.read("in/deep/a.json").as_str()), (2, MANIFEST), "{output}");
    }
}

#[test]
fn an_output_never_replaces_redirected_input_or_another_output() {
    let scratch = Scratch::new();
    scratch.write("a.yaml", MANIFEST);
    let mut command = scratch.command(&["check", "-", "--write-baseline", "a.yaml"]);
    let output = command.stdin(std::fs::File::open(scratch.path("a.yaml")).unwrap()).output().unwrap();
    assert_eq!((output.status.code(), scratch.read("a.yaml").as_str()), (Some(2), MANIFEST));
    let run = scratch.run(&["check", "a.yaml", "--report", "json=out", "--report", "sarif=out"]);
    assert!(run.code == 2 && run.stderr.contains("two outputs"), "{}", run.stderr);
}

#[test]
fn an_earlier_report_in_an_input_folder_is_replaced() {
    let failing = std::fs::read(crate::harness::project("fixtures/install/kube-apiserver.log")).unwrap();
    let pods = b"NAME    READY   STATUS    RESTARTS   AGE\nweb-0   1/1     Running   0          5d\nweb-1   1/1     Running   0          5d\n";
    for (input, has_findings) in [(MANIFEST.as_bytes(), false), (pods, false), (&failing, true)] {
        let scratch = Scratch::new();
        scratch.write("in/a", input);
        let reports = FORMATS.map(|format| format!("--report={format}=in/{format}.out"));
        let command = ["check", "in", "--write-baseline=in/known.json"].into_iter();
        let arguments: Vec<_> = command.chain(reports.iter().map(String::as_str)).collect();
        for _ in 0..2 {
            let run = scratch.run(&arguments);
            assert_eq!((run.code, run.stdout.contains("warning[")), (0, has_findings), "{}", run.stderr);
        }
    }
}

#[test]
fn a_format_reads_the_same_alone_as_beside_one_that_quotes_lines() {
    let secret = "F0409 02:00:00.000000 1 a.go:1] the shard with password=Kq7walrusXe29 is gone\n";
    let scratch = Scratch::new();
    scratch.write("a.log", [crate::samples::failures(0..3), secret.into()].concat());
    for format in ["concise", "summary", "json", "sarif", "github", "gitlab", "junit", "markdown"] {
        let alone = scratch.run(&["check", "a.log", "--format", format]).stdout;
        assert_eq!(alone, scratch.run(&["check", "a.log", "--format", format, "--report", "html=out.html"]).stdout);
        assert!(alone.contains("unexplained-fatal") && !alone.contains("walrus"), "{format}: {alone}");
    }
}
