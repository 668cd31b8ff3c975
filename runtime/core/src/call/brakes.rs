//! What stops a call whatever the tables say: they are not the owner's last word, or nobody would learn what it did.

use std::time::Duration;

use super::Call;
use crate::Effect;

/// A model asks after its job within a few seconds, unless it thinks for long.
const UNATTENDED: Duration = Duration::from_secs(30);

impl Call {
    /// Why the call may not begin, or go on to write.
    pub(super) fn brake(&self, effect: Effect) -> Option<String> {
        let (home, store) = (&self.host.home, &self.host.store);
        Some(match effect {
            _ if !store.is_in_place() => {
                "tapgate's home was deleted or replaced, and its permissions with it. This host is stopping; try \
                 again in a few seconds."
                    .into()
            }
            _ if store.is_behind() || home.waiting_restrictions().exists() => {
                "the phone's owner has made a restriction that is not in place yet. They can run `tapgate status`.".into()
            }
            Effect::Write if store.is_log_full() => {
                "the activity log cannot be saved. The phone's owner can make room on the disk.".into()
            }
            Effect::Write if self.is_unattended() => format!(
                "its client had not been heard from for {UNATTENDED:?}. Keep calling `job` while a job runs."
            ),
            _ => return None,
        })
    }

    /// A client may well be silent while the owner decides, and their yes still counts.
    fn is_unattended(&self) -> bool {
        self.presence.as_ref().is_some_and(|client| client.is_away_for(UNATTENDED))
            && !self.notes.lock().asked
    }
}
