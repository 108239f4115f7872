//! The files that `--report` asks for.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use clap::ValueEnum;

use crate::finding::Report;
use crate::report::{self, Context, Format};
use crate::rule::mistake::suggestion;

#[derive(Clone, Debug)]
pub struct ReportFile {
    pub format: Format,
    pub path: PathBuf,
}

impl ReportFile {
    pub fn write(&self, report: &Report, context: &Context) -> Result<(), String> {
        // A file is the same whatever terminal the command ran in.
        let context = Context { color: false, width: Context::default().width, ..context.clone() };
        report::write_file(&self.path, |out| report::write(self.format, report, &context, out))
            .map_err(|error| format!("cannot write the report {}: {error}", self.path.display()))
    }
}

impl FromStr for ReportFile {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parts = text.split_once('=').filter(|(_, path)| !path.is_empty());
        let (name, path) = parts.ok_or("write it as FORMAT=FILE, such as sarif=planelint.sarif")?;
        if path == "-" {
            return Err(format!("to print a report, use --format {name}"));
        }
        let format = Format::from_str(name, true).map_err(|_| {
            let known: Vec<_> = Format::value_variants().iter().filter_map(Format::to_possible_value).collect();
            format!("there is no format `{name}`; {}", suggestion(name, known.iter().map(|format| format.get_name())))
        })?;
        Ok(Self { format, path: path.into() })
    }
}

/// Refuses to write over a named input or a manifest in a named folder, or twice to one file.
pub fn check_targets(targets: &[&Path], inputs: &[PathBuf]) -> Result<(), String> {
    let place = |path: &Path| path.canonicalize().or_else(|_| std::path::absolute(path)).ok();
    for (index, target) in targets.iter().enumerate().filter(|(_, target)| target.is_file() || !target.exists()) {
        let target_place = place(target);
        // No output is YAML, so such a file is not what an earlier run wrote.
        let is_yaml = target.is_file() && target.extension().is_some_and(|suffix| suffix == "yaml" || suffix == "yml");
        let covers = |input: PathBuf| {
            target_place.as_ref().is_some_and(|target| *target == input || is_yaml && target.starts_with(input))
        };
        if inputs.iter().filter_map(|input| place(input)).any(covers) {
            return Err(format!("{} is an input; write the output to another file", target.display()));
        }
        if targets[..index].iter().any(|other| place(other) == target_place) {
            return Err(format!("{} is named for two outputs; give each its own file", target.display()));
        }
    }
    Ok(())
}

/// Keeps what an earlier run wrote from being linted: it quotes the very errors that rules look for.
pub fn exclusion(path: &Path) -> Option<glob::Pattern> {
    glob::Pattern::new(&glob::Pattern::escape(&path.canonicalize().ok()?.to_string_lossy())).ok()
}
