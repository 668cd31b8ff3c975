//! Tools that are no pack's: another MCP server's, or the embedding program's own.

use std::collections::BTreeMap;
use std::sync::Arc;

use async_trait::async_trait;
use serde_json::{Value, json};
use tapgate_shared::manifest::Entry;

use super::{Handler, Tool, is_portable_name};
use crate::call::Call;
use crate::packs::is_invisible;
use crate::policy::Origin;
use crate::store::Change;
use crate::text::quoted;
use crate::{Arguments, Effect, Error, Progress, Reply, Result, Runtime};

/// It passes the same checks as any tool, and is logged like one. It runs outside the sandbox. Its
/// description and schema lose their hidden characters.
pub struct ExternalTool {
    /// Lower-case letters, digits and `_`, at most 48.
    pub name: String,
    /// Another name that `call_tool` takes.
    pub alias: Option<String>,
    pub description: String,
    pub effect: Effect,
    pub input_schema: Arguments,
    pub handler: Arc<dyn ToolHandler>,
}

#[async_trait]
pub trait ToolHandler: Send + Sync {
    /// The arguments fit the schema, and the owner's rules allow the call. Cancelling drops the future.
    async fn call(&self, call: ToolCall, arguments: Arguments) -> Result<Reply>;
}

/// The call that a [`ToolHandler`] serves.
#[derive(Clone)]
pub struct ToolCall(Call);

impl ToolCall {
    pub fn client(&self) -> &str {
        self.0.session.client().name()
    }

    pub fn report(&self, progress: Progress) {
        self.0.report(progress);
    }

    /// Calls another tool, which is checked as if the client had called it.
    pub async fn call_tool(&self, tool: &str, arguments: Arguments) -> Reply {
        self.0.inner().run(tool.into(), arguments).await
    }
}

impl Runtime {
    /// Replaces the tools of a source, and tells the clients. Gives the reason for each one that was left out.
    pub fn offer_tools(&self, source: &str, tools: Vec<ExternalTool>) -> Vec<Error> {
        let catalog = self.catalog();
        let is_own = |tool: &Tool| tool.origin == Origin::External && tool.pack == source;
        if self.is_pack(source) {
            return vec![Error::invalid(format!("{} is a pack's name. Choose another.", quoted(source)))];
        }
        let (mut offered, mut refusals) = (Vec::<Arc<Tool>>::new(), Vec::new());
        for ExternalTool { name, alias, description, effect, input_schema, handler } in tools {
            let others = catalog.tools().filter(|tool| !is_own(tool)).chain(&offered);
            let holder = others.into_iter().find(|tool| tool.name() == name).map(|tool| tool.pack.clone());
            if !is_portable_name(&name) {
                refusals.push(Error::invalid(format!(
                    "{} was left out: a name is up to 48 of a-z, 0-9 and `_`.",
                    quoted(&name)
                )));
            } else if let Some(holder) = holder {
                refusals.push(Error::invalid(format!(
                    "{name} was left out: {holder} has a tool of that name. Rename one."
                )));
            } else {
                let (description, input_schema) = (visible(&description), visible_schema(input_schema));
                let entry = Entry { name, description, effect, input_schema, ..Entry::default() };
                offered.push(Arc::new(Tool {
                    alias,
                    origin: Origin::External,
                    ..Tool::new(source, entry, Arc::new(Outside(handler)))
                }));
            }
        }
        self.sources.external.lock().insert(source.into(), offered);
        self.rebuild_catalog();
        refusals
    }

    /// The names of the tools that a source has on offer.
    pub fn offered_tools(&self, source: &str) -> Vec<String> {
        self.sources
            .external
            .lock()
            .get(source)
            .into_iter()
            .flatten()
            .map(|tool| tool.name().into())
            .collect()
    }

    pub fn withdraw_tools(&self, source: &str) {
        self.sources.external.lock().remove(source);
        self.rebuild_catalog();
    }

    /// Says that a source is about to offer its tools. Until the result is dropped, which must be soon, listings
    /// wait, and so do calls of a `SOURCE__TOOL` that is not there.
    pub fn expect_tools(&self, source: &str) -> impl Send + use<> {
        self.sources.external.lock().entry(source.into()).or_default();
        self.sources.expected.token()
    }

    /// Returns once no tools are expected.
    pub async fn await_tools(&self) {
        // Closing only lets `wait` end; tokens can still be taken.
        self.sources.expected.close();
        self.sources.expected.wait().await;
    }

    /// Returns once the tool is there, or cannot be expected.
    pub async fn await_tool(&self, name: &str) {
        if !name.contains("__") && !name.contains("::") {
            return;
        }
        let mut events = self.subscribe();
        let arrival = async {
            while !self
                .catalog()
                .tools()
                .any(|tool| tool.name() == name || tool.alias.as_deref() == Some(name))
            {
                // Any event, and having missed some, is a reason to look again.
                let _ = events.recv().await;
            }
        };
        tokio::select! {
            () = arrival => {}
            () = self.await_tools() => {}
        }
    }

    /// By tool, the definition with which the owner marked it as only reading.
    pub async fn read_marks(&self) -> Result<BTreeMap<String, String>> {
        self.store.read_marks().await
    }

    /// Keeps the owner's mark, or with no definition removes it. The source then offers the tool accordingly.
    pub async fn mark_read(&self, tool: &str, definition: Option<String>) -> Result<()> {
        let effect = if definition.is_some() { Effect::Read } else { Effect::Write };
        let change = Change::read_mark(tool.into(), definition);
        self.administer(change, "server mark", json!({"tool": tool, "effect": effect})).await
    }

    /// Removes the marks of those tools that now have another definition, and gives the marks that remain.
    pub async fn lapse_read_marks(&self, definitions: Vec<(&str, &str)>) -> Result<BTreeMap<String, String>> {
        let mut marks = self.read_marks().await?;
        for (tool, definition) in definitions {
            if marks.get(tool).is_some_and(|marked| marked != definition) {
                tracing::warn!("{tool} has changed, and counts as a write again");
                self.change(Change::read_mark(tool.into(), None)).await?;
                marks.remove(tool);
            }
        }
        Ok(marks)
    }

    pub(crate) fn is_source(&self, name: &str) -> bool {
        self.sources.external.lock().contains_key(name)
    }
}

fn visible(text: &str) -> String {
    text.replace('\t', " ").replace(is_invisible, "")
}

fn visible_schema(schema: Arguments) -> Arguments {
    fn clean(value: Value) -> Value {
        match value {
            Value::String(text) => visible(&text).into(),
            Value::Array(items) => items.into_iter().map(clean).collect(),
            Value::Object(members) => visible_schema(members).into(),
            other => other,
        }
    }
    schema.into_iter().map(|(key, value)| (visible(&key), clean(value))).collect()
}

struct Outside(Arc<dyn ToolHandler>);

#[async_trait]
impl Handler for Outside {
    async fn call(&self, call: &Call, _: &Arc<Tool>, arguments: Arguments) -> Result<Reply> {
        self.0.call(ToolCall(call.clone()), arguments).await
    }
}
