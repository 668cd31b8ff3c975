//! Reaching the host from a command, and starting it when none runs.

use std::fs::{File, OpenOptions};
use std::io::{BufRead, BufReader, Read, Write};
use std::process::Stdio;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock, mpsc};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use interprocess::local_socket::Stream;
use interprocess::local_socket::traits::StreamCommon;
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use tapgate_mcp::shim;
use tapgate_owner::operations::AnyOperation;
use tapgate_owner::{Operation, RunTest};
use tapgate_runtime::{AdbAccess, Choices, Home, Reply, SessionOptions};

use super::protocol::{
    Build, Envelope, Greeting, OPERATIONS, OTHER_VERSION, PROTOCOL, Request, TestLine, line,
};
use super::serve::READY;
use super::{Host, log, socket, waiting};
use crate::output::printable;
use crate::platform::spawn_apart;

/// How long a host that is starting or stopping may hold the home without answering.
const HANDOVER: Duration = Duration::from_secs(10);
const RETRY: Duration = Duration::from_millis(2);

/// A host greets within a millisecond, unless it is stopped. After the first of these the user is told, and after the
/// second too the command gives up.
const GREETING: [Duration; 2] = [Duration::from_secs(2), Duration::from_secs(5)];

/// The first client's choices must not become the host's, nor those of an adb server that it starts.
const SESSION_VARIABLES: [&str; 6] = [
    "ADB_SERVER_SOCKET",
    "ANDROID_ADB_SERVER_ADDRESS",
    "ANDROID_ADB_SERVER_PORT",
    "ADB_HOST",
    "ADB_PORT",
    "ANDROID_SERIAL",
];

/// With its process id, where the system tells.
#[derive(Debug, thiserror::Error)]
#[error(
    "The tapgate host does not answer; it may be suspended, as by Ctrl-Z. Let it go on, or end it{}.",
    .0.as_ref().map(|id| format!(": it is process {id}")).unwrap_or_default()
)]
struct Silent(Option<String>);

struct Connection {
    read: BufReader<Socket>,
    write: Socket,
    greeting: Greeting,
}

/// One thread reads it while another writes.
#[derive(Clone)]
struct Socket(Arc<Stream>);

impl Read for Socket {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        (&*self.0).read(buffer)
    }
}

impl Write for Socket {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        (&*self.0).write(bytes)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

impl Host {
    pub fn ask<O: Operation + Into<AnyOperation>>(&self, operation: O) -> Result<O::Output> {
        // A mistake in ADB_PORT is for the requests that need adb to report: it must not keep writes on.
        let adb = self.adb().map_err(|error| error.to_string());
        let envelope = Envelope { adb, request: Request::Owner(operation.into()) };
        let mut connection = match self.connect() {
            Err(silent) if silent.is::<Silent>() && waiting::is_restriction(&envelope.request) => {
                waiting::leave(&self.home, &envelope)
                    .with_context(|| format!("{silent} Nothing was changed"))?;
                bail!(
                    "{silent} This restriction waits in the home, and holds before any host does anything more."
                );
            }
            connection => connection?,
        };
        ensure!(connection.greeting.operations == OPERATIONS, OTHER_VERSION);
        let answer = connection.ask(envelope);
        if let Ok(Some(warning)) = receive::<Option<String>>(&mut connection.read) {
            // A command of several requests repeats no warning, but its last may have news.
            static WARNED: Mutex<String> = Mutex::new(String::new());
            if std::mem::replace(&mut *WARNED.lock(), warning.clone()) != warning {
                eprintln!("{}", printable(&warning));
            }
        }
        answer
    }

    /// For a name in a restriction, which must not be lost for want of a host. A silent one looks it up when it goes on.
    pub fn look_up<O: Operation + Into<AnyOperation>>(
        &self,
        operation: O,
        as_written: O::Output,
    ) -> Result<O::Output> {
        match self.ask(operation) {
            Err(silent) if silent.is::<Silent>() => Ok(as_written),
            found => found,
        }
    }

    /// `follow` is given each note and its attachment.
    pub fn run_test(
        &self,
        test: RunTest,
        mut follow: impl FnMut(String, Vec<u8>) -> Result<()>,
    ) -> Result<Reply> {
        let mut connection = self.connect()?;
        let mut line = connection.ask(Envelope { adb: Ok(self.adb()?), request: Request::Test(test) })?;
        loop {
            match line {
                TestLine::Note(entry, attachment) => follow(entry, BASE64_STANDARD.decode(attachment)?)?,
                TestLine::Done(reply) => return Ok(reply.to_reply()?),
            }
            line = connection.answer(Ok(()))?;
        }
    }

    pub fn console_link(&self) -> Result<String> {
        self.connect()?.ask(Envelope { adb: Ok(self.adb()?), request: Request::Console })
    }

    pub fn open_mcp(&self, options: SessionOptions, resumed: Option<Choices>) -> Result<shim::Connection> {
        // It may have been deleted or moved since the shim started.
        if !self.home.path().exists() {
            let host = Self { program: self.program.clone(), ..Self::from_environment(self.virtual_phone)? };
            return host.open_mcp(options, resumed);
        }
        let mut connection = self.connect()?;
        connection
            .ask::<()>(Envelope { adb: Ok(options.adb.clone()), request: Request::Mcp(options, resumed) })?;
        Ok((Box::new(connection.read), Box::new(connection.write)))
    }

    /// Whether there was one to stop.
    pub fn stop(&self) -> Result<bool> {
        self.running()?
            .map(|connection| self.stop_over(connection))
            .transpose()
            .map(|stopped| stopped.is_some())
    }

