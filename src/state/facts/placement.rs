//! A pod without a node, held against each node in the scheduler's own order.

use super::sink::Sink;
use crate::fact::{Field, Type, kind};
use crate::manifest::fields::{at, derived, list, maybe, text};
use crate::manifest::yaml::Node;
use crate::manifest::{Selector, Term};
use crate::state::pod::{containers, is_scheduled};
use crate::state::view::{Live, View};

/// Kubernetes puts these on a node for its condition, and takes them off again.
const CONDITION_TAINT: &str = "node.kubernetes.io/";
/// The pods of one workload differ only in name, so this many stand for the rest.
const MOST_OF_WORKLOAD: usize = 3;

kind!(NodeFit, "node-fit", "A pod that has no node, compared with the nodes. Paths start at the pod's root.", {
    verdict: Text "the scheduler's latest reasons, without its remarks on preemption",
    nodes: Number "how many nodes are at hand, with their labels",
    selector: List "the terms of its `nodeSelector`",
    unmet_selector: List "those that no node meets",
    affinity: List "the terms of its required node affinity",
    matching: Number "how many nodes meet both",
    unready: List "those of them that are not ready",
    cordoned: List "those of the rest that are cordoned",
    tainted: List "those of the rest with a taint that it does not tolerate",
    taint: Text "one such taint, or else one that the scheduler names; those of the control plane and of a cordon come last",
    open: Number "how many nodes are left",
    scarce: List "the resources that the scheduler found too little of, or that no open node has enough of",
    request: Text "its largest request for the first of those",
    largest: Text "the most of that resource that an open node has",
    oversized: Bool "whether it asks for more than that",
    anti_affinity: Text "the topology key of its required pod anti-affinity",
    sound_peers: Number "how many other pods of its workload are sound",
});

pub fn node_fits<'s>(view: &'s View<'s>, sink: &mut Sink<'s, '_>) {
    let mut seen = rustc_hash::FxHashMap::default();
    let nodes: Vec<_> = view.of_kind("Node").iter().copied().filter(|node| !node.labels().is_empty()).collect();
    for pod in view.objects().filter(|it| it.is("Pod") && is_scheduled(it) != Some(true)) {
        let mut verdicts = view
            .complaints(pod)
            .into_iter()
            .filter(|it| matches!(it.reason.text(), Some("FailedScheduling" | "Unschedulable")));
        let verdict = verdicts.next().map(|it| it.message);
        let alike = seen.entry((pod.namespace, view.owner(pod).name)).and_modify(|count| *count += 1).or_insert(1);
        if (verdict.is_some() || is_scheduled(pod) == Some(false)) && *alike <= MOST_OF_WORKLOAD {
            let span = verdict.unwrap_or(pod.root.at("status.phase")).span();
            sink.push_at(pod, pod.root, span, fit(view, pod, &nodes, verdict));
        }
    }
}

fn fit<'s>(view: &'s View<'s>, pod: Live<'s>, nodes: &[Live<'s>], verdict: Option<Node<'s>>) -> NodeFit {
    // The scheduler counts the nodes, and some of them prove nothing of all.
    let counted =
        verdict.and_then(Node::text).and_then(|text| text.strip_prefix("0/")?.split(' ').next()?.parse::<usize>().ok());
    let nodes = if counted.is_some_and(|counted| counted > nodes.len()) { &[] } else { nodes };
    let selector = Selector::from_labels(pod.spec().get("nodeSelector"));
    let required = |kind| pod.spec().get("affinity").get(kind).get("requiredDuringSchedulingIgnoredDuringExecution");
    let choices: Vec<_> = required("nodeAffinity").get("nodeSelectorTerms").items().map(Selector::new).collect();
    let is_matching = |node: &Live| {
        selector.matches(node.labels()) && (choices.is_empty() || choices.iter().any(|it| it.matches(node.labels())))
    };
    let matching: Vec<_> = nodes.iter().copied().filter(is_matching).collect();
    let (unready, rest): (Vec<Live>, Vec<_>) = matching.iter().partition(|node| view.is_sound(node) == Some(false));
    let (cordoned, rest): (Vec<_>, Vec<_>) =
        rest.into_iter().partition(|node| node.spec().get("unschedulable").is_true());
    let (tainted, open): (Vec<_>, Vec<_>) = rest.into_iter().partition(|node| untolerated(pod, node).is_some());
    let reasons = verdict
        .and_then(Node::text)
        .map(|text| text.split(" preemption:").next().unwrap_or(text).trim_end_matches(['.', ' ']));
    let scarce = scarce(pod, &open, reasons.unwrap_or_default());
    let request = scarce.first().and_then(|resource| {
        requests(pod, resource).max_by(|a, b| a.amount().unwrap_or(0.0).total_cmp(&b.amount().unwrap_or(0.0)))
    });
    let largest = scarce.first().and_then(|resource| largest(&open, resource));
    let terms = |terms: &mut dyn Iterator<Item = &Term>| list(terms.map(|term| at(term.describe(), term.node)));
    let names = |nodes: &[Live]| list(nodes.iter().map(|node| at(node.name, node.name_node())));
    let is_unmet =
        |term: &&Term| !nodes.is_empty() && !nodes.iter().any(|node| term.accepts(node.labels().get(term.key).text()));
    NodeFit {
        verdict: verdict.map_or_else(Field::default, |node| maybe(reasons, node)),
        nodes: Field::derived(nodes.len()),
        selector: terms(&mut selector.terms.iter()),
        unmet_selector: terms(&mut selector.terms.iter().filter(is_unmet)),
        affinity: terms(&mut choices.iter().flat_map(|choice| &choice.terms)),
        matching: derived((!nodes.is_empty()).then_some(matching.len())),
        unready: names(&unready),
        cordoned: list(cordoned.iter().map(|node| at(node.name, node.spec().get("unschedulable")))),
        tainted: names(&tainted),
        taint: taint(pod, &tainted, reasons.unwrap_or_default()),
        open: derived((!nodes.is_empty()).then_some(open.len())),
        oversized: derived(
            scarce.first().zip(largest.and_then(Node::amount)).map(|(resource, most)| requested(pod, resource) > most),
        ),
        scarce: list(scarce.into_iter().map(Field::derived)),
        request: request.map_or_else(Field::default, text),
        largest: largest.map_or_else(Field::default, text),
        anti_affinity: required("podAntiAffinity")
            .items()
            .next()
            .map_or_else(Field::default, |it| text(it.get("topologyKey"))),
        sound_peers: Field::derived(view.pods_of(pod).iter().filter(|peer| view.is_sound(peer) == Some(true)).count()),
    }
}

