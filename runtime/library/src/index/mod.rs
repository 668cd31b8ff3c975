//! The library's index. It is a database of its own, read through a connection of its own, so that neither a
//! search nor a large import holds up anything else.

mod bundles;
mod edits;
mod items;
mod search;
mod words;

use std::path::Path;

use rusqlite_migration::M;
use tapgate_home::{Database, Result};

const MIGRATIONS: &[M] = &[M::up(include_str!("migrations/01-first.sql"))];

#[derive(Clone)]
pub struct Index {
    writer: Database,
    reader: Database,
}

impl Index {
    pub fn open(path: &Path) -> Result<Self> {
        // Checking the words too would take seconds.
        let open =
            |pragmas| Database::connect(path, MIGRATIONS, "quick_check(items)", pragmas, "an empty library");
        Ok(Self { writer: open("PRAGMA foreign_keys = ON")?, reader: open("")? })
    }
}
