//! k0s logs each line of a program that it runs as a message of its own, always at the level `info`.

use super::Wrapping;
use crate::log::format::{Format, Header, klog};
use crate::log::text::{Text, Unquoting, skip_while, string_end};

/// Replaces a record of logrus by its message, if that is a whole klog record.
#[inline]
pub fn open(text: &mut Text, header: &Header, wrapping: &mut Wrapping) -> Option<()> {
    let holds_klog = || klog::header(text, header.body).is_some();
    match header.format {
        Format::Logfmt if holds_klog() => open_logfmt(text, header, wrapping),
        Format::Console if holds_klog() => open_terminal(text, header, wrapping),
        _ => None,
    }
}

/// `INFO[TIME] message  component=kubelet`
fn open_terminal(text: &mut Text, header: &Header, wrapping: &mut Wrapping) -> Option<()> {
    const KEY: &[u8] = b" component=";
    let key = header.body + memchr::memmem::rfind(&text[header.body..], KEY)?;
    let name = key + KEY.len();
    wrapping.stream.add(&text[name..skip_while(text, name, |byte| byte != b' ')]);
    wrapping.add_stamp(header.stamp);
    let end = text[..key].trim_ascii_end().len();
    text.keep(header.body..end);
    Some(())
}

fn open_logfmt(text: &mut Text, header: &Header, wrapping: &mut Wrapping) -> Option<()> {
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
