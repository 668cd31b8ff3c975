//! Evidence that a tap only navigates. It rests on the control's shape and on where the tap led, never on words, so it
//! holds in any language. Without it, a tap is taken to change something.

use serde::{Deserialize, Serialize};
use tapgate_host_api::{Element, Node, Screen, Traits};
use tapgate_recognition::Signature;
use tapgate_recognition::page::{first_label, is_icon, list_around, peers};

use crate::control::{PREFERENCE_TITLE, answers_dialog, label_of};
use crate::counts::without_counts;

/// A row of modes looks like tabs, and a choice among them may replace a word on the page: one goes and one comes.
const LABELS_OF_ANOTHER_PAGE: usize = 3;

/// Tabs that do not say that they are tabs lie outside this middle part of the window's height.
const MIDDLE: (f64, f64) = (0.3, 0.85);

/// A menu's icon lies in this part of the window's height, and this near to a side.
const CORNER: (f64, f64) = (0.12, 0.15);

/// The most that a divider between two rows takes, in pixels. Buttons keep further apart.
const DIVIDER: i32 = 6;

/// Where a tap on a control has to lead to count as navigation.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Promise {
    /// To another page, on which this tab is chosen in place of the one that is now.
    Tab { label: String, chosen: String, is_declared: bool },
    /// To a page that has the row's label for its title.
    Page { label: String, is_setting: bool },
    /// To an open menu or drawer.
    Menu,
}

impl Promise {
    /// `None` for a button, a switch, a field, and whatever else does not have the shape of navigation.
    pub fn of(screen: &Screen, element: &Element) -> Option<Self> {
        let mut parts = screen.subtree(element.node).map(|node| &screen.nodes()[node]);
        let takes_a_value = |node: &Node| node.traits.intersects(Traits::CHECKABLE | Traits::EDITABLE);
        if takes_a_value(&screen.nodes()[element.node])
            || element.switch.is_some()
            || answers_dialog(screen, element)
        {
            return None;
        }
        let label = label_of(screen, element).map(String::from);
        if let Some((chosen, is_declared)) = chosen_beside(screen, element.node) {
            return Some(Self::Tab {
                label: label?,
                chosen: first_label(screen, chosen)?.into(),
                is_declared,
            });
        }
        if is_row(screen, element.node) {
            return Some(Self::Page {
                label: label?,
                is_setting: parts.any(|part| part.id == PREFERENCE_TITLE),
            });
        }
        is_corner_icon(screen, element.node).then_some(Self::Menu)
    }

    pub fn is_kept(&self, from: &Signature, to: &Signature) -> bool {
        let stays = from.app == to.app;
        match self {
            Self::Tab { label, chosen, is_declared } => {
                stays
                    && to.is_on_tab(label)
                    && !to.is_on_tab(chosen)
                    && to.differs_from(from, if *is_declared { 1 } else { LABELS_OF_ANOTHER_PAGE })
            }
            // A contact's row may call that contact, and the call's screen then shows the name.
            Self::Page { label, is_setting } => {
                let is_named = |screen: &Signature| {
                    screen
                        .title
                        .as_deref()
                        .is_some_and(|title| without_counts(title) == without_counts(label))
                };
                (*is_setting || (stays && !to.may_be_call)) && is_named(to) && !is_named(from)
            }
            Self::Menu => stays && to.is_menu() && !from.is_menu(),
        }
    }
}

/// If this is a tab that is not chosen: the one that is, and whether the app calls them tabs.
pub fn chosen_beside(screen: &Screen, tab: usize) -> Option<(usize, bool)> {
    let (nodes, peers) = (screen.nodes(), peers(screen, tab));
    let is_chosen = |item: &usize| screen.subtree(*item).any(|part| nodes[part].has(Traits::SELECTED));
    let chosen = peers.iter().copied().find(is_chosen).filter(|_| !is_chosen(&tab))?;
    let is_declared = screen.ancestry(tab).take(3).any(|node| {
        let class = nodes[node].class.rsplit('.').next().unwrap_or_default();
        let name = format!("{class} {}", nodes[node].short_id()).to_lowercase().replace("table", "");
        name.contains("tab") || name.contains("nav")
    });
    let (bounds, window) = (nodes[tab].bounds, screen.window_of(tab).bounds);
    let is_at_edge = !(window.at(0.0, MIDDLE.0).y..window.at(0.0, MIDDLE.1).y).contains(&bounds.center().y);
    let width: i64 = peers.iter().chain([&tab]).map(|item| i64::from(nodes[*item].bounds.width())).sum();
    let is_strip = is_at_edge && 2 * width > i64::from(window.width());
    (!is_row(screen, tab) && (is_declared || is_strip)).then_some((chosen, is_declared))
}

/// A row fills the width of a list, or of a window in which it touches a like row.
fn is_row(screen: &Screen, node: usize) -> bool {
    let nodes = screen.nodes();
    let list = list_around(screen, node).filter(|list| !nodes[*list].class.ends_with("WebView"));
    // An old list takes the taps for its rows.
    let is_row_of_list = |row: &usize| list.is_some() && nodes[*row].parent() == list;
    let Some(place) =
        screen.ancestry(node).find(|row| nodes[*row].has(Traits::CLICKABLE) || is_row_of_list(row))
    else {
        return false;
    };
    let row = &nodes[place];
    // Compose marks a button by a child of that class and of the same size.
    let is_button =
        |part: &Node| part.class.ends_with("Button") && 2 * part.bounds.area() > row.bounds.area();
    let around = list.map_or(screen.window_of(place).bounds, |list| nodes[list].bounds);
    let touches = |other: &Node| {
        let gap =
            other.bounds.top.max(row.bounds.top).saturating_sub(other.bounds.bottom.min(row.bounds.bottom));
        (&other.class, other.bounds.left, other.bounds.right)
            == (&row.class, row.bounds.left, row.bounds.right)
            && other.has(Traits::CLICKABLE)
            && (0..=DIVIDER).contains(&gap)
    };
    let mut siblings = row.parent().into_iter().flat_map(|parent| screen.children(parent));
    !screen.subtree(place).any(|part| is_button(&nodes[part]))
        && 5 * i64::from(row.bounds.width()) >= 4 * i64::from(around.width())
        && row.bounds.width() > row.bounds.height()
        && (list.is_some() || siblings.any(|other| touches(&nodes[other])))
}

fn is_corner_icon(screen: &Screen, node: usize) -> bool {
    let (center, window) = (screen.nodes()[node].bounds.center(), screen.window_of(node).bounds);
    is_icon(screen, node)
        && center.y < window.at(0.0, CORNER.0).y
        && !(window.at(CORNER.1, 0.0).x..window.at(1.0 - CORNER.1, 0.0).x).contains(&center.x)
}
