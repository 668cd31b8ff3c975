//! The owner's requests about the library.

use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tapgate_runtime::{Edit, ItemId, Query, Runtime, Via};

/// Paths are absolute, since the host has a working folder of its own.
#[derive(Serialize, Deserialize)]
pub enum LibraryRequest {
    Search(Query),
    Item(ItemId),
    Bundles,
    Usage,
    Edit(Edit),
    Import { path: PathBuf, bundle: Option<String> },
    Export { items: Vec<String>, folder: Option<PathBuf> },
    Delete(Vec<String>),
}

impl LibraryRequest {
    pub(super) async fn answer(self, runtime: &Runtime) -> Result<Value> {
        Ok(match self {
            Self::Search(query) => json!(runtime.search_library(query).await?),
            Self::Item(id) => serde_json::to_value(runtime.library_item(id).await?)?,
            Self::Bundles => json!(runtime.library_bundles().await?),
            Self::Usage => json!(runtime.library_usage().await?),
            Self::Edit(edit) => json!(runtime.edit_library(Via::Cli, edit).await?),
            Self::Import { path, bundle } => {
                json!(runtime.import_files(Via::Cli, &path, bundle.as_deref()).await?)
            }
            Self::Export { items, folder } => {
                serde_json::to_value(runtime.export_items(&items, folder.as_deref()).await?)?
            }
            Self::Delete(items) => json!(runtime.delete_from_library(&items).await?),
        })
    }
}
