//! What a command's promise is rejected with.

use serde::{Serialize, Serializer};
use tapgate_runtime::text::quoted;

pub type Result<T> = std::result::Result<T, Error>;

/// A page gets it as its message.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Tapgate(#[from] tapgate_runtime::Error),
    #[error(transparent)]
    Tauri(#[from] tauri::Error),
    #[error("{}", format!("The server did not start: {problem}\n{stderr}").trim_end())]
    NotStarted { problem: String, stderr: String },
    #[error("No server named {} is connected. Give the name that `connect_server` returned.", quoted(.0))]
    NotConnected(String),
}

impl Serialize for Error {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
