//! Inputs through the helper, and the choice of how to type.

use std::time::Duration;

use super::events;
use super::reply::Field;
use super::request::{Operation, Request};
use super::session::{Fault, Session};
use crate::{Error, Input, Rect, keys};

pub(super) async fn perform(mut session: Session, input: &Input) -> Result<(), Fault> {
    let request = match *input {
        Input::Tap { at, count, hold } => Request::touch(&events::taps(at, count, hold)?),
        Input::Swipe { from, to, duration, hold } => {
            Request::touch(&events::swipe(from, to, duration, hold)?)
        }
        Input::Gesture { ref fingers } => Request::touch(&events::gesture(fingers)?),
        Input::Key { code, hold } => Request::keys(&events::key_press(code, hold), input.needs_screen_on()),
        Input::Text { ref text, replace } => return type_text(session, text, replace).await,
        Input::SetProgress { bounds, value } => return set_progress(session, bounds, value).await,
    };
    session.act(request, |_| Ok(())).await
}

async fn set_progress(mut session: Session, bounds: Rect, value: f32) -> Result<(), Fault> {
    let message = match session.act(Request::set_progress(bounds, value), |reply| reply.byte()).await? {
        0 => return Ok(()),
        1 => "Nothing was set: no control whose value can be set is at that place. Look at the screen again.",
        2 => {
            "Nothing was set: several controls whose value can be set are at that place. Drag the one you mean."
        }
        _ => {
            "The control refused the value. Check that it is enabled and that the value is in its range, or drag it."
        }
    };
    Err(Error::failed(message).into())
}

#[derive(Debug, PartialEq)]
enum Method {
    /// Give the field its whole new text. The cursor counts UTF-16 units.
    SetText { whole: String, cursor: usize },
    /// Press keys, because of this.
    Keys(&'static str),
}

async fn type_text(mut session: Session, text: &str, replace: Option<u32>) -> Result<(), Fault> {
    let (awake, field) = session.read(Request::new(Operation::Field), |reply| reply.field()).await?;
    if !awake {
        return Err(Error::asleep().into());
    }
    let method = match field {
        None => Method::Keys("no text field has the focus. Tap the field first"),
        Some(_) if replace.is_some() => {
            Method::SetText { whole: text.to_owned(), cursor: text.encode_utf16().count() }
        }
        Some(_) if text.is_empty() => return Ok(()),
        Some(field) => insertion(&field, text),
    };
    let obstacle = match method {
        Method::Keys(obstacle) => obstacle,
        Method::SetText { whole, cursor } => {
            if session.act(Request::set_text(&whole, cursor), |reply| reply.boolean()).await? {
                return Ok(());
            }
            session.forget_action();
            "the field does not let its text be set. Put the text on the clipboard and paste it"
        }
    };
    if !keys::can_type(text) {
        return Err(Error::unsupported(format!(
            "Nothing was typed: keys give only printable ASCII, and {obstacle}."
        ))
        .into());
    }
    for codes in keys::erasing(replace.unwrap_or(0))?.chunks(keys::BATCH) {
        let presses: Vec<_> =
            codes.iter().flat_map(|&code| events::key_press(code, Duration::ZERO)).collect();
        session.act(Request::keys(&presses, true), |_| Ok(())).await?;
    }
    for batch in keys::batches(text) {
        if !session.act(Request::type_keys(batch), |reply| reply.boolean()).await? {
            let message =
                "The phone's key map lacks one of the characters. Read the field to see how far typing got.";
            return Err(Error::failed(message).into());
        }
    }
    Ok(())
}

/// How to put `text` at the field's cursor, in place of its selection.
fn insertion(field: &Field, text: &str) -> Method {
    let old: Vec<u16> = field.text.encode_utf16().collect();
    let selection = field.selection.clone().filter(|selection| selection.end <= old.len());
    // Some versions give a password's cursor but not its bullets.
    let is_empty = old.is_empty() && field.selection.as_ref().is_none_or(|selection| selection.end == 0);
    if field.is_password && !is_empty {
        return Method::Keys("a password cannot be read in order to add to it. Replace the whole password");
    }
    if selection.is_none() && !is_empty && keys::can_type(text) {
        return Method::Keys("only keys can find a cursor that the field does not report");
    }
    let selection = selection.unwrap_or(old.len()..old.len());
    // A cursor inside a surrogate pair goes to the end of that character.
    let boundary = |place: usize| place + usize::from(matches!(old.get(place), Some(0xdc00..=0xdfff)));
    let before = String::from_utf16_lossy(&old[..boundary(selection.start)]) + text;
    let after = String::from_utf16_lossy(&old[boundary(selection.end)..]);
    Method::SetText { cursor: before.encode_utf16().count(), whole: before + &after }
}

#[cfg(test)]
mod tests {
    use std::ops::Range;

    use super::*;

    /// A field of bullets is a password. `expected` is the new text and cursor, or `None` for keys.
    #[track_caller]
    fn check(old: &str, selection: Option<Range<usize>>, text: &str, expected: Option<(&str, usize)>) {
        let field = Field { is_password: old.contains('•'), text: old.to_owned(), selection };
        match insertion(&field, text) {
            Method::SetText { whole, cursor } => assert_eq!(Some((&whole[..], cursor)), expected),
            Method::Keys(_) => assert_eq!(None, expected),
        }
    }

    #[test]
    fn composes_at_the_selection() {
        check("", None, "你好", Some(("你好", 2)));
        check("ac", Some(1..1), "🙂", Some(("a🙂c", 3)));
        check("🙂bc", Some(2..3), "x", Some(("🙂xc", 3)));
        check("🙂", Some(1..1), "x", Some(("🙂x", 3)));
    }

    #[test]
    fn uses_keys_where_the_text_or_the_cursor_is_unknown() {
        check("••", Some(2..2), "x", None);
        check("••", Some(2..2), "é", None);
        check("ab", None, "x", None);
        check("ab", Some(7..7), "x", None);
        check("ab", None, "é", Some(("abé", 3)));
    }

    #[test]
    fn a_password_is_set_only_while_it_is_empty() {
        let method = |selection| insertion(&Field { is_password: true, text: String::new(), selection }, "é");
        assert_eq!(method(None), Method::SetText { whole: "é".to_owned(), cursor: 1 });
        assert!(matches!(method(Some(3..3)), Method::Keys(_)));
    }
}
