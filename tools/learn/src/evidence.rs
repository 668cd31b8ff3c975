//! Evidence that a tap only navigates. It rests on the control's shape and on where the tap led, never on words, so it
//! holds in any language. Without it, a tap is taken to change something.

use serde::{Deserialize, Serialize};
use tapgate_host_api::{Element, Node, Screen, Traits};
use tapgate_recognition::page::{first_label, is_corner_icon, is_floating, list_around, peers};
use tapgate_recognition::{Shape, Signature};

use crate::control::{PREFERENCE_TITLE, answers_dialog, label_of};
use crate::counts::without_counts;

/// A row of modes looks like tabs, and a choice among them may replace a word on the page: one goes and one comes.
const LABELS_OF_ANOTHER_PAGE: usize = 3;

/// Tabs that do not say that they are tabs lie outside this middle part of the window's height.
const MIDDLE: (f64, f64) = (0.3, 0.85);

/// Ids run their words together, as in "bottomnav", so these have to be taken out.
const LOOKALIKES: [&str; 4] = ["table", "tabilit", "database", "unavail"];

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
                // Android's own menus give their items this id too.
                is_setting: !is_floating(screen) && parts.any(|part| part.id == PREFERENCE_TITLE),
            });
        }
        is_corner_icon(screen, element.node).then_some(Self::Menu)
    }

    pub fn is_kept(&self, from: &Signature, to: &Signature) -> bool {
        let stays = from.app == to.app;
        match self {
            Self::Tab { label, chosen, is_declared } => {
                let is_other_page = if *is_declared {
                    to.differs_from(from, 1)
                } else {
                    to.differs_from(from, LABELS_OF_ANOTHER_PAGE)
                        && (is_named(to, label) || [from.shape, to.shape].contains(&Shape::Browsable))
                };
                stays && to.is_on_tab(label) && !to.is_on_tab(chosen) && is_other_page
            }
            // A contact's row may call that contact, and the call's screen then shows the name.
            Self::Page { label, is_setting } => {
                let is_page = match to.shape {
                    Shape::Browsable | Shape::Plain => true,
                    Shape::DeadEnd => *is_setting,
                    Shape::Outcome => false,
                };
                is_page && (stays || *is_setting) && is_named(to, label) && !is_named(from, label)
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
    let is_declared = screen.ancestry(tab).take(3).any(|node| names_tabs(&nodes[node]));
    let (bounds, window) = (nodes[tab].bounds, screen.window_of(tab).bounds);
    let is_at_edge = !(window.at(0.0, MIDDLE.0).y..window.at(0.0, MIDDLE.1).y).contains(&bounds.center().y);
    let width: i64 = peers.iter().chain([&tab]).map(|item| i64::from(nodes[*item].bounds.width())).sum();
    let is_strip = is_at_edge && 2 * width > i64::from(window.width());
    (!is_row(screen, tab) && (is_declared || is_strip)).then_some((chosen, is_declared))
}

fn is_named(screen: &Signature, label: &str) -> bool {
    screen.title.as_deref().is_some_and(|title| without_counts(title) == without_counts(label))
}

/// Whether its class or id speaks of tabs or navigation, and not of a "table" or of what is "unavailable".
fn names_tabs(node: &Node) -> bool {
    let class = node.class.rsplit('.').next().unwrap_or_default();
    let name = format!("{class} {}", node.short_id()).to_lowercase();
    let name = LOOKALIKES.iter().fold(name, |name, word| name.replace(word, " "));
    name.contains("tab") || name.contains("nav")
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
