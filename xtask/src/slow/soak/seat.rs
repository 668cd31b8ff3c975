//! One client, which has a field and a checkbox of its own on one phone.

use std::time::Duration;

use anyhow::Result;
use serde_json::{Value, json};

use super::witness::{TAPS, checkbox_label, field_id, title};
use crate::slow::harness::rig::Phone;
use crate::slow::harness::{Client, Home, TimedResult};

/// Each place starts at another of these, so that at every turn a phone gets at least two writes at once.
pub const ROUND: [Action; 5] = [Action::Type, Action::Tap, Action::Read, Action::Type, Action::Photograph];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    /// Taps the field, moves to its end, types a signature and presses enter.
    Type,
    /// Several taps on the checkbox.
    Tap,
    Read,
    Photograph,
}

pub struct Seat {
    pub phone: Phone,
    place: usize,
    client: Client,
    turns: usize,
}

pub struct Outcome {
    pub phone: Phone,
    pub place: usize,
    pub action: Action,
    pub signature: String,
    pub took: Duration,
    pub is_error: bool,
    /// Why it does not count as done.
    pub problem: Option<String>,
}

impl Seat {
    pub fn take(home: &Home, phone: Phone, place: usize) -> Result<Self> {
        let flags = ["--device", &phone.serial()];
        let client = home.client(if names_its_phone(place) { &[] } else { &flags })?;
        Ok(Self { phone, place, client, turns: 0 })
    }

    pub fn warm_up(&mut self) -> Result<()> {
        let (_, tool, arguments) = self.next_call();
        self.client.warm_up(tool, &arguments).map(drop)
    }

    pub fn act(&mut self) -> Result<Outcome> {
        let (action, tool, arguments) = self.next_call();
        let answer = self.client.call(tool, &arguments)?;
        let (phone, place) = (self.phone, self.place);
        let problem = (!self.is_right(action, &answer))
            .then(|| format!("{tool} on phone {}, after {:.1?}: {}", phone.0, answer.took, answer.text()));
        let (signature, is_error) = (self.signature(), answer.is_error());
        Ok(Outcome { phone, place, action, signature, took: answer.took, is_error, problem })
    }

    fn next_call(&mut self) -> (Action, &'static str, Value) {
        self.turns += 1;
        let action = ROUND[(self.turns + self.place) % ROUND.len()];
        let (tool, mut arguments) = match action {
            Action::Type => {
                ("type_text", json!({"id": field_id(self.place), "text": self.signature(), "submit": true}))
            }
            Action::Tap => ("tap", json!({"label": checkbox_label(self.phone, self.place), "count": TAPS})),
            Action::Read => ("screen", json!({})),
            Action::Photograph => ("screenshot", json!({})),
        };
        if names_its_phone(self.place) {
            arguments["device"] = self.phone.serial().into();
        }
        (action, tool, arguments)
    }

    fn is_right(&self, action: Action, answer: &TimedResult) -> bool {
        answer.is_done() && (action != Action::Read || answer.text().contains(&title(self.phone)))
    }

    fn signature(&self) -> String {
        format!("p{}s{}t{}.", self.phone.0, self.place, self.turns)
    }
}

/// Half of the clients give `device` in each call, and the rest give it to their shim.
fn names_its_phone(place: usize) -> bool {
    place % 2 == 1
}
