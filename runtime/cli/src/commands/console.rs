//! `tapgate console`.

use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use tapgate_console::LINK_LIFE;

use crate::host::Host;
use crate::output::print;

/// Also prints the link, for a machine whose browser does not come up.
pub fn open(host: &Host, link: &str) -> Result<()> {
    match start_browser(host, link) {
        Ok(()) => eprintln!("Opening the console. If no page appears, use this link, which works once:"),
        Err(error) => eprintln!("{error:#}. Open this link, which works once:"),
    }
    print(link)
}

fn start_browser(host: &Host, link: &str) -> Result<()> {
    let page = page_leading_to(host, link).context("Cannot write the page that opens the console")?;
    let (opener, arguments): (_, &[_]) = match std::env::consts::OS {
        "macos" => ("open", &[]),
        // Not `start`, whose shell would read an `&` or a `%` in the path.
        "windows" => ("rundll32", &["url.dll,FileProtocolHandler"]),
        _ => ("xdg-open", &[]),
    };
    let mut command = Command::new(opener);
    command.args(arguments).arg(page).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    command.spawn().map(drop).with_context(|| format!("Cannot start {opener}"))
}

/// Every user of a machine can read a program's arguments, so the link travels in a file of the owner's.
fn page_leading_to(host: &Host, link: &str) -> Result<PathBuf> {
    let folder = host.home.folder("links")?;
    for old in folder.read_dir()?.flatten() {
        let age =
            old.metadata().and_then(|old| old.modified()).map(|time| time.elapsed().unwrap_or_default());
        if age.is_ok_and(|age| age > LINK_LIFE) {
            // Its link has expired, so one that stays does no harm.
            let _ = std::fs::remove_file(old.path());
        }
    }
    let mut page = tempfile::Builder::new().prefix("console-").suffix(".html").tempfile_in(folder)?;
    let link = quick_xml::escape::escape(link);
    write!(
        page,
        r#"<!doctype html><meta http-equiv="refresh" content="0;url={link}"><a href="{link}">tapgate</a>"#
    )?;
    Ok(page.keep()?.1)
}
