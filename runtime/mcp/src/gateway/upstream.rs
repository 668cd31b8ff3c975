//! One server over time: starting it, offering its tools, and starting it again when it is lost.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, anyhow, ensure};
use async_trait::async_trait;
use serde_json::{Value, json};
use tapgate_runtime::text::quoted;
use tapgate_runtime::{Arguments, Effect, Error, Reply, Result, Runtime, ToolCall, ToolHandler};
use tokio::sync::watch;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use super::connection::{self, Connection, Failure, Link};
use super::offer::{self, Definition};
use super::{ServerEntry, ServerReport, ServerState};
use crate::content;

/// How long listings wait for a server whose tools are not remembered. Some clients give up at 10 s.
const FIRST_LIST_WAIT: Duration = Duration::from_secs(5);

const SHORTEST_PAUSE: Duration = Duration::from_millis(250);
/// A server that has run for this long starts from the shortest again.
const LONGEST_PAUSE: Duration = Duration::from_secs(60);
/// How long a call waits for a server that is down: enough for one that crashed once to be back.
const COMEBACK_WAIT: Duration = Duration::from_secs(2);

pub struct Upstream {
    runtime: Runtime,
    entry: ServerEntry,
    status: watch::Sender<Status>,
    /// Held from reading the marks until the tools are offered, so that the last change is the one that stays.
    offering: tokio::sync::Mutex<()>,
    stopping: CancellationToken,
    stopped: CancellationToken,
}

struct Status {
    report: ServerReport,
    link: Option<Arc<Link>>,
    tools: Vec<Definition>,
}

impl Upstream {
    pub fn launch(runtime: Runtime, entry: ServerEntry) -> Arc<Self> {
        let state = if entry.enabled { ServerState::Starting } else { ServerState::Skipped };
        let status = Status { report: ServerReport::new(&entry, state), link: None, tools: Vec::new() };
        let server = Arc::new(Self {
            runtime,
            entry,
            status: watch::Sender::new(status),
            offering: tokio::sync::Mutex::default(),
            stopping: CancellationToken::new(),
            stopped: CancellationToken::new(),
        });
        let stopped = server.stopped.clone().drop_guard();
        if server.entry.enabled {
            let expected = server.runtime.expect_tools(&server.entry.prefix());
            let server = Arc::clone(&server);
            tokio::spawn(async move {
                let _stopped = stopped;
                let is_remembered = server.offer_remembered().await;
                let first_list = async {
                    if !is_remembered {
                        let _ = timeout(FIRST_LIST_WAIT, server.settled()).await;
                    }
                    drop(expected);
                };
                tokio::join!(first_list, server.supervise());
            });
        }
        server
    }

    pub fn report(&self) -> ServerReport {
        self.status.borrow().report.clone()
    }

    /// The report, once it is no longer starting.
    pub async fn settled(&self) -> ServerReport {
        self.status_when(|status| status.report.state != ServerState::Starting).await;
        self.report()
    }

    /// It stops whether or not anyone waits for that.
    pub fn stop(&self) -> impl Future<Output = ()> + use<> {
        self.stopping.cancel();
        self.stopped.clone().cancelled_owned()
    }

    /// Whether the tool is one of this server's.
    pub async fn mark(self: &Arc<Self>, name: &str, effect: Effect) -> Result<bool> {
        let _offering = self.offering.lock().await;
        let tools = self.status.borrow().tools.clone();
        let Some(tool) = tools.iter().find(|tool| tool.name == name || tool.alias == name) else {
            return Ok(false);
        };
        self.runtime.mark_read(&tool.name, (effect == Effect::Read).then(|| tool.digest.clone())).await?;
        self.offer(tools).await;
        Ok(true)
    }

    async fn status_when(&self, wanted: impl Fn(&Status) -> bool) {
        // The sender is `self`'s, so waiting cannot fail.
        drop(self.status.subscribe().wait_for(wanted).await);
    }

    async fn supervise(self: &Arc<Self>) {
        let mut pause = SHORTEST_PAUSE;
        loop {
            let began = Instant::now();
            let Some(failure) = self.run().await else { break };
            tracing::warn!("server {} failed: {}", self.entry.prefix(), failure.problem);
            self.status.send_modify(|status| status.report.fail(failure));
            if began.elapsed() > LONGEST_PAUSE + self.entry.total_timeout {
                pause = SHORTEST_PAUSE;
            }
            self.stopping.run_until_cancelled(sleep(pause)).await;
            pause = (pause * 2).min(LONGEST_PAUSE);
        }
        let _offering = self.offering.lock().await;
        self.runtime.withdraw_tools(&self.entry.prefix());
        self.status.send_modify(|status| {
            status.report.fail(Failure { problem: "it was stopped".into(), stderr: String::new() });
            status.tools.clear();
        });
    }

    /// One run of the server. `None` if it was told to stop.
    async fn run(self: &Arc<Self>) -> Option<Failure> {
        let opening = connect(&self.runtime, &self.entry);
        let (mut connection, mut definitions) = match self.stopping.run_until_cancelled(opening).await? {
            Ok(opened) => opened,
            Err(failure) => return Some(failure),
        };
        let error = loop {
            self.take(&definitions).await;
            self.remember(&definitions).await;
            self.status.send_modify(|Status { report, link, .. }| {
                (report.state, report.problem, report.stderr) = (ServerState::Started, None, String::new());
                *link = Some(Arc::clone(&connection.link));
            });
            let next = async {
                // A server that announces changes without end must not keep the host busy.
                sleep(SHORTEST_PAUSE).await;
                connection.next_definitions().await
            };
            match self.stopping.run_until_cancelled(next).await {
                Some(Ok(next)) => definitions = next,
                Some(Err(error)) => break Some(error),
                None => break None,
            }
        };
        self.status.send_modify(|status| status.link = None);
        match error {
            Some(error) => Some(connection.fail(error).await),
            None => {
                connection.close().await;
                None
            }
        }
    }

