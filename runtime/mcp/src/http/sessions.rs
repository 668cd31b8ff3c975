//! One token's sessions of the older era, and the limit on them.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use axum::http::StatusCode;
use tapgate_runtime::{Presence, Session};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio_util::sync::DropGuard;

use super::guard::Refusal;

/// Far more than one client has windows.
const MOST_SESSIONS: usize = 64;

/// Many clients leave without ending their session, so one that has been quiet this long may give up its place.
const ABANDONED_AFTER: Duration = Duration::from_secs(60);

pub(super) struct Sessions {
    open: HashMap<String, Entry>,
    places: Arc<Semaphore>,
    /// Ended, with jobs that go on, and that must still end with the token.
    working: Vec<Session>,
}

struct Entry {
    session: Session,
    presence: Presence,
    _close: DropGuard,
    _place: OwnedSemaphorePermit,
}

impl Default for Sessions {
    fn default() -> Self {
        Self { open: HashMap::new(), places: Arc::new(Semaphore::new(MOST_SESSIONS)), working: Vec::new() }
    }
}

impl Sessions {
    pub fn reserve(&mut self) -> Result<OwnedSemaphorePermit, Refusal> {
        if self.places.available_permits() == 0
            && let Some(abandoned) = self.longest_abandoned()
        {
            self.end(&abandoned);
        }
        Arc::clone(&self.places).try_acquire_owned().map_err(|_| {
            let message = format!(
                "This token already has {MOST_SESSIONS} sessions in use. End one with DELETE, or give this client \
                 a token of its own."
            );
            Refusal::new(StatusCode::TOO_MANY_REQUESTS, message)
        })
    }

    /// `close` is dropped when the session ends.
    pub fn add(
        &mut self,
        id: String,
        session: Session,
        presence: Presence,
        close: DropGuard,
        place: OwnedSemaphorePermit,
    ) {
        self.open.insert(id, Entry { session, presence, _close: close, _place: place });
    }

    pub fn presence(&self, id: &str) -> Option<&Presence> {
        self.open.get(id).map(|entry| &entry.presence)
    }

    pub fn end(&mut self, id: &str) {
        self.working.extend(self.open.remove(id).map(|entry| entry.session));
        self.working.retain(Session::has_jobs);
    }

    pub fn cancel_jobs(&self) {
        self.open.values().map(|entry| &entry.session).chain(&self.working).for_each(Session::cancel_jobs);
    }

    fn longest_abandoned(&self) -> Option<String> {
        self.open
            .iter()
            .filter(|(_, entry)| entry.presence.is_away_for(ABANDONED_AFTER))
            .min_by_key(|(_, entry)| entry.presence.away_since())
            .map(|(id, _)| id.clone())
    }
}
