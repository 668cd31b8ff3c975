//! Tools, as the owner calls them.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use tapgate_runtime::{AdbAccess, Arguments, Error, Reply, Result, Session, SessionOptions, ToolSummary};

use crate::Owner;

/// A tool's reply in MCP's shape, which is how `--json` prints it.
#[derive(Serialize, Deserialize)]
pub struct McpReply(Value);

impl McpReply {
    pub fn to_reply(&self) -> Result<Reply> {
        tapgate_mcp::reply_from_json(self.0.clone())
    }
}

impl From<Reply> for McpReply {
    fn from(reply: Reply) -> Self {
        Self(tapgate_mcp::reply_to_json(reply))
    }
}

impl Owner {
    pub(crate) async fn tools(&self) -> Result<Vec<ToolSummary>> {
        self.runtime.await_tools().await;
        Ok(self.session(AdbAccess::default(), None)?.tools())
    }

    pub(crate) fn session(&self, adb: AdbAccess, device: Option<String>) -> Result<Session> {
        let options = SessionOptions { client: Some("cli".into()), packs: Vec::new(), device, adb };
        let mut sessions = self.sessions.lock();
        if let Some(session) = sessions.get(&options) {
            return Ok(session.clone());
        }
        let session = self.runtime.open_session(options.clone())?;
        Ok(sessions.entry(options).or_insert(session).clone())
    }

    /// The text of one of the `learn` pack's tools for its owner.
    pub(crate) async fn ask_learn(
        &self,
        adb: AdbAccess,
        device: String,
        tool: &str,
        (name, value): (&str, String),
    ) -> Result<String> {
        let client = Some("console".into());
        let options = SessionOptions { client, packs: Vec::new(), device: Some(device), adb };
        let arguments = Arguments::from_iter([(name.into(), value.into())]);
        let reply = self.runtime.open_session(options)?.call_as_owner("learn", tool, arguments).await?;
        if reply.is_error { Err(Error::failed(reply.text())) } else { Ok(reply.text()) }
    }
}
