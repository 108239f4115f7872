//! `planelint test`.

use std::io::{self, Write};

use rayon::prelude::*;

use super::arguments::Test;
use super::terminal::Terminal;
use super::{Exit, Failure};
use crate::rule::{self, Checking, RuleFile, Selection};
use crate::run::examples::{check_example, check_noise};

pub fn run(test: &Test, terminal: &Terminal) -> Result<Exit, Failure> {
    let user = rule::read_files(&test.paths)?;
    let checking = if user.is_empty() { Checking::Now } else { Checking::OnFirstUse };
    let mut rules = rule::load(&user, &[], checking)?;
    Selection { select: vec!["*".to_owned()], ..Selection::default() }.apply(&mut rules)?;
    let files = if user.is_empty() { RuleFile::embedded() } else { user };
    let file = |path: &str, built_in: bool| files.iter().find(|file| file.path == path && file.built_in == built_in);

    let tested: Vec<_> = rules.rules.iter().filter_map(|rule| Some((rule, file(&rule.path, rule.built_in)?))).collect();
    let examples = tested
        .par_iter()
        .flat_map(|(rule, file)| rule.examples.par_iter().map(|example| (*file, check_example(rule, example, &rules))));
    let noise = rules
        .noise
        .par_iter()
        .filter_map(|noise| Some((file(&noise.path, noise.built_in)?, check_noise(noise, &rules))));
    let results: Vec<_> = examples.chain(noise).collect();

    let mut out = Vec::new();
    let mut failed = 0;
    for (file, mistake) in results.iter().filter_map(|(file, result)| Some((file, result.clone().err()?))) {
        failed += 1;
        write!(out, "{}", mistake.in_file(&file.path, &file.text).render(terminal.color))?;
    }
    for (rule, _) in &tested {
        for (fires, kind) in [(true, "that fires"), (false, "that stays silent")] {
            if !rule.examples.iter().any(|example| example.fires.is_some() == fires) {
                writeln!(out, "note: {} has no example {kind}", rule.id)?;
            }
        }
    }
    writeln!(out, "examples: {} passed, {failed} failed", results.len() - failed)?;
    (if failed == 0 { Exit::Clean } else { Exit::Findings }).after_writing(io::stdout().write_all(&out))
}
