//! What the map learns from a move between two screens: an edge, or how a dialog is dismissed.

use serde::{Deserialize, Serialize};
use tapgate_host_api::{Element, Result, Screen};
use tapgate_recognition::Signature;
use tapgate_recognition::page::{is_icon, list_around};

use crate::control::{Name, Trace, is_wording};
use crate::dialogs::{Dismissal, confirms};
use crate::evidence::{Promise, chosen_beside};
use crate::map::{Edge, Place};
use crate::store::key;

/// Where the map is kept.
pub trait Places {
    /// The known screen that this is, which is added if there is none. Says whether it was.
    fn visit(&mut self, capture: &Signature, controls: &[u32]) -> Result<(Place, bool)>;
    fn update(&mut self, key: &str, edit: impl FnOnce(&mut Place)) -> Result<()>;
}

pub struct Arrival {
    pub key: String,
    /// `go_to` has gained a screen or a way.
    pub is_news: bool,
    /// The last action left a dialog that may not come up another time.
    pub left_passing_dialog: bool,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Mover {
    /// The last action's screen, with its key, until the screen that it led to is known.
    leaving: Option<(String, Signature, Way)>,
    invitation: Invitation,
}

#[derive(Serialize, Deserialize)]
pub enum Way {
    Tap(Box<Tap>),
    Scroll { moved: bool },
    Back,
    Launch,
    Other,
}

#[derive(Serialize, Deserialize)]
pub struct Tap {
    /// With no end yet.
    edge: Edge,
    /// For a tab, the edge back to the one that was chosen.
    back: Option<Edge>,
    promise: Option<Promise>,
    /// If this is a dialog, the tap may have said yes to it.
    confirms: bool,
}

/// Whether a dialog that comes up now is a question about the last action outside a dialog.
#[derive(Default, Serialize, Deserialize)]
enum Invitation {
    #[default]
    None,
    /// That was a tap on this screen. It is no question if the tap turns out to have only navigated.
    Maybe(Box<Signature>, Option<Promise>),
    Sure,
}

impl Tap {
    /// `None` for a switch, and for a control that could not be told from another.
    pub fn on(
        screen: &Screen,
        element: &Element,
        asked: bool,
        is_edited: bool,
        is_private: impl Fn(&str) -> bool,
    ) -> Option<Self> {
        let promise = Promise::of(screen, element).filter(|_| !asked);
        let is_tab = matches!(promise, Some(Promise::Tab { .. }));
        let edge = |element: &Element| {
            let (tap, node) = (Trace::of(screen, element), &screen.nodes()[element.node]);
            let is_button = is_icon(screen, element.node)
                || screen.subtree(element.node).any(|part| {
                    screen.nodes()[part].class.ends_with("Button")
                        && screen.nodes()[part].bounds == node.bounds
                });
            let is_own = is_tab || (is_button && list_around(screen, element.node).is_none());
            let may_keep = |name: &Name| {
                is_own
                    && name.near.is_none()
                    && name.label.iter().all(|label| is_wording(label) && !is_private(label))
            };
            let name = Name::of(screen, element).filter(may_keep);
            (tap.find(screen).len() == 1).then(|| Edge {
                tap: Some(tap),
                name,
                submits: is_edited && !is_tab,
                ..Edge::default()
            })
        };
        let chosen = chosen_beside(screen, element.node).filter(|_| is_tab);
        let chosen =
            chosen.and_then(|(chosen, _)| screen.subtree(chosen).find_map(|node| screen.element_of(node)));
        Some(Self {
            edge: edge(element).filter(|_| element.switch.is_none())?,
            back: chosen.and_then(edge),
            confirms: asked || confirms(screen, element.node),
            promise,
        })
    }
}

impl Mover {
    /// `from` is the screen's key and signature, if it had been read.
    pub fn leave(&mut self, from: Option<(String, Signature)>, way: Way) {
        match (&from, &way) {
            (_, Way::Launch | Way::Scroll { .. }) => self.invitation = Invitation::None,
            (Some((_, from)), Way::Tap(_) | Way::Back) if from.is_dialog() => {}
            (Some((_, from)), Way::Tap(tap)) => {
                self.invitation = Invitation::Maybe(from.clone().into(), tap.promise.clone())
            }
            _ => self.invitation = Invitation::Sure,
        }
        self.leaving = from.map(|(key, from)| (key, from, way));
    }

