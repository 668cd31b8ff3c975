//! Each way of installing, tried in an empty folder.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};

use super::{archive_stem, stdout};
use crate::{root, run, target};

pub fn of_archive(archive: &Path) -> Result<()> {
    let folder = tempfile::tempdir()?;
    // Windows's own tar reads a zip.
    run(Command::new("tar").arg("-xf").arg(archive).current_dir(&folder))?;
    demo("the archive", &mut Command::new(folder.path().join(archive_stem()).join("tapgate")))
}

pub fn of_wheel(wheel: &Path) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let (python, scripts) = if cfg!(windows) { ("python", "Scripts") } else { ("python3", "bin") };
    let environment = folder.path().join("venv");
    let scripts = environment.join(scripts);
    run(Command::new(python).args(["-m", "venv"]).arg(&environment))?;
    run(Command::new(scripts.join("python")).args(["-m", "pip", "install", "--quiet", "uv"]).arg(wheel))?;
    demo("the wheel, from pip", &mut Command::new(scripts.join("tapgate")))?;

    let mut uvx = Command::new(scripts.join("uvx"));
    uvx.env("UV_CACHE_DIR", folder.path().join("cache")).env("UV_PYTHON", scripts.join("python"));
    demo("the wheel, through uvx", uvx.args(["--offline", "--from"]).arg(wheel).arg("tapgate"))
}

/// Of what is committed.
pub fn of_cargo_install() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let url = format!("file:///{}", root().to_string_lossy().replace('\\', "/").trim_start_matches('/'));
    let mut cargo = Command::new("cargo");
    cargo.args(["install", "--locked", "--git", &url, "tapgate", "--root"]).arg(folder.path());
    // The other slow parts have built the dependencies already.
    run(cargo.arg("--target-dir").arg(target()).current_dir(&folder))?;
    demo("cargo install", &mut Command::new(folder.path().join("bin/tapgate")))
}

fn demo(way: &str, tapgate: &mut Command) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let printed = stdout(tapgate.arg("demo").current_dir(&folder))?;
    let picture = std::fs::read(folder.path().join("tapgate-demo.jpg")).unwrap_or_default();
    ensure!(picture.starts_with(b"\xff\xd8"), "with {way}, the demo saved no picture:\n{printed}");
    println!("The demo ran with {way}.");
    Ok(())
}
