//! Installing, approving and withdrawing packs.

use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use minisign_verify::{PublicKey, Signature};
use serde_json::json;
use tapgate_home::{Change, Installed, Rule, Version};
use tapgate_sandbox::Fault;
use tapgate_shared::manifest::Manifest;

use super::review::{PackSummary, asks_for_more};
use super::vetting::vet;
use super::{Packs, entries_of, public_name};
use crate::call::{HOST_PACK, Kind};
use crate::policy::{Origin, Policy};
use crate::text::quoted;
use crate::{Error, Result, Verdict};

/// A Python pack is 18 MB before it does anything.
pub const LARGEST_PACK: usize = 64 << 20;

pub struct PackUpload {
    pub wasm: Vec<u8>,
    /// Where it came from, for the owner to see.
    pub source: String,
    /// The text of a minisign signature.
    pub signature: Option<String>,
    /// The minisign public key that must have made it. Otherwise it is the one that the signature names.
    pub key: Option<String>,
}

impl Packs {
    /// Changes nothing until the pack has passed every check. It then does nothing until it is approved.
    pub async fn install(self: &Arc<Self>, upload: PackUpload) -> Result<PackSummary> {
        let source = quoted(&upload.source);
        let installing = self.installing.lock().await;
        let installed = self.vet_and_install(upload).await;
        drop(installing);
        self.prune();
        let name =
            installed.map_err(|error| Error::invalid(format!("{source} was not installed: {error}")))?;
        self.summary(&name)
    }

    /// `digest` is that of the version that the owner was shown.
    pub async fn approve(self: &Arc<Self>, name: &str, digest: &str, observes: bool) -> Result<()> {
        self.change(name, "approve", |pack| {
            match pack.waiting.take() {
                // A revoked version is forgotten here, or a rollback would bring it back unapproved.
                Some(waiting) if waiting.digest == digest => pack.previous = pack.approved.replace(waiting),
                None if pack.approved.as_ref().is_some_and(|approved| approved.digest == digest) => {}
                _ => {
                    return Err(Error::invalid(format!(
                        "That version of {name} is not waiting. Run `tapgate pack approve {name}` again."
                    )));
                }
            }
            Ok(observes.then_some(true))
        })
        .await
    }

    /// The pack stays installed, and waits for approval again.
    pub async fn revoke(self: &Arc<Self>, name: &str) -> Result<()> {
        self.change(name, "revoke", |pack| {
            let approved = pack.approved.take().ok_or_else(|| {
                Error::invalid(format!(
                    "{name} has no approval to revoke. To turn a pack off, run `tapgate pack disable {name}`."
                ))
            })?;
            // The rules were made for this version, and an upgrade has to be weighed against it.
            pack.waiting.get_or_insert_with(|| approved.clone());
            pack.previous = Some(approved);
            Ok(Some(false))
        })
        .await
    }

    /// Goes back to the version that served before the last upgrade, or drops an upgrade that is waiting.
    pub async fn roll_back(self: &Arc<Self>, name: &str) -> Result<()> {
        self.change(name, "rollback", |pack| {
            match (&pack.approved, &pack.waiting, &pack.previous) {
                (Some(_), Some(_), _) => pack.waiting = None,
                (Some(_), None, Some(_)) => pack.approved = pack.previous.take(),
                _ => {
                    return Err(Error::invalid(format!(
                        "{name} has no earlier approved version. Install the one that you want."
                    )));
                }
            }
            Ok(None)
        })
        .await
    }

    pub async fn enable(self: &Arc<Self>, name: &str, enabled: bool) -> Result<()> {
        self.change(name, if enabled { "enable" } else { "disable" }, |pack| {
            pack.enabled = enabled;
            Ok(None)
        })
        .await
    }

    /// Whether the pack's observer is told of every action.
    pub async fn let_observe(self: &Arc<Self>, name: &str, observes: bool) -> Result<()> {
        let bundled = self.bundled(name).map(|pack| &pack.manifest);
        self.change(name, "observe", |pack| {
            let serving = bundled.or(pack.approved.as_ref().map(|version| &version.manifest));
            if observes && serving.is_none_or(|manifest| manifest.observer.is_none()) {
                return Err(Error::invalid(format!(
                    "{name} has no approved observer. See `tapgate pack show {name}`."
                )));
            }
            Ok(Some(observes))
        })
        .await
    }

