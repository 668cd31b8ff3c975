//! The home's main database, and the copy of its small tables that calls are checked against.

mod activity;
mod carrying;
mod clients;
mod packs;
mod state;
mod tables;
mod undo;
mod unsaved;

use std::collections::BTreeSet;
use std::sync::Arc;

use parking_lot::{Mutex, RwLock};
use rusqlite::Transaction;
use rusqlite_migration::M;
use serde_json::Value;
use tokio::runtime::Handle;
use tokio::sync::broadcast;

pub use activity::{Activity, ActivityPage, ActivityQuery, FoundActivity, Outcome};
pub use packs::{Installed, Version};
pub use state::{ANNOTATIONS, STATE_QUOTA_BYTES, Shelf, StateChanges, StateScope};
pub use tables::{Change, StoredSecret, StoredToken, Tables, WirelessPhone};
pub use undo::UndoEntry;
use unsaved::{Reserve, Unsaved};

use crate::database::{Database, unusable};
use crate::error::Result;
use crate::file_identity::FileIdentity;
use crate::folder::Home;

/// A released migration is never edited. The format version is how many have been applied.
const MIGRATIONS: &[M] = &[M::up(include_str!("migrations/01-first.sql"))];
/// A listener that falls further behind is told that it lagged, and looks at everything again.
const EVENTS_KEPT: usize = 64;

pub struct Store {
    database: Database,
    /// Holds the packs' state for sessions, which may have what was typed and so never reaches the disk.
    in_memory: Database,
    /// The clients that have connected to this host.
    greeted: Mutex<BTreeSet<String>>,
    file: FileIdentity,
    reserve: Reserve,
    tables: RwLock<Arc<Tables>>,
    /// Held from writing a change until it is in force, so that the copy cannot fall behind the database.
    changing: tokio::sync::Mutex<()>,
    events: broadcast::Sender<Event>,
    editions: Arc<state::Editions>,
    unsaved: Arc<Mutex<Unsaved>>,
    /// Activity is also recorded while a cancelled call is dropped, which may be on any thread.
    tokio: Handle,
}

/// What has changed, for a listener to look at again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    /// The tools, prompts or resources on offer.
    Offer,
    /// Anything that the owner sets: switches, rules, packs, apps, names, secrets and tokens.
    Settings,
    Requests,
    Activity,
}

impl Store {
    pub fn open(home: &Home) -> Result<Arc<Self>> {
        // It then needs no shared-memory file, and so opens on a full disk. Nor does a transaction need the disk
        // before its end, so what it would change can be read even then.
        let pragmas = "PRAGMA locking_mode = EXCLUSIVE; PRAGMA cache_spill = OFF";
        let (path, afresh) = (home.database(), "no permissions");
        let database = Database::connect(&path, MIGRATIONS, "quick_check(1)", pragmas, afresh)?;
        let tables =
            Tables::read(&database.connection.lock()).map_err(|error| unusable(&path, &error, afresh))?;
        Ok(Arc::new(Self {
            database,
            in_memory: Database::in_memory(MIGRATIONS)?,
            greeted: Mutex::default(),
            file: FileIdentity::of(&path),
            reserve: Reserve::keep(home),
            tables: RwLock::new(Arc::new(tables)),
            changing: tokio::sync::Mutex::default(),
            events: broadcast::Sender::new(EVENTS_KEPT),
            editions: Arc::default(),
            unsaved: Arc::default(),
            tokio: Handle::current(),
        }))
    }

    pub fn tables(&self) -> Arc<Tables> {
        Arc::clone(&self.tables.read())
    }

    /// If not, the owner's commands go to another database, and these tables are nobody's word.
    pub fn is_in_place(&self) -> bool {
        self.file.is_in_place()
    }

    pub fn subscribe(&self) -> broadcast::Receiver<Event> {
        self.events.subscribe()
    }

    pub fn announce(&self, event: Event) {
        // It fails only when nobody listens.
        let _ = self.events.send(event);
    }

    /// Once this returns, the change binds every call, running ones too. It is on disk, unless it is a restriction
    /// and [`Self::unsaved`] says otherwise.
    pub async fn change(self: &Arc<Self>, change: Change) -> Result<()> {
        // In a task of its own, so that a caller who gives up cannot leave it half done.
        tokio::spawn(Arc::clone(self).apply(change)).await?
    }

    /// As [`Self::change`], logged as the owner's `tapgate COMMAND`.
    pub async fn administer(self: &Arc<Self>, change: Change, command: &str, arguments: Value) -> Result<()> {
        self.change(change).await?;
        self.record_owner(command, arguments);
        Ok(())
    }

    async fn transact<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Transaction) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T> {
        self.database.transact(work).await
    }
}
