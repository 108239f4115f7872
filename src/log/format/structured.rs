//! One JSON object a line, as klog, zap and logrus write it.

use super::{Format, Header, Level, audit, caller_range};
use crate::log::json::Json;
use crate::log::message::{Key, Parts};
use crate::log::stamp;
use crate::log::text::skip_while;

pub fn header(line: &[u8], at: usize) -> Option<Header> {
    if line.get(skip_while(line, at + 1, |byte| byte.is_ascii_whitespace())) != Some(&b'"') {
        return None;
    }
    let mut header = Header { format: Format::Json, start: at, body: at, ..Header::default() };
    let (mut has_message, mut is_klog) = (false, false);
    for (key, value) in Json::root(line, at).entries() {
        match key.raw() {
            b"msg" | b"message" if !has_message => (has_message, header.body) = (true, value.inner().start),
            b"ts" | b"time" | b"timestamp" | b"@timestamp" if header.stamp.is_none() => {
                is_klog = key.raw() == b"ts" && !value.is_string();
                (header.stamp, header.lead) = (stamp::any(value.raw()), value.inner());
            }
            b"level" | b"severity" => header.level = level(value.raw()).or(header.level),
            // A Python program goes on after its highest level.
            b"levelname" => header.level = level(value.raw()).min(Some(Level::Error)).or(header.level),
            b"v" if is_klog => header.level = header.level.or(Some(Level::Info)),
            b"caller" => header.caller = value.inner(),
            b"auditID" if !has_message => return Some(audit::header(line, at)),
            _ => continue,
        }
        if has_message && header.level.is_some() && header.stamp.is_some() {
            break;
        }
    }
    // klog has no key for the level: a record without a verbosity is an error.
    header.level = header.level.or((is_klog && has_message).then_some(Level::Error));
    header.caller = caller_range(line, header.caller);
    Some(header)
}

/// pino and Bunyan write a number.
fn level(written: &[u8]) -> Option<Level> {
    Some(match written {
        b"10" | b"20" => Level::Debug,
        b"30" => Level::Info,
        b"40" => Level::Warning,
        b"50" => Level::Error,
        b"60" => Level::Fatal,
        name => Level::parse(name)?,
    })
}

pub fn parts(raw: &[u8], at: usize) -> Parts {
    let mut parts = Parts::default();
    let mut end = at;
    for (key, value) in Json::root(raw, at).entries() {
        end = value.range.end;
        match key.raw() {
            b"msg" | b"message" if parts.message.is_empty() => parts.message = value.inner(),
            b"ts" | b"time" | b"timestamp" | b"@timestamp" | b"level" | b"caller" | b"v" => {}
            _ => parts.pairs.push((Key::Written(key.inner()), value.inner())),
        }
    }
    let rest = skip_while(raw, end, |byte| byte.is_ascii_whitespace() || byte == b'}');
    if rest < raw.len() {
        parts.pairs.push((Key::Given("rest"), rest..raw.len()));
    }
    parts
}
