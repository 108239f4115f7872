//! A linter for Kubernetes control-plane logs and deploy configs.
//!
//! Everything that is read becomes a fact: a row of typed fields, each of which remembers its span.
//! Rules are TOML and see only facts, so one language serves logs and configs.
//!
//! ```text
//! input ──► log ───────► records ──┐
//!   │                              ├──► facts ──► engine (rule) ──► findings ──► diagnose ──► report, fix
//!   ├─────► manifest ──► objects ──┤
//!   └─────► state ─────► objects ──┘
//! ```
//!
//! `run` drives these stages, and `cli` turns arguments into a run. No rule id appears in this crate's
//! source, nothing touches the network, and no result depends on the number of threads.

mod baseline;
mod cel;
mod checkout;
mod cli;
mod cluster;
mod deploy;
mod diagnose;
mod engine;
mod fact;
mod finding;
mod fix;
mod input;
mod interrupt;
mod linter;
mod log;
mod manifest;
mod program;
mod render;
mod report;
mod rule;
mod run;
mod secret;
mod server;
mod state;

pub use cli::main;
pub use linter::{Linter, Report, RuleError};
