//! The host's life: open the home, listen, and leave when told to or when idle.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use interprocess::local_socket::tokio::Stream;
use interprocess::local_socket::tokio::prelude::*;
use parking_lot::Mutex;
use tapgate_console::Console;
use tapgate_mcp::Gateway;
use tapgate_owner::{Caller, Http, HttpFlags, Operation, Owner};
use tapgate_runtime::{AdbAccess, Compiler, Error, Options, Runtime, SessionOptions, Via};
use tapgate_virtual_phone::VirtualServer;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, WriteHalf};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use super::log::Log;
use super::protocol::{
    Build, Envelope, Greeting, OPERATIONS, OTHER_VERSION, PROTOCOL, Request, TestLine, line,
};
use super::socket::Socket;
use super::{Host, waiting};
use crate::output;

pub(super) const READY: &str = "ready";

/// Long enough that a person's successive commands share their refs and chosen phone.
const IDLE_LIMIT: Duration = Duration::from_secs(600);
const IDLE_CHECK: Duration = Duration::from_secs(2);

/// A test waits when its command is this far behind.
const NOTES_AHEAD: usize = 16;

/// Room for the largest pack, in base64.
const LONGEST_REQUEST: u64 = 2 * tapgate_runtime::LARGEST_PACK as u64;

/// The work is mostly waiting for phones, and each thread costs memory.
const MOST_THREADS: usize = 8;

#[derive(Clone, Copy, PartialEq)]
pub enum Lifetime {
    Foreground,
    OnDemand,
}

/// What every connection shares.
struct Shared {
    owner: Arc<Owner>,
    console: tokio::sync::OnceCell<Console>,
    virtual_server: Option<VirtualServer>,
    greeting: Vec<u8>,
    stopping: CancellationToken,
    /// Whoever asked for the stop learns of it by the connection's end.
    stoppers: Mutex<Vec<WriteHalf<Stream>>>,
    last_used: Mutex<Instant>,
    /// Held while the restrictions that waited are applied, so that no later change overtakes them.
    catching_up: tokio::sync::Mutex<()>,
}

pub fn serve(host: &Host, lifetime: Lifetime, http: HttpFlags) -> Result<()> {
    // Libraries log whole requests, typed passwords included, so only tapgate's own lines are kept.
    let own = Targets::new().with_target("tapgate", tracing::Level::INFO);
    let log = std::sync::Mutex::new(Log::new((lifetime == Lifetime::OnDemand).then_some(&host.home)));
    // Its complaint about a line that it cannot write, as on a full disk, would panic.
    let log = tracing_subscriber::fmt().with_writer(log).with_target(false).log_internal_errors(false);
    log.finish().with(own).init();
    return_large_buffers();
    let starting = (lifetime == Lifetime::Foreground).then(|| host.make_room()).transpose()?;
    let threads = std::thread::available_parallelism().map_or(2, usize::from).clamp(2, MOST_THREADS);
    let tokio = tokio::runtime::Builder::new_multi_thread().worker_threads(threads).enable_all().build()?;
    let opened = tokio.block_on(open(host, lifetime, http));
    drop(starting);
    match (&opened, lifetime) {
        (Ok(_), Lifetime::OnDemand) => output::print(READY)?,
        (Err(error), Lifetime::OnDemand) => output::print(&format!("{error:#}"))?,
        (Ok(_), Lifetime::Foreground) => {
            eprintln!("Serving {}. Stop with Ctrl-C.", host.home.path().display())
        }
        (Err(_), Lifetime::Foreground) => {}
    }
    let (shared, socket) = opened?;
    let closed = tokio.block_on(async {
        let connections = TaskTracker::new();
        tokio::select! {
            () = accept(&shared, socket, &connections) => {}
            () = keep_watch(&shared, lifetime, &connections) => {}
            () = shared.stopping.cancelled() => {}
            asked = asked_to_end() => asked?,
        }
        shared.stopping.cancel();
        connections.close();
        connections.wait().await;
        shared.owner.http.stop().await;
        shared.owner.gateway.close().await;
        shared.owner.runtime.close().await?;
        ensure!(
            shared.owner.runtime.has_home(),
            "The host has stopped, because {} was deleted or replaced.",
            host.home.database().display()
        );
        Ok(())
    });
    // Ends what is still running, a pack's compiler included.
    tokio.shutdown_timeout(Duration::from_secs(1));
    closed
}

