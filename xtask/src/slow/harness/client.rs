//! An MCP client that times only the wire: a request is encoded before the clock starts, and its answer is
//! parsed after it stops.

use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::wire::{Endpoint, Http, Shim, Wire};

pub struct Client {
    /// How many reports of progress have come.
    pub reports: usize,
    wire: Box<dyn Wire>,
    meta: Option<Value>,
    last_id: u64,
}

#[derive(Clone, Copy)]
pub enum Protocol {
    WithSessions,
    Stateless,
}

pub struct TimedResult {
    pub arrived: Instant,
    pub took: Duration,
    result: Value,
}

impl Client {
    pub fn over_stdio(shim: &mut Command, protocol: Protocol) -> Result<Self> {
        Self::open(Box::new(Shim::start(shim)?), protocol)
    }

    pub fn over_http(endpoint: &Endpoint, protocol: Protocol) -> Result<Self> {
        Self::open(Box::new(Http::connect(endpoint, protocol.version())?), protocol)
    }

    pub fn with_progress(mut self) -> Self {
        self.meta.get_or_insert_default()["progressToken"] = 1.into();
        self
    }

    /// How long a call that must succeed took.
    pub fn time(&mut self, tool: &str, arguments: &Value) -> Result<Duration> {
        let answer = self.call(tool, arguments)?;
        ensure!(answer.is_done(), "{tool}: {}", answer.text());
        Ok(answer.took)
    }

    /// A call that must succeed, however long its pack takes to compile. Gives its first answer.
    pub fn warm_up(&mut self, tool: &str, arguments: &Value) -> Result<TimedResult> {
        let first = self.call(tool, arguments)?;
        let mut latest = None;
        while let Some(id) = latest.as_ref().unwrap_or(&first).job() {
            latest = Some(self.call("job", &json!({"id": id}))?);
        }
        let last = latest.as_ref().unwrap_or(&first);
        ensure!(last.is_done(), "{tool}: {}", last.text());
        Ok(first)
    }

    pub fn call(&mut self, tool: &str, arguments: &Value) -> Result<TimedResult> {
        self.request("tools/call", json!({"name": tool, "arguments": arguments}))
    }

    pub fn request(&mut self, method: &str, mut parameters: Value) -> Result<TimedResult> {
        if let Some(meta) = &self.meta {
            parameters["_meta"] = meta.clone();
        }
        self.last_id += 1;
        let request = json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": parameters});
        let bytes = self.wire.frame(&request);
        let began = Instant::now();
        self.wire.send(&bytes)?;
        loop {
            let line = self.wire.receive()?;
            let arrived = Instant::now();
            let mut message: Value = serde_json::from_str(&line)?;
            if message["id"] == self.last_id {
                ensure!(message["result"].is_object(), "{method} failed: {line}");
                return Ok(TimedResult { arrived, took: arrived - began, result: message["result"].take() });
            }
            self.reports += usize::from(message["method"] == "notifications/progress");
        }
    }

    fn open(wire: Box<dyn Wire>, protocol: Protocol) -> Result<Self> {
        let mut client = Self { reports: 0, wire, meta: None, last_id: 0 };
        let version = protocol.version();
        match protocol {
            Protocol::WithSessions => {
                let name = json!({"name": "bench", "version": "1"});
                client.request(
                    "initialize",
                    json!({"protocolVersion": version, "capabilities": {}, "clientInfo": name}),
                )?;
                let ready =
                    client.wire.frame(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
                client.wire.send(&ready)?;
            }
            Protocol::Stateless => {
                client.meta = Some(json!({
                    "io.modelcontextprotocol/protocolVersion": version,
                    "io.modelcontextprotocol/clientCapabilities": {},
                }));
            }
        }
        Ok(client)
    }
}

impl Protocol {
    pub fn version(self) -> &'static str {
        match self {
            Self::WithSessions => "2025-11-25",
            Self::Stateless => "2026-07-28",
        }
    }
}

impl TimedResult {
    pub fn is_error(&self) -> bool {
        self.result["isError"] == true
    }

    /// Neither failed nor still running.
    pub fn is_done(&self) -> bool {
        !self.is_error() && self.job().is_none()
    }

    pub fn text(&self) -> String {
        let blocks = self.result["content"].as_array().into_iter().flatten();
        blocks.filter_map(|block| block["text"].as_str()).collect::<Vec<_>>().join("\n")
    }

    pub fn job(&self) -> Option<String> {
        self.result["_meta"]["tapgate/job"].as_str().map(Into::into)
    }
}
