//! What a finding is about, and what kind of evidence it rests on.

use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;

use crate::cluster::ObjectName;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, JsonSchema)]
pub struct EntitySummary {
    /// `process`, a role, a kind of entity such as `pod`, or else the kind of an object.
    pub kind: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub namespace: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// The pod of a process.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pod: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub node: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Basis {
    /// A manifest.
    #[default]
    Declared,
    /// An object that was read back from a cluster.
    Live,
    Logged,
}

impl From<&ObjectName> for EntitySummary {
    fn from(ObjectName { kind, namespace, name }: &ObjectName) -> Self {
        let namespace = namespace.as_deref().map(str::to_owned);
        Self { kind: kind.to_string(), namespace, name: Some(name.to_string()), ..Self::default() }
    }
}

/// As in `pod shop/web-0 on worker-1`.
impl fmt::Display for EntitySummary {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let namespace = self.namespace.as_ref().map(|namespace| format!("{namespace}/")).unwrap_or_default();
        out.write_str(&self.kind)?;
        match (&self.name, &self.pod) {
            (Some(name), Some(pod)) => write!(out, " {name} in pod {namespace}{pod}")?,
            (None, Some(pod)) => write!(out, " in pod {namespace}{pod}")?,
            (Some(name), None) => write!(out, " {namespace}{name}")?,
            (None, None) => {}
        }
        self.node.as_ref().map_or(Ok(()), |node| write!(out, " on {node}"))
    }
}
