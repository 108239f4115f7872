//! Lists the files under a folder, in parallel, without opening them.
//!
//! The `ignore` crate's walker can only drop what a .gitignore lists, and logs must survive that.

use std::fs::{self, DirEntry, Metadata};
use std::path::{Path, PathBuf};

use ignore::gitignore::Gitignore;
use rayon::prelude::*;

use super::name::{self, Hint};
use super::tracked::Tracked;
use super::{Options, Reach, unreadable};
use crate::finding::Problem;

/// The walk recurses, and a thread's stack must hold it.
const MAX_DEPTH: usize = 64;

pub struct Found {
    pub path: PathBuf,
    /// Of the target, for a link.
    pub metadata: Metadata,
    pub reach: Reach,
    pub is_link: bool,
}

pub type Listing = Vec<Result<Found, Problem>>;

struct Folder<'a> {
    path: &'a Path,
    /// What .gitignore patterns are matched against.
    absolute: &'a Path,
    /// Outermost first.
    gitignores: &'a [&'a Gitignore],
    reach: Reach,
    depth: usize,
    options: &'a Options,
    tracked: &'a Tracked<'a>,
}

/// Lists in the order of names.
pub fn walk(path: &Path, options: &Options) -> Listing {
    let absolute = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let inherited = inherited_gitignores(&absolute);
    let gitignores: Vec<&Gitignore> = inherited.iter().collect();
    // Whoever names an ignored folder, such as one of rendered charts, wants what is in it.
    let is_ignored = absolute.ancestors().any(|folder| is_listed(&gitignores, folder, true));
    let gitignores = if is_ignored { &[][..] } else { &gitignores };
    Folder {
        path,
        absolute: &absolute,
        gitignores,
        reach: Reach::Found,
        depth: 0,
        options,
        tracked: &Tracked::under(&absolute),
    }
    .list()
}

impl Folder<'_> {
    fn list(&self) -> Listing {
        let entries = fs::read_dir(self.path).and_then(Iterator::collect::<Result<Vec<DirEntry>, _>>);
        let mut entries: Vec<_> = match entries {
            Ok(entries) => entries.into_iter().map(|entry| (entry.file_name(), entry)).collect(),
            Err(error) => return vec![Err(unreadable(self.path.to_string_lossy(), &error))],
        };
        entries.sort_unstable_by(|left, right| left.0.cmp(&right.0));

        let has_gitignore = entries.iter().any(|(name, _)| name == ".gitignore");
        let own = if has_gitignore { read_gitignore(self.absolute) } else { None };
        let gitignores: Vec<&Gitignore> = self.gitignores.iter().copied().chain(&own).collect();
        let folder = Folder { gitignores: &gitignores, ..*self };
        entries.par_iter().flat_map_iter(|(name, entry)| folder.list_entry(Path::new(name), entry)).collect()
    }

    fn list_entry(&self, name: &Path, entry: &DirEntry) -> Listing {
        let path = if self.path == Path::new(".") { name.to_owned() } else { self.path.join(name) };
        let absolute = self.absolute.join(name);
        let (name, shown) = (name.to_string_lossy(), path.to_string_lossy());
        if self.options.excludes(&shown) || self.options.excludes(&absolute.to_string_lossy()) {
            return Vec::new();
        }
        let file_type = match entry.file_type() {
            Ok(file_type) => file_type,
            Err(error) => return vec![Err(unreadable(shown, &error))],
        };
        let is_ignored = self.reach == Reach::LogOnly || is_listed(self.gitignores, &absolute, file_type.is_dir());
        let is_tracked = || self.tracked.holds(&absolute);
        let is_kept = !is_ignored || !file_type.is_dir() && is_tracked();
        let reach = if is_kept { Reach::Found } else { Reach::LogOnly };

        if file_type.is_dir() {
            if name::is_foreign_folder(&name) || is_ignored && name::is_generated_folder(&name) && !is_tracked() {
                return Vec::new();
            }
            if self.depth == MAX_DEPTH {
                let message = format!("is past the limit of {MAX_DEPTH} folders deep; name it, or exclude it");
                return vec![Err(Problem::new(shown, message))];
            }
            return Folder { path: &path, absolute: &absolute, reach, depth: self.depth + 1, ..*self }.list();
        }
        if matches!((name::hint(&name), reach), (Hint::Other, _) | (Hint::Yaml, Reach::LogOnly)) {
            return Vec::new();
        }
        let is_link = file_type.is_symlink();
        match if is_link { fs::metadata(&path) } else { entry.metadata() } {
            Ok(metadata) if metadata.is_file() => vec![Ok(Found { path, metadata, reach, is_link })],
            Err(error) if error.kind() == std::io::ErrorKind::PermissionDenied => vec![Err(unreadable(shown, &error))],
            Err(error) if !is_link && error.kind() != std::io::ErrorKind::NotFound => {
                vec![Err(unreadable(shown, &error))]
            }
            // Pipes, sockets, links to folders, links that dangle or loop, and files that rotation has just removed.
            _ => Vec::new(),
        }
    }
}

/// Those between the top of the repository and a folder in it.
fn inherited_gitignores(folder: &Path) -> Vec<Gitignore> {
    let top = folder.ancestors().position(crate::checkout::is_top).unwrap_or(0);
    let mut gitignores: Vec<_> = folder.ancestors().skip(1).take(top).filter_map(read_gitignore).collect();
    gitignores.reverse();
    gitignores
}

/// A line that is not a valid pattern is skipped, as Git does.
fn read_gitignore(folder: &Path) -> Option<Gitignore> {
    let path = folder.join(".gitignore");
    path.is_file().then(|| Gitignore::new(path).0)
}

fn is_listed(gitignores: &[&Gitignore], path: &Path, is_folder: bool) -> bool {
    let above =
        gitignores.iter().rev().filter(|gitignore| path.parent().is_some_and(|up| up.starts_with(gitignore.path())));
    let mut verdicts = above.map(|gitignore| gitignore.matched(path, is_folder));
    verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
}
