//! What an object's status and its Events hold against it now. Events outlive the trouble that they tell of.

use super::pod::{containers, is_scheduled};
use super::read::CUSTOM;
use super::view::{Live, View};
use crate::fact::{Micros, SECOND};
use crate::manifest::yaml::Node;

/// A controller retries at least this often, so a fault that lasts has a younger Event.
const LONGEST_RETRY: Micros = 17 * 60 * SECOND;
/// Each repeat of these takes the place of the one before, whatever it says.
const VERDICTS: [&str; 2] = ["FailedScheduling", "FailedCreate"];
const BEFORE_START: [&str; 6] =
    ["FailedMount", "FailedAttachVolume", "FailedMapVolume", "FailedCreatePodSandBox", "NetworkNotReady", "FailedSync"];
/// The volume controller reports that it waits in Events of the type Normal.
const WAITS: [&str; 4] = ["FailedBinding", "ExternalProvisioning", "WaitForFirstConsumer", "WaitForPodScheduled"];

/// The lists in a status whose items have conditions of their own, as in the Gateway API and OpenShift's routes.
pub const CONDITION_HOLDERS: [&str; 4] = ["parents", "listeners", "ancestors", "ingress"];
/// A message beside one of these phases is left over from before it.
const GOOD_PHASES: [&str; 9] =
    ["Succeeded", "Completed", "Running", "Ready", "Valid", "Active", "Available", "Healthy", "Bound"];

#[derive(Clone, Copy)]
pub struct Complaint<'s> {
    pub reason: Node<'s>,
    pub message: Node<'s>,
    pub container: Option<&'s str>,
    pub event: Option<Live<'s>>,
}

impl<'s> View<'s> {
    /// Its Events first, the latest of them first.
    pub fn complaints(&self, object: Live<'s>) -> Vec<Complaint<'s>> {
        let current = self.events(object).iter().filter(|event| self.is_current(object, event));
        let mut complaints: Vec<_> = current
            .map(|event| Complaint {
                reason: event.root.get("reason"),
                message: event.root.get("message"),
                container: container_of(event),
                event: Some(event),
            })
            .collect();
        if self.is_sound(object) == Some(false) && !self.is_superseded(object) && !self.has_long_ended(object) {
            let of = |container, node: Node<'s>| Complaint {
                reason: node.get("reason"),
                message: node.get("message"),
                container,
                event: None,
            };
            let status = object.root.get("status");
            complaints.push(of(None, status));
            complaints.extend(status.get("conditions").items().filter(|it| is_adverse(*it)).map(|it| of(None, it)));
            for container in containers(object).into_iter().filter(|it| !it.status.get("ready").is_true()) {
                complaints.extend(
                    [container.status.at("state.waiting"), container.exit()].map(|it| of(container.name().text(), it)),
                );
            }
        }
        if !object.is(object.kind) || object.kind == CUSTOM {
            complaints.extend(self.custom_complaints(object));
        }
        let mut seen = rustc_hash::FxHashSet::default();
        complaints.retain(|it| it.message.known().is_some_and(|message| seen.insert(message)));
        complaints
    }

