//! Facts that any live object can give.

use super::sink::{Sink, duration, name, number};
use crate::fact::{Field, Type, kind};
use crate::manifest::fields::{derived, list, maybe, text};
use crate::manifest::uses;
use crate::state::complaint::{self, container_of, is_adverse};
use crate::state::kinds;
use crate::state::pod::condition;
use crate::state::view::{Live, View};

kind!(LiveObject, "live-object", "Any object whose state was recorded, in the API's shape whatever form it came in. Paths start at its root.", {
    deleting: Bool "whether its deletion has been asked for",
    overdue: Duration "how long ago it should have been gone",
    finalizers: List "its finalizers",
    node: Text "the node of a pod",
});

kind!(Condition, "condition", "An entry of `status.conditions`, or of those of a route's parents or a Gateway's listeners. Paths start at the entry.", {
    condition: Text "its `type`",
    status: Text "`True`, `False` or `Unknown`",
    adverse: Bool "whether that is bad news: `Ready` that is not true, or `Degraded` that is",
    reason: Text "its reason",
    message: Text "its message",
    since: Duration "how long it has had this status",
    built_in: Bool "whether the object's kind is one of Kubernetes' own",
});

kind!(Event, "event", "An Event, with the fields of the object that it is about. Paths start at the Event.", {
    level: Text "`Normal` or `Warning`",
    reason: Text "its reason",
    message: Text "its message",
    container: Text "the container that it names",
    times: Number "how often it has happened",
    last_seen: Duration "how long ago it last did",
    current: Bool "whether it tells of trouble that can still be there",
});

kind!(ComplaintFact, "complaint", "A current Event, or a message in the status of an object that is not sound. Paths start at the message.", {
    reason: Text "the reason that goes with it",
    message: Text "its text",
    container: Text "the container that it is about",
    times: Number "how often an Event has happened",
    last_seen: Duration "how long ago it last did",
    node: Text "the node of a pod",
});

kind!(LiveReference, "live-reference", "An object that a live one names, where the list of its kind is at hand. Paths start at the name.", {
    target_kind: Text "its kind",
    target: Text "its name",
    optional: Bool "whether it may be missing",
    found: Bool "whether it exists",
});

kind!(WorkloadState, "workload-state", "A workload that no other owns, or a Job. Paths start at its root.", {
    desired: Number "how many pods it should have",
    ready: Number "how many are ready",
    pods: Number "how many of its pods are at hand",
    pods_listed: Bool "whether those are all of them",
    troubled_pods: Number "how many of those are not sound",
    youngest_pod: Duration "the age of the youngest of those",
    failure: Text "the reason of a condition that says that it has failed or stalled",
    failure_message: Text "that condition's message",
    failed_for: Duration "how long that has been so",
});

pub fn objects<'s>(view: &'s View<'s>, sink: &mut Sink<'s, '_>) {
    for object in view.objects().filter(|object| view.is_seen(object)) {
        let (deleted, phase) = (object.root.at("metadata.deletionTimestamp"), object.root.at("status.phase"));
        let finalizers = object.root.at("metadata.finalizers").items().chain(object.spec().get("finalizers").items());
        let fact = LiveObject {
            deleting: maybe(Some(deleted.is_set() || phase.text() == Some("Terminating")), deleted.or(phase)),
            overdue: duration(view.since(deleted)),
            finalizers: list(finalizers.map(text)),
            node: name(object.spec().get("nodeName")),
        };
        sink.push_at(object, object.root, object.name_node().span(), fact);
    }
}

pub fn conditions<'s>(view: &'s View<'s>, sink: &mut Sink<'s, '_>) {
    for object in view.objects() {
        for entry in complaint::conditions(object) {
            let fact = Condition {
                condition: text(entry.get("type")),
                status: text(entry.get("status")),
                adverse: Field::derived(is_adverse(entry)),
                reason: text(entry.get("reason")),
                message: maybe(entry.get("message").known(), entry.get("message").or(entry.get("status"))),
                since: duration(view.since(entry.get("lastTransitionTime"))),
                built_in: Field::derived(object.is(object.kind)),
            };
            sink.push(object, entry, fact);
        }
    }
}

