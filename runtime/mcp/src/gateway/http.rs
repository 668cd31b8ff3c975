//! Streamable HTTP on the blocking client that fetches packs, so that no second HTTP stack is linked.

use std::collections::{BTreeMap, HashMap};
use std::io::{self, Read};
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use futures::stream::BoxStream;
use futures::{StreamExt, TryStreamExt};
use rmcp::model::{ClientJsonRpcMessage, JsonRpcMessage, ServerJsonRpcMessage};
use rmcp::transport::streamable_http_client::{
    SseError, StreamableHttpClient, StreamableHttpClientTransport, StreamableHttpClientTransportConfig,
    StreamableHttpError, StreamableHttpPostResponse,
};
use serde_json::{Value, json};
use sse_stream::{Sse, SseStream};
use tapgate_distribution::{is_loopback, tls_config};
use tokio::sync::{mpsc, oneshot};
use ureq::http::response::Parts;
use ureq::http::{HeaderName, HeaderValue, Method, Request, Response, StatusCode};
use ureq::{Agent, Body};
use url::Url;

use super::connection::LARGEST_MESSAGE;
use super::variables::expand_all;

const SESSION: &str = "mcp-session-id";
/// A blocked read cannot be cancelled, so this bounds how long its thread stays. A quiet stream is opened again.
const SHORTEST_SILENCE: Duration = Duration::from_secs(300);

type Headers = HashMap<HeaderName, HeaderValue>;
type Outcome<T> = Result<T, StreamableHttpError<io::Error>>;
type Chunks = BoxStream<'static, io::Result<Bytes>>;

#[derive(Clone)]
pub struct Http {
    agent: Agent,
    url: Url,
}

pub fn transport(
    url: &str,
    headers: &BTreeMap<String, String>,
    total_timeout: Duration,
) -> anyhow::Result<StreamableHttpClientTransport<Http>> {
    let url = Url::parse(&expand_all(url)?)?;
    let header = |(name, value): (&String, &String)| anyhow::Ok((name.parse()?, expand_all(value)?.parse()?));
    let config = StreamableHttpClientTransportConfig::with_uri(url.as_str())
        .custom_headers(headers.iter().map(header).collect::<anyhow::Result<_>>()?);
    let mut agent = Agent::config_builder()
        .tls_config(tls_config())
        .user_agent(concat!("tapgate/", env!("CARGO_PKG_VERSION")))
        .http_status_as_error(false)
        .max_redirects(0)
        .timeout_resolve(Some(total_timeout))
        .timeout_connect(Some(total_timeout))
        .timeout_per_write(Some(total_timeout))
        .timeout_per_read(Some(total_timeout.max(SHORTEST_SILENCE)));
    if is_loopback(&url) {
        agent = agent.proxy(None);
    }
    Ok(StreamableHttpClientTransport::with_client(Http { agent: agent.build().new_agent(), url }, config))
}

impl StreamableHttpClient for Http {
    type Error = io::Error;

    async fn post_message(
        &self,
        _: Arc<str>,
        message: ClientJsonRpcMessage,
        session: Option<Arc<str>>,
        _: Option<String>,
        headers: Headers,
    ) -> Outcome<StreamableHttpPostResponse> {
        let (head, chunks) = self.send(Method::POST, session, headers, serde_json::to_vec(&message)?).await?;
        let header = |name: &str| head.headers.get(name).and_then(|value| value.to_str().ok());
        let session = header(SESSION).map(Into::into);
        let JsonRpcMessage::Request(request) = message else {
            return if head.status.is_success() {
                Ok(StreamableHttpPostResponse::Accepted)
            } else {
                Err(refusal(head.status))
            };
        };
        if head.status.is_success()
            && header("content-type").is_some_and(|kind| kind.starts_with("text/event-stream"))
        {
            return Ok(StreamableHttpPostResponse::Sse(
                SseStream::from_bytes_stream(chunks).boxed(),
                session,
            ));
        }
        let body = chunks.try_collect::<Vec<_>>().await?.concat();
        let answer: Option<ServerJsonRpcMessage> = match head.status {
            status if status.is_success() => serde_json::from_slice(&body).ok(),
            // How a server of one era turns down the other, often without the request's id.
            StatusCode::BAD_REQUEST => serde_json::from_slice::<Value>(&body).ok().and_then(|body| {
                serde_json::from_value(json!({"jsonrpc": "2.0", "id": request.id, "error": body["error"]}))
                    .ok()
            }),
            _ => None,
        };
        answer
            .map(|answer| StreamableHttpPostResponse::Json(answer, session))
            .ok_or_else(|| refusal(head.status))
    }

