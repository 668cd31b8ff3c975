//! The record of every call and every change of permissions.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use parking_lot::Mutex;
use rusqlite::{Row, params};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::runtime::Handle;
use tokio::sync::broadcast;

use super::{Store, named, time};
use crate::{Event, Result};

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

#[derive(Clone)]
pub(crate) struct ActivityLog {
    store: Store,
    waiting: Arc<Mutex<Vec<Activity>>>,
    /// Entries are also made while a cancelled call is dropped, which may be on any thread.
    tokio: Handle,
    events: broadcast::Sender<Event>,
}

impl ActivityLog {
    pub fn new(store: Store, events: broadcast::Sender<Event>) -> Self {
        Self { store, waiting: Arc::default(), tokio: Handle::current(), events }
    }

    pub fn record(&self, entry: Activity) {
        let mut waiting = self.waiting.lock();
        waiting.push(entry);
        if waiting.len() == 1 {
            let log = self.clone();
            self.tokio.spawn(async move {
                tokio::time::sleep(GATHER).await;
                if let Err(error) = log.flush().await {
                    tracing::error!("activity was not recorded: {error}");
                }
                // It fails only when nobody listens.
                let _ = log.events.send(Event::Activity);
            });
        }
    }

    pub async fn flush(&self) -> Result<()> {
        let waiting = Arc::clone(&self.waiting);
        self.store
            .transact(move |database| {
                // Taken under the database's lock, so that entries keep their order.
                let entries = std::mem::take(&mut *waiting.lock());
                let mut insert = database
                    .prepare_cached("INSERT INTO activity VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)")?;
                for entry in entries {
                    insert.execute(params![
                        entry.time.as_millisecond(),
                        entry.client,
                        entry.tool,
                        entry.device,
                        entry.arguments.to_string(),
                        entry.outcome.to_string(),
                        entry.message,
                        entry.duration_ms,
                        entry.irreversible
                    ])?;
                }
                database
                    .execute(
                        "DELETE FROM activity WHERE id <= (SELECT max(id) FROM activity) - ?",
                        [MOST_ENTRIES],
                    )
                    .map(drop)
            })
            .await
    }

    /// The latest entries, oldest first.
    pub async fn latest(&self, count: u32) -> Result<Vec<Activity>> {
        self.flush().await?;
        let query = "SELECT * FROM (SELECT * FROM activity ORDER BY id DESC LIMIT ?) ORDER BY id";
        self.store
            .transact(move |database| database.prepare(query)?.query_map([count], read)?.collect())
            .await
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
