//! Turning a component into native code, where that cannot hurt the host.

use std::ffi::OsString;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use tapgate_sandbox::{Cache, Fault};
use tokio::io::AsyncWriteExt;
use tokio::process::Command;

use crate::error::{Error, Result};

/// Who compiles packs.
#[derive(Clone, Debug)]
pub enum Compiler {
    /// A child process, which can be killed and gives its memory back. It gets the cache folder after these
    /// arguments, and should call [`compile_pack`], print its error and fail.
    Program { path: PathBuf, arguments: Vec<OsString> },
    /// A thread of this process. For packs that are trusted not to stall the compiler.
    InProcess,
}

/// The child's side of [`Compiler::Program`]: compiles the component on stdin into the cache.
pub fn compile_pack(cache: &Path) -> Result<()> {
    #[cfg(target_os = "linux")]
    limit_memory();
    let mut wasm = Vec::new();
    std::io::stdin().read_to_end(&mut wasm).map_err(|error| Error::failed(error.to_string()))?;
    Cache::new(cache).and_then(|cache| cache.compile(&wasm)).map_err(|fault| match fault {
        Fault::NotAPack(cause) | Fault::Host(cause) => Error::failed(cause),
        other => Error::failed(other.to_string()),
    })
}

impl Compiler {
    /// Dropping the future kills a child process.
    pub(crate) async fn compile(&self, cache: &Cache, wasm: &[u8]) -> Result<(), Fault> {
        match self {
            Self::InProcess => {
                let (cache, wasm) = (cache.clone(), wasm.to_vec());
                tokio::task::spawn_blocking(move || cache.compile(&wasm))
                    .await
                    .map_err(|error| Fault::Host(error.to_string()))?
            }
            Self::Program { path, arguments } => {
                let mut command = Command::new(path);
                command.args(arguments).arg(cache.folder());
                let output = run(command, wasm)
                    .await
                    .map_err(|error| Fault::Host(format!("{} did not start: {error}", path.display())))?;
                match String::from_utf8_lossy(&output.stderr).trim() {
                    _ if output.status.success() => Ok(()),
                    "" => Err(Fault::Compile(format!("the compiler ended with {}", output.status))),
                    cause => Err(Fault::Compile(cause.into())),
                }
            }
        }
    }
}

async fn run(mut command: Command, wasm: &[u8]) -> std::io::Result<std::process::Output> {
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .kill_on_drop(true)
        .spawn()?;
    if let Some(mut stdin) = child.stdin.take() {
        // A child that stops reading says why on stderr.
        let _ = stdin.write_all(wasm).await;
    }
    child.wait_with_output().await
}

/// So that a pack which swells the compiler ends it, before the system starts ending other programs.
#[cfg(target_os = "linux")]
fn limit_memory() {
    /// Room for an interpreter of tens of megabytes, compiled on many cores at once.
    const MOST_BYTES: libc::rlim_t = 4_000_000_000;
    let limit = libc::rlimit { rlim_cur: MOST_BYTES, rlim_max: MOST_BYTES };
    // It fails only when the limit is lower already.
    #[expect(unsafe_code, reason = "the call only reads `limit`")]
    let _ = unsafe { libc::setrlimit(libc::RLIMIT_DATA, &limit) };
}