    /// Stops a host that a command started, to make room. Gives the lock under which hosts are started.
    pub(super) fn make_room(&self) -> Result<File> {
        let starting = self.start_lock()?;
        if let Some(connection) = self.running()?.filter(|connection| connection.greeting.on_demand) {
            self.stop_over(connection)?;
        }
        Ok(starting)
    }

    fn connect(&self) -> Result<Connection> {
        let is_outdated = |connection: &Connection| {
            connection.greeting.on_demand && connection.greeting.build < Build::of(&self.program)
        };
        let connection = match self.running()?.filter(|connection| !is_outdated(connection)) {
            Some(connection) => connection,
            None => {
                let _starting = self.start_lock()?;
                let deadline = Instant::now() + HANDOVER;
                loop {
                    match self.running()? {
                        Some(connection) if is_outdated(&connection) && Instant::now() < deadline => {
                            self.stop_over(connection)?
                        }
                        Some(connection) => break connection,
                        None if Instant::now() > deadline => bail!(
                            "A program has {} open and does not answer. End it, or set TAPGATE_HOME to another folder.",
                            self.home.path().display()
                        ),
                        None if self.home.is_in_use()? => std::thread::sleep(RETRY),
                        None => self.start()?,
                    }
                }
            }
        };
        ensure!(connection.greeting.protocol == PROTOCOL, OTHER_VERSION);
        Ok(connection)
    }

    fn running(&self) -> Result<Option<Connection>> {
        let (process, (greeted, greeting)) = (Arc::new(OnceLock::new()), mpsc::channel());
        let (home, peer) = (self.home.clone(), Arc::clone(&process));
        // In a thread, since a pipe on Windows has no time-outs.
        std::thread::spawn(move || greeted.send(Connection::open(&home, &peer)).is_ok());
        let [usual, longest] = GREETING;
        let greeted = greeting.recv_timeout(usual).or_else(|late| {
            // A command of several requests waits in full only once.
            static HAS_WAITED: AtomicBool = AtomicBool::new(false);
            if HAS_WAITED.swap(true, Ordering::Relaxed) {
                return Err(late);
            }
            eprintln!("Waiting for the tapgate host, which does not answer.");
            greeting.recv_timeout(longest).inspect(|_| HAS_WAITED.store(false, Ordering::Relaxed))
        });
        greeted.map_err(|_| Silent(process.get().cloned()))?
    }

    fn start_lock(&self) -> Result<File> {
        let path = self.home.path().join("start.lock");
        let lock = File::create(&path).and_then(|file| file.lock().map(|()| file));
        lock.with_context(|| format!("Cannot lock {}", path.display()))
    }

    /// Returns once the host listens.
    fn start(&self) -> Result<()> {
        let log_path = log::path(&self.home);
        let log = OpenOptions::new().create(true).append(true).open(&log_path);
        let mut command = self.command(&["serve", "--on-demand"]);
        command.current_dir(self.home.path()).stdin(Stdio::null()).stdout(Stdio::piped());
        command.stderr(log.with_context(|| format!("Cannot write {}", log_path.display()))?);
        command.envs(crate::environment::left_out(&self.outer_home));
        for variable in SESSION_VARIABLES {
            command.env_remove(variable);
        }
        let mut child = spawn_apart(&mut command).context("Cannot start the tapgate host")?;
        let mut said = String::new();
        BufReader::new(child.stdout.take().context("The host has no stdout")?).read_line(&mut said)?;
        std::thread::spawn(move || child.wait());
        match said.trim() {
            READY => Ok(()),
            "" => bail!("The tapgate host stopped as it started. {} says why.", log_path.display()),
            failure => bail!("{failure}"),
        }
    }

    /// Returns once the home is free.
    fn stop_over(&self, mut connection: Connection) -> Result<()> {
        connection
            .write
            .write_all(&line(&Envelope { adb: Ok(AdbAccess::default()), request: Request::Stop })?)?;
        // The host holds this connection until it has closed the home; a reset means the same.
        let _ = connection.read.read_to_end(&mut Vec::new());
        Ok(())
    }
}

impl Connection {
    /// Sets `process` to the host's id as soon as that is known.
    fn open(home: &Home, process: &OnceLock<String>) -> Result<Option<Self>> {
        let Some(stream) = socket::connect(home).context("Cannot name the host's socket")? else {
            return Ok(None);
        };
        if let Some(id) = stream.peer_creds().ok().and_then(|peer| peer.pid()) {
            process.get_or_init(|| id.to_string());
        }
        let write = Socket(Arc::new(stream));
        let mut read = BufReader::with_capacity(64 << 10, write.clone());
        // A host on its way out hangs up without a word.
        Ok(receive(&mut read).ok().map(|greeting| Self { read, write, greeting }))
    }

    fn ask<T: DeserializeOwned>(&mut self, envelope: Envelope) -> Result<T> {
        let sent = self.write.write_all(&line(&envelope)?).map_err(Into::into);
        self.answer(sent)
    }

    fn answer<T: DeserializeOwned>(&mut self, sent: Result<()>) -> Result<T> {
        let answer: Result<Result<T, String>> = sent.and_then(|()| receive(&mut self.read));
        answer
            .context("The host stopped before it answered. Look at `tapgate activity`, and try again")?
            .map_err(|message| anyhow!(message))
    }
}

fn receive<T: DeserializeOwned>(read: &mut impl BufRead) -> Result<T> {
    let mut line = Vec::new();
    read.read_until(b'\n', &mut line)?;
    Ok(serde_json::from_slice(&line)?)
}
