//! Hearing of each action: what a routine needs of it stays in the session's trail, and the rest goes to the map.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use tapgate_host_api::host::observe::Action;
use tapgate_host_api::private::{HIDDEN, without_private};
use tapgate_host_api::state::{self, Scope};
use tapgate_host_api::text::folded;
use tapgate_host_api::{Phone, Reply, Result, Screen, Target, Traits, Wanted, host, observer};
use tapgate_recognition::Signature;

use crate::control::{Name, answers_dialog, label_hash, steady_labels};
use crate::moves::{Arrival, Mover, Tap, Way};
use crate::routine::{KEYS, Step};
use crate::steps::{fit_to_field, step, touched};
use crate::store::{Stored, Totals};

/// The longest routine that can be recorded in one piece, and the most checks that it can have besides.
const MOST_ACTIONS_KEPT: usize = 50;
const MOST_CHECKS_KEPT: usize = 100;

/// One or two typed letters turn up in any title.
pub const SHORTEST_TELLING_TEXT: usize = 3;

/// A card's security code has this many. A title is kept unasked, so it is held to more than a label.
const DIGITS_OF_A_SHORT_CODE: usize = 3;

/// What this session has done on this phone. The host keeps it in memory, until the session ends.
#[derive(Default, Serialize, Deserialize)]
pub struct Trail {
    pub actions: Vec<Done>,
    mover: Mover,
    /// The screen that was just typed on. A tap that leaves it may submit the text.
    edited: Option<String>,
    /// The apps that were typed in. In a picture, a field's text cannot be told from a title.
    typed_in: BTreeSet<String>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Done {
    /// `None` if it cannot be repeated without guessing.
    pub step: Option<Step>,
    /// It was a wait or an assertion.
    pub is_check: bool,
    /// It was one tap that asked nobody and answered no dialog, as a tap on an icon is.
    pub only_tapped: bool,
    /// The app and title that it led to.
    pub led_to: Option<(String, Option<String>)>,
}

/// Learns the phone's screens and the taps between them, keeps the session's last actions for routines, and
/// adds saved notes to the screens that they are about.
#[observer(uses(observe, state), watched_reads = "wait_for, assert, compare_screenshot")]
fn watch(_: &Phone) -> Result<Reply> {
    if let Some(shown) = host::observe::get_shown()? {
        return Ok(crate::notes::about(shown));
    }
    let key = Trail::key()?;
    let mut trail: Trail = state::get(Scope::Session, &key)?.unwrap_or_default();
    trail.hear(host::observe::get_action()?)?;
    state::set(Scope::Session, &key, &trail)?;
    Ok(Reply::text(""))
}

impl Trail {
    pub fn load() -> Result<Self> {
        Ok(state::get(Scope::Session, &Self::key()?)?.unwrap_or_default())
    }

    /// The screen's signature, without a title that may be private.
    pub fn sign(&self, screen: &Screen) -> Option<Signature> {
        let mut signature = Signature::of(screen)?;
        signature.title.take_if(|title| self.may_be_private(screen, title));
        Some(signature)
    }

    /// Whether this label repeats what was typed, or may hold a code.
    fn may_be_private(&self, screen: &Screen, label: &str) -> bool {
        let app = screen.app().unwrap_or_default();
        if without_private(label) != label
            || (screen.has_picture_text() && self.typed_in.contains(app))
            || label.matches(char::is_numeric).count() >= DIGITS_OF_A_SHORT_CODE
        {
            return true;
        }
        self.typed(app).chain(field_texts(screen)).any(|text| overlap(label, text))
    }

    /// Whether a check quotes a field that may hold a password that was typed, now that the app shows it.
    pub fn quotes_secret(&self, check: &Step, screen: &Screen) -> bool {
        let app = screen.app().unwrap_or_default();
        let mut steps =
            self.actions.iter().filter(|done| !done.is_check).filter_map(|done| done.step.as_ref());
        let is_secret = |step: &Step| {
            step.text("secret").is_some() || step.text("text").is_some_and(|text| text.contains(HIDDEN))
        };
        let quotes = ["label", "near", "text", "value", "pattern"].map(|name| check.text(name));
        let is_quoted = |held: &str| {
            self.typed(app).all(|typed| typed != held)
                && quotes.into_iter().flatten().any(|quote| overlap(quote, held))
        };
        steps.any(is_secret) && field_texts(screen).any(is_quoted)
    }

