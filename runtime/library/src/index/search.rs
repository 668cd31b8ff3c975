//! Finding items.

use rusqlite::{Row, params};
use serde_json::json;
use tapgate_home::Result;

use super::Index;
use super::bundles;
use super::items::{COLUMNS, read};
use super::words::{expression, readable};
use crate::arrangement::{Found, Query};
use crate::viewer::Viewer;

impl Index {
    /// The latest come first. That is the index's own order, so a search stops at its last result, where
    /// ranking would have to weigh every match.
    pub async fn search(&self, query: Query, viewer: Viewer) -> Result<Vec<Found>> {
        const WITHIN: &str = "(?2 IS NULL OR bundle IN (SELECT value FROM json_each(?2)))";
        self.reader
            .attempt(move |database| {
                let bundles = bundles::all(database)?;
                let within = query.bundle.as_deref().map(|bundle| bundles.find(bundle)).transpose()?;
                let within = within.map(|outer| json!(bundles.within(outer).map(|bundle| bundle.id.0).collect::<Vec<_>>()).to_string());
                let words = expression(&query.words);
                let mut statement = database.prepare_cached(&if words.is_empty() {
                    format!("SELECT {COLUMNS}, '' FROM items WHERE id < ?1 AND {WITHIN} AND kind != 'tree' AND ?3 = '' ORDER BY id DESC")
                } else {
                    format!(
                        "SELECT {COLUMNS}, snippet(words, 3, '', '', '…', 16) FROM words CROSS JOIN items ON items.id = words.rowid
                         WHERE words MATCH ?3 AND words.rowid < ?1 AND {WITHIN} ORDER BY words.rowid DESC"
                    )
                })?;
                let found = |row: &Row| {
                    let item = read(row)?;
                    let excerpt = readable(&row.get::<_, String>(11)?);
                    Ok(Found { excerpt, ..bundles.place(item) })
                };
                let before = query.before.map_or(u32::MAX, |before| before.0);
                let rows = statement.query_map(params![before, within, words], found)?;
                let seen = rows.filter(|found| found.as_ref().map_or(true, |found| viewer.sees(&found.item)));
                Ok(seen.take(query.limit as usize).collect::<rusqlite::Result<_>>()?)
            })
            .await
    }
}
