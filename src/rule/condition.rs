//! Conditions on fields: `where`, `when` and `having`.

use std::cmp::Ordering;

use memchr::memmem::Finder;
use toml::Spanned;

use super::located::At;
use super::mistake::Mistake;
use super::node::{self, Node};
use super::regex::{Checking, LazyRegex};
use super::scope::{Scope, Slot};
use crate::fact::{Row, Type, Value};

const OPERATORS: [&str; 9] =
    ["equals", "contains", "matches", "present", "over", "under", "at-least", "at-most", "not"];

#[derive(Clone, Debug)]
pub enum Condition {
    All(Vec<Condition>),
    Any(Vec<Condition>),
    Not(Box<Condition>),
    Present(Slot),
    /// Fails on a field with no value. On a list, holds if it holds for any item.
    Test(Slot, Test),
}

#[derive(Clone, Debug)]
pub enum Test {
    /// Holds if comparing the field with the operand gives one of these orderings.
    Compare(&'static [Ordering], Operand),
    Contains(Operand),
    /// The common case of `Compare`, and of `Contains`: texts that are known when the rule loads.
    IsAny(Vec<String>),
    ContainsAny(Vec<Finder<'static>>),
    Matches(LazyRegex),
}

#[derive(Clone, Debug)]
pub enum Operand {
    Constant(Value),
    Field(Slot),
    Scaled(Slot, f64),
}

impl Condition {
    pub const ALWAYS: Self = Self::All(Vec::new());
    pub const NEVER: Self = Self::Any(Vec::new());

    pub fn compile(node: &At<Node>, scope: &Scope, checking: Checking) -> Result<Self, Mistake> {
        Compiler { scope, checking }.table(&node.0)
    }

    /// Without a condition, everything passes.
    pub fn compile_optional(node: Option<&At<Node>>, scope: &Scope, checking: Checking) -> Result<Self, Mistake> {
        node.map_or(Ok(Self::ALWAYS), |node| Self::compile(node, scope, checking))
    }

    pub fn holds(&self, fields: &(impl Row + ?Sized)) -> bool {
        match self {
            Self::All(parts) => parts.iter().all(|part| part.holds(fields)),
            Self::Any(parts) => parts.iter().any(|part| part.holds(fields)),
            Self::Not(inner) => !inner.holds(fields),
            Self::Present(slot) => fields.value(*slot).is_some_and(|value| items(value).next().is_some()),
            Self::Test(slot, test) => match fields.value(*slot) {
                None => false,
                Some(list @ Value::List(_)) => items(list).any(|item| test.holds(item, fields)),
                Some(single) => test.holds(single, fields),
            },
        }
    }

    pub fn reads(&self, slot: Slot) -> bool {
        match self {
            Self::All(parts) | Self::Any(parts) => parts.iter().any(|part| part.reads(slot)),
            Self::Not(inner) => inner.reads(slot),
            Self::Test(_, Test::Compare(_, Operand::Field(other) | Operand::Scaled(other, _)))
            | Self::Test(_, Test::Contains(Operand::Field(other)))
                if *other == slot =>
            {
                true
            }
            Self::Present(own) | Self::Test(own, _) => *own == slot,
        }
    }

    fn constant_text(&self) -> Option<&str> {
        match self {
            Self::Test(_, Test::Compare(_, Operand::Constant(value)) | Test::Contains(Operand::Constant(value))) => {
                value.as_text()
            }
            _ => None,
        }
    }

    /// The texts of which the field must be one for the condition to hold.
    pub fn required_texts(&self, slot: Slot) -> Option<Vec<&str>> {
        match self {
            Self::All(parts) => parts.iter().find_map(|part| part.required_texts(slot)),
            Self::Test(own, Test::IsAny(texts)) if *own == slot => Some(texts.iter().map(String::as_str).collect()),
            _ => None,
        }
    }
}

impl Test {
    fn holds(&self, own: &Value, fields: &(impl Row + ?Sized)) -> bool {
        match self {
            Self::Compare(orderings, operand) => {
                operand.any(fields, |other| own.compare(other).is_some_and(|ordering| orderings.contains(&ordering)))
            }
            Self::Contains(operand) => operand
                .any(fields, |part| own.as_text().zip(part.as_text()).is_some_and(|(own, part)| own.contains(part))),
            Self::IsAny(texts) => own.as_text().is_some_and(|own| texts.iter().any(|text| text == own)),
            Self::ContainsAny(parts) => {
                own.as_text().is_some_and(|own| parts.iter().any(|part| part.find(own.as_bytes()).is_some()))
            }
            Self::Matches(regex) => own.as_text().is_some_and(|text| regex.is_match(text.as_bytes())),
        }
    }
}

impl Operand {
    fn any(&self, fields: &(impl Row + ?Sized), test: impl Fn(&Value) -> bool) -> bool {
        match self {
            Self::Constant(constant) => items(constant).any(test),
            Self::Field(slot) => fields.value(*slot).is_some_and(|other| items(other).any(test)),
            Self::Scaled(slot, factor) => {
                fields.value(*slot).and_then(Value::magnitude).is_some_and(|size| test(&Value::Number(size * factor)))
            }
        }
    }
}

fn items(value: &Value) -> impl Iterator<Item = &Value> {
    let (single, list) = match value {
        Value::List(list) => (None, list.as_slice()),
        _ => (Some(value), [].as_slice()),
    };
    single.into_iter().chain(list.iter().filter_map(|item| item.value.as_ref()))
}

struct Compiler<'a> {
    scope: &'a Scope,
    checking: Checking,
}

impl Compiler<'_> {
    fn table(&self, node: &Spanned<Node>) -> Result<Condition, Mistake> {
        let Node::Table(entries) = node.get_ref() else {
            return Err(Mistake::new(node.span(), "a condition is a table").help("write it as { field = \"value\" }"));
        };
        let each = |list| node::one_or_many(list).iter().map(|item| self.table(item)).collect::<Result<_, _>>();
        let parts = entries.iter().map(|(key, inner)| match key.get_ref().as_str() {
            "all" | "any" if !matches!(inner.get_ref(), Node::List(_)) => {
                Err(Mistake::new(key.span(), format!("`{}` takes a list of conditions", key.get_ref()))
                    .help("write it as [{ a = 1 }, { b = 2 }]"))
            }
            "all" => each(inner).map(Condition::All),
            "any" => each(inner).map(Condition::Any),
            "not" => Ok(Condition::Not(Box::new(self.table(inner)?))),
            _ => self.field(key, inner),
        });
        Ok(all(parts.collect::<Result<_, _>>()?))
    }

