//! Facts about the ports that a ServiceMonitor of the Prometheus Operator scrapes.

use super::{Sink, derived, list, mention, text};
use crate::fact::{Field, Type, kind};
use crate::manifest::index::{Index, Reach};
use crate::manifest::object::Object;
use crate::manifest::selector::{Selector, label_value};
use crate::manifest::set::ObjectSet;

/// A selector that has to be tried on more Services than this is not judged, to keep the time linear.
const MOST_CANDIDATES: usize = 256;

kind!(MonitorPort, "monitor-port", "The `port` of an endpoint of a ServiceMonitor that selects Services among the inputs. Paths start at that port.", {
    port: Text "as it is written",
    services: List "the Services that it selects",
    found: Bool "whether any of those has a port of that name; no value if that cannot be told",
    ports: List "the names of their ports",
    everywhere: Bool "whether it selects in every namespace",
});

type ByLabel<'s> = Index<'s, (&'s str, &'s str)>;

pub fn monitor_ports<'s>(set: &'s ObjectSet<'s>, sink: &mut Sink<'s, '_>) {
    let by_label = std::cell::LazyCell::new(|| services_by_label(set));
    for monitor in set.whole_objects().filter(|it| (it.group, it.kind) == ("monitoring.coreos.com", "ServiceMonitor")) {
        let everywhere = monitor.spec().at("namespaceSelector.any").is_true();
        let Some(services) = selected(set, &by_label, monitor, everywhere).filter(|it| !it.is_empty()) else {
            continue;
        };
        let lists = services.iter().map(|service| service.spec().get("ports"));
        let names: Vec<_> = lists
            .clone()
            .flat_map(|ports| ports.items())
            .map(|port| port.get("name"))
            .filter(|it| it.is_set())
            .collect();
        let is_open = lists.chain(names.iter().copied()).any(|node| node.is_placeholder())
            || ["port", "elector"].iter().any(|word| set.may_change(monitor, word))
            || services.iter().any(|service| set.may_change(service, "port"));
        for port in monitor.spec().get("endpoints").items().map(|endpoint| endpoint.get("port")) {
            let Some(wanted) = port.known().filter(|name| !name.is_empty()) else { continue };
            let fact = MonitorPort {
                port: text(port),
                services: list(services.iter().map(|service| mention(service))),
                found: derived((!is_open).then(|| names.iter().any(|name| name.text() == Some(wanted)))),
                ports: list(names.iter().copied().map(text)),
                everywhere: Field::derived(everywhere),
            };
            sink.push(monitor, port, fact);
        }
    }
}

fn services_by_label<'s>(set: &'s ObjectSet<'s>) -> ByLabel<'s> {
    let mut index = Index::default();
    for service in set.of_kind("Service") {
        for (key, value) in service.labels().entries() {
            index.insert((key, label_value(value)), set.place(service), service.id);
        }
    }
    index
}

/// None if that cannot be told, or if the selector asks for no label's value and so may pick anything.
fn selected<'s>(
    set: &'s ObjectSet<'s>,
    by_label: &ByLabel<'s>,
    monitor: &'s Object<'s>,
    everywhere: bool,
) -> Option<Vec<&'s Object<'s>>> {
    let selector = Some(Selector::new(monitor.spec().get("selector"))).filter(|it| !it.has_placeholder())?;
    let named = monitor.spec().at("namespaceSelector.matchNames").items();
    let places: Vec<_> = match named.len() {
        _ if everywhere => vec![set.place_in(monitor, None)],
        0 => vec![set.place(monitor)],
        _ => named.map(|namespace| set.place_in(monitor, namespace.known())).collect(),
    };
    let by_term = selector.required().map(|term| {
        let labels = term.values.iter().map(|value| (term.key, *value));
        let hits = labels.flat_map(|label| places.iter().map(move |place| by_label.within(Reach::Run, &label, *place)));
        hits.flat_map(|hits| hits.ids()).take(MOST_CANDIDATES + 1).collect::<Vec<_>>()
    });
    let mut candidates = by_term.min_by_key(Vec::len).filter(|ids| ids.len() <= MOST_CANDIDATES)?;
    candidates.sort_unstable();
    candidates.dedup();
    Some(candidates.into_iter().map(|id| &set.objects[id]).filter(|it| selector.matches(it.labels())).collect())
}
