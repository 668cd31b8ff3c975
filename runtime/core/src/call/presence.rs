//! Whether a client is there, on a transport that does not tell when one has gone.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

/// Clones are of the same client.
#[derive(Clone)]
pub struct Presence(Arc<Mutex<State>>);

struct State {
    open_requests: usize,
    last_seen: Instant,
}

struct OpenRequest(Presence);

impl Default for Presence {
    fn default() -> Self {
        Self(Arc::new(Mutex::new(State { open_requests: 0, last_seen: Instant::now() })))
    }
}

impl Presence {
    /// The client is there until the result is dropped.
    pub fn enter(&self) -> impl Send + Sync + use<> {
        self.0.lock().open_requests += 1;
        OpenRequest(self.clone())
    }

    /// `None` while it is there.
    pub fn away_since(&self) -> Option<Instant> {
        let state = self.0.lock();
        (state.open_requests == 0).then_some(state.last_seen)
    }

    pub fn is_away_for(&self, time: Duration) -> bool {
        self.away_since().is_some_and(|since| since.elapsed() > time)
    }
}

impl Drop for OpenRequest {
    fn drop(&mut self) {
        let mut state = self.0.0.lock();
        state.open_requests -= 1;
        state.last_seen = Instant::now();
    }
}
