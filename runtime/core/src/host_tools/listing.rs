//! The `list_tools` tool.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use tapgate_devices::Fleet;
use tapgate_schemas::rank;

use super::HostTool;
use crate::call::{Call, Tool, ToolSummary};
use crate::text::quoted;
use crate::{Reply, Result};

/// The next step after a query is to call one of the first few.
const WITH_SCHEMA: usize = 3;

/// Past these, a match is rarely the one that was meant.
const MOST_MATCHES: usize = 12;

/// Each word of a query is looked up in every tool.
const LONGEST_QUERY: usize = 500;

/// About 12,000 tokens, half of what the strictest client takes in one result.
const MOST_BYTES: usize = 48_000;

#[derive(Deserialize, JsonSchema)]
pub(super) struct ListTools {
    /// What you want to do, or a tool's name
    query: Option<String>,
    /// Add each tool's schema (default: the first 3 that match)
    schemas: Option<bool>,
}

impl HostTool for ListTools {
    const DESCRIPTION: &str = "Find more tools, or all of a tool's parameters.";
    const LISTS: &[&str] = &["query"];

    async fn run(self, call: &Call, _: &Arc<Fleet>) -> Result<Reply> {
        let query = self.query.unwrap_or_default().trim().to_lowercase();
        let query: String = query.chars().take(LONGEST_QUERY).collect();
        call.host.sources.await_expected().await;
        let catalog = call.host.catalog();
        let tools: Vec<&Tool> = catalog.tools().map(Arc::as_ref).collect();
        let found = if query.is_empty() { tools } else { matching(&query, &tools) };
        if found.is_empty() {
            return Ok(Reply::from_text(format!(
                "No tool matches {}.{} Leave out `query` to see them all.",
                quoted(&query),
                catalog.closest_to(&query)
            )));
        }
        let mut text = String::new();
        for (place, tool) in found.into_iter().enumerate() {
            if text.len() > MOST_BYTES {
                text += "There are more. Narrow them with `query`.";
                break;
            }
            let ToolSummary { name, pack, description, effect, input_schema, .. } = tool.summary(&[]);
            text += &format!("{name} ({pack}, {effect}): {description}\n");
            if self.schemas.unwrap_or(!query.is_empty() && place < WITH_SCHEMA) {
                text += &format!(" {}\n", Value::Object(input_schema));
            }
        }
        Ok(Reply::from_text(text.trim_end()))
    }
}

/// The tool of that name, the tools of the pack of that name, and then the best matches.
fn matching<'a>(query: &str, tools: &[&'a Tool]) -> Vec<&'a Tool> {
    let all = || 0..tools.len();
    let named = all().filter(|place| tools[*place].name() == query.replace(' ', "_"));
    let in_pack = all().filter(|place| tools[*place].pack == query);
    let mut ranked = rank(query, &Vec::from_iter(tools.iter().map(|tool| &tool.manifest)));
    if ranked.is_empty() {
        // It may be a part of a word.
        let holds = |tool: &Tool| tool.name().contains(query) || tool.manifest.description.contains(query);
        ranked.extend(all().filter(|place| holds(tools[*place])));
    }
    let mut seen = vec![false; tools.len()];
    let places = named.chain(in_pack).chain(ranked.into_iter().take(MOST_MATCHES));
    places.filter(|place| !std::mem::replace(&mut seen[*place], true)).map(|place| tools[place]).collect()
}
