//! The kinds of fact that configs give. They state structure; what is wrong with it is for rules to say.

mod backend;
mod control_plane;
mod duplicate;
mod guesses;
mod install;
mod monitor;
mod network;
mod object;
mod pod;
mod reference;
mod route;
mod selection;
mod sink;
mod sub_path;
mod syntax;
mod trust;
mod webhook;

use super::fields::{at, derived, list, maybe, maybe_mention, mention, text};
use super::set::ObjectSet;
use crate::fact::kinds;
pub use sink::{COMMON_FIELDS, ConfigFact, Sink};
pub use syntax::{SuppressionUse, suppression_fact};

pub const SUPPRESSION: &str = syntax::Suppression::SCHEMA.name;

type Maker = for<'s> fn(&'s ObjectSet<'s>, &mut Sink<'s, '_>);

kinds! {
    object::ObjectFact from objects,
    duplicate::Duplicate from duplicates,
    object::Definition from definitions,
    object::ApiService from api_services,
    pod::WorkloadFact from workloads,
    pod::Container from containers,
    pod::Mount from mounts,
    sub_path::SubPath from sub_paths,
    pod::Resource from resources,
    selection::Service from services,
    selection::PortName from port_names,
    selection::DisruptionBudget from disruption_budgets,
    reference::Reference from references,
    reference::Generator from generators,
    route::RoutePort from route_ports,
    monitor::MonitorPort from monitor_ports,
    webhook::WebhookFact from webhooks,
    webhook::WebhookInstall from webhook_installs,
    backend::ServiceCall from service_calls,
    backend::Backend from backends,
    trust::Trust from trusts,
    install::CustomResource from custom_resources,
    install::NamespaceUse from namespace_uses,
    control_plane::FlagFact from flags,
    control_plane::LeaderElection from leader_elections,
    control_plane::LeaseAccess from lease_accesses,
    control_plane::Etcd from etcds,
    network::PodRange from pod_ranges,
    network::ServiceRange from service_ranges,
    syntax::SyntaxError from syntax_errors,
    syntax::Template from templates,
    // The engine makes these, once it has run.
    syntax::Suppression,
}

/// Makes every fact of the kind with this name.
pub fn each_fact<'s>(set: &'s ObjectSet<'s>, kind: &str, emit: &mut dyn FnMut(ConfigFact<'s>)) {
    if let Some(make) = maker(kind) {
        make(set, &mut Sink { set, emit });
    }
}
