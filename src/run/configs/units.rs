//! Finds, renders and lints the units among the configs of a run.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use typed_arena::Arena;

use super::layout::Layout;
use super::load::Role;
use crate::deploy::facts::{Deployment, Part};
use crate::deploy::{Coverage, Earlier, EarlierCluster, Given, Request, Storage, Survey, Unit, UnitKind, Workspace};
use crate::engine;
use crate::finding::{Checked, Finding, UnitSummary};
use crate::manifest::{self, File, Member, Object, ObjectSet, folder, is_kustomization};
use crate::render::Renderer;
use crate::rule::RuleSet;
use crate::server::{Catalog, has_schema};

#[derive(Clone, Copy)]
pub struct Repository<'r> {
    pub layout: &'r Layout,
    pub storage: &'r dyn Fn() -> Storage,
    /// By file.
    pub roles: &'r [Role],
    pub options: &'r manifest::Options,
    pub renderer: &'r Renderer,
    pub catalog: &'r Catalog,
    /// What was deployed before the change that is being checked.
    pub earlier: Option<&'r Earlier>,
    /// Whether the result is to hold the objects, as the earlier side of a change.
    pub keeps_objects: bool,
}

pub struct Linted {
    /// Each with the index of its file, which lies past the run's own for one that a unit led to.
    pub findings: Vec<(usize, Finding)>,
    pub units: Vec<UnitSummary>,
    /// How many custom resources of each kind had no schema.
    pub unvalidated: BTreeMap<String, u64>,
    pub objects: Earlier,
    pub opened: Vec<std::path::PathBuf>,
}

impl Repository<'_> {
    pub fn lint(&self, files: &[File], rules: &RuleSet) -> Linted {
        self.inspect(files, rules, |survey, sets| self.judge(survey, sets, rules))
    }

    /// Gives `job` the units, and the sets of objects that rules are run on.
    pub fn inspect<T>(
        &self,
        files: &[File],
        rules: &RuleSet,
        job: impl for<'s> FnOnce(&'s Survey<'s>, &'s [(Deployment<'s>, ObjectSet<'s>)]) -> T,
    ) -> T {
        let (arena, layout) = (Arena::new(), self.layout);
        let with_role = |role| files.iter().zip(self.roles).filter(move |(_, own)| **own == role).map(|(file, _)| file);
        let given =
            with_role(Role::Input).map(|file| Given { file, path: layout.surveyed[file.index as usize].as_deref() });
        let (folders, named, remotes) = (layout.folders.clone(), &layout.named, &layout.remotes);
        let request = Request { given: given.collect(), folders, named, remotes, options: self.options };
        let survey =
            Survey::new(Workspace::new((self.storage)(), &arena, files, &layout.paths), &request, self.renderer);

        let (context, implied): (Vec<_>, Vec<_>) =
            (with_role(Role::Context).collect(), with_role(Role::Implied).collect());
        let Self { options, catalog, earlier, .. } = *self;
        let graph = Deployment { survey: &survey, part: Part::Graph, earlier: None, catalog };
        let is_current = |name: &str| survey.clusters.iter().any(|cluster| cluster.name == name);
        let clusters = survey.clusters.par_iter().enumerate().filter_map(|(id, cluster)| {
            let units = || cluster.units.iter().map(|id| &survey.units[*id]);
            let mut members = survey.members(cluster);
            members.first()?;
            let own: BTreeSet<_> = units().flat_map(|unit| &unit.sources).map(|file| file.index).collect();
            let is_plain = units().all(|unit| unit.kind == UnitKind::Manifests);
            let others = context.iter().chain(implied.iter().filter(|_| is_plain));
            members.extend(others.filter(|file| !own.contains(&file.index)).map(|file| Member::from(*file)));
            let set = ObjectSet::new(members, &cluster.options, &rules.vocabulary);
            let earlier = earlier.and_then(|earlier| earlier.cluster(&cluster.name, &set, &is_current));
            Some((Deployment { part: Part::Cluster(id), earlier, ..graph }, set))
        });
        let mut sets: Vec<_> = clusters.collect();
        let untried = request
            .given
            .iter()
            .filter(|given| given.file.chart.is_some() && given.path.is_some_and(|it| is_untried(&survey, folder(it))));
        sets.push((graph, ObjectSet::new(untried.map(|given| given.file), options, &rules.vocabulary)));
        job(&survey, &sets)
    }

    fn judge<'s>(
        &self,
        survey: &'s Survey<'s>,
        sets: &'s [(Deployment<'s>, ObjectSet<'s>)],
        rules: &RuleSet,
    ) -> Linted {
        let catalog = self.catalog;
        let may_suppress = |file: &&File| {
            !survey.map.is_made(file) && (file.text.contains("planelint") || is_kustomization(&file.path))
        };
        let written =
            ObjectSet::new(survey.map.files.iter().copied().filter(may_suppress), self.options, &rules.vocabulary);
        let mut findings = engine::config::lint_repository(survey, sets, &written, rules);
        let is_source =
            |index: usize| survey.units.iter().flat_map(|unit| &unit.sources).any(|file| file.index as usize == index);
        findings.retain(|(index, _)| match self.roles.get(*index) {
            Some(Role::Context) => false,
            Some(Role::Implied) => is_source(*index),
            Some(Role::Input) | None => true,
        });
        let kept = sets.iter().filter(|_| self.keeps_objects).filter_map(|(deployment, set)| match deployment.part {
            Part::Cluster(id) => Some(EarlierCluster::new(&survey.clusters[id].name, set, &survey.units)),
            Part::Graph => None,
        });
        let mut unvalidated = BTreeMap::new();
        for (_, set) in sets {
            let lacking = set
                .whole_objects()
                .filter(|it| it.deployed_by.is_some() && !it.is_live && !has_schema(set, catalog, it));
            lacking
                .for_each(|object| *unvalidated.entry(format!("{}.{}", object.kind, object.group)).or_default() += 1);
        }
        Linted {
            findings,
            units: summaries(survey),
            unvalidated,
            opened: survey.opened.clone(),
            objects: Earlier { clusters: kept.collect() },
        }
    }
}

