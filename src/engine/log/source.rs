//! One process's stream, as the reducer follows it.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use super::evidence::Evidence;
use super::extract::Fact;
use super::matcher::Reading;
use super::plan::{Lifted, Plan};
use super::residue::Residue;
use super::watch::Watch;
use crate::fact::{Micros, Value};
use crate::finding::{self, Unexplained};
use crate::log::{Clock, Level, Locator};
use crate::rule::{COMPONENT, Role};

/// Further templates of one source are counted as one.
const MOST_TEMPLATES: usize = 1000;
const OTHER_TEMPLATES: &str = "(further kinds of message)";

/// Programs that run the whole control plane in one process, so no start-up line names their log.
const DISTRIBUTIONS: [&str; 3] = ["k3s", "rke2", "k0s"];
const COMPONENTS: [&str; 7] =
    ["kube-apiserver", "kube-controller-manager", "kube-scheduler", "kube-proxy", "kubelet", "etcd", "containerd"];

pub(super) struct Source<'r> {
    pub summary: finding::Source,
    pub clock: Clock,
    /// The time of the last record that had one.
    pub now: Option<Micros>,
    pub period: Option<(Micros, Micros)>,
    started: Option<Micros>,
    /// By the index of the rule.
    pub watches: BTreeMap<usize, Watch<'r>>,
    pub lifted: Lifted,
    pub unexplained: FxHashMap<String, (Level, Unexplained)>,
    /// Equal for two copies of one log.
    pub fingerprint: u64,
}

impl<'r> Source<'r> {
    pub fn new(mut summary: finding::Source, clock: Clock) -> Self {
        summary.component = component_in(summary.stream.as_ref().unwrap_or(&summary.path)).map(str::to_owned);
        Self {
            summary,
            clock,
            now: None,
            period: None,
            started: None,
            watches: BTreeMap::new(),
            lifted: 0,
            unexplained: FxHashMap::default(),
            fingerprint: 0,
        }
    }

    pub fn count_record(&mut self, fingerprint: u64) {
        self.summary.records += 1;
        self.fingerprint = (self.fingerprint.rotate_left(5) ^ fingerprint).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        if let Some(now) = self.now {
            self.period = Some(self.period.map_or((now, now), |(start, end)| (start.min(now), end.max(now))));
        }
    }

    /// Evidence that is made goes on `fresh`, to be pinned before the chunk is gone.
    pub fn read(&mut self, reading: Reading, plan: &Plan<'r>, locator: &mut Locator, fresh: &mut Vec<Arc<Evidence>>) {
        let Reading { meaning, whereabouts, fingerprint } = reading;
        let mut is_explained = false;
        for (position, (fact, candidates)) in meaning.facts.iter().enumerate() {
            let uptime = self.now.zip(self.started).map(|(now, started)| Value::Duration(now - started));
            self.note_context(fact, plan);
            let uses = &plan.uses[fact.kind];
            let evidence = Arc::new(Evidence {
                meaning: (Arc::clone(&meaning), position),
                component: self.summary.component.as_deref().map(Into::into),
                uptime,
                time: self.now,
                fingerprint,
                whereabouts: whereabouts.clone(),
                labels: OnceLock::new(),
            });
            for (index, waits) in uses.rules.iter().filter(|(index, _)| candidates.contains(index)) {
                let rule = &plan.rules.rules[*index];
                let Some(timing) = rule.timing.as_ref().filter(|timing| self.may_be(&timing.components)) else {
                    continue;
                };
                if *waits && !rule.condition.holds(&*evidence) {
                    continue;
                }
                is_explained = true;
                if rule.selected {
                    self.watches.entry(*index).or_insert_with(|| Watch::new(rule, timing)).add_match(&evidence);
                }
            }
            for (index, position) in &uses.related {
                let rule = &plan.rules.rules[*index];
                let Some(timing) = &rule.timing else { continue };
                if timing.related[*position].before.is_some() {
                    self.watches.entry(*index).or_insert_with(|| Watch::new(rule, timing));
                }
                if let Some(watch) = self.watches.get_mut(index) {
                    watch.add_related(*position, &evidence);
                }
            }
            fresh.extend((Arc::strong_count(&evidence) > 1).then_some(evidence));
        }
        match meaning.residue.as_ref().filter(|_| !is_explained) {
            None => {}
            Some(Residue::Harmless) => self.summary.harmless += 1,
            Some(Residue::Unexplained { template, level, span }) => {
                self.summary.unexplained += 1;
                let has_room = self.unexplained.len() < MOST_TEMPLATES || self.unexplained.contains_key(template);
                let template = if has_room { template } else { OTHER_TEMPLATES };
                if let Some((worst, group)) = self.unexplained.get_mut(template) {
                    (*worst, group.count) = (*level.max(worst), group.count + 1);
                } else {
                    let label = finding::Label { primary: true, ..locator.label(*span, &whereabouts) };
                    let group =
                        Unexplained { template: template.to_owned(), label, count: 1, ..Unexplained::default() };
                    self.unexplained.insert(template.to_owned(), (*level, group));
                }
            }
        }
    }

    /// What a fact says of the source itself, which holds even outside `--since` and `--until`.
    pub fn note_context(&mut self, fact: &Fact, plan: &Plan) {
        if fact.role != Role::StartsProcess {
            return;
        }
        self.started = self.now;
        let component = fact.fields[COMPONENT].value.as_ref().map(Value::to_string);
        let is_distribution = self.summary.component.as_deref().is_some_and(|name| DISTRIBUTIONS.contains(&name));
        if component.is_some() && component != self.summary.component && !is_distribution {
            (self.summary.component, self.summary.version) = (component.clone(), None);
        }
        let version =
            plan.rules.kinds[fact.kind].scope.find("version").and_then(|(slot, _)| fact.fields[slot].value.as_ref());
        if let Some(version) = version.filter(|_| component.is_none() || component == self.summary.component) {
            self.summary.version = Some(version.to_string().trim_start_matches('v').to_owned());
        }
    }

    fn may_be(&self, components: &[String]) -> bool {
        let known = self.summary.component.as_ref().filter(|name| !DISTRIBUTIONS.contains(&name.as_str()));
        components.is_empty() || known.is_none_or(|name| components.contains(name))
    }
}

/// The program that a stream's name, or the last two parts of a path, plainly stand for.
fn component_in(name: &str) -> Option<&'static str> {
    name.rsplit(['/', ' ', '!']).take(2).find_map(|part| {
        // `etcd-1` is etcd, but `etcd-operator` is not.
        let names = |component: &&str| match part.strip_prefix(*component).map(str::as_bytes) {
            Some([] | [b'.', ..] | [b'-' | b'_', b'0'..=b'9', ..]) => true,
            Some([b'-', ..]) => component.starts_with("kube-"),
            _ => false,
        };
        COMPONENTS.into_iter().chain(DISTRIBUTIONS).find(names)
    })
}
