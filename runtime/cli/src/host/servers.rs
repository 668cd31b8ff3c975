//! Requests about the gateway's servers.

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tapgate_runtime::Effect;

use super::serve::Shared;

#[derive(Serialize, Deserialize)]
pub enum ServerRequest {
    /// The names in `mcp.json` as it stands, or what is wrong with it.
    Configured,
    List,
    Test {
        name: String,
    },
    Restart {
        name: Option<String>,
    },
    Mark {
        tool: String,
        effect: Effect,
    },
}

impl Shared {
    pub(super) async fn answer_server(&self, request: ServerRequest) -> Result<Value> {
        let gateway = &self.gateway;
        Ok(match request {
            ServerRequest::Configured => {
                gateway.read_file()?.servers.iter().map(|entry| entry.name()).collect()
            }
            ServerRequest::List => json!(gateway.settled_servers().await),
            ServerRequest::Test { name } => json!(gateway.test(gateway.read_file()?.server(&name)?).await),
            ServerRequest::Restart { name } => {
                let (gateway, config) = (gateway.clone(), gateway.read_file()?);
                let only = name.map(|name| config.server(&name).cloned()).transpose()?;
                // In a task of its own, so that Ctrl-C cannot leave the servers stopped.
                let restarting = tokio::spawn(async move {
                    match only {
                        Some(entry) => vec![gateway.add(entry).await],
                        None => gateway.apply(config).await,
                    }
                });
                json!(restarting.await?)
            }
            ServerRequest::Mark { tool, effect } => json!(gateway.mark(&tool, effect).await?),
        })
    }
}
