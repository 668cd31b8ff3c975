//! A desktop app with tapgate inside: the owner's switches, live activity and a native approval dialog.

#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

mod approval;
mod commands;
mod serving;

use std::sync::Arc;

use tapgate_runtime::{AdbAccess, Compiler, Home, Options, SessionOptions};
use tauri::{AppHandle, Emitter, Manager};
use tauri_plugin_mcp::{Config, Mcp, Result};
use tokio::sync::broadcast::error::RecvError;

use approval::Dialog;
use serving::Serving;

/// The runtime's own notification would name a command that cannot reach this app.
const FIRST_CONFIG: &str = "desktop_notifications = false\n";

fn main() -> anyhow::Result<()> {
    let app = tauri::Builder::default()
        .plugin(tauri_plugin_dialog::init())
        .plugin(tauri_plugin_mcp::init(configure))
        .invoke_handler(tauri::generate_handler![
            commands::overview,
            commands::set_writes,
            commands::set_serving,
            commands::new_token,
        ])
        .build(tauri::generate_context!())?;
    // Here and not in `Builder::setup`, where Tauri turns an error into a panic.
    app.manage(Serving::new(app.handle())?);
    tauri::async_runtime::spawn(relay_changes(app.handle().clone()));
    app.run(|_, _| {});
    Ok(())
}

fn configure(app: &AppHandle) -> Result<Config> {
    let home = Home::open(&app.path().app_local_data_dir()?.join("tapgate"))?;
    let config = home.path().join("config.toml");
    if !config.exists() {
        std::fs::write(config, FIRST_CONFIG).map_err(tauri::Error::from)?;
    }
    let approver = Arc::new(Dialog::new(app.clone()));
    Ok(Config {
        // The app installs no packs, and the bundled ones do not stall the compiler.
        runtime: Options { home, compiler: Compiler::InProcess, approver: Some(approver) },
        session: SessionOptions { client: Some("desktop".into()), ..session_options()? },
    })
}

fn session_options() -> Result<SessionOptions> {
    Ok(SessionOptions { adb: AdbAccess::from_environment()?, ..SessionOptions::default() })
}

async fn relay_changes(app: AppHandle) -> tauri::Result<()> {
    let mut events = app.state::<Mcp>().runtime().subscribe();
    // Having missed events is as good a reason to look again as any event.
    while events.recv().await != Err(RecvError::Closed) {
        announce_change(&app)?;
    }
    Ok(())
}

/// Has the page ask for the overview again.
fn announce_change(app: &AppHandle) -> tauri::Result<()> {
    app.emit("changed", ())
}
