//! All the objects of one run, indexed. The world is open: an absent object may be defined elsewhere.

use rustc_hash::FxHashMap;

use super::applied::{Applied, Member};
use super::file::File;
use super::file_path::folder;
use super::index::{Hits, Index, Place};
use super::installer::Installer;
use super::kustomize::Overlays;
use super::object::{Object, ObjectId};
use super::workload::Workload;
use super::{Options, order, resource, selector};

use crate::cluster::Vocabulary;

/// Only this many namesakes are compared, so that copies of one object cannot take quadratic time.
const MOST_NAMESAKES: usize = 32;

pub struct ObjectSet<'a> {
    /// In the order of their indexes.
    pub files: Vec<&'a File>,
    pub options: &'a Options,
    pub vocabulary: &'a Vocabulary,
    pub objects: Vec<Object<'a>>,
    pub(super) overlays: Overlays<'a>,
    /// Workloads by each label of their pods, and all of them under None.
    pub(super) pod_labels: Index<'a, Option<(&'a str, &'a str)>>,
    /// By the kind and name of their target.
    pub(super) autoscalers: Index<'a, (&'a str, &'a str)>,
    /// By kind and name, and all of a kind under None.
    names: Index<'a, (&'a str, Option<&'a str>)>,
    /// CRDs by the group and kind that they define.
    definitions: Index<'a, (&'a str, &'a str)>,
    /// By the index of the file.
    members: FxHashMap<u32, Placed<'a>>,
}

struct Placed<'a> {
    member: Member<'a>,
    /// The first file of its folder, or of the unit that builds it.
    folder: u32,
}

impl<'a> ObjectSet<'a> {
    pub fn new(
        members: impl IntoIterator<Item = impl Into<Member<'a>>>,
        options: &'a Options,
        vocabulary: &'a Vocabulary,
    ) -> Self {
        let mut members: Vec<Member<'a>> = members.into_iter().map(Into::into).collect();
        members.sort_by_key(|member| member.file.index);
        members.dedup_by_key(|member| member.file.index);
        let files: Vec<_> = members.iter().map(|member| member.file).collect();
        let mut folders = FxHashMap::default();
        let placed = members.into_iter().map(|member| {
            let unit = member.applied.as_ref().and_then(|applied| applied.installer.map(|_| applied.unit));
            let home = unit.ok_or(folder(&member.file.path));
            (member.file.index, Placed { folder: *folders.entry(home).or_insert(member.file.index), member })
        });
        let mut set = Self {
            overlays: Overlays::new(&files),
            files,
            options,
            vocabulary,
            objects: Vec::new(),
            pod_labels: Index::default(),
            autoscalers: Index::default(),
            names: Index::default(),
            definitions: Index::default(),
            members: placed.collect(),
        };
        set.read_objects();
        set.settle_namespaces();
        order::assign_steps(&mut set.objects, |object| {
            let applied = set.members.get(&object.file.index).and_then(|placed| placed.member.applied.as_ref());
            applied.is_some_and(|applied| applied.keeps_order) || set.overlays.keeps_order(object.file)
        });
        set.index_objects();
        set
    }

