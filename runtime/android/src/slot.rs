//! A phone has room for one UiAutomation client. Dumps and the helper take turns at it here.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{Mutex, OwnedMutexGuard};
use tokio::time::{Instant, sleep_until};

/// How long a client that was cut off gets to die, and Android to notice.
pub(crate) const RELEASE_TIME: Duration = Duration::from_millis(200);

/// Holds the time from which the phone can be expected to take a new client.
#[derive(Clone, Default)]
pub(crate) struct Slot(Arc<Mutex<Option<Instant>>>);

/// Dropping it means that the client was cut off, and may linger.
pub(crate) struct Turn {
    free_from: OwnedMutexGuard<Option<Instant>>,
    may_linger: bool,
}

impl Slot {
    pub(crate) async fn take(&self) -> Turn {
        let free_from = Arc::clone(&self.0).lock_owned().await;
        if let Some(time) = *free_from {
            sleep_until(time).await;
        }
        Turn { free_from, may_linger: true }
    }
}

impl Turn {
    /// Ends a turn whose client was seen to exit, or never started.
    pub(crate) fn finish(mut self) {
        self.may_linger = false;
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        *self.free_from = self.may_linger.then(|| Instant::now() + RELEASE_TIME);
    }
}
