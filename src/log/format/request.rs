//! Finished requests: the API server's `"HTTP"` lines, and audit events.

use std::ops::Range;
use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::{Format, Glance, Supplied};
use crate::fact::{Field, Micros, Schema, Type, Value, parse_duration};
use crate::log::json::Json;
use crate::log::message::Message;
use crate::log::search::skip_until;
use crate::log::stamp;
use crate::log::text::skip_while;

pub const REQUEST: Schema = Schema {
    name: "request",
    about: "A finished request, from an audit event or from an `\"HTTP\"` line (`-v=3`).",
    fields: &[
        ("took", Type::Duration, "from its arrival to the end of the response"),
        ("via", Type::Text, "`audit` or `http`"),
        ("verb", Type::Text, "as the record has it: `list` in an audit event, `LIST` or `GET` in a log"),
        ("object", Type::Text, "the URL"),
        ("resource", Type::Text, "the kind of resource, such as `pods`"),
        ("user", Type::Text, "who asked; audit events only"),
        ("user_agent", Type::Text, "the client's name, without its version"),
        ("code", Type::Number, "the HTTP status"),
        ("storage_took", Type::Duration, "the time in etcd, where an audit event gives it"),
        ("queue_took", Type::Duration, "the time in a priority-and-fairness queue, likewise"),
        (
            "webhook_took",
            Type::Duration,
            "the time in mutating or in validating webhooks, whichever is longer, likewise",
        ),
        ("webhook", Type::Text, "the mutating webhook that took that time, if only one was called"),
    ],
};

/// Places among the fields above.
const TOOK: usize = 0;
const VIA: usize = 1;
const CODE: usize = 7;

/// For a request that is written in `text`, and took between `least` and `most`.
#[inline]
pub fn glance<'a>(text: &'a [u8], body: &[u8], (least, most): (Micros, Micros)) -> Glance<'a> {
    let status = bare_status(body).map(|status| (CODE, status as f64, status as f64));
    Glance { magnitudes: [Some((TOOK, least as f64, most as f64)), status], text, in_text: !(1 << VIA) }
}

fn is_request(body: &[u8]) -> bool {
    body.starts_with(b"\"HTTP\" ") || body.starts_with(b"HTTP\",")
}

/// The status of an `"HTTP"` line that ends with it.
#[inline(always)]
pub fn bare_status(body: &[u8]) -> Option<i64> {
    let from_end = match body {
        _ if !is_request(body) => return None,
        [.., b'r', b'e', b's', b'p', b'=', _, _, _] => 3,
        [.., b'r', b'e', b's', b'p', b'"', b':', _, _, _, b'}'] => 4,
        _ => return None,
    };
    stamp::number(body, body.len() - from_end, 3)
}

/// Reads the latency of an `"HTTP"` line, in text or JSON, without decoding the line.
pub fn latency(body: &[u8]) -> Option<Micros> {
    parse_duration(written_latency(body)?)
}

/// The least and the most that an `"HTTP"` line took. Whole milliseconds are much quicker to read than all of it.
#[inline]
pub fn rough_latency(body: &[u8]) -> Option<(Micros, Micros)> {
    let written = written_latency(body)?;
    let digits = skip_while(written, 0, |byte| byte.is_ascii_digit());
    let is_short = digits <= 3 && written.get(digits) == Some(&b'.');
    match written {
        [.., b'm', b's'] if is_short => stamp::number(written, 0, digits).map(|ms| (ms * 1000, (ms + 1) * 1000)),
        [.., 0xc2, 0xb5, b's'] if is_short => Some((0, 1000)),
        _ => parse_duration(written).map(|exact| (exact, exact)),
    }
}

