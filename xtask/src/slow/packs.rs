//! What packs cost: start-up with a hundred of them, and a call that does nothing.

use std::fs;
use std::net::TcpListener;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::json;

use super::harness::{Home, median};
use crate::root;

#[path = "../../../tests/packs/patching.rs"]
mod patching;

const PACKS: usize = 100;
const STARTS: usize = 31;
const CALLS: usize = 5000;
const SLOWEST_CALL: Duration = Duration::from_micros(300);

const TOOL: &str = r#""description": "Does nothing, so that all of its time is the host's.",
    "input_schema": {"type": "object", "properties": {"do": {"type": "string", "description": "A script"}}}"#;

pub fn run() -> Result<()> {
    // Stands for the adb server, which nothing here needs.
    let adb = TcpListener::bind("127.0.0.1:0")?;
    let (empty, full) = (Home::on_server(adb.local_addr()?)?, Home::on_server(adb.local_addr()?)?);
    for number in 0..PACKS {
        let name = format!("pack{number}");
        fs::write(full.exports().join("download.wasm"), idle_pack(&name, "1.0.0")?)?;
        full.run(&["pack", "install", "download.wasm"])?;
        full.run(&["pack", "approve", &name, "--yes"])?;
    }
    // In turns, so that a busy moment costs both alike.
    let starts = (0..STARTS).map(|_| Ok((time_start(&empty)?, time_start(&full)?)));
    let (without, with): (Vec<_>, Vec<_>) = starts.collect::<Result<_>>()?;
    let mut client = full.client(&[])?;
    let calls = (0..CALLS).map(|_| client.time("pack0_idle", &json!({}))).collect::<Result<Vec<_>>>()?;
    let (without, with, call) = (median(&without), median(&with), median(&calls));
    println!("Start-up to tools/list: {without:.1?} with no packs, {with:.1?} with {PACKS}.");
    println!("A pack's tool that does nothing, over stdio: {call:.0?}.");
    ensure!(with <= 2 * without, "start-up with {PACKS} packs takes over twice as long as with none");
    ensure!(call <= SLOWEST_CALL, "a call takes over {SLOWEST_CALL:?}");
    Ok(())
}

/// A pack with two tools, as `pack new` makes one.
pub fn idle_pack(name: &str, version: &str) -> Result<Vec<u8>> {
    let manifest = format!(
        r#"{{"name": "{name}", "version": "{version}", "description": "A benchmark.",
            "tools": [{{"name": "idle", {TOOL}}}, {{"name": "rest", {TOOL}}}]}}"#
    );
    let puppet = fs::read(root().join("tests/packs/puppet.wasm"))?;
    patching::with_manifest(&puppet, &manifest).context("the manifest does not fit the puppet")
}

/// With no host running.
fn time_start(home: &Home) -> Result<Duration> {
    home.run(&["stop"])?;
    let began = Instant::now();
    let took = home.client(&[])?.request("tools/list", json!({}))?.arrived - began;
    home.run(&["stop"])?;
    Ok(took)
}
