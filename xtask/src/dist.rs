//! `cargo xtask dist`: an archive and a wheel for this system, in `target/dist`.

mod archive;
mod notices;
mod trial;
mod wheel;

use std::env::consts::{ARCH, EXE_SUFFIX, OS};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use self::archive::Member;
use crate::{command, root, target};

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Unless it is told one, the C compiler builds for the builder's own macOS.
const OLDEST_MACOS: &str = "11.0";

/// Each shell, and the name under which it looks for completions.
const COMPLETIONS: [(&str, &str); 5] = [
    ("bash", "tapgate.bash"),
    ("elvish", "tapgate.elv"),
    ("fish", "tapgate.fish"),
    ("powershell", "_tapgate.ps1"),
    ("zsh", "_tapgate"),
];

pub fn run() -> Result<()> {
    let Built { archive, wheel } = build()?;
    println!("{}\n{}", archive.display(), wheel.display());
    Ok(())
}

/// Installs tapgate in each way, outside the checkout, and runs the demo.
pub fn check() -> Result<()> {
    let Built { archive, wheel } = build()?;
    trial::of_archive(&archive)?;
    trial::of_wheel(&wheel)?;
    trial::of_cargo_install()
}

struct Built {
    archive: PathBuf,
    wheel: PathBuf,
}

fn build() -> Result<Built> {
    let path = program()?;
    let folder = target().join("dist");
    fs::create_dir_all(&folder)?;
    let program = Member { is_program: true, ..read(&path)? }.named(format!("tapgate{EXE_SUFFIX}"));
    let readme = read(&root().join("README.md"))?;
    let licences = [
        read(&root().join("LICENSE-APACHE"))?,
        read(&root().join("LICENSE-MIT"))?,
        Member::new("LICENSE-THIRD-PARTY", notices::gather()?),
    ];
    let man_page = Member::new("man/man1/tapgate.1", stdout(command(&path).args(["manual", "man"]))?);
    let wheel = wheel::write(&folder, &program, &man_page, &readme, &licences)?;

    let mut members = vec![program, readme, man_page];
    members.extend(licences);
    for (shell, file) in COMPLETIONS {
        // In a home with no host, so that the builder's own packs are left out.
        let home = tempfile::tempdir()?;
        let script = stdout(command(&path).args(["completions", shell]).env("TAPGATE_HOME", home.path()))?;
        members.push(Member::new(format!("completions/{file}"), script));
    }
    let members = Vec::from_iter(members.iter().map(|member| member.inside(&archive_stem())));
    let archive = folder.join(archive_stem() + if cfg!(windows) { ".zip" } else { ".tar.gz" });
    let write = if cfg!(windows) { archive::write_zip } else { archive::write_tar };
    // A host makes way for a newer file of the same version, so the time is that of the build.
    write(&archive, &members, path.metadata()?.modified()?)?;
    Ok(Built { archive, wheel })
}

fn archive_stem() -> String {
    format!("tapgate-{VERSION}-{ARCH}-{OS}")
}

fn program() -> Result<PathBuf> {
    if let Some(path) = std::env::var_os("TAPGATE") {
        return Ok(std::path::absolute(path)?);
    }
    let mut cargo = command("cargo");
    cargo.args(["build", "--locked", "--profile", "dist", "--package", "tapgate"]);
    crate::run(cargo.envs(cfg!(target_os = "macos").then_some(("MACOSX_DEPLOYMENT_TARGET", OLDEST_MACOS))))?;
    Ok(target().join(format!("dist/tapgate{EXE_SUFFIX}")))
}

fn read(path: &Path) -> Result<Member> {
    let content = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    Ok(Member::new(path.file_name().unwrap_or_default().to_string_lossy(), content))
}

fn stdout(command: &mut Command) -> Result<String> {
    let output = command.stderr(Stdio::inherit()).output();
    let output = output.with_context(|| format!("cannot start {:?}", command.get_program()))?;
    ensure!(output.status.success(), "{command:?} ended with {}", output.status);
    Ok(String::from_utf8(output.stdout)?)
}
