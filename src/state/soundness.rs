//! Whether an object's status shows it to be as it should be.

use super::draft::Draft;

/// None for a kind, or a form, that does not tell.
pub fn is_sound(object: &Draft) -> Option<bool> {
    let condition = |kind: &str| {
        let own = object.items("status.conditions").iter().find(|it| it.text("type") == Some(kind))?;
        Some(own.text("status") == Some("True"))
    };
    let number = |path| object.text(path).and_then(|text| text.parse::<u64>().ok());
    let phase = object.text("status.phase");
    match object.text("kind")? {
        "Pod" if phase? == "Running" => {
            let mut containers = object.items("status.containerStatuses").iter();
            Some(condition("Ready").unwrap_or_else(|| containers.all(|it| it.text("ready") == Some("true"))))
        }
        "Pod" => Some(phase? == "Succeeded"),
        "Deployment" | "StatefulSet" | "ReplicaSet" | "ReplicationController" => {
            object.get("status")?;
            let ready = number("status.readyReplicas").or(number("status.availableReplicas")).unwrap_or(0);
            let is_stuck = condition("Progressing") == Some(false) || condition("ReplicaFailure") == Some(true);
            Some(ready >= number("spec.replicas")? && !is_stuck)
        }
        "DaemonSet" => Some(number("status.numberReady").unwrap_or(0) >= number("status.desiredNumberScheduled")?),
        "Job" if ["Failed", "FailureTarget"].into_iter().any(|kind| condition(kind) == Some(true)) => Some(false),
        "Job" => (condition("Complete") == Some(true) || number("status.succeeded") > Some(0)).then_some(true),
        "Service" => object.at("status.loadBalancer.ingress").map(|_| true),
        // kubectl shows this word in place of the phase.
        "PersistentVolumeClaim" if phase? == "Terminating" => None,
        "PersistentVolumeClaim" => Some(phase? == "Bound"),
        "PersistentVolume" => Some(phase? != "Failed"),
        "HorizontalPodAutoscaler" => Some(condition("ScalingActive")? && condition("AbleToScale") != Some(false)),
        _ if condition("Degraded") == Some(true) => Some(false),
        _ => condition("Ready").or(condition("Available")),
    }
}
