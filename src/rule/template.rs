//! Text with fields in it: `{name}`, `{name?fallback}`, `{count:call}` and `{count:call was|calls were}`.

use std::fmt::Write;

use compact_str::{CompactString, ToCompactString, format_compact};

use super::located::Text;
use super::mistake::Mistake;
use super::scope::{Scope, Slot};
use crate::fact::{Field, Row, Type, Value};

#[derive(Debug, Default)]
pub struct Template {
    /// As it was written, for documentation.
    pub source: String,
    parts: Vec<Part>,
}

#[derive(Debug)]
enum Part {
    Literal(CompactString),
    Field { slot: Slot, fallback: CompactString, is_optional: bool },
    Counted { slot: Slot, one: CompactString, many: CompactString },
}

impl Template {
    pub fn compile(text: &Text, scope: &Scope) -> Result<Self, Mistake> {
        let unbalanced = |brace| {
            Mistake::new(text.span(), format!("a `{brace}` has no partner")).help("write a literal brace twice")
        };
        let mut parts = Vec::new();
        let mut rest = text.trim();
        while let Some(at) = memchr::memchr2(b'{', b'}', rest.as_bytes()) {
            let (literal, tail) = rest.split_at(at);
            parts.push(Part::Literal(literal.into()));
            if tail.starts_with("{{") || tail.starts_with("}}") {
                parts.push(Part::Literal(tail[..1].into()));
                rest = &tail[2..];
                continue;
            }
            let inside = tail.strip_prefix('{').ok_or_else(|| unbalanced('}'))?;
            let (placeholder, tail) = inside.split_once('}').ok_or_else(|| unbalanced('{'))?;
            parts.push(Part::compile(placeholder, text, scope)?);
            rest = tail;
        }
        parts.push(Part::Literal(rest.into()));
        Ok(Self { source: text.trim().to_owned(), parts })
    }

    pub fn render(&self, fields: &[Field]) -> String {
        // A value comes from the input, and may be a whole stack trace.
        const LONGEST_VALUE: usize = 300;
        const NUMBER: usize = 8;
        let value = |slot: &Slot| fields.get(*slot).and_then(|field| field.value.as_ref());
        let length = |part: &Part| match part {
            Part::Literal(text) => text.len(),
            Part::Field { slot, .. } => {
                value(slot).and_then(Value::as_text).map_or(NUMBER, str::len).min(LONGEST_VALUE)
            }
            Part::Counted { many, .. } => NUMBER + many.len(),
        };
        let mut out = String::with_capacity(self.parts.iter().map(length).sum());
        for part in &self.parts {
            match part {
                Part::Literal(text) => out.push_str(text),
                Part::Field { slot, fallback, .. } => {
                    let start = out.len();
                    match value(slot) {
                        Some(Value::Text(text)) => out.push_str(text),
                        Some(other) => _ = write!(out, "{other}"),
                        None => {}
                    }
                    let line_end = out[start..].find('\n').map_or(out.len(), |at| start + at);
                    let end = out.floor_char_boundary(line_end.min(start + LONGEST_VALUE));
                    if end < out.len() {
                        out.truncate(end);
                        out.push('…');
                    } else if end == start {
                        out.push_str(fallback);
                    }
                }
                Part::Counted { slot, one, many } => {
                    let count = value(slot).and_then(Value::magnitude).unwrap_or_default();
                    let _ = write!(out, "{count} {}", if count == 1.0 { one } else { many });
                }
            }
        }
        out
    }

    /// The fields that it prints.
    pub fn slots(&self) -> impl Iterator<Item = Slot> {
        self.parts.iter().filter_map(|part| match part {
            Part::Literal(_) => None,
            Part::Field { slot, .. } | Part::Counted { slot, .. } => Some(*slot),
        })
    }

    /// For a name: nothing is cut short, and a field with neither a value nor a fallback gives None.
    pub fn render_name(&self, fields: &(impl Row + ?Sized)) -> Option<CompactString> {
        let mut name = CompactString::default();
        for part in &self.parts {
            match part {
                Part::Literal(text) => name.push_str(text),
                Part::Field { slot, fallback, is_optional: true } if fields.value(*slot).is_none() => {
                    name.push_str(fallback)
                }
                Part::Field { slot, .. } | Part::Counted { slot, .. } => {
                    write!(name, "{}", fields.value(*slot)?).ok()?
                }
            }
        }
        Some(name).filter(|name| !name.is_empty())
    }

    /// For text that is written to a file: nothing is cut short, and a field with no value gives None.
    pub fn render_exactly(&self, fields: &[Field]) -> Option<String> {
        let parts = self.parts.iter().map(|part| match part {
            Part::Literal(text) => Some(text.to_string()),
            Part::Field { slot, .. } | Part::Counted { slot, .. } => {
                Some(fields.get(*slot)?.value.as_ref()?.to_string())
            }
        });
        parts.collect()
    }
}

impl Part {
    fn compile(placeholder: &str, text: &Text, scope: &Scope) -> Result<Self, Mistake> {
        let (name, suffix) = placeholder.split_at(placeholder.find([':', '?']).unwrap_or(placeholder.len()));
        if let Some((value, _)) = scope.param(name).filter(|_| suffix.is_empty() || scope.find(name).is_none()) {
            if suffix.starts_with(':') {
                let message = format!("`{{{placeholder}}}` counts, but `{name}` is a parameter");
                return Err(Mistake::new(text.span(), message).help(format!("write `{{{name}}}`, and then the noun")));
            }
            return Ok(Self::Literal(value.to_compact_string()));
        }
        let (slot, kind) = scope.field(name, text.span())?;
        let Some(noun) = suffix.strip_prefix(':') else {
            let fallback = suffix.strip_prefix('?').map_or_else(|| ["<", name, ">"].into_iter().collect(), Into::into);
            return Ok(Self::Field { slot, fallback, is_optional: !suffix.is_empty() });
        };
        if kind != Type::Number {
            return Err(Mistake::new(text.span(), format!("`{{{placeholder}}}` counts, but `{name}` is not a number")));
        }
        let (one, many) =
            noun.split_once('|').map_or_else(|| (noun, format_compact!("{noun}s")), |(one, many)| (one, many.into()));
        Ok(Self::Counted { slot, one: one.into(), many })
    }
}
