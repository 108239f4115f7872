//! Renders units in waves: each wave's output holds the Flux and Argo CD objects that ask for the next.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::declared::{self, Kind, Locality, Reader};
use super::preparation::Workshop;
use super::trace::Origin;
use super::unit::{Coverage, Declaration, Recipe, SKIPPED_BY_SETTINGS, Unit, UnitKind};
use super::variables::Variables;
use crate::fact::Version;
use crate::manifest::yaml::Node;
use crate::manifest::{Member, Object};

/// A chart can declare an Application that renders the chart again, under a new name each time.
const MOST_WAVES: usize = 16;
const MOST_UNITS: usize = 20_000;

pub struct Site {
    pub name: String,
    /// The site whose controllers deploy to this one, or itself.
    pub root: usize,
    pub kube_version: Option<Version>,
    pub is_rooted: bool,
}

pub struct Expansion<'w, 'a> {
    pub workshop: Workshop<'w, 'a>,
    pub locality: Locality<'a>,
    /// The folders that paths in Flux and Argo CD objects could start from.
    pub bases: Vec<String>,
    /// The folders that the settings leave out.
    pub skipped: Vec<String>,
    pub sites: Vec<Site>,
    pub units: Vec<Unit<'a>>,
    /// The paths that some unit is made of.
    pub reached: BTreeSet<String>,
    /// ConfigMaps and Secrets in their final form, by name.
    settings: FxHashMap<&'a str, Vec<Setting<'a>>>,
    known: FxHashMap<Identity<'a>, usize>,
    /// Units that were read from the object that they themselves deploy, before its patches.
    provisional: BTreeSet<usize>,
}

struct Setting<'a> {
    site: usize,
    kind: &'a str,
    namespace: Option<&'a str>,
    root: Node<'a>,
}

type Identity<'a> = (usize, UnitKind, &'a str, Option<&'a str>, Option<String>);

impl<'w, 'a> Expansion<'w, 'a> {
    pub fn new(workshop: Workshop<'w, 'a>, locality: Locality<'a>, bases: Vec<String>) -> Self {
        let (sites, units, skipped, reached, settings, known, provisional) = Default::default();
        Self { workshop, locality, bases, skipped, sites, units, reached, settings, known, provisional }
    }

    pub fn add_site(&mut self, name: String, kube_version: Option<Version>) -> usize {
        self.sites.push(Site { name, root: self.sites.len(), kube_version, is_rooted: false });
        self.sites.len() - 1
    }

    pub fn read<T>(&self, read: impl FnOnce(&Reader<'_, 'a>) -> T) -> T {
        let find = |site, wanted: (&str, Option<&str>, &str)| self.setting(site, wanted);
        read(&Reader { workspace: self.workshop.workspace, locality: &self.locality, find: &find })
    }

    /// For a unit that holds the object that asks for it.
    pub fn run_provisional(&mut self, unit: Unit<'a>) {
        self.provisional.insert(self.units.len());
        self.run(vec![unit]);
    }

    pub fn run(&mut self, roots: Vec<Unit<'a>>) {
        let mut wave: Vec<_> = roots.into_iter().map(|unit| self.admit(unit)).collect();
        for depth in 1.. {
            if wave.is_empty() {
                break;
            }
            if depth > MOST_WAVES || self.units.len() > MOST_UNITS {
                return wave
                    .iter()
                    .for_each(|id| self.units[*id].skip("it is past the limit of 16 levels or 20,000 units"));
            }
            self.render(&wave);
            wave.iter().for_each(|id| self.gather_settings(*id));
            wave.iter().for_each(|id| self.substitute(*id));
            wave = self.next_wave(&wave);
        }
    }

    fn admit(&mut self, mut unit: Unit<'a>) -> usize {
        if let Some(identity) = self.identity(&unit) {
            self.known.insert(identity, self.units.len());
        }
        if unit.folder().is_some_and(|folder| self.skipped.iter().any(|it| it == folder)) {
            unit.recipe = Recipe::Unavailable(SKIPPED_BY_SETTINGS);
        }
        self.units.push(unit);
        self.units.len() - 1
    }

