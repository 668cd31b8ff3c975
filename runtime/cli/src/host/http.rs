//! Keeps the HTTP listener as `serve`'s flags and the config want it.

use std::sync::atomic::{AtomicBool, Ordering};

use tapgate_mcp::{HttpServer, HttpSettings};
use tapgate_runtime::{AdbAccess, Error, Result, Runtime, SessionOptions};
use tokio::sync::Mutex;

/// What `serve` was told. It holds over the config.
pub struct HttpFlags {
    pub enabled: bool,
    pub port: Option<u16>,
    pub device: Option<String>,
}

pub(super) struct Http {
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

    pub fn switch(&self, on: bool) {
        self.switched_off.store(!on, Ordering::Relaxed);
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
