//! Typing, and checking that the text arrived.

use std::time::{Duration, Instant};

use schemars::JsonSchema;
use serde::Deserialize;
use tapgate_host_api::host::plan::{self, Step, Typing};
use tapgate_host_api::{
    Error, Node, Observe, Phone, Reply, Result, Screen, Target, Traits, Wanted, host, tool,
};

use crate::keyboard::put_away;
use crate::readback::{arrived, code_boxes, joined, shortfall};

const ENTER: u32 = 66;
const MOVE_END: u32 = 123;

/// An app moves the focus to the next box at once, or within a few frames.
const FOCUS_MOVES_WITHIN: Duration = Duration::from_millis(300);

#[derive(Deserialize, JsonSchema)]
struct TypeText {
    #[schemars(extend("writeOnly" = true))]
    text: Option<String>,
    /// In place of text: a stored password, named on its field's line
    secret: Option<String>,
    #[serde(flatten)]
    target: Target,
    /// Empty the field first
    #[serde(default)]
    replace: bool,
    /// Press enter afterwards
    #[serde(default)]
    submit: bool,
    #[serde(default)]
    observe: Observe,
}

/// Type into a field (by ref or label, else the focused one).
#[tool(
    write,
    uses(input, screen),
    timeout_ms = 120_000,
    lists = "text, secret, ref, label, replace, submit",
    keywords = "enter, input, write, fill, clear, erase, password, secret, sign in, login, keyboard, \
                log in, credentials, username, form"
)]
fn type_text(phone: &Phone, typing: TypeText) -> Result<Reply> {
    let TypeText { text, secret, target, replace, submit, observe } = typing;
    if text.is_some() == secret.is_some() {
        return Err(Error::invalid("type_text needs `text`, or else `secret`. Give one of them."));
    }
    if target.is_given() {
        target.check()?;
    }
    let text = text.unwrap_or_default();
    let send = |replace: Option<u32>| match &secret {
        Some(name) => host::input::secret(name, replace),
        None => host::input::text(&text, replace),
    };
    let typing = match &secret {
        Some(name) => Step::Secret(Typing { text: name.clone(), replace }),
        None => Step::Text(Typing { text: text.clone(), replace }),
    };
    let mut before = phone.awake_screen()?;
    if target.is_given() && is_under_keyboard(&before, &target) {
        before = put_away(phone, &before)?;
    }
    plan::announce(&[typing].into_iter().chain(submit.then_some(Step::Key(ENTER))).collect::<Vec<_>>())?;
    let before = if target.is_given() { focus(phone, before, &target)? } else { before };
    let Some(field) = before.focused_field() else {
        // A terminal, a game or an unpopulated web page takes text with no field in its tree.
        if replace || (before.keyboard().is_none() && before.has_labels()) {
            return Err(phone.failure_on(
                &before,
                "No field has focus, so nothing was typed. Give the field's `ref` or `label`.",
            ));
        }
        send(None)?;
        if submit {
            host::input::key(ENTER, 0)?;
        }
        return Ok(phone.observe(
            observe,
            Some(&before),
            "Sent the text. No field shows, so it was not read back.".into(),
        ));
    };
    let (name, old) = (before.name(field), &before.nodes()[field]);
    let held = old.text.chars().count();
    // A password's length may be hidden along with its text, so clear it generously.
    let to_clear = if old.has(Traits::PASSWORD) { held.max(64) } else { held };
    let length = text.chars().count();
    let is_code = length > 1 && length <= code_boxes(&before, old).len();
    if is_code && phone.notices_changes() {
        type_into_boxes(phone, old, &text, replace.then_some(to_clear as u32))?;
    } else {
        send(replace.then_some(to_clear as u32))?;
    }

    let after = match phone.settle((!text.is_empty() || secret.is_some() || held > 0).then_some(&before)) {
        Ok(after) => after,
        Err(error) if submit => {
            let message = format!(
                "Typed into {name}, but could not read it back, so enter was not pressed. {}",
                error.message
            );
            return Err(Error::failed(message));
        }
        Err(error) => {
            return Ok(Reply::text(format!(
                "Typed into {name}, but could not read it back. {}",
                error.message
            )));
        }
    };
    let boxes = is_code.then(|| joined(&after, &code_boxes(&after, old), length)).flatten();
    let is_whole = |field: &&Node| arrived(old, field, &text, replace);
    let field = same_field(&after, old);
    let done = match field.filter(is_whole).or(boxes.as_ref()).or(field) {
        None if submit => {
            let message = format!("Typed into {name}, which then went away, so enter was not pressed.");
            return Ok(phone.report(observe, Some(&before), &after, message));
        }
        None => format!("Typed into {name}, which then went away."),
        // Not even its length is known here.
        Some(new) if secret.is_some() && !new.text.is_empty() => format!("Typed the secret into {name}."),
        Some(new) if secret.is_none() && (is_whole(&new) || (is_code && arrived(old, new, &text, true))) => {
            if text.is_empty() && replace {
                format!("Cleared {name}.")
            } else {
                format!("Typed into {name}.")
            }
        }
        Some(new) => return Err(phone.failure_on(&after, &shortfall(&name, new, submit))),
    };
    if !submit {
        return Ok(phone.report(observe, Some(&before), &after, done));
    }
    host::input::key(ENTER, 0)?;
    Ok(phone.observe(observe, Some(&after), format!("{done} Pressed enter.")))
}

