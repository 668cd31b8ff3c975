//! Everything that belongs to one token. No other token can reach it, and it ends with the token.

use std::sync::Arc;

use axum::body::Body;
use axum::extract::Request;
use axum::http::{HeaderMap, Method, StatusCode};
use axum::response::Response;
use parking_lot::Mutex;
use rmcp::model::{ClientJsonRpcMessage, ClientRequest, RequestId};
use rmcp::transport::common::http_header::HEADER_SESSION_ID;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};
use tapgate_runtime::{Presence, Result, Runtime, Session, SessionOptions};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio_util::sync::CancellationToken;

use super::HttpSettings;
use super::guard::{self, Refusal};
use super::listener::holding;
use super::sessions::Sessions;
use crate::frames::{self, LONGEST_FRAME};
use crate::server::Server;

/// Calls and streams together: room for a stream in every session, and as many calls.
const MOST_OPEN_REQUESTS: usize = 128;

type Service = StreamableHttpService<Server, LocalSessionManager>;

pub(super) struct Holder {
    client: String,
    options: SessionOptions,
    /// The one session of the era that has none.
    stateless: Session,
    stateless_presence: Presence,
    service: Service,
    manager: Arc<LocalSessionManager>,
    sessions: Mutex<Sessions>,
    slots: Arc<Semaphore>,
    pub closed: CancellationToken,
}

impl Holder {
    pub fn new(
        runtime: &Runtime,
        client: String,
        options: SessionOptions,
        closed: CancellationToken,
    ) -> Result<Self> {
        let stateless_presence = Presence::default();
        let stateless =
            runtime.open_session_for(client.clone(), options.clone())?.attended_by(&stateless_presence);
        let mut manager = LocalSessionManager::default();
        // Clients do not recover from a session that expires, so one ends only when its place is needed.
        manager.session_config.keep_alive = None;
        let manager = Arc::new(manager);
        Ok(Self {
            service: service(stateless.clone(), &manager, &closed),
            sessions: Mutex::default(),
            slots: Arc::new(Semaphore::new(MOST_OPEN_REQUESTS)),
            client,
            options,
            stateless,
            stateless_presence,
            manager,
            closed,
        })
    }

    /// Ends its calls, streams and jobs.
    pub fn dismiss(&self) {
        self.closed.cancel();
        self.stateless.cancel_jobs();
        self.sessions.lock().cancel_jobs();
    }

    pub async fn answer(self: Arc<Self>, request: Request) -> Result<Response, Refusal> {
        let (head, body) = request.into_parts();
        let body = guard::read(body).await?;
        let (id, begins) = match frames::parse(&body).map_err(Refusal::malformed)? {
            Some(ClientJsonRpcMessage::Request(asked)) => {
                (Some(asked.id), matches!(asked.request, ClientRequest::InitializeRequest(_)))
            }
            _ => (None, false),
        };
        // A cancellation or an answer takes no slot: it is how a client frees one.
        let slot = (id.is_some() || head.method == Method::GET).then(|| self.take_slot(&id)).transpose()?;
        let named = session_id(&head.headers).map(str::to_owned);
        let present = match &named {
            Some(named) => self.sessions.lock().presence(named).map(Presence::enter),
            None => (!begins).then(|| self.stateless_presence.enter()),
        };
        let ends = head.method == Method::DELETE;
        let request = Request::from_parts(head, Body::from(body));
        let response = if begins && named.is_none() {
            // In a task, so that a client that hangs up cannot leave a session that is not counted.
            let beginning = tokio::spawn(self.begin_session(request)).await;
            beginning.map_err(tapgate_runtime::Error::from)?.map_err(|refusal| refusal.answering(id))?
        } else {
            let response = self.service.handle(request).await.map(Body::new);
            if let Some(named) = named.filter(|_| ends && response.status().is_success()) {
                self.sessions.lock().end(&named);
            }
            response
        };
        Ok(holding(response, (slot, present)))
    }

    async fn begin_session(self: Arc<Self>, request: Request) -> Result<Response, Refusal> {
        let place = self.sessions.lock().reserve()?;
        let presence = Presence::default();
        let session = self.stateless.runtime().open_session_for(self.client.clone(), self.options.clone())?;
        let session = session.attended_by(&presence);
        let closed = self.closed.child_token();
        let response = service(session.clone(), &self.manager, &closed).handle(request).await;
        if let Some(id) = session_id(response.headers()) {
            self.sessions.lock().add(id.into(), session, presence, closed.drop_guard(), place);
        }
        Ok(response.map(Body::new))
    }

    fn take_slot(&self, id: &Option<RequestId>) -> Result<OwnedSemaphorePermit, Refusal> {
        Arc::clone(&self.slots).try_acquire_owned().map_err(|_| {
            let message =
                format!("This token already has {MOST_OPEN_REQUESTS} calls and streams open. Wait for one, or end one.");
            Refusal::new(StatusCode::TOO_MANY_REQUESTS, message).answering(id.clone())
        })
    }
}

/// rmcp asks for a handler at almost every request, so making one opens nothing.
fn service(session: Session, manager: &Arc<LocalSessionManager>, closed: &CancellationToken) -> Service {
    let config = StreamableHttpServerConfig::default()
        .with_json_response(true)
        .with_stateless_protocol_metadata_required(true)
        .with_max_request_body_bytes(LONGEST_FRAME)
        .with_cancellation_token(closed.clone());
    let closed = closed.clone();
    let trusts_prompts =
        |runtime: &Runtime| HttpSettings::of(runtime).is_ok_and(|settings| settings.elicitation);
    let handler = move || {
        Ok(Server { session: session.clone(), closed: closed.clone(), trusts_prompts, is_resumed: false })
    };
    Service::new(handler, Arc::clone(manager), config)
}

fn session_id(headers: &HeaderMap) -> Option<&str> {
    headers.get(HEADER_SESSION_ID)?.to_str().ok()
}
