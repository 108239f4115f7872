//! A fact that outlives its chunk.

use std::sync::OnceLock;

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::extract::Fact;
use crate::fact::{Field, Micros, Value};
use crate::finding::Label;
use crate::log::{Locator, Whereabouts};
use crate::rule::Slot;

#[derive(Debug)]
pub(super) struct Evidence {
    pub fact: Fact,
    pub time: Option<Micros>,
    pub fingerprint: u64,
    pub whereabouts: Whereabouts,
    /// Filled at the end of the chunk, and only if something still holds the evidence by then.
    pub labels: OnceLock<Labels>,
}

#[derive(Debug)]
pub(super) struct Labels {
    whole: Label,
    fields: Vec<(Slot, Label)>,
}

impl Evidence {
    pub fn pin(&self, slots: &[Slot], locator: &mut Locator) {
        self.labels.get_or_init(|| {
            let whole = locator.label(self.fact.span, self.whereabouts);
            let spans = slots.iter().filter_map(|slot| Some((*slot, self.fact.fields[*slot].span?)));
            Labels { whole, fields: spans.map(|(slot, span)| (slot, locator.label(span, self.whereabouts))).collect() }
        });
    }

    pub fn field_label(&self, slot: Slot) -> Option<Label> {
        self.labels.get()?.fields.iter().find(|(own, _)| *own == slot).map(|(_, label)| label.clone())
    }

    /// The label of a field, or else of the whole fact.
    pub fn label(&self, slot: Option<Slot>) -> Option<Label> {
        slot.and_then(|slot| self.field_label(slot)).or_else(|| Some(self.labels.get()?.whole.clone()))
    }

    /// The time between two facts. Those without a time count as simultaneous with any.
    pub fn since(&self, earlier: &Self) -> Micros {
        self.time.zip(earlier.time).map_or(0, |(later, earlier)| later - earlier)
    }

    /// Stands for the values of these fields, if all of them have one.
    pub fn key(&self, slots: &[Slot]) -> Option<u64> {
        let fields = || slots.iter().map(|slot| &self.fact.fields[*slot]);
        fields().all(|field| field.value.is_some()).then(|| key(fields()))
    }
}

/// Stands for the values of some fields. Sixty-four bits make a collision too rare to matter.
pub(super) fn key<'a>(fields: impl Iterator<Item = &'a Field>) -> u64 {
    fields.fold(0, |seed, field| match &field.value {
        Some(Value::Text(text)) => xxh3_64_with_seed(text.as_bytes(), seed),
        Some(other) => xxh3_64_with_seed(other.to_argument().as_bytes(), seed),
        None => seed.wrapping_add(1),
    })
}
