//! One client's conversation: its chosen phone, what it was last shown, its grants and its calls in flight.

use std::collections::{HashMap, HashSet};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, OnceLock};

use actix::{Actor, Addr, Context, Handler, Message};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::call::Call;
use crate::devices::Reading;
use crate::policy::{Client, Origin};
use crate::store::Store;
use crate::text::quoted;
use crate::tools::Tool;
use crate::{
    AdbAccess, Arguments, Error, PromptSummary, Reply, ResourceSummary, Result, Running, Runtime, ToolSummary,
};

/// Jobs count too. Far more than a client runs side by side, and few enough to bound its memory.
const MOST_CALLS_IN_FLIGHT: usize = 64;

/// Bounds what a pack that never repeats itself can add to a session.
const MOST_NOTES_TOLD: usize = 1000;

const LONGEST_CLIENT_NAME: usize = 64;

/// A client's label and defaults. They prove nothing about who it is.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct SessionOptions {
    pub client: Option<String>,
    /// The packs to list whole, and single tools, in place of the default list.
    pub packs: Vec<String>,
    pub device: Option<String>,
    pub adb: AdbAccess,
}

/// What a session has chosen for itself, and takes along to the next host.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Choices {
    device: DeviceChoice,
    reserved: Vec<String>,
}

/// Where a call that names no phone goes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
enum DeviceChoice {
    #[default]
    Open,
    Made(String),
    /// To the only phone, which last time had this id, or none if there were several.
    Assumed(Option<String>),
}

/// Cheap to clone. Its state goes when the last clone and the last job do.
#[derive(Clone)]
pub struct Session {
    pub(crate) runtime: Runtime,
    pub(crate) options: Arc<SessionOptions>,
    pub(crate) id: uuid::Uuid,
    pub(crate) client: Arc<OnceLock<Client>>,
    /// Beside the actor, since it is looked at with every message to a shim.
    choice: Arc<Mutex<DeviceChoice>>,
    actor: Addr<SessionActor>,
}

/// A tool by name and version, and whether the yes was to something sensitive.
pub(crate) type Grant = (String, Origin, bool);

impl Runtime {
    pub fn open_session(&self, options: SessionOptions) -> Result<Session> {
        self.session_of(options.client.as_deref().map(|label| Client::Label(shortened(label))), options)
    }

    /// For a client that has proved itself: `holder` is from [`Self::token_holder`].
    pub fn open_session_for(&self, holder: String, options: SessionOptions) -> Result<Session> {
        self.session_of(Some(Client::Token(holder)), options)
    }

    fn session_of(&self, client: Option<Client>, options: SessionOptions) -> Result<Session> {
        let catalog = self.catalog();
        let mut packs: Vec<&str> = catalog.tools().map(|tool| tool.pack.as_str()).collect();
        packs.dedup();
        let is_known = |name: &&String| {
            // A server's tools may not have arrived yet.
            let source = name.split_once("__").map_or(name.as_str(), |(source, _)| source);
            packs.contains(&name.as_str())
                || self.tables().packs.contains_key(*name)
                || self.is_source(source)
                || self.is_source(name)
                || catalog.tools().any(|tool| tool.name() == *name)
                || self.packs.why_withheld(&self.tables(), name).is_some()
        };
        if let Some(unknown) = options.packs.iter().find(|pack| !is_known(pack)) {
            let (unknown, packs) = (quoted(unknown), packs.join(", "));
            return Err(Error::invalid(format!(
                "`--tools` names {unknown}, which is no pack or tool. The packs are {packs}."
            )));
        }
        let actor = SessionActor {
            slots: Arc::new(Semaphore::new(MOST_CALLS_IN_FLIGHT)),
            shown: HashMap::new(),
            grants: HashSet::new(),
            told: HashSet::new(),
            shelf: None,
        };
        self.packs.warm_up();
        Ok(Session {
            runtime: self.clone(),
            options: Arc::new(options),
            id: uuid::Uuid::new_v4(),
            client: Arc::new(client.map_or_else(OnceLock::new, OnceLock::from)),
            choice: Arc::default(),
            actor: self.actors.spawn(actor),
        })
    }
}

impl Session {
    pub fn runtime(&self) -> &Runtime {
        &self.runtime
    }

