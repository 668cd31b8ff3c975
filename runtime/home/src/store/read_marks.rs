//! The owner's word that another server's tool only reads.

use std::collections::BTreeMap;

use super::Store;
use super::tables::Change;
use crate::error::Result;

impl Change {
    /// With no definition, the mark goes.
    pub fn read_mark(tool: String, definition: Option<String>) -> Self {
        Self::row("read_marks", ("tool", tool), definition.map(|definition| vec![definition.into()]))
    }
}

impl Store {
    pub async fn read_marks(&self) -> Result<BTreeMap<String, String>> {
        self.transact(|database| {
            database
                .prepare("SELECT tool, definition FROM read_marks")?
                .query_map([], |row| row.try_into())?
                .collect()
        })
        .await
    }
}
