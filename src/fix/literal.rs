//! Values that an edit writes, as YAML that Kubernetes reads back with the same type.

use crate::manifest::yaml::{Shape, Style, plain_shape};

#[derive(Clone, Debug, PartialEq)]
pub enum Literal {
    Text(String),
    Number(f64),
    Bool(bool),
    List(Vec<Literal>),
    Map(Vec<(String, Literal)>),
}

impl Literal {
    /// As JSON, which is also valid inside YAML's brackets.
    pub fn flow(&self) -> String {
        match self {
            Self::Text(text) => double_quoted(text),
            Self::Number(number) => number.to_string(),
            Self::Bool(flag) => flag.to_string(),
            Self::List(items) => format!("[{}]", items.iter().map(Self::flow).collect::<Vec<_>>().join(", ")),
            Self::Map(entries) => {
                let entry = |(key, value): &(String, Self)| format!("{}: {}", double_quoted(key), value.flow());
                format!("{{{}}}", entries.iter().map(entry).collect::<Vec<_>>().join(", "))
            }
        }
    }

    /// On one line, in the quotes of the scalar that it replaces if those will do.
    pub fn inline(&self, like: Style) -> String {
        match (self, like) {
            (Self::Text(text), Style::SingleQuoted) if !text.contains(char::is_control) => {
                format!("'{}'", text.replace('\'', "''"))
            }
            (Self::Text(text), Style::Plain | Style::Omitted) if needs_no_quotes(text) => text.clone(),
            _ => self.flow(),
        }
    }

    /// The lines of an indented block, or None for a value that belongs on the line of its key.
    pub fn block(&self) -> Option<Vec<String>> {
        match self {
            Self::List(items) if !items.is_empty() => Some(items.iter().flat_map(Self::item_lines).collect()),
            Self::Map(entries) if !entries.is_empty() => {
                Some(entries.iter().flat_map(|(key, value)| value.entry_lines(key)).collect())
            }
            _ => None,
        }
    }

    pub fn entry_lines(&self, key: &str) -> Vec<String> {
        let key = Self::Text(key.to_owned()).inline(Style::Plain);
        match self.block() {
            Some(lines) => {
                [format!("{key}:")].into_iter().chain(lines.iter().map(|line| format!("  {line}"))).collect()
            }
            None => vec![format!("{key}: {}", self.inline(Style::Plain))],
        }
    }

    pub fn item_lines(&self) -> Vec<String> {
        let lines = self.block().unwrap_or_else(|| vec![self.inline(Style::Plain)]);
        lines.iter().enumerate().map(|(index, line)| format!("{} {line}", if index == 0 { '-' } else { ' ' })).collect()
    }
}

fn needs_no_quotes(text: &str) -> bool {
    let is_harmless = |character: char| character.is_ascii_alphanumeric() || "-_./=".contains(character);
    plain_shape(text) == Shape::Text
        && text.chars().all(is_harmless)
        && text.contains(char::is_alphanumeric)
        && !text.starts_with("---")
}

fn double_quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}
