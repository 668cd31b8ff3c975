//! The adb servers in use, the routes that each lists, and the devices behind those.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use futures::FutureExt;
use futures::future::{BoxFuture, Shared};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tapgate_android::{Identity, Listing, Server, ServerAddress, Transport};

use super::actor::Device;
use crate::{Result, Runtime};

/// Where one caller's environment says that adb is. The config fills in the rest.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct AdbAccess {
    pub server: Option<String>,
    /// Starts the server when it is not running.
    pub program: Option<PathBuf>,
}

impl AdbAccess {
    /// From this process's variables and PATH.
    pub fn from_environment() -> Result<Self> {
        let server = ServerAddress::from_environment(|name| std::env::var(name).ok())?;
        Ok(Self { server: server.map(|address| address.to_string()), program: tapgate_android::find_adb() })
    }
}

#[derive(Default)]
pub(crate) struct Fleet {
    servers: Mutex<HashMap<ServerAddress, Server>>,
    identities: Mutex<HashMap<RouteKey, Identifying>>,
    /// For each hardware serial, the route that first showed it, and that phone's boot id.
    claims: Mutex<HashMap<String, (String, Option<String>)>>,
    /// By id.
    devices: Mutex<HashMap<String, Arc<Device>>>,
}

/// A transport id is never reused, so a phone that was swapped is identified anew.
pub(super) type RouteKey = (ServerAddress, String, Option<u64>);

type Identifying = Shared<BoxFuture<'static, Result<Arc<Known>>>>;

/// One line of an adb server's list: a way to a phone.
#[derive(Clone)]
pub(crate) struct Route {
    pub listing: Listing,
    pub transport: Transport,
    pub(super) key: RouteKey,
    /// Under way or done, for a route that is ready.
    identifying: Option<Identifying>,
}

pub(crate) struct Known {
    /// The same over every route to the phone.
    pub id: String,
    pub identity: Identity,
}

impl Runtime {
    /// Every route of the caller's adb server. New ones begin to be identified, and none is waited for.
    pub(crate) async fn routes(&self, adb: &AdbAccess) -> Result<Vec<Route>> {
        let (server, listings) = self.list(adb).await?;
        let key =
            |listing: &Listing| (server.address().clone(), listing.serial.clone(), listing.transport_id);
        let mut identities = self.fleet.identities.lock();
        let count = identities.len();
        identities.retain(|known, identifying| {
            let listed = || {
                listings.iter().any(|listing| {
                    listing.is_ready() && listing.serial == known.1 && listing.transport_id == known.2
                })
            };
            known.0 != *server.address() || (listed() && !matches!(identifying.peek(), Some(Err(_))))
        });
        if identities.len() < count {
            let in_use = |id: &String| identities.values().filter_map(known).any(|known| known.id == *id);
            self.fleet.devices.lock().retain(|id, _| in_use(id));
        }
        let route = |listing: &Listing| {
            let transport = server.transport(&listing.serial);
            let identify = || self.identify(transport.clone());
            let identifying =
                listing.is_ready().then(|| identities.entry(key(listing)).or_insert_with(identify).clone());
            Route { listing: listing.clone(), key: key(listing), transport, identifying }
        };
        Ok(listings.iter().map(route).collect())
    }

    /// The caller's adb server, started if need be.
    pub(crate) async fn running_server(&self, adb: &AdbAccess) -> Result<Server> {
        Ok(self.list(adb).await?.0)
    }

    pub(super) fn device(&self, id: &str) -> Arc<Device> {
        Arc::clone(self.fleet.devices.lock().entry(id.into()).or_insert_with(|| Arc::new(Device::new(self))))
    }

    async fn list(&self, adb: &AdbAccess) -> Result<(Server, Arc<[Listing]>)> {
        let config = self.config.current()?;
        let address = adb.server.as_deref().map_or_else(|| Ok(config.adb_server.clone()), str::parse)?;
        let server =
            self.fleet.servers.lock().entry(address.clone()).or_insert_with(|| Server::new(address)).clone();
        let listings = server.devices(config.adb_path.as_deref().or(adb.program.as_deref())).await?;
        Ok((server, listings))
    }

    fn identify(&self, transport: Transport) -> Identifying {
        let runtime = self.clone();
        let identifying = async move {
            let identity = transport.identify().await?;
            Ok(Arc::new(Known { id: runtime.fleet.id_for(transport.serial(), &identity), identity }))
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
        self.servers.lock().clear();
    }

    /// The hardware serial, unless another attached phone has it too, as clones do.
    fn id_for(&self, serial: &str, identity: &Identity) -> String {
        let Some(hardware) = &identity.hardware_serial else {
            return serial.into();
        };
        let mut claims = self.claims.lock();
        claims.retain(|_, (route, _)| self.identities.lock().keys().any(|key| key.1 == *route));
        let (route, boot) =
            claims.entry(hardware.clone()).or_insert_with(|| (serial.into(), identity.boot_id.clone()));
        if route == serial {
            boot.clone_from(&identity.boot_id);
        }
        if *boot == identity.boot_id { hardware.clone() } else { format!("{hardware}@{serial}") }
    }
}

impl Route {
    /// Who is there, if that has been found out.
    pub fn known(&self) -> Option<Arc<Known>> {
        known(self.identifying.as_ref()?)
    }

    /// Waits to find out who is there. A route that is not ready fails with its remedy.
    pub async fn identified(&self) -> Result<Arc<Known>> {
        let Listing { serial, state, .. } = &self.listing;
        let Some(identifying) = &self.identifying else {
            let remedy = self.listing.remedy().unwrap_or_default();
            return Err(crate::Error::unreachable(format!(
                "The phone {serial} is not ready: adb says `{state}`. {remedy}"
            )));
        };
        identifying.clone().await
    }

    /// A cable is faster and steadier than Wi-Fi.
    pub(super) fn is_wireless(&self) -> bool {
        is_wireless(&self.listing.serial)
    }
}

pub(super) fn is_wireless(serial: &str) -> bool {
    serial.contains(':') || serial.contains("._tcp")
}

fn known(identifying: &Identifying) -> Option<Arc<Known>> {
    identifying.peek()?.clone().ok()
}
