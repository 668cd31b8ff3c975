//! Serves tapgate over HTTP from this program's tokio runtime, with a native tool and a prompt of its own.

use std::sync::Arc;

use serde_json::{from_value, json};
use tapgate_runtime::{
    AdbAccess, Answer, Approver, Arguments, Compiler, Effect, ExternalTool, Home, Narrowing, Options, Reply,
    Request, Result, Runtime, SessionOptions, ToolCall, ToolHandler, Verdict,
};
use tokio::sync::{Mutex, broadcast};

struct GoHome;

#[async_trait::async_trait]
impl ToolHandler for GoHome {
    async fn call(&self, call: ToolCall, _: Arguments) -> Result<Reply> {
        Ok(call.call_tool("press_key", Arguments::from_iter([("key".into(), "home".into())])).await)
    }
}

/// Asks one question at a time, and hears only the lines that are typed after it.
struct Prompt(Mutex<broadcast::Sender<String>>);

#[async_trait::async_trait]
impl Approver for Prompt {
    async fn ask(&self, request: &Request) -> Option<Answer> {
        let keyboard = self.0.lock().await;
        let mut lines = keyboard.subscribe();
        println!("{request}. Allow it? [y/N]");
        Some(if lines.recv().await.ok()?.trim() == "y" { Answer::Once } else { Answer::No })
    }
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let keyboard = broadcast::Sender::new(1);
    let approver = Arc::new(Prompt(Mutex::new(keyboard.clone())));
    let lines = || std::io::stdin().lines().map_while(Result::ok);
    std::thread::spawn(move || lines().for_each(|line| drop(keyboard.send(line))));

    let folder = tempfile::tempdir()?;
    std::fs::write(folder.path().join("config.toml"), "desktop_notifications = false")?;
    let (home, adb) = (Home::open(folder.path())?, AdbAccess::from_environment()?);
    let runtime =
        Runtime::open(Options { home, compiler: Compiler::InProcess, approver: Some(approver) }).await?;

    let go_home = ExternalTool {
        name: "go_home".into(),
        alias: None,
        description: "Show the phone's home screen.".into(),
        effect: Effect::Write,
        input_schema: from_value(json!({"type": "object", "properties": {}}))?,
        handler: Arc::new(GoHome),
    };
    runtime.offer_tools("example", vec![go_home]).into_iter().try_for_each(Err)?;
    runtime.permit(&adb, "go_home", Narrowing::default(), Some(Verdict::Ask)).await?;
    runtime.set_writes(true).await?;

    let session = SessionOptions { adb, ..SessionOptions::default() };
    let server = tapgate_mcp::HttpServer::start(runtime.clone(), 0, session).await?;
    println!("URL: {}\nToken: {}", server.url(), runtime.create_token("assistant").await?);
    tokio::signal::ctrl_c().await?;
    server.stop().await;
    Ok(runtime.close().await?)
}
