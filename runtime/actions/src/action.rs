//! An input, with those that its pack has said will follow.

use tapgate_devices::{Reading, Touch};
use tapgate_sandbox::wit::screen::Node;
use tapgate_sandbox::wit::sight::Recognition;
use tapgate_sandbox::wit::types::Point;
use tapgate_shared::PICTURE_TEXT;

use crate::buttons::{Buttons, is_on_keyboard, stays_on_control};
use crate::step::{Contact, Step, only_goes_upright};

/// What the owner is asked about in one request. It has at least one step.
pub struct Action(pub(crate) Vec<Step>);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Risk {
    Spends,
    /// There is no tree or text to say what it presses.
    Unknown,
}

impl Action {
    /// The tools whose rules may bind an input.
    pub const TOOLS: [&str; 4] = ["tap", "swipe", "type_text", "press_key"];

    pub fn of(step: Step) -> Self {
        Self(vec![step])
    }

    /// Whether what it does depends on the screen.
    pub fn may_press(&self) -> bool {
        self.0.iter().any(|step| !step.contacts().is_empty())
    }

    /// A feed of videos has no tree for the shell driver, and has to be scrolled all the same.
    pub fn needs_tree(&self) -> bool {
        let is_harmless = |contact: Contact| match contact {
            Contact::Stroke(start, end) => only_goes_upright(start, end),
            contact => matches!(contact, Contact::Space),
        };
        !self.0[0].contacts().into_iter().all(is_harmless)
    }

    /// Whether it goes to whatever has focus, which the input before may have moved.
    pub fn goes_by_focus(&self) -> bool {
        self.may_press() && self.0[0].points().is_empty()
    }

    /// Where its first step puts a finger down.
    pub fn aim(&self) -> Option<Point> {
        self.0[0].points().first().copied()
    }

    /// Those of [`Self::TOOLS`] that it does the work of. In doubt a stroke is also a tap.
    pub fn tools(&self, screen: Option<&Reading>) -> Vec<&'static str> {
        let contacts = self.0[0].contacts();
        let taps = |contact: &Contact| match *contact {
            Contact::Tap(_) => true,
            Contact::Stroke(start, end) => screen.is_none_or(|screen| stays_on_control(screen, start, end)),
            _ => false,
        };
        let is_key = |at: &Point| screen.is_some_and(|screen| is_on_keyboard(screen, *at));
        let swipes = |step: &Step| matches!(step, Step::Strokes { .. } | Step::MoreSwipes);
        let presses_key = |step: &Step| match step {
            Step::Text { text, .. } => text.contains(['\n', '\t']),
            step => matches!(step, Step::Key { .. } | Step::PressTrackball | Step::RollTrackball { .. }),
        };
        let does = [
            contacts.iter().any(taps),
            self.0.iter().any(swipes),
            self.0.iter().any(Step::edits_text) || self.0[0].points().iter().any(is_key),
            self.0.iter().any(presses_key),
        ];
        Self::TOOLS.into_iter().zip(does).filter_map(|(tool, does)| does.then_some(tool)).collect()
    }

    /// `words` are the owner's words for spending. With none, nothing is a risk.
    pub fn risk(&self, screen: Option<&Reading>, words: &[String]) -> Option<Risk> {
        if words.is_empty() || !self.may_press() {
            return None;
        }
        let contacts = self.0[0].contacts();
        let Some(screen) = screen else {
            return self.needs_tree().then_some(Risk::Unknown);
        };
        // A later step is judged when it comes. Where its form is on this screen, the owner hears of it now.
        let later = self.0[1..].iter().flat_map(Step::contacts);
        let submits = later.filter(|contact| !matches!(contact, Contact::Space)).map(|_| Contact::Submit);
        let submits = submits.take(usize::from(self.field(screen).is_some()));
        let buttons = Buttons::new(screen, words);
        if contacts.into_iter().chain(submits).any(|contact| buttons.spend(contact)) {
            return Some(Risk::Spends);
        }
        (self.needs_tree() && self.touches_unread(screen)).then_some(Risk::Unknown)
    }

    /// Whether it may land on text that only the picture has, and that could not be read or had to be masked.
    fn touches_unread(&self, screen: &Reading) -> bool {
        let Some(backdrop) = &screen.backdrop else { return false };
        let touch = self.aim().map_or(Touch::Focused, Touch::At);
        let is_masked = |node: &Node| node.class == PICTURE_TEXT && node.text.chars().all(|sign| sign == '•');
        match backdrop.recognition {
            Recognition::Failed(_) | Recognition::Secure => touch.labels(screen).is_empty(),
            _ => touch.control(screen).is_some_and(|control| is_masked(&screen.nodes[control])),
        }
    }

    /// The field that its text goes into, if that is on this screen: the one that it taps, or the one with focus.
    pub(crate) fn field(&self, screen: &Reading) -> Option<usize> {
        let field = self.aim().map_or_else(|| screen.focused_field(), |at| Touch::At(at).control(screen));
        field.filter(|field| screen.is_field(*field))
    }
}
