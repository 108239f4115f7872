//! A rule file as it is written. The doc comments become the JSON Schema's descriptions.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::{Deref, Range};

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Deserialize;
use toml::Spanned;

use super::config::syntax::{Check, Edit, Lookup};
use super::node::Node;
use crate::fact::Type;
use crate::finding::{Severity, Status};
use crate::manifest::Installer;

/// The only format version so far.
pub const VERSION: i64 = 1;

/// A value with its place in the file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(transparent)]
pub struct At<T>(pub Spanned<T>);

pub type Text = At<String>;
pub type Table<T> = BTreeMap<Text, T>;

/// One rule, named after its file; or shared facts, noise and blind spots; or both.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
#[schemars(title = "planelint rule file")]
pub struct File {
    /// The format version: 1.
    pub version: At<i64>,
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
    /// Named counts of the matches that satisfy a condition.
    #[serde(default)]
    pub counts: Table<At<Node>>,
    /// Fields whose different values are kept, as `NAME.values` and `NAME.distinct`.
    #[serde(default)]
    pub collect: Vec<Text>,
    /// Other facts that come before or after a match.
    #[serde(default)]
    pub related: Table<Related>,
    /// What a whole finding must satisfy to be reported.
    pub having: Option<At<Node>>,

    /// What went wrong. `{field}` is replaced by the field's value.
    pub message: Option<Text>,
    /// What to do about it.
    pub help: Option<Text>,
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
    /// Rules whose findings are consequences of this one's.
    #[serde(default)]
    pub folds: Vec<Link>,
    /// Config rules whose findings explain this one's.
    #[serde(default)]
    pub caused_by: Vec<Link>,
    #[serde(default)]
    pub example: Vec<At<Example>>,

    #[serde(default)]
    pub fact: Vec<At<Fact>>,
    #[serde(default)]
    pub noise: Vec<At<Noise>>,
    #[serde(default)]
    pub blind_spot: Vec<BlindSpot>,
}

/// One way in which a fact is written. Several may share a name; the first that matches is used.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Fact {
    pub name: Text,
    /// One line on what the fact means.
    pub about: Option<String>,
    /// Make this fact from another, whose fields it inherits, and not from a record's text.
    pub from: Option<Text>,
    /// Literals, one of which every matching record holds. Case is ignored.
    pub needles: Option<At<Node>>,
    /// A regex, or a list of which the first that matches is used. Named groups become fields.
    pub regex: Option<At<Node>>,
    /// Further regexes, each of which adds its groups if it matches.
    pub extract: Option<At<Node>>,
    /// Fields to take from the keys of a structured record, or from the fields of `from`.
    #[serde(default)]
    pub fields: Table<Text>,
    /// Values for fields that nothing else gave one.
    #[serde(default)]
    pub defaults: Table<At<Node>>,
    /// The types of fields that are not text.
    #[serde(default)]
    pub types: Table<Type>,
    /// What the fact, or the one that it is made from, must satisfy.
    #[serde(rename = "where")]
    pub condition: Option<At<Node>>,
    /// Among facts that have one, the higher claims its text from the lower.
    pub precedence: Option<i32>,
    /// The line repeats another, so it is counted only where the other is missing.
    #[serde(default)]
    pub echo: bool,
    /// The line is the start of a process, whose `component` and `version` it may give.
    #[serde(default)]
    pub starts_process: bool,
}

/// A warning or error that healthy clusters print.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Noise {
    pub needles: At<Node>,
    pub regex: Option<At<Node>>,
    /// Why it is harmless.
    pub why: String,
    /// A line that it matches.
    pub example: Text,
}

/// Something that a log cannot show.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct BlindSpot {
    /// A condition on the source's `component` and `version`.
    pub when: At<Node>,
    /// Kinds of fact, any of which in the same cluster removes the blind spot.
    #[serde(default)]
    pub unless: Vec<Text>,
    pub message: Text,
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
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Related {
    pub on: Text,
    #[serde(rename = "where")]
    pub condition: Option<At<Node>>,
    /// Fields that both facts must have, with equal values.
    #[serde(default)]
    pub same: Vec<Text>,
    /// How long before the match it may come.
    pub before: Option<Text>,
    /// How long after the match it may come.
    pub after: Option<Text>,
    /// Keep only the matches that have it, or that lack it.
    pub expect: Option<At<super::Expectation>>,
    /// Coming after the last match, it shows that the fault has healed.
    #[serde(default)]
    pub recovers: bool,
    /// Underline it, with this text.
    pub label: Option<Text>,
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

/// An input for `planelint test`, with either `fires` or `silent = true`.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Example {
    /// What the example shows.
    pub about: Option<String>,
    pub input: Text,
    pub fires: Option<Fires>,
    #[serde(default)]
    pub silent: bool,
    /// Text that a config holds once the rule's fixes are applied.
    pub fixed: Option<Text>,
    /// As `--kube-version`.
    pub kube_version: Option<Text>,
    /// As `--namespace`.
    pub namespace: Option<String>,
    /// As `--installer`.
    pub installer: Option<Installer>,
}

/// What the rule's worst finding must be like.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Fires {
    /// How many findings the rule has. Defaults to 1.
    pub findings: Option<usize>,
    pub count: Option<u64>,
    pub severity: Option<Severity>,
    pub status: Option<Status>,
    /// Text that the message holds.
    pub message: Option<String>,
    /// Text that the help holds.
    pub help: Option<String>,
    /// The exact text under the primary label.
    pub underlines: Option<String>,
}

impl<T> At<T> {
    pub fn span(&self) -> Range<usize> {
        self.0.span()
    }
}

impl<T> Deref for At<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.0.get_ref()
    }
}

impl<T: JsonSchema> JsonSchema for At<T> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        T::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        generator.subschema_for::<T>()
    }
}
