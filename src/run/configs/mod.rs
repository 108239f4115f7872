//! Lints the configs of a run unit by unit, and fixes them if asked.

mod base;
mod chart;
mod example;
mod fixing;
mod gather;
mod layout;
mod load;
mod offsets;
mod piped;
mod revision;
#[cfg(test)]
mod tests;
mod units;

use std::path::{Path, PathBuf};
use std::time::Duration;

use rustc_hash::FxHashSet;

#[cfg(fuzzing)]
pub use example::lint_rendered;
pub use example::run_example;
pub use fixing::Fixing;
pub use gather::Gathered;
pub use load::{Loaded, Role, load};

use crate::deploy::facts::Deployment;
use crate::deploy::{Named, Storage};
use crate::finding::{Input, InputKind, Problem, Report};
use crate::input::Member;
use crate::manifest::{self, File, Object, ObjectSet};
use crate::render::{DEFAULT_TIME_LIMIT, Renderer};
use crate::rule::RuleSet;
use crate::server::Catalog;
use crate::state::Sighting;

#[derive(Clone, Default)]
pub struct Options {
    pub manifest: manifest::Options,
    /// Configs to resolve references in, but not to report on.
    pub context: Vec<PathBuf>,
    pub fixing: Option<Fixing>,
    /// What the run was asked to check. Units are looked for in the folders among these.
    pub inputs: Vec<PathBuf>,
    pub units: Vec<Named>,
    pub catalog: Catalog,
    /// The commit that the change starts from.
    pub base: Option<String>,
    pub no_render: bool,
    pub render_limit: Option<Duration>,
}

/// What a `Repository` borrows.
struct Setup {
    layout: layout::Layout,
    roles: Vec<Role>,
    renderer: Renderer,
}

/// After fixing, the report has the findings that are left.
///
/// For a run that `has_state`, gives the objects to compare that with, by the cluster of their file.
pub fn lint(
    configs: Vec<(Member, Vec<u8>)>,
    rules: &RuleSet,
    options: &super::Options,
    has_state: bool,
    report: &mut Report,
) -> Vec<(String, Vec<Sighting>)> {
    if configs.is_empty() {
        return Vec::new();
    }
    let mut loaded = load(configs, options, &mut report.problems);
    let own = &options.configs;
    let setup = Setup::new(&loaded, own);
    let storage = &|| setup.layout.storage();
    let repository = setup.repository(own, storage);
    let base = own.base.as_ref().map(|revision| base::lint(revision, &repository, rules, options)).transpose();
    let base = base.unwrap_or_else(|message| {
        report.problems.push(Problem::new("", message));
        None
    });
    let repository = units::Repository { earlier: base.as_ref().map(|base| &base.objects), ..repository };
    let lint = |files: &[File]| {
        let mut linted = repository.lint(files, rules);
        (base.as_ref().map_or(0, |base| base::drop_known(&mut linted.findings, &base.findings)), linted)
    };
    if let Some(fixing) = &own.fixing {
        fixing::fix_files(&mut loaded, rules, |files| lint(files).1.findings, fixing, report);
    }
    let (known, linted) = lint(&loaded.files);
    let (mut findings, mut with_findings) = (Vec::new(), FxHashSet::default());
    for (file, mut finding) in linted.findings {
        // A file that only a unit led to is reported on, but is not rewritten.
        let member = loaded.origins.get(file).map(|origin| &origin.member);
        let path = finding.primary().map(|label| label.path.to_string()).unwrap_or_default();
        finding.fix.iter_mut().for_each(|fix| fix.by_hand = member.is_none_or(|it| it.disk_path.is_none()));
        finding.folder = member.map_or_else(|| manifest::folder(&path).to_owned(), |member| member.cluster.clone());
        with_findings.insert(file as u32);
        findings.extend((member.is_some() || !options.input.excludes_any_part(Path::new(&path))).then_some(finding));
    }
    (report.units, report.unvalidated, report.hidden.at_base) = (linted.units, linted.unvalidated, known);
    report.opened = linted.opened;
    report.opened.extend(loaded.origins.iter().filter(|it| !it.reported).filter_map(|it| it.real_path.clone()));
    // Logs and state are compared with the files as they are written.
    let has_logs = !report.findings.is_empty();
    let set = ObjectSet::new(loaded.files.iter().filter(|_| has_logs || has_state), &own.manifest, &rules.vocabulary);
    for (file, relation) in set.relations().into_iter().filter(|_| has_logs) {
        report.relations.entry(loaded.origins[file].member.cluster.clone()).or_default().push(relation);
    }
    for (file, origin) in loaded.files.iter().zip(&loaded.origins) {
        let records = Object::all_in(file).count() as u64;
        let is_listed = origin.member.holds_state && report.inputs.iter().any(|input| input.path == file.path);
        if origin.reported && !is_listed && (records > 0 || origin.member.named || with_findings.contains(&file.index))
        {
            report.inputs.push(Input { path: file.path.clone(), kind: InputKind::Config, records, ..Input::default() });
        }
    }
    piped::point_at_templates(&mut findings, &loaded);
    offsets::restore(&mut findings, &loaded);
    report.findings.extend(findings);
    if has_state { loaded.manifests(&set) } else { Vec::new() }
}

/// Visits the objects of each cluster as rules see them, and then those of the graph between the units.
pub fn each_set<E>(
    loaded: &Loaded,
    rules: &RuleSet,
    options: &Options,
    mut visit: impl for<'s> FnMut(Deployment<'s>, &'s ObjectSet<'s>) -> Result<(), E>,
) -> Result<(), E> {
    if loaded.files.is_empty() {
        return Ok(());
    }
    let setup = Setup::new(loaded, options);
    setup
        .repository(options, &|| setup.layout.storage())
        .inspect(&loaded.files, rules, |_, sets| sets.iter().try_for_each(|(deployment, set)| visit(*deployment, set)))
}

impl Setup {
    fn new(loaded: &Loaded, options: &Options) -> Self {
        let mut renderer = match options.no_render {
            true => Renderer::Off("rendering is turned off"),
            false => Renderer::with_tools(options.render_limit.unwrap_or(DEFAULT_TIME_LIMIT)),
        };
        // Most units are the same in each round of fixes, and on both sides of a change.
        if options.fixing.is_some() || options.base.is_some() {
            renderer.remember();
        }
        let layout = layout::Layout::new(loaded, &options.inputs, &options.units);
        Self { layout, roles: loaded.origins.iter().map(|origin| origin.role).collect(), renderer }
    }

    fn repository<'r>(&'r self, options: &'r Options, storage: &'r dyn Fn() -> Storage) -> units::Repository<'r> {
        let (Self { layout, roles, renderer }, Options { manifest: options, catalog, .. }) = (self, options);
        units::Repository { layout, storage, roles, options, renderer, catalog, earlier: None, keeps_objects: false }
    }
}