    fn field(&self, name: &Spanned<String>, node: &Spanned<Node>) -> Result<Condition, Mistake> {
        let Node::Table(entries) = node.get_ref() else {
            return self.test(name, &Spanned::new(name.span(), "equals".to_owned()), node);
        };
        let parts = entries.iter().map(|(key, inner)| {
            // TOML reads `created.delay.under` as nested tables, so a key may continue the name.
            let longer = [name.get_ref(), ".", key.get_ref()].concat();
            if self.scope.find(&longer).is_some() {
                return self.field(&Spanned::new(key.span(), longer), inner);
            }
            self.test(name, key, inner)
        });
        Ok(all(parts.collect::<Result<_, _>>()?))
    }

    fn test(&self, name: &Spanned<String>, key: &Spanned<String>, node: &Spanned<Node>) -> Result<Condition, Mistake> {
        use Ordering::{Equal, Greater, Less};
        let (slot, kind) = self.scope.field(name.get_ref(), name.span())?;
        let kind = if kind == Type::List { Type::Text } else { kind };
        let operator = key.get_ref().as_str();
        let mismatch = |needed: &str| {
            let message = format!("`{operator}` needs {needed}, but `{}` has the type {}", name.get_ref(), kind.name());
            Mistake::new(key.span(), message).help("a field is text unless `types` says otherwise")
        };
        let orderings: &[Ordering] = match operator {
            "not" => return Ok(Condition::Not(Box::new(self.field(name, node)?))),
            "present" => {
                return match node.get_ref() {
                    Node::Bool(true) => Ok(Condition::Present(slot)),
                    Node::Bool(false) => Ok(Condition::Not(Box::new(Condition::Present(slot)))),
                    _ => Err(Mistake::new(node.span(), "`present` takes true or false")),
                };
            }
            "contains" | "matches" if kind != Type::Text => return Err(mismatch("text")),
            "over" | "under" | "at-least" | "at-most" if !kind.is_ordered() => {
                return Err(mismatch("a number, duration, quantity or version"));
            }
            "equals" | "contains" | "matches" => &[Equal],
            "over" => &[Greater],
            "under" => &[Less],
            "at-least" => &[Greater, Equal],
            "at-most" => &[Less, Equal],
            _ => {
                let prefix = format!("{}.", name.get_ref());
                let parts = self.scope.fields.iter().filter_map(|field| field.0.strip_prefix(&prefix));
                return Err(Mistake::unknown(key.span(), "operator", operator, OPERATORS.into_iter().chain(parts)));
            }
        };
        let choices = node::one_or_many(node).iter().map(|choice| {
            let test = match operator {
                "matches" => Test::Matches(LazyRegex::new(node::text(choice)?, choice.span(), self.checking)?),
                "contains" => Test::Contains(self.operand(choice, kind)?),
                _ => Test::Compare(orderings, self.operand(choice, kind)?),
            };
            Ok(Condition::Test(slot, test))
        });
        let choices: Vec<_> = choices.collect::<Result<_, Mistake>>()?;
        let texts: Option<Vec<_>> = choices.iter().map(Condition::constant_text).collect();
        if let Some(texts) = texts.filter(|_| kind == Type::Text) {
            let test = match operator {
                "contains" => Test::ContainsAny(texts.into_iter().map(|text| Finder::new(text).into_owned()).collect()),
                _ => Test::IsAny(texts.into_iter().map(str::to_owned).collect()),
            };
            return Ok(Condition::Test(slot, test));
        }
        Ok(<[_; 1]>::try_from(choices).map_or_else(Condition::Any, |[only]| only))
    }

