//! The routes that the adb servers list, and the devices behind those.

use std::collections::HashMap;
use std::sync::Arc;

use futures::FutureExt;
use futures::future::{BoxFuture, Shared};
use parking_lot::Mutex;
use tapgate_android::{Identity, Listing, ServerAddress, Transport};
use tapgate_home::{Config, DeviceId, Error, Result, RouteName, Store, Tables};

use crate::actor::{Device, TakeRecording};
use crate::actors::{Actors, ask};
use crate::claims::Claims;
use crate::emulators::{Emulators, Place};
use crate::ref_counter::RefCounter;
use crate::servers::{AdbAccess, Await, ServerList, Servers};
use crate::wireless::Reconnections;

/// Every phone that any caller has reached.
pub struct Fleet {
    pub(crate) store: Arc<Store>,
    pub(crate) actors: Arc<Actors>,
    pub(crate) refs: Arc<RefCounter>,
    pub(crate) servers: Servers,
    pub(crate) claims: Claims,
    pub(crate) emulators: Emulators,
    pub(crate) reconnections: Reconnections,
    pub(crate) devices: Mutex<HashMap<DeviceId, Arc<Device>>>,
    identities: Mutex<HashMap<RouteKey, Identifying>>,
}

/// The fleet as one caller sees it: through its adb server, and by the config as it was when it asked.
#[derive(Clone)]
pub struct Phones {
    pub(crate) fleet: Arc<Fleet>,
    pub(crate) adb: AdbAccess,
    /// A phone can be paused by its name even while the config is broken.
    config: Result<Arc<Config>>,
}

/// Never reused, so a phone that was swapped is identified anew, and gets a new driver.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct RouteKey {
    pub server: ServerAddress,
    era: u64,
    serial: String,
    transport_id: Option<u64>,
}

type Identifying = Shared<BoxFuture<'static, Result<Arc<Known>>>>;

/// What a caller's servers have.
#[derive(Default)]
pub(crate) struct Survey {
    pub routes: Vec<Route>,
    /// The servers that gave no list, each by its name or address.
    pub failures: Vec<(String, Error)>,
    /// Some server was not asked.
    pub is_partial: bool,
}

/// One line of an adb server's list: a way to a phone.
#[derive(Clone)]
pub(crate) struct Route {
    pub name: RouteName,
    pub listing: Listing,
    pub transport: Transport,
    pub key: RouteKey,
    /// Under way or done, for a route that is ready.
    identifying: Option<Identifying>,
}

pub struct Known {
    pub id: DeviceId,
    pub identity: Identity,
}

impl Phones {
    /// Fails if no server gives a list. New routes begin to be identified, and none is waited for.
    pub(crate) async fn survey(&self, waits: Await) -> Result<Survey> {
        let lists = self.server_lists(waits).await?;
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

    pub(crate) fn config(&self) -> Result<&Config> {
        self.config.as_deref().map_err(Clone::clone)
    }

    pub(crate) fn tables(&self) -> Arc<Tables> {
        self.fleet.store.tables()
    }

    fn route(&self, list: &ServerList, listing: &Listing) -> Route {
        let place = |name: &Option<String>| Place {
            server: list.server.clone(),
            prefix: name.as_ref().map(|name| format!("{name}/")).unwrap_or_default(),
            serial: listing.serial.clone(),
        };
        let key = RouteKey {
            server: list.server.address().clone(),
            era: list.server.era(),
            serial: listing.serial.clone(),
            transport_id: listing.transport_id,
        };
        let transport = list.server.transport(&listing.serial);
        let identify = || self.identify(transport.clone(), place(&list.qualifier));
        let identifying = listing
            .is_ready()
            .then(|| self.fleet.identities.lock().entry(key.clone()).or_insert_with(identify).clone());
        Route {
            name: RouteName(place(&list.name).name()),
            listing: listing.clone(),
            key,
            transport,
            identifying,
        }
    }

    fn identify(&self, transport: Transport, place: Place) -> Identifying {
        let fleet = Arc::clone(&self.fleet);
        let identifying = async move {
            let identity = transport.identify().await?;
            let id = match &identity.avd {
                Some(avd) => fleet.emulator_id(&place, avd, &identity).await?,
                None => fleet.id_for(transport, place.name(), &identity).await?,
            };
            Ok(Arc::new(Known { id, identity }))
        };
        let identifying = identifying.boxed().shared();
        // It has to finish even if nobody waits for it.
        tokio::spawn(identifying.clone());
        identifying
    }
}

impl Fleet {
    pub fn new(store: Arc<Store>, actors: Arc<Actors>) -> Arc<Self> {
        let refs = Arc::new(RefCounter::new(Arc::clone(&store)));
        let (servers, claims, emulators, reconnections, devices, identities) = Default::default();
        Arc::new(Self { store, actors, refs, servers, claims, emulators, reconnections, devices, identities })
    }

    pub fn phones(self: &Arc<Self>, adb: AdbAccess, config: Result<Arc<Config>>) -> Phones {
        Phones { fleet: Arc::clone(self), adb, config }
    }

    pub fn recordings(&self) -> usize {
        self.devices.lock().values().filter(|device| device.outside.status().is_recording).count()
    }

    pub async fn discard_recordings(&self) {
        let devices: Vec<_> = self.devices.lock().values().cloned().collect();
        for device in devices {
            // An actor that has died has none.
            let _ = ask(&device.actor(self).await, TakeRecording()).await;
        }
    }

    /// Lets go of the phones.
    pub async fn close(&self) -> Result<()> {
        self.identities.lock().clear();
        self.devices.lock().clear();
        self.servers.clear();
        self.refs.close().await
    }

    pub(crate) fn device(&self, id: &DeviceId) -> Arc<Device> {
        Arc::clone(self.devices.lock().entry(id.clone()).or_insert_with(|| Arc::new(Device::new(self))))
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
            let in_use = |id: &DeviceId| identities.values().filter_map(known).any(|known| known.id == *id);
            // Whoever else holds a device is about to send its actor a message.
            self.devices
                .lock()
                .retain(|id, device| in_use(id) || device.unplug() || Arc::strong_count(device) > 1);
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

pub(crate) fn is_wireless(serial: &str) -> bool {
    serial.contains(':') || serial.contains("._tcp")
}

fn known(identifying: &Identifying) -> Option<Arc<Known>> {
    identifying.peek()?.clone().ok()
}
