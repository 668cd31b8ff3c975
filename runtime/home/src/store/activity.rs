//! The record of every call and every change of permissions.

use std::fmt;
use std::sync::Arc;

use jiff::Timestamp;
use rusqlite::{Connection, OptionalExtension, Row};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Store;
use crate::database::{Durability, named, time};
use crate::error::Result;

/// A few megabytes at most.
const PAGE_ENTRIES: u32 = 1000;

/// How many entries a search goes through while it holds the database, which calls need too.
const SEARCHED_AT_ONCE: i64 = 1000;

/// Some tens of megabytes at most. The oldest go first.
const MOST_ENTRIES: i64 = 100_000;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Activity {
    pub time: Timestamp,
    pub client: String,
    pub tool: String,
    pub device: Option<String>,
    /// With anything that may be a password hidden.
    pub arguments: Value,
    pub outcome: Outcome,
    /// Why it was refused or failed.
    pub message: Option<String>,
    pub duration_ms: u32,
    /// It changed something that `undo` cannot take back, as a tap does.
    pub irreversible: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Done,
    Refused,
    Failed,
    Cancelled,
}

/// The first page has the oldest of the latest `count` entries. For the next, ask for those that are left, `after`
/// this one's `last`.
#[derive(Serialize, Deserialize)]
pub struct ActivityPage {
    /// Oldest first. There are none past the log's end.
    pub entries: Vec<Activity>,
    pub last: i64,
}

/// What is left out matches every entry.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ActivityQuery {
    /// Each has to be in the client, the tool, the phone, the arguments or the message.
    pub words: String,
    pub client: Option<String>,
    pub outcome: Option<Outcome>,
    /// Only entries with a higher id.
    pub after: i64,
    pub limit: u32,
}

#[derive(Serialize, Deserialize)]
pub struct FoundActivity {
    /// With their ids, the latest first.
    pub entries: Vec<(i64, Activity)>,
    /// The id of the log's latest entry, after which the next search can go on.
    pub latest: i64,
}

impl Store {
    /// Logs a change that the owner has made, as `tapgate COMMAND`.
    pub fn record_owner(self: &Arc<Self>, command: &str, arguments: Value) {
        self.record_command(command, arguments, false);
    }

    /// As [`Self::record_owner`], for what cannot be taken back.
    pub fn record_lasting(self: &Arc<Self>, command: &str, arguments: Value) {
        self.record_command(command, arguments, true);
    }

    fn record_command(self: &Arc<Self>, command: &str, mut arguments: Value, irreversible: bool) {
        if let Some(arguments) = arguments.as_object_mut() {
            arguments.retain(|_, value| !value.is_null());
        }
        self.record(Activity {
            time: Timestamp::now(),
            client: "owner".into(),
            // No tool's name has a space, so a client cannot forge this.
            tool: format!("tapgate {command}"),
            device: None,
            arguments,
            outcome: Outcome::Done,
            message: None,
            duration_ms: 0,
            irreversible,
        });
    }

    /// The latest entries, oldest first.
    pub async fn activity(&self, count: u32) -> Result<Vec<Activity>> {
        Ok(self.save_activity_and(move |database| page(database, count, None, count)).await?.0.entries)
    }

    pub async fn activity_page(&self, count: u32, after: Option<i64>) -> Result<ActivityPage> {
        Ok(self.save_activity_and(move |database| page(database, count, after, PAGE_ENTRIES)).await?.0)
    }

    pub async fn search_activity(&self, query: ActivityQuery) -> Result<FoundActivity> {
        let ((oldest, latest), _) = self.save_activity_and(ends).await?;
        let (query, mut entries, mut last) = (Arc::new(query), Vec::new(), latest);
        while last >= oldest && last > query.after && entries.len() < query.limit as usize {
            let after = query.after.max(last - SEARCHED_AT_ONCE);
            let (query, limit) = (Arc::clone(&query), query.limit - entries.len() as u32);
            let searching = move |database: &Connection| search(database, &query, (after, last), limit);
            entries.extend(self.save_activity_and(searching).await?.0);
            last = after;
        }
        Ok(FoundActivity { entries, latest })
    }

