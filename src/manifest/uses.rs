//! The objects that an object names.

use super::object::Object;
use super::workload::Workload;
use super::yaml::Node;

const GATEWAY_API: &str = "gateway.networking.k8s.io";

pub struct Use<'s> {
    pub kind: &'s str,
    pub name: Node<'s>,
    pub keys: Vec<Node<'s>>,
    pub optional: bool,
}

pub fn uses<'s>(object: &'s Object<'s>) -> Vec<Use<'s>> {
    let plain = |kind, name| Use { kind, name, keys: Vec::new(), optional: false };
    let spec = object.spec();
    if object.is("RoleBinding") || object.is("ClusterRoleBinding") {
        let role = object.root.get("roleRef");
        return role.get("kind").known().map(|kind| plain(kind, role.get("name"))).into_iter().collect();
    }
    if object.is("HorizontalPodAutoscaler") {
        let target = spec.get("scaleTargetRef");
        let kind = target
            .get("kind")
            .known()
            .filter(|kind| matches!(*kind, "Deployment" | "StatefulSet" | "ReplicaSet" | "Rollout"));
        return kind.map(|kind| plain(kind, target.get("name"))).into_iter().collect();
    }
    if object.is("Ingress") || object.group == GATEWAY_API || is_openshift_route(object) {
        return backends(object).into_iter().map(|(name, _)| plain("Service", name)).collect();
    }
    let Some(workload) = Workload::of(object).filter(|workload| workload.is_literal()) else { return Vec::new() };
    let mut uses = vec![plain("ServiceAccount", workload.service_account())];
    let mut add = |kind, source: Node<'s>| {
        let keys = source
            .get("items")
            .items()
            .map(|item| item.get("key"))
            .chain([source.get("key")])
            .filter(|key| key.is_set());
        let optional = source.get("optional").is_true() || source.get("optional").is_placeholder();
        uses.push(Use { kind, name: source.get("name").or(source.get("secretName")), keys: keys.collect(), optional });
    };
    for volume in workload.pod().get("volumes").items() {
        for source in volume.at("projected.sources").items().chain([volume]) {
            add("ConfigMap", source.get("configMap"));
            add("Secret", source.get("secret"));
        }
    }
    for container in workload.containers() {
        for source in container
            .get("env")
            .items()
            .map(|variable| variable.get("valueFrom"))
            .chain(container.get("envFrom").items())
        {
            add("ConfigMap", source.get("configMapKeyRef").or(source.get("configMapRef")));
            add("Secret", source.get("secretKeyRef").or(source.get("secretRef")));
        }
    }
    uses
}

pub fn claims<'s>(object: &'s Object<'s>) -> impl Iterator<Item = Use<'s>> {
    let volumes =
        Workload::of(object).filter(|it| it.is_literal()).into_iter().flat_map(|it| it.pod().get("volumes").items());
    let names = volumes.map(|volume| volume.at("persistentVolumeClaim.claimName"));
    names.map(|name| Use { kind: "PersistentVolumeClaim", name, keys: Vec::new(), optional: false })
}

/// The name and port of each Service in its own namespace that an Ingress or a route sends traffic to.
pub fn backends<'s>(object: &Object<'s>) -> Vec<(Node<'s>, Node<'s>)> {
    let spec = object.spec();
    if object.is("Ingress") {
        let paths = spec.get("rules").items().flat_map(|rule| rule.at("http.paths").items());
        let backends = paths.map(|path| path.get("backend")).chain([spec.get("defaultBackend"), spec.get("backend")]);
        let named = backends.map(|backend| {
            let port = backend.at("service.port.number").or(backend.at("service.port.name"));
            (backend.at("service.name").or(backend.get("serviceName")), port.or(backend.get("servicePort")))
        });
        // The AWS load balancer controller reads such a backend from an annotation.
        return named.filter(|(_, port)| port.text() != Some("use-annotation")).collect();
    }
    if is_openshift_route(object) {
        let targets = [spec.get("to")].into_iter().chain(spec.get("alternateBackends").items());
        let services = targets.filter(|target| target.get("kind").known().is_none_or(|kind| kind == "Service"));
        return services.map(|service| (service.get("name"), spec.at("port.targetPort"))).collect();
    }
    let rules = spec.get("rules").items().filter(|_| object.group == GATEWAY_API);
    let own = rules.flat_map(|rule| rule.get("backendRefs").items()).filter(|backend| {
        backend.get("kind").text().is_none_or(|kind| kind == "Service")
            && backend.get("group").is_empty()
            && backend.get("namespace").text().is_none_or(|namespace| Some(namespace) == object.namespace)
    });
    own.map(|backend| (backend.get("name"), backend.get("port"))).collect()
}

pub fn is_openshift_route(object: &Object<'_>) -> bool {
    (object.group, object.kind) == ("route.openshift.io", "Route")
}

/// The ConfigMaps and Secrets that a Flux object takes values or variables from.
pub fn flux_settings<'s>(object: &Object<'s>) -> impl Iterator<Item = Use<'s>> + use<'s> {
    let (spec, is_flux) = (object.spec(), object.group.ends_with(".toolkit.fluxcd.io"));
    let sources =
        spec.get("valuesFrom").items().chain(spec.at("postBuild.substituteFrom").items()).filter(move |_| is_flux);
    sources.filter_map(|source| {
        let (kind, optional) = (source.get("kind").known()?, source.get("optional").is_true());
        Some(Use {
            kind,
            name: source.get("name"),
            keys: Vec::from_iter(Some(source.get("valuesKey")).filter(|it| it.is_set())),
            optional,
        })
    })
}
