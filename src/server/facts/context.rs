//! What the server knows besides the objects that it is sent.

use crate::manifest::{Object, ObjectSet};
use crate::server::catalog::Catalog;
use crate::server::custom::Previous;

#[derive(Clone, Copy)]
pub struct Server<'s, 'p> {
    pub set: &'s ObjectSet<'s>,
    pub catalog: &'p Catalog,
    pub previous: Previous<'p>,
}

impl<'s> Server<'s, '_> {
    /// Whether it reaches the server as it is written, with no patch to come.
    pub fn is_final(self, object: &Object<'_>) -> bool {
        // A build also gives its namespace to the subjects of a binding.
        let awaits_namespace = object.is("ClusterRoleBinding") && self.set.may_move(object);
        !object.is_live && !self.set.is_entangled(object) && !awaits_namespace
    }

    pub fn final_objects(self) -> impl Iterator<Item = &'s Object<'s>> {
        self.set.objects.iter().filter(move |object| self.is_final(object))
    }

    pub fn namespace_of(self, object: &'s Object<'s>) -> Option<&'s Object<'s>> {
        self.set.find("Namespace", object.namespace?, self.set.place(object)).first().copied()
    }
}
