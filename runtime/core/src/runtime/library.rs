//! The library as its owner uses it: every item, any folder, and deleting.

use std::path::{Path, PathBuf};

use serde_json::json;
use tapgate_library::{
    Bundle, BundleId, Edit, Edited, Exported, Found, HostPath, ItemId, Query, Usage, Viewer,
};

use super::Runtime;
use crate::Result;
use crate::undo::{Via, push_owners_undo};

impl Runtime {
    pub async fn search_library(&self, query: Query) -> Result<Vec<Found>> {
        self.host.library().await?.index.search(query, Viewer::Owner).await
    }

    /// The item, and where its content is.
    pub async fn library_item(&self, id: ItemId) -> Result<(Found, PathBuf)> {
        let library = self.host.library().await?;
        let found = library.item(id, Viewer::Owner).await?;
        let path = library.files.join(&found.item.file);
        Ok((found, path))
    }

    /// A JPEG of at most 256 px.
    pub async fn library_thumbnail(&self, id: ItemId) -> Result<Vec<u8>> {
        self.host.library().await?.thumbnail(id, Viewer::Owner).await
    }

    pub async fn library_bundles(&self) -> Result<Vec<Bundle>> {
        Ok(self.host.library().await?.index.bundles().await?.0)
    }

    /// What the library holds, and the most that it may.
    pub async fn library_usage(&self) -> Result<(Usage, Usage)> {
        let library = self.host.library().await?;
        Ok((library.index.usage().await?, library.limit))
    }

    pub async fn edit_library(&self, via: Via, edit: Edit) -> Result<Edited> {
        let (edited, write) = self.host.library().await?.index.edit(edit, Viewer::Owner).await?;
        if let Some(write) = write {
            push_owners_undo(&self.host.store, via, &edited.label, write).await;
            self.record_owner("library", json!({"change": edited.label}));
        }
        Ok(edited)
    }

    /// `path` is absolute.
    pub async fn import_files(&self, via: Via, path: &Path, bundle: Option<&str>) -> Result<Edited> {
        let library = self.host.library().await?;
        let (files, bundle) = library.plan_import(&HostPath::anywhere(path)?, bundle).await?;
        let (edited, write) = library.import(&files, bundle.as_ref(), |_| {}).await?;
        push_owners_undo(&self.host.store, via, &edited.label, write).await;
        self.record_owner("library import", json!({"path": path.to_string_lossy(), "change": edited.label}));
        Ok(edited)
    }

    /// Copies items and bundles, by id or link, into an absolute `folder`, or into `exports` in the home.
    pub async fn export_items(&self, wanted: &[String], folder: Option<&Path>) -> Result<Exported> {
        let library = self.host.library().await?;
        let folder = folder.map_or_else(|| HostPath::allowed(self.home(), &[], ""), HostPath::anywhere)?;
        let plan = library.plan_export(wanted, &Viewer::Owner).await?;
        let exported = library.export(plan, &folder, |_| {}).await?;
        self.host.store.record_lasting(
            "library export",
            json!({"items": wanted, "folder": folder.shown().to_string_lossy()}),
        );
        Ok(exported)
    }

    /// Deletes items, and bundles with all that is in them, for good. Gives how many items went.
    pub async fn delete_from_library(&self, wanted: &[String]) -> Result<usize> {
        let library = self.host.library().await?;
        let items =
            library.gather(wanted, &Viewer::Owner).await?.into_iter().map(|(_, item)| item.id).collect();
        let (all, mut bundles) = (library.index.bundles().await?, Vec::new());
        for wanted in wanted.iter().filter(|wanted| wanted.parse::<BundleId>().is_ok()) {
            bundles.extend(all.within(all.find(wanted)?).map(|bundle| bundle.id));
        }
        let files = library.index.delete(items, bundles).await?;
        library.remove_files(&files).await;
        self.host.store.record_lasting("library delete", json!({"items": wanted}));
        Ok(files.len())
    }
}
