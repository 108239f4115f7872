//! A few texts by name. A `BTreeMap` takes half a kilobyte for its first entry, and a fleet has one for each finding.

use std::borrow::Cow;
use std::sync::Arc;

use serde::{Serialize, Serializer};

use super::Pool;

/// In the order of the names, each of which stands once.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Texts(Arc<[(String, String)]>);

impl Texts {
    pub fn get(&self, name: &str) -> Option<&String> {
        self.iter().find(|(own, _)| *own == name).map(|(_, text)| text)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&String, &String)> {
        self.0.iter().map(|(name, text)| (name, text))
    }

    pub fn values(&self) -> impl Iterator<Item = &String> {
        self.0.iter().map(|(_, text)| text)
    }

    pub fn change_values(&mut self, change: impl Fn(&str) -> Cow<'_, str>) {
        for place in 0..self.0.len() {
            if let Cow::Owned(changed) = change(&self.0[place].1) {
                Arc::make_mut(&mut self.0)[place].1 = changed;
            }
        }
    }

    pub fn share_in(&mut self, pool: &mut Pool<[(String, String)]>) {
        pool.share(&mut self.0);
    }
}

impl FromIterator<(String, String)> for Texts {
    fn from_iter<Pairs: IntoIterator<Item = (String, String)>>(pairs: Pairs) -> Self {
        let mut pairs = Vec::from_iter(pairs);
        pairs.sort();
        pairs.dedup_by(|(name, _), (earlier, _)| name == earlier);
        if pairs.is_empty() { Self::default() } else { Self(pairs.into()) }
    }
}

impl<const COUNT: usize> From<[(String, String); COUNT]> for Texts {
    fn from(pairs: [(String, String); COUNT]) -> Self {
        pairs.into_iter().collect()
    }
}

impl Serialize for Texts {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter())
    }
}
