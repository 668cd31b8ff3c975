//! Tools that call tools.

use std::borrow::Cow;
use std::sync::Arc;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, de};
use serde_json::Value;
use tapgate_devices::Fleet;
use tapgate_requests::Progress;
use tapgate_sandbox::MOST_REPLY_BYTES;

use super::HostTool;
use crate::call::Call;
use crate::{Arguments, Content, Reply, Result};

/// Leaves room for the steps' headings and notes.
const CONTENT_BUDGET: usize = MOST_REPLY_BYTES - (64 << 10);

#[derive(Deserialize, JsonSchema)]
pub(super) struct CallTool {
    name: String,
    #[serde(default)]
    #[schemars(extend("writeOnly" = true))]
    arguments: InnerArguments,
}

impl HostTool for CallTool {
    const DESCRIPTION: &str = "Call any tool that list_tools finds.";
    const LISTS: &[&str] = &["arguments"];

    async fn run(self, call: &Call, _: &Arc<Fleet>) -> Result<Reply> {
        Ok(call.inner().run(self.name, self.arguments.0).await)
    }
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Batch {
    #[schemars(length(min = 1, max = 100), extend("writeOnly" = true))]
    steps: Vec<Step>,
}

#[derive(Deserialize, JsonSchema)]
struct Step {
    tool: String,
    #[serde(default)]
    arguments: InnerArguments,
}

impl HostTool for Batch {
    const DESCRIPTION: &str = "Run tools in order, stopping at the first failure.";

    async fn run(self, call: &Call, _: &Arc<Fleet>) -> Result<Reply> {
        let count = self.steps.len();
        let mut batch = Reply { content: Vec::new(), structured: None, is_error: false };
        for (number, Step { tool, arguments }) in (1..).zip(self.steps) {
            let name: String = tool.chars().filter(|character| !character.is_control()).take(64).collect();
            let message = format!("step {number} of {count}, {name}; the ones before it are done");
            call.report(Progress { done: (number - 1) as f64, total: Some(count as f64), message });
            let reply = call.inner().run(tool, arguments.0).await;
            let failed = if reply.is_error { " failed" } else { "" };
            batch.content.push(Content::Text(format!("Step {number}, {name}{failed}: {}", reply.text())));
            batch
                .content
                .extend(reply.content.into_iter().filter(|content| !matches!(content, Content::Text(_))));
            fit(&mut batch);
            if reply.is_error {
                batch.is_error = true;
                if number < count {
                    batch.content.push(Content::Text(format!(
                        "Stopped there: {} of {count} steps did not run.",
                        count - number
                    )));
                }
                break;
            }
        }
        Ok(batch)
    }
}

/// Drops the earliest bulk until the reply is one that clients take: the latest screen matters most.
fn fit(reply: &mut Reply) {
    let mut excess = reply.size().saturating_sub(CONTENT_BUDGET);
    for content in &mut reply.content {
        let short = match content {
            _ if excess == 0 => return,
            Content::Text(text) => text.lines().next().unwrap_or_default().chars().take(200).collect(),
            _ => "(Left out, to keep the result under 1 MiB.)".to_owned(),
        };
        let size = content.size();
        *content = Content::Text(short);
        excess = excess.saturating_sub(size.saturating_sub(content.size()));
    }
}

/// An object, or one written as a JSON string: some clients cannot send an object with free keys.
#[derive(Default)]
struct InnerArguments(Arguments);

impl<'de> Deserialize<'de> for InnerArguments {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = match Value::deserialize(deserializer)? {
            Value::String(json) if json.trim().is_empty() => return Ok(Self::default()),
            Value::String(json) => serde_json::from_str(&json)
                .map_err(|error| de::Error::custom(format!("it is not JSON ({error}). Pass an object")))?,
            value => value,
        };
        match value {
            Value::Object(arguments) => Ok(Self(arguments)),
            _ => Err(de::Error::custom("it is JSON, but no object. Pass an object")),
        }
    }
}

impl JsonSchema for InnerArguments {
    fn schema_name() -> Cow<'static, str> {
        "InnerArguments".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"anyOf": [{"type": "object"}, {"type": "string", "description": "As JSON"}]})
    }
}
