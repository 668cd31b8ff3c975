//! An emulator's id. It is known by its AVD, since its serial is only the first port that was free when it started.

use std::collections::HashMap;

use tapgate_android::{Identity, Server};
use tapgate_home::{Change, DeviceId, Result};
use tokio::sync::Mutex;

use crate::choosing::Wanted;
use crate::claims::PATIENCE;
use crate::fleet::{Fleet, Phones};
use crate::servers::qualifier;

/// Before an AVD's name, it keeps that apart from every serial.
const AVD_MARK: &str = "avd:";

/// For each AVD's id, adb's serial of the emulator that has it.
#[derive(Default)]
pub(crate) struct Emulators(Mutex<HashMap<String, String>>);

/// Where a route is.
pub(crate) struct Place {
    pub server: Server,
    /// Goes before a name on any server but the config's default one.
    pub prefix: String,
    pub serial: String,
}

impl Fleet {
    /// One AVD can run twice at once. The second is a phone of its own, which starts with the first's restrictions
    /// and hands its own back when it is found alone.
    pub(crate) async fn emulator_id(
        &self,
        place: &Place,
        avd: &str,
        identity: &Identity,
    ) -> Result<DeviceId> {
        let own = DeviceId(format!("{}{AVD_MARK}{avd}", place.prefix));
        let twin = DeviceId(format!("{own}@{}", place.serial));
        let (mut holders, tables) = (self.emulators.0.lock().await, self.store.tables());
        let (stored, was_twin) =
            (tables.cloned_serials.get(&*own), tables.cloned_serials.contains_key(&*twin));
        let mut changes = Vec::new();
        let id = match holders.get(&*own).or(stored) {
            Some(holder) if place.has_twin_at(holder, identity).await => {
                // Or whichever answered first after a restart would get the other's permissions.
                if stored != Some(holder) {
                    changes.push(Change::cloned_serial(own.0.clone(), Some(holder.clone())));
                }
                if !was_twin {
                    changes.push(Change::copy_restrictions(own, twin.clone()));
                    changes.push(Change::cloned_serial(twin.0.clone(), Some(place.serial.clone())));
                }
                twin
            }
            _ => {
                if was_twin {
                    changes.push(Change::copy_restrictions(twin.clone(), own.clone()));
                    changes.push(Change::cloned_serial(twin.0, None));
                }
                if stored.is_some_and(|stored| *stored != place.serial) {
                    changes.push(Change::cloned_serial(own.0.clone(), Some(place.serial.clone())));
                }
                holders.insert(own.0.clone(), place.serial.clone());
                own
            }
        };
        // The id that tapgate 0.1.0 gave it.
        let former = DeviceId(identity.hardware_serial.clone().unwrap_or_else(|| place.name()));
        if self.store.knows_device(former.clone()).await? {
            changes.push(Change::move_device(former, id.clone()));
        }
        if let Some(change) = changes.into_iter().reduce(Change::and) {
            self.store.change(change.restricting(true)).await?;
        }
        Ok(id)
    }
}

impl Phones {
    /// An emulator answers to its id and to its AVD's name. On the caller's own server, neither needs the server's.
    pub(crate) fn is_emulator_called(&self, id: &DeviceId, wanted: &Wanted) -> bool {
        let Some((prefix, avd)) = id.split_once(AVD_MARK) else { return false };
        let own =
            self.own_server().ok().zip(self.config().ok()).and_then(|(own, config)| qualifier(&own, config));
        let is_own = prefix.strip_suffix('/') == own.as_deref();
        let prefixes = [Some(prefix).filter(|prefix| !prefix.is_empty()), is_own.then_some("")];
        let is_after =
            |prefix| ["", AVD_MARK].iter().any(|mark| wanted.is_written(&format!("{prefix}{mark}{avd}")));
        prefixes.into_iter().flatten().any(is_after)
    }
}

impl Place {
    /// Names the route on any server.
    pub fn name(&self) -> String {
        format!("{}{}", self.prefix, self.serial)
    }

    /// Whether another emulator of the same AVD answers there now. Two that woke from one snapshot share a boot id,
    /// but one emulator never has two consoles.
    async fn has_twin_at(&self, serial: &str, identity: &Identity) -> bool {
        if serial == self.serial {
            return false;
        }
        let are_consoles = [serial, &self.serial].iter().all(|serial| serial.starts_with("emulator-"));
        let other = tokio::time::timeout(PATIENCE, self.server.transport(serial).identify()).await;
        matches!(other, Ok(Ok(other)) if other.avd == identity.avd && (are_consoles || other.boot_id != identity.boot_id))
    }
}
