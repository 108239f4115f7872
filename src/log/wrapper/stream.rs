//! The name of the container or unit that wrote a line.

use std::hash::{Hash, Hasher};

use compact_str::CompactString;
use smallvec::SmallVec;

/// Empty if nothing names one. It stays bytes until it is first met, since every line has one.
#[derive(Clone, Debug, Default, Eq)]
pub struct StreamName(SmallVec<[u8; 32]>);

impl StreamName {
    pub fn text(&self) -> CompactString {
        CompactString::from_utf8_lossy(&self.0)
    }

    pub(super) fn end(&self) -> usize {
        self.0.len()
    }

    /// Outer wrappers name the larger thing, so the names are joined from the outside in.
    pub(super) fn add(&mut self, name: &[u8]) {
        const LONGEST_NAME: usize = 300;
        if !self.0.is_empty() && !name.is_empty() {
            self.0.push(b' ');
        }
        self.0.extend_from_slice(&name[..name.len().min(LONGEST_NAME)]);
    }
}

impl PartialEq for StreamName {
    /// Most names are empty, and those need no call to `memcmp`.
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.0.len() == other.0.len() && (self.0.is_empty() || self.0 == other.0)
    }
}

impl Hash for StreamName {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write(&self.0);
    }
}
