//! A snapshot seen as a person would: its labels and controls, not its layout nodes.

use std::ops::Range;

use crate::host::screen::{Snapshot, Window, WindowKind};
use crate::{Display, Node, Traits};

/// A tappable thing with more labels than this is a page or a panel, not a row or a card.
const MOST_LABELS_IN_A_ROW: usize = 8;

/// One reading of the screen. Nodes are named by their place in [`Self::nodes`].
pub struct Screen {
    snapshot: Snapshot,
    elements: Vec<Element>,
    /// For each node, the element that shows it.
    shown_by: Vec<Option<usize>>,
    /// For each node, the place after its last descendant.
    ends: Vec<usize>,
}

/// A control with the labels inside it, or a label by itself: one line of an outline.
#[derive(Debug)]
pub struct Element {
    pub node: usize,
    /// The nodes whose labels it shows.
    pub labelled: Vec<usize>,
    /// The node that is on or off: its own, or a row's one switch that takes no taps itself.
    pub switch: Option<usize>,
    /// How many controls it lies inside.
    pub depth: usize,
}

impl Screen {
    pub fn new(snapshot: Snapshot) -> Self {
        let count = snapshot.nodes.len();
        let mut ends: Vec<usize> = (1..=count).collect();
        for (place, node) in snapshot.nodes.iter().enumerate().rev() {
            if let Some(parent) = node.parent() {
                ends[parent] = ends[parent].max(ends[place]);
            }
        }
        let mut screen = Self { snapshot, elements: Vec::new(), shown_by: vec![None; count], ends };
        screen.gather_elements();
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

    /// In reading order, window by window. A keyboard's keys are left out.
    pub fn elements(&self) -> &[Element] {
        &self.elements
    }

    /// The element that shows this node.
    pub fn element_of(&self, node: usize) -> Option<&Element> {
        self.shown_by[node].map(|element| &self.elements[element])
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

    /// Whether the node can be seen, and is not a key of the keyboard.
    pub fn shows(&self, node: usize) -> bool {
        self.nodes()[node].bounds.area() > 0 && self.window_of(node).kind != WindowKind::Keyboard
    }

    /// Whether the node, and the control that it labels, take input.
    pub fn is_enabled(&self, node: usize) -> bool {
        let control = self.element_of(node).map_or(node, |element| element.node);
        self.nodes()[control].has(Traits::ENABLED)
    }

    pub fn focused_field(&self) -> Option<usize> {
        let focused = self.elements.iter().map(|element| element.node);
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
            && mine.toasts.iter().all(|toast| theirs.toasts.contains(toast))
            && self.keyboard().is_some() == other.keyboard().is_some()
            && self.appearance().eq(other.appearance())
    }

    /// Whether there is anything to read or tap besides the system's bars.
    pub fn has_content(&self) -> bool {
        self.elements.iter().any(|element| !self.window_of(element.node).is_bar())
    }

    /// Whether the tree says anything of the app. A game's or a canvas's does not.
    pub fn has_labels(&self) -> bool {
        self.elements.iter().any(|element| {
            let named = !element.labelled.is_empty() || self.nodes()[element.node].has(Traits::EDITABLE);
            named && !self.window_of(element.node).is_bar()
        })
    }

    fn appearance(&self) -> impl Iterator<Item = impl PartialEq> {
        let shown = |node: &usize| self.shown_by[*node].is_some() && !self.window_of(*node).is_bar();
        (0..self.nodes().len()).filter(shown).map(|place| {
            let node = &self.nodes()[place];
            (&node.id, &node.text, &node.description, node.bounds, node.traits)
        })
    }

    fn gather_elements(&mut self) {
        // For each node, the nearest control around it, and whether that control takes in its labels.
        let mut around: Vec<Option<(usize, bool)>> = vec![None; self.nodes().len()];
        for place in 0..self.nodes().len() {
            let node = &self.snapshot.nodes[place];
            let outer = node.parent().and_then(|parent| around[parent]);
            around[place] = outer;
            if !self.shows(place) {
                continue;
            }
            let row = outer.and_then(|(element, is_row)| is_row.then_some(element));
            let depth = outer.map_or(0, |(element, _)| self.elements[element].depth + 1);
            let switch = node.has(Traits::CHECKABLE).then_some(place);
            let labelled = node.labels().next().is_some();
            let joins = |row: &usize| {
                !node.takes_touches() && (switch.is_none() || self.elements[*row].switch.is_none())
            };
            let element = match row.filter(joins) {
                Some(row) if labelled || switch.is_some() => row,
                None if labelled || node.is_control() => {
                    self.elements.push(Element { node: place, labelled: Vec::new(), switch: None, depth });
                    if node.is_control() {
                        around[place] = Some((self.elements.len() - 1, self.is_row(place)));
                    }
                    self.elements.len() - 1
                }
                _ => continue,
            };
            self.shown_by[place] = Some(element);
            let element = &mut self.elements[element];
            element.switch = element.switch.or(switch);
            element.labelled.extend(labelled.then_some(place));
        }
    }

    fn is_row(&self, control: usize) -> bool {
        let mut labels = 0;
        self.subtree(control).filter(|node| self.shows(*node)).all(|node| {
            let node = &self.nodes()[node];
            labels += usize::from(node.labels().next().is_some());
            labels <= MOST_LABELS_IN_A_ROW && !node.is_list()
        })
    }
}

impl Node {
    pub fn has(&self, traits: Traits) -> bool {
        self.traits.contains(traits)
    }

    pub fn parent(&self) -> Option<usize> {
        self.parent.map(|parent| parent as usize)
    }

    /// Its text, description and hint, where they are not blank.
    pub fn labels(&self) -> impl Iterator<Item = &str> {
        [&self.text, &self.description, &self.hint]
            .into_iter()
            .map(|label| label.trim())
            .filter(|label| !label.is_empty())
    }

    /// `title` for `com.android.settings:id/title`.
    pub fn short_id(&self) -> &str {
        self.id.split_once(":id/").map_or(&self.id, |(_, short)| short)
    }

    pub fn is_control(&self) -> bool {
        self.takes_touches() || self.has(Traits::CHECKABLE) || self.has(Traits::FOCUSED)
    }

    /// Whether a touch stops here rather than at something around it.
    pub fn takes_touches(&self) -> bool {
        self.traits
            .intersects(Traits::CLICKABLE | Traits::LONG_CLICKABLE | Traits::EDITABLE | Traits::SCROLLABLE)
            || self.class.ends_with("SeekBar")
    }

    /// Android does not say which way a view scrolls, so its class and shape have to.
    pub fn scrolls_along(&self, vertical: bool) -> bool {
        let sideways =
            ["HorizontalScrollView", "ViewPager", "Gallery"].iter().any(|class| self.class.ends_with(class))
                || self.bounds.width() > self.bounds.height().saturating_mul(3);
        self.has(Traits::SCROLLABLE) && self.is_list() && sideways != vertical
    }

    /// Old lists take the taps for their rows, and say that they scroll only when they overflow.
    pub fn is_list(&self) -> bool {
        (self.has(Traits::SCROLLABLE) && !self.has(Traits::EDITABLE) && !self.class.ends_with("Spinner"))
            || ["ListView", "GridView", "RecyclerView", "WebView"]
                .iter()
                .any(|class| self.class.ends_with(class))
    }
}

impl Window {
    /// The status bar, the navigation bar and the like.
    pub(crate) fn is_bar(&self) -> bool {
        self.kind == WindowKind::System && !self.active
    }
}
