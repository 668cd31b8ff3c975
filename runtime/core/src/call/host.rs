//! What every call shares. The phones are not here: a call reaches them only through the gate.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use parking_lot::{Mutex, RwLock};
use tapgate_devices::actors::Actors;
use tapgate_home::{ConfigFile, Event, Home, Secrets, Store};
use tapgate_library::{LazyLibrary, Library};
use tapgate_ocr::Ocr;
use tapgate_requests::{Approvals, Grants};
use tapgate_shared::manifest::Manifest;
use tokio_util::task::TaskTracker;

use super::catalog::Catalog;
use super::jobs::Jobs;
use super::tool::Tool;
use crate::Result;

pub(crate) struct Host {
    pub home: Home,
    pub config: ConfigFile,
    pub store: Arc<Store>,
    pub secrets: Secrets,
    pub library: LazyLibrary,
    pub approvals: Approvals,
    pub grants: Grants,
    /// The recogniser, and the home in which its models are.
    pub ocr: OnceLock<(Ocr, PathBuf)>,
    pub actors: Arc<Actors>,
    pub jobs: Jobs,
    pub sources: Sources,
    /// Keeps other runtimes out of the home until the last call has ended.
    pub _lock: File,
}

/// Where the tools come from.
#[derive(Default)]
pub(crate) struct Sources {
    /// Held while the catalog is rebuilt, so that the last change is the one that stays.
    offers: Mutex<Offers>,
    /// Holds a token for each source whose tools are about to arrive.
    expected: TaskTracker,
    catalog: RwLock<Arc<Catalog>>,
}

/// In the order in which they are listed.
#[derive(Default)]
pub(crate) struct Offers {
    pub host: Vec<Arc<Tool>>,
    pub packs: Vec<Arc<Tool>>,
    /// By source.
    pub external: BTreeMap<String, Vec<Arc<Tool>>>,
    pub bundled: Vec<Arc<Manifest>>,
}

impl Host {
    pub fn catalog(&self) -> Arc<Catalog> {
        Arc::clone(&self.sources.catalog.read())
    }

    /// For use outside a call, which has the config already.
    pub async fn library(&self) -> Result<Library> {
        self.library.get(&self.home, &*self.config.current()?).await
    }

    /// Changes what is on offer, and tells the clients.
    pub fn offer(&self, change: impl FnOnce(&mut Offers)) {
        let mut offers = self.sources.offers.lock();
        change(&mut offers);
        let entries = offers.host.iter().chain(&offers.packs).chain(offers.external.values().flatten());
        *self.sources.catalog.write() = Arc::new(Catalog::new(entries.cloned(), offers.bundled.clone()));
        self.store.announce(Event::Offer);
    }

    /// Returns once the tool is there, or cannot be expected.
    pub async fn await_tool(&self, name: &str) {
        if !name.contains("__") && !name.contains("::") {
            return;
        }
        let mut events = self.store.subscribe();
        let arrival = async {
            while !self.catalog().has(name) {
                // Any event, and having missed some, is a reason to look again.
                let _ = events.recv().await;
            }
        };
        tokio::select! {
            () = arrival => {}
            () = self.sources.await_expected() => {}
        }
    }
}

impl Sources {
    pub fn has(&self, source: &str) -> bool {
        self.offers.lock().external.contains_key(source)
    }

    pub fn tool_names(&self, source: &str) -> Vec<String> {
        self.offers.lock().external.get(source).into_iter().flatten().map(|tool| tool.name().into()).collect()
    }

    pub fn expect(&self, source: &str) -> impl Send + use<> {
        self.offers.lock().external.entry(source.into()).or_default();
        self.expected.token()
    }

    pub async fn await_expected(&self) {
        // Closing only lets `wait` end; tokens can still be taken.
        self.expected.close();
        self.expected.wait().await;
    }
}
