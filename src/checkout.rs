//! Where a git checkout begins.

use std::path::Path;

/// In a worktree or a submodule, `.git` is a file.
pub fn is_top(folder: &Path) -> bool {
    folder.join(".git").exists()
}

pub fn top_of(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|folder| is_top(folder))
}
