//! Taking back a change of a pack's state.

use serde::{Deserialize, Serialize};

use super::{Reversal, Reversed, Undoing};
use crate::Result;
use crate::capabilities::STATE_QUOTA_BYTES;
use crate::store::{Shelf, StateChanges};

#[derive(Serialize, Deserialize)]
pub(crate) struct StateWrite {
    pub pack: String,
    pub scope: String,
    pub before: StateChanges,
    pub after: StateChanges,
}

impl Reversal for StateWrite {
    async fn reverse(self, undoing: &mut Undoing) -> Result<Reversed> {
        let Self { pack, scope, before, after } = self;
        let is_as_left = move |found: &StateChanges| *found == after;
        let swapping =
            undoing.runtime.store.swap_state(Shelf { pack, scope }, before, STATE_QUOTA_BYTES, is_as_left);
        Ok(match swapping.await? {
            Some(_) => Reversed::Done,
            None => {
                Reversed::Changed("it has changed since, or its pack has no room for the old value".into())
            }
        })
    }
}
