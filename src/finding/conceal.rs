//! Takes the credentials out of a report as it leaves the engine, so that no later stage has any to show.
//!
//! A message may repeat a value without the name that gives it away. So the evidence is masked first, and what was
//! taken out of it is then masked in every word of its finding.

use std::borrow::Cow;
use std::ops::Deref;

use rayon::prelude::*;

use super::{Finding, Label, Report};
use crate::secret;

pub fn conceal(report: &mut Report) {
    report.findings.par_iter_mut().for_each(conceal_finding);
    report.unexplained.par_iter_mut().for_each(|unexplained| {
        let values = unexplained.label.take_secrets();
        mask(&mut unexplained.template, &values);
    });
    let problems = report.problems.iter_mut().map(|problem| &mut problem.message);
    problems.chain(report.units.iter_mut().flat_map(|unit| &mut unit.reason)).for_each(|text| mask(text, &[]));
}

fn conceal_finding(finding: &mut Finding) {
    let Finding { message, help, notes, subject, status_reason, labels, fix, .. } = finding;
    let values: Vec<_> = labels.iter_mut().flat_map(Label::take_secrets).collect();
    [message, help].into_iter().chain(status_reason).for_each(|text| mask(text, &values));
    let texts = notes.iter_mut().chain(labels.iter_mut().map(|Label { message, .. }| message));
    texts.chain(fix.iter_mut().map(|fix| &mut fix.message)).for_each(|text| mask(text, &values));
    subject.change_values(|text| secret::masked_with(text, &values));
    for edit in fix.iter_mut().flat_map(|fix| &mut fix.edits) {
        if let Some(shown) = edit.masked.as_mut() {
            edit.replacement = std::mem::take(shown);
        }
    }
}

fn mask<Text: Deref<Target = str> + From<String>>(text: &mut Text, values: &[String]) {
    if let Cow::Owned(masked) = secret::masked_with(text, values) {
        *text = masked.into();
    }
}
