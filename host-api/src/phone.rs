//! Acting on the phone, and answering with what happened.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::{Detail, Error, ErrorKind, Reply, Result, Screen, Target, Wanted, changes, host};

/// The device of the present call.
pub struct Phone(pub(crate) ());

/// What to return afterwards (default: changes)
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Observe {
    #[default]
    Changes,
    Full,
    None,
}

impl Phone {
    pub fn screen(&self) -> Result<Screen> {
        host::screen::read().map(Screen::new)
    }

    /// The screen, turned on if it was off. For write tools.
    pub fn awake_screen(&self) -> Result<Screen> {
        let screen = self.screen()?;
        if screen.display().awake {
            return Ok(screen);
        }
        host::input::wake()?;
        self.settle(Some(&screen))
    }

    /// The live screen and the target's node on it. A miss is refused with the present screen.
    pub fn resolve(&self, target: &Target, wanted: Wanted) -> Result<(Screen, usize)> {
        target.check()?;
        let screen = self.awake_screen()?;
        match target.find(&screen, wanted) {
            Ok(node) => Ok((screen, node)),
            Err(error) if target.matches(&screen, wanted)?.is_empty() => {
                Err(self.failure_on(&screen, &error.message))
            }
            Err(tie) => Err(tie),
        }
    }

    /// Runs `action`, which says in a sentence what it did, and answers with how the screen reacted.
    pub fn act(&self, observe: Observe, action: impl FnOnce() -> Result<String>) -> Result<Reply> {
        let mut before = None;
        if observe != Observe::None && host::screen::notices_changes()? {
            before = match self.screen() {
                // The action may be the way out of a blocked app, and is checked by itself.
                Err(error) if matches!(error.kind, ErrorKind::Unreadable | ErrorKind::Refused) => None,
                screen => Some(screen?),
            };
        }
        let done = action()?;
        Ok(self.observe(observe, before.as_ref(), done))
    }

    /// The answer to an action that has been `done` on the screen `before`.
    pub fn observe(&self, observe: Observe, before: Option<&Screen>, done: String) -> Reply {
        if observe == Observe::None {
            return Reply::text(done);
        }
        // The action has landed, so this is no error: a caller would repeat it.
        match self.settle(before) {
            Ok(after) => self.report(observe, before, &after, done),
            Err(error) => {
                Reply::text(format!("{done} The screen could not be read afterwards: {}", error.message))
            }
        }
    }

    /// `done`, then `after`, which is the screen read last: whole, or as it differs from what the caller saw.
    pub fn report(&self, observe: Observe, before: Option<&Screen>, after: &Screen, done: String) -> Reply {
        let shown = match observe {
            Observe::None => return Reply::text(done),
            Observe::Full => None,
            Observe::Changes => host::screen::last_shown().ok().flatten().map(Screen::new),
        };
        let outline = self.show(after, Detail::default());
        let Some(shown) = shown else { return Reply::text(format!("{done}\n{outline}")) };
        let shown_outline = shown.outline(Detail::default());
        Reply::text(if shown_outline != outline {
            match changes::between(&shown_outline, &outline) {
                Some(changes) => format!("{done} Changes:\n{changes}"),
                None => format!("{done}\n{outline}"),
            }
        } else if !after.display().awake || after.display().locked || !after.has_content() {
            format!("{done}\n{outline}")
        } else if after.looks_like(before.unwrap_or(&shown)) {
            format!("{done} Nothing changed on the screen.")
        } else {
            format!("{done}\n{outline}")
        })
    }

    /// The outline of the screen read last, which later changes are then told against.
    pub fn show(&self, screen: &Screen, detail: Detail) -> String {
        host::screen::mark_shown();
        screen.outline(detail)
    }

    /// An error that shows the screen read last, so that the caller need not ask for it.
    pub fn failure_on(&self, screen: &Screen, message: &str) -> Error {
        Error::failed(format!("{message}\nThe screen now:\n{}", self.show(screen, Detail::default())))
    }

    /// Whether the screen may have changed since the reading with this `version`, waiting up to `timeout`.
    pub fn wait_for_change(&self, version: u64, timeout: Duration) -> Result<bool> {
        let timeout_ms = u32::try_from(timeout.as_micros().div_ceil(1000)).unwrap_or(u32::MAX);
        Ok(host::screen::wait_for_change(version, timeout_ms)? != version)
    }

    /// A phone that cannot say fails at the next reading, with its cause.
    pub(crate) fn notices_changes(&self) -> bool {
        host::screen::notices_changes().unwrap_or(false)
    }
}
