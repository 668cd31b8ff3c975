//! The SQLite database in the home. No other module holds SQL.

mod activity;
mod library;
mod packs;
mod read_marks;
mod state;
mod tables;
mod undo;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use parking_lot::Mutex;
use rusqlite::config::DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE;
use rusqlite::{Connection, Row, Transaction};
use rusqlite_migration::{M, Migrations};
use serde::de::{DeserializeOwned, IntoDeserializer};

pub(crate) use activity::ActivityLog;
pub use activity::{Activity, Outcome};
pub(crate) use library::Index;
pub(crate) use packs::{Installed, Version};
pub(crate) use state::{ANNOTATIONS, Shelf, StateChanges};
pub(crate) use tables::{Change, StoredSecret, StoredToken, Tables, WirelessPhone};
pub use undo::UndoEntry;

use crate::{Error, Home, Result};

/// A released migration is never edited. The format version is how many have been applied.
const MIGRATIONS: &[M] = &[M::up(include_str!("migrations/01-first.sql"))];

#[derive(Clone)]
pub(crate) struct Store {
    path: Arc<PathBuf>,
    connection: Arc<Mutex<Connection>>,
    annotations_edition: Arc<AtomicU64>,
}

/// What a change has to survive. Only the first waits for the disk.
#[derive(Clone, Copy)]
enum Durability {
    PowerCut,
    Kill,
}

impl Store {
    /// Opens the database, and reads what the runtime keeps in memory.
    pub fn open(path: &Path) -> Result<(Self, Tables)> {
        // It then needs no shared-memory file, and so opens on a full disk.
        let pragmas = "PRAGMA locking_mode = EXCLUSIVE";
        let afresh = "no permissions";
        let store = Self::connect(path, MIGRATIONS, "quick_check(1)", pragmas, afresh)?;
        let tables =
            Tables::read(&store.connection.lock()).map_err(|error| unusable(path, &error, afresh))?;
        Ok((store, tables))
    }

    /// Nothing is written until the pragma `check` has passed. `afresh` is what the owner would have without the file.
    fn connect(path: &Path, migrations: &[M], check: &str, pragmas: &str, afresh: &str) -> Result<Self> {
        let unusable = |cause: &dyn std::fmt::Display| unusable(path, cause, afresh);
        if !path.exists() {
            create(path, migrations).map_err(|error| Home::unwritable(path, &error))?;
        }
        let mut connection = Connection::open(path).map_err(|error| unusable(&error))?;
        // Or closing a file that was refused would fold its journal into it.
        connection.set_db_config(SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true).map_err(|error| unusable(&error))?;
        connection.execute_batch(pragmas).map_err(|error| unusable(&error))?;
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
        let verdict: String = connection
            .query_row(&format!("PRAGMA {check}"), [], |row| row.get(0))
            .map_err(|error| unusable(&error))?;
        if version == 0 || verdict != "ok" {
            return Err(unusable(&"it is damaged"));
        }
        connection
            .set_db_config(SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, false)
            .map_err(|error| unusable(&error))?;
        connection.execute_batch("PRAGMA journal_mode = WAL").map_err(|error| unusable(&error))?;
        Migrations::from_slice(migrations).to_latest(&mut connection).map_err(|error| unusable(&error))?;
        Ok(Self {
            path: Arc::new(path.into()),
            connection: Arc::new(Mutex::new(connection)),
            annotations_edition: Arc::default(),
        })
    }

    /// Runs `work` off the async threads, all of it or none. Its changes then survive a power cut.
    async fn transact<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Transaction) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T> {
        self.transact_as(Durability::PowerCut, work).await
    }

    async fn transact_as<T: Send + 'static>(
        &self,
        durability: Durability,
        work: impl FnOnce(&Transaction) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T> {
        let connection = Arc::clone(&self.connection);
        let done = tokio::task::spawn_blocking(move || {
            let mut connection = connection.lock();
            connection.execute_batch(match durability {
                Durability::PowerCut => "PRAGMA synchronous = FULL",
                Durability::Kill => "PRAGMA synchronous = NORMAL",
            })?;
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

/// Whole or not at all, so that an empty file is always a damaged one.
fn create(path: &Path, migrations: &[M]) -> io::Result<()> {
    let file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    let mut connection = Connection::open(&file).map_err(io::Error::other)?;
    connection
        .execute_batch("PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF;")
        .map_err(io::Error::other)?;
    Migrations::from_slice(migrations).to_latest(&mut connection).map_err(io::Error::other)?;
    drop(connection);
    file.as_file().sync_all()?;
    // The journal of a database that was moved away would be played into this one.
    let journal = path.with_extension("db-wal");
    if journal.exists() {
        std::fs::rename(&journal, journal.with_extension("old-wal"))?;
    }
    Ok(file.persist(path).map(drop)?)
}

fn unusable(path: &Path, cause: &dyn std::fmt::Display, afresh: &str) -> Error {
    Error::failed(format!(
        "Cannot read {}: {cause}. It was left as it is. If the disk is full, make room. Otherwise restore it from a \
         backup, or move it away to start with {afresh}.",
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
