//! Chores: `cargo xtask bundle` and `cargo xtask slow`.

mod bundle;
mod http_cost;
mod learning;
mod library;
mod pack_costs;
mod slow;
mod tauri;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};

const USAGE: &str = "\
cargo xtask bundle [packs | test-pack | helper]   rebuild the committed packs and the helper's jar
cargo xtask slow         run the benchmarks and the other checks that CI leaves out
cargo xtask slow tauri   only lint the Tauri example and run its app under Xvfb
cargo xtask slow http    only measure what HTTP adds to a call, with the release binary or $TAPGATE
cargo xtask slow packs   only measure what packs add to start-up and to a call, likewise
cargo xtask slow library only measure searching and a large transfer, likewise";

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["bundle"] => bundle::packs().and_then(|()| bundle::test_pack()).and_then(|()| bundle::helper()),
        ["bundle", "packs"] => bundle::packs(),
        ["bundle", "test-pack"] => bundle::test_pack(),
        ["bundle", "helper"] => bundle::helper(),
        ["slow", "http"] => http_cost::run(),
        ["slow", "tauri"] => tauri::run(),
        ["slow"] => slow::run(),
        ["slow", "packs"] => pack_costs::run(),
        ["slow", "library"] => library::run(),
        ["slow", "transfer"] => library::transfer(),
        ["slow", "learning"] => learning::run(),
        _ => bail!("usage:\n{USAGE}"),
    }
}

/// The checkout that cargo was started in, which a shared target folder may not have been built from.
fn root() -> PathBuf {
    let manifest =
        std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or_else(|| env!("CARGO_MANIFEST_DIR").into());
    let mut root = PathBuf::from(manifest);
    root.pop();
    root
}

fn target() -> PathBuf {
    root().join(std::env::var_os("CARGO_TARGET_DIR").as_ref().map_or(Path::new("target"), Path::new))
}

fn command(program: impl AsRef<std::ffi::OsStr>) -> Command {
    let mut command = Command::new(program);
    command.current_dir(root());
    command
}

fn run(command: &mut Command) -> Result<()> {
    let status = command
        .status()
        .with_context(|| format!("cannot start {:?}; is it installed?", command.get_program()))?;
    ensure!(status.success(), "{command:?} ended with {status}");
    Ok(())
}
