//! Tools, wherever they come from.

mod arguments;

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tapgate_host_api::manifest::ToolManifest;

use crate::call::Call;
use crate::text::{closest, quoted};
use crate::{Arguments, Effect, Error, Reply, Result};

pub(crate) const HOST_PACK: &str = "host";

/// A source of tools gives one of these for each. By the time it runs, the arguments fit the schema and the
/// policy has allowed the call.
#[async_trait]
pub(crate) trait Handler: Send + Sync {
    async fn call(&self, call: &Call, tool: &Arc<Tool>, arguments: Arguments) -> Result<Reply>;
}

pub(crate) struct Tool {
    pub pack: String,
    /// Its schema includes `device` if it takes one.
    pub manifest: ToolManifest,
    pub handler: Arc<dyn Handler>,
    /// It runs or steers other calls, each of which is checked and logged by itself.
    pub delegates: bool,
    validator: OnceLock<Result<jsonschema::Validator>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ToolSummary {
    pub name: String,
    pub pack: String,
    pub description: String,
    /// `write` also for the tools that call other tools.
    pub effect: Effect,
    pub listed: bool,
    pub input_schema: Arguments,
}

impl Tool {
    pub fn new(pack: &str, manifest: ToolManifest, handler: Arc<dyn Handler>) -> Self {
        Self { pack: pack.into(), manifest, handler, delegates: false, validator: OnceLock::new() }
    }

    #[must_use]
    pub fn taking_device(mut self) -> Self {
        let properties = self.manifest.input_schema.entry("properties").or_insert_with(|| json!({}));
        properties["device"] =
            json!({"description": "Serial or name, if there are several phones", "type": "string"});
        self
    }

    pub fn name(&self) -> &str {
        &self.manifest.name
    }

    pub fn summary(&self, listed_packs: &[String]) -> ToolSummary {
        let listed = match listed_packs {
            [] => !self.manifest.unlisted,
            packs => self.pack == HOST_PACK || packs.contains(&self.pack),
        };
        ToolSummary {
            name: self.name().into(),
            pack: self.pack.clone(),
            description: self.manifest.description.clone(),
            effect: if self.delegates { Effect::Write } else { self.manifest.effect },
            listed,
            input_schema: self.manifest.input_schema.clone(),
        }
    }
}

pub(crate) struct Catalog {
    /// In the order in which they are listed.
    tools: Vec<Arc<Tool>>,
    places: HashMap<String, usize>,
}

impl Catalog {
    pub fn new(tools: impl IntoIterator<Item = Tool>) -> Self {
        let tools: Vec<Arc<Tool>> = tools.into_iter().map(Arc::new).collect();
        let places = tools.iter().enumerate().map(|(place, tool)| (tool.name().to_owned(), place)).collect();
        Self { tools, places }
    }

    pub fn iter(&self) -> impl Iterator<Item = &Arc<Tool>> {
        self.tools.iter()
    }

    /// `lister` is what the asker can use to see every tool.
    pub fn find(&self, name: &str, lister: &str) -> Result<Arc<Tool>> {
        if let Some(place) = self.places.get(name) {
            return Ok(Arc::clone(&self.tools[*place]));
        }
        let like = closest(name, self.iter().map(|tool| (tool.name(), tool.name())), 3);
        let like = if like.is_empty() { String::new() } else { format!(" Closest: {}.", like.join(", ")) };
        let name: String = name.chars().take(64).collect();
        Err(Error::invalid(format!(
            "There is no tool named {}.{like} {lister} shows them all.",
            quoted(&name)
        )))
    }
}
