//! The inputs that a pack has said will follow, so that one request can show them all.

use std::collections::VecDeque;

use tapgate_devices::Reading;
use tapgate_sandbox::wit::screen::{Node, Traits};

use crate::Action;
use crate::buttons::stays_on_control;
use crate::step::{Contact, MOVE_END, Step};

#[derive(Default)]
pub struct Plan {
    steps: VecDeque<Step>,
    /// Set once the owner has said yes to the steps.
    agreed: Option<Agreed>,
}

struct Agreed {
    app: Option<String>,
    /// The field that they were shown, if it was on the screen.
    field: Option<Node>,
    /// A code is typed box by box, so only its start has to go into that field.
    has_begun_typing: bool,
    is_upright: Option<bool>,
}

impl Plan {
    pub fn new(steps: Vec<Step>) -> Self {
        Self { steps: steps.into(), agreed: None }
    }

    /// This input, and all that is still to come.
    pub fn action(&self, step: &Step) -> Action {
        let is_in_plan = self.is_next(step) && !matches!(self.steps[0], Step::MoreSwipes);
        Action((!is_in_plan).then_some(step).into_iter().chain(&self.steps).cloned().collect())
    }

    /// The owner has said yes to `action`, on this screen.
    pub fn agree(&mut self, action: &Action, screen: Option<&Reading>) {
        self.agreed = screen.filter(|_| !self.steps.is_empty()).map(|screen| Agreed {
            app: screen.app_in_front().map(Into::into),
            field: action.field(screen).map(|field| screen.nodes[field].clone()),
            has_begun_typing: false,
            is_upright: action.0[0].is_upright_swipe(),
        });
    }

    pub fn forget_agreement(&mut self) {
        self.agreed = None;
    }

    /// Whether this input, on this screen, is the next that the owner said yes to.
    pub fn covers(&self, step: &Step, screen: &Reading) -> bool {
        let Some(agreed) = self.agreed.as_ref().filter(|_| self.is_next(step)) else { return false };
        let is_as_shown = match &step.contacts()[..] {
            _ if matches!(self.steps[0], Step::Text { .. } | Step::Secret { .. }) => {
                screen.focused_field().is_some_and(|field| agreed.takes(&screen.nodes[field], &self.steps[0]))
            }
            [Contact::Stroke(start, end)] => {
                step.is_upright_swipe() == agreed.is_upright && !stays_on_control(screen, *start, *end)
            }
            // The key was shown as going to a field, or to whatever had focus when there was none.
            _ => agreed.field.is_none() || Action::of(step.clone()).field(screen).is_some(),
        };
        is_as_shown && screen.app_in_front() == agreed.app.as_deref()
    }

    /// Takes an input that is about to be sent off the plan.
    pub fn note_sent(&mut self, step: &Step) {
        if !self.is_next(step) {
            return;
        }
        match (&mut self.steps[0], step) {
            (Step::Text { text: rest, .. }, Step::Text { text, .. }) if rest.len() > text.len() => {
                rest.drain(..text.len());
                self.agreed.iter_mut().for_each(|agreed| agreed.has_begun_typing = true);
            }
            (Step::MoreSwipes, _) | (Step::Text { .. } | Step::Secret { .. }, Step::Key { .. }) => {}
            _ => {
                self.steps.pop_front();
                self.agreed.iter_mut().for_each(|agreed| agreed.has_begun_typing = false);
            }
        }
    }

    fn is_next(&self, step: &Step) -> bool {
        match (self.steps.front(), step) {
            // A text may come in pieces, and after the cursor has been put at the field's end.
            (Some(Step::Text { text: rest, replace: may_replace }), Step::Text { text, replace }) => {
                rest.starts_with(text) && replace <= may_replace
            }
            (Some(Step::Text { .. } | Step::Secret { .. }), Step::Key { code: MOVE_END, hold_ms: 0 }) => true,
            (Some(Step::Secret { name: planned, replace: may_replace }), Step::Secret { name, replace }) => {
                planned == name && replace <= may_replace
            }
            (Some(Step::Key { code: planned, .. }), Step::Key { code, hold_ms: 0 }) => planned == code,
            (Some(Step::MoreSwipes), step) => step.is_upright_swipe().is_some(),
            _ => false,
        }
    }
}

impl Agreed {
    fn takes(&self, focused: &Node, typing: &Step) -> bool {
        let is_password = |field: &Node| field.traits.contains(Traits::PASSWORD);
        let Some(shown) = &self.field else {
            return is_password(focused) == matches!(typing, Step::Secret { .. });
        };
        // A field's ref changes when its hint moves out of it, as many do on focus.
        let is_same = focused.ref_ == shown.ref_
            || (focused.id == shown.id && (!shown.id.is_empty() || focused.bounds.top == shown.bounds.top));
        is_password(focused) == is_password(shown) && (is_same || self.has_begun_typing)
    }
}