fn untolerated<'s>(pod: Live<'s>, node: Live<'s>) -> Option<Node<'s>> {
    let tolerates = |toleration: Node, taint: Node| {
        let fits = |key| toleration.get(key).known().is_none_or(|own| Some(own) == taint.get(key).text());
        let has_value = toleration.get("operator").text() == Some("Exists")
            || toleration.get("value").known() == taint.get("value").known();
        fits("key") && fits("effect") && has_value
    };
    let mut taints = node.spec().get("taints").items().filter(|it| it.get("effect").text() != Some("PreferNoSchedule"));
    taints.find(|taint| !pod.spec().get("tolerations").items().any(|toleration| tolerates(toleration, *taint)))
}

/// That of the control plane is meant to keep pods off, so any other tells more.
fn taint<'s>(pod: Live<'s>, tainted: &[Live<'s>], reasons: &str) -> Field {
    let is_usual = |taint: &str| {
        taint.starts_with("node-role.") || taint.starts_with(CONDITION_TAINT) && taint.contains("unschedulable")
    };
    let written = |taint: Node| {
        [taint.get("key"), taint.get("value")].iter().filter_map(|it| it.known()).collect::<Vec<_>>().join("=")
    };
    let seen = tainted
        .iter()
        .filter_map(|node| untolerated(pod, node))
        .map(|taint| (written(taint), Some(taint.get("key").span())));
    let named = reasons.split("taint {").skip(1).filter_map(|rest| rest.split('}').next());
    let named = named.map(|taint| (taint.trim_end_matches([':', ' ']).replace(": ", "="), None));
    let best = seen.chain(named).min_by_key(|(taint, _)| is_usual(taint));
    best.map_or_else(Field::default, |(taint, span)| Field { value: Some(taint.into()), span })
}

fn scarce<'s>(pod: Live<'s>, open: &[Live<'s>], reasons: &'s str) -> Vec<&'s str> {
    let named = reasons.split("Insufficient ").skip(1).filter_map(|rest| rest.split([',', ' ']).next());
    let named: Vec<_> = named.map(|resource| resource.trim_end_matches('.')).collect();
    let is_short = |resource: &&str| {
        largest(open, resource).and_then(Node::amount).is_some_and(|most| requested(pod, resource) > most)
    };
    let short: Vec<_> =
        if named.is_empty() { &["cpu", "memory"][..] } else { &named }.iter().copied().filter(is_short).collect();
    // Freeing room cannot help with those, so they alone matter.
    if short.is_empty() { named } else { short }
}

fn requests<'s>(pod: Live<'s>, resource: &str) -> impl Iterator<Item = Node<'s>> {
    containers(pod)
        .into_iter()
        .filter(|it| !it.is_init)
        .map(|it| it.spec.at("resources.requests").get(resource))
        .filter(|it| it.is_set())
}

fn requested(pod: Live, resource: &str) -> f64 {
    requests(pod, resource).filter_map(Node::amount).sum()
}

fn largest<'s>(nodes: &[Live<'s>], resource: &str) -> Option<Node<'s>> {
    let offers = nodes
        .iter()
        .map(|node| node.root.at("status.allocatable").get(resource))
        .filter_map(|it| Some((it.amount()?, it)));
    offers.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, node)| node)
}
