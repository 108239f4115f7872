//! What the readers for Flux and Argo CD share: finding a folder of this repository, or saying why not.

use super::locality::{Locality, plain_url};
use crate::deploy::remark::{BrokenPath, Remark};
use crate::deploy::unit::{Declaration, Recipe, Unit};
use crate::deploy::workspace::{Target, Workspace};
use crate::manifest::yaml::Node;
use crate::manifest::{File, Object, within};

pub const ELSEWHERE: &str = "its source is not this repository";
pub const CHART_ELSEWHERE: &str = "its chart is not in this repository";
pub const PATH_UNKNOWN: &str = "one of its paths is only known in the cluster";
pub const VALUES_UNKNOWN: &str = "some of its values are only known in the cluster";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    FluxKustomization,
    HelmRelease,
    Application,
    ApplicationSet,
}

/// Gives the ConfigMap or Secret of a kind, namespace and name in a cluster.
type Find<'w, 'a> = dyn Fn(usize, (&str, Option<&str>, &str)) -> Option<Node<'a>> + 'w;

pub struct Reader<'w, 'a> {
    pub workspace: &'w Workspace<'a>,
    pub locality: &'w Locality<'a>,
    pub find: &'w Find<'w, 'a>,
}

/// A path as an object writes it.
pub struct Written<'w, 'a> {
    pub node: Node<'a>,
    pub key: &'static str,
    pub from: &'w str,
    pub path: &'w str,
    pub revision: Option<&'a str>,
}

impl Kind {
    pub fn of(object: &Object<'_>) -> Option<Self> {
        match (object.group, object.kind) {
            ("kustomize.toolkit.fluxcd.io", "Kustomization") => Some(Self::FluxKustomization),
            ("helm.toolkit.fluxcd.io", "HelmRelease") => Some(Self::HelmRelease),
            ("argoproj.io", "Application") => Some(Self::Application),
            ("argoproj.io", "ApplicationSet") => Some(Self::ApplicationSet),
            _ => None,
        }
    }

    pub fn all_in(file: &File) -> impl Iterator<Item = (Self, Object<'_>)> {
        Object::all_in(file).filter(|object| !object.is_live).filter_map(|object| Some((Self::of(&object)?, object)))
    }

    /// The sources that an object reads, each with a path in it.
    pub fn paths<'a>(self, spec: Node<'a>, locality: &Locality<'a>) -> Vec<(String, String)> {
        let argo = |source: Node<'a>, path: Node<'a>| {
            Some((plain_url(source.get("repoURL").text()?), path.text()?.to_owned()))
        };
        let flux =
            |spec: Node<'a>, key| locality.flux_path(spec.get("sourceRef"), spec.get(key).text().unwrap_or_default());
        match self {
            Self::FluxKustomization => flux(spec, "path").into_iter().collect(),
            Self::HelmRelease => flux(spec.at("chart.spec"), "chart").into_iter().collect(),
            Self::Application => argo_sources(spec).filter_map(|source| argo(source, source.get("path"))).collect(),
            Self::ApplicationSet => {
                let mut paths = Self::Application.paths(spec.at("template.spec"), locality);
                let nested = |generator: Node<'a>| generator.at("matrix.generators").items().chain([generator]);
                for git in spec.get("generators").items().flat_map(nested).map(|generator| generator.get("git")) {
                    let patterns = git.get("directories").items().chain(git.get("files").items());
                    let patterns = patterns.filter_map(|pattern| argo(git, pattern.get("path")));
                    let fixed = |pattern: &str| {
                        crate::manifest::folder(pattern.split(['*', '{', '[']).next().unwrap_or_default()).to_owned()
                    };
                    paths.extend(patterns.map(|(source, pattern)| (source, fixed(&pattern))));
                }
                paths
            }
        }
    }
}

/// Argo CD ignores `source` where there are `sources`.
pub fn argo_sources(spec: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let single = Some(spec.get("source")).filter(|source| source.is_set() && spec.get("sources").is_empty());
    spec.get("sources").items().chain(single)
}

pub fn title(kind: &str, declaration: &Declaration<'_>) -> String {
    match declaration.namespace {
        Some(namespace) => format!("{kind} {namespace}/{}", declaration.name),
        None => format!("{kind} {}", declaration.name),
    }
}

impl<'a> Reader<'_, 'a> {
    /// Otherwise the unit is left unavailable, with a remark where the path is wrong.
    pub fn follow(
        &self,
        written: &Written<'_, 'a>,
        wants_file: bool,
        declaration: &Declaration<'a>,
        unit: &mut Unit<'a>,
    ) -> Option<String> {
        if written.path.contains("{{") || written.path.contains("${") {
            unit.recipe = Recipe::Unavailable(PATH_UNKNOWN);
            return None;
        }
        let target = self.workspace.locate(written.from, written.path.trim_start_matches('/'));
        match target {
            Target::File(path) if wants_file => return Some(path),
            Target::Folder(path) if !wants_file => return Some(path),
            Target::Remote => {
                unit.recipe = Recipe::Unavailable("it reads a remote file, and nothing is fetched");
                return None;
            }
            _ => unit.recipe = Recipe::Unavailable("a path in it leads nowhere"),
        }
        let likely = if let Target::Missing(path) = &target { self.workspace.likely_path(path) } else { None };
        let broken = BrokenPath {
            owner: Some(unit.name.clone()),
            likely: likely.map(|path| within(written.from, &path).unwrap_or(&path).to_owned()),
            revision: written.revision,
            ..BrokenPath::of(written.node, written.key, &target)
        };
        unit.remarks.extend(declaration.is_final.then_some(Remark::Path(broken)));
        None
    }
}
