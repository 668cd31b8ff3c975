//! What each system needs of this process, before it starts another or opens much.

use std::io;
use std::process::{Child, Command};

/// A child inherits every handle that this process inherited. A host would so hold its first client's pipes, and
/// that client would wait for their end for as long as the host runs.
#[cfg(windows)]
pub fn prepare() {
    use std::io::{stderr, stdin, stdout};
    use std::os::windows::io::AsRawHandle;

    use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};

    for handle in [stdin().as_raw_handle(), stdout().as_raw_handle(), stderr().as_raw_handle()] {
        #[expect(unsafe_code, reason = "it only clears a flag, and fails on a stream that is absent")]
        unsafe {
            SetHandleInformation(handle, HANDLE_FLAG_INHERIT, 0);
        }
    }
}

/// macOS starts a program with room for 256 open files, which a few dozen clients and phones fill.
#[cfg(unix)]
pub fn prepare() {
    /// Within the 10,240 that macOS grants.
    const OPEN_FILES: libc::rlim_t = 8192;
    let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    #[expect(unsafe_code, reason = "the calls touch only `limit`; where they fail, the old limit holds")]
    unsafe {
        if libc::getrlimit(libc::RLIMIT_NOFILE, &mut limit) == 0 && limit.rlim_cur < OPEN_FILES {
            limit.rlim_cur = OPEN_FILES.min(limit.rlim_max);
            libc::setrlimit(libc::RLIMIT_NOFILE, &limit);
        }
    }
}

/// Starts a program that must not end with the client or the terminal that started this one.
#[cfg(unix)]
pub fn spawn_apart(command: &mut Command) -> io::Result<Child> {
    std::os::unix::process::CommandExt::process_group(command, 0).spawn()
}

/// Clients put their servers in a job that they kill, and only some jobs may be left.
#[cfg(windows)]
pub fn spawn_apart(command: &mut Command) -> io::Result<Child> {
    use std::os::windows::process::CommandExt;

    const NO_WINDOW_AND_OWN_GROUP: u32 = 0x0800_0200;
    const LEAVE_JOB: u32 = 0x0100_0000;
    let apart = command.creation_flags(NO_WINDOW_AND_OWN_GROUP | LEAVE_JOB).spawn();
    apart.or_else(|_| command.creation_flags(NO_WINDOW_AND_OWN_GROUP).spawn())
}
