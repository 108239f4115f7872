//! Finds the cause: links findings into chains, joins those that are one fault, and ranks the roots.
//!
//! It is a function of the findings and of what they claim. It knows no rule id, program or format.

mod chains;
mod echo;
mod effects;
mod gather;
mod group;
mod link;
mod nodes;
mod pairs;
mod rank;
mod scene;
mod settle;
mod timing;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::cluster::EntityName;
use crate::finding::{EntitySummary, Finding, Pool, Report, Severity};
use crate::rule::RuleSet;
use chains::{Chains, Parent};
use gather::Evidence;
use scene::Scene;
pub use settle::settle;

/// An overlay for each environment can repeat one cause many times.
const MOST_CAUSES: usize = 5;

/// What was worked out about one finding. Other findings go by their places in the report.
struct Diagnosis {
    finding: usize,
    entity: Option<Arc<EntitySummary>>,
    parent: Option<Parent>,
    causes: Vec<usize>,
}

/// Also drops each tree whose root is below `min_severity`.
pub fn diagnose(report: &mut Report, rules: &RuleSet, min_severity: Severity) {
    let named = rules.rules.iter().flat_map(|rule| &rule.caused_by).map(|link| link.rule.as_str()).collect();
    let (clusters, has_folds) = (clusters(report, &named), rules.rules.iter().any(|rule| !rule.folds.is_empty()));
    let diagnoses = clusters.par_iter().map_init(Pool::new, |entities, evidence| {
        let mut diagnoses = in_cluster(evidence, report, rules, has_folds);
        diagnoses.iter_mut().flat_map(|it| &mut it.entity).for_each(|entity| entities.share(entity));
        diagnoses
    });
    let diagnoses: Vec<_> = diagnoses.collect();
    let mut chains = Chains::new(report.findings.len());
    for Diagnosis { finding, entity, parent, causes } in diagnoses.into_iter().flatten() {
        chains.parents[finding] = parent;
        let caused_by = causes.into_iter().map(|cause| report.findings[cause].id.clone()).collect();
        (report.findings[finding].entity, report.findings[finding].caused_by) = (entity, caused_by);
    }
    for finding in report.findings.iter_mut().filter(|finding| finding.is_about_config()) {
        if let Some(EntityName::Object(object)) = finding.claims.about.first() {
            finding.entity = Some(Arc::new(object.into()));
        }
    }
    rank::arrange(&mut report.findings, &chains, min_severity);
    keep_shown_causes(&mut report.findings);
}

fn in_cluster(evidence: &Evidence, report: &Report, rules: &RuleSet, has_folds: bool) -> Vec<Diagnosis> {
    let scene = Scene::gather(evidence, report, &rules.vocabulary);
    let mut chains = Chains::new(evidence.logged.len());
    if has_folds {
        pairs::fold(scene.logged(), rules, &mut chains);
    }
    let causes = link::link(&scene, &mut chains);
    echo::fold(&scene, &mut chains);
    group::group(&scene, &mut chains);
    let (logged, declared) = scene.findings.split_at(scene.logged);
    let named =
        |own| if declared.is_empty() { Vec::new() } else { pairs::causes(logged[own], declared, rules) }.into_iter();
    let diagnoses = chains.parents.into_iter().zip(causes).enumerate().map(|(own, (parent, causes))| Diagnosis {
        finding: evidence.logged[own],
        entity: scene.about[own].first().map(|entity| Arc::new(scene.summary(*entity))),
        parent: parent.map(|parent| Parent { finding: evidence.logged[parent.finding], ..parent }),
        causes: named(own)
            .chain(causes.into_iter().map(|cause| cause - logged.len()))
            .map(|it| evidence.declared[it])
            .collect(),
    });
    diagnoses.collect()
}

/// Each cluster that has findings in its logs or its state, with the configs that may explain them.
///
/// A config finding may if it has an effect, or if its rule is `named` by another's `caused-by`.
fn clusters<'r>(report: &'r Report, named: &FxHashSet<&str>) -> Vec<Evidence<'r>> {
    let mut declared = BTreeMap::<&str, Vec<usize>>::new();
    let mut logged = vec![Vec::new(); report.sources.len()];
    let mut by_folder = FxHashMap::<&Path, Evidence>::default();
    for (index, finding) in report.findings.iter().enumerate() {
        match finding.source {
            Some(source) => logged[source].push(index),
            None if finding.is_about_state() => {
                by_folder.entry(folder(&finding.folder)).or_default().logged.push(index)
            }
            None if !finding.claims.effects.is_empty() || named.contains(finding.rule.as_str()) => {
                declared.entry(&finding.folder).or_default().push(index)
            }
            None => {}
        }
    }
    for (source, findings) in logged.into_iter().enumerate() {
        let cluster = by_folder.entry(folder(&report.sources[source].cluster)).or_default();
        cluster.sources.push(source);
        cluster.logged.extend(findings);
    }
    // Only configs need the folders in order, and comparing paths is slow.
    if declared.is_empty() && report.relations.is_empty() {
        return by_folder.into_values().filter(|cluster| !cluster.logged.is_empty()).collect();
    }
    let mut clusters = BTreeMap::from_iter(by_folder);
    for (name, findings) in declared {
        nearest(&mut clusters, folder(name)).for_each(|cluster| cluster.declared.extend(&findings));
    }
    for (name, relations) in &report.relations {
        nearest(&mut clusters, folder(name)).for_each(|cluster| cluster.relations.push(relations));
    }
    clusters.into_values().filter(|cluster| !cluster.logged.is_empty()).collect()
}

fn folder(cluster: &str) -> &Path {
    Path::new(if cluster == "." { "" } else { cluster.trim_start_matches("./") })
}

/// The cluster of the configs' own folder, or else all of those in the nearest folder above it that has any.
fn nearest<'c, 'r>(
    clusters: &'c mut BTreeMap<&'r Path, Evidence<'r>>,
    configs: &'r Path,
) -> impl Iterator<Item = &'c mut Evidence<'r>> {
    let holds_logs = |top: &&Path| clusters.range(*top..).next().is_some_and(|(name, _)| name.starts_with(top));
    let top = configs.ancestors().find(holds_logs).unwrap_or(Path::new(""));
    let is_own = clusters.contains_key(configs);
    let inside = clusters.range_mut(top..).take_while(move |(name, _)| name.starts_with(top));
    inside.take(if is_own { 1 } else { usize::MAX }).map(|(_, cluster)| cluster)
}

fn keep_shown_causes(findings: &mut [Finding]) {
    if findings.iter().all(|finding| finding.caused_by.is_empty()) {
        return;
    }
    let shown: FxHashSet<_> = findings.iter().filter(|it| it.is_about_config()).map(|it| it.id.clone()).collect();
    for finding in findings {
        let mut seen = FxHashSet::default();
        finding.caused_by.retain(|cause| shown.contains(cause) && seen.insert(cause.clone()));
        finding.caused_by.truncate(MOST_CAUSES);
    }
}
