//! Telling packs of each action, after it has answered.

use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use futures::future::{BoxFuture, Shared};
use parking_lot::Mutex;
use tapgate_sandbox::wit::observe::Action;
use tapgate_shared::private::without_private;
use tokio::runtime::Handle;

use super::loaded::Pack;
use crate::call::{Call, Place, Tool, Trace};
use crate::capabilities::Observed;

/// Each holds two trees. An observer that is this far behind misses what follows.
const MOST_BEHIND: usize = 128;

/// Room for compiling the pack on a new home. A slower observer is not waited for.
const CATCH_UP_LIMIT: Duration = Duration::from_secs(4);

/// The actions that one pack's observer has yet to hear of, each waiting for the one before.
#[derive(Default)]
pub(super) struct Backlog {
    last: Mutex<Option<Shared<BoxFuture<'static, ()>>>>,
    waiting: Arc<()>,
}

impl Backlog {
    pub async fn catch_up(&self) {
        let last = self.last.lock().clone();
        if let Some(last) = last {
            // A late observer only makes its own pack less well informed.
            let _ = tokio::time::timeout(CATCH_UP_LIMIT, last).await;
        }
    }

    pub fn push(&self, telling: impl Future<Output = ()> + Send + 'static) {
        // A call that is dropped outside any runtime is one of a host that is closing.
        let Ok(tokio) = Handle::try_current() else { return };
        if Arc::strong_count(&self.waiting) > MOST_BEHIND {
            return;
        }
        let mut last = self.last.lock();
        let (before, place) = (last.take(), Arc::clone(&self.waiting));
        let task = tokio.spawn(async move {
            if let Some(before) = before {
                before.await;
            }
            telling.await;
            drop(place);
        });
        *last = Some(task.map(drop).boxed().shared());
    }
}

impl Pack {
    pub async fn tell(self: Arc<Self>, call: Call, observer: Arc<Tool>, action: Action, trace: Trace) {
        if call.check(&observer, None, Place::PENDING).is_err() {
            return;
        }
        let observed = Observed::Action(action.into(), [trace.before, trace.after]);
        match self.run(&call, &observer, "{}", Some((observed, trace.device))).await {
            Ok(reply) if reply.is_error => {
                // It may quote the screen or the action.
                let text = reply.text();
                let cause = without_private(text.split(['"', '\n']).next().unwrap_or_default());
                tracing::warn!("the observer of {} failed: {cause:?}", observer.pack)
            }
            Ok(_) => {}
            Err(error) => tracing::warn!("{error}"),
        }
    }
}
