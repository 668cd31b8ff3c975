//! What a pack says of itself: the JSON that `describe` returns.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// Room for a few readings of the screen by the slowest driver.
const DEFAULT_TIMEOUT_MS: u32 = 60_000;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    pub name: String,
    pub version: String,
    pub description: String,
    #[serde(default)]
    pub tools: Vec<Entry>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub prompts: Vec<Entry>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub resources: Vec<Entry>,
    /// Told of every action, once the owner has granted that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub observer: Option<Entry>,
    /// Tools that only the owner can call, and no client.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub owner_tools: Vec<Entry>,
}

/// A tool, prompt, resource or observer. No two in a pack share a name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Entry {
    pub name: String,
    pub description: String,
    pub effect: Effect,
    pub uses: Vec<Capability>,
    /// What it may reach with `settings`, `files` and `command`: keys, folders and argument lists.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub scopes: BTreeMap<Capability, Vec<String>>,
    pub timeout_ms: u32,
    /// Left out of the default tool list, and reached through `call_tool`.
    pub unlisted: bool,
    /// The parameters that the default list shows beside the required ones, if not all. The rest still work.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub listed_parameters: Option<Vec<String>>,
    /// Other words and phrases by which `list_tools` finds it. No client sees them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub keywords: Vec<String>,
    /// For an observer, the read tools of whose successful calls it is told too.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub watched_reads: Vec<String>,
    /// Its rule until the owner sets one. A third party's write tool is denied whatever this says.
    pub default_rule: Verdict,
    /// The host adds `device` to a tool's. A property marked `writeOnly` is kept out of the activity log.
    pub input_schema: Map<String, Value>,
    /// A resource's address, whose scheme is the pack's name. Each `{variable}` in it is an argument.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub uri: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mime_type: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Effect {
    Read,
    Write,
}

/// Later is stricter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Allow,
    Ask,
    Deny,
}

/// Each is the WIT interface of the same name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Capability {
    Screen,
    Info,
    Logs,
    Notifications,
    Input,
    Apps,
    Clipboard,
    Packages,
    Settings,
    Files,
    Library,
    Folders,
    Web,
    Location,
    Connect,
    Command,
    Tools,
    Observe,
    State,
}

impl Default for Entry {
    fn default() -> Self {
        Self {
            name: String::new(),
            description: String::new(),
            effect: Effect::Read,
            uses: Vec::new(),
            scopes: BTreeMap::new(),
            timeout_ms: DEFAULT_TIMEOUT_MS,
            unlisted: false,
            listed_parameters: None,
            keywords: Vec::new(),
            watched_reads: Vec::new(),
            default_rule: Verdict::Allow,
            input_schema: Map::from_iter([
                ("type".into(), "object".into()),
                ("properties".into(), Map::new().into()),
            ]),
            uri: None,
            mime_type: None,
        }
    }
}

impl Entry {
    pub fn scope(&self, capability: Capability) -> &[String] {
        self.scopes.get(&capability).map_or(&[], Vec::as_slice)
    }
}

impl Manifest {
    pub fn to_json(&self) -> String {
        format!("{:#}", serde_json::json!(self))
    }
}

impl fmt::Display for Effect {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(formatter)
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(formatter)
    }
}

impl fmt::Display for Capability {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(formatter)
    }
}
