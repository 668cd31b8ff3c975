//! The `tapgate` command: arguments in, calls of the host's runtime out.

mod arguments;
mod commands;
mod environment;
mod host;
mod input;
mod output;
mod platform;

use std::io;
use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    platform::prepare();
    match commands::run(arguments::Cli::parse()) {
        Ok(status) => status,
        // Whoever was reading, such as `head`, has had enough.
        Err(error)
            if error
                .downcast_ref::<output::Unwritable>()
                .is_some_and(|error| error.0.kind() == io::ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("{}", output::printable(&format!("{error:#}")));
            ExitCode::FAILURE
        }
    }
}
