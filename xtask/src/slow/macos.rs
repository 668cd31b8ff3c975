//! Type-checks the program for macOS, which needs nothing of Apple's. No C is compiled, and nothing is linked or run.

use std::fs;

use anyhow::Result;

use crate::{command, run as run_command, target};

const TARGET: &str = "aarch64-apple-darwin";

/// Stands in for the C compiler and the archiver, whose output only a linker would read. One that takes `-?`
/// would pass for Microsoft's.
const NO_COMPILER: &str = "#!/bin/sh\nfor word; do case $word in '-?') exit 1 ;; *.o | *.a) [ -e \"$word\" ] || : >\"$word\" ;; esac; done\n";

pub fn run() -> Result<()> {
    run_command(command("rustup").args(["target", "add", TARGET]))?;
    let compiler = target().join("no-compiler");
    fs::write(&compiler, NO_COMPILER)?;
    run_command(command("chmod").arg("+x").arg(&compiler))?;
    let mut check = command("cargo");
    check.args(["clippy", "--locked", "--bin", "tapgate", "--target", TARGET, "--", "-D", "warnings"]);
    check.envs(["CC", "AR"].map(|tool| (format!("{tool}_{TARGET}"), &compiler))).env("SDKROOT", target());
    run_command(&mut check)
}
