//! Running a routine's steps, each only on the screen and the element that it names.

use serde_json::{Value, json};
use tapgate_host_api::text::{folded, quoted};
use tapgate_host_api::{Error, Result, Screen, Target, Traits, Wanted};
use tapgate_recognition::Signature;
use tapgate_recognition::page::is_null;

use crate::control::Name;
use crate::counts::{has_bare_count, without_counts, without_numbers};
use crate::map::{Map, Place};
use crate::routine::{KEYS, Step};
use crate::travel::{Device, Journey, MOST_BACK_PRESSES, Traveller, is_safe_to_leave};

/// One may follow another.
const MOST_DIALOGS: usize = 3;

impl<D: Device> Traveller<'_, D> {
    /// Stops at the first step that fails. `map` is loaded only if the phone is not where a step expects it.
    pub fn replay(
        &mut self,
        steps: &[Step],
        map: impl Fn() -> Result<Map>,
        mut begin: impl FnMut(usize),
    ) -> Result<()> {
        for (index, step) in steps.iter().enumerate() {
            begin(index);
            self.replay_step(steps, index, &map).map_err(|error| {
                Error::failed(format!("{} failed: {}", step.heading(index), error.message))
            })?;
        }
        Ok(())
    }

    /// Takes one of `steps`. The others tell whether the app was just launched, and where this one should lead.
    pub fn replay_step(
        &mut self,
        steps: &[Step],
        index: usize,
        map: &impl Fn() -> Result<Map>,
    ) -> Result<()> {
        let (step, later) = (&steps[index], &steps[index + 1..]);
        if step.optional {
            return self.take_if_there(step, later.first());
        }
        let before = steps[..index].iter().rfind(|before| !before.optional && !before.is_check());
        // Only another title would show that a dismissed dialog had cancelled the step before.
        let may_be_question = before.is_some_and(|before| {
            before.in_app.is_some() && (step.on_screen.is_none() || before.on_screen == step.on_screen)
        });
        self.clear_dialogs(step, map, may_be_question)?;
        // An app opens where it was left, which need not be where it was when this was recorded.
        let last =
            steps[..index].iter().rfind(|last| !last.optional && (last.in_app.is_some() || !last.is_check()));
        if last.is_none_or(|last| last.tool == "launch_app") && !self.is_on_screen_of(step) {
            let was_left_here =
                later.iter().any(|later| later.on_screen.is_some() && self.is_on_screen_of(later));
            let may_back_out = was_left_here || (last.is_some() && step.tool != "wait_for");
            self.go_to_start(step, map, may_back_out)?;
        }
        // A wait is for its screen too.
        if step.tool == "wait_for" {
            self.take(step, None)?;
            self.arrives(|now| step.belongs_on(now))?;
            return self.expect_screen_of(step);
        }
        if !self.arrives(|now| step.belongs_on(now))? || !self.is_ready_for(step) {
            self.clear_dialogs(step, map, may_be_question)?;
            self.expect_screen_of(step)?;
        }
        self.take(step, later.first().and_then(|next| next.on_screen.as_deref()))
    }

    fn take_if_there(&mut self, step: &Step, next: Option<&Step>) -> Result<()> {
        let next = next.filter(|next| next.on_screen.is_some());
        self.arrives(|now| step.belongs_on(now) || next.is_some_and(|next| next.belongs_on(now)))?;
        // The back key must not go to the page in place of an untitled dialog.
        let is_sure = step.on_screen.is_some()
            || step.target().is_some()
            || self.signature.as_ref().is_some_and(Signature::is_dialog);
        if is_sure && self.is_ready_for(step) { self.take(step, None) } else { Ok(()) }
    }

    fn is_on_screen_of(&self, step: &Step) -> bool {
        (step.in_app.is_none() && step.on_screen.is_none())
            || self.signature.as_ref().is_some_and(|now| step.belongs_on(now))
    }

    /// Whether its screen is there, with its target in view.
    fn is_ready_for(&self, step: &Step) -> bool {
        self.is_on_screen_of(step)
            && step.target().is_none_or(|name| !name.find_by(&self.screen, without_counts).is_empty())
    }

    fn expect_screen_of(&self, step: &Step) -> Result<()> {
        if self.is_on_screen_of(step) {
            return Ok(());
        }
        let place: Vec<String> = step.on_screen.iter().chain(&step.in_app).map(|name| quoted(name)).collect();
        Err(Error::failed(format!("It expects {}, but {} is in front.", place.join(" in "), self.present())))
    }

    fn clear_dialogs(
        &mut self,
        step: &Step,
        map: &impl Fn() -> Result<Map>,
        may_be_question: bool,
    ) -> Result<()> {
        for _ in 0..MOST_DIALOGS {
            if self.is_ready_for(step) || !self.dismiss(map, may_be_question)? {
                break;
            }
        }
        Ok(())
    }

    /// Where it gets no further, the step's own check says what is in front.
    fn go_to_start(&mut self, step: &Step, map: &impl Fn() -> Result<Map>, may_back_out: bool) -> Result<()> {
        let Some(app) = &step.in_app else { return Ok(()) };
        self.open(app)?;
        self.clear_dialogs(step, map, false)?;
        let map = map()?;
        let goals: Vec<&Place> = map.0.values().filter(|place| step.belongs_on(&place.signature)).collect();
        if self.arrives(|now| step.belongs_on(now) || map.locate(now).is_some())?
            && !self.is_on_screen_of(step)
            && let Journey::Stopped { reason, .. } = self.go(&map, &goals)?
            && !may_back_out
        {
            return self
                .expect_screen_of(step)
                .map_err(|error| Error::failed(format!("{} {reason}", error.message)));
        }
        if may_back_out && !self.arrives(|now| step.belongs_on(now))? {
            for _ in 0..MOST_BACK_PRESSES {
                if self.is_on_screen_of(step) || self.app() != Some(app) || !is_safe_to_leave(&self.screen) {
                    break;
                }
                self.back()?;
            }
        }
        self.open(app)
    }

    fn open(&mut self, app: &str) -> Result<()> {
        if self.app() != Some(app) && self.device.can_launch(app)? {
            self.act("launch_app", json!({"app": app}))?;
        }
        Ok(())
    }

    /// `opens` is the title of the screen that it should lead to.
    fn take(&mut self, step: &Step, opens: Option<&str>) -> Result<()> {
        if let Some(keys) = step.text(KEYS).filter(|_| step.tool == "tap") {
            return (1..).zip(keys.chars()).try_for_each(|(place, key)| self.tap_key(place, key));
        }
        let mut arguments = step.arguments.clone();
        if let Some(name) = step.target() {
            let node = self.find_target(step, &name, opens)?.ok_or_else(|| {
                Error::failed(format!(
                    "Nothing within reach on {} is exactly {name}. Correct the step, or save it anew.",
                    self.present()
                ))
            })?;
            arguments.retain(|argument, _| {
                !["label", "id", "near", "index", "exact", "contains"].contains(&argument.as_str())
            });
            arguments.insert("ref".into(), self.reference(node).into());
        }
        self.act(&step.tool, arguments.into())
    }

    /// The very label if it is anywhere on the page, and otherwise the one that differs only in a count.
    fn find_target(&mut self, step: &Step, name: &Name, opens: Option<&str>) -> Result<Option<usize>> {
        let index = step.arguments.get("index").and_then(Value::as_u64);
        let find = |screen: &Screen, form: fn(&str) -> String| {
            let mut found = name.find_by(screen, form);
            if step.tool == "type_text" && name.label.is_some() {
                found = field(screen, name).unwrap_or(found);
            }
            index.map_or(found.clone(), |index| found.into_iter().skip(index as usize).take(1).collect())
        };
        let what = name.to_string();
        if index.is_some() || step.arguments.get("exact") == Some(&Value::Bool(true)) {
            return self.seek(&what, |screen| find(screen, folded));
        }
        // The numbers in `near` would go too, and they name the row.
        let is_bare =
            name.near.is_none() && name.label.as_deref().is_some_and(|label| has_bare_count(label, opens));
        let uncounted = if is_bare { without_numbers } else { without_counts };
        let was_seen = std::cell::Cell::new(false);
        let exact = self.seek(&what, |screen| {
            let (exact, like) = (find(screen, folded), find(screen, uncounted));
            was_seen.set(was_seen.get() || !like.is_empty());
            // Scrolling brings no rival to what does not scroll.
            let scrolls = |node: &usize| screen.ancestry(*node).any(|outer| screen.nodes()[outer].is_list());
            if exact.is_empty() && !like.iter().any(scrolls) { like } else { exact }
        })?;
        if exact.is_none() && was_seen.get() {
            self.seek(&what, |screen| find(screen, uncounted))
        } else {
            Ok(exact)
        }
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
            && self.on_screen.as_ref().is_none_or(|title| screen.is_titled(title) || is_null(title))
    }

    fn target(&self) -> Option<Name> {
        let text = |argument: &str| self.text(argument).map(String::from);
        let name = Name { label: text("label"), id: text("id"), near: text("near") };
        (self.touches() && (name.label.is_some() || name.id.is_some())).then_some(name)
    }
}

/// The field that a caption names, where the label is exactly that caption's or the field's own.
fn field(screen: &Screen, name: &Name) -> Option<Vec<usize>> {
    name.find(screen).first()?;
    let Name { label, id, near } = name.clone();
    let found = Target { label, id, near, ..Target::default() }.matches(screen, Wanted::Field).ok()?;
    Some(found.into_iter().filter_map(|node| Some(screen.element_of(node)?.node)).collect())
}
