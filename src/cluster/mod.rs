//! What findings are about: entities, the edges between them, and the words that rules use for both.
//!
//! Like `fact`, these are types at which the stages meet. They know no stage.

mod address;
mod census;
mod claims;
mod graph;
mod name;
mod placement;
mod vocabulary;

pub use address::Address;
pub use census::{Census, PodHealth};
pub use claims::{Claims, Knowledge, Sought};
pub use graph::{Cluster, Edge, Entity, EntityId, Process, Relation};
pub use name::{EntityName, NODE, Name, ObjectName, POD, SERVICE, WORKLOAD, static_pod_node, workload_of};
pub use placement::{Placement, kind_cluster, without_archive_ending};
pub use vocabulary::{EXITED, Effect, EffectId, EntityKind, LAST_WORDS, Program, Role, RoleId, RoleScope, Vocabulary};
