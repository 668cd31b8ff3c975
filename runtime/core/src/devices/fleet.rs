//! The routes that the adb servers list, and the devices behind those.

use std::collections::HashMap;
use std::sync::Arc;

use futures::FutureExt;
use futures::future::{BoxFuture, Shared};
use parking_lot::Mutex;
use tapgate_android::{Identity, Listing, ServerAddress, Transport};

use super::AdbAccess;
use super::actor::Device;
use super::claims::Claims;
use super::reservation::Reservations;
use super::servers::{Await, ServerList, Servers};
use super::wireless::Reconnections;
use crate::{Error, Result, Runtime};

#[derive(Default)]
pub(crate) struct Fleet {
    pub(super) servers: Servers,
    pub(super) claims: Claims,
    pub(super) reservations: Reservations,
    pub(super) reconnections: Reconnections,
    identities: Mutex<HashMap<RouteKey, Identifying>>,
    /// By id.
    devices: Mutex<HashMap<String, Arc<Device>>>,
}

/// Never reused, so a phone that was swapped is identified anew, and gets a new driver.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct RouteKey {
    pub server: ServerAddress,
    era: u64,
    serial: String,
    transport_id: Option<u64>,
}

type Identifying = Shared<BoxFuture<'static, Result<Arc<Known>>>>;

/// What a caller's servers have.
#[derive(Default)]
pub(super) struct Survey {
    pub routes: Vec<Route>,
    /// The servers that gave no list, each by its name or address.
    pub failures: Vec<(String, Error)>,
    /// Some server was not asked.
    pub is_partial: bool,
}

/// One line of an adb server's list: a way to a phone.
#[derive(Clone)]
pub(super) struct Route {
    /// What the caller writes for it: adb's serial, after `SERVER/` on a named server.
    pub name: String,
    pub listing: Listing,
    pub transport: Transport,
    pub key: RouteKey,
    /// Under way or done, for a route that is ready.
    identifying: Option<Identifying>,
}

pub(crate) struct Known {
    /// The same over every route to the phone.
    pub id: String,
    pub identity: Identity,
}

impl Runtime {
    /// Fails if no server gives a list. New routes begin to be identified, and none is waited for.
    pub(super) async fn survey(&self, adb: &AdbAccess, waits: Await) -> Result<Survey> {
        let lists = self.server_lists(adb, waits).await?;
        if let [ServerList { listings: Err(error), was_passed_over: false, .. }] = &lists[..] {
            return Err(error.clone());
        }
        let mut survey = Survey::default();
        for list in lists {
            survey.is_partial |= list.was_passed_over;
            self.fleet.forget_unlisted(&list);
            match &list.listings {
                Ok(listings) => {
                    survey.routes.extend(listings.iter().map(|listing| self.route(&list, listing)))
                }
                Err(error) => {
                    let name = list.name.unwrap_or_else(|| list.server.address().to_string());
                    survey.failures.push((name, error.clone()));
                }
            }
        }
        Ok(survey)
    }

    pub(super) fn device(&self, id: &str) -> Arc<Device> {
        Arc::clone(self.fleet.devices.lock().entry(id.into()).or_insert_with(|| Arc::new(Device::new(self))))
    }

    fn route(&self, list: &ServerList, listing: &Listing) -> Route {
        let after = |server: &Option<String>| match server {
            Some(server) => format!("{server}/{}", listing.serial),
            None => listing.serial.clone(),
        };
        let key = RouteKey {
            server: list.server.address().clone(),
            era: list.server.era(),
            serial: listing.serial.clone(),
            transport_id: listing.transport_id,
        };
        let transport = list.server.transport(&listing.serial);
        let identify = || self.identify(transport.clone(), after(&list.qualifier));
        let identifying = listing
            .is_ready()
            .then(|| self.fleet.identities.lock().entry(key.clone()).or_insert_with(identify).clone());
        Route { name: after(&list.name), listing: listing.clone(), key, transport, identifying }
    }

    fn identify(&self, transport: Transport, place: String) -> Identifying {
        let runtime = self.clone();
        let identifying = async move {
            let identity = transport.identify().await?;
            Ok(Arc::new(Known { id: runtime.id_for(transport, place, &identity).await?, identity }))
        };
        let identifying = identifying.boxed().shared();
        // It has to finish even if nobody waits for it.
        tokio::spawn(identifying.clone());
        identifying
    }
}

impl Fleet {
    pub fn clear(&self) {
        self.identities.lock().clear();
        self.devices.lock().clear();
        self.servers.clear();
    }

    fn forget_unlisted(&self, list: &ServerList) {
        let is_listed = |RouteKey { era, serial, transport_id, .. }: &RouteKey| {
            let mut ready = list.listings.iter().flat_map(|all| all.iter()).filter(|one| one.is_ready());
            *era == list.server.era()
                && ready.any(|listing| listing.transport_id == *transport_id && listing.serial == *serial)
        };
        let mut identities = self.identities.lock();
        let count = identities.len();
        identities.retain(|key, identifying| {
            key.server != *list.server.address()
                || (is_listed(key) && !matches!(identifying.peek(), Some(Err(_))))
        });
        if identities.len() < count {
            let in_use = |id: &String| identities.values().filter_map(known).any(|known| known.id == *id);
            self.devices.lock().retain(|id, _| in_use(id));
        }
    }
}

impl Route {
    /// Who is there, if that has been found out.
    pub fn known(&self) -> Option<Arc<Known>> {
        known(self.identifying.as_ref()?)
    }

    /// Waits to find out who is there. A route that is not ready fails with its remedy.
    pub async fn identified(&self) -> Result<Arc<Known>> {
        let Some(identifying) = &self.identifying else {
            let (name, state, remedy) = (&self.name, &self.listing.state, self.listing.remedy());
            return Err(Error::unreachable(format!(
                "The phone {name} is not ready: adb says `{state}`. {}",
                remedy.unwrap_or_default()
            )));
        };
        identifying.clone().await
    }

    /// A cable is faster and steadier than Wi-Fi.
    pub fn is_wireless(&self) -> bool {
        is_wireless(&self.listing.serial)
    }
}

pub(super) fn is_wireless(serial: &str) -> bool {
    serial.contains(':') || serial.contains("._tcp")
}

fn known(identifying: &Identifying) -> Option<Arc<Known>> {
    identifying.peek()?.clone().ok()
}
