//! One client's conversation: its chosen phone, what it was last shown, and its calls in flight.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use actix::{Actor, Addr, Context, Handler, Message, MessageResult};
use serde::{Deserialize, Serialize};
use tapgate_sandbox::wit::screen::Snapshot;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::call::{self, Call};
use crate::text::quoted;
use crate::{AdbAccess, Arguments, Error, Reply, Result, Runtime, ToolSummary};

/// Jobs count too. Far more than a client runs side by side, and few enough to bound its memory.
const MOST_CALLS_IN_FLIGHT: usize = 64;

const LONGEST_CLIENT_NAME: usize = 64;

/// A client's label and defaults. They prove nothing about who it is.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct SessionOptions {
    pub client: Option<String>,
    /// The packs to list, whole, in place of the default list.
    pub packs: Vec<String>,
    pub device: Option<String>,
    pub adb: AdbAccess,
}

/// Cheap to clone. Its state goes when the last clone and the last job do.
#[derive(Clone)]
pub struct Session {
    pub(crate) runtime: Runtime,
    pub(crate) options: Arc<SessionOptions>,
    client: Arc<OnceLock<String>>,
    actor: Addr<SessionActor>,
}

impl Runtime {
    pub fn open_session(&self, options: SessionOptions) -> Result<Session> {
        let mut packs: Vec<&str> = self.catalog.iter().map(|tool| tool.pack.as_str()).collect();
        packs.dedup();
        if let Some(unknown) = options.packs.iter().find(|pack| !packs.contains(&pack.as_str())) {
            let (unknown, packs) = (quoted(unknown), packs.join(", "));
            return Err(Error::invalid(format!(
                "`--tools` names {unknown}, which is not a pack. Choose from {packs}."
            )));
        }
        let actor = SessionActor {
            slots: Arc::new(Semaphore::new(MOST_CALLS_IN_FLIGHT)),
            chosen: None,
            shown: HashMap::new(),
        };
        let session = Session {
            runtime: self.clone(),
            options: Arc::new(options),
            client: Arc::default(),
            actor: self.actors.spawn(actor),
        };
        if let Some(client) = &session.options.client {
            session.name_client(client);
        }
        self.packs.warm_up();
        Ok(session)
    }
}

impl Session {
    /// Labels the client, unless it has a label already.
    pub fn name_client(&self, name: &str) {
        self.client.get_or_init(|| name.chars().take(LONGEST_CLIENT_NAME).collect());
    }

    /// Every tool, and whether this session lists it.
    pub fn tools(&self) -> Vec<ToolSummary> {
        self.runtime.catalog.iter().map(|tool| tool.summary(&self.options.packs)).collect()
    }

    /// Calls a tool. One that is still running after [`crate::JOB_AFTER`] goes on as a job; until then,
    /// dropping the future cancels it. Every refusal and failure is a reply.
    pub async fn call(&self, tool: &str, arguments: Arguments) -> Reply {
        call::run_or_make_job(Call::first(self.clone()), tool.into(), arguments).await
    }

    /// Calls a tool and waits for its end, however long that takes.
    pub async fn call_to_end(&self, tool: &str, arguments: Arguments) -> Reply {
        Call::first(self.clone()).run(tool.into(), arguments).await
    }

    pub(crate) fn client(&self) -> &str {
        self.client.get().map_or("unnamed", String::as_str)
    }

    pub(crate) async fn admit(&self) -> Result<Admission> {
        Ok(self.actor.send(Admit).await?)
    }

    pub(crate) async fn choose(&self, device: String) -> Result<()> {
        Ok(self.actor.send(Choose(device)).await?)
    }

    pub(crate) async fn last_shown(&self, device: &str) -> Result<Option<Arc<Snapshot>>> {
        Ok(self.actor.send(LastShown(device.into())).await?)
    }

    pub(crate) fn set_shown(&self, device: String, snapshot: Arc<Snapshot>) {
        self.actor.do_send(Shown(device, snapshot));
    }
}

pub(crate) struct Admission {
    slot: Option<OwnedSemaphorePermit>,
    /// The id of the device that the session has chosen.
    pub chosen: Option<String>,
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
    chosen: Option<String>,
    shown: HashMap<String, Arc<Snapshot>>,
}

impl Actor for SessionActor {
    type Context = Context<Self>;
}

#[derive(Message)]
#[rtype(Admission)]
struct Admit;

#[derive(Message)]
#[rtype("()")]
struct Choose(String);

#[derive(Message)]
#[rtype("Option<Arc<Snapshot>>")]
struct LastShown(String);

#[derive(Message)]
#[rtype("()")]
struct Shown(String, Arc<Snapshot>);

impl Handler<Admit> for SessionActor {
    type Result = MessageResult<Admit>;

    fn handle(&mut self, _: Admit, _: &mut Context<Self>) -> Self::Result {
        MessageResult(Admission {
            slot: Arc::clone(&self.slots).try_acquire_owned().ok(),
            chosen: self.chosen.clone(),
        })
    }
}

impl Handler<Choose> for SessionActor {
    type Result = ();

    fn handle(&mut self, Choose(device): Choose, _: &mut Context<Self>) {
        self.chosen = Some(device);
    }
}

impl Handler<LastShown> for SessionActor {
    type Result = Option<Arc<Snapshot>>;

    fn handle(&mut self, LastShown(device): LastShown, _: &mut Context<Self>) -> Self::Result {
        self.shown.get(&device).cloned()
    }
}

impl Handler<Shown> for SessionActor {
    type Result = ();

    fn handle(&mut self, Shown(device, snapshot): Shown, _: &mut Context<Self>) {
        self.shown.insert(device, snapshot);
    }
}
