//! `planelint explain`.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::ops::Range;

use super::arguments::Explain;
use super::settings::Settings;
use super::{Exit, Failure, rule_set};
use crate::rule::{Purpose, Rule, RuleSet};

pub fn explain(explain: &Explain) -> Result<Exit, Failure> {
    let rules = rule_set::load(&explain.choice, &Settings::load(&explain.choice)?, Purpose::Explain)?;
    write_page(rules.find(&explain.id)?, &rules, &mut io::stdout().lock())?;
    Ok(Exit::Clean)
}

/// Everything about a rule, as Markdown.
pub fn write_page(rule: &Rule, rules: &RuleSet, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "# {}\n\n{}\n", rule.id, rule.summary)?;
    let state = if rule.selected { "" } else { " (off; turn it on with --extend-select)" };
    writeln!(out, "- Severity: {}{state}", rule.severity.name())?;
    if let Some(area) = rules.files[rule.file].area() {
        writeln!(out, "- Area: {area}")?;
    }
    if !rule.tags.is_empty() {
        writeln!(out, "- Tags: {}", rule.tags.join(", "))?;
    }
    for (name, value) in &rule.params {
        writeln!(out, "- Parameter: --set {}.{name}={}", rule.id, value.to_argument())?;
    }
    write_causes(rule, rules, out)?;
    for (heading, links) in [("Folds", &rule.folds), ("Caused by", &rule.caused_by)] {
        let mut ids: Vec<_> = links.iter().map(|link| link.rule.as_str()).collect();
        ids.dedup();
        if !ids.is_empty() {
            writeln!(out, "- {heading}: {}", ids.join(", "))?;
        }
    }
    writeln!(out, "\n{}", if rule.docs.is_empty() { &rule.wording.help.source } else { &rule.docs })?;
    if let Some(example) = rule.examples.iter().find(|example| example.fires.is_some()) {
        writeln!(out, "\n## Example\n\n```\n{}\n```", example.input.trim_matches('\n'))?;
    }
    Ok(())
}

fn write_causes(rule: &Rule, rules: &RuleSet, out: &mut dyn Write) -> io::Result<()> {
    let written = |span: &Range<usize>| rules.files[rule.file].text.get(span.clone()).unwrap_or_default();
    let causality = &rule.causality;
    if let Some(span) = &causality.about_span {
        writeln!(out, "- About: `{}`", written(span))?;
    }
    let effects: BTreeSet<_> = causality.effects().map(|effect| rules.vocabulary.effects[effect].0.as_str()).collect();
    if !effects.is_empty() {
        writeln!(out, "- Effects: {}", Vec::from_iter(effects).join(", "))?;
    }
    causality.explanation_spans.iter().try_for_each(|span| writeln!(out, "- Explained by: `{}`", written(span)))
}
