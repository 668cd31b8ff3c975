//! The `library` capability.

use std::collections::BTreeSet;

use async_trait::async_trait;
use tapgate_library::{Edit, Edited, Found, ItemId, Library, LibraryWrite, Query, Usage, Viewer};
use tapgate_sandbox::HostResult;
use tapgate_sandbox::wit::library as wit;
use tapgate_shared::manifest::Capability;

use super::{Capabilities, at_most};
use crate::call::Place;
use crate::text::quoted;
use crate::undo::{Undoable, push_undo};
use crate::{Effect, Result};

/// For one call. A bundle stands for any number of items.
const MOST_ITEMS: usize = 1000;
const MOST_RESULTS: usize = 200;
const LONGEST_TEXT: usize = 600;
/// In base64, it still fits a reply.
const MOST_READ_BYTES: u64 = 700_000;

#[async_trait]
impl tapgate_sandbox::Library for Capabilities {
    async fn keep_picture(&mut self) -> HostResult<String> {
        Ok(self.keep_screenshot().await?.link)
    }

    async fn keep_text(&mut self, capture: wit::TextCapture) -> HostResult<String> {
        Ok(self.keep_text_capture(capture).await?.link)
    }

    async fn search(
        &mut self,
        wit::Query { words, bundle, before, limit }: wit::Query,
    ) -> HostResult<Vec<wit::Item>> {
        let (library, viewer) = self.library_to_read().await?;
        at_most("The length of `query`", words.len(), LONGEST_TEXT)?;
        at_most("`limit`", limit as usize, MOST_RESULTS)?;
        let query = Query { words, bundle, before: before.map(|before| before.parse()).transpose()?, limit };
        Ok(library.index.search(query, viewer).await?.into_iter().map(describe).collect())
    }

    async fn get_item(&mut self, item: String) -> HostResult<wit::Item> {
        let (library, viewer) = self.library_to_read().await?;
        Ok(describe(library.item(item.parse()?, viewer).await?))
    }

    async fn read_item(&mut self, item: String) -> HostResult<Vec<u8>> {
        let (library, viewer) = self.library_to_read().await?;
        let found = library.item(item.parse()?, viewer).await?;
        Ok(library.read_start(&found.item, MOST_READ_BYTES).await?)
    }

    async fn thumbnail(&mut self, item: String) -> HostResult<Vec<u8>> {
        let (library, viewer) = self.library_to_read().await?;
        Ok(library.thumbnail(item.parse()?, viewer).await?)
    }

    async fn bundles(&mut self) -> HostResult<Vec<wit::Bundle>> {
        let bundles = self.library_to_read().await?.0.index.bundles().await?;
        Ok(bundles.0.into_iter().map(|bundle| wit::Bundle { link: bundle.link, path: bundle.path }).collect())
    }

    async fn tag(
        &mut self,
        items: Vec<String>,
        add: Vec<String>,
        remove: Vec<String>,
    ) -> HostResult<wit::Change> {
        let length = add.iter().chain(&remove).map(|tag| tag.len() + 1).sum();
        at_most("The length of all the tags", length, 10 * LONGEST_TEXT)?;
        Ok(self.edit(Edit::Tag { items: ids(&items)?, add, remove }).await?)
    }

    async fn create_bundle(&mut self, name: String, parent: Option<String>) -> HostResult<wit::Change> {
        at_most("The length of `name`", name.len(), LONGEST_TEXT)?;
        Ok(self.edit(Edit::CreateBundle { name, parent }).await?)
    }

    async fn move_items(&mut self, items: Vec<String>, bundle: Option<String>) -> HostResult<wit::Change> {
        at_most("The length of `bundle`", bundle.as_ref().map_or(0, String::len), LONGEST_TEXT)?;
        Ok(self.edit(Edit::Move { items: ids(&items)?, bundle }).await?)
    }

