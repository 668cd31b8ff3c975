//! `pack build`: from a folder of Rust, JavaScript or Python to one component.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;
use tapgate_distribution::Download;
use tapgate_runtime::LARGEST_PACK;

use super::sdk;

const TARGET: &str = "wasm32-wasip2";
/// Where a pack's own world finds `tapgate:host`. Every build writes it afresh.
const HOST_WIT: &str = "wit/deps/tapgate-host";
const SCRIPT_OUTPUT: &str = "build/pack.wasm";

/// Builds the pack, with the compiler's messages on stderr, and gives the component's path.
pub fn run(folder: &Path) -> Result<PathBuf> {
    let folder = &std::path::absolute(folder)?;
    if folder.join("Cargo.toml").exists() {
        rust(folder)
    } else if folder.join("pack.js").exists() {
        let jco = which::which_in("jco", Some(folder.join("node_modules/.bin")), folder)
            .with_context(|| format!("jco is not installed. Run `npm install` in {}", folder.display()))?;
        // The host has no wasi:http to link.
        let arguments = ["componentize", "pack.js", "--wit", "wit", "--disable", "http", "fetch-event"];
        script(folder, Command::new(jco).args(arguments))
    } else if folder.join("pack.py").exists() {
        let environment = folder.join(if cfg!(windows) { ".venv/Scripts" } else { ".venv/bin" });
        let program = which::which_in("componentize-py", Some(environment), folder)
            .or_else(|_| which::which("componentize-py"))
            .context("componentize-py is not installed. Run `pip install componentize-py`")?;
        script(folder, Command::new(program).args(["--wit-path", "wit", "componentize", "pack"]))
    } else {
        bail!(
            "{} has no Cargo.toml, pack.js or pack.py. `tapgate pack new DIR` makes a pack.",
            folder.display()
        )
    }
}

/// The component at `path`, and where it lies. A folder is built first.
pub fn component(path: &Path) -> Result<(PathBuf, Download)> {
    let path = if path.is_dir() { run(path)? } else { path.into() };
    let pack = tapgate_distribution::read_file(&path, LARGEST_PACK as u64, &mut |_, _| ())?;
    ensure!(
        pack.wasm.starts_with(b"\0asm"),
        "{} is not WebAssembly. Give a .wasm file or a pack's folder.",
        path.display()
    );
    Ok((path, pack))
}

fn rust(folder: &Path) -> Result<PathBuf> {
    let mut rustc = Command::new("rustc");
    let library = output(rustc.args(["--print", "target-libdir", "--target", TARGET]), folder)?;
    ensure!(
        Path::new(library.trim()).exists(),
        "Rust's WebAssembly target is missing. Run `rustup target add {TARGET}`."
    );
    let mut cargo = Command::new("cargo");
    cargo.args([
        "build",
        "--release",
        "--lib",
        "--target",
        TARGET,
        "--message-format=json-render-diagnostics",
    ]);
    let messages = output(&mut cargo, folder)?;
    // The pack is built after all that it depends on.
    let artifacts = messages.lines().rev().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    let mut files =
        artifacts.flat_map(|artifact| artifact["filenames"].as_array().cloned().unwrap_or_default());
    files
        .find_map(|file| file.as_str().filter(|file| file.ends_with(".wasm")).map(PathBuf::from))
        .context(r#"The build made no component. Put crate-type = ["cdylib"] under [lib] in Cargo.toml."#)
}

fn script(folder: &Path, compiler: &mut Command) -> Result<PathBuf> {
    ensure!(folder.join("wit").is_dir(), "{} has no wit folder to declare its world in.", folder.display());
    let host_wit = folder.join(HOST_WIT);
    if host_wit.exists() {
        fs::remove_dir_all(&host_wit).with_context(|| format!("Cannot replace {}", host_wit.display()))?;
    }
    sdk::write_wit(&host_wit)?;
    let component = folder.join(SCRIPT_OUTPUT);
    fs::create_dir_all(component.with_file_name(""))?;
    output(compiler.arg("-o").arg(&component).stdout(io::stderr()), folder)?;
    Ok(component)
}

fn output(command: &mut Command, folder: &Path) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output = command.current_dir(folder).stderr(Stdio::inherit()).output();
    let output =
        output.with_context(|| format!("Building this pack needs {program}, which cannot be run"))?;
    ensure!(output.status.success(), "The build failed. The messages of {program} are above.");
    Ok(String::from_utf8(output.stdout)?)
}
