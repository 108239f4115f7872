//! Lints each cluster's recorded state, and lets it settle what the logs leave in doubt.

mod clock;
mod evidence;
mod gather;
mod placing;
mod reported;
mod summary;

use std::collections::BTreeMap;

use evidence::Evidence;
pub use gather::Gathered;

use super::Options;
use super::scan::Scanner;
use crate::diagnose::settle;
use crate::engine;
use crate::finding::{Basis, Finding, Report, Status};
use crate::state::Sighting;

pub fn lint(
    mut gathered: Gathered,
    manifests: &[(String, Vec<Sighting>)],
    scanner: &Scanner,
    options: &Options,
    report: &mut Report,
) {
    let sources = sources_by_cluster(&mut gathered, report);
    for (name, evidence) in gathered.into_evidence(manifests, options.input.one_cluster) {
        lint_cluster(&name, evidence, sources.get(&name).map_or(&[], Vec::as_slice), scanner, report);
    }
    settle(report, scanner.plan.rules);
}

fn lint_cluster(name: &str, mut evidence: Evidence, sources: &[usize], scanner: &Scanner, report: &mut Report) {
    let rules = scanner.plan.rules;
    sources.iter().for_each(|source| placing::place_section(&mut report.sources[*source], &evidence.recording));
    evidence.now = clock::settle_clock(&evidence.recording, sources, report);
    evidence.inspect(&rules.vocabulary, |view, census| {
        sources.iter().for_each(|source| placing::place_in_pod(&mut report.sources[*source], &census, view));
        let found = engine::config::lint(view, rules).into_iter().map(|(_, finding)| Finding {
            status: Some(Status::Ongoing),
            status_reason: Some("when the state was recorded".into()),
            basis: Basis::Live,
            folder: name.to_owned(),
            fix: None,
            labels: view.assembly.atlas.restore(finding.labels),
            ..finding
        });
        let found: Vec<_> = found.filter(|finding| finding.primary().is_some()).collect();
        for (source, findings) in reported::findings(view, name, scanner) {
            let index = Some(report.sources.len());
            report.findings.extend(findings.into_iter().map(|finding| Finding {
                source: index,
                basis: Basis::Live,
                ..finding
            }));
            report.sources.push(source);
        }
        report.relations.entry(name.to_owned()).or_default().extend(view.relations());
        report.clusters.push(summary::summary(name, view, census, &found));
        report.findings.extend(found);
    });
}

/// What kind exports is a cluster's record even without any state.
fn sources_by_cluster(gathered: &mut Gathered, report: &mut Report) -> BTreeMap<String, Vec<usize>> {
    let mut sources = BTreeMap::<_, Vec<_>>::new();
    for (index, source) in report.sources.iter_mut().enumerate() {
        if let Some(above) = gathered.adopter(&source.cluster) {
            source.cluster = above.to_owned();
        }
        if source.placement.kind_cluster.is_some() && source.placement.pod.is_some() {
            gathered.recordings.entry(source.cluster.clone()).or_default().is_bundle = true;
        }
        sources.entry(source.cluster.clone()).or_default().push(index);
    }
    sources
}