#[inline]
fn written_latency(body: &[u8]) -> Option<&[u8]> {
    static IN_TEXT: LazyLock<Finder> = LazyLock::new(|| Finder::new(" latency=\""));
    static IN_JSON: LazyLock<Finder> = LazyLock::new(|| Finder::new("\"latency\":\""));
    if !is_request(body) {
        return None;
    }
    let key = if body.starts_with(b"\"") { &*IN_TEXT } else { &*IN_JSON };
    let value = &body[key.find(body)? + key.needle().len()..];
    Some(&value[..skip_until(value, 0, [b'"'])])
}

pub fn fact(message: &Message, format: Format, took: f64) -> Option<Supplied> {
    let field = |key, kind| message.value(key).map(|range| message.field(range, kind)).unwrap_or_default();
    let text = |range: Option<Range<usize>>| range.map(|range| message.field(range, Type::Text)).unwrap_or_default();
    let url = message.value("URI")?;
    let span = message.text.span(message.value("latency").unwrap_or(url.clone()));
    let (mutating, validating) = (field("mutatingLatency", Type::Duration), field("validatingLatency", Type::Duration));
    let size = |field: &Field| field.value.as_ref().and_then(Value::magnitude);
    let (webhook_took, webhook) = match size(&mutating) >= size(&validating) {
        true => (mutating, text(only_mutating_webhook(message))),
        false => (validating, Field::default()),
    };
    let fields = vec![
        Field::new(Value::Duration(took as Micros), span),
        Field::derived(if format == Format::Audit { "audit" } else { "http" }),
        field("verb", Type::Text),
        field("URI", Type::Text),
        text(message.value("resource").or_else(|| resource_in_url(&message.text, url))),
        field("user", Type::Text),
        text(message.value("userAgent").map(|range| client_name(&message.text, range))),
        field("resp", Type::Number),
        field("etcdLatency", Type::Duration),
        field("queueLatency", Type::Duration),
        webhook_took,
        webhook,
    ];
    Some(Supplied { schema: super::REQUEST, span, fields })
}

fn only_mutating_webhook(message: &Message) -> Option<Range<usize>> {
    let first = message.value("mutation")?;
    let is_only = memchr::memmem::find(&message.text[first.end..], b"\nmutation=").is_none();
    Some(Json::root(&message.text[..first.end], first.start).get("webhook").filter(|_| is_only)?.inner())
}

/// `kubelet` in `kubelet/v1.28.13 (linux/amd64)`.
pub fn client_name(text: &[u8], range: Range<usize>) -> Range<usize> {
    range.start..skip_until(&text[..range.end], range.start, [b'/', b' '])
}

/// `pods` in `/api/v1/namespaces/shop/pods/web?timeout=5s`.
pub fn resource_in_url(text: &[u8], url: Range<usize>) -> Option<Range<usize>> {
    let path = &text[url.start..memchr::memchr(b'?', &text[url.clone()]).map_or(url.end, |at| url.start + at)];
    let mut start = url.start;
    let mut segments = path.split(|byte| *byte == b'/').map(|segment| {
        start += segment.len() + 1;
        start - segment.len() - 1..start - 1
    });
    let before = match &text[segments.nth(1)?] {
        b"api" => 1,
        b"apis" => 2,
        _ => return None,
    };
    let first = segments.nth(before)?;
    let namespaced = if &text[first.clone()] == b"namespaces" { segments.nth(1) } else { None };
    namespaced.or(Some(first))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rough_latency_is_on_both_sides_of_the_exact_one() {
        let cases = [
            ("499.9ms", (499_000, 500_000)),
            ("7.01ms", (7000, 8000)),
            ("999.9µs", (0, 1000)),
            ("1.5s", (1_500_000, 1_500_000)),
            ("1m0.5s", (60_500_000, 60_500_000)),
        ];
        for (written, (least, most)) in cases {
            let body = format!(r#""HTTP" URI="/x?nolatency=" latency="{written}" resp=200"#);
            assert_eq!(rough_latency(body.as_bytes()), Some((least, most)), "{written}");
            assert!((least..=most).contains(&latency(body.as_bytes()).unwrap()), "{written}");
        }
    }
}
