//! Telling when a press or a key enters a character, as typing does.

use std::collections::HashSet;

use tapgate_actions::Step;
use tapgate_devices::{Reading, Touch};
use tapgate_sandbox::wit::screen::{Traits, WindowKind};

use super::record::Notes;

impl Notes {
    /// `screen` is the tree that is known to be current, if one is.
    pub fn note_press(&mut self, step: Option<&Step>, screen: Option<&Reading>) {
        let Some(touch) = step.and_then(Step::tapped).map(Touch::At) else { return };
        let Some((screen, control)) = screen.and_then(|screen| Some((screen, touch.control(screen)?))) else {
            self.pressed_unknown = true;
            return;
        };
        let (node, labels) = (&screen.nodes[control], touch.labels(screen));
        if node.traits.contains(Traits::EDITABLE) {
            return;
        }
        self.pressed_unknown |= labels.is_empty();
        let id = labels.is_empty().then(|| own_id(&node.id));
        let has_digit = labels.iter().chain(&id).any(|name| only_digit(name).is_some());
        // A lone letter may be the X that closes something.
        let is_key = |label: &&str| is_key_label(label) && (!is_letter(label) || shows_letters(screen));
        self.entered_secret |= screen.windows[node.window as usize].kind == WindowKind::Keyboard
            || (!labels.is_empty() && labels.iter().all(is_key))
            || (has_digit && shows_number_pad(screen));
    }

    pub fn note_key(&mut self, key: &Step) {
        self.entered_secret |= key.is_character_key();
        self.pressed_plain_key = !key.is_character_key();
    }
}

/// One letter, one digit, or what a telephone's keys have beside and below a digit, as in `2 ABC`.
pub(super) fn is_key_label(label: &str) -> bool {
    let is_dialled = |rest: &str| {
        let letters: String = rest.chars().filter(|sign| !sign.is_whitespace() && *sign != ',').collect();
        ["", "+", "ABC", "DEF", "GHI", "JKL", "MNO", "PQRS", "TUV", "WXYZ"].contains(&letters.as_str())
    };
    let label = label.trim();
    is_letter(label)
        || (!["", "+"].contains(&label) && is_dialled(label.strip_prefix(char::is_numeric).unwrap_or(label)))
}

fn is_letter(label: &str) -> bool {
    matches!(label.trim().as_bytes(), [letter] if letter.is_ascii_alphabetic())
}

/// Whether there are enough lone letters to spell with.
fn shows_letters(screen: &Reading) -> bool {
    screen.nodes.iter().filter(|node| is_letter(&node.text) || is_letter(&node.description)).count() >= 6
}

/// Whether each of the ten digits names something, however the app words that.
fn shows_number_pad(screen: &Reading) -> bool {
    let names = screen.nodes.iter().flat_map(|node| [&node.text, &node.description, own_id(&node.id)]);
    let digits: HashSet<char> = names.filter_map(only_digit).collect();
    digits.len() >= 10
}

pub(super) fn only_digit(name: &str) -> Option<char> {
    let mut digits = name.chars().filter(|character| character.is_numeric());
    digits.next().filter(|_| digits.next().is_none())
}

/// Without its package.
fn own_id(id: &str) -> &str {
    id.rsplit('/').next().unwrap_or(id)
}
