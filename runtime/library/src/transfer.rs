//! Copying between the library and the host's folders.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};

use cap_std::fs::{Dir, OpenOptions};
use futures::{StreamExt, TryStreamExt, stream};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tapgate_home::{Error, Home, Result};
use tapgate_shared::text::{counted, size_in_words};
use tokio::fs::File;
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use crate::arrangement::{Bundle, Edited, LibraryWrite, Query};
use crate::folders::{HostPath, Listed};
use crate::item::{BundleId, Item, ItemKind, NewItem};
use crate::viewer::{Shows, Viewer};
use crate::{Library, MOST_INDEXED_BYTES, Usage};

/// Each read or write is a trip to another thread, so they are made in large pieces.
const PIECE_BYTES: usize = 1 << 20;

/// Each file is synced, and a disk syncs several for the price of one.
const FILES_AT_ONCE: usize = 8;

/// Items, each under its path in the folder that they are exported to.
pub type Plan = BTreeMap<PathBuf, Item>;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Exported {
    pub folder: PathBuf,
    pub files: Vec<ExportedFile>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ExportedFile {
    pub link: String,
    /// Inside the folder.
    pub path: PathBuf,
    /// A file of that name was there already, and was left as it is.
    pub skipped: bool,
}

/// A file that is being written under a hidden name, which goes when this does.
struct Partial<'a> {
    folder: &'a Dir,
    name: String,
}

impl Library {
    /// The items that `wanted` names, each with its folder: none, or one for each level of a bundle.
    pub async fn gather(&self, wanted: &[String], viewer: &Viewer) -> Result<Vec<(PathBuf, Item)>> {
        let mut gathered = Vec::new();
        for wanted in wanted {
            if wanted.parse::<BundleId>().is_err() {
                let items = self.index.items(vec![wanted.parse()?], viewer.clone()).await?;
                gathered.extend(items.into_iter().map(|item| (PathBuf::new(), item)));
                continue;
            }
            let outer =
                self.index.bundles().await?.find(wanted)?.path.rfind('/').map_or(0, |slash| slash + 1);
            let query = Query { bundle: Some(wanted.clone()), limit: u32::MAX, ..Query::default() };
            for found in self.index.search(query, viewer.clone()).await?.into_iter().rev() {
                gathered.push((
                    found.bundle_path.unwrap_or_default().get(outer..).unwrap_or_default().into(),
                    found.item,
                ));
            }
        }
        Ok(gathered)
    }

    /// As [`Self::gather`], with what each item needs beside it.
    pub async fn plan_export(&self, wanted: &[String], viewer: &Viewer) -> Result<Plan> {
        let mut waiting = self.gather(wanted, viewer).await?;
        let mut placed = BTreeMap::new();
        while let Some((folder, item)) = waiting.pop() {
            let needs = item.needs.clone();
            if placed.insert((item.id, folder.clone()), item).is_none() && !needs.is_empty() {
                let needed = self.index.items(needs, Viewer::Owner).await?;
                waiting.extend(
                    needed.into_iter().filter(|item| viewer.sees(item)).map(|item| (folder.clone(), item)),
                );
            }
        }
        // Of two with one name, the later goes under its id. Some systems do not tell cases apart.
        let mut taken = BTreeSet::new();
        let named = placed.into_iter().map(|((id, folder), item)| {
            let is_free = taken.insert(folder.join(item.name.to_lowercase()));
            (folder.join(if is_free { item.name.clone() } else { format!("{id}-{}", item.name) }), item)
        });
        let plan: Plan = named.collect();
        if plan.is_empty() {
            return Err(Error::invalid(
                "There is nothing to export. Give items, or a bundle that holds some.",
            ));
        }
        Ok(plan)
    }

    /// `progress` gets the bytes so far.
    pub async fn export(
        &self,
        plan: Plan,
        folder: &HostPath,
        progress: impl FnMut(u64) + Send,
    ) -> Result<Exported> {
        let tally = Tally::new(progress);
        let export = async |(path, item): (PathBuf, Item)| {
            let source = self.stored(&item)?.files().await?.remove(0).open()?;
            let written = write_new(source, folder, &path, |bytes| tally.add(bytes)).await;
            let written = written.map_err(|error| Home::unwritable(&folder.shown().join(&path), &error))?;
            Ok(ExportedFile { link: item.link, path, skipped: !written })
        };
        let files = side_by_side(plan.into_iter().map(export).collect()).await?;
        Ok(Exported { folder: folder.shown().into(), files })
    }

