//! Recorded state: live objects, Events, tables, descriptions and unit status, as one set of objects for each cluster.
//!
//! `read` turns each form into sightings in the API's own shape. An `Assembly` merges them, and a `View` of that gives the facts.
//! Knows nothing of rules.

mod address;
mod assembly;
mod atlas;
mod census;
mod complaint;
mod draft;
mod facts;
mod kinds;
mod merge;
mod passage;
mod pod;
mod read;
mod recording;
mod sighting;
mod soundness;
mod time;
mod view;

pub use assembly::{Assembly, manifests};
pub use complaint::Complaint;
pub use facts::{SCHEMAS, STATE_FIELDS, each_fact};
pub use passage::Passage;
pub use read::{DUMP_FRAME, HOST_SECTION, LogPart, holds_state, kind_in_path, looks_live, read};
pub use recording::{LARGE, Recording};
pub use sighting::Sighting;
pub use view::{Live, Tail, View};
