//! The undo stack's rows.

use jiff::Timestamp;
use rusqlite::params;
use serde::{Deserialize, Serialize};

use super::Store;
use crate::database::time;
use crate::error::Result;

/// Far more than anyone steps back through. The oldest go first.
const MOST_ENTRIES: i64 = 1000;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct UndoEntry {
    pub id: u32,
    pub time: Timestamp,
    /// The client's name, or `owner`.
    pub client: String,
    /// Such as `MCP: Moved 1 item into 'Rocks'`.
    pub label: String,
}

impl Store {
    pub async fn push_undo(&self, author: String, label: String, reversal: String) -> Result<()> {
        self.transact(move |database| {
            let now = Timestamp::now().as_millisecond();
            database.execute(
                "INSERT INTO undo VALUES (NULL, ?, ?, ?, ?)",
                params![now, author, label, reversal],
            )?;
            let trim = "DELETE FROM undo WHERE id <= (SELECT id FROM undo ORDER BY id DESC LIMIT 1 OFFSET ?)";
            database.execute(trim, [MOST_ENTRIES]).map(drop)
        })
        .await
    }

    /// One author's entries, or everyone's. The latest comes first.
    pub async fn undo_entries(&self, author: Option<String>) -> Result<Vec<UndoEntry>> {
        self.transact(move |database| {
            let mut query = database.prepare_cached(
                "SELECT id, time_ms, substr(author, instr(author, ':') + 1), label FROM undo
                 WHERE author = ifnull(?, author) ORDER BY id DESC",
            )?;
            let entries = query.query_map([author], |row| {
                Ok(UndoEntry {
                    id: row.get(0)?,
                    time: time(row, 1)?,
                    client: row.get(2)?,
                    label: row.get(3)?,
                })
            })?;
            entries.collect()
        })
        .await
    }

    pub async fn reversal(&self, id: u32) -> Result<String> {
        self.transact(move |database| {
            database.query_one("SELECT reversal FROM undo WHERE id = ?", [id], |row| row.get(0))
        })
        .await
    }

    pub async fn remove_undo(&self, id: u32) -> Result<()> {
        self.transact(move |database| database.execute("DELETE FROM undo WHERE id = ?", [id]).map(drop)).await
    }
}
