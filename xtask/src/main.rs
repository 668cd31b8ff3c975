//! Chores: `cargo xtask bundle`, `cargo xtask dist`, `cargo xtask fit` and `cargo xtask slow`.

mod bundle;
mod dist;
mod fit;
mod fuzz;
mod slow;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};

const USAGE: &str = "\
cargo xtask bundle [packs | test-pack | helper]   rebuild the committed packs and the helper's jar
cargo xtask dist                                  make an archive and a wheel in target/dist
cargo xtask fit [SET...]                          fit the weights that recognise screens, and score them
cargo xtask slow [PART...]                        run the benchmarks and the other checks that CI leaves out,
                                                  on the release binary or $TAPGATE";

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["bundle"] => bundle::packs().and_then(|()| bundle::test_pack()).and_then(|()| bundle::helper()),
        ["bundle", "packs"] => bundle::packs(),
        ["bundle", "test-pack"] => bundle::test_pack(),
        ["bundle", "helper"] => bundle::helper(),
        ["dist"] => dist::run(),
        ["fit", ref sets @ ..] => fit::run(sets),
        ["slow", ref parts @ ..] => slow::run(parts),
        [slow::CHILD, name] => slow::run_child(name),
        _ => bail!("usage:\n{USAGE}\n{}", slow::usage()),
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
