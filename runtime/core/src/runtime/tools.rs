//! Offering tools that are no pack's.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::json;
use tapgate_home::Change;

use super::Runtime;
use crate::call::{ExternalTool, Tool, is_portable_name};
use crate::host_tools::host_entries;
use crate::packs::bundled_manifests;
use crate::policy::Origin;
use crate::text::quoted;
use crate::{Arguments, Effect, Error, Result};

/// The name and the schema of each tool that every home has.
pub fn bundled_tools() -> Vec<(String, Arguments)> {
    let entries = host_entries().into_iter().chain(bundled_manifests().flat_map(|pack| pack.tools));
    entries.map(|entry| (entry.name, entry.input_schema)).collect()
}

impl Runtime {
    /// Replaces the tools of a source, and tells the clients. Gives the reason for each one that was left out.
    pub fn offer_tools(&self, source: &str, tools: Vec<ExternalTool>) -> Vec<Error> {
        let catalog = self.host.catalog();
        let is_own = |tool: &Tool| tool.origin == Origin::External && tool.pack == source;
        if let Err(error) = self.check_source(source) {
            return vec![error];
        }
        let (mut offered, mut refusals) = (Vec::<Arc<Tool>>::new(), Vec::new());
        for tool in tools {
            let name = &tool.name;
            let others = catalog.tools().filter(|tool| !is_own(tool)).chain(&offered);
            let holder = others.into_iter().find(|tool| tool.name() == *name).map(|tool| tool.pack.clone());
            if !is_portable_name(name) {
                refusals.push(Error::invalid(format!(
                    "{} was left out: a name is up to 48 of a-z, 0-9 and `_`.",
                    quoted(name)
                )));
            } else if let Some(holder) = holder {
                refusals.push(Error::invalid(format!(
                    "{name} was left out: {holder} has a tool of that name. Rename one."
                )));
            } else {
                offered.push(Arc::new(tool.into_tool(source)));
            }
        }
        self.host.offer(|offers| _ = offers.external.insert(source.into(), offered));
        refusals
    }

    /// Refuses a name under which no tools can be offered.
    pub fn check_source(&self, source: &str) -> Result<()> {
        if self.packs.has(source) {
            return Err(Error::invalid(format!("{} is a pack's name. Choose another.", quoted(source))));
        }
        Ok(())
    }

    /// The names of the tools that a source has on offer.
    pub fn offered_tools(&self, source: &str) -> Vec<String> {
        self.host.sources.tool_names(source)
    }

    pub fn withdraw_tools(&self, source: &str) {
        self.host.offer(|offers| _ = offers.external.remove(source));
    }

    /// Says that a source is about to offer its tools. Until the result is dropped, which must be soon, listings
    /// wait, and so do calls of a `SOURCE__TOOL` that is not there.
    pub fn expect_tools(&self, source: &str) -> impl Send + use<> {
        self.host.sources.expect(source)
    }

    /// Returns once no tools are expected.
    pub async fn await_tools(&self) {
        self.host.sources.await_expected().await;
    }

    /// Returns once the tool is there, or cannot be expected.
    pub async fn await_tool(&self, name: &str) {
        self.host.await_tool(name).await;
    }

    /// By tool, the definition with which the owner marked it as only reading.
    pub async fn read_marks(&self) -> Result<BTreeMap<String, String>> {
        Ok(self.tables().read_marks.clone())
    }

    /// Keeps the owner's mark, or with no definition removes it. The source then offers the tool accordingly.
    pub async fn mark_read(&self, tool: &str, definition: Option<String>) -> Result<()> {
        let effect = if definition.is_some() { Effect::Read } else { Effect::Write };
        let change = Change::read_mark(tool.into(), definition);
        self.host.store.administer(change, "server mark", json!({"tool": tool, "effect": effect})).await
    }

    /// Removes the marks of those tools that now have another definition, and gives the marks that remain.
    pub async fn lapse_read_marks(&self, definitions: Vec<(&str, &str)>) -> Result<BTreeMap<String, String>> {
        let mut marks = self.read_marks().await?;
        for (tool, definition) in definitions {
            if marks.get(tool).is_some_and(|marked| marked != definition) {
                tracing::warn!("{tool} has changed, and counts as a write again");
                self.host.store.change(Change::read_mark(tool.into(), None)).await?;
                marks.remove(tool);
            }
        }
        Ok(marks)
    }
}
