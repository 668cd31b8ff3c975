//! What one home's runtime is made of, from opening to closing.

use std::fs::File;
use std::sync::Arc;

use parking_lot::RwLock;

use crate::actors::Actors;
use crate::call::Jobs;
use crate::config::ConfigFile;
use crate::devices::{Fleet, RefCounter};
use crate::packs::{Compiler, Packs};
use crate::store::{ActivityLog, Change, Store, Tables};
use crate::tools::Catalog;
use crate::{Error, Home, Result, host_tools};

/// Cheap to clone. One runtime has a home to itself.
#[derive(Clone)]
pub struct Runtime(Arc<Parts>);

pub struct Options {
    pub home: Home,
    pub compiler: Compiler,
}

/// Reached through [`Runtime`]; its fields are the crate's own.
pub struct Parts {
    pub(crate) home: Home,
    pub(crate) config: ConfigFile,
    pub(crate) activity: ActivityLog,
    pub(crate) actors: Actors,
    pub(crate) fleet: Fleet,
    pub(crate) refs: Arc<RefCounter>,
    pub(crate) jobs: Jobs,
    pub(crate) packs: Arc<Packs>,
    pub(crate) catalog: Catalog,
    store: Store,
    tables: RwLock<Arc<Tables>>,
    /// Held from writing a change until it is in force, so that the copy cannot fall behind the database.
    changing: tokio::sync::Mutex<()>,
    _lock: File,
}

impl Runtime {
    /// Touches no phone and compiles nothing, so it takes a few milliseconds.
    pub async fn open(Options { home, compiler }: Options) -> Result<Self> {
        let lock = home.try_lock()?.ok_or_else(|| {
            let path = home.path().display();
            Error::failed(format!(
                "Another tapgate host has {path} open. End it with `tapgate stop`, or use another home."
            ))
        })?;
        let (store, tables) = Store::open(&home.database())?;
        let packs = Arc::new(Packs::new(home.folder("cache")?, compiler)?);
        let catalog = Catalog::new(host_tools::all().into_iter().chain(packs.tools()));
        Ok(Self(Arc::new(Parts {
            config: ConfigFile::new(home.config()),
            activity: ActivityLog::new(store.clone()),
            actors: Actors::start()?,
            fleet: Fleet::default(),
            refs: Arc::new(RefCounter::new(store.clone(), tables.ref_ceiling)),
            jobs: Jobs::default(),
            tables: RwLock::new(Arc::new(tables)),
            changing: tokio::sync::Mutex::default(),
            _lock: lock,
            home,
            packs,
            catalog,
            store,
        })))
    }

    pub fn home(&self) -> &Home {
        &self.home
    }

    /// Cancels the jobs, lets go of the phones and writes out what is still in memory.
    pub async fn close(&self) -> Result<()> {
        self.jobs.cancel_all().await;
        self.fleet.clear();
        self.refs.close().await?;
        self.activity.flush().await
    }

    pub(crate) fn tables(&self) -> Arc<Tables> {
        Arc::clone(&self.tables.read())
    }

    /// Once this returns, the change is on disk and binds every call, running ones too.
    pub(crate) async fn change(&self, change: Change) -> Result<()> {
        let runtime = self.clone();
        // In a task of its own, so that a caller who gives up cannot leave it half done.
        tokio::spawn(async move {
            let _changing = runtime.changing.lock().await;
            let tables = runtime.store.apply(change).await?;
            *runtime.tables.write() = Arc::new(tables);
            Ok(())
        })
        .await?
    }
}

impl std::ops::Deref for Runtime {
    type Target = Parts;

    fn deref(&self) -> &Parts {
        &self.0
    }
}
