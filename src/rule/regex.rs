//! Regexes that compile on first use, since a run meets few of the built-in ones.

use std::ops::Range;
use std::sync::OnceLock;

use regex_automata::meta::Regex;
use regex_automata::util::captures::Captures;
use regex_automata::util::iter::Searcher;
use regex_automata::{Anchored, Input, PatternID};
use regex_syntax::hir::Hir;

use super::located::Text;
use super::mistake::Mistake;
use super::required::Required;

#[derive(Clone, Debug)]
pub struct LazyRegex {
    pub source: String,
    /// Where it is written. None for one that stands for needles.
    pub span: Option<Range<usize>>,
    required: OnceLock<Box<Required>>,
    compiled: OnceLock<Option<Regex>>,
}

/// Whether a regex is compiled when its file loads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Checking {
    Now,
    /// For built-in files, which `planelint test` checks.
    OnFirstUse,
}

impl LazyRegex {
    pub fn new(source: &str, span: Range<usize>, checking: Checking) -> Result<Self, Mistake> {
        let regex = Self::unchecked(source.to_owned(), Some(span.clone()));
        if checking == Checking::Now {
            let compiled = parse(source).and_then(build).map_err(|reason| explain(&reason, span))?;
            regex.compiled.get_or_init(|| Some(compiled));
        }
        Ok(regex)
    }

    /// Matches any of the literals, in any case.
    pub fn any_of(literals: &[Text]) -> Self {
        let escaped: Vec<_> = literals.iter().map(|literal| regex::escape(literal)).collect();
        Self::unchecked(format!("(?i){}", escaped.join("|")), None)
    }

    pub fn unchecked(source: String, span: Option<Range<usize>>) -> Self {
        Self { source, span, required: OnceLock::new(), compiled: OnceLock::new() }
    }

    fn get(&self) -> Option<&Regex> {
        self.compiled.get_or_init(|| parse(&self.source).and_then(build).ok()).as_ref()
    }

    /// The regex, unless the text lacks its literals.
    fn get_for(&self, lower_case: &[u8]) -> Option<&Regex> {
        let mut fresh = None;
        let required = self.required.get_or_init(|| {
            fresh = parse(&self.source).ok();
            Box::new(fresh.as_ref().map(Required::of).unwrap_or_default())
        });
        required.are_in(lower_case).then_some(())?;
        match fresh {
            Some(tree) => self.compiled.get_or_init(|| build(tree).ok()).as_ref(),
            None => self.get(),
        }
    }

    pub fn is_match(&self, text: &[u8]) -> bool {
        /// A shorter text is searched in less time than its literals are.
        const SHORTEST_SIFTED: usize = 40;
        self.is_in(text, (text.len() >= SHORTEST_SIFTED).then(|| text.to_ascii_lowercase()).as_deref())
    }

    pub fn captures(&self, text: &[u8]) -> Option<Captures> {
        self.get()?.captures_iter(text).next()
    }

    /// As `is_match`, with a copy of the text in which to look for literals first.
    pub fn is_in(&self, text: &[u8], lower_case: Option<&[u8]>) -> bool {
        lower_case.map_or_else(|| self.get(), |copy| self.get_for(copy)).is_some_and(|regex| regex.is_match(text))
    }

