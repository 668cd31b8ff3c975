//! Touches and keys, in device pixels.

use schemars::JsonSchema;
use serde::Deserialize;
use tapgate_host_api::host::input;
use tapgate_host_api::{Phone, Point, Reply, Result, tool};

use crate::answer::nothing;

/// Past Android's long-press time-out, which is 400 or 500 ms by default.
const LONG_PRESS_MS: u32 = 800;

#[derive(Deserialize, JsonSchema)]
struct Tap {
    x: i32,
    y: i32,
}

/// Tap a point of the screen, in device pixels.
#[tool(write, uses(input), unlisted)]
fn input_tap(_: &Phone, Tap { x, y }: Tap) -> Result<Reply> {
    input::tap(Point { x, y }, 1, 0).map(|()| nothing())
}

#[derive(Deserialize, JsonSchema)]
struct Swipe {
    x1: i32,
    y1: i32,
    x2: i32,
    y2: i32,
    /// In milliseconds
    #[serde(default = "half_a_second")]
    duration: u32,
}

/// Swipe from one point to another, in device pixels.
#[tool(write, uses(input), unlisted)]
fn input_swipe(_: &Phone, Swipe { x1, y1, x2, y2, duration }: Swipe) -> Result<Reply> {
    input::swipe(Point { x: x1, y: y1 }, Point { x: x2, y: y2 }, duration, 0).map(|()| nothing())
}

#[derive(Deserialize, JsonSchema)]
struct Text {
    #[schemars(extend("writeOnly" = true))]
    text: String,
}

/// Type text into the focused field.
#[tool(write, uses(input), unlisted)]
fn input_text(_: &Phone, Text { text }: Text) -> Result<Reply> {
    input::text(&text, None).map(|()| nothing())
}

#[derive(Deserialize, JsonSchema)]
struct Key {
    /// An Android key code, such as 3 for home or 4 for back
    keycode: u32,
    #[serde(default)]
    longpress: bool,
}

/// Press a key.
#[tool(write, uses(input), unlisted)]
fn input_keyevent(_: &Phone, Key { keycode, longpress }: Key) -> Result<Reply> {
    input::key(keycode, if longpress { LONG_PRESS_MS } else { 0 }).map(|()| nothing())
}

/// Press the trackball, which activates what has focus.
#[tool(write, uses(input), unlisted)]
fn input_press(_: &Phone) -> Result<Reply> {
    input::press_trackball().map(|()| nothing())
}

#[derive(Deserialize, JsonSchema)]
struct Roll {
    dx: i32,
    dy: i32,
}

/// Roll the trackball, which moves the focus.
#[tool(write, uses(input), unlisted)]
fn input_roll(_: &Phone, Roll { dx, dy }: Roll) -> Result<Reply> {
    input::roll_trackball(dx, dy).map(|()| nothing())
}

fn half_a_second() -> u32 {
    500
}
