//! Whether a path still leads to the file that it did.

use std::path::{Path, PathBuf};

/// It holds only while the file is kept open, since a closed one's number may be given to another.
pub struct FileIdentity {
    path: PathBuf,
    number: Option<(u64, u64)>,
}

impl FileIdentity {
    pub fn of(path: &Path) -> Self {
        Self { path: path.into(), number: number(path) }
    }

    pub fn is_in_place(&self) -> bool {
        number(&self.path) == self.number
    }

    /// Leaves alone another file that has taken its place.
    pub fn remove(&self) -> std::io::Result<()> {
        if self.is_in_place() { std::fs::remove_file(&self.path) } else { Ok(()) }
    }
}

#[cfg(unix)]
fn number(path: &Path) -> Option<(u64, u64)> {
    use std::os::unix::fs::MetadataExt;

    path.metadata().ok().map(|file| (file.dev(), file.ino()))
}

/// Windows lets nobody delete or move an open database, or a folder above it.
#[cfg(not(unix))]
fn number(_: &Path) -> Option<(u64, u64)> {
    None
}
