//! Finds `planelint.toml`, and turns it into what the stages take. Every mistake in it keeps its span.

mod suppression;
pub mod syntax;

use std::ops::Range;
use std::path::{Path, PathBuf};

use glob::Pattern;
use toml::Spanned;

use super::Failure;
use super::arguments::Choice;
use crate::fact::Type;
use crate::finding::Severity;
use crate::input;
use crate::rule::located::Text;
use crate::rule::mistake::Mistake;
use crate::rule::node::Node;
use crate::rule::{RuleSet, Selection, Tuning};
pub use suppression::Suppression;

const FILE_NAME: &str = "planelint.toml";
const VERSION: i64 = 1;

#[derive(Debug, Default)]
pub struct Settings {
    pub file: syntax::File,
    /// From the working folder. Empty if it is that folder, or there is no file.
    pub folder: PathBuf,
    path: String,
    text: String,
}

impl Settings {
    pub fn load(choice: &Choice) -> Result<Self, Failure> {
        let Some(path) = choice.config.clone().or_else(|| nearest().filter(|_| !choice.no_config)) else {
            return Ok(Self::default());
        };
        let shown = path.display().to_string();
        let text = input::read_text(&path).map_err(|error| format!("cannot read the settings {shown}: {error}"))?;
        let file = parse(&text).map_err(|mistake| vec![mistake.in_file(&shown, &text)])?;
        Ok(Self { file, folder: path.parent().unwrap_or(&path).to_owned(), path: shown, text })
    }

    pub fn location(&self) -> Option<PathBuf> {
        (!self.path.is_empty()).then(|| self.path.clone().into())
    }

    /// Shows a mistake in this file.
    pub fn refuse(&self, mistake: Mistake) -> Failure {
        vec![mistake.in_file(&self.path, &self.text)].into()
    }

    /// A path that the file names, which must exist.
    pub fn existing(&self, path: &Text, help: &str) -> Result<PathBuf, Failure> {
        let found = self.folder.join(&**path);
        match found.metadata() {
            Ok(_) => Ok(found),
            Err(error) => {
                Err(self
                    .refuse(Mistake::new(path.span(), format!("cannot read {}: {error}", found.display())).help(help)))
            }
        }
    }

    pub fn severity_of(&self, id: &str) -> Option<Severity> {
        self.file.severity.iter().find(|(rule, _)| ***rule == id).map(|(_, severity)| *severity)
    }

    pub fn selection(&self) -> Selection {
        let texts = |list: &[Text]| list.iter().map(|text| text.to_string()).collect();
        Selection {
            select: texts(&self.file.select),
            extend: texts(&self.file.extend_select),
            ignore: texts(&self.file.ignore),
        }
    }

    /// Each parameter as `--set` would give it, with the span of its value.
    pub fn tunings(&self) -> Result<Vec<(Tuning, Range<usize>)>, Failure> {
        let params = self.file.params.iter().flat_map(|(rule, params)| params.iter().map(move |param| (rule, param)));
        let tunings = params.map(|(rule, (param, value))| {
            let text = argument(&value.0).map_err(|mistake| self.refuse(mistake))?;
            Ok((Tuning { rule: rule.to_string(), param: param.to_string(), value: text }, value.span()))
        });
        tunings.collect()
    }

    /// Refuses the name of a rule or parameter that does not exist.
    pub fn check_names(&self, rules: &RuleSet) -> Result<(), Failure> {
        let file = &self.file;
        let suppressed = file.suppress.iter().filter_map(|suppress| suppress.rule.as_ref());
        let selectors = file.select.iter().chain(&file.extend_select).chain(&file.ignore).chain(suppressed);
        let selectors = selectors.map(|selector| (selector, rules.check_selector(selector)));
        let ids = file.severity.keys().chain(file.params.keys()).map(|id| (id, rules.find(id).map(drop)));
        let params = file.params.iter().filter(|(id, _)| rules.get(id).is_some()).flat_map(|(id, params)| {
            let tuning = |param: &Text| Tuning { rule: id.to_string(), param: param.to_string(), value: String::new() };
            params.keys().map(move |param| (param, rules.check_tuning(&tuning(param))))
        });
        let mistakes = selectors.chain(ids).chain(params).filter_map(|(name, result)| {
            Some(Mistake::new(name.span(), result.err()?).in_file(&self.path, &self.text))
        });
        let mistakes: Vec<_> = mistakes.collect();
        if mistakes.is_empty() { Ok(()) } else { Err(mistakes.into()) }
    }

