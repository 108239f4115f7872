//! Tells a file that planelint wrote from a user's own.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use regex::bytes::Regex;

/// Enough for the opening of any format, and for the totals with the hints below them.
const SAMPLE: u64 = 2048;

/// A baseline opens as the JSON report does.
const DOCUMENT: &str = r#"(?x-u) \A (?:
      \{ \s* "version":\ 1, \s* "findings":
    | \{ \s* "version":\ "2\.1\.0", \s* "\$schema": .* sarif
    | \[ \s* (?: \] \s* \z | \{ \s* "check_name": )
    | <\?xml .* \s* <testsuites\ name="planelint"
    | \#\#\ planelint \n
    | <!doctype\ html> (?s:.*) planelint )"#;

/// A CI job's log may end with planelint's totals too, so a text report is known by both of its ends.
const TEXT_OPENING: &str = r"(?x-u) \A (?:
      (?: .* :\d+:\d+:\ )? (?: error | warning | note ) \[ [a-z0-9-]+ \]:
    | severity\ +inputs\ | :: (?: error | warning | notice )\x20
    | .* :\ .* \d\ (?: record | object ) s? \b
    | .* :\ (?: [\d,]+\ (?: of\ [\d,]+\ (?: node | pod ) | log ) s? \b | taken\ \d | no\ nodes, )
    | Incomplete:\ | Nothing\ was\ linted )";
const TEXT_CLOSING: &str = r"(?mx-u) ^ (?: Incomplete:\ | Found\ \d | No\ findings | Nothing\ was\ linted )";

/// Whether the file is empty, or a report or baseline of an earlier run.
pub fn is_own_output(path: &Path) -> bool {
    let holds = |pattern, text| Regex::new(pattern).is_ok_and(|regex| regex.is_match(text));
    let Ok([head, tail]) = ends(path) else { return false };
    head.is_empty() || holds(DOCUMENT, &head) || holds(TEXT_OPENING, &head) && holds(TEXT_CLOSING, &tail)
}

fn ends(path: &Path) -> io::Result<[Vec<u8>; 2]> {
    let (mut file, mut ends) = (File::open(path)?, [Vec::new(), Vec::new()]);
    for (start, end) in [0, file.metadata()?.len().saturating_sub(SAMPLE)].into_iter().zip(&mut ends) {
        file.seek(SeekFrom::Start(start))?;
        (&file).take(SAMPLE).read_to_end(end)?;
    }
    Ok(ends)
}
