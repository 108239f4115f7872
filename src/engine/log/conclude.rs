//! From tracks to findings: status, wording and labels.

use super::evidence::Evidence;
use super::plan::Lifted;
use super::source::Source;
use super::track::Track;
use super::watch::{MOST_SUBJECTS, Watch};
use crate::engine::texts;
use crate::fact::{Field, Micros, SECOND, Value, format_duration};
use crate::finding::{self, Episode, Finding, Label, Latency, Status, Unexplained};
use crate::log::time_of_day;
use crate::rule::Template;

/// All that is kept of a source once it has been read.
pub struct Conclusion {
    pub(super) source: finding::Source,
    /// Each with the fingerprints of its first and its last record.
    pub(super) findings: Vec<(Finding, [u64; 2])>,
    pub(super) unexplained: Vec<Unexplained>,
    pub(super) lifted: Lifted,
    pub(super) fingerprint: u64,
}

impl Conclusion {
    pub(super) fn of(source: &Source) -> Self {
        let frame = source.clock.frame();
        let tracks =
            source.watches.values().flat_map(|watch| watch.tracks.iter().enumerate().map(move |track| (watch, track)));
        let findings = tracks.filter_map(|(watch, (index, track))| {
            let mut finding = Subject { source, watch, track }.finding()?;
            if index == MOST_SUBJECTS {
                finding.subject = [("subject".to_owned(), "(further subjects)".to_owned())].into();
                finding.keys.clear();
                finding
                    .notes
                    .push(format!("this counts every subject after the first {MOST_SUBJECTS}, and names one of them"));
            }
            Some((finding, [track.first.as_ref()?.fingerprint, track.latest.as_ref()?.fingerprint]))
        });
        let groups = source.unexplained.values();
        Self {
            source: finding::Source {
                start: source.period.map(|(start, _)| frame.instant(start)),
                end: source.period.map(|(_, end)| frame.instant(end)),
                year_guessed: source.period.is_some() && !frame.year_known,
                ..source.summary.clone()
            },
            findings: findings.collect(),
            unexplained: groups
                .map(|(level, group)| Unexplained { level: level.name().to_owned(), ..group.clone() })
                .collect(),
            lifted: source.lifted,
            fingerprint: source.fingerprint,
        }
    }
}

struct Subject<'a> {
    source: &'a Source<'a>,
    watch: &'a Watch<'a>,
    track: &'a Track,
}

impl Subject<'_> {
    fn finding(&self) -> Option<Finding> {
        let (rule, track) = (self.watch.rule, self.track);
        let shown = track.tally().shown.as_deref()?;
        let (status, reason) = self.status();
        let row = self.row(shown, status);
        if !self.watch.timing.having.holds(&row) {
            return None;
        }
        let chosen = rule.wording.choose(rule.severity, &row);
        let text = |template: Option<&Template>| template.map(|template| template.render(&row)).unwrap_or_default();
        let mut labels =
            vec![Label { primary: true, message: text(chosen.label_text), ..shown.label(chosen.label_field)? }];
        for spec in chosen.secondary {
            let label = spec.field.and_then(|slot| shown.field_label(slot));
            labels.extend(label.map(|label| Label { message: text(spec.text.as_ref()), ..label }));
        }
        for (related, (_, found)) in self.watch.timing.related.iter().zip(&track.related) {
            let label = found.as_ref().filter(|_| related.label.is_some()).and_then(|found| found.label(None));
            labels.extend(label.map(|label| Label { message: text(related.label.as_ref()), ..label }));
        }
        if let Some(last) = track.tally().last.as_deref().filter(|last| last.since(shown) >= SECOND) {
            let message = format!("the last of {}, {} later", track.tally().count, format_duration(last.since(shown)));
            labels.extend(last.label(chosen.label_field).map(|label| Label { message, ..label }));
        }

        let instant = |time| self.source.clock.frame().instant(time);
        let episodes = track.episodes.iter().map(|episode| Episode {
            start: instant(episode.start),
            end: instant(episode.end),
            count: episode.counts[track.side()],
        });
        let latencies = track.longest_latencies().into_iter();
        Some(Finding {
            rule: rule.id.clone(),
            severity: chosen.severity,
            status: Some(status),
            status_reason: Some(reason),
            message: chosen.message.render(&row),
            help: chosen.help.render(&row),
            subject: texts(&rule.subject, &row),
            count: track.tally().count,
            labels,
            episodes: episodes.collect(),
            latencies: latencies
                .map(|(time, took)| Latency { time: instant(time), seconds: took as f64 / 1e6 })
                .collect(),
            keys: texts(&rule.keys, &row),
            ..Finding::default()
        })
    }

    fn status(&self) -> (Status, String) {
        let related = self.watch.timing.related.iter().zip(&self.track.related);
        if let Some(healed) = related.filter(|(related, _)| related.recovers).find_map(|(_, (_, found))| found.as_ref())
        {
            let when =
                healed.time.map_or("a later record".to_owned(), |time| format!("a record at {}", time_of_day(time)));
            return (Status::Recovered, format!("{when} shows that it healed"));
        }
        let (Some(episode), Some((_, end))) = (self.track.episodes.last(), self.source.period) else {
            return (Status::Ongoing, "the log has no times to show whether it ended".to_owned());
        };
        let remaining = end - episode.end;
        match remaining {
            0 => (Status::Ongoing, "the log ends on it".to_owned()),
            _ if remaining > self.watch.timing.quiet => {
                (Status::Stopped, format!("no recurrence in the remaining {}", format_duration(remaining)))
            }
            _ => (Status::Ongoing, format!("last seen {} before the log ends", format_duration(remaining))),
        }
    }

    /// The values for the scope that `Timing::compile` lays out.
    fn row(&self, shown: &Evidence, status: Status) -> Vec<Field> {
        let track = self.track;
        let field = |value: Option<Value>| Field { value, span: None };
        let time = |time: Option<Micros>| field(time.map(|time| time_of_day(time).into()));
        let mut row: Vec<_> = shown.fields().collect();
        row.extend([
            Field::derived(track.tally().count as f64),
            Field::derived((track.episodes.len() + track.merged_episodes).max(1)),
            Field::derived(track.window.bursts as f64),
            Field::derived(status.name()),
            field(track.longest_episode.map(Value::Duration)),
            time(track.episodes.first().map(|episode| episode.start)),
            time(track.episodes.last().map(|episode| episode.end)),
        ]);
        row.extend(track.tally().counts.iter().map(|count| Field::derived(*count as f64)));
        for values in &track.collected {
            row.extend([
                Field::derived(Value::List(values.iter().cloned().map(Field::derived).collect())),
                Field::derived(values.len()),
            ]);
        }
        for (related, (_, found)) in self.watch.timing.related.iter().zip(&track.related) {
            let anchor = if related.recovers { &track.latest } else { &track.first };
            if let (Some(found), Some(anchor)) = (found, anchor) {
                let delay = found.time.zip(anchor.time).map(|(found, anchor)| Value::Duration((found - anchor).abs()));
                row.extend([Field::derived(true), field(delay)].into_iter().chain(found.fields()));
            }
            row.resize(related.slots.end, Field::default());
        }
        row
    }
}
