//! A call as its client follows it.

use std::time::{Duration, Instant};

use futures::future::BoxFuture;
use tokio::sync::watch;

use super::Call;
use super::tracker::{Stand, Tracker};
use crate::{Arguments, Progress, Reply, Request, Session};

/// Some clients give up on a call after 10 s, so one that is still running by now should become a job.
pub const JOB_AFTER: Duration = Duration::from_secs(8);

/// It runs while [`Self::next`] is awaited. Dropping it cancels the call.
pub struct Running {
    pub(super) session: Session,
    pub(super) tool: String,
    pub(super) began: Instant,
    pub(super) tracker: Tracker,
    pub(super) reply: BoxFuture<'static, Reply>,
    stand: watch::Receiver<Stand>,
    told: (Option<Progress>, Option<Request>),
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
        let (session, tracker) = (call.session.clone(), call.tracker.clone());
        let reply = call.run(tool.clone(), arguments);
        Self {
            session,
            tool,
            began: Instant::now(),
            stand: tracker.watch(),
            tracker,
            reply,
            told: (None, None),
        }
    }

    /// Dropping this future loses nothing.
    pub async fn next(&mut self) -> Turn {
        loop {
            let (progress, asking) = {
                let stand = self.stand.borrow_and_update();
                (stand.progress(), stand.asking.clone())
            };
            if asking != self.told.1 {
                self.told.1.clone_from(&asking);
                return asking.map_or(Turn::Answered, Turn::Asks);
            }
            if let Some(progress) = progress.filter(|progress| Some(progress) != self.told.0.as_ref()) {
                return Turn::Progress(self.told.0.insert(progress).clone());
            }
            tokio::select! {
                biased;
                _ = self.stand.changed() => {}
                reply = &mut self.reply => return Turn::Finished(reply),
            }
        }
    }
}
