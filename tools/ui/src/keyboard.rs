//! Putting the on-screen keyboard away.

use schemars::JsonSchema;
use serde::Deserialize;
use tapgate_host_api::{Observe, Phone, Reply, Result, Screen, host, tool};

const BACK: u32 = 4;

#[derive(Deserialize, JsonSchema)]
struct HideKeyboard {
    #[serde(default)]
    observe: Observe,
}

/// Hide the keyboard, if it shows.
#[tool(write, uses(input, screen), lists = "", keywords = "close, dismiss, ime")]
fn hide_keyboard(phone: &Phone, HideKeyboard { observe }: HideKeyboard) -> Result<Reply> {
    let before = phone.screen()?;
    if before.keyboard().is_none() {
        return Ok(phone.report(observe, None, &before, "No keyboard shows, so nothing was sent.".into()));
    }
    let after = put_away(phone, &before)?;
    Ok(phone.report(observe, Some(&before), &after, "Hid the keyboard.".into()))
}

/// The screen once the keyboard that shows on `before` has gone.
pub fn put_away(phone: &Phone, before: &Screen) -> Result<Screen> {
    host::input::key(BACK, 0)?;
    let mut after = phone.settle(Some(before))?;
    // Its window may outlast the page's move by a moment.
    if after.keyboard().is_some() {
        after = phone.settle(Some(&after))?;
    }
    if after.keyboard().is_some() {
        return Err(phone
            .failure_on(&after, "Pressed back, and the keyboard still shows. Try its own key for hiding."));
    }
    Ok(after)
}
