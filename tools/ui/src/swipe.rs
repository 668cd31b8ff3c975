//! One-finger strokes.

use schemars::JsonSchema;
use serde::Deserialize;
use tapgate_host_api::{
    Error, ErrorKind, List, Observe, Phone, Point, Reply, Result, Screen, Space, Target, Wanted, host, tool,
};

use crate::stroke::Direction;

const DEFAULT_DURATION_MS: u32 = 500;

#[derive(Deserialize, JsonSchema)]
struct Swipe {
    /// Of the finger: up shows what is below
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

/// Swipe in a direction (on ref, if given), or from x1,y1 to x2,y2.
#[tool(
    write,
    uses(input, screen),
    lists = "direction, ref, x1, y1, x2, y2, hold_ms",
    keywords = "drag, drop, fling, flick, slide, reorder, next page, pull to refresh, dismiss, carousel"
)]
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
            let list = screen.lists_around(row).find(|list| list.is_vertical);
            let stroke = match list.filter(|_| direction.is_vertical() && hold_ms.is_none()) {
                Some(list) => direction.stroke_clear_of_values(&screen, list.area)?,
                None => direction.stroke(screen.reachable_area(row)?),
            };
            send(stroke)?;
            Ok(phone.observe(observe, Some(&screen), format!("Swiped {direction} on {}.", screen.name(node))))
        }
        (Some(direction), [None, None, None, None], false) => {
            let screen = match phone.screen() {
                // A video has no tree for the shell driver, and can be swiped all the same.
                Err(error) if error.kind == ErrorKind::Unreadable => None,
                screen => Some(screen?),
            };
            send(match &screen {
                Some(screen) => stroke_across(screen, direction)?,
                None => direction.stroke(host::screen::get_display()?.bounds()),
            })?;
            Ok(phone.observe(observe, screen.as_ref(), format!("Swiped {direction}.")))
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

/// Across what the keyboard leaves of the display, unless that would start on something that lies over the list.
fn stroke_across(screen: &Screen, direction: Direction) -> Result<(Point, Point)> {
    let open = screen.area_beside_keyboard();
    let (start, _) = direction.stroke(open);
    let is_covered_there =
        |list: &List| screen.nodes()[list.node].bounds.contains(start) && !list.area.contains(start);
    let list = screen.main_list(direction.is_vertical()).filter(is_covered_there);
    direction.stroke_clear_of_values(screen, list.map_or(open, |list| list.area))
}
