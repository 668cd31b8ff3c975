//! Tools that are no pack's: another MCP server's, or the embedding program's own.

use std::sync::Arc;

use async_trait::async_trait;
use serde_json::Value;
use tapgate_requests::Progress;
use tapgate_shared::manifest::Entry;

use super::Call;
use super::tool::{Handler, Tool, is_invisible};
use crate::policy::Origin;
use crate::{Arguments, Effect, Reply, Result};

/// It passes the same checks as any tool, and is logged like one. It runs outside the sandbox. Its
/// description and schema lose their hidden characters.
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

impl ExternalTool {
    pub(crate) fn into_tool(self, source: &str) -> Tool {
        let Self { name, alias, description, effect, input_schema, handler } = self;
        let (description, input_schema) = (visible(&description), visible_schema(input_schema));
        let entry = Entry { name, description, effect, input_schema, ..Entry::default() };
        Tool { alias, origin: Origin::External, ..Tool::new(source, entry, Arc::new(Outside(handler))) }
    }
}

fn visible(text: &str) -> String {
    text.replace('\t', " ").replace(is_invisible, "")
}

fn visible_schema(schema: Arguments) -> Arguments {
    fn clean(value: Value) -> Value {
        match value {
            Value::String(text) => visible(&text).into(),
            Value::Array(items) => items.into_iter().map(clean).collect(),
            Value::Object(members) => visible_schema(members).into(),
            other => other,
        }
    }
    schema.into_iter().map(|(key, value)| (visible(&key), clean(value))).collect()
}

struct Outside(Arc<dyn ToolHandler>);

#[async_trait]
impl Handler for Outside {
    async fn call(&self, call: &Call, _: &Arc<Tool>, arguments: Arguments) -> Result<Reply> {
        self.0.call(ToolCall(call.clone()), arguments).await
    }
}
