//! The folder that holds everything tapgate keeps.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};

/// In a home that tapgate has moved, this file holds its earlier path.
pub(crate) const MOVED_FROM: &str = "moved-from";

/// A folder that exists and that only its owner can enter.
#[derive(Clone, Debug)]
pub struct Home(pub(crate) PathBuf);

impl Home {
    /// Creates the folder if need be.
    pub fn open(path: &Path) -> Result<Self> {
        make_private(path).and_then(|()| std::path::absolute(path)).map(Self).map_err(|error| {
            Error::failed(format!(
                "Cannot use {} as tapgate's home: {error}. Set TAPGATE_HOME to a folder of your own.",
                path.display()
            ))
        })
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// The path by which the keychain knows its secrets, which stays the same when tapgate moves it.
    pub(crate) fn first_path(&self) -> String {
        fs::read_to_string(self.0.join(MOVED_FROM)).unwrap_or_else(|_| self.0.display().to_string())
    }

    /// Whether a runtime has ever opened it.
    pub fn is_new(&self) -> bool {
        !self.database().exists()
    }

    /// Whether a runtime has it open now.
    pub fn is_in_use(&self) -> Result<bool> {
        Ok(self.try_lock()?.is_none())
    }

    pub fn config(&self) -> PathBuf {
        self.0.join("config.toml")
    }

    pub fn database(&self) -> PathBuf {
        self.0.join("tapgate.db")
    }

    /// A folder inside, created if need be.
    pub fn folder(&self, name: &str) -> Result<PathBuf> {
        let path = self.0.join(name);
        make_private(&path).map_err(|error| Self::unwritable(&path, &error))?;
        Ok(path)
    }

    /// The lock that makes one runtime the home's only one, held until the file is dropped.
    pub fn try_lock(&self) -> Result<Option<File>> {
        let path = self.0.join("host.lock");
        let file = File::create(&path).map_err(|error| Self::unwritable(&path, &error))?;
        match file.try_lock() {
            Ok(()) => Ok(Some(file)),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(Self::unwritable(&path, &error)),
        }
    }

    pub fn unwritable(path: &Path, error: &io::Error) -> Error {
        Error::failed(format!(
            "Cannot write {}: {error}. Check the disk's space and the folder's owner.",
            path.display()
        ))
    }
}

/// With the user's folder in place of a leading `~`.
pub fn expanded(path: &Path) -> PathBuf {
    let within = path.strip_prefix("~").ok().zip(std::env::home_dir());
    within.map_or_else(|| path.into(), |(rest, home)| home.join(rest))
}

/// Whole or not at all. The file is its owner's alone from the start, as a temporary one is.
pub(crate) fn write_whole(path: &Path, content: &[u8]) -> Result<()> {
    let write = || -> io::Result<()> {
        let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
        file.write_all(content)?;
        file.as_file().sync_all()?;
        Ok(file.persist(path).map(drop)?)
    };
    write().map_err(|error| Home::unwritable(path, &error))
}

fn make_private(path: &Path) -> io::Result<()> {
    fs::create_dir_all(path)?;
    // On Windows a user's data folder is already theirs alone.
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        let mode = fs::metadata(path)?.permissions().mode();
        // A sticky folder such as /tmp is everyone's, and must stay so.
        if mode & 0o1000 != 0 {
            return Err(io::Error::other("it is shared with other users"));
        }
        if mode & 0o077 != 0 {
            fs::set_permissions(path, fs::Permissions::from_mode(0o700))?;
        }
    }
    Ok(())
}
