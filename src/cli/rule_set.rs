//! The rules that the settings and the flags ask for. A flag wins.

use super::Failure;
use super::arguments::Choice;
use super::settings::Settings;
use crate::rule::mistake::Mistake;
use crate::rule::{self, Purpose, RuleFile, RuleSet, Selection};

pub fn load(choice: &Choice, settings: &Settings, purpose: Purpose) -> Result<RuleSet, Failure> {
    let paths =
        settings.file.rules.iter().map(|path| settings.existing(path, "paths start from the folder of this file"));
    let files = rule::read_files(&[paths.collect::<Result<_, _>>()?, choice.files.paths.clone()].concat())?;
    let mut rules = tuned(&files, choice, settings, purpose)?;
    settings.check_names(&rules)?;
    choice.tunings.iter().try_for_each(|tuning| rules.check_tuning(tuning))?;

    match choice.select.is_empty() {
        true => settings.selection().apply(&mut rules)?,
        false => Selection { select: choice.select.clone(), ..Selection::default() }.apply(&mut rules)?,
    }
    rules.adjust_selection(&choice.extend_select, &choice.ignore)?;
    for rule in &mut rules.rules {
        rule.severity = settings.severity_of(&rule.id).unwrap_or(rule.severity);
    }
    if rules.selected().next().is_none() {
        return Err("no rule is left to run; check --select, --ignore and the settings".to_owned().into());
    }
    Ok(rules)
}

fn tuned(files: &[RuleFile], choice: &Choice, settings: &Settings, purpose: Purpose) -> Result<RuleSet, Failure> {
    let load = |tunings: &[_]| rule::load(files, tunings, purpose);
    let written = settings.tunings()?;
    let tunings: Vec<_> = written.iter().map(|(tuning, _)| tuning).chain(&choice.tunings).cloned().collect();
    load(&tunings).or_else(|mistakes| {
        // The loader blames a bad value on the rule's default. One from the settings is better shown where it is written.
        load(&choice.tunings)?;
        let blamed = written.into_iter().find_map(|(tuning, span)| {
            let Mistake { message, help, .. } = load(&[tuning]).err()?.pop()?.mistake;
            Some(settings.refuse(Mistake { message, span, help }))
        });
        Err(blamed.unwrap_or(mistakes.into()))
    })
}
