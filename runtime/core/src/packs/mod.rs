//! Packs as a source of tools: the bundled ones, and those that the owner has installed and approved.

mod admin;
mod annotations;
mod loaded;
mod observers;
mod review;
mod vetting;

use std::collections::HashMap;
use std::sync::{Arc, Once};
use std::time::Duration;

use parking_lot::Mutex;
use serde_json::Value;
use tapgate_devices::Fleet;
use tapgate_home::{Change, Compiler, Loader, Tables, Version};
use tapgate_shared::manifest::{Entry, Manifest};

pub use admin::{LARGEST_PACK, PackUpload};
use loaded::{Code, Pack};
pub use review::{PackReview, PackState, PackSummary};

use crate::call::{Host, Kind, Tool};
use crate::policy::Origin;
use crate::{Error, Result};

/// Each component with what it describes itself as, so that tools can be listed before anything is compiled.
const BUNDLED: &[(&[u8], &str)] = include!(concat!(env!("OUT_DIR"), "/bundled.rs"));

/// Lets a client's handshake and tool list go first.
const WARM_UP_AFTER: Duration = Duration::from_millis(50);

/// The packs, as their owner sees and changes them.
pub struct Packs {
    host: Arc<Host>,
    fleet: Arc<Fleet>,
    /// Held from reading a pack's row until it is written.
    pub(crate) administering: tokio::sync::Mutex<()>,
    /// Held while the cache may have what no row names yet. It is apart from `administering` so that a pack
    /// which is slow to compile cannot keep the owner from withdrawing a permission.
    installing: tokio::sync::Mutex<()>,

    loader: Arc<Loader>,
    bundled: Vec<Arc<Pack>>,
    /// The approved versions, by digest, so that a change to one pack does not unload the others.
    installed: Mutex<HashMap<String, Arc<Pack>>>,
    warmed: Once,
}

impl Packs {
    pub(crate) fn open(host: Arc<Host>, fleet: Arc<Fleet>, compiler: Compiler) -> Result<Arc<Self>> {
        let loader = Arc::new(Loader::new(&host.home, compiler)?);
        let pack = |&(wasm, manifest): &(&'static [u8], &str)| {
            let manifest = serde_json::from_str(manifest).map_err(|error| {
                Error::failed(format!("A bundled pack is broken: {error}. Run `cargo xtask bundle`."))
            })?;
            Ok(Pack::new(manifest, Code::Bundled(wasm), &loader, &fleet))
        };
        let bundled: Vec<_> = BUNDLED.iter().map(pack).collect::<Result<_>>()?;
        let (administering, installing, installed) = Default::default();
        let packs =
            Self { host, fleet, administering, installing, loader, bundled, installed, warmed: Once::new() };
        packs.offer(&packs.tables());
        Ok(Arc::new(packs))
    }

    /// Puts on offer what the packs that are approved and enabled have.
    fn offer(&self, tables: &Tables) {
        let mut installed = self.installed.lock();
        let approved = tables.packs.values().filter_map(|pack| pack.approved.as_ref());
        let approved: Vec<(String, Arc<Pack>)> = approved
            .map(|Version { digest, manifest, .. }| {
                let new = || {
                    Pack::new(
                        Arc::clone(manifest),
                        Code::Installed { digest: digest.clone() },
                        &self.loader,
                        &self.fleet,
                    )
                };
                (digest.clone(), installed.remove(digest).unwrap_or_else(new))
            })
            .collect();
        let packs = self.bundled.iter().chain(approved.iter().map(|(_, pack)| pack));
        let enabled =
            packs.filter(|pack| tables.packs.get(&pack.manifest.name).is_none_or(|row| row.enabled));
        let entries = enabled.flat_map(offered).map(Arc::new).collect();
        let bundled = self.bundled.iter().map(|pack| Arc::clone(&pack.manifest)).collect();
        *installed = approved.into_iter().collect();
        self.host.offer(|offers| (offers.packs, offers.bundled) = (entries, bundled));
    }

