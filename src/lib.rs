//! A linter for Kubernetes control-plane logs and deploy configs.

mod baseline;

mod fact;

mod finding;

mod input;

mod log;
mod report;

mod rule;

mod manifest;

mod fix;

