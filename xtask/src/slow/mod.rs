//! The checks that take too long for CI, or that need a quiet machine.

mod android;
mod console;
mod everywhere;
mod harness;
mod http;
mod learning;
mod library;
mod macos;
mod maestro;
mod ocr;
mod packs;
mod peers;
mod soak;
mod tauri;
mod windows;

use anyhow::{Context, Result, bail, ensure};

use crate::{command, run as run_command};

/// The first argument of the copies of this program that a part starts.
pub const CHILD: &str = "slow-child";

type Part = (&'static str, fn() -> Result<()>, &'static str);

const PARTS: &[Part] = &[
    ("http", http::run, "what HTTP adds to a call"),
    ("packs", packs::run, "what packs add to start-up and to a call"),
    ("library", library::run, "searching 20,000 items, and a large transfer"),
    ("learning", learning::run, "what learning adds to an action"),
    ("console", console::run, "how closely the console's picture follows a phone"),
    ("ocr", ocr::run, "reading text from pictures, beside RapidOCR"),
    ("everywhere", everywhere::run, "every tool and command, on usual inputs and on ten times those"),
    ("soak", soak::run, "16 phones and 64 clients, for ten minutes or $SOAK_SECONDS"),
    ("peers", peers::run, "side by side with other servers"),
    ("maestro", maestro::run, "flows under tapgate and under Maestro's engine: verdicts, touches and time"),
    ("maestro-record", maestro::record, "only write anew what Maestro's engine does with tests/flows"),
    ("android", android::tasks, "tasks in the test phone's apps, at API 24, 29 and 37"),
    ("layouts", android::layouts, "2,000 seeded layouts, with Android as the judge of each touch"),
    ("dex", android::dex, "what the helper's dex file refers to, at every API level from 24 to 37"),
    ("fuzz", crate::fuzz::run, "fuzz the parsers"),
    ("install", crate::dist::check, "install in each way, outside the checkout, and run the demo"),
    ("windows", windows::run, "cross-build and lint for Windows"),
    (
        "wine",
        windows::under_wine,
        "run the Windows build under Wine: the demo, the home's move, and finding programs",
    ),
    ("macos", macos::run, "type-check and lint for macOS"),
    ("tauri", tauri::run, "lint the Tauri example, and run its app under Xvfb"),
];

/// Runs the named parts, or all. One that fails does not stop the rest.
pub fn run(names: &[&str]) -> Result<()> {
    let find = |name: &&str| {
        let part = PARTS.iter().find(|part| part.0 == *name);
        part.with_context(|| format!("there is no part called {name}. The parts are:\n{}", usage()))
    };
    let chosen: Vec<&Part> = if names.is_empty() {
        PARTS.iter().collect()
    } else {
        names.iter().map(find).collect::<Result<_>>()?
    };
    list_misses(chosen.into_iter().map(|&(name, run, about)| {
        println!("\n== {name}: {about}");
        (name, run().inspect_err(|error| println!("Missed: {error:#}")))
    }))
}

pub fn run_child(name: &str) -> Result<()> {
    match name {
        "transfer" => library::transfer(),
        "console" => console::inside_rig(),
        "soak" => soak::inside_rig(),
        "upstream" => everywhere::serve_upstream(),
        _ => bail!("{name} is not something that `cargo xtask slow` starts"),
    }
}

pub fn usage() -> String {
    let lines: Vec<_> = PARTS.iter().map(|(name, _, about)| format!("  {name:16}{about}")).collect();
    lines.join("\n")
}

/// One error that names every outcome that failed.
fn list_misses<'a>(outcomes: impl IntoIterator<Item = (&'a str, Result<()>)>) -> Result<()> {
    let misses = outcomes.into_iter().filter_map(|(name, outcome)| {
        Some(format!("\n- {name}: {:#}", outcome.err()?).replace('\n', "\n  "))
    });
    let misses: Vec<String> = misses.collect();
    ensure!(misses.is_empty(), "{} missed:{}", misses.len(), misses.concat());
    Ok(())
}

/// By their names in Debian.
fn install_packages(packages: &[&str]) -> Result<()> {
    if command("dpkg").arg("--status").args(packages).output().is_ok_and(|query| query.status.success()) {
        return Ok(());
    }
    run_command(command("apt-get").args(["update", "-qq"]))?;
    let mut install = command("apt-get");
    install.args(["install", "-qq", "--no-install-recommends"]).args(packages);
    run_command(install.env("DEBIAN_FRONTEND", "noninteractive"))
}
