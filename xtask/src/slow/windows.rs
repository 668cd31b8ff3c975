//! The Windows build, from Debian with mingw. It is linted and linked, not run.

use anyhow::Result;

use super::install_packages;
use crate::{command, run as run_command};

const TARGET: &str = "x86_64-pc-windows-gnu";

pub fn run() -> Result<()> {
    install_packages(&["gcc-mingw-w64-x86-64"])?;
    run_command(command("rustup").args(["target", "add", TARGET]))?;
    let selection = ["--locked", "--package", "tapgate", "--target", TARGET];
    run_command(command("cargo").arg("build").args(selection))?;
    run_command(command("cargo").arg("clippy").args(selection).args(["--", "-D", "warnings"]))
}
