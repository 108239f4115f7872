//! Runs the log rules over what Events and statuses say, since those quote the very errors that programs log.

use crate::cluster::{EntityName, ObjectName};
use crate::engine::log::{Reducer, TimeFilter};
use crate::fact::format_duration;
use crate::finding::{Finding, Label, Source};
use crate::input::Member;
use crate::log::Calendar;
use crate::run::scan::{Intake, Scanner};
use crate::state::{Complaint, Live, View};

/// The objects of one workload say the same, so this many stand for the rest.
const MOST_OF_WORKLOAD: usize = 3;

static ALL_TIME: TimeFilter = TimeFilter { calendar: Calendar { year: None, zone: None }, since: None, until: None };

/// Each object that has findings, as a source of its own.
pub fn findings<'s>(view: &View<'s>, cluster: &str, scanner: &Scanner) -> Vec<(Source, Vec<Finding>)> {
    let mut seen = rustc_hash::FxHashMap::default();
    let complaints = view.objects().map(|object| (object, view.complaints(object))).filter(|(_, it)| !it.is_empty());
    let chosen = complaints.filter(|(object, _)| {
        *seen
            .entry((object.kind, object.namespace, view.owner(object).name))
            .and_modify(|count| *count += 1)
            .or_insert(1)
            <= MOST_OF_WORKLOAD
    });
    chosen.filter_map(|(object, complaints)| of_object(view, object, &complaints, cluster, scanner)).collect()
}

fn of_object<'s>(
    view: &View<'s>,
    object: Live<'s>,
    complaints: &[Complaint<'s>],
    cluster: &str,
    scanner: &Scanner,
) -> Option<(Source, Vec<Finding>)> {
    let lines: Vec<_> =
        complaints.iter().map(|it| it.message.text().unwrap_or_default().replace(['\n', '\r'], " ")).collect();
    let member = Member::streamed("", cluster);
    let mut reducer = Reducer::new(scanner.plan, &ALL_TIME);
    reducer.name_stream(Some("Events".to_owned()));
    let text: String = lines.iter().flat_map(|line| [line, "\n"]).collect();
    scanner.scan(Intake::new(&member, &mut reducer, true), &mut text.as_bytes()).1.ok()?;
    let (source, findings) = reducer.finish().pop()?.into_parts();
    let name = if object.is("ReplicaSet") || object.is("Job") { view.owner(object).name } else { object.name };
    let own = ObjectName::new(view.set.vocabulary.entity_kind(object.kind), object.namespace, name);
    let findings = findings.filter_map(|mut finding| {
        let complaint = |label: &Label| complaints.get(label.position.line as usize - 1);
        let last_seen = complaint(finding.primary()?)?.event.and_then(|event| view.last_seen(event));
        let labels = finding.labels.drain(..).filter_map(|label| {
            Some(Label {
                primary: label.primary,
                message: label.message.clone(),
                ..relocated(view, complaint(&label)?, &label)?
            })
        });
        finding.labels = labels.collect();
        let reason = last_seen.map_or(format!("{object} reports it"), |age| {
            format!("{object} last reported it {} before the recording", format_duration(age))
        });
        finding.status_reason = Some(reason.into());
        finding.episodes.clear();
        let claims = finding.claims_mut();
        if claims.about.iter().all(|name| matches!(name, EntityName::Writer | EntityName::WritersNode)) {
            claims.about = vec![EntityName::Object(own.clone())];
        }
        (claims.reported_on, claims.ending) = (Some(own.clone()), None);
        finding.primary().is_some().then_some(finding)
    });
    let findings: Vec<_> = findings.collect();
    let mut source = Source {
        path: findings.first()?.primary()?.path.to_string(),
        stream: Some(object.to_string()),
        start: None,
        end: None,
        harmless: 0,
        unexplained: 0,
        ..source
    };
    source.placement = Default::default();
    source.placement.node =
        if object.is("Node") { Some(object.name) } else { object.spec().get("nodeName").known() }.map(Into::into);
    source.placement.is_reported = true;
    Some((source, findings))
}

/// Quoting and folding make a message differ from its text in the input, so the marked words are looked for there.
fn relocated(view: &View, complaint: &Complaint, label: &Label) -> Option<Label> {
    let whole = complaint.message.range();
    let marked = label.excerpt().marked_text().unwrap_or_default();
    let found = view.set.files[0].text.get(whole.clone())?.find(marked).filter(|_| !marked.is_empty());
    view.assembly.atlas.label(found.map_or(whole.clone(), |at| whole.start + at..whole.start + at + marked.len()))
}
