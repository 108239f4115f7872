//! Each probe, beside what its container listens on and what the kubelet saw.

use super::container::last_run;
use super::object::times;
use super::sink::{Sink, duration, name, number};
use crate::fact::{Field, SECOND, Type, Value, kind};
use crate::manifest::fields::{at, derived, list, maybe, text};
use crate::manifest::yaml::Node;
use crate::state::complaint::container_of;
use crate::state::pod::{Container, containers};
use crate::state::view::{Live, View};

const PROBES: [(&str, &str, &str); 3] = [
    ("liveness", "livenessProbe", "Liveness probe"),
    ("readiness", "readinessProbe", "Readiness probe"),
    ("startup", "startupProbe", "Startup probe"),
];
const HANDLERS: [(&str, &str); 4] = [("httpGet", "HTTP"), ("tcpSocket", "TCP"), ("grpc", "gRPC"), ("exec", "exec")];

kind!(ProbeState, "probe-state", "A probe of a container. Paths start at the probe.", {
    container: Text "the container's name",
    probe: Text "`liveness`, `readiness` or `startup`",
    handler: Text "`HTTP`, `HTTPS`, `TCP`, `gRPC` or `exec`",
    other_handler: Text "that of another probe of the same port, if it differs",
    port: Text "its port; a name gives way to its number",
    path: Text "the path that it asks for",
    ports: List "the ports that the container declares, and those of its other probes",
    port_known: Bool "whether its port is among those, or in the container's arguments or environment",
    delay: Duration "its `initialDelaySeconds`",
    patience: Duration "how long after the start it gives up on a container that never answers",
    has_startup_probe: Bool "whether the container has a startup probe",
    failure: Text "the message of its latest failure",
    failures: Number "how many failures the Events count",
    since_failure: Duration "how long ago the latest was",
    killed: Bool "whether an Event says that the container was restarted for failing it",
    ready: Bool "whether the container is ready",
    state: Text "`waiting`, `running` or `terminated`",
    restarts: Number "how often the container has been restarted",
    exit_code: Number "the code of its latest exit",
    exit_reason: Text "the reason for that exit",
    since_exit: Duration "how long ago that was",
    ran: Duration "how long that run lasted",
    running_for: Duration "how long it has been running now",
    node: Text "its pod's node",
});

pub fn probes<'s>(view: &'s View<'s>, sink: &mut Sink<'s, '_>) {
    for pod in view.of_kind("Pod") {
        let all = containers(pod);
        for (container, (kind, key, title)) in all.iter().flat_map(|container| PROBES.map(|probe| (*container, probe)))
        {
            let probe = container.spec.get(key);
            let Some((handler, action)) = handler(probe) else { continue };
            let (port, exit) = (port_of(container, probe), container.exit());
            let rivals = all.iter().filter(|it| it.spec.get(key).is_set()).count() - 1;
            let is_own = |event: &Live| {
                let message = event.root.get("message").text().unwrap_or_default();
                let is_named = container_of(event).map(|name| Some(name) == container.name().text());
                let has_port = || port.is_some_and(|port| names_port(message, port));
                let is_suspect = || !container.status.get("ready").is_true() || container.restarts() > 0.0;
                message.starts_with(title) && is_named.unwrap_or_else(|| rivals == 0 || has_port() || is_suspect())
            };
            let failures: Vec<_> = view.events(pod).iter().copied().filter(is_own).collect();
            let verdict = format!("{} failed {kind} probe", container.name().text().unwrap_or_default());
            let is_kill =
                |event: &Live| event.root.get("message").text().is_some_and(|message| message.contains(&verdict));
            let setting = |key, default| probe.get(key).number().unwrap_or(default);
            let seconds = |seconds: f64, node| at(Value::Duration((seconds * SECOND as f64) as i64), node);
            let (delay, others) = (setting("initialDelaySeconds", 0.0), other_probes(container, key));
            let ports = known_ports(container, &others);
            let namesake = others
                .iter()
                .filter(|it| port_of(container, **it) == port)
                .filter_map(|it| self::handler(*it))
                .find(|it| it.0 != handler);
            let fact = ProbeState {
                container: name(container.name()),
                probe: at(kind, probe),
                handler: at(handler, action),
                other_handler: namesake.map_or_else(Field::default, |(handler, action)| at(handler, action)),
                port: maybe(port, action.get("port")),
                path: text(action.get("path")),
                port_known: derived(port.map(|port| ports.iter().any(|it| it.0 == port) || mentions(container, port))),
                ports: list(ports.into_iter().map(|(port, node)| at(port, node))),
                delay: seconds(delay, probe.get("initialDelaySeconds")),
                patience: seconds(delay + setting("periodSeconds", 10.0) * setting("failureThreshold", 3.0), probe),
                has_startup_probe: Field::derived(container.spec.get("startupProbe").is_set()),
                failure: failures.first().map_or_else(Field::default, |event| text(event.root.get("message"))),
                failures: Field::derived(failures.iter().map(|event| times(event)).sum::<f64>()),
                since_failure: duration(failures.first().and_then(|event| view.last_seen(event))),
                killed: Field::derived(view.events(pod).iter().any(is_kill)),
                ready: container.status.get("ready").field(Type::Bool),
                state: derived(container.state().map(|(state, _)| state)),
                restarts: number(container.status.get("restartCount")),
                exit_code: number(exit.get("exitCode")),
                exit_reason: text(exit.get("reason")),
                since_exit: duration(view.since(exit.get("finishedAt"))),
                ran: duration(last_run(container)),
                running_for: duration(view.since(container.status.at("state.running.startedAt"))),
                node: name(pod.spec().get("nodeName")),
            };
            sink.push(pod, probe, fact);
        }
    }
}

