//! Moving about the phone, with a look before each step.

use serde_json::{Value, json};
use tapgate_host_api::{Error, Result, Screen, Traits};

use crate::control::{Trace, answers_dialog, only_navigates};
use crate::map::{Map, Place};
use crate::signature::{Signature, in_front};

/// A feed never ends, so each way has a limit.
const MOST_SWIPES_EACH_WAY: usize = 20;

/// A page that is still loading gets this many more looks, about a second apart.
const MOST_WAITS: usize = 3;

/// Apps are rarely deeper than this.
const MOST_BACK_PRESSES: usize = 6;

/// What replaying needs of a phone.
pub trait Device {
    fn look(&mut self) -> Result<Screen>;
    /// Pauses until the screen may have changed.
    fn wait(&mut self, since: &Screen) -> Result<()>;
    fn call(&mut self, tool: &str, arguments: Value) -> Result<()>;
    fn can_launch(&mut self, app: &str) -> Result<bool>;
    /// Whether a tap on this node of the screen looked at last would be put to the owner.
    fn would_ask(&mut self, screen: &Screen, node: usize) -> Result<bool>;
    fn demote(&mut self, from: &Place, tap: Trace) -> Result<()>;
}

/// A phone, with the screen that it showed last.
pub struct Traveller<'a, D> {
    pub device: &'a mut D,
    pub screen: Screen,
    pub signature: Option<Signature>,
    pub steps: u32,
}

impl<'a, D: Device> Traveller<'a, D> {
    pub fn new(device: &'a mut D) -> Result<Self> {
        let screen = device.look()?;
        Ok(Self { device, signature: Signature::of(&screen), screen, steps: 0 })
    }

    pub fn app(&self) -> Option<&str> {
        self.signature.as_ref().map(|signature| signature.app.as_str())
    }

    pub fn act(&mut self, tool: &str, arguments: Value) -> Result<()> {
        self.device.call(tool, arguments)?;
        self.steps += 1;
        self.look()
    }

    /// Whether the screen is as expected, now or in a moment.
    pub fn arrives(&mut self, expected: impl Fn(&Signature) -> bool) -> Result<bool> {
        for _ in 0..MOST_WAITS {
            if self.signature.as_ref().is_some_and(&expected) {
                break;
            }
            self.device.wait(&self.screen)?;
            self.look()?;
        }
        Ok(self.signature.as_ref().is_some_and(expected))
    }

    /// The one element that `find` gives, scrolling down and then up for it. `what` names it in errors.
    pub fn seek(&mut self, what: &str, find: impl Fn(&Screen) -> Vec<usize>) -> Result<Option<usize>> {
        let start = self.signature.clone();
        for (direction, most) in [("up", MOST_SWIPES_EACH_WAY), ("down", 2 * MOST_SWIPES_EACH_WAY)] {
            for _ in 0..most {
                match find(&self.screen)[..] {
                    [node] if self.screen.touch_point(node).is_ok() => return Ok(Some(node)),
                    [] | [_] => {}
                    _ => return Err(Error::failed(format!("{what} is on the screen more than once."))),
                }
                let Some(list) = self
                    .screen
                    .main_list(true)
                    .map(|list| list.node)
                    .filter(|list| self.screen.nodes()[*list].has(Traits::SCROLLABLE))
                else {
                    return Ok(None);
                };
                self.device.call("swipe", json!({"direction": direction, "ref": self.reference(list)}))?;
                let before = std::mem::replace(&mut self.screen, self.device.look()?);
                self.signature = Signature::of(&self.screen);
                if !start
                    .as_ref()
                    .zip(self.signature.as_ref())
                    .is_some_and(|(start, now)| start.may_scroll_to(now))
                {
                    return Err(Error::failed(format!(
                        "Another screen came up during the search for {what}."
                    )));
                }
                if self.screen.looks_like(&before) {
                    break;
                }
            }
        }
        Ok(None)
    }