    /// Loads the packs that clients start with in the background, so that a first call need not wait.
    pub(crate) fn warm_up(&self) {
        self.warmed.call_once(|| {
            let is_listed = |pack: &&Arc<Pack>| pack.manifest.tools.iter().any(|tool| !tool.unlisted);
            let packs: Vec<Arc<Pack>> = self.bundled.iter().filter(is_listed).cloned().collect();
            tokio::spawn(async move {
                tokio::time::sleep(WARM_UP_AFTER).await;
                for pack in packs {
                    if let Err(error) = pack.load().await {
                        tracing::error!("{error}");
                    }
                }
            });
        });
    }

    /// Waits for the observers to have heard of every action so far.
    pub(crate) async fn catch_up(&self) {
        let installed: Vec<Arc<Pack>> = self.installed.lock().values().cloned().collect();
        futures::future::join_all(self.bundled.iter().chain(&installed).map(|pack| pack.backlog.catch_up()))
            .await;
    }

    /// What is on offer follows the change, even if the caller gives up.
    async fn administer(self: &Arc<Self>, change: Change, command: &str, arguments: Value) -> Result<()> {
        let packs = Arc::clone(self);
        let change = change.then(move |before, after| {
            if before.policy.packs != after.policy.packs {
                packs.offer(after);
            }
        });
        self.host.store.administer(change, command, arguments).await
    }

    fn tables(&self) -> Arc<Tables> {
        self.host.store.tables()
    }

    fn bundled(&self, name: &str) -> Option<&Arc<Pack>> {
        self.bundled.iter().find(|pack| pack.manifest.name == name)
    }
}

/// What the bundled packs say of themselves.
pub(crate) fn bundled_manifests() -> impl Iterator<Item = Manifest> {
    BUNDLED.iter().filter_map(|(_, manifest)| serde_json::from_str(manifest).ok())
}

fn offered(pack: &Arc<Pack>) -> impl Iterator<Item = Tool> {
    entries_of(&pack.manifest).map(|(kind, entry)| {
        let origin = pack.origin();
        let name = public_name(&origin, &pack.manifest.name, entry);
        let tool = Tool {
            origin,
            kind,
            ..Tool::new(&pack.manifest.name, Entry { name, ..entry.clone() }, Arc::<Pack>::clone(pack))
        };
        if kind == Kind::Tool { tool.taking_device() } else { tool }
    })
}

fn public_name(origin: &Origin, pack: &str, entry: &Entry) -> String {
    if *origin == Origin::Bundled { entry.name.clone() } else { format!("{pack}_{}", entry.name) }
}

fn entries_of(manifest: &Manifest) -> impl Iterator<Item = (Kind, &Entry)> {
    let lists = [
        (Kind::Tool, manifest.tools.as_slice()),
        (Kind::Prompt, &manifest.prompts),
        (Kind::Resource, &manifest.resources),
        (Kind::Observer, manifest.observer.as_slice()),
        (Kind::OwnerTool, &manifest.owner_tools),
    ];
    lists.into_iter().flat_map(|(kind, entries)| entries.iter().map(move |entry| (kind, entry)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Home, Options, Runtime};

    #[tokio::test]
    async fn bundled_packs_describe_themselves_as_their_snapshots_say_and_pass_a_strangers_checks() {
        let folder = tempfile::tempdir().unwrap();
        let (home, compiler) = (Home::open(folder.path()).unwrap(), Compiler::InProcess);
        let runtime = Runtime::open(Options { home, compiler, approver: None }).await.unwrap();
        for pack in &runtime.packs().bundled {
            let described = pack.load().await.unwrap().describe().await.unwrap();
            assert_eq!(vetting::vet(&described, &Origin::Bundled).unwrap(), *pack.manifest);
        }
    }
}