    /// Adds all the files or none. `progress` gets the bytes so far.
    pub async fn import(
        &self,
        files: &[Listed],
        bundle: Option<&Bundle>,
        progress: impl FnMut(u64) + Send,
    ) -> Result<(Edited, LibraryWrite)> {
        let (tally, bundle_id) = (Tally::new(progress), bundle.map(|bundle| bundle.id));
        let stage = async |file: &Listed| {
            let mut start = Vec::new();
            let read = file.open()?.take(MOST_INDEXED_BYTES as u64).read_to_end(&mut start).await;
            read.map_err(|error| file.path.unreadable(&error))?;
            // A log or a note can be found by its words.
            let text =
                if start.contains(&0) { String::new() } else { String::from_utf8_lossy(&start).into() };
            let new = NewItem {
                bundle: bundle_id,
                text,
                ..NewItem::new(ItemKind::File, &file.path.name(), Shows::default())
            };
            let mut incoming = self.begin(new)?;
            let copied = copy(file.open()?, &mut incoming.file, |bytes| tally.add(bytes)).await;
            copied.map_err(|error| {
                Error::failed(format!(
                    "Cannot import {}: {error}. Nothing was added. Check the disk's space.",
                    file.path.quoted()
                ))
            })?;
            // It must not have changed while it was read, either.
            file.open()?;
            incoming.finish().await
        };
        let staged = side_by_side(files.iter().map(stage).collect()).await?;
        let items = self.add(staged).await?;
        let place = bundle.map(|bundle| format!(" into '{}'", bundle.path)).unwrap_or_default();
        let label = format!("Imported {}{place}", counted(items.len(), "file"));
        let links = bundle
            .map(|bundle| bundle.link.clone())
            .into_iter()
            .chain(items.iter().map(|item| item.link.clone()))
            .collect();
        Ok((
            Edited { label, links },
            LibraryWrite::Imported { items: items.iter().map(|item| item.id).collect(), bundle: bundle_id },
        ))
    }

    /// The files at `path`, if there is room for them, and the bundle that they are to go into.
    pub async fn plan_import(
        &self,
        path: &HostPath,
        bundle: Option<&str>,
    ) -> Result<(Vec<Listed>, Option<Bundle>)> {
        let bundles = self.index.bundles().await?;
        let bundle = bundle.map(|bundle| bundles.find(bundle)).transpose()?.cloned();
        let files = path.files().await?;
        self.check_room(Usage::of(files.iter().map(|file| file.size))).await?;
        Ok((files, bundle))
    }

    pub fn stored(&self, item: &Item) -> Result<HostPath> {
        Ok(HostPath::anywhere(&self.files)?.join(&item.file))
    }
}

impl Usage {
    pub fn of(sizes: impl IntoIterator<Item = u64>) -> Self {
        sizes.into_iter().fold(Self::default(), |sum, size| Self {
            items: sum.items + 1,
            bytes: sum.bytes.saturating_add(size),
        })
    }

    /// Such as `3 files, 1.2 MB`.
    pub fn in_words(self) -> String {
        format!("{}, {}", counted(self.items as usize, "file"), size_in_words(self.bytes))
    }
}

impl Drop for Partial<'_> {
    fn drop(&mut self) {
        // It is gone already if it was renamed.
        let _ = self.folder.remove_file(&self.name);
    }
}

/// False if the name is taken. The file gets its name only once it is whole.
async fn write_new(
    source: File,
    folder: &HostPath,
    path: &Path,
    progress: impl FnMut(u64),
) -> io::Result<bool> {
    let root = folder.folder()?;
    path.parent()
        .filter(|parent| *parent != Path::new(""))
        .map_or(Ok(()), |parent| root.create_dir_all(parent))?;
    if root.symlink_metadata(path).is_ok() {
        return Ok(false);
    }
    let partial = Partial { folder: &root, name: format!(".tapgate-{}.part", uuid::Uuid::new_v4().simple()) };
    let mut file: File =
        root.open_with(&partial.name, OpenOptions::new().write(true).create_new(true))?.into_std().into();
    copy(source, &mut file, progress).await?;
    file.sync_all().await?;
    drop(file);
    // Unlike a rename, a link never replaces a file. A memory stick's file system has no links.
    match root.hard_link(&partial.name, &root, path) {
        Err(_) if root.symlink_metadata(path).is_ok() => Ok(false),
        Err(_) => root.rename(&partial.name, &root, path).map(|()| true),
        Ok(()) => Ok(true),
    }
}

/// The bytes of files that are copied side by side.
struct Tally<F>(Mutex<(u64, F)>);

impl<F: FnMut(u64)> Tally<F> {
    fn new(progress: F) -> Self {
        Self(Mutex::new((0, progress)))
    }

    fn add(&self, bytes: u64) {
        let (done, progress) = &mut *self.0.lock();
        *done += bytes;
        progress(*done);
    }
}

async fn side_by_side<T>(copies: Vec<impl Future<Output = Result<T>>>) -> Result<Vec<T>> {
    stream::iter(copies).buffered(FILES_AT_ONCE).try_collect().await
}

/// `progress` gets the size of each piece.
async fn copy(mut source: File, sink: &mut File, mut progress: impl FnMut(u64)) -> io::Result<()> {
    let mut piece = Vec::with_capacity(source.metadata().await?.len().clamp(1, PIECE_BYTES as u64) as usize);
    while source.read_buf(&mut piece).await? > 0 {
        sink.write_all(&piece).await?;
        progress(piece.len() as u64);
        piece.clear();
    }
    sink.flush().await
}