pub fn events<'s>(view: &'s View<'s>, sink: &mut Sink<'s, '_>) {
    for object in view.objects() {
        for event in view.events(object) {
            let fact = Event {
                level: text(event.root.get("type")),
                reason: text(event.root.get("reason")),
                message: text(event.root.get("message")),
                container: derived(container_of(event)),
                times: Field::derived(times(event)),
                last_seen: duration(view.last_seen(event)),
                current: Field::derived(view.is_current(object, event)),
            };
            sink.push_at(object, event.root, event.root.get("message").span(), fact);
        }
    }
}

pub fn times(event: Live) -> f64 {
    event.root.at("series.count").or(event.root.get("count")).number().unwrap_or(1.0).max(1.0)
}

pub fn complaints<'s>(view: &'s View<'s>, sink: &mut Sink<'s, '_>) {
    for object in view.objects() {
        for complaint in view.complaints(object) {
            let fact = ComplaintFact {
                reason: text(complaint.reason),
                message: text(complaint.message),
                container: derived(complaint.container),
                times: derived(complaint.event.map(times)),
                last_seen: duration(complaint.event.and_then(|event| view.last_seen(event))),
                node: name(object.spec().get("nodeName")),
            };
            sink.push(object, complaint.message, fact);
        }
    }
}

pub fn references<'s>(view: &'s View<'s>, sink: &mut Sink<'s, '_>) {
    for object in view.objects().filter(|object| view.is_seen(object) && !object.is("ReplicaSet")) {
        let volumes = object.pod_template.at("spec.volumes").items();
        let claims = volumes.map(|it| ("PersistentVolumeClaim", it.at("persistentVolumeClaim.claimName"), false));
        for (kind, target, optional) in uses(object).into_iter().map(|it| (it.kind, it.name, it.optional)).chain(claims)
        {
            let Some(found) = target.known().and_then(|target| view.exists(kind, object.namespace, target)) else {
                continue;
            };
            let fact = LiveReference {
                target_kind: Field::derived(kind),
                target: name(target),
                optional: Field::derived(optional),
                found: Field::derived(found),
            };
            sink.push(object, target, fact);
        }
    }
}

pub fn workloads<'s>(view: &'s View<'s>, sink: &mut Sink<'s, '_>) {
    let is_top = |object: &Live<'s>| object.is("Job") || view.workload(object).is_none_or(|it| it.id == object.id);
    for object in
        view.objects().filter(|it| kinds::is_workload(it.kind) && it.is(it.kind) && view.is_seen(it)).filter(is_top)
    {
        let (status, pods) = (object.root.get("status"), view.pods_of(object));
        let troubled = || pods.iter().filter(|pod| view.is_sound(pod) == Some(false));
        let ready = status.get("readyReplicas").or(status.get("availableReplicas")).or(status.get("numberReady"));
        let failures = ["Failed", "FailureTarget", "ReplicaFailure", "Progressing"].map(|kind| condition(object, kind));
        let failure = failures.into_iter().find(|it| is_adverse(*it)).unwrap_or(status.absent());
        let fact = WorkloadState {
            desired: number(object.spec().get("replicas").or(status.get("desiredNumberScheduled"))),
            ready: maybe(Some(ready.number().unwrap_or_default()), ready.or(object.name_node())),
            pods: Field::derived(pods.len()),
            pods_listed: Field::derived(view.lists("Pod", object.namespace)),
            troubled_pods: Field::derived(troubled().count()),
            youngest_pod: duration(troubled().filter_map(|pod| view.age(pod)).min()),
            failure: text(failure.get("reason").or(failure.get("type"))),
            failure_message: text(failure.get("message")),
            failed_for: duration(view.since(failure.get("lastTransitionTime"))),
        };
        sink.push_at(object, object.root, object.name_node().span(), fact);
    }
}
