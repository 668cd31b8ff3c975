//! An ordinary MCP client of a server that it starts.

use rmcp::RoleClient;
use rmcp::model::{CallToolRequestParams, ProtocolVersion};
use rmcp::service::{ClientLifecycleMode, ClientServiceExt, RunningService};
use rmcp::transport::TokioChildProcess;
use tapgate_runtime::{Arguments, Error, Reply, Result};

use crate::content;

pub struct Client(RunningService<RoleClient, ()>);

impl Client {
    /// Starts `command` and speaks to it on its stdin and stdout, in the newest era that it knows.
    pub async fn start(command: tokio::process::Command) -> Result<Self> {
        let child = TokioChildProcess::new(command).map_err(failed)?;
        let lifecycle = ClientLifecycleMode::Auto {
            preferred_versions: vec![ProtocolVersion::V_2026_07_28],
            legacy_version: None,
        };
        ().serve_with_lifecycle(child, lifecycle).await.map(Self).map_err(failed)
    }

    pub async fn tool_names(&self) -> Result<Vec<String>> {
        Ok(self.0.list_all_tools().await.map_err(failed)?.into_iter().map(|tool| tool.name.into()).collect())
    }

    /// Waits for the call's end, even if it goes on as a job.
    pub async fn call(&self, tool: &str, arguments: Arguments) -> Result<Reply> {
        let mut request = CallToolRequestParams::new(tool.to_owned()).with_arguments(arguments);
        loop {
            let result = self.0.call_tool(request).await.map_err(failed)?;
            let job = result.meta.as_ref().and_then(|meta| meta.0.get(content::JOB_KEY).cloned());
            let Some(job) = job else { return content::reply(result) };
            request =
                CallToolRequestParams::new("job").with_arguments([("id".into(), job)].into_iter().collect());
        }
    }

    pub async fn close(self) -> Result<()> {
        self.0.cancel().await.map(drop).map_err(failed)
    }
}

fn failed(error: impl std::fmt::Display) -> Error {
    Error::failed(format!("The MCP server failed: {error}."))
}
