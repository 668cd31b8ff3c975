//! A device's id, under which its rules, its pause and what was learned are kept.

use std::collections::HashMap;

use tapgate_android::Identity;
use tokio::sync::Mutex;

use super::fleet::RouteKey;
use crate::store::Change;
use crate::{Result, Runtime};

/// For each hardware serial, the phone whose id it is.
#[derive(Default)]
pub(super) struct Claims(Mutex<HashMap<String, Claim>>);

struct Claim {
    route: RouteKey,
    place: String,
    boot_id: Option<String>,
}

impl Runtime {
    /// The hardware serial, unless another phone has that too, as clones do. `place` names the route on any
    /// server, and stands in where there is no such serial.
    pub(super) async fn id_for(&self, route: RouteKey, place: String, identity: &Identity) -> Result<String> {
        let Some(hardware) = &identity.hardware_serial else { return Ok(place) };
        let mut claims = self.fleet.claims.0.lock().await;
        let claim = claims.get(hardware).filter(|claim| self.fleet.is_listed(&claim.route));
        if claim.is_some_and(|claim| claim.place != place && claim.boot_id == identity.boot_id) {
            return Ok(hardware.clone());
        }
        let kept = self.tables().cloned_serials.get(hardware).cloned();
        let holder = kept.clone().or_else(|| claim.map(|claim| claim.place.clone()));
        if let Some(holder) = holder.filter(|holder| *holder != place) {
            // Or whichever answered first after a restart would get the other's permissions.
            if kept.is_none() {
                self.change(Change::cloned_serial(hardware.clone(), holder)).await?;
            }
            return Ok(format!("{hardware}@{place}"));
        }
        claims.insert(hardware.clone(), Claim { route, place, boot_id: identity.boot_id.clone() });
        Ok(hardware.clone())
    }
}