    async fn take(self: &Arc<Self>, definitions: &[Value]) {
        let _offering = self.offering.lock().await;
        let (tools, left_out) = offer::select(&self.entry, definitions);
        if self.status.borrow().tools != tools || tools.is_empty() {
            self.status.send_modify(|status| status.report.left_out = left_out);
            self.offer(tools).await;
        }
    }

    async fn offer(self: &Arc<Self>, tools: Vec<Definition>) {
        let definitions = tools.iter().map(|tool| (tool.name.as_str(), tool.digest.as_str())).collect();
        // Without the marks every tool counts as a write, which is the safe side.
        let marks = self.runtime.lapse_read_marks(definitions).await;
        let marks = marks.inspect_err(|error| tracing::error!("{error}")).unwrap_or_default();
        let external = tools.iter().map(|tool| {
            let forward = Forward {
                server: Arc::clone(self),
                tool: tool.own_name.clone(),
                digest: tool.digest.clone(),
            };
            tool.external(&marks, Arc::new(forward))
        });
        let refusals = self.runtime.offer_tools(&self.entry.prefix(), external.collect());
        let offered = self.runtime.offered_tools(&self.entry.prefix());
        self.status.send_modify(|status| {
            status.report.left_out.extend(refusals.iter().map(ToString::to_string));
            status.report.left_out.sort();
            status.report.left_out.dedup();
            let offered = tools.iter().filter(|tool| offered.contains(&tool.name));
            status.report.tools = offered.map(|tool| tool.summary(&marks)).collect();
            status.tools = tools;
        });
    }

    /// Where its last list is kept, so that a client that lists only once sees the tools of a slow starter.
    fn memory(&self) -> Result<(PathBuf, String)> {
        let path = self.runtime.home().folder("servers")?.join(format!("{}.json", self.entry.prefix()));
        Ok((path, offer::digest(&format!("{:?}", self.entry.route))))
    }

    async fn offer_remembered(self: &Arc<Self>) -> bool {
        let Ok((path, route)) = self.memory() else { return false };
        let bytes = tokio::fs::read(path).await.unwrap_or_default();
        match serde_json::from_slice::<(String, Vec<Value>)>(&bytes) {
            Ok((remembered, definitions)) if remembered == route => self.take(&definitions).await,
            _ => return false,
        }
        true
    }

    async fn remember(&self, definitions: &[Value]) {
        let writing = async {
            let (path, route) = self.memory()?;
            anyhow::Ok(tokio::fs::write(path, json!([route, definitions]).to_string()).await?)
        };
        if let Err(error) = writing.await {
            tracing::warn!("the tools of server {} cannot be remembered: {error}", self.entry.prefix());
        }
    }
}

/// A server whose tools could not be offered is not started.
pub async fn connect(runtime: &Runtime, entry: &ServerEntry) -> Result<(Connection, Vec<Value>), Failure> {
    let unfit = |error: Error| Failure { problem: error.to_string(), stderr: String::new() };
    runtime.check_source(&entry.prefix()).map_err(unfit)?;
    Connection::open(entry, runtime.home()).await
}

struct Forward {
    server: Arc<Upstream>,
    tool: String,
    /// Of the definition by which the call was allowed.
    digest: String,
}

#[async_trait]
impl ToolHandler for Forward {
    async fn call(&self, call: ToolCall, arguments: Arguments) -> Result<Reply> {
        let calling = async {
            let parameters = json!({"name": self.tool, "arguments": arguments});
            let result = self.link().await?.request("tools/call", parameters, Some(call)).await?;
            ensure!(
                result["resultType"] != "input_required",
                "it asked for input, which tapgate does not pass on"
            );
            Ok(content::bounded(content::reply_from_json(result).context("its answer cannot be read")?))
        };
        calling.await.map_err(|error| {
            let (name, cause) = (quoted(&self.server.entry.name), connection::cause(&error));
            let cause = cause.trim_end_matches('.');
            Error::failed(format!(
                "The server {name} failed: {cause}. `tapgate server list` shows its state."
            ))
        })
    }
}

impl Forward {
    async fn link(&self) -> anyhow::Result<Arc<Link>> {
        let server = &self.server;
        let limit = server.entry.timeout;
        timeout(limit, server.settled()).await.map_err(|_| connection::late(limit))?;
        let _ = timeout(COMEBACK_WAIT, server.status_when(|status| status.link.is_some())).await;
        let status = server.status.borrow();
        let link = status.link.clone().ok_or_else(|| {
            anyhow!(
                "it is down and will be started again; {}",
                status.report.problem.as_deref().unwrap_or("it ended")
            )
        })?;
        ensure!(
            status.tools.iter().any(|tool| tool.digest == self.digest),
            "it has changed this tool, which was not run. List the tools, and call again"
        );
        Ok(link)
    }
}
