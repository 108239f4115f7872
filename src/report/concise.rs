//! One line for each finding, in the `path:line:column:` form that editors follow.

use std::io::{self, Write};

use rayon::prelude::*;

use super::outline::{Entry, entries, rules_of};
use super::style::Style;
use super::{Context, printable};
use crate::finding::Report;

const LINES_PER_BLOCK: usize = 256;
const BLOCKS_AT_ONCE: usize = 16;

pub fn write(report: &Report, context: &Context, out: &mut dyn Write) -> io::Result<()> {
    // Masking secrets is most of the work, and a fleet has tens of thousands of lines.
    entries(report).chunks(BLOCKS_AT_ONCE * LINES_PER_BLOCK).try_for_each(|entries| {
        let blocks = entries.par_chunks(LINES_PER_BLOCK).map(|entries| {
            let mut block = Vec::new();
            write_lines(entries, context, &mut block).map(|()| block)
        });
        blocks.collect::<io::Result<Vec<_>>>()?.iter().try_for_each(|block| out.write_all(block))
    })
}

fn write_lines(entries: &[Entry], context: &Context, out: &mut Vec<u8>) -> io::Result<()> {
    for entry in entries {
        let finding = entry.finding;
        if let Some(label) = finding.primary() {
            let path = printable(&label.path);
            write!(
                out,
                "{}:{}:{}: ",
                Style::Strong.paint(&path, context.color),
                label.position.line,
                label.position.column
            )?;
        }
        let severity = Style::Severity(finding.severity).paint(finding.severity.name(), context.color);
        write!(out, "{severity}[{}]: {}", finding.rule, printable(&finding.message))?;
        if let Some(status) = finding.status {
            // A log finding's label says what came of it, such as that requests were rejected.
            let outcome = finding.primary().map_or("", |label| &label.message);
            write!(out, " ({}{}{})", printable(outcome), if outcome.is_empty() { "" } else { "; " }, status.name())?;
        }
        if !entry.folded.is_empty() {
            write!(out, "; also {}", rules_of(&entry.folded).join(", "))?;
        }
        if let Some(cause) = entry.causes.first().and_then(|cause| cause.primary()) {
            write!(out, "; caused by {}:{}", printable(&cause.path), cause.position.line)?;
        }
        writeln!(out)?;
    }
    Ok(())
}
