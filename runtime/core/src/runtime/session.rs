//! A session, as whoever serves its client uses it.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};
use tapgate_home::{Client, DeviceId};
use tapgate_requests::Answer;
use tokio::sync::mpsc;

use super::Runtime;
use crate::call::{Call, Catalog, Presence, PromptSummary, ResourceSummary, Running, ToolSummary};
use crate::session::{Choose, DeviceChoice, Note, SessionHandle, SessionOptions, Trial, TrialState};
use crate::text::quoted;
use crate::{Arguments, Error, Reply, Result};

const LONGEST_CLIENT_NAME: usize = 64;

/// Cheap to clone. Its state goes when the last clone and the last job do.
#[derive(Clone)]
pub struct Session {
    runtime: Runtime,
    handle: Arc<SessionHandle>,
    presence: Option<Presence>,
}

/// What a session has chosen for itself, and takes along to the next host.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Choices {
    device: DeviceChoice,
    reserved: Vec<DeviceId>,
}

impl Runtime {
    pub fn open_session(&self, options: SessionOptions) -> Result<Session> {
        self.session_of(options.client.as_deref().map(|label| Client::Label(shortened(label))), options)
    }

    /// For a client that has proved itself: `holder` is from [`Self::token_holder`].
    pub fn open_session_for(&self, holder: String, options: SessionOptions) -> Result<Session> {
        self.session_of(Some(Client::Token(holder)), options)
    }

    /// For one run of a test by the owner.
    pub fn open_trial(&self, options: SessionOptions, plan: Trial, notes: mpsc::Sender<Note>) -> Session {
        let (client, trial) =
            (options.client.clone().map(Client::Label), TrialState { plan, notes, app: OnceLock::new() });
        client.iter().for_each(|client| self.host.store.note_client(client.name()));
        let handle = SessionHandle::open(&self.host.actors, client, options, Some(trial));
        Session { runtime: self.clone(), handle, presence: None }
    }

    fn session_of(&self, client: Option<Client>, options: SessionOptions) -> Result<Session> {
        let (catalog, tables) = (self.host.catalog(), self.tables());
        let mut packs: Vec<&str> = catalog.tools().map(|tool| tool.pack.as_str()).collect();
        packs.dedup();
        let is_known = |name: &&String| {
            // A server's tools may not have arrived yet.
            let source = name.split_once("__").map_or(name.as_str(), |(source, _)| source);
            packs.contains(&name.as_str())
                || tables.packs.contains_key(*name)
                || self.host.sources.has(source)
                || self.host.sources.has(name)
                || catalog.tools().any(|tool| tool.name() == *name)
                || catalog.why_withheld(&tables, name).is_some()
        };
        if let Some(unknown) = options.packs.iter().find(|pack| !is_known(pack)) {
            let (unknown, packs) = (quoted(unknown), packs.join(", "));
            return Err(Error::invalid(format!(
                "`--tools` names {unknown}, which is no pack or tool. The packs are {packs}."
            )));
        }
        client.iter().for_each(|client| self.host.store.note_client(client.name()));
        self.packs.warm_up();
        Ok(Session {
            runtime: self.clone(),
            handle: SessionHandle::open(&self.host.actors, client, options, None),
            presence: None,
        })
    }
}

impl Session {
    pub fn runtime(&self) -> &Runtime {
        &self.runtime
    }

    /// For a client that may go without a word. Its jobs write nothing once it has been away for a while.
    pub fn attended_by(self, presence: &Presence) -> Self {
        Self { presence: Some(presence.clone()), ..self }
    }

    /// Takes what the client calls itself for its name, unless it has one already.
    pub fn name_client(&self, name: &str) {
        let client = self.handle.client.get_or_init(|| Client::Claim(shortened(name)));
        self.runtime.host.store.note_client(client.name());
    }

    pub fn choices(&self) -> Choices {
        let device = self.handle.choice.borrow().clone();
        Choices { device, reserved: self.runtime.fleet.reserved_by(&self.handle.client) }
    }

