//! Typing, and checking that the text arrived.

use schemars::JsonSchema;
use serde::Deserialize;
use tapgate_host_api::text::quoted;
use tapgate_host_api::{
    Error, Node, Observe, Phone, Reply, Result, Screen, Target, Traits, Wanted, host, tool,
};

const ENTER: u32 = 66;
const MOVE_END: u32 = 123;

#[derive(Deserialize, JsonSchema)]
struct TypeText {
    #[schemars(extend("writeOnly" = true))]
    text: Option<String>,
    /// In place of text: the name of a password that the owner stored for this app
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

/// Type into a field (a target, else the focused one) and read it back.
#[tool(write, uses(input, screen), timeout_ms = 120_000)]
fn type_text(phone: &Phone, typing: TypeText) -> Result<Reply> {
    let TypeText { text, secret, target, replace, submit, observe } = typing;
    if text.is_some() == secret.is_some() {
        return Err(Error::invalid("type_text needs `text`, or else `secret`. Give one of them."));
    }
    let text = text.unwrap_or_default();
    let send = |replace: Option<u32>| match &secret {
        Some(name) => host::input::secret(name, replace),
        None => host::input::text(&text, replace),
    };
    let before = if target.is_given() { focus(phone, &target)? } else { phone.awake_screen()? };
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
    send(replace.then_some(to_clear as u32))?;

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
    let done = match same_field(&after, old) {
        None => format!("Typed into {name}, which then went away."),
        // Not even its length is known here.
        Some(new) if secret.is_some() && !new.text.is_empty() => format!("Typed the secret into {name}."),
        Some(new) if secret.is_none() && arrived(old, new, &text, replace) => {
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
fn focus(phone: &Phone, target: &Target) -> Result<Screen> {
    let (before, node) = phone.resolve(target, Wanted::Field)?;
    let name = before.name(node);
    let control = before.element_of(node).map_or(node, |element| element.node);
    if before.focused_field() == Some(control) {
        return Ok(before);
    }
    let is_button =
        before.nodes()[control].class.ends_with("Button") || before.nodes()[control].has(Traits::CHECKABLE);
    if !before.nodes()[control].takes_touches() || is_button || !before.is_enabled(control) {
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

/// The field that `old` has become. Focus may have moved on, as in a row of code boxes.
fn same_field<'a>(screen: &'a Screen, old: &Node) -> Option<&'a Node> {
    let by_ref = screen.nodes().iter().find(|node| node.ref_ == old.ref_);
    let focused = screen.focused_field().map(|field| &screen.nodes()[field]);
    by_ref.or(focused.filter(|field| field.id == old.id))
}

/// Fields may add spacing and change case, and an empty one may show its hint as its text.
fn arrived(old: &Node, new: &Node, typed: &str, replace: bool) -> bool {
    let count = |text: &str| text.encode_utf16().count();
    let kept = if replace { "" } else { old.text.as_str() };
    if new.has(Traits::PASSWORD) {
        return [count(typed), typed.chars().count()].contains(&count(&new.text).wrapping_sub(count(kept)));
    }
    if typed.is_empty() {
        // A hint may be anything, but what is left of a half-deleted text starts like it.
        let leftover = !new.text.is_empty() && new.text != old.text && old.text.starts_with(&new.text);
        let known_text = !new.hint.is_empty() && !new.text.is_empty();
        return !replace || !(leftover || known_text);
    }
    let holds_typed = is_spread_in(typed, &new.text);
    let added = count(&new.text) >= count(kept) + count(typed.trim());
    // Typing takes the place of a hint or a selection.
    let took_over = !kept.is_empty() && !is_spread_in(kept, &new.text) || new.text == typed;
    let stale =
        replace && !old.text.is_empty() && new.text.contains(&old.text) && !is_spread_in(&old.text, typed);
    holds_typed && (added || took_over) && !stale
}

/// Whether `whole` has the characters of `part` in order, whatever their case and spacing.
fn is_spread_in(part: &str, whole: &str) -> bool {
    let plain = |character: char| {
        character.to_lowercase().map(|lower| if lower.is_whitespace() { ' ' } else { lower })
    };
    let mut whole = whole.chars().flat_map(plain);
    part.trim().chars().flat_map(plain).all(|wanted| whole.any(|character| character == wanted))
}

fn shortfall(name: &str, field: &Node, submit: bool) -> String {
    let holds = if field.has(Traits::PASSWORD) {
        format!("{} characters", field.text.chars().count())
    } else {
        quoted(&field.text)
    };
    let enter = if submit { " Enter was not pressed." } else { "" };
    format!(
        "The text did not arrive whole: {name} now holds {holds}. The phone dropped keys, or the field limits \
         what it takes.{enter} To try again, use `replace: true`."
    )
}

#[cfg(test)]
mod tests {
    use tapgate_host_api::Rect;

    use super::*;

    fn field(text: &str) -> Node {
        Node {
            window: 0,
            parent: None,
            ref_: Some(1),
            class: String::new(),
            id: String::new(),
            text: text.into(),
            description: String::new(),
            hint: String::new(),
            bounds: Rect { left: 0, top: 0, right: 1, bottom: 1 },
            traits: if text.starts_with('•') { Traits::PASSWORD } else { Traits::empty() },
        }
    }

    #[test]
    fn reading_back_tells_arrival_from_loss() {
        let (append, replace) = (false, true);
        for (old, typed, mode, new, expected) in [
            ("", "hello", append, "hello", true),
            ("", "hello", append, "ello", false),
            ("", "'a", append, "a", false),
            ("Search", "cats", append, "cats", true),
            ("Search", "ear", append, "Search", false),
            ("hello", "hello", append, "helloello", false),
            ("ab", "cd", append, "acdb", true),
            ("", "5551234", append, "(555) 123-4", true),
            ("", "code", append, "CODE", true),
            ("old", "new", replace, "new", true),
            ("old", "new", replace, "oldnew", false),
            ("old", "older", replace, "older", true),
            ("cats", "", replace, "Search", true),
            ("Search", "", replace, "Search", true),
            ("cats", "", replace, "ca", false),
            ("", "abc", append, "•••", true),
            ("••", "abc", append, "••••", false),
            ("•••••", "abc", replace, "•••", true),
        ] {
            assert_eq!(
                arrived(&field(old), &field(new), typed, mode),
                expected,
                "{old:?} + {typed:?} = {new:?}"
            );
        }
    }
}
