//! What a person would say of a page at a glance: its title, its chosen tabs, and whether it lies over another.
//!
//! Routines name screens by their titles, so what counts as a title has to stay as it is.

use tapgate_host_api::{Node, Screen, Traits};

/// Anything longer is a sentence, and may be someone's message.
const LONGEST_TITLE: usize = 48;

/// Text with this many digits may be a code, an amount or a phone number.
const DIGITS_OF_A_CODE: usize = 4;

/// A title lies in this upper part of its window, even when it is drawn large. A bar is the top tenth.
const TITLE_WITHIN: f64 = 0.3;
const BAR_WITHIN: f64 = 0.1;

/// The icon of a menu or of the way up lies in this part of the window's height, and this near to a side.
const CORNER: (f64, f64) = (0.12, 0.15);

/// Parts of ids that mark a title, and parts that mark what changes while the screen stays.
const TITLE_IDS: [&str; 3] = ["title", "toolbar", "heading"];
const CONTENT_IDS: [&str; 9] =
    ["search", "query", "url", "date", "clock", "message", "body", "snippet", "subtitle"];

/// The nodes of the window that has the user's attention, covered or not.
pub fn in_front(screen: &Screen) -> impl Iterator<Item = usize> {
    let active = screen.snapshot().windows.iter().position(|window| window.active).unwrap_or(0);
    (0..screen.nodes().len())
        .filter(move |node| screen.nodes()[*node].window as usize == active && screen.takes_room(*node))
}

/// The nearest list of rows that holds the node. What is in one is content.
pub fn list_around(screen: &Screen, node: usize) -> Option<usize> {
    screen.ancestry(node).skip(1).find(|outer| {
        let outer = &screen.nodes()[*outer];
        outer.is_list() && !outer.class.ends_with("ScrollView") && !outer.class.ends_with("Pager")
    })
}

/// "Inbox" for "Inbox (3)".
pub fn without_count(label: &str) -> &str {
    let counted = label.strip_suffix(')').and_then(|rest| rest.rsplit_once('('));
    counted.filter(|(_, count)| count.parse::<u32>().is_ok()).map_or(label, |(name, _)| name.trim_end())
}

/// What Java makes of a missing text.
pub fn is_null(label: &str) -> bool {
    label == "null"
}

/// Whether the window in front is a dialog or a menu.
pub fn is_floating(screen: &Screen) -> bool {
    in_front(screen).any(|node| {
        let (window, node) = (screen.window_of(node).bounds, &screen.nodes()[node]);
        (window.left > 0 && window.top > 0)
            || node.id.starts_with("android:id/button")
            || node.short_id() == "alertTitle"
    })
}

/// Whether it is small and shows no text.
pub fn is_icon(screen: &Screen, node: usize) -> bool {
    screen.nodes()[node].bounds.width() < screen.window_of(node).bounds.width() / 3
        && screen.subtree(node).all(|part| screen.nodes()[part].text.is_empty())
}

pub fn is_corner_icon(screen: &Screen, node: usize) -> bool {
    let (center, window) = (screen.nodes()[node].bounds.center(), screen.window_of(node).bounds);
    is_icon(screen, node)
        && center.y < window.at(0.0, CORNER.0).y
        && !(window.at(CORNER.1, 0.0).x..window.at(1.0 - CORNER.1, 0.0).x).contains(&center.x)
}

/// Whether a menu is open: a small window with nothing but rows, or a drawer.
pub(crate) fn is_menu(screen: &Screen, front: &[usize]) -> bool {
    let nodes = screen.nodes();
    let is_open_drawer = |node: &usize| {
        let drawers = || screen.children(*node).skip(1).filter(|drawer| screen.takes_room(*drawer));
        nodes[*node].class.ends_with("DrawerLayout")
            && drawers().any(|drawer| 2 * nodes[drawer].bounds.width() > nodes[*node].bounds.width())
    };
    let mut labelled = front.iter().filter(|node| nodes[**node].labels().next().is_some()).peekable();
    front.iter().any(is_open_drawer)
        || (is_floating(screen)
            && labelled.peek().is_some()
            && labelled.all(|node| list_around(screen, *node).is_some()))
}

