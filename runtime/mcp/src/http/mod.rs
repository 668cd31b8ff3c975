//! MCP's streamable HTTP at `/mcp`, for holders of a token on this machine.

mod guard;
mod holder;
mod listener;
mod sessions;
mod settings;

use std::collections::HashMap;
use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::{Request, State};
use axum::http::{Method, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::serve::Listener;
use parking_lot::Mutex;
use tapgate_runtime::{Error, Event, Result, Runtime, SessionOptions};
use tokio::sync::broadcast::{self, error::RecvError};
use tokio::task::JoinHandle;
use tokio_util::sync::{CancellationToken, DropGuard};

use guard::Refusal;
pub use guard::bearer_token;
use holder::Holder;
pub use listener::LoopbackListener;
pub use settings::HttpSettings;

const PATH: &str = "/mcp";

/// For the last answers to leave. A client that has stopped reading is not waited for.
const LAST_WRITES: Duration = Duration::from_millis(500);

/// A listener on 127.0.0.1. Dropping it stops it too, without waiting.
pub struct HttpServer {
    address: SocketAddr,
    serving: JoinHandle<io::Result<()>>,
    stop: DropGuard,
}

impl HttpServer {
    /// Port 0 means any free one. Every session gets `options`, and the name of its token.
    pub async fn start(runtime: Runtime, port: u16, options: SessionOptions) -> Result<Self> {
        let cannot = |error: io::Error| {
            let cause = match error.kind() {
                io::ErrorKind::AddrInUse => "another program has that port".into(),
                _ => error.to_string(),
            };
            Error::failed(format!(
                "Cannot serve HTTP on 127.0.0.1:{port}: {cause}. Free the port, or choose another with `--port` \
                 or with `port` under [http] in config.toml."
            ))
        };
        let listener = LoopbackListener::bind(port).await.map_err(cannot)?;
        let address = listener.local_addr().map_err(cannot)?;
        let stopped = CancellationToken::new();
        let events = runtime.subscribe();
        let door = Arc::new(Door { runtime, options, holders: Mutex::default(), stopped: stopped.clone() });
        tokio::spawn(Arc::clone(&door).follow_tokens(events));
        let serving = listener.serve(Router::new().fallback(answer).with_state(door), stopped.clone());
        Ok(Self { address, serving: tokio::spawn(serving), stop: stopped.drop_guard() })
    }

    pub fn url(&self) -> String {
        format!("http://{}{PATH}", self.address)
    }

    /// Ends every call, stream and job of its clients. Once this returns, the port is free.
    pub async fn stop(self) {
        drop(self.stop);
        if tokio::time::timeout(LAST_WRITES, self.serving).await.is_err() {
            tracing::debug!("an HTTP client was still connected at the stop");
        }
    }
}

struct Door {
    runtime: Runtime,
    options: SessionOptions,
    /// By token. Only one that the runtime has just accepted is looked up, so the time this takes tells nothing.
    holders: Mutex<HashMap<String, Arc<Holder>>>,
    stopped: CancellationToken,
}

async fn answer(State(door): State<Arc<Door>>, request: Request) -> Response {
    let origin = match guard::check_source(&door.runtime, request.headers()) {
        Ok(origin) => origin,
        Err(refusal) => return refusal.into_response(),
    };
    let mut response = match origin {
        Some(_) if request.method() == Method::OPTIONS => guard::preflight(request.headers()),
        _ => door.pass(request).await.into_response(),
    };
    if let Some(origin) = origin {
        guard::share_with(origin, response.headers_mut());
    }
    response
}

impl Door {
    async fn pass(&self, request: Request) -> Result<Response, Refusal> {
        if request.uri().path().trim_end_matches('/') != PATH {
            return Err(Refusal::new(StatusCode::NOT_FOUND, format!("There is nothing here. Use {PATH}.")));
        }
        let holder = self.holder(bearer_token(request.headers()).ok_or_else(Refusal::unknown_token)?)?;
        let answered = holder.closed.clone().run_until_cancelled_owned(holder.answer(request)).await;
        if self.stopped.is_cancelled() {
            let message = "tapgate has stopped serving HTTP. `tapgate status` shows whether it is on.";
            return Err(Refusal::new(StatusCode::SERVICE_UNAVAILABLE, message.into()));
        }
        answered.unwrap_or_else(|| Err(Refusal::unknown_token()))
    }

    fn holder(&self, token: &str) -> Result<Arc<Holder>, Refusal> {
        // Locked first, so that a token cannot be withdrawn unnoticed between the check and the entry.
        let mut holders = self.holders.lock();
        let client = self.runtime.token_holder(token).ok_or_else(Refusal::unknown_token)?;
        if let Some(holder) = holders.get(token) {
            return Ok(Arc::clone(holder));
        }
        let holder = Holder::new(&self.runtime, client, self.options.clone(), self.stopped.child_token())?;
        Ok(Arc::clone(holders.entry(token.into()).or_insert(Arc::new(holder))))
    }

    async fn follow_tokens(self: Arc<Self>, mut events: broadcast::Receiver<Event>) {
        while let Some(event) = self.stopped.run_until_cancelled(events.recv()).await {
            match event {
                Ok(Event::Settings) | Err(RecvError::Lagged(_)) => self
                    .holders
                    .lock()
                    .extract_if(|token, _| self.runtime.token_holder(token).is_none())
                    .for_each(|(_, holder)| holder.dismiss()),
                Ok(_) => {}
                Err(RecvError::Closed) => break,
            }
        }
        // Nothing would be left to end their jobs when a token is withdrawn.
        self.holders.lock().drain().for_each(|(_, holder)| holder.dismiss());
    }
}
