//! Finds credentials in text, by their shape or by what stands before them.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;

/// Each alternative has one group, which is the secret. Its name picks the second test, in `is_secret`.
const PATTERN: &str = r#"(?sx-u)
      PRIVATE\ KEY(?:\ BLOCK)?----- (?<key> (?: [^-] | -[^-] )+ )
    | (?i:authorization) [\\"':=\ \[]+ (?i:basic|bearer|negotiate|token) (?:\ +|%20) (?<header> [\w.~+/=%-]+ )
    | (?i:bearer) (?:\ +|%20) (?<bearer> [\w.~+/=%-]+ )
    | :// [^\s/:@"]* : (?<url> [^\s"]+ ) @
    | \b (?<shaped> eyJ[\w-]{8,} \. [\w.-]* | (?: sha256~ | gh[pousr]_ | github_pat_ | glpat- ) [\w-]{16,} )
    | \b [a-z0-9]{6} \. (?<bootstrap> [a-z0-9]{16} ) \b
    | (?i: passw(?:or)?d | token | (?:api|access|secret)[-_]?key | client[-_]?secret | key-data )
      (?: (?: = | \\*" \ *:\ * ) \\*" (?<quoted> [^"\\]+ )
        | = '? (?<assigned> [^\s"'\\&,]+ )
        | :\ * ["']? (?<stated> [^\s"'\\,]+ ) )
"#;

/// The length of a line of a PEM body, less some that a cut may have taken.
const ENCODED_RUN: usize = 56;

/// The ranges of `text` to hide, in order and apart.
pub fn find(text: &str) -> Vec<Range<usize>> {
    static SECRETS: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(PATTERN).ok());
    let Some(secrets) = SECRETS.as_ref() else {
        // Without the pattern nothing is known to be safe.
        return std::iter::once(0..text.len()).collect();
    };
    let mut found = encoded_runs(text);
    let mut from = 0;
    // Most text has no match, and asking for that alone is several times cheaper.
    while secrets.is_match_at(text.as_bytes(), from)
        && let Some(captures) = secrets.captures_at(text.as_bytes(), from)
        && let Some((kind, group)) =
            secrets.capture_names().flatten().find_map(|name| Some((name, captures.name(name)?)))
    {
        let range = text.floor_char_boundary(group.start())..text.ceil_char_boundary(group.end());
        if is_secret(kind, &text[..range.start], &text[range.clone()]) {
            from = range.end;
            found.push(range);
        } else {
            from = range.start.max(from + 1);
        }
    }
    found.sort_by_key(|range| range.start);
    found.dedup_by(|next, kept| {
        let overlaps = next.start <= kept.end;
        if overlaps {
            kept.end = kept.end.max(next.end);
        }
        overlaps
    });
    found
}

/// Tells a credential from the prose and settings that Kubernetes prints in the same places.
fn is_secret(kind: &str, before: &str, value: &str) -> bool {
    let has_digit = value.bytes().any(|byte| byte.is_ascii_digit());
    match kind {
        "key" => before.rsplit("-----").nth(1).is_some_and(|header| !header.starts_with("END")),
        "bearer" => {
            let word = value.trim_end_matches('.').to_ascii_lowercase();
            !matches!(word.as_str(), "token" | "tokens" | "auth" | "authentication" | "authorization" | "scheme")
        }
        "url" => !is_port(value),
        "bootstrap" => has_digit,
        "quoted" | "assigned" => !matches!(value, "true" | "false") && !value.starts_with(['$', '<']),
        "stated" => {
            let key = before.trim_end_matches([' ', ':', '"', '\'']).to_ascii_lowercase();
            let opens_line = !key.trim_start_matches([' ', '-']).contains(' ');
            (key.ends_with("password") && (opens_line || has_digit))
                || (has_digit && value.len() >= 16 && !value.contains("://"))
        }
        _ => true,
    }
}

/// Whether what follows `://name:` is a port, so that the name was a host and not a user.
fn is_port(text: &str) -> bool {
    let rest = text.trim_start_matches(|character: char| character.is_ascii_digit());
    rest.len() < text.len() && rest.starts_with(['/', '?', ',', ')', ']', ':', '\\'])
}

/// Long runs of base64: the body of a key shows nothing else when its header is on another line.
fn encoded_runs(text: &str) -> Vec<Range<usize>> {
    const ENCODED_CERTIFICATE: &[u8] = b"LS0tLS1CRUdJTiBDRVJU";
    let is_encoded = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/');
    let bytes = text.as_bytes();
    let mut runs = Vec::new();
    let mut start = 0;
    // Looking backwards from the far end passes over ordinary words without reading them.
    while let Some(window) = bytes.get(start..start + ENCODED_RUN) {
        if let Some(at) = window.iter().rposition(|byte| !is_encoded(byte)) {
            start += at + 1;
            continue;
        }
        let end = start + bytes[start..].iter().take_while(|byte| is_encoded(byte)).count();
        let run = &bytes[start..end];
        let capitals = run.iter().filter(|byte| byte.is_ascii_uppercase()).count();
        if capitals * 5 >= run.len() && !run.starts_with(ENCODED_CERTIFICATE) {
            runs.push(start..end);
        }
        start = end;
    }
    runs
}
