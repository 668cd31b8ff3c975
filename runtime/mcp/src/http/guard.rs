//! What is checked before a request reaches MCP, and how one is refused.

use std::time::Duration;

use axum::body::{Body, Bytes, HttpBody};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use rmcp::ErrorData;
use rmcp::model::{RequestId, ServerJsonRpcMessage};
use tapgate_runtime::text::quoted;
use tapgate_runtime::{Error, Runtime};

use crate::frames::{self, LONGEST_FRAME};

use super::HttpSettings;

const LOOPBACK_NAMES: [&str; 3] = ["127.0.0.1", "localhost", "[::1]"];

/// Spares a page a second request for each call. The origin is checked on every request all the same.
const PREFLIGHT_SECONDS: &str = "600";

/// A connection keeps its place meanwhile, and loopback carries the longest body in milliseconds.
const BODY_TIME: Duration = Duration::from_secs(10);

/// Sent as a JSON-RPC error, whose message clients show.
pub(super) struct Refusal {
    status: StatusCode,
    cause: frames::Refusal,
}

impl Refusal {
    pub fn new(status: StatusCode, message: String) -> Self {
        Self { status, cause: Box::new((ErrorData::invalid_request(message, None), None)) }
    }

    pub fn malformed(cause: frames::Refusal) -> Self {
        Self { status: StatusCode::BAD_REQUEST, cause }
    }

    pub fn unknown_token() -> Self {
        let message = "The token is missing, wrong or withdrawn. Send `Authorization: Bearer TOKEN`, with one from \
                       `tapgate token create NAME`.";
        Self::new(StatusCode::UNAUTHORIZED, message.into())
    }

    pub fn answering(mut self, id: Option<RequestId>) -> Self {
        self.cause.1 = id;
        self
    }
}

/// Keeps out web pages, and names that were pointed at this machine. Gives the origin of a page that is allowed.
pub(super) fn check_source(runtime: &Runtime, headers: &HeaderMap) -> Result<Option<HeaderValue>, Refusal> {
    let forbidden = |message| Err(Refusal::new(StatusCode::FORBIDDEN, message));
    let hosts = headers.get_all(header::HOST);
    if hosts.iter().count() != 1 || !hosts.iter().all(is_loopback) {
        return forbidden("`Host` is not a loopback name. Connect to 127.0.0.1 or localhost.".into());
    }
    let origins = headers.get_all(header::ORIGIN);
    for origin in &origins {
        // The cause may quote the file, and nobody has shown a token yet.
        let Ok(settings) = HttpSettings::of(runtime) else {
            return forbidden(
                "No origin may connect while config.toml is broken. Run `tapgate doctor`.".into(),
            );
        };
        if !settings.origins.iter().any(|allowed| origin == allowed) {
            return forbidden(format!(
                "The origin {} may not connect. The owner can add it to `origins` under [http] in config.toml.",
                quoted(&String::from_utf8_lossy(origin.as_bytes()))
            ));
        }
    }
    Ok(origins.iter().next().cloned())
}

/// The token of an `Authorization: Bearer` header.
pub fn bearer_token(headers: &HeaderMap) -> Option<&str> {
    headers
        .get(header::AUTHORIZATION)
        .and_then(|value| value.to_str().ok()?.split_once(' '))
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
        .map(|(_, token)| token.trim())
}

/// A body that says that it is too long is refused unread.
pub(super) async fn read(body: Body) -> Result<Bytes, Refusal> {
    let too_long = || Refusal { status: StatusCode::PAYLOAD_TOO_LARGE, cause: frames::too_long() };
    if body.size_hint().lower() > LONGEST_FRAME as u64 {
        return Err(too_long());
    }
    let late = |_| {
        let message = format!("The request's body did not arrive within {BODY_TIME:?}. Send it again.");
        Refusal::new(StatusCode::REQUEST_TIMEOUT, message)
    };
    let bytes =
        tokio::time::timeout(BODY_TIME, axum::body::to_bytes(body, LONGEST_FRAME)).await.map_err(late)?;
    // The only other failure is a broken connection, on which nobody reads the answer.
    let bytes = bytes.map_err(|_| too_long())?;
    Ok(bytes.slice_ref(frames::without_mark(&bytes)))
}

/// Tells the browser of an allowed page that it may send what it asks to.
pub(super) fn preflight(asked: &HeaderMap) -> Response {
    let granted = [
        ("access-control-allow-methods", "GET, POST, DELETE"),
        ("access-control-allow-private-network", "true"),
        ("access-control-max-age", PREFLIGHT_SECONDS),
    ];
    let names = asked.get(header::ACCESS_CONTROL_REQUEST_HEADERS).cloned();
    let names = names.map(|names| [(header::ACCESS_CONTROL_ALLOW_HEADERS, names)]);
    (StatusCode::NO_CONTENT, granted, names, ()).into_response()
}

/// Lets an allowed page read the response.
pub(super) fn share_with(origin: HeaderValue, headers: &mut HeaderMap) {
    let exposed = HeaderValue::from_static("mcp-session-id, retry-after, www-authenticate");
    headers.insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, origin);
    headers.insert(header::ACCESS_CONTROL_EXPOSE_HEADERS, exposed);
    headers.append(header::VARY, HeaderValue::from_static("origin"));
}

fn is_loopback(host: &HeaderValue) -> bool {
    Authority::try_from(host.as_bytes()).is_ok_and(|authority| {
        !authority.as_str().contains('@')
            && LOOPBACK_NAMES.iter().any(|name| authority.host().eq_ignore_ascii_case(name))
    })
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        let cause = Box::new((ErrorData::internal_error(error.to_string(), None), None));
        Self { status: StatusCode::INTERNAL_SERVER_ERROR, cause }
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let (error, id) = *self.cause;
        let advice = match self.status {
            StatusCode::UNAUTHORIZED => Some([(header::WWW_AUTHENTICATE, "Bearer realm=\"tapgate\"")]),
            StatusCode::TOO_MANY_REQUESTS => Some([(header::RETRY_AFTER, "1")]),
            _ => None,
        };
        let body = serde_json::json!(ServerJsonRpcMessage::error(error, id)).to_string();
        (self.status, advice, [(header::CONTENT_TYPE, "application/json")], body).into_response()
    }
}
