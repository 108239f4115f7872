//! Logs beside recorded state: one clock, and the state's word on what has ended.

use serde_json::Value;

use crate::harness::{Scratch, findings};

/// A node whose heartbeat is at 12:00, and that became ready at 10:00.
const NODE: &str = "Name:    cp-1
Labels:  kubernetes.io/hostname=cp-1
Taints:  <none>
Conditions:
  Type    Status  LastHeartbeatTime                 LastTransitionTime                Reason
  ----    ------  -----------------                 ------------------                ------
  Ready   True    Sun, 01 Mar 2026 12:00:00 +0000   Sun, 01 Mar 2026 10:00:00 +0000   KubeletReady
";

fn refusals(times: &[&str]) -> String {
    let line = |time| {
        format!(
            "E0301 {time}.000000 1 reflector.go:1] Get \"https://192.0.2.10:6443/api/v1/nodes\": dial tcp 192.0.2.10:6443: connect: connection refused\n"
        )
    };
    times.iter().map(line).collect()
}

fn pods(status: &str) -> String {
    format!(
        "$ kubectl get pods -n shop\nNAME                   READY   STATUS   RESTARTS   AGE\ncart-6d8f7b9c5-q4x7n   {status}   0   2h\n"
    )
}

fn outline(report: &Value) -> Vec<String> {
    let roots = findings(report).iter().filter(|it| it["folded_into"].is_null());
    roots.map(|it| ["severity", "status", "rule"].map(|key| it[key].as_str().unwrap()).join(" ")).collect()
}

#[test]
fn a_log_that_ends_on_an_error_is_judged_by_the_clusters_clock() {
    let expected = [
        (["10:00:10", "10:00:55"], "note recovered apiserver-unreachable"),
        (["11:00:10", "11:00:55"], "warning stopped apiserver-unreachable"),
        (["11:59:10", "11:59:55"], "error ongoing apiserver-unreachable"),
    ];
    for (times, outcome) in expected {
        let scratch = Scratch::new();
        scratch.write("kube-scheduler.log", refusals(&times));
        assert_eq!(outline(&scratch.report(&["."])), ["error ongoing apiserver-unreachable"]);
        assert_eq!(outline(&scratch.write("nodes.txt", NODE).report(&["."])), [outcome]);
    }
}

#[test]
fn a_ready_node_does_not_vouch_for_a_machine_that_never_joined() {
    for (machine, status) in [("cp-1", "recovered"), ("CP-1.lab.example", "recovered"), ("worker-9", "ongoing")] {
        let journal = format!(
            "2026-03-01T11:59:55+0000 {machine} kubelet[1]: E0301 11:59:55.000000 1 kubelet.go:1] \"Skipping pod synchronization\" \
             err=\"PLEG is not healthy: pleg was last seen active 3m20s ago; threshold is 3m0s\"\n"
        );
        let report = Scratch::new().write("nodes.txt", NODE).write("kubelet.log", journal).report(&["."]);
        assert_eq!(findings(&report)[0]["status"], status, "{machine}");
    }
}

#[test]
fn a_journal_in_local_time_is_moved_onto_that_clock() {
    let unit = "● kubelet.service\n     Loaded: loaded (/etc/kubelet.service; enabled)\n     Active: active (running) since Sun 2026-03-01 15:30:00 IST; 2h 0min ago\n\n";
    let journal: String = refusals(&["15:30:10", "15:30:55"])
        .lines()
        .map(|line| format!("Mar 01 {} cp-1 kubelet[1]: {line}\n", &line[6..14]))
        .collect();
    let report =
        Scratch::new().write("nodes.txt", NODE).write("kubelet.txt", format!("{unit}{journal}")).report(&["."]);
    assert_eq!(report["findings"][0]["episodes"][0]["start"], "2026-03-01T10:00:10Z");
    assert_eq!(outline(&report), ["note recovered apiserver-unreachable"]);
}

