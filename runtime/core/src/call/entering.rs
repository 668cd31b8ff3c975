//! Noting when a press or a key enters a character, as typing does.

use tapgate_actions::Step;
use tapgate_devices::{Reading, Touch};

use super::record::Notes;

impl Notes {
    /// `screen` is the tree that is known to be current, if one is.
    pub fn note_press(&mut self, step: Option<&Step>, screen: Option<&Reading>) {
        let Some(touch) = step.and_then(Step::tapped).map(Touch::At) else { return };
        let Some((screen, control)) = screen.and_then(|screen| Some((screen, touch.control(screen)?))) else {
            self.pressed_unknown = true;
            return;
        };
        self.pressed_unknown |= !screen.is_field(control) && touch.labels(screen).is_empty();
        self.entered_secret |= touch.enters_character(screen);
    }

    pub fn note_key(&mut self, key: &Step) {
        self.entered_secret |= key.is_character_key();
        self.pressed_plain_key = !key.is_character_key();
    }
}