    fn typed(&self, app: &str) -> impl Iterator<Item = &str> {
        let steps = self.actions.iter().filter(|done| !done.is_check).filter_map(|done| done.step.as_ref());
        steps
            .filter(move |step| step.in_app.iter().all(|other| other == app))
            .filter_map(|step| step.text("text"))
    }

    fn key() -> Result<String> {
        Ok(format!("trail/{}", Totals::load()?.phone))
    }

    fn hear(&mut self, mut action: Action) -> Result<()> {
        let (before, after) = host::scene::observed()?;
        let before = action.before.take().map(|snapshot| Screen::with_extras(snapshot, before));
        let after = action.after.take().map(|snapshot| Screen::with_extras(snapshot, after));
        if action.tool == "type_text" {
            self.typed_in.extend(before.iter().chain(&after).filter_map(Screen::app).map(String::from));
        }
        if action.writes > 0 {
            let from = self.arrive(before.as_ref())?;
            if action.succeeded {
                self.record(&action, before.as_ref().zip(from), after.as_ref());
            }
        }
        if after.is_some() {
            self.arrive(after.as_ref())?;
        }
        let is_check = Step::new(&action.tool, Value::Null).is_check();
        if action.writes == 0 && action.succeeded && (is_check || (action.tool == "tap" && after.is_some())) {
            self.record_look(&action, [after.as_ref(), before.as_ref()], is_check);
        }
        Ok(())
    }

    /// Notes that this screen shows now. Gives its key and signature.
    fn arrive(&mut self, screen: Option<&Screen>) -> Result<Option<(String, Signature)>> {
        let Some((screen, signature)) = screen.and_then(|screen| Some((screen, self.sign(screen)?))) else {
            self.mover.lose_track();
            return Ok(None);
        };
        let labels = steady_labels(screen).filter(|label| !self.may_be_private(screen, label));
        let controls: Vec<u32> = labels.map(label_hash).collect();
        let Arrival { key, is_news, left_passing_dialog } =
            self.mover.arrive(&mut Stored, &signature, &controls)?;
        if is_news {
            crate::offer::refresh([signature.app.as_str()])?;
        }
        if let Some(last) = self.actions.iter_mut().rfind(|done| !done.is_check) {
            last.led_to.get_or_insert((signature.app.clone(), signature.title.clone()));
            last.step.iter_mut().for_each(|step| step.optional |= left_passing_dialog);
        }
        self.edited.take_if(|edited| *edited != key);
        Ok(Some((key, signature)))
    }

