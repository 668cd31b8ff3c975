//! What scrolls, which way, and whether it has more to show.

use crate::host::scene::Abilities;
use crate::{Node, Rect, Screen, Traits};

/// This many like items, one after the other down to the edge, are a list whether or not they say so.
const FEWEST_UNMARKED_ITEMS: usize = 4;

/// Something that a stroke may scroll.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct List {
    pub node: usize,
    /// The part that a stroke can start on.
    pub area: Rect,
    pub is_vertical: bool,
}

impl Screen {
    /// The largest list of the active window that scrolls this way.
    pub fn main_list(&self, is_vertical: bool) -> Option<List> {
        let in_front = || (0..self.nodes().len()).filter(|node| self.window_of(*node).active);
        let marked =
            in_front().flat_map(|node| self.lists_at(node)).filter(|list| list.is_vertical == is_vertical);
        let unmarked = || {
            let rows = in_front().filter(|node| is_vertical && self.is_unmarked_list(*node));
            rows.filter_map(|node| Some(List { node, area: self.reachable_area(node).ok()?, is_vertical }))
        };
        // A picture does not say whether it scrolls.
        let drawn = || {
            let line = in_front().find(|node| is_vertical && self.nodes()[*node].is_picture_text())?;
            let node = self.nodes()[line].parent()?;
            Some(List { node, area: self.reachable_area(node).ok()?, is_vertical })
        };
        let size = |list: &List| list.area.area();
        marked.max_by_key(size).or_else(|| unmarked().max_by_key(size)).or_else(drawn)
    }

    /// The lists that the node is or lies in, the nearest first.
    pub fn lists_around(&self, node: usize) -> impl Iterator<Item = List> {
        self.ancestry(node).flat_map(|outer| self.lists_at(outer))
    }

    /// Whether there is more further down or to the right (`forward`), or the other way. `None` if it does not say.
    pub fn can_scroll(&self, list: usize, forward: bool) -> Option<bool> {
        let abilities = self.abilities(list);
        let way = if forward { Abilities::SCROLLS_FORWARD } else { Abilities::SCROLLS_BACKWARD };
        abilities
            .intersects(Abilities::SCROLLS_FORWARD | Abilities::SCROLLS_BACKWARD)
            .then(|| abilities.contains(way))
    }

    /// Whether it shows one whole page at a time, and so needs a fling to turn.
    pub fn is_pager(&self, list: usize) -> bool {
        let (node, mut children) = (&self.nodes()[list], self.children(list));
        let is_one_page = children.next().is_some_and(|page| self.nodes()[page].bounds == node.bounds)
            && children.next().is_none()
            && (node.class.ends_with("RecyclerView") || node.class == "android.view.View");
        is_one_page || node.class.ends_with("Pager")
    }

    /// A sentence for a caller who did not find something, if scrolling may bring it.
    pub(crate) fn more_to_scroll(&self) -> Option<&'static str> {
        let list = self.main_list(true).or_else(|| self.main_list(false))?;
        if self.has_picture_text() && !self.nodes()[list.node].is_list() {
            return Some(" If the picture scrolls, try `scroll_to`.");
        }
        Some(match (self.can_scroll(list.node, true), self.can_scroll(list.node, false), list.is_vertical) {
            (Some(true), Some(false), true) => " The list can still scroll down: try `scroll_to`.",
            (Some(false), Some(true), true) => " The list can still scroll up: try `scroll_to`.",
            (.., true) => " The list can still scroll: try `scroll_to`.",
            (.., false) => " The list can still scroll sideways: try `scroll_to`.",
        })
    }

    /// Twice for a pager that does not say which way it turns.
    fn lists_at(&self, place: usize) -> impl Iterator<Item = List> {
        let (node, abilities) = (&self.nodes()[place], self.abilities(place));
        let ways: &[bool] = match () {
            // Scrolling a picker changes its value.
            () if !node.has(Traits::SCROLLABLE) || !node.is_list() || self.value_holder(place).is_some() => {
                &[]
            }
            () if abilities.contains(Abilities::SCROLLS_VERTICALLY) => &[true],
            () if abilities.contains(Abilities::SCROLLS_SIDEWAYS)
                || node.scrolls_along(false)
                || self.is_strip(place) =>
            {
                &[false]
            }
            () if self.is_pager(place) => &[true, false],
            () => &[true],
        };
        ways.iter().filter_map(move |is_vertical| {
            Some(List { node: place, area: self.reachable_area(place).ok()?, is_vertical: *is_vertical })
        })
    }

    /// Several items side by side, each about as tall as the list.
    fn is_strip(&self, list: usize) -> bool {
        let bounds = self.nodes()[list].bounds;
        let items: Vec<Rect> = self.children(list).map(|item| self.nodes()[item].bounds).collect();
        items.len() > 1
            && items.windows(2).all(|pair| pair[0].right <= pair[1].left)
            && items.iter().all(|item| 2 * item.height() > bounds.height())
    }

    /// Compose and React Native do not always mark a list as one.
    fn is_unmarked_list(&self, list: usize) -> bool {
        let (bounds, window) = (self.nodes()[list].bounds, self.window_of(list).bounds);
        if 3 * bounds.area() < window.area() || self.nodes()[list].parent.is_none() {
            return false;
        }
        let items: Vec<&Node> = self.children(list).map(|item| &self.nodes()[item]).collect();
        let follows = |pair: &[&Node]| {
            pair[0].bounds.bottom <= pair[1].bounds.top || pair[0].bounds.right <= pair[1].bounds.left
        };
        items.len() >= FEWEST_UNMARKED_ITEMS
            && items.windows(2).all(follows)
            && 2 * items.windows(2).filter(|pair| pair[0].class == pair[1].class).count() > items.len()
            && items[0].bounds.bottom < bounds.at(0.0, 0.5).y
            && items.last().is_some_and(|last| last.bounds.bottom > bounds.at(0.0, 0.9).y)
    }
}
