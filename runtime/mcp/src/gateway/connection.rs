//! One run of a server, from its start to its end.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use parking_lot::Mutex;
use rmcp::model::{
    CancelledNotificationParam, ClientCapabilities, ClientConfig, Implementation, ProgressNotificationParam,
    ProgressToken, ProtocolVersion, RequestId, SubscriptionFilter,
};
use rmcp::service::{
    ClientInitializeError, ClientLifecycleMode, ClientServiceExt, NotificationContext, PeerRequestOptions,
    RunningService,
};
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::{ClientHandler, Peer, RoleClient, ServiceError};
use serde_json::{Value, json};
use tapgate_runtime::text::quoted;
use tapgate_runtime::{Home, Progress, ToolCall};
use tokio::sync::Notify;
use tokio::time::timeout;

use super::config::{Route, ServerEntry};
use super::http;
use super::process::Process;

/// Room for a result that is then cut to size, with a bound on what a server can make the host hold.
pub const LARGEST_MESSAGE: usize = 16 << 20;
const MOST_PAGES: usize = 100;
/// A server that does not answer a goodbye is left without one.
const GOODBYE: Duration = Duration::from_millis(500);
/// A transport closes without telling anyone.
const LIFE_CHECK: Duration = Duration::from_secs(1);

pub struct Connection {
    pub link: Arc<Link>,
    service: RunningService<RoleClient, Listener>,
    process: Option<Process>,
}

/// What calls need of a connection.
pub struct Link {
    peer: Peer<RoleClient>,
    listener: Listener,
    timeout: Duration,
    total_timeout: Duration,
}

pub struct Failure {
    pub problem: String,
    pub stderr: String,
}

#[derive(Clone, Default)]
struct Listener {
    calls: Arc<Mutex<HashMap<ProgressToken, ToolCall>>>,
    /// The tools should be listed again: they have changed, or the server may have hung.
    doubt: Arc<Notify>,
}

impl Connection {
    /// Starts the server, and gives its tools' definitions too.
    pub async fn open(entry: &ServerEntry, home: &Home) -> Result<(Self, Vec<Value>), Failure> {
        let mut process = None;
        let opening = async {
            // The older handshake comes first, since servers that know only that may exit or hang on the newer.
            let service = match greet(entry, home, ClientLifecycleMode::Initialize, &mut process).await {
                Err(error)
                    if matches!(error.downcast_ref(), Some(ClientInitializeError::JsonRpcError(_))) =>
                {
                    let preferred_versions = vec![ProtocolVersion::V_2026_07_28];
                    let newer = ClientLifecycleMode::Auto { preferred_versions, legacy_version: None };
                    greet(entry, home, newer, &mut process).await?
                }
                greeted => greeted?,
            };
            let link = Arc::new(Link {
                peer: service.peer().clone(),
                listener: service.service().clone(),
                timeout: entry.timeout,
                total_timeout: entry.total_timeout,
            });
            link.subscribe().await;
            let definitions = link.definitions().await?;
            Ok((service, link, definitions))
        };
        match timeout(entry.total_timeout, opening).await.unwrap_or_else(|_| Err(late(entry.total_timeout))) {
            Ok((service, link, definitions)) => Ok((Self { link, service, process }, definitions)),
            Err(error) => Err(Failure::of(error, process).await),
        }
    }

    /// The tools' definitions, whenever they may have changed. An error means that the server is lost.
    pub async fn next_definitions(&mut self) -> Result<Vec<Value>> {
        let closed = async {
            while !self.link.peer.is_transport_closed() {
                tokio::time::sleep(LIFE_CHECK).await;
            }
        };
        tokio::select! {
            Some(_) = async { Some(self.process.as_mut()?.exited().await) } => bail!("it ended"),
            () = closed => bail!("it closed the connection"),
            () = self.link.listener.doubt.notified() => self.link.definitions().await,
        }
    }

    pub async fn close(self) {
        self.fail(anyhow!("it was stopped")).await;
    }

    pub async fn fail(self, error: anyhow::Error) -> Failure {
        let _ = timeout(GOODBYE, self.service.cancel()).await;
        Failure::of(error, self.process).await
    }
}

impl Failure {
    async fn of(error: anyhow::Error, process: Option<Process>) -> Self {
        let (status, stderr) = match process {
            Some(process) => process.end().await,
            None => (None, String::new()),
        };
        let problem = match status.filter(|status| !status.success()) {
            Some(status) => format!("it ended ({status})"),
            None => cause(&error),
        };
        Self { problem, stderr }
    }
}

async fn greet(
    entry: &ServerEntry,
    home: &Home,
    lifecycle: ClientLifecycleMode,
    process: &mut Option<Process>,
) -> Result<RunningService<RoleClient, Listener>> {
    let listener = Listener::default();
    Ok(match &entry.route {
        Route::Program(program) => {
            let (started, stdout, stdin) = Process::start(&entry.prefix(), program, home)?;
            *process = Some(started);
            let transport = AsyncRwTransport::new_client(stdout, stdin).with_max_line_length(LARGEST_MESSAGE);
            listener.serve_with_lifecycle(transport, lifecycle).await?
        }
        Route::Http { url, headers } => {
            listener
                .serve_with_lifecycle(http::transport(url, headers, entry.total_timeout)?, lifecycle)
                .await?
        }
    })
}

