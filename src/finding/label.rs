//! Where the evidence is, with enough of its line to show it after the file is gone.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;

use crate::secret;

#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Label {
    pub primary: bool,
    /// As the user typed it, or `bundle.tgz!dir/member.log`.
    pub path: Arc<str>,
    pub message: String,
    #[serde(flatten)]
    pub position: Position,
    /// None where no report will quote it.
    #[serde(skip)]
    pub excerpt: Option<Box<Excerpt>>,
}

/// A range in the file as given, after decompression.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
pub struct Position {
    /// Counts from 1.
    pub line: u64,
    /// Counts characters from 1.
    pub column: u64,
    pub end_line: u64,
    /// One past the last character.
    pub end_column: u64,
    /// Counts from 0.
    pub byte_start: u64,
    /// One past the last byte.
    pub byte_end: u64,
}

/// A window on the first line of a label. It may hold control characters, and secrets until they are taken.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Excerpt {
    pub text: String,
    /// The labelled bytes of `text`.
    pub marked: Range<usize>,
    /// The level and time of the log record, to show where the window leaves them out.
    pub lead: String,
    /// Whether the line has more before the window.
    pub cut_before: bool,
    pub cut_after: bool,
    /// The credentials in and around it that were masked already, and that its finding may repeat.
    pub secrets: Vec<String>,
}

impl Label {
    /// A secondary one, with no message.
    pub fn new(path: impl Into<Arc<str>>, position: Position, excerpt: Excerpt) -> Self {
        Self { primary: false, path: path.into(), message: String::new(), position, excerpt: Some(Box::new(excerpt)) }
    }

    pub fn excerpt(&self) -> &Excerpt {
        static EMPTY: Excerpt = Excerpt {
            text: String::new(),
            marked: 0..0,
            lead: String::new(),
            cut_before: false,
            cut_after: false,
            secrets: Vec::new(),
        };
        self.excerpt.as_deref().unwrap_or(&EMPTY)
    }

    /// Masks the excerpt, and gives the values that the words of its finding must not repeat.
    pub fn take_secrets(&mut self) -> Vec<String> {
        self.excerpt.as_mut().map(|excerpt| excerpt.take_secrets()).unwrap_or_default()
    }

    /// Lets go of the text, but not of what its finding must not repeat.
    pub fn drop_excerpt(&mut self) {
        let secrets = self.take_secrets();
        self.excerpt = (!secrets.is_empty()).then(|| Box::new(Excerpt { secrets, ..Excerpt::default() }));
    }

    /// As in `app.yaml:12:5`.
    pub fn place(&self) -> String {
        format!("{}:{}:{}", self.path, self.position.line, self.position.column)
    }
}

impl Excerpt {
    /// The most bytes kept on each side of the label.
    const CONTEXT: usize = 240;
    /// The most bytes kept of the label itself.
    pub const MARKED: usize = 1000;

    /// Cuts the window around `range` of `bytes`, which need not be valid UTF-8.
    pub fn new(bytes: &[u8], range: Range<usize>) -> Self {
        let is_break = |byte: &u8| matches!(byte, b'\n' | b'\r');
        let character_start = |mut at: usize, floor: usize| {
            while at > floor && bytes.get(at).is_some_and(|byte| byte & 0xc0 == 0x80) {
                at -= 1;
            }
            at
        };
        let start = range.start.min(bytes.len());
        let reach = character_start(start.saturating_sub(Self::CONTEXT), start.saturating_sub(Self::CONTEXT + 3));
        let from = memchr::memrchr(b'\n', &bytes[reach..start]).map_or(reach, |at| reach + at + 1);
        let end = character_start(range.end.clamp(start, start + Self::MARKED).min(bytes.len()), start);
        let reach = character_start((end + Self::CONTEXT).min(bytes.len()), end);
        let to = memchr::memchr(b'\n', &bytes[start..reach]).map_or(reach, |at| start + at);
        let to = if to > start && bytes[to - 1] == b'\r' { to - 1 } else { to };
        let end = end.min(to);

        let mut text = String::with_capacity(to - from);
        text.push_str(decode(&bytes[from..start]).trim_start_matches('\u{feff}'));
        let marked_start = text.len();
        text.push_str(&decode(&bytes[start..end]));
        let marked = marked_start..text.len();
        text.push_str(&decode(&bytes[end..to]));
        let mut excerpt = Self {
            text,
            marked,
            cut_before: from > 0 && bytes[from - 1] != b'\n',
            cut_after: bytes.get(to).is_some_and(|byte| !is_break(byte)),
            ..Self::default()
        };
        if let Some(wide) = excerpt.surroundings(bytes, from..to) {
            let (before, after) = (decode(&bytes[wide.start..from]), decode(&bytes[to..wide.end]));
            let around = [&before, excerpt.text.as_str(), &after].concat();
            let window = before.len()..around.len() - after.len();
            excerpt.secrets = excerpt.replace(&around, &secret::find(&around), window);
        }
        excerpt
    }

