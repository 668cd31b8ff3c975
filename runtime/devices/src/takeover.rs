//! The owner's own use of a phone. Their input passes no call, so no log and no observer hears of it.

use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::json;
use tapgate_android::{Input, Point, Waypoint};
use tapgate_home::{Change, DeviceId, Error, Result};
use tapgate_sandbox::wit::types::FailureKind;

use crate::actor::NoteOwner;
use crate::choosing::Wanted;
use crate::fleet::{Fleet, Phones};
use crate::handles::Writer;
use crate::lease::Lease;
use crate::link::Link;

/// Places are in device pixels.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum OwnerInput {
    Tap {
        at: (i32, i32),
        hold_ms: u16,
    },
    /// A straight stroke, after resting for `hold_ms`.
    Swipe {
        from: (i32, i32),
        to: (i32, i32),
        duration_ms: u16,
        hold_ms: u16,
    },
    /// A stroke with turns: each place, and the milliseconds since the first.
    Path(Vec<((i32, i32), u16)>),
    Key(u16),
    Text(String),
}

struct HandedOver {
    link: Link,
    _counted: Arc<()>,
}

impl Phones {
    /// No client can use the phone until [`Self::hand_back`], even after a restart of the host.
    pub async fn take_over(&self, device: &str) -> Result<()> {
        let link = self.link(Some(&Wanted::written(device))).await?;
        let change = Change::taken_over(&link.known.id, true);
        self.fleet.store.administer(change, "console take over", json!({"device": device})).await?;
        link.actor.do_send(NoteOwner());
        Ok(())
    }

    /// With no device, every phone. Gives the ids of those that had been taken over.
    pub async fn hand_back(&self, device: Option<&str>) -> Result<Vec<String>> {
        let mut taken = Vec::from_iter(self.tables().policy.taken_over.iter().cloned());
        if let Some(device) = device.filter(|_| !taken.is_empty()) {
            let wanted = self.device_id(device).await?;
            taken.retain(|id| *id == wanted.0);
        }
        for id in &taken {
            let record = json!({"device": device.unwrap_or(id)});
            self.fleet.store.administer(Change::taken_over(id, false), "console hand back", record).await?;
        }
        Ok(taken)
    }

    /// On a screen that is off, it only turns that on.
    pub async fn send(&self, device: &str, input: OwnerInput) -> Result<()> {
        let (link, lease) = (self.link(Some(&Wanted::written(device))).await?, Lease::default());
        // A client's action that was under way ends first.
        lease.take(&link).await?;
        if !self.tables().policy.taken_over.contains(&link.known.id.0) {
            return Err(Error::refused("The assistants have this phone. Take it over first."));
        }
        let phone = Writer::new(link, lease);
        let sent = match phone.input(&input.into()).await {
            Err(error) if error.kind == FailureKind::Asleep => phone.wake().await.map(drop),
            sent => sent,
        };
        phone.link.actor.do_send(NoteOwner());
        sent
    }
}

impl Fleet {
    pub fn is_with_owner(&self, id: &DeviceId) -> bool {
        self.devices.lock().get(id).is_some_and(|device| Arc::strong_count(&device.outside.handed_over) > 1)
            || self.store.tables().policy.taken_over.contains(&id.0)
    }
}

impl Link {
    /// The phone is its owner's until the result is dropped.
    pub fn hand_over(&self) -> impl Send + use<> {
        HandedOver { link: self.clone(), _counted: Arc::clone(&self.outside.handed_over) }
    }
}

impl Drop for HandedOver {
    fn drop(&mut self) {
        self.link.actor.do_send(NoteOwner());
    }
}

impl From<OwnerInput> for Input {
    fn from(input: OwnerInput) -> Self {
        let (point, time) = (|(x, y)| Point { x, y }, |ms: u16| Duration::from_millis(ms.into()));
        match input {
            OwnerInput::Tap { at, hold_ms } => Self::Tap { at: point(at), count: 1, hold: time(hold_ms) },
            OwnerInput::Swipe { from, to, duration_ms, hold_ms } => Self::Swipe {
                from: point(from),
                to: point(to),
                duration: time(duration_ms),
                hold: time(hold_ms),
            },
            OwnerInput::Path(path) => {
                let path = path.into_iter().map(|(at, ms)| Waypoint { at: point(at), time: time(ms) });
                Self::Gesture { fingers: vec![path.collect()] }
            }
            OwnerInput::Key(code) => Self::Key { code: code.into(), hold: Duration::ZERO },
            OwnerInput::Text(text) => Self::Text { text, replace: None },
        }
    }
}
