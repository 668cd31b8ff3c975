//! From a request to its answer, past the checks.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::{Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use futures::{Stream, StreamExt};
use serde::de::DeserializeOwned;
use tapgate_owner::{Caller, Operation};
use tapgate_runtime::{Error, Via};

use crate::media::Media;
use crate::operations::PageOperation;
use crate::{Site, assets, screens};

/// The longest thing that the page sends is `mcp.json`, twice.
const LONGEST_BODY: usize = 1 << 20;

/// Phones and servers come and go with no event, so the page also looks this often. A page that hears nothing for a
/// few of these says that the host is not answering.
const PULSE: Duration = Duration::from_secs(2);

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; \
    media-src blob:; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
    require-trusted-types-for 'script'; trusted-types 'none'";

const HEADERS: [(&str, &str); 6] = [
    ("content-security-policy", POLICY),
    ("cache-control", "no-store"),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("referrer-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
];

/// Names the tab that trades a link. It is a header, since a stranger's body is never waited for.
const TAB: &str = "tapgate-tab";

/// What the commands that the page suggests have to end in.
const FLAGS: &str = "tapgate-flags";

/// Sent as plain text, which the page shows.
type Refusal = (StatusCode, String);

pub(crate) async fn answer(State(site): State<Arc<Site>>, request: Request) -> Response {
    (HEADERS, [(FLAGS, site.flags)], route(site, request).await).into_response()
}

async fn route(site: Arc<Site>, request: Request) -> Result<Response, Refusal> {
    let (request, body) = request.into_parts();
    let (path, headers) = (request.uri.path(), &request.headers);
    let missing = || (StatusCode::NOT_FOUND, "There is nothing here.".into());
    let is_reading = matches!(request.method, Method::GET | Method::HEAD);
    // All but the page's own files is a POST, with which a browser always sends `Origin`.
    let needs_origin = !is_reading || headers.contains_key(header::ORIGIN);
    if !site.access.is_own_host(headers) || (needs_origin && !site.access.is_own_page(headers)) {
        let message = "The console answers only its own page, at the address that `tapgate console` gives.";
        return Err((StatusCode::FORBIDDEN, message.into()));
    }
    if is_reading {
        let (kind, content) = assets::find(path).ok_or_else(missing)?;
        return Ok(([(header::CONTENT_TYPE, kind)], content).into_response());
    }
    let secret = tapgate_mcp::bearer_token(headers).unwrap_or_default();
    let unknown = |cause| {
        let command = format!("tapgate console {}", site.flags);
        (StatusCode::UNAUTHORIZED, format!("{cause} Run `{}` for a new link.", command.trim_end()))
    };
    if path == "/api/enter" {
        let tab = headers.get(TAB).and_then(|tab| tab.to_str().ok());
        let token = site.access.trade(secret, tab, Instant::now());
        return Ok(token.ok_or_else(|| unknown("This link has been used, or is too old."))?.into_response());
    }
    let adb = site.access.admit(secret).ok_or_else(|| unknown("This page has no access."))?;
    let failed = |error: Error| (StatusCode::UNPROCESSABLE_ENTITY, error.to_string());
    match path {
        "/api/events" => Ok(streamed(&site, events(&site))),
        "/api/screens" => {
            let devices = read(body).await?;
            Ok(streamed(&site, screens::follow(&site.owner.runtime, &adb, devices)))
        }
        "/api/media" => {
            let media: Media = read(body).await?;
            Ok(media.fetch(&site.owner.runtime).await.map_err(failed)?.into_response())
        }
        "/api/operate" => {
            let operation: PageOperation = read(body).await?;
            let caller = Caller { via: Via::Console, adb: Ok(adb) };
            // In a task of its own, so that closing the tab leaves nothing half done.
            let operating = tokio::spawn(async move { operation.run(&site.owner, &caller).await });
            let answer = operating.await.map_err(Error::from).flatten().map_err(failed)?;
            Ok(([(header::CONTENT_TYPE, "application/json")], answer.to_string()).into_response())
        }
        _ => Err(missing()),
    }
}

async fn read<T: DeserializeOwned>(body: Body) -> Result<T, Refusal> {
    let too_long = |_| (StatusCode::PAYLOAD_TOO_LARGE, format!("That is over {} MiB.", LONGEST_BODY >> 20));
    serde_json::from_slice(&axum::body::to_bytes(body, LONGEST_BODY).await.map_err(too_long)?)
        .map_err(|error| (StatusCode::BAD_REQUEST, format!("The console cannot read that: {error}.")))
}

/// A line break whenever something may have changed. The page then asks for what it shows.
fn events(site: &Site) -> impl Stream<Item = String> + use<> {
    let state = (site.owner.runtime.subscribe(), tokio::time::interval(PULSE), site.streams.token());
    futures::stream::unfold(state, |(mut events, mut pulse, open)| async move {
        tokio::select! {
            _ = events.recv() => {}
            _ = pulse.tick() => {}
        }
        Some(("\n".into(), (events, pulse, open)))
    })
}

fn streamed(site: &Site, lines: impl Stream<Item = String> + Send + 'static) -> Response {
    let lines = lines.take_until(site.stopped.clone().cancelled_owned());
    let body = Body::from_stream(lines.map(Ok::<_, Infallible>));
    ([(header::CONTENT_TYPE, "application/octet-stream")], body).into_response()
}
