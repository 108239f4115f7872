//! Follows one path of a kustomization, or records why it cannot be followed.

use super::build::Build;
use super::builder::{Builder, Place, TOO_LARGE};
use crate::deploy::remark::{BrokenPath, Remark};
use crate::deploy::workspace::Target;
use crate::manifest::File;
use crate::manifest::yaml::Node;

const MOST_VISITS: usize = 10_000;
const DEEPEST: usize = 40;

impl<'a> Builder<'_, 'a> {
    /// A patch or a plugin's settings, which may be a path or be written in its place.
    pub(super) fn instruction(
        &mut self,
        place: Place<'_, 'a>,
        node: Node<'a>,
        key: &'static str,
        build: &mut Build<'a>,
    ) -> Option<&'a File> {
        if node.text()?.contains(['\n', '{']) {
            return Some(self.parse_inline(place, node, build));
        }
        let path = self.input(place, node, key, build)?;
        let file = self.workspace.file(&path)?;
        build.instructions.insert(path, vec![file]);
        Some(file)
    }

    pub(super) fn parse_inline(&mut self, place: Place<'_, 'a>, node: Node<'a>, build: &mut Build<'a>) -> &'a File {
        let parse = || self.workspace.add_text(&self.workspace.shown(place.path), node.text().unwrap_or_default());
        let file = *self.inline.entry(node.span()).or_insert_with(parse);
        build.inline.push((file, node));
        build
            .instructions
            .entry(place.path.to_owned())
            .or_default()
            .extend(Some(file).filter(|it| !it.has_broken_document()));
        file
    }

    pub(super) fn input(
        &mut self,
        place: Place<'_, 'a>,
        node: Node<'a>,
        key: &'static str,
        build: &mut Build<'a>,
    ) -> Option<String> {
        let written = node.text().filter(|text| !text.is_empty())?;
        let written = written.split_once('=').filter(|_| key == "files").map_or(written, |(_, path)| path);
        match self.workspace.locate(place.folder, written) {
            Target::File(path) => {
                build.inputs.insert(path.clone());
                Some(path)
            }
            other => {
                self.refuse(place, BrokenPath::of(node, key, &other), &other, build);
                None
            }
        }
    }

    /// The folder that `node` names, if it holds a kustomization that can be read from here.
    pub(super) fn enter(
        &mut self,
        place: Place<'_, 'a>,
        node: Node<'a>,
        key: &'static str,
        build: &mut Build<'a>,
    ) -> Option<String> {
        node.text()?;
        let target = self.target(place, node);
        let broken = match &target {
            Target::Folder(folder) if self.open.contains(folder) || self.open.len() > DEEPEST => {
                BrokenPath::new(node, key, "cycle")
            }
            Target::Folder(folder) if self.workspace.kustomization_in(folder).is_none() => {
                BrokenPath { state: "no-kustomization", ..BrokenPath::of(node, key, &target) }
            }
            Target::Folder(_) if self.visits > MOST_VISITS || build.obstacle == Some(TOO_LARGE) => {
                build.obstacle = Some(TOO_LARGE);
                return None;
            }
            Target::Folder(folder) => return Some(folder.clone()),
            other => BrokenPath::of(node, key, other),
        };
        self.refuse(place, broken, &target, build);
        None
    }

    fn refuse(&self, place: Place<'_, 'a>, mut broken: BrokenPath<'a>, target: &Target, build: &mut Build<'a>) {
        build.block(match target {
            Target::Remote => "it has a remote base, and nothing is fetched",
            Target::Outside => "it reads a path outside the repository",
            Target::Linked => "it reads a path through a link to a folder",
            _ => "a path in it leads nowhere",
        });
        if let Target::Missing(path) = target {
            let likely = self.workspace.likely_path(path);
            broken.likely = likely
                .and_then(|path| pathdiff::diff_paths(path, place.folder))
                .map(|it| it.to_string_lossy().replace('\\', "/"));
        }
        build.remarks.push(Remark::Path(broken));
    }

    pub(super) fn target(&self, place: Place<'_, 'a>, node: Node<'a>) -> Target {
        self.workspace.locate(place.folder, node.text().unwrap_or_default())
    }
}
