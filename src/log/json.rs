//! A walk over JSON that gives byte ranges.
//!
//! serde_json refuses a whole line for one invalid byte or a missing brace, and pagers and
//! collectors cut lines short. This yields whatever comes before the damage.

use std::ops::Range;

use super::text::{skip_while, string_end};

#[derive(Clone, Debug)]
pub struct Json<'a> {
    bytes: &'a [u8],
    /// With its quotes or brackets.
    pub range: Range<usize>,
}

impl<'a> Json<'a> {
    /// The value that starts at `at`, taken to run to the end of `bytes`.
    pub fn root(bytes: &'a [u8], at: usize) -> Self {
        Self { bytes, range: at..bytes.len() }
    }

    /// The value at or after `at`, with its true end.
    pub fn next(bytes: &'a [u8], at: usize) -> Option<Self> {
        let start = skip_while(bytes, at, |byte| byte.is_ascii_whitespace() || matches!(byte, b',' | b':'));
        let end = match bytes.get(start)? {
            b'}' | b']' => return None,
            b'"' => string_end(bytes, start).unwrap_or(bytes.len()),
            b'{' | b'[' => nested_end(bytes, start),
            _ => skip_while(bytes, start, |byte| !matches!(byte, b',' | b'}' | b']' | b' ' | b'\n' | b'\r' | b'\t')),
        };
        Some(Self { bytes, range: start..end })
    }

    pub fn first_byte(&self) -> u8 {
        self.bytes.get(self.range.start).copied().unwrap_or_default()
    }

    pub fn is_string(&self) -> bool {
        self.first_byte() == b'"'
    }

    /// Without a string's quotes. Escapes are left as they are.
    pub fn inner(&self) -> Range<usize> {
        if !self.is_string() {
            return self.range.clone();
        }
        let closed = self.range.len() > 1 && self.bytes[self.range.end - 1] == b'"';
        self.range.start + 1..self.range.end - usize::from(closed)
    }

    pub fn raw(&self) -> &'a [u8] {
        &self.bytes[self.inner()]
    }

    fn children(&self, opening: u8) -> impl Iterator<Item = Self> + use<'a> {
        let bytes = &self.bytes[..self.range.end];
        let mut at = if self.first_byte() == opening { self.range.start + 1 } else { bytes.len() };
        std::iter::from_fn(move || Self::next(bytes, at).inspect(|child| at = child.range.end))
    }

    pub fn items(&self) -> impl Iterator<Item = Self> + use<'a> {
        self.children(b'[')
    }

    /// An object's keys and values.
    pub fn entries(&self) -> impl Iterator<Item = (Self, Self)> + use<'a> {
        let mut children = self.children(b'{');
        std::iter::from_fn(move || Some((children.next().filter(Self::is_string)?, children.next()?)))
    }

    pub fn get(&self, key: &str) -> Option<Self> {
        self.entries().find(|(name, _)| name.raw() == key.as_bytes()).map(|(_, value)| value)
    }
}

fn nested_end(bytes: &[u8], start: usize) -> usize {
    let (mut at, mut depth) = (start, 0usize);
    while let Some(byte) = bytes.get(at) {
        match byte {
            b'"' => at = string_end(bytes, at).unwrap_or(bytes.len()) - 1,
            b'{' | b'[' => depth += 1,
            b'}' | b']' if depth <= 1 => return at + 1,
            b'}' | b']' => depth -= 1,
            _ => {}
        }
        at += 1;
    }
    bytes.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn yields_what_precedes_a_cut() {
        let line = br#"{"a": {"b":["}",1]}, "n":12,"msg":"cut \" he"#;
        let values: Vec<_> = Json::root(line, 0).entries().map(|(_, value)| value.raw()).collect();
        assert_eq!(values, [br#"{"b":["}",1]}"#.as_slice(), b"12", br#"cut \" he"#]);
    }
}