    async fn export_items(&mut self, items: Vec<String>, folder: String) -> HostResult<wit::Exported> {
        let (library, viewer) = self.library_to_write().await?;
        at_most("The number of items", items.len(), MOST_ITEMS)?;
        let path = self.allowed_path(&folder)?;
        let mut plan = library.plan_export(&items, &viewer).await?;
        let amount = Usage::of(plan.values().map(|item| item.size));
        let action = format!("export {} to {}", amount.in_words(), path.quoted());
        self.gate.clear_on_host(Capability::Library, action).await?;
        // The owner may have blocked an app or closed the folder while they were asked.
        self.allowed_path(&folder)?;
        // Bundles become folders, so their names could lead from an allowed folder down into the home.
        let inner: BTreeSet<_> = plan.keys().filter_map(|file| file.parent()).collect();
        for inner in inner {
            self.allowed_path(&path.real.join(inner).to_string_lossy())?;
        }
        let viewer = Viewer::Tool(self.call.policy().0);
        plan.retain(|_, item| viewer.sees(item));
        let exported =
            library.export(plan, &path, self.progress_in_bytes("exported", Some(amount.bytes))).await?;
        let files = exported.files.into_iter().map(|file| wit::ExportedFile {
            link: file.link,
            path: file.path.display().to_string(),
            skipped: file.skipped,
        });
        Ok(wit::Exported { folder: exported.folder.display().to_string(), files: files.collect() })
    }

    async fn import_files(&mut self, path: String, bundle: Option<String>) -> HostResult<wit::Change> {
        let (library, _) = self.library_to_write().await?;
        let source = self.allowed_path(&path)?;
        let (files, bundle) = library.plan_import(&source, bundle.as_deref()).await?;
        let amount = Usage::of(files.iter().map(|file| file.size));
        let target = bundle.as_ref().map_or("the library, in no bundle".into(), |bundle| {
            format!("the bundle {}", quoted(&bundle.path))
        });
        let action = format!("import {} ({}) into {target}", source.quoted(), amount.in_words());
        self.gate.clear_on_host(Capability::Library, action).await?;
        // The owner may have closed the folder while they were asked.
        self.allowed_path(&path).inspect_err(|_| self.call.note_nothing_lasts())?;
        let imported = library
            .import(&files, bundle.as_ref(), self.progress_in_bytes("imported", Some(amount.bytes)))
            .await;
        Ok(self.settle_edit(imported.map(|(edited, write)| (edited, Some(write)))).await?)
    }
}

impl Capabilities {
    /// Refuses early, before anything is looked at. The write itself still has to be cleared.
    async fn library_to_write(&self) -> Result<(Library, Viewer)> {
        self.gate.check(Capability::Library, Effect::Write, Place::NO_PHONE)?;
        self.library_to_read().await
    }

    async fn edit(&mut self, edit: Edit) -> Result<wit::Change> {
        self.gate.clear_on_host(Capability::Library, edit.action()).await?;
        let (library, viewer) = self.library_to_read().await?;
        self.settle_edit(library.index.edit(edit, viewer).await).await
    }

    async fn settle_edit(&self, outcome: Result<(Edited, Option<LibraryWrite>)>) -> Result<wit::Change> {
        let (Edited { label, links }, write) = outcome.inspect_err(|_| self.call.note_nothing_lasts())?;
        match write {
            Some(write) => push_undo(&self.call, &label, Undoable::Library(write)).await,
            None => self.call.note_nothing_lasts(),
        }
        Ok(wit::Change { label, links })
    }
}

pub(super) fn describe(Found { item, bundle_path, excerpt }: Found) -> wit::Item {
    wit::Item {
        app: item.shows.app().map(Into::into),
        link: item.link,
        name: item.name,
        kind: item.kind.to_string(),
        size: item.size,
        created: item
            .created
            .to_zoned_datetime(jiff::tz::TimeZone::system())
            .strftime("%Y-%m-%d %H:%M:%S")
            .to_string(),
        tags: item.tags.into_iter().collect(),
        bundle: item.bundle.zip(bundle_path).map(|(id, path)| wit::Bundle { link: id.link(), path }),
        needs: item.needs.into_iter().map(ItemId::link).collect(),
        excerpt,
    }
}

fn ids(items: &[String]) -> Result<Vec<ItemId>> {
    at_most("The number of items", items.len(), MOST_ITEMS)?;
    items.iter().map(|item| item.parse()).collect()
}
