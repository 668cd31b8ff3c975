//! The yeses that hold for the rest of a session.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, OnceLock, Weak};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tapgate_devices::Holder;
use tapgate_home::Client;
use tapgate_policy::{Origin, Reason};

/// A yes to one tool, for one reason for asking, in one session.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Grant {
    pub id: u32,
    pub client: String,
    pub tool: String,
    /// Why the owner would be asked without it.
    pub reason: String,
}

#[derive(Default)]
pub struct Grants {
    kept: Mutex<Vec<Kept>>,
    last_id: AtomicU32,
}

struct Kept {
    grant: Grant,
    /// Dead once the session has ended.
    session: Weak<OnceLock<Client>>,
    /// An upgrade of its pack ends it.
    origin: Origin,
    scope: Scope,
}

/// What a grant does away with.
#[derive(PartialEq)]
pub struct Scope {
    pub reason: Reason,
    /// Such as ` in com.example.mail`, where the rules tell phones or apps apart. Otherwise empty.
    pub place: String,
}

impl Grants {
    pub fn list(&self) -> Vec<Grant> {
        self.end(|_| false);
        self.kept.lock().iter().map(|kept| kept.grant.clone()).collect()
    }

    pub fn keep(&self, session: &Holder, tool: &str, origin: &Origin, scope: Scope) {
        // Two calls may have waited for the same yes.
        self.end(|kept| kept.is(session, tool, origin, &scope));
        let grant = Grant {
            id: self.last_id.fetch_add(1, Ordering::Relaxed) + 1,
            client: session.get().map(Client::name).unwrap_or_default().into(),
            tool: tool.into(),
            reason: format!("{}{}", scope.reason, scope.place),
        };
        self.kept.lock().push(Kept {
            grant,
            session: Arc::downgrade(session),
            origin: origin.clone(),
            scope,
        });
    }

    pub fn has(&self, session: &Holder, tool: &str, origin: &Origin, scope: &Scope) -> bool {
        self.kept.lock().iter().any(|kept| kept.is(session, tool, origin, scope))
    }

    /// With no id, all of them. Gives how many there were.
    pub fn revoke(&self, id: Option<u32>) -> usize {
        self.end(|kept| id.is_none_or(|id| kept.grant.id == id))
    }

    /// For a change to any rule of this tool's.
    pub fn end_for(&self, tool: &str) {
        self.end(|kept| {
            kept.grant.tool == tool || matches!(&kept.scope.reason, Reason::Rule(ruled) if ruled == tool)
        });
    }

    fn end(&self, ends: impl Fn(&Kept) -> bool) -> usize {
        let mut kept = self.kept.lock();
        kept.retain(|kept| kept.session.strong_count() > 0);
        kept.extract_if(.., |kept| ends(kept)).count()
    }
}

impl Kept {
    fn is(&self, session: &Holder, tool: &str, origin: &Origin, scope: &Scope) -> bool {
        self.session.as_ptr() == Arc::as_ptr(session)
            && (&*self.grant.tool, &self.origin, &self.scope) == (tool, origin, scope)
    }
}