    /// A check, or a tap on a switch that was as it should be and is still to be set when the routine runs. What a
    /// wait saw go is only on the earlier of the `screens`.
    fn record_look(&mut self, action: &Action, screens: [Option<&Screen>; 2], is_check: bool) {
        let arguments: Value = serde_json::from_str(&action.arguments).unwrap_or_default();
        let target =
            Target::deserialize(&arguments).ok().filter(|target| !is_check || target.r#ref.is_some());
        let wanted = if is_check { Wanted::Anything } else { Wanted::Switch };
        let touched = screens.into_iter().flatten().find_map(|screen| {
            Some((screen, screen.element_of(target.as_ref()?.find(screen, wanted).ok()?)?))
        });
        let mut step = step(action, arguments, touched);
        step.take_if(|step| {
            is_check && screens.into_iter().flatten().any(|screen| self.quotes_secret(step, screen))
        });
        if let Some((step, (screen, place))) =
            step.as_mut().zip(screens[0].and_then(|screen| Some((screen, self.sign(screen)?))))
        {
            // A label may be given by its first words, and those may be the start of what was typed.
            let is_whole = |label: &&str| {
                !Name { label: Some((*label).into()), ..Name::default() }.find(screen).is_empty()
            };
            let part = step.text("label").filter(|label| is_check && !is_whole(label)).map(folded);
            if let Some(typed) =
                part.and_then(|part| self.typed(&place.app).find(|typed| folded(typed).contains(&part)))
            {
                step.arguments.insert("label".into(), typed.into());
            }
            (step.in_app, step.on_screen) = (Some(place.app), place.title);
        }
        self.remember(Done { step, is_check, ..Done::default() });
    }

    fn remember(&mut self, done: Done) {
        self.actions.push(done);
        let count =
            |actions: &[Done], is_check| actions.iter().filter(|done| done.is_check == is_check).count();
        while count(&self.actions, false) > MOST_ACTIONS_KEPT {
            self.actions.remove(0);
        }
        if count(&self.actions, true) > MOST_CHECKS_KEPT {
            self.actions.extract_if(.., |done| done.is_check).next();
        }
    }

    fn record(
        &mut self,
        action: &Action,
        before: Option<(&Screen, (String, Signature))>,
        after: Option<&Screen>,
    ) {
        let arguments: Value = serde_json::from_str(&action.arguments).unwrap_or_default();
        let screen = before.as_ref().map(|(screen, _)| *screen);
        let touched = screen.and_then(|screen| Some((screen, touched(action, &arguments, screen)?)));
        let mut step = step(action, arguments, touched);
        let field = touched
            .map(|(screen, element)| &screen.nodes()[element.node])
            .filter(|node| node.has(Traits::EDITABLE));
        if let Some((step, field)) = step.as_mut().filter(|step| step.tool == "type_text").zip(field) {
            fit_to_field(step, field, after);
        }
        let way = match &step {
            Some(step) if ["launch_app", "open_url"].contains(&step.tool.as_str()) => Way::Launch,
            Some(step) if step.text("key") == Some("back") => Way::Back,
            // After a scroll that changed nothing, there is nothing to join.
            Some(step) if step.only_scrolls() => Way::Scroll {
                moved: after.zip(screen).is_none_or(|(after, screen)| !after.looks_like(screen)),
            },
            Some(step) if action.only_tapped && step.text(KEYS).is_none() && field.is_none() => {
                let is_edited =
                    before.as_ref().is_some_and(|(_, (key, _))| self.edited.as_ref() == Some(key));
                let tap = touched.and_then(|(screen, element)| {
                    Tap::on(screen, element, action.asked, is_edited, |label| {
                        self.may_be_private(screen, label)
                    })
                });
                tap.map_or(Way::Other, |tap| Way::Tap(tap.into()))
            }
            _ => Way::Other,
        };
        if let Some((screen, (key, signature))) = &before {
            if !action.only_tapped
                && matches!(way, Way::Other)
                && (screen.focused_field().is_some() || field.is_some())
            {
                self.edited = Some(key.clone());
            }
            if let Some(step) = step.as_mut().filter(|step| touched.is_some() || step.needs_its_screen()) {
                (step.in_app, step.on_screen) = (Some(signature.app.clone()), signature.title.clone());
            }
        }
        self.mover.leave(before.map(|(_, from)| from), way);
        let only_tapped = action.only_tapped
            && !action.asked
            && touched.is_some_and(|(screen, element)| !answers_dialog(screen, element));
        self.remember(Done { step, only_tapped, ..Done::default() });
    }
}

fn field_texts(screen: &Screen) -> impl Iterator<Item = &str> {
    let fields = screen.nodes().iter().filter(|node| node.has(Traits::EDITABLE) && node.text != node.hint);
    fields.map(|field| field.text.as_str())
}

/// Whether a label holds an entered text, or a part of one that may be cut off with dots.
fn overlap(label: &str, entered: &str) -> bool {
    let (label, text) = (folded(label), folded(entered));
    entered.chars().count() >= SHORTEST_TELLING_TEXT
        && (text.contains(label.trim_end_matches('.')) || label.contains(&text))
}

impl Step {
    fn needs_its_screen(&self) -> bool {
        ["type_text", "swipe", "scroll", "set_value"].contains(&self.tool.as_str())
            || (self.tool == "press_key" && self.text("key") != Some("home"))
    }
}
