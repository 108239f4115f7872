//! Finding rule files: the embedded ones, a user's, or a checkout's in place of the embedded ones.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

const LIBRARY_FILE: &str = "library.toml";

#[derive(rust_embed::Embed)]
#[folder = "rules"]
struct Embedded;

#[derive(Clone, Debug)]
pub struct RuleFile {
    pub path: String,
    pub text: Cow<'static, str>,
    pub built_in: bool,
}

/// What `library.toml` says of the built-in rules.
#[derive(Debug, Default, serde::Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Library {
    /// What each folder is about.
    #[cfg_attr(not(test), expect(dead_code, reason = "only the generator of the docs reads it"))]
    pub area: BTreeMap<String, String>,
    /// The facts that users' files may add wordings to, with the fields that they were released with.
    pub shared_fact: BTreeMap<String, Vec<String>>,
}

/// Reads the rule files at `paths`, each a file or a folder of them. A path inside a library brings all of that.
pub fn read_files(paths: &[PathBuf]) -> Result<Vec<RuleFile>, String> {
    let (mut files, mut seen) = (Vec::new(), BTreeSet::new());
    for path in paths {
        let library = library_around(path);
        for found in list(library.as_deref().unwrap_or(path))? {
            let inside = library.as_ref().and_then(|library| found.strip_prefix(library).ok());
            if inside.is_none_or(is_rule_file) && seen.insert(found.canonicalize().unwrap_or_else(|_| found.clone())) {
                files.push(RuleFile::read(&found, library.is_some())?);
            }
        }
    }
    Ok(files)
}

impl RuleFile {
    pub fn id(&self) -> &str {
        let name = self.path.rsplit(std::path::is_separator).next().unwrap_or_default();
        name.rsplit_once('.').map_or(name, |(stem, _)| stem)
    }

    /// The folder of a built-in rule.
    pub fn area(&self) -> Option<&str> {
        Path::new(&self.path).parent()?.file_name()?.to_str().filter(|_| self.built_in)
    }

    pub fn embedded() -> Vec<Self> {
        let mut names: Vec<_> = Embedded::iter().filter(|name| is_rule_file(Path::new(&**name))).collect();
        names.sort();
        let files = names.iter().filter_map(|name| {
            Some(Self { path: format!("rules/{name}"), text: embedded_text(name)?, built_in: true })
        });
        files.collect()
    }

    fn read(path: &Path, built_in: bool) -> Result<Self, String> {
        let shown = path.display().to_string();
        let text =
            crate::input::read_text(path).map_err(|error| format!("cannot read the rule file {shown}: {error}"))?;
        Ok(Self { path: shown, text: text.into(), built_in })
    }
}

impl Library {
    /// A test reads it, so a mistake in it cannot be released.
    pub fn embedded() -> Self {
        embedded_text(LIBRARY_FILE).and_then(|text| toml::from_str(&text).ok()).unwrap_or_default()
    }
}

fn embedded_text(name: &str) -> Option<Cow<'static, str>> {
    Some(match Embedded::get(name)?.data {
        Cow::Borrowed(bytes) => Cow::Borrowed(std::str::from_utf8(bytes).ok()?),
        Cow::Owned(bytes) => Cow::Owned(String::from_utf8(bytes).ok()?),
    })
}

/// `path` starts from the library. Its tables are data for the config facts.
fn is_rule_file(path: &Path) -> bool {
    is_toml(path) && path != Path::new(LIBRARY_FILE) && !path.starts_with("tables")
}

fn is_toml(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "toml")
}

/// A user's rule may be called `library` too, so the file is known by what it holds.
fn library_around(path: &Path) -> Option<PathBuf> {
    let is_library = |folder: &Path| {
        std::fs::read_to_string(folder.join(LIBRARY_FILE)).is_ok_and(|text| toml::from_str::<Library>(&text).is_ok())
    };
    let absolute = path.canonicalize().ok()?;
    let as_typed = path.ancestors().filter(|folder| !folder.as_os_str().is_empty());
    as_typed.chain(absolute.ancestors()).find(|folder| is_library(folder)).map(Path::to_owned)
}

fn list(path: &Path) -> Result<Vec<PathBuf>, String> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let (mut found, mut walk) = (Vec::new(), ignore::WalkBuilder::new(path));
    for entry in walk.standard_filters(false).hidden(true).follow_links(true).sort_by_file_name(Ord::cmp).build() {
        let entry = entry.map_err(|error| format!("cannot read the rules in {}: {error}", path.display()))?;
        if is_toml(entry.path()) && entry.file_name() != "planelint.toml" && entry.path().is_file() {
            found.push(entry.into_path());
        }
    }
    if found.is_empty() {
        return Err(format!("{} holds no rules: a rule is a file whose name ends in .toml", path.display()));
    }
    Ok(found)
}
