//! Keeps the HTTP listener as `serve`'s flags and the config want it.

use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::json;
use tapgate_mcp::{HttpServer, HttpSettings};
use tapgate_runtime::{AdbAccess, Error, Result, Runtime, SessionOptions};
use tokio::sync::Mutex;
use toml_edit::DocumentMut;

use crate::files::{FileEdit, assign, for_console, table};

/// What `serve` was told. It holds over the config.
pub struct HttpFlags {
    pub enabled: bool,
    pub port: Option<u16>,
    pub device: Option<String>,
}

pub struct Http {
    flags: HttpFlags,
    /// The owner has turned HTTP off since, which holds over the flags.
    switched_off: AtomicBool,
    runtime: Runtime,
    /// Or what is wrong with the host's variables.
    adb: Result<AdbAccess, String>,
    /// With the port that was asked for.
    listening: Mutex<Option<(u16, HttpServer)>>,
}

impl Http {
    pub fn new(flags: HttpFlags, runtime: Runtime, adb: Result<AdbAccess, String>) -> Self {
        Self { flags, switched_off: AtomicBool::new(false), runtime, adb, listening: Mutex::default() }
    }

    /// Also sets `enabled` under `[http]`.
    pub(crate) async fn switch(&self, on: bool) -> Result<()> {
        self.runtime.check_config()?;
        let edit = FileEdit::prepare(&self.runtime.home().config(), |text| {
            let mut document: DocumentMut = text.parse()?;
            assign(table(document.as_table_mut(), "http")?, "enabled", on.into());
            Ok(document.to_string())
        });
        edit.and_then(FileEdit::write).map_err(for_console)?;
        self.runtime.record_owner("http", json!({"on": on}));
        self.switched_off.store(!on, Ordering::Relaxed);
        self.follow_config().await.map(drop)
    }

    /// Starts, moves or stops the listener. Gives its URL, if HTTP is on.
    pub async fn follow_config(&self) -> Result<Option<String>> {
        let mut listening = self.listening.lock().await;
        let wanted = match (self.flags.port, HttpSettings::of(&self.runtime)) {
            (_, Ok(settings)) if !settings.enabled && self.switched_off.load(Ordering::Relaxed) => None,
            (Some(port), _) => Some(port),
            (None, Ok(settings)) => (self.flags.enabled || settings.enabled).then_some(settings.port.get()),
            (None, Err(error)) if self.flags.enabled && listening.is_none() => return Err(error),
            // A file that is broken for a moment drops nobody.
            (None, Err(_)) => listening.as_ref().map(|(port, _)| *port),
        };
        if let Some((_, server)) = listening.take_if(|(port, _)| Some(*port) != wanted) {
            server.stop().await;
        }
        if let Some(port) = wanted.filter(|_| listening.is_none()) {
            let adb = self.adb.clone().map_err(Error::invalid)?;
            let options = SessionOptions { adb, device: self.flags.device.clone(), ..Default::default() };
            *listening = Some((port, HttpServer::start(self.runtime.clone(), port, options).await?));
        }
        Ok(listening.as_ref().map(|(_, server)| server.url()))
    }

    pub async fn stop(&self) {
        if let Some((_, server)) = self.listening.lock().await.take() {
            server.stop().await;
        }
    }
}
