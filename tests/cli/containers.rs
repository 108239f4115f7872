//! However a log is packed, the findings are the same, and what cannot be read is said.

use std::io::{Cursor, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::Value;

type Files<'a> = [(&'a str, &'a [u8])];

struct Checked {
    code: Option<i32>,
    report: Value,
}

impl Checked {
    fn list(&self, key: &str) -> &[Value] {
        self.report[key].as_array().unwrap()
    }

    fn paths(&self, key: &str) -> Vec<&str> {
        self.list(key).iter().map(|item| item["path"].as_str().unwrap()).collect()
    }

    fn counts(&self) -> Vec<u64> {
        self.list("findings").iter().map(|finding| finding["count"].as_u64().unwrap()).collect()
    }

    /// Everything about the findings that does not depend on the file's name.
    fn findings(&self) -> Vec<String> {
        let describe = |finding: &Value| {
            let label = &finding["labels"][0];
            let place = [&label["line"], &label["column"], &label["byte_start"], &label["byte_end"]];
            format!("{} {} {} {place:?}", finding["rule"], finding["message"], finding["count"])
        };
        self.list("findings").iter().map(describe).collect()
    }
}

/// One rejected request for each of the seconds.
fn failures(seconds: std::ops::Range<u32>) -> Vec<u8> {
    let line = |second: u32| {
        format!(
            "W0409 01:56:{second:02}.000000       1 dispatcher.go:217] Failed calling webhook, failing closed \
             check.example.com: failed calling webhook \"check.example.com\": failed to call webhook: \
             Post \"https://check.demo.svc:443/validate?timeout=10s\": service \"check\" not found\n"
        )
    };
    seconds.map(line).collect::<String>().into_bytes()
}

fn check_in(folder: &Path, arguments: &[&str], stdin: &[u8]) -> Checked {
    let mut command = Command::new(env!("CARGO_BIN_EXE_planelint"));
    command.current_dir(folder).args(["check", "--format", "json", "--year", "2026"]).args(arguments);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(stdin).unwrap();
    let output = child.wait_with_output().unwrap();
    let report = serde_json::from_slice(&output.stdout);
    assert!(report.is_ok(), "{}", String::from_utf8_lossy(&output.stderr));
    Checked { code: output.status.code(), report: report.unwrap() }
}

fn check(files: &Files, arguments: &[&str]) -> Checked {
    check_in(folder(files).path(), arguments, b"")
}

fn folder(files: &Files) -> tempfile::TempDir {
    let top = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        let path = top.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    }
    top
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn tar(files: &Files) -> Vec<u8> {
    let mut builder = tar::Builder::new(Vec::new());
    for (name, bytes) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        builder.append_data(&mut header, name, *bytes).unwrap();
    }
    builder.into_inner().unwrap()
}

fn zip(name: &str, bytes: &[u8]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    writer.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
    writer.write_all(bytes).unwrap();
    writer.finish().unwrap().into_inner()
}

#[test]
fn every_container_gives_the_findings_of_the_plain_log() {
    let log = failures(0..3);
    let plain = check(&[("a.log", &log)], &["a.log"]);
    assert_eq!((plain.code, plain.counts()), (Some(1), vec![3]));

    let zstd = |bytes: &[u8]| ruzstd::encoding::compress_to_vec(bytes, ruzstd::encoding::CompressionLevel::Fastest);
    let tarred = tar(&[("x/a.log", &log)]);
    let containers = [
        (gzip(&log), "packed"),
        (zstd(&log), "packed"),
        (include_bytes!("../../fixtures/input/three-failures.log.xz").to_vec(), "packed"),
        (gzip(&tarred), "packed!x/a.log"),
        (zstd(&tarred), "packed!x/a.log"),
        (zip("a.log", &log), "packed!a.log"),
        (zip("b.tgz", &gzip(&tar(&[("c.zip", &zip("a.log.gz", &gzip(&log)))]))), "packed!b.tgz!c.zip!a.log.gz"),
        (tarred, "packed!x/a.log"),
    ];
    for (bytes, path) in containers {
        let top = folder(&[("packed", &bytes)]);
        let named = check_in(top.path(), &["packed"], b"");
        assert_eq!(named.report["findings"][0]["labels"][0]["path"], path);
        for checked in [named, check_in(top.path(), &["."], b""), check_in(top.path(), &["-"], &bytes)] {
            assert_eq!((checked.code, checked.findings()), (Some(1), plain.findings()), "{path}");
        }
    }
}

