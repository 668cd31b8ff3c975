//! The checks against Android's own code that CI leaves out. See `docs/test-phone.md`.

use std::path::PathBuf;

use anyhow::Result;

use super::harness::{program, rig};
use super::list_misses;
use crate::{command, root, run, target};

pub fn tasks() -> Result<()> {
    let Some(python) = python()? else { return Ok(()) };
    let program = program()?;
    list_misses([("API 24", "24"), ("API 29", "29"), ("API 37", "37")].map(|(name, api)| {
        println!("\n{name}:");
        let mut phone = command(root().join("tests/android-phone"));
        phone.args(["--api", api, "--"]).arg(&python).args(["-B", "tests/clients/android_tasks.py"]);
        (name, run(phone.arg(program)))
    }))
}

pub fn layouts() -> Result<()> {
    let Some(python) = python()? else { return Ok(()) };
    let mut phone = command(root().join("tests/android-phone"));
    phone.arg("--").arg(python).args(["-B", "tests/clients/android_layouts.py"]);
    run(phone.arg(program()?).args(["--layouts", "2000"]))
}

pub fn dex() -> Result<()> {
    run(&mut command(root().join("tests/helper-dex")))
}

/// One that has the official client, or `None` when there is no rig to run the phone in.
fn python() -> Result<Option<PathBuf>> {
    if rig::shared("rig/rig").is_none() {
        return Ok(None);
    }
    let clients = target().join("tmp/clients");
    run(command(root().join("tests/clients/install")).arg(&clients))?;
    Ok(Some(clients.join("venv/bin/python")))
}
