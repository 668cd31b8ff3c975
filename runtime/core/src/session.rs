//! One client's conversation: its chosen phone, what it was last shown, and its calls in flight.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use actix::{Actor, Addr, Context, Handler, Message};
use serde::{Deserialize, Serialize};
use tapgate_devices::actors::{Actors, ask};
use tapgate_devices::{AdbAccess, Holder, Reading, Wanted};
use tapgate_home::{Client, DeviceId, Store};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc, watch};
use uuid::Uuid;

use crate::{Error, Result};

/// Jobs count too. Far more than a client runs side by side, and few enough to bound its memory.
const MOST_CALLS_IN_FLIGHT: usize = 64;
/// Bounds what a pack that never repeats itself can add to a session.
const MOST_NOTES_GIVEN: usize = 1000;

/// A client's label and defaults. They prove nothing about who it is.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct SessionOptions {
    pub client: Option<String>,
    /// The packs to list whole, and single tools, in place of the default list.
    pub packs: Vec<String>,
    pub device: Option<String>,
    pub adb: AdbAccess,
}

/// What the owner allows one run of a test, beyond their config.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Trial {
    /// The apps that may be under test although they are not debuggable.
    pub under_test: Vec<String>,
    pub hosts: Vec<String>,
    /// A relative path starts at the first.
    pub folders: Vec<PathBuf>,
}

/// What the tool that runs a test has to tell, as `trial.note` in `wit/` says.
pub struct Note {
    pub entry: String,
    pub attachment: Vec<u8>,
}

pub(crate) struct TrialState {
    pub plan: Trial,
    pub notes: mpsc::Sender<Note>,
    /// The app under test.
    pub app: OnceLock<String>,
}

/// Where a call that names no phone goes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum DeviceChoice {
    #[default]
    Open,
    Made(Wanted),
    /// To the only phone, which last time had this id, or none if there were several.
    Assumed(Option<DeviceId>),
}

/// The way to a session's actor, which ends when the last of these goes.
pub(crate) struct SessionHandle {
    pub id: Uuid,
    pub options: SessionOptions,
    pub client: Holder,
    /// The actor publishes it, since it is looked at by every call and with every message to a shim.
    pub choice: watch::Receiver<DeviceChoice>,
    /// What it typed lately, which the log must not take from a later call either.
    pub typed: parking_lot::Mutex<Vec<String>>,
    /// Those of them that may be passwords, which an observer must not get from a later check.
    pub passwords: parking_lot::Mutex<Vec<String>>,
    pub trial: Option<TrialState>,
    /// The apps that it has been shown, for each pack whose observer could introduce them.
    pub introduced: parking_lot::Mutex<HashSet<(String, DeviceId, String)>>,
    /// actix does not hold to a mailbox's bound, so this does.
    slots: Arc<Semaphore>,
    actor: Addr<SessionActor>,
}

pub(crate) struct SessionActor {
    id: Uuid,
    choice: watch::Sender<DeviceChoice>,
    shown: HashMap<DeviceId, Arc<Reading>>,
    notes_given: HashSet<String>,
    /// Where packs keep state for this session, once any does.
    store: Option<Arc<Store>>,
}

tapgate_devices::messages! {
    SessionActor, survives_a_panic: true;
    pub(crate) Choose => choose(choice: DeviceChoice) -> ();
    pub(crate) Assume => assume(device: Option<DeviceId>) -> ();
    pub(crate) Show => show(device: DeviceId, screen: Arc<Reading>) -> ();
    pub(crate) LastShown => last_shown(device: DeviceId) -> Option<Arc<Reading>>;
    pub(crate) NewNotes => new_notes(notes: Vec<String>, most: usize) -> Vec<String>;
    pub(crate) KeepsState => keeps_state(store: Arc<Store>) -> ();
}

