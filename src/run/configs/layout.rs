//! Where the configs of a run lie in their repository.

use std::path::{Path, PathBuf};

use super::load::Loaded;
use crate::deploy::{Named, Storage};
use crate::manifest::{CHART_FILE, folder, is_kustomization, resolve};

#[derive(Default)]
pub struct Layout {
    /// Canonical. None if no config is on disk.
    top: Option<PathBuf>,
    shown_top: ShownTop,
    /// By file.
    pub paths: Vec<Option<String>>,
    /// The same, for the files in which units are looked for.
    pub surveyed: Vec<Option<String>>,
    pub folders: Vec<String>,
    pub named: Vec<Named>,
    /// The URLs of the checkout's git remotes.
    pub remotes: Vec<String>,
}

impl Layout {
    /// The paths of `named` units start at the working folder.
    pub fn new(loaded: &Loaded, inputs: &[PathBuf], named: &[Named]) -> Self {
        let real = |path: &Path| path.canonicalize().ok();
        let on_disk: Vec<_> = loaded.origins.iter().map(|origin| origin.real_path.as_deref()).collect();
        let walked: Vec<_> = inputs.iter().filter(|input| input.is_dir()).filter_map(|input| real(input)).collect();
        let is_walked = |path: &Path| walked.iter().any(|folder| path.starts_with(folder));
        let reported = on_disk.iter().zip(&loaded.origins).filter(|(_, origin)| origin.reported && origin.member.named);
        let homes = reported.filter_map(|(path, _)| (*path)?.parent()).chain(walked.iter().map(PathBuf::as_path));
        let Some(top) = find_top(homes) else {
            return Self::in_memory(vec![None; on_disk.len()]);
        };
        let inside = |path: &Path| Some(resolve("", path.strip_prefix(&top).ok()?.to_str()?));
        let paths: Vec<_> = on_disk.iter().map(|path| inside((*path)?)).collect();
        let mut folders: Vec<_> = walked.iter().filter_map(|folder| inside(folder)).collect();
        let surveyed = loaded.files.iter().zip(&loaded.origins).zip(&paths).map(|((file, origin), path)| {
            let path = path.as_ref().filter(|_| origin.reported && !origin.member.holds_state)?;
            let head = match &file.chart {
                Some(chart) => Some(resolve(&inside(&real(Path::new(chart))?)?, CHART_FILE)),
                None => is_kustomization(path).then(|| path.clone()),
            };
            if origin.real_path.as_deref().is_some_and(is_walked) && !origin.member.named {
                return head.or(Some(path.clone()));
            }
            folders.extend(head.as_deref().map(|head| folder(head).to_owned()));
            head
        });
        let surveyed = surveyed.collect();
        let named = named.iter().filter_map(|unit| unit.moved(|path| inside(&real(path)?)));
        let config = std::fs::read_to_string(top.join(".git/config")).unwrap_or_default();
        let remotes = config.lines().filter_map(|line| line.trim().strip_prefix("url = ")).map(str::to_owned).collect();
        let working = working_folder().filter(|_| inputs.first().is_none_or(|input| input.is_relative()));
        let shown_top = ShownTop { top: top.clone(), working };
        Self { named: named.collect(), top: Some(top), shown_top, paths, surveyed, folders, remotes }
    }

    pub fn in_memory(paths: Vec<Option<String>>) -> Self {
        Self { surveyed: paths.clone(), paths, folders: vec![String::new()], ..Self::default() }
    }

    pub fn top(&self) -> Option<&Path> {
        self.top.as_deref()
    }

    /// For a copy of the repository, which has the original's remotes, and whose paths are shown as the original's.
    pub fn copy_of(self, original: &Self) -> Self {
        Self { shown_top: original.shown_top.clone(), remotes: original.remotes.clone(), ..self }
    }

    pub fn show(&self, path: &str) -> String {
        self.shown_top.show(path)
    }

    pub fn storage(&self) -> Storage {
        let Some(top) = self.top.clone() else { return Storage::Memory(Default::default()) };
        let shown_top = self.shown_top.clone();
        Storage::Disk { top, show: Box::new(move |path| shown_top.show(path)) }
    }
}

#[derive(Clone, Default)]
struct ShownTop {
    top: PathBuf,
    /// None if the inputs were typed from the root.
    working: Option<PathBuf>,
}

impl ShownTop {
    fn show(&self, path: &str) -> String {
        let whole = if path.is_empty() { self.top.clone() } else { self.top.join(path) };
        let shown = self.working.as_ref().and_then(|working| pathdiff::diff_paths(&whole, working)).unwrap_or(whole);
        if shown.as_os_str().is_empty() { ".".to_owned() } else { shown.to_string_lossy().into_owned() }
    }
}

/// The top of the git checkout, or else the working folder if that holds all the inputs.
fn find_top<'p>(homes: impl Iterator<Item = &'p Path>) -> Option<PathBuf> {
    let common = homes.reduce(|common, home| common.ancestors().find(|it| home.starts_with(it)).unwrap_or(common))?;
    let git = crate::checkout::top_of(common).map(Path::to_owned);
    git.or(working_folder().filter(|working| common.starts_with(working))).or(Some(common.to_owned()))
}

fn working_folder() -> Option<PathBuf> {
    Path::new(".").canonicalize().ok()
}
