//! The SQLite database in the home. No other module holds SQL.

mod activity;
mod library;
mod packs;
mod read_marks;
mod state;
mod tables;
mod undo;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use parking_lot::Mutex;
use rusqlite::{Connection, Row, Transaction};
use rusqlite_migration::{M, Migrations};
use serde::de::{DeserializeOwned, IntoDeserializer};

pub(crate) use activity::ActivityLog;
pub use activity::{Activity, Outcome};
pub(crate) use library::Index;
pub(crate) use packs::{Installed, Version};
pub(crate) use state::{ANNOTATIONS, Shelf, StateChanges};
pub(crate) use tables::{Change, StoredSecret, StoredToken, Tables};
pub use undo::UndoEntry;

use crate::{Error, Result};

/// A released migration is never edited. The format version is how many have been applied.
const MIGRATIONS: &[M] = &[
    M::up(include_str!("migrations/01-first.sql")),
    M::up(include_str!("migrations/02-undo.sql")),
    M::up(include_str!("migrations/03-read-marks.sql")),
];

#[derive(Clone)]
pub(crate) struct Store {
    path: Arc<PathBuf>,
    connection: Arc<Mutex<Connection>>,
    annotations_edition: Arc<AtomicU64>,
}

impl Store {
    /// Opens the database, and reads what the runtime keeps in memory.
    pub fn open(path: &Path) -> Result<(Self, Tables)> {
        // A permission that was acknowledged has to survive a power cut, hence FULL.
        let pragmas =
            "PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;";
        let afresh = "no permissions";
        let store = Self::connect(path, MIGRATIONS, pragmas, afresh)?;
        let tables =
            Tables::read(&store.connection.lock()).map_err(|error| unusable(path, &error, afresh))?;
        Ok((store, tables))
    }

    /// `afresh` is what the owner would have without the file.
    fn connect(path: &Path, migrations: &[M], pragmas: &str, afresh: &str) -> Result<Self> {
        let unusable = |cause: &dyn std::fmt::Display| unusable(path, cause, afresh);
        let mut connection = Connection::open(path).map_err(|error| unusable(&error))?;
        let version: u32 = connection
            .pragma_query_value(None, "user_version", |row| row.get(0))
            .map_err(|error| unusable(&error))?;
        if version as usize > migrations.len() {
            return Err(Error::failed(format!(
                "{} was written by a newer tapgate (format {version}; this one reads up to {}). It was left as \
                 it is. Upgrade tapgate, or set TAPGATE_HOME to another folder.",
                path.display(),
                migrations.len()
            )));
        }
        connection.execute_batch(pragmas).map_err(|error| unusable(&error))?;
        Migrations::from_slice(migrations).to_latest(&mut connection).map_err(|error| unusable(&error))?;
        Ok(Self {
            path: Arc::new(path.into()),
            connection: Arc::new(Mutex::new(connection)),
            annotations_edition: Arc::default(),
        })
    }

    /// Runs `work` off the async threads, all of it or none.
    async fn transact<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Transaction) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T> {
        let connection = Arc::clone(&self.connection);
        let done = tokio::task::spawn_blocking(move || {
            let mut connection = connection.lock();
            let transaction = connection.transaction()?;
            let value = work(&transaction)?;
            transaction.commit().map(|()| value)
        });
        done.await?.map_err(|error| {
            let path = self.path.display();
            Error::failed(format!("Cannot use {path}: {error}. Nothing was changed. Check the disk's space."))
        })
    }
}

fn unusable(path: &Path, cause: &dyn std::fmt::Display, afresh: &str) -> Error {
    Error::failed(format!(
        "Cannot read {}: {cause}. It was left as it is. Restore it from a backup, or move it away to start with \
         {afresh}.",
        path.display()
    ))
}

/// A time that is stored in milliseconds.
fn time(row: &Row, column: usize) -> rusqlite::Result<jiff::Timestamp> {
    let time = row.get(column)?;
    jiff::Timestamp::from_millisecond(time)
        .map_err(|_| rusqlite::Error::IntegralValueOutOfRange(column, time))
}

/// An enum that is stored under its name.
fn named<T: DeserializeOwned>(row: &Row, column: usize) -> rusqlite::Result<T> {
    T::deserialize(row.get::<_, String>(column)?.into_deserializer()).map_err(
        |error: serde::de::value::Error| {
            rusqlite::Error::FromSqlConversionFailure(column, rusqlite::types::Type::Text, error.into())
        },
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check_refused_untouched(prepare: impl Fn(&Path), expected: &str) {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("tapgate.db");
        prepare(&path);
        let before = std::fs::read(&path).unwrap();
        let message = Store::open(&path).err().unwrap().to_string();
        assert!(message.contains(expected), "{message}");
        assert_eq!(std::fs::read(&path).unwrap(), before);
    }

    #[test]
    fn a_newer_database_is_refused_and_left_untouched() {
        let newer =
            |path: &Path| Connection::open(path).unwrap().pragma_update(None, "user_version", 999).unwrap();
        check_refused_untouched(newer, "newer tapgate");
    }

    #[test]
    fn a_damaged_database_is_refused_and_left_untouched() {
        check_refused_untouched(|path| std::fs::write(path, [7; 9000]).unwrap(), "Restore it");
    }
}
