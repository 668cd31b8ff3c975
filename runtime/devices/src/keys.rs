//! Telling when a touch enters a character, as typing does.

use std::collections::HashSet;

use tapgate_sandbox::wit::screen::WindowKind;

use crate::reading::Reading;
use crate::touch::Touch;

impl Touch {
    /// Whether it presses a key of a keyboard or a number pad.
    pub fn enters_character(self, screen: &Reading) -> bool {
        let Some(control) = self.control(screen).filter(|control| !screen.is_field(*control)) else {
            return false;
        };
        let (node, labels) = (&screen.nodes[control], self.labels_of(control, screen));
        let id = labels.is_empty().then(|| own_id(&node.id));
        let has_digit = labels.iter().chain(&id).any(|name| only_digit(name).is_some());
        // A lone letter may be the X that closes something.
        let is_key = |label: &&str| is_key_label(label) && (!is_letter(label) || shows_letters(screen));
        screen.windows[node.window as usize].kind == WindowKind::Keyboard
            || (!labels.is_empty() && labels.iter().all(is_key))
            || (has_digit && shows_number_pad(screen))
    }
}

/// One letter, one digit, or what a telephone's keys have beside and below a digit, as in `2 ABC`.
pub fn is_key_label(label: &str) -> bool {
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

pub fn only_digit(name: &str) -> Option<char> {
    let mut digits = name.chars().filter(|character| character.is_numeric());
    digits.next().filter(|_| digits.next().is_none())
}

/// Without its package.
pub(crate) fn own_id(id: &str) -> &str {
    id.rsplit('/').next().unwrap_or(id)
}
