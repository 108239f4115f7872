//! The object that a row of `kubectl get` stands for.

use super::pod_status;
use crate::log::columns::{Columns, Row};
use crate::state::draft::{Draft, Scribe};
use crate::state::time;

/// What `crictl ps` lists.
pub const CONTAINERS: &str = "Container";
/// A custom resource whose table tells whether it is ready.
pub const CUSTOM: &str = "resource";

const CONDITION_COLUMNS: [&str; 9] =
    ["Ready", "Available", "Degraded", "Synced", "Succeeded", "Accepted", "Programmed", "Healthy", "Installed"];

/// The first kind all of whose titles a table has is its kind.
const SIGNATURES: [(&str, &[&str]); 26] = [
    ("Event", &["REASON", "MESSAGE", "LAST SEEN"]),
    (CONTAINERS, &["CONTAINER", "STATE", "ATTEMPT"]),
    ("Pod", &["READY", "STATUS", "RESTARTS"]),
    ("Node", &["STATUS", "ROLES", "VERSION"]),
    ("Service", &["CLUSTER-IP", "PORT(S)"]),
    ("Endpoints", &["NAME", "ENDPOINTS", "AGE"]),
    ("DaemonSet", &["DESIRED", "NODE SELECTOR"]),
    ("Deployment", &["UP-TO-DATE", "AVAILABLE"]),
    ("ReplicaSet", &["DESIRED", "CURRENT", "READY"]),
    ("Job", &["COMPLETIONS", "DURATION"]),
    ("CronJob", &["SCHEDULE", "SUSPEND"]),
    ("HorizontalPodAutoscaler", &["REFERENCE", "TARGETS"]),
    ("PersistentVolume", &["RECLAIM POLICY", "CLAIM"]),
    ("PersistentVolumeClaim", &["STATUS", "VOLUME", "CAPACITY"]),
    ("StorageClass", &["PROVISIONER"]),
    ("ResourceQuota", &["REQUEST", "LIMIT"]),
    ("Secret", &["TYPE", "DATA"]),
    ("ConfigMap", &["DATA", "AGE"]),
    ("ServiceAccount", &["SECRETS", "AGE"]),
    ("ClusterOperator", &["AVAILABLE", "PROGRESSING", "DEGRADED"]),
    ("APIService", &["SERVICE", "AVAILABLE"]),
    (CUSTOM, &["NAME", "READY"]),
    (CUSTOM, &["NAME", "AGE"]),
    (CUSTOM, &["NAME", "PHASE"]),
    (CUSTOM, &["NAME", "SUCCEEDED"]),
    (CUSTOM, &["NAME", "HEALTH STATUS"]),
];

pub fn kind_of(columns: &Columns) -> Option<&'static str> {
    let kind = SIGNATURES.iter().find(|(_, titles)| titles.iter().all(|title| columns.has(title)))?.0;
    // An EndpointSlice has these columns too.
    Some(if kind == "Endpoints" && columns.has("ADDRESSTYPE") { CUSTOM } else { kind })
}

/// A line that follows a table need not be one of its rows.
pub fn is_row(row: &Row) -> bool {
    let is_age =
        |cell: &str| cell.starts_with('<') || time::parse_age(cell.split(" (").next().unwrap_or(cell)).is_some();
    let is_name = |cell: &str| {
        !cell.trim_end_matches(" (default)").contains(' ')
            && cell.starts_with(char::is_alphanumeric)
            && !cell.ends_with(':')
    };
    let ages = ["AGE", "LAST SEEN"].into_iter().filter(|title| row.has(title));
    // A terminal may have cut off the last columns, but not the first two.
    let is_cut = row.cell("READY").is_some_and(|ready| ready.contains('/') && ready.starts_with(char::is_numeric));
    ages.into_iter().all(|title| row.cell(title).map_or(is_cut, is_age))
        && ["NAME", "CONTAINER"]
            .into_iter()
            .filter(|title| row.has(title))
            .all(|title| row.cell(title).is_some_and(is_name))
}

