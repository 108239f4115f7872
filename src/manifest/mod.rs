//! Deploy configs: YAML with spans, the objects in it, how they relate, and the facts that rules see.
//!
//! Knows nothing of rules, and does no I/O.

mod admission;
mod facts;
mod file;
mod index;
mod kustomize;
mod object;
mod order;
mod path;
mod process;
mod rbac;
mod resource;
mod secret;
mod selector;
mod set;
mod suppression;
mod workload;
pub mod yaml;

pub use facts::{COMMON_FIELDS, Fact, Outcome, SCHEMAS, SUPPRESSION, each_fact, suppression_fact};
pub use file::{Content, File, LARGEST_FILE};
pub use kustomize::{KUSTOMIZATION_NAMES, file_name, folder};
pub use order::Installer;
pub use path::{Path, Step};
pub use set::Set;
pub use suppression::Suppressions;

use crate::fact::Version;

/// What the configs do not say about themselves.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub kube_version: Option<Version>,
    /// The namespace of objects that state none.
    pub namespace: Option<String>,
    pub installer: Option<Installer>,
}
