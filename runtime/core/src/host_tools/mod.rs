//! The host's own tools. They operate no phone except through other tools or the gate.

mod ask_owner;
mod batch;
mod devices;
mod listing;
mod undo;

use std::marker::PhantomData;
use std::sync::Arc;

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tapgate_devices::Fleet;
use tapgate_shared::manifest::{Capability, Entry};

use crate::call::{Call, HOST_PACK, Handler, Tool, with_device};
use crate::gate::{Gate, UNDOING};
use crate::{Arguments, Effect, Error, Reply, Result};

pub(crate) fn host_tools(fleet: &Arc<Fleet>) -> [Tool; 7] {
    definitions().map(|Definition { entry, handler, delegates }| Tool {
        delegates,
        ..Tool::new(HOST_PACK, entry, handler(Arc::clone(fleet)))
    })
}

pub(crate) fn host_entries() -> [Entry; 7] {
    definitions().map(|definition| definition.entry)
}

struct Definition {
    entry: Entry,
    handler: fn(Arc<Fleet>) -> Arc<dyn Handler>,
    delegates: bool,
}

fn definitions() -> [Definition; 7] {
    let delegating = |tool| Definition { delegates: true, ..tool };
    let on_phone = |tool: Definition| Definition { entry: with_device(tool.entry), ..tool };
    let mut undo = define::<undo::Undo>("undo", "revert, restore, roll back");
    undo.entry = Entry { effect: Effect::Write, unlisted: true, uses: vec![UNDOING], ..undo.entry };
    let keywords = "captcha, human, person, by hand, hand over, take over, two-factor, consent";
    let mut ask_owner = on_phone(define::<ask_owner::AskOwner>("ask_owner", keywords));
    ask_owner.entry = Entry { unlisted: true, uses: vec![Capability::Screen], ..ask_owner.entry };
    [
        define::<devices::Devices>(
            "devices",
            "attached, connected, emulator, serial, switch to another phone, reserve",
        ),
        define::<listing::ListTools>("list_tools", "search, help"),
        delegating(on_phone(define::<batch::CallTool>("call_tool", "invoke"))),
        delegating(on_phone(define::<batch::Batch>(
            "batch",
            "several, multiple actions, at once, sequence, chain, steps",
        ))),
        delegating(define::<Job>("job", "background, running, result")),
        undo,
        ask_owner,
    ]
}

/// A host tool is its arguments.
trait HostTool: DeserializeOwned + JsonSchema + 'static {
    const DESCRIPTION: &str;
    /// The optional parameters that the default list shows.
    const LISTS: &[&str] = &[];

    fn run(self, call: &Call, _: &Arc<Fleet>) -> impl Future<Output = Result<Reply>> + Send;
}

#[derive(Deserialize, JsonSchema)]
struct Job {
    id: String,
    #[serde(default)]
    cancel: bool,
}

impl HostTool for Job {
    const DESCRIPTION: &str = "Wait for a slow call that went on as a job, or cancel it.";
    const LISTS: &[&str] = &["cancel"];

    async fn run(self, call: &Call, _: &Arc<Fleet>) -> Result<Reply> {
        let jobs = &call.host.jobs;
        if self.cancel { jobs.cancel(&self.id).await } else { jobs.wait(call, &self.id).await }
    }
}

fn define<T: HostTool>(name: &str, keywords: &str) -> Definition {
    let entry = Entry {
        name: name.into(),
        description: T::DESCRIPTION.into(),
        input_schema: tapgate_shared::schema::of::<T>(),
        listed_parameters: Some(T::LISTS.iter().map(ToString::to_string).collect()),
        keywords: keywords.split(", ").map(Into::into).collect(),
        ..Entry::default()
    };
    Definition { entry, handler: |fleet| Arc::new(Typed::<T>(fleet, PhantomData)), delegates: false }
}

struct Typed<T>(Arc<Fleet>, PhantomData<fn() -> T>);

#[async_trait]
impl<T: HostTool> Handler for Typed<T> {
    async fn call(&self, call: &Call, tool: &Arc<Tool>, arguments: Arguments) -> Result<Reply> {
        if tool.delegates {
            let mut gate = Gate::new(call.clone(), Arc::clone(tool), Arc::clone(&self.0));
            gate.ask_before_steps(&arguments, || arguments.values().any(|value| names_input(call, value)))
                .await?;
        }
        let running = serde_path_to_error::deserialize::<_, T>(arguments)
            .map_err(|error| {
                Error::invalid(format!("{} was not run: `{}`: {}.", tool.name(), error.path(), error.inner()))
            })?
            .run(call, &self.0);
        running.await
    }
}

/// Whether any of it is the name of a tool that may send input.
fn names_input(call: &Call, value: &Value) -> bool {
    let sends = |tool: Arc<Tool>| {
        tool.manifest.uses.iter().any(|used| matches!(used, Capability::Input | Capability::Tools))
    };
    match value {
        Value::String(name) => call.host.catalog().has(name) && call.find_tool(name).is_ok_and(sends),
        Value::Array(items) => items.iter().any(|item| names_input(call, item)),
        Value::Object(fields) => fields.values().any(|field| names_input(call, field)),
        _ => false,
    }
}
