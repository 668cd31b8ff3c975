//! What the disk has not taken yet. Restrictions and the activity log are held in memory, and saved once there is room.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use rusqlite::Connection;

use super::tables::Statements;
use super::{Activity, Change, Event, Store, Tables};
use crate::database::Durability;
use crate::error::{Error, Result};
use crate::folder::Home;

/// Entries of the activity log wait this long for company, so that no call waits for the disk.
const GATHER: Duration = Duration::from_millis(200);
const RETRY: Duration = Duration::from_secs(1);

/// Once the disk has refused this many entries, writes are refused, so that none goes unlogged. At twice as many,
/// calls that changed nothing are no longer logged.
const MOST_HELD_ENTRIES: usize = 2000;

/// Some dozens of the database's pages.
const RESERVE_BYTES: usize = 256 << 10;

#[derive(Default)]
pub(super) struct Unsaved {
    pub activity: Vec<Arc<Activity>>,
    /// Oldest first. Each later change runs after them, and saves them with itself.
    restrictions: Vec<Arc<Statements>>,
    /// The database failed so badly that the tables lack one of those.
    is_behind: bool,
    /// What the disk said, until all is saved.
    failure: Option<String>,
    is_being_saved: bool,
}

/// Room on the disk, which a host gives up as it stops if it has restrictions to save.
pub(super) struct Reserve(PathBuf);

impl Store {
    /// What could not be saved, in words for the owner.
    pub fn unsaved(&self) -> Option<String> {
        let (unsaved, path) = (self.unsaved.lock(), self.database.path().display());
        let what = match unsaved.restrictions.len() {
            0 if unsaved.activity.is_empty() => return None,
            0 => "The latest activity is not saved".into(),
            1 => "A restriction is in force but not saved".into(),
            count => format!("{count} restrictions are in force but not saved"),
        };
        let failure = unsaved.failure.as_ref()?;
        Some(format!(
            "{what}, because tapgate cannot write {path}: {failure}. Make room on the disk, and it is saved by \
             itself. Until then, it is lost if the host is killed."
        ))
    }

    pub fn has_unsaved_restrictions(&self) -> bool {
        !self.unsaved.lock().restrictions.is_empty()
    }

    /// Whether the tables lack a restriction that the owner has made.
    pub fn is_behind(&self) -> bool {
        self.unsaved.lock().is_behind
    }

    /// Whether another write would have no place in the activity log.
    pub fn is_log_full(&self) -> bool {
        self.unsaved.lock().holds(MOST_HELD_ENTRIES)
    }

    pub fn record(self: &Arc<Self>, entry: Activity) {
        let mut unsaved = self.unsaved.lock();
        if entry.irreversible || !unsaved.holds(2 * MOST_HELD_ENTRIES) {
            unsaved.activity.push(Arc::new(entry));
        }
        self.save_soon(&mut unsaved);
    }

    /// Saves what is still in memory.
    pub async fn close(self: &Arc<Self>) -> Result<()> {
        if !self.is_in_place() {
            return Ok(());
        }
        if self.save().await.is_err() && self.has_unsaved_restrictions() {
            std::fs::write(&self.reserve.0, []).map_err(|error| Home::unwritable(&self.reserve.0, &error))?;
        }
        self.save().await
    }

