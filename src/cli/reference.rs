//! Keeps `docs/rules.md` the same as the built-in rules. `PLANELINT_UPDATE_DOCS=1 cargo test reference` rewrites it.

use std::path::Path;

use super::explain::write_page;
use crate::rule::{self, Checking, Domain, Rule, RuleSet};

const OPENING: &str = "# Rules

<!-- Generated from rules/ by `PLANELINT_UPDATE_DOCS=1 cargo test reference`. -->

`planelint explain ID` prints any of these. A rule's severity may rise or fall with what it finds.
";

#[test]
fn the_rule_reference_is_up_to_date() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/rules.md");
    let expected = reference(&rule::load(&[], &[], Checking::OnFirstUse).unwrap());
    if std::env::var_os("PLANELINT_UPDATE_DOCS").is_some() {
        std::fs::write(&path, &expected).unwrap();
    }
    let is_current = std::fs::read_to_string(&path).unwrap().lines().eq(expected.lines());
    assert!(is_current, "docs/rules.md is out of date: run `PLANELINT_UPDATE_DOCS=1 cargo test reference`");
}

fn reference(rules: &RuleSet) -> String {
    let mut text = OPENING.to_owned();
    for (title, domain) in [("Log rule", Domain::Log), ("Config rule", Domain::Config)] {
        text += &format!("\n| {title} | Severity | Finds |\n|---|---|---|\n");
        for rule in rules.rules.iter().filter(|rule| rules.kinds[rule.kind].domain == domain) {
            let severity = if rule.selected { rule.severity.name() } else { "off" };
            text += &format!("| [{0}](#{0}) | {severity} | {1} |\n", rule.id, rule.summary.replace('|', "\\|"));
        }
    }
    text.extend(rules.rules.iter().map(section));
    text
}

/// The rule's page, with its headings one level down.
fn section(rule: &Rule) -> String {
    let mut page = Vec::new();
    write_page(rule, &mut page).unwrap();
    let (mut text, mut is_code) = ("\n".to_owned(), false);
    for line in String::from_utf8(page).unwrap().lines() {
        is_code ^= line.starts_with("```");
        text.extend([if line.starts_with('#') && !is_code { "#" } else { "" }, line, "\n"]);
    }
    text
}
