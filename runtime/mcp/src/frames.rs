//! JSON-RPC, one message a line. rmcp's own transport drops a bad line without a word; this one answers it.

use std::hash::{BuildHasher, RandomState};
use std::io;
use std::sync::Arc;

use futures::StreamExt;
use rmcp::model::{
    CallToolRequest, ClientJsonRpcMessage, ClientRequest, JsonRpcError, JsonRpcMessage, JsonRpcResponse,
    RequestId, ServerJsonRpcMessage,
};
use rmcp::transport::Transport;
use rmcp::{ErrorData, RoleServer};
use serde::Deserialize;
use serde_json::{Value, json};
use tapgate_runtime::{Choices, Session};
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt};
use tokio::sync::{Mutex, watch};
use tokio_util::bytes::{Bytes, BytesMut};
use tokio_util::codec::{AnyDelimiterCodec, AnyDelimiterCodecError, Decoder, FramedRead};
use tokio_util::sync::CancellationToken;

/// Far more than any tool takes.
pub(crate) const LONGEST_FRAME: usize = 4 << 20;

/// While a client has left this much unread, its next message waits, so that it cannot make the host grow.
const MOST_UNSENT_BYTES: usize = 4 << 20;

/// What it costs to keep a message waiting, besides its text.
const MESSAGE_OVERHEAD: usize = 512;

/// A notification for the shim alone, which hands its `params` to the next host.
pub(crate) const CHOICES: &str = "tapgate/choices";

pub(crate) struct Frames<R, W> {
    lines: FramedRead<R, Lines>,
    write: Arc<Mutex<W>>,
    unsent_bytes: watch::Sender<usize>,
    closed: CancellationToken,
    /// For a shim: its session, and the choices that it was last told.
    shim: Option<(Session, Choices)>,
    /// Added to the ids of our requests. rmcp counts from 0 on each connection, so a yes to an earlier host's
    /// prompt would pass for the answer to this one's.
    first_id: i64,
}

/// The error to send back, and the request that it answers, if that can be told.
pub(crate) type Refusal = Box<(ErrorData, Option<RequestId>)>;

impl<R: AsyncRead + Unpin, W> Frames<R, W> {
    /// `closed` is cancelled when the client's side ends.
    pub fn new(read: R, write: W, closed: CancellationToken) -> Self {
        let codec = AnyDelimiterCodec::new_with_max_length(vec![b'\n'], Vec::new(), LONGEST_FRAME);
        Self {
            lines: FramedRead::new(read, Lines(codec)),
            write: Arc::new(Mutex::new(write)),
            unsent_bytes: watch::Sender::new(0),
            closed,
            shim: None,
            // Within the 32 bits that some clients keep.
            first_id: (RandomState::new().hash_one(()) >> 34).cast_signed(),
        }
    }

    pub fn for_shim(self, session: Session, told: Choices) -> Self {
        Self { shim: Some((session, told)), ..self }
    }

    /// A client that has gone is still noticed: the writes to it fail, which makes room.
    async fn next_line(&mut self) -> Option<io::Result<Option<Bytes>>> {
        self.unsent_bytes.subscribe().wait_for(|bytes| *bytes < MOST_UNSENT_BYTES).await.ok()?;
        self.lines.next().await
    }

    /// Goes before the next message, so the shim has a choice by the time that its client hears of it.
    fn news_for_shim(&mut self) -> Vec<u8> {
        let Some((session, told)) = &mut self.shim else { return Vec::new() };
        let choices = session.choices();
        if choices == *told {
            return Vec::new();
        }
        *told = choices;
        format!("{}\n", json!({"method": CHOICES, "params": told})).into_bytes()
    }
}

impl<R: AsyncRead + Send + Unpin, W: AsyncWrite + Send + Unpin + 'static> Transport<RoleServer>
    for Frames<R, W>
{
    type Error = io::Error;

    fn send(
        &mut self,
        mut message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        if let JsonRpcMessage::Request(request) = &mut message {
            shift(&mut request.id, self.first_id);
        }
        let (write, mut line) = (Arc::clone(&self.write), self.news_for_shim());
        let written = serde_json::to_writer(&mut line, &message);
        line.push(b'\n');
        let unsent = Unsent::count(&self.unsent_bytes, line.len() + MESSAGE_OVERHEAD);
        async move {
            let _unsent = unsent;
            written?;
            let mut write = write.lock().await;
            write.write_all(&line).await?;
            write.flush().await
        }
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        while let Some(Ok(line)) = self.next_line().await {
            match line.map_or_else(|| Err(too_long()), |line| parse(&line)) {
                Ok(Some(mut message)) => {
                    if let JsonRpcMessage::Response(JsonRpcResponse { id, .. })
                    | JsonRpcMessage::Error(JsonRpcError { id: Some(id), .. }) = &mut message
                    {
                        shift(id, -self.first_id);
                    }
                    return Some(message);
                }
                Ok(None) => {}
                // In a task, because rmcp may drop this future at any await.
                Err(refusal) => {
                    drop(tokio::spawn(self.send(ServerJsonRpcMessage::error(refusal.0, refusal.1))))
                }
            }
        }
        self.closed.cancel();
        None
    }

    async fn close(&mut self) -> io::Result<()> {
        self.write.lock().await.shutdown().await
    }
}

