//! The host's own tools. They reach no phone except through other tools.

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
use tapgate_shared::manifest::Entry;

use crate::call::Call;
use crate::tools::{HOST_PACK, Handler, Tool};
use crate::{Arguments, Error, Reply, Result};

pub(crate) fn all() -> [Tool; 6] {
    let delegating = |mut tool: Tool| {
        tool.delegates = true;
        tool
    };
    [
        tool::<devices::Devices>("devices"),
        tool::<listing::ListTools>("list_tools"),
        delegating(tool::<batch::CallTool>("call_tool").taking_device()),
        delegating(tool::<batch::Batch>("batch").taking_device()),
        delegating(tool::<Job>("job")),
        undo::tool(),
    ]
}

/// A host tool is its arguments.
trait HostTool: DeserializeOwned + JsonSchema + 'static {
    const DESCRIPTION: &str;

    fn run(self, call: &Call) -> impl Future<Output = Result<Reply>> + Send;
}

#[derive(Deserialize, JsonSchema)]
struct Job {
    id: String,
    /// Stop it
    #[serde(default)]
    cancel: bool,
}

impl HostTool for Job {
    const DESCRIPTION: &str = "Wait for a call that took over 8 s and went on as a job, or cancel it.";

    async fn run(self, call: &Call) -> Result<Reply> {
        let jobs = &call.runtime().jobs;
        if self.cancel { jobs.cancel(&self.id).await } else { jobs.wait(call, &self.id).await }
    }
}

fn tool<T: HostTool>(name: &str) -> Tool {
    let input_schema = tapgate_shared::schema::of::<T>();
    let manifest =
        Entry { name: name.into(), description: T::DESCRIPTION.into(), input_schema, ..Entry::default() };
    Tool::new(HOST_PACK, manifest, Arc::new(Typed::<T>(PhantomData)))
}

struct Typed<T>(PhantomData<fn() -> T>);

#[async_trait]
impl<T: HostTool> Handler for Typed<T> {
    async fn call(&self, call: &Call, tool: &Arc<Tool>, arguments: Arguments) -> Result<Reply> {
        let running = serde_path_to_error::deserialize::<_, T>(arguments)
            .map_err(|error| {
                Error::invalid(format!("{} was not run: `{}`: {}.", tool.name(), error.path(), error.inner()))
            })?
            .run(call);
        running.await
    }
}