    /// Operators agree on no one place for an error, and many have no condition that tells whether all is well.
    fn custom_complaints(&self, object: Live<'s>) -> Vec<Complaint<'s>> {
        let status = object.root.get("status");
        let phase = status.get("phase").or(status.get("state"));
        let ended = status.get("completionTimestamp").or(status.get("completionTime")).or(status.get("finishedAt"));
        if self.is_sound(object) == Some(true)
            || GOOD_PHASES.iter().any(|good| phase.text().is_some_and(|phase| phase.eq_ignore_ascii_case(good)))
            || self.since(ended).is_some_and(|age| age > LONGEST_RETRY)
        {
            return Vec::new();
        }
        let paths = ["message", "reason", "failureMessage", "failureReason", "errorMessage", "error.message"];
        let own = paths.into_iter().map(|path| (phase, status.at(path)));
        let adverse = conditions(object).filter(|it| is_adverse(*it)).map(|it| (it.get("reason"), it.get("message")));
        own.chain(adverse)
            .map(|(reason, message)| Complaint { reason, message, container: None, event: None })
            .collect()
    }

    /// Whether the trouble that an Event tells of can still be there.
    pub fn is_current(&self, object: Live<'s>, event: Live<'s>) -> bool {
        let reason = event.root.get("reason").text().unwrap_or_default();
        let is_trouble = event.root.get("type").text() == Some("Warning") || WAITS.contains(&reason);
        if !is_trouble || self.is_sound(object) == Some(true) || self.is_gone(object) || self.is_superseded(object) {
            return false;
        }
        let later = || {
            self.events(object)
                .iter()
                .take_while(|other| other.id != event.id)
                .filter_map(|it| it.root.get("reason").text())
        };
        let is_followed_by = |reasons: &[&str]| later().any(|later| reasons.contains(&later));
        if VERDICTS.contains(&reason) && is_followed_by(&[reason]) {
            return false;
        }
        if self.is_sound(object).is_none() {
            let ends: &[&str] = match reason {
                "FailedScheduling" => &["Scheduled", "Pulling", "Pulled", "Started"],
                "FailedCreate" => &["SuccessfulCreate"],
                "BackOff" | "Unhealthy" => &[],
                _ => &["Started", "ProvisioningSucceeded", "EnsuredLoadBalancer", "NodeReady"],
            };
            let is_old = self.last_seen(event).is_some_and(|age| age > LONGEST_RETRY) && self.is_anything_seen();
            return !is_followed_by(ends)
                && !is_old
                && self.workload(object).is_none_or(|it| self.is_sound(it) != Some(true));
        }
        let waits_for = |words: &[&str]| {
            containers(object)
                .iter()
                .filter_map(|it| it.waiting_reason())
                .any(|reason| words.iter().any(|word| reason.contains(word)))
        };
        let number = |path| object.root.at(path).number().unwrap_or_default();
        match reason {
            "FailedScheduling" => is_scheduled(object) != Some(true),
            "FailedCreate" => {
                let wanted = number("spec.replicas") + number("status.desiredNumberScheduled");
                wanted == 0.0 || number("status.replicas") + number("status.currentNumberScheduled") < wanted
            }
            _ if BEFORE_START.contains(&reason) => {
                let has_started = containers(object).iter().any(|it| it.status.at("state.running").exists());
                !has_started && !waits_for(&["Image", "Crash", "Error"]) && !is_followed_by(&["Pulling", "Pulled"])
            }
            "Failed" | "InspectFailed" => waits_for(&["Image", "Crash", "Error"]) || object.kind != "Pod",
            // A node's Events tell of things that happened, and its conditions of what lasts.
            _ => object.kind != "Node",
        }
    }

    pub fn is_gone(&self, object: Live<'s>) -> bool {
        !self.is_seen(object) && self.lists(object.kind, object.namespace) && !self.assembly.recording.is_large
    }

    /// A pod or Job that has failed for good, where another has done its work since.
    pub fn is_superseded(&self, object: Live<'s>) -> bool {
        let has_ended = object.is("Job") || object.is("Pod") && object.root.at("status.phase").text() == Some("Failed");
        let is_successor = |pod: &Live| self.is_sound(pod) == Some(true) && self.age(pod) <= self.age(object);
        let is_later_job = |job: &Live<'s>| self.owner(job).name == self.owner(object).name && is_successor(job);
        has_ended
            && self.is_sound(object) == Some(false)
            && (self.workload(object).is_some_and(|it| self.is_sound(it) == Some(true))
                || self.pods_of(object).iter().any(is_successor)
                || self.in_namespace("Job", object.namespace).iter().take(256).any(is_later_job))
    }

    fn has_long_ended(&self, pod: Live<'s>) -> bool {
        let latest = containers(pod).iter().filter_map(|it| self.since(it.exit().get("finishedAt"))).min();
        pod.root.at("status.phase").text() == Some("Failed") && latest.is_some_and(|age| age > LONGEST_RETRY)
    }

    fn is_anything_seen(&self) -> bool {
        !self.of_kind("Pod").is_empty() || !self.of_kind("Node").is_empty()
    }
}

/// From `spec.containers{web}`.
pub fn container_of<'s>(event: Live<'s>) -> Option<&'s str> {
    event.root.at("involvedObject.fieldPath").text()?.split_once('{')?.1.strip_suffix('}')
}

pub fn conditions<'s>(object: Live<'s>) -> impl Iterator<Item = Node<'s>> {
    let status = object.root.get("status");
    let parts = CONDITION_HOLDERS.into_iter().flat_map(move |key| status.get(key).items());
    [status].into_iter().chain(parts).flat_map(|part| part.get("conditions").items())
}

/// Most conditions name what is good, and some what is bad.
pub fn is_adverse(condition: Node) -> bool {
    const BAD: [&str; 9] =
        ["NotReady", "Degraded", "Failed", "Failure", "FailureTarget", "Pressure", "Unavailable", "Stalled", "Error"];
    let (kind, status) = (condition.get("type").text().unwrap_or_default(), condition.get("status").text());
    if BAD.iter().any(|word| kind.ends_with(word)) {
        // Argo CD gives its conditions no status, and lists only those that hold.
        return status == Some("True") || status.is_none() && kind.ends_with("Error");
    }
    // These are unknown for as long as the work goes on.
    if ["Succeeded", "Accepted", "Programmed", "ResolvedRefs", "Installed"].contains(&kind) {
        return status == Some("False");
    }
    const GOOD: [&str; 8] =
        ["Ready", "Available", "PodScheduled", "Synced", "Healthy", "ScalingActive", "AbleToScale", "Established"];
    let is_stalled = kind == "Progressing" && condition.get("reason").text() == Some("ProgressDeadlineExceeded");
    (GOOD.contains(&kind) || is_stalled) && matches!(status, Some("False" | "Unknown"))
}
