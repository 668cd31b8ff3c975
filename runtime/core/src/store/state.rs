//! The packs' key-value stores.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use rusqlite::{Connection, OptionalExtension, params};

use super::{Durability, Store};
use crate::Result;

/// The keys under which a pack keeps what it may add to the screens of an app.
pub(crate) const ANNOTATIONS: &str = "annotate/";

/// Keys, each with its value or none.
pub(crate) type StateChanges = Vec<(String, Option<Vec<u8>>)>;

/// One scope of one pack's store.
pub(crate) struct Shelf {
    pub pack: String,
    pub scope: String,
}

impl Store {
    pub async fn state(&self, shelf: Shelf, key: String) -> Result<Option<Vec<u8>>> {
        self.transact(move |database| shelf.get(database, &key)).await
    }

    /// Stops early once `most_bytes` is passed.
    pub async fn scan_state(
        &self,
        Shelf { pack, scope }: Shelf,
        (prefix, after): (String, String),
        limit: u32,
        most_bytes: usize,
    ) -> Result<Vec<(String, Vec<u8>)>> {
        self.transact(move |database| {
            let mut query = database.prepare_cached(
                "SELECT key, value FROM state WHERE pack = ?1 AND scope = ?2 AND key >= max(?3, ?4) AND key != ?4 ORDER BY key LIMIT ?5",
            )?;
            let (mut entries, mut bytes) = (Vec::new(), 0);
            for entry in query.query_map(params![pack, scope, prefix, after, limit], |row| row.try_into())? {
                let (key, value): (String, Vec<u8>) = entry?;
                if !key.starts_with(&prefix) || bytes > most_bytes {
                    break;
                }
                bytes += key.len() + value.len();
                entries.push((key, value));
            }
            Ok(entries)
        })
        .await
    }

    /// False, with nothing changed, if the pack would then hold more than `quota` bytes.
    pub async fn write_state(&self, shelf: Shelf, changes: StateChanges, quota: i64) -> Result<bool> {
        let edition = Arc::clone(&self.annotations_edition);
        // An observer writes its session's state after every action, and that ends with the host.
        let durability =
            if shelf.scope.starts_with("session:") { Durability::Kill } else { Durability::PowerCut };
        self.transact_as(durability, move |database| shelf.write(database, changes, quota, &edition)).await
    }

    /// As [`Self::write_state`], if what the keys hold is `expected`. Gives what they held.
    pub async fn swap_state(
        &self,
        shelf: Shelf,
        changes: StateChanges,
        quota: i64,
        expected: impl FnOnce(&StateChanges) -> bool + Send + 'static,
    ) -> Result<Option<StateChanges>> {
        let edition = Arc::clone(&self.annotations_edition);
        self.transact(move |database| {
            let held = changes.iter().map(|(key, _)| Ok((key.clone(), shelf.get(database, key)?)));
            let held = held.collect::<rusqlite::Result<_>>()?;
            Ok((expected(&held) && shelf.write(database, changes, quota, &edition)?).then_some(held))
        })
        .await
    }

    /// Differs once a key under [`ANNOTATIONS`] has been written.
    pub fn annotations_edition(&self) -> u64 {
        self.annotations_edition.load(Ordering::SeqCst)
    }

    /// Forgets what was kept for the sessions whose scope matches `pattern`, a glob.
    pub async fn forget_sessions(&self, pattern: String) -> Result<()> {
        self.transact_as(Durability::Kill, |database| {
            database.execute("DELETE FROM state WHERE scope GLOB ?", [pattern]).map(drop)
        })
        .await
    }
}

impl Shelf {
    fn get(&self, database: &Connection, key: &str) -> rusqlite::Result<Option<Vec<u8>>> {
        let mut query =
            database.prepare_cached("SELECT value FROM state WHERE (pack, scope, key) = (?, ?, ?)")?;
        query.query_one([&self.pack, &self.scope, key], |row| row.get(0)).optional()
    }

    fn write(
        &self,
        database: &Connection,
        changes: StateChanges,
        quota: i64,
        edition: &AtomicU64,
    ) -> rusqlite::Result<bool> {
        if changes.iter().any(|(key, _)| key.starts_with(ANNOTATIONS)) {
            edition.fetch_add(1, Ordering::SeqCst);
        }
        let Self { pack, scope } = self;
        database.execute_batch("SAVEPOINT within_quota")?;
        for (key, value) in changes {
            // REPLACE would pass by the trigger that keeps the size.
            database
                .prepare_cached("DELETE FROM state WHERE (pack, scope, key) = (?, ?, ?)")?
                .execute([pack, scope, &key])?;
            if let Some(value) = value {
                database
                    .prepare_cached("INSERT INTO state VALUES (?, ?, ?, ?)")?
                    .execute(params![pack, scope, key, value])?;
            }
        }
        let size = database
            .query_one("SELECT bytes FROM state_sizes WHERE pack = ?", [pack], |row| row.get(0))
            .optional()?;
        let fits = size.is_none_or(|size: i64| size <= quota);
        if !fits {
            database.execute_batch("ROLLBACK TO within_quota")?;
        }
        Ok(fits)
    }
}