    /// Takes what the client calls itself for its name, unless it has one already.
    pub fn name_client(&self, name: &str) {
        self.client.get_or_init(|| Client::Claim(shortened(name)));
    }

    pub fn choices(&self) -> Choices {
        Choices { device: self.choice.lock().clone(), reserved: self.reserved() }
    }

    /// Takes up an earlier session's choices. A phone that another has reserved meanwhile stays theirs.
    pub fn resume(&self, Choices { device, reserved }: Choices) {
        *self.choice.lock() = device;
        for device in reserved {
            self.reserve(&device)
                .unwrap_or_else(|why| tracing::info!("{device} was not reserved again: {why}"));
        }
    }

    /// Every tool, and whether this session lists it.
    pub fn tools(&self) -> Vec<ToolSummary> {
        self.runtime.catalog().tools().map(|tool| tool.summary(&self.options.packs)).collect()
    }

    /// The tools that this session lists. A model reads the list on every turn, so a parameter that several
    /// bundled tools share is described only where it first appears.
    pub fn listed_tools(&self) -> Vec<ToolSummary> {
        let packs = &self.options.packs;
        let mut described = HashSet::new();
        let summary = |tool: &Arc<Tool>| {
            let mut summary = tool.summary(packs);
            if tool.origin == Origin::Bundled {
                summary.drop_descriptions(&mut described);
            }
            summary
        };
        self.runtime.catalog().tools().filter(|tool| tool.is_listed(packs)).map(summary).collect()
    }

    pub fn prompts(&self) -> Vec<PromptSummary> {
        self.runtime.catalog().prompts()
    }

    pub fn resources(&self) -> Vec<ResourceSummary> {
        self.runtime.catalog().resources()
    }

    /// Calls a tool and waits for its end, however long that takes. Every refusal and failure is a reply.
    pub async fn call(&self, tool: &str, arguments: Arguments) -> Reply {
        Call::first(self.clone()).run(tool.into(), arguments).await
    }

    /// As [`Self::call`], for a caller that follows the call's progress and may let it go on as a job.
    pub fn begin(&self, tool: &str, arguments: Arguments) -> Running {
        Running::begin(Call::first(self.clone()), tool.into(), arguments)
    }

    /// Each piece of the reply's content is one message. `None` if there is no such prompt.
    pub async fn get_prompt(&self, name: &str, arguments: Arguments) -> Option<Reply> {
        let prompt = self.runtime.catalog().prompt(name)?;
        Some(Call::first(self.clone()).run_entry(prompt, arguments).await)
    }

    /// The reply, and the resource's MIME type. `None` if there is no such resource.
    pub async fn read_resource(&self, uri: &str) -> Option<(Reply, Option<String>)> {
        let (resource, arguments) = self.runtime.catalog().resource(uri)?;
        let mime_type = resource.manifest.mime_type.clone();
        Some((Call::first(self.clone()).run_entry(resource, arguments).await, mime_type))
    }

    /// Calls one of a pack's tools for its owner. Nothing that a client can reach may lead here.
    pub async fn call_as_owner(&self, pack: &str, tool: &str, arguments: Arguments) -> Result<Reply> {
        let tool = self.runtime.catalog().owner_tool(pack, tool).ok_or_else(|| {
            Error::invalid(format!(
                "The {pack} pack offers its owner no {}, or is disabled. See `tapgate pack show {pack}`.",
                quoted(tool)
            ))
        })?;
        Ok(Call::first(self.clone()).run_entry(tool, arguments).await)
    }

    pub(crate) fn client(&self) -> &Client {
        self.client.get_or_init(|| Client::Claim("unnamed".into()))
    }

    pub(crate) async fn admit(&self) -> Result<Admission> {
        self.with(|state| Admission { slot: Arc::clone(&state.slots).try_acquire_owned().ok() }).await
    }

    pub(crate) fn choose(&self, device: Option<String>) {
        *self.choice.lock() = device.map_or(DeviceChoice::Open, DeviceChoice::Made);
    }

    pub(crate) fn chosen(&self) -> Option<String> {
        if let DeviceChoice::Made(device) = &*self.choice.lock() { Some(device.clone()) } else { None }
    }

    /// Notes which phone a call that named none was given: the only one, or none among several.
    pub(crate) fn assume(&self, device: Option<&str>) {
        let mut choice = self.choice.lock();
        if !matches!(*choice, DeviceChoice::Made(_)) {
            *choice = DeviceChoice::Assumed(device.map(Into::into));
        }
    }

