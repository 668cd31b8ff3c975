//! The parts of a screen that an app draws without telling its tree, and joining their text to that tree.

use tapgate_android::{Display, Foreground, Node, NodeFlags, Picture, Rect, Tree, Window, WindowKind};
use tapgate_sandbox::wit::sight::Recognition;
use tapgate_shared::PICTURE_TEXT;
use tapgate_shared::text::{is_blank, normalized};

/// In hundredths of the display. A view that draws for itself counts from a smaller size than an empty layout, of
/// which an ordinary app has several.
const LARGE_CANVAS: u64 = 20;
const LARGE_LAYOUT: u64 = 60;

const CANVASES: [&str; 4] = ["SurfaceView", "TextureView", "WebView", "Canvas"];
/// With no label, these are only empty or a backdrop.
const PLAIN_VIEWS: [&str; 8] =
    ["ImageView", "TextView", "ListView", "GridView", "RecyclerView", "ScrollView", "ViewPager", "EditText"];

/// More than fit on a screen at a size that can be read.
const MOST_LINES: usize = 500;

/// What a reading took from a picture.
pub struct Backdrop {
    pub recognition: Recognition,
    pub picture: Option<Picture>,
    /// Its text was asked for, and not only where the tree is silent.
    pub is_everywhere: bool,
}

/// For a screen that gives no tree at all.
pub fn bare_tree(display: Display, app: Foreground) -> Tree {
    let bounds = display.bounds();
    let nodes = vec![Node {
        bounds,
        class: "android.view.View".into(),
        flags: NodeFlags::ENABLED,
        ..Node::default()
    }];
    let window = Window { package: app.package.clone(), bounds, active: true, nodes, ..Window::default() };
    Tree { display, foreground: Some(app), windows: vec![window], ..Tree::default() }
}

/// The large parts of the app's window of which the tree says nothing or, for `everywhere`, all of that window.
pub fn areas_to_read(tree: &Tree, everywhere: bool) -> Vec<Rect> {
    let is_in_use = tree.display.awake && !tree.display.locked && tree.frozen.is_none();
    let Some(window) = front(tree).filter(|_| is_in_use).map(|place| &tree.windows[place]) else {
        return Vec::new();
    };
    let is_large = |area: u64, share: u64| area.saturating_mul(100) >= share * tree.display.bounds().area();
    let labels = || window.nodes.iter().filter(|node| speaks(node));
    if everywhere || (labels().next().is_none() && is_large(window.bounds.area(), LARGE_CANVAS)) {
        return vec![window.bounds];
    }
    let is_silent = |place: &usize| {
        let node = &window.nodes[*place];
        let is = |classes: &[&str]| classes.iter().any(|class| node.class.ends_with(class));
        let is_leaf = window.nodes.get(place + 1).is_none_or(|next| next.parent != Some(*place as u32));
        // Over other labels, a view that takes taps is a scrim.
        let share = match () {
            () if !is_leaf || node.flags.contains(NodeFlags::UNSEEN) || is(&PLAIN_VIEWS) => return false,
            () if is(&CANVASES) => LARGE_CANVAS,
            () if node.flags.contains(NodeFlags::CLICKABLE) || !node.text.is_empty() => return false,
            () => LARGE_LAYOUT,
        };
        let others = labels().filter(|label| !std::ptr::eq(*label, node)).map(|label| label.bounds);
        is_large(node.bounds.area(), share) && is_large(free_area(node.bounds, others), share)
    };
    (0..window.nodes.len()).filter(is_silent).map(|place| window.nodes[place].bounds).collect()
}

/// Adds the lines that lie in these areas, under no other window, and that the tree does not have already.
pub fn add_lines(tree: &mut Tree, areas: &[Rect], lines: Vec<(String, Rect)>) {
    let Some(place) = front(tree) else { return };
    let (above, rest) = tree.windows.split_at_mut(place);
    let nodes = &mut rest[0].nodes;
    let is_mostly_in =
        |part: Rect, whole: Rect| part.intersection(&whole).is_some_and(|both| 2 * both.area() > part.area());
    let is_new = |(text, bounds): &(String, Rect)| {
        let has_it = |node: &Node| {
            let holds_text = !is_blank(&node.text) || node.flags.contains(NodeFlags::EDITABLE);
            let is_about_as_high = node.bounds.height() < 3 * bounds.height();
            (speaks(node) && is_mostly_in(node.bounds, *bounds))
                || (is_mostly_in(*bounds, node.bounds)
                    && ((holds_text && !node.class.ends_with("WebView"))
                        || letters(&node.description).contains(&letters(text))
                        || (speaks(node) && is_about_as_high && text.chars().count() == 1)))
        };
        // An overlay that spans the screen is one that can be seen through.
        let covers =
            |window: &Window| window.kind != WindowKind::Overlay && is_mostly_in(*bounds, window.bounds);
        // A line that was masked keeps its place.
        (!letters(text).is_empty() || text.starts_with("••"))
            && areas.iter().any(|area| is_mostly_in(*bounds, *area))
            && !above.iter().any(covers)
            && !nodes.iter().any(has_it)
    };
    let lines: Vec<_> = lines.into_iter().filter(is_new).take(MOST_LINES).collect();
    let root = nodes.iter().rposition(|node| node.parent.is_none()).map(|root| root as u32);
    nodes.extend(lines.into_iter().map(|(text, bounds)| Node {
        parent: root,
        class: PICTURE_TEXT.into(),
        text,
        bounds,
        // A picture does not say what takes taps, so any of it may. It was seen, so nothing is in front of it.
        flags: NodeFlags::ENABLED | NodeFlags::CLICKABLE,
        drawing_order: u32::MAX,
        ..Node::default()
    }));
}

