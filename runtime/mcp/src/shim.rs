//! `tapgate stdio`: copies lines between a client and the host, and hides a restart of the host.
//!
//! Two blocking threads and no async runtime, so that it starts at once and adds only microseconds to a call.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Value, json};
use tapgate_runtime::{Choices, JOB_AFTER, Reply};

use crate::frames::{CHOICES, LONGEST_FRAME, without_mark};
use crate::server::HOST_STOPPED;

/// By now every call has answered, or become a job.
const LAST_ANSWERS: Duration = JOB_AFTER.saturating_add(Duration::from_secs(1));

/// How often it is checked, during that wait, that anyone is still reading.
const READER_CHECK: Duration = Duration::from_millis(20);

/// Marks the handshake that is repeated to a new host, whose answer the client must not see.
const REPLAYED_ID: &str = "tapgate-replayed";

/// Answers to frames that had no id are on their way if this ping's is not yet back.
const FAREWELL_ID: &str = "tapgate-farewell";

/// Has no answer while it lasts, and is repeated to a new host.
const LISTEN: &str = "subscriptions/listen";
const LISTENING: &str = "notifications/subscriptions/acknowledged";

const INTERNAL_ERROR: i32 = -32603;

/// The two directions of a stream on which the host serves MCP.
pub type Connection = (Box<dyn BufRead + Send>, Box<dyn Write + Send>);

/// Runs until stdin ends. `connect` is called again whenever a message finds the host gone, with what the
/// session had chosen.
pub fn run(mut connect: impl FnMut(Option<Choices>) -> anyhow::Result<Connection>) -> anyhow::Result<()> {
    let kept = Arc::<Mutex<Kept>>::default();
    let mut host = Host::over(connect(None)?, Arc::clone(&kept));
    let mut handshake: Vec<Vec<u8>> = Vec::new();
    let mut stdin = BufReader::new(io::stdin());
    while let Some(line) = read_line(&mut stdin)? {
        let head = Head::of(&line);
        let mut delivered = host.send(&head, &line);
        if !delivered && head.request_id().is_some() {
            let Kept { choices, mut listens } = kept.lock().clone();
            listens.retain(|id, _| Some(id) != head.request_id());
            match connect(Some(choices)) {
                Ok(connection) => {
                    host = Host::over(connection, Arc::clone(&kept));
                    delivered = handshake
                        .iter()
                        .chain(listens.values())
                        .all(|line| host.send(&Head::default(), line))
                        && host.send(&head, &line);
                }
                Err(error) => {
                    fail(&head, &format!("{error:#}"))?;
                    continue;
                }
            }
            if !delivered {
                fail(&head, "The tapgate host stopped as it started. host.log in its home says why.")?;
            }
        }
        match head.method.as_deref() {
            Some("initialize") => handshake = vec![with_id(&line, REPLAYED_ID)?],
            Some("notifications/initialized") if handshake.len() == 1 => handshake.push(line),
            _ => {}
        }
    }
    host.finish();
    Ok(())
}

/// As much of a message as the shim needs.
#[derive(Clone, Default, Deserialize)]
struct Head {
    id: Option<Value>,
    method: Option<String>,
    error: Option<IgnoredAny>,
}

impl Head {
    fn of(line: &[u8]) -> Self {
        serde_json::from_slice(without_mark(line)).unwrap_or_default()
    }

    fn request_id(&self) -> Option<&Value> {
        self.id.as_ref().filter(|id| self.method.is_some() && (id.is_string() || id.is_i64()))
    }
}

/// What outlasts a host.
#[derive(Clone, Default)]
struct Kept {
    choices: Choices,
    /// The open `subscriptions/listen` requests, by id.
    listens: HashMap<Value, Vec<u8>>,
}

/// The other requests that have no answer yet, or `None` once the host is gone.
type Unanswered = Option<HashMap<Value, Head>>;

struct Host {
    write: Box<dyn Write + Send>,
    unanswered: Arc<(Mutex<Unanswered>, Condvar)>,
    kept: Arc<Mutex<Kept>>,
}

impl Host {
    fn over((mut read, write): Connection, kept: Arc<Mutex<Kept>>) -> Self {
        let unanswered = Arc::new((Mutex::new(Some(HashMap::new())), Condvar::new()));
        let host = Self { write, unanswered: Arc::clone(&unanswered), kept: Arc::clone(&kept) };
        let mut acknowledged_before = kept.lock().listens.len();
        std::thread::spawn(move || {
            let (requests, answered) = &*unanswered;
            let mut line = Vec::new();
            // A line without its end was cut off by the host's death.
            while read.read_until(b'\n', &mut line).is_ok() && line.ends_with(b"\n") {
                let head = Head::of(&line);
                match (&head.id, head.method.as_deref()) {
                    (Some(id), _) if id == REPLAYED_ID || id == FAREWELL_ID => {}
                    // A host ends them as it stops.
                    (Some(id), None) if head.error.is_none() && kept.lock().listens.contains_key(id) => {}
                    (_, Some(CHOICES)) => kept.lock().choices = parameters(&line),
                    (_, Some(LISTENING)) if acknowledged_before > 0 => acknowledged_before -= 1,
                    _ => exit_if_gone(print(&line)),
                }
                if let (Some(requests), Some(id), None) = (&mut *requests.lock(), &head.id, &head.method) {
                    requests.remove(id);
                    head.error.inspect(|_| drop(kept.lock().listens.remove(id)));
                }
                answered.notify_all();
                line.clear();
            }
            let mut requests = requests.lock();
            for head in requests.take().into_iter().flat_map(HashMap::into_values) {
                exit_if_gone(fail(&head, HOST_STOPPED));
            }
            answered.notify_all();
        });
        host
    }

