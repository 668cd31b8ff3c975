//! The packs' key-value stores.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use rusqlite::{Connection, OptionalExtension, params};
use serde::{Deserialize, Serialize};

use super::Store;
use crate::database::{Database, Durability};
use crate::error::Result;
use crate::names::DeviceId;

/// The keys under which a pack keeps what it may add to the screens of an app.
pub const ANNOTATIONS: &str = "annotate/";

/// Keys, each with its value or none.
pub type StateChanges = Vec<(String, Option<Vec<u8>>)>;

/// For all that a pack keeps on disk, and again for all of its sessions' state.
pub const STATE_QUOTA_BYTES: i64 = 32 << 20;

/// Whose state a pack keeps.
pub enum StateScope {
    Pack,
    Device(DeviceId),
    Session(uuid::Uuid),
}

/// One scope of one pack's store.
#[derive(Clone, Serialize, Deserialize)]
pub struct Shelf {
    pack: String,
    scope: String,
    /// A session's state does.
    #[serde(skip)]
    ends_with_host: bool,
}

/// Counts of writes, by which a reader knows that its copy is old.
#[derive(Default)]
pub(super) struct Editions {
    annotations: AtomicU64,
    lasting: AtomicU64,
}

impl Store {
    pub async fn state(&self, shelf: Shelf, key: String) -> Result<Option<Vec<u8>>> {
        self.database_of(&shelf).transact(move |database| shelf.get(database, &key)).await
    }

    /// Stops early once `most_bytes` is passed.
    pub async fn scan_state(
        &self,
        shelf: Shelf,
        (prefix, after): (String, String),
        limit: u32,
        most_bytes: usize,
    ) -> Result<Vec<(String, Vec<u8>)>> {
        self.database_of(&shelf).transact(move |database| {
            let Shelf { pack, scope, .. } = shelf;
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

    /// False, with nothing changed, if the pack would then hold more than its quota.
    pub async fn write_state(&self, shelf: Shelf, changes: StateChanges) -> Result<bool> {
        let editions = Arc::clone(&self.editions);
        self.database_of(&shelf).transact(move |database| shelf.write(database, changes, &editions)).await
    }

    /// As [`Self::write_state`], if what the keys hold is `expected`. Gives what they held.
    pub async fn swap_state(
        &self,
        shelf: Shelf,
        changes: StateChanges,
        expected: impl FnOnce(&StateChanges) -> bool + Send + 'static,
    ) -> Result<Option<StateChanges>> {
        let editions = Arc::clone(&self.editions);
        self.transact(move |database| {
            let held = changes.iter().map(|(key, _)| Ok((key.clone(), shelf.get(database, key)?)));
            let held = held.collect::<rusqlite::Result<_>>()?;
            Ok((expected(&held) && shelf.write(database, changes, &editions)?).then_some(held))
        })
        .await
    }

    /// Differs once a key under [`ANNOTATIONS`] has been written.
    pub fn annotations_edition(&self) -> u64 {
        self.editions.annotations.load(Ordering::SeqCst)
    }

    /// Differs once any pack has written what outlasts a session.
    pub fn state_edition(&self) -> u64 {
        self.editions.lasting.load(Ordering::SeqCst)
    }

    /// Forgets what was kept for one session, or for all. A full disk only leaves it to the next start.
    pub async fn forget_sessions(&self, session: Option<uuid::Uuid>) {
        let pattern = session_key(session.map_or("*".into(), |session| session.simple().to_string()));
        let forget = |database: &rusqlite::Transaction| {
            database.execute("DELETE FROM state WHERE scope GLOB ?", [pattern])
        };
        // Version 0.1.0 kept them on disk.
        let database = if session.is_some() { &self.in_memory } else { &self.database };
        if let Err(error) = database.transact_as(Durability::Kill, forget).await {
            tracing::error!("{error}");
        }
    }

    fn database_of(&self, shelf: &Shelf) -> &Database {
        if shelf.ends_with_host { &self.in_memory } else { &self.database }
    }
}

impl Shelf {
    pub fn new(pack: &str, scope: StateScope) -> Self {
        let ends_with_host = matches!(scope, StateScope::Session(_));
        let scope = match scope {
            StateScope::Pack => "pack".into(),
            StateScope::Device(device) => format!("device:{device}"),
            StateScope::Session(session) => session_key(session.simple()),
        };
        Self { pack: pack.into(), scope, ends_with_host }
    }

    fn get(&self, database: &Connection, key: &str) -> rusqlite::Result<Option<Vec<u8>>> {
        let mut query =
            database.prepare_cached("SELECT value FROM state WHERE (pack, scope, key) = (?, ?, ?)")?;
        query.query_one([&self.pack, &self.scope, key], |row| row.get(0)).optional()
    }

    fn write(
        &self,
        database: &Connection,
        changes: StateChanges,
        editions: &Editions,
    ) -> rusqlite::Result<bool> {
        if changes.iter().any(|(key, _)| key.starts_with(ANNOTATIONS)) {
            editions.annotations.fetch_add(1, Ordering::SeqCst);
        }
        editions.lasting.fetch_add((!self.ends_with_host).into(), Ordering::SeqCst);
        let Self { pack, scope, .. } = self;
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
        let fits = size.is_none_or(|size: i64| size <= STATE_QUOTA_BYTES);
        if !fits {
            database.execute_batch("ROLLBACK TO within_quota")?;
        }
        Ok(fits)
    }
}

fn session_key(session: impl std::fmt::Display) -> String {
    format!("session:{session}")
}
