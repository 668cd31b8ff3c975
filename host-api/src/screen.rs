//! A snapshot seen as a person would: its labels and controls, not its layout nodes.

use std::ops::Range;

use tapgate_reach::Layout;

use crate::elements::{Element, Elements};
use crate::host::scene::{self, Abilities, Extras, Layer};
use crate::host::screen::{Snapshot, Window, WindowKind};
use crate::host::sight::{Backdrop, Recognition};
use crate::{Display, Node, Traits, touch};

/// One reading of the screen. Nodes are named by their place in [`Self::nodes`].
pub struct Screen {
    snapshot: Snapshot,
    extras: Extras,
    layout: Layout,
    elements: Elements,
    /// The app that crashed during the action that led here.
    pub(crate) crashed_app: Option<String>,
    /// The names of the secrets that fit the password fields of the app in front.
    pub(crate) secrets: Vec<String>,
    /// What was taken from the picture, where the tree was not enough.
    pub(crate) backdrop: Option<Backdrop>,
    /// What the picture did during the action that led here, as a sentence to append.
    pub(crate) picture_note: &'static str,
    /// For each node, the place after its last descendant.
    ends: Vec<usize>,
}

impl Screen {
    /// Without the drawing order and the other extras, which [`crate::Phone::screen`] has.
    pub fn new(snapshot: Snapshot) -> Self {
        Self::with_extras(snapshot, None)
    }

    pub fn with_extras(snapshot: Snapshot, extras: Option<Extras>) -> Self {
        let count = snapshot.nodes.len();
        let mut extras = extras.unwrap_or(Extras { layers: Vec::new(), details: Vec::new(), frozen: None });
        extras.layers.resize(count, Layer { drawing_order: 0, abilities: Abilities::empty() });
        let mut ends: Vec<usize> = (1..=count).collect();
        for (place, node) in snapshot.nodes.iter().enumerate().rev() {
            if let Some(parent) = node.parent() {
                ends[parent] = ends[parent].max(ends[place]);
            }
        }
        let layout = touch::layout(&snapshot, &extras);
        let (elements, crashed_app, secrets, backdrop, picture_note) = Default::default();
        let mut screen =
            Self { snapshot, extras, layout, elements, crashed_app, secrets, backdrop, picture_note, ends };
        screen.elements = Elements::of(&screen);
        screen
    }

    pub fn snapshot(&self) -> &Snapshot {
        &self.snapshot
    }

    pub fn display(&self) -> Display {
        self.snapshot.display
    }

    pub fn nodes(&self) -> &[Node] {
        &self.snapshot.nodes
    }

    /// In reading order, window by window. A keyboard's keys and whatever is wholly covered are left out.
    pub fn elements(&self) -> &[Element] {
        &self.elements.all
    }

    /// The element that shows this node.
    pub fn element_of(&self, node: usize) -> Option<&Element> {
        self.elements.shown_by[node].map(|element| &self.elements.all[element])
    }

    pub fn window_of(&self, node: usize) -> &Window {
        &self.snapshot.windows[self.nodes()[node].window as usize]
    }

    /// The node and its descendants.
    pub fn subtree(&self, node: usize) -> Range<usize> {
        node..self.ends[node]
    }

