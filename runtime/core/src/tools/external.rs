//! Tools that are no pack's: another MCP server's, or the embedding program's own.

use std::sync::Arc;

use async_trait::async_trait;
use tapgate_host_api::manifest::Entry;

use super::{Handler, Tool, is_portable_name};
use crate::call::Call;
use crate::policy::Origin;
use crate::text::quoted;
use crate::{Arguments, Effect, Error, Progress, Reply, Result, Runtime};

/// It passes the same checks as any tool, and is logged like one. It runs outside the sandbox.
pub struct ExternalTool {
    /// Lower-case letters, digits and `_`, at most 48.
    pub name: String,
    /// Another name that `call_tool` takes.
    pub alias: Option<String>,
    pub description: String,
    pub effect: Effect,
    pub input_schema: Arguments,
    pub handler: Arc<dyn ToolHandler>,
}

#[async_trait]
pub trait ToolHandler: Send + Sync {
    /// The arguments fit the schema, and the owner's rules allow the call. Cancelling drops the future.
    async fn call(&self, call: ToolCall, arguments: Arguments) -> Result<Reply>;
}

/// The call that a [`ToolHandler`] serves.
#[derive(Clone)]
pub struct ToolCall(Call);

impl ToolCall {
    pub fn client(&self) -> &str {
        self.0.session.client().name()
    }

    pub fn report(&self, progress: Progress) {
        self.0.report(progress);
    }

    /// Calls another tool, which is checked as if the client had called it.
    pub async fn call_tool(&self, tool: &str, arguments: Arguments) -> Reply {
        self.0.inner().run(tool.into(), arguments).await
    }
}

impl Runtime {
    /// Replaces the tools of a source, and tells the clients. Gives the reason for each one that was left out.
    pub fn offer_tools(&self, source: &str, tools: Vec<ExternalTool>) -> Vec<Error> {
        let catalog = self.catalog();
        let is_own = |tool: &Tool| tool.origin == Origin::External && tool.pack == source;
        if self.is_pack(source) {
            return vec![Error::invalid(format!("{} is a pack's name. Choose another.", quoted(source)))];
        }
        let (mut offered, mut refusals) = (Vec::<Arc<Tool>>::new(), Vec::new());
        for ExternalTool { name, alias, description, effect, input_schema, handler } in tools {
            let others = catalog.tools().filter(|tool| !is_own(tool)).chain(&offered);
            let holder = others.into_iter().find(|tool| tool.name() == name).map(|tool| tool.pack.clone());
            if !is_portable_name(&name) {
                refusals.push(Error::invalid(format!(
                    "{} was left out: a name is up to 48 of a-z, 0-9 and `_`.",
                    quoted(&name)
                )));
            } else if let Some(holder) = holder {
                refusals.push(Error::invalid(format!(
                    "{name} was left out: {holder} has a tool of that name. Rename one."
                )));
            } else {
                let entry = Entry { name, description, effect, input_schema, ..Entry::default() };
                offered.push(Arc::new(Tool {
                    alias,
                    origin: Origin::External,
                    ..Tool::new(source, entry, Arc::new(Outside(handler)))
                }));
            }
        }
        self.sources.external.lock().insert(source.into(), offered);
        self.rebuild_catalog();
        refusals
    }
}

struct Outside(Arc<dyn ToolHandler>);

#[async_trait]
impl Handler for Outside {
    async fn call(&self, call: &Call, _: &Arc<Tool>, arguments: Arguments) -> Result<Reply> {
        self.0.call(ToolCall(call.clone()), arguments).await
    }
}
