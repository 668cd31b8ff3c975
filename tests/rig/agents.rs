//! Gemini CLI and Codex, unmodified and set up by nothing but `tapgate setup`. The test plays their model.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

use super::clients::ROUTE;
use crate::support::rig::{RigPhone, on_rig, rig_home, shared};
use crate::support::{Home, Output, PROGRAM, assert_mentions, eventually};

/// Comes before the id, in the reply to a call that goes on.
const AS_JOB: &str = ", as job ";

#[test]
#[ignore = "needs ../shared and Node.js 26"]
fn gemini_cli_operates_a_phone_after_setup() {
    check(Kind::Gemini);
}

#[test]
#[ignore = "needs ../shared and Node.js 26"]
fn codex_operates_a_phone_after_setup() {
    check(Kind::Codex);
}

fn check(kind: Kind) {
    let Some(programs) = shared().map(|_| install()) else { return };
    on_rig(&[], || {
        let (phone, user) = (RigPhone::reset(1), User::new(kind, programs));

        assert_mentions(&user.set_up(&[]), &["--unattended"]);
        let mut agent = user.start();
        agent.call("tap", json!({"label": "Settings"}));
        agent.finish();
        assert_eq!(phone.take_hits(), Vec::<Value>::new(), "the client's own approvals still hold");

        user.set_up(&["--unattended", "--skill"]);
        let mut agent = user.start();
        assert_mentions(&agent.request.to_string(), &["tapgate/SKILL.md"]);
        let pages = ROUTE.map(|(label, _)| agent.outcome("tap", json!({"label": label})));
        assert_mentions(&pages[2], &["Saved networks"]);
        assert_eq!(phone.take_hits(), ROUTE.map(|(_, bounds)| bounds));
        assert_eq!(phone.state()["screen"], "traces/settings-wifi/02");

        // How a JPEG begins, in base64.
        assert_mentions(&agent.outcome("screenshot", json!({})), &["image/jpeg", "/9j/"]);

        let grant = json!({"app": "com.example.bank", "permission": "android.permission.CAMERA"});
        let is_granted = || !phone.take_events("grant").is_empty();
        let waiting = agent.call("grant_permission", grant);
        assert_mentions(&waiting, &[AS_JOB]);
        let request = user.home.waiting_request();
        assert_eq!((&request["client"], is_granted()), (&json!(kind.name()), false));
        user.home.succeeds(&["answer", request["id"].as_str().unwrap(), "yes"]);
        let granted = agent.follow(waiting);
        assert!(is_granted(), "{granted}");
        agent.finish();
    });
}

/// The folder of their programs. The rig has no network, so they are installed before it starts.
fn install() -> PathBuf {
    let (source, folder) = (
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/clients/agents"),
        Path::new(env!("CARGO_TARGET_TMPDIR")).join("agents"),
    );
    fs::create_dir_all(&folder).unwrap();
    let turn = File::create(folder.join("lock")).unwrap();
    turn.lock().unwrap();
    let pinned = fs::read(source.join("package-lock.json")).unwrap();
    if fs::read(folder.join("installed")).ok().as_ref() != Some(&pinned) {
        for file in [".npmrc", "package.json", "package-lock.json"] {
            fs::copy(source.join(file), folder.join(file)).unwrap();
        }
        let installed = Output::of(Command::new("npm").args(["ci", "--ignore-scripts"]).current_dir(&folder));
        assert_eq!(installed.status, 0, "{installed:#?}");
        fs::write(folder.join("installed"), pinned).unwrap();
    }
    folder.join("node_modules/.bin")
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Gemini,
    Codex,
}

impl Kind {
    fn name(self) -> &'static str {
        if self == Self::Gemini { "gemini" } else { "codex" }
    }
}

/// Someone whose client knows of the model on loopback, and of nothing else.
struct User {
    kind: Kind,
    programs: PathBuf,
    home: Home,
    folder: TempDir,
    model: TcpListener,
}

impl User {
    fn new(kind: Kind, programs: PathBuf) -> Self {
        let (folder, model) = (tempfile::tempdir().unwrap(), TcpListener::bind("127.0.0.1:0").unwrap());
        model.set_nonblocking(true).unwrap();
        let gemini = json!({
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": false},
        });
        let codex = format!(
            "model = 'scripted'\nmodel_provider = 'script'\nanalytics.enabled = false\n\
             [model_providers.script]\nname = 'script'\nbase_url = 'http://{}/v1'\nwire_api = 'responses'\n",
            model.local_addr().unwrap()
        );
        for (file, text) in [(".gemini/settings.json", gemini.to_string()), (".codex/config.toml", codex)] {
            fs::create_dir(folder.path().join(file).parent().unwrap()).unwrap();
            fs::write(folder.path().join(file), text).unwrap();
        }
        fs::create_dir(folder.path().join("project")).unwrap();
        let home = rig_home("shell");
        home.configure_quietly("driver = 'shell'\nask_seconds = 600");
        Self { kind, programs, home, folder, model }
    }

    fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).env("HOME", self.folder.path());
        command.current_dir(self.folder.path().join("project")).stdin(Stdio::null());
        command
    }

    fn set_up(&self, flags: &[&str]) -> String {
        let mut setup = self.command(PROGRAM);
        let output = Output::of(self.home.enter(setup.args(["setup", self.kind.name()]).args(flags)));
        assert_eq!(output.status, 0, "{output:#?}");
        output.stdout
    }

    /// With the flags that `setup` names for a script, and none that lifts approvals.
    fn start(&self) -> Agent<'_> {
        let mut command = self.command(self.programs.join(self.kind.name()));
        match self.kind {
            Kind::Gemini => command
                .args(["--skip-trust", "--model", "gemini-2.5-flash", "--prompt"])
                .env("GEMINI_API_KEY", "none")
                .env("GOOGLE_GEMINI_BASE_URL", format!("http://{}", self.model.local_addr().unwrap())),
            Kind::Codex => command.args(["exec", "--skip-git-repo-check"]),
        };
        let process = command.arg("Open the Wi-Fi page").stdout(io::stderr()).spawn().unwrap();
        let mut agent = Agent { user: self, process, connection: None, request: Value::Null, turns: 0 };
        agent.receive();
        agent
    }
}

/// A running client, as its model sees it.
struct Agent<'a> {
    user: &'a User,
    process: Child,
    /// Of the request that waits for the model's answer.
    connection: Option<TcpStream>,
    request: Value,
    turns: usize,
}

impl Agent<'_> {
    /// What the client tells the model of a call, once any job that it became has ended.
    fn outcome(&mut self, tool: &str, arguments: Value) -> String {
        let told = self.call(tool, arguments);
        self.follow(told)
    }

    fn follow(&mut self, mut told: String) -> String {
        while let Some((_, rest)) = told.split_once(AS_JOB) {
            told = self.call("job", json!({"id": rest.split('.').next()}));
        }
        told
    }

    fn call(&mut self, tool: &str, mut arguments: Value) -> String {
        let offered = self.request["tools"].to_string();
        let is_offered = |tool| {
            ["", "mcp_tapgate_"].iter().any(|prefix| offered.contains(&format!(r#""name":"{prefix}{tool}""#)))
        };
        if !is_offered(tool) && is_offered("call_tool") {
            return self.call("call_tool", json!({"name": tool, "arguments": arguments}));
        }
        self.turns += 1;
        let (call, history) = match self.user.kind {
            Kind::Gemini => {
                // Its own prompt tells the model to set this.
                arguments["wait_for_previous"] = true.into();
                (
                    json!({"functionCall": {"name": format!("mcp_tapgate_{tool}"), "args": arguments}}),
                    "contents",
                )
            }
            Kind::Codex => {
                let call = json!({
                    "type": "function_call", "call_id": format!("call{}", self.turns),
                    "namespace": "mcp__tapgate", "name": tool, "arguments": arguments.to_string(),
                });
                (call, "input")
            }
        };
        self.answer(&call);
        self.receive();
        self.request[history].as_array().unwrap().last().unwrap().to_string()
    }

    fn finish(mut self) {
        self.answer(&match self.user.kind {
            Kind::Gemini => json!({"text": "Done."}),
            Kind::Codex => {
                json!({"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Done."}]})
            }
        });
        eventually("the client ends", || self.process.try_wait().unwrap().is_some());
        assert!(self.process.wait().unwrap().success());
    }

    fn answer(&mut self, item: &Value) {
        let events = match self.user.kind {
            Kind::Gemini => {
                vec![
                    json!({"candidates": [{"content": {"role": "model", "parts": [item]}, "finishReason": "STOP"}]}),
                ]
            }
            Kind::Codex => vec![
                json!({"type": "response.output_item.done", "item": item}),
                json!({"type": "response.completed", "response": {"id": "response"}}),
            ],
        };
        self.respond(
            "text/event-stream",
            &events.iter().map(|event| format!("data: {event}\n\n")).collect::<String>(),
        );
    }

    fn respond(&mut self, kind: &str, body: &str) {
        let head = format!("content-type: {kind}\r\ncontent-length: {}\r\nconnection: close", body.len());
        write!(self.connection.take().unwrap(), "HTTP/1.1 200 OK\r\n{head}\r\n\r\n{body}").unwrap();
    }

    fn receive(&mut self) {
        eventually("the client turns to its model", || {
            assert_eq!(self.process.try_wait().unwrap(), None, "the client ended early");
            self.connection = self.user.model.accept().ok().map(|(connection, _)| connection);
            self.connection.is_some()
        });
        let mut reader = BufReader::new(self.connection.as_ref().unwrap());
        let head: Vec<_> =
            (&mut reader).lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
        let length =
            head.iter().find_map(|line| line.to_lowercase().strip_prefix("content-length: ")?.parse().ok());
        self.request =
            serde_json::from_reader(reader.take(length.unwrap_or_else(|| panic!("{head:?}")))).unwrap();
        // Gemini CLI asks what a picture costs before it sends it.
        if head[0].contains(":countTokens") {
            self.respond("application/json", r#"{"totalTokens": 258}"#);
            self.receive();
        }
    }
}
