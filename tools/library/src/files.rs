//! The phone's shared storage.

use schemars::JsonSchema;
use serde::Deserialize;
use tapgate_host_api::host::files::{self, Entry};
use tapgate_host_api::host::library::Source;
use tapgate_host_api::text::{folded, quoted, size_in_words};
use tapgate_host_api::{Phone, Reply, Result, tool};

use crate::{TRANSFER_MS, listing};

const SHARED_STORAGE: &str = "/sdcard";

#[derive(Deserialize, JsonSchema)]
struct ListFiles {
    /// A folder (default /sdcard)
    path: Option<String>,
    /// Only the names that hold this text
    find: Option<String>,
}

/// List a folder in the phone's shared storage: its folders, then its files, the latest first.
#[tool(
    read,
    uses(files(SHARED_STORAGE)),
    unlisted,
    keywords = "directory, ls, sdcard, photos, documents, browse, downloads folder"
)]
fn list_files(_: &Phone, ListFiles { path, find }: ListFiles) -> Result<Reply> {
    let (path, wanted) = (path.unwrap_or(SHARED_STORAGE.into()), folded(&find.unwrap_or_default()));
    let mut entries = files::list_folder(&path)?;
    entries.retain(|entry| folded(&entry.name).contains(&wanted));
    entries.sort_by_cached_key(|entry| (!entry.is_folder).then(|| std::cmp::Reverse(entry.modified.clone())));
    let line = |Entry { name, is_folder, size, modified }: &Entry| {
        if *is_folder {
            format!("{} folder", quoted(name))
        } else {
            format!("{} {}, {modified}", quoted(name), size_in_words(*size))
        }
    };
    let heading =
        format!("{} holds{}", quoted(&path), if entries.is_empty() { " nothing to list." } else { ":" });
    Ok(Reply::text(listing(heading, entries.iter().map(line))))
}

#[derive(Deserialize, JsonSchema)]
struct PullFile {
    /// Such as /sdcard/Download/report.pdf
    path: String,
}

/// Copy a file from the phone's shared storage into the library.
#[tool(
    read,
    uses(files(SHARED_STORAGE), library),
    unlisted,
    timeout_ms = TRANSFER_MS,
    keywords = "download, fetch, get, from the phone, transfer, photo"
)]
fn pull_file(_: &Phone, PullFile { path }: PullFile) -> Result<Reply> {
    Ok(Reply::text(format!("Saved as {}", files::pull(&path)?)))
}

#[derive(Deserialize, JsonSchema)]
struct PushFile {
    /// An item in the library: its id or link
    item: Option<String>,
    /// Or a file on this computer, in a folder that the owner allowed
    path: Option<String>,
    /// The file's path on the phone, or its folder's ending in / (default /sdcard/Download/)
    to: Option<String>,
}

/// Copy a file to the phone's shared storage. It never overwrites. The owner is asked first.
#[tool(
    write,
    uses(files(SHARED_STORAGE), library),
    unlisted,
    ask,
    timeout_ms = TRANSFER_MS,
    keywords = "upload, send, put, to the phone, transfer, photo"
)]
fn push_file(_: &Phone, PushFile { item, path, to }: PushFile) -> Result<Reply> {
    let pushed = files::push(&Source::one_of(item, path)?, to.as_deref().unwrap_or("/sdcard/Download/"))?;
    Ok(Reply::text(format!("Pushed {}.", quoted(&pushed))))
}
