//! Reads the text in pictures of screens.
//!
//! The host holds an [`Ocr`], whose child process runs [`serve`]. Only that child and `tapgate ocr read` make a
//! [`Reader`], which loads the models.

mod engine;
mod handle;
mod models;
mod networks;
mod worker;

use std::io;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

pub use crate::engine::Reader;
pub use crate::handle::Ocr;
pub use crate::models::{ModelFile, Models};
pub use crate::worker::serve;

/// The largest file of a picture. An uncompressed 4K screen is half of it.
pub const MAX_PICTURE_BYTES: usize = 64 << 20;

/// One line of text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Line {
    pub text: String,
    /// Left, top, right and bottom, in the picture's pixels.
    pub bounds: [i32; 4],
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("The picture cannot be read: {0}.")]
    Picture(String),
    #[error(
        "Cannot use {}: {cause}. Run `tapgate ocr install`, or correct TAPGATE_OCR_MODELS if it is set.",
        path.display()
    )]
    Model { path: PathBuf, cause: io::Error },
    #[error("The text recogniser failed: {0}.")]
    Failed(String),
    #[error(
        "The text recogniser took more than {0} s and was stopped. Try again when the computer is less busy."
    )]
    TimedOut(u64),
    /// One of the above, as the child process worded it.
    #[error("{0}")]
    Reported(String),
}

fn check_length(picture: &[u8]) -> Result<(), Error> {
    if picture.len() > MAX_PICTURE_BYTES {
        return Err(Error::Picture(format!("it is larger than {} MB", MAX_PICTURE_BYTES >> 20)));
    }
    Ok(())
}

impl Error {
    fn failed(cause: impl ToString) -> Self {
        Self::Failed(cause.to_string())
    }
}
