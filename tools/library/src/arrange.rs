//! Tags and bundles, and copying to and from the host's folders.

use schemars::JsonSchema;
use serde::Deserialize;
use tapgate_host_api::host::library::{self, Change, Exported};
use tapgate_host_api::text::{counted, quoted};
use tapgate_host_api::{Error, Phone, Reply, Result, tool};

use crate::{TRANSFER_MS, listing};

#[derive(Deserialize, JsonSchema)]
struct TagItems {
    /// Ids or links
    #[schemars(length(min = 1))]
    items: Vec<String>,
    /// Tags to add
    #[serde(default)]
    tags: Vec<String>,
    /// Tags to take away
    #[serde(default)]
    remove: Vec<String>,
}

/// Add tags to items in the library, or take tags away.
#[tool(write, uses(library), unlisted, keywords = "label, mark")]
fn tag_items(_: &Phone, TagItems { items, tags, remove }: TagItems) -> Result<Reply> {
    if tags.is_empty() && remove.is_empty() {
        return Err(Error::invalid("There is nothing to change. Give `tags` or `remove`."));
    }
    library::tag(&items, &tags, &remove).map(report)
}

#[derive(Deserialize, JsonSchema)]
struct CreateBundle {
    /// A name, or a path such as "Release 4/Crashes"
    name: String,
    /// The bundle to put it in: its id, link or path
    parent: Option<String>,
}

/// Create a bundle, which holds items and other bundles as a folder does.
#[tool(write, uses(library), unlisted, keywords = "new, group, collection, album")]
fn create_bundle(_: &Phone, CreateBundle { name, parent }: CreateBundle) -> Result<Reply> {
    library::create_bundle(&name, parent.as_deref()).map(report)
}

#[derive(Deserialize, JsonSchema)]
struct MoveItems {
    /// Ids or links
    #[schemars(length(min = 1))]
    items: Vec<String>,
    /// Its id, link or path; leave out to take them out of their bundles
    bundle: Option<String>,
}

/// Move items into a bundle.
#[tool(write, uses(library), unlisted, keywords = "organise, organize, group")]
fn move_items(_: &Phone, MoveItems { items, bundle }: MoveItems) -> Result<Reply> {
    library::move_items(&items, bundle.as_deref()).map(report)
}

#[derive(Deserialize, JsonSchema)]
struct ExportItems {
    /// Ids or links, of items or of bundles
    #[schemars(length(min = 1))]
    items: Vec<String>,
    /// A name for a folder in tapgate's `exports`, or a full path in a folder that the owner allowed
    #[serde(default)]
    folder: String,
}

/// Copy items into a folder on this computer, with what they depend on: a screenshot's tree, a crash's log.
/// Files that exist are skipped, never overwritten.
#[tool(write, uses(library), unlisted, timeout_ms = TRANSFER_MS, keywords = "save, disk, share")]
fn export_items(_: &Phone, ExportItems { items, folder }: ExportItems) -> Result<Reply> {
    let Exported { folder, files } = library::export_items(&items, &folder)?;
    let written = files.iter().filter(|file| !file.skipped).count();
    let lines = files.iter().map(|file| {
        format!(
            "{} {}{}",
            file.link,
            quoted(&file.path),
            if file.skipped { " skipped: that file exists" } else { "" }
        )
    });
    Ok(Reply::text(listing(format!("Exported {} to {}", counted(written, "file"), quoted(&folder)), lines)))
}

#[derive(Deserialize, JsonSchema)]
struct ImportFiles {
    /// A file or folder on this computer, in a folder that the owner allowed
    path: String,
    /// The bundle to put them in: its id, link or path
    bundle: Option<String>,
}

/// Copy a file, or all of a folder's, from this computer into the library. The owner is asked first.
#[tool(write, uses(library), unlisted, ask, timeout_ms = TRANSFER_MS, keywords = "add, disk")]
fn import_files(_: &Phone, ImportFiles { path, bundle }: ImportFiles) -> Result<Reply> {
    library::import_files(&path, bundle.as_deref()).map(report)
}

fn report(Change { label, links }: Change) -> Reply {
    Reply::text(listing(format!("{label}."), links))
}
