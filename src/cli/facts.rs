//! `planelint facts`.

use std::io::{self, Write};

use super::arguments::Facts;
use super::terminal::Terminal;
use super::{Exit, Failure, rule_set};
use crate::fact::Field;
use crate::input;
use crate::report::printable;
use crate::rule::mistake::suggestion;
use crate::rule::{KindId, RuleSet};
use crate::run::facts::{Parsed, parse};

pub fn run(facts: &Facts, terminal: &Terminal) -> Result<Exit, Failure> {
    let rules = rule_set::load(&facts.choice)?;
    let names = || rules.kinds.iter().map(|kind| kind.name.as_str());
    if let Some(unknown) = facts.kind.iter().find(|wanted| names().all(|name| name != *wanted)) {
        return Err(format!("there is no kind of fact `{unknown}`; {}", suggestion(unknown, names())).into());
    }
    let options = input::Options::default();
    let (batches, mut problems) = input::discover(&facts.inputs, &options);
    let mut out = io::BufWriter::new(io::stdout());
    let (mut read, mut printed) = (0, 0);
    problems.extend(parse(&batches, &rules, &options, &mut |mut parsed| {
        read += 1;
        parsed.facts.retain(|(kind, _)| facts.kind.is_empty() || facts.kind.contains(&rules.kinds[*kind].name));
        if !facts.all && parsed.facts.is_empty() {
            return Ok(());
        }
        printed += parsed.facts.len();
        write_parsed(&parsed, &rules, &mut out)
    })?);
    let hint = if facts.all { "" } else { "; --all also prints those that gave none" };
    writeln!(out, "{printed} facts from {read} records{hint}")?;
    out.flush()?;
    terminal.problems(&problems);
    Ok(match (problems.is_empty(), read) {
        (true, 0) => terminal.error("nothing to read: found no log records and no Kubernetes objects"),
        (true, _) => Exit::Clean,
        (false, _) => Exit::Trouble,
    })
}

fn write_parsed(parsed: &Parsed, rules: &RuleSet, out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "{}:{}:{}", printable(parsed.path), parsed.position.line, parsed.position.column)?;
    for line in parsed.text.lines() {
        writeln!(out, "  | {}", printable(line))?;
    }
    if let Some(why) = parsed.noise {
        writeln!(out, "  noise: {why}")?;
    }
    parsed.facts.iter().try_for_each(|(kind, fields)| write_fact(*kind, fields, rules, out))?;
    writeln!(out)
}

fn write_fact(kind: KindId, fields: &[Field], rules: &RuleSet, out: &mut impl Write) -> io::Result<()> {
    let matching = rules.selected().filter(|rule| rule.kind == kind && rule.condition.holds(fields));
    let matching: Vec<_> = matching.map(|rule| rule.id.as_str()).collect();
    let verdict =
        if matching.is_empty() { String::new() } else { format!(" (meets the `where` of {})", matching.join(", ")) };
    writeln!(out, "  fact {}{verdict}", rules.kinds[kind].name)?;
    for ((name, _), field) in rules.kinds[kind].scope.fields.iter().zip(fields) {
        if let Some(value) = &field.value {
            writeln!(out, "    {name} = {}", printable(&value.to_argument()))?;
        }
    }
    Ok(())
}
