//! From the state of each subject to findings: status, wording and labels.

use std::sync::Arc;

use super::claims::{Evidenced, claims};
use super::evidence::Evidence;
use super::plan::{BlindSpotSet, Plan};
use super::rule_state::RuleState;
use super::source::Source;
use super::subject_state::SubjectState;
use super::vague::{self, Reach};
use crate::engine::reason::{Reading, conclude};
use crate::engine::texts;
use crate::fact::{Field, Micros, SECOND, Value, format_duration};
use crate::finding::{self, Basis, Episode, Finding, Label, Latency, Status, Texts, Unexplained};
use crate::log::time_of_day;
use crate::rule::{RuleSet, Template};

/// All that is kept of a source once it has been read.
pub struct SourceResult<Found = Finding> {
    pub(super) source: finding::Source,
    /// Each with the fingerprints of its first and its last record.
    pub(super) findings: Vec<(Found, [u64; 2])>,
    pub(super) unexplained: Vec<Unexplained>,
    pub(super) covered: BlindSpotSet,
    pub(super) fingerprint: u64,
}

impl SourceResult {
    pub fn into_parts(self) -> (finding::Source, impl Iterator<Item = Finding>) {
        (self.source, self.findings.into_iter().map(|(finding, _)| finding))
    }

    /// For a run whose reports quote no line. Excerpts are a quarter of a fleet's memory.
    pub fn drop_excerpts(&mut self) {
        let labels = self.findings.iter_mut().flat_map(|(finding, _)| &mut finding.labels);
        labels.for_each(Label::drop_excerpt);
    }

    pub(super) fn of(source: &Source, plan: &Plan) -> Self {
        let (frame, vocabulary) = (source.clock.frame(), &plan.rules.vocabulary);
        let mut rule_states = Vec::from_iter(&source.rule_states);
        // A pipe shows its length only at its end, so a part of a long transcript may have been taken for a paste.
        let has_excerpt = source.is_pasted || source.is_named_log;
        rule_states.retain(|(_, rule_state)| has_excerpt || !plan.uses[rule_state.rule.kind].is_of_excerpt);
        rule_states.sort_unstable_by_key(|(rule, _)| **rule);
        let subject_states = rule_states.iter().flat_map(|&(_, rule_state)| {
            rule_state.subject_states.iter().enumerate().map(move |subject_state| (rule_state, subject_state))
        });
        let mut findings: Vec<(Finding, _)> = Vec::with_capacity(subject_states.clone().count());
        let mut reaches = Vec::new();
        findings.extend(subject_states.filter_map(|(rule_state, (index, subject_state))| {
            let (mut finding, reason) = Subject { source, rule_state, subject_state }.finding(plan.rules)?;
            if Some(index) == rule_state.overflow {
                finding.subject = [("subject".to_owned(), "(further subjects)".to_owned())].into();
                finding.keys = Texts::default();
                finding.claims = Arc::default();
                finding.notes.push(format!("this counts every subject after the first {index}, and names one of them"));
            }
            let ends = [subject_state.first.as_ref()?, subject_state.latest.as_ref()?];
            reaches.push(Reach {
                records: ends.map(|end| end.record),
                gives_way: rule_state.rule.gives_way,
                is_verdict: rule_state.rule.is_verdict(),
                quotes: rule_state.rule.quotes.is_some(),
                is_aside: ends[1].is_below_error(),
                reason,
                is_worded: !plan.uses[rule_state.rule.kind].is_of_excerpt,
            });
            Some((finding, ends.map(|end| end.fingerprint)))
        }));
        if reaches.iter().any(|reach| reach.gives_way) {
            vague::drop_needless(&mut findings, &reaches);
        }
        let placement = source.placement(vocabulary);
        let groups = source.unexplained.values();
        Self {
            source: finding::Source {
                start: source.period.map(|(start, _)| frame.instant(start)),
                end: source.period.map(|(_, end)| frame.instant(end)),
                is_zoned: frame.is_zoned(),
                year_guessed: source.period.is_some() && !frame.year_known,
                node: placement.node.as_deref().map(str::to_owned),
                placement,
                ..source.summary.clone()
            },
            findings,
            unexplained: groups
                .map(|(level, group)| Unexplained { level: level.name().to_owned(), ..group.clone() })
                .collect(),
            covered: source.covered,
            fingerprint: source.fingerprint,
        }
    }
}

