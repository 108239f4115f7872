//! The names that a condition or a template may use.

use std::ops::Range;

use super::mistake::Mistake;
use super::syntax::Text;
use crate::fact::{Type, Value};

/// The index of a field in a fact.
pub type Slot = usize;

#[derive(Clone, Debug, Default)]
pub struct Scope {
    /// In slot order. The first of two equal names wins, so a rule's own names hide supplied ones.
    pub fields: Vec<(String, Type)>,
    pub params: Vec<(String, Value, Type)>,
}

impl Scope {
    pub fn push(&mut self, name: impl Into<String>, kind: Type) -> Slot {
        self.fields.push((name.into(), kind));
        self.fields.len() - 1
    }

    pub fn find(&self, name: &str) -> Option<(Slot, Type)> {
        self.fields.iter().enumerate().find(|(_, field)| field.0 == name).map(|(slot, field)| (slot, field.1))
    }

    pub fn field(&self, name: &str, span: Range<usize>) -> Result<(Slot, Type), Mistake> {
        self.find(name).ok_or_else(|| {
            let names = self.fields.iter().map(|field| field.0.as_str());
            Mistake::unknown(span, "field", name, names.chain(self.params.iter().map(|param| param.0.as_str())))
        })
    }

    pub fn slot(&self, name: &Text) -> Result<Slot, Mistake> {
        Ok(self.field(name, name.span())?.0)
    }

    pub fn param(&self, name: &str) -> Option<(&Value, Type)> {
        self.params.iter().find(|param| param.0 == name).map(|(_, value, kind)| (value, *kind))
    }
}
