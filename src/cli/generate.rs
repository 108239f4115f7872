//! `planelint schema` and `planelint completions`.

use std::io::{self, Write};

use clap::CommandFactory;
use schemars::generate::SchemaSettings;

use super::arguments::{Arguments, Completions, Schema, SchemaKind};
use super::{Exit, Failure, settings};
use crate::{report, rule};

pub fn schema(schema: &Schema) -> Result<Exit, Failure> {
    // Draft 7 is the latest that the TOML and YAML extensions of editors agree on.
    let draft = SchemaSettings::draft07();
    let schema = match schema.kind {
        SchemaKind::Rule => draft.into_generator().into_root_schema_for::<rule::syntax::File>(),
        SchemaKind::Config => draft.into_generator().into_root_schema_for::<settings::syntax::File>(),
        SchemaKind::Report => draft.for_serialize().into_generator().into_root_schema_for::<report::JsonDocument>(),
    };
    writeln!(io::stdout(), "{}", serde_json::to_string_pretty(&schema).map_err(io::Error::from)?)?;
    Ok(Exit::Clean)
}

pub fn completions(completions: &Completions) -> Result<Exit, Failure> {
    // The generator panics if a write fails, as one to a closed pipe does.
    let mut script = Vec::new();
    clap_complete::generate(completions.shell, &mut Arguments::command(), "planelint", &mut script);
    io::stdout().write_all(&script)?;
    Ok(Exit::Clean)
}
