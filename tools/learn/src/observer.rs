//! Learning from each action: its screens, the edge between them, and the step that would repeat it.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tapgate_host_api::host::observe::Action;
use tapgate_host_api::private::{HIDDEN, without_private};
use tapgate_host_api::state::{self, Scope};
use tapgate_host_api::text::folded;
use tapgate_host_api::{Element, Phone, Reply, Result, Screen, Target, Traits, Wanted, host, observer};

use crate::control::{Name, Trace, answers_dialog, only_navigates};
use crate::routine::{KEYS, Step};
use crate::signature::Signature;
use crate::store::{self, Totals};

/// The longest routine that can be recorded in one piece.
const MOST_ACTIONS_KEPT: usize = 50;

/// One or two typed letters turn up in any title.
pub const SHORTEST_TELLING_TEXT: usize = 3;

/// A card's security code has this many. A title is kept unasked, so it is held to more than a label.
const DIGITS_OF_A_SHORT_CODE: usize = 3;

/// What this session has done on this phone. The host keeps it in memory, until the session ends.
#[derive(Default, Serialize, Deserialize)]
pub struct Trail {
    pub actions: Vec<Done>,
    /// The last action's screen and tap, until the screen that it led to is known.
    open_edge: Option<(String, Option<Trace>)>,
    /// The screen that was just typed on. A tap that leaves it may submit the text.
    edited: Option<String>,
    /// The apps that were typed in. In a picture, a field's text cannot be told from a title.
    typed_in: BTreeSet<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Done {
    /// `None` if it cannot be repeated without guessing.
    pub step: Option<Step>,
    /// It was one tap that asked nobody and answered no dialog, as a tap on an icon is.
    pub only_tapped: bool,
    /// The app and title that it led to.
    pub led_to: Option<(String, Option<String>)>,
}

/// Learns the phone's screens and the taps between them, keeps the session's last actions for routines, and
/// adds saved notes to the screens that they are about.
#[observer(uses(observe, state))]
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

    /// The screen's signature, without a title that repeats what was typed or may hold a code.
    pub fn sign(&self, screen: &Screen) -> Option<Signature> {
        let mut signature = Signature::of(screen)?;
        let steps = self.actions.iter().filter_map(|done| done.step.as_ref());
        let steps = steps.filter(|step| step.in_app.iter().all(|app| *app == signature.app));
        let fields =
            screen.nodes().iter().filter(|node| node.has(Traits::EDITABLE) && node.text != node.hint);
        let mut typed =
            steps.filter_map(|step| step.text("text")).chain(fields.map(|field| field.text.as_str()));
        signature.title.take_if(|title| {
            if without_private(title) != *title
                || (screen.has_picture_text() && self.typed_in.contains(&signature.app))
                || title.matches(char::is_numeric).count() >= DIGITS_OF_A_SHORT_CODE
            {
                return true;
            }
            let title = folded(title);
            let repeats = |text: &str| text.contains(title.trim_end_matches('.')) || title.contains(text);
            typed.any(|text| text.chars().count() >= SHORTEST_TELLING_TEXT && repeats(&folded(text)))
        });
        Some(signature)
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
        } else if let Some(screen) = after.as_ref().filter(|_| action.succeeded && action.tool == "tap") {
            self.record_kept_switch(&action, screen);
        }
        if after.is_some() {
            self.arrive(after.as_ref())?;
        }
        Ok(())
    }

    /// Notes that this screen shows now. Gives its key and signature.
    fn arrive(&mut self, screen: Option<&Screen>) -> Result<Option<(String, Signature)>> {
        let open_edge = self.open_edge.take();
        let Some(signature) = screen.and_then(|screen| self.sign(screen)) else { return Ok(None) };
        let place = store::visit(&signature)?;
        let key = store::key(&place);
        if let Some((from, tap)) = open_edge {
            // It may have been first seen by way of a search for its name.
            if tap.is_some() && place.signature.title.is_none() {
                store::update(&key, |place| place.signature.title.clone_from(&signature.title))?;
            }
            let mut scrolled_from = None;
            store::update(&from, |from| {
                if tap.is_some() || from.signature.may_scroll_to(&signature) {
                    from.learn(tap, &place.id);
                    scrolled_from = tap.is_none().then(|| from.id.clone());
                }
            })?;
            if let Some(from) = scrolled_from {
                store::update(&key, |place| place.learn(None, &from))?;
            }
        }
        if let Some(last) = self.actions.last_mut() {
            last.led_to.get_or_insert((signature.app.clone(), signature.title.clone()));
        }
        self.edited.take_if(|edited| *edited != key);
        Ok(Some((key, signature)))
    }

    /// A switch that was as it should be is still to be set when the routine runs.
    fn record_kept_switch(&mut self, action: &Action, screen: &Screen) {
        let arguments: Value = serde_json::from_str(&action.arguments).unwrap_or_default();
        let node =
            Target::deserialize(&arguments).ok().and_then(|target| target.find(screen, Wanted::Switch).ok());
        let touched = node.and_then(|node| Some((screen, screen.element_of(node)?)));
        let step = step(action, arguments, touched).zip(self.sign(screen));
        let step = step.map(|(step, place)| Step { in_app: Some(place.app), on_screen: place.title, ..step });
        self.remember(Done { step, only_tapped: false, led_to: None });
    }

    fn remember(&mut self, done: Done) {
        self.actions.push(done);
        self.actions.drain(..self.actions.len().saturating_sub(MOST_ACTIONS_KEPT));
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
        let only_tapped = action.only_tapped
            && !action.asked
            && touched.is_some_and(|(screen, element)| !answers_dialog(screen, element));
        if let Some((screen, (key, signature))) = before {
            let is_plain = |(screen, element): &(&Screen, &Element)| {
                only_tapped
                    && step.as_ref().is_some_and(|step| step.text(KEYS).is_none())
                    && only_navigates(screen, element)
            };
            let tap = touched.filter(is_plain).map(|(screen, element)| Trace::of(screen, element));
            let is_edited = self.edited.as_ref() == Some(&key);
            let tap = tap.filter(|tap| !is_edited && tap.find(screen).len() == 1);
            // After a scroll that changed nothing, there is nothing to join.
            let scrolled = step.as_ref().is_some_and(Step::only_scrolls)
                && after.is_none_or(|after| !after.looks_like(screen));
            if tap.is_some() || scrolled {
                self.open_edge = Some((key, tap));
            } else if screen.focused_field().is_some()
                || touched.is_some_and(|(_, element)| is_field(screen, element))
            {
                self.edited = (!action.only_tapped || is_edited).then_some(key);
            }
            if let Some(step) = step.as_mut().filter(|step| touched.is_some() || step.needs_its_screen()) {
                (step.in_app, step.on_screen) = (Some(signature.app), signature.title);
            }
        }
        self.remember(Done { step, only_tapped, led_to: None });
    }
}

