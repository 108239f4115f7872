//! `planelint rules`.

use std::collections::BTreeSet;
use std::io::{self, Write};

use super::arguments::Rules;
use super::settings::Settings;
use super::terminal::Terminal;
use super::{Exit, Failure, rule_set};
use crate::report::Style;
use crate::rule::{Purpose, Rule};

pub fn list(arguments: &Rules, terminal: &Terminal) -> Result<Exit, Failure> {
    let rules = rule_set::load(&arguments.choice, &Settings::load(&arguments.choice)?, Purpose::Lint)?;
    // Without a selection, the rules that are off by default are listed too.
    let lists_all = arguments.choice.select.is_empty() && arguments.choice.ignore.is_empty();
    let area = |rule: &Rule| rules.files[rule.file].area().unwrap_or("own");
    let areas: BTreeSet<_> = rules.rules.iter().map(area).collect();
    let wanted = arguments.area.as_deref();
    if let Some(unknown) = wanted.filter(|wanted| !areas.contains(wanted)) {
        return Err(format!("there is no area {unknown}; the areas are {}", Vec::from_iter(areas).join(", ")).into());
    }
    let mut listed: Vec<_> = rules.rules.iter().filter(|rule| lists_all || rule.selected).collect();
    listed.retain(|rule| wanted.is_none_or(|wanted| wanted == area(rule)));
    listed.sort_by_key(|rule| area(rule));
    let area_width = listed.iter().map(|rule| area(rule).len()).max().unwrap_or_default();
    let width = listed.iter().map(|rule| rule.id.len()).max().unwrap_or_default();
    let mut out = io::BufWriter::new(io::stdout().lock());
    for rule in listed {
        let severity = if rule.selected { rule.severity.name() } else { "off" };
        let padded = format!("{:width$}", rule.id);
        let id = Style::Strong.paint(&padded, terminal.color);
        writeln!(out, "{id}  {severity:7}  {:area_width$}  {}", area(rule), rule.summary)?;
    }
    out.flush()?;
    Ok(Exit::Clean)
}
