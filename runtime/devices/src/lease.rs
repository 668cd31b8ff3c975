//! One writer at a time on each phone, so that a target is still there when it is tapped.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tapgate_home::{Error, Result};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::link::Link;

/// A wait longer than an action takes to settle is a long one, and others go first.
const LONG_WAIT: Duration = Duration::from_millis(1100);

/// A phone's side of the lease.
pub(crate) struct Turnstile {
    turn: Arc<Semaphore>,
    /// When the phone last failed to answer, and how.
    silence: Mutex<Option<(Instant, Error)>>,
}

/// A call's side of the lease.
#[derive(Clone, Default)]
pub struct Lease(Arc<Mutex<Holding>>);

#[derive(Default)]
struct Holding {
    turn: Option<OwnedSemaphorePermit>,
    /// Set while the pack is away from the phone: computing, or asleep.
    away_since: Option<Instant>,
}

impl Default for Turnstile {
    fn default() -> Self {
        Self { turn: Arc::new(Semaphore::new(1)), silence: Mutex::default() }
    }
}

impl Turnstile {
    /// Whoever queued behind a call that the phone did not answer fails with it, and does not wait as long again.
    pub async fn enter(&self) -> Result<OwnedSemaphorePermit> {
        let queued = Instant::now();
        let turn = Arc::clone(&self.turn).acquire_owned().await.map_err(|_| Error::stopped())?;
        match &*self.silence.lock() {
            Some((when, error)) if *when > queued => Err(error.clone()),
            _ => Ok(turn),
        }
    }

    /// Tells the calls that queue for the phone when it did not answer.
    pub fn note_silence<T>(&self, answer: tapgate_android::Result<T>) -> Result<T> {
        answer.map_err(Error::from).inspect_err(|error| {
            if error.is_unreachable() {
                *self.silence.lock() = Some((Instant::now(), error.clone()));
            }
        })
    }
}

impl Lease {
    pub fn is_held(&self) -> bool {
        self.0.lock().turn.is_some()
    }

    /// False if it would have to wait.
    pub fn try_take(&self, link: &Link) -> bool {
        self.is_held()
            || Arc::clone(&link.outside.turnstile.turn)
                .try_acquire_owned()
                .map(|turn| self.hold(turn))
                .is_ok()
    }

    pub async fn take(&self, link: &Link) -> Result<()> {
        if !self.is_held() {
            self.hold(link.outside.turnstile.enter().await?);
        }
        Ok(())
    }

    /// Time away before the lease was taken does not count against it.
    fn hold(&self, turn: OwnedSemaphorePermit) {
        *self.0.lock() = Holding { turn: Some(turn), away_since: Some(Instant::now()) };
    }

    pub fn release_if_long(&self, wait: Duration) {
        if wait >= LONG_WAIT {
            self.release();
        }
    }

    pub fn release(&self) {
        self.0.lock().turn = None;
    }

    /// Keeps the lease for as long as `work` at the phone takes.
    pub async fn during<T>(
        &self,
        link: &Link,
        work: impl Future<Output = tapgate_android::Result<T>>,
    ) -> Result<T> {
        self.0.lock().away_since = None;
        let answer = work.await;
        self.0.lock().away_since = Some(Instant::now());
        link.outside.turnstile.note_silence(answer)
    }

    /// Runs beside the pack, so that one that sleeps or spins does not keep the phone from everyone else.
    pub async fn release_when_idle(&self) -> Infallible {
        loop {
            tokio::time::sleep(LONG_WAIT).await;
            let away = self.0.lock().away_since.map(|since| since.elapsed());
            self.release_if_long(away.unwrap_or_default());
        }
    }
}
