//! What a host and the commands leave for each other in the home.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::PathBuf;

use crate::folder::Home;

const PIPES: &str = "pipes";

impl Home {
    /// Holds the restrictions that the owner made while the host did not answer. No call runs while it exists.
    pub fn waiting_restrictions(&self) -> PathBuf {
        self.path().join("restrictions.waiting")
    }

    /// Has `listen` take a name that nobody could foresee, and vouches for that name until the file is dropped or
    /// this process ends. Drop the file before the listener, since any user may take a name that is free.
    pub fn post_pipe<L>(&self, listen: impl FnOnce(&str) -> io::Result<L>) -> io::Result<(File, L)> {
        let name = format!("tapgate-{}", uuid::Uuid::new_v4().simple());
        let (folder, listener) = (self.folder(PIPES).map_err(io::Error::other)?, listen(&name)?);
        for old in folder.read_dir()?.flatten() {
            // One that stays is not locked, and so vouches for nothing.
            let _ = fs::remove_file(old.path());
        }
        let post = File::create_new(folder.join(name))?;
        post.lock().map(|()| (post, listener))
    }

    /// Connects to the name that a host vouches for, both before and afterwards.
    pub fn reach_pipe<S>(&self, connect: impl FnOnce(&str) -> Option<S>) -> Option<S> {
        let is_held = |post: &PathBuf| {
            File::open(post).is_ok_and(|post| matches!(post.try_lock_shared(), Err(TryLockError::WouldBlock)))
        };
        let post =
            self.path().join(PIPES).read_dir().ok()?.flatten().map(|post| post.path()).find(is_held)?;
        connect(post.file_name()?.to_str()?).filter(|_| is_held(&post))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pipe_is_trusted_only_while_its_host_vouches_for_it() {
        let folder = tempfile::tempdir().unwrap();
        let home = Home::open(folder.path()).unwrap();
        let post = || home.post_pipe(|name| Ok(name.to_owned())).unwrap();
        let reach = || home.reach_pipe(|name| Some(name.to_owned()));
        assert_eq!(reach(), None);

        let (first, old_name) = post();
        assert_eq!(reach().as_ref(), Some(&old_name));
        drop(first);
        assert_eq!(reach(), None);

        let (second, name) = post();
        assert_ne!(name, old_name);
        assert_eq!(reach(), Some(name));
        let ends_meanwhile = |_: &str| {
            drop(second);
            Some(())
        };
        assert_eq!(home.reach_pipe(ends_meanwhile), None);
    }
}
