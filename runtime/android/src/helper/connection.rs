//! Requests in flight on one running helper. Callers write their own; one task reads and hands out replies.

use std::collections::HashMap;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use bytes::{Buf, Bytes, BytesMut};
use parking_lot::Mutex;
use tokio::io::AsyncRead;
use tokio::sync::oneshot;
use tokio_util::codec::{Decoder, LengthDelimitedCodec};
use tokio_util::sync::CancellationToken;

use super::request::{MAX_FRAME, Operation};
use crate::adb::{Output, StreamReader, StreamWriter};

#[derive(Default)]
pub(super) struct Connection {
    /// In the high bits of every version that it gives, so that none equals another helper's or the shell's.
    epoch: u64,
    writer: tokio::sync::Mutex<Option<StreamWriter>>,
    ledger: Mutex<Ledger>,
    has_given_tree: AtomicBool,
    ending: OnceLock<Ending>,
    ended: CancellationToken,
}

#[derive(Clone, Debug)]
pub(super) enum Ending {
    /// It was no longer wanted.
    Dismissed,
    Died(String),
    /// It still ran, but could not be relied on.
    Rejected(String),
}

pub(super) struct HelperReply {
    pub(super) status: u8,
    pub(super) body: Bytes,
}

#[derive(Default)]
struct Ledger {
    last_id: u32,
    waiting: HashMap<u32, (Operation, oneshot::Sender<HelperReply>)>,
    answered: HashMap<Operation, u64>,
    /// How many had been answered when a caller last gave up on one.
    given_up_at: HashMap<Operation, u64>,
}

/// A helper would have to see a thousand events a second for thirty years to count past these.
const COUNTER_BITS: u32 = 40;
const COUNTER_MASK: u64 = (1 << COUNTER_BITS) - 1;

impl Connection {
    pub(super) fn new(writer: StreamWriter) -> Self {
        static NEXT_EPOCH: AtomicU64 = AtomicU64::new(1);
        Self {
            epoch: NEXT_EPOCH.fetch_add(1, Ordering::Relaxed) << COUNTER_BITS,
            writer: Some(writer).into(),
            ..Self::default()
        }
    }

    pub(super) fn version(&self, counter: u64) -> u64 {
        self.epoch | counter & COUNTER_MASK
    }

    /// `None` for a version that this helper did not give.
    pub(super) fn counter(&self, version: u64) -> Option<u64> {
        (version & !COUNTER_MASK == self.epoch).then_some(version & COUNTER_MASK)
    }

    /// An id for a request, and where its answer will come. `None` once the connection has ended.
    pub(super) fn expect(&self, operation: Operation) -> Option<(u32, oneshot::Receiver<HelperReply>)> {
        let mut ledger = self.ledger.lock();
        if self.has_ended() {
            return None;
        }
        let (sender, receiver) = oneshot::channel();
        let id = ledger.last_id.wrapping_add(1);
        ledger.last_id = id;
        ledger.waiting.insert(id, (operation, sender));
        Some((id, receiver))
    }

    pub(super) async fn send(&self, frame: &[u8]) {
        let mut place = self.writer.lock().await;
        // A caller that leaves in mid-frame takes the writer with it, which hangs up on the helper.
        let Some(mut writer) = place.take() else {
            return self.end(Ending::Died("a request was cut short".to_owned()));
        };
        match writer.write(frame).await {
            Ok(()) => *place = Some(writer),
            Err(error) => self.end(Ending::Died(error.to_string())),
        }
    }

    /// How many requests of this kind the helper has answered.
    pub(super) fn answered(&self, operation: Operation) -> u64 {
        self.ledger.lock().answered.get(&operation).copied().unwrap_or(0)
    }

    /// Notes that a request was given up on, and that `answered` of its kind came before it.
    pub(super) fn give_up(&self, operation: Operation, answered: u64) {
        self.ledger.lock().given_up_at.insert(operation, answered);
    }

    /// Whether a request of this kind was given up on and is still unanswered, so that the next would queue.
    pub(super) fn is_stuck(&self, operation: Operation) -> bool {
        let answered = self.answered(operation);
        self.ledger.lock().given_up_at.get(&operation) == Some(&answered)
    }

    pub(super) fn has_given_tree(&self) -> bool {
        self.has_given_tree.load(Ordering::Relaxed)
    }

    pub(super) fn note_tree_given(&self) {
        self.has_given_tree.store(true, Ordering::Relaxed);
    }

    /// Fails every request in flight. The first ending is the one that counts.
    pub(super) fn end(&self, ending: Ending) {
        self.ending.get_or_init(|| ending);
        self.ledger.lock().waiting.clear();
        self.ended.cancel();
    }

    pub(super) fn has_ended(&self) -> bool {
        self.ending.get().is_some()
    }

    pub(super) async fn ending(&self) -> Ending {
        self.ended.cancelled().await;
        self.ending.get().cloned().unwrap_or(Ending::Dismissed)
    }

    /// Asks the helper to let go of whatever it holds, and to exit.
    pub(super) async fn close_stdin(&self) {
        if let Some(writer) = self.writer.lock().await.as_mut()
            && let Err(error) = writer.close_stdin().await
        {
            tracing::debug!(%error, "the helper had gone already");
        }
    }

    /// A caller that is still writing holds the writer, and drops it when its time is up.
    pub(super) fn hang_up(&self) {
        if let Ok(mut writer) = self.writer.try_lock() {
            *writer = None;
        }
    }

    /// Hands out replies until the stream ends, and says whether the helper was seen to exit.
    pub(super) async fn serve(
        &self,
        mut reader: StreamReader<impl AsyncRead + Unpin>,
        mut output: Output,
    ) -> bool {
        let mut codec = LengthDelimitedCodec::builder().max_frame_length(MAX_FRAME).new_codec();
        let mut unread = BytesMut::new();
        let ending = loop {
            unread.extend_from_slice(&output.stdout);
            output.stdout.clear();
            match codec.decode(&mut unread).map(|frame| frame.map(|frame| self.deliver(frame.freeze()))) {
                Ok(Some(true)) => continue,
                Ok(None) => {}
                Ok(Some(false)) | Err(_) => {
                    break Ending::Rejected("it wrote something other than a reply".to_owned());
                }
            }
            if let Some(status) = output.status {
                break Ending::Died(format!("exit status {status}"));
            }
            if reader.read_packet(&mut output).await.is_err() {
                break Ending::Died("the link broke".to_owned());
            }
        };
        self.end(ending);
        output.status.is_some()
    }

    /// False if the frame answers no request.
    fn deliver(&self, mut frame: Bytes) -> bool {
        let (Ok(id), Ok(status)) = (frame.try_get_u32(), frame.try_get_u8()) else { return false };
        let mut ledger = self.ledger.lock();
        let Some((operation, caller)) = ledger.waiting.remove(&id) else { return self.has_ended() };
        *ledger.answered.entry(operation).or_default() += 1;
        drop(ledger);
        if caller.send(HelperReply { status, body: frame }).is_err() {
            tracing::trace!(?operation, "the caller left before its reply came");
        }
        true
    }
}
