//! Rotation, restarts and bundles, which must come out the same on disk and in an archive.

use super::*;

/// Reads the files from a folder, and from a tar that lists them backwards. Each holds a log line with its own name.
fn readings(names: &[&str]) -> [Reading; 2] {
    let contents: Vec<String> = names.iter().map(|name| format!("I0409 01:56:12.000000 1 a.go:1] {name}\n")).collect();
    let files: Vec<(&str, &[u8])> =
        names.iter().zip(&contents).map(|(name, text)| (*name, text.as_bytes())).rev().collect();
    let mut archived = Reading::of_bytes("t", tar(&files));
    for (member, _) in &mut archived.members {
        (member.path, member.cluster) = (member.path[2..].to_owned(), member.cluster[2..].to_owned());
    }
    [Reading::of_folder(&files), archived]
}

fn origins(reading: &Reading) -> usize {
    reading.members.iter().map(|(member, _)| &member.origin).collect::<std::collections::BTreeSet<_>>().len()
}

#[test]
fn the_pieces_of_a_stream_share_an_origin_and_come_oldest_first() {
    let streams: [&[&str]; 8] = [
        &[
            "pods/ns_etcd_1a/etcd/2.log.20260409-010000.gz",
            "pods/ns_etcd_1a/etcd/2.log.20260409-015612",
            "pods/ns_etcd_1a/etcd/2.log",
            "pods/ns_etcd_1a/etcd/10.log",
        ],
        &["syslog.10.gz", "syslog.2.gz", "syslog.1", "syslog"],
        &["messages-20260402", "messages-20260409", "messages"],
        &["audit-2026-04-08T23-00-00.000.log.gz", "audit-2026-04-09T01-56-12.672.log", "audit.log"],
        &["etcd-previous.log", "etcd.log"],
        &["logs/previous.log", "logs/rotated/3.log.20260409-010000.gz", "logs/current.log"],
        &["host/pod-logs/failed-pods/ns/pod/etcd.txt", "host/pod-logs/ns/pod/etcd.txt"],
        &["1a2b-json.log.1", "1a2b-json.log"],
    ];
    for names in streams {
        for reading in readings(names) {
            assert_eq!((reading.paths().as_slice(), origins(&reading)), (names, 1));
        }
    }
}

#[test]
fn numbered_files_elsewhere_are_streams_of_their_own() {
    let names =
        ["jobs/1.log", "jobs/2.log", "etcd-1.log", "etcd-2.log", "node.10.0.0.1", "node.10.0.0.2", "a.txt", "a"];
    for reading in readings(&names) {
        assert_eq!(origins(&reading), names.len());
    }
}

#[test]
fn a_compressed_twin_is_skipped_only_if_it_is_one() {
    let log = long_log(2000);
    let twins: &Files = &[("a.log.1.gz", &gzip(&log)), ("a.log.1", &log)];
    assert_eq!(Reading::of_folder(twins).paths(), ["a.log.1"]);
    assert_eq!(Reading::of_bytes("t", tar(twins)).paths(), ["t!a.log.1"]);
    assert_eq!(origins(&Reading::of_folder(&[("a.log.gz", &gzip(&log)), ("a.log", LOG.as_bytes())])), 2);
}

#[test]
fn a_bundle_is_one_cluster_and_its_neighbour_another() {
    let bundles: [&[&str]; 9] = [
        &["pods/ns_etcd_1a/etcd/0.log", "pods/ns_api_2b/api/0.log", "containers/etcd_ns_etcd-3c.log", "audit/a.log"],
        &["ns_etcd_1a/etcd/0.log", "ns_api_2b/api/0.log"],
        &["kind-control-plane/pods/ns_etcd_1a/etcd/0.log", "kind-worker2/kubelet.log"],
        &["kind-version.txt", "first/pods/ns_etcd_1a/etcd/0.log", "second/kubelet.log"],
        &["kube-system/etcd/logs.txt", "default/web/logs.txt"],
        &["namespaces/ns/pods/etcd/etcd/etcd/logs/current.log", "audit_logs/api/a.log"],
        &["sos_commands/logs/journalctl_--no-pager", "var/log/pods/ns_etcd_1a/etcd/0.log", "var/log/messages"],
        &["cluster-resources/pods/logs/ns/etcd/etcd.log", "host-collectors/journald/kubelet.txt"],
        &["job-output.txt", "first/pod-logs/ns/etcd/etcd.txt", "second/pod-logs/ns/api/api.txt"],
    ];
    for bundle in bundles {
        let names: Vec<String> =
            ["one", "two"].iter().flat_map(|top| bundle.iter().map(move |name| format!("{top}/{name}"))).collect();
        for reading in readings(&names.iter().map(String::as_str).collect::<Vec<_>>()) {
            assert_eq!(reading.members.len(), names.len());
            for (member, _) in reading.members {
                assert_eq!(member.cluster, member.path[..3], "{}", member.path);
            }
        }
    }
}

#[test]
fn an_archive_in_a_bundle_belongs_to_it_unless_it_holds_a_bundle_itself() {
    let node = tar(&[("logs/kubelet.log", LOG.as_bytes()), ("pods/ns_etcd_1a/etcd/0.log", LOG.as_bytes())]);
    let guest = tar(&[("kind-worker/kubelet.log", LOG.as_bytes())]);
    let files: &Files = &[
        ("loose/a.tar", &tar(&[("logs/kubelet.log", LOG.as_bytes())])),
        ("one/guest.tar", &guest),
        ("one/nodes/a.tar", &node),
        ("one/nodes/b.tar.gz", &gzip(&node)),
    ];
    for (reading, top) in [(Reading::of_folder(files), ""), (Reading::of_bytes("t", tar(files)), "t!")] {
        let clusters: Vec<_> = reading.members.iter().map(|(member, _)| &member.cluster[top.len()..]).collect();
        assert_eq!(clusters, ["loose/a.tar!logs", "one/guest.tar!", "one", "one", "one", "one"]);
    }
}

#[test]
fn other_folders_are_clusters_of_their_own_unless_told() {
    for reading in readings(&["ci/a/logs.txt", "ci/b/logs.txt", "ci/c-worker/api.log", "ci/d_e_f/api/api.log"]) {
        let clusters: Vec<&str> = reading.members.iter().map(|(member, _)| member.cluster.as_str()).collect();
        assert_eq!(clusters, ["ci/a", "ci/b", "ci/c-worker", "ci/d_e_f/api"]);
    }
    let top = folder(&[("a/a.log", LOG.as_bytes()), ("b/t.tar", &tar(&[("c/a.log", LOG.as_bytes())]))]);
    let reading = Reading::of_arguments(top.path(), &[""], &Options { one_cluster: true, ..Options::default() });
    assert_eq!(reading.members[0].0.cluster, reading.members[1].0.cluster);
}
