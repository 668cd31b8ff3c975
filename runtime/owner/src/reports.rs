//! The answers that are put together from several sources.

use std::path::PathBuf;
use std::sync::atomic::Ordering;

use serde::{Deserialize, Serialize};
use tapgate_runtime::{AdbAccess, DeviceReport, Result, TokenSummary};

use crate::Owner;

#[derive(Serialize, Deserialize)]
pub struct Status {
    pub version: String,
    pub pid: u32,
    pub home: PathBuf,
    pub clients: usize,
    pub jobs: usize,
    pub writes: bool,
    pub paused: Vec<String>,
    pub devices: Vec<DeviceReport>,
    /// Why the phones cannot be listed.
    pub problem: Option<String>,
    pub config_is_valid: bool,
    pub http_url: Option<String>,
    /// Why HTTP is not served, although it is on.
    pub http_problem: Option<String>,
    /// Why the latest request raised no desktop notification.
    pub notifier_problem: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct PhoneCheck {
    /// Driver, step, milliseconds and what came of it.
    pub steps: Vec<(String, String, f64, Result<String, String>)>,
    pub disagreements: Vec<String>,
    pub model: String,
    pub android: String,
}

#[derive(Serialize, Deserialize)]
pub struct HttpClients {
    pub url: Option<String>,
    /// The first line of why HTTP is not served, although it is on.
    pub problem: Option<String>,
    pub tokens: Vec<TokenSummary>,
}

impl Owner {
    pub(crate) async fn http_clients(&self) -> HttpClients {
        let url = self.http.follow_config().await;
        let problem = url.as_ref().err().and_then(|error| error.to_string().lines().next().map(Into::into));
        HttpClients { url: url.unwrap_or_default(), problem, tokens: self.runtime.tokens() }
    }

    pub(crate) async fn status(&self, adb: &AdbAccess) -> Status {
        let devices = self.runtime.phones(adb).list().await;
        let permissions = self.runtime.permissions();
        let http = self.http.follow_config().await;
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
            http_problem: http.as_ref().err().map(ToString::to_string),
            http_url: http.unwrap_or_default(),
            notifier_problem: self.runtime.notifier_problem(),
        }
    }

    pub(crate) async fn check_phone(&self, adb: &AdbAccess, device: Option<&str>) -> Result<PhoneCheck> {
        let (identity, examination) = self.runtime.phones(adb).examine(device).await?;
        let steps = examination.steps.into_iter().map(|step| {
            let outcome = step.outcome.map_err(|error| error.to_string());
            (step.driver.into(), step.step.into(), step.took.as_secs_f64() * 1000.0, outcome)
        });
        Ok(PhoneCheck {
            steps: steps.collect(),
            disagreements: examination.disagreements,
            model: identity.model,
            android: format!("{} (API {})", identity.release, identity.api),
        })
    }
}
