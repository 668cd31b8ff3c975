//! What the plugin keeps in Tauri's managed state.

use serde_json::json;
use tapgate_mcp::{Gateway, ServerEntry, ServerReport};
use tapgate_runtime::{Options, Runtime, Session, SessionOptions};

use crate::{Error, Result};

pub struct Config {
    pub runtime: Options,
    /// For the one session that all the app's pages share.
    pub session: SessionOptions,
}

pub struct Mcp {
    session: Session,
    gateway: Gateway,
}

impl Mcp {
    pub async fn open(config: Config) -> Result<Self> {
        let runtime = Runtime::open(config.runtime).await?;
        Ok(Self { session: runtime.open_session(config.session)?, gateway: Gateway::new(runtime) })
    }

    /// The owner's side, which no command of the plugin reaches: switches, rules, tokens and activity.
    pub fn runtime(&self) -> &Runtime {
        self.session.runtime()
    }

    pub fn session(&self) -> &Session {
        &self.session
    }

    /// Starts a program as an MCP server, in place of any of that name. No shell reads the arguments.
    pub async fn connect_server(&self, name: &str, command: &str, args: &[String]) -> Result<ServerReport> {
        let entry = ServerEntry::new(name, json!({"command": command, "args": args}))?;
        let report = self.gateway.add(entry).await;
        let Some(problem) = report.problem else { return Ok(report) };
        // Or the gateway would keep starting a program that its caller has given up on.
        self.gateway.remove(name).await;
        Err(Error::NotStarted { problem, stderr: report.stderr })
    }

    pub async fn disconnect_server(&self, name: &str) -> Result<()> {
        self.gateway.remove(name).await.then_some(()).ok_or_else(|| Error::NotConnected(name.into()))
    }

    /// Ends the servers and the jobs, and writes out the activity log.
    pub async fn close(&self) -> Result<()> {
        self.gateway.close().await;
        Ok(self.runtime().close().await?)
    }
}