    /// Takes up an earlier session's choices. A phone that another has reserved meanwhile stays theirs.
    pub async fn resume(&self, Choices { device, reserved }: Choices) {
        if let Err(error) = self.handle.ask(Choose(device)).await {
            tracing::warn!("{error}");
        }
        for device in reserved {
            if let Ok(Err(why)) = self.runtime.fleet.reserve(&device, &self.handle.client).await {
                tracing::info!("{device} was not reserved again: {why}");
            }
        }
    }

    /// Every tool, and whether this session lists it.
    pub fn tools(&self) -> Vec<ToolSummary> {
        self.catalog().tools().map(|tool| tool.summary(&self.handle.options.packs)).collect()
    }

    /// The tools that this session lists, as its client gets them.
    pub fn listed_tools(&self) -> Vec<ToolSummary> {
        self.catalog().listed(&self.handle.options.packs)
    }

    pub fn prompts(&self) -> Vec<PromptSummary> {
        self.catalog().prompts()
    }

    pub fn resources(&self) -> Vec<ResourceSummary> {
        self.catalog().resources()
    }

    /// Calls a tool and waits for its end, however long that takes. Every refusal and failure is a reply.
    pub async fn call(&self, tool: &str, arguments: Arguments) -> Reply {
        self.first_call().run(tool.into(), arguments).await
    }

    /// As [`Self::call`], with relative paths starting at `folder`. That does not allow the folder.
    pub async fn call_from(&self, folder: Option<&Path>, tool: &str, arguments: Arguments) -> Reply {
        let mut call = self.first_call();
        call.folder = folder.map(Into::into);
        call.run(tool.into(), arguments).await
    }

    /// As [`Self::call`], for a caller that follows the call's progress and may let it go on as a job.
    pub fn begin(&self, tool: &str, arguments: Arguments) -> Running {
        Running::begin(self.first_call(), tool.into(), arguments)
    }

    /// Each piece of the reply's content is one message. `None` if there is no such prompt.
    pub async fn get_prompt(&self, name: &str, arguments: Arguments) -> Option<Reply> {
        let prompt = self.catalog().prompt(name)?;
        Some(self.first_call().run_entry(prompt, arguments).await)
    }

    /// The reply, and the resource's MIME type. `None` if there is no such resource.
    pub async fn read_resource(&self, uri: &str) -> Option<(Reply, Option<String>)> {
        let (resource, arguments) = self.catalog().resource(uri)?;
        let mime_type = resource.manifest.mime_type.clone();
        Some((self.first_call().run_entry(resource, arguments).await, mime_type))
    }

    /// Calls one of a pack's tools for its owner. Nothing that a client can reach may lead here.
    pub async fn call_as_owner(&self, pack: &str, tool: &str, arguments: Arguments) -> Result<Reply> {
        let tool = self.catalog().owner_tool(pack, tool).ok_or_else(|| {
            Error::invalid(format!(
                "The {pack} pack offers its owner no {}, or is disabled. See `tapgate pack show {pack}`.",
                quoted(tool)
            ))
        })?;
        Ok(self.first_call().run_entry(tool, arguments).await)
    }

    /// For a client's prompt, which may answer only that client's requests. A late answer is no error.
    pub fn answer_own(&self, id: &str, answer: Answer) {
        self.runtime.host.approvals.answer_own(self.handle.id, id, answer);
    }

    pub fn has_jobs(&self) -> bool {
        self.runtime.host.jobs.any_of(self.handle.id)
    }

    /// Cancels every job of this session's, as when its client has gone or its token is withdrawn.
    pub fn cancel_jobs(&self) {
        self.runtime.host.jobs.cancel_those_of(self.handle.id);
    }

    fn catalog(&self) -> Arc<Catalog> {
        self.runtime.host.catalog()
    }

    fn first_call(&self) -> Call {
        let mut call = Call::first(&self.runtime.host, &self.handle);
        call.presence.clone_from(&self.presence);
        call.folder =
            self.handle.trial.as_ref().and_then(|trial| Some(trial.plan.folders.first()?.as_path().into()));
        call
    }
}

fn shortened(name: &str) -> String {
    name.chars().take(LONGEST_CLIENT_NAME).collect()
}
