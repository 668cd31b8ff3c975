//! Wires one home's parts together, and is the owner's way to them. None of it is reachable from a call.

mod credentials;
mod library;
mod matching;
mod permissions;
mod session;
mod tools;

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

pub use credentials::{SecretSummary, TokenSummary};
pub use permissions::{AppStanding, Permissions, ToolPermission};
use serde_json::{Value, json};
pub use session::{Choices, Session};
use tapgate_devices::actors::Actors;
use tapgate_devices::{AdbAccess, Fleet, Phones, View};
use tapgate_home::{
    Activity, ActivityPage, ActivityQuery, Compiler, ConfigFile, Event, FoundActivity, Home, Secrets, Store,
    Tables, UndoEntry,
};
use tapgate_library::LazyLibrary;
use tapgate_requests::{Answer, Approvals, Approver, Grants, Request};
use tokio::sync::broadcast;
pub use tools::bundled_tools;

use crate::call::{Host, Jobs, Sources};
use crate::host_tools::host_tools;
use crate::packs::Packs;
use crate::undo::{PhoneChange, Undoer, choose_entry};
use crate::{Error, Result};

/// Cheap to clone. One runtime has a home to itself.
#[derive(Clone)]
pub struct Runtime {
    host: Arc<Host>,
    fleet: Arc<Fleet>,
    packs: Arc<Packs>,
}

pub struct Options {
    pub home: Home,
    pub compiler: Compiler,
    /// Is put each request, beside whoever else may answer it. The first answer counts.
    pub approver: Option<Arc<dyn Approver>>,
}

impl Runtime {
    /// Touches no phone and compiles nothing, so it takes a few milliseconds.
    pub async fn open(Options { home, compiler, approver }: Options) -> Result<Self> {
        let lock = home.try_lock()?.ok_or_else(|| {
            let path = home.path().display();
            Error::failed(format!(
                "Another tapgate host has {path} open. End it with `tapgate stop`, or use another home."
            ))
        })?;
        let (store, actors) = (Store::open(&home)?, Arc::new(Actors::start()?));
        // What a host that was killed left behind.
        store.forget_sessions(None).await;
        let fleet = Fleet::new(Arc::clone(&store), Arc::clone(&actors));
        let host = Arc::new(Host {
            config: ConfigFile::new(home.config()),
            secrets: Secrets::new(home.clone(), Arc::clone(&store)),
            library: LazyLibrary::default(),
            approvals: Approvals::new(approver, Arc::clone(&store)),
            grants: Grants::default(),
            ocr: OnceLock::new(),
            jobs: Jobs::default(),
            sources: Sources::default(),
            _lock: lock,
            home,
            store,
            actors,
        });
        host.offer(|offers| offers.host = host_tools(&fleet).map(Arc::new).into());
        Ok(Self { packs: Packs::open(Arc::clone(&host), Arc::clone(&fleet), compiler)?, host, fleet })
    }

    /// Cancels the jobs, lets go of the phones and writes out what is still in memory.
    pub async fn close(&self) -> Result<()> {
        self.host.jobs.cancel_all().await;
        self.fleet.discard_recordings().await;
        self.packs.catch_up().await;
        let closed = self.fleet.close().await;
        self.host.store.close().await.and(closed)
    }

    /// Lets screens with no tree be read from their pictures. `program` is a `tapgate` binary, which is started when
    /// needed, and `models_home` the home that its `ocr install` was run in. Only the first call counts.
    pub fn read_pictures_with(&self, program: PathBuf, models_home: &Home) {
        self.host.ocr.get_or_init(|| (tapgate_ocr::Ocr::new(program), models_home.path().into()));
    }

    pub fn home(&self) -> &Home {
        &self.host.home
    }

    /// The phones that this adb server has, and those of the servers that the config names.
    pub fn phones(&self, adb: &AdbAccess) -> Phones {
        self.fleet.phones(adb.clone(), self.host.config.current())
    }

    pub fn packs(&self) -> &Arc<Packs> {
        &self.packs
    }

    pub fn subscribe(&self) -> broadcast::Receiver<Event> {
        self.host.store.subscribe()
    }

