//! What can be done to a screen.

use std::time::Duration;

use crate::{Error, Point, Rect, Result, keys};

#[derive(Clone, Debug, PartialEq)]
pub enum Input {
    /// `count` touches of one point, each held for `hold` (zero is an ordinary tap).
    Tap { at: Point, count: u32, hold: Duration },
    /// A straight stroke. With a `hold`, the finger rests at `from` first, which drags.
    Swipe { from: Point, to: Point, duration: Duration, hold: Duration },
    /// One path for each finger. A finger goes down at its first waypoint and up at its last.
    Gesture { fingers: Vec<Vec<Waypoint>> },
    /// An Android key code, held for `hold` (zero is an ordinary press).
    Key { code: u32, hold: Duration },
    /// Types at the focused field's cursor. With `replace`, first empties the field, which holds at most
    /// that many characters. Text that cannot be typed fails before anything changes.
    Text { text: String, replace: Option<u32> },
    /// Sets the value of the one adjustable node that has exactly these bounds, in the topmost window that has any.
    SetProgress { bounds: Rect, value: f32 },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Waypoint {
    pub at: Point,
    /// From the start of the gesture.
    pub time: Duration,
}

/// Between the touches of a multiple tap. Android takes 40 to 300 ms for a double tap.
pub(crate) const TAP_GAP: Duration = Duration::from_millis(100);

/// Bounds on one input, which keep a finger from staying down for good and event lists small.
const MAX_DURATION: Duration = Duration::from_secs(120);
const MAX_TAPS: u32 = 100;

impl Input {
    /// How long the input itself asks for.
    pub fn duration(&self) -> Duration {
        match self {
            Self::Tap { count, hold, .. } => {
                hold.saturating_add(TAP_GAP).saturating_mul(*count).saturating_sub(TAP_GAP)
            }
            Self::Swipe { duration, hold, .. } => duration.saturating_add(*hold),
            Self::Gesture { fingers } => {
                fingers.iter().flatten().map(|point| point.time).max().unwrap_or_default()
            }
            Self::Key { hold, .. } => *hold,
            Self::Text { .. } | Self::SetProgress { .. } => Duration::ZERO,
        }
    }

    pub(crate) fn needs_screen_on(&self) -> bool {
        !matches!(self, Self::Key { code: keys::POWER | keys::SLEEP | keys::WAKE_UP, .. })
    }

    pub(crate) fn check_limits(&self) -> Result<()> {
        if self.duration() > MAX_DURATION || matches!(self, Self::Tap { count, .. } if *count > MAX_TAPS) {
            return Err(Error::unsupported(format!(
                "One input can last at most {} s and hold at most {MAX_TAPS} taps. Split it into several.",
                MAX_DURATION.as_secs()
            )));
        }
        if matches!(self, Self::SetProgress { value, .. } if !value.is_finite()) {
            return Err(Error::unsupported(
                "A value must be a finite number. Give one within the control's range.",
            ));
        }
        Ok(())
    }
}
