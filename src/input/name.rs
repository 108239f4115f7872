//! What a file's name suggests. Paths here use `/`, and are on disk or inside an archive.

/// Source code, documents, and binaries (some of them zip files) that are not worth opening.
const OTHER_EXTENSIONS: &str = "a adoc apk bash bat bazel bzl c cc cfg cjs class cmake conf cpp crate crt cs css cue \
    dart db deb diff dll docx dylib ear egg erl ex exe exs feature gem gif go golden gotmpl gradle groovy h hcl hpp htm \
    html ico img ini ipynb iso j2 jar java jinja jpeg jpg js jsonnet jsx key kt libsonnet lock lua map markdown md mdx \
    mjs mk mod nix npz nupkg o odt org patch pdf pem php pl png po pptx properties proto ps1 py pyc pyi qcow2 rb rego \
    rlib rmeta rpm rs rst sarif scala scss service sh snap so sql sum svg swift tex tf tfstate tmp tmpl toml tpl ts tsx \
    ttf vsix vue war wasm webp whl woff woff2 xlsx xml zsh";

/// Documents and build files, with no extension or with `.txt`.
const OTHER_NAMES: &str = "authors changelog changes cmakelists codeowners containerfile contributing contributors \
    copying copyright dockerfile faillog history jenkinsfile justfile lastlog licence license maintainers makefile news notes \
    notice owners readme requirements tiltfile vagrantfile";

/// Lock files, and Zuul's second copy of its console log.
const OTHER_FILES: &str = "job-output.json npm-shrinkwrap.json package-lock.json pnpm-lock.yaml";

const LOG_NAMES: &str = "console.txt dmesg error.txt errors.txt events.txt job-output.txt journal log log.txt logs \
    logs.txt messages stderr stderr.txt stdout stdout.txt syslog";
const LOG_NAME_ENDINGS: [&str; 7] = [".log", ".log.txt", "-log.txt", "_log.txt", "-logs.txt", "_logs.txt", ".tailed"];
const LOG_FOLDERS: [&str; 3] = ["/pod-logs/", "/podlogs/", "/host-collectors/journald/"];

/// Folders that hold neither the user's logs nor their configs.
const FOREIGN_FOLDERS: &str = ".git .hg .jj .svn __MACOSX node_modules";

/// Folders of dependencies and build products. They are passed over only if a .gitignore lists them.
const GENERATED_FOLDERS: &str = ".cache .cargo .direnv .gradle .m2 .mypy_cache .next .nox .pytest_cache .ruff_cache \
    .terraform .terragrunt-cache .tox .venv .yarn __pycache__ bower_components dist env site-packages target \
    third_party vendor venv";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hint {
    Log,
    Yaml,
    /// Neither a log nor a config, whatever it quotes.
    Other,
    Unknown,
}

pub fn hint(path: &str) -> Hint {
    let name = without_compression(file_name(path)).to_ascii_lowercase();
    let (stem, extension) = name.rsplit_once('.').unwrap_or((&name, ""));
    // macOS stores a file's attributes beside it, under its name with `._` in front.
    if name.starts_with("._") {
        return Hint::Other;
    }
    if extension == "log" {
        return Hint::Log;
    }
    if lists(OTHER_FILES, &name) || lists(OTHER_EXTENSIONS, extension) && !name.starts_with("journalctl") {
        return Hint::Other;
    }
    if matches!(extension, "yaml" | "yml") || name == "kustomization" {
        return Hint::Yaml;
    }
    if is_log_name(&name) || LOG_FOLDERS.iter().any(|folder| path.contains(folder)) {
        return Hint::Log;
    }
    let is_document =
        lists(OTHER_NAMES, stem) || ["changelog", "license-", "readme"].iter().any(|start| stem.starts_with(start));
    if is_document && matches!(extension, "" | "txt") { Hint::Other } else { Hint::Unknown }
}

/// Whether it is a log's name, perhaps followed by a rotation's number or date.
fn is_log_name(name: &str) -> bool {
    let name = name.trim_end_matches(|letter: char| letter.is_ascii_digit() || matches!(letter, '.' | '-'));
    lists(LOG_NAMES, name) || name.starts_with("journalctl") || LOG_NAME_ENDINGS.iter().any(|end| name.ends_with(end))
}

pub fn is_foreign_folder(name: &str) -> bool {
    lists(FOREIGN_FOLDERS, name)
}

pub fn is_generated_folder(name: &str) -> bool {
    lists(GENERATED_FOLDERS, name)
}

pub fn file_name(path: &str) -> &str {
    path.rsplit(['/', '!', std::path::MAIN_SEPARATOR]).next().unwrap_or(path)
}

/// Everything before the last `/`; empty at the top.
pub fn folder(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

pub fn without_compression(path: &str) -> &str {
    [".gz", ".zst", ".zstd", ".xz", ".bz2", ".lz4"].iter().find_map(|end| path.strip_suffix(end)).unwrap_or(path)
}

fn lists(words: &str, word: &str) -> bool {
    words.split(' ').any(|listed| listed == word)
}
