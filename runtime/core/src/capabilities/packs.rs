//! The `tools`, `state` and `observe` capabilities, which reach other packs and the pack's own store.

use std::collections::BTreeMap;
use std::sync::Arc;

use async_trait::async_trait;
use tapgate_devices::{Reading, Wanted};
use tapgate_home::{STATE_QUOTA_BYTES, Shelf, StateChanges, StateScope};
use tapgate_sandbox::HostResult;
use tapgate_sandbox::wit::observe::{Action, Shown};
use tapgate_sandbox::wit::state::Scope;
use tapgate_sandbox::wit::types::Point;
use tapgate_shared::manifest::Capability;
use tapgate_shared::private::without_private;

use super::{Capabilities, Observed, at_most};
use crate::call::Place;
use crate::policy::{Fact, Origin};
use crate::session::KeepsState;
use crate::undo::{Undoable, push_undo};
use crate::{Effect, Error, Reply, Result};

const LONGEST_KEY: usize = 512;
const LARGEST_VALUE: usize = 1 << 20;

/// Each write waits for the disk while it holds the database, so a large one is split by the pack.
const MOST_CHANGES: usize = 10_000;
const SCAN_BYTES: usize = 1 << 20;
/// The stack keeps both the old values and the new, outside the pack's quota.
const MOST_UNDOABLE_BYTES: usize = 64 << 10;

#[async_trait]
impl tapgate_sandbox::Tools for Capabilities {
    async fn call(&mut self, name: String, arguments: String) -> HostResult<Reply> {
        self.gate.check(Capability::Tools, Effect::Read, Place::PENDING)?;
        let arguments = serde_json::from_str(&arguments)
            .map_err(|error| Error::invalid(format!("The arguments are no JSON object: {error}.")))?;
        let mut inner = self.call.inner();
        inner.callers.push(self.tool.clone());
        inner.device = self.gate.device().cloned().map(Wanted::Id).or(inner.device);
        // The inner call takes the lease for itself.
        self.gate.lease().release();
        self.gate.note_unseen_input();
        let notes = inner.notes.clone();
        // The owner's test may use what another pack keeps for the owner, as `PACK/TOOL`.
        let owners = name.split_once('/').filter(|_| self.own_trial().is_some());
        let reply = match owners.and_then(|(pack, tool)| self.call.host.catalog().owner_tool(pack, tool)) {
            Some(tool) => inner.run_entry(tool, arguments).await,
            None => inner.run(name, arguments).await,
        };
        let notes = notes.lock();
        self.shown_by_inner_call = notes.shows_screen;
        self.call.notes.lock().take_over(&notes);
        Ok(reply)
    }

    async fn would_ask(&mut self, name: String, at: Point) -> HostResult<bool> {
        let device = self.gate.check_on_phone(Capability::Tools, Effect::Read).await?;
        let read = &self.read_last()?;
        let mut by_itself = self.call.clone();
        by_itself.callers.clear();
        let place = Place::on(&device, read.app_in_front().into());
        let asking = by_itself.check(&self.call.find_tool(&name)?, None, place)?;
        Ok(!asking.is_empty() || self.gate.spends(at, read)?)
    }
}

#[async_trait]
impl tapgate_sandbox::State for Capabilities {
    async fn get(&mut self, scope: Scope, key: String) -> HostResult<Option<Vec<u8>>> {
        let shelf = self.shelf(scope).await?;
        Ok(self.call.host.store.state(shelf, key).await?)
    }

    async fn scan(
        &mut self,
        scope: Scope,
        prefix: String,
        after: String,
        limit: u32,
    ) -> HostResult<Vec<(String, Vec<u8>)>> {
        let shelf = self.shelf(scope).await?;
        Ok(self.call.host.store.scan_state(shelf, (prefix, after), limit, SCAN_BYTES).await?)
    }

    async fn write(&mut self, scope: Scope, changes: Vec<(String, Option<Vec<u8>>)>) -> HostResult<()> {
        let shelf = self.shelf(scope).await?;
        check_changes(&changes)?;
        let fits = self.call.host.store.write_state(shelf, changes).await?;
        if fits { Ok(()) } else { Err(self.over_quota().into()) }
    }

