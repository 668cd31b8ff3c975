//! The library's index. It is a database of its own, read through a connection of its own, so that neither a
//! search nor a large import holds up anything else.

mod bundles;
mod edits;
mod items;
mod search;
mod words;

use std::path::Path;

use rusqlite::Transaction;
use rusqlite_migration::M;

use super::Store;
use crate::{Error, Result};

const MIGRATIONS: &[M] = &[M::up(include_str!("../migrations/library-01-first.sql"))];

#[derive(Clone)]
pub(crate) struct Index {
    writer: Store,
    reader: Store,
}

/// Why a transaction is rolled back.
enum Stop {
    Sql(rusqlite::Error),
    Refused(Error),
}

type Step<T> = Result<T, Stop>;

impl Index {
    pub fn open(path: &Path) -> Result<Self> {
        // Checking the words too would take seconds.
        let open =
            |pragmas| Store::connect(path, MIGRATIONS, "quick_check(items)", pragmas, "an empty library");
        Ok(Self { writer: open("PRAGMA foreign_keys = ON")?, reader: open("")? })
    }
}

impl Store {
    /// As [`Self::transact`], for work that may also refuse.
    async fn attempt<T: Send + 'static>(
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
