//! Moving about the phone, with a look before each step.

use serde_json::{Value, json};
use tapgate_host_api::text::quoted;
use tapgate_host_api::{Error, Result, Screen, Traits};
use tapgate_recognition::Signature;
use tapgate_recognition::page::in_front;

use crate::control::{Name, Trace, answers_dialog};
use crate::evidence::Promise;
use crate::map::{Edge, Map, Place, Route};

/// A feed never ends, so each way has a limit.
const MOST_SWIPES_EACH_WAY: usize = 20;

/// A page that is still loading gets this many more looks, about a second apart.
const MOST_WAITS: usize = 3;

/// Apps are rarely deeper than this.
pub const MOST_BACK_PRESSES: usize = 6;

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

/// How far [`Traveller::go`] got.
#[derive(Debug, PartialEq)]
pub enum Journey {
    Arrived,
    /// It stopped before a tap that may change something. `rest` are the calls that lead on, as `batch` takes them.
    Stopped {
        reason: String,
        rest: Vec<Value>,
    },
    NoWay,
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

    pub fn back(&mut self) -> Result<()> {
        self.act("press_key", json!({"key": "back"}))
    }

    /// The screen in front, for a message.
    pub fn present(&self) -> String {
        let Some(now) = &self.signature else { return "a dark, locked or blank screen".into() };
        let kind = if now.is_dialog() { "dialog" } else { "screen" };
        let name = now
            .title
            .as_deref()
            .map_or(format!("an untitled {kind}"), |title| format!("the {kind} {}", quoted(title)));
        format!("{name} in {}", quoted(&now.app))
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
                        "During the search for {what}, {} came up.",
                        self.present()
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

    /// Goes to any of `goals`, which are screens of one app, as far as there is evidence that the way only navigates.
    pub fn go(&mut self, map: &Map, goals: &[&Place]) -> Result<Journey> {
        let Some(app) = goals.first().map(|goal| goal.signature.app.as_str()) else {
            return Ok(Journey::NoWay);
        };
        let was_elsewhere = self.app() != Some(app);
        if was_elsewhere {
            if self.device.can_launch(app)? {
                self.act("launch_app", json!({"app": app}))?;
            } else if self.here(map).and_then(|here| map.route(here, goals)).is_none() {
                let doors =
                    map.0.values().filter(|place| place.signature.app != app && !place.edges.is_empty());
                let mut doors =
                    doors.filter(|door| map.route(door, goals).is_some_and(|route| is_plain(&route)));
                match doors.next().map(|door| &door.signature.app) {
                    Some(other) if self.device.can_launch(other)? => {
                        self.act("launch_app", json!({"app": other}))?
                    }
                    _ => self.act("press_key", json!({"key": "home"}))?,
                }
            }
            self.arrives(|now| map.locate(now).is_some())?;
        }
        for _ in 0..=MOST_BACK_PRESSES {
            let is_safe = self.app() == Some(app) && is_safe_to_leave(&self.screen);
            let Some(here) = self.here(map) else {
                if !(was_elsewhere && is_safe) {
                    break;
                }
                self.back()?;
                continue;
            };
            let route = map.route(here, goals);
            // An app opens where it was left. Going back is of use only below a screen that has a better way.
            let is_better = |above: &Place| {
                // An edge that is not plain may be one that leads up.
                let is_down = |way: Route| is_plain(&way) || (is_safe && map.route(here, &[above]).is_none());
                map.route(above, &[here]).is_some_and(is_down)
                    && map.route(above, goals).is_some_and(|other| route.is_none() || is_plain(&other))
            };
            let mut above =
                map.0.values().filter(|place| place.signature.app == app && !place.edges.is_empty());
            if route.as_ref().is_some_and(is_plain) || here.signature.app != app || !above.any(is_better) {
                return route.map_or(Ok(Journey::NoWay), |route| self.follow(map, &route));
            }
            self.back()?;
        }
        Ok(Journey::NoWay)
    }

    fn follow(&mut self, map: &Map, route: &Route) -> Result<Journey> {
        for (index, (from, edge)) in route.iter().enumerate() {
            let (Some(tap), to) = (edge.tap, &map.0[&edge.to]) else { continue };
            let what = format!("The way from {} to {}", from.name(), to.name());
            let Some(node) = self.seek(&what, |screen| tap.find(screen))? else {
                self.device.demote(from, tap)?;
                return Err(Error::failed(format!("{what} is gone or covered.")));
            };
            if let Some(reason) = self.reason_to_stop(node, edge, to)? {
                let name = self.screen.element_of(node).and_then(|element| Name::of(&self.screen, element));
                let target = name.map_or(json!({"ref": self.reference(node)}), |name| json!(name));
                let rest = [call("tap", target)].into_iter().chain(calls(map, &route[index + 1..])).collect();
                return Ok(Journey::Stopped {
                    reason: format!("A tap on {} {reason}.", self.screen.name(node)),
                    rest,
                });
            }
            self.act("tap", json!({"ref": self.reference(node)}))?;
            // The observer is told of this tap too, and demotes the edge if it led elsewhere.
            if !self.arrives(|now| to.signature.fits(now))? {
                return Err(Error::failed(format!("{what} led to {} this time.", self.present())));
            }
        }
        Ok(Journey::Arrived)
    }

    /// The control is judged as it is now, since the app may have changed, and an old map has no verdict.
    fn reason_to_stop(&mut self, node: usize, edge: &Edge, to: &Place) -> Result<Option<&'static str>> {
        let promise = self.screen.element_of(node).and_then(|element| Promise::of(&self.screen, element));
        let is_kept = promise
            .zip(self.signature.as_ref())
            .is_some_and(|(promise, now)| promise.is_kept(now, &to.signature));
        Ok(match () {
            () if edge.submits => {
                Some("came after typing here, which you have to do first, and is not plain navigation")
            }
            () if edge.by_hand || !is_kept => {
                Some("may change something, as nothing shows it to be plain navigation")
            }
            () if self.device.would_ask(&self.screen, node)? => Some("needs the owner's yes"),
            () => None,
        })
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

pub fn call(tool: &str, arguments: Value) -> Value {
    json!({"tool": tool, "arguments": arguments})
}

fn is_plain(route: &Route) -> bool {
    route.iter().all(|(_, edge)| !edge.by_hand)
}

/// A tap for each step that is the caller's, and a `go_to` for each stretch between, since that scrolls.
fn calls(map: &Map, route: &[(&Place, &Edge)]) -> Vec<Value> {
    let go_to = |edge: &Edge| {
        let place = &map.0[&edge.to];
        call("go_to", json!({"destination": map.sole_name(place), "app": place.signature.app}))
    };
    let mut calls = Vec::new();
    for stretch in route.chunk_by(|(_, a), (_, b)| !a.by_hand && !b.by_hand) {
        match stretch {
            [(_, Edge { by_hand: true, submits: false, name: Some(name), .. })] => {
                calls.push(call("tap", json!(name)))
            }
            // Its label was not kept, or typing comes first. `go_to` stops there again, and says so.
            [(_, Edge { by_hand: true, .. })] => {
                calls.extend(route.last().map(|(_, last)| go_to(last)));
                break;
            }
            plain => calls.extend(plain.last().map(|(_, last)| go_to(last))),
        }
    }
    calls
}

/// Back would lose what is in a form, and would answer a dialog.
pub fn is_safe_to_leave(screen: &Screen) -> bool {
    let is_at_stake = |node: usize| {
        screen.nodes()[node].has(Traits::EDITABLE)
            || screen.element_of(node).is_some_and(|element| answers_dialog(screen, element))
    };
    !in_front(screen).any(is_at_stake)
}
