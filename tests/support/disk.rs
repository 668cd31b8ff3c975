//! A small disk, for filling.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Mounting it needs root on Linux.
pub struct SmallDisk(PathBuf);

impl SmallDisk {
    pub fn at(folder: &Path, megabytes: usize) -> Self {
        fs::create_dir_all(folder).unwrap();
        let options = format!("size={megabytes}m,mode=700");
        let mounting =
            Command::new("mount").args(["-t", "tmpfs", "-o", &options, "tmpfs"]).arg(folder).status();
        assert!(mounting.unwrap().success());
        Self(folder.into())
    }

    /// Leaves this many bytes free, and gives the file that takes the rest.
    pub fn fill(&self, free: u64) -> PathBuf {
        let path = self.0.join("filler");
        let mut file = fs::File::create(&path).unwrap();
        std::io::copy(&mut std::io::repeat(0), &mut file).unwrap_err();
        file.set_len(file.metadata().unwrap().len() - free).unwrap();
        path
    }
}

impl Drop for SmallDisk {
    fn drop(&mut self) {
        let _ = Command::new("umount").arg("--lazy").arg(&self.0).status();
    }
}
