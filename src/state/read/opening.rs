//! What a line starts, judged by it and the few after it.

use std::borrow::Cow;

use super::command::Command;
use super::feed::first_line;
use super::{row, unit};
use crate::input::dress::{Margin, Plain};
use crate::log::columns::Columns;
use crate::log::{event_row, is_klog, starts_anew};

pub const DUMP_FRAME: &str = "==== START logs for container ";
const MINIKUBE_SECTIONS: [&str; 6] = ["Audit", "Last Start", "container status", "describe nodes", "kernel", "dmesg"];
/// How an object or a list of them starts. Old dumps have Go's names for the keys.
const FIRST_KEYS: [&str; 7] = ["apiVersion", "kind", "items", "metadata", "Items", "selfLink", "resourceVersion"];
const DESCRIBED_KEYS: [&str; 7] = ["Namespace:", "Kind:", "Labels:", "Roles:", "Role:", "Priority:", "IsDefaultClass:"];
const UNIT_MARKS: [char; 6] = ['●', '○', '×', '↻', '*', '?'];

#[derive(Debug, PartialEq)]
pub enum Opening {
    Command(Command),
    /// `==> name <==`
    Section(String),
    /// A container's log in a dump, as `namespace/pod/container`.
    Frame(String),
    Table(Columns),
    Description,
    Unit,
    Json,
    Yaml,
}

pub fn opening(text: &[u8]) -> Option<Opening> {
    if is_klog(text) {
        return None;
    }
    let whole = first_line(text);
    let line = whole.trim_start();
    let next_lines = || {
        let lines = text.split(|byte| *byte == b'\n').skip(1).map(|line| first_line(line).trim_start());
        lines.filter(|line| !line.is_empty())
    };
    if let Some(name) = section(line) {
        return Some(Opening::Section(name.to_owned()));
    }
    if let Some((container, pod)) =
        line.strip_prefix(DUMP_FRAME).and_then(|rest| rest.strip_suffix(" ====")?.split_once(" of pod "))
    {
        return Some(Opening::Frame(format!("{pod}/{container}")));
    }
    if line.starts_with("Name:") {
        let is_described = |next: &str| DESCRIBED_KEYS.iter().any(|key| next.starts_with(key));
        return next_lines().take(4).any(is_described).then_some(Opening::Description);
    }
    if ["NAME", "LAST SEEN", "CONTAINER "].iter().any(|title| line.starts_with(title))
        && !line.contains(char::is_lowercase)
    {
        return Some(Columns::new(whole)).filter(|columns| row::kind_of(columns).is_some()).map(Opening::Table);
    }
    if line.trim_start_matches(UNIT_MARKS).split_whitespace().next().is_some_and(unit::is_name)
        && next_lines().take(2).any(|next| next.starts_with("Loaded:") || next.starts_with("Active:"))
    {
        return Some(Opening::Unit);
    }
    if whole.starts_with(['{', '[']) {
        let key = text.split(|byte| *byte == b'"').take(2).collect::<Vec<_>>();
        let opens = key[0].iter().all(|byte| b"{[ \t\r\n".contains(byte)) && key[0].contains(&b'{');
        let is_object = opens && key.get(1).is_some_and(|key| FIRST_KEYS.iter().any(|known| known.as_bytes() == *key));
        let is_record = ["audit.k8s.io", "\"Status\","].iter().any(|word| holds(&text[..text.len().min(100)], word));
        return (is_object && !is_record).then_some(Opening::Json);
    }
    if whole.strip_prefix("- ").unwrap_or(whole).split_once(':').is_some_and(|(key, _)| FIRST_KEYS[..4].contains(&key))
    {
        return Some(Opening::Yaml);
    }
    Command::parse(line).map(Opening::Command)
}

/// Older versions of minikube put a star in front.
pub fn section(line: &str) -> Option<&str> {
    line.trim_start_matches("* ").strip_prefix("==> ")?.strip_suffix(" <==")
}

/// Whether the start of an input shows that it holds recorded state.
pub fn holds_state(head: &str) -> bool {
    let lines = if head.contains('\n') { Cow::Borrowed(head) } else { head.replace('\r', "\n").into() };
    let head = &*Plain::of(lines.as_bytes(), &Margin::of(lines.as_bytes())).bytes;
    let (mut has_json, mut has_yaml, mut command) = (false, false, None::<Command>);
    for start in [0].into_iter().chain(memchr::memchr_iter(b'\n', head).map(|at| at + 1)) {
        match opening(&head[start..head.len().min(start + 2048)]) {
            Some(Opening::Section(name)) if MINIKUBE_SECTIONS.contains(&name.as_str()) => return true,
            Some(Opening::Table(_) | Opening::Description | Opening::Unit | Opening::Frame(_)) => return true,
            Some(Opening::Json) => has_json = true,
            Some(Opening::Yaml) => has_yaml = true,
            Some(Opening::Command(next)) => command = Some(next),
            _ if command.take().is_some_and(|it| it.kind().is_some()) && head[start..].starts_with(b"No resources") => {
                return true;
            }
            _ => {}
        }
    }
    // An object that was cut down to its status has no name, and is left to the rules for logs.
    let has_objects = has_json || has_yaml && memchr::memmem::find(head, b"metadata:").is_some();
    if has_objects { looks_live(head) } else { holds_event_rows(head) }
}

/// The end of a description. It is read as a log, but has nothing else that marks one.
fn holds_event_rows(head: &[u8]) -> bool {
    !crate::input::starts_with_log_line(head) && head.split(|byte| *byte == b'\n').any(event_row::is_row)
}

/// A schema has these keys too, but gives them no such values.
pub fn looks_live(head: &[u8]) -> bool {
    let values = |key: &'static str| {
        memchr::memmem::find_iter(head, key).filter_map(move |at| {
            let rest = &head[at + key.len()..];
            let value = rest.strip_prefix(b"\"").unwrap_or(rest).strip_prefix(b":")?;
            value.iter().find(|byte| !b" \"'".contains(byte))
        })
    };
    let numbered = ["creationTimestamp", "lastTransitionTime", "lastTimestamp", "restartCount", "resourceVersion"];
    numbered.into_iter().any(|key| values(key).any(u8::is_ascii_digit))
}

fn holds(text: &[u8], word: &str) -> bool {
    memchr::memmem::find(text, word.as_bytes()).is_some()
}

/// Whether the line that `text` starts with is more of an Event's message, which kubectl prints with its line breaks.
pub fn continues_event(text: &[u8], follows_warning: bool) -> bool {
    let mut lines = text.split(|byte| *byte == b'\n');
    // After the last row, only its look tells the rest of a message from what was pasted next.
    let precedes_row = lines.find(|line| !event_row::may_continue(line)).is_some_and(event_row::is_row);
    let line = first_line(text).as_bytes();
    event_row::may_continue(line)
        && opening(text).is_none()
        && (precedes_row || follows_warning && event_row::is_detail(line) && !starts_anew(line))
}