    /// False if the host is gone and the message is still the caller's to deal with.
    fn send(&mut self, head: &Head, line: &[u8]) -> bool {
        let cancelled = (head.method.as_deref() == Some("notifications/cancelled"))
            .then(|| parameters::<Value>(line)["requestId"].clone())
            .inspect(|id| drop(self.kept.lock().listens.remove(id)));
        let (requests, _) = &*self.unanswered;
        match (&mut *requests.lock(), head.request_id()) {
            (None, _) => return false,
            (Some(_), Some(id)) if head.method.as_deref() == Some(LISTEN) => {
                self.kept.lock().listens.insert(id.clone(), line.into());
            }
            (Some(requests), Some(id)) => drop(requests.insert(id.clone(), head.clone())),
            (Some(requests), None) => drop(cancelled.and_then(|id| requests.remove(&id))),
        }
        if self.write.write_all(line).is_ok() {
            return true;
        }
        // Unless the reading thread has failed the request already, it can go to the next host.
        let taken_back = |id| requests.lock().as_mut().and_then(|requests| requests.remove(id));
        head.request_id().is_some_and(|id| taken_back(id).is_none())
    }

    /// A script that closes stdin after its last request still wants the answers. A client that was killed does not,
    /// and its calls must end with it.
    fn finish(mut self) {
        let farewell = format!("{}\n", json!({"jsonrpc": "2.0", "id": FAREWELL_ID, "method": "ping"}));
        self.send(&Head::of(farewell.as_bytes()), farewell.as_bytes());
        let (requests, answered) = &*self.unanswered;
        let is_waiting = |requests: &mut Unanswered| requests.as_ref().is_some_and(|left| !left.is_empty());
        let deadline = Instant::now() + LAST_ANSWERS;
        while answered.wait_while_for(&mut requests.lock(), is_waiting, READER_CHECK).timed_out()
            && Instant::now() < deadline
            && has_reader(io::stdout())
        {}
    }
}

/// A line with its end. One past the limit is cut just past it, for the host to refuse.
fn read_line(stdin: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let mut line = Vec::new();
    stdin.by_ref().take(LONGEST_FRAME as u64 + 1).read_until(b'\n', &mut line)?;
    if line.is_empty() {
        return Ok(None);
    }
    if !line.ends_with(b"\n") {
        stdin.skip_until(b'\n')?;
        line.push(b'\n');
    }
    Ok(Some(line))
}

fn parameters<T: DeserializeOwned + Default>(line: &[u8]) -> T {
    let message: Value = serde_json::from_slice(without_mark(line)).unwrap_or_default();
    T::deserialize(&message["params"]).unwrap_or_default()
}

fn with_id(line: &[u8], id: &str) -> serde_json::Result<Vec<u8>> {
    let mut message: serde_json::Map<String, Value> =
        serde_json::from_slice(without_mark(line)).unwrap_or_default();
    message.insert("id".into(), id.into());
    serde_json::to_vec(&message).map(|line| [line, vec![b'\n']].concat())
}

fn fail(request: &Head, message: &str) -> io::Result<()> {
    let mut answer = json!({"jsonrpc": "2.0", "id": request.id});
    match request.method.as_deref() {
        _ if answer["id"] == FAREWELL_ID => return Ok(()),
        Some("tools/call") => answer["result"] = crate::reply_to_json(Reply::from_error(message)),
        _ => answer["error"] = json!({"code": INTERNAL_ERROR, "message": message}),
    }
    print(format!("{answer}\n").as_bytes())
}

fn print(line: &[u8]) -> io::Result<()> {
    io::stdout().lock().write_all(line)
}

#[cfg(unix)]
fn has_reader(output: impl std::os::fd::AsRawFd) -> bool {
    let mut polled = libc::pollfd { fd: output.as_raw_fd(), events: libc::POLLOUT, revents: 0 };
    #[expect(unsafe_code, reason = "the call touches only `polled`, and does not wait")]
    unsafe {
        libc::poll(&mut polled, 1, 0);
    }
    polled.revents & (libc::POLLERR | libc::POLLHUP) == 0
}

/// Only a write tells, and JSON allows a space before the next message.
#[cfg(not(unix))]
fn has_reader(mut output: impl Write) -> bool {
    output.write_all(b" ").and_then(|()| output.flush()).is_ok()
}

/// With nobody reading, there is nothing left to do, and the main thread cannot be woken from stdin.
fn exit_if_gone(printed: io::Result<()>) {
    if printed.is_err() {
        std::process::exit(0);
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::fd::AsFd;

    use super::*;

    #[test]
    fn a_reader_that_has_gone_is_noticed_without_a_write() {
        let (reader, writer) = io::pipe().unwrap();
        assert!(has_reader(writer.as_fd()));
        drop(reader);
        assert!(!has_reader(writer.as_fd()));
    }
}
