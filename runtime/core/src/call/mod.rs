//! The way of a call: find the tool, check it, run it, record it.

mod asking;
mod brakes;
mod catalog;
mod entering;
mod external;
mod host;
mod jobs;
mod presence;
mod record;
mod redact;
mod running;
mod tool;

use std::panic::AssertUnwindSafe;
use std::path::Path;
use std::sync::Arc;

use futures::FutureExt;
use futures::future::BoxFuture;
use parking_lot::Mutex;
use serde_json::Value;
use tapgate_devices::Wanted;
use tapgate_home::{Config, DeviceId};
use tapgate_library::Library;
use tapgate_requests::{Progress, Tracker};
use tapgate_shared::manifest::Capability;

pub(crate) use asking::{Asking, words_for};
pub(crate) use catalog::Catalog;
pub use catalog::{PromptSummary, ResourceSummary};
pub use external::{ExternalTool, ToolCall, ToolHandler};
pub(crate) use host::{Host, Sources};
pub(crate) use jobs::Jobs;
pub use presence::Presence;
pub(crate) use record::Trace;
use record::{Notes, Record};
pub use running::{JOB_AFTER, Running, Turn};
pub use tool::ToolSummary;
pub(crate) use tool::{HOST_PACK, Handler, Kind, Tool, is_invisible, is_portable_name, with_device};

use crate::policy::{Fact, Origin, Permit, Policy, Subject};
use crate::session::SessionHandle;
use crate::{Arguments, Effect, Error, Reply, Result};

/// A batch may hold a `call_tool` whose tool calls others. Anything deeper is a loop.
const DEEPEST: usize = 6;

const LONGEST_PROGRESS_MESSAGE: usize = 200;

/// One call of one tool. Clones stand for the same call.
#[derive(Clone)]
pub(crate) struct Call {
    pub host: Arc<Host>,
    pub session: Arc<SessionHandle>,
    /// The phone that was asked for: by this call, by the one that made it, or by the session.
    pub device: Option<Wanted>,
    /// The packs' tools that led to this call, outermost first. Their rules hold for it too.
    pub callers: Vec<Arc<Tool>>,
    /// What the call has learnt that its record needs.
    pub notes: Arc<Mutex<Notes>>,
    pub tracker: Tracker,
    /// Where a relative path starts, for a caller that has a current folder.
    pub folder: Option<Arc<Path>>,
    /// Of a client that may go without a word.
    pub presence: Option<Presence>,
    depth: usize,
}

/// Where a call is about to act.
#[derive(Clone, Copy)]
pub(crate) struct Place<'a> {
    pub device: Fact<'a>,
    pub app: Fact<'a>,
}

impl<'a> Place<'a> {
    pub const PENDING: Place<'static> = Place { device: Fact::Pending, app: Fact::Pending };
    pub const NO_PHONE: Place<'static> = Place { device: Fact::Absent, app: Fact::Absent };

    pub fn on(device: &'a DeviceId, app: Fact<'a>) -> Self {
        Self { device: Fact::Is(device), app }
    }
}

impl Call {
    pub fn first(host: &Arc<Host>, session: &Arc<SessionHandle>) -> Self {
        let (device, callers, notes, tracker) = Default::default();
        Self {
            host: Arc::clone(host),
            session: Arc::clone(session),
            device,
            callers,
            notes,
            tracker,
            folder: None,
            presence: None,
            depth: 0,
        }
    }

    /// A call that this one makes, which is checked as if the client had made it.
    pub fn inner(&self) -> Self {
        Self { notes: Arc::default(), depth: self.depth + 1, ..self.clone() }
    }

    /// As the owner's tables are now.
    pub fn policy(&self) -> Policy {
        Policy(Arc::clone(&self.host.store.tables().policy))
    }

    /// The file is read when the call first needs it, and again after [`Self::forget_config`].
    pub fn config(&self) -> Result<Arc<Config>> {
        self.notes.lock().config.get_or_insert_with(|| self.host.config.current()).clone()
    }

    pub fn forget_config(&self) {
        self.notes.lock().config = None;
    }

    pub async fn library(&self) -> Result<Library> {
        self.host.library.get(&self.host.home, &*self.config()?).await
    }

    pub fn find_tool(&self, name: &str) -> Result<Arc<Tool>> {
        self.host.catalog().find(&self.host.store.tables(), name, "`list_tools`")
    }

    /// The observers that the owner lets watch.
    pub fn observers(&self) -> Vec<Arc<Tool>> {
        let (catalog, policy) = (self.host.catalog(), self.policy());
        catalog
            .of_kind(Kind::Observer)
            .filter(|tool| policy.may_observe(&tool.pack, &tool.origin))
            .cloned()
            .collect()
    }

    pub fn for_observer(&self, device: &DeviceId) -> Self {
        Self { device: Some(Wanted::Id(device.clone())), ..Self::first(&self.host, &self.session) }
    }

    /// For a write that passed the gate and then changed nothing, or that can be undone.
    pub fn note_nothing_lasts(&self) {
        let mut notes = self.notes.lock();
        notes.lasting_writes = notes.lasting_writes.saturating_sub(1);
    }

