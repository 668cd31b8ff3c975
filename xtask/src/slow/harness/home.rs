//! A temporary home, and the host that runs in it.

use std::fs;
use std::io::{self, BufRead, BufReader};
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::OnceLock;

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use tempfile::TempDir;

use super::wire::Endpoint;
use super::{Client, Protocol, rig};
use crate::{command, run, target};

/// Leaves the developer's keychain and desktop alone.
const QUIET: &str = "keychain = false\ndesktop_notifications = false\n";

/// Has writes on. Dropping it stops its host and removes it.
pub struct Home {
    program: &'static Path,
    folder: TempDir,
    /// The only adb server that its commands reach. With none, they are `--virtual`.
    adb: Option<SocketAddr>,
    foreground_host: Option<Child>,
}

/// A host's process, as Linux shows it.
pub struct Host(PathBuf);

/// `$TAPGATE`, or else the release binary, which is built first.
pub fn program() -> Result<&'static Path> {
    static PROGRAM: OnceLock<PathBuf> = OnceLock::new();
    if let Some(program) = PROGRAM.get() {
        return Ok(program);
    }
    let program = match std::env::var_os("TAPGATE") {
        Some(named) => std::path::absolute(named)?,
        None => {
            run(command("cargo").args(["build", "--locked", "--release", "--package", "tapgate"]))?;
            target().join("release/tapgate")
        }
    };
    Ok(PROGRAM.get_or_init(|| program))
}

/// What a command that must succeed printed.
pub fn stdout_of(command: &mut Command) -> Result<String> {
    let output = command.output().with_context(|| format!("cannot start {:?}", command.get_program()))?;
    let [stdout, stderr] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    ensure!(
        output.status.success(),
        "{:?} failed: {stderr}{stdout}",
        command.get_args().take(3).collect::<Vec<_>>()
    );
    Ok(stdout.into())
}

impl Home {
    pub fn on_virtual_phone() -> Result<Self> {
        Self::new(&std::env::temp_dir(), None)
    }

    pub fn on_server(adb: SocketAddr) -> Result<Self> {
        Self::new(&std::env::temp_dir(), Some(adb))
    }

    pub fn on_rig() -> Result<Self> {
        // Outside the rig, where `scratch` fails, this address would be the developer's own server.
        Self::new(&rig::scratch()?, Some(([127, 0, 0, 1], 5037).into()))
    }

    pub fn path(&self) -> PathBuf {
        if self.adb.is_some() { self.folder.path().into() } else { self.folder.path().join("virtual") }
    }

    /// Where the relative paths of tools and commands start.
    pub fn exports(&self) -> PathBuf {
        self.path().join("exports")
    }

    pub fn configure(&self, toml: &str) -> Result<()> {
        Ok(fs::write(self.path().join("config.toml"), format!("{QUIET}{toml}"))?)
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut tapgate = Command::new(self.program);
        tapgate
            .current_dir(self.exports())
            .env("TAPGATE_HOME", self.folder.path())
            .env_remove("ANDROID_SERIAL");
        match self.adb {
            Some(address) => tapgate.env("ADB_SERVER_SOCKET", format!("tcp:{address}")),
            None => tapgate.arg("--virtual"),
        };
        tapgate.args(arguments);
        tapgate
    }

    pub fn run(&self, arguments: &[&str]) -> Result<String> {
        stdout_of(&mut self.command(arguments))
    }

    pub fn json(&self, listing: &str) -> Result<Value> {
        Ok(serde_json::from_str(&self.run(&[listing, "--json"])?)?)
    }

    /// Through a shim that has these flags.
    pub fn client(&self, flags: &[&str]) -> Result<Client> {
        Client::over_stdio(self.command(&["stdio"]).args(flags), Protocol::WithSessions)
    }

    /// Replaces the host with one that serves HTTP.
    pub fn serve_http(&mut self) -> Result<Endpoint> {
        self.run(&["stop"])?;
        let host = self.command(&["serve", "--port", "0"]).stderr(Stdio::piped()).spawn()?;
        let mut said = BufReader::new(self.foreground_host.insert(host).stderr.take().context("no stderr")?);
        let mut lines = (&mut said).lines().map_while(Result::ok);
        let address = lines.find_map(|line| Some(line.split_once("http://")?.1.split_once("/mcp")?.0.into()));
        let address = address.context("the host gave no URL")?;
        // A full pipe would stall it.
        std::thread::spawn(move || io::copy(&mut said, &mut io::sink()));
        Ok(Endpoint { address, token: self.run(&["token", "create", "bench"])?.trim().into() })
    }

    pub fn host(&self) -> Result<Host> {
        Ok(Host(format!("/proc/{}", self.json("status")?["pid"]).into()))
    }

    fn new(parent: &Path, adb: Option<SocketAddr>) -> Result<Self> {
        let home = Self { program: program()?, folder: TempDir::new_in(parent)?, adb, foreground_host: None };
        fs::create_dir_all(home.exports())?;
        home.configure("")?;
        home.run(&["writes", "on"])?;
        Ok(home)
    }
}

impl Drop for Home {
    fn drop(&mut self) {
        if let Err(error) = self.run(&["stop"]) {
            eprintln!("The host was not stopped: {error:#}");
        }
        if let Some(host) = &mut self.foreground_host {
            // It has most likely ended already.
            let _ = host.kill().and_then(|()| host.wait());
        }
    }
}

impl Host {
    pub fn kilobytes(&self) -> Result<u64> {
        self.status("VmRSS:")
    }

    pub fn peak_kilobytes(&self) -> Result<u64> {
        self.status("VmHWM:")
    }

    pub fn descriptors(&self) -> Result<usize> {
        Ok(fs::read_dir(self.0.join("fd")).context("the host has ended")?.count())
    }

    fn status(&self, label: &str) -> Result<u64> {
        let status = fs::read_to_string(self.0.join("status")).context("the host has ended")?;
        let word = status.split_once(label).and_then(|(_, rest)| rest.split_whitespace().next());
        Ok(word.with_context(|| format!("the host's status has no {label}"))?.parse()?)
    }
}
