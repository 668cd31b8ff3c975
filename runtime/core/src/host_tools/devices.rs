//! The `devices` tool.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;
use tapgate_devices::{DeviceReport, Fleet, NO_PHONE, Wanted};
use tapgate_home::DeviceId;

use super::HostTool;
use crate::call::Call;
use crate::session::{Choose, DeviceChoice};
use crate::text::quoted;
use crate::{Error, Reply, Result};

#[derive(Deserialize, JsonSchema)]
pub(super) struct Devices {
    /// The serial to use from now on
    r#use: Option<String>,
    /// Keep other clients from acting on it; false lets go
    reserve: Option<bool>,
}

impl HostTool for Devices {
    const DESCRIPTION: &str = "List the phones, or choose one.";
    const LISTS: &[&str] = &["use"];

    async fn run(self, call: &Call, fleet: &Arc<Fleet>) -> Result<Reply> {
        let (session, client) = (&call.session, &call.session.client);
        let phones = fleet.phones(session.options.adb.clone(), call.config());
        let wanted =
            self.r#use.as_deref().map(str::trim).filter(|wanted| !wanted.is_empty()).map(Wanted::written);
        let mut chosen = call.device.clone();
        if wanted.is_some() || self.reserve == Some(true) {
            let id = phones.choose(wanted.or(chosen).as_ref()).await?.known.id.clone();
            let refused = |why| Error::refused(format!("Not reserved: {why}"));
            match self.reserve {
                Some(true) => fleet.reserve(&id, client).await?.map_err(refused)?,
                Some(false) => _ = fleet.release(&id, Some(client)).await?,
                None => {}
            }
            session.ask(Choose(DeviceChoice::Made(Wanted::Id(id.clone())))).await?;
            chosen = Some(Wanted::Id(id));
        } else if self.reserve == Some(false) {
            for id in fleet.reserved_by(client) {
                fleet.release(&id, Some(client)).await?;
            }
        }
        let (devices, own) = (phones.list().await?, fleet.reserved_by(client));
        let mut lines: Vec<String> =
            devices.iter().map(|device| line(device, chosen.as_ref(), &own)).collect();
        if lines.is_empty() {
            lines.push(NO_PHONE.into());
        } else if !call.policy().writes {
            lines.push("Write tools are off. The phone's owner can run `tapgate writes on`.".into());
        }
        Ok(Reply::from_text(lines.join("\n")))
    }
}

fn line(device: &DeviceReport, chosen: Option<&Wanted>, own: &[DeviceId]) -> String {
    let serial = if device.serial.contains(' ') { quoted(&device.serial) } else { device.serial.clone() };
    let facts = [
        Some(device.state.clone()),
        device.name.as_ref().map(|name| format!("named {name}")),
        device.model.as_deref().map(quoted),
        device.android.as_ref().map(|release| format!("Android {}", quoted(release).trim_matches('"'))),
        device.driver.as_ref().map(|driver| format!("{} driver ({})", driver.name, driver.reason)),
        (!device.other_routes.is_empty()).then(|| format!("also {}", device.other_routes.join(" and "))),
        device.paused.then(|| "paused".into()),
        device.taken_over.then(|| "paused while its owner is using it".into()),
        device.reserved_by.as_deref().map(|client| {
            match own.iter().any(|id| Some(&id.0) == device.id.as_ref()) {
                true => "reserved by you".into(),
                false => format!("reserved by {}", quoted(client)),
            }
        }),
        chosen.is_some_and(|chosen| device.answers_to(chosen)).then(|| "chosen".into()),
    ];
    let remedy = device.remedy.as_ref().map(|remedy| format!(". {remedy}")).unwrap_or_default();
    format!("{serial}: {}{remedy}", facts.into_iter().flatten().collect::<Vec<_>>().join(", "))
}
