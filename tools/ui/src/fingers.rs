//! Gestures with several fingers.

use schemars::JsonSchema;
use serde::Deserialize;
use tapgate_host_api::host::input::Waypoint;
use tapgate_host_api::{
    Error, Observe, Phone, Point, Rect, Reply, Result, Space, Target, Wanted, host, tool,
};

const DEFAULT_DURATION_MS: u32 = 500;

/// Of the room on each side of the centre, the share that the fingers use at their widest.
const WIDEST: f64 = 0.8;

#[derive(Deserialize, JsonSchema)]
struct Pinch {
    /// Above 1 spreads the fingers (zooms in), below 1 closes them
    #[schemars(range(min = 0.1, max = 10))]
    scale: f64,
    #[serde(flatten)]
    target: Target,
    /// The centre, in place of a target
    x: Option<f64>,
    y: Option<f64>,
    /// Default 500
    #[schemars(range(min = 1))]
    duration_ms: Option<u32>,
    /// x,y are the phone's own pixels, not the screenshot's
    #[serde(default)]
    device_pixels: bool,
    #[serde(default)]
    observe: Observe,
}

/// Zoom with two fingers, on a target, around x,y, or in the middle of the screen.
#[tool(write, uses(input, screen), unlisted, keywords = "zoom in, zoom out, magnify, enlarge, map")]
fn pinch(phone: &Phone, pinch: Pinch) -> Result<Reply> {
    let Pinch { scale, target, x, y, duration_ms, device_pixels, observe } = pinch;
    let send = |area: Rect, center: Point| {
        host::input::gesture(&pinch_paths(area, center, scale, duration_ms.unwrap_or(DEFAULT_DURATION_MS)))?;
        Ok(format!("Pinched to {scale} times the size."))
    };
    match (x, y, target.is_given()) {
        (None, None, true) => {
            let (screen, node) = phone.resolve(&target, Wanted::Anything)?;
            let area = screen.reachable_area(node)?;
            Ok(phone.observe(observe, Some(&screen), send(area, area.center())?))
        }
        (None, None, false) => {
            let area = host::screen::get_display()?.bounds();
            phone.act(observe, || send(area, area.center()))
        }
        (Some(x), Some(y), false) => {
            let center = Space::chosen(device_pixels)?.to_device(x, y)?;
            let area = host::screen::get_display()?.bounds();
            phone.act(observe, || send(area, center))
        }
        _ => Err(Error::invalid("Give a target, or both `x` and `y`, or neither.")),
    }
}

#[derive(Deserialize, JsonSchema)]
struct Gesture {
    /// One list of points for each finger, which goes down at its first and up at its last
    #[schemars(length(min = 1, max = 10), inner(length(min = 1)))]
    paths: Vec<Vec<Stop>>,
    /// Points without `at_ms` are spread evenly over this time (default 500)
    #[schemars(range(min = 1))]
    duration_ms: Option<u32>,
    /// Points are the phone's own pixels, not the screenshot's
    #[serde(default)]
    device_pixels: bool,
    #[serde(default)]
    observe: Observe,
}

#[derive(Deserialize, JsonSchema)]
struct Stop {
    x: f64,
    y: f64,
    /// When the finger is here, from the start of the gesture
    at_ms: Option<u32>,
}

/// Move one or more fingers along paths at the same time: a pattern, a rotation, a two-finger scroll.
#[tool(write, uses(input, screen), unlisted, keywords = "multi touch, draw, signature, curve")]
fn gesture(phone: &Phone, Gesture { paths, duration_ms, device_pixels, observe }: Gesture) -> Result<Reply> {
    let space = Space::chosen(device_pixels)?;
    let duration_ms = u64::from(duration_ms.unwrap_or(DEFAULT_DURATION_MS));
    let timed = |path: &Vec<Stop>| {
        let steps = path.len().saturating_sub(1).max(1) as u64;
        let waypoint = |(step, stop): (u64, &Stop)| {
            let time_ms = stop.at_ms.unwrap_or((duration_ms * step / steps) as u32);
            Ok(Waypoint { at: space.to_device(stop.x, stop.y)?, time_ms })
        };
        (0..).zip(path).map(waypoint).collect::<Result<Vec<_>>>()
    };
    let fingers = paths.iter().map(timed).collect::<Result<Vec<_>>>()?;
    phone.act(observe, || host::input::gesture(&fingers).map(|()| "Made the gesture.".into()))
}

/// Two fingers on opposite sides of `center`, along whichever way has more room.
fn pinch_paths(area: Rect, center: Point, scale: f64, duration_ms: u32) -> Vec<Vec<Waypoint>> {
    let across = (center.x - area.left).min(area.right - center.x);
    let down = (center.y - area.top).min(area.bottom - center.y);
    let widest = f64::from(across.max(down)) * WIDEST;
    let (start, end) = if scale > 1.0 { (widest / scale, widest) } else { (widest, widest * scale) };
    let waypoint = |offset: f64, time_ms| {
        let (x, y) = if across > down { (offset as i32, 0) } else { (0, offset as i32) };
        Waypoint { at: Point { x: center.x + x, y: center.y + y }, time_ms }
    };
    [-1.0, 1.0].map(|side| vec![waypoint(side * start, 0), waypoint(side * end, duration_ms)]).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fingers_end_apart_by_the_scale() {
        let area = Rect { left: 0, top: 0, right: 1000, bottom: 2000 };
        let heights = |scale| -> Vec<i32> {
            pinch_paths(area, area.center(), scale, 500).concat().iter().map(|stop| stop.at.y).collect()
        };
        assert_eq!(heights(2.0), [600, 200, 1400, 1800]);
        assert_eq!(heights(0.25), [200, 800, 1800, 1200]);
    }
}
