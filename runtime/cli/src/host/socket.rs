//! Where a home's host listens: a place that only the home's owner can reach, and nobody else can take.

#[cfg(windows)]
pub use pipe::{Socket, connect};
#[cfg(unix)]
pub use unix::{Socket, connect};

#[cfg(unix)]
mod unix {
    use std::io;
    use std::os::unix::fs::{DirBuilderExt, MetadataExt};
    use std::path::PathBuf;

    use interprocess::local_socket::tokio::Listener;
    use interprocess::local_socket::traits::Stream as _;
    use interprocess::local_socket::{GenericFilePath, ListenerOptions, Stream, ToFsName};
    use sha2::{Digest, Sha256};
    use tapgate_runtime::{FileIdentity, Home};

    /// macOS has room for 104 bytes.
    const LONGEST_PATH: usize = 100;

    pub struct Socket {
        pub listener: Listener,
        file: FileIdentity,
    }

    /// `None` if no host listens.
    pub fn connect(home: &Home) -> io::Result<Option<Stream>> {
        Ok(Stream::connect(path(home)?.to_fs_name::<GenericFilePath>()?).ok())
    }

    impl Socket {
        /// For the holder of the home's lock, so a socket that is in the way is a dead or a displaced host's.
        pub fn listen(home: &Home) -> io::Result<Self> {
            let path = path(home)?;
            let options = ListenerOptions::new().name(path.as_path().to_fs_name::<GenericFilePath>()?);
            let listener = options.try_overwrite(true).reclaim_name(false).create_tokio()?;
            Ok(Self { listener, file: FileIdentity::of(&path) })
        }

        pub fn is_reachable(&self) -> bool {
            self.file.is_in_place()
        }
    }

    impl Drop for Socket {
        fn drop(&mut self) {
            // The next host replaces one that stays.
            let _ = self.file.remove();
        }
    }

    fn path(home: &Home) -> io::Result<PathBuf> {
        let path = home.path().join("host.sock");
        if path.as_os_str().len() <= LONGEST_PATH {
            return Ok(path);
        }
        // Not TMPDIR, which MCP clients leave out of their servers' environment.
        let owner = home.path().metadata()?.uid();
        let folder = PathBuf::from(format!("/tmp/tapgate-{owner}"));
        std::fs::DirBuilder::new().recursive(true).mode(0o700).create(&folder)?;
        let found = folder.symlink_metadata()?;
        if !found.is_dir() || found.uid() != owner || found.mode() & 0o077 != 0 {
            return Err(io::Error::other(format!(
                "{} is not yours alone; remove it, or use a shorter TAPGATE_HOME",
                folder.display()
            )));
        }
        let digest = Sha256::digest(home.path().canonicalize()?.as_os_str().as_encoded_bytes());
        Ok(folder.join(digest[..12].iter().map(|byte| format!("{byte:02x}")).collect::<String>()))
    }
}

/// Any user can make a pipe of any name that is free, so each host makes up a name and vouches for it in the home. By
/// default only a pipe's creator and administrators can write to it, or add an instance.
#[cfg(any(windows, test))]
#[cfg_attr(not(windows), allow(dead_code, reason = "it is compiled everywhere, so that it cannot rot"))]
mod pipe {
    use std::fs::File;
    use std::io;

    use interprocess::local_socket::tokio::Listener;
    use interprocess::local_socket::traits::Stream as _;
    use interprocess::local_socket::{GenericNamespaced, ListenerOptions, Stream, ToNsName};
    use tapgate_runtime::Home;

    pub struct Socket {
        // First, so that it is dropped before the name is free.
        _post: File,
        pub listener: Listener,
        home: Home,
    }

    pub fn connect(home: &Home) -> io::Result<Option<Stream>> {
        Ok(home.reach_pipe(|name| name.to_ns_name::<GenericNamespaced>().and_then(Stream::connect).ok()))
    }

    impl Socket {
        pub fn listen(home: &Home) -> io::Result<Self> {
            let (_post, listener) = home.post_pipe(|name| {
                ListenerOptions::new().name(name.to_ns_name::<GenericNamespaced>()?).create_tokio()
            })?;
            Ok(Self { _post, listener, home: home.clone() })
        }

        pub fn is_reachable(&self) -> bool {
            self.home.reach_pipe(|_| Some(())).is_some()
        }
    }
}
