//! Markdown for a job summary or a comment on a pull request.

use std::io::{self, Write};

use super::outline::{Entry, entries};
use super::words::{counted, number, shortened};
use super::{Context, overview, printable, text};
use crate::finding::Report;

/// With the other sections, this stays under the 65,536 characters of a GitHub comment.
const FINDINGS_BYTES: usize = 40_000;
/// How many findings show their evidence without a click.
const OPEN: usize = 3;
const MOST_LISTED: usize = 20;

pub fn write(report: &Report, context: &Context, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "## planelint\n\n**{}**\n", literal(&overview::verdict(report)))?;
    let problems = report.problems.iter().map(|problem| literal(&problem.to_string()));
    write_list("Not linted", problems, out)?;

    let entries = entries(report);
    let (plain, mut written) = (Context::plain(), 0);
    for (index, entry) in entries.iter().enumerate() {
        let section = section(entry, index < OPEN, &plain)?;
        written += section.len();
        if written > FINDINGS_BYTES {
            writeln!(
                out,
                "… and {}. `--format html` shows more.\n",
                counted(entries.len() - index, "further finding")
            )?;
            break;
        }
        out.write_all(section.as_bytes())?;
    }

    if context.list_unexplained {
        let unexplained = report.unexplained.iter().map(|it| {
            format!("{} × {} at {}", it.count, code(&shortened(&printable(&it.template), 200)), code(&it.label.place()))
        });
        write_list("Unexplained", unexplained, out)?;
    }
    let read = [overview::read(report), overview::caveats(report)].concat();
    write_list("What was read", read.iter().map(|line| literal(line)), out)
}

fn section(entry: &Entry, open: bool, context: &Context) -> io::Result<String> {
    let finding = entry.finding;
    let place = finding.primary().map(|label| code(&label.place())).unwrap_or_default();
    let diagnostic = text::diagnostic(entry, context)?;
    let fence = backticks_beyond(&diagnostic, 3);
    Ok(format!(
        "**{}** {} at {place}: {}\n\n<details{}><summary>Evidence and fix</summary>\n\n{fence}text\n{}\n{fence}\n\n</details>\n\n",
        finding.severity.name(),
        code(&finding.rule),
        literal(&finding.message),
        if open { " open" } else { "" },
        diagnostic.trim_end(),
    ))
}

fn write_list(title: &str, items: impl ExactSizeIterator<Item = String>, out: &mut dyn Write) -> io::Result<()> {
    let count = items.len();
    if count == 0 {
        return Ok(());
    }
    writeln!(out, "### {title}\n")?;
    items.take(MOST_LISTED).try_for_each(|item| writeln!(out, "- {item}"))?;
    if count > MOST_LISTED {
        writeln!(out, "- … and {} more", number(count - MOST_LISTED))?;
    }
    writeln!(out)
}

/// Text that renders as itself.
///
/// A backslash does not stop a host from making a link, a mention or an emoji, so any doubtful word is set as code.
fn literal(text: &str) -> String {
    let is_plain = |word: &str| {
        let inner = word.trim_start_matches('(').trim_end_matches([':', ',', ';', '.', ')']);
        let is_number = inner.chars().all(|it| it.is_ascii_digit() || it == ':');
        let is_word =
            inner.chars().all(|it| it.is_alphanumeric() || "-./,'\"%…".contains(it)) && !inner.contains("www.");
        is_word || (is_number && !inner.starts_with(':'))
    };
    let text = printable(text);
    let mut words: Vec<_> =
        text.split_whitespace().map(|word| if is_plain(word) { word.to_owned() } else { code(word) }).collect();
    // At the start of a list item, these would open a nested list or a rule.
    if let Some(first) =
        words.first_mut().filter(|word| word.chars().all(|it| it.is_ascii_digit() || "-.)".contains(it)))
        && first.ends_with(['-', '.', ')'])
    {
        *first = code(first);
    }
    words.join(" ")
}

fn code(text: &str) -> String {
    let text = printable(text);
    let fence = backticks_beyond(&text, 1);
    if fence.len() > 1 || text.is_empty() { format!("{fence} {text} {fence}") } else { format!("`{text}`") }
}

/// A run of backticks that nothing in `text` can close.
fn backticks_beyond(text: &str, least: usize) -> String {
    let longest = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}
