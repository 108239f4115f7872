//! Facts about objects that name other objects.

use super::guesses::{generated_names, near_miss};
use super::{Sink, at, list, maybe, maybe_mention, text};
use crate::fact::{Field, Type, kind};
use crate::manifest::installer::Installer;
use crate::manifest::object::Object;
use crate::manifest::set::ObjectSet;
use crate::manifest::uses::{Use, claims, flux_settings, uses};
use crate::manifest::yaml::Node;

kind!(Reference, "reference", "A pod's ServiceAccount, ConfigMap, Secret or claim, a `roleRef`, the backend of an Ingress or a route, or an autoscaler's target. Paths start at the name.", {
    target_kind: Text "the kind that it names",
    target: Text "the name",
    optional: Bool "whether the pod starts without it",
    found: Text "the object, if the inputs hold it",
    generated: Bool "whether a Certificate, a Job, an operator or a kustomization in the inputs makes it",
    others: List "where it is not found, other objects of that kind in that namespace",
    nearest: Text "the one of those whose name is nearly the same",
    key: Text "the key that it reads from a ConfigMap or Secret",
    key_found: Bool "whether the object has that key; no value if it is empty, or something may fill it in",
    keys: List "the keys that it has, where that one is not found",
    awaited: Bool "whether the installer waits for the pods that need it",
    created_later: Text "the object, if the installer only creates it after that wait",
    key_written: Bool "whether the object is written with that key; no value if it is empty, or an overlay may add one",
});

kind!(Generator, "generator", "A ConfigMap or Secret that a kustomization generates. It is about no object.", {
    made_kind: List "`ConfigMap` or `Secret`",
    made: Text "its name, without the suffix that a build adds",
});

pub fn references<'s>(set: &'s ObjectSet<'s>, sink: &mut Sink<'s, '_>) {
    let generated = generated_names(set);
    for object in set.whole_objects().filter(|object| !set.may_rewrite(object)) {
        for Use { kind, name: node, keys, optional } in
            uses(object).into_iter().chain(claims(object)).chain(flux_settings(object))
        {
            let Some(name) = node.known().filter(|name| !name.contains("$(")) else { continue };
            let from = set.place(object);
            let found = set.find(kind, name, from);
            let others = if found.is_empty() { set.siblings(kind, from) } else { Vec::new() };
            let is_generated = matches!(kind, "Secret" | "ConfigMap") && generated.contains(name)
                || set.overlays.generated.contains_key(&(kind, name));
            let is_late = |target: &&Object<'s>| match (target.step, object.step) {
                _ if target.unit != object.unit => false,
                (Some(target), Some(own)) if object.installer == Installer::Argocd => target.stage() > own.stage(),
                (Some(target), Some(own)) => target > own,
                // A hook for some other event is not there during an install.
                (None, Some(_)) => !target.hook_events().is_empty(),
                _ => false,
            };
            let created_later = found.first().copied().filter(|_| object.is_awaited() && found.iter().all(is_late));
            for key in keys.iter().copied().map(Some).chain(keys.is_empty().then_some(None)) {
                let holds = |target: &&Object<'s>| {
                    key.and_then(Node::text).is_some_and(|key| data(target).any(|map| map.get(key).exists()))
                };
                let is_final = |target: &&Object<'s>| has_final_keys(set, target);
                let is_known = key.and_then(Node::known).is_some() && !found.is_empty() && found.iter().all(is_final);
                let key_written = is_known.then(|| found.iter().any(holds));
                let held = found
                    .first()
                    .filter(|_| key_written == Some(false))
                    .into_iter()
                    .flat_map(|target| data(target))
                    .flat_map(Node::entries);
                let fact = Reference {
                    target_kind: at(kind, node),
                    target: text(node),
                    optional: Field::derived(optional),
                    found: maybe_mention(found.first().copied()),
                    generated: Field::derived(is_generated),
                    others: list(others.iter().map(|other| text(other.name_node()))),
                    nearest: near_miss(name, others.iter().map(|other| other.name_node())),
                    key: key.map_or_else(Field::default, text),
                    key_found: maybe(key_written.filter(|_| !is_generated), key.unwrap_or(node)),
                    key_written: maybe(key_written, key.unwrap_or(node)),
                    keys: list(held.take(32).map(|(key, _)| Field::derived(key))),
                    awaited: at(object.is_awaited(), object.timing_annotation()),
                    created_later: maybe_mention(created_later),
                };
                sink.push(object, node, fact);
            }
        }
    }
}

pub fn generators<'s>(set: &'s ObjectSet<'s>, sink: &mut Sink<'s, '_>) {
    for (&(kind, _), &name) in &set.overlays.generated {
        let fact = Generator { made_kind: list([at(kind, name)]), made: text(name) };
        sink.state(name.span(), fact);
    }
}

/// An empty one is there for something else to fill.
pub fn has_final_keys(set: &ObjectSet<'_>, target: &Object<'_>) -> bool {
    // Matches `data`, `stringData` and `binaryData`.
    data(target).any(|map| !map.is_empty()) && !set.may_change(target, "ata")
}

pub fn data<'s>(object: &Object<'s>) -> impl Iterator<Item = Node<'s>> + use<'s> {
    let root = object.root;
    ["data", "stringData", "binaryData"].into_iter().map(move |key| root.get(key))
}