impl SessionHandle {
    pub fn open(
        actors: &Actors,
        client: Option<Client>,
        options: SessionOptions,
        trial: Option<TrialState>,
    ) -> Arc<Self> {
        let (id, (publisher, choice)) = (Uuid::new_v4(), watch::channel(DeviceChoice::Open));
        let (shown, notes_given, store) = Default::default();
        let actor = actors.spawn(SessionActor { id, choice: publisher, shown, notes_given, store });
        let client = Arc::new(client.map_or_else(OnceLock::new, OnceLock::from));
        Arc::new(Self {
            id,
            options,
            client,
            choice,
            trial,
            typed: parking_lot::Mutex::default(),
            passwords: parking_lot::Mutex::default(),
            introduced: parking_lot::Mutex::default(),
            slots: Semaphore::new(MOST_CALLS_IN_FLIGHT).into(),
            actor,
        })
    }

    pub fn client(&self) -> &Client {
        self.client.get_or_init(|| Client::Claim("unnamed".into()))
    }

    pub fn under_test(&self) -> Option<&str> {
        Some(self.trial.as_ref()?.app.get()?)
    }

    /// A place for one more call.
    pub fn admit(&self) -> Result<OwnedSemaphorePermit> {
        Arc::clone(&self.slots).try_acquire_owned().map_err(|_| {
            Error::refused(format!(
                "This session already has {MOST_CALLS_IN_FLIGHT} calls running. Wait for one, or cancel a job with `job`."
            ))
        })
    }

    /// The phone for a call that names none: the chosen one, or else the client's default.
    pub fn default_device(&self) -> Option<Wanted> {
        match &*self.choice.borrow() {
            DeviceChoice::Made(device) => Some(device.clone()),
            _ => self.options.device.as_deref().map(Wanted::written),
        }
    }

    pub async fn ask<M: Message<Result = Option<T>> + Send + 'static, T: Send>(&self, message: M) -> Result<T>
    where
        SessionActor: Handler<M>,
    {
        ask(&self.actor, message).await
    }

    pub fn tell<M: Message<Result = Option<()>> + Send + 'static>(&self, message: M)
    where
        SessionActor: Handler<M>,
    {
        self.actor.do_send(message);
    }
}

impl SessionActor {
    fn choose(&mut self, choice: DeviceChoice) {
        self.choice.send_replace(choice);
    }

    /// Notes which phone a call that named none was given: the only one, or none among several.
    fn assume(&mut self, device: Option<DeviceId>) {
        if !matches!(*self.choice.borrow(), DeviceChoice::Made(_)) {
            self.choose(DeviceChoice::Assumed(device));
        }
    }

    fn show(&mut self, device: DeviceId, screen: Arc<Reading>) {
        self.shown.insert(device, screen);
    }

    fn last_shown(&self, device: DeviceId) -> Option<Arc<Reading>> {
        self.shown.get(&device).cloned()
    }

    /// Up to `most` of these notes that the client has not had yet.
    fn new_notes(&mut self, notes: Vec<String>, most: usize) -> Vec<String> {
        let given = &mut self.notes_given;
        let is_new = |note: &String| given.len() < MOST_NOTES_GIVEN && given.insert(note.clone());
        notes.into_iter().filter(is_new).take(most).collect()
    }

    fn keeps_state(&mut self, store: Arc<Store>) {
        self.store = Some(store);
    }
}

impl Actor for SessionActor {
    type Context = Context<Self>;

    fn stopped(&mut self, _: &mut Context<Self>) {
        if let (Some(store), id) = (self.store.take(), self.id) {
            actix::spawn(async move { store.forget_sessions(Some(id)).await });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    tapgate_devices::messages! { SessionActor, survives_a_panic: true; Panic => panic() -> (); }

    impl SessionActor {
        fn panic(&self) {
            panic!("on purpose");
        }
    }

    #[tokio::test]
    async fn a_panic_in_the_actor_costs_one_call() {
        let actors = Actors::start().unwrap();
        let session = SessionHandle::open(&actors, None, SessionOptions::default(), None);
        let note = || NewNotes(vec!["A note".into()], 1);
        assert_eq!(session.ask(note()).await.unwrap().len(), 1);
        let error = session.ask(Panic()).await.unwrap_err();
        assert!(error.to_string().contains("Try again"), "{error}");
        assert!(session.ask(note()).await.unwrap().is_empty());
    }
}
