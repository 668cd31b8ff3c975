//! One stack of the writes that can be taken back, whoever made them. It is kept in the database.
//!
//! To make a kind of write reversible, give [`Undoable`] a variant that holds what was there before and what the
//! write left, and reverse it in `reversal.rs`. Once the write has succeeded, call [`push_undo`], which also keeps
//! the activity log from marking it as irreversible. Each write that passed the gate needs an entry of its own.

mod blocked;
mod phone_change;
mod reversal;

use serde_json::json;
use tapgate_home::{Client, Store, UndoEntry};
use tapgate_library::LibraryWrite;

pub(crate) use blocked::is_of_blocked_app;
pub use phone_change::PhoneChange;
pub(crate) use reversal::{Fingerprint, Undoable, Undoer};

use crate::call::Call;
use crate::text::is_hidden;
use crate::{Error, Result};

const LONGEST_LABEL: usize = 200;

/// Where the owner is when they change something, which begins the change's label.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Via {
    Cli,
    Console,
}

/// `label` is such as `Moved 1 item into 'Rocks'`. The write has happened, so failing to keep the entry does not
/// fail the call: the activity log then marks it as irreversible.
pub(crate) async fn push_undo(call: &Call, label: &str, undoable: Undoable) {
    let client = call.session.client();
    let source = match client {
        Client::Label(name) if name == "cli" => Via::Cli.name(),
        Client::Label(name) if name == "console" => Via::Console.name(),
        _ => "MCP",
    };
    if push(&call.host.store, undo_author(client), source, label, undoable).await {
        call.note_nothing_lasts();
    }
}

pub(crate) async fn push_owners_undo(store: &Store, via: Via, label: &str, write: LibraryWrite) {
    push(store, "owner".into(), via.name(), label, Undoable::Library(write)).await;
}

/// A name alone would let a client pass for one that has a token.
pub(crate) fn undo_author(client: &Client) -> String {
    let proof = match client {
        Client::Token(_) => "token",
        Client::Label(_) => "label",
        Client::Claim(_) => "claim",
    };
    format!("{proof}:{}", client.name())
}

/// The entry with this id, or the latest. `lister` is how the asker can see them all.
pub(crate) fn choose_entry(entries: Vec<UndoEntry>, id: Option<u32>, lister: &str) -> Result<UndoEntry> {
    entries.into_iter().find(|entry| id.is_none_or(|id| id == entry.id)).ok_or_else(|| {
        let what = id.map_or("nothing".into(), |id| format!("no entry {id}"));
        Error::invalid(format!("There is {what} to undo. {lister} shows what can be undone; input cannot."))
    })
}

impl Via {
    fn name(self) -> &'static str {
        match self {
            Self::Cli => "CLI",
            Self::Console => "Console",
        }
    }
}

async fn push(store: &Store, author: String, source: &str, label: &str, undoable: Undoable) -> bool {
    let visible = label.chars().filter(|character| !character.is_control() && !is_hidden(*character));
    let label = format!("{source}: {}", visible.take(LONGEST_LABEL).collect::<String>());
    let pushed = store.push_undo(author, label, json!(undoable).to_string()).await;
    pushed.inspect_err(|error| tracing::error!("a write cannot be undone: {error}")).is_ok()
}
