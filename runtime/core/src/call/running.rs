//! A call as its client follows it.

use std::time::{Duration, Instant};

use futures::future::BoxFuture;
use tapgate_requests::{Progress, Request, Status};
use tokio::sync::watch;

use super::Call;
use crate::{Arguments, Reply};

/// Some clients give up on a call after 10 s, so one that is still running by now should become a job.
pub const JOB_AFTER: Duration = Duration::from_secs(8);

/// It runs while [`Self::next`] is awaited. Dropping it cancels the call.
pub struct Running {
    pub(super) call: Call,
    pub(super) tool: String,
    pub(super) began: Instant,

    pub(super) reply: BoxFuture<'static, Reply>,
    status: watch::Receiver<Status>,
    reported: (Option<Progress>, Option<Request>),
}

pub enum Turn {
    Progress(Progress),
    /// The call waits for the owner. Whoever may speak for them can use [`crate::Runtime::answer`].
    Asks(Request),
    /// The request was answered, or its time ran out.
    Answered,
    /// The last turn.
    Finished(Reply),
}

impl Running {
    pub(crate) fn begin(call: Call, tool: String, arguments: Arguments) -> Self {
        let (status, reply) = (call.tracker.watch(), call.clone().run(tool.clone(), arguments));
        Self { call, tool, began: Instant::now(), status, reply, reported: (None, None) }
    }

    /// Dropping this future loses nothing.
    pub async fn next(&mut self) -> Turn {
        loop {
            let (progress, asking) = {
                let status = self.status.borrow_and_update();
                (status.progress(), status.asking.clone())
            };
            if asking != self.reported.1 {
                self.reported.1.clone_from(&asking);
                return asking.map_or(Turn::Answered, Turn::Asks);
            }
            if let Some(progress) = progress.filter(|progress| Some(progress) != self.reported.0.as_ref()) {
                return Turn::Progress(self.reported.0.insert(progress).clone());
            }
            tokio::select! {
                biased;
                _ = self.status.changed() => {}
                reply = &mut self.reply => return Turn::Finished(reply),
            }
        }
    }
}