    /// Masks the text, and gives the values that the words of its finding must not repeat.
    pub fn take_secrets(&mut self) -> Vec<String> {
        let text = std::mem::take(&mut self.text);
        let secrets = secret::find(&text);
        let mut values = std::mem::take(&mut self.secrets);
        if secrets.is_empty() {
            self.text = text;
        } else {
            values.extend(self.replace(&text, &secrets, 0..text.len()));
        }
        values
    }

    pub fn marked_text(&self) -> Option<&str> {
        self.text.get(self.marked.clone())
    }

    /// For a value that nothing here shows to be a secret.
    pub fn add_secret(&mut self, value: &str) {
        let (text, start) = (self.text.clone(), self.marked.start);
        let here = text[start..].find(value).map(|at| start + at..start + at + value.len());
        self.replace(&text, here.as_slice(), 0..text.len());
        self.secrets.push(value.to_owned());
    }

    /// What must be read now, while it is at hand, to tell whether the window shows a secret. Few lines of a log need any.
    fn surroundings(&self, bytes: &[u8], window: Range<usize>) -> Option<Range<usize>> {
        /// Of a line that holds a whole object.
        const LONGEST_DUMP: usize = 16 << 10;
        let widened = |by: usize| window.start.saturating_sub(by)..bytes.len().min(window.end + by);
        if !self.cut_before && self.text.starts_with([' ', '\t', '-']) {
            return Some(widened(secret::NEIGHBOURHOOD));
        }
        let wide = (self.cut_before || self.cut_after).then(|| widened(LONGEST_DUMP))?;
        let start =
            memchr::memrchr(b'\n', &bytes[wide.start..window.start]).map_or(wide.start, |at| wide.start + at + 1);
        let end = memchr::memchr(b'\n', &bytes[window.end..wide.end]).map_or(wide.end, |at| window.end + at);
        // The brace that opens a JSON record is no sign of one.
        let inner = bytes.get(start + 1..window.end)?;
        let is_go_map = |at: usize| inner[..at].ends_with(b"map");
        memchr::memchr2_iter(b'{', b'[', inner).any(|at| inner[at] == b'{' || is_go_map(at)).then_some(start..end)
    }

    /// Becomes the `window` of `around`, masked.
    fn replace(&mut self, around: &str, secrets: &[Range<usize>], window: Range<usize>) -> Vec<String> {
        let marked = window.start + self.marked.start..window.start + self.marked.end;
        let holding = |at: usize| secrets.iter().find(|secret| secret.start < at && at < secret.end);
        let start = holding(marked.start).map_or(marked.start, |secret| secret.start.max(window.start));
        let end = holding(marked.end).map_or(marked.end, |secret| secret.end.min(window.end));
        let [before, inside, after] =
            [window.start..start, start..end, end..window.end].map(|part| secret::masked_part(around, secrets, part));
        self.marked = before.len()..before.len() + inside.len();
        self.text = before + &inside + &after;
        secret::values(around, secrets, marked)
    }
}

/// Checking is several times as fast as decoding, and nearly all text is valid.
fn decode(bytes: &[u8]) -> Cow<'_, str> {
    simdutf8::basic::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_only_the_first_line_of_a_label() {
        let excerpt = Excerpt::new(b"one\r\ntwo three\r\nfour", 9..18);
        assert_eq!((excerpt.text.as_str(), excerpt.marked), ("two three", 4..9));
        assert!(!excerpt.cut_before && !excerpt.cut_after);
    }

    #[test]
    fn cuts_a_long_line_between_characters() {
        let line = format!("{}x{}", "é".repeat(1001), "é".repeat(1001));
        let excerpt = Excerpt::new(line.as_bytes(), 2002..2003);
        assert_eq!(&excerpt.text[excerpt.marked.clone()], "x");
        assert!(excerpt.cut_before && excerpt.cut_after && !excerpt.text.contains('\u{fffd}'));
    }
}
