//! Time limits, and work that must not hold up the async threads.

use std::time::Duration;

use tokio::time::{Instant, timeout_at};

use crate::{ANSWER_LIMIT, Error, Result};

/// When a request gives up on the phone. One is shared by all of a request's steps.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Deadline(Instant);

/// Kept back from [`ANSWER_LIMIT`], so that the failure too is reported within it.
const REPORTING_TIME: Duration = Duration::from_millis(150);

impl Deadline {
    pub(crate) fn from_now() -> Self {
        Self(Instant::now() + ANSWER_LIMIT - REPORTING_TIME)
    }

    pub(crate) fn later_by(self, time: Duration) -> Self {
        Self(self.0 + time)
    }

    pub(crate) fn sooner_by(self, time: Duration) -> Self {
        Self(self.0 - time)
    }

    /// This deadline, or `time` from now if that comes first.
    pub(crate) fn at_most(self, time: Duration) -> Self {
        Self(self.0.min(Instant::now() + time))
    }

    pub(crate) fn leaves(self, time: Duration) -> bool {
        Instant::now() + time < self.0
    }

    /// `None` if time ran out.
    pub(crate) async fn race<T>(self, work: impl Future<Output = T>) -> Option<T> {
        timeout_at(self.0, work).await.ok()
    }

    pub(crate) async fn enforce<T>(self, work: impl Future<Output = Result<T>>) -> Result<T> {
        self.race(work).await.unwrap_or_else(|| Err(Error::no_answer()))
    }
}

/// Runs work for the processor on tokio's blocking threads.
pub(crate) async fn compute<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(|error| {
        Error::failed(format!("The phone's answer could not be processed ({error}). Please report this."))
    })?
}
