//! Undoes the one word into which `kubectl get pods` folds a pod's phase and the states of its containers.

use crate::log::columns::Row;
use crate::state::draft::{Draft, Scribe};

const EXITS: [&str; 6] = ["Error", "OOMKilled", "ContainerCannotRun", "StartError", "ExitCode:", "Signal:"];
const ENDS: [&str; 19] = [
    "Failed",
    "Evicted",
    "OutOf",
    "DeadlineExceeded",
    "UnexpectedAdmissionError",
    "NodeAffinity",
    "NodePorts",
    "MatchNodeSelector",
    "SysctlForbidden",
    "AppArmor",
    "PodOS",
    "Preempting",
    "ProviderFailed",
    "Topology",
    "SMTAlignmentError",
    "Shutdown",
    "NodeShutdown",
    "Terminated",
    "ContainerStatusUnknown",
];

/// The container has no name, since a table gives none.
pub fn read(row: &Row, scribe: Scribe, pod: &mut Draft) {
    let Some(written) = row.cell("STATUS").or(row.cell("PHASE")) else { return };
    let (is_init, word) = written.strip_prefix("Init:").map_or((false, written), |word| (true, word));
    let is_ready = match row.cell("READY") {
        Some(cell) => cell.split_once('/').is_some_and(|(ready, all)| ready == all),
        // Custom columns may show nothing but the phase.
        None => word == "Running" && !row.has("STATUS") && !row.has("READY"),
    };
    let is_one_of = |words: &[&str]| words.iter().any(|start| word.starts_with(start));
    let say = |value: &str| scribe.say(value, written);
    let mut container = scribe.map(written).with("ready", say(if is_ready { "true" } else { "false" }));
    let restarts = row.cell("RESTARTS").unwrap_or_default();
    let (count, last) = restarts.split_once(" (").unwrap_or((restarts, ""));
    container.put("restartCount", scribe.copy(count));
    container.put("lastState.terminated.finishedAt", scribe.copy(last.trim_end_matches(')')));
    let (phase, state) = match word {
        "Running" | "NotReady" => ("Running", Some("running")),
        "Completed" | "Succeeded" => ("Succeeded", None),
        "Pending" | "Unknown" => (word, None),
        "NodeLost" => ("Unknown", None),
        "SchedulingGated" => ("Pending", None),
        "Terminating" => {
            pod.put("metadata.deletionTimestamp", say("unknown"));
            ("Running", None)
        }
        _ if is_one_of(&ENDS) => ("Failed", None),
        _ if is_init && is_one_of(&EXITS) => ("Pending", Some("terminated")),
        _ if is_one_of(&EXITS) => (if count == "0" { "Failed" } else { "Running" }, Some("terminated")),
        _ if is_init && word.contains('/') => ("Pending", Some("running")),
        "CrashLoopBackOff" | "RunContainerError" if !is_init => ("Running", Some("waiting")),
        _ => ("Pending", Some("waiting")),
    };
    pod.put("status.phase", say(phase));
    match state {
        Some(state) => {
            let reason = (state != "running").then(|| scribe.say(word, word));
            let exit_code = word.strip_prefix("ExitCode:").and_then(|code| scribe.copy(code));
            let details = scribe.map(written).with("reason", reason).with("exitCode", exit_code);
            container.put(&format!("state.{state}"), details);
            pod.push(if is_init { "status.initContainerStatuses" } else { "status.containerStatuses" }, container);
        }
        None => pod.put("status.reason", (word != phase).then(|| say(word))),
    }
    // Only a column of nodes can show that there is none.
    if word == "Pending" && row.cell("NODE") == Some("<none>") {
        pod.put("status.unplaced", say("true"));
    }
}
