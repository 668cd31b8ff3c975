//! Where a stroke runs, and how it ends.

use schemars::JsonSchema;
use serde::Deserialize;
use tapgate_host_api::host::input::Waypoint;
use tapgate_host_api::{Error, Phone, Point, Rect, Result, Screen, host};

/// A stroke keeps this far from the edges, where the system's own gestures begin.
const MARGIN: f64 = 0.22;

/// A pager turns, at any speed, only for a stroke across more than 60% of it.
const SIDE_MARGIN: f64 = 0.16;

const DRAG_MS: u32 = 250;

/// Android measures a fling over the last 100 ms of movement, so a finger that creeps for longer makes none.
const CREEP_MS: u32 = 130;
const CREEP_PIXELS: i32 = 6;

/// Slow enough that the stroke and its fling together move less than the list's length, and skip no row.
pub const SLOW_STROKE_MS: u32 = 450;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Direction {
    Up,
    Down,
    Left,
    Right,
}

/// Moves what is under the finger by the stroke's length and, with the helper, no further.
pub fn drag(phone: &Phone, (start, end): (Point, Point)) -> Result<()> {
    if !phone.notices_changes() {
        return host::input::swipe(start, end, SLOW_STROKE_MS, 0);
    }
    let short_of = |from: i32, to: i32| to - (to - from).signum() * CREEP_PIXELS;
    let nearly = Point { x: short_of(start.x, end.x), y: short_of(start.y, end.y) };
    let path = [(start, 0), (nearly, DRAG_MS), (end, DRAG_MS + CREEP_MS)];
    host::input::gesture(&[path.map(|(at, time_ms)| Waypoint { at, time_ms }).into()])
}

impl Direction {
    /// The start and end of a stroke through the middle of `area`.
    pub fn stroke(self, area: Rect) -> (Point, Point) {
        let near = if self.is_vertical() { MARGIN } else { SIDE_MARGIN };
        let far = 1.0 - near;
        match self {
            Self::Up => (area.at(0.5, far), area.at(0.5, near)),
            Self::Down => (area.at(0.5, near), area.at(0.5, far)),
            Self::Left => (area.at(far, 0.5), area.at(near, 0.5)),
            Self::Right => (area.at(near, 0.5), area.at(far, 0.5)),
        }
    }

    /// As [`Self::stroke`], moved aside or shortened so that it does not start on a slider or a picker.
    pub fn stroke_clear_of_values(self, screen: &Screen, area: Rect) -> Result<(Point, Point)> {
        let (start, end) = self.stroke(area);
        let holders = (0..screen.nodes().len()).filter(|node| screen.value_holder(*node) == Some(*node));
        let holders =
            holders.filter(|node| !screen.nodes()[*node].class.ends_with("Spinner") && screen.shows(*node));
        let holders: Vec<Rect> = holders.map(|node| screen.nodes()[node].bounds).collect();
        let strokes = [0.0, 0.15, 0.3, 0.45, 0.6].into_iter().flat_map(|shortened| {
            let along = |from: i32, to: i32| from + (f64::from(to - from) * shortened) as i32;
            let start = Point { x: along(start.x, end.x), y: along(start.y, end.y) };
            [0.5, 0.12, 0.88].map(|across| {
                let lane = area.at(across, across);
                [start, end].map(|at| {
                    if self.is_vertical() { Point { x: lane.x, ..at } } else { Point { y: lane.y, ..at } }
                })
            })
        });
        let mut clear = strokes.filter(|[start, _]| !holders.iter().any(|holder| holder.contains(*start)));
        clear.next().map(Into::into).ok_or_else(|| {
            Error::failed(
                "A stroke here would start on a slider or a picker, and change it. Use `swipe` with x,y.",
            )
        })
    }

    #[must_use]
    pub fn opposite(self) -> Self {
        match self {
            Self::Up => Self::Down,
            Self::Down => Self::Up,
            Self::Left => Self::Right,
            Self::Right => Self::Left,
        }
    }

    pub fn is_vertical(self) -> bool {
        matches!(self, Self::Up | Self::Down)
    }
}

impl std::fmt::Display for Direction {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(&format!("{self:?}").to_lowercase())
    }
}
