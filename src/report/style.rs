//! Terminal colours for what the diagnostic renderer does not draw, chosen to match it.

use std::fmt;

use crate::finding::Severity;

#[derive(Clone, Copy)]
pub enum Style {
    Severity(Severity),
    Strong,
    Border,
    Removed,
    Added,
}

impl Style {
    pub fn paint(self, text: &str, color: bool) -> impl fmt::Display {
        let code = match self {
            Self::Severity(Severity::Error) => "1;91",
            Self::Severity(Severity::Warning) => "1;93",
            Self::Severity(Severity::Note) => "1;92",
            Self::Strong => "1",
            Self::Border => "36",
            Self::Removed => "31",
            Self::Added => "32",
        };
        fmt::from_fn(move |out| if color { write!(out, "\x1b[{code}m{text}\x1b[0m") } else { out.write_str(text) })
    }
}