/// Left to itself, glibc keeps a screenshot's raw frame of 10 MB for each thread that ever read one, and some kernels
/// give each of the sandbox's pooled tables a page of 2 MB.
fn return_large_buffers() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    #[expect(unsafe_code, reason = "it only sets numbers, before any other thread runs")]
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 1 << 20);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 2 << 20);
        libc::prctl(libc::PR_SET_THP_DISABLE, 1usize, 0usize, 0usize, 0usize);
    }
}

async fn open(host: &Host, lifetime: Lifetime, http: HttpFlags) -> Result<(Arc<Shared>, Socket)> {
    let is_new = host.home.is_new();
    let compiler = Compiler::Program { path: host.program.clone(), arguments: vec!["compile-pack".into()] };
    let runtime = Runtime::open(Options { home: host.home.clone(), compiler, approver: None }).await?;
    runtime.read_pictures_with(host.program.clone(), &host.outer_home);
    let gateway = Arc::new(Gateway::open(runtime.clone()));
    let virtual_server = host
        .virtual_phone
        .then(VirtualServer::start)
        .transpose()
        .context("Cannot start the virtual phone")?;
    if let Some(server) = &virtual_server {
        server.attach("virtual");
        if is_new {
            runtime.set_writes(true).await?;
        }
    }
    let adb = virtual_server.as_ref().map_or_else(|| host.adb(), |server| Ok(virtual_adb(server)));
    let http = Http::new(http, runtime.clone(), adb.map_err(|error| format!("{error:#}")));
    match (http.follow_config().await, lifetime) {
        (Ok(None), _) => {}
        (Ok(Some(url)), Lifetime::OnDemand) => tracing::info!("MCP over HTTP at {url}"),
        (Ok(Some(url)), Lifetime::Foreground) => {
            eprintln!("MCP over HTTP, with a token from `tapgate token create NAME`: {url}")
        }
        (Err(error), Lifetime::Foreground) => return Err(error.into()),
        // Whoever started this host wants stdio or a command, and `status` reports the problem.
        (Err(error), Lifetime::OnDemand) => tracing::error!("{error}"),
    }
    let socket = Socket::listen(&host.home)
        .with_context(|| format!("Cannot listen in {}", host.home.path().display()))?;
    let greeting = Greeting {
        protocol: PROTOCOL,
        operations: OPERATIONS,
        build: Build::of(&host.program),
        on_demand: lifetime == Lifetime::OnDemand,
    };
    let shared = Shared {
        owner: Arc::new(Owner::new(runtime, gateway, http)),
        console: tokio::sync::OnceCell::new(),
        virtual_server,
        greeting: line(&greeting)?,
        stopping: CancellationToken::new(),
        stoppers: Mutex::default(),
        last_used: Mutex::new(Instant::now()),
        catching_up: tokio::sync::Mutex::default(),
    };
    Ok((Arc::new(shared), socket))
}

fn virtual_adb(server: &VirtualServer) -> AdbAccess {
    AdbAccess { server: Some(server.address().to_string()), program: None }
}

async fn accept(shared: &Arc<Shared>, mut socket: Socket, connections: &TaskTracker) {
    let runtime = &shared.owner.runtime;
    loop {
        let accepted = tokio::select! {
            accepted = socket.listener.accept() => accepted,
            () = lost(&socket) => {
                // Or the owner could not reach a host whose clients go on.
                match runtime.has_home().then(|| Socket::listen(runtime.home())) {
                    Some(Ok(new)) => socket = new,
                    _ => return,
                }
                continue;
            }
        };
        match accepted {
            // Whoever connects then starts a host for the home that is there now.
            _ if !runtime.has_home() => return,
            Ok(stream) => {
                let shared = Arc::clone(shared);
                connections.spawn(async move {
                    if let Some(Err(error)) =
                        shared.stopping.run_until_cancelled(shared.converse(stream)).await
                    {
                        tracing::debug!("a connection ended early: {error:#}");
                    }
                    *shared.last_used.lock() = Instant::now();
                });
            }
            Err(error) => {
                tracing::error!("cannot accept a connection: {error}");
                tokio::time::sleep(IDLE_CHECK).await;
            }
        }
    }
}

async fn lost(socket: &Socket) {
    loop {
        tokio::time::sleep(IDLE_CHECK).await;
        if !socket.is_reachable() {
            return;
        }
    }
}

