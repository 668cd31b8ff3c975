//! Each request as a call of the runtime.

use std::sync::atomic::Ordering;

use anyhow::{Result, bail};
use serde_json::{Value, json};
use tapgate_runtime::{AdbAccess, Session, SessionOptions};

use super::serve::Shared;
use super::{Examination, Request, Status};

impl Shared {
    pub(super) async fn answer(&self, adb: AdbAccess, request: Request) -> Result<Value> {
        let runtime = &self.runtime;
        Ok(match request {
            Request::Mcp(_) | Request::Stop => bail!("That request is for the connection, not the runtime."),
            Request::Status => json!(self.status(&adb).await),
            Request::Call { tool, arguments, device } => {
                tapgate_mcp::reply_to_json(self.session(adb, device)?.call_to_end(&tool, arguments).await)
            }
            Request::Tools => json!(self.session(adb, None)?.tools()),
            Request::Devices => json!(runtime.devices(&adb).await?),
            Request::NameDevice { device, name } => {
                json!(runtime.name_device(&adb, &device, name.as_deref()).await?)
            }
            Request::Connect { address } => json!(runtime.connect(&adb, &address).await?),
            Request::Pair { address, code } => json!(runtime.pair(&adb, &address, &code).await?),
            Request::CheckConfig => json!(runtime.check_config()?),
            Request::Examine { device } => json!(self.examine(&adb, device.as_deref()).await?),
            Request::Writes(on) => json!(runtime.set_writes(on).await?),
            Request::Pause { device } => json!(runtime.pause(&adb, device.as_deref()).await?),
            Request::Resume { device } => json!(runtime.resume(&adb, device.as_deref()).await?),
            Request::Permit { tool, verdict } => json!(runtime.permit(&tool, verdict).await?),
            Request::Permissions => json!(runtime.permissions()),
            Request::Activity { limit } => json!(runtime.activity(limit).await?),
        })
    }

    fn session(&self, adb: AdbAccess, device: Option<String>) -> Result<Session> {
        let options = SessionOptions { client: Some("cli".into()), packs: Vec::new(), device, adb };
        let mut sessions = self.sessions.lock();
        if let Some(session) = sessions.get(&options) {
            return Ok(session.clone());
        }
        let session = self.runtime.open_session(options.clone())?;
        Ok(sessions.entry(options).or_insert(session).clone())
    }

    async fn status(&self, adb: &AdbAccess) -> Status {
        let devices = self.runtime.devices(adb).await;
        let permissions = self.runtime.permissions();
        Status {
            version: env!("CARGO_PKG_VERSION").into(),
            pid: std::process::id(),
            home: self.runtime.home().path().into(),
            clients: self.clients.load(Ordering::Relaxed),
            jobs: self.runtime.running_jobs(),
            writes: permissions.writes,
            paused: permissions.paused,
            problem: devices.as_ref().err().map(ToString::to_string),
            devices: devices.unwrap_or_default(),
            config_is_valid: self.runtime.check_config().is_ok(),
        }
    }

    async fn examine(&self, adb: &AdbAccess, device: Option<&str>) -> Result<Examination> {
        let (identity, examination) = self.runtime.examine(adb, device).await?;
        let steps = examination.steps.into_iter().map(|step| {
            let outcome = step.outcome.map_err(|error| error.to_string());
            (step.driver.into(), step.step.into(), step.took.as_secs_f64() * 1000.0, outcome)
        });
        Ok(Examination {
            steps: steps.collect(),
            disagreements: examination.disagreements,
            model: identity.model,
            android: format!("{} (API {})", identity.release, identity.api),
        })
    }
}
