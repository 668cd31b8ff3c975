//! `tapgate console`.

use std::process::{Command, Stdio};

use anyhow::Result;

use crate::output::print;

/// Also prints the link, for a machine whose browser does not come up.
pub fn open(link: &str) -> Result<()> {
    let (opener, arguments): (_, &[_]) = match std::env::consts::OS {
        "macos" => ("open", &[]),
        "windows" => ("cmd", &["/c", "start", ""]),
        _ => ("xdg-open", &[]),
    };
    let mut command = Command::new(opener);
    command.args(arguments).arg(link).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    match command.spawn() {
        Ok(_) => eprintln!("Opening the console. If no page appears, use this link, which works once:"),
        Err(error) => eprintln!("Cannot start {opener}: {error}. Open this link, which works once:"),
    }
    print(link)
}
