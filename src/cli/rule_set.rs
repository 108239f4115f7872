//! The rules that the flags ask for.

use super::Failure;
use super::arguments::Choice;
use crate::rule::{self, Checking, RuleSet, Selection};

pub fn load(choice: &Choice) -> Result<RuleSet, Failure> {
    let files = rule::read_files(&choice.files.paths)?;
    let mut rules = rule::load(&files, &choice.tunings, Checking::OnFirstUse)?;
    choice.tunings.iter().try_for_each(|tuning| rules.check_tuning(tuning))?;
    let selection = Selection {
        select: choice.select.clone(),
        extend: choice.extend_select.clone(),
        ignore: choice.ignore.clone(),
    };
    selection.apply(&mut rules)?;
    if rules.selected().next().is_none() {
        return Err("no rule is left to run; check --select and --ignore".to_owned().into());
    }
    Ok(rules)
}