    /// Each match in `text`, which `lower_case` is a copy of.
    pub fn matches<'a>(&'a self, text: &'a [u8], lower_case: &'a [u8]) -> impl Iterator<Item = Captures> {
        let mut searcher = Searcher::new(Input::new(text));
        std::iter::from_fn(move || {
            let regex = self.get_for(lower_case.get(searcher.input().start()..)?)?;
            let mut captures = regex.create_captures();
            searcher.advance(|input| {
                // A search that knows its start need not run backwards to find it.
                let lead = self.required.get().and_then(|it| it.first_lead(lower_case.get(input.start()..)?));
                let rest = input.clone().range(input.start() + lead.unwrap_or(0)..);
                if lead.is_some() {
                    regex.search_captures(&rest.clone().anchored(Anchored::Yes), &mut captures);
                }
                if !captures.is_match() {
                    regex.search_captures(&rest, &mut captures);
                }
                Ok(captures.get_match())
            })?;
            Some(captures)
        })
    }

    /// Where each named group matched, in order.
    pub fn named_groups(captures: &Captures) -> impl Iterator<Item = Option<Range<usize>>> {
        let names = captures.group_info().pattern_names(PatternID::ZERO).enumerate();
        names.filter(|(_, name)| name.is_some()).map(|(index, _)| Some(captures.get_group(index)?.range()))
    }

    /// The names of the groups, in order.
    pub fn group_names(&self) -> Vec<&str> {
        if let Some(Some(regex)) = self.compiled.get() {
            return regex.group_info().pattern_names(PatternID::ZERO).flatten().collect();
        }
        self.source.split("(?<").skip(1).filter_map(|rest| Some(rest.split_once('>')?.0)).collect()
    }
}

/// Classes are ASCII, because Unicode ones take a hundred times as long to compile.
fn parse(source: &str) -> Result<Hir, String> {
    let parser = |unicode| regex_syntax::ParserBuilder::new().unicode(unicode).utf8(false).multi_line(true).build();
    // A class such as `[µm]` or `\p{L}` cannot do without.
    parser(false).parse(source).or_else(|_| parser(true).parse(source).map_err(|error| error.to_string()))
}

/// The texts are short and have passed a test of literals, so a prefilter would not repay its making.
fn build(tree: Hir) -> Result<Regex, String> {
    let config = Regex::config().auto_prefilter(false).utf8_empty(false);
    Regex::builder().configure(config).build_from_hir(&tree).map_err(|error| match error.size_limit() {
        Some(limit) => format!("it compiles to more than the limit of {limit} bytes"),
        None => error.to_string(),
    })
}

fn explain(error: &str, span: Range<usize>) -> Mistake {
    let reason = error.lines().last().unwrap_or_default().trim_start_matches("error: ");
    Mistake::new(span, format!("bad regex: {reason}"))
        .help("put a backslash before a literal ( ) [ ] { } . * + ? or |, and write the regex in 'single quotes'")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rule::{Purpose, load};

    #[test]
    fn finds_what_a_search_without_literals_finds() {
        let sources = [
            r"(?i)\b(?<verb>pull(?:ed)?|back-off) (?<what>\d+)",
            r"^pull \d",
            r"(?:no )?pull \d",
            r"(?:back-off|\d+) x",
        ];
        let texts =
            ["pull x, repull 1, PULLED 2, Back-off 3", "a pull 1\npull 2", "no pull 1 and 2 x back-off x", "pull"];
        for (source, text) in sources.into_iter().flat_map(|source| texts.map(|text| (source, text))) {
            let (regex, lower_case) = (LazyRegex::unchecked(source.to_owned(), None), text.to_ascii_lowercase());
            let found = Vec::from_iter(regex.matches(text.as_bytes(), lower_case.as_bytes()).map(|it| it.get_match()));
            assert_eq!(found, Vec::from_iter(regex.get().unwrap().find_iter(text).map(Some)), "{source} in {text}");
        }
    }

    /// Only a test compiles them at once, so a group that the text hides would fill the wrong field in a real run.
    #[test]
    fn the_text_of_each_built_in_regex_shows_its_groups() {
        let rules = load(&[], &[], Purpose::Test).unwrap();
        for groups in rules.patterns.iter().flat_map(|pattern| pattern.regexes.iter().chain(&pattern.extract)) {
            let unread = LazyRegex::unchecked(groups.regex.source.clone(), None);
            assert_eq!(unread.group_names(), groups.regex.group_names(), "{}", unread.source);
        }
    }
}
