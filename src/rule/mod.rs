//! Rules: the TOML schema, and its checking and compiling. Knows nothing of the files being linted.
//!
//! Names become slots and parameters become constants here, so the engine meets neither.

mod causality;
mod compile;
mod condition;
mod config;
mod file;
pub mod gate;
mod kind;
mod link;
mod load;
pub mod located;
mod log_body;
pub mod mistake;
mod naming;
pub mod node;
mod omission;
mod parsed;
mod pattern;
mod preparsed;
mod reason;
mod regex;
mod required;
mod scope;
mod select;
pub mod syntax;
mod template;
mod tuning;
mod wording;
mod words;

pub use causality::Causality;
pub use condition::{Condition, Operand, Test};
pub use config::{ConfigBody, Derivation, Join};
#[cfg(test)]
pub use file::Library;
pub use file::{RuleFile, read_files};
pub use kind::{
    Author, CALLER, COMPONENT, Domain, FactKind, KindId, LEVEL, LOG_FIELDS, QUOTED_GIST, QUOTED_OPERATION,
    QUOTED_REASON, QUOTED_TEXT, UPTIME,
};
pub use link::Link;
pub use load::load;
pub use log_body::{Burst, LogBody, Related};
pub use omission::{Omission, Part, Piece};
pub use parsed::Purpose;
pub use pattern::{BlindSpot, FactUse, Groups, Noise, Pattern};
pub use reason::ReasonBody;
pub use regex::LazyRegex;
pub use scope::Slot;
pub use select::Selection;
pub use template::Template;
pub use tuning::Tuning;
pub use wording::{Chosen, Wording};

use crate::cluster::Vocabulary;
use crate::fact::Value;
use crate::finding::Severity;

/// Everything that was loaded from the built-in and the user's rule files.
#[derive(Debug, Default)]
pub struct RuleSet {
    /// Sorted by id.
    pub rules: Vec<Rule>,
    pub kinds: Vec<FactKind>,
    /// The definitions of log facts, in the order in which they are tried.
    pub patterns: Vec<Pattern>,
    /// The definitions of config facts. Every one of them is used.
    pub derivations: Vec<Derivation>,
    pub noise: Vec<Noise>,
    pub blind_spots: Vec<BlindSpot>,
    pub vocabulary: Vocabulary,
    pub examples: Vec<SharedExample>,
    pub files: Vec<RuleFile>,
    /// Built on first use, and kept: a test of the rules scans thousands of inputs.
    gates: std::sync::OnceLock<gate::Gates>,
}

#[derive(Debug)]
pub struct Rule {
    pub id: String,
    /// Its place in `RuleSet::files`, and that of its message in the file.
    pub file: usize,
    pub span: std::ops::Range<usize>,
    pub built_in: bool,
    pub selected: bool,
    /// It is selected, or it quotes errors for a selected rule to read.
    pub runs: bool,
    pub summary: String,
    pub docs: String,
    pub severity: Severity,
    /// The least severity of a finding that has ended.
    pub keeps: Severity,
    /// It is a vague log rule about its own writer, so a better one in the same log makes it needless,
    /// or a general config rule, which another on the same line does.
    pub gives_way: bool,
    /// Whether its facts come from recorded state.
    pub reads_state: bool,
    pub tags: Vec<String>,
    pub params: Vec<(String, Value)>,
    pub kind: KindId,
    /// Tested on each fact of that kind.
    pub condition: Condition,
    pub subject: Vec<(String, Slot)>,
    /// Evaluated on the fact's fields, followed by those that describe the whole finding.
    pub wording: Wording,
    /// The error that its findings quote, on the same fields.
    pub quotes: Option<Template>,
    pub causality: Causality,
    pub body: Body,
    /// Each `[[check]]`, compiled as a rule of its own.
    pub checks: Vec<Rule>,
    pub folds: Vec<Link>,
    pub caused_by: Vec<Link>,
    /// The fields that a link from or to this rule compares.
    pub keys: Vec<(String, Slot)>,
    pub examples: Vec<syntax::Example>,
}

/// What only a rule for one kind of input has.
#[derive(Debug)]
pub enum Body {
    /// How matches add up over time.
    Log(LogBody),
    /// Paths, edits and the like.
    Config(ConfigBody),
    /// Its rank among the rules that read a quoted error.
    Reason(ReasonBody),
}

/// An example of a fact, or else of noise.
#[derive(Clone, Debug)]
pub struct SharedExample {
    /// Its place in `RuleSet::files`.
    pub file: usize,
    pub input: located::Text,
    pub path: Option<String>,
    pub fact: Option<ExpectedFact>,
}

#[derive(Clone, Debug)]
pub struct ExpectedFact {
    pub kind: KindId,
    pub count: Option<usize>,
    /// One value for all of the facts, or one for each.
    pub fields: Vec<(Slot, Vec<String>)>,
}

impl Rule {
    pub fn log(&self) -> Option<&LogBody> {
        if let Body::Log(body) = &self.body { Some(body) } else { None }
    }

    pub fn config(&self) -> Option<&ConfigBody> {
        if let Body::Config(body) = &self.body { Some(body) } else { None }
    }

    pub fn reason(&self) -> Option<&ReasonBody> {
        if let Body::Reason(body) = &self.body { Some(body) } else { None }
    }

    /// Whether a fact that it matches in a record can still fail to make a finding.
    pub fn may_let_match_go(&self) -> bool {
        self.log().is_some_and(|body| {
            body.burst.is_some()
                || !body.components.is_empty()
                || body.related.iter().any(|related| related.expect.is_some())
                || !matches!(&body.having, Condition::All(parts) if parts.is_empty())
                || self.waits_for_source()
        })
    }

    pub fn is_verdict(&self) -> bool {
        self.log().is_some_and(|body| body.is_verdict)
    }

    /// Whether its condition tests what no record shows alone.
    pub fn waits_for_source(&self) -> bool {
        self.condition.reads(COMPONENT) || self.condition.reads(UPTIME)
    }

    /// Itself, and then its further checks.
    pub fn with_checks(&self) -> impl Iterator<Item = &Rule> {
        std::iter::once(self).chain(&self.checks)
    }
}

impl RuleSet {
    pub fn get(&self, id: &str) -> Option<&Rule> {
        let index = self.rules.binary_search_by(|rule| rule.id.as_str().cmp(id)).ok()?;
        self.rules.get(index)
    }

    pub fn selected(&self) -> impl Iterator<Item = &Rule> {
        self.rules.iter().filter(|rule| rule.selected)
    }

    pub fn running(&self) -> impl Iterator<Item = &Rule> {
        self.rules.iter().filter(|rule| rule.runs)
    }

    /// Whether any rule, fact or blind spot uses this kind of fact.
    pub fn reads(&self, kind: KindId) -> bool {
        let mut related = self.rules.iter().filter_map(Rule::log).flat_map(|body| &body.related);
        self.rules.iter().any(|rule| rule.kind == kind)
            || related.any(|related| related.kind == kind)
            || self.patterns.iter().any(|pattern| pattern.from == Some(kind))
            || self.blind_spots.iter().any(|spot| spot.unless.contains(&kind))
    }
}