/// A label near the top: one whose id says so, else a plain one, else a tappable one in the top bar.
pub(crate) fn title(screen: &Screen, frame: &[usize]) -> Option<usize> {
    // A lone field in the lower half, with the keyboard up or down, is where one writes in a chat.
    let fields: Vec<&usize> =
        frame.iter().filter(|place| screen.nodes()[**place].has(Traits::EDITABLE)).collect();
    let may_be_chat = matches!(fields[..], [field]
        if screen.nodes()[*field].bounds.bottom > screen.window_of(*field).bounds.at(0.0, 0.5).y);
    let ranked = frame.iter().filter_map(|place| {
        let node = &screen.nodes()[*place];
        let label = without_count(node.labels().next()?);
        let above = |part: f64| node.bounds.top < screen.window_of(*place).bounds.at(0.0, part).y;
        let count = |wanted: fn(char) -> bool| label.chars().filter(|character| wanted(*character)).count();
        let id = node.short_id().to_lowercase();
        let may_be_message =
            (may_be_chat && !above(BAR_WITHIN)) || count(char::is_numeric) >= DIGITS_OF_A_CODE;
        if label.chars().count() > LONGEST_TITLE
            || is_null(label)
            || (may_be_message && !names_title(node))
            || count(char::is_alphabetic) <= count(char::is_numeric)
            || !above(TITLE_WITHIN)
            || node.traits.intersects(Traits::EDITABLE | Traits::CHECKABLE)
            || ["Button", "ImageView", "WebView"].iter().any(|class| node.class.ends_with(class))
            || id.split('_').any(|part| CONTENT_IDS.iter().any(|word| part.starts_with(word)))
        {
            return None;
        }
        let is_tappable = screen.nodes()[screen.element_of(*place)?.node].has(Traits::CLICKABLE);
        let rank = match (is_tappable, node.text.is_empty()) {
            (false, _) if names_title(node) => 0,
            (false, false) => 1,
            (false, true) => 2,
            (true, false) if above(BAR_WITHIN) && count(char::is_numeric) == 0 => 3,
            (true, _) => return None,
        };
        Some((rank, node.bounds.top, *place))
    });
    ranked.min().map(|(_, _, place)| place)
}

/// Whether this title names the page, and is not only the first of its texts.
pub(crate) fn is_fixed(screen: &Screen, title: usize) -> bool {
    names_title(&screen.nodes()[title]) || is_heading(screen, title)
}

/// The selected controls that may be tabs, with their labels. A selected row of an upright list is only a cursor, and
/// a selected plain label is a marquee.
pub(crate) fn selected<'a>(screen: &'a Screen, front: &[usize]) -> Vec<(usize, &'a str)> {
    let nodes = screen.nodes();
    let may_be_tab = |node: &&usize| {
        let is_strip = |list: usize| nodes[list].bounds.width() > 3 * nodes[list].bounds.height();
        nodes[**node].has(Traits::SELECTED)
            && (nodes[**node].has(Traits::CLICKABLE) || screen.subtree(**node).len() > 1)
            && list_around(screen, **node).is_none_or(is_strip)
    };
    let labelled = |tab: &usize| Some((*tab, without_badge(first_label(screen, *tab)?)));
    front.iter().filter(may_be_tab).filter_map(labelled).collect()
}

pub fn first_label(screen: &Screen, node: usize) -> Option<&str> {
    screen.subtree(node).find_map(|node| screen.nodes()[node].labels().next())
}

/// The others of the strip or rail in which this control stands, as a tab does.
pub fn peers(screen: &Screen, control: usize) -> Vec<usize> {
    let nodes = screen.nodes();
    let has_siblings =
        |node: &usize| nodes[*node].parent().is_some_and(|parent| screen.children(parent).count() > 1);
    let Some(item) = screen.ancestry(control).find(has_siblings) else { return Vec::new() };
    let mine = nodes[item].bounds;
    let is_peer = |other: &usize| {
        let theirs = nodes[*other].bounds;
        let is_level = theirs.top < mine.center().y && mine.center().y < theirs.bottom;
        let is_in_line =
            (theirs.left, theirs.right, theirs.height()) == (mine.left, mine.right, mine.height());
        *other != item
            && (nodes[*other].class == nodes[item].class || theirs.width() == mine.width())
            && screen.takes_room(*other)
            && !theirs.contains(mine.center())
            && (is_level || is_in_line)
    };
    nodes[item].parent().into_iter().flat_map(|parent| screen.children(parent)).filter(is_peer).collect()
}

/// "Chats" for "Chats, 3 new".
pub(crate) fn without_badge(label: &str) -> &str {
    label.split([',', '，']).next().unwrap_or(label)
}

fn names_title(node: &Node) -> bool {
    let id = node.short_id().to_lowercase();
    TITLE_IDS.iter().any(|word| id.contains(word))
}

/// Not a label that scrolls away, nor the description of a whole pane, which every page in it shares.
fn is_heading(screen: &Screen, node: usize) -> bool {
    2 * screen.nodes()[node].bounds.area() < screen.window_of(node).bounds.area()
        && !screen.ancestry(node).any(|outer| screen.nodes()[outer].class.ends_with("ScrollView"))
}
