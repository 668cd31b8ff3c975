//! What each phone shows, and whether what happened on it is exactly what its clients asked for.

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};

use super::SEATS_A_PHONE;
use super::seat::{Action, Outcome};
use crate::slow::harness::rig::{self, Phone};

/// Odd, so that the checkbox ends up changed.
pub const TAPS: usize = 3;

/// The title has the first row, and each seat one of the next: its field on the left, its checkbox on the right.
const ROW_HEIGHT: usize = 300;
const COLUMN_WIDTH: usize = 540;

/// An input as the phone saw it, with the seat whose element it hit.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Input {
    Field(usize),
    Checkbox(usize),
    Typing,
    Enter,
}

pub fn title(phone: Phone) -> String {
    format!("Phone {:02}", phone.0)
}

pub fn field_id(place: usize) -> String {
    format!("field{place}")
}

pub fn checkbox_label(phone: Phone, place: usize) -> String {
    format!("Box {place} of {}", title(phone))
}

/// Shows the phone's own screen, untouched, and forgets its events.
pub fn reset(phone: Phone) -> Result<()> {
    let screen = rig::scratch()?.join(format!("screen-{}", phone.0));
    std::fs::write(screen.with_extension("xml"), hierarchy(phone))?;
    phone.ask(&json!({"op": "show", "screen": screen}))?;
    take_inputs(phone).map(drop)
}

/// Since [`reset`], each seat's actions arrived whole, once and in order, and its field holds its signatures alone.
pub fn audit(phone: Phone, outcomes: &[Outcome]) -> Result<()> {
    let seen = whole_actions(&take_inputs(phone)?)?;
    let tree = phone.ask(&json!({"op": "tree"}))?;
    let tree = tree["xml"].as_str().context("the phone has no tree")?;
    for place in 0..SEATS_A_PHONE {
        let own = outcomes.iter().filter(|outcome| outcome.phone == phone && outcome.place == place);
        let writes = own.clone().map(|outcome| outcome.action);
        let asked: Vec<_> = writes.filter(|action| [Action::Type, Action::Tap].contains(action)).collect();
        let seen: Vec<_> = seen.iter().filter(|seen| seen.0 == place).map(|seen| seen.1).collect();
        ensure!(seen == asked, "client {place} asked for {asked:?}, and the phone saw {seen:?}");
        let typed = own.filter(|outcome| outcome.action == Action::Type);
        let typed: String = typed.map(|outcome| outcome.signature.as_str()).collect();
        ensure!(
            tree.contains(&identity(&typed, &field_id(place))),
            "the field of client {place} does not hold just {typed:?}"
        );
    }
    Ok(())
}

/// Fails where another action's input lies between the steps of one.
fn whole_actions(mut inputs: &[Input]) -> Result<Vec<(usize, Action)>> {
    let (mut actions, mut focus) = (Vec::new(), None);
    while let Some(&first) = inputs.first() {
        // A field that has focus is not tapped again, and the helper's typing leaves no event.
        let tapped = if let Input::Field(place) = first { Some(place) } else { None };
        focus = tapped.or(focus);
        let mut after_typing = &inputs[usize::from(tapped.is_some())..];
        while let [Input::Typing, rest @ ..] = after_typing {
            after_typing = rest;
        }
        let (action, rest) = match (first, focus, after_typing) {
            (Input::Checkbox(place), ..) if inputs.starts_with(&[first; TAPS]) => {
                ((place, Action::Tap), &inputs[TAPS..])
            }
            (_, Some(place), [Input::Enter, rest @ ..]) => ((place, Action::Type), rest),
            _ => bail!("an action is broken up: {:?}", &inputs[..inputs.len().min(8)]),
        };
        actions.push(action);
        inputs = rest;
    }
    Ok(actions)
}

fn take_inputs(phone: Phone) -> Result<Vec<Input>> {
    let answer = phone.ask(&json!({"op": "events"}))?;
    let events = answer["events"].as_array().context("the phone has no events")?;
    events.iter().filter(|event| event["kind"] != "command").map(input).collect()
}

fn input(event: &Value) -> Result<Input> {
    let cell = |axis: &str, size| event[axis].as_f64().map(|pixel| pixel as usize / size);
    Ok(
        match (event["kind"].as_str(), event["key"].as_str(), cell("x", COLUMN_WIDTH), cell("y", ROW_HEIGHT))
        {
            (Some("tap"), _, Some(0), Some(row @ 1..=SEATS_A_PHONE)) => Input::Field(row - 1),
            (Some("tap"), _, Some(1), Some(row @ 1..=SEATS_A_PHONE)) => Input::Checkbox(row - 1),
            (Some("text"), ..) | (Some("key"), Some("MOVE_END"), ..) => Input::Typing,
            (Some("key"), Some("ENTER"), ..) => Input::Enter,
            _ => bail!("no client asked for {event}"),
        },
    )
}

fn hierarchy(phone: Phone) -> String {
    let node = |class: &str, identity: String, traits: &str, column: usize, row: usize| {
        let (left, top) = (column * COLUMN_WIDTH, row * ROW_HEIGHT);
        format!(
            r#"<node {identity} class="android.widget.{class}" package="com.example.soak" enabled="true" {traits} bounds="[{left},{top}][{},{}]"/>"#,
            left + COLUMN_WIDTH,
            top + ROW_HEIGHT
        )
    };
    let mut nodes = node("TextView", identity(&title(phone), "title"), "", 0, 0);
    for place in 0..SEATS_A_PHONE {
        let (field, checkbox) =
            (identity("", &field_id(place)), identity(&checkbox_label(phone, place), "box"));
        nodes += &node("EditText", field, r#"clickable="true" focusable="true""#, 0, place + 1);
        nodes += &node("CheckBox", checkbox, r#"clickable="true" checkable="true""#, 1, place + 1);
    }
    format!(
        r#"<hierarchy rotation="0"><node class="android.widget.FrameLayout" package="com.example.soak" enabled="true" bounds="[0,0][1080,2400]">{nodes}</node></hierarchy>"#
    )
}

fn identity(text: &str, id: &str) -> String {
    format!(r#"text="{text}" resource-id="com.example.soak:id/{id}""#)
}

#[cfg(test)]
mod tests {
    use super::Input::{Checkbox, Enter, Field, Typing};
    use super::*;

    #[test]
    fn whole_actions_are_told_from_interleaved_ones() {
        let whole = [Field(0), Typing, Enter, Checkbox(1), Checkbox(1), Checkbox(1), Enter, Field(2), Enter];
        assert_eq!(
            whole_actions(&whole).unwrap(),
            [(0, Action::Type), (1, Action::Tap), (0, Action::Type), (2, Action::Type)]
        );
        for broken in [
            &[Field(0), Field(1), Enter, Enter][..],
            &[Field(0), Checkbox(1), Checkbox(1), Checkbox(1), Enter],
            &[Checkbox(1), Checkbox(2), Checkbox(1), Checkbox(1), Checkbox(2), Checkbox(2)],
            &[Field(0), Enter, Checkbox(1), Enter, Checkbox(1), Checkbox(1)],
            &[Field(0), Typing],
            &[Typing, Enter],
        ] {
            assert!(whole_actions(broken).is_err(), "{broken:?}");
        }
    }
}
