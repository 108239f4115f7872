//! Facts about the paths and patches between files, and about renders that fail. They are about no object.

use std::collections::{BTreeMap, BTreeSet};

use super::context::Deployment;
use crate::deploy::remark::{BrokenPath, Remark};
use crate::deploy::survey::Merged;
use crate::fact::{Field, Type, kind};
use crate::manifest::Sink;
use crate::manifest::fields::{at, derived, list, text};

kind!(DeployPath, "deploy-path", "A path in a kustomization, or in a Flux or Argo CD object, that cannot be followed.", {
    path: Text "as it is written",
    key: Text "the key that it is under, such as `resources` or `valueFiles`",
    owner: Text "the Flux or Argo CD object that names it",
    state: Text "`missing`, `outside`, `remote`, `linked`, `cycle`, `no-kustomization`, `no-match` for a pattern, or `file` or `folder` where the other is wanted",
    likely: Text "a path that exists and is nearly the same",
    revision: Text "the branch or tag that the owner reads",
    in_git: Bool "whether the top of the repository is known from git",
    units: List "the units that need it",
    target: Text "where it leads from the top of the repository, or else the path as it is written",
    first: Text "the first path that leads there, which may be this one",
    repeats: List "the later ones",
    all_units: List "the units that need any of those",
});

kind!(PatchTarget, "patch-target", "A patch or an `images` entry of a kustomization.", {
    form: Text "`target`, `patch` for one that names its object itself, or `image`",
    wanted: Text "what it applies to",
    named: Bool "whether that is one name, and not a kind or a pattern",
    matches: Bool "whether any build holds such a thing; no value if that cannot be told",
    generic: Bool "whether it is in a Component, or in a Flux or Argo CD object",
    likely: Text "what the build holds that is nearly the same",
    built: Bool "whether kustomize has built a unit with it",
    units: List "the units that have it",
});

kind!(BuildDuplicate, "build-duplicate", "An object that a kustomization gets twice, or a key that it has twice.", {
    what: Text "`object` or `key`",
    repeated: Text "the object or the key, where it comes again",
    first: Text "the same, where it comes first",
    listed: Text "the entry of `resources` that brings it again",
    built: Bool "whether kustomize has built a unit with it",
    units: List "the units that have it",
});

kind!(UnlistedFile, "unlisted-file", "A manifest beside a kustomization, which no kustomization lists or mentions.", {
    file: Text "its path from the kustomization, at the list of resources",
    holds: Text "an object in it",
    needed_by: Text "a listed object that names that one, which the build lacks",
});

kind!(RenderFailure, "render-failure", "A unit that kustomize or Helm did not render, for no reason that another fact gives.", {
    tool: Text "`kustomize` or `helm`",
    outcome: Text "`refused`, `timed-out`, or `dependency` for a chart that needs a download",
    reason: Text "the innermost part of the tool's error, the time limit, or the dependency",
    deployed: Bool "false for a chart that was only tried with its defaults",
    built: Bool "whether the same folder renders for another unit",
    units: List "the units that fail there",
});

fn units(deployment: Deployment<'_>, merged: &Merged<'_>) -> Field {
    list(merged.units.iter().map(|id| Field::derived(deployment.survey.units[*id].name.as_str())))
}

pub fn paths<'s>(deployment: Deployment<'s>, sink: &mut Sink<'s, '_>) {
    const MOST_LISTED: usize = 64;
    let survey = deployment.survey;
    for alike in paths_by_target(deployment) {
        let repeats = list(alike.iter().skip(1).take(MOST_LISTED).map(|(broken, _)| text(broken.node)));
        let needing = alike.iter().flat_map(|(_, merged)| &merged.units).map(|id| survey.units[*id].name.as_str());
        let all_units = list(BTreeSet::from_iter(needing).into_iter().take(MOST_LISTED).map(Field::derived));
        for (broken, merged) in &alike {
            let fact = DeployPath {
                path: text(broken.node),
                key: Field::derived(broken.key),
                owner: derived(broken.owner.as_deref()),
                state: Field::derived(broken.state),
                likely: derived(broken.likely.as_deref()),
                revision: derived(broken.revision),
                in_git: Field::derived(survey.is_git_checkout),
                units: units(deployment, merged),
                target: derived(broken.target.as_deref().or(broken.node.text())),
                first: text(alike[0].0.node),
                repeats: repeats.clone(),
                all_units: all_units.clone(),
            };
            sink.state(broken.node.span(), fact);
        }
    }
}

