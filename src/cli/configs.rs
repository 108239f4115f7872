//! The flags for configs and their fixes, and what is printed about those fixes.

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;

use clap::{ArgGroup, Args};

use super::Failure;
use super::settings::Settings;
use crate::fact::Version;
use crate::finding::{Finding, Fixed, Report};
use crate::manifest::{self, Installer};
use crate::report::{Repository, number, printable};
use crate::rule::RuleSet;
use crate::rule::mistake::Mistake;
use crate::rule::syntax::Text;
use crate::run::configs::{Fixing, Options};

#[derive(Debug, Args)]
pub struct Configs {
    /// The Kubernetes version to check against, such as 1.33
    #[arg(long, value_name = "VERSION", value_parser = kube_version)]
    pub kube_version: Option<Version>,
    /// The namespace of objects that state none
    #[arg(long, short)]
    pub namespace: Option<String>,
    /// What applies the configs [default: what the input shows, or else kubectl]
    #[arg(long, value_enum)]
    pub installer: Option<Installer>,
    /// Resolve references in these configs too, without reporting on them
    #[arg(long, value_name = "PATH")]
    pub context: Vec<PathBuf>,
}

#[derive(Debug, Args)]
#[command(group(ArgGroup::new("fixing").args(["fix", "diff"]).multiple(true).conflicts_with("follow")))]
pub struct Fixes {
    /// Apply the safe fixes to configs, and report what is left
    #[arg(long)]
    pub fix: bool,
    /// Print the fixes as a diff in place of the report, and change no file
    #[arg(long, conflicts_with = "format")]
    pub diff: bool,
    /// With --fix or --diff, include the fixes that change behaviour
    #[arg(long, requires = "fixing")]
    pub unsafe_fixes: bool,
}

impl Configs {
    pub fn options(&self, settings: &Settings, fixing: Option<Fixing>) -> Result<Options, Failure> {
        let file = &settings.file;
        let read = |text: &Text| {
            kube_version(text).map_err(|help| Mistake::new(text.span(), "this is not a version").help(help))
        };
        let written = file.kube_version.as_ref().map(read).transpose().map_err(|mistake| settings.refuse(mistake))?;
        let manifest = manifest::Options {
            kube_version: self.kube_version.or(written),
            namespace: self.namespace.clone().or_else(|| file.namespace.clone()),
            installer: self.installer.or(file.installer),
        };
        let context = file.context.iter().map(|path| settings.existing(path, "name a file or folder of configs"));
        let context = context.chain(self.context.iter().cloned().map(Ok)).collect::<Result<_, _>>()?;
        Ok(Options { manifest, context, fixing })
    }
}

impl Fixes {
    pub fn fixing(&self, settings: &Settings) -> Result<Option<Fixing>, Failure> {
        if !self.fix && !self.diff {
            return Ok(None);
        }
        let (suppressions, allow_unsafe) = (settings.suppressions()?, self.unsafe_fixes);
        let folder = Repository::at(&settings.folder, &std::env::current_dir().unwrap_or_default());
        let is_wanted = move |finding: &Finding, rules: &RuleSet| {
            finding.fix.as_ref().is_some_and(|fix| fix.safe || allow_unsafe)
                && !suppressions.iter().any(|suppression| suppression.covers(finding, rules, &folder))
        };
        Ok(Some(Fixing { is_wanted: Arc::new(is_wanted), write: !self.diff }))
    }

    /// Says on stderr what was fixed, since stdout may be a diff or JSON.
    pub fn announce(&self, report: &Report) {
        if !self.fix && !self.diff {
            return;
        }
        let counted =
            |count: usize, one: &str, many: &str| format!("{} {}", number(count), if count == 1 { one } else { many });
        let fixes = counted(report.fixed.iter().map(|file| file.fixes).sum(), "fix", "fixes");
        let verb = if self.diff { "would apply" } else { "applied" };
        let mut line = format!("{verb} {fixes} to {}", counted(report.fixed.len(), "file", "files"));
        let withheld =
            report.findings.iter().filter(|finding| finding.fix.as_ref().is_some_and(|fix| !fix.safe)).count();
        // A report says this itself.
        if withheld > 0 && self.diff && !self.unsafe_fixes {
            line += &format!("; {} --unsafe-fixes", counted(withheld, "more needs", "more need"));
        }
        let _ = writeln!(io::stderr(), "{line}");
    }
}

pub fn write_diffs(fixed: &[Fixed], color: bool, out: &mut impl Write) -> io::Result<()> {
    for line in fixed.iter().flat_map(|file| &file.diff).flat_map(|diff| diff.split_inclusive('\n')) {
        let text = line.trim_end_matches(['\r', '\n']);
        // Tabs and line endings stay as they are, so that `patch` can apply it.
        let shown = text.split('\t').map(printable).collect::<Vec<_>>().join("\t");
        let (start, end) = match line.chars().next().filter(|_| color) {
            Some('+') => ("\x1b[32m", "\x1b[0m"),
            Some('-') => ("\x1b[31m", "\x1b[0m"),
            _ => ("", ""),
        };
        write!(out, "{start}{shown}{end}{}", &line[text.len()..])?;
    }
    Ok(())
}

fn kube_version(text: &str) -> Result<Version, String> {
    Version::parse(text).filter(|version| version.major == 1).ok_or_else(|| "write a version such as 1.33".to_owned())
}
