//! Packs as a source of tools: the bundled ones, and those that the owner has installed and approved.

mod admin;
mod annotations;
mod compiler;
mod loaded;
mod observers;
mod review;
mod vetting;

use std::collections::HashMap;
use std::sync::{Arc, Once};
use std::time::Duration;

use parking_lot::Mutex;
use tapgate_shared::manifest::{Entry, Manifest};

pub use admin::{LARGEST_PACK, PackUpload};
pub use compiler::{Compiler, compile_pack};
use loaded::{Code, Loader, Pack};
pub(crate) use observers::{Observed, Told};
pub use review::{PackReview, PackState, PackSummary};
pub(crate) use vetting::is_invisible;

use crate::policy::{Origin, Refusal};
use crate::store::{Tables, Version};
use crate::tools::{Kind, Tool};
use crate::{Error, Home, Result};

/// Each component with what it describes itself as, so that tools can be listed before anything is compiled.
const BUNDLED: &[(&[u8], &str)] = include!(concat!(env!("OUT_DIR"), "/bundled.rs"));

/// Lets a client's handshake and tool list go first.
const WARM_UP_AFTER: Duration = Duration::from_millis(50);

pub(crate) struct Packs {
    /// Held from reading a pack's row until it is written.
    pub administering: tokio::sync::Mutex<()>,
    /// Held while the cache may have what no row names yet. It is apart from `administering` so that a pack
    /// which is slow to compile cannot keep the owner from withdrawing a permission.
    installing: tokio::sync::Mutex<()>,
    pub sights: observers::Sights,
    loader: Arc<Loader>,
    bundled: Vec<Arc<Pack>>,
    /// The approved versions, by digest, so that a change to one pack does not unload the others.
    installed: Mutex<HashMap<String, Arc<Pack>>>,
    warmed: Once,
}

impl Packs {
    pub fn new(home: &Home, compiler: Compiler) -> Result<Self> {
        let loader = Arc::new(Loader::new(home.folder("cache")?, home.folder("packs")?, compiler));
        let pack = |&(wasm, manifest): &(&'static [u8], &str)| {
            let manifest = serde_json::from_str(manifest).map_err(|error| {
                Error::failed(format!("A bundled pack is broken: {error}. Run `cargo xtask bundle`."))
            })?;
            Ok(Pack::new(manifest, Code::Bundled(wasm), &loader))
        };
        let bundled = BUNDLED.iter().map(pack).collect::<Result<_>>()?;
        Ok(Self {
            administering: tokio::sync::Mutex::default(),
            installing: tokio::sync::Mutex::default(),
            sights: observers::Sights::default(),
            loader,
            bundled,
            installed: Mutex::default(),
            warmed: Once::new(),
        })
    }

    /// What the packs that are approved and enabled offer.
    pub fn entries(&self, tables: &Tables) -> Vec<Tool> {
        let mut installed = self.installed.lock();
        let approved = tables.packs.values().filter_map(|pack| pack.approved.as_ref());
        let approved: Vec<(String, Arc<Pack>)> = approved
            .map(|Version { digest, manifest, .. }| {
                let new = || {
                    Pack::new(Arc::clone(manifest), Code::Installed { digest: digest.clone() }, &self.loader)
                };
                (digest.clone(), installed.remove(digest).unwrap_or_else(new))
            })
            .collect();
        let packs = self.bundled.iter().chain(approved.iter().map(|(_, pack)| pack));
        let enabled =
            packs.filter(|pack| tables.packs.get(&pack.manifest.name).is_none_or(|row| row.enabled));
        let entries = enabled.flat_map(offered).collect();
        *installed = approved.into_iter().collect();
        entries
    }

    /// Why a tool that some pack has is not on offer.
    pub fn why_withheld(&self, tables: &Tables, tool: &str) -> Option<Refusal> {
        tables.packs.iter().find_map(|(name, pack)| {
            let bundled = self.bundled(name).map(|pack| (&pack.manifest, Some(tool)));
            let own_name = tool.strip_prefix(name).and_then(|rest| rest.strip_prefix('_'));
            let installed = [&pack.approved, &pack.waiting]
                .into_iter()
                .flatten()
                .map(|version| (&version.manifest, own_name));
            let mut candidates = bundled.into_iter().chain(installed);
            candidates.find(|(manifest, wanted)| {
                manifest.tools.iter().any(|entry| Some(entry.name.as_str()) == *wanted)
            })?;
            Some(if pack.enabled {
                Refusal::NotApproved { pack: name.clone() }
            } else {
                Refusal::Disabled { pack: name.clone() }
            })
        })
    }

    /// Loads the packs that clients start with in the background, so that a first call need not wait.
    pub fn warm_up(&self) {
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
    pub async fn catch_up(&self) {
        let installed: Vec<Arc<Pack>> = self.installed.lock().values().cloned().collect();
        futures::future::join_all(self.bundled.iter().chain(&installed).map(|pack| pack.backlog.catch_up()))
            .await;
    }

    fn bundled(&self, name: &str) -> Option<&Arc<Pack>> {
        self.bundled.iter().find(|pack| pack.manifest.name == name)
    }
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

    #[tokio::test]
    async fn bundled_packs_describe_themselves_as_their_snapshots_say_and_pass_a_strangers_checks() {
        let folder = tempfile::tempdir().unwrap();
        for pack in Packs::new(&Home::open(folder.path()).unwrap(), Compiler::InProcess).unwrap().bundled {
            let described = pack.load().await.unwrap().describe().await.unwrap();
            assert_eq!(vetting::vet(&described, &Origin::Bundled).unwrap(), *pack.manifest);
        }
    }
}
