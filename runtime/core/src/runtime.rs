//! What one home's runtime is made of, from opening to closing.

use std::fs::File;
use std::sync::Arc;

use parking_lot::RwLock;
use tokio::sync::broadcast;

use crate::actors::Actors;
use crate::approvals::Approvals;
use crate::call::Jobs;
use crate::config::ConfigFile;
use crate::devices::{Fleet, RefCounter};
use crate::packs::{Compiler, Packs};
use crate::secrets::Secrets;
use crate::store::{ActivityLog, Change, Store, Tables};
use crate::tools::Sources;
use crate::{Approver, Error, Home, Result};

/// A listener that falls further behind is told that it lagged, and looks at everything again.
const EVENTS_KEPT: usize = 64;

/// Cheap to clone. One runtime has a home to itself.
#[derive(Clone)]
pub struct Runtime(Arc<Parts>);

pub struct Options {
    pub home: Home,
    pub compiler: Compiler,
    /// Is put each request, beside whoever else may answer it. The first answer counts.
    pub approver: Option<Arc<dyn Approver>>,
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

/// Reached through [`Runtime`]; its fields are the crate's own.
pub struct Parts {
    pub(crate) home: Home,
    pub(crate) config: ConfigFile,
    pub(crate) store: Store,
    pub(crate) activity: ActivityLog,
    pub(crate) actors: Actors,
    pub(crate) fleet: Fleet,
    pub(crate) refs: Arc<RefCounter>,
    pub(crate) jobs: Jobs,
    pub(crate) packs: Packs,
    pub(crate) sources: Sources,
    pub(crate) approvals: Approvals,
    pub(crate) secrets: Secrets,
    pub(crate) recordings: crate::capabilities::Recordings,
    pub(crate) taps: crate::admin::watch::Taps,
    pub(crate) opened_library: tokio::sync::OnceCell<crate::library::Library>,
    events: broadcast::Sender<Event>,
    tables: RwLock<Arc<Tables>>,
    /// Held from writing a change until it is in force, so that the copy cannot fall behind the database.
    changing: tokio::sync::Mutex<()>,
    _lock: File,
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
        let (store, tables) = Store::open(&home.database())?;
        // What a host that was killed left behind. A full disk is no reason not to start.
        if let Err(error) = store.forget_sessions("session:*".into()).await {
            tracing::error!("{error}");
        }
        let events = broadcast::Sender::new(EVENTS_KEPT);
        let runtime = Self(Arc::new(Parts {
            config: ConfigFile::new(home.config()),
            activity: ActivityLog::new(store.clone(), events.clone()),
            actors: Actors::start()?,
            fleet: Fleet::default(),
            refs: Arc::new(RefCounter::new(store.clone(), tables.ref_ceiling)),
            jobs: Jobs::default(),
            packs: Packs::new(&home, compiler)?,
            sources: Sources::default(),
            approvals: Approvals::new(approver),
            secrets: Secrets::default(),
            recordings: Default::default(),
            taps: Default::default(),
            opened_library: tokio::sync::OnceCell::new(),
            tables: RwLock::new(Arc::new(tables)),
            changing: tokio::sync::Mutex::default(),
            _lock: lock,
            events,
            home,
            store,
        }));
        runtime.rebuild_catalog();
        Ok(runtime)
    }

    pub fn home(&self) -> &Home {
        &self.home
    }

    pub fn subscribe(&self) -> broadcast::Receiver<Event> {
        self.events.subscribe()
    }

    /// Cancels the jobs, lets go of the phones and writes out what is still in memory.
    pub async fn close(&self) -> Result<()> {
        self.jobs.cancel_all().await;
        self.recordings.discard_all();
        self.packs.catch_up().await;
        self.fleet.clear();
        self.refs.close().await?;
        self.activity.flush().await
    }

    pub(crate) fn tables(&self) -> Arc<Tables> {
        Arc::clone(&self.tables.read())
    }

    pub(crate) fn announce(&self, event: Event) {
        // It fails only when nobody listens.
        let _ = self.events.send(event);
    }

    /// Once this returns, the change is on disk and binds every call, running ones too.
    pub(crate) async fn change(&self, change: Change) -> Result<()> {
        let runtime = self.clone();
        // In a task of its own, so that a caller who gives up cannot leave it half done.
        tokio::spawn(async move {
            let _changing = runtime.changing.lock().await;
            let tables = Arc::new(runtime.store.apply(change).await?);
            let before = std::mem::replace(&mut *runtime.tables.write(), Arc::clone(&tables));
            if before.policy.packs != tables.policy.packs {
                runtime.rebuild_catalog();
            }
            runtime.announce(Event::Settings);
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

#[cfg(test)]
impl Runtime {
    /// It compiles no pack.
    pub(crate) async fn for_test() -> (Self, tempfile::TempDir) {
        let folder = tempfile::tempdir().unwrap();
        let compiler = Compiler::Program { path: folder.path().join("absent"), arguments: Vec::new() };
        let options = Options { home: Home::open(folder.path()).unwrap(), compiler, approver: None };
        (Self::open(options).await.unwrap(), folder)
    }
}