    pub fn file(&self, index: u32) -> Option<&'a File> {
        self.members.get(&index).map(|placed| placed.member.file)
    }

    /// Every object that is not a kustomize patch.
    pub fn whole_objects(&self) -> impl Iterator<Item = &Object<'a>> {
        self.objects.iter().filter(|object| !object.patch)
    }

    pub fn of_kind(&self, kind: &str) -> impl Iterator<Item = &Object<'a>> {
        self.whole_objects().filter(move |object| object.is(kind))
    }

    pub fn place(&self, object: &Object<'a>) -> Place<'a> {
        Place { namespace: object.namespace, ..self.place_of_file(object.file.index) }
    }

    pub fn place_of_file(&self, file: u32) -> Place<'a> {
        self.members.get(&file).map_or(Place::anywhere(None), |placed| Place {
            file,
            folder: placed.folder,
            namespace: None,
        })
    }

    /// The place to search from when `object` refers to something in `namespace`.
    pub fn place_in(&self, object: &Object<'a>, namespace: Option<&'a str>) -> Place<'a> {
        Place { namespace: namespace.filter(|_| !self.may_move(object)), ..self.place(object) }
    }

    /// The nearest objects of this kind and name.
    pub fn find(&self, kind: &'a str, name: &'a str, from: Place<'a>) -> Vec<&Object<'a>> {
        self.resolve(self.names.nearest(&(kind, Some(name)), from)).collect()
    }

    /// Some of the nearest objects of this kind, whatever their names.
    pub fn siblings(&self, kind: &'a str, from: Place<'a>) -> Vec<&Object<'a>> {
        self.resolve(self.names.nearest(&(kind, None), from)).collect()
    }

    pub fn definition(&self, object: &Object<'a>) -> Option<&Object<'a>> {
        let from = Place { namespace: None, ..self.place(object) };
        self.resolve(self.definitions.nearest(&(object.group, object.kind), from)).next()
    }

    /// The name of its resource, which RBAC and admission rules use.
    pub fn plural(&self, object: &Object<'a>) -> String {
        let defined = self.definition(object).and_then(|crd| crd.spec().at("names.plural").text());
        defined.map_or_else(|| resource::plural(object.kind), str::to_owned)
    }

    /// Whether a kustomize build may change the part of `object` that `word` names.
    pub fn may_change(&self, object: &Object<'_>, word: &str) -> bool {
        self.built(object.file).map_or_else(|| self.overlays.may_change(object, word), |it| it.may_change(object, word))
    }

    pub(super) fn may_rewrite(&self, object: &Object<'_>) -> bool {
        self.built(object.file).is_some_and(|applied| applied.may_rewrite(object))
    }

    pub fn may_move(&self, object: &Object<'_>) -> bool {
        self.built(object.file).map_or_else(|| self.overlays.may_move(object), |applied| applied.may_move(object))
    }

    /// Whether it is a patch, or a patch among the inputs refers to it.
    pub fn is_entangled(&self, object: &Object<'_>) -> bool {
        object.patch || ["metadata", "op"].iter().any(|word| self.may_change(object, word))
    }

    /// Whether the file holds patches or other instructions for a build.
    pub(super) fn is_patch_file(&self, file: &File) -> bool {
        self.built(file).map_or_else(|| self.overlays.is_patch_file(file), |applied| applied.is_patch)
    }

    /// Whether a tool reads the file as part of a unit, so that it must be YAML.
    pub(super) fn is_built(&self, file: &File) -> bool {
        self.built(file).is_some()
    }

    /// Whether it is in a unit's plain manifest: neither the input of a build, nor the output of a chart.
    pub(super) fn is_applied_as_written(&self, object: &Object<'_>) -> bool {
        self.applied(object.file).is_some_and(|applied| applied.pending.is_none())
            && !self.overlays.includes(object.file)
            && object.document.source.is_none()
    }

    fn applied(&self, file: &File) -> Option<&Applied<'a>> {
        self.members.get(&file.index)?.member.applied.as_ref()
    }

    /// None for a plain manifest, about which only the files around it can tell.
    fn built(&self, file: &File) -> Option<&Applied<'a>> {
        self.applied(file).filter(|applied| applied.installer.is_some())
    }

    pub(super) fn resolve<'s>(&'s self, hits: Hits<'s>) -> impl Iterator<Item = &'s Object<'a>> {
        hits.ids().take(MOST_NAMESAKES).map(|id| &self.objects[id])
    }

    fn read_objects(&mut self) {
        let by_file: Vec<Vec<Object<'a>>> = self.files.iter().map(|file| Object::all_in(file).collect()).collect();
        let shown: Vec<_> = by_file.iter().map(|objects| Installer::detect(objects)).collect();
        let is_rendered = |file: &File| file.documents.iter().any(|document| document.source.is_some());
        let folder_of = |file: &File| self.place_of_file(file.index).folder;
        let argo_files = self
            .files
            .iter()
            .zip(&shown)
            .filter(|(file, shown)| **shown == Some(Installer::Argocd) && !is_rendered(file));
        let argo_folders: rustc_hash::FxHashSet<u32> = argo_files.map(|(file, _)| folder_of(file)).collect();

        let mut all = Vec::new();
        for ((file, objects), shown) in self.files.iter().zip(by_file).zip(shown) {
            let (folder, built) = (folder_of(file), self.built(file));
            let installer = built.and_then(|it| it.installer).unwrap_or(match (self.options.installer, shown) {
                (Some(Installer::Kubectl) | None, None)
                    if self.overlays.includes(file) && !argo_folders.contains(&folder) =>
                {
                    Installer::Kustomize
                }
                (Some(chosen), _) => chosen,
                (None, _) if argo_folders.contains(&folder) && !is_rendered(file) => Installer::Argocd,
                (None, shown) => shown.unwrap_or(Installer::Kubectl),
            });
            // An Argo CD application is a folder, and its waves order all of its files.
            let is_whole_folder = built.is_some() || installer == Installer::Argocd && !is_rendered(file);
            let unit = if is_whole_folder { 2 * folder as usize + 1 } else { 2 * file.index as usize };
            let deployed_by = self.applied(file).map(|applied| applied.unit);
            for object in objects.into_iter().filter(|object| built.is_none_or(|applied| applied.deploys(object))) {
                let is_guessed_patch = || !object.root.is_literal() && self.overlays.is_patch(&object);
                let patch = built.map_or_else(is_guessed_patch, |applied| applied.is_patch);
                all.push(Object { id: all.len(), patch, installer, unit, deployed_by, ..object });
            }
        }
        self.objects = all;
    }

    fn settle_namespaces(&mut self) {
        for crd in self.objects.iter().filter(|object| object.is("CustomResourceDefinition") && !object.patch) {
            if let Some(defined) = crd.spec().get("group").text().zip(crd.spec().at("names.kind").text()) {
                self.definitions.insert(defined, Place { namespace: None, ..self.place(crd) }, crd.id);
            }
        }
        for id in 0..self.objects.len() {
            let object = &self.objects[id];
            let namespaced = match self.definition(object) {
                Some(crd) => crd.spec().get("scope").text() != Some("Cluster"),
                None => !resource::is_cluster_scoped(object.group, object.kind) && object.root.get("metadata").exists(),
            };
            let default = self.options.namespace.as_deref().filter(|_| object.root.at("metadata.namespace").is_empty());
            let is_settled = self.built(object.file).is_some() || !self.overlays.may_move(object);
            let namespace = self.applied(object.file).map_or(object.namespace, |applied| applied.namespace_of(object));
            let namespace = namespace.or(default).filter(|_| namespaced && is_settled);
            (self.objects[id].namespaced, self.objects[id].namespace) = (namespaced, namespace);
        }
    }

    fn index_objects(&mut self) {
        for object in self.objects.iter().filter(|object| !object.patch) {
            let (place, id): (Place<'a>, ObjectId) = (self.place(object), object.id);
            if let Some(kind) = indexed_kind(object) {
                self.names.insert((kind, Some(object.name)), place, id);
                self.names.insert((kind, None), place, id);
            } else {
                self.names.insert((object.group, Some(object.name)), place, id);
            }
            if Workload::of(object).is_some() {
                let labels = object.pod_template.at("metadata.labels").entries();
                let labels = labels.map(|(key, value)| Some((key, selector::label_value(value))));
                labels.chain([None]).for_each(|label| self.pod_labels.insert(label, place, id));
            }
            if object.is("HorizontalPodAutoscaler") || (object.group, object.kind) == ("keda.sh", "ScaledObject") {
                let target = object.spec().get("scaleTargetRef");
                let kind = target.get("kind").text().unwrap_or("Deployment");
                self.autoscalers.insert((kind, target.get("name").text().unwrap_or_default()), place, id);
            }
        }
    }
}

/// Other custom resources go by their group, since some share a kind with these: Knative has its own Service.
fn indexed_kind<'a>(object: &Object<'a>) -> Option<&'a str> {
    let is_wanted = resource::is_built_in(object.group)
        || matches!((object.group, object.kind), ("cert-manager.io", "Certificate") | ("argoproj.io", "Rollout"));
    is_wanted.then_some(object.kind)
}
