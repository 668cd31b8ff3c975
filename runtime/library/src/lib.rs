//! The store of evidence in the home: screenshots, recordings, logs and files.
//!
//! An item is whole or absent. Its file is written in `incoming` and synced, then its row is committed, then the
//! file moves to `files`. Whatever a crash leaves in `incoming` is moved on if it has a row, and deleted if not.

mod arrangement;
mod folders;
mod index;
mod item;
mod reading;
mod transfer;
mod viewer;

use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tapgate_home::{Config, Error, Home, Result};
use tempfile::TempPath;
use tokio::fs::File;
use tokio::io::AsyncWriteExt;

pub use arrangement::{Bundle, Edit, Edited, Found, LibraryWrite, Query};
pub use folders::{HostPath, Listed, resolved};
use index::Index;
pub use item::{BundleId, Item, ItemId, ItemKind, NewItem};
pub use transfer::{Exported, ExportedFile};
pub use viewer::{Shows, Viewer};

/// Keeping a capture needs no write permission, so small ones have to have an end too.
const MOST_ITEMS: u32 = 100_000;

/// A search reads a match's whole text again for its excerpt.
pub const MOST_INDEXED_BYTES: usize = 16 << 10;

/// Cheap to clone.
#[derive(Clone)]
pub struct Library {
    pub index: Index,
    pub files: PathBuf,
    incoming: PathBuf,
    pub limit: Usage,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Usage {
    pub items: u32,
    pub bytes: u64,
}

/// An item's content on its way in. Dropping it leaves nothing.
pub struct Incoming {
    pub file: File,
    new: NewItem,
    path: TempPath,
}

/// As [`Incoming`], once all of it is on the disk.
pub struct Staged {
    new: NewItem,
    path: TempPath,
    size: u64,
}

/// Opens the library at its first use, so that it costs other calls nothing.
#[derive(Default)]
pub struct LazyLibrary(tokio::sync::OnceCell<Library>);

impl LazyLibrary {
    pub async fn get(&self, home: &Home, config: &Config) -> Result<Library> {
        let library = self.0.get_or_try_init(|| Library::open(home)).await?;
        let bytes = u64::from(config.library_megabytes) * 1_000_000;
        Ok(Library { limit: Usage { items: MOST_ITEMS, bytes }, ..library.clone() })
    }
}

impl Library {
    /// Refuses before a transfer that could not be kept.
    pub async fn check_room(&self, more: Usage) -> Result<()> {
        let Usage { items, bytes } = self.index.usage().await?;
        Usage { items: items + more.items, bytes: bytes.saturating_add(more.bytes) }.check_within(self.limit)
    }

    pub fn begin(&self, new: NewItem) -> Result<Incoming> {
        // The extension lets the owner's desktop open it.
        let suffix = new.name.rfind('.').map_or("", |dot| &new.name[dot..]);
        let file =
            tempfile::Builder::new().prefix("").rand_bytes(16).suffix(suffix).tempfile_in(&self.incoming);
        let (file, path) = file.map_err(|error| Home::unwritable(&self.incoming, &error))?.into_parts();
        Ok(Incoming { file: file.into(), new, path })
    }

    pub async fn stage(&self, new: NewItem, content: &[u8]) -> Result<Staged> {
        let mut incoming = self.begin(new)?;
        incoming.file.write_all(content).await.map_err(|error| Home::unwritable(&self.incoming, &error))?;
        incoming.finish().await
    }

    /// Adds all of them or none.
    pub async fn add(&self, staged: Vec<Staged>) -> Result<Vec<Item>> {
        let library = self.clone();
        // In a task of its own, so that a caller who gives up cannot leave rows without their files.
        tokio::spawn(async move {
            #[cfg(unix)]
            async { File::open(&library.incoming).await?.sync_all().await }
                .await
                .map_err(|error| Home::unwritable(&library.incoming, &error))?;
            let (rows, paths): (Vec<_>, Vec<_>) = staged
                .into_iter()
                .map(|Staged { new, path, size }| ((new, name_of(&path), size), path))
                .unzip();
            let items = library.index.add(rows, library.limit).await?;
            let names: Vec<String> =
                paths.into_iter().filter_map(|path| path.keep().ok()).map(|path| name_of(&path)).collect();
            for name in names {
                library.move_in(&name).await?;
            }
            Ok(items)
        })
        .await?
    }

    pub async fn add_one(&self, staged: Staged) -> Result<Item> {
        Ok(self.add(vec![staged]).await?.remove(0))
    }

    /// For files whose rows have been deleted.
    pub async fn remove_files(&self, files: &[String]) {
        for file in files {
            if let Err(error) = tokio::fs::remove_file(self.files.join(file)).await {
                tracing::warn!("cannot remove {file} from the library: {error}");
            }
        }
    }

    async fn open(home: &Home) -> Result<Self> {
        let database = home.folder("library")?.join("index.db");
        let library = Self {
            index: tokio::task::spawn_blocking(move || Index::open(&database)).await??,
            files: home.folder("library/files")?,
            incoming: home.folder("library/incoming")?,
            limit: Usage::default(),
        };
        let unwritable = |error: io::Error| Home::unwritable(&library.incoming, &error);
        for entry in std::fs::read_dir(&library.incoming).map_err(unwritable)? {
            let path = entry.map_err(unwritable)?.path();
            if library.index.has_file(name_of(&path)).await? {
                library.move_in(&name_of(&path)).await?;
            } else {
                tokio::fs::remove_file(path).await.map_err(unwritable)?;
            }
        }
        Ok(library)
    }

    async fn move_in(&self, name: &str) -> Result<()> {
        let moving = tokio::fs::rename(self.incoming.join(name), self.files.join(name));
        moving.await.map_err(|error| Home::unwritable(&self.files, &error))
    }
}

impl Incoming {
    pub async fn finish(self) -> Result<Staged> {
        let Self { mut file, new, path } = self;
        let syncing = async {
            // Only this reports a write that failed in the background.
            file.flush().await?;
            file.sync_all().await?;
            file.metadata().await
        };
        let size = syncing.await.map_err(|error| Home::unwritable(&path, &error))?.len();
        Ok(Staged { new, path, size })
    }
}

impl Usage {
    pub fn check_within(self, limit: Self) -> Result<()> {
        if self.items <= limit.items && self.bytes <= limit.bytes {
            return Ok(());
        }
        Err(Error::refused(format!(
            "The library would pass its limit of {} MB or {} items, so nothing was added. Its owner can make room \
             with `tapgate library delete`, or raise `library_megabytes` in config.toml.",
            limit.bytes / 1_000_000,
            limit.items
        )))
    }
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
