//! The list of phones, for people and models.

use std::time::Duration;

use futures::future::join_all;
use serde::{Deserialize, Serialize};
use tapgate_android::{Examination, Identity};

use super::AdbAccess;
use super::choosing::{Chosen, by_id};
use super::fleet::{Route, Survey};
use super::servers::Await;
use crate::{Result, Runtime};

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
    /// The client that has reserved it.
    pub reserved_by: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DriverReport {
    pub name: String,
    pub reason: String,
}

impl DeviceReport {
    pub(crate) fn answers_to(&self, wanted: &str) -> bool {
        [&self.serial]
            .into_iter()
            .chain(&self.other_routes)
            .chain(&self.id)
            .chain(&self.id.as_deref().map(by_id))
            .chain(&self.name)
            .any(|name| name == wanted)
    }
}

impl Runtime {
    /// One entry for each phone, however many routes lead to it, and one for each route, server or remembered
    /// phone that is not ready.
    pub async fn devices(&self, adb: &AdbAccess) -> Result<Vec<DeviceReport>> {
        let mut survey = self.identified_survey(adb).await?;
        if self.reconnect(adb, self.missing_wireless(adb, &survey.routes), RECONNECTING).await {
            survey = self.identified_survey(adb).await?;
        }
        let Survey { routes, failures, .. } = survey;
        let tables = self.tables();
        let mut reports: Vec<DeviceReport> = Vec::new();
        for route in &routes {
            let Some(known) = route.known() else {
                reports.push(unready(route));
                continue;
            };
            if reports.iter().any(|report| report.id.as_ref() == Some(&known.id)) {
                continue;
            }
            let chosen = Chosen::among(&routes, known.clone());
            let mut serials: Vec<String> = chosen.routes.iter().map(|route| route.name.clone()).collect();
            let link = self.link_to(chosen).await?;
            serials.retain(|serial| **serial != *link.name);
            let driver = link.driver.status();
            reports.push(DeviceReport {
                serial: link.name.to_string(),
                other_routes: serials,
                id: Some(known.id.clone()),
                name: tables.device_names.get(&known.id).cloned(),
                state: "ready".into(),
                remedy: None,
                model: Some(known.identity.model.clone()),
                android: Some(known.identity.release.clone()),
                api: Some(known.identity.api),
                driver: Some(DriverReport { name: driver.name.into(), reason: driver.reason }),
                paused: tables.policy.is_paused(Some(&known.id)),
                reserved_by: self.fleet.reservations.holder(&known.id),
            });
        }
        for (id, phone) in self.missing_wireless(adb, &routes) {
            reports.retain(|report| report.id.is_some() || report.serial != phone.address);
            let remedy = format!(
                "Turn on its wireless debugging, on this network. If it stays away, run `tapgate connect` with the \
                 address that it shows there; `tapgate disconnect {}` forgets it.",
                phone.address
            );
            let name = tables.device_names.get(&id).cloned();
            reports.push(DeviceReport { name, id: Some(id), ..trouble(phone.address, "away", remedy) });
        }
        let silent = |(name, failure): (_, crate::Error)| {
            trouble(format!("{name}/"), "not answering", failure.to_string())
        };
        reports.extend(failures.into_iter().map(silent));
        Ok(reports)
    }

    async fn identified_survey(&self, adb: &AdbAccess) -> Result<Survey> {
        let survey = self.survey(adb, Await::All).await?;
        join_all(survey.routes.iter().map(|route| tokio::time::timeout(PATIENCE, route.identified()))).await;
        Ok(survey)
    }

    /// Tries both drivers on a phone, reading only.
    pub async fn examine(&self, adb: &AdbAccess, device: Option<&str>) -> Result<(Identity, Examination)> {
        let link = self.link(adb, device).await?;
        let (transport, known) = (link.transport.clone(), link.known.clone());
        // Our own helper would hold the automation slot against the examination.
        let _lease = link.rest().await?;
        Ok((known.identity.clone(), tapgate_android::examine(transport, &known.identity).await))
    }
}

fn unready(Route { name, listing, .. }: &Route) -> DeviceReport {
    let starting = || "It may be starting up. If it stays so, reconnect it or restart it.".into();
    let state = if listing.is_ready() { "not answering" } else { &listing.state };
    DeviceReport {
        model: listing.model.clone(),
        ..trouble(name.clone(), state, listing.remedy().unwrap_or_else(starting))
    }
}

fn trouble(serial: String, state: &str, remedy: String) -> DeviceReport {
    DeviceReport { serial, state: state.into(), remedy: Some(remedy), ..DeviceReport::default() }
}
