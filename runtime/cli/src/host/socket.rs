//! Where a home's host listens: a place that only the home's owner can reach.

use std::io;

use interprocess::local_socket::Name;
use sha2::{Digest, Sha256};
use tapgate_runtime::Home;

#[cfg(unix)]
pub fn name(home: &Home) -> io::Result<Name<'static>> {
    use std::os::unix::fs::{DirBuilderExt, MetadataExt};

    use interprocess::local_socket::{GenericFilePath, ToFsName};

    /// macOS has room for 104 bytes.
    const LONGEST_PATH: usize = 100;

    let path = home.path().join("host.sock");
    if path.as_os_str().len() <= LONGEST_PATH {
        return path.to_fs_name::<GenericFilePath>();
    }
    // Not TMPDIR, which MCP clients leave out of their servers' environment.
    let owner = home.path().metadata()?.uid();
    let folder = std::path::PathBuf::from(format!("/tmp/tapgate-{owner}"));
    std::fs::DirBuilder::new().recursive(true).mode(0o700).create(&folder)?;
    let found = folder.symlink_metadata()?;
    if !found.is_dir() || found.uid() != owner || found.mode() & 0o077 != 0 {
        return Err(io::Error::other(format!(
            "{} is not yours alone; remove it, or use a shorter TAPGATE_HOME",
            folder.display()
        )));
    }
    folder.join(key(home)?).to_fs_name::<GenericFilePath>()
}

/// By default only a pipe's creator and administrators can write to it.
#[cfg(windows)]
pub fn name(home: &Home) -> io::Result<Name<'static>> {
    use interprocess::local_socket::{GenericNamespaced, ToNsName};

    format!("tapgate-{}", key(home)?).to_ns_name::<GenericNamespaced>()
}

fn key(home: &Home) -> io::Result<String> {
    let digest = Sha256::digest(home.path().canonicalize()?.as_os_str().as_encoded_bytes());
    Ok(digest[..12].iter().map(|byte| format!("{byte:02x}")).collect())
}
