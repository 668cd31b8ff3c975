//! Taking an entry off the stack, for the owner or for a client.

use serde_json::json;

use super::{Reversal, Reversed, Undoable, author};
use crate::call::Call;
use crate::capabilities::Capabilities;
use crate::devices::{Lease, Link, by_id};
use crate::{AdbAccess, Error, Result, Runtime, UndoEntry};

/// What a reversal can reach.
pub(crate) struct Undoing {
    pub runtime: Runtime,
    label: String,
    by: By,
}

enum By {
    Owner(AdbAccess, Lease),
    Client(Box<Capabilities>),
}

impl Undoing {
    /// The phone with this id (`link.known.id`), leased until the reversal ends. For a client it passes the gate
    /// as a write, in `app` if the write concerned one.
    pub async fn phone(&mut self, device: &str, app: Option<&str>) -> Result<Link> {
        match &mut self.by {
            By::Client(gate) => gate.cleared_to_undo(device, app, &self.label).await,
            By::Owner(adb, lease) => {
                let link = self.runtime.link(adb, Some(&by_id(device))).await?;
                lease.take(&link).await?;
                Ok(link)
            }
        }
    }
}

impl Runtime {
    /// What can be undone, the latest first.
    pub async fn undo_stack(&self) -> Result<Vec<UndoEntry>> {
        self.store.undo_entries(None).await
    }

    /// Reverses an entry, by default the latest, whoever made it. Refuses if the thing has changed since.
    pub async fn undo(&self, adb: &AdbAccess, id: Option<u32>) -> Result<UndoEntry> {
        let entry = choose(self.undo_stack().await?, id, "`tapgate undo --list`")?;
        let remedy = format!("`tapgate undo --forget {}` takes it off the stack.", entry.id);
        self.reverse(&entry, By::Owner(adb.clone(), Lease::default()), &remedy).await?;
        self.record_owner("undo", json!({"label": entry.label}));
        Ok(entry)
    }

    /// Takes an entry off the stack, by default the latest, and leaves its write as it is.
    pub async fn forget_undo(&self, id: Option<u32>) -> Result<UndoEntry> {
        let entry = choose(self.undo_stack().await?, id, "`tapgate undo --list`")?;
        self.store.remove_undo(entry.id).await?;
        self.record_owner("undo --forget", json!({"label": entry.label}));
        Ok(entry)
    }

    /// Two that race for one entry need no lock: the second finds that the thing has changed.
    async fn reverse(&self, entry: &UndoEntry, by: By, remedy: &str) -> Result<()> {
        let refused = |why: &str| Error::failed(format!("{} was not undone: {why}. {remedy}", entry.label));
        let undoable: Undoable = serde_json::from_str(&self.store.reversal(entry.id).await?)
            .map_err(|_| refused("another version of tapgate made the entry"))?;
        let mut undoing = Undoing { runtime: self.clone(), label: entry.label.clone(), by };
        match undoable.reverse(&mut undoing).await? {
            Reversed::Done => self.store.remove_undo(entry.id).await,
            Reversed::Changed(what) => Err(refused(&what)),
        }
    }
}

impl Call {
    /// This client's own entries, the latest first.
    pub async fn undo_stack(&self) -> Result<Vec<UndoEntry>> {
        self.runtime().store.undo_entries(Some(author(self.session.client()))).await
    }

    /// As [`Runtime::undo`], among this client's own entries.
    pub async fn undo(&self, id: Option<u32>) -> Result<UndoEntry> {
        let entry = choose(self.undo_stack().await?, id, "For this client, `undo {list: true}`")?;
        let gate = Capabilities::new(self.clone(), self.runtime().find_tool("undo", "`list_tools`")?);
        let remedy = "To undo an earlier change, give its `id` from `undo {list: true}`.";
        self.runtime().reverse(&entry, By::Client(Box::new(gate)), remedy).await?;
        Ok(entry)
    }
}

fn choose(entries: Vec<UndoEntry>, id: Option<u32>, lister: &str) -> Result<UndoEntry> {
    entries.into_iter().find(|entry| id.is_none_or(|id| id == entry.id)).ok_or_else(|| {
        let what = id.map_or("nothing".into(), |id| format!("no entry {id}"));
        Error::invalid(format!("There is {what} to undo. {lister} shows what can be undone; input cannot."))
    })
}
