//! A rule file as it is written. The doc comments become the JSON Schema's descriptions.

mod config;
mod definition;
mod example;
mod related;

use schemars::JsonSchema;
use serde::Deserialize;

pub use config::{Check, Edit, Lookup};
pub use definition::{BlindSpot, FactTable, Noise, Shows};
pub use example::{Example, Fires, Gives};
pub use related::{Expectation, Related, Via};

use super::located::{At, Table, Text};
use super::node::Node;
use crate::cluster::{Effect, EntityKind, Knowledge, Program, Role};
use crate::fact::Type;
use crate::finding::Severity;

/// The only format version so far.
pub const VERSION: i64 = 1;

/// One rule, named after its file; or shared facts, noise and blind spots; or both.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
#[schemars(title = "planelint rule file")]
pub struct File {
    /// The format version: 1.
    pub version: At<i64>,
    #[serde(skip)]
    pub has_inherited_causes: bool,
    /// One line on what the rule finds. Defaults to the message.
    pub summary: Option<Text>,
    pub severity: Option<At<Severity>>,
    /// Words to select the rule by. A rule tagged `pedantic` is off by default.
    #[serde(default)]
    pub tags: Vec<Text>,
    /// Markdown: why it matters, how to confirm it, how to fix it.
    pub docs: Option<Text>,
    /// Constants that users can change with `--set`.
    #[serde(default)]
    pub params: Table<At<Node>>,

    /// The kind of fact to test. Leave it out to define the fact in place with `needles`.
    pub on: Option<Text>,
    /// Literals, one of which every matching record holds. Case is ignored.
    pub needles: Option<At<Node>>,
    /// A regex, or a list of which the first that matches is used. Named groups become fields.
    pub regex: Option<At<Node>>,
    /// Further regexes, each of which adds its groups if it matches.
    pub extract: Option<At<Node>>,
    /// In place of `on` or `needles`: a regex, or a list of them, for a reason in the error that another rule `quotes`.
    pub reason: Option<At<Node>>,
    /// Of the reasons that match one error, the highest is used, and then the last in the text. Defaults to 20.
    pub precedence: Option<At<i32>>,
    /// Whether a config rule also sees kustomize patches, which are only parts of objects.
    pub patches: Option<At<bool>>,
    /// A path, or a list of them. A config rule tests each node that they lead to, as `item`.
    pub each: Option<At<Node>>,
    /// Rows that give a config rule further fields.
    pub table: Option<At<Lookup>>,
    /// Fields to take from the keys of a structured record, or from paths in a config.
    #[serde(default)]
    pub fields: Table<Text>,
    /// The types of fields that are not text.
    #[serde(default)]
    pub types: Table<Type>,

    /// What a fact must satisfy to be a match.
    #[serde(rename = "where")]
    pub condition: Option<At<Node>>,
    /// Match only in the logs of these components, or where the log does not show its component.
    pub components: Option<At<Vec<String>>>,
    /// The fields that tell one finding from another.
    #[serde(default)]
    pub subject: Vec<Text>,
    /// The gap that ends an episode. Defaults to one minute.
    pub quiet: Option<Text>,
    /// Keep only the matches that come close together.
    pub burst: Option<At<Burst>>,
    /// The field whose greatest value picks the match to show. Defaults to the first match.
    pub worst: Option<Text>,
    /// A duration field that is a delay, to list in the report and plot on its timeline.
    pub latency: Option<Text>,
    /// A match is a program's own word that it has failed, which neither noise nor another rule's note can overrule.
    pub verdict: Option<At<bool>>,
    /// Named counts of the matches that satisfy a condition.
    #[serde(default)]
    pub counts: Table<At<Node>>,
    /// Fields whose different values are kept, as `NAME.values` and `NAME.distinct`.
    #[serde(default)]
    pub collect: Vec<Text>,
    /// Other facts that come before or after a match in a log, or that a config is joined to.
    #[serde(default)]
    pub related: Table<Related>,
    /// What a whole finding must satisfy to be reported.
    pub having: Option<At<Node>>,

    /// What went wrong. `{field}` is replaced by the field's value.
    pub message: Option<Text>,
    /// What to do about it.
    pub help: Option<Text>,
    /// The error that a finding quotes. A rule whose `reason` matches it takes the finding over.
    pub quotes: Option<Text>,
    /// What to underline. Defaults to the whole match.
    pub label: Option<Label>,
    /// Other fields to underline.
    pub secondary: Option<Vec<Label>>,
    /// What a config finding leads to, such as the log rule that will fire.
    pub symptom: Option<Text>,
    /// How to fix a config.
    pub edit: Option<At<Edit>>,
    /// Further things that a config rule looks for.
    #[serde(default)]
    pub check: Vec<Check>,
    /// Changes of severity and wording. Every variant that applies does so, in order.
    #[serde(default)]
    pub variant: Vec<Variant>,
    /// The entity that a finding is about. Defaults to the process that wrote the line, or to the object.
    pub about: Option<At<Node>>,
    /// The condition, or conditions, that a finding puts that entity in.
    pub effect: Option<At<Node>>,
    /// What would explain a finding: tables that each give an `effect`, and the entity that must have it.
    #[serde(default)]
    pub explained_by: Vec<At<Node>>,
    /// Findings with equal values in these fields are one fault, whatever they are about.
    pub grouped_by: Option<At<Vec<Text>>>,
    /// How much the rule knows of why something is wrong. It gives way to any that knows more. Defaults to `cause`.
    #[serde(default)]
    pub knows: Knowledge,
    /// For a config rule: it is silent where another rule reports the same line as severely.
    #[serde(default)]
    pub gives_way: bool,
    /// The least severity that a finding keeps once recorded state shows that it has ended. Defaults to `note`.
    pub keeps: Option<Severity>,
    /// Rules whose findings are consequences of this one's.
    #[serde(default)]
    pub folds: Vec<Link>,
    /// Config rules whose findings explain this one's.
    #[serde(default)]
    pub caused_by: Vec<Link>,
    #[serde(default)]
    pub example: Vec<At<Example>>,

    #[serde(default)]
    pub fact: Vec<At<FactTable>>,
    #[serde(default)]
    pub noise: Vec<At<Noise>>,
    #[serde(default)]
    pub blind_spot: Vec<BlindSpot>,
    #[serde(default)]
    pub programs: Table<Program>,
    #[serde(default)]
    pub roles: Table<Role>,
    #[serde(default)]
    pub entities: Table<EntityKind>,
    #[serde(default)]
    pub effects: Table<Effect>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Burst {
    /// How many matches, or different values of `distinct`, make a burst.
    pub at_least: At<usize>,
    pub distinct: Option<Text>,
    pub within: Text,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Label {
    pub field: Option<Text>,
    pub text: Option<Text>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Variant {
    pub when: At<Node>,
    pub severity: Option<Severity>,
    pub message: Option<Text>,
    pub help: Option<Text>,
    pub label: Option<Label>,
    pub secondary: Option<Vec<Label>>,
    pub edit: Option<At<Edit>>,
    pub about: Option<At<Node>>,
    pub effect: Option<At<Node>>,
    /// Set where a user's copy of a rule has it from the original.
    #[serde(skip)]
    pub is_inherited: bool,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Link {
    pub rule: Text,
    /// Fields that both findings must have, with equal values.
    #[serde(default)]
    pub same: Vec<Text>,
    /// Values that the other finding's fields must have.
    #[serde(default)]
    pub with: Table<String>,
}
