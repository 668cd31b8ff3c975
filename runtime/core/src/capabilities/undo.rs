//! Where the undo stack meets the gate.

use std::collections::BTreeMap;

use tapgate_shared::manifest::Capability;

use super::{About, Capabilities, Deed, STATE_QUOTA_BYTES, at_most};
use crate::Result;
use crate::devices::{Link, by_id};
use crate::policy::Origin;
use crate::store::{Shelf, StateChanges};
use crate::text::quoted;
use crate::undo::StateWrite;

/// The stack keeps both the old values and the new, outside the pack's quota.
const MOST_UNDOABLE_BYTES: usize = 64 << 10;

impl Capabilities {
    /// The `undo` tool stands in for whichever capability made the write, under this one.
    pub const UNDOING: Capability = Capability::Settings;

    pub async fn cleared_to_undo(&mut self, device: &str, app: Option<&str>, label: &str) -> Result<Link> {
        self.call.device = Some(by_id(device));
        // A plain `ask` was put before the tool began.
        if self.call.notes.lock().asked {
            self.consented.push(app.map(Into::into));
        }
        let deed = Deed::new(app.map_or(About::Phone, About::App), format!("undo {}", quoted(label)));
        self.cleared_link(Self::UNDOING, &deed).await
    }

    pub(super) async fn write_state_undoably(
        &mut self,
        shelf: Shelf,
        changes: StateChanges,
        label: &str,
    ) -> Result<()> {
        // The last value for a key is the one that stays.
        let after: StateChanges = BTreeMap::from_iter(changes).into_iter().collect();
        at_most("The size of an undoable change", size(&after), MOST_UNDOABLE_BYTES)?;
        self.cleared_on_host(Capability::State, "change what its pack keeps".into()).await?;
        let (pack, scope) = (shelf.pack.clone(), shelf.scope.clone());
        let store = &self.call.runtime().store;
        let before = store.swap_state(shelf, after.clone(), STATE_QUOTA_BYTES, |_| true).await?;
        let before = before.ok_or_else(|| self.over_quota())?;
        if size(&before) <= MOST_UNDOABLE_BYTES {
            // A stranger's words must not pass for the host's.
            let label =
                if self.tool.origin == Origin::Bundled { label.into() } else { format!("{pack}: {label}") };
            self.call.push_undo(&label, StateWrite { pack, scope, before, after }).await;
        }
        Ok(())
    }
}

fn size(changes: &StateChanges) -> usize {
    changes.iter().map(|(key, value)| key.len() + value.as_ref().map_or(0, Vec::len)).sum()
}