pub fn object(kind: &str, name: &str, row: &Row, scribe: Scribe) -> Draft {
    let copy = |title| scribe.copy(row.cell(title)?);
    let labels = |title| row.cell(title).map(|cell| scribe.labels(cell.split(','), cell));
    let mut draft = scribe.map(name).with("metadata.name", scribe.copy(name)).with("metadata.labels", labels("LABELS"));
    draft.put("metadata.creationTimestamp", row.cell("AGE").map(|age| ago(age, scribe)));
    let fraction = row.cell("READY").or(row.cell("COMPLETIONS")).and_then(|cell| cell.split_once('/'));
    let (part, whole) = fraction.map_or((None, None), |(part, whole)| (scribe.copy(part), scribe.copy(whole)));
    let status = row.cell("STATUS").unwrap_or_default();
    match kind {
        "Pod" => {
            pod_status::read(row, scribe, &mut draft);
            draft.with("spec.nodeName", copy("NODE"))
        }
        "Node" => node(status, scribe, draft),
        "Service" => {
            let ports = row.cell("PORT(S)").into_iter().flat_map(|cell| cell.split(',')).filter_map(|port| {
                let (numbers, protocol) = port.split_once('/')?;
                Some(
                    scribe
                        .map(port)
                        .with("port", scribe.copy(numbers.split(':').next()?))
                        .with("protocol", scribe.copy(protocol)),
                )
            });
            let draft = draft.with("spec.ports", scribe.list(ports, name));
            let address = copy("EXTERNAL-IP").filter(|it| it.as_text() != Some("<pending>"));
            let draft = draft.with("status.loadBalancer.ingress", scribe.list(address, name));
            draft.with("spec.type", copy("TYPE")).with("spec.selector", labels("SELECTOR"))
        }
        "Endpoints" => {
            let addresses = scribe.list(copy("ENDPOINTS"), name);
            draft.with("subsets", scribe.list([scribe.map(name).with("addresses", addresses)], name))
        }
        "DaemonSet" => draft
            .with("status.desiredNumberScheduled", copy("DESIRED"))
            .with("status.currentNumberScheduled", copy("CURRENT"))
            .with("status.numberReady", copy("READY")),
        "Deployment" | "StatefulSet" | "ReplicaSet" | "ReplicationController" => draft
            .with("spec.replicas", whole.or(copy("DESIRED")))
            .with("status.readyReplicas", part.or(copy("READY")).or(copy("AVAILABLE")))
            .with("status.replicas", copy("CURRENT"))
            .with("status.updatedReplicas", copy("UP-TO-DATE"))
            .with("spec.template.metadata.labels", labels("SELECTOR")),
        "Job" => {
            let has_ended = ["Failed", "FailureTarget", "Complete"].contains(&status);
            let ended = has_ended.then(|| condition(status, "True", status, scribe));
            draft.with("status.succeeded", part).with("status.conditions", scribe.list(ended, name))
        }
        "PersistentVolumeClaim" | "PersistentVolume" => {
            let class = row.cell("STORAGECLASS").map_or(scribe.say("", name), |class| scribe.say(class, class));
            let claim = row.cell("CLAIM").and_then(|claim| claim.rsplit('/').next());
            draft
                .with("status.phase", copy("STATUS"))
                .with("spec.volumeName", copy("VOLUME"))
                .with("spec.capacity.storage", copy("CAPACITY").filter(|_| kind == "PersistentVolume"))
                .with("spec.accessModes", row.cell("ACCESS MODES").and_then(|modes| access_modes(modes, scribe)))
                .with("spec.claimRef.name", claim.and_then(|claim| scribe.copy(claim)))
                .with("spec.storageClassName", class)
                .with("spec.volumeMode", copy("VOLUMEMODE"))
        }
        "StorageClass" => {
            draft.with("provisioner", copy("PROVISIONER")).with("volumeBindingMode", copy("VOLUMEBINDINGMODE"))
        }
        "ResourceQuota" => {
            let uses =
                ["REQUEST", "LIMIT"].into_iter().filter_map(|title| row.cell(title)).flat_map(|cell| cell.split(", "));
            for (resource, amounts) in uses.filter_map(|it| it.split_once(": ")) {
                let Some((used, hard)) = amounts.split_once('/') else { continue };
                put_quota(&mut draft, resource, [used, hard], scribe);
            }
            draft
        }
        "HorizontalPodAutoscaler" => draft
            .with("status.currentMetrics", scribe.list(copy("TARGETS"), name))
            .with("status.currentReplicas", copy("REPLICAS")),
        "Namespace" => draft.with("status.phase", copy("STATUS")),
        _ => custom(name, row, scribe, draft),
    }
}

