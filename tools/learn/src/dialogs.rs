//! Getting a routine past a dialog that has been dismissed before.

use serde::{Deserialize, Serialize};
use serde_json::json;
use tapgate_host_api::{Rect, Result, Screen, Traits};
use tapgate_recognition::page::first_label;

use crate::control::{Trace, controls};
use crate::map::Map;
use crate::travel::{Device, Traveller};

/// Unicode's blocks from Hebrew to Arabic Extended-A.
const RIGHT_TO_LEFT: std::ops::RangeInclusive<char> = '\u{590}'..='\u{8ff}';

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Dismissal {
    /// Dialogs share their layout, so only the very same words make it the same one.
    pub wording: u32,
    /// The button to tap again. Without one, it gets the back key.
    pub tap: Option<Trace>,
    /// It came up by itself, and not as a question about what had just been done.
    pub is_uninvited: bool,
}

impl<D: Device> Traveller<'_, D> {
    /// Whether there was such a dialog. If it `may_be_question` about the step before, it has to be known not to be.
    pub fn dismiss(&mut self, map: impl Fn() -> Result<Map>, may_be_question: bool) -> Result<bool> {
        let Some(dialog) = self.signature.as_ref().filter(|now| now.is_dialog()) else { return Ok(false) };
        let (map, wording) = (map()?, dialog.wording());
        let in_app = map.0.values().filter(|place| place.signature.app == dialog.app);
        let known = in_app.filter_map(|place| place.dismissal).find(|known| known.wording == wording);
        let Some(known) = known.filter(|known| known.is_uninvited || !may_be_question) else {
            return Ok(false);
        };
        match known.tap.map(|tap| tap.find(&self.screen)).as_deref() {
            Some(&[button])
                if !confirms(&self.screen, button) && !self.device.would_ask(&self.screen, button)? =>
            {
                self.act("tap", json!({"ref": self.reference(button)}))?;
            }
            _ => self.back()?,
        }
        Ok(true)
    }
}

/// Whether this button may be the one that says yes to a dialog's question. Android gives that one an id. Without
/// ids, any may be but the one that Material gives to declining: the first of a row, or the last of a stack. A dialog
/// with one button asks nothing.
pub fn confirms(screen: &Screen, button: usize) -> bool {
    let nodes = screen.nodes();
    let is_other = |node: &usize| {
        *node != button
            && nodes[*node].has(Traits::CLICKABLE)
            && screen.subtree(*node).all(|part| part != button)
    };
    let others: Vec<usize> = controls(screen).map(|element| element.node).filter(is_other).collect();
    if let Some(number) = nodes[button].id.strip_prefix("android:id/button") {
        return number == "1" && !others.is_empty();
    }
    let mine = nodes[button].bounds;
    let (level, apart): (Vec<Rect>, Vec<Rect>) = others
        .iter()
        .map(|other| nodes[*other].bounds)
        .partition(|other| (mine.top..mine.bottom).contains(&other.center().y));
    let declines = if level.is_empty() {
        // An icon for closing is no part of a stack.
        let mut stack = apart.iter().filter(|other| 2 * other.width() > mine.width()).peekable();
        stack.peek().is_some() && stack.all(|other| other.bottom <= mine.top)
    } else {
        // Not every app mirrors its rows for such a script, so neither end is sure.
        !label_runs_leftward(screen, button) && level.iter().all(|other| other.left > mine.left)
    };
    !others.is_empty() && !declines
}

fn label_runs_leftward(screen: &Screen, button: usize) -> bool {
    first_label(screen, button).is_some_and(|label| label.contains(|sign| RIGHT_TO_LEFT.contains(&sign)))
}