    fn operand(&self, node: &Spanned<Node>, kind: Type) -> Result<Operand, Mistake> {
        let mismatch = || {
            let example = match kind {
                Type::Text | Type::List => "\"text\"",
                Type::Number => "3",
                Type::Bool => "true",
                Type::Duration => "\"500ms\"",
                Type::Quantity => "\"2Gi\"",
                Type::Version => "\"1.31\"",
            };
            Mistake::new(node.span(), format!("the field has the type {}, and this does not", kind.name())).help(
                format!("write a value such as {example}; to compare two fields, give both one type under `types`"),
            )
        };
        let text = match (node.get_ref(), kind) {
            (Node::Text(text), _) => text,
            (Node::Number(number), Type::Number | Type::Quantity) => return Ok(Operand::Constant((*number).into())),
            (Node::Bool(flag), Type::Bool) => return Ok(Operand::Constant((*flag).into())),
            _ => return Err(mismatch()),
        };
        let Some((factor, name)) = reference(text) else {
            return kind.parse(text).map(Operand::Constant).ok_or_else(mismatch);
        };
        if factor.is_some() && !matches!(kind, Type::Number | Type::Duration | Type::Quantity) {
            return Err(mismatch());
        }
        let fits = |other| other == kind || (other, kind) == (Type::List, Type::Text);
        if let Some((param, other)) = self.scope.param(name) {
            // A quantity or a version looks like text until it is compared with one.
            let param = if fits(other) { Some(param.clone()) } else { kind.parse(&param.to_string()) };
            let scaled = |param: Value| factor.map_or(Some(param.clone()), |by| Some((param.magnitude()? * by).into()));
            return param.and_then(scaled).map(Operand::Constant).ok_or_else(mismatch);
        }
        match self.scope.field(name, node.span())? {
            (slot, other) if fits(other) => Ok(factor.map_or(Operand::Field(slot), |by| Operand::Scaled(slot, by))),
            _ => Err(mismatch()),
        }
    }
}

fn all(parts: Vec<Condition>) -> Condition {
    <[_; 1]>::try_from(parts).map_or_else(Condition::All, |[only]| only)
}

/// Splits `{name}` or `1.2 * {name}`.
fn reference(text: &str) -> Option<(Option<f64>, &str)> {
    let (factor, rest) = match text.split_once('*') {
        Some((factor, rest)) => (Some(factor.trim().parse().ok()?), rest.trim()),
        None => (None, text),
    };
    let name = rest.strip_prefix('{')?.strip_suffix('}')?;
    let is_name = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '.' | '-'));
    is_name.then_some((factor, name))
}
