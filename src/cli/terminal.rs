//! Colour, width, progress, and messages on stderr.

use std::io::{self, IsTerminal, Write};
use std::time::Duration;

use clap::ColorChoice;
use indicatif::{ProgressBar, ProgressStyle};

use super::Exit;
use crate::finding::Problem;
use crate::report::printable;
use crate::rule::mistake::FileMistake;

pub struct Terminal {
    pub color: bool,
    stderr_color: bool,
    pub width: usize,
}

impl Terminal {
    pub fn new(choice: ColorChoice) -> Self {
        let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
        let is_dumb = std::env::var_os("TERM").is_some_and(|term| term == "dumb");
        let color = |is_terminal| match choice {
            ColorChoice::Auto => is_terminal && !is_set("NO_COLOR") && !is_dumb,
            choice => choice == ColorChoice::Always,
        };
        let columns = std::env::var("COLUMNS").ok().and_then(|columns| columns.parse().ok());
        let measured = terminal_size::terminal_size_of(io::stdout()).map(|(width, _)| usize::from(width.0));
        Self {
            color: color(io::stdout().is_terminal()),
            stderr_color: color(io::stderr().is_terminal()),
            width: columns.or(measured).unwrap_or(120).max(40),
        }
    }

    pub fn error(&self, message: &str) -> Exit {
        let heading = if self.stderr_color { "\x1b[1;31merror\x1b[0m" } else { "error" };
        // There is nowhere left to report a failure to write to stderr.
        let _ = writeln!(io::stderr(), "{heading}: {}", printable(message));
        Exit::Trouble
    }

    pub fn note(&self, message: &str) {
        let _ = writeln!(io::stderr(), "{}", printable(message));
    }

    pub fn problems(&self, problems: &[Problem]) {
        for problem in problems {
            self.error(&problem.to_string());
        }
    }

    pub fn mistakes(&self, mistakes: &[FileMistake]) -> Exit {
        for mistake in mistakes {
            let _ = write!(io::stderr(), "{}", mistake.render(self.stderr_color));
        }
        Exit::Trouble
    }
}

/// Runs `job`, with a bar on a terminal once it has taken a second. `total` is the bytes to read.
pub fn with_progress<T>(total: Option<u64>, job: impl FnOnce(&(dyn Fn(u64) + Sync)) -> T) -> T {
    const PATIENCE: Duration = Duration::from_secs(1);
    if !io::stderr().is_terminal() {
        return job(&|_| {});
    }
    let template = if total.is_some() { "{wide_bar} {bytes}/{total_bytes} {eta}" } else { "{spinner} {bytes} read" };
    let bar = ProgressBar::with_draw_target(total, indicatif::ProgressDrawTarget::hidden());
    bar.set_style(ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar()));
    let result = job(&|bytes| {
        if bar.is_hidden() && bar.elapsed() > PATIENCE {
            bar.set_draw_target(indicatif::ProgressDrawTarget::stderr());
        }
        bar.inc(bytes);
    });
    bar.finish_and_clear();
    result
}
