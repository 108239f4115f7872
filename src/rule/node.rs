//! A TOML value of any shape that keeps the span of every part.
//!
//! `Spanned` fails under serde's `untagged` and `flatten`, so the parts of a rule file whose shape
//! varies are read into this, and checked afterwards.

use std::borrow::Cow;
use std::fmt;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use toml::Spanned;

use super::mistake::Mistake;
use crate::fact::{Field, Type, Value};

#[derive(Clone, Debug)]
pub enum Node {
    Text(String),
    Number(f64),
    Bool(bool),
    List(Vec<Spanned<Node>>),
    /// In the order of the file.
    Table(Vec<(Spanned<String>, Spanned<Node>)>),
}

/// A list's items, or any other value as a list of one.
pub fn one_or_many(node: &Spanned<Node>) -> &[Spanned<Node>] {
    match node.get_ref() {
        Node::List(items) => items,
        _ => std::slice::from_ref(node),
    }
}

pub fn text(node: &Spanned<Node>) -> Result<&str, Mistake> {
    match node.get_ref() {
        Node::Text(text) => Ok(text),
        _ => Err(Mistake::new(node.span(), "expected text in quotes")),
    }
}

/// A constant whose type is told by its look: `"500ms"` is a duration.
pub fn constant(node: &Spanned<Node>) -> Result<(Value, Type), Mistake> {
    Ok(match node.get_ref() {
        Node::Text(text) => match Type::Duration.parse(text).filter(|_| text != "0") {
            Some(duration) => (duration, Type::Duration),
            None => (text.as_str().into(), Type::Text),
        },
        Node::Number(number) => (Value::Number(*number), Type::Number),
        Node::Bool(flag) => (Value::Bool(*flag), Type::Bool),
        Node::List(items) => {
            let items: Result<_, _> = items.iter().map(|item| text(item).map(Field::derived)).collect();
            (Value::List(items?), Type::List)
        }
        Node::Table(_) => return Err(Mistake::new(node.span(), "expected text, a number, true, false or a list")),
    })
}

impl<'de> Deserialize<'de> for Node {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(NodeVisitor)
    }
}

struct NodeVisitor;

impl<'de> Visitor<'de> for NodeVisitor {
    type Value = Node;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("text, a number, true, false, a list or a table")
    }

    fn visit_str<E>(self, text: &str) -> Result<Node, E> {
        Ok(Node::Text(text.to_owned()))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Node, E> {
        Ok(Node::Number(number as f64))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Node, E> {
        Ok(Node::Number(number))
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Node, E> {
        Ok(Node::Bool(flag))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Node, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = list.next_element()? {
            items.push(item);
        }
        Ok(Node::List(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut table: A) -> Result<Node, A::Error> {
        let mut entries: Vec<(Spanned<String>, _)> = Vec::new();
        while let Some(entry) = table.next_entry()? {
            entries.push(entry);
        }
        entries.sort_by_key(|(key, _)| key.span().start);
        Ok(Node::Table(entries))
    }
}

impl JsonSchema for Node {
    fn schema_name() -> Cow<'static, str> {
        "Value".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        schemars::json_schema!({ "type": ["string", "number", "boolean", "array", "object"] })
    }
}
