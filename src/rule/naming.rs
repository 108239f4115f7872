//! How a rule names an entity: `about`, and the targets of `explained-by`.

use toml::Spanned;

use super::located::At;
use super::mistake::Mistake;
use super::node::{self, Node};
use super::scope::{Scope, Slot};
use super::template::Template;
use crate::cluster::{Address, EntityName, ObjectName, POD, Relation, RoleId, Vocabulary};
use crate::fact::Row;

const ANY: &str = "*";

pub type Entry = (Spanned<String>, Spanned<Node>);

#[derive(Debug)]
pub enum Naming {
    Writer,
    WritersNode,
    /// On the writer's node, unless it names one.
    Program(Template, Option<Template>),
    Role(RoleId, Option<Template>),
    Any(String),
    /// The first that has a name is the entity, and the others are its neighbours.
    Objects {
        container: Option<Template>,
        objects: Vec<(String, Template)>,
    },
}

impl Naming {
    pub fn compile(written: &Spanned<Node>, scope: &Scope, vocabulary: &Vocabulary) -> Result<Self, Mistake> {
        match written.get_ref() {
            Node::Text(text) if text == "process" => Ok(Self::Writer),
            Node::Text(text) if text == "node" => Ok(Self::WritersNode),
            Node::Table(entries) if !entries.is_empty() => Self::of_entries(entries, scope, vocabulary),
            _ => Err(Mistake::new(written.span(), "this does not name an entity")
                .help("write \"process\" or \"node\" for the writer's own, or a table such as { pod = \"{pod}\" }")),
        }
    }

    pub fn of_entries(entries: &[Entry], scope: &Scope, vocabulary: &Vocabulary) -> Result<Self, Mistake> {
        let template =
            |value: &Spanned<Node>| Template::compile(&At::new(value.span(), node::text(value)?.to_owned()), scope);
        let get = |key: &str| entries.iter().find(|(own, _)| own.get_ref() == key).map(|(_, value)| value);
        let alone =
            |keys: &[&str], naming: Self| match entries.iter().find(|(key, _)| !keys.contains(&key.get_ref().as_str()))
            {
                Some((key, _)) => {
                    Err(Mistake::new(key.span(), format!("`{}` does not go with `{}`", key.get_ref(), keys[0])))
                }
                None => Ok(naming),
            };
        if let Some(role) = get("role") {
            let (name, known) = (node::text(role)?, vocabulary.roles.iter().map(|(name, _)| name.as_str()));
            let id = vocabulary.role(name).ok_or_else(|| Mistake::unknown(role.span(), "role", name, known))?;
            return alone(&["role", "at"], Self::Role(id, get("at").map(template).transpose()?));
        }
        if let Some(program) = get("program") {
            return alone(
                &["program", "node"],
                Self::Program(template(program)?, get("node").map(template).transpose()?),
            );
        }
        let mut objects = Vec::new();
        for (key, value) in entries.iter().filter(|(key, _)| key.get_ref() != "container") {
            let kind = key.get_ref();
            if !vocabulary.entities.contains_key(kind) {
                let known = vocabulary.entities.keys().map(String::as_str).chain(["container", "program", "role"]);
                return Err(Mistake::unknown(key.span(), "kind of entity", kind, known));
            }
            if node::text(value)? == ANY {
                return alone(&[kind], Self::Any(kind.clone()));
            }
            objects.push((kind.clone(), template(value)?));
        }
        match get("container") {
            Some(container) if get(POD).is_none() => Err(Mistake::new(container.span(), "a container needs its `pod`")),
            container => Ok(Self::Objects { container: container.map(template).transpose()?, objects }),
        }
    }

    pub fn slots(&self) -> Vec<Slot> {
        let templates: Vec<_> = match self {
            Self::Writer | Self::WritersNode | Self::Any(_) => Vec::new(),
            Self::Program(program, node) => [program].into_iter().chain(node).collect(),
            Self::Role(_, address) => address.iter().collect(),
            Self::Objects { container, objects } => {
                container.iter().chain(objects.iter().map(|(_, name)| name)).collect()
            }
        };
        templates.into_iter().flat_map(Template::slots).collect()
    }

    /// None if the match lacks the fields for it. The edges that the match shows go into `relations`.
    pub fn name(
        &self,
        fields: &(impl Row + ?Sized),
        vocabulary: &Vocabulary,
        relations: &mut Vec<Relation>,
    ) -> Option<EntityName> {
        let (container, objects) = match self {
            Self::Writer => return Some(EntityName::Writer),
            Self::WritersNode => return Some(EntityName::WritersNode),
            Self::Any(kind) => return Some(EntityName::Any(kind.into())),
            Self::Program(program, None) => return program.render_name(fields).map(EntityName::Program),
            Self::Program(program, Some(node)) => {
                return Some(EntityName::Daemon {
                    program: program.render_name(fields)?,
                    node: node.render_name(fields)?,
                });
            }
            Self::Role(role, address) => {
                let address = address.as_ref().and_then(|address| address.render_name(fields));
                return Some(EntityName::Role(*role, address.map(|address| Address::parse(&address))));
            }
            Self::Objects { container, objects } => (container, objects),
        };
        let named = objects.iter().filter_map(|(kind, name)| {
            let (text, is_namespaced) = (name.render_name(fields)?, vocabulary.entities[kind].namespaced);
            let parts = text.split_once('/').filter(|_| is_namespaced);
            Some(ObjectName::new(kind, parts.map(|parts| parts.0), parts.map_or(&text, |parts| parts.1)))
        });
        let named: Vec<_> = named.collect();
        for (from, to) in named.iter().flat_map(|from| named.iter().map(move |to| (from, to))) {
            let edges = vocabulary.entities[from.kind.as_str()].neighbours();
            for (edge, _) in edges.into_iter().filter(|(_, kinds)| kinds.iter().any(|kind| *kind == to.kind)) {
                let relation = Relation { from: from.clone(), edge, to: to.clone() };
                relations.extend((!relations.contains(&relation)).then_some(relation));
            }
        }
        let pod = named.iter().find(|object| object.kind == POD);
        match container.as_ref().and_then(|container| container.render_name(fields)).zip(pod) {
            Some((name, pod)) => Some(EntityName::Container { pod: pod.clone(), name }),
            None => named.into_iter().next().map(EntityName::Object),
        }
    }
}