    /// The node, its parent, and so on up.
    pub fn ancestry(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |node| self.nodes()[*node].parent())
    }

    pub fn children(&self, node: usize) -> impl Iterator<Item = usize> {
        let inside = move |child: usize| Some(child).filter(|child| *child < self.ends[node]);
        std::iter::successors(inside(node + 1), move |child| inside(self.ends[*child]))
    }

    /// Whether the node can be seen, or labels a row that can.
    pub fn shows(&self, node: usize) -> bool {
        self.element_of(node).is_some() || (self.takes_room(node) && !self.layout.is_hidden(node))
    }

    /// Whether the node is drawn, covered or not, and is not a key of the keyboard.
    pub fn takes_room(&self, node: usize) -> bool {
        self.nodes()[node].bounds.area() > 0
            && self.window_of(node).kind != WindowKind::Keyboard
            && !self.abilities(node).contains(Abilities::UNSEEN)
    }

    /// Whether the node, and the control that it labels, take input.
    pub fn is_enabled(&self, node: usize) -> bool {
        let element = self.element_of(node).map_or(node, |element| element.node);
        [element]
            .into_iter()
            .chain(self.layout.control_of(node))
            .all(|control| self.nodes()[control].has(Traits::ENABLED))
    }

    pub fn focused_field(&self) -> Option<usize> {
        let focused = self.elements().iter().map(|element| element.node);
        focused
            .filter(|node| self.nodes()[*node].has(Traits::EDITABLE | Traits::FOCUSED))
            .min_by_key(|node| !self.window_of(*node).active)
    }

    pub fn keyboard(&self) -> Option<(usize, &Window)> {
        self.snapshot.windows.iter().enumerate().find(|(_, window)| window.kind == WindowKind::Keyboard)
    }

    /// The switch that goes with this node: its own, or else the only one in its row.
    pub fn switch_for(&self, node: usize) -> Option<usize> {
        if let Some(switch) = self.element_of(node).and_then(|element| element.switch) {
            return Some(switch);
        }
        let level = self.nodes()[node].bounds;
        let beside = |other: &Node| other.bounds.top < level.bottom && level.top < other.bounds.bottom;
        let is_switch = |other: &usize| {
            let candidate = &self.nodes()[*other];
            candidate.has(Traits::CHECKABLE) && self.shows(*other) && beside(candidate)
        };
        let row = self.ancestry(node).take_while(|outer| !self.nodes()[*outer].is_list()).last()?;
        let mut switches = self.subtree(row).filter(is_switch);
        switches.next().filter(|_| switches.next().is_none())
    }

    /// Whether nothing that a person would notice differs, the clock in the status bar aside.
    pub fn looks_like(&self, other: &Screen) -> bool {
        let (mine, theirs) = (&self.snapshot, &other.snapshot);
        mine.display == theirs.display
            && mine.app == theirs.app
            && self.frozen_app() == other.frozen_app()
            && mine.toasts.iter().all(|toast| theirs.toasts.contains(toast))
            && self.keyboard().is_some() == other.keyboard().is_some()
            && self.appearance().eq(other.appearance())
    }

    /// Whether there is anything to read or tap besides the system's bars.
    pub fn has_content(&self) -> bool {
        self.elements().iter().any(|element| !self.window_of(element.node).is_bar())
    }

    /// Whether the tree says anything of the app. A game's or a canvas's does not.
    pub fn has_labels(&self) -> bool {
        self.elements().iter().any(|element| {
            let node = &self.nodes()[element.node];
            let named = !element.labelled.is_empty() || node.has(Traits::EDITABLE);
            named && !node.is_picture_text() && !self.window_of(element.node).is_bar()
        })
    }

    pub fn has_picture_text(&self) -> bool {
        self.nodes().iter().any(Node::is_picture_text)
    }

    /// Whether its picture should have been read and could not be, so that a missing label says nothing.
    pub fn has_failed_reading(&self) -> bool {
        self.backdrop.as_ref().is_some_and(|backdrop| match backdrop.recognition {
            Recognition::Failed(_) | Recognition::Secure => !self.has_labels(),
            Recognition::Done | Recognition::NoModels => false,
        })
    }

    /// Why text that may be in the picture is missing, if it is.
    pub fn why_unread(&self) -> Option<&str> {
        match &self.backdrop.as_ref()?.recognition {
            Recognition::Done => None,
            Recognition::NoModels => {
                Some("To have its text read, the phone's owner can run `tapgate ocr install`.")
            }
            Recognition::Secure => {
                Some("The app forbids pictures of it (a secure screen), or it is all black.")
            }
            Recognition::Failed(why) => Some(why),
        }
    }

    /// The package of the app that has the user's attention.
    pub fn app(&self) -> Option<&str> {
        let active = self.snapshot.windows.iter().find(|window| window.active).map(|window| &window.package);
        active.or(self.snapshot.app.as_ref().map(|app| &app.package)).map(String::as_str)
    }

    /// The package of an app that is not responding, or empty if that is unknown.
    pub fn frozen_app(&self) -> Option<&str> {
        self.extras.frozen.as_deref()
    }

    /// Its state, error and range, if it has any of them.
    pub fn detail(&self, node: usize) -> Option<&scene::Detail> {
        let details = &self.extras.details;
        details.binary_search_by_key(&node, |detail| detail.node as usize).ok().map(|place| &details[place])
    }

    pub fn abilities(&self, node: usize) -> Abilities {
        self.extras.layers[node].abilities
    }

    pub fn is_slider(&self, node: usize) -> bool {
        self.nodes()[node].class.ends_with("SeekBar") || self.abilities(node).contains(Abilities::ADJUSTABLE)
    }

    /// The labels and controls that are wholly covered, and so are no elements.
    pub fn covered(&self) -> &[usize] {
        &self.elements.covered
    }

    /// The same screen as it would be if the keyboard went away and nothing moved.
    #[must_use]
    pub fn without_keyboard(&self) -> Self {
        let mut snapshot = self.snapshot.clone();
        for keyboard in snapshot.windows.iter_mut().filter(|window| window.kind == WindowKind::Keyboard) {
            keyboard.bounds.bottom = keyboard.bounds.top;
        }
        Self::with_extras(snapshot, Some(self.extras.clone()))
    }

    pub(crate) fn is_control(&self, node: usize) -> bool {
        self.nodes()[node].is_control() || self.is_slider(node)
    }

    pub(crate) fn layout(&self) -> &Layout {
        &self.layout
    }

    /// Whether this is another page than `earlier`, and not the same one with changes.
    pub(crate) fn replaces(&self, earlier: &Screen) -> bool {
        let refs = |screen: &Screen| {
            let own = screen.elements().iter().filter(|element| screen.window_of(element.node).active);
            own.filter_map(|element| screen.nodes()[element.node].ref_).collect::<Vec<_>>()
        };
        let (mine, theirs) = (refs(self), refs(earlier));
        // Refs only grow, so one that is no newer than the earlier screen's newest was on that too.
        let newest = theirs.iter().max();
        self.app() != earlier.app()
            || 2 * mine.iter().filter(|number| Some(*number) <= newest).count() < theirs.len()
    }

    fn appearance(&self) -> impl Iterator<Item = impl PartialEq> {
        let shown = |node: &usize| self.element_of(*node).is_some() && !self.window_of(*node).is_bar();
        (0..self.nodes().len()).filter(shown).map(|place| {
            let node = &self.nodes()[place];
            let detail = self
                .detail(place)
                .map(|detail| (&detail.state, &detail.error, detail.range.map(|range| range.value)));
            // A moving background shifts a line's box by a pixel or two.
            let bounds = (!node.is_picture_text()).then_some(node.bounds);
            (&node.id, &node.text, &node.description, bounds, node.traits, detail)
        })
    }
}

impl From<scene::Reading> for Screen {
    fn from(scene::Reading { snapshot, extras }: scene::Reading) -> Self {
        Self::with_extras(snapshot, Some(extras))
    }
}
