//! Waiting for a screen that its tree says nothing of, by comparing pictures. Part of such a screen may never stop
//! moving, so there only a large change or a change of its text counts as a reaction.

use std::time::{Duration, Instant};

use crate::settle::{CAP, QUIET, REACTION};
use crate::{Phone, Result, Screen, host};

/// Less of a difference in a cell's colour is JPEG's noise.
const NOISE: u8 = 10;

/// In hundredths of the cells. More than this in one step is a transition or a scroll.
const LARGE_CHANGE: usize = 30;

/// What has moved for this long with no large change is an animation that may go on for ever.
const RESTLESS: Duration = Duration::from_millis(450);

const BETWEEN_GLANCES: Duration = Duration::from_millis(50);

impl Phone {
    /// `None` if there are no pictures to go by. The screen comes with a sentence on what its picture did.
    pub(crate) fn settle_drawn(&self, before: &Screen) -> Result<Option<Screen>> {
        let acted = Instant::now();
        let Some(first) = before.backdrop.as_ref().and_then(|backdrop| backdrop.glance.as_ref()) else {
            return Ok(None);
        };
        let (mut previous, mut moved, mut jumped) = (first.clone(), acted, acted);
        let mut read: Option<Screen> = None;
        loop {
            let began = Instant::now();
            let Ok(glance) = host::sight::glance() else { return Ok(None) };
            let (step, whole) = (changed_cells(&previous, &glance), changed_cells(first, &glance));
            let is_large = |cells: usize| cells * 100 > LARGE_CHANGE * glance.len() / 3;
            moved = if step > 0 { began } else { moved };
            // A background that moves as a whole would never let it rest.
            jumped = if is_large(step) && began - acted < REACTION { began } else { jumped };
            let (is_still, is_late) = (began - moved >= QUIET, began - acted >= REACTION);
            if is_still || began - jumped >= RESTLESS {
                let mut screen = self.screen_after(before, before)?;
                let is_steady = is_still || read.as_ref().is_some_and(|read| screen.looks_like(read));
                // Beside a tree, a small change is often only the pressed button's highlight.
                let has_reacted = is_large(whole)
                    || (is_still && whole > 0 && !before.has_labels())
                    || !screen.looks_like(before);
                // A page that is loading is often only a colour.
                let is_blank =
                    screen.frozen_app().is_some() || (!screen.has_content() && before.has_content());
                if (is_steady && !is_blank && (has_reacted || is_late)) || acted.elapsed() >= CAP {
                    screen.picture_note = match (is_still, whole) {
                        (true, 0) if screen.looks_like(before) => " The picture did not change.",
                        (true, _) => " The picture changed.",
                        (false, _) if is_large(whole) => " The picture changed, and part of it keeps moving.",
                        (false, _) => " Part of the picture keeps moving.",
                    };
                    return Ok(Some(screen));
                }
                read = Some(screen);
            }
            previous = glance;
            std::thread::sleep(BETWEEN_GLANCES.saturating_sub(began.elapsed()));
        }
    }
}

fn changed_cells(one: &[u8], other: &[u8]) -> usize {
    let differs = |(one, other): &(&[u8], &[u8])| {
        one.iter().zip(*other).any(|(one, other)| one.abs_diff(*other) > NOISE)
    };
    one.chunks(3).zip(other.chunks(3)).filter(differs).count()
}
