//! Sorting what is in sight into the parts by which screens are compared. The fit decides how much each counts.

use std::collections::BTreeMap;

use tapgate_host_api::{Node, Screen, Traits};

use crate::marks::{Marks, mark, mark_with, plain_id, sample, words};

/// Stored signatures hold the parts in this order, so a new one goes at the end.
pub const PARTS: [&str; 16] = [
    "ids of the frame",
    "ids of large panes",
    "ids in rows",
    "views of the frame",
    "views in rows",
    "places of controls and labels",
    "fields",
    "labels by their ids",
    "labels of the top bar",
    "labels of buttons in rows",
    "labels of fixed controls",
    "plain labels of the frame",
    "short labels of the frame",
    "all labels",
    "the title",
    "the chosen tabs",
];

pub(crate) const FRAME_LABELS: usize = 12;
pub(crate) const ALL_LABELS: usize = 13;

/// Places are compared on a grid of this many cells each way, so that they hold on another size of phone.
const GRID: i32 = 6;

const TOP_BAR: f64 = 0.12;

/// A longer label, like one with a digit, is more often content than not.
const LONGEST_SHORT_LABEL: usize = 24;

/// This many like controls, one below the other, are rows whether or not their parent says that it is a list.
const FEWEST_ROWS: usize = 4;

/// What a node lies in. All that is in no row is the frame.
#[derive(Clone, Copy, Default)]
struct Setting {
    in_row: bool,
    in_web_page: bool,
    scrolls: bool,
    /// The nearest id around it.
    id: Option<u16>,
}

/// In the order of [`PARTS`].
pub(crate) fn parts(screen: &Screen, front: &[usize], title: Option<&str>, tabs: &[u16]) -> Vec<Marks> {
    let (nodes, settings) = (screen.nodes(), settings(screen));
    let shown = || front.iter().copied().filter(|node| screen.shows(*node));
    let mut repeats: BTreeMap<u16, usize> = BTreeMap::new();
    for label in shown().filter(|node| settings[*node].in_row).filter_map(|node| words(label(&nodes[node])?))
    {
        *repeats.entry(label).or_default() += 1;
    }
    let mut parts: [Marks; PARTS.len()] = Default::default();
    for place in shown() {
        let (node, setting, window) = (&nodes[place], settings[place], screen.window_of(place).bounds);
        let (id, words) = (plain_id(node).as_deref().map(mark), label(node).and_then(words));
        let (in_row, in_frame) = (setting.in_row, !setting.in_row);
        let is_short = label(node).is_some_and(|label| {
            label.chars().count() <= LONGEST_SHORT_LABEL && !label.contains(char::is_numeric)
        });
        let is_control = screen.element_of(place).is_some_and(|element| {
            nodes[element.node]
                .traits
                .intersects(Traits::CLICKABLE | Traits::LONG_CLICKABLE | Traits::CHECKABLE)
        });
        let is_button = node.class.ends_with("Button")
            || (is_control && node.text.is_empty())
            || words.is_some_and(|words| repeats.get(&words) > Some(&1));
        let number = |mark: Option<u16>| mark.map_or(-1, i32::from);
        let view = |(first, second): (i32, i32)| mark_with(&node.class, &[number(id), first, second]);
        let nested = (id.is_some() || words.is_some() || node.takes_touches())
            .then(|| view((node.has(Traits::CLICKABLE).into(), number(setting.id))));
        let cell =
            |at: i32, start: i32, size: i32| at.saturating_sub(start).saturating_mul(GRID) / size.max(1);
        let center = node.bounds.center();
        let cell = (cell(center.x, window.left, window.width()), cell(center.y, window.top, window.height()));
        let is_placed = words.is_some() || node.traits.intersects(Traits::CLICKABLE | Traits::EDITABLE);
        let marks = [
            id.filter(|_| in_frame && !setting.in_web_page),
            id.filter(|_| in_frame && 4 * node.bounds.area() > window.area()),
            id.filter(|_| in_row),
            nested.filter(|_| in_frame),
            nested.filter(|_| in_row),
            (in_frame && is_placed).then(|| view(cell)),
            node.has(Traits::EDITABLE).then(|| view((node.has(Traits::PASSWORD).into(), 0))),
            words.filter(|_| in_frame).map(|words| id.unwrap_or(words)),
            words.filter(|_| in_frame && node.bounds.bottom < window.at(0.0, TOP_BAR).y),
            words.filter(|_| in_row && is_short && is_button),
            words.filter(|_| in_frame && is_short && is_control && !setting.scrolls),
            words.filter(|_| in_frame && is_short && !is_control),
            words.filter(|_| in_frame && is_short),
            words,
        ];
        parts.iter_mut().zip(marks).for_each(|(part, mark)| part.extend(mark));
    }
    let [.., titles, chosen] = &mut parts;
    titles.extend(title.and_then(words));
    chosen.extend(tabs);
    parts.into_iter().map(sample).collect()
}

/// What a field holds is content, and so is a web page's title.
fn label(node: &Node) -> Option<&str> {
    node.labels().next().filter(|_| !node.has(Traits::EDITABLE) && !node.class.ends_with("WebView"))
}

fn settings(screen: &Screen) -> Vec<Setting> {
    let nodes = screen.nodes();
    let mut settings = vec![Setting::default(); nodes.len()];
    for (place, node) in nodes.iter().enumerate() {
        let children: Vec<usize> = screen.children(place).filter(|child| screen.takes_room(*child)).collect();
        let is = |class: &str| node.class.ends_with(class);
        let holds_one_page = !is("ListView")
            && matches!(children[..], [page] if 10 * nodes[page].bounds.area() >= 9 * node.bounds.area());
        let holds_rows =
            node.is_list() && !(is("ScrollView") || is("Pager") || is("WebView") || holds_one_page);
        let shape = |child: usize| {
            let Node { class, id, bounds, traits, .. } = &nodes[child];
            let is_wide = bounds.width() > screen.window_of(child).bounds.width() / 2;
            (is_wide && traits.contains(Traits::CLICKABLE) && !traits.contains(Traits::EDITABLE))
                .then(|| (class, id, bounds.left, bounds.right, bounds.height()))
        };
        let mut shapes = BTreeMap::new();
        children
            .iter()
            .filter_map(|child| shape(*child))
            .for_each(|shape| *shapes.entry(shape).or_insert(0) += 1);
        let outer = settings[place];
        let inner = Setting {
            in_row: outer.in_row || holds_rows,
            in_web_page: outer.in_web_page || is("WebView"),
            scrolls: outer.scrolls || ((node.is_list() || is("ScrollView")) && !is("Pager")),
            id: plain_id(node).as_deref().map(mark).or(outer.id),
        };
        for child in screen.children(place) {
            let is_row = shape(child).is_some_and(|shape| shapes.get(&shape) >= Some(&FEWEST_ROWS));
            settings[child] = Setting { in_row: inner.in_row || is_row, ..inner };
        }
    }
    settings
}
