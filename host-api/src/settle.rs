//! Waiting for the screen to answer an action.

use std::time::{Duration, Instant};

use crate::{Phone, Result, Screen};

/// An app that is going to react has begun to within about a second.
const REACTION: Duration = Duration::from_millis(1000);

/// Android sends a moving view's changes every 100 ms, so a longer silence means that it has stopped.
const QUIET: Duration = Duration::from_millis(150);

/// A screen that keeps changing, or stays blank, is shown as it is after this long.
const CAP: Duration = Duration::from_millis(3000);

/// An animation announces changes without end; reading faster than this only heats the phone.
const PACE: Duration = Duration::from_millis(30);

impl Phone {
    /// The screen once it has reacted to an action and come to rest. `before` was read before the action.
    pub fn settle(&self, before: Option<&Screen>) -> Result<Screen> {
        let Some(before) = before.filter(|_| self.notices_changes()) else { return self.screen() };
        let acted = Instant::now();
        let mut version = before.snapshot().version;
        let (mut screen, mut seen) = loop {
            self.wait_for_change(version, REACTION.saturating_sub(acted.elapsed()))?;
            let began = Instant::now();
            let screen = self.screen()?;
            if !screen.looks_like(before) {
                break (screen, began);
            }
            if acted.elapsed() >= REACTION {
                return Ok(screen);
            }
            version = screen.snapshot().version;
            self.pace(began);
        };
        loop {
            // A splash screen is quiet, and not what the action was for. A game is blank before and after.
            let quiet = if screen.has_content() || !before.has_content() { QUIET } else { CAP };
            let left = quiet.saturating_sub(seen.elapsed()).min(CAP.saturating_sub(acted.elapsed()));
            if !self.wait_for_change(screen.snapshot().version, left)? {
                return Ok(screen);
            }
            let began = Instant::now();
            let next = self.screen()?;
            if !next.looks_like(&screen) {
                seen = began;
            }
            if acted.elapsed() >= CAP || began.duration_since(seen) >= quiet {
                return Ok(next);
            }
            screen = next;
            self.pace(began);
        }
    }

    /// Holds off the next reading of the screen, when the last one `began` only just now.
    pub fn pace(&self, began: Instant) {
        std::thread::sleep(PACE.saturating_sub(began.elapsed()));
    }
}
