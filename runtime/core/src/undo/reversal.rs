//! Taking a write back, if the thing is still as the write left it.

use serde::{Deserialize, Serialize};
use tapgate_android::{FileEntry, FileKind};
use tapgate_devices::{Lease, Phones, Reader, Setting, Wanted, Writer};
use tapgate_home::{DeviceId, Shelf, StateChanges, UndoEntry};
use tapgate_library::LibraryWrite;

use crate::call::Host;
use crate::gate::Gate;
use crate::{Error, Result};

/// A phone hashes this in about a tenth of a second. For a larger file it would slow each push, so there its
/// size and time have to do.
const MOST_HASHED_BYTES: u64 = 16 << 20;

/// The names of its variants and fields are stored with the entries, so a released one never changes.
#[derive(Serialize, Deserialize)]
pub(crate) enum Undoable {
    Library(LibraryWrite),
    PushedFile {
        device: DeviceId,
        app: Option<String>,
        path: String,
        fingerprint: Fingerprint,
    },
    Permission {
        device: DeviceId,
        package: String,
        permission: String,
        was_granted: bool,
        is_granted: bool,
    },
    Setting {
        device: DeviceId,
        key: String,
        package: Option<String>,
        before: Option<String>,
        after: Option<String>,
    },
    State {
        #[serde(flatten)]
        shelf: Shelf,
        before: StateChanges,
        after: StateChanges,
    },
}

#[derive(PartialEq, Serialize, Deserialize)]
pub(crate) struct Fingerprint {
    size: u64,
    modified: i64,
    digest: Option<String>,
}

/// Who takes a write back.
pub(crate) enum Undoer {
    Owner(Phones),
    /// A client's undo passes the gate as a write.
    Client(Box<Gate>),
}

impl Undoer {
    /// After an error the entry stays on the stack. Two that race for one entry need no lock: the second finds that
    /// the thing has changed.
    pub async fn reverse(mut self, host: &Host, entry: &UndoEntry, remedy: &str) -> Result<()> {
        let refused = |why: &str| Error::failed(format!("{} was not undone: {why}. {remedy}", entry.label));
        let require = |holds: bool, why: &str| if holds { Ok(()) } else { Err(refused(why)) };
        let undoable = serde_json::from_str(&host.store.reversal(entry.id).await?);
        match undoable.map_err(|_| refused("another version of tapgate made the entry"))? {
            Undoable::Library(write) => {
                let library = host.library().await?;
                let files = library.index.reverse(write).await?;
                library
                    .remove_files(&files.ok_or_else(|| refused("its items or bundles have changed since"))?)
                    .await;
            }
            Undoable::PushedFile { device, app, path, fingerprint } => {
                let phone = self.phone(device, app.as_deref(), entry).await?;
                let is_as_left = match phone.stat(&path).await? {
                    Some(file) if file.kind == FileKind::File => {
                        Fingerprint::of(&phone, &path, &file).await? == fingerprint
                    }
                    _ => false,
                };
                require(is_as_left, "the file has changed or gone since")?;
                phone.remove_file(&path).await?;
            }
            Undoable::Permission { device, package, permission, was_granted, is_granted } => {
                let phone = self.phone(device, Some(&package), entry).await?;
                let is_as_left = phone.is_granted(&package, &permission).await? == is_granted;
                require(is_as_left, "the permission has changed since")?;
                match (was_granted, is_granted) {
                    (true, false) => phone.grant(&package, &permission).await?,
                    (false, true) => phone.revoke(&package, &permission).await?,
                    _ => {}
                }
            }
            Undoable::Setting { device, key, package, before, after } => {
                let setting = Setting::parse(&key, package.as_deref()).map_err(Error::failed)?;
                let change = setting.change_to(before.as_deref()).map_err(Error::failed)?;
                let phone = self.phone(device, package.as_deref(), entry).await?;
                require(phone.setting(setting).await? == after, "the setting has changed since")?;
                // Such a change needs the owner's yes to that very risk, which only the `settings` capability asks for.
                let is_safe = !change.may_cut(phone.is_wireless());
                require(is_safe, "that could cut the link to the phone, so set it directly")?;
                phone.change(&change).await?;
            }
            Undoable::State { shelf, before, after } => {
                let swapped = host.store.swap_state(shelf, before, move |found| *found == after).await?;
                require(
                    swapped.is_some(),
                    "it has changed since, or its pack has no room for the old value",
                )?;
            }
        }
        host.store.remove_undo(entry.id).await
    }

    /// Leased until the reversal ends.
    async fn phone(&mut self, device: DeviceId, app: Option<&str>, entry: &UndoEntry) -> Result<Writer> {
        match self {
            Self::Client(gate) => gate.writer_to_undo(&device, app, &entry.label).await,
            Self::Owner(phones) => {
                let (link, lease) = (phones.link(Some(&Wanted::Id(device))).await?, Lease::default());
                lease.take(&link).await?;
                Ok(Writer::new(link, lease))
            }
        }
    }
}

impl Fingerprint {
    pub async fn of(phone: &Reader, path: &str, entry: &FileEntry) -> Result<Self> {
        let digest = if entry.size <= MOST_HASHED_BYTES { Some(phone.digest(path).await?) } else { None };
        Ok(Self { size: entry.size, modified: entry.modified, digest })
    }
}
