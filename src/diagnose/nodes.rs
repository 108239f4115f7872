//! Which node each log of a cluster was written on, where the log does not say.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::cluster::{Entity, NODE, ObjectName, Placement, Vocabulary};
use crate::finding::Source;

/// None for a log whose node cannot be told, and for a pod's, which goes with its pod.
pub fn assign(sources: &[&Source], vocabulary: &Vocabulary) -> Vec<Option<Entity>> {
    let placements = || sources.iter().map(|source| &source.placement);
    let named = |node: &str| Entity::Object(ObjectName::new(NODE, None, node));
    let known: FxHashSet<&str> = placements().filter_map(|placement| placement.node.as_deref()).collect();
    let is_loose = |placement: &&Placement| placement.node.is_none() && placement.pod.is_none();

    // Two logs of one program with different names are from two machines.
    let mut hints = FxHashMap::<&str, FxHashSet<&str>>::default();
    for placement in placements().filter(is_loose) {
        if let Some(program) = &placement.program {
            hints.entry(program).or_default().insert(&placement.hint);
        }
    }
    let machines: FxHashSet<&str> = hints.values().filter(|hints| hints.len() > 1).flatten().copied().collect();
    let placed: FxHashSet<_> =
        placements().filter(|it| it.node.is_some()).filter_map(|it| it.program.as_deref()).collect();

    let node_of = |source: &&Source| {
        let (placement, hint) = (&source.placement, source.placement.hint.as_str());
        let is_for_one_node = |program| vocabulary.roles_of(program).any(|role| vocabulary.is_for_one_node(role));
        match (placement.node.as_deref(), placement.program.as_deref()) {
            (Some(node), _) => Some(named(node)),
            _ if placement.pod.is_some() => None,
            _ if known.contains(hint) => Some(named(hint)),
            _ if machines.contains(hint) => Some(Entity::UnnamedNode(hint.into())),
            // It is on the one node that is known, unless the cluster shows a second candidate.
            (_, Some(program)) if is_for_one_node(program) => match (known.len(), machines.len()) {
                (0, 0) => Some(Entity::UnnamedNode("".into())),
                (1, 0) if !placed.contains(program) => known.iter().next().copied().map(named),
                _ => Some(Entity::UnnamedNode(hint.into())),
            },
            (_, Some(_)) => None,
            (_, None) => Some(Entity::UnnamedNode(source.path.as_str().into())),
        }
    };
    sources.iter().map(node_of).collect()
}
