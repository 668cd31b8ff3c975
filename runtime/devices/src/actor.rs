//! One actor for each phone. It owns all that belongs to the phone; callers do the I/O.

use std::sync::Arc;
use std::time::{Duration, Instant};

use actix::{Actor, Addr, Context};
use parking_lot::{Mutex, RwLock, RwLockReadGuard};
use tapgate_android::{Driver, DriverSettings, Transport, open_driver};
use tapgate_home::{Error, Result};
use tokio::sync::watch;

use crate::choosing::NO_PHONE;
use crate::fleet::{Fleet, Known, Route, RouteKey};
use crate::lease::Turnstile;
use crate::reading::Reading;
use crate::recording::RunningRecording;
use crate::ref_counter::RefCounter;
use crate::refs::{Fingerprints, RefTable};
use crate::reservation::{Holder, Reservation, Reserved};
use crate::view::TapOnScreen;

const FIRST_BACK_OFF: Duration = Duration::from_millis(50);
const LONGEST_BACK_OFF: Duration = Duration::from_secs(5);

/// Keeps a phone's actor alive.
pub(crate) struct Device {
    life: Mutex<Life>,
    pub outside: Arc<Outside>,
}

/// The part of an actor that callers use without waiting for it. A successor inherits it, so that a panic lets in
/// no second writer.
#[derive(Default)]
pub(crate) struct Outside {
    pub turnstile: Turnstile,
    status: RwLock<Status>,
    /// When the phone last got an input. It is also sent when anything else that the owner's view shows has changed.
    pub stirred: watch::Sender<Option<Instant>>,
    /// Each call that has handed the phone to its owner holds a clone.
    pub handed_over: Arc<()>,
}

/// Only the actor changes it.
#[derive(Default)]
pub(crate) struct Status {
    reservation: Option<Reservation>,
    pub is_recording: bool,
    /// The tree that a client read last, unless the phone has been written to since.
    pub last_seen: Option<Arc<Reading>>,
}

pub(crate) struct DeviceActor {
    outside: Arc<Outside>,
    counter: Arc<RefCounter>,
    recording: Option<RunningRecording>,
    plugged: Plugged,
}

#[derive(Clone)]
pub(crate) struct Attachment {
    pub route: RouteKey,
    settings: DriverSettings,
    pub transport: Transport,
    pub driver: Arc<dyn Driver>,
}

/// What goes when the last route to the phone does.
#[derive(Default)]
struct Plugged {
    attachment: Option<Attachment>,
    refs: RefTable,
    latest: Option<Arc<Reading>>,
    last_tap: Option<TapOnScreen>,
    since: SinceReading,
}

/// What has happened since a client's call last read a tree.
#[derive(Clone, Copy, Default)]
pub struct SinceReading {
    pub written: bool,
    /// A client has had a picture, which may show what the tree does not.
    pub pictured: bool,
    /// When the screen last gave no tree.
    pub failed: Option<Instant>,
}

struct Life {
    actor: Addr<DeviceActor>,
    born: Instant,
    back_off: Duration,
}

crate::messages! {
    DeviceActor, survives_a_panic: false;
    pub(crate) Open => open(routes: Vec<Route>, known: Arc<Known>, settings: DriverSettings)
        -> Result<(Attachment, Option<Arc<Reading>>, SinceReading)>;
    pub(crate) Detach => detach() -> ();
    pub(crate) Unplug => unplug() -> ();
    pub(crate) GiveRefs => give_refs(reading: Reading, prints: Fingerprints) -> Arc<Reading>;
    pub(crate) See => see(reading: Reading, prints: Fingerprints) -> (Arc<Reading>, bool);
    pub(crate) NoteWrite => note_write() -> ();
    pub(crate) NoteOwner => note_owner() -> ();
    pub(crate) NotePicture => note_picture() -> ();
    pub(crate) NoteUnreadable => note_unreadable() -> ();
    pub(crate) NoteTap => note_tap(tap: TapOnScreen) -> ();
    pub(crate) LastTap => last_tap() -> Option<TapOnScreen>;
    pub(crate) Reserve => reserve(holder: Holder) -> Result<(), Reserved>;
    pub(crate) Renew => renew(holder: Holder) -> ();
    pub(crate) Release => release(holder: Option<Holder>) -> bool;
    pub(crate) KeepRecording => keep_recording(recording: RunningRecording) -> bool;
    pub(crate) TakeRecording => take_recording() -> Option<RunningRecording>;
}