#[test]
fn a_pod_that_is_ready_or_gone_has_recovered_whatever_the_kubelet_said_last() {
    let log = |pod| {
        format!(
            "E0301 11:59:59.000000 1 pod_workers.go:1] \"Error syncing pod\" err=\"back-off 5m0s restarting failed container=cart pod={pod}_shop(a1)\"\n"
        )
    };
    for pod in ["cart-6d8f7b9c5-q4x7n", "cart-6d8f7b9c5-2kmzp"] {
        let scratch = Scratch::new();
        scratch.write("kubelet.log", log(pod)).write("pods.txt", pods("1/1   Running"));
        assert_eq!(outline(&scratch.report(&["."])), ["note recovered container-crash-loop"]);
        let run = scratch.run(&["check", "."]);
        assert!(
            run.code == 0 && !run.stdout.contains("note[") && run.stdout.contains("--min-severity note shows 1 note."),
            "{}",
            run.stdout
        );
        assert!(scratch.run(&["check", "--min-severity", "note", "."]).stdout.contains("note[container-crash-loop]"));
    }
}

#[test]
fn each_layout_ties_a_log_to_its_pod() {
    let paths = [
        ("pods.txt", "logs/cart.log"),
        ("pods.txt", "cart-6d8f7b9c5-q4x7n-previous.log"),
        ("cluster-resources/pods/shop.txt", "cluster-resources/pods/logs/shop/cart-6d8f7b9c5-q4x7n/cart.log"),
        ("yamls/namespaced/shop/v1/pods.txt", "logs/shop/cart-6d8f7b9c5-q4x7n/cart.log"),
        ("rke2/kubectl/pods", "rke2/podlogs/shop-cart-6d8f7b9c5-q4x7n"),
    ];
    for (state, log) in paths {
        let scratch = Scratch::new();
        scratch
            .write(&format!("bundle/{state}"), pods("0/1   CrashLoopBackOff"))
            .write(&format!("bundle/{log}"), "fatal: no price list\n");
        let report = scratch.report(&["bundle"]);
        assert!(
            report["findings"][0]["message"].as_str().unwrap().ends_with("keeps exiting: fatal: no price list"),
            "{log}: {report}"
        );
    }
}

#[test]
fn the_state_of_one_cluster_settles_nothing_in_another() {
    let scratch = Scratch::new();
    scratch.write("a/nodes.txt", NODE).write("b/kube-scheduler.log", refusals(&["10:00:10", "10:00:55"]));
    assert_eq!(outline(&scratch.report(&["."])), ["error ongoing apiserver-unreachable"]);
}

#[test]
fn minikube_logs_tell_an_exited_container_from_the_one_that_replaced_it() {
    let logs = |attempt: &str| {
        format!(
            "==> Last Start <==\n{}I0301 13:00:59.000000 9 out.go:1] Done! kubectl is now configured\n
==> container status <==
CONTAINER       IMAGE   CREATED          STATE     NAME   ATTEMPT   POD ID   POD
bbbbbbbbbbbbb   img     1 minute ago     Running   etcd   1         p1       etcd-minikube
aaaaaaaaaaaaa   img     20 minutes ago   Exited    etcd   0         p0       etcd-minikube

==> etcd [{attempt}] <==
{{\"level\":\"warn\",\"ts\":\"2026-03-01T11:59:00.000Z\",\"caller\":\"wal/wal.go:1\",\"msg\":\"slow fdatasync\",\"took\":\"9s\"}}\n",
            refusals(&["13:00:10", "13:00:55"])
        )
    };
    let of = |attempt| Scratch::new().write("logs.txt", logs(attempt)).report(&["logs.txt"]);
    let (exited, running) = (of("aaaaaaaaaaaa"), of("bbbbbbbbbbbb"));
    assert!(
        outline(&exited).iter().all(|line| line.starts_with("note recovered")) && outline(&exited).len() == 2,
        "{exited}"
    );
    assert_eq!(running["findings"][0]["rule"], "etcd-slow-fsync");
    assert_ne!(running["findings"][0]["status"], "recovered");
    assert_eq!(running["findings"][0]["labels"][0]["line"], 12);
}

#[test]
fn a_date_of_the_far_future_does_not_set_the_clock() {
    let report =
        Scratch::new().write("nodes.txt", NODE).write("app.log", "2191-04-09T22:22:12Z renewed\n").report(&["."]);
    assert_eq!(report["clusters"][0]["taken"], "2026-03-01T12:00:00Z");
}
