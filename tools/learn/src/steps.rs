//! From an action that was observed to the step that would repeat it.

use serde::Deserialize;
use serde_json::{Value, json};
use tapgate_host_api::host::observe::Action;
use tapgate_host_api::private::HIDDEN;
use tapgate_host_api::{Element, Node, Screen, Target, Traits, Wanted};

use crate::control::Name;
use crate::counts::without_numbers;
use crate::routine::{KEYS, Step};

const LONGEST_FIELD_NAME: usize = 24;

pub fn touched<'a>(action: &Action, arguments: &Value, screen: &'a Screen) -> Option<&'a Element> {
    let target = action.target.map(|node| node as usize);
    let node = match action.tool.as_str() {
        "type_text" => target.or(screen.focused_field()),
        "swipe" | "scroll" => Target::deserialize(arguments).ok()?.find(screen, Wanted::Anything).ok(),
        "tap" => target,
        // It is known by its caption or its id, as the caller gave them, and not by the value that it had.
        "set_value" => None,
        _ => target.filter(|_| action.only_tapped),
    };
    screen.element_of(node?)
}

/// The call that does the same on any phone: by name, and not by ref or coordinates.
pub fn step(action: &Action, arguments: Value, touched: Option<(&Screen, &Element)>) -> Option<Step> {
    let mut step = Step::new(&action.tool, arguments);
    // The host hides every argument of a tap on a key, which may be part of a PIN.
    let is_all_hidden = !step.arguments.is_empty() && step.arguments.values().all(|value| value == HIDDEN);
    let name = touched.and_then(|(screen, element)| Name::of(screen, element));
    if is_all_hidden
        && action.tool != "type_text"
        && let Some((screen, element)) = touched
    {
        let label = Name::describing(screen, element).label.unwrap_or_default();
        if action.only_tapped && label.trim().chars().count() == 1 {
            return Some(Step::new("tap", json!({KEYS: HIDDEN})));
        }
        // Else it may be only a point on something unlabelled.
        if !label.is_empty() || name.as_ref()?.id.as_ref()?.contains(char::is_numeric) {
            return None;
        }
    }
    if action.only_tapped && !["tap", "type_text", "set_value"].contains(&step.tool.as_str()) {
        step = Step::new("tap", json!({}));
    }
    step.arguments.retain(|name, value| !value.is_null() && !["observe", "device"].contains(&name.as_str()));
    if name.is_some() || step.only_scrolls() && step.tool != "scroll_to" {
        let aiming = ["ref", "label", "id", "near", "index", "exact", "contains", "x", "y", "device_pixels"];
        step.arguments.retain(|name, _| !aiming.contains(&name.as_str()));
    }
    if let Some((name, (screen, element))) = name.as_ref().zip(touched) {
        step.arguments.extend(Step::new("", json!(name)).arguments);
        // Its number tells it from another, as in "Photo (1)" and "Photo (2)".
        if step.touches() && name.find_by(screen, without_numbers).len() > 1 {
            step.arguments.insert("exact".into(), true.into());
        }
        let switch = element.switch.map(|switch| &screen.nodes()[switch]).filter(|_| action.only_tapped);
        if let Some(switch) = switch.filter(|switch| !switch.class.ends_with("RadioButton")) {
            step.arguments.insert("checked".into(), (!switch.has(Traits::CHECKED)).into());
        }
    }
    let is_ref = |name: &str| name.strip_prefix('e').is_some_and(|number| number.parse::<u64>().is_ok());
    let is_hidden = |(name, value): (&String, &Value)| value == HIDDEN && name != "text";
    let is_blind = step.arguments.contains_key("ref")
        || step.arguments.iter().any(is_hidden)
        || step.text("in").is_some_and(is_ref)
        || (step.tool == "tap" && name.is_none());
    (!is_blind).then_some(step)
}

/// Adds what the field tells of the step that typed into it.
pub fn fit_to_field(step: &mut Step, field: &Node, after: Option<&Screen>) {
    let is_password = field.has(Traits::PASSWORD);
    // Some drivers show an empty field's hint as its text.
    let holds_only = |text: &str| {
        after.is_some_and(|after| {
            after.nodes().iter().any(|node| node.has(Traits::EDITABLE) && node.text == text)
        })
    };
    let was_empty = field.text.is_empty()
        || field.text == field.hint
        || if is_password { !field.text.contains('•') } else { step.text("text").is_some_and(holds_only) };
    // The next run may find the last one's text there.
    if was_empty {
        step.arguments.insert("replace".into(), true.into());
    }
    if is_password && step.text("text").is_some() {
        let names = [field.hint.as_str(), &field.description, field.short_id()].map(parameter_name);
        let name = names.into_iter().flatten().next().unwrap_or("password".into());
        step.arguments.insert("text".into(), format!("{HIDDEN}{name}").into());
    }
}

/// `new_password` for "New password (8 or more characters)".
fn parameter_name(label: &str) -> Option<String> {
    let start = label.split(|sign: char| !sign.is_alphabetic() && !" _-".contains(sign)).next()?;
    let words: Vec<&str> = start.split([' ', '_', '-']).filter(|word| !word.is_empty()).collect();
    Some(words.join("_").to_lowercase())
        .filter(|name| (1..=LONGEST_FIELD_NAME).contains(&name.chars().count()))
}
