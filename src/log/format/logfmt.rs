//! logrus and other logfmt: `time="…" level=warning msg="text" key=value`.

use super::{Format, Header, Level, klog};
use crate::log::message::{Key, Parts};
use crate::log::stamp;
use crate::log::text::has_at;

pub fn header(line: &[u8], start: usize) -> Option<Header> {
    if ![b"time=".as_slice(), b"ts=", b"level="].iter().any(|key| has_at(line, start, key)) {
        return None;
    }
    let mut header = Header { format: Format::Logfmt, start, body: start, ..Header::default() };
    let mut at = start;
    while let Some(key) = klog::key_at(line, at) {
        if &line[key.clone()] == b"msg" {
            header.body = key.end + 1 + usize::from(has_at(line, key.end + 1, b"\""));
            break;
        }
        let (value, end) = klog::value_at(line, key.end + 1);
        match &line[key] {
            b"time" | b"ts" => (header.stamp, header.lead) = (stamp::any(&line[value.clone()]), value),
            b"level" => header.level = Level::parse(&line[value]),
            _ => {}
        }
        at = end;
    }
    (header.level.is_some() || header.stamp.is_some()).then_some(header)
}

pub fn parts(raw: &[u8], start: usize) -> Parts {
    let mut parts = Parts::default();
    for (key, value) in klog::pairs(raw, start) {
        match &key {
            Key::Written(name) if &raw[name.clone()] == b"msg" => parts.message = value,
            Key::Written(name) if matches!(&raw[name.clone()], b"time" | b"ts" | b"level") => {}
            _ => parts.pairs.push((key, value)),
        }
    }
    parts
}