/// Counts a message until it has been written, or given up.
struct Unsent(watch::Sender<usize>, usize);

impl Unsent {
    fn count(total: &watch::Sender<usize>, bytes: usize) -> Self {
        total.send_modify(|total| *total += bytes);
        Self(total.clone(), bytes)
    }
}

impl Drop for Unsent {
    fn drop(&mut self) {
        self.0.send_modify(|total| *total -= self.1);
    }
}

/// Gives `None` for a line past the limit, and goes on with the next.
struct Lines(AnyDelimiterCodec);

impl Decoder for Lines {
    type Item = Option<Bytes>;
    type Error = io::Error;

    fn decode(&mut self, buffer: &mut BytesMut) -> io::Result<Option<Self::Item>> {
        match self.0.decode(buffer) {
            Ok(line) => Ok(line.map(Some)),
            Err(AnyDelimiterCodecError::MaxChunkLengthExceeded) => Ok(Some(None)),
            Err(AnyDelimiterCodecError::Io(error)) => Err(error),
        }
    }
}

fn shift(id: &mut RequestId, by: i64) {
    if let RequestId::Number(number) = id {
        *number = number.wrapping_add(by);
    }
}

pub(crate) fn without_mark(line: &[u8]) -> &[u8] {
    line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line)
}

pub(crate) fn too_long() -> Refusal {
    let message = format!("The message is over {} MiB. Send less at a time.", LONGEST_FRAME >> 20);
    Box::new((ErrorData::invalid_request(message, None), None))
}

/// `None` for a blank line.
pub(crate) fn parse(line: &[u8]) -> Result<Option<ClientJsonRpcMessage>, Refusal> {
    let line = without_mark(line).trim_ascii();
    if line.is_empty() {
        return Ok(None);
    }
    let mut frame: Value = serde_json::from_slice(line).map_err(|error| {
        let message = format!(
            "The message is not JSON: {error}. Send one JSON-RPC object on each line, or in each POST."
        );
        (ErrorData::parse_error(message, None), None)
    })?;
    let id = RequestId::deserialize(&frame["id"]).ok();
    let invalid =
        |message: &str| Box::new((ErrorData::invalid_request(message.to_owned(), None), id.clone()));
    let is_response = frame.get("result").is_some() || frame.get("error").is_some();
    match () {
        () if !frame.is_object() => {
            return Err(invalid("The message must be one JSON object. MCP has no batches."));
        }
        () if frame["jsonrpc"] != "2.0" => return Err(invalid("`jsonrpc` must be \"2.0\". Add it.")),
        () if !is_response && !frame["method"].is_string() => {
            return Err(invalid("`method` must be a string, such as \"tools/list\"."));
        }
        () if !is_response && frame.get("id").is_some() && id.is_none() => {
            return Err(invalid("`id` must be a string or a whole number."));
        }
        () => {}
    }
    if let (Some(id), true) = (&id, frame["method"] == "tools/call") {
        if let Some(parameters) = frame["params"].as_object_mut() {
            parameters.retain(|_, value| !value.is_null());
        }
        let bad = |problem: &str| {
            let message =
                format!("{problem}. Send `params` as {{\"name\": \"screen\", \"arguments\": {{}}}}.");
            Box::new((ErrorData::invalid_params(message, None), Some(id.clone())))
        };
        if !frame["params"]["name"].is_string() {
            return Err(bad("`params.name` must be a tool's name"));
        }
        if frame["params"].get("arguments").is_some_and(|arguments| !arguments.is_object()) {
            return Err(bad("`params.arguments` must be an object"));
        }
        // Read as the one type that it is: rmcp's way tries each kind of request in turn.
        let request = CallToolRequest::deserialize(frame)
            .map_err(|error| bad(&format!("`params` is malformed: {error}")))?;
        return Ok(Some(ClientJsonRpcMessage::request(ClientRequest::CallToolRequest(request), id.clone())));
    }
    match ClientJsonRpcMessage::deserialize(&frame) {
        Ok(message) => Ok(Some(message)),
        // Only a request may be answered.
        Err(_) if is_response || id.is_none() => Ok(None),
        Err(_) => Err(invalid("`params` must be an object that suits `method`. See the MCP specification.")),
    }
}
