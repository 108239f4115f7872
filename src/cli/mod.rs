//! The command line: arguments, settings and the exit code. Knows nothing of how anything is parsed.

mod arguments;
mod check;
mod configs;
mod explain;
mod facts;
mod filters;
mod fixes;
mod follow;
mod generate;
mod overwrite;
#[cfg(test)]
mod reference;
mod report_files;
mod rule_set;
mod rules;
mod settings;
mod terminal;
mod test;
mod time;

use std::io;
use std::process::ExitCode;

use clap::Parser;

use crate::rule::mistake::FileMistake;
use arguments::{Arguments, Command};
use terminal::Terminal;

/// How a command ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Exit {
    Clean = 0,
    Findings = 1,
    Trouble = 2,
}

/// Why a command could not do its job.
#[derive(Debug)]
enum Failure {
    Message(String),
    Mistakes(Vec<FileMistake>),
    Output(io::Error),
}

/// Runs the `planelint` program on this process's arguments.
pub fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let terminal = Terminal::new(arguments.color);
    let result = match arguments.command {
        Command::Check(check) => check::run(&check, &terminal),
        Command::Explain(explain) => explain::explain(&explain),
        Command::Rules(arguments) => rules::list(&arguments, &terminal),
        Command::Test(test) => test::run(&test, &terminal),
        Command::Facts(facts) => facts::run(&facts, &terminal),
        Command::Schema(schema) => generate::schema(&schema),
        Command::Completions(completions) => generate::completions(&completions),
    };
    let exit = result.unwrap_or_else(|failure| match failure {
        Failure::Output(error) if error.kind() == io::ErrorKind::BrokenPipe => Exit::Clean,
        Failure::Output(error) => terminal.error(&format!("cannot write the output: {error}")),
        Failure::Message(message) => terminal.error(&message),
        Failure::Mistakes(mistakes) => terminal.mistakes(&mistakes),
    });
    ExitCode::from(exit as u8)
}

impl Exit {
    /// `| head` closes the pipe, which must not turn a failure into a pass.
    fn after_writing(self, written: io::Result<()>) -> Result<Self, Failure> {
        match written {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
            _ => Ok(self),
        }
    }
}

impl From<String> for Failure {
    fn from(message: String) -> Self {
        Self::Message(message)
    }
}

impl From<Vec<FileMistake>> for Failure {
    fn from(mistakes: Vec<FileMistake>) -> Self {
        Self::Mistakes(mistakes)
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Output(error)
    }
}
