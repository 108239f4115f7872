//! Parses the configs of a run, with the files around them that say what they are.

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::chart::Charts;
use super::gather::Gathered;
use crate::finding::{InputKind, Problem};
use crate::input::{self, Member};
use crate::manifest::{File, KUSTOMIZATION_NAMES, ObjectSet};
use crate::run::Options;
use crate::state::{self, Sighting};

/// How many folders up a kustomization that lists a file is looked for.
const KUSTOMIZATION_REACH: usize = 3;

pub struct Loaded {
    pub files: Vec<File>,
    /// By file.
    pub origins: Vec<Origin>,
}

/// What a file of the run is there for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Input,
    /// Every cluster sees it.
    Context,
    /// A kustomization above an input, which shows plain manifests to be patches.
    Implied,
}

pub struct Origin {
    pub member: Member,
    /// False for a file that is only context.
    pub reported: bool,
    pub role: Role,
    /// With links resolved.
    pub real_path: Option<PathBuf>,
    /// The folder of the chart that stdin was rendered from.
    pub rendered_from: Option<PathBuf>,
}

impl Loaded {
    /// The objects that recorded state can be compared with, by the cluster of their file.
    pub fn manifests(&self, set: &ObjectSet) -> Vec<(String, Vec<Sighting>)> {
        let by_file = set.objects.chunk_by(|one, next| one.file.index == next.file.index).map(|objects| {
            let member = &self.origins[objects[0].file.index as usize].member;
            (member.cluster.clone(), state::manifests(objects.iter().filter(|it| !it.patch), member.encoding))
        });
        by_file.collect()
    }
}

pub fn load(configs: Vec<(Member, Vec<u8>)>, options: &Options, problems: &mut Vec<Problem>) -> Loaded {
    let mut sources: Vec<_> = configs.into_iter().map(|(member, bytes)| (member, bytes, Role::Input)).collect();
    let identity = |member: &Member| member.disk_path.as_ref().and_then(|path| path.canonicalize().ok());
    let mut seen: FxHashSet<_> = sources.iter().filter_map(|(member, ..)| identity(member)).collect();
    let mut add_context = |paths: &[PathBuf], role, sources: &mut Vec<_>, problems: &mut Vec<Problem>| {
        let new = read(paths, &options.input, problems)
            .into_iter()
            .filter(|(member, _)| identity(member).is_none_or(|path| seen.insert(path)));
        sources.extend(new.map(|(member, bytes)| (member, bytes, role)));
    };
    add_context(&options.configs.context, Role::Context, &mut sources, problems);
    // A catalog's JSON files are thousands, and are read when a kind needs one.
    let catalog = options
        .configs
        .catalog
        .folders
        .iter()
        .flat_map(|folder| input::discover(std::slice::from_ref(folder), &input::Options::default()).0);
    let crds = catalog.flat_map(|batch| batch.files().map(Path::to_owned).collect::<Vec<_>>());
    let crds: Vec<_> = crds.filter(|path| path.extension().is_some_and(|it| it == "yaml" || it == "yml")).collect();
    add_context(&crds, Role::Context, &mut sources, problems);
    // The user did not ask for these, so one that cannot be read is no problem.
    add_context(
        &kustomizations_above(sources.iter().map(|(member, ..)| member)),
        Role::Implied,
        &mut sources,
        &mut Vec::new(),
    );

    let mut charts = Charts::new(sources.iter().map(|(member, ..)| member));
    let sorted = sources.into_iter().filter_map(|(member, bytes, role)| match charts.holding(&member, &bytes) {
        Some(chart) if role == Role::Input && charts.is_first_of(&chart) => Some((member, bytes, role, Some(chart))),
        Some(_) => None,
        None => Some((member, bytes, role, None)),
    });
    let sorted: Vec<_> = sorted.collect();
    let parsed = sorted.into_par_iter().enumerate().map(|(index, (member, bytes, role, chart))| {
        let mut origin =
            Origin { real_path: identity(&member), member, reported: role == Role::Input, role, rendered_from: None };
        let is_stdin =
            options.input.stdin_filename.as_ref() == Some(&origin.member.path) && origin.member.disk_path.is_none();
        if is_stdin && Path::new(&origin.member.path).is_dir() {
            origin.rendered_from = Some(std::mem::replace(&mut origin.member.path, input::STDIN.to_owned()).into());
        }
        let (index, path) = (index as u32, &origin.member.path);
        let file = match chart {
            Some(chart) => Ok(File::standing_for(chart, index, path, &bytes)),
            None => File::parse_input(index, path, &bytes),
        };
        let problem = file.as_ref().err().map(|limit| Problem::new(path, limit));
        let file = file.unwrap_or_else(|_| File::unparsed(index, path, &[]));
        origin.reported &= problem.is_none();
        ((file, origin), problem)
    });
    let (pairs, refused): (Vec<_>, Vec<_>) = parsed.unzip();
    problems.extend(refused.into_iter().flatten());
    let (files, origins) = pairs.into_iter().unzip();
    Loaded { files, origins }
}

pub fn read(paths: &[PathBuf], options: &input::Options, problems: &mut Vec<Problem>) -> Vec<(Member, Vec<u8>)> {
    let mut configs = Vec::new();
    if paths.is_empty() {
        return configs;
    }
    let (batches, missing) = input::discover(paths, options);
    problems.extend(missing);
    for batch in batches {
        let mut gathered = Gathered::default();
        let outcome = batch.read(options, &|_| {}, &mut |member, reader| match member.kind {
            InputKind::Config => gathered.read(member, reader),
            InputKind::Log | InputKind::State => Ok(()),
        });
        problems.extend(outcome.problems);
        configs.extend(gathered.files);
    }
    configs
}

/// pre-commit passes a patch without the kustomization that shows it to be one.
fn kustomizations_above<'m>(members: impl Iterator<Item = &'m Member>) -> Vec<PathBuf> {
    let mut visited = FxHashSet::default();
    let folders = members
        .filter_map(|member| member.disk_path.as_deref())
        .flat_map(|path| path.ancestors().skip(1).take(KUSTOMIZATION_REACH));
    let candidates = folders
        .filter(|folder| visited.insert(*folder))
        .flat_map(|folder| KUSTOMIZATION_NAMES.map(|name| folder.join(name)));
    candidates.filter(|path| path.is_file()).collect()
}
