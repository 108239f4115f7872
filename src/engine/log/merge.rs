//! Joins the sources of a run: what the logs of one cluster tell about each other.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use jiff::{SignedDuration, Timestamp};
use rustc_hash::FxHashMap;

use super::conclude;
use super::gathered::Gathered;
use super::hash::hash_of;
use crate::fact::{Field, Type};
use crate::finding::{Finding, Input, Report, Unexplained, keep_in_order};
use crate::log::years_towards;
use crate::rule::RuleSet;

/// With the places of its findings in the list of all.
type SourceResult = conclude::SourceResult<usize>;

/// Gives an empty report the sources, their findings and what they left unexplained.
pub fn merge(gathered: Gathered, rules: &RuleSet, is_one_cluster: bool, report: &mut Report) {
    let Gathered { mut findings, sources: mut results, .. } = gathered;
    results.sort_by_cached_key(|(input, _)| *input);
    report.sources.reserve(results.len());
    let mut order = Vec::with_capacity(findings.len());
    let mut clusters = BTreeMap::<String, Vec<SourceResult>>::new();
    for (_, result) in results {
        clusters.entry(result.source.cluster.clone()).or_insert_with(|| Vec::with_capacity(1)).push(result);
    }
    let mut unexplained = BTreeMap::<String, Unexplained>::new();
    let mut notices = FxHashMap::<String, Vec<String>>::default();
    if !is_one_cluster {
        for (name, sources) in std::mem::take(&mut clusters).into_iter().flat_map(split_kind_clusters) {
            match clusters.entry(name) {
                Entry::Vacant(entry) => _ = entry.insert(sources),
                Entry::Occupied(entry) => entry.into_mut().extend(sources),
            }
        }
    }
    for mut cluster in clusters.into_values() {
        if cluster.len() > 1 {
            // With one node, a copy of a log may have lost the name of that node.
            let mut nodes = cluster.iter().filter_map(|own| own.source.node.as_ref());
            let by_node = nodes.next().is_some_and(|first| nodes.any(|other| other != first));
            drop_copied_sources(&mut cluster, by_node, &mut notices);
            share_year(&mut cluster, &mut findings);
            drop_copied_findings(&mut cluster, &findings, by_node);
        }
        add_blind_spots(&mut cluster, rules);
        for result in cluster {
            for (place, _) in result.findings {
                findings[place].source = Some(report.sources.len());
                order.push(place);
            }
            report.sources.push(result.source);
            result.unexplained.into_iter().for_each(|group| add_unexplained(&mut unexplained, group));
        }
    }
    keep_in_order(&mut findings, &order);
    report.findings = findings;
    for input in &mut report.inputs {
        input.notices.extend(notices.remove(&input.path).into_iter().flatten());
    }
    report.unexplained = unexplained.into_values().collect();
    report.unexplained.sort_by_key(|group| Reverse(group.count));
}

/// A job may export several of kind's clusters into one folder.
fn split_kind_clusters((folder, sources): (String, Vec<SourceResult>)) -> BTreeMap<String, Vec<SourceResult>> {
    let mut names = sources.iter().filter_map(|own| own.source.placement.kind_cluster.as_ref());
    if names.next().is_none_or(|first| names.all(|other| other == first)) {
        return [(folder, sources)].into();
    }
    let mut clusters = BTreeMap::<_, Vec<_>>::new();
    for mut own in sources {
        own.source.cluster.extend(own.source.placement.kind_cluster.iter().flat_map(|name| ["/", name]));
        clusters.entry(own.source.cluster.clone()).or_default().push(own);
    }
    clusters
}

fn drop_copied_sources(cluster: &mut Vec<SourceResult>, by_node: bool, notices: &mut FxHashMap<String, Vec<String>>) {
    let key = |own: &SourceResult| (own.fingerprint, own.source.records, own.source.node.clone().filter(|_| by_node));
    let mut originals = FxHashMap::default();
    for index in by_preference(cluster) {
        originals.entry(key(&cluster[index])).or_insert_with(|| cluster[index].source.path.clone());
    }
    cluster.retain(|own| {
        // Two streams of one file are two processes, even if they said the same.
        let (source, original) = (&own.source, &originals[&key(own)]);
        let is_original = *original == source.path;
        if !is_original {
            let notice = format!("{} {original}, which are counted once", Input::REPEATS);
            let notices = notices.entry(source.path.clone()).or_default();
            notices.extend((!notices.contains(&notice)).then_some(notice));
        }
        is_original
    });
}

