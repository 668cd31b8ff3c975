//! Setting a slider, a picker or a dropdown to a value.

use schemars::JsonSchema;
use serde::Deserialize;
use tapgate_host_api::host::scene::{Abilities, Range};
use tapgate_host_api::text::quoted;
use tapgate_host_api::{
    Detail, Error, Observe, Pattern, Phone, Point, Reply, Result, Screen, Strictness, Target, Wanted, host,
    tool,
};

use crate::picker;
use crate::scroll::Search;

#[derive(Deserialize, JsonSchema)]
#[serde(untagged)]
enum Value {
    Text(String),
    Number(f64),
}

#[derive(Deserialize, JsonSchema)]
struct SetValue {
    #[serde(flatten)]
    target: Target,
    /// A number or "50%" for a slider, else the text to show
    value: Value,
    #[serde(default)]
    observe: Observe,
}

/// Set a slider, picker or dropdown.
#[tool(
    write,
    uses(input, screen),
    timeout_ms = 120_000,
    lists = "ref, label",
    keywords = "seek bar, progress, wheel, date, time, select, choose, adjust"
)]
fn set_value(phone: &Phone, SetValue { target, value, observe }: SetValue) -> Result<Reply> {
    let value = match value {
        Value::Text(text) => text.trim().to_owned(),
        Value::Number(number) => number.to_string(),
    };
    if value.is_empty() {
        return Err(Error::invalid("`value` is empty. Give a number, or the text to show."));
    }
    let (before, node) = phone.resolve(&target, Wanted::Value)?;
    let Some(holder) = before.value_holder(node) else {
        let name = before.name(node);
        return Err(phone.failure_on(&before, &format!("{name} is no slider, picker or dropdown. Use `tap` or `type_text`; a date has a wheel for each part.")));
    };
    let name = before.name(holder);
    if !before.is_enabled(holder) {
        return Err(phone.failure_on(&before, &format!("{name} is disabled, so it was not set.")));
    }
    let (after, now) = if before.nodes()[holder].class.ends_with("NumberPicker") {
        picker::turn(phone, &before, holder, &value)?
    } else if before.nodes()[holder].class.ends_with("Spinner") {
        choose(phone, &before, holder, &value)?
    } else {
        slide(phone, &before, holder, &value)?
    };
    Ok(phone.report(observe, Some(&before), &after, format!("Set {name} to {now}.")))
}

/// What a node of an earlier reading has become: the one with its ref, or else the one of its class in its place.
pub fn same_node(before: &Screen, node: usize, after: &Screen) -> Option<usize> {
    let (old, nodes) = (&before.nodes()[node], after.nodes());
    let in_place = || {
        (0..nodes.len()).find(|new| {
            nodes[*new].class == old.class
                && nodes[*new].bounds.contains(old.bounds.center())
                && after.shows(*new)
        })
    };
    nodes.iter().position(|new| new.ref_.is_some() && new.ref_ == old.ref_).or_else(in_place)
}

fn slide(phone: &Phone, before: &Screen, slider: usize, value: &str) -> Result<(Screen, String)> {
    let range_of = |screen: &Screen, node: usize| screen.detail(node).and_then(|detail| detail.range);
    let is_adjustable = before.abilities(slider).contains(Abilities::ADJUSTABLE);
    let Some(range) = range_of(before, slider).filter(|_| is_adjustable) else {
        let line = before.line(slider, Detail { bounds: true, whole_labels: false });
        return Err(Error::failed(format!(
            "This slider gives no range to set, or the helper is not in use: {line}. Tap or swipe it by x,y."
        )));
    };
    let wanted = in_range(value, range)?;
    before.touch_point(slider)?;
    if wanted == range.value {
        return Ok((phone.screen()?, wanted.to_string()));
    }
    if before.nodes()[slider].class.ends_with("RatingBar") {
        host::input::tap(star(before, slider, range, wanted)?, 1, 0)?;
    } else {
        host::controls::set_progress(slider as u32, wanted)?;
    }
    let after = phone.settle(Some(before))?;
    match same_node(before, slider, &after).and_then(|node| range_of(&after, node)) {
        Some(now) if (now.value - wanted).abs() <= (range.max - range.min) / 1000.0 => {
            Ok((after, now.value.to_string()))
        }
        Some(now) => Err(phone.failure_on(
            &after,
            &format!(
                "The slider was sent to {wanted} and is at {}. The app limits it, or it moves in steps.",
                now.value
            ),
        )),
        None => Ok((after, format!("{wanted}, and then it went away"))),
    }
}

