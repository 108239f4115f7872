//! The literals that every match of a regex holds.
//!
//! One needle leads to many regexes, of which a record matches one or none. Looking for their literals first
//! spares the others both the search and the compiling.

use memchr::memmem::Finder;
use regex_syntax::hir::{Class, Hir, HirKind};

/// A shorter literal is in most texts.
const SHORTEST: usize = 4;
/// More take longer to look for than the regex does.
const MOST_CHOICES: usize = 16;

/// In lower case. A match holds one of them.
type Choices = Vec<Vec<u8>>;

#[derive(Clone, Debug, Default)]
pub struct Required {
    anywhere: Vec<Vec<Finder<'static>>>,
    /// A match starts with one of these, if there are any.
    leads: Vec<Finder<'static>>,
}

impl Required {
    pub fn of(tree: &Hir) -> Self {
        let mut all = requirements(tree);
        all.sort_by_key(|choices| (choices.len(), std::cmp::Reverse(shortest(choices))));
        let finders = |choices: &Choices| choices.iter().map(|literal| Finder::new(literal).into_owned()).collect();
        Self { anywhere: all.iter().map(finders).collect(), leads: finders(&leads(tree).unwrap_or_default()) }
    }

    pub fn are_in(&self, lower_case: &[u8]) -> bool {
        self.anywhere.iter().all(|choices| choices.iter().any(|literal| literal.find(lower_case).is_some()))
    }

    /// The first place at which a match may start, if that is known.
    pub fn first_lead(&self, lower_case: &[u8]) -> Option<usize> {
        self.leads.iter().filter_map(|literal| literal.find(lower_case)).min()
    }
}

fn leads(tree: &Hir) -> Option<Choices> {
    let parts = match tree.kind() {
        HirKind::Capture(group) => return leads(&group.sub),
        HirKind::Alternation(branches) => {
            let choices = branches.iter().map(leads).collect::<Option<Vec<_>>>()?.concat();
            return (choices.len() <= MOST_CHOICES).then_some(choices);
        }
        HirKind::Concat(parts) => parts,
        HirKind::Literal(_) => std::slice::from_ref(tree),
        _ => return None,
    };
    let mut parts = parts.iter().skip_while(|part| matches!(part.kind(), HirKind::Look(_)));
    match parts.clone().map_while(spelling).flatten().collect::<Vec<_>>() {
        run if run.is_empty() => leads(parts.next()?),
        run => (run.len() >= SHORTEST).then(|| vec![run]),
    }
}

fn requirements(tree: &Hir) -> Vec<Choices> {
    match tree.kind() {
        HirKind::Capture(group) => requirements(&group.sub),
        HirKind::Repetition(repetition) if repetition.min > 0 => requirements(&repetition.sub),
        HirKind::Alternation(branches) => {
            let best = branches.iter().map(|branch| requirements(branch).into_iter().max_by_key(shortest));
            let choices = best.collect::<Option<Vec<_>>>().map(|choices| choices.concat());
            Vec::from_iter(choices.filter(|choices| choices.len() <= MOST_CHOICES))
        }
        HirKind::Concat(parts) => in_sequence(parts),
        HirKind::Literal(_) => in_sequence(std::slice::from_ref(tree)),
        _ => Vec::new(),
    }
}

fn in_sequence(parts: &[Hir]) -> Vec<Choices> {
    let (mut all, mut runs) = (Vec::new(), vec![Vec::new()]);
    for part in parts {
        match (spelling(part), runs.last_mut()) {
            (Some(bytes), Some(run)) => run.extend(bytes),
            _ => {
                all.extend(requirements(part));
                runs.push(Vec::new());
            }
        }
    }
    all.extend(runs.into_iter().filter(|run| run.len() >= SHORTEST).map(|run| vec![run]));
    all
}

/// What a part matches, in lower case, if that is only one text.
fn spelling(part: &Hir) -> Option<Vec<u8>> {
    match part.kind() {
        HirKind::Literal(literal) => Some(literal.0.to_ascii_lowercase()),
        HirKind::Class(class) => in_either_case(class).map(|letter| vec![letter]),
        _ => None,
    }
}

/// `a` for `[Aa]`, which is what `(?i)` makes of a letter.
fn in_either_case(class: &Class) -> Option<u8> {
    let Class::Bytes(class) = class else { return None };
    let [upper, lower] = class.ranges() else { return None };
    let is_pair = upper.len() == 1 && lower.len() == 1 && upper.start().to_ascii_lowercase() == lower.start();
    is_pair.then(|| lower.start())
}

fn shortest(choices: &Choices) -> usize {
    choices.iter().map(Vec::len).min().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn demands_only_what_no_match_can_lack() {
        let cases: [(&str, &[&str]); 6] = [
            (r"Failed to (?<what>\S+) pod", &["failed to ", " pod"]),
            (r"(?i)NO route", &["no route"]),
            (r"disk (?:is full|has \d+ errors)(?: again)?", &["is full| errors", "disk "]),
            (r"timed out|EOF", &[]),
            (r"(?:retry )*(?:done ){2}", &["done "]),
            (r"[Aa][Bc]cdef", &["cdef"]),
        ];
        for (source, expected) in cases {
            let tree = regex_syntax::ParserBuilder::new().unicode(false).utf8(false).build().parse(source).unwrap();
            let found = requirements(&tree).into_iter().map(|choices| String::from_utf8(choices.join(&b'|')).unwrap());
            assert_eq!(Vec::from_iter(found), expected, "{source}");
        }
    }
}
