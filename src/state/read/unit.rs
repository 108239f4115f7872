//! Reads the head of `systemctl status`. The journal lines below it are a log.

use std::sync::Arc;

use super::feed::{Feed, first_line};
use super::row::ago;
use crate::state::draft::Scribe;
use crate::state::kinds;
use crate::state::sighting::{Form, Sighting};

pub fn is_name(word: &str) -> bool {
    [".service", ".mount", ".socket"].iter().any(|kind| word.ends_with(kind))
}

pub fn read(feed: &mut Feed) -> Option<Sighting> {
    let is_indented = |text: &[u8]| {
        let mut lines = text.split(|byte| *byte == b'\n').take(2).map(first_line);
        lines.find(|line| !line.is_empty()).is_some_and(|line| line.starts_with(' '))
    };
    let passage = Arc::new(feed.take_lines(is_indented));
    let scribe = Scribe(&passage.text);
    let value = |key: &str| passage.text.lines().find_map(|line| Some(line.trim().strip_prefix(key)?.trim()));
    let unit = passage.text.split_whitespace().find(|word| is_name(word))?;
    let (loaded, active) = (value("Loaded:").unwrap_or_default(), value("Active:")?);
    if loaded.starts_with("not-found") {
        return None;
    }
    let between = |text: &'_ str, open: &str| scribe.copy(text.split_once(open)?.1.split([')', ';']).next()?.trim());
    let mut folders = passage.path.rsplit(['/', '\\', '!']).skip(1);
    let node = folders.next().filter(|_| folders.next() == Some("nodes")).map(str::to_owned);
    let node = node.or_else(|| journal_host(feed));
    let name = format!("{}{unit}", node.as_ref().map(|node| format!("{node}/")).unwrap_or_default());
    let summary = active.split(" since ").next()?;
    let draft = scribe
        .map(unit)
        .with("metadata.name", scribe.say(&name, unit))
        .with("spec.unit", scribe.copy(unit.trim_end_matches(".service")))
        .with("spec.nodeName", node.map(|node| scribe.say(&node, unit)))
        .with(
            "spec.enabled",
            if loaded.starts_with("masked") { Some(scribe.say("disabled", loaded)) } else { between(loaded, ";") },
        )
        .with("status.state", scribe.say(active.split(' ').next()?, summary))
        .with("status.detail", between(active, "("))
        .with("status.since", active.rsplit_once("; ").map(|(_, age)| ago(age, scribe)))
        .with("status.localSince", local_time(active).map(|time| scribe.say(&time, active)))
        .with("status.exit", value("Main PID:").filter(|it| it.contains("(code=")).and_then(|it| between(it, "(")))
        .with("status.skipped", value("Condition:").and_then(|it| scribe.copy(it)));
    Some(Sighting::new(Form::Description, kinds::UNIT, draft, &passage))
}

/// From `since Sat 2026-01-10 15:31:41 CST; 1h ago`. The name of a zone is ambiguous, so this is the wall clock, as if in UTC.
fn local_time(active: &str) -> Option<String> {
    let mut words = active.split_once(" since ")?.1.split_whitespace().skip(1);
    Some(format!("{}T{}Z", words.next()?, words.next()?))
}

/// The fourth word of `Jan 10 17:00:31 worker-1 kubelet[1759]: …`.
fn journal_host(feed: &mut Feed) -> Option<String> {
    let mut words = first_line(feed.head(0).trim_ascii_start()).split_whitespace().skip(2);
    words.next().filter(|time| time.matches(':').count() == 2).and(words.next()).map(str::to_owned)
}
