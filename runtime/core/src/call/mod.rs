//! The way of a call: find the tool, check it, run it, record it.

mod jobs;
mod record;
mod redact;

use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use futures::FutureExt;
use futures::future::BoxFuture;
use parking_lot::Mutex;
use serde_json::Value;

pub use jobs::JOB_AFTER;
pub(crate) use jobs::{Jobs, run_or_make_job};
pub(crate) use record::Notes;
use record::Record;

use crate::policy::{Refusal, Subject};
use crate::tools::Tool;
use crate::{Arguments, Error, Reply, Result, Runtime, Session};

/// A batch may hold a `call_tool` whose tool calls others. Anything deeper is a loop.
const DEEPEST: usize = 6;

/// One call of one tool. Clones stand for the same call.
#[derive(Clone)]
pub(crate) struct Call {
    pub session: Session,
    /// The phone that was asked for: by this call, by the one that made it, or by the session.
    pub device: Option<String>,
    /// What the call has learnt that its record needs.
    pub notes: Arc<Mutex<Notes>>,
    /// How far this call and the ones around it have got, outermost first.
    progress: Arc<Mutex<Vec<String>>>,
    depth: usize,
}

impl Call {
    pub fn first(session: Session) -> Self {
        Self { session, device: None, notes: Arc::default(), progress: Arc::default(), depth: 0 }
    }

    /// A call that this one makes, which is checked as if the client had made it.
    pub fn inner(&self) -> Self {
        Self { notes: Arc::default(), depth: self.depth + 1, ..self.clone() }
    }

    pub fn runtime(&self) -> &Runtime {
        &self.session.runtime
    }

    pub fn run(mut self, name: String, arguments: Arguments) -> BoxFuture<'static, Reply> {
        Box::pin(async move {
            let mut record = Record::begin(&self, &name, &arguments);
            let attempt = AssertUnwindSafe(self.attempt(&name, arguments, &mut record)).catch_unwind();
            let outcome = attempt.await.unwrap_or_else(|_| Err(actix::MailboxError::Closed.into()));
            record.end(&outcome);
            outcome.unwrap_or_else(|error| Reply::from_error(error.to_string()))
        })
    }

    pub fn report_progress(&self, message: String) {
        let mut progress = self.progress.lock();
        progress.resize(self.depth, String::new());
        progress.push(message);
    }

    pub fn refusal(tool: &Tool, refusal: &Refusal) -> Error {
        Error::refused(format!("{} was refused: {refusal}", tool.name()))
    }

    async fn attempt(&mut self, name: &str, arguments: Arguments, record: &mut Record) -> Result<Reply> {
        let tool = self.runtime().catalog.find(name, "`list_tools`")?;
        record.tool = Some(Arc::clone(&tool));
        let mut arguments = tool.check_arguments(arguments)?;
        record.checked = true;
        if self.depth > DEEPEST {
            return Err(Error::refused(format!(
                "{name} was refused: tools call tools more than {DEEPEST} deep. Flatten the calls."
            )));
        }
        let subject = Subject { pack: &tool.pack, tool: &tool.manifest, device: None };
        self.runtime()
            .tables()
            .policy
            .check_call(subject)
            .map_err(|refusal| Self::refusal(&tool, &refusal))?;

        let admission = self.session.admit().await?;
        // A full session must still be able to cancel its jobs.
        if self.depth == 0 && name != "job" {
            admission.check_room()?;
        }
        let given = match arguments.shift_remove("device") {
            Some(Value::String(device)) if !device.trim().is_empty() => Some(device.trim().to_owned()),
            _ => None,
        };
        // What a batch passes on is only what it was given: one of its steps may choose another phone.
        self.device = given.or(self.device.take());
        if !tool.delegates {
            self.device = self
                .device
                .take()
                .or_else(|| admission.chosen.clone())
                .or_else(|| self.session.options.device.clone());
        }
        tool.handler.call(self, &tool, arguments).await
    }
}
