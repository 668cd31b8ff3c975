//! The `devices` tool.

use schemars::JsonSchema;
use serde::Deserialize;

use super::HostTool;
use crate::call::Call;
use crate::devices::{NO_PHONE, by_id};
use crate::text::quoted;
use crate::{DeviceReport, Error, Reply, Result};

#[derive(Deserialize, JsonSchema)]
pub(super) struct Devices {
    /// Use this phone for the rest of the session
    r#use: Option<String>,
    /// Keep other clients from acting on it; false lets go
    reserve: Option<bool>,
}

impl HostTool for Devices {
    const DESCRIPTION: &str = "List the attached phones with their state, or choose and reserve one.";

    async fn run(self, call: &Call) -> Result<Reply> {
        let (runtime, session) = (call.runtime(), &call.session);
        let adb = &session.options.adb;
        let wanted = self.r#use.as_deref().map(str::trim).filter(|wanted| !wanted.is_empty());
        let mut chosen = call.device.clone();
        if wanted.is_some() || self.reserve == Some(true) {
            let id = runtime.choose_device(adb, wanted.or(chosen.as_deref())).await?.id;
            match self.reserve {
                Some(true) => {
                    session.reserve(&id).map_err(|why| Error::refused(format!("Not reserved: {why}")))?
                }
                Some(false) => session.release(Some(&id)),
                None => {}
            }
            chosen = Some(by_id(&id));
            session.choose(chosen.clone());
        } else if self.reserve == Some(false) {
            session.release(None);
        }
        let (devices, own) = (runtime.devices(adb).await?, session.reserved());
        let mut lines: Vec<String> =
            devices.iter().map(|device| line(device, chosen.as_deref(), &own)).collect();
        if lines.is_empty() {
            lines.push(NO_PHONE.into());
        } else if !runtime.tables().policy.writes {
            lines.push("Write tools are off. The phone's owner can run `tapgate writes on`.".into());
        }
        Ok(Reply::from_text(lines.join("\n")))
    }
}

fn line(device: &DeviceReport, chosen: Option<&str>, own: &[String]) -> String {
    let serial = if device.serial.contains(' ') { quoted(&device.serial) } else { device.serial.clone() };
    let facts = [
        Some(device.state.clone()),
        device.name.as_ref().map(|name| format!("named {name}")),
        device.model.as_deref().map(quoted),
        device.android.as_ref().map(|release| format!("Android {}", quoted(release).trim_matches('"'))),
        device.driver.as_ref().map(|driver| format!("{} driver ({})", driver.name, driver.reason)),
        (!device.other_routes.is_empty()).then(|| format!("also {}", device.other_routes.join(" and "))),
        device.paused.then(|| "paused".into()),
        device.reserved_by.as_deref().map(|client| {
            match device.id.as_ref().is_some_and(|id| own.contains(id)) {
                true => "reserved by you".into(),
                false => format!("reserved by {}", quoted(client)),
            }
        }),
        chosen.is_some_and(|chosen| device.answers_to(chosen)).then(|| "chosen".into()),
    ];
    let remedy = device.remedy.as_ref().map(|remedy| format!(". {remedy}")).unwrap_or_default();
    format!("{serial}: {}{remedy}", facts.into_iter().flatten().collect::<Vec<_>>().join(", "))
}
