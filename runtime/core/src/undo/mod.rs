//! One stack of the writes that can be taken back, whoever made them. It is kept in the database.
//!
//! To make a kind of write reversible:
//!
//! 1. Describe it in a serialisable type that holds what was there before and what the write left.
//! 2. Implement [`Reversal`] for that type, and name it in `kinds!` below.
//! 3. Once the write has succeeded, call [`Call::push_undo`], which also keeps the activity log from marking it
//!    as irreversible. Each write that passed the gate needs an entry of its own for that.
//!
//! `state.rs` is an example.

mod library;
mod phone;
mod stack;
mod state;

use serde::{Deserialize, Serialize};

pub(crate) use library::{Fingerprint, LibraryWrite, PushedFile};
pub(crate) use phone::{PermissionWrite, SettingWrite};
pub(crate) use stack::Undoing;
pub(crate) use state::StateWrite;

use crate::call::Call;
use crate::policy::Client;
use crate::text::is_hidden;
use crate::{Result, Runtime};

const LONGEST_LABEL: usize = 200;

/// Where the owner is when they change something, which begins the change's label.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Via {
    Cli,
    Console,
}

/// How to take back one write.
pub(crate) trait Reversal {
    /// Checks that the thing is still as the write left it, and only then puts back what was there before.
    /// [`Undoing::phone`] gives the phone. After an error the entry stays on the stack.
    fn reverse(self, undoing: &mut Undoing) -> impl Future<Output = Result<Reversed>> + Send;
}

pub(crate) enum Reversed {
    Done,
    /// Nothing was done. It names what differs, such as `the setting has changed since`.
    Changed(String),
}

/// A variant's name is stored with its entries, so a released one never changes.
macro_rules! kinds {
    ($($name:ident($kind:ty),)*) => {
        #[derive(Serialize, Deserialize)]
        pub(crate) enum Undoable {
            $($name($kind),)*
        }

        impl Reversal for Undoable {
            async fn reverse(self, undoing: &mut Undoing) -> Result<Reversed> {
                match self {
                    $(Self::$name(kind) => kind.reverse(undoing).await,)*
                }
            }
        }

        $(impl From<$kind> for Undoable {
            fn from(kind: $kind) -> Self {
                Self::$name(kind)
            }
        })*
    };
}

kinds! {
    Library(LibraryWrite),
    PushedFile(PushedFile),
    Permission(PermissionWrite),
    Setting(SettingWrite),
    State(StateWrite),
}

impl Call {
    /// `label` is such as `Moved 1 item into 'Rocks'`. The write has happened, so failing to keep the entry does
    /// not fail the call: the activity log then marks it as irreversible.
    pub async fn push_undo(&self, label: &str, undoable: impl Into<Undoable>) {
        let client = self.session.client();
        let source = match client {
            Client::Label(name) if name == "cli" => Via::Cli.name(),
            Client::Label(name) if name == "console" => Via::Console.name(),
            _ => "MCP",
        };
        if self.runtime().push_undo(author(client), source, label, undoable.into()).await {
            self.note_nothing_lasts();
        }
    }

    /// For a write that passed the gate and then changed nothing, or that can be undone.
    pub fn note_nothing_lasts(&self) {
        let mut notes = self.notes.lock();
        notes.lasting_writes = notes.lasting_writes.saturating_sub(1);
    }
}

impl Runtime {
    pub(crate) async fn push_owners_undo(&self, via: Via, label: &str, undoable: impl Into<Undoable>) {
        self.push_undo("owner".into(), via.name(), label, undoable.into()).await;
    }

    async fn push_undo(&self, author: String, source: &str, label: &str, undoable: Undoable) -> bool {
        let visible = label.chars().filter(|character| !character.is_control() && !is_hidden(*character));
        let label = format!("{source}: {}", visible.take(LONGEST_LABEL).collect::<String>());
        let pushed = self.store.push_undo(author, label, serde_json::json!(undoable).to_string()).await;
        pushed.inspect_err(|error| tracing::error!("a write cannot be undone: {error}")).is_ok()
    }
}

impl Via {
    fn name(self) -> &'static str {
        match self {
            Self::Cli => "CLI",
            Self::Console => "Console",
        }
    }
}

/// A name alone would let a client pass for one that has a token.
fn author(client: &Client) -> String {
    let proof = match client {
        Client::Token(_) => "token",
        Client::Label(_) => "label",
        Client::Claim(_) => "claim",
    };
    format!("{proof}:{}", client.name())
}