    /// Whether this phone has become the only one since the last call that named none.
    pub(crate) fn assumed_otherwise(&self, device: &str) -> bool {
        matches!(&*self.choice.lock(), DeviceChoice::Assumed(last) if last.as_deref() != Some(device))
    }

    pub(crate) async fn last_shown(&self, device: String) -> Result<Option<Arc<Reading>>> {
        self.with(move |state| state.shown.get(&device).cloned()).await
    }

    pub(crate) fn set_shown(&self, device: String, snapshot: Arc<Reading>) {
        self.actor.do_send(With(|state: &mut SessionActor| drop(state.shown.insert(device, snapshot))));
    }

    /// Up to `most` of these notes that the client has not had yet.
    pub(crate) async fn first_told(&self, notes: Vec<String>, most: usize) -> Result<Vec<String>> {
        self.with(move |state| {
            let is_new =
                |note: &String| state.told.len() < MOST_NOTES_TOLD && state.told.insert(note.clone());
            notes.into_iter().filter(is_new).take(most).collect()
        })
        .await
    }

    pub(crate) async fn is_granted(&self, grant: Grant) -> Result<bool> {
        self.with(move |state| state.grants.contains(&grant)).await
    }

    pub(crate) async fn grant(&self, grant: Grant) -> Result<()> {
        self.with(|state| _ = state.grants.insert(grant)).await
    }

    /// The scope under which packs keep state for this session. It is emptied when the session ends.
    pub(crate) fn state_scope(&self) -> String {
        let scope = format!("session:{}", self.id.simple());
        let shelf = (self.runtime.store.clone(), scope.clone());
        self.actor.do_send(With(|state: &mut SessionActor| state.shelf = Some(shelf)));
        scope
    }

    async fn with<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut SessionActor) -> T + Send + 'static,
    ) -> Result<T> {
        Ok(self.actor.send(With(work)).await?.ok_or(actix::MailboxError::Closed)?)
    }
}

pub(crate) struct Admission {
    slot: Option<OwnedSemaphorePermit>,
}

impl Admission {
    pub fn check_room(&self) -> Result<()> {
        self.slot.as_ref().map(drop).ok_or_else(|| {
            Error::refused(format!(
                "This session already has {MOST_CALLS_IN_FLIGHT} calls running. Wait for one, or cancel a job with `job`."
            ))
        })
    }
}

struct SessionActor {
    /// actix does not hold to a mailbox's bound, so this does.
    slots: Arc<Semaphore>,
    shown: HashMap<String, Arc<Reading>>,
    grants: HashSet<Grant>,
    told: HashSet<String>,
    shelf: Option<(Store, String)>,
}

impl Actor for SessionActor {
    type Context = Context<Self>;

    fn stopped(&mut self, _: &mut Context<Self>) {
        if let Some((store, scope)) = self.shelf.take() {
            actix::spawn(async move {
                store.forget_sessions(scope).await.inspect_err(|error| tracing::error!("{error}"))
            });
        }
    }
}

/// Every message to the actor is a moment's work on its state. A panic in it fails one call, not the session.
struct With<F>(F);

impl<T: 'static, F: FnOnce(&mut SessionActor) -> T> Message for With<F> {
    type Result = Option<T>;
}

impl<T: 'static, F: FnOnce(&mut SessionActor) -> T> Handler<With<F>> for SessionActor {
    type Result = Option<T>;

    fn handle(&mut self, With(work): With<F>, _: &mut Context<Self>) -> Self::Result {
        catch_unwind(AssertUnwindSafe(|| work(self))).ok()
    }
}

fn shortened(name: &str) -> String {
    name.chars().take(LONGEST_CLIENT_NAME).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_panic_in_the_actor_costs_one_call() {
        let (runtime, _home) = Runtime::for_test().await;
        let session = runtime.open_session(SessionOptions::default()).unwrap();
        let grant = ("tap".to_owned(), Origin::Bundled, false);
        session.grant(grant.clone()).await.unwrap();
        let error = session.with::<()>(|_| panic!("on purpose")).await.unwrap_err();
        assert!(error.to_string().contains("Try again"), "{error}");
        assert!(session.is_granted(grant).await.unwrap());
    }
}
