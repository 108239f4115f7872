//! Services against their pods, and clients against the Services.

use super::container::logged_lines;
use super::probe::{mentions, other_probes, port_of};
use super::sink::{Sink, name};
use crate::fact::{Field, Type, kind};
use crate::manifest::fields::{at, derived, list, maybe, text};
use crate::manifest::yaml::Node;
use crate::manifest::{Selector, Term};
use crate::state::address::{Address, addresses};
use crate::state::pod::containers;
use crate::state::sighting::Form;
use crate::state::view::{Live, View};

/// A name is compared with this many others.
const MOST_COMPARED: usize = 512;

kind!(ServiceState, "service-state", "A Service that has a selector. Paths start at its root.", {
    selector: List "the terms of its selector",
    selected: Number "how many pods it selects, where all pods are at hand with their labels",
    ready: Number "how many of those are ready",
    backend: Text "the workload whose pods it selects, or would if there were any",
    backend_replicas: Number "how many pods that one should have",
    namesake: Text "else a workload of its name, or one whose pods have a label nearly like one that it asks for",
    same_name: Bool "whether it is the first of those",
    unmet: List "the terms that this workload's pods do not meet",
    offered: List "their labels with those keys, or else all of them",
    clients: List "the workloads whose environment names it",
});

kind!(ServicePort, "service-port", "A port of a Service whose pods are at hand. Paths start at the port.", {
    port: Text "its port",
    target: Text "its `targetPort`",
    protocol: Text "its protocol",
    backend: Text "the workload of its pods",
    declared: List "the ports that they declare",
    target_known: Bool "whether they declare the target, probe it, or have it in their arguments or environment",
    declared_protocol: Text "the protocol with which they declare the target, if that is never its own",
    spare: List "their declared ports that no Service leads to",
    spare_answers: Bool "whether a ready pod passes a probe on one of those",
    siblings: Number "how many other ports the Service has",
});

kind!(ClientAddress, "client-address", "A variable that names a Service, where the list of Services is at hand. Paths start at the value.", {
    container: Text "the container's name",
    variable: Text "the variable's name",
    host: Text "the name of the Service",
    port: Text "the port, if it gives one",
    found: Bool "whether the Service exists",
    ports: List "the ports that it has",
    port_found: Bool "whether the port is among those; no value for a headless Service",
    nearest: Text "a Service that the host, or else the variable, is nearly named after",
    logged: Text "one of the last lines of the pod's log that names the host",
});