/// Of equal copies, one that names its node is kept, in whatever order they were given.
fn by_preference(cluster: &[SourceResult]) -> Vec<usize> {
    let mut order = Vec::from_iter(0..cluster.len());
    order.sort_by_key(|index| (cluster[*index].source.node.is_none(), &cluster[*index].source.path));
    order
}

/// A klog header has no year, but etcd's log beside it has.
fn share_year(cluster: &mut [SourceResult], findings: &mut [Finding]) {
    let Some(known) = cluster.iter().filter(|own| !own.source.year_guessed).find_map(|own| own.source.start) else {
        return;
    };
    for own in cluster.iter_mut().filter(|own| own.source.year_guessed) {
        let shift = own.source.start.map_or(0, |start| years_towards(start.as_microsecond(), known.as_microsecond()));
        let move_year =
            |time: &mut Timestamp| *time = time.checked_add(SignedDuration::from_micros(shift)).unwrap_or(*time);
        own.source.start.iter_mut().chain(&mut own.source.end).for_each(move_year);
        for (place, _) in &own.findings {
            let finding = &mut findings[*place];
            finding.episodes.iter_mut().flat_map(|episode| [&mut episode.start, &mut episode.end]).for_each(move_year);
            finding.latencies.iter_mut().map(|latency| &mut latency.time).for_each(move_year);
        }
    }
}

/// Where two files overlap, as a journal and one boot of it do, keeps the finding that saw more.
fn drop_copied_findings(cluster: &mut [SourceResult], findings: &[Finding], by_node: bool) {
    let mut fullest = FxHashMap::default();
    let keys = |(place, [first, last]): &(usize, [u64; 2]), node: &Option<String>| {
        let finding = &findings[*place];
        let ends =
            [(*first, finding.episodes.first().map(|e| e.start)), (*last, finding.episodes.last().map(|e| e.end))];
        let subject = hash_of((&finding.rule, node.as_ref().filter(|_| by_node), &finding.subject));
        // Without a time, an equal record may well be a second occurrence.
        ends.into_iter().filter(|(_, time)| time.is_some()).map(move |end| (subject, end))
    };
    let order = by_preference(cluster);
    for (place, own) in order.iter().map(|index| &cluster[*index]).enumerate() {
        for found in &own.findings {
            let rank = (findings[found.0].count, own.source.records, Reverse(place));
            for key in keys(found, &own.source.node) {
                fullest.entry(key).and_modify(|best| *best = rank.max(*best)).or_insert(rank);
            }
        }
    }
    let paths = Vec::from_iter(order.iter().map(|index| cluster[*index].source.path.clone()));
    for own in cluster {
        let is_in_own_file = |(_, _, Reverse(place)): (u64, u64, Reverse<usize>)| paths[place] == own.source.path;
        own.findings.retain(|found| keys(found, &own.source.node).all(|key| is_in_own_file(fullest[&key])));
    }
}

fn add_blind_spots(cluster: &mut [SourceResult], rules: &RuleSet) {
    for (index, spot) in rules.blind_spots.iter().enumerate() {
        if cluster.iter().any(|own| own.covered & (1 << index) != 0) {
            continue;
        }
        for source in cluster.iter_mut().map(|own| &mut own.source) {
            let values = [(Type::Text, &source.component), (Type::Version, &source.version)];
            let fields =
                values.map(|(kind, text)| Field { value: text.as_ref().and_then(|text| kind.parse(text)), span: None });
            source.blind_spots.extend(spot.when.holds(&fields).then(|| spot.message.render(&fields)));
        }
    }
}

fn add_unexplained(groups: &mut BTreeMap<String, Unexplained>, group: Unexplained) {
    let Some(known) = groups.get_mut(&group.template) else {
        groups.insert(group.template.clone(), group);
        return;
    };
    known.count += group.count;
    if known.level == "warning" || group.level == "fatal" {
        known.level = group.level;
    }
}