impl Actor for DeviceActor {
    type Context = Context<Self>;
}

impl DeviceActor {
    fn open(
        &mut self,
        routes: Vec<Route>,
        known: Arc<Known>,
        settings: DriverSettings,
    ) -> Result<(Attachment, Option<Arc<Reading>>, SinceReading)> {
        // A route that works is kept, even when a better one turns up: changing restarts the helper.
        let serves = |kept: &Attachment| {
            kept.settings == settings && routes.iter().any(|route| route.key == kept.route)
        };
        let attachment = match self.plugged.attachment.take().filter(serves) {
            Some(attachment) => attachment,
            None => {
                let Route { key, transport, .. } =
                    routes.into_iter().next().ok_or_else(|| Error::unreachable(NO_PHONE))?;
                let driver = open_driver(transport.clone(), &known.identity, settings);
                self.outside.stir();
                Attachment { route: key, settings, transport, driver }
            }
        };
        Ok((
            self.plugged.attachment.insert(attachment).clone(),
            self.plugged.latest.clone(),
            self.plugged.since,
        ))
    }

    fn detach(&mut self) {
        self.plugged.attachment = None;
        self.outside.stir();
    }

    fn unplug(&mut self) {
        self.plugged = Plugged::default();
        self.outside.status.write().last_seen = None;
    }

    fn give_refs(&mut self, mut reading: Reading, prints: Fingerprints) -> Arc<Reading> {
        for (node, number) in self.plugged.refs.assign(prints, || self.counter.next()) {
            reading.snapshot.nodes[node].ref_ = Some(number);
        }
        self.outside.stir();
        Arc::clone(self.plugged.latest.insert(Arc::new(reading)))
    }

    fn see(&mut self, reading: Reading, prints: Fingerprints) -> (Arc<Reading>, bool) {
        let reading = self.give_refs(reading, prints);
        self.outside.status.write().last_seen = Some(Arc::clone(&reading));
        (reading, std::mem::take(&mut self.plugged.since).written)
    }

    fn note_write(&mut self) {
        self.outside.status.write().last_seen = None;
        (self.plugged.since.written, self.plugged.last_tap) = (true, None);
        self.outside.stirred.send_replace(Some(Instant::now()));
    }

    /// The tree is as old as after a write. But no observer is to be told what came of this one.
    fn note_owner(&mut self) {
        self.note_write();
        self.plugged.since = SinceReading { pictured: true, ..SinceReading::default() };
    }

    fn note_picture(&mut self) {
        self.plugged.since.pictured = true;
    }

    fn note_unreadable(&mut self) {
        self.plugged.since.failed = Some(Instant::now());
    }

    fn note_tap(&mut self, tap: TapOnScreen) {
        self.plugged.last_tap = Some(tap);
        self.outside.stir();
    }

    fn last_tap(&self) -> Option<TapOnScreen> {
        self.plugged.last_tap.clone()
    }

    fn reserve(&mut self, holder: Holder) -> Result<(), Reserved> {
        let mut status = self.outside.status.write();
        if let Some(held) = status.reservation().filter(|held| !held.is_by(&holder)) {
            return Err(held.describe());
        }
        status.reservation = Some(Reservation::new(&holder));
        Ok(())
    }

    fn renew(&mut self, holder: Holder) {
        let mut status = self.outside.status.write();
        if status.reservation().is_some_and(|held| held.is_by(&holder)) {
            status.reservation = Some(Reservation::new(&holder));
        }
    }

    /// With no holder, whoever holds it. Gives whether there was a reservation to end.
    fn release(&mut self, holder: Option<Holder>) -> bool {
        let is_meant =
            |held: &mut Reservation| held.is_live() && holder.is_none_or(|holder| held.is_by(&holder));
        self.outside.status.write().reservation.take_if(is_meant).is_some()
    }

    /// False, and it is discarded, if there is one already.
    fn keep_recording(&mut self, recording: RunningRecording) -> bool {
        self.recording.get_or_insert(recording);
        !std::mem::replace(&mut self.outside.status.write().is_recording, true)
    }

