//! The `tools`, `state` and `observe` capabilities, which reach other packs and the pack's own store.

use async_trait::async_trait;
use tapgate_sandbox::Answer;
use tapgate_sandbox::wit::observe::{Action, Shown};
use tapgate_sandbox::wit::state::Scope;
use tapgate_sandbox::wit::types::Point;
use tapgate_shared::manifest::Capability;

use super::privacy::app_in_front;
use super::touched::Touch;
use super::{Capabilities, at_most};
use crate::call::Place;
use crate::devices::Reading;
use crate::packs::Observed;
use crate::policy::Fact;
use crate::store::{Shelf, StateChanges};
use crate::{Effect, Error, Reply, Result};

/// For a whole pack, over all its scopes.
pub(crate) const STATE_QUOTA_BYTES: i64 = 32 << 20;
const LONGEST_KEY: usize = 512;
const LARGEST_VALUE: usize = 1 << 20;

/// Each write waits for the disk while it holds the database, so a large one is split by the pack.
const MOST_CHANGES: usize = 10_000;
const SCAN_BYTES: usize = 1 << 20;

#[async_trait]
impl tapgate_sandbox::Tools for Capabilities {
    async fn call(&mut self, name: String, arguments: String) -> Answer<Reply> {
        self.check(Capability::Tools, Effect::Read, Place::PENDING)?;
        let arguments = serde_json::from_str(&arguments)
            .map_err(|error| Error::invalid(format!("The arguments are no JSON object: {error}.")))?;
        let mut inner = self.call.inner();
        inner.callers.push(self.tool.clone());
        inner.device = self.link.as_ref().map(|link| link.known.id.clone()).or(inner.device);
        // The inner call takes the lease for itself.
        self.lease.release();
        self.focus_is_known = false;
        let notes = inner.notes.clone();
        let reply = inner.run(name, arguments).await;
        self.call.notes.lock().take_over(&notes.lock());
        Ok(reply)
    }

    async fn would_ask(&mut self, name: String, at: Point) -> Answer<bool> {
        let link = self.allowed_link(Capability::Tools, Effect::Read).await?;
        let read = &self.read_last()?;
        let runtime = self.call.runtime();
        let app = app_in_front(read).map_or(Fact::Unknown, Fact::Is);
        let mut by_itself = self.call.clone();
        by_itself.callers.clear();
        let tool = runtime.find_tool(&name, "`list_tools`")?;
        let asking = by_itself.check(&tool, None, Place { device: Fact::Is(&link.known.id), app })?;
        Ok(asking.is_some() || Touch::At(at).spends(read, &runtime.config.current()?.spending_words))
    }
}

#[async_trait]
impl tapgate_sandbox::State for Capabilities {
    async fn get(&mut self, scope: Scope, key: String) -> Answer<Option<Vec<u8>>> {
        let shelf = self.shelf(scope).await?;
        Ok(self.call.runtime().store.state(shelf, key).await?)
    }

    async fn scan(
        &mut self,
        scope: Scope,
        prefix: String,
        after: String,
        limit: u32,
    ) -> Answer<Vec<(String, Vec<u8>)>> {
        let shelf = self.shelf(scope).await?;
        Ok(self.call.runtime().store.scan_state(shelf, (prefix, after), limit, SCAN_BYTES).await?)
    }

    async fn write(&mut self, scope: Scope, changes: Vec<(String, Option<Vec<u8>>)>) -> Answer<()> {
        let shelf = self.shelf(scope).await?;
        check_changes(&changes)?;
        let fits = self.call.runtime().store.write_state(shelf, changes, STATE_QUOTA_BYTES).await?;
        if fits { Ok(()) } else { Err(self.over_quota().into()) }
    }

    async fn write_undoable(&mut self, scope: Scope, changes: StateChanges, label: String) -> Answer<()> {
        let shelf = self.shelf(scope).await?;
        if scope == Scope::Session {
            return Err(
                Error::invalid("A session's state ends with it, and cannot be undone. Use `write`.").into()
            );
        }
        check_changes(&changes)?;
        Ok(self.write_state_undoably(shelf, changes, &label).await?)
    }
}

#[async_trait]
impl tapgate_sandbox::Observe for Capabilities {
    async fn get_action(&mut self) -> Answer<Action> {
        let (action, readings) = self.observed_action()?;
        let [before, after] = readings.map(|reading| reading.map(|reading| reading.snapshot.clone()));
        Ok(Action { target: action.target.filter(|_| before.is_some()), before, after, ..action.clone() })
    }

    async fn get_shown(&mut self) -> Answer<Option<Shown>> {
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
        Ok((action, readings.map(|reading| reading.filter(|reading| self.may_still_show(reading)))))
    }

    fn observed(&self) -> Result<&Observed> {
        let device = self.observed.as_ref().map_or(Fact::Pending, |(_, device)| Fact::Is(device));
        self.check(Capability::Observe, Effect::Read, Place { device, app: Fact::Pending })?;
        let observed = self.observed.as_ref().map(|(observed, _)| observed);
        observed.ok_or_else(|| Error::invalid("Only the pack's observer is told of actions."))
    }

    pub(super) fn over_quota(&self) -> Error {
        self.refuse(format!(
            "its pack's state would pass its quota of {} MiB. It has to delete something first.",
            STATE_QUOTA_BYTES >> 20
        ))
    }

    async fn shelf(&mut self, scope: Scope) -> Result<Shelf> {
        self.check(Capability::State, Effect::Read, Place::PENDING)?;
        let scope = match (scope, &self.observed) {
            (Scope::Pack, _) => "pack".into(),
            (Scope::Session, _) => self.call.session.state_scope(),
            // The phone may have gone since the action.
            (Scope::Device, Some((_, device))) => format!("device:{device}"),
            (Scope::Device, None) => {
                format!("device:{}", self.allowed_link(Capability::State, Effect::Read).await?.known.id)
            }
        };
        Ok(Shelf { pack: self.tool.pack.clone(), scope })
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
