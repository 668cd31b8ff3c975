//! Waiting for the screen to answer an action. Compose and web pages change without telling the helper, so an
//! event only hurries the next reading, and rest is two readings that agree.

use std::time::{Duration, Instant};

use crate::{Phone, Result, Screen};

/// An app that is going to react has begun to within about a second.
pub(crate) const REACTION: Duration = Duration::from_millis(1000);

/// A screen that is the same after this long has come to rest. It is also the longest time between two readings.
pub(crate) const QUIET: Duration = Duration::from_millis(150);

/// A screen that keeps changing, or stays blank, is shown as it is after this long.
pub(crate) const CAP: Duration = Duration::from_millis(3000);

/// An animation announces changes without end; reading faster than this only heats the phone.
const PACE: Duration = Duration::from_millis(30);

impl Phone {
    /// The screen once it has reacted to an action and come to rest. `before` was read before the action.
    pub fn settle(&self, before: Option<&Screen>) -> Result<Screen> {
        let Some(before) = before else { return self.screen() };
        if let Some(screen) = self.settle_drawn(before)? {
            return Ok(screen);
        }
        if !self.notices_changes() {
            return self.screen_after(before, before);
        }
        let acted = Instant::now();
        let (mut version, mut began) = (before.snapshot().version, acted);
        let mut screen = loop {
            self.wait_for_change(version, QUIET.saturating_sub(began.elapsed()))?;
            began = Instant::now();
            let screen = self.screen_after(before, before)?;
            if !screen.looks_like(before) {
                break screen;
            }
            if acted.elapsed() >= REACTION {
                return Ok(screen);
            }
            version = screen.snapshot().version;
            self.pace(began);
        };
        let mut changed = began;
        loop {
            // A splash screen is quiet, and not what the action was for. A game is blank before and after.
            let is_blank = screen.frozen_app().is_some() || (!screen.has_content() && before.has_content());
            // A splash screen that is drawn has text too, and gives way soon.
            let is_newly_drawn = screen.has_picture_text() && !screen.has_labels() && before.has_labels();
            let rest = if is_newly_drawn { REACTION } else { QUIET };
            let rests_at = if is_blank { acted + CAP } else { changed + rest };
            if began >= rests_at || acted.elapsed() >= CAP {
                return Ok(screen);
            }
            self.await_change(&screen, began, rests_at)?;
            began = Instant::now();
            let next = self.screen_after(before, &screen)?;
            if !next.looks_like(&screen) {
                changed = began;
            }
            screen = next;
        }
    }

    /// Waits until the next reading is due, when that of `screen` `began` then: at a change, after a short
    /// while in case one went unannounced, or at the `latest`.
    pub fn await_change(&self, screen: &Screen, began: Instant, latest: Instant) -> Result<()> {
        self.pace(began);
        let left = latest.min(began + QUIET).saturating_duration_since(Instant::now());
        self.wait_for_change(screen.snapshot().version, left).map(drop)
    }

    /// Holds off the next reading of the screen, when the last one `began` only just now.
    pub fn pace(&self, began: Instant) {
        std::thread::sleep(PACE.saturating_sub(began.elapsed()));
    }

    /// Whenever one page gives way to another, asks whether that was a crash. The screen has yet to be seen at
    /// rest then, so the asking takes none of the caller's time.
    pub(crate) fn screen_after(&self, before: &Screen, previous: &Screen) -> Result<Screen> {
        let mut screen = self.screen()?;
        screen.crashed_app = previous.crashed_app.clone();
        if screen.crashed_app.is_none() && screen.replaces(previous) {
            screen.crashed_app = self.crashed(before.app());
        }
        Ok(screen)
    }
}