    fn take_recording(&mut self) -> Option<RunningRecording> {
        self.outside.status.write().is_recording = false;
        self.recording.take()
    }
}

impl Device {
    pub fn new(fleet: &Fleet) -> Self {
        let outside = Arc::default();
        Self { life: Mutex::new(Life::begin(fleet, &outside, FIRST_BACK_OFF)), outside }
    }

    /// The actor, recreated if it has died: at once if it had lived a while, else after a growing pause.
    pub async fn actor(&self, fleet: &Fleet) -> Addr<DeviceActor> {
        loop {
            let pause = {
                let mut life = self.life.lock();
                let age = life.born.elapsed();
                if !life.actor.connected() && age >= life.back_off {
                    let longer = LONGEST_BACK_OFF.min(2 * life.back_off);
                    let back_off = if age > 2 * LONGEST_BACK_OFF { FIRST_BACK_OFF } else { longer };
                    *life = Life::begin(fleet, &self.outside, back_off);
                }
                if life.actor.connected() {
                    return life.actor.clone();
                }
                life.back_off.saturating_sub(age)
            };
            tokio::time::sleep(pause).await;
        }
    }

    /// For a phone that no route leads to. A reservation or a recording outlasts a pulled cable, and keeps it.
    pub fn unplug(&self) -> bool {
        self.life.lock().actor.do_send(Unplug());
        let status = self.outside.status();
        status.is_recording || status.reservation().is_some()
    }
}

impl Outside {
    pub fn status(&self) -> RwLockReadGuard<'_, Status> {
        self.status.read()
    }

    fn stir(&self) {
        self.stirred.send_modify(|_| {});
    }
}

impl Status {
    pub fn reservation(&self) -> Option<&Reservation> {
        self.reservation.as_ref().filter(|held| held.is_live())
    }
}

impl Life {
    fn begin(fleet: &Fleet, outside: &Arc<Outside>, back_off: Duration) -> Self {
        let (outside, counter) = (Arc::clone(outside), Arc::clone(&fleet.refs));
        outside.status.write().is_recording = false;
        let actor = DeviceActor { outside, counter, recording: None, plugged: Plugged::default() };
        Self { actor: fleet.actors.spawn(actor), born: Instant::now(), back_off }
    }
}

#[cfg(test)]
mod tests {
    use actix::{Handler, Message};
    use tapgate_home::{Home, Store};
    use tapgate_virtual_phone::VirtualServer;

    use super::*;
    use crate::actors::Actors;
    use crate::{AdbAccess, Wanted};

    #[derive(Message)]
    #[rtype("()")]
    struct Panic;

    impl Handler<Panic> for DeviceActor {
        type Result = ();

        fn handle(&mut self, _: Panic, _: &mut Context<Self>) {
            panic!("on purpose");
        }
    }

    #[tokio::test]
    async fn an_actor_that_panics_is_recreated_and_harms_no_other() {
        let (server, folder) = (VirtualServer::start().unwrap(), tempfile::tempdir().unwrap());
        let store = Store::open(&Home::open(folder.path()).unwrap()).unwrap();
        let fleet = Fleet::new(store, Arc::new(Actors::start().unwrap()));
        let _phones = [server.attach("a"), server.attach("b")];
        let adb = AdbAccess { server: Some(server.address().to_string()), program: None };
        let phones = fleet.phones(adb, Ok(Arc::default()));
        let refs = async |serial| {
            let mut link = phones.link(Some(&Wanted::written(serial))).await.unwrap();
            let (snapshot, _) = link.see(link.driver.tree().await.unwrap(), None).await.unwrap();
            (snapshot.nodes.iter().filter_map(|node| node.ref_).collect::<Vec<_>>(), link.actor)
        };
        let (others, _) = refs("b").await;
        let mut newest = 0;
        for _ in 0..3 {
            let (given, actor) = refs("a").await;
            assert!(given[0] > newest, "a ref was given twice");
            newest = given.into_iter().max().unwrap();
            actor.send(Panic).await.unwrap_err();
            while actor.connected() {
                tokio::task::yield_now().await;
            }
        }
        assert_eq!(refs("b").await.0, others);
    }
}
