//! Applies fixes round by round until none is left, and then writes the files or makes their diffs.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Loaded;
use crate::finding::{Finding, Fixed, Problem, Report};
use crate::manifest::File;
use crate::rule::RuleSet;
use crate::{fix, input};

/// One fix can make room for another. A rule whose fix never removes its finding stops here.
const MOST_ROUNDS: usize = 20;

pub type Wanted = dyn Fn(&Finding, &RuleSet) -> bool + Send + Sync;

#[derive(Clone)]
pub struct Fixing {
    /// Whether to apply a finding's fix.
    pub is_wanted: Arc<Wanted>,
    /// Otherwise the files are left alone, and the report holds a diff.
    pub write: bool,
}

/// What happened to one file that had fixes.
#[derive(Default)]
pub struct FixResult {
    original: Option<File>,
    fixes: usize,
    pub failure: Option<String>,
}

pub fn fix_files(
    loaded: &mut Loaded,
    rules: &RuleSet,
    lint: impl Fn(&[File]) -> Vec<(usize, Finding)>,
    fixing: &Fixing,
    report: &mut Report,
) {
    let Loaded { files, origins } = loaded;
    let is_wanted = |index: usize, finding: &Finding| {
        origins.get(index).is_some_and(|it| it.reported) && (fixing.is_wanted)(finding, rules)
    };
    for (index, FixResult { original, fixes, failure }) in converge(files, lint, is_wanted) {
        let (fixed, member) = (&files[index], &origins[index].member);
        let before = original.as_ref().unwrap_or(fixed);
        let bytes = |file: &File| member.encoding.encode(&file.text);
        let failure = failure.or_else(|| match &member.disk_path {
            _ if !fixing.write => None,
            Some(path) => {
                fix::replace_file(path, &bytes(before), &bytes(fixed)).err().map(|error| input::describe(&error))
            }
            None => Some("only a plain file can be rewritten; see the edits with --diff".to_owned()),
        });
        let Some(reason) = failure else {
            let diff = (!fixing.write).then(|| fix::diff(before, fixed));
            report.fixed.push(Fixed { path: fixed.path.clone(), fixes, diff });
            continue;
        };
        report.problems.push(Problem::new(&fixed.path, format!("was not fixed: {reason}")));
        if let Some(original) = original {
            files[index] = original;
        }
    }
}

/// Fixes `files` in memory. Every round lints the result of the last, so a second run has nothing to change.
pub fn converge(
    files: &mut [File],
    lint: impl Fn(&[File]) -> Vec<(usize, Finding)>,
    is_wanted: impl Fn(usize, &Finding) -> bool,
) -> BTreeMap<usize, FixResult> {
    let mut outcomes: BTreeMap<usize, FixResult> = BTreeMap::new();
    for round in 0..=MOST_ROUNDS {
        let mut by_file: BTreeMap<usize, Vec<Finding>> = BTreeMap::new();
        for (index, finding) in lint(files) {
            let has_failed = outcomes.get(&index).is_some_and(|outcome| outcome.failure.is_some());
            if finding.fix.is_some() && !has_failed && is_wanted(index, &finding) {
                by_file.entry(index).or_default().push(finding);
            }
        }
        if by_file.is_empty() {
            break;
        }
        for (index, findings) in by_file {
            let fixes: Vec<_> = findings.iter().filter_map(|finding| finding.fix.as_deref()).collect();
            let result = match files[index].invalid_byte {
                _ if round == MOST_ROUNDS => Err(format!("the fix of {} never removes its finding", findings[0].rule)),
                Some(_) => Err("it is not valid UTF-8".to_owned()),
                None if files[index].is_paste => Err("it holds more than YAML; save the manifests alone".to_owned()),
                None => fix::apply(&files[index], &fixes),
            };
            let outcome = outcomes.entry(index).or_default();
            match result {
                Ok((fixed, applied)) => {
                    outcome.original.get_or_insert(std::mem::replace(&mut files[index], fixed));
                    outcome.fixes += applied;
                }
                Err(reason) => outcome.failure = Some(reason),
            }
        }
    }
    outcomes
}
