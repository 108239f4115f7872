//! Wrappers that are a JSON object: Docker, journald, Loki, CloudWatch, GKE, AKS and Fluent Bit.

use super::prefix::names_a_stream;
use super::{Wrapping, may_be_damaged, repair};
use crate::log::format::Level;
use crate::log::json::Json;
use crate::log::stamp;
use crate::log::text::{Text, Unquoting};

/// Docker cuts a line into pieces of this size, and only the last ends in a newline.
const DOCKER_PIECE: usize = 16 << 10;

#[derive(Default)]
struct Envelope<'a> {
    payload: Option<Json<'a>>,
    time: Option<Json<'a>>,
    /// The pod, and the unit or container.
    names: [Option<Json<'a>>; 2],
    host: Option<Json<'a>>,
    labels: Option<Json<'a>>,
    level: Option<Level>,
    output: Option<Json<'a>>,
    is_entry: bool,
}

/// Replaces `text` by the line that it wraps, if it is an envelope and not a record itself.
pub fn open(text: &mut Text, wrapping: &mut Wrapping) -> bool {
    let Some(envelope) = Envelope::read(&Json::root(text, 0)) else { return false };
    let Some(payload) = &envelope.payload else { return false };
    wrapping.add_stamp(envelope.time.as_ref().and_then(|time| stamp::any(time.raw())));
    envelope.host.iter().for_each(|host| wrapping.add_host(host.raw()));
    envelope.names.iter().flatten().for_each(|name| wrapping.stream.add(name.raw()));
    envelope.labels.iter().for_each(|labels| add_labels(labels, wrapping));
    wrapping.level = envelope.level.or(wrapping.level);
    wrapping.is_entry |= envelope.is_entry;
    let inner = contents(text, payload);
    if let Some(output) = &envelope.output {
        wrapping.is_stdout = output.raw() == b"stdout";
        wrapping.is_partial = payload.range.len() >= DOCKER_PIECE && !payload.raw().ends_with(b"\\n");
    }
    *text = inner;
    true
}

pub fn is_envelope(object: &Json) -> bool {
    Envelope::read(object).is_some_and(|envelope| envelope.payload.is_some())
}

pub fn add_labels(labels: &Json, wrapping: &mut Wrapping) {
    labels
        .entries()
        .filter(|(name, _)| names_a_stream(name.raw()))
        .for_each(|(_, value)| wrapping.stream.add(value.raw()));
}

/// The text of a string; of a list of bytes, as journald writes colours; or an object as it is.
pub fn contents(text: &Text, payload: &Json) -> Text<'static> {
    let mut inner = Text::with_capacity(payload.range.len());
    match payload.first_byte() {
        b'"' => inner.unquote(text, payload.inner(), Unquoting::Once),
        b'[' => {
            for item in payload.items() {
                let byte = stamp::number(item.raw(), 0, item.raw().len().min(3)).unwrap_or_default() as u8;
                inner.replace(text, item.range.start, &[byte]);
            }
        }
        b'{' => inner.copy(text, payload.range.clone()),
        _ => {}
    }
    let length = inner.len() - inner.iter().rev().take_while(|byte| matches!(byte, b'\n' | b'\r')).count();
    inner.keep(0..length);
    if may_be_damaged(&inner) {
        repair(&mut inner);
    }
    inner
}

impl<'a> Envelope<'a> {
    /// Gives `None` as soon as a key shows that the object is a component's own record.
    fn read(object: &Json<'a>) -> Option<Self> {
        let mut envelope = Self::default();
        let mut message = None;
        for (key, value) in object.entries() {
            match key.raw() {
                b"ts" | b"msg" | b"level" | b"auditID" | b"error" if envelope.payload.is_none() => return None,
                b"log" | b"MESSAGE" | b"Message" | b"textPayload" | b"@message" => envelope.payload = Some(value),
                b"line" if value.is_string() => envelope.payload = Some(value),
                b"message" => message = Some(value),
                b"jsonPayload" => {
                    let is_bare = value.get("error").is_none() && value.get("err").is_none();
                    let inner = value.get("message").or_else(|| value.get("MESSAGE")).filter(|_| is_bare);
                    envelope.payload = inner.or(Some(value));
                }
                b"properties" => (envelope.payload, envelope.names[0]) = (value.get("log"), value.get("pod")),
                b"time" | b"timestamp" | b"@timestamp" | b"date" | b"__REALTIME_TIMESTAMP" | b"TimeGenerated" => {
                    envelope.time = Some(value);
                }
                b"_HOSTNAME" => envelope.host = Some(value),
                b"logStreamName" | b"@logStream" | b"PodName" => envelope.names[0] = Some(value),
                b"SYSLOG_IDENTIFIER" | b"category" | b"Category" => envelope.names[1] = Some(value),
                b"_SYSTEMD_UNIT" if envelope.names[1].is_none() => envelope.names[1] = Some(value),
                b"kubernetes" => envelope.names = [value.get("pod_name"), value.get("container_name")],
                b"resource" => envelope.labels = value.get("labels"),
                b"labels" if envelope.labels.is_none() => envelope.labels = Some(value),
                // Programs go on after this one.
                b"severity" | b"log.level" if value.raw().eq_ignore_ascii_case(b"critical") => {
                    envelope.level = Some(Level::Error);
                }
                b"severity" | b"log.level" | b"@level" => envelope.level = Level::parse(value.raw()),
                b"sourceLocation" => envelope.is_entry = true,
                b"stream" => envelope.output = Some(value),
                _ => {}
            }
        }
        envelope.payload = envelope.payload.or(message.filter(|_| envelope.time.is_some()));
        Some(envelope)
    }
}