/// The screen once the target, or the field that it opens, has focus and the cursor at its end.
fn focus(phone: &Phone, before: Screen, target: &Target) -> Result<Screen> {
    let node = phone.find_on(&before, target, Wanted::Field)?;
    let name = before.name(node);
    let control = before.element_of(node).map_or(node, |element| element.node);
    if before.focused_field() == Some(control) {
        return Ok(before);
    }
    if before.nodes()[control].is_picture_text() {
        let advice =
            "A picture does not say what is a field. `tap` it, then call `type_text` with no target.";
        return Err(Error::failed(format!("Nothing was typed into {name}. {advice}")));
    }
    let is_button =
        before.nodes()[control].class.ends_with("Button") || before.nodes()[control].has(Traits::CHECKABLE);
    // A tap may open a field, as a search bar's does. It would move a slider, and land anywhere in a list.
    let is_other = before.value_holder(control).is_some()
        || before.nodes()[control].is_list()
        || before.nodes()[control].is_link();
    let is_field = before.nodes()[control].has(Traits::EDITABLE);
    let may_open_field = before.nodes()[control].takes_touches() && !is_button && !is_other;
    if !(is_field || may_open_field) || !before.is_enabled(control) {
        return Err(phone
            .failure_on(&before, &format!("{name} is not a field that takes text, so nothing was typed.")));
    }
    host::input::tap(before.touch_point(control)?, 1, 0)?;
    let after = phone.settle(Some(&before))?;
    let focused_ref = |screen: &Screen| screen.focused_field().map(|field| screen.nodes()[field].ref_);
    match after.focused_field() {
        Some(field)
            if focused_ref(&after) != focused_ref(&before)
                || before.subtree(control).any(|inner| Some(inner) == before.focused_field()) =>
        {
            // The tap left the cursor under the finger.
            if !after.nodes()[field].text.is_empty() {
                host::input::key(MOVE_END, 0)?;
            }
            Ok(after)
        }
        _ => Err(phone
            .failure_on(&after, &format!("Tapped {name}, but no field took focus, so nothing was typed."))),
    }
}

/// Going from one field of a form to the next often means reaching under the keyboard.
fn is_under_keyboard(screen: &Screen, target: &Target) -> bool {
    let is_under = |node: usize| screen.focused_field() != Some(node) && screen.is_under_keyboard(node);
    screen.keyboard_covers_more()
        && target.matches(&screen.without_keyboard(), Wanted::Field).is_ok_and(|found| {
            // The helper is not told the labels of what is under it, so a missing field may be there too.
            let is_field = |node: usize| screen.nodes()[node].takes_touches();
            found.into_iter().all(|node| {
                is_under(node)
                    || !(is_field(node) || screen.element_of(node).is_some_and(|row| is_field(row.node)))
            })
        })
}

/// The field that `old` has become. Focus may have moved on.
fn same_field<'a>(screen: &'a Screen, old: &Node) -> Option<&'a Node> {
    let by_ref = screen.nodes().iter().find(|node| node.ref_ == old.ref_);
    let focused = screen.focused_field().map(|field| &screen.nodes()[field]);
    by_ref.or(focused.filter(|field| field.id == old.id))
}

/// The helper sets a field's whole text, of which a box keeps one character. So each waits for the focus to move
/// on. A field that keeps the focus is no such box, and gets the rest.
fn type_into_boxes(phone: &Phone, first: &Node, text: &str, replace: Option<u32>) -> Result<()> {
    let mut focused = first.bounds;
    let mut characters = text.chars();
    while let Some(character) = characters.next() {
        host::input::text(character.encode_utf8(&mut [0; 4]), replace)?;
        let (rest, deadline) = (characters.as_str(), Instant::now() + FOCUS_MOVES_WITHIN);
        while !rest.is_empty() {
            let (began, screen) = (Instant::now(), phone.screen()?);
            let Some(now) = screen.focused_field().filter(|field| code_boxes(&screen, first).contains(field))
            else {
                return Err(phone.failure_on(&screen, "The boxes lost the focus before the code was whole."));
            };
            if std::mem::replace(&mut focused, screen.nodes()[now].bounds) != focused {
                break;
            }
            if began >= deadline {
                return host::input::text(rest, None);
            }
            phone.await_change(&screen, began, deadline)?;
        }
    }
    Ok(())
}