    /// With its rules, its state and the bond between its name and its publisher.
    pub async fn remove(self: &Arc<Self>, name: &str) -> Result<()> {
        let _administering = self.administering.lock().await;
        if self.row(name)?.versions().next().is_none() {
            return Err(Error::invalid(format!(
                "{name} is bundled with tapgate. Turn it off with `tapgate pack disable {name}`."
            )));
        }
        self.administer(Change::remove_pack(name.into()), "pack remove", json!({"pack": name})).await?;
        self.prune();
        Ok(())
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        name == HOST_PACK || self.row(name).is_ok()
    }

    pub(super) fn row(&self, name: &str) -> Result<Installed> {
        let bundled = || self.bundled(name).map(|_| Installed { observes: true, ..unapproved() });
        self.tables().packs.get(name).cloned().or_else(bundled).ok_or_else(|| {
            Error::invalid(format!(
                "There is no pack named {}. `tapgate pack list` shows them.",
                quoted(name)
            ))
        })
    }

    async fn vet_and_install(
        self: &Arc<Self>,
        PackUpload { wasm, source, signature, key }: PackUpload,
    ) -> Result<String> {
        let unfit = |problem: String| Error::invalid(format!("{problem}. Tell its author."));
        if wasm.len() > LARGEST_PACK {
            return Err(unfit(format!("it is over {} MiB", LARGEST_PACK >> 20)));
        }
        if !wasm.starts_with(b"\0asm") || wasm.get(6) != Some(&1) {
            return Err(Error::invalid("it is not a WebAssembly component. `tapgate pack build` makes one."));
        }
        let publisher = publisher(&wasm, signature.as_deref(), key.as_deref())?;
        let digest = tapgate_sandbox::digest(&wasm);
        let limit = Duration::from_secs(self.host.config.current()?.compile_seconds.get().into());
        let described = async {
            let loading = self.loader.load("a pack being installed", &wasm);
            let pack = tokio::time::timeout(limit, loading).await.map_err(|_| {
                Fault::Compile(format!("that took over {limit:?}, the `compile_seconds` of config.toml"))
            })??;
            Ok::<_, Fault>((pack.describe().await?, pack.describe().await?))
        };
        let (described, again) = described.await.map_err(|fault| unfit(format!("it {fault}")))?;
        if described != again {
            return Err(unfit("it describes itself differently each time".into()));
        }
        let origin = Origin::ThirdParty { digest: digest.clone() };
        let manifest = vet(&described, &origin).map_err(unfit)?;

        let _administering = self.administering.lock().await;
        self.check_names(&manifest, &origin).map_err(unfit)?;

        let name = manifest.name.clone();
        let mut pack = self.tables().packs.get(&name).cloned().unwrap_or_else(unapproved);
        if let Some(bound) = pack.publisher.as_ref().filter(|bound| Some(*bound) != publisher.as_ref()) {
            let how =
                publisher.map_or("is not signed".into(), |key| format!("is signed by another key, {key}"));
            return Err(Error::invalid(format!(
                "the name {name} belongs to the key {bound}, and this {how}. If you trust it all the same, run `tapgate pack remove {name}` first."
            )));
        }
        let is_serving = pack.approved.as_ref().is_some_and(|approved| approved.digest == digest);
        let version = Version {
            digest: digest.clone(),
            source,
            signed: publisher.is_some(),
            installed: Timestamp::now(),
            manifest: Arc::new(manifest),
        };
        pack.waiting = (!is_serving).then_some(version);
        pack.publisher = publisher;
        self.loader.keep(wasm).await?;
        self.administer(
            Change::pack(name.clone(), pack),
            "pack install",
            json!({"pack": name, "digest": digest}),
        )
        .await?;
        Ok(name)
    }

    fn check_names(&self, manifest: &Manifest, origin: &Origin) -> Result<(), String> {
        let (name, catalog) = (&manifest.name, self.host.catalog());
        let is_external = catalog.tools().any(|tool| tool.origin == Origin::External && tool.pack == *name);
        if self.bundled(name).is_some()
            || is_external
            || [HOST_PACK, "tapgate", "http", "https", "file"].contains(&name.as_str())
        {
            return Err(format!("the name {name} is taken by tapgate itself or by one of its servers"));
        }
        // A bundled pack that is disabled keeps its names.
        let bundled = self
            .bundled
            .iter()
            .flat_map(|pack| entries_of(&pack.manifest))
            .map(|(_, entry)| entry.name.as_str());
        let others = catalog.of_kind(Kind::Tool).filter(|tool| tool.pack != *name).map(|tool| tool.name());
        let taken: Vec<&str> = bundled.chain(others).collect();
        let mut names = entries_of(manifest).map(|(_, entry)| public_name(origin, name, entry));
        names
            .find(|name| taken.contains(&name.as_str()))
            .map_or(Ok(()), |name| Err(format!("its {name} would shadow another tool of that name")))
    }

