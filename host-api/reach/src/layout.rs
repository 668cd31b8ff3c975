//! A tree reduced to what decides where a touch goes.

use std::sync::OnceLock;

use crate::windows::{Cover, covers};
use crate::{Rect, WindowFacts};

/// A sliver is under this share of the display's shorter side: 3 dp on a usual phone.
const SLIVERS_ACROSS: i32 = 135;

/// These take every touch that their children leave, even when their content fits and they do not scroll.
const SCROLLERS: [&str; 8] =
    ["ScrollView", "ListView", "GridView", "RecyclerView", "ViewPager", "WebView", "Gallery", "NumberPicker"];

/// A toolbar swallows touches, and its class is reported as a plain group's.
const TOOLBAR_IDS: [&str; 2] = ["toolbar", "action_bar"];

/// One node of a tree.
#[derive(Clone, Copy, Debug, Default)]
pub struct ViewFacts<'a> {
    pub window: usize,
    /// A place among the views, before this one.
    pub parent: Option<usize>,
    pub bounds: Rect,
    pub class: &'a str,
    pub id: &'a str,
    pub text: &'a str,
    pub description: &'a str,
    /// Among its siblings; higher is in front. Equal where the tree does not say.
    pub drawing_order: u32,
    /// It is clickable, long-clickable, editable or adjustable.
    pub takes_taps: bool,
    pub scrollable: bool,
    /// It cannot be seen, though it lies on the screen.
    pub unseen: bool,
}

/// Views are named by their place in the tree, parents first.
pub struct Layout {
    pub(crate) views: Vec<View>,
    pub(crate) windows: Vec<Rect>,
    pub(crate) covers: Vec<Cover>,
    pub(crate) display: Rect,
    pub(crate) sliver: i32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// Touches pass through it.
    Plain,
    Control,
    Scroller,
    /// It takes touches and does nothing with them.
    Toolbar,
}

pub(crate) struct View {
    pub window: usize,
    pub parent: Option<usize>,
    /// The place after its last descendant.
    pub end: usize,
    /// Its bounds, inside its window and whatever clips it.
    pub area: Rect,
    /// Around its own area and its descendants'. A web page's may lie outside their parent.
    pub extent: Rect,
    pub order: u32,
    pub role: Role,
    /// A hash of its text or description.
    pub label: Option<u64>,
    pub has_text: bool,
    pub holds_labels: bool,
    pub unseen: bool,
    pub holds_drawers: bool,
    /// If it has children, they are a toolkit's account of what it draws, and no views of their own.
    pub is_bare_view: bool,
    /// It is part of such an account, of a web page, or of a link that wraps.
    pub is_virtual: bool,
    /// The nearest scroller that it is, or is in.
    pub scroller: Option<usize>,
    /// The web view that it is in.
    pub web: Option<usize>,
    /// It is level with a sibling, so the two may overlap.
    pub is_crowded: bool,
    pub is_opaque: OnceLock<bool>,
    pub is_filled: OnceLock<bool>,
}

/// Whether a touch that reaches this view stops there.
pub fn takes_touches(view: &ViewFacts) -> bool {
    role(view) != Role::Plain
}

/// These take touches without saying that they are clickable.
fn is_slider(class: &str) -> bool {
    class.ends_with("SeekBar") || class.ends_with("RatingBar")
}

