//! A server's process, which ends with all that it started, however the host does.

use std::collections::VecDeque;
use std::ffi::OsString;
use std::process::{ExitStatus, Stdio};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use parking_lot::Mutex;
use process_wrap::tokio::{ChildWrapper, CommandWrap, KillOnDrop};
use tapgate_runtime::Home;
use tapgate_runtime::text::quoted;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};
use tokio::process::{ChildStderr, ChildStdin, ChildStdout, Command};
use tokio::task::JoinHandle;
use tokio::time::timeout;

use super::config::Program;
use super::variables::expand;

/// Tells a server which home's gateway started it, so that tapgate can refuse to be its own server.
pub const GATEWAY_HOME: &str = "TAPGATE_GATEWAY_HOME";

/// What programs need in order to run at all. The rest of the host's environment may hold credentials.
const INHERITED: &str = "PATH HOME USER LOGNAME SHELL TERM LANG LC_ALL TZ TMPDIR TAPGATE_HOME APPDATA COMSPEC \
    HOMEDRIVE HOMEPATH LOCALAPPDATA PATHEXT PROCESSOR_ARCHITECTURE PROGRAMFILES SYSTEMDRIVE SYSTEMROOT TEMP TMP \
    USERNAME USERPROFILE";

const STDERR_CHARACTERS: usize = 16_000;
const STDERR_BYTES: usize = 4 * STDERR_CHARACTERS;
/// Of one run. A server that writes without end must not fill the disk.
const MOST_LOGGED_BYTES: usize = 1 << 20;
const LONGEST_LOG_LINE: u64 = 4096;

/// For each step of ending: enough to flush a file, and short enough for `tapgate stop`.
const GRACE: Duration = Duration::from_millis(500);

pub struct Process {
    child: Box<dyn ChildWrapper>,
    #[cfg(unix)]
    watchdog: Watchdog,
    stderr: Arc<Mutex<VecDeque<u8>>>,
    draining: JoinHandle<()>,
}

impl Process {
    pub fn start(name: &str, program: &Program, home: &Home) -> Result<(Self, ChildStdout, ChildStdin)> {
        let mut command = command(name, program, home)?;
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        #[cfg(unix)]
        let watchdog = Watchdog::over(&mut command).context("/bin/sh cannot be run")?;
        let mut command = CommandWrap::from(command);
        command.wrap(KillOnDrop);
        #[cfg(windows)]
        command.wrap(process_wrap::tokio::JobObject);
        let mut child =
            command.spawn().with_context(|| format!("{} cannot be run", quoted(&program.command)))?;
        let pipes = child.stdout().take().zip(child.stdin().take()).zip(child.stderr().take());
        let ((stdout, stdin), stderr_pipe) = pipes.context("its pipes are missing")?;
        let stderr = Arc::default();
        let draining = tokio::spawn(drain(name.into(), stderr_pipe, Arc::clone(&stderr)));
        let process = Self {
            child,
            #[cfg(unix)]
            watchdog,
            stderr,
            draining,
        };
        Ok((process, stdout, stdin))
    }

    pub async fn exited(&mut self) -> Option<ExitStatus> {
        self.child.wait().await.ok()
    }

    /// For when its stdin is closed. Gives its status if it ended by itself, and the end of its stderr.
    pub async fn end(mut self) -> (Option<ExitStatus>, String) {
        let status = timeout(GRACE, self.exited()).await.ok().flatten();
        // Each of these fails only when there is nothing left to end, or to wait for.
        #[cfg(unix)]
        {
            self.watchdog.step().await;
            let _ = timeout(GRACE, self.exited()).await;
            self.watchdog.step().await;
            let _ = self.watchdog.0.wait().await;
        }
        let _ = self.child.start_kill();
        let _ = timeout(GRACE, self.exited()).await;
        let _ = timeout(GRACE, &mut self.draining).await;
        let stderr = String::from_utf8_lossy(self.stderr.lock().make_contiguous()).into_owned();
        let surplus = stderr.chars().count().saturating_sub(STDERR_CHARACTERS);
        (status, stderr.chars().skip(surplus).collect())
    }
}

fn command(name: &str, program: &Program, home: &Home) -> Result<Command> {
    let inherited = INHERITED.split(' ').filter_map(|name| Some((name.to_owned(), std::env::var_os(name)?)));
    let mut variables: Vec<(String, OsString)> = inherited.collect();
    for (name, value) in &program.env {
        variables.push((name.clone(), expand(value)?.into()));
    }
    let folder = match &program.cwd {
        Some(cwd) => home.path().join(expand(cwd)?),
        // Not the home itself, which a server that is given `.` would lay open.
        None => home.folder(&format!("servers/{name}"))?,
    };
    ensure!(folder.is_dir(), "its `cwd`, {}, is not a folder. Correct it in mcp.json", folder.display());
    let path = variables.iter().rfind(|(name, _)| name.eq_ignore_ascii_case("PATH")).map(|(_, path)| path);
    // This also finds npx.cmd on Windows.
    let found = which::which_in(expand(&program.command)?, path, &folder).ok().with_context(|| {
        // What follows a space is most often arguments, which may hold a credential.
        let shown = program.command.split_once(' ').map(|(first, _)| format!("{first} …"));
        format!(
            "the program {} was not found. Give its full path as `command`, and its arguments as `args`",
            quoted(shown.as_ref().unwrap_or(&program.command))
        )
    })?;
    let mut command = Command::new(found);
    command.args(program.args.iter().map(|argument| expand(argument)).collect::<Result<Vec<_>>>()?);
    command.current_dir(folder).env_clear().envs(variables).env(GATEWAY_HOME, home.path());
    Ok(command)
}

/// A pipe that nobody reads would block the server.
async fn drain(name: String, pipe: ChildStderr, kept: Arc<Mutex<VecDeque<u8>>>) {
    let (mut pipe, mut line, mut logged) = (BufReader::new(pipe), Vec::new(), 0);
    while (&mut pipe).take(LONGEST_LOG_LINE).read_until(b'\n', &mut line).await.is_ok_and(|read| read > 0) {
        if logged < MOST_LOGGED_BYTES {
            logged += line.len();
            tracing::info!("server {name}: {}", quoted(String::from_utf8_lossy(&line).trim_end()));
        }
        let mut kept = kept.lock();
        kept.extend(line.drain(..));
        let surplus = kept.len().saturating_sub(STDERR_BYTES);
        kept.drain(..surplus);
    }
}

/// A shell that leads the server's process group, and ends the group when its stdin closes. The kernel closes
/// that even for a host that was killed.
#[cfg(unix)]
struct Watchdog(tokio::process::Child);

#[cfg(unix)]
impl Watchdog {
    const SCRIPT: &str = "trap '' TERM; read -r line; kill -TERM 0; read -r line || sleep 1; kill -KILL 0";

    fn over(server: &mut Command) -> Result<Self> {
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", Self::SCRIPT]).env_clear().process_group(0);
        let shell = shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        server.process_group(shell.id().context("it ended at once")?.cast_signed());
        Ok(Self(shell))
    }

    /// The first step asks the group to end, and the second kills it.
    async fn step(&mut self) {
        if let Some(stdin) = &mut self.0.stdin {
            // A watchdog that has gone has taken the group with it.
            let _ = tokio::io::AsyncWriteExt::write_all(stdin, b"\n").await;
        }
    }
}
