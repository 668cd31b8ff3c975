//! The list of phones, for people and models.

use std::time::Duration;

use futures::future::join_all;
use serde::{Deserialize, Serialize};
use tapgate_android::{Examination, Identity};
use tapgate_home::{Error, Result};

use crate::actor::Detach;
use crate::actors::ask;
use crate::choosing::{Chosen, Wanted};
use crate::fleet::{Phones, Route, Survey};
use crate::link::Link;
use crate::servers::Await;

/// A phone says who it is within a fraction of this, so a listing does not wait on a hung one.
const PATIENCE: Duration = Duration::from_secs(2);

/// Enough for a wireless phone that is there to be attached again, and little to lose on one that is not.
const RECONNECTING: Duration = Duration::from_millis(500);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct DeviceReport {
    /// The route in use: adb's serial, after `SERVER/` on a server that the config names.
    pub serial: String,
    pub other_routes: Vec<String>,
    /// The hardware serial, where the phone has one of its own.
    pub id: Option<String>,
    pub name: Option<String>,
    /// `ready`, `not answering`, `away`, or what adb says.
    pub state: String,
    /// What to do about a phone that is not ready.
    pub remedy: Option<String>,
    pub model: Option<String>,
    pub android: Option<String>,
    pub api: Option<u32>,
    pub driver: Option<DriverReport>,
    pub paused: bool,
    /// The owner is operating it from the console.
    #[serde(default)]
    pub taken_over: bool,
    /// The client that has reserved it.
    pub reserved_by: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DriverReport {
    pub name: String,
    pub reason: String,
}

impl DeviceReport {
    pub fn answers_to(&self, wanted: &Wanted) -> bool {
        let mut names =
            [&self.serial].into_iter().chain(&self.other_routes).chain(&self.id).chain(&self.name);
        self.id.as_deref() == Some(wanted.text()) || names.any(|name| wanted.is_written(name))
    }
}

impl Phones {
    /// One entry for each phone, however many routes lead to it, and one for each route, server or remembered
    /// phone that is not ready.
    pub async fn list(&self) -> Result<Vec<DeviceReport>> {
        let mut survey = self.identified_survey().await?;
        if self.reconnect(self.missing_wireless(&survey.routes), RECONNECTING).await {
            survey = self.identified_survey().await?;
        }
        let Survey { routes, failures, .. } = survey;
        let tables = self.tables();
        let mut reports: Vec<DeviceReport> = Vec::new();
        for route in &routes {
            let Some(known) = route.known() else {
                reports.push(unready(route));
                continue;
            };
            if reports.iter().any(|report| report.id.as_ref() == Some(&known.id.0)) {
                continue;
            }
            let chosen = Chosen::among(&routes, known.clone());
            let mut serials: Vec<String> = chosen.routes.iter().map(|route| route.name.to_string()).collect();
            let link = self.link_to(chosen).await?;
            serials.retain(|serial| **serial != *link.route);
            let driver = link.driver.status();
            reports.push(DeviceReport {
                serial: link.route.to_string(),
                other_routes: serials,
                id: Some(known.id.to_string()),
                name: tables.device_names.get(&known.id).map(ToString::to_string),
                state: "ready".into(),
                remedy: None,
                model: Some(known.identity.model.clone()),
                android: Some(known.identity.release.clone()),
                api: Some(known.identity.api),
                driver: Some(DriverReport { name: driver.name.into(), reason: driver.reason }),
                paused: tables.policy.is_paused(Some(&known.id)),
                taken_over: tables.policy.taken_over.contains(&known.id.0),
                reserved_by: link.outside.status().reservation().map(|held| held.describe().client),
            });
        }
        for (id, phone) in self.missing_wireless(&routes) {
            reports.retain(|report| report.id.is_some() || report.serial != phone.address);
            let remedy = format!(
                "Turn on its wireless debugging, on this network. If it stays away, run `tapgate connect` with the \
                 address that it shows there; `tapgate disconnect {}` forgets it.",
                phone.address
            );
            let name = tables.device_names.get(&id).map(ToString::to_string);
            reports.push(DeviceReport { name, id: Some(id.0), ..trouble(phone.address, "away", remedy) });
        }
        let silent =
            |(name, failure): (_, Error)| trouble(format!("{name}/"), "not answering", failure.to_string());
        reports.extend(failures.into_iter().map(silent));
        Ok(reports)
    }

    async fn identified_survey(&self) -> Result<Survey> {
        let survey = self.survey(Await::All).await?;
        join_all(survey.routes.iter().map(|route| tokio::time::timeout(PATIENCE, route.identified()))).await;
        Ok(survey)
    }

    /// Tries both drivers on a phone, reading only.
    pub async fn examine(&self, device: Option<&str>) -> Result<(Identity, Examination)> {
        let Link { known, transport, outside, actor, .. } =
            self.link(device.map(Wanted::written).as_ref()).await?;
        let _lease = outside.turnstile.enter().await?;
        // Our own helper would hold the automation slot against the examination.
        ask(&actor, Detach()).await?;
        Ok((known.identity.clone(), tapgate_android::examine(transport, &known.identity).await))
    }
}

fn unready(Route { name, listing, .. }: &Route) -> DeviceReport {
    let starting = || "It may be starting up. If it stays so, reconnect it or restart it.".into();
    let state = if listing.is_ready() { "not answering" } else { &listing.state };
    DeviceReport {
        model: listing.model.clone(),
        ..trouble(name.to_string(), state, listing.remedy().unwrap_or_else(starting))
    }
}

fn trouble(serial: String, state: &str, remedy: String) -> DeviceReport {
    DeviceReport { serial, state: state.into(), remedy: Some(remedy), ..DeviceReport::default() }
}
