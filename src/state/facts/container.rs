//! Facts about pods, their containers, and what those last wrote.

use super::sink::{Sink, duration, name, number};
use crate::fact::{Field, Micros, Span, Type, kind};
use crate::manifest::fields::{derived, list, maybe, text};
use crate::manifest::yaml::Node;
use crate::state::pod::{Container, condition, containers, is_scheduled};
use crate::state::sighting::Form;
use crate::state::time;
use crate::state::view::{Live, View};

/// How many lines from the end of a log give facts.
const LAST_LINES: usize = 40;

/// What stands in a log's file without being of the log.
const COLLECTORS_LINES: [&str; 4] =
    ["==== ", "Request log error", "unable to retrieve container logs", "Error from server (BadRequest)"];

kind!(PodState, "pod-state", "A pod. Paths start at its root.", {
    phase: Text "`Pending`, `Running`, `Succeeded`, `Failed` or `Unknown`",
    reason: Text "the reason for that phase, such as `Evicted`",
    message: Text "the message that goes with it",
    waiting: Text "the reason for which its first waiting container waits",
    scheduled: Bool "whether it has a node",
    considered: Bool "whether a scheduler has left a condition or an Event on it; a table does not show that",
    scheduler: Text "its `schedulerName`",
    node: Text "that node",
    deleting: Bool "whether its deletion has been asked for",
    events: Number "how many of its Events are at hand",
    sound_peers: Number "how many other pods of its workload are sound",
});

kind!(ContainerState, "container-state", "A container of a pod. Paths start at its spec.", {
    container: Text "its name; a table gives none",
    slot: Number "its place in the pod, which tells it from the others even without a name",
    init: Bool "whether it is an init container",
    image: Text "its image",
    command: List "the first two words of its `command` and `args`",
    state: Text "`waiting`, `running` or `terminated`",
    reason: Text "the reason for that state",
    message: Text "the message that goes with it",
    ready: Bool "whether it is ready",
    restarts: Number "how often it has been restarted",
    exit_code: Number "the code of its latest exit",
    exit_reason: Text "the reason for that exit, such as `OOMKilled`",
    exit_message: Text "the message that goes with it",
    since_exit: Duration "how long ago that exit was",
    ran: Duration "how long that run lasted",
    memory_limit: Quantity "its limit on memory",
    phase: Text "its pod's phase",
    node: Text "its pod's node",
    deleting: Bool "whether its pod's deletion has been asked for",
});

kind!(LastLine, "last-line", "One of the last lines of a container that has exited or is not ready, the very last first.", {
    container: Text "its name, where the log shows it",
    slot: Number "its place in the pod",
    line: Text "the line, without the time in front",
    from_end: Number "1 for the last line",
});

pub fn pods<'s>(view: &'s View<'s>, sink: &mut Sink<'s, '_>) {
    for pod in view.of_kind("Pod") {
        let status = pod.root.get("status");
        let waiting = containers(pod).into_iter().map(|it| it.status.at("state.waiting.reason")).find(|it| it.is_set());
        let peers =
            view.pods_of(pod).iter().take(256).filter(|peer| peer.id != pod.id && view.is_sound(peer) == Some(true));
        let fact = PodState {
            phase: text(status.get("phase")),
            reason: maybe(status.get("reason").known(), status.get("reason")),
            message: maybe(status.get("message").known(), status.get("message").or(status.get("reason"))),
            waiting: waiting.map_or_else(Field::default, text),
            scheduled: derived(is_scheduled(pod)),
            considered: derived(
                (view.form(pod) > Form::Row)
                    .then(|| condition(pod, "PodScheduled").exists() || !view.events(pod).is_empty()),
            ),
            scheduler: text(pod.spec().get("schedulerName")),
            node: name(pod.spec().get("nodeName")),
            deleting: Field::derived(pod.root.at("metadata.deletionTimestamp").is_set()),
            events: Field::derived(view.events(pod).len()),
            sound_peers: Field::derived(peers.count()),
        };
        sink.push_at(pod, pod.root, pod.name_node().span(), fact);
    }
}

