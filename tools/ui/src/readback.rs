//! Whether what a field now holds is what was typed into it.

use tapgate_host_api::text::{normalized, quoted};
use tapgate_host_api::{Node, Screen, Traits};

use crate::masks::reads_as;

/// Codes have four digits or more.
const FEWEST_BOXES: usize = 4;

/// A field may change case, or format the text as a mask does. An empty one may show its hint as its text.
pub fn arrived(old: &Node, new: &Node, typed: &str, replace: bool) -> bool {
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
    // Typing takes the place of a hint, or of a selection of everything.
    let shown = normalized(&new.text);
    if reads_as(&shown, &normalized(typed)) || reads_as(&shown, &normalized(&format!("{kept}{typed}"))) {
        return true;
    }
    // The cursor was inside the text.
    let now = &new.text;
    now.match_indices(typed)
        .any(|(start, _)| kept.strip_prefix(&now[..start]) == Some(&now[start + typed.len()..]))
}

/// The boxes of a code from this one on, if it is one of a row of small fields that take a character each.
pub fn code_boxes(screen: &Screen, first: &Node) -> Vec<usize> {
    let is_box = |node: &usize| {
        let other = &screen.nodes()[*node];
        other.has(Traits::EDITABLE)
            && other.window == first.window
            && other.bounds.intersection(first.bounds).height() > first.bounds.height() / 2
            && other.bounds.width() <= 3 * other.bounds.height()
    };
    let mut boxes: Vec<usize> = screen.elements().iter().map(|element| element.node).filter(is_box).collect();
    if boxes.len() < FEWEST_BOXES {
        return Vec::new();
    }
    boxes.retain(|node| screen.nodes()[*node].bounds.center().x >= first.bounds.left);
    boxes.sort_by_key(|node| screen.nodes()[*node].bounds.left);
    boxes
}

/// The first `count` boxes as one field.
pub fn joined(screen: &Screen, boxes: &[usize], count: usize) -> Option<Node> {
    let text = boxes.iter().take(count).map(|node| screen.nodes()[*node].text.as_str()).collect();
    Some(Node { text, ..screen.nodes()[*boxes.first()?].clone() })
}

pub fn shortfall(name: &str, field: &Node, submit: bool) -> String {
    let holds = if field.has(Traits::PASSWORD) {
        format!("{} characters", field.text.chars().count())
    } else {
        quoted(&field.text)
    };
    let enter = if submit { " Enter was not pressed." } else { "" };
    format!(
        "The text did not arrive whole: {name} now holds {holds}. The phone dropped keys, or the field limits or \
         completes what it takes.{enter} To try again, use `replace: true`."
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
            ("+1 ", "2025550143", append, "+1 (202) 555-0143", true),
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
