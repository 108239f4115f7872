//! What holds for every built-in rule.

use crate::harness::{Scratch, project};

fn rule_ids() -> Vec<String> {
    let listing = Scratch::new().run(&["rules"]).stdout;
    listing.lines().map(|line| line.split(' ').next().unwrap().to_owned()).collect()
}

#[test]
fn every_rule_has_a_passing_example_and_a_near_miss() {
    let run = Scratch::new().run(&["test"]);
    assert_eq!((run.code, run.stdout.lines().count()), (0, 1), "{}{}", run.stdout, run.stderr);
}

#[test]
fn every_rule_is_documented() {
    for path in glob::glob(project("rules/[lc]*/*.toml").to_str().unwrap()).unwrap().map(Result::unwrap) {
        let file: toml::Table = std::fs::read_to_string(&path).unwrap().parse().unwrap();
        assert!(["summary", "docs", "tags"].iter().all(|key| file.contains_key(*key)), "{}", path.display());
    }
}

#[test]
fn no_rule_id_is_in_the_source() {
    let ids = rule_ids();
    assert!(ids.len() > 10);
    for path in glob::glob(project("src/**/*.rs").to_str().unwrap()).unwrap().map(Result::unwrap) {
        let source = std::fs::read_to_string(&path).unwrap();
        let named = ids.iter().find(|id| source.contains(*id));
        assert_eq!(named, None, "{}", path.display());
    }
}
