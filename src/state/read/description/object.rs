//! The object that a description stands for.

use super::outline::Entry;
use super::pod;
use crate::state::complaint::CONDITION_HOLDERS;
use crate::state::draft::{Draft, Scribe};
use crate::state::kinds;
use crate::state::read::row::{access_modes, put_quota};

/// The first kind whose key a description has is its kind.
const SIGNATURES: [(&str, &str); 19] = [
    ("Node", "System Info"),
    ("Node", "Taints"),
    ("CronJob", "Schedule"),
    ("Job", "Parallelism"),
    ("DaemonSet", "Desired Number of Nodes Scheduled"),
    ("Deployment", "StrategyType"),
    ("StatefulSet", "Update Strategy"),
    ("ReplicaSet", "Pods Status"),
    ("Pod", "Node"),
    ("Pod", "Containers"),
    ("Service", "TargetPort"),
    ("Endpoints", "Subsets"),
    ("PersistentVolume", "Reclaim Policy"),
    ("PersistentVolumeClaim", "Volume"),
    ("StorageClass", "Provisioner"),
    ("HorizontalPodAutoscaler", "Min replicas"),
    ("ServiceAccount", "Image pull secrets"),
    ("Ingress", "Rules"),
    ("Secret", "Type"),
];

pub fn kind_of(described: Entry<'_>) -> Option<&str> {
    let is_quota = || described.below.iter().any(|line| line.split_whitespace().eq(["Resource", "Used", "Hard"]));
    let signed = || SIGNATURES.iter().find(|(_, key)| described.child(key).is_some()).map(|(kind, _)| *kind);
    described.get("Kind").or_else(signed).or_else(|| is_quota().then_some("ResourceQuota"))
}

