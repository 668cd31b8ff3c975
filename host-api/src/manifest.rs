//! What a pack says of itself: the JSON that `describe` returns.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// Room for a few readings of the screen by the slowest driver.
pub const DEFAULT_TIMEOUT_MS: u32 = 60_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    pub name: String,
    pub version: String,
    pub description: String,
    pub tools: Vec<ToolManifest>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ToolManifest {
    pub name: String,
    pub description: String,
    pub effect: Effect,
    pub uses: Vec<Capability>,
    pub timeout_ms: u32,
    /// Left out of the default tool list, and reached through `call_tool`.
    #[serde(default)]
    pub unlisted: bool,
    /// The host adds `device`. A property marked `writeOnly` is kept out of the activity log.
    pub input_schema: Map<String, Value>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Effect {
    Read,
    Write,
}

/// Each is the WIT interface of the same name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Capability {
    Screen,
    Info,
    Input,
    Apps,
    Clipboard,
    Library,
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

impl fmt::Display for Capability {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(formatter)
    }
}
