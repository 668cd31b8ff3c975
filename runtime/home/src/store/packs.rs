//! Installed packs, and what the owner has decided about any pack.

use std::sync::Arc;

use jiff::Timestamp;
use rusqlite::types::Type;
use rusqlite::{Row, params};
use serde::{Deserialize, Serialize};
use tapgate_shared::manifest::Manifest;

use super::tables::Change;

#[derive(Clone, Debug, Default)]
pub struct Installed {
    /// The minisign key that the name is bound to.
    pub publisher: Option<String>,
    pub enabled: bool,
    pub observes: bool,
    /// The version that serves.
    pub approved: Option<Version>,
    /// Installed, and not approved yet or any longer.
    pub waiting: Option<Version>,
    /// What served before the last upgrade.
    pub previous: Option<Version>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Version {
    pub digest: String,
    pub source: String,
    pub signed: bool,
    pub installed: Timestamp,
    pub manifest: Arc<Manifest>,
}

impl Installed {
    pub fn versions(&self) -> impl Iterator<Item = &Version> {
        [&self.approved, &self.waiting, &self.previous].into_iter().flatten()
    }

    pub(super) fn read(row: &Row) -> rusqlite::Result<(String, Self)> {
        let version = |column: usize| {
            let json = row.get_ref(column)?.as_str_or_null()?;
            let version = json.map(serde_json::from_str).transpose();
            version
                .map_err(|error| rusqlite::Error::FromSqlConversionFailure(column, Type::Text, error.into()))
        };
        let pack = Self {
            publisher: row.get(1)?,
            enabled: row.get(2)?,
            observes: row.get(3)?,
            approved: version(4)?,
            waiting: version(5)?,
            previous: version(6)?,
        };
        Ok((row.get(0)?, pack))
    }
}

impl Change {
    pub fn pack(name: String, pack: Installed) -> Self {
        let [approved, waiting, previous] = [pack.approved, pack.waiting, pack.previous]
            .map(|version| version.map(|version| serde_json::json!(version).to_string()));
        Self::new(move |database| {
            let values =
                params![name, pack.publisher, pack.enabled, pack.observes, approved, waiting, previous];
            database.execute("REPLACE INTO packs VALUES (?, ?, ?, ?, ?, ?, ?)", values)
        })
    }

    /// With its rules and its state, so that the next pack of that name inherits nothing.
    pub fn remove_pack(name: String) -> Self {
        Self::new(move |database| {
            database.execute("DELETE FROM rules WHERE pack = ?", [&name])?;
            database.execute("DELETE FROM state WHERE pack = ?", [&name])?;
            database.execute("DELETE FROM undo WHERE reversal ->> '$.State.pack' = ?", [&name])?;
            database.execute("DELETE FROM state_sizes WHERE pack = ?", [&name])?;
            database.execute("DELETE FROM packs WHERE name = ?", [&name])
        })
        .restricting(true)
    }
}
