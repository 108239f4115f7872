//! The order in which kubectl, Helm, kustomize and Argo CD apply objects, and where they wait.

use super::installer::{Installer, Phase, Step};
use super::object::Object;

const HELM_HOOK: &str = "helm.sh/hook";
const HELM_WEIGHT: &str = "helm.sh/hook-weight";
const ARGO_HOOK: &str = "argocd.argoproj.io/hook";
const ARGO_WAVE: &str = "argocd.argoproj.io/sync-wave";

/// Helm 3's order, which Argo CD shares but for the first.
const HELM_KINDS: &str = "PriorityClass Namespace NetworkPolicy ResourceQuota LimitRange PodSecurityPolicy \
    PodDisruptionBudget ServiceAccount Secret ConfigMap StorageClass PersistentVolume PersistentVolumeClaim \
    CustomResourceDefinition ClusterRole ClusterRoleBinding Role RoleBinding Service DaemonSet Pod \
    ReplicationController ReplicaSet Deployment HorizontalPodAutoscaler StatefulSet Job CronJob IngressClass Ingress \
    APIService *";

const KUSTOMIZE_KINDS: &str = "Namespace ResourceQuota StorageClass CustomResourceDefinition ServiceAccount \
    PodSecurityPolicy Role ClusterRole RoleBinding ClusterRoleBinding ConfigMap Secret Endpoints Service LimitRange \
    PriorityClass PersistentVolume PersistentVolumeClaim Deployment StatefulSet CronJob PodDisruptionBudget * \
    MutatingWebhookConfiguration ValidatingWebhookConfiguration";

impl Installer {
    /// What the objects of one file show, if anything.
    pub fn detect(objects: &[Object<'_>]) -> Option<Self> {
        let is_rendered = objects.iter().any(|object| object.document.source.is_some());
        let is_helm_hook = |object: &Object<'_>| object.annotation(HELM_HOOK).is_set();
        // Some charts annotate their hooks for both installers, which says nothing about which is used.
        let is_argo = |object| has_argo_annotation(object) && !(is_rendered && is_helm_hook(object));
        match () {
            () if objects.iter().any(is_argo) => Some(Self::Argocd),
            () if is_rendered || objects.iter().any(is_helm_hook) => Some(Self::Helm),
            () => None,
        }
    }
}

impl<'a> Object<'a> {
    /// The events at which it runs, in lower case. Empty for an ordinary object.
    pub fn hook_events(&self) -> Vec<String> {
        let events = self.hook_annotation().text().unwrap_or_default().split(',');
        events.map(|event| event.trim().to_lowercase()).filter(|event| !event.is_empty()).collect()
    }

    /// The annotation that moves it out of the ordinary order.
    pub fn timing_annotation(&self) -> super::yaml::Node<'a> {
        let wave = if self.installer == Installer::Argocd { ARGO_WAVE } else { HELM_WEIGHT };
        self.hook_annotation().or(self.annotation(wave)).or(self.annotation(HELM_WEIGHT))
    }

    /// Whether the installer waits for its pods before it goes on.
    pub fn is_awaited(&self) -> bool {
        match self.installer {
            _ if self.step.is_none() => false,
            Installer::Helm => self.hook_annotation().is_set() && (self.is("Job") || self.is("Pod")),
            Installer::Argocd => !self.is("CronJob"),
            Installer::Kubectl | Installer::Kustomize | Installer::Flux => false,
        }
    }

    fn hook_annotation(&self) -> super::yaml::Node<'a> {
        match self.installer {
            Installer::Argocd => self.annotation(ARGO_HOOK).or(self.annotation(HELM_HOOK)),
            Installer::Helm => self.annotation(HELM_HOOK),
            Installer::Kubectl | Installer::Kustomize | Installer::Flux => self.root.absent(),
        }
    }

    fn stage(&self) -> Option<(Phase, i64)> {
        let events = self.hook_events();
        let runs_at = |names: &[&str]| events.iter().any(|event| names.contains(&event.as_str()));
        let integer = |key| self.annotation(key).text().and_then(|text| text.parse().ok());
        let phase = match self.installer {
            _ if self.is_live || self.patch => return None,
            Installer::Flux if self.is("CustomResourceDefinition") || self.is("Namespace") => Phase::Crds,
            Installer::Helm if self.document.source.as_deref().is_some_and(is_in_crds_folder) => Phase::Crds,
            _ if events.is_empty() => Phase::Main,
            Installer::Argocd if runs_at(&["presync", "pre-install", "pre-upgrade"]) => Phase::Pre,
            Installer::Argocd if runs_at(&["sync"]) => Phase::Main,
            Installer::Argocd if runs_at(&["postsync", "post-upgrade"]) => Phase::Post,
            _ if runs_at(&["pre-install"]) => Phase::Pre,
            _ if runs_at(&["post-install"]) => Phase::Post,
            _ => return None,
        };
        let wave = match self.installer {
            Installer::Argocd => integer(ARGO_WAVE).or_else(|| integer(HELM_WEIGHT)),
            _ if events.is_empty() => None,
            _ => integer(HELM_WEIGHT),
        };
        Some((phase, wave.unwrap_or(0)))
    }
}

