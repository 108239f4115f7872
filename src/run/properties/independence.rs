//! The order of the inputs, the number of threads and an unrelated cluster change no finding and no link.
//!
//! Manifests that are named one by one are left out, since their order is that in which they are applied.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use proptest::prelude::*;
use proptest::sample::subsequence;

use super::{BUILT_IN, config};
use crate::diagnose::diagnose;
use crate::finding::{Finding, Severity};
use crate::input;
use crate::rule::Rule;
use crate::rule::syntax::Example;
use crate::run::{Options, configs, lint};

const FOLDERS: [&str; 3] = ["base", "prod", "test"];

type Files = Vec<(String, String)>;

fn examples(is_wanted: impl Fn(&Rule, &Example) -> bool) -> Vec<&'static Example> {
    let all = BUILT_IN.rules.iter().flat_map(|rule| rule.examples.iter().map(move |example| (rule, example)));
    all.filter(|(rule, example)| example.fires.is_some() && is_wanted(rule, example)).map(|(_, it)| it).collect()
}

fn numbered(examples: Vec<&Example>, extension: &'static str) -> impl Strategy<Value = Files> + use<> {
    let texts: Vec<_> = examples.into_iter().map(|example| example.input.to_string()).collect();
    let name = move |(number, text)| (format!("{number}.{extension}"), text);
    subsequence(texts, 8..16).prop_map(move |texts| texts.into_iter().enumerate().map(name).collect())
}

/// The recorded state and the logs of one cluster. The examples of different rules often name the same objects.
fn bundle() -> impl Strategy<Value = Files> {
    let state = numbered(examples(|rule, _| rule.reads_state), "txt");
    (state, numbered(examples(|rule, _| rule.log().is_some()), "log")).prop_map(|(state, logs)| [state, logs].concat())
}

/// A base of faulty manifests, and two overlays.
fn overlays() -> impl Strategy<Value = Files> {
    let is_manifest = |rule: &Rule, it: &Example| rule.config().is_some() && !rule.reads_state && it.path.is_none();
    numbered(examples(|rule, it| is_manifest(rule, it) && !it.is_repository()), "yaml").prop_map(|manifests| {
        let names: Vec<_> = manifests.iter().map(|(name, _)| name.as_str()).collect();
        let base = ("base/kustomization.yaml".to_owned(), format!("resources: [{}]\n", names.join(", ")));
        let overlay =
            |name| (format!("{name}/kustomization.yaml"), format!("namespace: {name}\nresources: [../base]\n"));
        inside("base", &manifests).into_iter().chain([base, overlay("prod"), overlay("test")]).collect()
    })
}

/// The examples about Flux, Argo CD, kustomize and charts, laid over each other.
fn repository() -> impl Strategy<Value = Files> {
    let files = |example: &Example| {
        let own = (example.path.clone().unwrap_or("example.yaml".to_owned()), example.input.to_string());
        example.beside.iter().map(|(path, text)| (path.to_string(), text.clone())).chain([own]).collect::<Files>()
    };
    let all: Vec<_> = examples(|rule, it| it.is_repository() && !rule.reads_state).into_iter().map(files).collect();
    subsequence(all, 4..10).prop_map(|all| all.into_iter().flatten().collect::<BTreeMap<_, _>>().into_iter().collect())
}

fn inside(folder: &str, files: &Files) -> Files {
    files.iter().map(|(path, text)| (format!("{folder}/{path}"), text.clone())).collect()
}

fn write(top: &Path, files: &Files) -> Vec<PathBuf> {
    let write = |(path, text): &(String, String)| {
        let path = top.join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, text).unwrap();
        path
    };
    files.iter().map(write).collect()
}

/// The findings in `folder`, by id: those of equal rank are listed in the order of their inputs.
fn findings(paths: &[PathBuf], threads: usize, folder: &Path) -> String {
    let configs = configs::Options { inputs: paths.to_vec(), no_render: true, ..Default::default() };
    let options = Options { configs, ..Options::default() };
    let report = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
        let mut report = lint(&input::discover(paths, &options.input).0, &BUILT_IN, &options, &|_| {});
        diagnose(&mut report, &BUILT_IN, Severity::Note);
        report
    });
    let own = report.findings.into_iter().filter(|it| Path::new(&*it.labels[0].path).starts_with(folder));
    // A source is a place in the report's list of them.
    let own: BTreeMap<_, _> = own.map(|it| (it.id.clone(), Finding { source: None, ..it })).collect();
    assert!(!own.is_empty());
    serde_json::to_string_pretty(&own).unwrap()
}

fn assert_same(one: &str, other: &str) -> Result<(), TestCaseError> {
    prop_assert!(one == other, "{}", similar::TextDiff::from_lines(one, other).unified_diff());
    Ok(())
}

proptest! {
    #![proptest_config(config(8))]

    #[test]
    fn the_order_of_a_bundles_files_and_the_threads_change_nothing(files in bundle().prop_shuffle(), threads in 2..6usize) {
        let top = tempfile::tempdir().unwrap();
        let mut paths = write(top.path(), &files);
        let shuffled = findings(&paths, threads, top.path());
        paths.sort();
        assert_same(&findings(&paths, 1, top.path()), &shuffled)?;
    }

    #[test]
    fn the_order_of_overlays_changes_nothing(files in overlays(), folders in Just(FOLDERS.to_vec()).prop_shuffle()) {
        let top = tempfile::tempdir().unwrap();
        write(top.path(), &files);
        let named = |folders: &[&str]| folders.iter().map(|folder| top.path().join(folder)).collect::<Vec<_>>();
        assert_same(&findings(&named(&FOLDERS), 1, top.path()), &findings(&named(&folders), 3, top.path()))?;
    }

    #[test]
    fn the_threads_change_nothing_in_a_repository(files in repository(), threads in 2..6usize) {
        let top = tempfile::tempdir().unwrap();
        write(top.path(), &files);
        let paths = [top.path().to_owned()];
        assert_same(&findings(&paths, 1, top.path()), &findings(&paths, threads, top.path()))?;
    }

    #[test]
    fn an_unrelated_cluster_changes_nothing(
        (own, other) in prop_oneof![(bundle(), bundle()), (overlays(), overlays())],
        name in prop::sample::select(vec!["earlier", "own-2", "later"]),
    ) {
        let top = tempfile::tempdir().unwrap();
        let (paths, folder) = ([top.path().to_owned()], top.path().join("own"));
        write(top.path(), &inside("own", &own));
        let alone = findings(&paths, 2, &folder);
        write(top.path(), &inside(name, &other));
        assert_same(&alone, &findings(&paths, 2, &folder))?;
    }
}
