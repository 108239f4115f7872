//! Keeps one copy of each value. The jobs of a fleet deploy the same things, so their findings have much in common.

use std::hash::Hash;
use std::sync::Arc;

use rustc_hash::FxHashSet;

pub struct Pool<T: ?Sized>(FxHashSet<Arc<T>>);

impl<T: Eq + Hash + ?Sized> Pool<T> {
    pub fn new() -> Self {
        Self(FxHashSet::default())
    }

    /// Swaps the value for an equal one that came before it.
    pub fn share(&mut self, value: &mut Arc<T>) {
        match self.0.get(value) {
            Some(equal) => *value = Arc::clone(equal),
            None => _ = self.0.insert(Arc::clone(value)),
        }
    }
}