/// Gives each object its step. Positions are only compared within a unit.
///
/// `keeps_order` tells the objects of a kustomization that does not sort them.
pub fn assign_steps(objects: &mut [Object<'_>], keeps_order: impl Fn(&Object<'_>) -> bool) {
    let rank = |order: &str, kind: &str| {
        let position = |wanted| order.split(' ').position(|listed| listed == wanted);
        position(kind).or_else(|| position("*")).unwrap_or_default()
    };
    let mut keys: Vec<_> = objects
        .iter()
        .filter_map(|object| {
            let stage = object.stage()?;
            let (kind, name) = (object.kind, object.name);
            let within = match object.installer {
                Installer::Kubectl => (0, "", 0),
                Installer::Helm if stage.0 != Phase::Main => (0, name, rank(HELM_KINDS, kind)),
                // Helm prints ordinary objects in the order in which it applies them, which differs by version.
                Installer::Helm if object.document.source.is_some() => (0, "", 0),
                // Helm 4 puts these before every custom resource, and Helm 3 before some.
                Installer::Helm if object.is_webhook_configuration() => (rank(HELM_KINDS, "*"), "", 0),
                Installer::Helm => (rank(HELM_KINDS, kind), kind, 0),
                Installer::Argocd if kind == "PriorityClass" => (rank(HELM_KINDS, "*"), name, 0),
                Installer::Argocd => (rank(HELM_KINDS, kind), name, 0),
                Installer::Kustomize if keeps_order(object) => (0, "", 0),
                Installer::Kustomize | Installer::Flux => (rank(KUSTOMIZE_KINDS, kind), "", 0),
            };
            Some((stage, within, object.id))
        })
        .collect();
    keys.sort_unstable();
    for (position, ((phase, wave), _, id)) in keys.into_iter().enumerate() {
        objects[id].step = Some(Step { phase, wave, position });
    }
}

fn has_argo_annotation(object: &Object<'_>) -> bool {
    object.annotation(ARGO_HOOK).is_set() || object.annotation(ARGO_WAVE).is_set()
}

/// A subchart may itself be called `crds`, and a `templates/` folder may hold one.
fn is_in_crds_folder(source: &str) -> bool {
    // Up to 3.12, Helm leaves the chart's name out for these.
    source.starts_with("crds/") && !source.contains("/templates/")
        || source.split('/').skip(1).step_by(2).find(|folder| *folder != "charts") == Some("crds")
}

#[cfg(test)]
mod tests {
    use super::super::{File, ObjectSet, Options};
    use super::*;

    /// Each object is `Kind name annotation=value…`. Gives the names in install order.
    fn order(installer: Option<Installer>, objects: &[&str]) -> String {
        let document = |line: &&str| {
            let words: Vec<_> = line.split(' ').collect();
            let annotations = words[2..].iter().map(|pair| format!("{}'", pair.replace('=', ": '")));
            let annotations = annotations.collect::<Vec<_>>().join(", ");
            format!(
                "---\napiVersion: v1\nkind: {}\nmetadata: {{name: {}, annotations: {{{annotations}}}}}\n",
                words[0], words[1]
            )
        };
        let files = [File::parse(0, "a.yaml", objects.iter().map(document).collect::<String>().as_bytes()).unwrap()];
        let options = Options { installer, ..Options::default() };
        let vocabulary = Default::default();
        let set = ObjectSet::new(&files, &options, &vocabulary);
        let mut steps: Vec<_> = set.objects.iter().filter_map(|object| Some((object.step?, object.name))).collect();
        steps.sort();
        steps.iter().map(|step| step.1).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn helm_runs_hooks_by_weight_then_name_and_skips_other_events() {
        let objects = [
            "Service main",
            "Job post helm.sh/hook=post-install",
            "ServiceAccount b helm.sh/hook=pre-install",
            "Job a helm.sh/hook=Pre-Install,pre-upgrade helm.sh/hook-weight=x",
            "Secret z helm.sh/hook=pre-install helm.sh/hook-weight=-1",
            "Job upgrade helm.sh/hook=pre-upgrade",
        ];
        assert_eq!(order(None, &objects), "z a b main post");
    }

    #[test]
    fn argo_sorts_by_phase_wave_kind_and_name() {
        let objects = [
            "Widget b",
            "Gadget c",
            "Widget a",
            "Secret late argocd.argoproj.io/sync-wave=1",
            "Service service",
            "Job pre helm.sh/hook=pre-upgrade helm.sh/hook-weight=9",
            "Pod test helm.sh/hook=test",
        ];
        assert_eq!(order(None, &objects), "pre service a b c late");
    }

    #[test]
    fn only_kubectl_keeps_the_order_of_the_file() {
        assert_eq!(order(None, &["Pod pod", "Namespace namespace"]), "pod namespace");
        assert_eq!(order(Some(Installer::Helm), &["Pod pod", "Namespace namespace"]), "namespace pod");
    }

    #[test]
    fn knows_a_crds_folder_from_its_namesakes() {
        assert!(is_in_crds_folder("app/crds/a.yaml") && is_in_crds_folder("app/charts/crds/crds/a.yaml"));
        assert!(
            !is_in_crds_folder("app/charts/crds/templates/a.yaml") && !is_in_crds_folder("app/templates/crds/a.yaml")
        );
    }
}
