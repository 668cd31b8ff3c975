//! `tapgate console`.

use std::process::{Command, Stdio};

use anyhow::Result;

use crate::host::{Host, Request};
use crate::output::print;

/// A link that works once, to a page such as `library/i12`, or to the first.
pub fn link(host: &Host, page: Option<&str>) -> Result<String> {
    let link: String = host.ask(Request::Console)?;
    Ok(page.iter().fold(link, |link, page| format!("{link}/{page}")))
}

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
