//! Failures, worded for the person or model that has to act on them.

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// `message` names the cause and the remedy, in whole sentences. It never holds typed text.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub kind: ErrorKind,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The adb server or the phone cannot be reached, or did not answer in time.
    Unreachable,
    /// The screen is off. Nothing was sent.
    Asleep,
    /// The phone answers but gives no UI tree or picture: it animates, forbids capture, or another tool holds it.
    Unreadable,
    /// This driver or this Android version cannot do it. Nothing was sent.
    Unsupported,
    /// The phone refused or failed.
    Failed,
}

impl Error {
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }
}