fn custom(name: &str, row: &Row, scribe: Scribe, draft: Draft) -> Draft {
    let copy = |title| scribe.copy(row.cell(title)?);
    let message = copy("MESSAGE").or(copy("STATUS")).or(copy("REASON"));
    let conditions = CONDITION_COLUMNS.into_iter().filter_map(|kind| {
        let cell = row.cell(&kind.to_ascii_uppercase())?;
        let (status, reason) = cell.split_once(" (").unwrap_or((cell, ""));
        let own = ["True", "False", "Unknown"].contains(&status).then(|| condition(kind, status, cell, scribe))?;
        let since = row.cell("SINCE").filter(|_| kind == "Ready").map(|since| ago(since, scribe));
        let own = own.with("reason", scribe.copy(reason.trim_end_matches(')'))).with("message", message.clone());
        Some(own.with("lastTransitionTime", since))
    });
    // Each kind has its own titles for what went wrong.
    let mut columns = scribe.map(name);
    for (title, cell) in row.cells().filter(|(title, _)| !title.starts_with("NAME")) {
        columns.insert(title, scribe.say(cell, cell));
    }
    draft
        .with("status.conditions", scribe.list(conditions, name))
        .with("status.phase", copy("PHASE").or(copy("STATE")).or(copy("STATUS")))
        .with("status.message", copy("MESSAGE").or(copy("REASON")))
        .with("status.health.status", copy("HEALTH STATUS").or(copy("HEALTH")))
        .with("status.sync.status", copy("SYNC STATUS"))
        .with("status.attached", copy("ATTACHED"))
        .with("status.readyToUse", copy("READYTOUSE"))
        .with("status.columns", columns)
}

/// The columns that `kubectl get events`, `kubectl events` and `describe` share.
pub fn event(row: &Row, scribe: Scribe) -> Option<Draft> {
    let (seen, message) = (row.cell("LAST SEEN").or(row.cell("AGE")).or(row.cell("LASTSEEN"))?, row.cell("MESSAGE")?);
    let (last, series) = seen.split_once(" (x").unwrap_or((seen, ""));
    let (count, first) = series.trim_end_matches(')').split_once(" over ").unzip();
    let copy = |title| scribe.copy(row.cell(title)?);
    let event = scribe
        .map(message)
        .with("metadata.name", scribe.say("event", message))
        .with("type", copy("TYPE"))
        .with("reason", copy("REASON"))
        .with("message", scribe.copy(message).map(|_| scribe.say(&on_one_line(message), message)))
        .with("source.component", copy("FROM").or(copy("SOURCE")))
        .with("involvedObject.fieldPath", copy("SUBOBJECT"))
        .with("count", count.and_then(|count| scribe.copy(count)).or(copy("COUNT")))
        .with("firstTimestamp", first.or(row.cell("FIRST SEEN")).map(|first| ago(first, scribe)))
        .with("lastTimestamp", ago(last, scribe));
    Some(event)
}

fn on_one_line(message: &str) -> String {
    Vec::from_iter(message.lines().map(str::trim).filter(|line| !line.is_empty())).join(" ")
}

pub fn ago(age: &str, scribe: Scribe) -> Draft {
    scribe.say(&format!("{} ago", age.trim_end_matches(" ago")), age)
}

pub fn condition(kind: &str, status: &str, written: &str, scribe: Scribe) -> Draft {
    scribe.map(written).with("type", scribe.say(kind, written)).with("status", scribe.say(status, written))
}

pub fn access_modes(cell: &str, scribe: Scribe) -> Option<Draft> {
    let long = |short| match short {
        "RWO" => "ReadWriteOnce",
        "ROX" => "ReadOnlyMany",
        "RWX" => "ReadWriteMany",
        "RWOP" => "ReadWriteOncePod",
        other => other,
    };
    scribe.list(cell.split(',').filter(|mode| !mode.is_empty()).map(|mode| scribe.say(long(mode), mode)), cell)
}

pub fn put_quota(quota: &mut Draft, resource: &str, amounts: [&str; 2], scribe: Scribe) {
    for (path, amount) in ["status.used", "status.hard"].into_iter().zip(amounts) {
        if quota.at(path).is_none() {
            quota.put(path, scribe.map(resource));
        }
        quota.at_mut(path).into_iter().for_each(|map| map.insert(resource, scribe.say(amount, amount)));
    }
}

fn node(status: &str, scribe: Scribe, mut draft: Draft) -> Draft {
    for word in status.split(',') {
        match word {
            "Ready" => draft.push("status.conditions", condition("Ready", "True", word, scribe)),
            "NotReady" | "Unknown" => draft.push("status.conditions", condition("Ready", "False", word, scribe)),
            "SchedulingDisabled" => draft.put("spec.unschedulable", scribe.say("true", word)),
            _ => {}
        }
    }
    draft
}
