//! The Windows build, from Debian with mingw: linted, and run under Wine.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use serde_json::json;

use super::install_packages;
use crate::{command, run as run_command, target};

const TARGET: &str = "x86_64-pc-windows-gnu";
const SELECTION: [&str; 5] = ["--locked", "--bin", "tapgate", "--target", TARGET];

/// Rust's standard library takes its random numbers from this function, which Wine 8 lacks.
const PROCESS_PRNG: &str = "unsigned char SystemFunction036(void *, unsigned long);\n\
    __declspec(dllexport) int ProcessPrng(void *data, unsigned long long size) { return SystemFunction036(data, size); }";

pub fn run() -> Result<()> {
    build()?;
    run_command(command("cargo").arg("clippy").args(SELECTION).args(["--", "-D", "warnings"]))
}

pub fn under_wine() -> Result<()> {
    build()?;
    install_packages(&["wine", "wine64"])?;
    let wine = Wine::prepare()?;
    wine.demo()?;
    wine.moves_an_earlier_home()?;
    wine.finds_programs_without_pathext()
}

fn build() -> Result<()> {
    install_packages(&["gcc-mingw-w64-x86-64"])?;
    run_command(command("rustup").args(["target", "add", TARGET]))?;
    run_command(command("cargo").arg("build").args(SELECTION))
}

/// A Windows of its own, with tapgate in `C:\`.
struct Wine(tempfile::TempDir);

impl Wine {
    fn prepare() -> Result<Self> {
        let wine = Self(tempfile::tempdir()?);
        run_command(wine.command("wine").args(["wineboot", "--init"]))?;
        fs::copy(target().join(TARGET).join("debug/tapgate.exe"), wine.path("tapgate.exe"))?;
        let source = wine.write("prng.c", PROCESS_PRNG)?;
        let mut compiler = command("x86_64-w64-mingw32-gcc");
        run_command(compiler.arg("-shared").arg(source).arg("-o").arg(wine.path("bcryptprimitives.dll")))?;
        Ok(wine)
    }

    fn demo(&self) -> Result<()> {
        self.tapgate(&["demo", "--output", r"C:\demo.jpg"])?;
        ensure!(fs::read(self.path("demo.jpg"))?.starts_with(b"\xff\xd8"), "the demo saved no picture");
        Ok(())
    }

    /// Laid out as Claude Desktop's package leaves it.
    fn moves_an_earlier_home(&self) -> Result<()> {
        let user = self.user()?;
        let earlier = format!(r"C:\{user}\AppData\Local\tapgate").replace('/', r"\");
        for arguments in [&["writes", "off", "--virtual"][..], &["stop", "--virtual"]] {
            run_command(
                self.command("wine").arg(r"C:\tapgate.exe").args(arguments).env("TAPGATE_HOME", &earlier),
            )?;
        }
        self.write(
            &format!("{user}/AppData/Local/Packages/Claude_pzs8sxrjxfjjc/LocalCache/Local/tapgate/apart"),
            "",
        )?;
        let status: serde_json::Value =
            serde_json::from_str(&self.tapgate(&["status", "--json", "--virtual"])?)?;
        let has_moved = status["home"].as_str().is_some_and(|home| home.ends_with(r"\.tapgate\virtual"));
        let is_whole = status["writes"] == false && self.path(&format!("{user}/.tapgate/apart")).exists();
        ensure!(has_moved && is_whole, "the home did not move whole: {status}");
        self.tapgate(&["stop", "--virtual"]).map(drop)
    }

    /// Beside `npx.cmd`, npm installs a script for other shells, which Windows cannot run.
    fn finds_programs_without_pathext(&self) -> Result<()> {
        self.write("tools/npx", "#!/usr/bin/env bash\n")?;
        self.write("tools/npx.cmd", "@echo started> C:\\started\r\n")?;
        let servers = json!({"mcpServers": {"other": {"command": "npx"}}});
        self.write(&format!("{}/.tapgate/virtual/mcp.json", self.user()?), &servers.to_string())?;
        self.write("tools/adb.exe", "")?;
        let script = "@set PATHEXT=\r\n@set PATH=C:\\tools\r\n\
            @C:\\tapgate.exe server list --virtual\r\n@C:\\tapgate.exe setup cursor\r\n@C:\\tapgate.exe stop --virtual\r\n";
        self.write("client.cmd", script)?;
        run_command(self.command("wine").args(["cmd", "/c", r"C:\client.cmd"]))?;
        ensure!(self.path("started").exists(), "npx.cmd was not started");
        let config = fs::read_to_string(self.path(&format!("{}/.tapgate/config.toml", self.user()?)))?;
        ensure!(config.contains("adb.exe"), "adb was not found: {config}");
        Ok(())
    }

    fn tapgate(&self, arguments: &[&str]) -> Result<String> {
        let printed = self.path("printed");
        // Not a pipe, which Wine's own services would hold open.
        run_command(
            self.command("wine").arg(r"C:\tapgate.exe").args(arguments).stdout(fs::File::create(&printed)?),
        )?;
        Ok(fs::read_to_string(printed)?)
    }

    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(std::env::vars_os().filter(|(name, _)| name == "PATH"));
        command.env("HOME", self.0.path()).env("WINEPREFIX", self.0.path()).env("WINEDEBUG", "-all");
        command.current_dir(&self.0);
        command
    }

    /// The user's folder, below `C:\`.
    fn user(&self) -> Result<String> {
        let users =
            fs::read_dir(self.path("users"))?.flatten().map(|user| user.file_name().display().to_string());
        Ok(format!("users/{}", users.filter(|name| name != "Public").collect::<String>()))
    }

    fn path(&self, file: &str) -> PathBuf {
        self.0.path().join("drive_c").join(file)
    }

    fn write(&self, file: &str, text: &str) -> Result<PathBuf> {
        let path = self.path(file);
        fs::create_dir_all(path.parent().unwrap_or(Path::new("")))?;
        fs::write(&path, text)?;
        Ok(path)
    }
}

impl Drop for Wine {
    /// Ends the processes of this prefix, and no other's. It fails when there are none.
    fn drop(&mut self) {
        let _ = self.command("wineserver").arg("--kill").status();
    }
}
