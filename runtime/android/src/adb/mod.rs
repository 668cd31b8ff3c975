//! A client of the adb server.
//!
//! `adb_client` connects and pairs. Its streams block, cannot be cancelled and lose exit
//! statuses, so shells, file transfers and device tracking have a small async client of their own.

mod address;
mod blocking;
mod command;
mod discovery;
#[cfg(any(test, feature = "fuzz"))]
pub(crate) mod fuzz;
mod listing;
mod program;
mod server;
mod stream;
mod sync;
mod transport;
mod wire;

pub use address::ServerAddress;
pub(crate) use command::Command;
pub use discovery::Announcement;
pub use listing::Listing;
pub use program::find_adb;
pub use server::Server;
pub(crate) use stream::{MAX_OUTPUT, Output, Stream, StreamReader, StreamWriter, lost};
pub use sync::{FileEntry, FileKind};
pub(crate) use sync::{FileSync, TRANSFER_BUFFER, unreadable_source, unwritable_sink};
pub use transport::Transport;
