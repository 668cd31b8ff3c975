//! The runtime's one error: the same that a pack is given.

use tapgate_android::ErrorKind;
use tapgate_sandbox::wit::types::{Failure, FailureKind};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Says the cause and the remedy, in whole sentences.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub kind: FailureKind,
    message: String,
}

impl Error {
    pub fn failed(message: impl Into<String>) -> Self {
        Self::new(FailureKind::Failed, message)
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(FailureKind::Invalid, message)
    }

    pub fn refused(message: impl Into<String>) -> Self {
        Self::new(FailureKind::Refused, message)
    }

    pub fn unreachable(message: impl Into<String>) -> Self {
        Self::new(FailureKind::Unreachable, message)
    }

    /// A task or an actor panicked, or has gone.
    pub fn stopped() -> Self {
        Self::failed("A part of tapgate stopped unexpectedly; host.log in its home says why. Try again.")
    }

    pub fn is_unreachable(&self) -> bool {
        self.kind == FailureKind::Unreachable
    }

    pub fn new(kind: FailureKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }
}

impl From<tapgate_android::Error> for Error {
    fn from(error: tapgate_android::Error) -> Self {
        let kind = match error.kind {
            ErrorKind::Unreachable => FailureKind::Unreachable,
            ErrorKind::Asleep => FailureKind::Asleep,
            ErrorKind::Unreadable => FailureKind::Unreadable,
            ErrorKind::Unsupported => FailureKind::Unsupported,
            ErrorKind::Failed => FailureKind::Failed,
        };
        Self::new(kind, error.message)
    }
}

impl From<tokio::task::JoinError> for Error {
    fn from(_: tokio::task::JoinError) -> Self {
        Self::stopped()
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self { kind: error.kind, message: error.message }
    }
}