    /// `change` edits the row, and gives the observer's grant if the owner has just decided on that.
    async fn change(
        self: &Arc<Self>,
        name: &str,
        command: &str,
        change: impl FnOnce(&mut Installed) -> Result<Option<bool>>,
    ) -> Result<()> {
        let _administering = self.administering.lock().await;
        let before = self.row(name)?;
        let mut pack = before.clone();
        let observes = change(&mut pack)?;
        let mut resets = Vec::new();
        if let (Some(old), Some(new)) =
            (before.approved.as_ref().or(before.previous.as_ref()), &pack.approved)
        {
            let more = asks_for_more(&old.manifest, &new.manifest);
            pack.observes &= !more;
            resets = self.outdated_rules(new, more);
        }
        pack.observes = observes.unwrap_or(pack.observes);
        pack.previous.take_if(|previous| {
            pack.approved.as_ref().is_some_and(|approved| approved.digest == previous.digest)
        });
        let record = json!({"pack": name, "digest": pack.approved.as_ref().map(|version| &version.digest), "observes": observes});
        let drops_a_version =
            before.versions().any(|old| pack.versions().all(|kept| kept.digest != old.digest));
        let change = resets.into_iter().fold(Change::pack(name.into(), pack), Change::and);
        let change = change.restricting(command == "disable" || observes == Some(false));
        self.administer(change, &format!("pack {command}"), record).await?;
        if drops_a_version {
            self.prune();
        }
        Ok(())
    }

    /// Removals of the rules that allow a tool that has gone, whose name a later version could give to anything,
    /// and if this version asks for more, of those that allow more than its defaults. Stricter ones stay.
    fn outdated_rules(&self, version: &Version, asks_for_more: bool) -> Vec<Change> {
        let (pack, origin) = (&version.manifest.name, Origin::ThirdParty { digest: version.digest.clone() });
        let is_outdated = |rule: &&Rule| match version
            .manifest
            .tools
            .iter()
            .find(|entry| public_name(&origin, pack, entry) == rule.tool)
        {
            Some(entry) => asks_for_more && rule.verdict < Policy::default_verdict(&origin, entry),
            None => rule.verdict < Verdict::Deny,
        };
        let tables = self.tables();
        let rules = tables.policy.rules.iter().filter(|rule| rule.pack == *pack);
        rules
            .filter(is_outdated)
            .map(|rule| Change::rule(rule.pack.clone(), rule.tool.clone(), rule.narrowing.clone(), None))
            .collect()
    }

    fn prune(&self) {
        // An install that is under way prunes when it ends.
        let Ok(_installing) = self.installing.try_lock() else { return };
        let tables = self.tables();
        let installed =
            tables.packs.values().flat_map(Installed::versions).map(|version| version.digest.clone());
        self.loader.keep_only(&installed.chain(self.bundled.iter().map(|pack| pack.digest())).collect());
    }
}

fn unapproved() -> Installed {
    Installed { enabled: true, ..Installed::default() }
}

/// The key that signed these bytes, or `None` if they come with no signature and none was demanded.
fn publisher(wasm: &[u8], signature: Option<&str>, key: Option<&str>) -> Result<Option<String>> {
    let Some(signature) = signature else {
        return key.map_or(Ok(None), |_| {
            Err(Error::invalid("a key was given, and it has no signature. Put its .minisig file beside it."))
        });
    };
    let bad = |cause: minisign_verify::Error| {
        Error::invalid(format!("its signature does not hold ({cause}). Get both again from the publisher."))
    };
    let signature = Signature::decode(signature).map_err(bad)?;
    let named = signature.trusted_comment().split_whitespace().find_map(|field| field.strip_prefix("key="));
    let key = key
        .or(named)
        .ok_or_else(|| {
            Error::invalid("its signature does not name its key. Give the publisher's with `--key`.")
        })?
        .trim();
    PublicKey::from_base64(key).and_then(|public| public.verify(wasm, &signature, false)).map_err(bad)?;
    Ok(Some(key.into()))
}