    async fn write_undoable(&mut self, scope: Scope, changes: StateChanges, label: String) -> HostResult<()> {
        let shelf = self.shelf(scope).await?;
        if scope == Scope::Session {
            return Err(
                Error::invalid("A session's state ends with it, and cannot be undone. Use `write`.").into()
            );
        }
        check_changes(&changes)?;
        // The last value for a key is the one that stays.
        let after: StateChanges = BTreeMap::from_iter(changes).into_iter().collect();
        at_most("The size of an undoable change", size(&after), MOST_UNDOABLE_BYTES)?;
        self.gate.clear_on_host(Capability::State, "change what its pack keeps".into()).await?;
        let before = self.call.host.store.swap_state(shelf.clone(), after.clone(), |_| true).await?;
        let before = before.ok_or_else(|| self.over_quota())?;
        if size(&before) <= MOST_UNDOABLE_BYTES {
            // A stranger's words must not pass for the host's.
            let is_bundled = self.tool.origin == Origin::Bundled;
            let label = if is_bundled { label } else { format!("{}: {label}", self.tool.pack) };
            push_undo(&self.call, &without_private(&label), Undoable::State { shelf, before, after }).await;
        }
        Ok(())
    }
}

#[async_trait]
impl tapgate_sandbox::Observe for Capabilities {
    async fn get_action(&mut self) -> HostResult<Action> {
        let (action, readings) = self.observed_action()?;
        let [before, after] = readings.map(|reading| reading.map(|reading| reading.snapshot.clone()));
        Ok(Action { target: action.target.filter(|_| before.is_some()), before, after, ..action.clone() })
    }

    async fn get_shown(&mut self) -> HostResult<Option<Shown>> {
        Ok(match self.observed()? {
            Observed::Shown(shown) => Some(shown.clone()),
            Observed::Action(..) => None,
        })
    }
}

impl Capabilities {
    /// With the readings before and after it, where they may still be handed out.
    pub(super) fn observed_action(&self) -> Result<(&Action, [Option<&Reading>; 2])> {
        let Observed::Action(action, readings) = self.observed()? else {
            return Err(Error::invalid("A screen is being shown, and there is no action. Call `get-shown`."));
        };
        let readings = readings.each_ref().map(Option::as_deref);
        Ok((action, readings.map(|reading| reading.filter(|reading| self.gate.may_still_show(reading)))))
    }

    fn observed(&self) -> Result<&Observed> {
        let device = self.observed.as_ref().map_or(Fact::Pending, |(_, device)| Fact::Is(device));
        self.gate.check(Capability::Observe, Effect::Read, Place { device, app: Fact::Pending })?;
        let observed = self.observed.as_ref().map(|(observed, _)| observed);
        observed.ok_or_else(|| Error::invalid("Only the pack's observer is told of actions."))
    }

    fn over_quota(&self) -> Error {
        self.gate.refuse(format!(
            "its pack's state would pass its quota of {} MiB. It has to delete something first.",
            STATE_QUOTA_BYTES >> 20
        ))
    }

    async fn shelf(&mut self, scope: Scope) -> Result<Shelf> {
        self.gate.check(Capability::State, Effect::Read, Place::PENDING)?;
        let scope = match (scope, &self.observed) {
            (Scope::Pack, _) => StateScope::Pack,
            (Scope::Session, _) => {
                self.call.session.tell(KeepsState(Arc::clone(&self.call.host.store)));
                StateScope::Session(self.call.session.id)
            }
            // The phone may have gone since the action.
            (Scope::Device, Some((_, device))) => StateScope::Device(device.clone()),
            (Scope::Device, None) => {
                StateScope::Device(self.gate.check_on_phone(Capability::State, Effect::Read).await?)
            }
        };
        Ok(Shelf::new(&self.tool.pack, scope))
    }
}

fn check_changes(changes: &StateChanges) -> Result<()> {
    at_most("The number of changes", changes.len(), MOST_CHANGES)?;
    for (key, value) in changes {
        if key.is_empty() {
            return Err(Error::invalid("A key of the pack's state is empty. Give it a name."));
        }
        at_most("The length of a key", key.len(), LONGEST_KEY)?;
        at_most("The size of a value", value.as_ref().map_or(0, Vec::len), LARGEST_VALUE)?;
    }
    Ok(())
}

fn size(changes: &StateChanges) -> usize {
    changes.iter().map(|(key, value)| key.len() + value.as_ref().map_or(0, Vec::len)).sum()
}
