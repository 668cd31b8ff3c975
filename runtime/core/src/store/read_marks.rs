//! The owner's word that another server's tool only reads.

use std::collections::BTreeMap;

use super::{Change, Store};
use crate::Result;

impl Change {
    /// With no definition, the mark goes.
    pub fn read_mark(tool: String, definition: Option<String>) -> Self {
        Self::new(|database| match definition {
            Some(definition) => database.execute("REPLACE INTO read_marks VALUES (?, ?)", [tool, definition]),
            None => database.execute("DELETE FROM read_marks WHERE tool = ?", [tool]),
        })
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