    /// The latest entries of the activity log, oldest first.
    pub async fn activity(&self, count: u32) -> Result<Vec<Activity>> {
        self.host.store.activity(count).await
    }

    /// A page of the activity log, for a reader of any length: see [`ActivityPage`].
    pub async fn activity_page(&self, count: u32, after: Option<i64>) -> Result<ActivityPage> {
        self.host.store.activity_page(count, after).await
    }

    pub async fn search_activity(&self, query: ActivityQuery) -> Result<FoundActivity> {
        self.host.store.search_activity(query).await
    }

    /// Differs once any pack has changed what it keeps.
    pub fn state_edition(&self) -> u64 {
        self.host.store.state_edition()
    }

    /// Logs a change that the owner has made, as `tapgate COMMAND`.
    pub fn record_owner(&self, command: &str, arguments: Value) {
        self.host.store.record_owner(command, arguments);
    }

    /// `config.toml` as it stands, for a table that the runtime does not read. From now on, a file that does not
    /// read as `T` is broken for every call, as it is after any other mistake.
    pub fn config_as<T: serde::de::DeserializeOwned>(&self) -> Result<T> {
        self.host.config.current_as()
    }

    pub fn check_config(&self) -> Result<()> {
        self.host.config.current().map(drop)
    }

    /// Why the latest request raised no desktop notification, with the remedy.
    pub fn notifier_problem(&self) -> Option<String> {
        tapgate_requests::notifier_problem(&*self.host.config.current().ok()?)
    }

    /// Recordings count too: a host that left would discard them.
    pub fn running_jobs(&self) -> usize {
        self.host.jobs.running() + self.fleet.recordings()
    }

    /// Oldest first.
    pub fn requests(&self) -> Vec<Request> {
        self.host.approvals.requests()
    }

    /// The phone's screen when a waiting request was raised.
    pub async fn view_at_request(&self, id: &str) -> Result<View> {
        self.host.approvals.view_at_request(id).await
    }

    pub fn answer(&self, id: &str, answer: Answer) -> Result<()> {
        self.host.approvals.answer(id, answer)
    }

    /// Ends one of the yeses that hold for a session, or with no id all of them. [`Self::permissions`] lists them.
    pub fn revoke_grant(&self, id: Option<u32>) -> Result<()> {
        if let (0, Some(id)) = (self.host.grants.revoke(id), id) {
            return Err(Error::invalid(format!(
                "There is no grant {id}. `tapgate grants` shows those that hold."
            )));
        }
        self.record_owner("grants --revoke", json!({"id": id}));
        self.host.store.announce(Event::Settings);
        Ok(())
    }

    /// What can be undone, the latest first.
    pub async fn undo_stack(&self) -> Result<Vec<UndoEntry>> {
        self.host.store.undo_entries(None).await
    }

    /// What an entry of the stack changed on a phone, if it changed one.
    pub async fn phone_change(&self, id: u32) -> Option<PhoneChange> {
        PhoneChange::of(&self.host.store, id).await
    }

    /// Reverses an entry, by default the latest, whoever made it. Refuses if the thing has changed since.
    pub async fn undo(&self, adb: &AdbAccess, id: Option<u32>) -> Result<UndoEntry> {
        let entry = choose_entry(self.undo_stack().await?, id, "`tapgate undo --list`")?;
        let remedy = format!("`tapgate undo --forget {}` takes it off the stack.", entry.id);
        Undoer::Owner(self.phones(adb)).reverse(&self.host, &entry, &remedy).await?;
        self.record_owner("undo", json!({"label": entry.label}));
        Ok(entry)
    }

    /// Takes an entry off the stack, by default the latest, and leaves its write as it is.
    pub async fn forget_undo(&self, id: Option<u32>) -> Result<UndoEntry> {
        let entry = choose_entry(self.undo_stack().await?, id, "`tapgate undo --list`")?;
        self.host.store.remove_undo(entry.id).await?;
        self.record_owner("undo --forget", json!({"label": entry.label}));
        Ok(entry)
    }

    fn tables(&self) -> Arc<Tables> {
        self.host.store.tables()
    }
}
