//! k0s logs each line of a program that it runs as a message of its own, always at the level `info`.

use super::Wrapping;
use crate::log::format::{Format, Header, klog};
use crate::log::text::{Text, Unquoting, string_end};

/// Replaces a logfmt record by its message, if that is a whole klog record.
#[inline]
pub fn open(text: &mut Text, header: &Header, wrapping: &mut Wrapping) -> Option<()> {
    (header.format == Format::Logfmt && klog::header(text, header.body).is_some()).then_some(())?;
    let quote = header.body.checked_sub(1).filter(|quote| text[*quote] == b'"')?;
    let end = string_end(text, quote)?;
    let mut at = end;
    while let Some(key) = klog::key_at(text, at) {
        let (value, next) = klog::value_at(text, key.end + 1);
        if &text[key] == b"component" {
            wrapping.stream.add(&text[value]);
        }
        at = next;
    }
    wrapping.add_stamp(header.stamp);
    let mut inner = Text::with_capacity(end - quote);
    inner.unquote(text, header.body..end - 1, Unquoting::Once);
    *text = inner;
    Some(())
}
