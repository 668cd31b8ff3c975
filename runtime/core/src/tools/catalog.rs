//! Everything on offer at one moment, from every source.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use parking_lot::{Mutex, RwLock};
use serde::{Deserialize, Serialize};

use super::{Kind, Tool};
use crate::text::{closest, quoted};
use crate::{Arguments, Error, Event, Result, Runtime, host_tools};

#[derive(Default)]
pub(crate) struct Sources {
    /// By source. Held while the catalog is rebuilt, so that the last change is the one that stays.
    pub(super) external: Mutex<BTreeMap<String, Vec<Arc<Tool>>>>,
    /// Holds a token for each source whose tools are about to arrive.
    pub(super) expected: tokio_util::task::TaskTracker,
    catalog: RwLock<Arc<Catalog>>,
}

#[derive(Default)]
pub(crate) struct Catalog {
    /// In the order in which they are listed.
    entries: Vec<Arc<Tool>>,
    /// The tools among them, by name and alias.
    tools: HashMap<String, Arc<Tool>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PromptSummary {
    pub name: String,
    pub description: String,
    /// Its properties are all strings.
    pub input_schema: Arguments,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ResourceSummary {
    /// A template, if it holds a `{variable}`.
    pub uri: String,
    pub name: String,
    pub description: String,
    pub mime_type: Option<String>,
}

impl Runtime {
    pub(crate) fn catalog(&self) -> Arc<Catalog> {
        Arc::clone(&self.sources.catalog.read())
    }

    pub(crate) fn rebuild_catalog(&self) {
        let external = self.sources.external.lock();
        let own = host_tools::all().into_iter().chain(self.packs.entries(&self.tables())).map(Arc::new);
        let mut catalog = Catalog::default();
        for entry in own.chain(external.values().flatten().cloned()) {
            // Installing refuses a clash, but a later tapgate may bundle a name that a pack has.
            if entry.kind == Kind::Tool && catalog.tools.contains_key(entry.name()) {
                tracing::warn!("{} of {} is left out: its name is taken", entry.name(), entry.pack);
                continue;
            }
            if entry.kind == Kind::Tool {
                catalog.tools.extend(
                    entry
                        .alias
                        .iter()
                        .chain([&entry.manifest.name])
                        .map(|name| (name.clone(), Arc::clone(&entry))),
                );
            }
            catalog.entries.push(entry);
        }
        *self.sources.catalog.write() = Arc::new(catalog);
        self.announce(Event::Offer);
    }

    /// `lister` is what the asker can use to see every tool.
    pub(crate) fn find_tool(&self, name: &str, lister: &str) -> Result<Arc<Tool>> {
        let catalog = self.catalog();
        if let Some(tool) = catalog.tools.get(name) {
            return Ok(Arc::clone(tool));
        }
        if let Some(refusal) = self.packs.why_withheld(&self.tables(), name) {
            return Err(Error::refused(format!("{name} was refused: {refusal}")));
        }
        let like = closest(name, catalog.tools().map(|tool| (tool.name(), tool.name())), 3);
        let like = if like.is_empty() { String::new() } else { format!(" Closest: {}.", like.join(", ")) };
        let name: String = name.chars().take(64).collect();
        Err(Error::invalid(format!(
            "There is no tool named {}.{like} {lister} shows them all.",
            quoted(&name)
        )))
    }
}

impl Catalog {
    pub fn tools(&self) -> impl Iterator<Item = &Arc<Tool>> {
        self.of_kind(Kind::Tool)
    }

    pub fn of_kind(&self, kind: Kind) -> impl Iterator<Item = &Arc<Tool>> {
        self.entries.iter().filter(move |entry| entry.kind == kind)
    }

    pub fn prompts(&self) -> Vec<PromptSummary> {
        let summary = |prompt: &Arc<Tool>| PromptSummary {
            name: prompt.name().into(),
            description: prompt.manifest.description.clone(),
            input_schema: prompt.manifest.input_schema.clone(),
        };
        self.of_kind(Kind::Prompt).map(summary).collect()
    }

    pub fn resources(&self) -> Vec<ResourceSummary> {
        let summary = |resource: &Arc<Tool>| ResourceSummary {
            uri: resource.manifest.uri.clone().unwrap_or_default(),
            name: resource.name().into(),
            description: resource.manifest.description.clone(),
            mime_type: resource.manifest.mime_type.clone(),
        };
        self.of_kind(Kind::Resource).map(summary).collect()
    }

    pub fn prompt(&self, name: &str) -> Option<Arc<Tool>> {
        self.of_kind(Kind::Prompt).find(|prompt| prompt.name() == name).cloned()
    }

    pub fn resource(&self, uri: &str) -> Option<(Arc<Tool>, Arguments)> {
        let matching = self
            .of_kind(Kind::Resource)
            .filter_map(|resource| Some((resource, variables(resource.manifest.uri.as_ref()?, uri)?)));
        matching
            .min_by_key(|(_, variables)| variables.len())
            .map(|(resource, variables)| (Arc::clone(resource), variables))
    }

    pub fn owner_tool(&self, pack: &str, name: &str) -> Option<Arc<Tool>> {
        self.of_kind(Kind::OwnerTool).find(|tool| tool.pack == pack && tool.own_name() == name).cloned()
    }
}

/// What each `{variable}` of the template stands for in `uri`, if it fits. A variable is one whole segment.
fn variables(template: &str, uri: &str) -> Option<Arguments> {
    let mut variables = Arguments::new();
    let mut given = uri.split('/');
    for wanted in template.split('/') {
        let segment = given.next()?;
        match wanted.strip_prefix('{').and_then(|name| name.strip_suffix('}')) {
            Some(name) if !segment.is_empty() => {
                variables.insert(
                    name.into(),
                    percent_encoding::percent_decode_str(segment).decode_utf8_lossy().into(),
                );
            }
            _ if wanted == segment => {}
            _ => return None,
        }
    }
    given.next().is_none().then_some(variables)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_template_takes_whole_segments() {
        let fit = |uri| variables("notes://by/{name}/text", uri).map(serde_json::Value::Object);
        assert_eq!(fit("notes://by/a%20b/text"), Some(serde_json::json!({"name": "a b"})));
        assert_eq!(
            [fit("notes://by//text"), fit("notes://by/a/b/text"), fit("notes://by/a")],
            [None, None, None]
        );
    }
}
