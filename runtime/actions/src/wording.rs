//! An action in plain words, whole, for the owner to say yes or no to.

use serde_json::Value;
use tapgate_devices::{Reading, Touch};
use tapgate_sandbox::wit::screen::Traits;
use tapgate_sandbox::wit::types::Point;
use tapgate_shared::keys::key_name;
use tapgate_shared::text::{is_hidden, quoted};

use crate::Action;
use crate::buttons::stays_on_control;
use crate::step::{ENTER, Step, TOUCH_SLOP, distance, is_upright};

/// All of `text`, in quotes and on one line. What would not show is named, such as `<U+200B>`.
pub fn shown(text: &str) -> String {
    let named = |character: char| match character {
        '\t' => "<Tab>".into(),
        _ if is_hidden(character) || (character.is_control() && character != '\n') => {
            format!("<U+{:04X}>", u32::from(character))
        }
        _ => character.to_string(),
    };
    quoted(&text.chars().map(named).collect::<String>())
}

/// A tool's arguments, such as `steps: [1. tool: "tap", arguments: (ref: "e7" ("Send"))]`.
pub fn described(value: &Value, screen: Option<&Reading>) -> String {
    let field = |(name, value): (&String, &Value)| {
        let named = |screen: &Reading| {
            let number = value.as_str()?.strip_prefix('e')?.parse().ok()?;
            Some(Touch::name_of(screen, screen.nodes.iter().position(|node| node.ref_ == Some(number))?))
        };
        let meaning = match name.as_str() {
            "key" | "keycode" => value.as_u64().and_then(|code| Some(key_words(code.try_into().ok()?))),
            "ref" => screen.and_then(named),
            _ => None,
        };
        let (name, words) = (shown(name), described(value, screen));
        let words = if value.is_object() { format!("({words})") } else { words };
        format!(
            "{}: {words}{}",
            name.trim_matches('"'),
            meaning.map(|meaning| format!(" ({meaning})")).unwrap_or_default()
        )
    };
    match value {
        Value::String(text) => shown(text),
        Value::Array(items) => {
            let items =
                (1..).zip(items).map(|(number, item)| format!("{number}. {}", described(item, screen)));
            format!("[{}]", items.collect::<Vec<_>>().join("; "))
        }
        Value::Object(fields) if fields.is_empty() => "nothing".into(),
        Value::Object(fields) => fields.iter().map(field).collect::<Vec<_>>().join(", "),
        other => other.to_string(),
    }
}

impl Action {
    /// Such as `tap "Search", then type "tea" into it, then press Enter to submit it`.
    pub fn words(&self, screen: Option<&Reading>) -> String {
        let field = match (screen.and_then(|screen| Some((screen, self.field(screen)?))), self.aim()) {
            (Some((screen, field)), _) => field_name(screen, field),
            (None, Some(_)) => "the field that this opens".into(),
            (None, None) => "whatever has focus".into(),
        };
        let words = self.0.iter().enumerate().map(|(place, step)| match step {
            Step::Key { code: ENTER, .. } if place > 0 && self.0[place - 1].edits_text() => {
                "press Enter to submit it".into()
            }
            step => step_words(step, screen.filter(|_| place == 0), &field),
        });
        words.collect::<Vec<_>>().join(", then ")
    }
}

fn step_words(step: &Step, screen: Option<&Reading>, field: &str) -> String {
    let replacing = |replace: bool| if replace { ", replacing all that it holds" } else { "" };
    let focused = || screen.map(|screen| format!(" on {}", focus_name(screen, field))).unwrap_or_default();
    match step {
        Step::Tap { at, count, hold_ms } => {
            let times = if *count > 1 { format!(" {count} times") } else { String::new() };
            format!("tap {}{times}{}", name_at(screen, *at), held(*hold_ms))
        }
        Step::Strokes { paths, hold_ms } => {
            let fingers = if paths.len() > 1 {
                format!("with {} fingers at once, ", paths.len())
            } else {
                String::new()
            };
            let strokes: Vec<String> =
                paths.iter().map(|path| stroke_words(path, *hold_ms, screen)).collect();
            fingers + &strokes.join(" and ")
        }
        Step::Key { code, hold_ms } => {
            let place = match () {
                () if step.edits_text() => format!(" in {field}"),
                () if step.contacts().is_empty() => String::new(),
                () => focused(),
            };
            format!("press {}{place}{}", key_words(*code), held(*hold_ms))
        }
        Step::Text { text, replace } => {
            let enters = if text.contains('\n') { ", where each \\n may press Enter" } else { "" };
            format!("type {} into {field}{}{enters}", shown(text), replacing(*replace))
        }
        Step::Secret { name, replace } => {
            format!("type the secret {} into {field}{}", shown(name), replacing(*replace))
        }
        Step::Slide { at, value } => format!("set {} to {value}", name_at(screen, *at)),
        Step::PressTrackball => format!("press the trackball{}", focused()),
        Step::RollTrackball { dx, dy } => format!("roll the trackball by {dx},{dy}, which moves the focus"),
        Step::MoreSwipes => "go on swiping that way or back, as often as it takes".into(),
    }
}