fn front(tree: &Tree) -> Option<usize> {
    let is_app = |window: &Window| window.kind == WindowKind::Application;
    let active = tree.windows.iter().position(|window| window.active);
    active.or_else(|| tree.windows.iter().position(is_app)).filter(|place| is_app(&tree.windows[*place]))
}

fn speaks(node: &Node) -> bool {
    let is_labelled = [&node.text, &node.description, &node.hint].iter().any(|label| !is_blank(label));
    node.bounds.area() > 0 && (is_labelled || node.flags.contains(NodeFlags::EDITABLE))
}

/// How much of `area` is level with none of these labels.
fn free_area(area: Rect, labels: impl Iterator<Item = Rect>) -> u64 {
    // A label that holds the whole area is its name, such as a page's title.
    let inside = labels.filter_map(|label| label.intersection(&area)).filter(|label| *label != area);
    let mut rows: Vec<_> = inside.map(|label| (label.top, label.bottom)).collect();
    rows.sort_unstable();
    let (mut reached, mut tallest) = (area.top, 0);
    for (top, bottom) in rows.into_iter().chain([(area.bottom, area.bottom)]) {
        tallest = tallest.max(top.max(reached).abs_diff(reached));
        reached = reached.max(bottom);
    }
    u64::from(tallest) * u64::from(area.width())
}

fn letters(text: &str) -> String {
    normalized(text).chars().filter(|character| character.is_alphanumeric()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rows(top: i32, bottom: i32) -> Rect {
        Rect { left: 0, top, right: 1000, bottom }
    }

    /// A root with these children: a class, a text and their rows.
    fn tree(children: &[(&str, &str, i32, i32)]) -> Tree {
        let display = Display { width: 1000, height: 2000, rotation: 0, awake: true, locked: false };
        let mut tree = bare_tree(display, Foreground::default());
        tree.windows[0].nodes.extend(children.iter().map(|&(class, text, top, bottom)| Node {
            parent: Some(0),
            class: class.into(),
            text: text.into(),
            bounds: rows(top, bottom),
            ..Node::default()
        }));
        tree
    }

    #[test]
    fn a_picture_is_read_where_an_app_draws_and_not_where_a_page_is_only_empty() {
        let title = ("TextView", "Title", 0, 100);
        let areas = |other| areas_to_read(&tree(&[title, other]), false);
        assert_eq!(areas_to_read(&tree(&[]), false), [rows(0, 2000)]);
        assert_eq!(areas(("SurfaceView", "", 100, 700)), [rows(100, 700)]);
        assert_eq!(areas(("FrameLayout", "", 0, 2000)), [rows(0, 2000)]);
        for quiet in
            [("SurfaceView", "", 100, 300), ("RecyclerView", "", 100, 2000), ("FrameLayout", "", 1000, 2000)]
        {
            assert_eq!(areas(quiet), [], "{quiet:?}");
        }
        let form = tree(&[("View", "", 0, 2000), title, ("Button", "OK", 900, 1000)]);
        assert_eq!((areas_to_read(&form, false), areas_to_read(&form, true)), (vec![], vec![rows(0, 2000)]));
    }

    #[test]
    fn a_line_is_added_unless_the_tree_has_it_or_another_window_does() {
        let mut tree = tree(&[("TextView", "Title", 100, 200)]);
        tree.windows
            .insert(0, Window { kind: WindowKind::System, bounds: rows(0, 100), ..Window::default() });
        let lines = [("9:30", 20), ("Tit1e", 120), ("Play", 500), ("*", 700), ("Outside", 1500)];
        add_lines(
            &mut tree,
            &[rows(0, 1000)],
            lines.map(|(text, top)| (text.into(), rows(top, top + 50))).into(),
        );
        let added: Vec<_> = tree.windows[1].nodes[2..].iter().map(|node| &node.text).collect();
        assert_eq!(added, ["Play"]);
    }
}