impl Link {
    /// The result as JSON, so that one flaw in it costs no more than it must. Progress goes to `call`.
    pub async fn request(&self, method: &str, parameters: Value, call: Option<ToolCall>) -> Result<Value> {
        let request = serde_json::from_value(json!({"method": method, "params": parameters}))?;
        let options = PeerRequestOptions::with_timeout(self.timeout)
            .reset_timeout_on_progress()
            .with_max_total_timeout(self.total_timeout);
        let handle = self.peer.send_request_with_option(request, options).await?;
        let mut pending =
            Pending { link: self, token: handle.progress_token.clone(), id: Some(handle.id.clone()) };
        self.listener.calls.lock().extend(call.map(|call| (pending.token.clone(), call)));
        let response = handle.await_response().await;
        pending.id = None;
        match response {
            Ok(result) => Ok(serde_json::to_value(result)?),
            Err(ServiceError::McpError(error)) => {
                bail!("it answered {}", quoted(&error.message.chars().take(2000).collect::<String>()))
            }
            Err(error) => {
                self.listener.doubt.notify_one();
                Err(match error {
                    ServiceError::Timeout { timeout } => late(timeout),
                    ServiceError::TransportClosed => anyhow!("it ended before it answered"),
                    error => error.into(),
                })
            }
        }
    }

    async fn definitions(&self) -> Result<Vec<Value>> {
        let server = self.peer.peer_info().context("it did not say what it offers")?;
        let (mut tools, mut parameters, mut size) = (Vec::<Value>::new(), json!({}), 0);
        for _ in 0..MOST_PAGES {
            let mut page = match self.request("tools/list", parameters, None).await {
                Err(_) if server.capabilities.tools.is_none() && !self.peer.is_transport_closed() => {
                    return Ok(tools);
                }
                page => page?,
            };
            size += page.to_string().len();
            ensure!(size <= LARGEST_MESSAGE, "its list of tools is over {} MiB", LARGEST_MESSAGE >> 20);
            tools.append(
                page.get_mut("tools").and_then(Value::as_array_mut).context("its list has no `tools`")?,
            );
            match page["nextCursor"].as_str().filter(|cursor| !cursor.is_empty()) {
                Some(cursor) => parameters = json!({"cursor": cursor}),
                None => {
                    // Two gateways that took each other's servers' tools would never finish.
                    if server.server_info.as_ref().is_some_and(|server| server.name == "tapgate") {
                        tools.retain(|tool| !tool["name"].as_str().is_some_and(|name| name.contains("__")));
                    }
                    return Ok(tools);
                }
            }
        }
        bail!("its list of tools has over {MOST_PAGES} pages")
    }

    /// The newer era tells of changes only those who ask.
    async fn subscribe(&self) {
        let tells = self.peer.peer_info().is_some_and(|server| {
            server.protocol_version >= ProtocolVersion::V_2026_07_28
                && server.capabilities.tools.as_ref().is_some_and(|tools| tools.list_changed == Some(true))
        });
        if tells
            && let Ok(mut changes) =
                self.peer.listen(SubscriptionFilter::builder().tools_list_changed().build()).await
        {
            let doubt = Arc::clone(&self.listener.doubt);
            tokio::spawn(async move {
                while let Ok(Some(_)) = changes.next().await {
                    doubt.notify_one();
                }
            });
        }
    }
}

/// A request that is cancelled at the server if it is dropped unanswered.
struct Pending<'a> {
    link: &'a Link,
    token: ProgressToken,
    id: Option<RequestId>,
}

impl Drop for Pending<'_> {
    fn drop(&mut self) {
        self.link.listener.calls.lock().remove(&self.token);
        if let Some(id) = self.id.take() {
            let peer = self.link.peer.clone();
            tokio::spawn(async move {
                peer.notify_cancelled(CancelledNotificationParam::new(Some(id), None)).await
            });
        }
    }
}

impl ClientHandler for Listener {
    fn get_info(&self) -> ClientConfig {
        let client = Implementation::new("tapgate", env!("CARGO_PKG_VERSION"));
        let mut info = ClientConfig::new(ClientCapabilities::default(), client);
        info.protocol_version = ProtocolVersion::V_2025_11_25;
        info
    }

    async fn on_progress(&self, update: ProgressNotificationParam, _: NotificationContext<RoleClient>) {
        if let Some(call) = self.calls.lock().get(&update.progress_token) {
            let message = update.message.unwrap_or_default();
            call.report(Progress { done: update.progress, total: update.total, message });
        }
    }

    async fn on_tool_list_changed(&self, _: NotificationContext<RoleClient>) {
        self.doubt.notify_one();
    }
}

/// Without the names of Rust types that the transport puts before it.
pub fn cause(error: &anyhow::Error) -> String {
    let transport = match (error.downcast_ref(), error.downcast_ref()) {
        (Some(ClientInitializeError::TransportError { error, .. }), _)
        | (_, Some(ServiceError::TransportSend(error))) => error,
        _ => return format!("{error:#}"),
    };
    transport.error.to_string().trim_start_matches("Io error: ").into()
}

pub fn late(limit: Duration) -> anyhow::Error {
    anyhow!(
        "it timed out after {} s. If it needs longer, raise its `timeoutSeconds` and `totalTimeoutSeconds` in mcp.json",
        limit.as_secs_f64()
    )
}
