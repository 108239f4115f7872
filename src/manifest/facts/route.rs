//! Facts about the ports that Ingresses and routes send traffic to.

use super::{Sink, derived, list, text};
use crate::fact::{Field, Type, kind};
use crate::manifest::object::Object;
use crate::manifest::set::ObjectSet;
use crate::manifest::uses::{backends, is_openshift_route};
use crate::manifest::yaml::Node;

kind!(RoutePort, "route-port", "The port of a backend of an Ingress or a route, whose Service is among the inputs. Paths start at that port.", {
    service: Text "the name of the Service",
    port: Text "the number or the name",
    found: Bool "whether the Service has it; no value if that cannot be told",
    is_target: Bool "whether it is a `targetPort` of the Service",
    ports: List "the numbers and names of the Service's ports; for an OpenShift Route, the numbers are those of the pods",
    of_pods: Bool "whether a number must be the port of the pods, as in an OpenShift Route",
});

pub fn route_ports<'s>(set: &'s ObjectSet<'s>, sink: &mut Sink<'s, '_>) {
    for object in set.whole_objects() {
        for (name, port) in backends(object) {
            let services = name.known().map(|name| set.find("Service", name, set.place(object))).unwrap_or_default();
            let ([service], Some(wanted)) = (&services[..], port.known()) else { continue };
            let under = |keys: &'static [&str]| -> Vec<Node<'s>> {
                let items = service.spec().get("ports").items();
                items.flat_map(|item| keys.iter().map(move |key| item.get(key))).filter(|it| it.is_set()).collect()
            };
            let of_pods = is_openshift_route(object);
            let ports = if of_pods { endpoint_ports(service) } else { under(&["port", "name"]) };
            let is_open = service.spec().get("type").text() == Some("ExternalName")
                || ports.iter().any(|it| it.is_placeholder())
                || set.may_change(service, "port")
                || set.may_change(object, "port")
                || of_pods && wanted.parse::<u16>().is_ok() && !shows_endpoint_numbers(service);
            let fact = RoutePort {
                service: text(name),
                port: text(port),
                found: derived((!is_open).then(|| ports.iter().any(|it| it.text() == Some(wanted)))),
                is_target: Field::derived(under(&["targetPort"]).iter().any(|it| it.text() == Some(wanted))),
                ports: list(ports.into_iter().map(text)),
                of_pods: Field::derived(of_pods),
            };
            sink.push(object, port, fact);
        }
    }
}

/// An endpoint has the number of the pods' port, and the name of the Service's.
fn endpoint_ports<'s>(service: &Object<'s>) -> Vec<Node<'s>> {
    let each = service.spec().get("ports").items().flat_map(|item| {
        let number = Some(item.get("targetPort").or(item.get("port"))).filter(|it| it.number().is_some());
        number.into_iter().chain([item.get("name")])
    });
    each.filter(|it| it.is_set()).collect()
}

/// Only the pods tell the number behind a name, and a Service without a selector has endpoints of another's making.
fn shows_endpoint_numbers(service: &Object<'_>) -> bool {
    let mut targets = service.spec().get("ports").items().map(|item| item.get("targetPort").or(item.get("port")));
    !service.spec().get("selector").is_empty() && targets.all(|target| target.number().is_some())
}
