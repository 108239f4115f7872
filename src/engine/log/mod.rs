//! The engine for logs.
//!
//! Workers run a `Matcher` over chunks, each knowing nothing of the others. One `Reducer` then takes
//! their digests in order and keeps all that depends on time. `merge` joins the sources of a run.

mod burst;
mod conclude;
mod evidence;
mod extract;
mod gate;
mod matcher;
mod memo;
mod merge;
mod plan;
mod reducer;
mod residue;
mod source;
mod track;
mod watch;

pub use conclude::Conclusion;
pub use extract::Fact;
pub use matcher::{Digest, Matcher};
pub use merge::merge;
pub use plan::{Gating, Plan};
pub use reducer::{Origin, Period, Reducer};
