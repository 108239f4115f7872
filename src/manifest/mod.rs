//! Deploy configs: YAML with spans, the objects in it, how they relate, and the facts that rules see.
//!
//! Knows nothing of rules, and does no I/O.

mod admission;
mod applied;
mod calls;
mod document;
mod edges;
mod facts;
pub mod fields;
mod file;
mod file_path;
mod index;
mod installer;
mod kustomize;
mod object;
mod order;
mod path;
mod process;
mod rbac;
mod resource;
mod secret;
mod selection;
mod selector;
mod set;
mod suppression;
mod system_requests;
mod uses;
mod workload;
pub mod yaml;

pub use applied::{Applied, Member, Pending};
pub use document::{Content, Document};
pub use facts::{COMMON_FIELDS, ConfigFact, SCHEMAS, SUPPRESSION, Sink, SuppressionUse, each_fact, suppression_fact};
pub use file::{File, LARGEST_FILE};
pub use file_path::{CHART_FILE, KUSTOMIZATION_NAMES, file_name, folder, is_kustomization, resolve, within};
pub use index::{Index, Place};
pub use installer::Installer;
pub use kustomize::transformer_words;
pub use object::{Object, ObjectId};
pub use path::{Path, Step};
pub use resource::{is_built_in, is_cluster_scoped, plural};
pub use selector::{NAME_LABEL, Selector, Term};
pub use set::ObjectSet;
pub use suppression::Suppressions;
pub use uses::uses;
pub use workload::Workload;

use crate::fact::Version;

/// What the configs do not say about themselves.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub kube_version: Option<Version>,
    /// The namespace of objects that state none.
    pub namespace: Option<String>,
    pub installer: Option<Installer>,
}
