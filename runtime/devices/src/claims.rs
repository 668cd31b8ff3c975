//! A device's id, under which its rules, its pause and what was learned are kept.

use std::collections::HashMap;
use std::time::Duration;

use tapgate_android::{Identity, Transport};
use tapgate_home::{Change, DeviceId, Result};
use tokio::sync::Mutex;

use crate::fleet::Fleet;

/// A phone that is there says who it is within a fraction of this.
pub(crate) const PATIENCE: Duration = Duration::from_secs(2);

/// For each hardware serial, the phone whose id it is.
#[derive(Default)]
pub(crate) struct Claims(Mutex<HashMap<String, Claim>>);

struct Claim {
    transport: Transport,
    place: String,
    boot_id: Option<String>,
}

impl Fleet {
    /// The hardware serial, unless another phone has that too, as clones do. `place` names the route on any
    /// server, and stands in where there is no such serial.
    pub(crate) async fn id_for(
        &self,
        transport: Transport,
        place: String,
        identity: &Identity,
    ) -> Result<DeviceId> {
        let Some(hardware) = &identity.hardware_serial else { return Ok(DeviceId(place)) };
        let mut claims = self.claims.0.lock().await;
        let is_clone = match (claims.get(hardware), self.store.tables().cloned_serials.get(hardware)) {
            (Some(claim), _) if claim.boot_id == identity.boot_id => false,
            (_, Some(holder)) => *holder != place,
            (Some(claim), None) if claim.place != place && claim.is_another_phone(identity).await => {
                // Or whichever answered first after a restart would get the other's permissions.
                self.store.change(Change::cloned_serial(hardware.clone(), Some(claim.place.clone()))).await?;
                true
            }
            _ => false,
        };
        if is_clone {
            return Ok(DeviceId(format!("{hardware}@{place}")));
        }
        claims.insert(hardware.clone(), Claim { transport, place, boot_id: identity.boot_id.clone() });
        Ok(DeviceId(hardware.clone()))
    }
}

impl Claim {
    /// Only if it answers now: a phone that has restarted has another boot id too.
    async fn is_another_phone(&self, newcomer: &Identity) -> bool {
        let Ok(Ok(present)) = tokio::time::timeout(PATIENCE, self.transport.identify()).await else {
            return false;
        };
        present.hardware_serial == newcomer.hardware_serial && present.boot_id != newcomer.boot_id
    }
}
