//! An SQLite database that is whole or refused, and used off the async threads.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use rusqlite::config::DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE;
use rusqlite::{Connection, Row, Transaction};
use rusqlite_migration::{M, Migrations};
use serde::de::{DeserializeOwned, IntoDeserializer};

use crate::error::{Error, Result};
use crate::folder::Home;

#[derive(Clone)]
pub struct Database {
    path: Arc<PathBuf>,
    pub(crate) connection: Arc<Mutex<Connection>>,
}

/// What a change has to survive. Only the first waits for the disk.
#[derive(Clone, Copy)]
pub(crate) enum Durability {
    PowerCut,
    Kill,
}

/// Why a transaction is rolled back.
pub enum Stop {
    Sql(rusqlite::Error),
    Refused(Error),
}

pub type Step<T> = Result<T, Stop>;

impl Database {
    /// Nothing is written until the pragma `check` has passed. `afresh` is what the owner would have without the file.
    pub fn connect(path: &Path, migrations: &[M], check: &str, pragmas: &str, afresh: &str) -> Result<Self> {
        if !path.exists() {
            create(path, migrations).map_err(|error| Home::unwritable(path, &error))?;
        }
        let unusable = |cause: &dyn std::fmt::Display| unusable(path, cause, afresh);
        let unreadable = |error: rusqlite::Error| unusable(&error);
        let mut connection = Connection::open(path).map_err(unreadable)?;
        // Or closing a file that was refused would fold its journal into it.
        connection.set_db_config(SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true).map_err(unreadable)?;
        connection.execute_batch(pragmas).map_err(unreadable)?;
        let version: u32 =
            connection.query_one("PRAGMA user_version", [], |row| row.get(0)).map_err(unreadable)?;
        if version as usize > migrations.len() {
            return Err(Error::failed(format!(
                "{} was written by a newer tapgate (format {version}; this one reads up to {}). It was left as \
                 it is. Upgrade tapgate, or set TAPGATE_HOME to another folder.",
                path.display(),
                migrations.len()
            )));
        }
        let verdict: String =
            connection.query_row(&format!("PRAGMA {check}"), [], |row| row.get(0)).map_err(unreadable)?;
        if version == 0 || verdict != "ok" {
            return Err(unusable(&"it is damaged"));
        }
        connection.set_db_config(SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, false).map_err(unreadable)?;
        connection.execute_batch("PRAGMA journal_mode = WAL").map_err(unreadable)?;
        Migrations::from_slice(migrations).to_latest(&mut connection).map_err(|error| unusable(&error))?;
        Ok(Self { path: Arc::new(path.into()), connection: Arc::new(Mutex::new(connection)) })
    }

    pub(crate) fn in_memory(migrations: &[M]) -> Result<Self> {
        let failed = |error: &dyn std::fmt::Display| {
            Error::failed(format!("Cannot make a database in memory: {error}."))
        };
        let mut connection = Connection::open_in_memory().map_err(|error| failed(&error))?;
        Migrations::from_slice(migrations).to_latest(&mut connection).map_err(|error| failed(&error))?;
        Ok(Self { path: Arc::new("the host's memory".into()), connection: Arc::new(Mutex::new(connection)) })
    }

    /// Runs `work` off the async threads, all of it or none. Its changes then survive a power cut.
    pub async fn transact<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Transaction) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T> {
        self.transact_as(Durability::PowerCut, work).await
    }

    /// As [`Self::transact`], for work that may also refuse.
    pub async fn attempt<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Transaction) -> Step<T> + Send + 'static,
    ) -> Result<T> {
        let attempt = self.transact(|database| {
            database.execute_batch("SAVEPOINT attempt")?;
            match work(database) {
                Ok(value) => Ok(Ok(value)),
                Err(Stop::Sql(error)) => Err(error),
                Err(Stop::Refused(error)) => {
                    database.execute_batch("ROLLBACK TO attempt").map(|()| Err(error))
                }
            }
        });
        attempt.await?
    }

    pub(crate) async fn transact_as<T: Send + 'static>(
        &self,
        durability: Durability,
        work: impl FnOnce(&Transaction) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T> {
        self.with_connection(durability, |connection| {
            let transaction = connection.transaction()?;
            let value = work(&transaction)?;
            transaction.commit().map(|()| value)
        })
        .await?
        .map_err(|error| self.unchanged(&error))
    }

    /// Runs `work` to its end off the async threads, even if the caller gives up.
    pub(crate) async fn with_connection<T: Send + 'static>(
        &self,
        durability: Durability,
        work: impl FnOnce(&mut Connection) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<rusqlite::Result<T>> {
        let connection = Arc::clone(&self.connection);
        let done = tokio::task::spawn_blocking(move || {
            let mut connection = connection.lock();
            connection.execute_batch(match durability {
                Durability::PowerCut => "PRAGMA synchronous = FULL",
                Durability::Kill => "PRAGMA synchronous = NORMAL",
            })?;
            work(&mut connection)
        });
        Ok(done.await?)
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn unchanged(&self, error: &rusqlite::Error) -> Error {
        let path = self.path.display();
        Error::failed(format!("Cannot use {path}: {error}. Nothing was changed. Check the disk's space."))
    }
}

impl From<rusqlite::Error> for Stop {
    fn from(error: rusqlite::Error) -> Self {
        Self::Sql(error)
    }
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Refused(error)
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

pub(crate) fn unusable(path: &Path, cause: &dyn std::fmt::Display, afresh: &str) -> Error {
    Error::failed(format!(
        "Cannot read {}: {cause}. It was left as it is. If the disk is full, make room. Otherwise restore it from a \
         backup, or move it away to start with {afresh}.",
        path.display()
    ))
}

/// A time that is stored in milliseconds.
pub fn time(row: &Row, column: usize) -> rusqlite::Result<jiff::Timestamp> {
    let time = row.get(column)?;
    jiff::Timestamp::from_millisecond(time)
        .map_err(|_| rusqlite::Error::IntegralValueOutOfRange(column, time))
}

/// An enum that is stored under its name.
pub fn named<T: DeserializeOwned>(row: &Row, column: usize) -> rusqlite::Result<T> {
    T::deserialize(row.get::<_, String>(column)?.into_deserializer()).map_err(
        |error: serde::de::value::Error| {
            rusqlite::Error::FromSqlConversionFailure(column, rusqlite::types::Type::Text, error.into())
        },
    )
}
