//! The files that git tracks although a .gitignore matches them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::OnceLock;

/// git is only asked once something is ignored.
pub struct Tracked<'a> {
    folder: &'a Path,
    files: OnceLock<BTreeSet<PathBuf>>,
}

impl<'a> Tracked<'a> {
    pub fn under(folder: &'a Path) -> Self {
        Self { folder, files: OnceLock::new() }
    }

    /// Whether it is such a file, or a folder that holds one.
    pub fn holds(&self, path: &Path) -> bool {
        let files = self.files.get_or_init(|| self.list().unwrap_or_default());
        files.range(path.to_owned()..).next().is_some_and(|file| file.starts_with(path))
    }

    fn list(&self) -> Option<BTreeSet<PathBuf>> {
        crate::checkout::top_of(self.folder)?;
        // The monitor is a program that the checkout's own settings could name.
        let arguments = ["-c", "core.fsmonitor=false", "ls-files", "-z", "--cached", "--ignored", "--exclude-standard"];
        let output = Command::new(crate::program::on_path("git")?)
            .args(arguments)
            .current_dir(self.folder)
            .stdin(Stdio::null())
            .output()
            .ok()?;
        Some(
            String::from_utf8_lossy(&output.stdout).split_terminator('\0').map(|path| self.folder.join(path)).collect(),
        )
    }
}