pub fn container_states<'s>(view: &'s View<'s>, sink: &mut Sink<'s, '_>) {
    for pod in view.of_kind("Pod") {
        for (slot, container) in containers(pod).into_iter().enumerate() {
            let (Container { spec, status, is_init }, exit) = (container, container.exit());
            let (state, details) =
                container.state().map_or((None, status.absent()), |(state, details)| (Some(state), details));
            let words = spec.get("command").items().chain(spec.get("args").items());
            let known = |node: Node| if node.known().is_some() { text(node) } else { Field::default() };
            let fact = ContainerState {
                container: name(container.name()),
                slot: Field::derived(slot),
                init: Field::derived(is_init),
                image: known(spec.get("image").or(status.get("image"))),
                command: list(words.take(2).map(text)),
                state: maybe(state, details),
                reason: maybe(details.get("reason").known(), details.get("reason")),
                message: known(details.get("message")),
                ready: status.get("ready").field(Type::Bool),
                restarts: number(status.get("restartCount")),
                exit_code: if exit.get("exitCode").exists() { number(exit.get("exitCode")) } else { Field::default() },
                exit_reason: known(exit.get("reason")),
                exit_message: known(exit.get("message")),
                since_exit: duration(view.since(exit.get("finishedAt").or(exit.get("startedAt")))),
                ran: duration(last_run(container)),
                memory_limit: Some(spec.at("resources.limits.memory"))
                    .filter(|it| it.exists())
                    .map_or_else(Field::default, |it| it.field(Type::Quantity)),
                phase: text(pod.root.at("status.phase")),
                node: name(pod.spec().get("nodeName")),
                deleting: Field::derived(pod.root.at("metadata.deletionTimestamp").is_set()),
            };
            sink.push_at(pod, spec, details.get("reason").or(container.name()).span(), fact);
        }
    }
}

pub fn last_run(container: Container) -> Option<Micros> {
    let instant = |key| time::instant(container.exit().get(key).text()?);
    Some(instant("finishedAt")?.as_microsecond() - instant("startedAt")?.as_microsecond())
}

pub fn last_lines<'s>(view: &'s View<'s>, sink: &mut Sink<'s, '_>) {
    for pod in view.of_kind("Pod") {
        let is_troubled = |it: &Container| it.exit().exists() || !it.status.get("ready").is_true();
        for (slot, container) in containers(pod).into_iter().enumerate().filter(|(_, it)| is_troubled(it)) {
            let message = container.exit().get("message");
            let said =
                message.text().into_iter().flat_map(|text| text.lines().rev()).map(|line| (line, message.span()));
            let lines: Vec<_> = said.chain(logged_lines(view, pod, Some(container))).take(LAST_LINES).collect();
            for (index, (line, span)) in lines.into_iter().enumerate() {
                let fact = LastLine {
                    container: name(container.name()),
                    slot: Field::derived(slot),
                    line: Field::new(line, span),
                    from_end: Field::derived(index + 1),
                };
                sink.push_at(pod, container.spec, span, fact);
            }
        }
    }
}

/// The last first. Of a container, those of the run that exited, if they are at hand.
pub fn logged_lines<'s>(view: &'s View<'s>, pod: Live<'s>, container: Option<Container>) -> Vec<(&'s str, Span)> {
    let name = container.and_then(|it| it.name().text());
    let is_running = container.is_some_and(|it| it.status.at("state.running").exists() && it.exit().exists());
    let own = view.tails.get(&pod.id).into_iter().flatten().filter(|tail| {
        tail.container.as_deref().zip(name).is_none_or(|(own, name)| own == name) && (tail.is_previous || !is_running)
    });
    let Some(tail) = own.max_by_key(|tail| (tail.container.is_some(), tail.is_previous == is_running)) else {
        return Vec::new();
    };
    let whole = view.set.files[0].text.as_str();
    let lines = whole[tail.range.clone()]
        .lines()
        .rev()
        .filter(|line| !COLLECTORS_LINES.iter().any(|start| line.starts_with(start)))
        .map(without_stamp);
    let placed = lines.filter(|line| !line.is_empty()).map(|line| {
        let start = line.as_ptr().addr() - whole.as_ptr().addr();
        (line, view.set.files[0].span(start..start + line.len()))
    });
    placed.collect()
}

/// Leaves out what the runtime, or `--timestamps`, put in front.
fn without_stamp(line: &str) -> &str {
    let line = line.split("==== END logs").next().unwrap_or(line).trim();
    let (first, rest) = line.split_once(' ').unwrap_or((line, &line[line.len()..]));
    if first.len() < 20 || time::instant(first).is_none() {
        return line;
    }
    ["stdout F", "stderr F"].iter().find_map(|mark| rest.strip_prefix(mark)).unwrap_or(rest).trim()
}