struct Subject<'a> {
    source: &'a Source<'a>,
    rule_state: &'a RuleState<'a>,
    subject_state: &'a SubjectState,
}

impl Subject<'_> {
    /// With the precedence of its reason, if a rule has read one.
    fn finding(&self, rules: &RuleSet) -> Option<(Finding, Option<i32>)> {
        let (rule, subject_state) = (self.rule_state.rule, self.subject_state);
        let mut shown = subject_state.tally().shown.as_deref()?;
        if !self.is_current(shown) {
            shown = self.current_quotes().next().unwrap_or(shown);
        }
        let (status, reason) = self.status();
        let (having, slot) = (&self.rule_state.body.having, self.rule_state.body.precedence_slot);
        let row = self.row(shown, status);
        if !having.reads(slot) && !having.holds(&row) {
            return None;
        }
        let (shown, mut row, reading) = match Reading::of(rule, &row, rules) {
            None => self.other_with_reason(shown, status, rules).unwrap_or((shown, row, None)),
            reading => (shown, row, reading),
        };
        let precedence = reading.as_ref().map(|reading| reading.precedence);
        row[slot].value = precedence.map(|precedence| f64::from(precedence).into());
        if having.reads(slot) && !having.holds(&row) {
            return None;
        }
        let chosen = rule.wording.choose(rule.severity, &row);
        let text = |template: Option<&Template>| template.map(|template| template.render(&row)).unwrap_or_default();
        let last = subject_state.tally().last.as_deref().filter(|last| last.since(shown) >= SECOND);
        let related = self.rule_state.body.related.iter().zip(&subject_state.related);
        let related = related.filter_map(|(related, (_, found))| related.label.as_ref().zip(found.as_ref()));
        // Findings are most of a fleet's memory, so their lists have no spare room.
        let mut labels = Vec::with_capacity(1 + chosen.secondary.len() + related.clone().count() + last.iter().len());
        let on_reason = reading.as_ref().and_then(|reading| shown.reason_label(reading.reason()));
        let primary = on_reason.or_else(|| shown.label(chosen.label_field))?;
        labels.push(Label { primary: true, message: text(chosen.label_text), ..primary });
        for spec in chosen.secondary {
            let label = spec.field.and_then(|slot| shown.field_label(slot));
            labels.extend(label.map(|label| Label { message: text(spec.text.as_ref()), ..label }));
        }
        for (words, found) in related {
            labels.extend(found.label(None).map(|label| Label { message: words.render(&row), ..label }));
        }
        if let Some(last) = last {
            let message =
                format!("the last of {}, {} later", subject_state.tally().count, format_duration(last.since(shown)));
            labels.extend(last.label(chosen.label_field).map(|label| Label { message, ..label }));
        }

        let instant = |time| self.source.clock.frame().instant(time);
        let episodes = subject_state.episodes.iter().map(|episode| Episode {
            start: instant(episode.start),
            end: instant(episode.end),
            count: episode.counts[subject_state.side()],
        });
        let latencies = subject_state.longest_latencies().into_iter();
        let finding = Finding {
            rule: rule.id.clone(),
            severity: if self.was_retried() { chosen.severity.min(rule.keeps) } else { chosen.severity },
            status: Some(status),
            status_reason: Some(reason.into()),
            message: chosen.message.render(&row).into(),
            help: chosen.help.render(&row).into(),
            subject: texts(&rule.subject, &row),
            count: subject_state.tally().count,
            labels,
            episodes: episodes.collect(),
            latencies: latencies
                .map(|(time, took)| Latency { time: instant(time), seconds: took as f64 / 1e6 })
                .collect(),
            keys: texts(&rule.keys, &row),
            basis: Basis::Logged,
            claims: Arc::new(claims(
                Evidenced {
                    rule,
                    source: self.source,
                    state: subject_state,
                    row: &row,
                    severity: chosen.severity,
                    healed: self.healing().and_then(|record| record.time),
                },
                &rules.vocabulary,
            )),
            ..Finding::default()
        };
        Some((conclude(finding, rule, reading)?, precedence))
    }

    /// An earlier run may have ended for another reason than the last.
    fn is_current(&self, evidence: &Evidence) -> bool {
        evidence.time.zip(self.subject_state.episodes.last()).is_none_or(|(time, episode)| time >= episode.start)
    }

    fn current_quotes(&self) -> impl Iterator<Item = &Evidence> {
        self.subject_state.quoted.iter().map(|evidence| &**evidence).filter(|evidence| self.is_current(evidence))
    }

    /// A command may state its reason on any of its last lines.
    fn other_with_reason<'r>(
        &self,
        tried: &Evidence,
        status: Status,
        rules: &'r RuleSet,
    ) -> Option<(&Evidence, Vec<Field>, Option<Reading<'r>>)> {
        self.current_quotes().filter(|evidence| !std::ptr::eq(*evidence, tried)).find_map(|evidence| {
            let row = self.row(evidence, status);
            let reading = Reading::of(self.rule_state.rule, &row, rules)?;
            Some((evidence, row, Some(reading)))
        })
    }

    /// The record that shows that the fault has healed.
    fn healing(&self) -> Option<&Evidence> {
        let related = self.rule_state.body.related.iter().zip(&self.subject_state.related);
        related.filter(|(related, _)| related.recovers).find_map(|(_, (_, found))| found.as_deref())
    }

    fn was_retried(&self) -> bool {
        self.subject_state.latest.as_ref().is_some_and(|latest| self.source.life.got_past(latest.record))
    }

    fn status(&self) -> (Status, String) {
        if self.was_retried() {
            return (Status::Recovered, "the command went on to succeed".to_owned());
        }
        if let Some(healed) = self.healing() {
            let when =
                healed.time.map_or("a later record".to_owned(), |time| format!("a record at {}", time_of_day(time)));
            return (Status::Recovered, format!("{when} shows that it healed"));
        }
        let (Some(episode), Some((_, end))) = (self.subject_state.episodes.last(), self.source.period) else {
            /// A command says little after its verdict.
            const MOST_TRAILING: u64 = 60;
            let later =
                self.subject_state.latest.as_ref().map_or(0, |latest| self.source.summary.records - latest.record);
            if self.rule_state.rule.gives_way && later > MOST_TRAILING {
                return (Status::Stopped, format!("the log goes on for {later} records"));
            }
            return (Status::Ongoing, "the log has no times to show whether it ended".to_owned());
        };
        let remaining = end - episode.end;
        match remaining {
            0 => (Status::Ongoing, "the log ends on it".to_owned()),
            _ if remaining > self.rule_state.body.quiet => {
                (Status::Stopped, format!("no recurrence in the remaining {}", format_duration(remaining)))
            }
            _ => (Status::Ongoing, format!("last seen {} before the log ends", format_duration(remaining))),
        }
    }

    /// The values for the scope that `LogBody::compile` lays out.
    fn row(&self, shown: &Evidence, status: Status) -> Vec<Field> {
        let subject_state = self.subject_state;
        let field = |value: Option<Value>| Field { value, span: None };
        let time = |time: Option<Micros>| field(time.map(|time| time_of_day(time).into()));
        let mut row = Vec::with_capacity(self.rule_state.body.row_width);
        row.extend(shown.fields());
        row.extend([
            Field::derived(subject_state.tally().count as f64),
            Field::derived((subject_state.episodes.len() + subject_state.merged_episodes).max(1)),
            Field::derived(subject_state.window.bursts as f64),
            Field::derived(status.name()),
            field(subject_state.longest_episode.map(Value::Duration)),
            time(subject_state.episodes.first().map(|episode| episode.start)),
            time(subject_state.episodes.last().map(|episode| episode.end)),
            Field::derived(self.source.summary.records as f64),
            Field::derived(self.source.is_pasted),
            Field::default(),
        ]);
        row.extend(subject_state.tally().counts.iter().map(|count| Field::derived(*count as f64)));
        for values in &subject_state.collected {
            row.extend([
                Field::derived(Value::List(values.iter().cloned().map(Field::derived).collect())),
                Field::derived(values.len()),
            ]);
        }
        for (related, (_, found)) in self.rule_state.body.related.iter().zip(&subject_state.related) {
            let anchor = if related.recovers { &subject_state.latest } else { &subject_state.first };
            if let (Some(found), Some(anchor)) = (found, anchor) {
                let delay = found.time.zip(anchor.time).map(|(found, anchor)| Value::Duration((found - anchor).abs()));
                row.extend([Field::derived(true), field(delay)].into_iter().chain(found.fields()));
            }
            row.resize(related.slots.end, Field::default());
        }
        row
    }
}
