//! The objects that a repository deployed before a change.

use std::collections::BTreeMap;

use serde_json::Value;

use super::unit::{Recipe, Unit, UnitKind};
use crate::manifest::{Object, ObjectSet};
use crate::server::stored;

/// Group, kind, namespace and name.
pub type Identity = (String, String, Option<String>, String);

#[derive(Default)]
pub struct Earlier {
    pub clusters: Vec<EarlierCluster>,
}

pub struct EarlierCluster {
    pub name: String,
    pub objects: BTreeMap<Identity, EarlierObject>,
}

pub struct EarlierObject {
    /// With its defaults. None if a build that was not run would have changed it.
    pub value: Option<Value>,
    pub unit: String,
    /// Whether its unit deletes what it no longer holds. None if that is not known.
    pub is_pruned: Option<bool>,
}

pub fn identity(object: &Object<'_>) -> Identity {
    (object.group.to_owned(), object.kind.to_owned(), object.namespace.map(str::to_owned), object.name.to_owned())
}

impl EarlierCluster {
    pub fn new(name: &str, set: &ObjectSet<'_>, units: &[Unit<'_>]) -> Self {
        let deployed =
            set.whole_objects().filter(|object| object.root.at("metadata.name").known().is_some() && !object.is_live);
        let objects = deployed.filter_map(|object| {
            let unit = &units[object.deployed_by?];
            let value = (!set.is_entangled(object)).then(|| stored(set, object));
            Some((
                identity(object),
                EarlierObject { value, unit: unit.name.clone(), is_pruned: is_pruned(object, unit) },
            ))
        });
        Self { name: name.to_owned(), objects: objects.collect() }
    }
}

impl Earlier {
    /// The cluster of that name, or else the one that had most of these objects, since folders get moved.
    pub fn cluster(&self, name: &str, set: &ObjectSet<'_>, current: &dyn Fn(&str) -> bool) -> Option<&EarlierCluster> {
        let identities: Vec<_> = set.whole_objects().map(identity).collect();
        let shared =
            |cluster: &&EarlierCluster| identities.iter().filter(|it| cluster.objects.contains_key(it)).count();
        let namesakes = self.clusters.iter().filter(|cluster| cluster.name == name).max_by_key(shared);
        let gone = || {
            self.clusters
                .iter()
                .filter(|cluster| !current(&cluster.name) && 2 * shared(cluster) > cluster.objects.len())
        };
        namesakes.or_else(|| gone().max_by_key(shared))
    }
}

fn is_pruned(object: &Object<'_>, unit: &Unit<'_>) -> Option<bool> {
    let says = |key, words: &[&str]| {
        [object.annotation(key), object.labels().get(key)]
            .iter()
            .filter_map(|it| it.text())
            .any(|it| words.iter().any(|word| it.contains(word)))
    };
    if says("kustomize.toolkit.fluxcd.io/prune", &["disabled"])
        || says("argocd.argoproj.io/sync-options", &["Prune=false", "Prune=confirm"])
        || says("helm.sh/resource-policy", &["keep"])
        || !object.hook_events().is_empty()
    {
        return Some(false);
    }
    match (unit.kind, &unit.recipe) {
        (UnitKind::FluxKustomization, _) => Some(unit.spec()?.get("prune").is_true()),
        (UnitKind::Application, _) => Some(unit.spec()?.at("syncPolicy.automated.prune").is_true()),
        // Helm never deletes what came from `crds/`.
        (_, Recipe::Chart(_)) => Some(
            !object
                .document
                .source
                .as_ref()
                .is_some_and(|source| source.contains("crds/") && !source.contains("templates/")),
        ),
        _ => None,
    }
}
