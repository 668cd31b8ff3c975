//! One writer at a time on each phone, so that a target is still there when it is tapped.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::Link;
use crate::{Error, Result};

/// A wait longer than an action takes to settle is a long one, and others go first.
const LONG_WAIT: Duration = Duration::from_millis(1100);

/// A phone's side of the lease.
pub(super) struct Turnstile {
    turn: Arc<Semaphore>,
    /// When the phone last failed to answer, and how.
    silence: Mutex<Option<(Instant, Error)>>,
}

/// A call's side of the lease.
#[derive(Clone, Default)]
pub(crate) struct Lease(Arc<Mutex<Holding>>);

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
        let turn = Arc::clone(&self.turn).acquire_owned().await.map_err(|_| actix::MailboxError::Closed)?;
        match &*self.silence.lock() {
            Some((when, error)) if *when > queued => Err(error.clone()),
            _ => Ok(turn),
        }
    }
}

impl Link {
    pub fn note_silence(&self, error: &Error) {
        *self.turnstile.silence.lock() = Some((Instant::now(), error.clone()));
    }
}

impl Lease {
    pub async fn take(&self, link: &Link) -> Result<()> {
        if self.0.lock().turn.is_none() {
            let turn = link.turnstile.enter().await?;
            self.0.lock().turn = Some(turn);
        }
        Ok(())
    }

    pub fn release_if_long(&self, wait: Duration) {
        if wait >= LONG_WAIT {
            self.release();
        }
    }

    pub fn release(&self) {
        self.0.lock().turn = None;
    }

    /// The pack is using the phone until [`Self::step_away`].
    pub fn step_up(&self) {
        self.0.lock().away_since = None;
    }

    pub fn step_away(&self) {
        self.0.lock().away_since = Some(Instant::now());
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
