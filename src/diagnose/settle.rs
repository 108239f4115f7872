//! Holds each finding from a log against its cluster's state and clock: has it ended, and did it matter?

use jiff::{SignedDuration, Timestamp};
use rustc_hash::FxHashMap;

use crate::cluster::{Census, EntityName, NODE, Name, ObjectName, POD, RoleScope};
use crate::fact::format_duration;
use crate::finding::{ClusterSummary, Episode, Finding, Report, Severity, Source, Status};
use crate::rule::{Rule, RuleSet};

/// How long before a start the trouble of the stop may begin, and how long after it things take to find each other.
const STOPPING: SignedDuration = SignedDuration::from_mins(10);
const STARTING: SignedDuration = SignedDuration::from_mins(6);
/// Collecting takes a while, so an error this recent may have come after the state was read.
const COLLECTING: SignedDuration = SignedDuration::from_mins(2);

/// What ended longer ago than this says nothing of the cluster as it is.
const HISTORY: SignedDuration = SignedDuration::from_hours(24);

struct Case<'a> {
    finding: &'a Finding,
    rule: &'a Rule,
    source: &'a Source,
    census: &'a Census,
    now: Option<Timestamp>,
    starts: &'a [Timestamp],
    /// The latest start of a pod that needs a ready node.
    networked: Option<Timestamp>,
    rules: &'a RuleSet,
}

pub fn settle(report: &mut Report, rules: &RuleSet) {
    let mut sources = FxHashMap::<&str, Vec<&Source>>::default();
    report.sources.iter().for_each(|source| sources.entry(&source.cluster).or_default().push(source));
    let sources_of = |cluster: &ClusterSummary| sources.get(cluster.name.as_str()).into_iter().flatten();
    let starts = |cluster: &ClusterSummary| {
        // Without state, only the first lines of the system's own containers show its starts.
        let own = sources_of(cluster).filter(|_| cluster.census.starts.is_empty());
        let system = own.filter(|it| {
            it.placement.pod.is_some()
                && it.placement.program.as_ref().is_some_and(|name| rules.vocabulary.roles_of(name).next().is_some())
        });
        let mut starts: Vec<_> =
            system.filter_map(|it| it.start).chain(cluster.census.starts.iter().copied()).collect();
        starts.sort_unstable();
        starts
    };
    let networked = |cluster: &ClusterSummary| {
        let needs_network =
            |name: &Name| rules.vocabulary.roles_of(name).any(|role| rules.vocabulary.roles[role].1.needs_pod_network);
        let own = sources_of(cluster).filter(|it| it.placement.program.as_ref().is_some_and(needs_network));
        own.filter_map(|it| it.start).max()
    };
    let clusters: FxHashMap<_, _> =
        report.clusters.iter().map(|it| (it.name.as_str(), (it, starts(it), networked(it)))).collect();
    for finding in &mut report.findings {
        let source = finding.source.map(|source| &report.sources[source]);
        let cluster = clusters.get(source.map_or(&finding.folder, |source| &source.cluster).as_str());
        let Some(((cluster, starts, networked), rule)) =
            cluster.zip(rules.get(&finding.rule)).filter(|_| !finding.is_about_config())
        else {
            continue;
        };
        let claims = finding.claims_mut();
        (claims.is_recorded, claims.recorded_at) = (true, cluster.taken.map(Timestamp::as_microsecond));
        let Some(source) = source.filter(|it| !it.placement.is_outside && !it.placement.is_reported) else { continue };
        let case = Case {
            finding,
            rule,
            source,
            census: &cluster.census,
            now: cluster.taken,
            starts,
            networked: *networked,
            rules,
        };
        let Some((status, reason)) = case.ending() else { continue };
        let most = if case.is_passing() { Severity::Note } else { Severity::Warning };
        finding.severity = finding.severity.min(most.max(rule.keeps));
        if finding.status > Some(status) {
            (finding.status, finding.status_reason) = (Some(status), Some(reason.into()));
        }
    }
}