/// Whether a chart lacks only Helm.
fn is_untried(survey: &Survey<'_>, chart: &str) -> bool {
    let mut units = survey.units.iter().filter(|unit| unit.folder() == Some(chart));
    units.any(|unit| matches!(unit.coverage, Coverage::Skipped(_)) && unit.remarks.is_empty())
}

/// None for a run over plain manifests, whose files say it all.
fn summaries(survey: &Survey<'_>) -> Vec<UnitSummary> {
    if survey.units.iter().all(|unit| unit.kind == UnitKind::Manifests && unit.coverage == Coverage::Read) {
        return Vec::new();
    }
    let summary = |unit: &Unit<'_>| {
        let (checked, reason) = match unit.coverage.clone() {
            Coverage::Read | Coverage::Rendered => (Checked::Whole, None),
            Coverage::Partly(reason) => (Checked::Part, Some(reason)),
            Coverage::Sources(reason) => (Checked::Sources, Some(reason)),
            Coverage::Skipped(reason) => (Checked::Not, Some(reason)),
        };
        let members = unit.members.iter().filter(|member| member.applied.as_ref().is_some_and(|it| !it.is_patch));
        let objects = members.map(|member| Object::all_in(member.file).count() as u64).sum();
        let cluster = survey.clusters[unit.cluster].name.clone();
        UnitSummary { name: unit.name.clone(), kind: unit.kind.name(), cluster, checked, reason, objects }
    };
    let is_empty =
        |it: &UnitSummary| it.kind == UnitKind::Manifests.name() && it.checked == Checked::Whole && it.objects == 0;
    survey.units.iter().map(summary).filter(|it| !is_empty(it)).collect()
}
