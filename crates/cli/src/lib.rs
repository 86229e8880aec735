//! The command, on the same engine as the page. What the page would ask, it refuses, naming the
//! option that answers.

mod apply;
mod arguments;
mod error;
mod inspect;
mod native;
mod reading;

pub use native::{File, Native};

use arguments::{Arguments, Command};
use clap::Parser;
use error::CommandError;
use std::io::{BufRead, Write};

pub struct Terminal<'a> {
    pub input: &'a mut dyn BufRead,
    pub output: &'a mut dyn Write,
    pub errors: &'a mut dyn Write,
}

/// Text from a file must not move the cursor or break the line.
fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}

impl Terminal<'_> {
    fn say(&mut self, text: &str) -> std::io::Result<()> {
        writeln!(self.output, "{}", printable(text))
    }

    fn warn(&mut self, text: &str) -> std::io::Result<()> {
        writeln!(self.errors, "note: {}", printable(text))
    }
}

/// Returns the exit status.
pub fn run(
    arguments: impl IntoIterator<Item = std::ffi::OsString>,
    today: String,
    terminal: &mut Terminal,
) -> u8 {
    let arguments = match Arguments::try_parse_from(arguments) {
        Ok(arguments) => arguments,
        Err(error)
            if matches!(
                error.kind(),
                clap::error::ErrorKind::DisplayHelp
                    | clap::error::ErrorKind::DisplayVersion
                    | clap::error::ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand
            ) =>
        {
            let _ = write!(terminal.output, "{error}");
            return error.exit_code() as u8;
        }
        Err(error) => {
            let cause = error
                .to_string()
                .lines()
                .take_while(|line| !line.is_empty())
                .map(str::trim)
                .collect::<Vec<_>>()
                .join(" ");
            let _ = writeln!(
                terminal.errors,
                "countersign: {}. See --help.",
                printable(cause.trim_start_matches("error: ").trim_end_matches('.'))
            );
            return 2;
        }
    };
    let host = Native::new(today);
    let reading = &arguments.reading;
    let done = futures::executor::block_on(async {
        match &arguments.command {
            Command::Show { file, json } => {
                inspect::show(&host, file, reading, *json, terminal).await
            }
            Command::Apply(apply) => apply::apply(&host, apply, reading, terminal).await,
            Command::Diff(diff) => inspect::diff(&host, diff, reading, terminal).await,
            Command::Prompt { task, files } => {
                inspect::prompt(&host, task, files, reading, terminal).await
            }
            Command::Verify { zip } => inspect::verify(zip, terminal).await,
        }
    });
    match done.and_then(|()| Ok(terminal.output.flush()?)) {
        Ok(()) => 0,
        Err(CommandError::Io(error)) if error.kind() == std::io::ErrorKind::BrokenPipe => 0,
        Err(error) => {
            let _ = terminal.output.flush();
            let _ = writeln!(
                terminal.errors,
                "countersign: {}",
                printable(&error.to_string())
            );
            1
        }
    }
}
