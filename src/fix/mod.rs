//! Fixes: from a change to a node, to replacements of bytes, to a rewritten file or a diff.
//!
//! Nothing is ever re-serialised, so comments, layout and line endings outside an edit stay as they are.

mod apply;
mod edit;
mod literal;
mod write;

use std::ops::Range;

pub use apply::{apply, diff};
pub use edit::{Change, splices};
pub use literal::Literal;
pub use write::replace_file;

use crate::finding::Edit;
use crate::manifest::File;

/// A replacement of bytes. An empty range is an insertion.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Splice {
    pub range: Range<usize>,
    pub text: String,
}

impl Splice {
    fn insert(at: usize, text: String) -> Self {
        Self { range: at..at, text }
    }

    pub fn into_edit(self, file: &File) -> Edit {
        /// A file may be one long line.
        const CONTEXT: usize = 240;
        let (Range { start, end }, shown) = (self.range.clone(), file.shown());
        let from =
            shown.floor_char_boundary(file.line_around(start).start.max(start.saturating_sub(CONTEXT))).min(start);
        let whole_lines =
            from == start && file.line_around(end).start == end && (start < end || self.text.ends_with('\n'));
        let to = if whole_lines {
            end
        } else {
            shown.floor_char_boundary(file.line_around(end).end.clamp(end, end + CONTEXT))
        };
        let after = format!("{}{}{}", &shown[from..start], self.text, &shown[end..to]);
        let tidy = |text: &str| text.replace("\r\n", "\n").trim_end_matches('\n').to_owned();
        let preview = (tidy(&shown[from..to]), tidy(&after));
        Edit { path: file.path.clone(), position: file.position(self.range), replacement: self.text, preview }
    }
}