    pub(super) async fn apply(self: Arc<Self>, change: Change) -> Result<()> {
        let Change { statements, restricts, afterwards } = change;
        let _changing = self.changing.lock().await;
        let all = [&self.unsaved.lock().restrictions[..], &[Arc::clone(&statements)]].concat();
        let attempt = move |connection: &mut Connection| {
            let transaction = connection.transaction()?;
            all.iter().try_for_each(|statements| statements(&transaction).map(drop))?;
            // Read before the commit, which is the only step that needs room.
            Ok((Tables::read(&transaction)?, transaction.commit()))
        };
        let tables = match self.database.with_connection(Durability::PowerCut, attempt).await? {
            Ok((tables, Ok(()))) => {
                self.unsaved.lock().restrictions.clear();
                tables
            }
            Ok((_, Err(error))) | Err(error) if !restricts => return Err(self.database.unchanged(&error)),
            Ok((tables, Err(error))) => {
                self.hold(statements, &error);
                tables
            }
            Err(error) => {
                self.hold(statements, &error);
                self.unsaved.lock().is_behind = true;
                return Err(Error::failed(format!(
                    "Cannot use {}: {error}. Every call is refused until this restriction can be saved. Check the \
                     disk and the file's owner.",
                    self.database.path().display()
                )));
            }
        };
        let tables = Arc::new(tables);
        let before = std::mem::replace(&mut *self.tables.write(), Arc::clone(&tables));
        self.unsaved.lock().is_behind = false;
        afterwards.into_iter().for_each(|afterwards| afterwards(&before, &tables));
        self.announce(Event::Settings);
        Ok(())
    }

    fn hold(self: &Arc<Self>, restriction: Arc<Statements>, error: &rusqlite::Error) {
        let mut unsaved = self.unsaved.lock();
        unsaved.restrictions.push(restriction);
        unsaved.fail(error);
        self.save_soon(&mut unsaved);
    }

    fn save_soon(self: &Arc<Self>, unsaved: &mut Unsaved) {
        if !std::mem::replace(&mut unsaved.is_being_saved, true) {
            self.tokio.spawn(Arc::clone(self).keep_saving());
        }
    }

    async fn keep_saving(self: Arc<Self>) {
        let mut pause = GATHER;
        loop {
            tokio::time::sleep(pause).await;
            pause = if self.save().await.is_ok() { GATHER } else { RETRY };
            self.announce(Event::Activity);
            let mut unsaved = self.unsaved.lock();
            let is_done = unsaved.activity.is_empty() && unsaved.restrictions.is_empty();
            if is_done || Arc::strong_count(&self) == 1 {
                unsaved.is_being_saved = false;
                return;
            }
        }
    }

    /// The restrictions go first, since they may fit where the activity does not.
    async fn save(self: &Arc<Self>) -> Result<()> {
        if self.has_unsaved_restrictions() {
            self.change(Change::new(|_| Ok(0))).await?;
        }
        self.save_activity_and(|_| Ok(())).await?.1
    }
}

impl Unsaved {
    pub fn fail(&mut self, error: &rusqlite::Error) {
        if self.failure.replace(error.to_string()).is_none() {
            tracing::error!("the database cannot be written: {error}");
        }
    }

    /// The disk has taken the oldest `count` entries.
    pub fn note_saved(&mut self, count: usize) {
        self.activity.drain(..count);
        if self.restrictions.is_empty() {
            self.failure = None;
        }
    }

    fn holds(&self, entries: usize) -> bool {
        self.failure.is_some() && self.activity.len() >= entries
    }
}

impl Reserve {
    pub fn keep(home: &Home) -> Self {
        let path = home.path().join("reserve");
        if !path.metadata().is_ok_and(|file| file.len() == RESERVE_BYTES as u64) {
            // On a disk that is full already, the next host tries again.
            let _ = std::fs::write(&path, vec![0; RESERVE_BYTES]);
        }
        Self(path)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_restriction_that_cannot_even_be_tried_is_kept_until_it_can() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::open(&Home::open(folder.path()).unwrap()).unwrap();
        let refuse_changes =
            |on: bool| store.database.connection.lock().pragma_update(None, "query_only", on).unwrap();
        refuse_changes(true);
        store.change(Change::writes(true)).await.unwrap_err();
        assert!(!store.is_behind());
        let error = store.change(Change::pause("phone".into())).await.unwrap_err();
        assert!(store.is_behind() && error.to_string().contains("Every call is refused"), "{error}");

        refuse_changes(false);
        store.close().await.unwrap();
        let policy = &store.tables().policy;
        assert!(policy.is_paused(Some("phone")) && !policy.writes);
        assert_eq!((store.is_behind(), store.unsaved()), (false, None));
    }
}
