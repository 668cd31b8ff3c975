//! The main job in miniature: a real MCP client operates the virtual phone through `tapgate stdio`.

use std::path::Path;
use std::time::Instant;

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use tapgate_mcp::Client;
use tapgate_ocr::Models;
use tapgate_runtime::{Home, Reply};

use super::picture::save_picture;
use crate::host::Host;
use crate::output::print;

pub fn run(picture_file: &Path) -> Result<()> {
    let home = tempfile::tempdir()?;
    let host = Host::at(Home::open(home.path())?, true)?;
    let tokio = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let toured = tokio.block_on(tour(&host, picture_file));
    host.stop()?;
    toured
}

async fn tour(host: &Host, picture_file: &Path) -> Result<()> {
    print("An MCP client starts `tapgate stdio --virtual` in a temporary home.")?;
    let models = crate::environment::home().ok().and_then(|home| Models::find(&home));
    let mut command = host.command(&["stdio"]);
    command.envs(models.iter().map(|models| (Models::VARIABLE, models.folder())));
    let client = Client::start(command.into()).await?;
    print(&format!("Tools: {}", client.tool_names().await?.join(", ")))?;
    let sign_in = json!([
        {"tool": "type_text", "arguments": {"label": "Name", "text": "Ada", "observe": "none"}},
        {"tool": "type_text", "arguments": {"label": "Password", "text": "correct horse", "observe": "none"}},
        {"tool": "tap", "arguments": {"label": "Continue"}},
    ]);
    for (tool, arguments) in [
        ("screen", json!({})),
        ("launch_app", json!({"app": "Notes"})),
        ("type_text", json!({"label": "New note", "text": "你好, שלום 🙂", "submit": true})),
        ("launch_app", json!({"app": "Sign in"})),
        ("batch", json!({"steps": sign_in})),
        ("press_key", json!({"key": "home"})),
        ("tap", json!({"label": "Settings"})),
        ("swipe", json!({"direction": "up"})),
        ("scroll_to", json!({"label": "Dark theme"})),
        ("tap", json!({"label": "Dark theme", "checked": true})),
    ] {
        call(&client, tool, arguments).await?;
    }
    save_picture(&call(&client, "screenshot", json!({"marks": true})).await?, picture_file)?;
    if models.is_some() {
        call(&client, "launch_app", json!({"app": "Game"})).await?;
        call(&client, "tap", json!({"label": "Play"})).await?;
        call(&client, "tap", json!({"label": "Dig"})).await?;
    } else {
        print("\nAfter `tapgate ocr install`, the demo also plays a game that has no tree.")?;
    }
    print(&format!("\nSaved {}", picture_file.display()))?;
    Ok(client.close().await?)
}

async fn call(client: &Client, tool: &str, arguments: Value) -> Result<Reply> {
    print(&format!("\n> {tool} {arguments}"))?;
    let began = Instant::now();
    let reply = client.call(tool, serde_json::from_value(arguments)?).await?;

    print(&format!("{}\n({} ms)", reply.text(), began.elapsed().as_millis()))?;
    ensure!(!reply.is_error, "The demo stopped: {tool} failed.");
    Ok(reply)
}
