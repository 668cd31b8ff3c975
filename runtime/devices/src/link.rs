//! A caller's hold on one phone.

use std::sync::Arc;

use actix::Addr;
use tapgate_android::{Driver, Identity, Transport, Tree};
use tapgate_home::{Error, Result, RouteName};

use crate::actor::{
    Attachment, Device, DeviceActor, GiveRefs, NotePicture, NoteUnreadable, NoteWrite, Open, Outside, See,
    SinceReading,
};
use crate::actors::ask;
use crate::choosing::{Chosen, NotChosen, Wanted};
use crate::drawn::Backdrop;
use crate::fleet::{Known, Phones, is_wireless};
use crate::reading::Reading;
use crate::ref_counter::RefCounter;
use crate::refs::Fingerprints;
use crate::snapshot;

/// It can do anything to the phone, so a pack's call gets only a [`Reader`] or a [`Writer`] made from it.
#[derive(Clone)]
pub struct Link {
    pub known: Arc<Known>,
    /// The one in use.
    pub route: RouteName,
    pub driver: Arc<dyn Driver>,
    /// The tree that any call read last.
    pub latest: Option<Arc<Reading>>,
    pub since: SinceReading,
    pub(crate) transport: Transport,
    pub(crate) outside: Arc<Outside>,
    pub(crate) actor: Addr<DeviceActor>,
    pub(crate) refs: Arc<RefCounter>,
    /// Keeps the device in the fleet, so that a recording cannot be handed to an actor that was let go.
    _device: Arc<Device>,
}

impl Phones {
    pub async fn link(&self, wanted: Option<&Wanted>) -> Result<Link, NotChosen> {
        Ok(self.link_to(self.choose(wanted).await?).await?)
    }

    pub(crate) async fn link_to(&self, Chosen { known, routes }: Chosen) -> Result<Link> {
        let device = self.fleet.device(&known.id);
        let actor = device.actor(&self.fleet).await;
        let open = Open(routes.clone(), Arc::clone(&known), self.config()?.driver_settings());
        let (Attachment { route, transport, driver, .. }, latest, since) = ask(&actor, open).await??;
        let route = routes.into_iter().find(|one| one.key == route).ok_or_else(Error::stopped)?.name;
        let (outside, refs) = (Arc::clone(&device.outside), Arc::clone(&self.fleet.refs));
        Ok(Link { known, route, driver, latest, since, transport, outside, actor, refs, _device: device })
    }
}

impl Link {
    /// The tree as packs see it, with its refs, and whether it is the first that a client has seen since a write.
    pub async fn see(&mut self, tree: Tree, backdrop: Option<Backdrop>) -> Result<(Arc<Reading>, bool)> {
        let mut reading = snapshot::of(tree);
        reading.backdrop = backdrop;
        let prints = Fingerprints::of(&reading);
        let (reading, is_first) = ask(&self.actor, See(reading, prints)).await?;
        self.refs.secure().await;
        (self.latest, self.since) = (Some(Arc::clone(&reading)), SinceReading::default());
        Ok((reading, is_first))
    }

    /// As [`Self::see`], for the owner. It holds what no client may see, so observers are not told of it.
    pub(crate) async fn give_refs(&mut self, tree: Tree) -> Result<()> {
        let reading = snapshot::of(tree);
        let prints = Fingerprints::of(&reading);
        self.latest = Some(ask(&self.actor, GiveRefs(reading, prints)).await?);
        self.refs.secure().await;
        // The owner may have looked long before any client does.
        self.note_picture();
        Ok(())
    }

    /// Gives the tree that a client read last, if this is the first write since.
    pub fn note_write(&mut self) -> Option<Arc<Reading>> {
        self.since.written = true;
        let last_seen = self.outside.status().last_seen.clone();
        self.actor.do_send(NoteWrite());
        last_seen
    }

    pub fn note_picture(&mut self) {
        self.since.pictured = true;
        self.actor.do_send(NotePicture());
    }

    pub fn note_unreadable(&self) {
        self.actor.do_send(NoteUnreadable());
    }

    pub fn is_wireless(&self) -> bool {
        is_wireless(self.transport.serial())
    }

    /// One of the phone's services, as in `link.service(Logs::new)`.
    pub(crate) fn service<T>(&self, new: fn(Transport, &Identity) -> T) -> T {
        new(self.transport.clone(), &self.known.identity)
    }
}