impl Case<'_> {
    /// None while it may well go on.
    fn ending(&self) -> Option<(Status, String)> {
        let (own, recovered) = (self.source.placement.pod.as_ref(), |reason: String| Some((Status::Recovered, reason)));
        let pods: Vec<_> = self.pods().collect();
        if let Some(pod) = pods.first().filter(|_| pods.iter().all(|pod| self.is_well(pod))) {
            return recovered(format!(
                "pod {} is {}",
                pod.name,
                if self.census.is_gone(pod) { "gone" } else { "sound in the recorded state" }
            ));
        }
        let is_troubled = |pod: &ObjectName| self.census.pod(pod).is_some_and(|it| it.is_sound == Some(false));
        if pods.iter().any(|pod| is_troubled(pod)) || own.is_some_and(is_troubled) {
            // This only caps the severity. The finding has ended already, and keeps its own reason.
            return (self.finding.status != Some(Status::Ongoing))
                .then(|| (Status::Stopped, String::new()))
                .filter(|_| pods.is_empty());
        }
        if let Some(pod) =
            own.filter(|pod| self.census.is_gone(pod) && self.idle().is_some_and(|idle| idle > COLLECTING))
        {
            return recovered(format!("pod {} is gone", pod.name));
        }
        if let Some(reason) = self.disproof() {
            return recovered(reason);
        }
        if self.source.placement.is_past_run {
            return recovered("another run has followed this one".to_owned());
        }
        if self.source.placement.is_collectors && self.census.has_api_answered {
            return Some((Status::Stopped, "it is an error of the bundle's collector".to_owned()));
        }
        let quiet = SignedDuration::from_micros(self.rule.log().map_or(0, |body| body.quiet));
        match self.idle() {
            Some(idle) if idle > quiet.max(COLLECTING) || self.finding.status != Some(Status::Ongoing) => Some((
                Status::Stopped,
                format!("last seen {} before the recording", format_duration(idle.as_micros() as i64)),
            )),
            _ if own.is_some_and(|pod| self.is_well(pod)) && self.is_near_start() => {
                Some((Status::Stopped, "it came with a start, and the pod is sound in the recorded state".to_owned()))
            }
            _ => None,
        }
    }

    /// What the state shows that the finding would rule out.
    fn disproof(&self) -> Option<String> {
        let vocabulary = &self.rules.vocabulary;
        let is_down = self.finding.claims.is_down(vocabulary);
        let is_ready = |node: Option<&str>| match node {
            _ if self.census.nodes.is_empty() => {
                self.finding.episodes.last().is_some_and(|last| Some(last.end) <= self.networked)
            }
            // That the others are Ready says nothing of a machine that never joined.
            Some(node) => self.census.is_node_ready(node) == Some(true),
            None => self.census.nodes.values().all(|is_ready| *is_ready),
        };
        let own_pod = self.source.placement.pod.as_ref().filter(|pod| self.is_well(pod));
        let is_stale = self.idle().map_or(own_pod.is_some(), |idle| idle > COLLECTING / 8);
        self.finding.claims.about.iter().find_map(|name| match name {
            EntityName::Writer if is_down => Some(format!("pod {} is sound in the recorded state", own_pod?.name)),
            EntityName::WritersNode if is_down && is_ready(self.source.node.as_deref()) => {
                Some("the node is Ready".to_owned())
            }
            EntityName::Object(node) if node.kind == NODE && is_down && is_ready(Some(&node.name)) => {
                Some("the node is Ready".to_owned())
            }
            EntityName::Role(role, _) if is_stale => match &vocabulary.roles[*role].1 {
                role if role.carries_pods && is_down && is_ready(self.source.node.as_deref()) => {
                    Some("the node is Ready".to_owned())
                }
                role if role.scope != RoleScope::Node && self.census.has_api_answered && self.is_passing() => {
                    Some("the API server has answered since".to_owned())
                }
                _ => None,
            },
            _ => None,
        })
    }

    /// Whether it belongs to a start, a stop or a rollout, or to the distant past.
    fn is_passing(&self) -> bool {
        let own = self.source.placement.pod.as_ref();
        self.source.placement.is_past_run
            || own.is_some_and(|pod| self.census.is_gone(pod))
            || self.pods().next().is_some()
            || self.is_near_start()
            || self.idle().is_none_or(|idle| idle > HISTORY)
    }

    fn is_near_start(&self) -> bool {
        let own = self.source.placement.pod.as_ref().and_then(|pod| self.census.pod(pod)).and_then(|it| it.ready_since);
        let is_near =
            |time: Timestamp, start: &Timestamp| (-STOPPING..=STARTING).contains(&time.duration_since(*start));
        let is_at_start = |time: Timestamp| {
            let next = self.starts.partition_point(|start| time.duration_since(*start) > STARTING);
            self.starts.get(next).into_iter().chain(&own).any(|start| is_near(time, start))
        };
        // A start ends the trouble that came before it, however long that had lasted.
        let fits = |episode: &Episode| {
            is_at_start(episode.end) || self.starts.first().into_iter().chain(&own).any(|start| episode.end < *start)
        };
        !self.finding.episodes.is_empty() && self.finding.episodes.iter().all(fits)
    }

    fn pods(&self) -> impl Iterator<Item = &ObjectName> {
        self.finding.claims.about.iter().filter_map(EntityName::object).filter(|object| object.kind == POD)
    }

    fn is_well(&self, pod: &ObjectName) -> bool {
        self.census.is_gone(pod) || self.census.pod(pod).is_some_and(|it| it.is_sound == Some(true))
    }

    fn idle(&self) -> Option<SignedDuration> {
        Some(self.now?.duration_since(self.finding.episodes.last()?.end).max(SignedDuration::ZERO))
    }
}