    pub fn run(self, name: String, arguments: Arguments) -> BoxFuture<'static, Reply> {
        Box::pin(async move {
            self.host.await_tool(&name).await;
            let tool = self.find_tool(&name);
            self.run_found(name, tool, arguments).await
        })
    }

    pub fn run_entry(self, entry: Arc<Tool>, arguments: Arguments) -> BoxFuture<'static, Reply> {
        self.run_found(entry.name().into(), Ok(entry), arguments)
    }

    pub fn report(&self, progress: Progress) {
        let message = progress
            .message
            .chars()
            .filter(|character| !character.is_control())
            .take(LONGEST_PROGRESS_MESSAGE);
        self.tracker.report(self.depth, Progress { message: message.collect(), ..progress });
    }

    /// Asks the policy about `tool`, or its use of a capability, and about each pack's tool that led to it.
    /// Gives those of them whose rule is to ask, the outermost first.
    pub fn check(
        &self,
        tool: &Arc<Tool>,
        using: Option<(Capability, Effect)>,
        place: Place,
    ) -> Result<Vec<Arc<Tool>>> {
        let (policy, mut askers) = (self.policy(), Vec::new());
        let effect = using.map_or(tool.manifest.effect, |(_, effect)| effect);
        if let Some(why) = (using.is_none() || effect == Effect::Write).then(|| self.brake(effect)).flatten()
        {
            return Err(self.refuse(tool, &why));
        }
        let uses = self.callers.iter().map(|caller| (caller, Some((Capability::Tools, effect))));
        for (tool, using) in uses.chain([(tool, using)]) {
            let permit = match using {
                Some((capability, effect)) => policy.check_use(self.subject(tool, place), capability, effect),
                None => policy.check_call(self.subject(tool, place)),
            };
            if permit.map_err(|refusal| self.refuse(tool, &refusal))? == Permit::AskFirst {
                askers.push(Arc::clone(tool));
            }
        }
        Ok(askers)
    }

    pub fn subject<'a>(&'a self, tool: &'a Tool, Place { device, app }: Place<'a>) -> Subject<'a> {
        let (pack, origin, client) = (&tool.pack, &tool.origin, self.session.client());
        Subject {
            pack,
            origin,
            tool: &tool.manifest,
            client,
            device,
            app,
            under_test: self.session.under_test(),
        }
    }

    pub fn refuse(&self, tool: &Tool, why: &dyn std::fmt::Display) -> Error {
        self.notes.lock().refused = true;
        Error::refused(format!("{} was refused: {why}", tool.name()))
    }

    fn run_found(
        mut self,
        name: String,
        tool: Result<Arc<Tool>>,
        arguments: Arguments,
    ) -> BoxFuture<'static, Reply> {
        Box::pin(async move {
            let arguments = match &tool {
                Ok(tool) => self.host.catalog().normalize(tool, arguments, DEEPEST),
                Err(_) => arguments,
            };
            let mut record = Record::begin(&self, &name, &arguments);
            let attempt =
                AssertUnwindSafe(async { self.attempt(tool?, arguments, &mut record).await }).catch_unwind();
            let outcome = attempt.await.unwrap_or_else(|_| Err(Error::stopped()));
            record.end(&outcome);
            outcome.unwrap_or_else(|error| Reply::from_error(error.to_string()))
        })
    }

    async fn attempt(&mut self, tool: Arc<Tool>, arguments: Arguments, record: &mut Record) -> Result<Reply> {
        record.tool = Some(Arc::clone(&tool));
        let mut arguments = tool.signature().check_arguments(arguments)?;
        record.checked = true;
        if self.depth > DEEPEST {
            return Err(
                self.refuse(&tool, &format!("tools call tools more than {DEEPEST} deep. Flatten the calls."))
            );
        }
        let takes_device = tool.kind == Kind::Tool && tool.origin != Origin::External;
        let given = match takes_device.then(|| arguments.shift_remove("device")).flatten() {
            Some(Value::String(device)) if !device.trim().is_empty() => Some(Wanted::written(device.trim())),
            _ => None,
        };
        let steers_session = tool.pack == HOST_PACK && ["devices", "job"].contains(&tool.name());
        if !self.callers.is_empty() && (given.is_some() || steers_session) {
            return Err(self.refuse(
                &tool,
                &"a pack reaches only the phone of its own call, and not `devices` or `job`.",
            ));
        }
        let place = if tool.is_sandboxed() || tool.delegates { Place::PENDING } else { Place::NO_PHONE };
        let mut askers = self.check(&tool, None, place)?;

        // A full session must still be able to cancel its jobs.
        let _slot = match self.session.admit() {
            Err(full) if self.depth == 0 && !steers_session => return Err(full),
            slot => slot.ok(),
        };
        // What a batch passes on is only what it was given: one of its steps may choose another phone.
        self.device = given.or(self.device.take());
        if !tool.delegates && self.callers.is_empty() {
            self.device = self.device.take().or_else(|| self.session.default_device());
        }
        // A write is asked about when it comes, since only then can the host say what it is.
        let asks_later = tool.delegates || tool.writes_through_gate();
        askers.retain(|asker| {
            !asks_later && (Arc::ptr_eq(asker, &tool) || tool.manifest.effect == Effect::Write)
        });
        if !askers.is_empty() {
            let action = words_for(&tool, &arguments, None);
            self.ask(&self.asking(&tool, &askers, Vec::new(), place), (action, None), || None).await?;
            self.check(&tool, None, place)?;
        }
        tool.handler.call(self, &tool, arguments).await
    }
}
