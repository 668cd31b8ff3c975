//! Other MCP servers behind tapgate's door. Their tools are offered to the runtime, which checks and logs them
//! like any other.

mod config;
mod connection;
mod http;
mod offer;
mod process;
mod schema;
mod upstream;
mod variables;

use std::collections::BTreeMap;
use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;

use futures::future::join_all;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tapgate_runtime::text::quoted;
use tapgate_runtime::{Effect, Error, Result, Runtime};

pub use config::{GatewayConfig, JSON_WITH_COMMENTS, ServerEntry};
pub use process::GATEWAY_HOME;
use upstream::Upstream;

const EMPTY_FILE: &str = "{\n  \"mcpServers\": {}\n}\n";

/// The servers of one runtime. Dropping it ends them; [`Self::close`] also waits for that.
pub struct Gateway {
    runtime: Runtime,
    /// By portable name.
    servers: Mutex<BTreeMap<String, Arc<Upstream>>>,
    /// Held from stopping a server until its successor is in place.
    changing: tokio::sync::Mutex<()>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ServerReport {
    pub name: String,
    pub state: ServerState,
    pub tools: Vec<ServerTool>,
    /// Why it failed, with the remedy.
    pub problem: Option<String>,
    /// Why each tool that is missing from `tools` is.
    pub left_out: Vec<String>,
    /// The end of what a server that failed wrote there.
    pub stderr: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ServerState {
    Starting,
    Started,
    /// It is started again after a while.
    Failed,
    /// Its entry disables it.
    Skipped,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ServerTool {
    /// As clients see it.
    pub name: String,
    pub effect: Effect,
    pub description: String,
}

impl Gateway {
    /// With no server yet.
    pub fn new(runtime: Runtime) -> Self {
        Self { runtime, servers: Mutex::default(), changing: tokio::sync::Mutex::default() }
    }

    /// Starts the servers of the home's `mcp.json`, and waits for none of them. A broken file starts none.
    pub fn open(runtime: Runtime) -> Self {
        let gateway = Self::new(runtime);
        match gateway.read_file() {
            Ok(config) => config.servers.into_iter().for_each(|entry| drop(gateway.launch(entry))),
            Err(error) => tracing::error!("{error}"),
        }
        gateway
    }

    pub fn file(&self) -> PathBuf {
        self.runtime.home().path().join("mcp.json")
    }

    /// What `mcp.json` says now. It is created if need be.
    pub fn read_file(&self) -> Result<GatewayConfig> {
        let path = self.file();
        // That fails if it is there, and reading reports any other cause.
        let _ = std::fs::File::create_new(&path).and_then(|mut file| file.write_all(EMPTY_FILE.as_bytes()));
        let read = std::fs::read(&path).map_err(|error| Error::failed(error.to_string()));
        read.and_then(|bytes| GatewayConfig::parse(&encoding_rs::UTF_8.decode(&bytes).0)).map_err(|error| {
            Error::invalid(format!(
                "{}: {error}. Correct the file, then run `tapgate server restart`.",
                path.display()
            ))
        })
    }

    /// Replaces every server, and returns once each has started or failed.
    pub async fn apply(&self, config: GatewayConfig) -> Vec<ServerReport> {
        join_all(self.relaunch(config).await.iter().map(|server| server.settled())).await
    }

    /// As [`Self::apply`], but waits for none to start.
    pub async fn replace(&self, config: GatewayConfig) {
        self.relaunch(config).await;
    }

    /// Refuses a server whose tools could not be offered under its name.
    pub fn check_names(&self, config: &GatewayConfig) -> Result<()> {
        config.servers.iter().try_for_each(|entry| self.runtime.check_source(&entry.prefix()))
    }

    /// Starts one server, in place of any of that name. `mcp.json` is not changed.
    pub async fn add(&self, entry: ServerEntry) -> ServerReport {
        let changing = self.changing.lock().await;
        self.stop(&entry.prefix()).await;
        let server = self.launch(entry);
        drop(changing);
        server.settled().await
    }

    /// Whether there was such a server. `mcp.json` is not changed.
    pub async fn remove(&self, name: &str) -> bool {
        let _changing = self.changing.lock().await;
        self.stop(&offer::server_name(name)).await
    }

    /// Starts a copy of the server, even a disabled one, lists its tools and stops it. No client sees them.
    pub async fn test(&self, entry: &ServerEntry) -> ServerReport {
        let mut report = ServerReport::new(entry, ServerState::Started);
        match upstream::connect(&self.runtime, entry).await {
            Ok((connection, definitions)) => {
                connection.close().await;
                let marks = self.runtime.read_marks().await.unwrap_or_default();
                let tools;
                (tools, report.left_out) = offer::select(entry, &definitions);
                report.tools = tools.iter().map(|tool| tool.summary(&marks)).collect();
            }
            Err(failure) => report.fail(failure),
        }
        report
    }

    pub fn servers(&self) -> Vec<ServerReport> {
        self.all().iter().map(|server| server.report()).collect()
    }

    /// As [`Self::servers`], once none is starting.
    pub async fn settled_servers(&self) -> Vec<ServerReport> {
        join_all(self.all().iter().map(|server| server.settled())).await
    }

    /// Says whether a tool, `SERVER__TOOL` or `SERVER::TOOL`, only reads. That holds until its definition changes.
    pub async fn mark(&self, tool: &str, effect: Effect) -> Result<()> {
        self.runtime.await_tool(tool).await;
        for server in self.all() {
            if server.mark(tool, effect).await? {
                return Ok(());
            }
        }
        Err(Error::invalid(format!(
            "No server offers a tool named {}. `tapgate tools` shows them, as SERVER__TOOL.",
            quoted(tool)
        )))
    }

    /// Returns once every server has ended.
    pub async fn close(&self) {
        self.apply(GatewayConfig::default()).await;
    }

    fn all(&self) -> Vec<Arc<Upstream>> {
        self.servers.lock().values().cloned().collect()
    }

    async fn relaunch(&self, config: GatewayConfig) -> Vec<Arc<Upstream>> {
        let _changing = self.changing.lock().await;
        let old = std::mem::take(&mut *self.servers.lock());
        let stopping: Vec<_> = old.values().map(|server| server.stop()).collect();
        join_all(stopping).await;
        config.servers.into_iter().map(|entry| self.launch(entry)).collect()
    }

    fn launch(&self, entry: ServerEntry) -> Arc<Upstream> {
        let prefix = entry.prefix();
        let server = Upstream::launch(self.runtime.clone(), entry);
        self.servers.lock().insert(prefix, Arc::clone(&server));
        server
    }

    async fn stop(&self, prefix: &str) -> bool {
        let Some(server) = self.servers.lock().remove(prefix) else { return false };
        server.stop().await;
        true
    }
}

impl Drop for Gateway {
    fn drop(&mut self) {
        self.servers.get_mut().values().for_each(|server| drop(server.stop()));
    }
}

impl ServerReport {
    fn new(entry: &ServerEntry, state: ServerState) -> Self {
        let name = entry.name.clone();
        Self { name, state, tools: Vec::new(), problem: None, left_out: Vec::new(), stderr: String::new() }
    }

    fn fail(&mut self, connection::Failure { problem, stderr }: connection::Failure) {
        (self.state, self.problem, self.stderr) = (ServerState::Failed, Some(problem), stderr);
    }
}