    pub fn lose_track(&mut self) {
        self.leaving = None;
    }

    pub fn arrive(&mut self, places: &mut impl Places, to: &Signature, controls: &[u32]) -> Result<Arrival> {
        let (place, is_news) = places.visit(to, controls)?;
        let mut arrival = Arrival { key: key(&place), is_news, left_passing_dialog: false };
        if let Some((from_key, from, way)) = self.leaving.take() {
            if from.is_dialog() && from.wording() != to.wording() {
                arrival.left_passing_dialog = self.leave_dialog(places, (&from_key, &from), &way, to)?;
            }
            if from_key != arrival.key || matches!(way, Way::Tap(_)) {
                arrival.is_news |= join(places, (&from_key, &from), way, (&place, to))?;
            }
        }
        Ok(arrival)
    }

    /// Says whether it may not come up another time.
    fn leave_dialog(
        &mut self,
        places: &mut impl Places,
        (key, dialog): (&str, &Signature),
        way: &Way,
        to: &Signature,
    ) -> Result<bool> {
        let (tap, confirms) = match way {
            Way::Tap(tap) => (tap.edge.tap, tap.confirms),
            Way::Back => (None, false),
            _ => return Ok(false),
        };
        let is_uninvited = match &self.invitation {
            Invitation::None => true,
            // A tap in another app was on this one's icon.
            Invitation::Maybe(from, promise) => {
                (from.app != dialog.app && from.app != to.app)
                    || promise.as_ref().is_some_and(|promise| promise.is_kept(from, to))
            }
            Invitation::Sure => false,
        };
        if confirms {
            self.invitation = Invitation::Sure;
        }
        if dialog.app == to.app && (is_uninvited || !confirms) {
            let dismissal = Dismissal {
                wording: dialog.wording(),
                tap: tap.filter(|_| is_uninvited && !confirms),
                is_uninvited,
            };
            places.update(key, |place| place.dismissal = Some(dismissal))?;
        }
        // Android asks for a permission only once.
        Ok(is_uninvited || dialog.app != to.app)
    }
}

/// Learns the edge, and for a scroll or a tab the one back. Says whether `go_to` has gained a way.
fn join(
    places: &mut impl Places,
    (from_key, from): (&str, &Signature),
    way: Way,
    (place, to): (&Place, &Signature),
) -> Result<bool> {
    let (edge, back) = match way {
        Way::Tap(tap) => {
            // It may have been first seen by way of a search for its name.
            if place.signature.title.is_none() && to.title.is_some() {
                places.update(&key(place), |place| place.signature.title.clone_from(&to.title))?;
            }
            let is_plain = !tap.edge.submits && tap.promise.is_some_and(|promise| promise.is_kept(from, to));
            (Edge { by_hand: !is_plain, ..tap.edge }, tap.back.filter(|_| is_plain))
        }
        Way::Scroll { moved: true } if from.may_scroll_to(to) => (Edge::default(), Some(Edge::default())),
        _ => return Ok(false),
    };
    let (edge, mut is_gain, mut from_id) = (Edge { to: place.id.clone(), ..edge }, false, None);
    places.update(from_key, |from| {
        is_gain = !edge.by_hand && edge.to != from.id && !from.edges.contains(&edge);
        from_id = Some(from.id.clone());
        from.learn(edge);
    })?;
    if let Some((back, to)) = back.zip(from_id) {
        places.update(&key(place), |place| place.learn(Edge { to, ..back }))?;
    }
    Ok(is_gain)
}