    fn identity(&self, unit: &Unit<'a>) -> Option<Identity<'a>> {
        let declaration = unit.declaration.as_ref()?;
        let first_file =
            if let Recipe::Files(files) = &unit.recipe { files.first().map(|file| file.path.clone()) } else { None };
        let place = unit.folder().map(str::to_owned).or(first_file);
        Some((unit.cluster, unit.kind, declaration.name, declaration.namespace, place))
    }

    fn render(&mut self, wave: &[usize]) {
        // A chart's files are held until it is rendered, so a large wave goes in parts.
        const AT_ONCE: usize = 256;
        for part in wave.chunks(AT_ONCE) {
            let prepare =
                |id: &usize| self.workshop.prepare(&self.units[*id], self.sites[self.units[*id].cluster].kube_version);
            let prepared: Vec<_> = part.iter().map(prepare).collect();
            let jobs: Vec<_> = prepared.iter().filter_map(|it| it.job.as_ref()).collect();
            let mut outputs = self.workshop.renderer.run(&jobs).into_iter();
            for (&id, mut prepared) in part.iter().zip(prepared) {
                self.reached.extend(std::mem::take(&mut prepared.reach));
                let output = prepared.job.take().and_then(|_| outputs.next());
                self.workshop.finish((id, &mut self.units[id]), prepared, output);
                let workspace = self.workshop.workspace;
                self.reached.extend(self.units[id].sources.iter().filter_map(|file| workspace.path_of(file)));
            }
        }
    }

    fn gather_settings(&mut self, id: usize) {
        let unit = &self.units[id];
        for (object, is_final) in unit.members.iter().flat_map(objects) {
            if is_final && (object.is("ConfigMap") || object.is("Secret")) {
                let Object { kind, namespace, root, .. } = object;
                self.settings.entry(object.name).or_default().push(Setting {
                    site: unit.cluster,
                    kind,
                    namespace,
                    root,
                });
            }
        }
    }

    fn setting(&self, site: usize, (kind, namespace, name): (&str, Option<&str>, &str)) -> Option<Node<'a>> {
        let is_there = |it: &&Setting<'a>| it.namespace.zip(namespace).is_none_or(|(own, wanted)| own == wanted);
        self.settings.get(name)?.iter().filter(|it| (it.site, it.kind) == (site, kind)).find(is_there).map(|it| it.root)
    }

    fn substitute(&mut self, id: usize) {
        let unit = &self.units[id];
        let Some(declaration) = unit.declaration.as_ref().filter(|_| unit.kind == UnitKind::FluxKustomization) else {
            return;
        };
        let post_build = declaration.root.at("spec.postBuild");
        if !post_build.is_set() {
            return;
        }
        let mut variables = Variables::new(post_build, |kind, name| {
            self.setting(declaration.cluster, (kind, declaration.namespace, name))
        });
        variables.is_whole &= declaration.is_final;
        let unit = &mut self.units[id];
        for member in unit.members.iter_mut().filter(|_| unit.coverage == Coverage::Rendered) {
            let text = variables.substitute(member.file);
            if text != member.file.text {
                let filled = self.workshop.workspace.add_text(&unit.name, &text);
                if !filled.has_broken_document() && filled.documents.len() == member.file.documents.len() {
                    self.workshop.map.replace(std::mem::replace(&mut member.file, filled), filled);
                }
            }
        }
        unit.variables = Some(variables);
    }

