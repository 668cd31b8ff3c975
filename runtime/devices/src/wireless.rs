//! Phones on Wi-Fi: attaching one, remembering it, and finding it again when its port has changed.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use futures::future::{BoxFuture, Shared, join_all};
use parking_lot::Mutex;
use serde_json::json;
use tapgate_android::{Announcement, Listing, Server};
use tapgate_home::{Change, DeviceId, Error, Result, WirelessPhone};
use tapgate_shared::text::quoted;

use crate::choosing::Wanted;
use crate::fleet::{Known, Phones, Route};
use crate::servers::Await;

/// How adb goes on listing a port that has closed.
const OFFLINE: &str = "offline";

/// The latest attempt for each remembered phone, by id. It gives whether the phone is back.
#[derive(Default)]
pub(crate) struct Reconnections(Mutex<HashMap<DeviceId, Shared<BoxFuture<'static, bool>>>>);

impl Phones {
    /// Attaches a phone by its network address and remembers it. Says what happened.
    pub async fn connect(&self, address: &str) -> Result<String> {
        let server = self.running_server().await?;
        let listing = server.attach(address).await?;
        self.fleet.store.record_owner("connect", json!({"address": address}));
        let Listing { serial, state, .. } = &listing;
        if let Some(remedy) = listing.remedy() {
            return Ok(format!(
                "Connected to {serial}, which is not ready ({state}). {remedy} Then connect again, so that \
                 tapgate remembers it."
            ));
        }
        let known = self.who_is_at(serial).await?;
        let announced = server.announcements().await.into_iter().find(|one| one.address == *serial);
        let phone = WirelessPhone {
            server: server.address().to_string(),
            address: serial.clone(),
            announced_as: announced.map(|announced| announced.name),
            hardware_serial: known.identity.hardware_serial.clone(),
        };
        self.fleet.store.change(Change::wireless(known.id.clone(), Some(phone))).await?;
        Ok(format!(
            "Connected to {serial}. tapgate reconnects it until you run `tapgate disconnect {serial}`."
        ))
    }

    /// Pairs with a phone's wireless debugging, and connects it if it announces itself. Says what happened.
    pub async fn pair(&self, address: &str, code: &str) -> Result<String> {
        let server = self.running_server().await?;
        let paired = server.pair(address, code).await?;
        self.fleet.store.record_owner("pair", json!({"address": address}));
        let host = paired.ip().to_string();
        for announced in server.announcements().await.iter().filter(|one| host_of(&one.address) == host) {
            if let Ok(connected) = self.connect(&announced.address).await {
                return Ok(format!("Paired with {paired}. {connected}"));
            }
        }
        Ok(format!(
            "Paired with {paired}. Now run `tapgate connect` with the address under Wireless debugging, whose \
             port is a different one."
        ))
    }

    /// Forgets a wireless phone, and detaches it if it is there.
    pub async fn disconnect(&self, device: &str) -> Result<()> {
        let id = self.device_id(device).await?;
        let server = self.running_server().await?;
        let mut routes = self
            .choose_attached(Some(&Wanted::Id(id.clone())))
            .await
            .map(|chosen| chosen.routes)
            .unwrap_or_default();
        routes.retain(|route| route.is_wireless() && route.key.server == *server.address());
        if routes.is_empty() && !self.tables().wireless.contains_key(&id) {
            return Err(Error::invalid(format!(
                "{} was not connected over Wi-Fi by this machine. `tapgate devices` shows its routes.",
                quoted(device)
            )));
        }
        self.fleet
            .store
            .administer(Change::wireless(id, None), "disconnect", json!({"device": device}))
            .await?;
        for route in routes {
            server.detach(&route.listing.serial).await?;
        }
        Ok(())
    }

    /// The remembered phones of the caller's server to which none of these routes leads, by id.
    pub(crate) fn missing_wireless(&self, routes: &[Route]) -> Vec<(DeviceId, WirelessPhone)> {
        let own = self.own_server().map(|address| address.to_string()).unwrap_or_default();
        let is_there = |id: &DeviceId, phone: &WirelessPhone| {
            let leads_there = |route: &Route| match route.known() {
                Some(known) => known.id == *id,
                None => route.name.0 == phone.address && route.listing.state != OFFLINE,
            };
            routes.iter().any(leads_there)
        };
        let tables = self.tables();
        let missing =
            tables.wireless.iter().filter(|(id, phone)| phone.server == own && !is_there(id, phone));
        missing.map(|(id, phone)| (id.clone(), phone.clone())).collect()
    }

    /// Whether any is back within `patience`. Attempts that take longer go on by themselves.
    pub(crate) async fn reconnect(&self, phones: Vec<(DeviceId, WirelessPhone)>, patience: Duration) -> bool {
        let attempt = |(id, phone): (DeviceId, WirelessPhone)| {
            let mut attempts = self.fleet.reconnections.0.lock();
            attempts.retain(|_, attempt| attempt.peek().is_none());
            let begin = || {
                let phones = self.clone();
                let finding = async move { phones.find_again(&phone).await.unwrap_or(false) };
                let finding = finding.boxed().shared();
                tokio::spawn(finding.clone());
                finding
            };
            tokio::time::timeout(patience, attempts.entry(id).or_insert_with(begin).clone())
        };
        let attempts: Vec<_> = phones.into_iter().map(attempt).collect();
        join_all(attempts).await.contains(&Ok(true))
    }

    async fn find_again(&self, phone: &WirelessPhone) -> Result<bool> {
        let server = self.running_server().await?;
        let is_its = |announced: &&Announcement| match &phone.announced_as {
            Some(name) => *name == announced.name,
            None => host_of(&announced.address) == host_of(&phone.address),
        };
        let announcements = server.announcements().await;
        let announced = announcements.iter().filter(is_its).map(|announced| &announced.address);
        for address in announced.chain([&phone.address]).collect::<Vec<_>>() {
            let listed = server.devices(None).await?;
            // Attached already: it is this phone, not yet identified, or one that is not ours to detach.
            if listed.iter().any(|listing| listing.serial == *address && listing.is_ready()) {
                continue;
            }
            let Ok(listing) = server.attach(address).await else { continue };
            // One that waits for its owner's leave stays, or the prompt would go with the connection.
            let Ok(found) = self.who_is_at(&listing.serial).await else { continue };
            // Anyone can announce a name, and another phone may have been given the address.
            if found.identity.hardware_serial == phone.hardware_serial {
                detach_stale(&server, &listed, &listing.serial).await;
                return Ok(true);
            }
            server.detach(&listing.serial).await?;
        }
        Ok(false)
    }

    async fn who_is_at(&self, serial: &str) -> Result<Arc<Known>> {
        let survey = self.survey(Await::Sound).await?;
        let gone = || Error::unreachable(format!("{serial} dropped the connection. Connect it again."));
        survey.routes.iter().find(|route| route.name.0 == serial).ok_or_else(gone)?.identified().await
    }
}

async fn detach_stale(server: &Server, listed: &[Listing], live: &str) {
    let is_stale = |listing: &&Listing| {
        listing.state == OFFLINE && listing.serial != live && host_of(&listing.serial) == host_of(live)
    };
    for listing in listed.iter().filter(is_stale) {
        if let Err(error) = server.detach(&listing.serial).await {
            tracing::debug!("{error}");
        }
    }
}

fn host_of(address: &str) -> &str {
    address.rsplit_once(':').map_or(address, |(host, _)| host)
}
