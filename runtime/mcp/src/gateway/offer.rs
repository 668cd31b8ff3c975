//! A server's tools under names that every client takes.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::Value;
use sha2::{Digest, Sha256};
use tapgate_runtime::text::quoted;
use tapgate_runtime::{Arguments, Effect, ExternalTool, ToolHandler};

use super::{ServerEntry, ServerTool, schema};

const LONGEST_NAME: usize = 48;
/// Leaves at least half of a tool's name to the tool.
const LONGEST_SERVER_NAME: usize = 22;
const DIGEST_IN_NAME: usize = 6;
/// Several times what any client takes.
const MOST_TOOLS: usize = 512;
const LONGEST_DESCRIPTION: usize = 8000;

/// The digest of the definition that was marked, by tool.
type Marks = BTreeMap<String, String>;

#[derive(Clone, PartialEq)]
pub struct Definition {
    pub name: String,
    pub alias: String,
    /// What the server calls it.
    pub own_name: String,
    /// Of all that the server says about it.
    pub digest: String,
    description: String,
    input_schema: Arguments,
}

/// The tools to offer, and why others are left out.
pub fn select(entry: &ServerEntry, definitions: &[Value]) -> (Vec<Definition>, Vec<String>) {
    let (mut tools, mut left_out) = (Vec::<Definition>::new(), Vec::new());
    for definition in definitions {
        let Some(own_name) = definition["name"].as_str().filter(|name| !name.is_empty()) else {
            left_out.push("A tool without a name was left out. Tell the server's author.".into());
            continue;
        };
        let is_among = |names: &Vec<String>| names.iter().any(|name| name == own_name);
        if is_among(&entry.excluded_tools) || !entry.only_tools.as_ref().is_none_or(is_among) {
            continue;
        }
        if tools.len() == MOST_TOOLS {
            left_out.push(format!(
                "Tools past the first {MOST_TOOLS} were left out. Choose with `includeTools`."
            ));
            break;
        }
        let prefix = entry.prefix();
        let name = format!("{prefix}__{}", portable(own_name, LONGEST_NAME - prefix.len() - 2));
        if let Some(twin) = tools.iter().find(|tool| tool.name == name) {
            let (own_name, twin) = (quoted(own_name), quoted(&twin.own_name));
            left_out
                .push(format!("{own_name} was left out: {twin} is {name} too. Choose with `excludeTools`."));
            continue;
        }
        let description = ["description", "title"].iter().find_map(|key| definition[key].as_str());
        let mut sorted = definition.clone();
        sorted.sort_all_objects();
        tools.push(Definition {
            name,
            alias: format!("{}::{own_name}", entry.name),
            own_name: own_name.into(),
            digest: digest(&sorted.to_string()),
            description: description.unwrap_or(own_name).chars().take(LONGEST_DESCRIPTION).collect(),
            input_schema: schema::portable(&definition["inputSchema"]),
        });
    }
    (tools, left_out)
}

pub fn server_name(name: &str) -> String {
    let name = name.trim_matches(|character: char| !character.is_alphanumeric());
    let start = if name.starts_with(|first: char| first.is_ascii_alphabetic()) { "" } else { "mcp_" };
    portable(&format!("{start}{name}"), LONGEST_SERVER_NAME)
}

pub fn digest(text: &str) -> String {
    Sha256::digest(text).iter().map(|byte| format!("{byte:02x}")).collect()
}

impl Definition {
    pub fn summary(&self, marks: &Marks) -> ServerTool {
        ServerTool {
            name: self.name.clone(),
            effect: self.effect(marks),
            description: self.description.clone(),
        }
    }

    pub fn external(&self, marks: &Marks, handler: Arc<dyn ToolHandler>) -> ExternalTool {
        let Self { name, alias, description, input_schema, .. } = self.clone();
        ExternalTool {
            name,
            alias: Some(alias),
            description,
            effect: self.effect(marks),
            input_schema,
            handler,
        }
    }

    /// A server's own `readOnlyHint` is only its word.
    fn effect(&self, marks: &Marks) -> Effect {
        if marks.get(&self.name) == Some(&self.digest) { Effect::Read } else { Effect::Write }
    }
}

/// Where letters are lost, a digest keeps names apart.
fn portable(name: &str, longest: usize) -> String {
    let mut plain =
        name.to_ascii_lowercase().replace(|character: char| !character.is_ascii_alphanumeric(), "_");
    if plain.len() > longest || !name.is_ascii() {
        plain.truncate(longest - DIGEST_IN_NAME - 1);
        plain = format!("{}_{}", plain.trim_end_matches('_'), &digest(name)[..DIGEST_IN_NAME]);
    }
    plain
}