impl Step {
    pub fn only_scrolls(&self) -> bool {
        let is_upright = matches!(self.text("direction"), Some("up" | "down"));
        self.tool == "scroll_to"
            || (self.tool == "scroll" && is_upright)
            || (self.tool == "swipe" && is_upright && !self.arguments.contains_key("hold_ms"))
    }

    fn needs_its_screen(&self) -> bool {
        ["type_text", "swipe", "scroll", "set_value"].contains(&self.tool.as_str())
            || (self.tool == "press_key" && self.text("key") != Some("home"))
    }
}

fn is_field(screen: &Screen, element: &Element) -> bool {
    screen.nodes()[element.node].has(Traits::EDITABLE)
}

fn touched<'a>(action: &Action, arguments: &Value, screen: &'a Screen) -> Option<&'a Element> {
    let target = action.target.map(|node| node as usize);
    let node = match action.tool.as_str() {
        "type_text" => target.or(screen.focused_field()),
        "swipe" | "scroll" => Target::deserialize(arguments).ok()?.find(screen, Wanted::Anything).ok(),
        "tap" => target,
        // It is known by its caption or its id, as the caller gave them, and not by the value that it had.
        "set_value" => None,
        _ => target.filter(|_| action.only_tapped),
    };
    screen.element_of(node?)
}

/// The call that does the same on any phone: by name, and not by ref or coordinates.
fn step(action: &Action, arguments: Value, touched: Option<(&Screen, &Element)>) -> Option<Step> {
    let mut step = Step::new(&action.tool, arguments);
    // The host hides every argument of a tap on a key, which may be part of a PIN.
    let is_all_hidden = !step.arguments.is_empty() && step.arguments.values().all(|value| value == HIDDEN);
    let name = touched.and_then(|(screen, element)| Name::of(screen, element));
    if is_all_hidden
        && action.tool != "type_text"
        && let Some((screen, element)) = touched
    {
        let label = Name::describing(screen, element).label.unwrap_or_default();
        if action.only_tapped && label.trim().chars().count() == 1 {
            return Some(Step::new("tap", json!({KEYS: HIDDEN})));
        }
        // Else it may be only a point on something unlabelled.
        if !label.is_empty() || name.as_ref()?.id.as_ref()?.contains(char::is_numeric) {
            return None;
        }
    }
    if action.only_tapped && !["tap", "type_text", "set_value"].contains(&step.tool.as_str()) {
        step = Step::new("tap", json!({}));
    }
    step.arguments.retain(|name, value| !value.is_null() && !["observe", "device"].contains(&name.as_str()));
    if name.is_some() || step.only_scrolls() && step.tool != "scroll_to" {
        let aiming = ["ref", "label", "id", "near", "index", "exact", "contains", "x", "y", "device_pixels"];
        step.arguments.retain(|name, _| !aiming.contains(&name.as_str()));
    }
    if let Some((name, (screen, element))) = name.as_ref().zip(touched) {
        step.arguments.extend(Step::new("", json!(name)).arguments);
        let switch = element.switch.map(|switch| &screen.nodes()[switch]).filter(|_| action.only_tapped);
        if let Some(switch) = switch.filter(|switch| !switch.class.ends_with("RadioButton")) {
            step.arguments.insert("checked".into(), (!switch.has(Traits::CHECKED)).into());
        }
    }
    let is_ref = |name: &str| name.strip_prefix('e').is_some_and(|number| number.parse::<u64>().is_ok());
    let is_hidden = |(name, value): (&String, &Value)| value == HIDDEN && name != "text";
    let is_blind = step.arguments.contains_key("ref")
        || step.arguments.iter().any(is_hidden)
        || step.text("in").is_some_and(is_ref)
        || (step.tool == "tap" && name.is_none());
    (!is_blind).then_some(step)
}
