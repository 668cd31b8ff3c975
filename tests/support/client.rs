//! An MCP client that shares no code with the server, and can send anything.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};

use serde_json::{Value, json};

use super::PATIENCE;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Era {
    /// 2025-11-25, which begins with `initialize`.
    Sessions,
    /// 2026-07-28, in which each request says who asks.
    Stateless,
}

pub struct Client {
    /// The result of `initialize` or `server/discover`.
    pub server: Value,
    process: Child,
    lines: Receiver<String>,
    /// What has arrived and not been asked for yet.
    unread: Vec<Value>,
    /// Added to each request.
    meta: Option<Value>,
    last_id: u64,
}

/// A tool's result.
#[derive(Debug)]
pub struct ToolResult {
    pub text: String,
    pub is_error: bool,
    pub result: Value,
}

impl Client {
    pub fn start(command: &mut Command, era: Era) -> Self {
        Self::with_capabilities(command, era, &json!({}))
    }

    pub fn with_capabilities(command: &mut Command, era: Era, capabilities: &Value) -> Self {
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let stdout = BufReader::new(process.stdout.take().unwrap());
        let (sender, lines) = mpsc::channel();
        std::thread::spawn(move || {
            stdout.lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        let mut client =
            Self { server: Value::Null, process, lines, unread: Vec::new(), meta: None, last_id: 0 };
        let info = json!({"name": "tests", "version": "1"});
        if era == Era::Sessions {
            let hello =
                json!({"protocolVersion": "2025-11-25", "capabilities": capabilities, "clientInfo": info});
            client.server = client.request("initialize", hello);
            client.notify("notifications/initialized", json!({}));
        } else {
            client.meta = Some(json!({
                "io.modelcontextprotocol/protocolVersion": "2026-07-28",
                "io.modelcontextprotocol/clientCapabilities": capabilities,
                "io.modelcontextprotocol/clientInfo": info,
            }));
            client.server = client.request("server/discover", json!({}));
        }
        client
    }

    /// The text of a call that must succeed.
    #[track_caller]
    pub fn succeeds(&mut self, tool: &str, arguments: Value) -> String {
        let answer = self.finish(tool, arguments.clone());
        assert!(!answer.is_error, "{tool} {arguments} failed: {}", answer.text);
        answer.text
    }

    /// The text of a call that must be refused or fail.
    #[track_caller]
    pub fn fails(&mut self, tool: &str, arguments: Value) -> String {
        let answer = self.finish(tool, arguments.clone());
        assert!(answer.is_error, "{tool} {arguments} succeeded: {}", answer.text);
        answer.text
    }

    /// On a busy machine any call may go on as a job.
    #[track_caller]
    pub fn finish(&mut self, tool: &str, arguments: Value) -> ToolResult {
        let answer = self.call(tool, arguments);
        self.outcome(answer)
    }

    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> ToolResult {
        let id = self.begin_call(tool, arguments);
        self.answer(id)
    }

    /// Sends a call without waiting, and gives its id.
    pub fn begin_call(&mut self, tool: &str, arguments: Value) -> u64 {
        self.begin("tools/call", json!({"name": tool, "arguments": arguments}))
    }

    #[track_caller]
    pub fn answer(&mut self, id: u64) -> ToolResult {
        let result = self.result(id);
        let texts: Vec<&str> =
            result["content"].as_array().unwrap().iter().filter_map(|block| block["text"].as_str()).collect();
        ToolResult { text: texts.join("\n"), is_error: result["isError"] == true, result }
    }

    pub fn tools(&mut self) -> Vec<Value> {
        self.request("tools/list", json!({}))["tools"].as_array().unwrap().clone()
    }

    /// The result of a request that must not be a protocol error.
    #[track_caller]
    pub fn request(&mut self, method: &str, parameters: Value) -> Value {
        let id = self.begin(method, parameters);
        self.result(id)
    }

    pub fn begin(&mut self, method: &str, mut parameters: Value) -> u64 {
        for (key, value) in self.meta.iter().filter_map(Value::as_object).flatten() {
            parameters["_meta"][key] = value.clone();
        }
        self.last_id += 1;
        self.send(json!({"id": self.last_id, "method": method, "params": parameters}));
        self.last_id
    }

    pub fn notify(&mut self, method: &str, parameters: Value) {
        self.send(json!({"method": method, "params": parameters}));
    }

    /// Any message, such as the response to a request of the server's.
    pub fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        self.send_line(message.to_string().as_bytes());
    }

    pub fn send_line(&mut self, line: &[u8]) {
        self.process.stdin.as_mut().unwrap().write_all(&[line, b"\n"].concat()).unwrap();
    }

    /// The earliest unread message that is `wanted`: a response, a notification or a request of the server's.
    #[track_caller]
    pub fn receive(&mut self, wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            if let Some(place) = self.unread.iter().position(&wanted) {
                return self.unread.remove(place);
            }
            match self.lines.recv_timeout(PATIENCE) {
                Ok(line) => self.unread.push(serde_json::from_str(&line).expect("stdout holds only JSON")),
                Err(error) => panic!("no such message came ({error}); unread: {:#?}", self.unread),
            }
        }
    }

    /// Among the messages that were passed over on the way to others.
    pub fn has_unread(&self, wanted: impl Fn(&Value) -> bool) -> bool {
        self.unread.iter().any(wanted)
    }

    /// The whole response, be it a result or an error.
    #[track_caller]
    pub fn response(&mut self, id: u64) -> Value {
        self.receive(|message| message["id"] == id && message.get("method").is_none())
    }

    #[track_caller]
    fn result(&mut self, id: u64) -> Value {
        let mut response = self.response(id);
        assert!(response.get("error").is_none(), "{response}");
        response["result"].take()
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        // It may have ended already.
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