pub fn services<'s>(view: &'s View<'s>, sink: &mut Sink<'s, '_>) {
    for service in view.of_kind("Service").iter().filter(|it| !it.spec().get("selector").is_empty()) {
        let (selector, pods) = (Selector::from_labels(service.spec().get("selector")), view.pods_behind(service));
        let neighbours = view.in_namespace("Pod", service.namespace);
        let is_told = view.lists("Pod", service.namespace)
            && neighbours.iter().take(MOST_COMPARED).all(|pod| pod.labels().exists() || view.form(pod) > Form::Row);
        let kinds = ["Deployment", "StatefulSet", "DaemonSet", "Pod"].into_iter().filter(|_| pods.is_empty());
        let others: Vec<_> =
            kinds.flat_map(|kind| view.in_namespace(kind, service.namespace)).take(MOST_COMPARED).copied().collect();
        let labels = |object: Live<'s>| object.pod_template.at("metadata.labels");
        let backend = pods
            .first()
            .or(others.iter().find(|it| selector.matches(labels(it))))
            .map(|it| view.workload(it).unwrap_or(it));
        let is_near = |object: &&Live<'s>| {
            let is_alike = |term: &Term| {
                labels(object)
                    .get(term.key)
                    .text()
                    .is_some_and(|own| own == term.values[0] || is_nearly(term.values[0], own))
            };
            selector.terms.iter().all(is_alike)
        };
        let has_name = |object: &&Live<'s>| view.owner(object).name == service.name && !labels(object).is_empty();
        let namesake =
            others.iter().find(has_name).or_else(|| others.iter().find(is_near)).filter(|_| backend.is_none());
        let unmet: Vec<_> = namesake
            .iter()
            .flat_map(|it| selector.terms.iter().filter(|term| !term.accepts(labels(it).get(term.key).text())))
            .collect();
        let all = || namesake.into_iter().flat_map(|it| labels(it).entries());
        let with_key = |key: &str| unmet.iter().any(|term| term.key == key);
        let offered = all().filter(|(key, _)| with_key(key) || !all().any(|(key, _)| with_key(key)));
        let leads_here = |it: &Address| (it.service, it.namespace) == (service.name, service.namespace);
        let calls = |pod: &&Live<'s>| pods.is_empty() && addresses(pod).iter().any(leads_here);
        let mut clients: Vec<_> =
            neighbours.iter().take(MOST_COMPARED).filter(calls).map(|pod| view.owner(pod).name).collect();
        clients.sort_unstable();
        clients.dedup();
        let fact = ServiceState {
            selector: list(selector.terms.iter().map(|term| at(term.describe(), term.node))),
            selected: derived((is_told || !pods.is_empty()).then_some(pods.len())),
            ready: Field::derived(pods.iter().filter(|pod| view.is_sound(pod) == Some(true)).count()),
            backend: backend.map_or_else(Field::default, |it| workload(view, it)),
            backend_replicas: backend.map_or_else(Field::default, |it| it.spec().get("replicas").field(Type::Number)),
            namesake: namesake.map_or_else(Field::default, |it| workload(view, it)),
            same_name: derived(namesake.map(|it| has_name(&it))),
            unmet: list(unmet.iter().map(|term| at(term.describe(), term.node))),
            offered: list(offered.map(|(key, value)| at(format!("{key}={}", value.text().unwrap_or_default()), value))),
            clients: list(clients.into_iter().map(Field::derived)),
        };
        sink.push_at(service, service.root, service.name_node().span(), fact);
    }
}

pub fn service_ports<'s>(view: &'s View<'s>, sink: &mut Sink<'s, '_>) {
    let protocol = |port: Node<'s>| port.get("protocol").known().unwrap_or("TCP");
    for service in view.of_kind("Service") {
        let pods = view.pods_behind(service);
        let Some(first) = pods.first() else { continue };
        let all: Vec<_> = pods.iter().take(16).flat_map(|pod| containers(pod)).collect();
        let mut declared: Vec<_> = all.iter().flat_map(|it| it.spec.get("ports").items()).collect();
        declared.sort_by_key(|port| (port.get("containerPort").text(), protocol(*port)));
        declared.dedup_by_key(|port| (port.get("containerPort").text(), protocol(*port), port.get("name").text()));
        let probed = |is_ready: bool| {
            let fitting = all.iter().filter(move |it| !is_ready || it.status.get("ready").is_true());
            fitting.flat_map(|it| other_probes(*it, "").into_iter().filter_map(|probe| port_of(*it, probe)))
        };
        let is_target = |port: Node, target: Node| {
            [port.get("containerPort"), port.get("name")].iter().any(|it| it.exists() && it.text() == target.text())
        };
        let ports = service.spec().get("ports");
        for (port, target) in
            ports.items().map(|port| (port, port.get("targetPort"))).filter(|(_, target)| target.is_set())
        {
            let reached: Vec<_> = declared.iter().copied().filter(|it| is_target(*it, target)).collect();
            let number = target.text().unwrap_or_default();
            let is_known = !reached.is_empty()
                || probed(false).any(|it| it == number)
                || all.iter().any(|it| mentions(*it, number));
            let is_unnamed = target.number().is_none() && declared.iter().all(|it| !it.get("name").exists());
            let rivals = view
                .in_namespace("Service", service.namespace)
                .iter()
                .take(MOST_COMPARED)
                .filter(|it| !is_known && Selector::from_labels(it.spec().get("selector")).matches(first.labels()));
            let targets: Vec<_> = rivals
                .filter(|it| !it.spec().get("selector").is_empty())
                .flat_map(|it| it.spec().get("ports").items())
                .map(|it| it.get("targetPort"))
                .collect();
            let spare: Vec<_> = declared
                .iter()
                .filter(|it| !is_known && !targets.iter().any(|target| is_target(**it, *target)))
                .map(|it| it.get("containerPort"))
                .collect();
            let has_twin = ports
                .items()
                .any(|it| it.get("port").text() == port.get("port").text() && protocol(it) != protocol(port));
            let other =
                reached.first().filter(|_| !has_twin && reached.iter().all(|it| protocol(*it) != protocol(port)));
            let fact = ServicePort {
                port: text(port.get("port")),
                target: text(target),
                protocol: at(protocol(port), port.get("protocol")),
                backend: workload(view, first),
                declared: list(declared.iter().map(|it| text(it.get("containerPort")))),
                target_known: derived((!is_unnamed).then_some(is_known)),
                declared_protocol: other.map_or_else(Field::default, |it| at(protocol(*it), it.get("containerPort"))),
                spare_answers: Field::derived(spare.iter().any(|it| probed(true).any(|port| Some(port) == it.text()))),
                spare: list(spare.into_iter().map(text)),
                siblings: Field::derived(ports.items().len() - 1),
            };
            sink.push(service, port, fact);
        }
    }
}

