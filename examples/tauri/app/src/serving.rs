//! The HTTP switch, off at every start, and the tray icon that shows while it is on.

use tapgate_mcp::{HttpServer, HttpSettings};
use tauri::menu::MenuBuilder;
use tauri::tray::{TrayIcon, TrayIconBuilder};
use tauri::{AppHandle, Manager};
use tauri_plugin_mcp::{Mcp, Result};
use tokio::sync::Mutex;

use crate::{announce_change, session_options};

const STOP: &str = "stop";

pub struct Serving {
    server: Mutex<Option<HttpServer>>,
    icon: TrayIcon,
}

impl Serving {
    pub fn new(app: &AppHandle) -> Result<Self> {
        let icon = TrayIconBuilder::with_id("serving")
            .icon(tauri::include_image!("icons/icon.png"))
            .tooltip("tapgate is serving MCP")
            .menu(&MenuBuilder::new(app).text(STOP, "Stop serving MCP").build()?)
            .on_menu_event(|app, event| {
                if event.id() == STOP {
                    let app = app.clone();
                    tauri::async_runtime::spawn(async move { app.state::<Self>().stop().await });
                }
            })
            .build(app)?;
        icon.set_visible(false)?;
        Ok(Self { server: Mutex::default(), icon })
    }

    pub async fn url(&self) -> Option<String> {
        self.server.lock().await.as_ref().map(HttpServer::url)
    }

    pub async fn start(&self) -> Result<()> {
        let mut server = self.server.lock().await;
        if server.is_none() {
            let runtime = self.icon.app_handle().state::<Mcp>().runtime().clone();
            let port = HttpSettings::of(&runtime)?.port.get();
            let started = HttpServer::start(runtime, port, session_options()?).await?;
            // If the icon cannot show, the server is dropped, which stops it.
            self.icon.set_visible(true)?;
            *server = Some(started);
        }
        Ok(announce_change(self.icon.app_handle())?)
    }

    pub async fn stop(&self) -> Result<()> {
        let mut server = self.server.lock().await;
        if let Some(running) = server.take() {
            running.stop().await;
        }
        self.icon.set_visible(false)?;
        Ok(announce_change(self.icon.app_handle())?)
    }
}
