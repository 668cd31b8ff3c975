//! Runs the example, with an MCP client on its port and the owner at its keyboard.

#![cfg(test)]

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};
use tapgate_virtual_phone::{Event, VirtualServer};

const HOME_KEY: u32 = 3;

#[test]
fn the_native_tool_runs_only_once_the_prompt_is_answered_yes() {
    let adb = VirtualServer::start().unwrap();
    let phone = adb.attach("virtual-1");
    let folder = tempfile::tempdir().unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_embed"));
    command.env("ADB_SERVER_SOCKET", format!("tcp:{}", adb.address())).env("TMPDIR", folder.path());
    let mut example = Example(command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap());
    let mut keyboard = example.0.stdin.take().unwrap();
    let mut terminal = BufReader::new(example.0.stdout.take().unwrap()).lines().map(Result::unwrap);
    let mut printed = |label| terminal.next().unwrap().strip_prefix(label).unwrap().to_owned();
    let client = Client::connect(printed("URL: "), printed("Token: "));

    let tools = client.request("tools/list", json!({}));
    assert!(tools["tools"].as_array().unwrap().iter().any(|tool| tool["name"] == "go_home"), "{tools}");

    let mut go_home = |answer: &str| {
        std::thread::scope(|scope| {
            let call = scope.spawn(|| client.call("go_home", json!({})));
            let question = terminal.next().unwrap();
            assert!(question.starts_with("\"assistant\" wants go_home"), "{question}");
            writeln!(keyboard, "{answer}").unwrap();
            call.join().unwrap()
        })
    };
    let refused = go_home("");
    assert!(refused.to_string().contains("the owner said no"), "{refused}");
    assert!(!phone.take_events().contains(&Event::Key(HOME_KEY)));

    let allowed = go_home("y");
    assert_eq!(allowed["isError"], false, "{allowed}");
    assert!(phone.take_events().contains(&Event::Key(HOME_KEY)), "{allowed}");
}

struct Example(Child);

impl Drop for Example {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).unwrap();
    }
}

struct Client {
    url: String,
    token: String,
    session: Option<String>,
}

impl Client {
    fn connect(url: String, token: String) -> Self {
        let mut client = Self { url, token, session: None };
        let us = json!({"name": "test", "version": "1"});
        let params = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": us});
        let greeting = client.post(json!({"id": 0, "method": "initialize", "params": params}));
        client.session = Some(greeting.headers()["mcp-session-id"].to_str().unwrap().into());
        client.post(json!({"method": "notifications/initialized"}));
        client
    }

    /// A first call may become a job while its pack compiles.
    fn call(&self, tool: &str, arguments: Value) -> Value {
        let result = self.request("tools/call", json!({"name": tool, "arguments": arguments}));
        match result["_meta"].get("tapgate/job") {
            Some(id) => self.call("job", json!({"id": id})),
            None => result,
        }
    }

    fn request(&self, method: &str, params: Value) -> Value {
        let response = self.post(json!({"id": 1, "method": method, "params": params}));
        let body = response.into_body().read_to_string().unwrap();
        let messages = body.lines().map(|line| line.trim_start_matches("data:"));
        let mut messages = messages.filter_map(|line| serde_json::from_str::<Value>(line).ok());
        messages.find_map(|message| message.get("result").cloned()).expect(&body)
    }

    fn post(&self, mut message: Value) -> ureq::http::Response<ureq::Body> {
        message["jsonrpc"] = "2.0".into();
        let mut request = ureq::post(&self.url)
            .header("authorization", format!("Bearer {}", self.token))
            .header("accept", "application/json, text/event-stream")
            .content_type("application/json");
        if let Some(session) = &self.session {
            request = request.header("mcp-session-id", session);
        }
        request.config().proxy(None).build().send(message.to_string()).unwrap()
    }
}
