//! Everything on offer at one moment, from every source.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use tapgate_home::Tables;
use tapgate_schemas::listing;
use tapgate_shared::manifest::Manifest;

use super::tool::{Kind, Tool, ToolSummary};
use crate::policy::{Origin, Refusal};
use crate::text::{closest, quoted};
use crate::{Arguments, Error, Result};

/// A model knows the tools by the names that its client gives them, and writes those in a step too.
const CLIENT_PREFIXES: [&str; 3] = ["mcp__tapgate__", "mcp_tapgate_", "tapgate."];

#[derive(Default)]
pub(crate) struct Catalog {
    /// In the order in which they are listed.
    entries: Vec<Arc<Tool>>,
    /// The tools among them, by name and alias.
    tools: HashMap<String, Arc<Tool>>,
    /// Also those that are disabled.
    bundled: Vec<Arc<Manifest>>,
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

impl Catalog {
    pub fn new(entries: impl Iterator<Item = Arc<Tool>>, bundled: Vec<Arc<Manifest>>) -> Self {
        let mut catalog = Self { bundled, ..Self::default() };
        for entry in entries {
            if entry.kind == Kind::Tool {
                // Installing refuses a clash, but a later tapgate may bundle a name that a pack has.
                if catalog.tools.contains_key(entry.name()) {
                    tracing::warn!("{} of {} is left out: its name is taken", entry.name(), entry.pack);
                    continue;
                }
                let names = entry.alias.iter().chain([&entry.manifest.name]);
                catalog.tools.extend(names.map(|name| (name.clone(), Arc::clone(&entry))));
            }
            catalog.entries.push(entry);
        }
        catalog
    }

    pub fn has(&self, name: &str) -> bool {
        self.tools.contains_key(name)
    }

    /// `lister` is what the asker can use to see every tool.
    pub fn find(&self, tables: &Tables, name: &str, lister: &str) -> Result<Arc<Tool>> {
        if let Some(tool) = self.tools.get(name) {
            return Ok(Arc::clone(tool));
        }
        if let Some(refusal) = self.why_withheld(tables, name) {
            return Err(Error::refused(format!("{name} was refused: {refusal}")));
        }
        let like = self.closest_to(name);
        let name = quoted(&name.chars().take(64).collect::<String>());
        Err(Error::invalid(format!("There is no tool named {name}.{like} {lister} shows them all.")))
    }

    /// A sentence to append, with the names that are most like this one, if any are.
    pub fn closest_to(&self, name: &str) -> String {
        let like = closest(name, self.tools().map(|tool| (tool.name(), tool.name())), 3);
        if like.is_empty() { String::new() } else { format!(" Closest: {}.", like.join(", ")) }
    }

    /// The arguments as the policy, the log and the owner see them. Those of the calls that they hold are
    /// normalized too, `depth` deep.
    pub fn normalize(&self, tool: &Tool, arguments: Arguments, depth: usize) -> Arguments {
        let mut arguments = tool.signature().normalize(arguments);
        match (tool.delegates && depth > 0).then(|| tool.name()) {
            Some("call_tool") => self.normalize_inner(&mut arguments, "name", depth - 1),
            Some("batch") => {
                let steps = arguments.get_mut("steps").and_then(Value::as_array_mut).into_iter().flatten();
                steps
                    .filter_map(Value::as_object_mut)
                    .for_each(|step| self.normalize_inner(step, "tool", depth - 1));
            }
            _ => {}
        }
        arguments
    }

    /// A call that names its tool under `key`.
    fn normalize_inner(&self, call: &mut Arguments, key: &str, depth: usize) {
        let Some(name) = call.get(key).and_then(Value::as_str) else { return };
        let unprefixed = CLIENT_PREFIXES.iter().find_map(|prefix| name.strip_prefix(prefix));
        let Some(tool) = self.tools.get(name).or_else(|| self.tools.get(unprefixed?)) else { return };
        call.insert(key.into(), tool.name().into());
        if !call.contains_key("arguments") {
            let (own, beside): (Arguments, Arguments) =
                std::mem::take(call).into_iter().partition(|(name, _)| name == key || name == "device");
            *call = own;
            call.extend((!beside.is_empty()).then(|| ("arguments".into(), beside.into())));
        }
        let Some(arguments) = call.get_mut("arguments") else { return };
        let parsed = arguments.as_str().and_then(|json| serde_json::from_str(json).ok());
        if let Some(inner) = parsed.or_else(|| arguments.as_object_mut().map(std::mem::take)) {
            *arguments = self.normalize(tool, inner, depth).into();
        }
    }

    /// The tools that a session lists, which a model reads on every turn. So the default list is abridged, and a
    /// parameter that several bundled tools share is described only where it first appears.
    pub fn listed(&self, listed_packs: &[String]) -> Vec<ToolSummary> {
        let mut described = HashSet::new();
        let summary = |tool: &Arc<Tool>| {
            let mut summary = tool.summary(listed_packs);
            if let (Some(parameters), []) = (&tool.manifest.listed_parameters, listed_packs) {
                listing::abridge(&mut summary.input_schema, parameters);
            }
            if tool.origin == Origin::Bundled {
                listing::drop_repeated_descriptions(&mut summary.input_schema, &mut described);
            }
            summary
        };
        self.tools().filter(|tool| tool.is_listed(listed_packs)).map(summary).collect()
    }

    /// Why a tool that some pack has is not on offer.
    pub fn why_withheld(&self, tables: &Tables, tool: &str) -> Option<Refusal> {
        tables.packs.iter().find_map(|(name, pack)| {
            let bundled = self.bundled.iter().find(|pack| pack.name == *name).map(|pack| (pack, Some(tool)));
            let own_name = tool.strip_prefix(name).and_then(|rest| rest.strip_prefix('_'));
            let installed = [&pack.approved, &pack.waiting]
                .into_iter()
                .flatten()
                .map(|version| (&version.manifest, own_name));
            let mut candidates = bundled.into_iter().chain(installed);
            candidates.find(|(manifest, wanted)| {
                manifest.tools.iter().any(|entry| Some(entry.name.as_str()) == *wanted)
            })?;
            Some(if pack.enabled {
                Refusal::NotApproved { pack: name.clone() }
            } else {
                Refusal::Disabled { pack: name.clone() }
            })
        })
    }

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
        let fit = |uri| variables("notes://by/{name}/text", uri).map(Value::Object);
        assert_eq!(fit("notes://by/a%20b/text"), Some(serde_json::json!({"name": "a b"})));
        assert_eq!(
            [fit("notes://by//text"), fit("notes://by/a/b/text"), fit("notes://by/a")],
            [None, None, None]
        );
    }
}
