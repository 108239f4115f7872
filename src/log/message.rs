//! A record's text as rules see it, which is the same whatever its format.

use std::ops::Range;

use super::json::Json;
use super::text::{Text, Unquoting};
use crate::fact::{Field, Type, Value};

/// Where a format found the parts of a record.
#[derive(Debug, Default)]
pub struct Parts {
    pub message: Range<usize>,
    pub pairs: Vec<(Key, Range<usize>)>,
    /// An escaped line break in the message separates things, as in a tool's quoted output.
    pub keeps_lines: bool,
}

#[derive(Debug)]
pub enum Key {
    Written(Range<usize>),
    Given(&'static str),
}

/// `message: error` on the first line, and then `key=value` on a line each.
#[derive(Debug, Default)]
pub struct Message {
    pub text: Text<'static>,
    /// The length of the message with its error.
    headline: usize,
    pairs: Vec<(Range<usize>, Range<usize>)>,
}

impl Message {
    pub fn new(raw: &Text, parts: &Parts) -> Self {
        let name = |key: &Key| match key {
            Key::Written(range) => &raw[range.clone()],
            Key::Given(name) => name.as_bytes(),
        };
        let error =
            parts.pairs.iter().position(|(key, value)| matches!(name(key), b"err" | b"error") && !value.is_empty());
        let mut text = Text::with_capacity(raw.len() + 8);
        // From Kubernetes 1.31 this wraps what older releases logged bare.
        if error.is_none() || &raw[parts.message.clone()] != b"Unhandled Error" {
            let unquoting = if parts.keeps_lines { Unquoting::Fully } else { Unquoting::OntoOneLine };
            text.unquote(raw, parts.message.clone(), unquoting);
            text.keep(0..text.trim_ascii_end().len());
        }
        let mut error_range = None;
        if let Some(index) = error {
            text.push(if text.is_empty() { b"" } else { b": " });
            let start = text.len();
            text.unquote(raw, parts.pairs[index].1.clone(), Unquoting::OntoOneLine);
            text.keep(0..text.trim_ascii_end().len().max(start));
            error_range = Some((0..0, start..text.len()));
        }
        let mut message = Self { headline: text.len(), text, pairs: Vec::from_iter(error_range) };
        for (_, (key, value)) in parts.pairs.iter().enumerate().filter(|(index, _)| Some(*index) != error) {
            message.text.push(b"\n");
            let start = message.text.len();
            match key {
                Key::Written(range) => message.text.copy(raw, range.clone()),
                Key::Given(name) => message.text.push(name.as_bytes()),
            }
            let equals = message.text.len();
            message.text.push(b"=");
            message.push_value(raw, value.clone());
            message.pairs.push((start..equals, equals + 1..message.text.len()));
        }
        message
    }

    /// JSON logs write an object's reference as a map, where text logs write `namespace/name`.
    fn push_value(&mut self, raw: &Text, value: Range<usize>) {
        let object = Json::root(&raw[..value.end], value.start);
        let is_reference = raw[value.clone()].starts_with(b"{\"name")
            && object.entries().all(|(key, _)| matches!(key.raw(), b"name" | b"namespace"));
        let Some(name) = is_reference.then(|| object.get("name")).flatten() else {
            return self.text.unquote(raw, value, Unquoting::Fully);
        };
        if let Some(namespace) = object.get("namespace").filter(|namespace| !namespace.raw().is_empty()) {
            self.text.copy(raw, namespace.inner());
            self.text.push(b"/");
        }
        self.text.copy(raw, name.inner());
    }

    pub fn headline(&self) -> &[u8] {
        &self.text[..self.headline]
    }

    /// Where the value of a key is. `err` and `error` are one key.
    pub fn value(&self, key: &str) -> Option<Range<usize>> {
        let key = if matches!(key, "err" | "error") { "" } else { key };
        self.pairs.iter().find(|(name, _)| &self.text[name.clone()] == key.as_bytes()).map(|(_, value)| value.clone())
    }

    /// A part of the text as a field. Text that is empty, or not of that type, gives no value.
    pub fn field(&self, range: Range<usize>, kind: Type) -> Field {
        let bytes = &self.text[range.clone()];
        let value = match kind {
            _ if bytes.is_empty() => None,
            Type::Text => Some(Value::Text(match std::str::from_utf8(bytes) {
                Ok(text) => text.into(),
                Err(_) => String::from_utf8_lossy(bytes).into(),
            })),
            _ => kind.parse(&String::from_utf8_lossy(bytes)),
        };
        Field { span: (!range.is_empty()).then(|| self.text.span(range)), value }
    }
}
