//! What HTTP adds to a call: the same `screen` of the virtual phone, in turn over stdio and over HTTP.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use crate::{command, target};

const MOST_ADDED: Duration = Duration::from_millis(1);

/// Enough for a median that moves by microseconds from run to run.
const ROUNDS: usize = 1000;

/// The first calls compile the pack and start the helper.
const WARM_UP: usize = 50;

const INITIALIZE: &str = r#"{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"bench","version":"1"}}}"#;
const INITIALIZED: &str = r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#;
const STATELESS_META: &str = r#","_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}"#;

pub fn run() -> Result<()> {
    let program = std::env::var_os("TAPGATE").unwrap_or_else(|| target().join("release/tapgate").into());
    let home = tempfile::tempdir()?;
    let tapgate = |arguments: &[&str]| {
        let mut tapgate = command(&program);
        tapgate.args(arguments).arg("--virtual").env("TAPGATE_HOME", home.path());
        tapgate
    };
    let mut host = Started::new(tapgate(&["serve", "--port", "0"]).stderr(Stdio::piped()))?;
    let mut said = BufReader::new(host.0.stderr.take().context("no stderr")?).lines().map_while(Result::ok);
    let address = said.find_map(|line| Some(line.split_once("http://")?.1.replace("/mcp", "")));
    let address = address.context("the host gave no URL")?;
    let token = String::from_utf8(tapgate(&["token", "create", "bench"]).output()?.stdout)?;

    println!("A `screen` call, median of {ROUNDS}:");
    let mut added = Duration::ZERO;
    for (version, meta) in [("2025-11-25", ""), ("2026-07-28", STATELESS_META)] {
        let mut shim = Started::new(tapgate(&["stdio"]).stdin(Stdio::piped()).stdout(Stdio::piped()))?;
        let mut input = shim.0.stdin.take().context("no stdin")?;
        let mut output = BufReader::new(shim.0.stdout.take().context("no stdout")?);
        let mut http = Http::connect(&address, token.trim(), version)?;
        if meta.is_empty() {
            writeln!(input, "{INITIALIZE}\n{INITIALIZED}")?;
            line(&mut output)?;
            http.post(INITIALIZE)?;
            http.post(INITIALIZED)?;
        }
        http.headers += "Mcp-Method: tools/call\r\nMcp-Name: screen\r\n";
        let (mut over_stdio, mut over_http) = (Vec::new(), Vec::new());
        for id in 1..=WARM_UP + ROUNDS {
            let call = format!(
                "{{\"jsonrpc\":\"2.0\",\"id\":{id},\"method\":\"tools/call\",\"params\":{{\"name\":\"screen\"{meta}}}}}\n"
            );
            over_stdio.push(time(|| {
                input.write_all(call.as_bytes())?;
                line(&mut output)
            })?);
            over_http.push(time(|| http.post(&call))?);
        }
        let (stdio, http) = (median(&mut over_stdio[WARM_UP..]), median(&mut over_http[WARM_UP..]));
        println!("  {version}: {stdio:.2?} over stdio, {http:.2?} over HTTP");
        added = added.max(http.saturating_sub(stdio));
    }
    ensure!(added <= MOST_ADDED, "HTTP adds {added:.2?}, which is more than {MOST_ADDED:?}");
    Ok(())
}

fn time(call: impl FnOnce() -> Result<String>) -> Result<Duration> {
    let began = Instant::now();
    let answer = call()?;
    let took = began.elapsed();
    ensure!(answer.contains("Settings"), "the call failed: {answer}");
    Ok(took)
}

pub fn median(times: &mut [Duration]) -> Duration {
    times.sort();
    times[times.len() / 2]
}

fn line(stream: &mut impl BufRead) -> Result<String> {
    Ok(stream.lines().next().context("the host hung up")??)
}

/// Ends with the benchmark, however that ends.
struct Started(Child);

impl Started {
    fn new(command: &mut Command) -> Result<Self> {
        command.spawn().map(Self).with_context(|| format!("cannot start {:?}", command.get_program()))
    }
}

impl Drop for Started {
    fn drop(&mut self) {
        // It may have ended already.
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

/// As bare as the client of stdio, so that no library's own cost is measured.
struct Http {
    stream: BufReader<TcpStream>,
    headers: String,
}

impl Http {
    fn connect(address: &str, token: &str, version: &str) -> Result<Self> {
        let stream = TcpStream::connect(address)?;
        stream.set_nodelay(true)?;
        let headers = format!(
            "Host: {address}\r\nAuthorization: Bearer {token}\r\nMcp-Protocol-Version: {version}\r\n\
             Content-Type: application/json\r\nAccept: application/json, text/event-stream\r\n"
        );
        Ok(Self { stream: BufReader::new(stream), headers })
    }

    fn post(&mut self, body: &str) -> Result<String> {
        let request =
            format!("POST /mcp HTTP/1.1\r\n{}Content-Length: {}\r\n\r\n{body}", self.headers, body.len());
        self.stream.get_mut().write_all(request.as_bytes())?;
        let mut length = None;
        loop {
            match line(&mut self.stream)?.split_once(' ') {
                Some(("content-length:", value)) => length = Some(value.parse()?),
                Some(("mcp-session-id:", id)) => self.headers += &format!("Mcp-Session-Id: {id}\r\n"),
                Some(_) => {}
                None => break,
            }
        }
        let mut answer = String::new();
        loop {
            let chunk =
                length.map_or_else(|| anyhow::Ok(u64::from_str_radix(&line(&mut self.stream)?, 16)?), Ok)?;
            self.stream.by_ref().take(chunk).read_to_string(&mut answer)?;
            if length.is_some() {
                return Ok(answer);
            }
            line(&mut self.stream)?;
            if chunk == 0 {
                return Ok(answer);
            }
        }
    }
}