/// Each group is in the order of its files' names, so that its first does not depend on the order of the arguments.
fn paths_by_target<'s>(deployment: Deployment<'s>) -> impl Iterator<Item = Vec<(&'s BrokenPath<'s>, &'s Merged<'s>)>> {
    let map = &deployment.survey.map;
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for merged in deployment.remarks() {
        let Remark::Path(broken) = &merged.remark else { continue };
        let target = broken.target.as_deref().ok_or(broken.node.span());
        groups.entry((target, broken.state, broken.revision)).or_default().push((broken, merged));
    }
    groups.into_values().map(|mut alike| {
        alike.sort_by_cached_key(|(broken, _)| {
            let written = map.trace(broken.node.span());
            (map.files[written.file as usize].path.as_str(), written.start)
        });
        alike
    })
}

pub fn patch_targets<'s>(deployment: Deployment<'s>, sink: &mut Sink<'s, '_>) {
    for merged in deployment.remarks() {
        let Remark::Selector(selection) = &merged.remark else { continue };
        let fact = PatchTarget {
            form: Field::derived(selection.form),
            wanted: at(selection.wanted.as_str(), selection.node),
            named: Field::derived(selection.is_named),
            matches: derived(selection.matches),
            generic: Field::derived(selection.is_generic),
            likely: selection.likely.as_ref().map_or_else(Field::default, |(name, node)| at(name.as_str(), *node)),
            built: Field::derived(merged.is_built),
            units: units(deployment, merged),
        };
        sink.state(selection.node.span(), fact);
    }
}

pub fn duplicates<'s>(deployment: Deployment<'s>, sink: &mut Sink<'s, '_>) {
    for merged in deployment.remarks() {
        let (what, repeated, first, listed) = match &merged.remark {
            Remark::Duplicate { object, listed, first, again } => {
                ("object", at(object.as_str(), *again), at(object.as_str(), *first), text(*listed))
            }
            Remark::RepeatedKey { first, again } => ("key", text(*again), text(*first), Field::default()),
            _ => continue,
        };
        let (built, units) = (Field::derived(merged.is_built), units(deployment, merged));
        sink.state(
            merged.remark.span(),
            BuildDuplicate { what: Field::derived(what), repeated, first, listed, built, units },
        );
    }
}

pub fn unlisted_files<'s>(deployment: Deployment<'s>, sink: &mut Sink<'s, '_>) {
    for merged in deployment.remarks() {
        let Remark::Unlisted { object, name, file, list, needed_by } = &merged.remark else { continue };
        let needed_by = needed_by.as_ref().map_or_else(Field::default, |(user, span)| Field::new(user.as_str(), *span));
        sink.state(
            name.span(),
            UnlistedFile { file: at(file.as_str(), *list), holds: at(object.as_str(), *name), needed_by },
        );
    }
}

pub fn render_failures<'s>(deployment: Deployment<'s>, sink: &mut Sink<'s, '_>) {
    for merged in deployment.remarks() {
        let Remark::Render(failure) = &merged.remark else { continue };
        let fact = RenderFailure {
            tool: Field::derived(failure.program.name()),
            outcome: Field::derived(failure.outcome),
            reason: Field::new(failure.reason.as_str(), failure.span),
            built: Field::derived(merged.is_built),
            deployed: Field::derived(failure.is_deployed),
            units: units(deployment, merged),
        };
        sink.state(failure.span, fact);
    }
}