impl Layout {
    /// `windows` are topmost first, and `views` are window by window in document order.
    pub fn new(display: Rect, windows: &[WindowFacts], facts: &[ViewFacts]) -> Self {
        // A saved dump does not say how large its display was.
        let display = windows.iter().fold(display, |all, window| match display.is_empty() {
            true => all.around(window.bounds),
            false => all,
        });
        let frames: Vec<Rect> = windows
            .iter()
            .map(|window| if window.bounds.is_empty() { display } else { window.bounds.within(display) })
            .collect();
        let mut views: Vec<View> = Vec::with_capacity(facts.len());
        for (place, view) in facts.iter().enumerate() {
            let outer = view.parent.map(|parent| (parent, &views[parent]));
            let scroller = outer.and_then(|(_, outer)| outer.scroller);
            let is_virtual = outer.is_some_and(|(parent, outer)| {
                let draws_its_own =
                    ["WebView", "ClickableSpan"].map(|class| facts[parent].class.ends_with(class));
                outer.is_virtual || outer.is_bare_view || draws_its_own.contains(&true)
            });
            // Android gives a view no touch outside its parent, and can misreport one that is drawn there.
            let clip = if is_virtual { scroller } else { view.parent };
            let area = view.bounds.within(clip.map_or(frames[view.window], |clip| views[clip].area));
            let (role, text) = (role(view), view.text.trim());
            let label = [text, view.description.trim()].into_iter().find(|label| !label.is_empty());
            let in_web = |(parent, outer): (usize, &View)| {
                outer.web.or(facts[parent].class.ends_with("WebView").then_some(parent))
            };
            views.push(View {
                window: view.window,
                parent: view.parent,
                end: place + 1,
                area,
                extent: area,
                order: view.drawing_order,
                role,
                label: label.map(hash),
                has_text: !text.is_empty(),
                holds_labels: false,
                unseen: view.unseen,
                holds_drawers: view.class.ends_with("DrawerLayout"),
                is_virtual,
                is_bare_view: view.class == "android.view.View",
                scroller: if role == Role::Scroller && !area.is_empty() { Some(place) } else { scroller },
                web: outer.and_then(in_web),
                is_crowded: false,
                is_opaque: OnceLock::new(),
                is_filled: OnceLock::new(),
            });
        }
        for place in (0..views.len()).rev() {
            let View { parent, end, extent, .. } = views[place];
            let has_labels = views[place].has_labels();
            if let Some(outer) = parent.map(|parent| &mut views[parent]) {
                (outer.end, outer.extent) = (outer.end.max(end), outer.extent.around(extent));
                outer.holds_labels |= has_labels;
            }
        }
        let covers = covers(display, windows, facts);
        let mut layout =
            Self { views, windows: frames, covers, display, sliver: display.narrowest() / SLIVERS_ACROSS };
        layout.find_crowds();
        layout
    }

    pub(crate) fn ancestry(&self, view: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(view), |view| self.views[*view].parent)
    }

    pub(crate) fn children(&self, view: usize) -> impl Iterator<Item = usize> {
        let inside = move |child: usize| Some(child).filter(|child| *child < self.views[view].end);
        std::iter::successors(inside(view + 1), move |child| inside(self.views[*child].end))
    }

    pub(crate) fn is_inside(&self, view: usize, outer: usize) -> bool {
        (outer..self.views[outer].end).contains(&view)
    }

    /// Whether it is at least this many hundredths of its window.
    pub(crate) fn fills_window(&self, view: usize, percent: i64) -> bool {
        self.views[view].area.fills(percent, self.windows[self.views[view].window])
    }

    /// The rows of a list are not level with each other, which spares comparing each with all the others.
    fn find_crowds(&mut self) {
        let mut siblings: Vec<usize> = Vec::new();
        for parent in 0..self.views.len() {
            siblings.clear();
            siblings.extend(self.children(parent).filter(|child| !self.views[*child].extent.is_empty()));
            siblings.sort_unstable_by_key(|child| self.views[*child].extent.top);
            let mut lowest = i32::MIN;
            for (rank, child) in siblings.iter().enumerate() {
                let Rect { top, bottom, .. } = self.views[*child].extent;
                let next = siblings.get(rank + 1).map_or(i32::MAX, |next| self.views[*next].extent.top);
                self.views[*child].is_crowded = top < lowest || next < bottom;
                lowest = lowest.max(bottom);
            }
        }
    }
}

impl View {
    pub fn has_labels(&self) -> bool {
        (self.label.is_some() && !self.area.is_empty()) || self.holds_labels
    }
}

fn role(view: &ViewFacts) -> Role {
    let is_among = |classes: &[&str]| classes.iter().any(|class| view.class.ends_with(class));
    // A field and a spinner say that they scroll too.
    let is_control = view.takes_taps && (!view.scrollable || is_among(&["EditText", "Spinner"]));
    match () {
        () if is_among(&SCROLLERS) => Role::Scroller,
        () if is_control || is_slider(view.class) => Role::Control,
        () if view.scrollable => Role::Scroller,
        () if view.class.ends_with("ViewGroup") && TOOLBAR_IDS.iter().any(|id| view.id.ends_with(id)) => {
            Role::Toolbar
        }
        () => Role::Plain,
    }
}

/// FNV-1a, over as much as tells two labels apart.
fn hash(label: &str) -> u64 {
    label
        .bytes()
        .take(100)
        .fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}