pub fn client_addresses<'s>(view: &'s View<'s>, sink: &mut Sink<'s, '_>) {
    for pod in view.of_kind("Pod").iter().filter(|pod| pod.root.at("status.phase").text() != Some("Succeeded")) {
        for address in addresses(pod) {
            let Some(found) = view.exists("Service", address.namespace, address.service) else { continue };
            let spec = view.find("Service", address.namespace, address.service).map(|service| service.spec());
            let ports = || spec.into_iter().flat_map(|spec| spec.get("ports").items()).map(|port| port.get("port"));
            let is_headless = spec.is_some_and(|spec| spec.get("clusterIP").text() == Some("None"));
            let port_found = address
                .port
                .filter(|_| ports().count() > 0 && !is_headless)
                .map(|port| ports().any(|it| it.text() == Some(port)));
            let is_doubtful = !found || port_found == Some(false);
            let lines = if is_doubtful { logged_lines(view, pod, None) } else { Vec::new() };
            let fact = ClientAddress {
                container: name(address.container),
                variable: at(address.variable, address.value),
                host: at(address.service, address.value),
                port: maybe(address.port, address.value),
                found: Field::derived(found),
                ports: list(ports().map(text)),
                port_found: derived(port_found),
                nearest: (!found)
                    .then(|| nearest(view, &address))
                    .flatten()
                    .map_or_else(Field::default, |it| at(it.name, it.name_node())),
                logged: lines
                    .into_iter()
                    .find(|(line, _)| line.contains(address.service))
                    .map_or_else(Field::default, |(line, span)| Field::new(line, span)),
            };
            sink.push(pod, address.value, fact);
        }
    }
}

fn workload<'s>(view: &View<'s>, object: Live<'s>) -> Field {
    at(view.workload_name(object), object.name_node())
}

fn nearest<'s>(view: &'s View<'s>, address: &Address<'s>) -> Option<Live<'s>> {
    let letters = |name: &str| name.to_ascii_lowercase().replace(['-', '_'], "");
    let services = || view.in_namespace("Service", address.namespace).iter().take(MOST_COMPARED).copied();
    let stem = letters(address.variable.rsplit_once('_').map_or(address.variable, |(stem, _)| stem));
    let by_host = services().filter(|it| is_nearly(address.service, it.name)).max_by_key(|it| it.name.len());
    by_host.or_else(|| services().find(|it| letters(it.name) == stem))
}

/// A slip of a letter or two, or a word too many or too few.
fn is_nearly(written: &str, real: &str) -> bool {
    const LONGEST_NAME: usize = 63;
    let extends = |long: &str, short: &str| long.strip_prefix(short).is_some_and(|rest| rest.starts_with('-'));
    let is_slip = || strsim::damerau_levenshtein(written, real) <= (real.len() / 5).min(2);
    extends(written, real) || extends(real, written) || written.len().max(real.len()) <= LONGEST_NAME && is_slip()
}
