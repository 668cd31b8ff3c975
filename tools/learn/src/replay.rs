//! Running a routine's steps, each only on the screen and the element that it names.

use serde_json::{Value, json};
use tapgate_host_api::text::quoted;
use tapgate_host_api::{Error, Result, Screen, Target, Traits, Wanted};

use crate::control::Name;
use crate::map::{Map, Place};
use crate::routine::{KEYS, Step};
use crate::signature::Signature;
use crate::travel::{Device, Traveller};

/// The tools whose target is found here, exactly. `wait_for` and others get theirs as written.
const TOUCHING_TOOLS: [&str; 3] = ["tap", "type_text", "swipe"];

impl<D: Device> Traveller<'_, D> {
    /// Stops at the first step that fails. `map` is loaded only if the phone is not where the routine begins.
    pub fn replay(
        &mut self,
        steps: &[Step],
        map: impl Fn() -> Result<Map>,
        mut begin: impl FnMut(usize),
    ) -> Result<()> {
        for (index, step) in steps.iter().enumerate() {
            begin(index);
            // An app opens where it was left, which need not be where it was when this was recorded.
            let may_be_elsewhere = index == 0 || steps[index - 1].tool == "launch_app";
            let mut attempt = || {
                if may_be_elsewhere && !self.signature.as_ref().is_some_and(|now| step.belongs_on(now)) {
                    self.go_to_start(step, &map()?)?;
                }
                self.take(step)
            };
            attempt().map_err(|error| {
                Error::failed(format!("{} failed: {}", step.heading(index), error.message))
            })?;
        }
        Ok(())
    }

    fn go_to_start(&mut self, step: &Step, map: &Map) -> Result<()> {
        let Some(app) = &step.in_app else { return Ok(()) };
        if self.app() != Some(app) && self.device.can_launch(app)? {
            self.act("launch_app", json!({"app": app}))?;
        }
        let goals: Vec<&Place> = map.0.values().filter(|place| step.belongs_on(&place.signature)).collect();
        if self.arrives(|now| step.belongs_on(now) || map.locate(now).is_some())?
            && !self.signature.as_ref().is_some_and(|now| step.belongs_on(now))
        {
            self.go(map, &goals)?;
        }
        Ok(())
    }

    fn take(&mut self, step: &Step) -> Result<()> {
        if (step.in_app.is_some() || step.on_screen.is_some()) && !self.arrives(|now| step.belongs_on(now))? {
            let place: Vec<String> =
                step.on_screen.iter().chain(&step.in_app).map(|name| quoted(name)).collect();
            return Err(Error::failed(format!(
                "It belongs on {}, which is not in front.",
                place.join(" in ")
            )));
        }
        if let Some(keys) = step.text(KEYS).filter(|_| step.tool == "tap") {
            return (1..).zip(keys.chars()).try_for_each(|(place, key)| self.tap_key(place, key));
        }
        let mut arguments = step.arguments.clone();
        let text = |argument: &str| step.text(argument).map(String::from);
        let name = Name { label: text("label"), id: text("id"), near: text("near") };
        if TOUCHING_TOOLS.contains(&step.tool.as_str()) && (name.label.is_some() || name.id.is_some()) {
            let index = arguments.get("index").and_then(Value::as_u64);
            let find = |screen: &Screen| {
                let mut found = name.find(screen);
                if step.tool == "type_text" && name.label.is_some() {
                    found = field(screen, &name).unwrap_or(found);
                }
                index.map_or(found.clone(), |index| found.into_iter().skip(index as usize).take(1).collect())
            };
            let node = self.seek(&name.to_string(), find)?.ok_or_else(|| {
                Error::failed(format!(
                    "Nothing within reach is exactly {name}. Correct the step, or save it anew."
                ))
            })?;
            arguments.retain(|argument, _| {
                !["label", "id", "near", "index", "exact", "contains"].contains(&argument.as_str())
            });
            arguments.insert("ref".into(), self.reference(node).into());
        }
        self.act(&step.tool, arguments.into())
    }

    /// An error gives the key's place, since the key may be part of a PIN.
    fn tap_key(&mut self, place: usize, key: char) -> Result<()> {
        let mut found = Name { label: Some(key.into()), ..Name::default() }.find(&self.screen);
        // A pad may also show what has been entered.
        found.retain(|node| self.screen.nodes()[*node].has(Traits::CLICKABLE));
        let [node] = found[..] else {
            return Err(Error::failed(format!(
                "Character {place} of `{KEYS}` is not the label of exactly one key."
            )));
        };
        self.act("tap", json!({"ref": self.reference(node)}))
    }
}

impl Step {
    fn belongs_on(&self, screen: &Signature) -> bool {
        self.in_app.as_ref().is_none_or(|app| *app == screen.app)
            && self.on_screen.as_ref().is_none_or(|title| screen.is_titled(title))
    }
}

/// The field that a caption names, where the label is exactly that caption's or the field's own.
fn field(screen: &Screen, name: &Name) -> Option<Vec<usize>> {
    name.find(screen).first()?;
    let Name { label, id, near } = name.clone();
    let found = Target { label, id, near, ..Target::default() }.matches(screen, Wanted::Field).ok()?;
    Some(found.into_iter().filter_map(|node| Some(screen.element_of(node)?.node)).collect())
}