    /// Gives what `look` found, which sees the entries that wait too, and whether the disk took those.
    pub(super) async fn save_activity_and<T: Send + 'static>(
        &self,
        look: impl FnOnce(&Connection) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<(T, Result<()>)> {
        let unsaved = Arc::clone(&self.unsaved);
        // All under the database's lock, so that entries keep their order and none is written twice.
        let attempt = move |connection: &mut Connection| {
            let (entries, transaction) = (unsaved.lock().activity.clone(), connection.transaction()?);
            insert(&transaction, &entries).inspect_err(|error| unsaved.lock().fail(error))?;
            let (found, saved) = (look(&transaction)?, transaction.commit());
            match &saved {
                Ok(()) => unsaved.lock().note_saved(entries.len()),
                Err(error) => unsaved.lock().fail(error),
            }
            Ok((found, saved))
        };
        let unchanged = |error| self.database.unchanged(&error);
        let (found, saved) =
            self.database.with_connection(Durability::PowerCut, attempt).await?.map_err(unchanged)?;
        Ok((found, saved.map_err(unchanged)))
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(formatter)
    }
}

fn read(row: &Row) -> rusqlite::Result<Activity> {
    let arguments: String = row.get(5)?;
    Ok(Activity {
        time: time(row, 1)?,
        client: row.get(2)?,
        tool: row.get(3)?,
        device: row.get(4)?,
        arguments: serde_json::from_str(&arguments).unwrap_or(Value::String(arguments)),
        outcome: named(row, 6)?,
        message: row.get(7)?,
        duration_ms: row.get(8)?,
        irreversible: row.get(9)?,
    })
}

fn insert(database: &Connection, entries: &[Arc<Activity>]) -> rusqlite::Result<()> {
    let mut insert =
        database.prepare_cached("INSERT INTO activity VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)")?;
    for entry in entries {
        let Activity { time, client, tool, device, arguments, outcome, message, duration_ms, irreversible } =
            &**entry;
        let (time, arguments, outcome) = (time.as_millisecond(), arguments.to_string(), outcome.to_string());
        insert.execute((
            time,
            client,
            tool,
            device,
            arguments,
            outcome,
            message,
            duration_ms,
            irreversible,
        ))?;
    }
    let trim = "DELETE FROM activity WHERE id <= (SELECT max(id) FROM activity) - ?";
    database.execute(trim, [MOST_ENTRIES]).map(drop)
}

fn page(database: &Connection, count: u32, after: Option<i64>, most: u32) -> rusqlite::Result<ActivityPage> {
    let before_latest = "SELECT id FROM activity ORDER BY id DESC LIMIT 1 OFFSET ?";
    let mut last = match after {
        Some(after) => after,
        None => database.query_one(before_latest, [count], |row| row.get(0)).optional()?.unwrap_or(0),
    };
    let mut query = database.prepare_cached("SELECT * FROM activity WHERE id > ? ORDER BY id LIMIT ?")?;
    let entries = query.query_map((last, count.min(most)), |row| {
        last = row.get(0)?;
        read(row)
    })?;
    Ok(ActivityPage { entries: entries.collect::<rusqlite::Result<_>>()?, last })
}

/// The ids of the oldest entry and the latest.
fn ends(database: &Connection) -> rusqlite::Result<(i64, i64)> {
    let ends = "SELECT ifnull((SELECT min(id) FROM activity), 0), ifnull((SELECT max(id) FROM activity), 0)";
    database.query_one(ends, [], |row| Ok((row.get(0)?, row.get(1)?)))
}

fn search(
    database: &Connection,
    query: &ActivityQuery,
    (after, last): (i64, i64),
    limit: u32,
) -> rusqlite::Result<Vec<(i64, Activity)>> {
    let mut statement = database.prepare_cached(
        "SELECT * FROM activity WHERE id > ? AND id <= ? AND client = ifnull(?, client) AND outcome = ifnull(?, outcome)
         AND NOT EXISTS (SELECT 1 FROM json_each(?)
             WHERE NOT instr(lower(concat_ws(' ', client, tool, device, arguments, message)), lower(value)))
         ORDER BY id DESC LIMIT ?",
    )?;
    let words = Value::from_iter(query.words.split_whitespace()).to_string();
    let outcome = query.outcome.map(|outcome| outcome.to_string());
    let parameters = (after, last, &query.client, outcome, words, limit);
    statement.query_map(parameters, |row| Ok((row.get(0)?, read(row)?)))?.collect()
}
