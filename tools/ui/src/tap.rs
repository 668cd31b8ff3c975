//! Taps, long presses and switches.

use schemars::JsonSchema;
use serde::Deserialize;
use tapgate_host_api::{
    Detail, Error, Observe, Phone, Reply, Result, Space, Target, Traits, Wanted, host, tool,
};

#[derive(Deserialize, JsonSchema)]
struct Tap {
    #[serde(flatten)]
    target: Target,
    x: Option<f64>,
    y: Option<f64>,
    /// Set a switch on or off
    checked: Option<bool>,
    /// 2 for a double tap
    #[schemars(range(min = 1, max = 10))]
    count: Option<u32>,
    /// Long press, such as 800
    hold_ms: Option<u32>,
    /// x,y are the phone's own pixels, not the screenshot's
    #[serde(default)]
    device_pixels: bool,
    #[serde(default)]
    observe: Observe,
}

/// Tap an element (by ref or label) or a point (x,y).
#[tool(
    write,
    uses(input, screen),
    lists = "ref, label, near, x, y, checked, count, hold_ms, observe",
    keywords = "click, touch, press, select, button, long press, hold, double tap, toggle, checkbox, switch"
)]
fn tap(phone: &Phone, tap: Tap) -> Result<Reply> {
    let Tap { target, x, y, checked, count, hold_ms, device_pixels, observe } = tap;
    let (count, hold_ms) = (count.unwrap_or(1), hold_ms.unwrap_or(0));
    let verb = if hold_ms > 0 { "Pressed" } else { "Tapped" };
    match (x, y, target.is_given(), checked) {
        (Some(x), Some(y), false, None) => {
            let point = Space::chosen(device_pixels)?.to_device(x, y)?;
            phone.act(observe, || {
                host::input::tap(point, count, hold_ms)?;
                Ok(format!("{verb} {x},{y}."))
            })
        }
        (None, None, true, None) => {
            let (screen, node) = phone.resolve(&target, Wanted::Anything)?;
            if !screen.is_enabled(node) {
                return Err(phone.failure_on(
                    &screen,
                    &format!("{} is disabled, so it was not tapped.", screen.name(node)),
                ));
            }
            let is_slider = |holder: &usize| {
                screen.is_slider(*holder) || screen.nodes()[*holder].class.ends_with("RatingBar")
            };
            if let Some(slider) = screen.value_holder(node).filter(is_slider) {
                let line = screen.line(slider, Detail { bounds: true, whole_labels: false });
                return Err(Error::failed(format!(
                    "A tap would move this slider to its middle, so none was sent: {line}. Use `set_value`, or x,y."
                )));
            }
            host::input::tap(screen.touch_point(node)?, count, hold_ms)?;
            Ok(phone.observe(observe, Some(&screen), format!("{verb} {}.", screen.name(node))))
        }
        (None, None, true, Some(checked)) if count == 1 && hold_ms == 0 => {
            set_switch(phone, &target, checked, observe)
        }
        (None, None, false, _) => {
            Err(Error::invalid("tap needs a target (`ref`, `label` or `id`), or `x` and `y`."))
        }
        (_, _, true, _) if x.is_some() || y.is_some() => {
            Err(Error::invalid("Give a target or `x` and `y`, not both."))
        }
        (_, _, _, Some(_)) => {
            Err(Error::invalid("`checked` takes a target, and no `x`, `y`, `count` or `hold_ms`."))
        }
        _ => Err(Error::invalid("`x` and `y` go together. Give both.")),
    }
}

fn set_switch(phone: &Phone, target: &Target, checked: bool, observe: Observe) -> Result<Reply> {
    let state = if checked { "on" } else { "off" };
    let (before, node) = phone.resolve(target, Wanted::Switch)?;
    let name = before.name(node);
    let Some(switch) = before.switch_for(node) else {
        return Err(phone.failure_on(&before, &format!("{name} is not a switch. Tap it without `checked`.")));
    };
    if before.nodes()[switch].has(Traits::CHECKED) == checked {
        return Ok(phone.report(observe, None, &before, format!("{name} is already {state}.")));
    }
    if !before.is_enabled(switch) {
        return Err(phone.failure_on(&before, &format!("{name} is disabled, so it was not tapped.")));
    }
    host::input::tap(before.touch_point(switch)?, 1, 0)?;
    // It may ask for confirmation first, so the outline says what came of the tap.
    Ok(phone.observe(observe, Some(&before), format!("Tapped {name} to turn it {state}.")))
}
