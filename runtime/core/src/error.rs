//! The runtime's one error: the same that a pack is given.

use tapgate_android::ErrorKind;
use tapgate_sandbox::wit::types::{Failure, FailureKind};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Says the cause and the remedy, in whole sentences.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub(crate) kind: FailureKind,
    message: String,
}

impl Error {
    pub fn failed(message: impl Into<String>) -> Self {
        Self::new(FailureKind::Failed, message)
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(FailureKind::Invalid, message)
    }

    pub(crate) fn refused(message: impl Into<String>) -> Self {
        Self::new(FailureKind::Refused, message)
    }

    pub(crate) fn unreachable(message: impl Into<String>) -> Self {
        Self::new(FailureKind::Unreachable, message)
    }

    pub(crate) fn is_unreachable(&self) -> bool {
        self.kind == FailureKind::Unreachable
    }

    pub(crate) fn new(kind: FailureKind, message: impl Into<String>) -> Self {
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

impl From<actix::MailboxError> for Error {
    fn from(_: actix::MailboxError) -> Self {
        Self::failed("A part of tapgate stopped unexpectedly; host.log in its home says why. Try again.")
    }
}

impl From<tokio::task::JoinError> for Error {
    fn from(_: tokio::task::JoinError) -> Self {
        actix::MailboxError::Closed.into()
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self { kind: error.kind, message: error.message }
    }
}
