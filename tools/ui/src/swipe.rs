//! One-finger strokes.

use schemars::JsonSchema;
use serde::Deserialize;
use tapgate_host_api::{
    Error, Observe, Phone, Point, Rect, Reply, Result, Space, Target, Wanted, host, tool,
};

const DEFAULT_DURATION_MS: u32 = 500;

/// A stroke keeps this far from the edges, where the system's own gestures begin.
const MARGIN: f64 = 0.22;

/// The way the finger moves: up shows what is further down
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Direction {
    Up,
    Down,
    Left,
    Right,
}

#[derive(Deserialize, JsonSchema)]
struct Swipe {
    direction: Option<Direction>,
    #[serde(flatten)]
    target: Target,
    x1: Option<f64>,
    y1: Option<f64>,
    x2: Option<f64>,
    y2: Option<f64>,
    /// Default 500
    #[schemars(range(min = 1))]
    duration_ms: Option<u32>,
    /// Hold first, to drag
    hold_ms: Option<u32>,
    /// Points are the phone's own pixels, not the screenshot's
    #[serde(default)]
    device_pixels: bool,
    #[serde(default)]
    observe: Observe,
}

/// Swipe in a direction (across the screen, or inside a target), or from x1,y1 to x2,y2.
#[tool(write, uses(input, screen))]
fn swipe(phone: &Phone, swipe: Swipe) -> Result<Reply> {
    let Swipe { direction, target, x1, y1, x2, y2, duration_ms, hold_ms, device_pixels, observe } = swipe;
    let send = |(start, end): (Point, Point)| {
        host::input::swipe(start, end, duration_ms.unwrap_or(DEFAULT_DURATION_MS), hold_ms.unwrap_or(0))
    };
    match (direction, [x1, y1, x2, y2], target.is_given()) {
        (Some(direction), [None, None, None, None], true) => {
            let (screen, node) = phone.resolve(&target, Wanted::Anything)?;
            // A label stands for its whole row, and a row for its list when the stroke runs along that.
            let row = screen.element_of(node).map_or(node, |element| element.node);
            let scroller = screen
                .ancestry(row)
                .find(|outer| screen.nodes()[*outer].scrolls_along(direction.is_vertical()));
            let surface = scroller.filter(|_| direction.is_vertical() && hold_ms.is_none()).unwrap_or(row);
            send(direction.stroke(screen.reachable_area(surface)?))?;
            Ok(phone.observe(observe, Some(&screen), format!("Swiped {direction} on {}.", screen.name(node))))
        }
        (Some(direction), [None, None, None, None], false) => {
            let area = host::screen::get_display()?.bounds();
            phone.act(observe, || send(direction.stroke(area)).map(|()| format!("Swiped {direction}.")))
        }
        (None, [Some(x1), Some(y1), Some(x2), Some(y2)], false) => {
            let space = Space::chosen(device_pixels)?;
            let stroke = (space.to_device(x1, y1)?, space.to_device(x2, y2)?);
            phone.act(observe, || send(stroke).map(|()| format!("Swiped from {x1},{y1} to {x2},{y2}.")))
        }
        _ => Err(Error::invalid(
            "swipe needs either `direction` (and perhaps a target), or all of `x1`, `y1`, `x2` and `y2`.",
        )),
    }
}

impl Direction {
    /// The start and end of a stroke through the middle of `area`.
    pub fn stroke(self, area: Rect) -> (Point, Point) {
        let (near, far) = (MARGIN, 1.0 - MARGIN);
        match self {
            Self::Up => (area.at(0.5, far), area.at(0.5, near)),
            Self::Down => (area.at(0.5, near), area.at(0.5, far)),
            Self::Left => (area.at(far, 0.5), area.at(near, 0.5)),
            Self::Right => (area.at(near, 0.5), area.at(far, 0.5)),
        }
    }

    fn is_vertical(self) -> bool {
        matches!(self, Self::Up | Self::Down)
    }
}

impl std::fmt::Display for Direction {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(&format!("{self:?}").to_lowercase())
    }
}