fn names_port(message: &str, port: &str) -> bool {
    message.split(':').skip(1).any(|rest| rest.split(|it: char| !it.is_ascii_digit()).next() == Some(port))
}

fn handler(probe: Node<'_>) -> Option<(&'static str, Node<'_>)> {
    let (key, name) = HANDLERS.into_iter().find(|(key, _)| probe.get(key).exists())?;
    Some((if probe.get(key).get("scheme").text() == Some("HTTPS") { "HTTPS" } else { name }, probe.get(key)))
}

/// None for a name that no port has, since a description may leave the names out.
pub fn port_of<'s>(container: Container<'s>, probe: Node<'s>) -> Option<&'s str> {
    let port = handler(probe)?.1.get("port");
    let named = || container.spec.get("ports").items().find(|it| it.get("name").text() == port.text());
    if port.number().is_some() { port.text() } else { named()?.get("containerPort").text() }
}

pub fn other_probes<'s>(container: Container<'s>, own: &str) -> Vec<Node<'s>> {
    PROBES
        .iter()
        .filter(|probe| probe.1 != own)
        .map(|probe| container.spec.get(probe.1))
        .filter(|it| it.is_set())
        .collect()
}

fn known_ports<'s>(container: Container<'s>, probes: &[Node<'s>]) -> Vec<(&'s str, Node<'s>)> {
    let declared =
        container.spec.get("ports").items().map(|it| it.get("containerPort")).filter_map(|it| Some((it.text()?, it)));
    let probed = probes.iter().filter_map(|probe| Some((port_of(container, *probe)?, handler(*probe)?.1.get("port"))));
    let mut ports: Vec<_> = declared.chain(probed).collect();
    ports.sort_by_key(|(port, _)| *port);
    ports.dedup_by_key(|(port, _)| *port);
    ports
}

/// Whether the container is told to listen on the port, as in `--port=80` or `0.0.0.0:80`, and not to call it elsewhere.
pub fn mentions(container: Container, port: &str) -> bool {
    let values = container.spec.get("env").items().filter_map(|it| it.get("value").text());
    let mut words = container
        .spec
        .get("command")
        .texts()
        .chain(container.spec.get("args").texts())
        .chain(values)
        .flat_map(str::split_whitespace);
    words.any(|word| {
        let host = word.rsplit('=').next().and_then(|value| value.strip_suffix(port));
        host.is_some_and(|host| {
            host.is_empty() || host.ends_with(':') && !host.trim_end_matches(':').ends_with(char::is_alphabetic)
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_port_is_not_the_start_of_a_longer_one() {
        let message = "Readiness probe failed: dial tcp 192.0.2.7:8080: connect: connection refused";
        assert_eq!(["8080", "80"].map(|port| names_port(message, port)), [true, false]);
    }
}
