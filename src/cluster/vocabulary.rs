//! The programs, roles, kinds of entity and effects that rule files define. The doc comments become the JSON Schema's.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::Deserialize;

pub type RoleId = usize;
pub type EffectId = usize;

/// The effect that lasts until something shows its end, and that spreads from a part to the whole.
pub const DOWN: &str = "down";
/// The two effects that a finding gets from its place in the log, whatever its rule says.
pub const EXITED: &str = "exited";
pub const LAST_WORDS: &str = "last-words";

#[derive(Debug, Default)]
pub struct Vocabulary {
    pub programs: BTreeMap<String, Program>,
    pub roles: Vec<(String, Role)>,
    pub entities: BTreeMap<String, EntityKind>,
    pub effects: Vec<(String, Effect)>,
    /// Made on first use, which comes after the last definition.
    pub(super) index: OnceLock<WordIndex>,
}

/// A fleet has thousands of clusters, and each asks the same questions.
#[derive(Debug)]
pub(super) struct WordIndex {
    effects: FxHashMap<String, EffectId>,
    widenings: Vec<Vec<EffectId>>,
    roles_by_program: FxHashMap<String, Vec<RoleId>>,
}

/// A program that names the logs that it writes, as their `component`.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Program {
    /// It runs other programs inside its process, whose first lines then do not rename its log.
    pub embeds_others: bool,
    /// Any name that starts with this one and a hyphen stands for it, and not only one that goes on with a number.
    pub any_suffix: bool,
    /// A container that runs it is known by its command or image, and gives its flags a `component`.
    pub in_containers: bool,
    /// Its version is not that of Kubernetes.
    pub own_version: bool,
    /// For a kind of kubeadm's files, the path of this program's flags.
    pub kubeadm_flags: BTreeMap<String, String>,
}

/// A job in a cluster that one of several programs may do.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Role {
    /// The names of units, containers and workloads.
    pub programs: Vec<String>,
    pub scope: RoleScope,
    /// While it is down, its node starts no pods.
    pub carries_pods: bool,
    /// It runs in the pod network, so its log shows that its node was ready.
    pub needs_pod_network: bool,
    /// Globs. In a namespace that none of them matches, such a program serves only that namespace.
    pub namespaces: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum RoleScope {
    #[default]
    Cluster,
    /// It serves only its own node.
    Node,
}

/// Something that a rule can be about. The lists of kinds give the edges between two that one line names.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct EntityKind {
    pub about: String,
    /// Its name may start with a namespace and a slash.
    pub namespaced: bool,
    /// The kinds of object that are such an entity.
    pub objects: Vec<String>,
    pub runs_on: Vec<String>,
    pub owned_by: Vec<String>,
    pub backs: Vec<String>,
    pub depends_on: Vec<String>,
}

/// A condition that a fault puts an entity in.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Effect {
    pub about: String,
    /// A wider effect. Whatever that explains, this explains too.
    pub narrows: Option<String>,
}

impl Vocabulary {
    pub fn effect(&self, name: &str) -> Option<EffectId> {
        self.index().effects.get(name).copied()
    }

    pub fn role(&self, name: &str) -> Option<RoleId> {
        self.roles.iter().position(|(own, _)| own == name)
    }

    /// The effect itself, and then each wider one.
    pub fn widenings(&self, effect: EffectId) -> &[EffectId] {
        &self.index().widenings[effect]
    }

    pub fn is_down(&self, effect: EffectId) -> bool {
        self.effect(DOWN).is_some_and(|down| self.widenings(effect).contains(&down))
    }

    pub fn is_for_one_node(&self, role: RoleId) -> bool {
        self.roles[role].1.scope == RoleScope::Node
    }

    pub fn roles_of(&self, program: &str) -> impl Iterator<Item = RoleId> {
        self.index().roles_by_program.get(program).into_iter().flatten().copied()
    }

    /// The kind of entity that an object of this kind is.
    pub fn entity_kind<'a>(&'a self, object_kind: &'a str) -> &'a str {
        let mut kinds = self.entities.iter();
        kinds.find(|(_, kind)| kind.objects.iter().any(|own| own == object_kind)).map_or(object_kind, |(name, _)| name)
    }

    pub fn embeds_others(&self, program: &str) -> bool {
        self.programs.get(program).is_some_and(|program| program.embeds_others)
    }

    /// The program that a stream's name, or the last two parts of a path, plainly stand for.
    pub fn program_in(&self, name: &str) -> Option<&str> {
        name.rsplit(['/', ' ', '!']).take(2).find_map(|part| {
            // `etcd-1` is etcd, but `etcd-operator` is not.
            let is_named = |(name, program): &(&String, &Program)| match part.strip_prefix(*name).map(str::as_bytes) {
                Some([] | [b'.', ..] | [b'-' | b'_', b'0'..=b'9', ..]) => true,
                Some([b'-', ..]) => program.any_suffix,
                _ => false,
            };
            self.programs.iter().find(is_named).map(|(name, _)| name.as_str())
        })
    }

    fn index(&self) -> &WordIndex {
        self.index.get_or_init(|| {
            let effects: FxHashMap<_, _> = self.effects.iter().map(|(name, _)| name.clone()).zip(0..).collect();
            let wider = |effect: &EffectId| effects.get(self.effects[*effect].1.narrows.as_ref()?).copied();
            // A user's effects could narrow each other.
            let chain = |effect| std::iter::successors(Some(effect), wider).take(effects.len()).collect();
            let mut roles_by_program = FxHashMap::<_, Vec<_>>::default();
            for (id, (_, role)) in self.roles.iter().enumerate() {
                role.programs.iter().for_each(|program| roles_by_program.entry(program.clone()).or_default().push(id));
            }
            WordIndex { widenings: (0..effects.len()).map(chain).collect(), effects, roles_by_program }
        })
    }
}

impl Role {
    pub fn serves_cluster_from(&self, namespace: &str) -> bool {
        let matches = |glob: &String| glob::Pattern::new(glob).is_ok_and(|glob| glob.matches(namespace));
        self.namespaces.is_empty() || self.namespaces.iter().any(matches)
    }
}
