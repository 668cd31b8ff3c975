//! A session keeps a phone for itself: the others can still look, and are told who holds it when they write.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock, Weak};
use std::time::{Duration, Instant};

use parking_lot::{Mutex, MutexGuard};
use serde_json::json;

use super::AdbAccess;
use crate::policy::Client;
use crate::text::quoted;
use crate::{Error, Result, Runtime, Session};

/// A token's session and the command line's never end, and a client that hangs must not keep a phone for ever.
const IDLE_LIMIT: Duration = Duration::from_secs(30 * 60);

/// By device id.
#[derive(Default)]
pub(super) struct Reservations(Mutex<HashMap<String, Reservation>>);

struct Reservation {
    session: uuid::Uuid,
    /// Dead once the session has ended.
    client: Weak<OnceLock<Client>>,
    last_used: Instant,
}

impl Session {
    pub(crate) fn reserve(&self, device: &str) -> Result<(), String> {
        let mut reservations = self.runtime.fleet.reservations.live();
        let new = || Reservation {
            session: self.id,
            client: Arc::downgrade(&self.client),
            last_used: Instant::now(),
        };
        reservations.entry(device.into()).or_insert_with(new).admit(self)
    }

    /// With no device, all that this session holds.
    pub(crate) fn release(&self, device: Option<&str>) {
        let is_meant = |id: &str| device.is_none_or(|device| device == id);
        self.runtime.fleet.reservations.live().retain(|id, held| held.session != self.id || !is_meant(id));
    }

    /// Renews this session's reservation of the phone. Fails, with the reason, if it is another's.
    pub(crate) fn pass_reservation(&self, device: &str) -> Result<(), String> {
        self.runtime.fleet.reservations.live().get_mut(device).map_or(Ok(()), |held| held.admit(self))
    }

    pub(crate) fn reserved(&self) -> Vec<String> {
        let reservations = self.runtime.fleet.reservations.live();
        reservations.iter().filter(|(_, held)| held.session == self.id).map(|(id, _)| id.clone()).collect()
    }
}

impl Runtime {
    /// Ends a client's reservation of a phone.
    pub async fn release_device(&self, adb: &AdbAccess, device: &str) -> Result<()> {
        let id = self.device_id(adb, device).await?;
        self.fleet.reservations.live().remove(&id).ok_or_else(|| {
            Error::invalid(format!("{} is not reserved. `tapgate devices` shows which are.", quoted(device)))
        })?;
        self.record_owner("devices release", json!({"device": device}));
        Ok(())
    }
}

impl Reservations {
    /// The client that holds the phone.
    pub fn holder(&self, device: &str) -> Option<String> {
        self.live().get(device).map(Reservation::holder)
    }

    fn live(&self) -> MutexGuard<'_, HashMap<String, Reservation>> {
        let mut reservations = self.0.lock();
        reservations
            .retain(|_, held| held.client.strong_count() > 0 && held.last_used.elapsed() < IDLE_LIMIT);
        reservations
    }
}

impl Reservation {
    fn holder(&self) -> String {
        let client = self.client.upgrade();
        client.as_deref().and_then(OnceLock::get).map_or("unnamed", Client::name).into()
    }

    fn admit(&mut self, session: &Session) -> Result<(), String> {
        if self.session != session.id {
            return Err(format!(
                "the phone is reserved by the client {}, which last used it {} s ago. Use another phone, or \
                 wait. The phone's owner can run `tapgate devices release SERIAL`.",
                quoted(&self.holder()),
                self.last_used.elapsed().as_secs()
            ));
        }
        self.last_used = Instant::now();
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reservation_lapses_when_idle() {
        let (client, reservations) = (Arc::default(), Reservations::default());
        for (id, idle) in [("used", Duration::ZERO), ("idle", IDLE_LIMIT)] {
            // A machine that has just started has no such moment.
            let Some(last_used) = Instant::now().checked_sub(idle) else { continue };
            let held = Reservation { session: uuid::Uuid::nil(), client: Arc::downgrade(&client), last_used };
            reservations.0.lock().insert(id.into(), held);
        }
        assert_eq!(
            (reservations.holder("used").as_deref(), reservations.holder("idle")),
            (Some("unnamed"), None)
        );
    }
}
