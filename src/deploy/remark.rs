//! What is noticed while the graph between files is followed. Each becomes one fact, however many units meet it.

use super::workspace::Target;
use crate::fact::Span;
use crate::manifest::yaml::Node;
use crate::render::Program;

#[derive(Clone)]
pub enum Remark<'a> {
    /// A path that cannot be followed.
    Path(BrokenPath<'a>),
    /// A patch or an `images` entry, with whether it applies to anything.
    Selector(Selection<'a>),
    /// An entry of `resources` brings an object that an earlier one has brought.
    Duplicate {
        object: String,
        listed: Node<'a>,
        first: Node<'a>,
        again: Node<'a>,
    },
    /// A kustomization has a key twice.
    RepeatedKey {
        first: Node<'a>,
        again: Node<'a>,
    },
    /// A manifest beside a kustomization that nothing lists.
    Unlisted {
        object: String,
        name: Node<'a>,
        file: String,
        list: Node<'a>,
        needed_by: Option<(String, Span)>,
    },
    Render(RenderFailure),
}

#[derive(Clone)]
pub struct BrokenPath<'a> {
    pub node: Node<'a>,
    pub key: &'static str,
    /// The object that names it, or None for a kustomization.
    pub owner: Option<String>,
    pub state: &'static str,
    /// Where it leads, from the top of the repository.
    pub target: Option<String>,
    pub likely: Option<String>,
    /// The branch or tag that the owner reads, where it names one.
    pub revision: Option<&'a str>,
}

#[derive(Clone)]
pub struct Selection<'a> {
    pub node: Node<'a>,
    /// `target`, `patch` for one that names its object itself, or `image`.
    pub form: &'static str,
    pub wanted: String,
    pub is_named: bool,
    /// None if some of what it could apply to cannot be seen.
    pub matches: Option<bool>,
    /// It is in a Component or a Flux or Argo CD object, which is written for whatever it meets.
    pub is_generic: bool,
    pub likely: Option<(String, Node<'a>)>,
}

#[derive(Clone)]
pub struct RenderFailure {
    pub program: Program,
    /// `refused`, `timed-out` or `dependency`.
    pub outcome: &'static str,
    pub reason: String,
    pub span: Span,
    /// Whether the values are those that someone deploys, and not just a chart's defaults.
    pub is_deployed: bool,
}

impl Remark<'_> {
    pub fn span(&self) -> Span {
        match self {
            Self::Path(BrokenPath { node, .. }) | Self::Selector(Selection { node, .. }) => node.span(),
            Self::Duplicate { again, .. } | Self::RepeatedKey { again, .. } => again.span(),
            Self::Unlisted { name, .. } => name.span(),
            Self::Render(failure) => failure.span,
        }
    }

    /// Whether kustomize refuses a build that has this.
    pub fn stops_build(&self) -> bool {
        match self {
            Self::Selector(selection) => selection.form == "patch" && selection.matches == Some(false),
            Self::Duplicate { .. } | Self::RepeatedKey { .. } => true,
            Self::Path(_) | Self::Unlisted { .. } | Self::Render(_) => false,
        }
    }
}

impl<'a> BrokenPath<'a> {
    pub fn new(node: Node<'a>, key: &'static str, state: &'static str) -> Self {
        Self { node, key, owner: None, state, target: None, likely: None, revision: None }
    }

    /// For a path that leads somewhere other than what its key asks for.
    pub fn of(node: Node<'a>, key: &'static str, target: &Target) -> Self {
        let (state, path) = match target {
            Target::Missing(path) => ("missing", Some(path)),
            Target::Remote => ("remote", None),
            Target::Outside => ("outside", None),
            Target::Linked => ("linked", None),
            Target::Folder(path) => ("folder", Some(path)),
            Target::File(path) => ("file", Some(path)),
        };
        Self { target: path.cloned(), ..Self::new(node, key, state) }
    }
}
