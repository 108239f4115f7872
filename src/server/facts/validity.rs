//! Facts about fields that do not fit their schema, and about the structs of objects that do.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::context::Server;
use crate::fact::{Field, Type, kind};
use crate::manifest::fields::{at, derived, text};
use crate::manifest::yaml::{Node, Shape};
use crate::manifest::{Object, Sink, is_built_in};
use crate::server::api::API;
use crate::server::built_in::Walk;
use crate::server::fault::{Fault, Problem};
use crate::server::{custom, definition};

kind!(InvalidField, "invalid-field", "A field that does not fit the schema or the limits of its kind. Paths start at its value.", {
    problem: Text "`type`, `unknown`, `release`, `kind`, `missing`, `value`, `key`, `duplicate`, `conflict`, `choice` or `rule`",
    path: Text "the way to it, at its value",
    key: Text "its own key",
    value: Text "its value, if that is a scalar of at most 80 characters",
    number: Number "that value, if it reads as a number",
    truth: Bool "that value, if it reads as a boolean",
    shape: Text "what it is: `text`, `a number`, `a boolean`, `a list` or `a map`",
    expected: Text "what it must be; the alternatives; the releases that have it; or a CEL rule's message",
    likely: Text "the name or value that was probably meant",
    belongs: Text "where a field of that name is allowed",
    other: Text "the earlier of two that clash, the name of what lacks a field, or what a CEL rule is written on",
    schema: Text "`built-in`, `crd` or `catalog`",
    pinned: Bool "whether the schema is surely that of the cluster: its CRD, or that of `--kube-version`",
});

kind!(ApiStruct, "api-struct", "A struct of an object of a built-in kind, all of whose fields have the right type. Paths start at it.", {
    api_type: Text "its group and type as Kubernetes names them, such as `core.Probe`",
});

pub fn invalid_fields<'s>(server: Server<'s, '_>, sink: &mut Sink<'s, '_>) {
    let is_custom =
        |object: &&Object<'_>| !is_built_in(object.group) && API.kind(object.api_version, object.kind).is_none();
    let (custom, built_in): (Vec<_>, Vec<_>) = server.set.whole_objects().filter(|it| !it.is_live).partition(is_custom);
    let mut by_schema: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for object in custom {
        by_schema
            .entry((object.api_version, object.kind, server.set.definition(object).map(|crd| crd.id)))
            .or_default()
            .push(object);
    }
    let by_schema: Vec<_> = by_schema.into_iter().collect();
    let custom = by_schema
        .par_iter()
        .flat_map_iter(|((.., crd), objects)| custom_faults(server, objects, crd.map(|id| &server.set.objects[id])));
    let built_in = built_in.par_iter().map(|&object| {
        let mut faults = Walk::of(object, server.set.options.kube_version, server.is_final(object)).faults;
        if object.is("CustomResourceDefinition") && object.version() == "v1" && faults.is_empty() {
            definition::check(object, &mut faults);
        }
        (object, "built-in", faults)
    });
    let checked: Vec<_> = built_in.chain(custom).filter(|(.., faults)| !faults.is_empty()).collect();
    for (object, schema, mut faults) in checked {
        if !server.is_final(object) || faults.iter().any(|fault| fault.problem.stops_decoding()) {
            faults.retain(|fault| fault.problem.stops_decoding());
        }
        let is_pinned =
            schema == "crd" || schema == "built-in" && API.release(server.set.options.kube_version).is_some();
        for fault in faults {
            sink.push(object, fault.node, describe(&fault, schema, is_pinned));
        }
    }
}

fn custom_faults<'s>(
    server: Server<'s, '_>,
    objects: &[&'s Object<'s>],
    crd: Option<&Object<'_>>,
) -> Vec<(&'s Object<'s>, &'static str, Vec<Fault<'s>>)> {
    let is_changing = crd.is_some_and(|crd| !server.is_final(crd) && !crd.is_live);
    let own = if is_changing { Vec::new() } else { custom::check(objects, crd, server.catalog, server.previous) };
    let schema = if crd.is_some() { "crd" } else { "catalog" };
    let own = objects.iter().zip(own).map(|(object, faults)| (*object, schema, faults));
    // Without a schema it may be some other tool's file, which only looks like an object.
    let known = objects
        .iter()
        .filter(|object| !object.group.ends_with(".k8s.io") && custom::has_schema(server.set, server.catalog, object));
    own.chain(known.map(|object| {
        (*object, "built-in", Walk::metadata(object.root.get("metadata"), server.set.options.kube_version))
    }))
    .collect()
}

fn describe(fault: &Fault<'_>, schema: &'static str, is_pinned: bool) -> InvalidField {
    const LONGEST_VALUE: usize = 80;
    let node = fault.node;
    let is_short = node.text().is_some_and(|it| it.len() <= LONGEST_VALUE && !it.contains('\n'));
    let shape = node.shape().map(|shape| match shape {
        Shape::Null => "null",
        Shape::Bool => "a boolean",
        Shape::Number => "a number",
        Shape::Text => "text",
        Shape::List => "a list",
        Shape::Map => "a map",
    });
    let name = |other: Node<'_>| {
        if fault.problem == Problem::Duplicate { text(other) } else { at("this", other.key().unwrap_or(other)) }
    };
    let holder = Some(node.nearest().get("name")).filter(|name| fault.problem == Problem::Missing && name.is_set());
    InvalidField {
        problem: Field::derived(fault.problem.name()),
        path: at(fault.path.as_str(), node),
        key: node.key().map_or_else(Field::default, |key| at(key.text().unwrap_or_default(), key)),
        value: if is_short { text(node) } else { Field::default() },
        number: node.field(Type::Number),
        truth: node.field(Type::Bool),
        shape: derived(shape),
        expected: derived(Some(fault.expected.as_str()).filter(|it| !it.is_empty())),
        likely: derived(fault.likely.as_deref()),
        belongs: derived(fault.belongs.as_deref()),
        other: fault.other.map(name).or(holder.map(text)).unwrap_or_default(),
        schema: Field::derived(schema),
        pinned: Field::derived(is_pinned),
    }
}

pub fn structs<'s>(server: Server<'s, '_>, sink: &mut Sink<'s, '_>) {
    for object in server.final_objects() {
        let walk = Walk::of(object, server.set.options.kube_version, false);
        for (name, node) in walk.structs.into_iter().filter(|_| walk.faults.is_empty()) {
            sink.push(object, node, ApiStruct { api_type: Field::derived(name) });
        }
    }
}
