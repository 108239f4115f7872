//! One cluster's entities, and the edges between them.

use rustc_hash::FxHashMap;

use super::address::Address;
use super::name::{NODE, Name, ObjectName};
use super::vocabulary::{EntityKind, RoleId};

pub type EntityId = usize;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Entity {
    Object(ObjectName),
    /// A machine whose name is not known, with what tells it from others.
    UnnamedNode(Name),
    Process(Process),
    /// Whatever has a role, as one that depends on it sees it: at an address, on a node, or anywhere.
    Endpoint {
        role: RoleId,
        address: Option<Address>,
        node: Option<EntityId>,
    },
}

/// A unit or a container.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Process {
    pub program: Option<Name>,
    /// Its pod, or else its node. None is unknown, and never "any".
    pub host: Option<EntityId>,
    /// The log that it wrote, where nothing else tells it from another process.
    pub source: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Edge {
    RunsOn,
    OwnedBy,
    Backs,
    DependsOn,
}

/// An edge between two things that are known by name.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Relation {
    pub from: ObjectName,
    pub edge: Edge,
    pub to: ObjectName,
}

#[derive(Debug, Default)]
pub struct Cluster {
    entities: Vec<Entity>,
    ids: FxHashMap<Entity, EntityId>,
    /// By kind and name: the one such object that has a namespace, or None if there are several.
    namespaced: FxHashMap<(Name, Name), Option<EntityId>>,
    /// By entity: its edges, and those that lead to it.
    outgoing: Vec<Vec<(Edge, EntityId)>>,
    incoming: Vec<Vec<(Edge, EntityId)>>,
}

impl EntityKind {
    /// Each edge, with the kinds that it may lead to.
    pub fn neighbours(&self) -> [(Edge, &[String]); 4] {
        [
            (Edge::RunsOn, &self.runs_on),
            (Edge::OwnedBy, &self.owned_by),
            (Edge::Backs, &self.backs),
            (Edge::DependsOn, &self.depends_on),
        ]
    }
}

impl Cluster {
    /// Gives the entity's id, and whether it is new. A name without a namespace means the one object that has it.
    pub fn add(&mut self, entity: Entity) -> (EntityId, bool) {
        if let Some(id) = self.find(&entity) {
            return (id, false);
        }
        let id = self.entities.len();
        if let Entity::Object(ObjectName { kind, namespace: Some(_), name }) = &entity {
            self.namespaced.entry((kind.clone(), name.clone())).and_modify(|only| *only = None).or_insert(Some(id));
        }
        self.ids.insert(entity.clone(), id);
        self.entities.push(entity);
        self.outgoing.push(Vec::new());
        self.incoming.push(Vec::new());
        (id, true)
    }

    pub fn find(&self, entity: &Entity) -> Option<EntityId> {
        self.ids.get(entity).copied().or_else(|| match entity {
            Entity::Object(ObjectName { kind, namespace: None, name }) => {
                *self.namespaced.get(&(kind.clone(), name.clone()))?
            }
            _ => None,
        })
    }

    pub fn connect(&mut self, from: EntityId, edge: Edge, to: EntityId) {
        if from != to && !self.outgoing[from].contains(&(edge, to)) {
            self.outgoing[from].push((edge, to));
            self.incoming[to].push((edge, from));
        }
    }

    pub fn entity(&self, id: EntityId) -> &Entity {
        &self.entities[id]
    }

    pub fn ids(&self) -> std::ops::Range<EntityId> {
        0..self.entities.len()
    }

    pub fn targets(&self, from: EntityId, edge: Edge) -> impl Iterator<Item = EntityId> {
        self.outgoing[from].iter().filter(move |(own, _)| *own == edge).map(|(_, to)| *to)
    }

    pub fn sources(&self, to: EntityId, edge: Edge) -> impl Iterator<Item = EntityId> {
        self.incoming[to].iter().filter(move |(own, _)| *own == edge).map(|(_, from)| *from)
    }

    /// The entity itself if it is an object of this kind.
    pub fn object(&self, id: EntityId, kind: &str) -> Option<&ObjectName> {
        if let Entity::Object(name) = self.entity(id) { Some(name).filter(|name| name.kind == kind) } else { None }
    }

    /// The entity itself, then its pod if it has one, then its node.
    pub fn hosts(&self, id: EntityId) -> impl Iterator<Item = EntityId> {
        // A user's kinds of entity could run on each other.
        std::iter::successors(Some(id), |id| self.targets(*id, Edge::RunsOn).next()).take(3)
    }

    pub fn is_node(&self, id: EntityId) -> bool {
        self.object(id, NODE).is_some() || matches!(self.entity(id), Entity::UnnamedNode(_))
    }

    pub fn node(&self, id: EntityId) -> Option<EntityId> {
        self.hosts(id).find(|host| self.is_node(*host))
    }

    /// Whether two entities are on one node, if that is known. An unnamed node may be any named one.
    pub fn share_node(&self, one: EntityId, other: EntityId) -> Option<bool> {
        let (one, other) = self.node(one).zip(self.node(other))?;
        (self.object(one, NODE).is_some() == self.object(other, NODE).is_some()).then_some(one == other)
    }
}
