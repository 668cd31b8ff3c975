//! Making replies and errors.

use crate::host::types::Media;
use crate::{Content, Error, ErrorKind, Reply};

pub type Result<T> = std::result::Result<T, Error>;

impl Reply {
    pub fn text(text: impl Into<String>) -> Self {
        Self { content: vec![Content::Text(text.into())], structured: None, is_error: false }
    }

    #[must_use]
    pub fn with_jpeg(mut self, data: Vec<u8>) -> Self {
        self.content.push(Content::Image(Media { mime_type: "image/jpeg".into(), data }));
        self
    }
}

impl From<Error> for Reply {
    fn from(error: Error) -> Self {
        Self { is_error: true, ..Self::text(error.message) }
    }
}

impl Error {
    /// The caller asked for something that makes no sense. The message should say what to ask instead.
    pub fn invalid(message: impl Into<String>) -> Self {
        Self { kind: ErrorKind::Invalid, message: message.into() }
    }

    /// The request made sense and did not work out. The message should name the cause and the remedy.
    pub fn failed(message: impl Into<String>) -> Self {
        Self { kind: ErrorKind::Failed, message: message.into() }
    }
}