pub fn read(kind: &str, described: Entry, scribe: Scribe) -> Option<Draft> {
    let copy = |key| scribe.copy(described.get(key)?);
    let name = described.get("Name")?;
    let mut draft =
        scribe.map(name).with("apiVersion", copy("API Version")).with("metadata", metadata(described, scribe));
    draft.put("status.conditions", scribe.list(conditions(described, scribe), name));
    if let Some(template) = described.child("Pod Template") {
        draft.put("spec.template.metadata.labels", labels(template, "Labels", scribe));
        draft.put("spec.template.spec", pod::spec(template, scribe));
    }
    // As in `3 desired | 1 updated` and `1 Running / 0 Waiting`.
    let counted = |key, noun: &str| {
        let mut counts = described.get(key)?.split(['|', '/']).filter_map(|part| part.trim().split_once(' '));
        scribe.copy(counts.find(|(_, own)| own.starts_with(noun))?.0)
    };
    Some(match kind {
        "Pod" => {
            pod::status(described, scribe, &mut draft);
            draft.with("spec", pod::spec(described, scribe))
        }
        "Node" => {
            let taints = described.child("Taints").into_iter().flat_map(Entry::values).map(|it| pod::taint(it, scribe));
            draft
                .with("spec.taints", scribe.list(taints, name))
                .with("spec.unschedulable", copy("Unschedulable"))
                .with(
                    "status.renewTime",
                    described.child("Lease").and_then(|lease| scribe.copy(lease.get("RenewTime")?)),
                )
                .with("status.allocatable", described.child("Allocatable").map(|it| pod::amounts(it, scribe)))
        }
        "Deployment" | "StatefulSet" | "ReplicaSet" | "ReplicationController" => draft
            .with("spec.replicas", counted("Replicas", "desired"))
            .with("status.replicas", counted("Replicas", "total").or(counted("Replicas", "current")))
            .with("status.updatedReplicas", counted("Replicas", "updated"))
            .with("status.availableReplicas", counted("Replicas", "available").or(counted("Pods Status", "Running"))),
        "DaemonSet" => draft
            .with("status.desiredNumberScheduled", copy("Desired Number of Nodes Scheduled"))
            .with("status.currentNumberScheduled", copy("Current Number of Nodes Scheduled"))
            .with("status.numberReady", copy("Number of Nodes Scheduled with Available Pods")),
        "Job" => draft
            .with("status.succeeded", counted("Pods Statuses", "Succeeded"))
            .with("status.failed", counted("Pods Statuses", "Failed"))
            .with("status.active", counted("Pods Statuses", "Active").or(counted("Pods Statuses", "Running"))),
        "Service" => service(described, scribe, draft),
        "Ingress" => {
            let words = described
                .child("Rules")
                .into_iter()
                .flat_map(Entry::values)
                .filter_map(|line| line.split(" (").next()?.split_whitespace().last());
            let paths = words.filter_map(|word| {
                Some(scribe.map(word).with("backend.service.name", scribe.copy(word.split_once(':')?.0)))
            });
            draft.with("spec.rules", scribe.list([scribe.map(name).with("http.paths", scribe.list(paths, name))], name))
        }
        "PersistentVolumeClaim" | "PersistentVolume" => draft
            .with("status.phase", described.get("Status").and_then(|status| scribe.copy(status.split(' ').next()?)))
            .with(
                "spec.storageClassName",
                described
                    .child("StorageClass")
                    .map(|it| scribe.say(it.value, if it.value.is_empty() { it.line } else { it.value })),
            )
            .with("spec.volumeName", copy("Volume"))
            .with("spec.volumeMode", copy("VolumeMode"))
            .with("spec.claimRef.name", described.get("Claim").and_then(|claim| scribe.copy(claim.rsplit('/').next()?)))
            .with("spec.capacity.storage", copy("Capacity").filter(|_| kind == "PersistentVolume"))
            .with("spec.accessModes", described.get("Access Modes").and_then(|modes| access_modes(modes, scribe))),
        "StorageClass" => {
            draft.with("provisioner", copy("Provisioner")).with("volumeBindingMode", copy("VolumeBindingMode"))
        }
        "ResourceQuota" => {
            for line in described.below.iter().skip_while(|line| !line.starts_with("--")).skip(1) {
                if let [resource, used, hard] = line.split_whitespace().collect::<Vec<_>>()[..] {
                    put_quota(&mut draft, resource, [used, hard], scribe);
                }
            }
            draft
        }
        "Namespace" => draft.with("status.phase", copy("Status")),
        _ => {
            described.child("Status").into_iter().for_each(|status| put_values(&mut draft, "status", status, scribe));
            // Velero and Argo Workflows describe their own kinds, with the status at the top level.
            let phase = described.get("Phase").or(described.get("Status")).and_then(|it| it.split(" (").next());
            let message = ["Failure reason", "Validation errors", "Message"].into_iter().find_map(copy);
            // Argo Rollouts puts an icon before its phase.
            let phase = phase.and_then(|it| scribe.copy(it.trim_start_matches(|first: char| !first.is_alphanumeric())));
            draft
                .with("status.phase", phase)
                .with("status.message", message)
                .with("status.health.status", copy("Health Status"))
        }
    })
}

/// The values of an entry and of its own entries, under the keys that the API has for them. Lists do not show as such.
fn put_values(draft: &mut Draft, path: &str, parent: Entry, scribe: Scribe) {
    for entry in parent.children().filter(|entry| entry.key != "Conditions") {
        let mut key = entry.key.replace(' ', "");
        if key.is_empty() || !key.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
            continue;
        }
        key[..1].make_ascii_lowercase();
        let own = format!("{path}.{key}");
        match scribe.copy(entry.value) {
            Some(value) if draft.at(&own).is_none() => draft.put(&own, value),
            None if !path.contains('.') => put_values(draft, &own, entry, scribe),
            _ => {}
        }
    }
}

fn metadata(described: Entry, scribe: Scribe) -> Draft {
    let copy = |key| scribe.copy(described.get(key)?);
    let nested = |key| scribe.copy(described.child("Metadata")?.get(key)?);
    let owner = described.get("Controlled By").and_then(|owner| owner.split_once('/')).map(|(kind, name)| {
        let reference = scribe.map(name).with("apiVersion", scribe.say(kinds::api_version(kind), kind));
        reference.with("kind", scribe.copy(kind)).with("name", scribe.copy(name))
    });
    scribe
        .map(described.line)
        .with("name", copy("Name"))
        .with("namespace", copy("Namespace"))
        .with("labels", labels(described, "Labels", scribe))
        .with("annotations", described.child("Annotations").map(|entry| annotations(entry, scribe)))
        .with("creationTimestamp", copy("CreationTimestamp").or(nested("Creation Timestamp")))
        .with("deletionTimestamp", nested("Deletion Timestamp"))
        .with("ownerReferences", scribe.list(owner, described.line))
}

