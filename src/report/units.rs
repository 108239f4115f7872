//! How much of a repository was checked, and why the rest was not.

use std::collections::{BTreeMap, BTreeSet};

use super::words::{counted, number};
use crate::finding::{Checked, UnitSummary};

pub fn totals(units: &[UnitSummary]) -> String {
    let whole = units.iter().filter(|unit| unit.checked == Checked::Whole).count();
    let objects = counted(units.iter().map(|unit| unit.objects).sum::<u64>(), "object");
    let clusters: BTreeSet<_> = units.iter().filter(|it| it.checked != Checked::Not).map(|it| &it.cluster).collect();
    let apart =
        if clusters.len() > 1 { format!(" in {} separate sets", number(clusters.len())) } else { String::new() };
    format!("{} of {} checked whole: {objects}{apart}", number(whole), counted(units.len(), "unit"))
}

/// A line for each reason.
pub fn gaps(units: &[UnitSummary]) -> Vec<String> {
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for unit in units {
        groups.entry((unit.checked, unit.reason.as_deref())).or_default().push(&unit.name);
    }
    let lines = groups.into_iter().filter_map(|((checked, reason), names)| {
        let others = if names.len() > 1 { format!(" (and {} more)", number(names.len() - 1)) } else { String::new() };
        Some(format!("{}: {}{others}: {}", lack(checked)?, names[0], reason?))
    });
    lines.collect()
}

/// As in `1 unit was not rendered and 2 units were not checked`. None if all were checked whole.
pub fn shortfall(units: &[UnitSummary]) -> Option<String> {
    let clauses = [Checked::Sources, Checked::Not, Checked::Part].into_iter().filter_map(|checked| {
        let count = units.iter().filter(|unit| unit.checked == checked).count();
        let verb = if count == 1 { "was" } else { "were" };
        lack(checked).filter(|_| count > 0).map(|lack| format!("{} {verb} {lack}", counted(count, "unit")))
    });
    clauses.reduce(|earlier, clause| format!("{earlier} and {clause}"))
}

pub fn unvalidated(kinds: &BTreeMap<String, u64>) -> Option<String> {
    let (commonest, _) = kinds.iter().min_by_key(|(_, count)| std::cmp::Reverse(**count))?;
    let others =
        if kinds.len() > 1 { format!(" and {}", counted(kinds.len() - 1, "other kind")) } else { String::new() };
    let total = counted(kinds.values().sum::<u64>(), "custom resource");
    Some(format!("not validated: {total} ({commonest}{others}); --schemas takes the CRDs"))
}

fn lack(checked: Checked) -> Option<&'static str> {
    match checked {
        Checked::Whole => None,
        Checked::Part => Some("checked in part"),
        Checked::Sources => Some("not rendered"),
        Checked::Not => Some("not checked"),
    }
}
