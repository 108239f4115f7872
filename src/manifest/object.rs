//! Kubernetes objects: which documents hold them, and what each is called.

use std::fmt;

use super::document::Document;
use super::file::File;
use super::installer::{Installer, Step};
use super::resource;
use super::yaml::{Node, Shape};

pub type ObjectId = usize;

#[derive(Debug)]
pub struct Object<'a> {
    pub id: ObjectId,
    pub file: &'a File,
    pub document: &'a Document,
    pub root: Node<'a>,
    pub api_version: &'a str,
    pub group: &'a str,
    pub kind: &'a str,
    /// Empty if it has none, as with `generateName` or a kubeadm file.
    pub name: &'a str,
    /// None if it is cluster-scoped, or if the namespace is only chosen when it is installed.
    pub namespace: Option<&'a str>,
    pub namespaced: bool,
    /// A kustomize patch, which is only part of an object.
    pub patch: bool,
    pub installer: Installer,
    /// Objects of one unit are installed together, in a known order.
    pub unit: usize,
    /// The unit of a repository that it belongs to.
    pub deployed_by: Option<usize>,
    /// None for an object that a first install does not apply.
    pub step: Option<Step>,
    // Every kind of fact asks the rest of every object, and the trees of a large set are not in the cache.
    pub pod_template: Node<'a>,
    pub annotations: Node<'a>,
    /// It was read back from a cluster.
    pub is_live: bool,
}

impl<'a> Object<'a> {
    /// The objects of a document: itself, or the items of a list. Other YAML has none.
    pub fn read(file: &'a File, document: &'a Document) -> Vec<Self> {
        let mut objects = Vec::new();
        if let Some(tree) = document.tree() {
            Self::collect(file, document, tree.root(), (None, None), &mut objects);
        }
        objects
    }

    pub fn all_in(file: &'a File) -> impl Iterator<Item = Self> {
        file.documents.iter().flat_map(|document| Self::read(file, document))
    }

    fn collect(
        file: &'a File,
        document: &'a Document,
        root: Node<'a>,
        inherited: (Option<&'a str>, Option<&'a str>),
        objects: &mut Vec<Self>,
    ) {
        let api_version = root.get("apiVersion").text().or(inherited.0);
        let Some(kind) = root.get("kind").text().or(inherited.1) else { return };
        if let Some(item_kind) = kind.strip_suffix("List").filter(|_| root.get("items").exists()) {
            // The API server leaves the type out of the items of a typed list.
            let inherited = if item_kind.is_empty() { (None, None) } else { (api_version, Some(item_kind)) };
            root.get("items").items().for_each(|item| Self::collect(file, document, item, inherited, objects));
            return;
        }
        let Some(api_version) = api_version else { return };
        let group = api_version.rsplit_once('/').map_or("", |(group, _)| group);
        let is_component_config = group.ends_with(".k8s.io");
        // A kubeconfig is `v1` too.
        let is_built_in =
            resource::is_built_in(group) && (api_version.contains('/') || api_version == "v1") && kind != "Config";
        let is_object = root.get("metadata").is(Shape::Map) || is_component_config || is_built_in;
        if !is_object || group == "kustomize.config.k8s.io" {
            return;
        }
        let metadata = root.get("metadata");
        let pod_template = match kind {
            "Pod" if resource::is_built_in(group) => root,
            "CronJob" if resource::is_built_in(group) => root.at("spec.jobTemplate.spec.template"),
            _ => root.at("spec.template"),
        };
        objects.push(Self {
            id: 0,
            file,
            document,
            root,
            api_version,
            group,
            kind,
            name: metadata.get("name").text().unwrap_or_default(),
            namespace: metadata.get("namespace").known(),
            namespaced: true,
            patch: false,
            installer: Installer::Kubectl,
            unit: 0,
            deployed_by: None,
            step: None,
            pod_template,
            annotations: metadata.get("annotations"),
            is_live: metadata.get("uid").known().is_some() && metadata.get("creationTimestamp").is_set(),
        });
    }

    /// Whether it is of this built-in kind, and not a custom resource that shares the name.
    pub fn is(&self, kind: &str) -> bool {
        self.kind == kind && resource::is_built_in(self.group)
    }

    pub fn is_webhook_configuration(&self) -> bool {
        self.is("MutatingWebhookConfiguration") || self.is("ValidatingWebhookConfiguration")
    }

    pub fn version(&self) -> &'a str {
        self.api_version.rsplit('/').next().unwrap_or_default()
    }

    pub fn spec(&self) -> Node<'a> {
        self.root.get("spec")
    }

    pub fn labels(&self) -> Node<'a> {
        self.root.at("metadata.labels")
    }

    pub fn annotation(&self, key: &str) -> Node<'a> {
        self.annotations.get(key)
    }

    /// Where a label points when it means the whole object.
    pub fn name_node(&self) -> Node<'a> {
        let name = self.root.at("metadata.name");
        if name.is_set() { name } else { name.or(self.root.at("metadata.generateName")).or(self.root.get("kind")) }
    }

    /// Whether both are installed together, and this one first.
    pub fn precedes(&self, other: &Self) -> bool {
        self.unit == other.unit && self.step.zip(other.step).is_some_and(|(own, other)| own < other)
    }
}

/// `Deployment shop/web`.
impl fmt::Display for Object<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = if self.name.is_empty() { self.root.at("metadata.generateName").text() } else { None };
        let name = name.unwrap_or(self.name);
        let written = || self.root.at("metadata.namespace").known().filter(|_| self.namespaced);
        match self.namespace.or_else(written) {
            _ if name.is_empty() => out.write_str(self.kind),
            Some(namespace) => write!(out, "{} {namespace}/{name}", self.kind),
            None => write!(out, "{} {name}", self.kind),
        }
    }
}
