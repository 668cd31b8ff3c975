//! The small tables that the runtime keeps a copy of.

use std::collections::BTreeMap;

use rusqlite::{Connection, OptionalExtension, Row, params};

use super::{Store, named};
use crate::policy::Policy;
use crate::{Result, Verdict};

#[derive(Debug, Default)]
pub(crate) struct Tables {
    pub policy: Policy,
    /// The owner's names, by device id.
    pub device_names: BTreeMap<String, String>,
    /// No ref at or above this has been given out.
    pub ref_ceiling: u64,
}

pub(crate) enum Change {
    Writes(bool),
    Pause(String),
    Resume(String),
    ResumeAll,
    /// No verdict goes back to the default.
    Rule {
        pack: String,
        tool: String,
        verdict: Option<Verdict>,
    },
    Name {
        device: String,
        name: Option<String>,
    },
}

impl Store {
    /// Gives the tables as they are afterwards.
    pub async fn apply(&self, change: Change) -> Result<Tables> {
        self.transact(move |database| {
            match change {
                Change::Writes(on) => set(database, "writes", on.into()),
                Change::Pause(device) => {
                    database.execute("INSERT OR IGNORE INTO paused VALUES (?)", [device])
                }
                Change::Resume(device) => database.execute("DELETE FROM paused WHERE device = ?", [device]),
                Change::ResumeAll => database.execute("DELETE FROM paused", []),
                Change::Rule { pack, tool, verdict: Some(verdict) } => {
                    database.execute("REPLACE INTO rules VALUES (?, ?, ?)", [pack, tool, verdict.to_string()])
                }
                Change::Rule { pack, tool, verdict: None } => {
                    database.execute("DELETE FROM rules WHERE pack = ? AND tool = ?", [pack, tool])
                }
                Change::Name { device, name: Some(name) } => {
                    database.execute("REPLACE INTO device_names VALUES (?, ?)", [device, name])
                }
                Change::Name { device, name: None } => {
                    database.execute("DELETE FROM device_names WHERE device = ?", [device])
                }
            }?;
            Tables::read(database)
        })
        .await
    }

    pub async fn set_ref_ceiling(&self, ceiling: u64) -> Result<()> {
        self.transact(move |database| set(database, "ref_ceiling", ceiling.cast_signed()).map(drop)).await
    }
}

impl Tables {
    pub(super) fn read(database: &Connection) -> rusqlite::Result<Self> {
        let setting = |name: &str| {
            let value =
                database.query_one("SELECT value FROM settings WHERE name = ?", [name], |row| row.get(0));
            value.optional().map(|value: Option<i64>| value.unwrap_or(0))
        };
        let rule = |row: &Row| Ok(((row.get(0)?, row.get(1)?), named(row, 2)?));
        Ok(Self {
            policy: Policy {
                writes: setting("writes")? == 1,
                paused: rows(database, "SELECT device FROM paused", |row| row.get(0))?,
                rules: rows(database, "SELECT pack, tool, verdict FROM rules", rule)?,
            },
            device_names: rows(database, "SELECT device, name FROM device_names", |row| row.try_into())?,
            ref_ceiling: setting("ref_ceiling")?.cast_unsigned(),
        })
    }
}

fn set(database: &Connection, name: &str, value: i64) -> rusqlite::Result<usize> {
    database.execute("REPLACE INTO settings VALUES (?, ?)", params![name, value])
}

fn rows<T, C: FromIterator<T>>(
    database: &Connection,
    query: &str,
    read: impl FnMut(&Row) -> rusqlite::Result<T>,
) -> rusqlite::Result<C> {
    database.prepare(query)?.query_map([], read)?.collect()
}