#[test]
fn a_bundle_joins_rotated_pieces_and_counts_a_copy_once() {
    let (rotated, live) = (gzip(&failures(0..2)), failures(2..5));
    let files: &Files = &[
        ("kind-control-plane/pods/kube-system_api_1a/kube-apiserver/0.log", &live),
        ("kind-control-plane/containers/api_kube-system_kube-apiserver-2b.log", &live),
        ("kind-control-plane/pods/kube-system_api_1a/kube-apiserver/0.log.20260409-015602.gz", &rotated),
    ];
    assert_eq!(check(files, &["."]).counts(), [5]);
    assert_eq!(check(&[("kind.tgz", &gzip(&tar(files)))], &["kind.tgz"]).counts(), [5]);
}

#[test]
fn the_same_log_counts_in_each_cluster() {
    let log = failures(0..3);
    let files: &Files = &[("job-1/a.log", &log), ("job-2/a.log", &log)];
    assert_eq!(check(files, &["."]).counts(), [3, 3]);
    assert_eq!(check(files, &["--cluster", "."]).counts(), [3]);
}

#[test]
fn a_cut_off_archive_yields_what_it_holds_and_says_so() {
    let archive = tar(&[("a.log", &failures(0..9))]);
    let checked = check(&[("cut.tar", &archive[..512 + failures(0..4).len()])], &["cut.tar"]);
    assert_eq!((checked.code, checked.counts()), (Some(1), vec![4]));
    assert!(checked.report.to_string().contains("is cut off"));
}

#[test]
fn bad_inputs_exit_2_and_leave_the_findings_of_the_others() {
    let log = failures(0..3);
    let nested = (0..4).fold(log.clone(), |bytes, _| zip("in", &bytes));
    let bad: &Files = &[("deep.zip", &nested), ("stub.gz", &gzip(&log)[..10]), ("system.journal", b"LPKSHHRH\0\0")];
    for ((name, bytes), reason) in bad.iter().zip(["limit of 3", "is cut off", "journalctl --file system.journal"]) {
        let checked = check(&[(name, bytes), ("a.log", &log)], &[name, "a.log"]);
        assert_eq!((checked.code, checked.counts()), (Some(2), vec![3]), "{name}");
        assert!(checked.list("problems")[0]["message"].as_str().unwrap().contains(reason), "{name}");
    }
}

#[test]
fn a_gitignore_does_not_hide_logs() {
    let config: &[u8] = b"apiVersion: v1\nkind: Namespace\nmetadata:\n  name: demo\n";
    let files: &Files = &[(".gitignore", b"*.log\nlogs/\n"), ("logs/a.log", &failures(0..3)), ("logs/a.yaml", config)];
    assert_eq!(check(files, &["."]).paths("inputs"), ["logs/a.log"]);
}

#[cfg(unix)]
#[test]
fn a_pipe_or_a_loop_in_a_folder_is_passed_over() {
    let top = folder(&[("a.log", &failures(0..3))]);
    std::os::unix::fs::symlink(".", top.path().join("loop")).unwrap();
    assert!(Command::new("mkfifo").arg(top.path().join("pipe.log")).status().unwrap().success());
    let checked = check_in(top.path(), &[".", "**/*.log"], b"");
    assert_eq!((checked.code, checked.paths("inputs")), (Some(1), vec!["a.log"]));
}
