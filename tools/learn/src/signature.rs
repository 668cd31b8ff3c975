//! Telling which screen this is, from its structure and not its content.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use tapgate_host_api::text::folded;
use tapgate_host_api::{Node, Screen, Traits};

/// Anything longer is a sentence, and may be someone's message.
const LONGEST_TITLE: usize = 48;

/// Text with this many digits may be a code, an amount or a phone number.
const DIGITS_OF_A_CODE: usize = 4;

/// A title lies in this upper part of its window, even when it is drawn large. A bar is the top tenth.
const TITLE_WITHIN: f64 = 0.3;
const BAR_WITHIN: f64 = 0.1;

/// Two captures of a screen have more in common than not, with room for a few views that come and go.
const LEAST_SHARED: f64 = 0.6;

/// Any window has a handful of the framework's ids. Compose, Flutter and the web add none to those, so
/// their layout says little, and their labels have to agree as well.
const IDS_OF_A_TELLING_LAYOUT: usize = 8;

/// Fewer labels than this may be only a toolbar that many pages share.
const LABELS_OF_A_TELLING_FRAME: usize = 5;

/// Keeping the smallest hashes samples two large sets alike, and bounds what is stored.
const MOST_HASHES: usize = 48;

/// Parts of ids that mark a title, and parts that mark what changes while the screen stays.
const TITLE_IDS: [&str; 3] = ["title", "toolbar", "heading"];
const CONTENT_IDS: [&str; 9] =
    ["search", "query", "url", "date", "clock", "message", "body", "snippet", "subtitle"];

/// All that is kept of a screen. Its hashes are too short to give a label back.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Signature {
    pub app: String,
    /// A hash of what has to be equal: a fixed title, a web page's title and the chosen tabs.
    pub kind: u32,
    pub title: Option<String>,
    layout: Vec<u16>,
    /// Empty where the title and the layout say enough.
    labels: Vec<u16>,
}

impl Signature {
    /// `None` for a screen that is dark, locked or blank.
    pub fn of(screen: &Screen) -> Option<Self> {
        if !screen.display().awake || screen.display().locked {
            return None;
        }
        let nodes = screen.nodes();
        let front: Vec<usize> = in_front(screen).collect();
        let app = screen.window_of(*front.first()?).package.clone();
        let (rows, frame): (Vec<usize>, Vec<usize>) =
            front.iter().partition(|node| list_around(screen, **node).is_some());
        let title = title(screen, &frame);
        let fixed_title = title.filter(|node| names_title(&nodes[*node]) || is_heading(screen, *node));

        let ids: BTreeSet<&str> = frame.iter().map(|node| nodes[*node].short_id()).collect();
        let mut labelled: Vec<&Node> = Vec::new();
        if fixed_title.is_none() || ids.len() < IDS_OF_A_TELLING_LAYOUT {
            labelled
                .extend(frame.iter().map(|node| &nodes[*node]).filter(|node| steady_label(node).is_some()));
        }
        if fixed_title.is_none() {
            let all_rows = labelled.len() < LABELS_OF_A_TELLING_FRAME;
            let rows = rows.iter().map(|node| &nodes[*node]);
            labelled.extend(rows.filter(|node| all_rows || node.id == "android:id/title"));
        }
        let title_of = |node: usize| nodes[node].labels().next().map(without_count);
        let web_pages = front.iter().copied().filter(|node| nodes[*node].class.ends_with("WebView"));
        let titles = fixed_title.into_iter().chain(web_pages).filter_map(title_of);
        let kind = titles.chain(chosen_tabs(screen, &front));
        Some(Self {
            app,
            kind: hash(&folded(&kind.collect::<Vec<_>>().join(" | "))) as u32,
            title: title.and_then(title_of).map(Into::into),
            layout: sample(frame.iter().filter_map(|node| layout_mark(&nodes[*node]))),
            labels: sample(labelled.into_iter().filter_map(steady_label)),
        })
    }

    /// How alike two captures of one screen are. `None` if they are of two screens.
    pub fn likeness(&self, other: &Self) -> Option<f64> {
        if (&self.app, self.kind) != (&other.app, other.kind) {
            return None;
        }
        let (layout, labels) = (shared(&self.layout, &other.layout), shared(&self.labels, &other.labels));
        (layout.min(labels) >= LEAST_SHARED).then_some(layout + labels)
    }

