//! What can be done to a screen.

use std::time::Duration;

use crate::Point;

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
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Waypoint {
    pub at: Point,
    /// From the start of the gesture.
    pub time: Duration,
}