/// A rating bar tells its app only of a touch. It rounds up, so the place for a value is just before that.
fn star(screen: &Screen, bar: usize, Range { min, max, .. }: Range, value: f32) -> Result<Point> {
    let share = (f64::from(value - min) - 0.6).max(0.0) / f64::from(max - min);
    let point = Point { y: screen.touch_point(bar)?.y, ..screen.nodes()[bar].bounds.at(share, 0.5) };
    if value == min || !screen.reachable_area(bar)?.contains(point) {
        return Err(Error::failed(format!(
            "No touch gives {} the value {value}. Give one above {min}, or uncover it.",
            screen.name(bar)
        )));
    }
    Ok(point)
}

fn in_range(value: &str, Range { min, max, is_whole, .. }: Range) -> Result<f32> {
    let number = match value.strip_suffix('%') {
        Some(percent) => percent.trim().parse::<f32>().ok().map(|percent| {
            let number = min + (max - min) * percent / 100.0;
            if is_whole { number.round() } else { number }
        }),
        None => value.parse().ok(),
    };
    number.filter(|number| (min..=max).contains(number) && (!is_whole || number.fract() == 0.0)).ok_or_else(
        || {
            let whole = if is_whole { "whole " } else { "" };
            Error::invalid(format!(
                "`value` is {}, and this slider takes a {whole}number from {min} to {max}, or 0% to 100%.",
                quoted(value)
            ))
        },
    )
}

/// Opens the dropdown and taps the option that has exactly this text.
fn choose(phone: &Phone, before: &Screen, dropdown: usize, value: &str) -> Result<(Screen, String)> {
    let pattern = Pattern::new(value, Strictness::Exact);
    let shows_value = |screen: &Screen, node: usize| {
        screen.subtree(node).any(|inner| pattern.fits(&screen.nodes()[inner].text))
    };
    if shows_value(before, dropdown) {
        return Ok((phone.screen()?, quoted(value)));
    }
    host::input::tap(before.touch_point(dropdown)?, 1, 0)?;
    let option = Target { label: Some(value.into()), exact: true, ..Target::default() };
    let mut search = Search::new(phone, &option, phone.settle(Some(before))?);
    let was_there = |screen: &Screen, node: usize| {
        before.nodes().iter().any(|old| old.ref_.is_some() && old.ref_ == screen.nodes()[node].ref_)
    };
    if search.screen.elements().iter().all(|element| was_there(&search.screen, element.node)) {
        return Err(phone.failure_on(&search.screen, "Tapped the dropdown, and no options came up."));
    }
    search.through_main_list(None)?;
    let open = search.screen;
    let mut options = option.matches(&open, Wanted::Anything)?;
    options.retain(|node| !was_there(&open, *node));
    let [node] = options[..] else {
        let count = if options.is_empty() { "no" } else { "more than one" };
        return Err(phone.failure_on(
            &open,
            &format!("The dropdown has {count} option {option}. It is still open: tap one, or press back."),
        ));
    };
    host::input::tap(open.touch_point(node)?, 1, 0)?;
    let after = phone.settle(Some(&open))?;
    match same_node(before, dropdown, &after) {
        Some(now)
            if after.subtree(now).any(|inner| !after.nodes()[inner].text.is_empty())
                && !shows_value(&after, now) =>
        {
            Err(phone.failure_on(
                &after,
                &format!("Tapped the option {option}, and the dropdown shows something else."),
            ))
        }
        _ => Ok((after, quoted(value))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_a_number_in_the_range_or_a_share_of_it() {
        let range = Range { min: 5.0, max: 20.0, value: 5.0, is_whole: true };
        let values = ["7", "50 %", "100%", "21", "7.5", "120%", "NaN", "loud"]
            .map(|value| in_range(value, range).ok());
        assert_eq!(values, [Some(7.0), Some(13.0), Some(20.0), None, None, None, None, None]);
    }
}
