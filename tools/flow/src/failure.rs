//! Why a step did not pass.

use tapgate_host_api::{Error, ErrorKind};

pub type Result<T> = std::result::Result<T, Failure>;

#[derive(Debug)]
pub struct Failure {
    pub kind: Kind,
    pub message: String,
    /// The innermost step that failed, once that has ended.
    pub step: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// The app is not as the flow expects. Only this kind gives way to `optional` and `retry`.
    Unmet,
    /// A wrong script or value, or something that the owner forbids.
    Broken,
    Crashed,
    /// The phone does not answer.
    Lost,
}

impl Failure {
    pub fn unmet(message: impl Into<String>) -> Self {
        Self { kind: Kind::Unmet, message: message.into(), step: None }
    }

    pub fn broken(message: impl Into<String>) -> Self {
        Self { kind: Kind::Broken, ..Self::unmet(message) }
    }
}

impl From<Error> for Failure {
    fn from(Error { kind, message }: Error) -> Self {
        Self {
            kind: if kind == ErrorKind::Unreachable { Kind::Lost } else { Kind::Broken },
            message,
            step: None,
        }
    }
}
