//! Turns the command line's files, folders, globs and `-` into batches.

use std::collections::hash_map::Entry::{Occupied, Vacant};
use std::fs;
use std::path::{Component, Path, PathBuf};

use jiff::Timestamp;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::bundle::{Bundles, Root};
use super::expand::{expand, is_pattern};
use super::name::{self, Hint};
use super::rotation::Piece;
use super::walk::{Found, Listing, walk};
use super::{Batch, CURRENT_FOLDER, Content, Entry, Options, Reach, STDIN, unreadable};
use crate::finding::Problem;

/// Batches come in the order of the arguments, then of names, with stdin last. No file is in two of them.
pub fn discover(arguments: &[PathBuf], options: &Options) -> (Vec<Batch>, Vec<Problem>) {
    let is_stdin = |argument: &PathBuf| argument.as_os_str() == "-";
    let paths = arguments.par_iter().filter(|argument| !is_stdin(argument));
    let listing: Listing = paths.flat_map_iter(|argument| list_argument(argument, options)).collect();
    let (mut files, mut problems) = (Vec::new(), Vec::new());
    for item in listing {
        match item {
            Ok(file) => files.push(file),
            Err(problem) => problems.push(problem),
        }
    }
    let places = Places::new();
    let mut batches = gather_streams(without_repeats(files), &places, options);
    if arguments.iter().any(is_stdin) {
        batches.push(stdin_batch(options));
    }
    (batches, problems)
}

fn list_argument(argument: &Path, options: &Options) -> Listing {
    match is_pattern(&argument.to_string_lossy()) && argument.symlink_metadata().is_err() {
        true => list_glob(argument, options),
        false => list_path(argument, options),
    }
}

fn list_path(path: &Path, options: &Options) -> Listing {
    let reach = if options.skip_unrelated { Reach::Found } else { Reach::Named };
    match fs::metadata(path) {
        Ok(metadata) if metadata.is_dir() => walk(path, options),
        Ok(_) if options.skip_unrelated && is_unrelated(path, options) => Vec::new(),
        Ok(metadata) => vec![Ok(Found { path: path.to_owned(), metadata, reach, is_link: false })],
        Err(error) => vec![Err(unreadable(path.to_string_lossy(), &error))],
    }
}

fn is_unrelated(path: &Path, options: &Options) -> bool {
    options.excludes_any_part(path) || name::hint(&path.to_string_lossy()) == Hint::Other
}

fn list_glob(pattern: &Path, options: &Options) -> Listing {
    let refuse = |message: &str| vec![Err(Problem::new(pattern.to_string_lossy(), message))];
    let matches = match expand(pattern) {
        Ok(matches) if matches.is_empty() => {
            return refuse("matches no file; check the pattern and the working folder");
        }
        Ok(matches) => matches,
        Err(error) => return refuse(&format!("is not a valid glob: {}", error.msg)),
    };
    let listings = matches.into_iter().flat_map(|found| match found {
        Ok(path) | Err((path, _)) if options.excludes_any_part(&path) => Vec::new(),
        Ok(path) => list_path(&path, options),
        Err((path, error)) => vec![Err(unreadable(path.to_string_lossy(), &error))],
    });
    listings.collect()
}

/// Of the paths that lead to one file, keeps the one that was named, or else the one that is not a link.
fn without_repeats(files: Vec<Found>) -> Vec<Found> {
    let mut kept: Vec<Found> = Vec::with_capacity(files.len());
    let mut positions = FxHashMap::default();
    for file in files {
        match positions.entry(identity(&file)) {
            Vacant(position) => {
                position.insert(kept.len());
                kept.push(file);
            }
            Occupied(position) => {
                let rival = &mut kept[*position.get()];
                if (file.reach, file.is_link) < (rival.reach, rival.is_link) {
                    *rival = file;
                }
            }
        }
    }
    kept
}

#[cfg(unix)]
fn identity(file: &Found) -> (u64, u64) {
    use std::os::unix::fs::MetadataExt;
    (file.metadata.dev(), file.metadata.ino())
}

#[cfg(not(unix))]
fn identity(file: &Found) -> PathBuf {
    file.path.canonicalize().unwrap_or_else(|_| file.path.clone())
}

fn gather_streams(files: Vec<Found>, places: &Places, options: &Options) -> Vec<Batch> {
    let absolute_paths: Vec<String> = files.iter().map(|file| places.absolute(&file.path)).collect();
    let mut bundles = Bundles::default();
    absolute_paths.iter().for_each(|path| bundles.learn(path));

    let mut batches: Vec<Batch> = Vec::with_capacity(files.len());
    let mut positions = FxHashMap::default();
    for (Found { path, metadata, reach, .. }, absolute) in files.into_iter().zip(&absolute_paths) {
        // Redirected input is a file, but one with no folder of its own and no name to write a fix to.
        let is_file = metadata.is_file() && !["/dev/stdin", "/dev/fd", "/proc"].iter().any(|top| path.starts_with(top));
        let (cluster, root) = match bundles.cluster(absolute) {
            (folder, root) if is_file && !options.one_cluster => (places.shown(folder), root),
            _ => (CURRENT_FOLDER, Root::Folder),
        };
        let mut piece = Piece::of(absolute);
        piece.stream = places.shown(&piece.stream).to_owned();
        let position = *positions.entry(piece.stream.clone()).or_insert(batches.len());
        let entry = Entry {
            path: path.to_string_lossy().into_owned(),
            cluster: cluster.to_owned(),
            root,
            piece,
            reach,
            modified: metadata.modified().ok().filter(|_| is_file).and_then(|time| Timestamp::try_from(time).ok()),
        };
        let content = if is_file { Content::File { path, listed: metadata } } else { Content::Pipe(path) };
        match batches.get_mut(position) {
            Some(batch) => batch.files.push((entry, content)),
            None => batches.push(Batch { files: vec![(entry, content)] }),
        }
    }
    for batch in &mut batches {
        batch.files.sort_by(|(left, _), (right, _)| left.reading_order().cmp(&right.reading_order()));
    }
    batches
}

fn stdin_batch(options: &Options) -> Batch {
    let entry = Entry::without_folder(options.stdin_filename.as_deref().unwrap_or(STDIN), Piece::alone(STDIN));
    Batch { files: vec![(entry, Content::Stdin)] }
}

/// Gives a place one spelling, however it was typed.
struct Places {
    working_folder: PathBuf,
    working_prefix: String,
}

impl Places {
    fn new() -> Self {
        let mut places =
            Self { working_folder: std::env::current_dir().unwrap_or_default(), working_prefix: String::new() };
        places.working_prefix = places.absolute(Path::new(""));
        places
    }

    fn absolute(&self, path: &Path) -> String {
        let mut text = String::new();
        for component in self.working_folder.join(path).components() {
            match component {
                Component::RootDir | Component::CurDir => {}
                Component::ParentDir => text.truncate(text.rfind('/').unwrap_or(0)),
                Component::Prefix(drive) => text.push_str(&drive.as_os_str().to_string_lossy()),
                Component::Normal(part) => text.extend(["/", &part.to_string_lossy()]),
            }
        }
        text
    }

    /// Relative to the working folder, if it is inside it.
    fn shown<'a>(&self, absolute: &'a str) -> &'a str {
        match absolute.strip_prefix(&self.working_prefix) {
            Some("") => CURRENT_FOLDER,
            Some(inside) if inside.starts_with('/') => &inside[1..],
            _ if absolute.is_empty() => "/",
            _ => absolute,
        }
    }
}
