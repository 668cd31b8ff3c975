//! What packs cost: start-up with a hundred of them, and a call that does nothing.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::PathBuf;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use crate::http_cost::median;
use crate::{command, root, target};

#[path = "../../tests/packs/patching.rs"]
mod patching;

const PACKS: usize = 100;
const STARTS: usize = 31;
const CALLS: usize = 5000;
const SLOWEST_CALL: Duration = Duration::from_micros(300);

const TOOL: &str = r#""description": "Does nothing, so that all of its time is the host's.",
    "input_schema": {"type": "object", "properties": {"do": {"type": "string", "description": "A script"}}}"#;

pub fn run() -> Result<()> {
    let (empty, full) = (Home::new()?, Home::new()?);
    let puppet = fs::read(root().join("tests/packs/puppet.wasm"))?;
    for number in 0..PACKS {
        full.serve(&format!("pack{number}"), &puppet)?;
    }
    // In turns, so that a busy moment costs both alike.
    let starts = (0..STARTS).map(|_| Ok((empty.time_start()?, full.time_start()?)));
    let (mut without, mut with): (Vec<_>, Vec<_>) = starts.collect::<Result<_>>()?;
    let (without, with, call) = (median(&mut without), median(&mut with), full.time_call()?);
    println!("Start-up to tools/list: {without:.1?} with no packs, {with:.1?} with {PACKS}.");
    println!("A pack's tool that does nothing, over stdio: {call:.0?}.");
    ensure!(with <= 2 * without, "start-up with {PACKS} packs takes over twice as long as with none");
    ensure!(call <= SLOWEST_CALL, "a call takes over {SLOWEST_CALL:?}");
    Ok(())
}

struct Home {
    folder: TempDir,
    /// Stands for the adb server, which nothing here needs.
    adb: TcpListener,
}

impl Home {
    fn new() -> Result<Self> {
        let home = Self { folder: tempfile::tempdir()?, adb: TcpListener::bind("127.0.0.1:0")? };
        home.succeeds(&["permissions"])?;
        Ok(home)
    }

    /// A pack with two tools, as `pack new` makes one.
    fn serve(&self, name: &str, puppet: &[u8]) -> Result<()> {
        let manifest = format!(
            r#"{{"name": "{name}", "version": "1.0.0", "description": "A benchmark.",
                "tools": [{{"name": "idle", {TOOL}}}, {{"name": "rest", {TOOL}}}]}}"#
        );
        let file = self.folder.path().join("download.wasm");
        fs::write(
            &file,
            patching::with_manifest(puppet, &manifest).context("the manifest does not fit the puppet")?,
        )?;
        self.succeeds(&["pack", "install", &file.to_string_lossy()])?;
        self.succeeds(&["pack", "approve", name, "--yes"])
    }

    /// With no host running.
    fn time_start(&self) -> Result<Duration> {
        self.succeeds(&["stop"])?;
        let began = Instant::now();
        let mut client = Client::start(self)?;
        let took = client.request("tools/list", "{}")? - began;
        drop(client);
        self.succeeds(&["stop"])?;
        Ok(took)
    }

    fn time_call(&self) -> Result<Duration> {
        let mut client = Client::start(self)?;
        let times = (0..CALLS).map(|_| {
            let began = Instant::now();
            Ok(client.request("tools/call", r#"{"name": "pack0_idle", "arguments": {}}"#)? - began)
        });
        Ok(median(&mut times.collect::<Result<Vec<_>>>()?))
    }

    fn succeeds(&self, arguments: &[&str]) -> Result<()> {
        let output = self.tapgate()?.args(arguments).output()?;
        ensure!(output.status.success(), "{arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
        Ok(())
    }

    fn tapgate(&self) -> Result<Command> {
        let mut tapgate =
            command(std::env::var_os("TAPGATE").map_or(target().join("release/tapgate"), PathBuf::from));
        tapgate
            .env("TAPGATE_HOME", self.folder.path())
            .env("ADB_SERVER_SOCKET", format!("tcp:{}", self.adb.local_addr()?));
        Ok(tapgate)
    }
}

impl Drop for Home {
    fn drop(&mut self) {
        if let Err(error) = self.succeeds(&["stop"]) {
            eprintln!("{error}");
        }
    }
}

struct Client {
    shim: Child,
    answers: BufReader<ChildStdout>,
    last_id: u64,
}

impl Client {
    fn start(home: &Home) -> Result<Self> {
        let mut shim = home.tapgate()?.arg("stdio").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let answers = BufReader::new(shim.stdout.take().context("no stdout")?);
        let mut client = Self { shim, answers, last_id: 0 };
        let hello = r#"{"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}}"#;
        client.request("initialize", hello)?;
        client.send(r#""method": "notifications/initialized""#)?;
        Ok(client)
    }

    /// When the answer had arrived, which must be a success.
    fn request(&mut self, method: &str, parameters: &str) -> Result<Instant> {
        self.last_id += 1;
        self.send(&format!(r#""id": {}, "method": "{method}", "params": {parameters}"#, self.last_id))?;
        let mut line = String::new();
        self.answers.read_line(&mut line)?;
        let arrived = Instant::now();
        ensure!(
            line.contains(r#""result":"#) && !line.contains(r#""isError":true"#),
            "{method} failed: {line}"
        );
        Ok(arrived)
    }

    fn send(&mut self, members: &str) -> Result<()> {
        let line = format!("{{\"jsonrpc\": \"2.0\", {members}}}\n");
        Ok(self.shim.stdin.as_mut().context("no stdin")?.write_all(line.as_bytes())?)
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        // Waiting closes its stdin, at which it leaves.
        let _ = self.shim.wait();
    }
}