fn stroke_words(path: &[Point], hold_ms: u32, screen: Option<&Reading>) -> String {
    let (start, end, name) = (path[0], path[path.len() - 1], name_at(screen, path[0]));
    let Some(first) = path.iter().copied().find(|point| distance(start, *point) >= TOUCH_SLOP) else {
        return format!("tap {name}{}", held(hold_ms));
    };
    let direction = match (is_upright(start, first), first.y > start.y, first.x > start.x) {
        (true, true, _) => "down",
        (true, false, _) => "up",
        (false, _, true) => "right",
        (false, _, false) => "left",
    };
    let verb = match hold_ms {
        0 => format!("swipe {direction} from {name}"),
        _ => format!("press {name} for {hold_ms} ms and drag {direction}"),
    };
    let turns = path[1..path.len() - 1]
        .iter()
        .filter(|turn| distance(**turn, start).min(distance(**turn, end)) >= TOUCH_SLOP);
    let turns: String = turns.map(|Point { x, y }| format!(" by {x},{y}")).collect();
    let may_tap = distance(start, end) < TOUCH_SLOP
        || screen.is_some_and(|screen| stays_on_control(screen, start, end));
    format!("{verb}{turns} to {},{}{}", end.x, end.y, if may_tap { ", which may also tap it" } else { "" })
}

fn held(hold_ms: u32) -> String {
    if hold_ms > 0 { format!(" and hold it for {hold_ms} ms") } else { String::new() }
}

fn name_at(screen: Option<&Reading>, at: Point) -> String {
    let Some(screen) = screen else { return format!("the point {},{}", at.x, at.y) };
    let control = Touch::At(at).control(screen);
    let is_switch = |node: &usize| {
        screen.nodes[*node].traits.contains(Traits::CHECKABLE)
            && screen.ancestry(*node).take(4).any(|outer| Some(outer) == control)
    };
    let state = match (0..screen.nodes.len()).filter(is_switch).collect::<Vec<_>>()[..] {
        [switch] if screen.nodes[switch].traits.contains(Traits::CHECKED) => " (now on)",
        [_] => " (now off)",
        _ => "",
    };
    Touch::At(at).name(screen) + state
}

fn focus_name(screen: &Reading, field: &str) -> String {
    if screen.focused_field().is_some() { field.into() } else { Touch::Focused.name(screen) }
}

fn field_name(screen: &Reading, field: usize) -> String {
    let node = &screen.nodes[field];
    let kind = if node.traits.contains(Traits::PASSWORD) { "the password field" } else { "the field" };
    // The shell driver gives an empty field's hint as its text.
    let id = node.id.rsplit('/').next().unwrap_or_default();
    match [&node.hint, &node.description, &node.text, id].into_iter().find(|name| !name.trim().is_empty()) {
        Some(name) => format!("{kind} {}", Touch::label(name)),
        None => format!("{kind} at {},{}", node.bounds.left, node.bounds.top),
    }
}

fn key_words(code: u32) -> String {
    match key_name(code) {
        Some("del") => "Backspace".into(),
        Some("app_switch") => "Recents".into(),
        Some(name) if name.len() <= 2 => format!("the key {}", name.to_uppercase()),
        Some(name) => name[..1].to_uppercase() + &name[1..].replace('_', " "),
        None => format!("the unknown key {code}"),
    }
}
