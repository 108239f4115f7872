//! Logs: from bytes to records. Knows nothing of rules.

pub const SCHEMAS: &[crate::fact::Schema] = &[];
