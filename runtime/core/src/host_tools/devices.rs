//! The `devices` tool.

use schemars::JsonSchema;
use serde::Deserialize;

use super::HostTool;
use crate::call::Call;
use crate::devices::NO_PHONE;
use crate::text::quoted;
use crate::{DeviceReport, Reply, Result};

#[derive(Deserialize, JsonSchema)]
pub(super) struct Devices {
    /// Use this phone for the rest of the session
    r#use: Option<String>,
}

impl HostTool for Devices {
    const DESCRIPTION: &str = "List the attached phones with their state, or choose one.";

    async fn run(self, call: &Call) -> Result<Reply> {
        let (runtime, adb) = (call.runtime(), &call.session.options.adb);
        let mut chosen = call.device.clone();
        if let Some(wanted) = self.r#use.filter(|wanted| !wanted.trim().is_empty()) {
            let id = runtime.choose_device(adb, Some(wanted.trim())).await?.id;
            call.session.choose(Some(id.clone())).await?;
            chosen = Some(id);
        }
        let devices = runtime.devices(adb).await?;
        let mut lines: Vec<String> = devices.iter().map(|device| line(device, chosen.as_deref())).collect();
        if lines.is_empty() {
            lines.push(NO_PHONE.into());
        } else if !runtime.tables().policy.writes {
            lines.push("Write tools are off. The phone's owner can run `tapgate writes on`.".into());
        }
        Ok(Reply::from_text(lines.join("\n")))
    }
}

fn line(device: &DeviceReport, chosen: Option<&str>) -> String {
    let serial = if device.serial.contains(' ') { quoted(&device.serial) } else { device.serial.clone() };
    let facts = [
        Some(device.state.clone()),
        device.name.as_ref().map(|name| format!("named {name}")),
        device.model.as_deref().map(quoted),
        device.android.as_ref().map(|release| format!("Android {}", quoted(release).trim_matches('"'))),
        device.driver.as_ref().map(|driver| format!("{} driver ({})", driver.name, driver.reason)),
        (!device.other_routes.is_empty()).then(|| format!("also {}", device.other_routes.join(" and "))),
        device.paused.then(|| "paused".into()),
        chosen.is_some_and(|chosen| device.answers_to(chosen)).then(|| "chosen".into()),
    ];
    let remedy = device.remedy.as_ref().map(|remedy| format!(". {remedy}")).unwrap_or_default();
    format!("{serial}: {}{remedy}", facts.into_iter().flatten().collect::<Vec<_>>().join(", "))
}
