//! Taking back a change of the library, or a file that was pushed.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use tapgate_android::{FileEntry, FileKind, Files};

use super::{Reversal, Reversed, Undoing};
use crate::{BundleId, ItemId, Result};

/// A phone hashes this in about a tenth of a second. For a larger file it would slow each push, so there its
/// size and time have to do.
const MOST_HASHED_BYTES: u64 = 16 << 20;

#[derive(Serialize, Deserialize)]
pub(crate) enum LibraryWrite {
    /// Each item's tags before and after.
    Tagged(Vec<(ItemId, BTreeSet<String>, BTreeSet<String>)>),
    Moved {
        from: Vec<(ItemId, Option<BundleId>)>,
        to: Option<BundleId>,
    },
    /// At least one, each inside the one before.
    Created(Vec<BundleId>),
    Imported {
        items: Vec<ItemId>,
        bundle: Option<BundleId>,
    },
}

#[derive(Serialize, Deserialize)]
pub(crate) struct PushedFile {
    pub device: String,
    pub app: Option<String>,
    pub path: String,
    pub fingerprint: Fingerprint,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub(crate) struct Fingerprint {
    size: u64,
    modified: i64,
    digest: Option<String>,
}

impl Reversal for LibraryWrite {
    async fn reverse(self, undoing: &mut Undoing) -> Result<Reversed> {
        let library = undoing.runtime.library().await?;
        let Some(files) = library.index.reverse(self).await? else {
            return Ok(Reversed::Changed("its items or bundles have changed since".into()));
        };
        library.remove_files(&files).await;
        Ok(Reversed::Done)
    }
}

impl Reversal for PushedFile {
    async fn reverse(self, undoing: &mut Undoing) -> Result<Reversed> {
        let link = undoing.phone(&self.device, self.app.as_deref()).await?;
        let files = link.service(Files::new);
        let is_as_left = match files.stat(&self.path).await? {
            Some(entry) if entry.kind == FileKind::File => {
                Fingerprint::of(&files, &self.path, &entry).await? == self.fingerprint
            }
            _ => false,
        };
        if !is_as_left {
            return Ok(Reversed::Changed("the file has changed or gone since".into()));
        }
        files.remove(&self.path).await?;
        Ok(Reversed::Done)
    }
}

impl Fingerprint {
    pub async fn of(files: &Files, path: &str, entry: &FileEntry) -> Result<Self> {
        let digest = if entry.size <= MOST_HASHED_BYTES { Some(files.digest(path).await?) } else { None };
        Ok(Self { size: entry.size, modified: entry.modified, digest })
    }
}
