//! The library's benchmarks: a large transfer against adb's own, and searching while other calls run.
//! `TAPGATE` names the binary, by default the release build.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};

use crate::{command, root, run as run_command, target};

const TRANSFER_BYTES: u64 = 200_000_000;
const TRANSFERS: usize = 5;
const MOST_TIMES_ADB: f64 = 1.2;
const MOST_EXTRA_KILOBYTES: u64 = 50_000;

const IMPORTS: usize = 20;
const FILES_PER_IMPORT: usize = 1000;
const SEARCHES: usize = 50;
/// For a search, and for any other call while searches run.
const SLOWEST: Duration = Duration::from_millis(20);
const QUERIES: [&str; 8] =
    ["", "settings", "s", "word1", "word7 word9", "设置", "word4999 settings", "absent"];

pub fn run() -> Result<()> {
    search()?;
    let rig = root().join("../shared/rig/rig");
    if !rig.exists() {
        println!("The transfer benchmark was left out: ../shared is not there.");
        return Ok(());
    }
    run_command(command(rig).arg("--").arg(std::env::current_exe()?).args(["slow", "transfer"]))
}

/// The part that runs inside the rig.
pub fn transfer() -> Result<()> {
    let home = Home::new(std::env::var_os("RIG").context("this runs only inside the rig")?.into(), false)?;
    let source = home.0.join("exports/large.bin");
    std::io::copy(
        &mut fs::File::open("/dev/urandom")?.take(TRANSFER_BYTES),
        &mut fs::File::create(&source)?,
    )?;
    fs::write(home.0.join("exports/small.bin"), "small")?;
    home.run(&["writes", "on"])?;
    home.run(&["permit", "push_file", "allow"])?;
    let mut client = home.client()?;
    client.call("push_file", r#"{"path": "small.bin"}"#)?;
    let status = home.run(&["status", "--json"])?;
    let process = format!("/proc/{}/status", number_after(&status, "\"pid\":")?);
    let before = number_after(&fs::read_to_string(&process)?, "VmRSS:")?;

    let (mut by_adb, mut pushes) = (Vec::new(), Vec::new());
    let adb = |arguments: &[&str]| {
        run_command(command("adb").args(arguments).stdout(Stdio::null()).stderr(Stdio::null()))
    };
    let clear = || adb(&["shell", "rm", "/sdcard/Download/large.bin"]);
    for round in 1..=TRANSFERS {
        let began = Instant::now();
        adb(&["push", &source.to_string_lossy(), "/sdcard/Download/large.bin"])?;
        by_adb.push(began.elapsed());
        clear()?;
        pushes.push(client.call("push_file", r#"{"path": "large.bin"}"#)?);
        if round < TRANSFERS {
            clear()?;
        }
    }
    let pull = client.call("pull_file", r#"{"path": "Download/large.bin"}"#)?;
    let extra = number_after(&fs::read_to_string(&process)?, "VmHWM:")?.saturating_sub(before);
    let (by_adb, push) = (percentile(by_adb, 50), percentile(pushes, 50));
    let times = push.div_duration_f64(by_adb);
    println!("200 MB: push_file {push:.0?}, adb push {by_adb:.0?} ({times:.2}x), pull_file {pull:.0?}");
    println!("{extra} KB of extra memory, {} reports of progress", client.reports);
    ensure!(
        times <= MOST_TIMES_ADB && extra < MOST_EXTRA_KILOBYTES && client.reports > 0,
        "a transfer missed its bar"
    );
    Ok(())
}

fn search() -> Result<()> {
    let home = Home::new(std::env::temp_dir(), true)?;
    let folder = home.0.join("exports");
    for import in 0..IMPORTS {
        for file in 0..FILES_PER_IMPORT {
            fs::write(
                folder.join(format!("screen-{file}.txt")),
                screen_text(import * FILES_PER_IMPORT + file),
            )?;
        }
        home.run(&["library", "import", &folder.to_string_lossy()])?;
    }
    print!("{}", home.run(&["library", "usage"])?);
    let (mut searcher, mut other) = (home.client()?, home.client()?);
    searcher.call("search_library", "{}")?;
    other.call("screen", "{}")?;
    let alone = (0..SEARCHES).map(|_| other.call("screen", "{}")).collect::<Result<_>>()?;
    let is_done = AtomicBool::new(false);
    let (searches, beside) = std::thread::scope(|scope| {
        let reading = scope.spawn(|| {
            let calls = std::iter::repeat_with(|| other.call("screen", "{}"));
            calls.take_while(|_| !is_done.load(Ordering::Relaxed)).collect::<Result<Vec<_>>>()
        });
        let searches = QUERIES.map(|query| {
            let arguments = format!(r#"{{"query": "{query}"}}"#);
            (0..SEARCHES).map(|_| searcher.call("search_library", &arguments)).collect::<Result<Vec<_>>>()
        });
        is_done.store(true, Ordering::Relaxed);
        (searches, reading.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    });
    let mut slowest = percentile(beside?, 95);
    println!("screen, 95th percentile: {:.1?} alone, {slowest:.1?} beside searches", percentile(alone, 95));
    for (query, times) in QUERIES.into_iter().zip(searches) {
        let time = percentile(times?, 95);
        println!("search_library {query:?}, 95th percentile: {time:.1?}");
        slowest = slowest.max(time);
    }
    ensure!(slowest < SLOWEST, "a search, or a call beside one, took {slowest:.1?}");
    Ok(())
}

/// A new home, and whether its commands use the virtual phone. Dropping it stops its host and removes it.
struct Home(PathBuf, bool);

struct Client {
    shim: Child,
    lines: BufReader<ChildStdout>,
    reports: usize,
}

impl Home {
    fn new(parent: PathBuf, is_virtual: bool) -> Result<Self> {
        let home = Self(parent.join(format!("tapgate-bench-{}", std::process::id())), is_virtual);
        fs::create_dir(&home.0)?;
        fs::create_dir(home.0.join("exports"))?;
        Ok(home)
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut tapgate =
            command(std::env::var_os("TAPGATE").map_or(target().join("release/tapgate"), Into::into));
        tapgate.env("TAPGATE_HOME", &self.0).args(self.1.then_some("--virtual")).args(arguments);
        tapgate
    }

    fn run(&self, arguments: &[&str]) -> Result<String> {
        let output = self.command(arguments).output()?;
        ensure!(output.status.success(), "{arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
        Ok(String::from_utf8(output.stdout)?)
    }

    fn client(&self) -> Result<Client> {
        let mut shim = self.command(&["stdio"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let lines = BufReader::new(shim.stdout.take().context("no stdout")?);
        let mut client = Client { shim, lines, reports: 0 };
        let hello = r#"{"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}}"#;
        client.request("initialize", hello)?;
        client.send(r#""method": "notifications/initialized""#)?;
        Ok(client)
    }
}

impl Drop for Home {
    fn drop(&mut self) {
        if let Err(error) = self.run(&["stop"]).and_then(|_| Ok(fs::remove_dir_all(&self.0)?)) {
            eprintln!("{} is left: {error}", self.0.display());
        }
    }
}

impl Client {
    /// How long a call that must succeed took.
    fn call(&mut self, tool: &str, arguments: &str) -> Result<Duration> {
        let began = Instant::now();
        let call =
            format!(r#"{{"name": "{tool}", "arguments": {arguments}, "_meta": {{"progressToken": 1}}}}"#);
        self.request("tools/call", &call).map(|()| began.elapsed())
    }

    fn request(&mut self, method: &str, parameters: &str) -> Result<()> {
        self.send(&format!(r#""id": 1, "method": "{method}", "params": {parameters}"#))?;
        for line in self.lines.by_ref().lines() {
            let line = line?;
            if !line.contains(r#""method":"notifications/"#) {
                let is_done = line.contains(r#""result":"#)
                    && !line.contains(r#""isError":true"#)
                    && !line.contains("as job");
                ensure!(is_done, "{parameters}: {line}");
                return Ok(());
            }
            self.reports += usize::from(line.contains("notifications/progress"));
        }
        bail!("tapgate ended during {method}")
    }

    fn send(&mut self, members: &str) -> Result<()> {
        let line = format!("{{\"jsonrpc\": \"2.0\", {members}}}\n");
        Ok(self.shim.stdin.as_mut().context("no stdin")?.write_all(line.as_bytes())?)
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        // Waiting closes its stdin, which ends it.
        let _ = self.shim.wait();
    }
}

/// About as much text as a screen has: words that every screen shares, and 60 from 5,000, the first ones commonest.
fn screen_text(seed: usize) -> String {
    let words = (0..60).map(|place| {
        let even = (seed * 60 + place).wrapping_mul(2_654_435_761) % 10_007;
        format!(" word{}", 5000_f64.powf(even as f64 / 10_007.0) as u32)
    });
    format!("Settings search 网络设置 蓝牙{}", words.collect::<String>())
}

fn percentile(mut times: Vec<Duration>, percent: usize) -> Duration {
    times.sort();
    times.get(times.len() * percent / 100).copied().unwrap_or_default()
}

fn number_after(text: &str, label: &str) -> Result<u64> {
    let word = text.split_once(label).and_then(|(_, rest)| rest.split_whitespace().next());
    Ok(word.with_context(|| format!("no {label}"))?.trim_end_matches(',').parse()?)
}
