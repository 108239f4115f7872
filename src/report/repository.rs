//! Paths as a code host knows them: from the root of the repository, wherever the command was run.

use std::path::{Component, Path, PathBuf};

use super::escape::quotable;

pub struct Repository {
    root: PathBuf,
    directory: PathBuf,
}

impl Repository {
    /// The repository that holds `directory`. Outside any, `directory` is the root.
    pub fn around(directory: &Path) -> Self {
        Self::at(crate::checkout::top_of(directory).unwrap_or(directory), directory)
    }

    /// For paths that start from `directory`, and are wanted from `root`.
    pub fn at(root: &Path, directory: &Path) -> Self {
        Self { root: resolved(&directory.join(root)), directory: directory.to_owned() }
    }

    /// With forward slashes and no `./`. A path outside the repository is absolute, and `<stdin>` is left alone.
    pub fn path(&self, path: &str) -> String {
        if path.starts_with('<') {
            return path.to_owned();
        }
        let absolute = resolved(&self.directory.join(&*quotable(path)));
        let shown = absolute.strip_prefix(&self.root).unwrap_or(&absolute).to_string_lossy();
        if shown.is_empty() { ".".to_owned() } else { shown.replace(std::path::MAIN_SEPARATOR, "/") }
    }

    /// `path` as an RFC 3986 reference: relative, or a `file:` URI outside the repository.
    pub fn uri(&self, path: &str) -> String {
        let path = self.path(path);
        let is_absolute = Path::new(&path).is_absolute();
        let mut uri = String::from(if is_absolute { "file:///" } else { "" });
        for byte in path.trim_start_matches('/').bytes() {
            // In a relative reference, a colon would make what stands before it a scheme.
            if byte.is_ascii_alphanumeric() || b"-._~/!".contains(&byte) || (byte == b':' && is_absolute) {
                uri.push(byte.into());
            } else {
                uri += &format!("%{byte:02X}");
            }
        }
        uri
    }

    pub fn holds_file(&self, path: &str) -> bool {
        self.directory.join(path).is_file()
    }
}

/// Removes `.` and `..` without asking the disk, on which an archive's member does not exist.
fn resolved(path: &Path) -> PathBuf {
    let mut resolved = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => drop(resolved.pop()),
            _ => resolved.push(component),
        }
    }
    resolved
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_start_from_the_root_of_the_repository() {
        let root = tempfile::tempdir().unwrap();
        std::fs::create_dir_all(root.path().join(".git")).unwrap();
        let repository = Repository::around(&root.path().join("deploy/prod"));
        assert_eq!(repository.path("./app.yaml"), "deploy/prod/app.yaml");
        assert_eq!(repository.path("../base/app.yaml"), "deploy/base/app.yaml");
        assert_eq!(repository.path(root.path().join("a.yaml").to_str().unwrap()), "a.yaml");
        assert_eq!(repository.uri("../../a:b é#.tgz!x/1.log"), "a%3Ab%20%C3%A9%23.tgz!x/1.log");
        assert_eq!(repository.uri("<stdin>"), "%3Cstdin%3E");
        #[cfg(unix)]
        assert_eq!(repository.uri("/var/log/a b.log"), "file:///var/log/a%20b.log");
    }
}
