//! What each system needs of this process, before it starts another or opens much.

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
