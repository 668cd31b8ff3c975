//! The `list_tools` tool.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use tapgate_devices::Fleet;

use super::HostTool;
use crate::call::{Call, ToolSummary};
use crate::text::quoted;
use crate::{Reply, Result};

/// A query that finds this few is a look-up, and the next step is to call one.
const FEW: usize = 3;

/// About 12,000 tokens, half of what the strictest client takes in one result.
const MOST_BYTES: usize = 48_000;

#[derive(Deserialize, JsonSchema)]
pub(super) struct ListTools {
    /// Words to look for in names, packs and descriptions
    query: Option<String>,
    /// Add each tool's schema (default: when at most 3 match)
    schemas: Option<bool>,
}

impl HostTool for ListTools {
    const DESCRIPTION: &str = "Find more tools than are listed here, such as pinch, gestures and the clipboard. Run them with call_tool.";

    async fn run(self, call: &Call, _: &Arc<Fleet>) -> Result<Reply> {
        let query = self.query.unwrap_or_default().to_lowercase();
        let words: Vec<&str> = query.split_whitespace().collect();
        let score = |tool: &ToolSummary| {
            let text = format!("{} {} {}", tool.name, tool.pack, tool.description).to_lowercase();
            words.iter().filter(|word| text.contains(**word)).count()
        };
        call.host.sources.await_expected().await;
        let mut tools: Vec<_> = call.host.catalog().tools().map(|tool| tool.summary(&[])).collect();
        let best = tools.iter().map(score).max().unwrap_or(0);
        if best == 0 && !words.is_empty() {
            return Ok(Reply::from_text(format!(
                "No tool matches {}. Leave out `query` to see them all.",
                quoted(&query)
            )));
        }
        tools.retain(|tool| score(tool) == best);
        tools.sort_by_key(|tool| tool.name != query.trim());
        let schemas = self.schemas.unwrap_or(tools.len() <= FEW);
        let mut text = String::new();
        for ToolSummary { name, pack, description, effect, input_schema, .. } in tools {
            if text.len() > MOST_BYTES {
                text += "There are more. Narrow them with `query`.";
                break;
            }
            text += &format!("{name} ({pack}, {effect}): {description}\n");
            if schemas || (self.schemas.is_none() && name == query.trim()) {
                text += &format!(" {}\n", Value::Object(input_schema));
            }
        }
        Ok(Reply::from_text(text.trim_end()))
    }
}