    /// Whether scrolling can have made `later` of this screen: its title may go, but no other may come.
    pub fn may_scroll_to(&self, later: &Self) -> bool {
        self.app == later.app
            && shared(&self.layout, &later.layout) >= LEAST_SHARED
            && (self.kind == later.kind || self.title.is_none() || later.title.is_none())
    }

    pub fn closest<'a, T>(&self, known: impl IntoIterator<Item = (T, &'a Signature)>) -> Option<T> {
        let alike = known.into_iter().filter_map(|(item, other)| Some((self.likeness(other)?, item)));
        alike.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, item)| item)
    }

    /// The id of the screen of which this is the first capture.
    pub fn id(&self) -> String {
        format!("{:012x}", hash(&format!("{:?}", (&self.app, self.kind, &self.layout, &self.labels))) >> 16)
    }

    pub fn is_titled(&self, wanted: &str) -> bool {
        self.title.as_ref().is_some_and(|title| folded(title) == folded(wanted))
    }
}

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

/// FNV-1a. What is stored depends on it, so it cannot be the standard library's, which may change.
pub fn hash(text: &str) -> u64 {
    text.bytes()
        .fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}

/// A label near the top: one whose id says so, else a plain one, else a tappable one in the top bar.
fn title(screen: &Screen, frame: &[usize]) -> Option<usize> {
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

fn names_title(node: &Node) -> bool {
    let id = node.short_id().to_lowercase();
    TITLE_IDS.iter().any(|word| id.contains(word))
}

/// Not a label that scrolls away, nor the description of a whole pane, which every page in it shares.
fn is_heading(screen: &Screen, node: usize) -> bool {
    2 * screen.nodes()[node].bounds.area() < screen.window_of(node).bounds.area()
        && !screen.ancestry(node).any(|outer| screen.nodes()[outer].class.ends_with("ScrollView"))
}

/// "Inbox" for "Inbox (3)".
fn without_count(label: &str) -> &str {
    let counted = label.strip_suffix(')').and_then(|rest| rest.rsplit_once('('));
    counted.filter(|(_, count)| count.parse::<u32>().is_ok()).map_or(label, |(name, _)| name.trim_end())
}

/// A selected row of an upright list is only a cursor, and a selected plain label is a marquee.
fn chosen_tabs<'a>(screen: &'a Screen, front: &[usize]) -> BTreeSet<&'a str> {
    let nodes = screen.nodes();
    let is_tab = |node: &&usize| {
        let is_strip = |list: usize| nodes[list].bounds.width() > 3 * nodes[list].bounds.height();
        nodes[**node].has(Traits::SELECTED)
            && (nodes[**node].has(Traits::CLICKABLE) || screen.subtree(**node).len() > 1)
            && list_around(screen, **node).is_none_or(is_strip)
    };
    let label = |tab: &usize| screen.subtree(*tab).find_map(|node| nodes[node].labels().next());
    // What follows a comma is a badge: "Chats, 3 new".
    front
        .iter()
        .filter(is_tab)
        .filter_map(label)
        .filter_map(|label| label.split([',', '，']).next())
        .collect()
}

/// Wrappers without an id differ between versions of Android and between drivers, so they do not count.
fn layout_mark(node: &Node) -> Option<String> {
    match node.short_id() {
        "" if node.takes_touches() => Some(node.class.clone()),
        "" | "statusBarBackground" | "navigationBarBackground" => None,
        id => Some(id.replace(char::is_numeric, "")),
    }
}

/// A field's text and anything with a number in it are content.
fn steady_label(node: &Node) -> Option<String> {
    let label = without_count(node.labels().next().filter(|_| !node.has(Traits::EDITABLE))?);
    (!label.contains(char::is_numeric)).then(|| folded(label))
}

fn sample(texts: impl Iterator<Item = String>) -> Vec<u16> {
    let hashes: BTreeSet<u16> = texts.map(|text| (hash(&text) >> 24) as u16).collect();
    hashes.into_iter().take(MOST_HASHES).collect()
}

/// The part of all their members that two sets share.
fn shared(a: &[u16], b: &[u16]) -> f64 {
    let both = a.iter().filter(|member| b.binary_search(member).is_ok()).count();
    if a.is_empty() && b.is_empty() { 1.0 } else { both as f64 / (a.len() + b.len() - both) as f64 }
}
