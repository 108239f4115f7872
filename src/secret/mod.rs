//! Finds credentials in text, by their shape or by the name beside them. `patterns.toml` says which.

mod cleared;
mod dump;
mod named;
mod patterns;
mod runs;
mod syntax;
#[cfg(test)]
mod tests;
mod value;

use std::borrow::Cow;
use std::cell::LazyCell;
use std::ops::Range;

use patterns::PATTERNS;
pub use value::MASK;

/// How far a name may be from its value, on the lines of a document.
pub const NEIGHBOURHOOD: usize = 400;

/// The ranges of `text` to hide, in order and apart.
pub fn find(text: &str) -> Vec<Range<usize>> {
    cleared::unless_cleared(text, || search(text))
}

/// Gets the patterns ready on another core, for a run that is about to need them.
pub fn prepare() {
    rayon::spawn(|| _ = PATTERNS.is_some());
}

fn search(text: &str) -> Vec<Range<usize>> {
    // Without the patterns nothing is known to be safe.
    let Some(patterns) = PATTERNS.as_ref() else { return std::iter::once(0..text.len()).collect() };
    let (lower, names) = (text.to_ascii_lowercase(), &patterns.names);
    let candidates = patterns.candidates(&lower);
    let mut found = runs::encoded(text);
    found.extend(runs::bootstrap_tokens(text));
    let shaped = candidates.shapes.iter().flat_map(|shape| shape.find(text));
    found.extend(shaped.filter(|range| !value::is_stand_in(&text[range.clone()], names)));

    let is_about_secret =
        LazyCell::new(|| lower.contains("secret") && (!lower.contains("configmap") || text.contains("\"Secret")));
    let mut reached = 0;
    for at in candidates.names {
        if at < reached {
            continue;
        }
        let (name, known) = (named::name_around(text, at), found.len());
        match names.maps.iter().any(|map| *map == lower[name.clone()]) {
            true => found.extend(dump::find(text, name.end, name.len() > "data".len() || *is_about_secret)),
            false => found.extend(named::find(text, &lower, name.clone(), names)),
        }
        reached = found[known..].last().map_or(0, |value| value.end).max(name.end);
    }
    merged(found)
}

/// Whether it holds the name of a credential, as `.Values.db.password` does.
pub fn is_named_in(text: &str) -> bool {
    let lower = text.to_ascii_lowercase();
    PATTERNS.as_ref().is_none_or(|patterns| {
        let mut names = patterns.candidates(&lower).names.into_iter().map(|at| &lower[named::name_around(text, at)]);
        names.any(|name| named::is_telling(name, &patterns.names))
    })
}

pub fn masked(text: &str) -> Cow<'_, str> {
    masked_with(text, &[])
}

/// Also hides `values`, which other text has shown to be secrets.
pub fn masked_with<'t>(text: &'t str, values: &[String]) -> Cow<'t, str> {
    let mut found = find(text);
    found.extend(values.iter().flat_map(|value| repeats(text, value)));
    if found.is_empty() { text.into() } else { masked_part(text, &merged(found), 0..text.len()).into() }
}

/// A part of `text`, with a mask for each line of each of the `secrets`.
pub fn masked_part(text: &str, secrets: &[Range<usize>], part: Range<usize>) -> String {
    let (mut shown, mut at) = (String::with_capacity(part.len()), part.start);
    let later = &secrets[secrets.partition_point(|secret| secret.end <= part.start)..];
    for secret in later.iter().take_while(|secret| secret.start < part.end) {
        let (start, end) = (secret.start.max(at), secret.end.min(part.end));
        shown.push_str(&text[at..start]);
        for line in text[start..end].split_inclusive('\n') {
            let (indent, words) = (line.len() - line.trim_start().len(), line.trim().len());
            shown.extend([&line[..indent], if words == 0 { "" } else { MASK }, &line[indent + words..]]);
        }
        at = end;
    }
    shown + &text[at..part.end]
}

/// The `secrets` of `text`, as `masked_with` is to look for them in what is said about its `marked` part.
pub fn values(text: &str, secrets: &[Range<usize>], marked: Range<usize>) -> Vec<String> {
    const MOST: usize = 32;
    const SHORTEST_UNLIKELY: usize = 6;
    let mut nearest: Vec<_> = secrets.iter().collect();
    nearest.sort_by_key(|secret| secret.start.abs_diff(marked.start));
    let mut values = Vec::new();
    for secret in nearest.into_iter().take(MOST) {
        let value = &text[secret.clone()];
        // The mark of a value takes in its quotes.
        let is_marked = secret.start <= marked.start + 1 && marked.end <= secret.end + 1;
        let is_word = value.len() < SHORTEST_UNLIKELY || value.bytes().all(|it| it.is_ascii_lowercase() || it == b'-');
        let is_open =
            || text.matches(value).count() > secrets.iter().filter(|it| text[(*it).clone()] == *value).count();
        if is_marked {
            values.extend(text.get(marked.start.max(secret.start)..marked.end.min(secret.end)).map(str::to_owned));
        }
        if is_marked || !is_word {
            values.extend(value.lines().take(MOST).map(|line| line.trim().to_owned()));
        } else if !is_open() {
            // A password such as `postgres` is also a name, and masking that would give it away.
            values.extend(['"', '\'', '`'].map(|quote| format!("{quote}{value}{quote}")));
        }
    }
    values.retain(|value| !value.is_empty() && !value.contains(MASK) && !value.bytes().all(|byte| byte == b'*'));
    values
}

/// Where `text` has `value` as a word, or the start of it up to an ellipsis.
fn repeats<'a>(text: &'a str, value: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
    /// So much of a value is not there by chance.
    const TELLING: usize = 8;
    let opening = &value[..value.ceil_char_boundary(TELLING)];
    text.match_indices(opening).filter_map(move |(start, _)| {
        let common = text[start..].bytes().zip(value.bytes()).take_while(|(one, other)| one == other).count();
        let end = text.floor_char_boundary(start + common);
        let is_word =
            !text[..start].ends_with(char::is_alphanumeric) && !text[end..].starts_with(char::is_alphanumeric);
        let is_whole = common == value.len() || text[end..].starts_with('…');
        (is_whole && (is_word || value.len() >= TELLING)).then_some(start..end)
    })
}

fn merged(mut ranges: Vec<Range<usize>>) -> Vec<Range<usize>> {
    ranges.retain(|range| !range.is_empty());
    ranges.sort_by_key(|range| range.start);
    ranges.dedup_by(|next, kept| {
        let overlaps = next.start <= kept.end;
        if overlaps {
            kept.end = kept.end.max(next.end);
        }
        overlaps
    });
    ranges
}
