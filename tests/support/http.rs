//! A host that serves HTTP, and a bare client of it.

use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::process::{Child, Stdio};

use serde_json::{Value, json};
use ureq::http::{Request, Response};
use ureq::{Agent, Body};

use super::{Era, Home, PATIENCE};

/// `tapgate serve` on a free port.
pub struct Served {
    pub url: String,
    process: Child,
}

#[derive(Clone)]
pub struct HttpClient {
    url: String,
    /// Sent with each request.
    headers: Vec<(String, String)>,
    meta: Option<Value>,
}

/// A response whose body may still be arriving.
pub struct Exchange {
    pub status: u16,
    head: Response<()>,
    lines: Box<dyn Iterator<Item = String> + Send>,
}

/// One that was free a moment ago.
pub fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

impl Home {
    pub fn serve_http(&self) -> Served {
        let mut serve = self.command(&["serve", "--http", "--port", "0"]);
        let mut process = serve.stderr(Stdio::piped()).spawn().unwrap();
        let mut said = BufReader::new(process.stderr.take().unwrap()).lines().map_while(Result::ok);
        let url = said.find_map(|line| Some(line[line.find("http://")?..].to_owned())).unwrap();
        assert!(said.any(|line| line.starts_with("Serving")));
        std::thread::spawn(move || said.for_each(drop));
        Served { url, process }
    }

    pub fn token(&self, client: &str) -> String {
        self.succeeds(&["token", "create", client]).trim().into()
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        // It may have ended already.
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

impl HttpClient {
    /// Has sent nothing yet.
    pub fn new(url: &str, token: &str) -> Self {
        Self { url: url.into(), headers: Vec::new(), meta: None }
            .with("authorization", &format!("Bearer {token}"))
            .with("accept", "application/json, text/event-stream")
            .with("content-type", "application/json")
    }

    /// It offers elicitation.
    pub fn connect(url: &str, token: &str, era: Era) -> Self {
        let client = Self::new(url, token);
        if era == Era::Stateless {
            let meta = json!({
                "io.modelcontextprotocol/protocolVersion": "2026-07-28",
                "io.modelcontextprotocol/clientCapabilities": {"elicitation": {}},
            });
            return Self { meta: Some(meta), ..client.with("mcp-protocol-version", "2026-07-28") };
        }
        let mut hello = client.initialize();
        hello.result();
        let client = client.with("mcp-session-id", hello.header("mcp-session-id").unwrap());
        assert_eq!(client.post(json!({"method": "notifications/initialized"})).status, 202);
        client
    }

    /// An empty value leaves the header out.
    pub fn with(&self, name: &str, value: &str) -> Self {
        let mut client = self.clone();
        client.headers.retain(|(other, _)| other != name);
        client.headers.extend((!value.is_empty()).then(|| (name.into(), value.into())));
        client
    }

    pub fn initialize(&self) -> Exchange {
        let info = json!({"name": "tests", "version": "1"});
        let hello =
            json!({"protocolVersion": "2025-11-25", "capabilities": {"elicitation": {}}, "clientInfo": info});
        self.begin("initialize", hello)
    }

    pub fn call(&self, tool: &str, arguments: Value) -> Exchange {
        self.begin("tools/call", json!({"name": tool, "arguments": arguments}))
    }

    /// The stream on which this client's era hears of changes.
    pub fn listen(&self) -> Exchange {
        match self.meta {
            Some(_) => {
                self.begin("subscriptions/listen", json!({"notifications": {"toolsListChanged": true}}))
            }
            None => self.send("GET", ""),
        }
    }

    /// The request's id is its method.
    pub fn begin(&self, method: &str, mut parameters: Value) -> Exchange {
        for (key, value) in self.meta.iter().filter_map(Value::as_object).flatten() {
            parameters["_meta"][key] = value.clone();
        }
        self.with("mcp-method", method)
            .with("mcp-name", parameters["name"].as_str().unwrap_or_default())
            .post(json!({"id": method, "method": method, "params": parameters}))
    }

    pub fn post(&self, mut message: Value) -> Exchange {
        message["jsonrpc"] = "2.0".into();
        self.send("POST", &message.to_string())
    }

    pub fn send(&self, method: &str, body: &str) -> Exchange {
        let config =
            Agent::config_builder().http_status_as_error(false).proxy(None).timeout_global(Some(PATIENCE));
        let agent = config.build().new_agent();
        let request = Request::builder().method(method).uri(&self.url);
        let request = self.headers.iter().fold(request, |request, (name, value)| request.header(name, value));
        let response = match method {
            "POST" => agent.run(request.body(body).unwrap()),
            _ => agent.run(request.body(()).unwrap()),
        };
        let (head, body): (_, Body) = response.unwrap().into_parts();
        let lines = Box::new(BufReader::new(body.into_reader()).lines().map(Result::unwrap));
        Exchange { status: head.status.as_u16(), head: Response::from_parts(head, ()), lines }
    }
}

impl Exchange {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.head.headers().get(name).map(|value| value.to_str().unwrap())
    }

    #[track_caller]
    pub fn result(&mut self) -> Value {
        let mut response = self.find(|message| message.get("method").is_none()).expect("a response");
        assert!(response.get("error").is_none(), "{response}");
        response["result"].take()
    }

    /// The message of an error, which must come with this status.
    #[track_caller]
    pub fn refusal(mut self, status: u16) -> String {
        assert_eq!(self.status, status);
        self.next().unwrap()["error"]["message"].as_str().unwrap().into()
    }
}

/// The messages, whether the body is JSON or an event stream.
impl Iterator for Exchange {
    type Item = Value;

    fn next(&mut self) -> Option<Value> {
        self.lines.find_map(|line| serde_json::from_str(line.trim_start_matches("data:")).ok())
    }
}
