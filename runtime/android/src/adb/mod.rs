//! A client of the adb server.
//!
//! `adb_client` connects, pairs and transfers files. Its streams block, cannot be cancelled and lose exit
//! statuses, so shells and device tracking have a small async client of their own here.

mod address;
mod blocking;
mod command;
mod listing;
mod program;
mod server;
mod stream;
mod transport;
mod wire;

pub use address::ServerAddress;
pub(crate) use command::Command;
pub use listing::Listing;
pub use program::find_adb;
pub use server::Server;
pub(crate) use stream::{MAX_OUTPUT, Output, Stream, StreamReader, StreamWriter};
pub use transport::Transport;