    fn next_wave(&mut self, wave: &[usize]) -> Vec<usize> {
        let mut asked = Vec::new();
        for &id in wave {
            let unit = &self.units[id];
            unit.members.iter().for_each(|member| self.locality.learn_sources(member.file));
            let declarations = unit.members.iter().flat_map(objects).filter(|(object, _)| !object.is_live);
            asked.extend(declarations.filter_map(|(object, is_final)| {
                Some((id, Kind::of(&object)?, declaration(&object, unit.cluster, is_final)))
            }));
        }
        if asked.is_empty() {
            return Vec::new();
        }
        self.settle(asked.iter().map(|(_, kind, declaration)| (*kind, declaration.root)));
        let generated: Vec<_> = asked
            .iter()
            .filter(|(_, kind, _)| *kind == Kind::ApplicationSet)
            .flat_map(|(id, _, set)| self.generate(*id, set))
            .collect();
        self.settle(generated.iter().map(|(_, kind, declaration)| (*kind, declaration.root)));
        let mut children: Vec<_> = (asked.into_iter().chain(generated))
            .flat_map(|(parent, kind, declaration)| {
                self.read(|reader| reader.units(kind, &declaration)).into_iter().map(move |unit| (parent, unit))
            })
            .collect();
        children.iter_mut().for_each(|(_, unit)| self.place(unit));
        let mut next = Vec::new();
        for id in std::mem::take(&mut self.provisional) {
            let own = children.iter().position(|(parent, unit)| {
                *parent == id && self.identity(unit).and_then(|it| self.known.get(&it)) == Some(&id)
            });
            let Some((_, again)) = own.map(|at| children.remove(at)) else { continue };
            if again.spec().map(Node::to_json) == self.units[id].spec().map(Node::to_json) {
                self.units[id].declaration = again.declaration;
            } else {
                self.units[id] = again;
                children.retain(|(parent, _)| *parent != id);
                next.push(id);
            }
        }
        for (_, unit) in children {
            if self.identity(&unit).is_none_or(|identity| !self.known.contains_key(&identity)) {
                next.push(self.admit(unit));
            }
        }
        next
    }

    pub fn settle(&mut self, declarations: impl Iterator<Item = (Kind, Node<'a>)>) {
        for (kind, root) in declarations {
            kind.paths(root.get("spec"), &self.locality)
                .into_iter()
                .for_each(|(source, path)| self.locality.vote(source, &path));
        }
        self.locality.settle(self.workshop.workspace, &self.bases);
    }

    fn generate(&mut self, parent: usize, set: &Declaration<'a>) -> Vec<(usize, Kind, Declaration<'a>)> {
        let mut remarks = Vec::new();
        let files = self.read(|reader| reader.generate(set.root, &mut remarks));
        self.units[parent].remarks.extend(remarks.into_iter().filter(|_| set.is_final));
        files.iter().for_each(|file| self.workshop.map.add(file, Origin::Filled(set.root.at("spec.template"))));
        let is_final = set.is_final && !set.root.at("spec.templatePatch").is_set();
        let applications = files.into_iter().flat_map(Object::all_in).map(|object| {
            (
                parent,
                Kind::Application,
                Declaration {
                    namespace: set.namespace,
                    maker: Some(set.root),
                    ..declaration(&object, set.cluster, is_final)
                },
            )
        });
        applications.collect()
    }

    /// Puts a unit in the cluster that it deploys to.
    pub fn place(&mut self, unit: &mut Unit<'a>) {
        let Some(declaration) = &unit.declaration else { return };
        let root = self.sites[declaration.cluster].root;
        unit.cluster = match declared::destination(declaration.root.get("spec")) {
            None if unit.kind == UnitKind::Application => root,
            None => declaration.cluster,
            Some(name) => {
                self.sites.iter().position(|site| site.root == root && site.name == name).unwrap_or_else(|| {
                    self.sites.push(Site {
                        name: name.to_owned(),
                        root,
                        kube_version: self.sites[root].kube_version,
                        is_rooted: false,
                    });
                    self.sites.len() - 1
                })
            }
        };
    }
}

/// Each whole object in the namespace that it ends in, and whether no patch is still to be applied to it.
fn objects<'m, 'a>(member: &'m Member<'a>) -> impl Iterator<Item = (Object<'a>, bool)> + use<'m, 'a> {
    let applied = member.applied.as_ref().filter(|applied| !applied.is_patch);
    applied.into_iter().flat_map(|applied| {
        Object::all_in(member.file).filter(|object| applied.deploys(object)).map(|object| {
            let is_final = !applied.may_change(&object, "spec") && !applied.may_change(&object, "ata");
            (Object { namespace: applied.namespace_of(&object), ..object }, is_final)
        })
    })
}

pub fn declaration<'a>(object: &Object<'a>, cluster: usize, is_final: bool) -> Declaration<'a> {
    Declaration { root: object.root, name: object.name, namespace: object.namespace, cluster, is_final, maker: None }
}
