//! A session keeps a phone for itself: the others can still look, and are told who holds it when they write.

use std::fmt;
use std::sync::{Arc, OnceLock, Weak};
use std::time::{Duration, Instant};

use serde_json::json;
use tapgate_home::{Client, DeviceId, Error, Result};
use tapgate_shared::text::quoted;

use crate::actor::{Device, Release, Renew, Reserve};
use crate::actors::ask;
use crate::fleet::{Fleet, Phones};
use crate::link::Link;

/// A token's session and the command line's never end, and a client that hangs must not keep a phone for ever.
const IDLE_LIMIT: Duration = Duration::from_secs(30 * 60);

/// One session's client. Sessions are told apart by it, even where their clients have one name.
pub type Holder = Arc<OnceLock<Client>>;

/// Another session's reservation.
#[derive(Clone, Debug, PartialEq)]
pub struct Reserved {
    pub client: String,
    idle: Duration,
}

pub(crate) struct Reservation {
    /// Dead once the session has ended.
    holder: Weak<OnceLock<Client>>,
    last_used: Instant,
}

impl Fleet {
    pub async fn reserve(&self, id: &DeviceId, holder: &Holder) -> Result<Result<(), Reserved>> {
        let device = self.device(id);
        ask(&device.actor(self).await, Reserve(Arc::clone(holder))).await
    }

    /// With no holder, whoever holds it. Gives whether there was a reservation to end.
    pub async fn release(&self, id: &DeviceId, holder: Option<&Holder>) -> Result<bool> {
        let Some(device) = self.devices.lock().get(id).cloned() else { return Ok(false) };
        ask(&device.actor(self).await, Release(holder.cloned())).await
    }

    pub fn reserved_by(&self, holder: &Holder) -> Vec<DeviceId> {
        let is_held =
            |device: &Device| device.outside.status().reservation().is_some_and(|held| held.is_by(holder));
        self.devices.lock().iter().filter(|(_, device)| is_held(device)).map(|(id, _)| id.clone()).collect()
    }

    /// Renews the holder's own reservation of the phone, or gives another's.
    pub fn note_use(&self, link: &Link, holder: &Holder) -> Option<Reserved> {
        // The link may be older than the phone's present actor.
        let device = self.devices.lock().get(&link.known.id).cloned()?;
        let status = device.outside.status();
        let held = status.reservation()?;
        if held.is_by(holder) {
            link.actor.do_send(Renew(Arc::clone(holder)));
            return None;
        }
        Some(held.describe())
    }
}

impl Phones {
    /// Ends a client's reservation of a phone.
    pub async fn release(&self, device: &str) -> Result<()> {
        if !self.fleet.release(&self.device_id(device).await?, None).await? {
            let device = quoted(device);
            return Err(Error::invalid(format!(
                "{device} is not reserved. `tapgate devices` shows which are."
            )));
        }
        self.fleet.store.record_owner("devices release", json!({"device": device}));
        Ok(())
    }
}

impl Reservation {
    pub fn new(holder: &Holder) -> Self {
        Self { holder: Arc::downgrade(holder), last_used: Instant::now() }
    }

    pub fn is_live(&self) -> bool {
        self.holder.strong_count() > 0 && self.last_used.elapsed() < IDLE_LIMIT
    }

    pub fn is_by(&self, holder: &Holder) -> bool {
        self.holder.as_ptr() == Arc::as_ptr(holder)
    }

    pub fn describe(&self) -> Reserved {
        let holder = self.holder.upgrade();
        let client = holder.as_deref().and_then(OnceLock::get).map_or("unnamed", Client::name).into();
        Reserved { client, idle: self.last_used.elapsed() }
    }
}

impl fmt::Display for Reserved {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let (client, seconds) = (quoted(&self.client), self.idle.as_secs());
        write!(
            formatter,
            "the phone is reserved by the client {client}, which last used it {seconds} s ago. Use another phone, \
             or wait. The phone's owner can run `tapgate devices release SERIAL`."
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reservation_lapses_when_idle() {
        let client = Holder::default();
        let holder = |idle| {
            // A machine that has just started has no such moment.
            let held =
                Reservation { last_used: Instant::now().checked_sub(idle)?, ..Reservation::new(&client) };
            held.is_live().then(|| held.describe().client)
        };
        assert_eq!((holder(Duration::ZERO).as_deref(), holder(IDLE_LIMIT)), (Some("unnamed"), None));
    }
}