    async fn get_stream(
        &self,
        _: Arc<str>,
        session: Option<Arc<str>>,
        last_event: Option<String>,
        _: Option<String>,
        mut headers: Headers,
    ) -> Outcome<BoxStream<'static, Result<Sse, SseError>>> {
        headers.extend(
            last_event.and_then(|id| Some((HeaderName::from_static("last-event-id"), id.parse().ok()?))),
        );
        let (head, chunks) = self.send(Method::GET, session, headers, Vec::new()).await?;
        match head.status {
            StatusCode::OK => Ok(SseStream::from_bytes_stream(chunks).boxed()),
            StatusCode::METHOD_NOT_ALLOWED => Err(StreamableHttpError::ServerDoesNotSupportSse),
            status => Err(refusal(status)),
        }
    }

    async fn delete_session(
        &self,
        _: Arc<str>,
        session: Arc<str>,
        _: Option<String>,
        headers: Headers,
    ) -> Outcome<()> {
        self.send(Method::DELETE, Some(session), headers, Vec::new()).await.map(drop)
    }
}

impl Http {
    async fn send(
        &self,
        method: Method,
        session: Option<Arc<str>>,
        headers: Headers,
        body: Vec<u8>,
    ) -> Outcome<(Parts, Chunks)> {
        let mut request = Request::builder()
            .method(method)
            .uri(self.url.as_str())
            .header("accept", "application/json, text/event-stream")
            .header("content-type", "application/json");
        if let Some(session) = &session {
            request = request.header(SESSION, &**session);
        }
        let mut request = request.body(body).map_err(io::Error::other)?;
        request.headers_mut().extend(headers);
        let (head_sender, head) = oneshot::channel();
        let (chunk_sender, mut chunks) = mpsc::channel(1);
        let client = self.clone();
        // Not on tokio's blocking threads, which its shutdown waits for. Sending fails once nobody wants the answer.
        std::thread::Builder::new().spawn(move || match client.run(request) {
            Err(error) => drop(head_sender.send(Err(error))),
            Ok(response) => {
                let (head, body) = response.into_parts();
                if head_sender.send(Ok(head)).is_ok() {
                    pump(body, &chunk_sender);
                }
            }
        })?;
        let head = head.await.map_err(io::Error::other)?.map_err(|error| {
            let origin = self.url.origin().ascii_serialization();
            io::Error::other(format!(
                "{origin} cannot be reached ({error}). Check its `url`, and that it runs"
            ))
        })?;
        if head.status == StatusCode::NOT_FOUND && session.is_some() {
            return Err(StreamableHttpError::SessionExpired);
        }
        Ok((head, futures::stream::poll_fn(move |context| chunks.poll_recv(context)).boxed()))
    }

    /// Follows one redirect, such as from `/mcp` to `/mcp/`, but never takes the headers to another origin.
    fn run(&self, mut request: Request<Vec<u8>>) -> Result<Response<Body>, ureq::Error> {
        let response = self.agent.run(request.clone())?;
        let location =
            response.headers().get("location").and_then(|to| self.url.join(to.to_str().ok()?).ok());
        let near =
            location.filter(|to| response.status().is_redirection() && to.origin() == self.url.origin());
        let Some(to) = near.and_then(|to| to.as_str().parse().ok()) else { return Ok(response) };
        *request.uri_mut() = to;
        self.agent.run(request)
    }
}

fn pump(body: Body, chunks: &mpsc::Sender<io::Result<Bytes>>) {
    let (mut reader, mut buffer) =
        (body.into_with_config().limit(LARGEST_MESSAGE as u64).reader(), [0; 16 << 10]);
    loop {
        let chunk = reader.read(&mut buffer).map(|read| Bytes::copy_from_slice(&buffer[..read]));
        let is_last = !chunk.as_ref().is_ok_and(|chunk| !chunk.is_empty());
        if chunks.blocking_send(chunk).is_err() || is_last {
            return;
        }
    }
}

fn refusal(status: StatusCode) -> StreamableHttpError<io::Error> {
    let remedy = match status.as_u16() {
        401 | 403 => "Put its token in `headers`; tapgate cannot sign in with a browser",
        429 | 500.. => "Try again later",
        _ => {
            "Check that its `url` is a streamable HTTP endpoint; the older SSE transport needs a stdio bridge"
        }
    };
    io::Error::other(format!("it answered {status} with no MCP message. {remedy}")).into()
}