    pub fn suppressions(&self) -> Result<Vec<Suppression>, Failure> {
        self.file
            .suppress
            .iter()
            .map(Suppression::new)
            .collect::<Result<_, _>>()
            .map_err(|mistake| self.refuse(mistake))
    }

    pub fn input_options(&self) -> Result<input::Options, Failure> {
        let mut options =
            input::Options { excludes: self.excludes().map_err(|it| self.refuse(it))?, ..Default::default() };
        if let Some(size) = &self.file.max_unpacked {
            let bytes = Type::Quantity.parse(size.replace(' ', "").trim_end_matches('B')).and_then(|it| it.magnitude());
            let mistake =
                || Mistake::new(size.span(), "this is not a size").help("write it as \"512MiB\" or \"64GiB\"");
            options.max_unpacked = bytes.filter(|bytes| *bytes >= 1.0).ok_or_else(|| self.refuse(mistake()))? as u64;
        }
        Ok(options)
    }

    /// A glob with a folder in it is made absolute, so that it means the same from any working folder.
    fn excludes(&self) -> Result<Vec<Pattern>, Mistake> {
        let folder = Path::new(".").join(&self.folder).canonicalize().unwrap_or_default();
        let folder = PathBuf::from(Pattern::escape(&folder.to_string_lossy()));
        let mut patterns = Vec::new();
        for exclude in &self.file.exclude {
            let glob = exclude.trim_end_matches('/');
            let relative = glob.trim_start_matches("./");
            if glob.contains('/') {
                patterns.push(pattern(&folder.join(relative).to_string_lossy(), exclude)?);
            }
            // As written, it also reaches the members of archives.
            if !glob.contains('/') || (relative.contains('/') && self.folder.as_os_str().is_empty()) {
                patterns.push(pattern(relative, exclude)?);
            }
        }
        Ok(patterns)
    }
}

/// In the working folder or above it, as far as the root of the repository.
fn nearest() -> Option<PathBuf> {
    let mut up = PathBuf::new();
    for folder in std::env::current_dir().ok()?.ancestors() {
        if folder.join(FILE_NAME).is_file() {
            return Some(up.join(FILE_NAME));
        }
        if crate::checkout::is_top(folder) {
            break;
        }
        up.push("..");
    }
    None
}

fn parse(text: &str) -> Result<syntax::File, Mistake> {
    #[derive(serde::Deserialize)]
    struct Head {
        version: Option<Spanned<i64>>,
        ignore: Option<Spanned<toml::Value>>,
    }
    // A file from a later release is refused for its version, not for the first key that is new.
    let head: Head = toml::from_str(text)?;
    if let Some(version) = head.version.filter(|version| *version.get_ref() != VERSION) {
        let message = format!("this planelint cannot read settings of version {}", version.get_ref());
        return Err(
            Mistake::new(version.span(), message).help(format!("write version = {VERSION}, or upgrade planelint"))
        );
    }
    if let Some(ignore) = head.ignore.filter(|ignore| ignore.get_ref().get(0).unwrap_or(ignore.get_ref()).is_table()) {
        return Err(Mistake::new(ignore.span(), "`ignore` is a list of rules")
            .help("to leave out findings by rule, path or subject, write [[suppress]]"));
    }
    Ok(toml::from_str(text)?)
}

fn pattern(glob: &str, written: &Text) -> Result<Pattern, Mistake> {
    Pattern::new(glob).map_err(|error| Mistake::new(written.span(), format!("this is not a valid glob: {}", error.msg)))
}

fn argument(value: &Spanned<Node>) -> Result<String, Mistake> {
    Ok(match value.get_ref() {
        Node::Text(text) => text.clone(),
        Node::Number(number) => number.to_string(),
        Node::Bool(flag) => flag.to_string(),
        Node::List(items) => items.iter().map(argument).collect::<Result<Vec<_>, _>>()?.join(","),
        Node::Table(_) => return Err(Mistake::new(value.span(), "expected text, a number, true, false or a list")),
    })
}