    /// The ref, by which a tool finds the very same element on the live screen, or refuses.
    pub fn reference(&self, node: usize) -> Option<String> {
        self.screen.nodes()[node].ref_.map(|number| format!("e{number}"))
    }

    /// Goes to any of `goals`, which are screens of one app.
    pub fn go(&mut self, map: &Map, goals: &[&Place]) -> Result<()> {
        let Some(app) = goals.first().map(|goal| goal.signature.app.as_str()) else { return Ok(()) };
        let was_elsewhere = self.app() != Some(app);
        if was_elsewhere {
            if self.device.can_launch(app)? {
                self.act("launch_app", json!({"app": app}))?;
            } else if self.here(map).and_then(|here| map.route(here, goals)).is_none() {
                self.act("press_key", json!({"key": "home"}))?;
            }
            self.arrives(|now| map.locate(now).is_some())?;
        }
        for _ in 0..=MOST_BACK_PRESSES {
            let Some(here) = self.here(map) else {
                if was_elsewhere && self.app() == Some(app) && is_safe_to_leave(&self.screen) {
                    self.act("press_key", json!({"key": "back"}))?;
                    continue;
                }
                return Err(Error::failed("This screen is not on the map, so no way on from it is known."));
            };
            if let Some(route) = map.route(here, goals) {
                return route.into_iter().try_for_each(|(from, edge)| match edge.tap {
                    Some(tap) => self.follow(from, tap, &map.0[&edge.to]),
                    None => Ok(()),
                });
            }
            // An app opens where it was left. Going back is of use only below a screen that has a way.
            let leads_to_both =
                |above: &&Place| map.route(above, &[here]).and(map.route(above, goals)).is_some();
            let mut above =
                map.0.values().filter(|place| place.signature.app == app && !place.edges.is_empty());
            if here.signature.app != app || above.find(leads_to_both).is_none() {
                break;
            }
            self.act("press_key", json!({"key": "back"}))?;
        }
        Err(Error::failed(
            "No way there is known that is plain navigation, with no switch, typing or confirmation on it.",
        ))
    }

    fn follow(&mut self, from: &Place, tap: Trace, to: &Place) -> Result<()> {
        let what = format!("The way from {} to {}", from.name(), to.name());
        let found = self.seek(&what, |screen| tap.find(screen))?;
        let is_plain = |node: &usize| {
            self.screen.element_of(*node).is_some_and(|element| only_navigates(&self.screen, element))
        };
        let Some(node) = found.filter(is_plain) else {
            self.device.demote(from, tap)?;
            return Err(Error::failed(format!("{what} is gone, covered, or no longer plain navigation.")));
        };
        if self.device.would_ask(&self.screen, node)? {
            let name = self.screen.name(node);
            return Err(Error::failed(format!(
                "A tap on {name} needs the owner's yes, so it is never replayed."
            )));
        }
        self.act("tap", json!({"ref": self.reference(node)}))?;
        // The observer is told of this tap too, and demotes the edge if it led elsewhere.
        if self.arrives(|now| to.signature.likeness(now).is_some())? {
            return Ok(());
        }
        Err(Error::failed(format!("{what} led somewhere else this time.")))
    }

    fn here<'m>(&self, map: &'m Map) -> Option<&'m Place> {
        map.locate(self.signature.as_ref()?)
    }

    fn look(&mut self) -> Result<()> {
        self.screen = self.device.look()?;
        self.signature = Signature::of(&self.screen);
        Ok(())
    }
}

/// Back would lose what is in a form, and would answer a dialog.
fn is_safe_to_leave(screen: &Screen) -> bool {
    let is_at_stake = |node: usize| {
        screen.nodes()[node].has(Traits::EDITABLE)
            || screen.element_of(node).is_some_and(|element| answers_dialog(screen, element))
    };
    !in_front(screen).any(is_at_stake)
}
