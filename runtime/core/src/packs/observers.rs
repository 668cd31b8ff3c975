//! Telling packs of each action, after it has answered.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use futures::future::{BoxFuture, Shared};
use parking_lot::Mutex;
use tapgate_sandbox::wit::observe::{Action, Shown};
use tokio::runtime::Handle;

use super::Packs;
use super::loaded::Pack;
use crate::call::{Call, Place, Trace};
use crate::capabilities::Capabilities;
use crate::devices::{Reading, by_id};
use crate::policy::Origin;
use crate::tools::{Kind, Tool};

/// Each holds two trees. An observer that is this far behind misses what follows.
const MOST_BEHIND: usize = 128;

/// Room for compiling the pack on a new home. A slower observer is not waited for.
const CATCH_UP_LIMIT: Duration = Duration::from_secs(4);

/// What the activity log says of an action.
pub(crate) struct Told {
    pub tool: String,
    pub arguments: String,
    pub asked: bool,
    pub succeeded: bool,
}

#[derive(Clone)]
pub(crate) enum Observed {
    /// With no snapshots yet: those are the readings before and after it.
    Action(Box<Action>, [Option<Arc<Reading>>; 2]),
    Shown(Shown),
}

/// For each phone, the tree read last, or `None` if it has been written to since. It tells an observer of the
/// screens around an action that did not read them itself.
#[derive(Default)]
pub(crate) struct Sights(Mutex<HashMap<String, Option<Arc<Reading>>>>);

impl Sights {
    /// Whether it is the first since a write.
    pub fn put(&self, device: &str, snapshot: &Arc<Reading>) -> bool {
        matches!(self.0.lock().insert(device.into(), Some(Arc::clone(snapshot))), Some(None))
    }

    pub fn take(&self, device: &str) -> Option<Arc<Reading>> {
        self.0.lock().insert(device.into(), None).flatten()
    }
}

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

    fn push(&self, tokio: &Handle, telling: impl Future<Output = ()> + Send + 'static) {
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

impl Call {
    pub fn tell_observers(&self, told: Told, trace: &Trace) {
        // A call that is dropped outside any runtime is one of a host that is closing.
        let Ok(tokio) = Handle::try_current() else { return };
        let told = Arc::new(told);
        for (pack, observer) in self.observers() {
            let called_by = self.callers.last().map(|caller| caller.name().to_owned());
            let action = (Arc::clone(&told), trace.clone(), called_by);
            pack.backlog
                .push(&tokio, tell(Arc::clone(&pack), observer, self.for_observer(&trace.device), action));
        }
    }

    /// Those that the owner lets watch.
    pub(super) fn observers(&self) -> Vec<(Arc<Pack>, Arc<Tool>)> {
        let runtime = self.runtime();
        let (catalog, tables) = (runtime.catalog(), runtime.tables());
        let granted = catalog
            .of_kind(Kind::Observer)
            .filter(|tool| tables.policy.may_observe(&tool.pack, &tool.origin));
        granted.filter_map(|observer| Some((runtime.packs.of(observer)?, Arc::clone(observer)))).collect()
    }

    pub(super) fn for_observer(&self, device: &str) -> Call {
        let mut call = Call::first(self.session.clone());
        call.device = Some(by_id(device));
        call
    }
}

impl Packs {
    fn of(&self, tool: &Tool) -> Option<Arc<Pack>> {
        match &tool.origin {
            Origin::ThirdParty { digest } => self.installed.lock().get(digest).cloned(),
            _ => self.bundled(&tool.pack).cloned(),
        }
    }
}

async fn tell(
    pack: Arc<Pack>,
    observer: Arc<Tool>,
    call: Call,
    (told, trace, called_by): (Arc<Told>, Trace, Option<String>),
) {
    if call.check(&observer, None, Place::PENDING).is_err() {
        return;
    }
    let action = Action {
        tool: told.tool.clone(),
        arguments: told.arguments.clone(),
        called_by,
        target: trace.target.map(|node| node as u32),
        asked: told.asked,
        succeeded: told.succeeded,
        writes: trace.writes,
        only_tapped: trace.tapped && trace.writes == 1,
        before: None,
        after: None,
    };
    let capabilities = Capabilities::new(call.clone(), Arc::clone(&observer))
        .observing(Observed::Action(action.into(), [trace.before, trace.after]), trace.device);
    match pack.run(&call, &observer, "{}", capabilities).await {
        Ok(reply) if reply.is_error => {
            tracing::warn!("the observer of {} failed: {:?}", observer.pack, reply.text())
        }
        Ok(_) => {}
        Err(error) => tracing::warn!("{error}"),
    }
}
