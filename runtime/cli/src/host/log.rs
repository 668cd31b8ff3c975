//! `host.log`, which is the stderr of a host that a command started.

use std::fs::{File, OpenOptions};
use std::io::{self, Seek, Write};
use std::path::PathBuf;

use tapgate_runtime::Home;

/// Past this size, what it holds moves to `host.old.log`.
const LARGEST_LOG: u64 = 4 << 20;

pub fn path(home: &Home) -> PathBuf {
    home.path().join("host.log")
}

/// Writes to stderr, and keeps the file behind that short.
pub struct Log {
    file: Option<(File, PathBuf)>,
}

impl Log {
    /// With no home, stderr is whatever the user made it.
    pub fn new(home: Option<&Home>) -> Self {
        let open = |path: PathBuf| {
            Some((
                OpenOptions::new().read(true).write(true).open(&path).ok()?,
                path.with_extension("old.log"),
            ))
        };
        let mut log = Self { file: home.map(path).and_then(open) };
        log.make_room();
        log
    }

    /// By copying, since stderr would follow a file that is renamed. It appends, so it goes on at the new end.
    fn make_room(&mut self) {
        let Some((file, old)) = &mut self.file else { return };
        if file.metadata().is_ok_and(|log| log.len() > LARGEST_LOG) {
            // There is nowhere to complain. On a full disk the old lines are lost, which makes room.
            let _ = file.rewind().and_then(|()| io::copy(file, &mut File::create(old)?));
            let _ = file.set_len(0);
        }
    }
}

impl Write for Log {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        self.make_room();
        io::stderr().write_all(line).map(|()| line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
