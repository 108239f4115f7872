//! Audit events. Their request and response bodies are never read, since they may hold secrets.

use std::ops::Range;

use super::{Format, Header, Level};
use crate::fact::Micros;
use crate::log::json::Json;
use crate::log::message::{Key, Parts};
use crate::log::stamp;

const LATENCY_PREFIX: &[u8] = b"apiserver.latency.k8s.io/";

pub fn header(line: &[u8], start: usize) -> Header {
    let mut header =
        Header { format: Format::Audit, level: Some(Level::Info), start, body: start, ..Header::default() };
    for (key, value) in Json::root(line, start).entries() {
        match key.raw() {
            b"responseStatus" if value.get("code").is_some_and(|code| code.first_byte() == b'5') => {
                header.level = Some(Level::Error);
            }
            b"stageTimestamp" => {
                header.stamp = stamp::any(value.raw());
                break;
            }
            _ => {}
        }
    }
    header
}

/// One request gives an event at each stage, and only its last counts.
fn is_last_stage(stage: &Json) -> bool {
    matches!(stage.raw(), b"ResponseComplete" | b"Panic")
}

pub fn latency(raw: &[u8], start: usize) -> Option<Micros> {
    let (mut received, mut finished) = (None, None);
    for (key, value) in Json::root(raw, start).entries() {
        match key.raw() {
            b"stage" if !is_last_stage(&value) => return None,
            b"requestReceivedTimestamp" => received = stamp::any(value.raw()),
            b"stageTimestamp" => finished = stamp::any(value.raw()),
            _ => {}
        }
    }
    Some(finished?.rank() - received?.rank())
}

/// The range that holds the bodies.
pub fn bodies(raw: &[u8], start: usize) -> Option<Range<usize>> {
    let entries = Json::root(raw, start).entries();
    let bodies = entries.filter(|(key, _)| matches!(key.raw(), b"requestObject" | b"responseObject"));
    bodies.map(|(_, value)| value.range).reduce(|first, last| first.start..last.end)
}

pub fn parts(raw: &[u8], start: usize) -> Parts {
    let mut parts = Parts::default();
    let mut add = |name, value: Option<Json>| parts.pairs.extend(value.map(|value| (Key::Given(name), value.inner())));
    let mut message = None;
    for (key, value) in Json::root(raw, start).entries() {
        match key.raw() {
            b"stage" if !is_last_stage(&value) => return Parts::default(),
            b"verb" => add("verb", Some(value)),
            b"requestURI" => add("URI", Some(value)),
            b"userAgent" => add("userAgent", Some(value)),
            b"user" => add("user", value.get("username")),
            b"objectRef" => add("resource", value.get("resource")),
            b"responseStatus" => {
                message = value.get("message").or_else(|| value.get("reason"));
                add("resp", value.get("code"));
            }
            b"annotations" => {
                for (key, value) in value.entries() {
                    match key.raw().strip_prefix(LATENCY_PREFIX) {
                        Some(b"etcd") => add("etcdLatency", Some(value)),
                        Some(b"mutating-webhook") => add("mutatingLatency", Some(value)),
                        Some(b"validating-webhook") => add("validatingLatency", Some(value)),
                        Some(b"apf-queue-wait") => add("queueLatency", Some(value)),
                        None if key.raw().starts_with(b"failed-open.") => add("failedOpen", Some(value)),
                        None if key.raw().starts_with(b"mutation.webhook.") => add("mutation", Some(value)),
                        _ => {}
                    }
                }
            }
            _ => {}
        }
    }
    parts.message = message.map(|message| message.inner()).unwrap_or_default();
    parts
}
