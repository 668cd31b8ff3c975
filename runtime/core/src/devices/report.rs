//! The list of phones, for people and models.

use std::time::Duration;

use futures::future::join_all;
use serde::{Deserialize, Serialize};
use tapgate_android::{Examination, Identity};

use super::AdbAccess;
use super::choosing::Chosen;
use super::fleet::Route;
use crate::{Result, Runtime};

/// A phone says who it is within a fraction of this, so a listing does not wait on a hung one.
const PATIENCE: Duration = Duration::from_secs(2);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct DeviceReport {
    /// As adb lists the route in use.
    pub serial: String,
    pub other_routes: Vec<String>,
    /// The hardware serial, where the phone has one of its own.
    pub id: Option<String>,
    pub name: Option<String>,
    /// `ready`, `not answering`, or what adb says.
    pub state: String,
    /// What to do about a phone that is not ready.
    pub remedy: Option<String>,
    pub model: Option<String>,
    pub android: Option<String>,
    pub api: Option<u32>,
    pub driver: Option<DriverReport>,
    pub paused: bool,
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
            .chain(&self.name)
            .any(|name| name == wanted)
    }
}

impl Runtime {
    /// One entry for each phone, however many routes lead to it, and one for each route that is not ready.
    pub async fn devices(&self, adb: &AdbAccess) -> Result<Vec<DeviceReport>> {
        let routes = self.routes(adb).await?;
        join_all(routes.iter().map(|route| tokio::time::timeout(PATIENCE, route.identified()))).await;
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
            let mut serials: Vec<String> =
                chosen.routes.iter().map(|route| route.listing.serial.clone()).collect();
            let link = self.link_to(chosen).await?;
            serials.retain(|serial| serial != link.transport.serial());
            let driver = link.driver.status();
            reports.push(DeviceReport {
                serial: link.transport.serial().into(),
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
            });
        }
        Ok(reports)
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

fn unready(route: &Route) -> DeviceReport {
    let listing = &route.listing;
    let (state, remedy) = if listing.is_ready() {
        (
            "not answering".into(),
            Some("It may be starting up. If it stays so, reconnect it or restart it.".into()),
        )
    } else {
        (listing.state.clone(), listing.remedy())
    };
    DeviceReport {
        serial: listing.serial.clone(),
        state,
        remedy,
        model: listing.model.clone(),
        ..DeviceReport::default()
    }
}
