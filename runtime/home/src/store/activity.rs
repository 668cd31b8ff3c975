//! The record of every call and every change of permissions.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use rusqlite::{Row, Transaction};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Event, Store};
use crate::database::{named, time};
use crate::error::Result;

/// Entries wait this long for company, so that no call waits for the disk.
const GATHER: Duration = Duration::from_millis(200);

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

impl Store {
    pub fn record(self: &Arc<Self>, entry: Activity) {
        let mut waiting = self.unwritten_activity.lock();
        waiting.push(entry);
        if waiting.len() == 1 {
            let store = Arc::clone(self);
            self.tokio.spawn(async move {
                tokio::time::sleep(GATHER).await;
                if let Err(error) = store.flush_activity().await {
                    tracing::error!("activity was not recorded: {error}");
                }
                store.announce(Event::Activity);
            });
        }
    }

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

    pub async fn flush_activity(&self) -> Result<()> {
        let waiting = Arc::clone(&self.unwritten_activity);
        let write = move |database: &Transaction| {
            // Taken under the database's lock, so that entries keep their order.
            let entries = std::mem::take(&mut *waiting.lock());
            let mut insert =
                database.prepare_cached("INSERT INTO activity VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)")?;
            for Activity {
                time,
                client,
                tool,
                device,
                arguments,
                outcome,
                message,
                duration_ms,
                irreversible,
            } in entries
            {
                let (time, arguments, outcome) =
                    (time.as_millisecond(), arguments.to_string(), outcome.to_string());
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
        };
        self.transact(write).await
    }

    /// The latest entries, oldest first.
    pub async fn activity(&self, count: u32) -> Result<Vec<Activity>> {
        self.flush_activity().await?;
        let query = "SELECT * FROM (SELECT * FROM activity ORDER BY id DESC LIMIT ?) ORDER BY id";
        self.transact(move |database| database.prepare(query)?.query_map([count], read)?.collect()).await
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
