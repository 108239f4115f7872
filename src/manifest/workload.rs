//! Workloads: the objects that make pods.

use super::object::Object;
use super::yaml::{Node, Shape};

#[derive(Clone, Copy, Debug)]
pub struct Workload<'s> {
    pub object: &'s Object<'s>,
    /// Holds the pod's `metadata` and `spec`.
    pub template: Node<'s>,
}

impl<'s> Workload<'s> {
    pub fn of(object: &'s Object<'s>) -> Option<Self> {
        let template = object.pod_template;
        let has_pods = template.at("spec.containers").is(Shape::List) || object.patch && template.exists();
        has_pods.then_some(Self { object, template })
    }

    /// Whether its template becomes a pod as it stands. An operator may add to that of a custom resource.
    pub fn is_literal(self) -> bool {
        super::resource::is_built_in(self.object.group) || matches!(self.object.kind, "Rollout" | "DeploymentConfig")
    }

    pub fn pod(self) -> Node<'s> {
        self.template.get("spec")
    }

    pub fn labels(self) -> Node<'s> {
        self.template.at("metadata.labels")
    }

    /// Init containers first.
    pub fn containers(self) -> impl Iterator<Item = Node<'s>> + Clone {
        self.pod().get("initContainers").items().chain(self.pod().get("containers").items())
    }

    pub fn service_account(self) -> Node<'s> {
        self.pod().get("serviceAccountName").or(self.pod().get("serviceAccount"))
    }

    /// Whether it stays up: neither a hook nor a job.
    pub fn is_lasting(self) -> bool {
        self.object.hook_events().is_empty() && !self.object.is("Job") && !self.object.is("CronJob")
    }
}