/// Switches HTTP as the config changes. Ends when the home has been deleted, or when nobody has needed a host on
/// demand for a while.
async fn keep_watch(shared: &Shared, lifetime: Lifetime, connections: &TaskTracker) {
    let runtime = &shared.owner.runtime;
    while runtime.has_home() {
        shared.catch_up().await;
        // An HTTP client cannot start a host, so one stays for as long as HTTP is wanted.
        let wants_http = !matches!(shared.owner.http.follow_config().await, Ok(None));
        let is_watched = shared.console.get().is_some_and(Console::is_in_use);
        let is_busy = runtime.running_jobs() > 0 || runtime.has_unsaved_restrictions();
        if wants_http || is_watched || is_busy || !connections.is_empty() {
            *shared.last_used.lock() = Instant::now();
        }
        let is_idle = shared.last_used.lock().elapsed() > IDLE_LIMIT;
        if lifetime == Lifetime::OnDemand && is_idle {
            return;
        }
        tokio::time::sleep(IDLE_CHECK).await;
    }
}

async fn asked_to_end() -> std::io::Result<()> {
    #[cfg(unix)]
    {
        let mut terminate = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate())?;
        tokio::select! {
            _ = terminate.recv() => Ok(()),
            interrupted = tokio::signal::ctrl_c() => interrupted,
        }
    }
    #[cfg(not(unix))]
    tokio::signal::ctrl_c().await
}

impl Shared {
    async fn catch_up(&self) {
        let _catching_up = self.catching_up.lock().await;
        if let Err(error) = waiting::apply(&self.owner, self.virtual_server.as_ref().map(virtual_adb)).await {
            tracing::error!("the restrictions that wait were not applied: {error:#}");
        }
    }

    async fn converse(&self, stream: Stream) -> Result<()> {
        let (read, mut write) = tokio::io::split(stream);
        let mut read = BufReader::new(read);
        write.write_all(&self.greeting).await?;
        let mut asked = Vec::new();
        (&mut read).take(LONGEST_REQUEST).read_until(b'\n', &mut asked).await?;
        let Ok(Envelope { mut adb, request }) = serde_json::from_slice(&asked) else {
            return Ok(write.write_all(&line(&Err::<(), _>(OTHER_VERSION))?).await?);
        };
        if let Some(server) = &self.virtual_server {
            adb = Ok(virtual_adb(server));
        }
        self.catch_up().await;
        let answer = match request {
            Request::Stop => {
                self.stoppers.lock().push(write);
                self.stopping.cancel();
                return Ok(());
            }
            Request::Mcp(options, resumed) => {
                let options = SessionOptions { adb: adb.unwrap_or_default(), ..options };
                let session = self.owner.runtime.open_session(options);
                write.write_all(&answer_line(session.as_ref().map(drop))?).await?;
                let session = session?;
                self.owner.clients.fetch_add(1, Ordering::Relaxed);
                tapgate_mcp::serve_shim(session, resumed, read, write).await;
                self.owner.clients.fetch_sub(1, Ordering::Relaxed);
                return Ok(());
            }
            Request::Console => {
                let flags = if self.virtual_server.is_some() { "--virtual" } else { "" };
                let console =
                    self.console.get_or_try_init(|| Console::start(Arc::clone(&self.owner), flags)).await;
                answer_line(console.and_then(|console| Ok(console.link(adb.map_err(Error::invalid)?))))
            }
            Request::Test(test) => {
                let (caller, (sender, mut notes)) =
                    (Caller { via: Via::Cli, adb }, tokio::sync::mpsc::channel(NOTES_AHEAD));
                let mut running = std::pin::pin!(test.run(&self.owner, &caller, sender));
                let mut done = None;
                loop {
                    let note = tokio::select! {
                        biased;
                        Some(note) = notes.recv(), if done.is_none() || !notes.is_empty() => note,
                        reply = &mut running, if done.is_none() => {
                            done = Some(reply);
                            continue;
                        }
                        _ = read.read_u8(), if done.is_none() => return Ok(()),
                        else => break answer_line(done.context("The test has no end")?.map(TestLine::Done)),
                    };
                    let note = TestLine::Note(note.entry, BASE64_STANDARD.encode(note.attachment));
                    write.write_all(&answer_line(Ok::<_, Error>(note))?).await?;
                }
            }
            Request::Owner(operation) => {
                let caller = Caller { via: Via::Cli, adb };
                let answer = tokio::select! {
                    answer = operation.run(&self.owner, &caller) => answer_line(answer)?,
                    // Ctrl-C on a command cancels what it asked for.
                    _ = read.read_u8() => return Ok(()),
                };
                line(&self.owner.runtime.unsaved()).map(|warning| [answer, warning].concat())
            }
        };
        Ok(write.write_all(&answer?).await?)
    }
}

fn answer_line(answer: Result<impl serde::Serialize, impl ToString>) -> serde_json::Result<Vec<u8>> {
    line(&answer.map_err(|error| error.to_string()))
}
