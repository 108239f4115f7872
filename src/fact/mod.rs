//! Facts: the one thing that rules see.
//!
//! A fact is a row of typed fields, and each field remembers where it was read. Rules resolve
//! field names to slots when they load, so a fact carries no names.

mod value;

pub use value::{Micros, SECOND, Type, Value, Version, format_duration, parse_duration};

/// Declares a kind: its schema, and a struct with one `Field` for each of its own fields.
macro_rules! kind {
    ($type:ident, $name:literal, $about:literal, { $($field:ident: $kind:ident $meaning:literal,)* }) => {
        #[derive(Default)]
        pub struct $type { $($field: Field,)* }

        impl $type {
            pub const SCHEMA: crate::fact::Schema = crate::fact::Schema {
                name: $name,
                about: $about,
                fields: &[$((stringify!($field), Type::$kind, $meaning),)*],
            };
        }

        impl From<$type> for Vec<Field> {
            fn from(_fact: $type) -> Self {
                vec![$(_fact.$field,)*]
            }
        }
    };
}

/// Lists a module's kinds: their `SCHEMAS`, and the `maker` of each by its name. The module says what a `Maker` is.
macro_rules! kinds {
    ($($module:ident::$type:ident $(from $make:ident)?,)*) => {
        pub const SCHEMAS: &[crate::fact::Schema] = &[$($module::$type::SCHEMA,)*];

        fn maker(kind: &str) -> Option<Maker> {
            match kind {
                $($(_ if kind == $module::$type::SCHEMA.name => Some($module::$make),)?)*
                _ => None,
            }
        }
    };
}

pub(crate) use {kind, kinds};

/// A range of bytes: in a config file, or in the chunk of a log that is being scanned.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    /// The index of a config file. A log fact never leaves its chunk, so logs use 0.
    pub file: u32,
    pub start: u32,
    pub end: u32,
}

/// One slot of a fact. A field with no value may still have a span: where the value belongs.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Field {
    pub value: Option<Value>,
    pub span: Option<Span>,
}

/// A kind of fact that Rust supplies, as opposed to one that a pattern defines.
#[derive(Debug)]
pub struct Schema {
    pub name: &'static str,
    pub about: &'static str,
    /// Name, type and meaning, in slot order.
    pub fields: &'static [(&'static str, Type, &'static str)],
}

/// What a condition tests: values, by slot.
pub trait Row {
    fn value(&self, slot: usize) -> Option<&Value>;
}

impl<Fields: AsRef<[Field]> + ?Sized> Row for Fields {
    fn value(&self, slot: usize) -> Option<&Value> {
        self.as_ref().get(slot)?.value.as_ref()
    }
}

impl Field {
    pub fn new(value: impl Into<Value>, span: Span) -> Self {
        Self { value: Some(value.into()), span: Some(span) }
    }

    /// The items of a list, or else itself.
    pub fn items(&self) -> &[Self] {
        if let Some(Value::List(items)) = &self.value { items } else { std::slice::from_ref(self) }
    }

    /// A value that was worked out, and so has no place in the input.
    pub fn derived(value: impl Into<Value>) -> Self {
        Self { value: Some(value.into()), span: None }
    }
}