fn labels(parent: Entry, key: &str, scribe: Scribe) -> Option<Draft> {
    parent.child(key).map(|entry| scribe.labels(entry.values().flat_map(|line| line.split(',')), entry.line))
}

/// A long value stands on the line after its key, and kubectl may have cut it short.
fn annotations(entry: Entry, scribe: Scribe) -> Draft {
    let (mut annotations, mut lines) = (scribe.map(entry.line), entry.values());
    while let Some(line) = lines.next() {
        let pair = line.split_once(": ").or_else(|| line.strip_suffix(':').and_then(|key| Some((key, lines.next()?))));
        if let Some((key, value)) = pair {
            annotations.insert(key, scribe.say(value, value));
        }
    }
    annotations
}

/// A built-in kind has a table of them. A custom resource has the keys of one after those of another.
fn conditions(described: Entry, scribe: Scribe) -> Vec<Draft> {
    const KEYS: [(&str, &str); 6] = [
        ("TYPE", "type"),
        ("STATUS", "status"),
        ("REASON", "reason"),
        ("MESSAGE", "message"),
        ("LASTTRANSITIONTIME", "lastTransitionTime"),
        ("LASTHEARTBEATTIME", "lastHeartbeatTime"),
    ];
    if let Some((columns, rows)) = described.child("Conditions").and_then(Entry::table) {
        let condition = |line: &str| {
            let row = columns.row(line);
            KEYS.iter().fold(scribe.map(line.trim()), |it, (title, key)| {
                it.with(key, row.cell(title).and_then(|cell| scribe.copy(cell)))
            })
        };
        return rows.map(condition).collect();
    }
    let mut conditions: Vec<Draft> = Vec::new();
    let parts =
        described.under("Status").filter(|part| CONDITION_HOLDERS.iter().any(|key| part.key.eq_ignore_ascii_case(key)));
    let lists =
        described.under("Status").chain(parts.flat_map(Entry::children)).filter(|list| list.key == "Conditions");
    for entry in lists.flat_map(Entry::children) {
        let Some((_, key)) = KEYS.iter().find(|(title, _)| entry.key.replace(' ', "").eq_ignore_ascii_case(title))
        else {
            continue;
        };
        // Keys are sorted, so `Type` is the last of each.
        if conditions.last().is_none_or(|last| last.get("type").is_some()) {
            conditions.push(scribe.map(entry.line));
        }
        conditions.last_mut().into_iter().for_each(|last| last.put(key, scribe.copy(entry.value)));
    }
    conditions
}

fn service(described: Entry, scribe: Scribe, draft: Draft) -> Draft {
    let mut ports: Vec<Draft> = Vec::new();
    for entry in described.children() {
        let (number, protocol) = entry.value.split_whitespace().last().and_then(|it| it.split_once('/')).unzip();
        let copy = |part: Option<&str>| scribe.copy(part?);
        match (entry.key, ports.last_mut()) {
            ("Port", _) => {
                ports.push(scribe.map(entry.value).with("port", copy(number)).with("protocol", copy(protocol)))
            }
            ("TargetPort", Some(port)) => port.put("targetPort", copy(number)),
            _ => {}
        }
    }
    let external =
        described.get("External IPs").into_iter().flat_map(|it| it.split(',')).filter_map(|it| scribe.copy(it));
    draft
        .with("spec.ports", scribe.list(ports, described.line))
        .with("spec.type", described.get("Type").and_then(|kind| scribe.copy(kind)))
        .with("spec.externalIPs", scribe.list(external, described.line))
        .with("status.loadBalancer.ingress", described.get("LoadBalancer Ingress").and_then(|it| scribe.copy(it)))
        .with("spec.selector", labels(described, "Selector", scribe))
}
