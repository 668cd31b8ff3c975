//! What a phone shows, in device pixels.

use bitflags::bitflags;

/// One reading of the screen.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tree {
    pub display: Display,
    pub foreground: Option<Foreground>,
    /// Topmost first. Empty only while the phone sleeps.
    pub windows: Vec<Window>,
    /// Toasts shown in the last few seconds, oldest first.
    pub toasts: Vec<String>,
    /// The change counter when the reading began; see [`crate::Driver::wait_for_change`].
    pub version: u64,
    /// The reading itself waited for the screen to hold still.
    pub settled: bool,
    /// The package, empty if unknown, of an app that is not responding. Its windows may have no nodes.
    pub frozen: Option<String>,
}

/// The active display, as it is turned now.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Display {
    pub width: u32,
    pub height: u32,
    /// Quarter turns, 0 to 3.
    pub rotation: u8,
    pub awake: bool,
    pub locked: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Foreground {
    pub package: String,
    /// The activity's full class name, where the driver can tell.
    pub activity: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Window {
    pub kind: WindowKind,
    pub package: String,
    pub title: String,
    pub bounds: Rect,
    /// Has the user's attention: keys go here.
    pub active: bool,
    /// In document order: a parent comes before its children. None where only the window's place is known.
    pub nodes: Vec<Node>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum WindowKind {
    #[default]
    Application,
    Keyboard,
    System,
    Overlay,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Node {
    /// The parent's place in [`Window::nodes`].
    pub parent: Option<u32>,
    pub class: String,
    /// The whole resource id, such as `com.android.settings:id/title`.
    pub id: String,
    /// Empty when a field is known to be showing its hint. For a password, only ever bullets.
    pub text: String,
    pub description: String,
    pub hint: String,
    pub bounds: Rect,
    pub flags: NodeFlags,
    /// Among its siblings, a higher one is in front. Zero where unknown.
    pub drawing_order: u32,
    /// The app's own words for its state, such as `50%` or `Expanded`.
    pub state: String,
    /// What a field says is wrong with its text.
    pub error: String,
    pub range: Option<Range>,
}

/// A slider's or a progress bar's value. All its numbers are finite.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Range {
    pub min: f32,
    pub max: f32,
    pub value: f32,
    /// It takes only whole numbers.
    pub is_whole: bool,
}

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct NodeFlags: u32 {
        const CHECKABLE = 1;
        const CHECKED = 1 << 1;
        const CLICKABLE = 1 << 2;
        const LONG_CLICKABLE = 1 << 3;
        const ENABLED = 1 << 4;
        const FOCUSABLE = 1 << 5;
        const FOCUSED = 1 << 6;
        const SCROLLABLE = 1 << 7;
        const SELECTED = 1 << 8;
        const EDITABLE = 1 << 9;
        const PASSWORD = 1 << 10;
        /// It can scroll further on, down or right. Only the helper tells this and the flags after it.
        const SCROLLS_FORWARD = 1 << 12;
        const SCROLLS_BACKWARD = 1 << 13;
        /// Set only where the node names the axis.
        const SCROLLS_VERTICALLY = 1 << 14;
        const SCROLLS_SIDEWAYS = 1 << 15;
        /// It takes [`crate::Input::SetProgress`].
        const ADJUSTABLE = 1 << 16;
        /// It cannot be seen, and has no words, but it or something inside it still takes touches.
        const UNSEEN = 1 << 17;
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Rect {
    pub left: i32,
    pub top: i32,
    pub right: i32,
    pub bottom: i32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Point {
    pub x: i32,
    pub y: i32,
}

impl Display {
    pub fn bounds(&self) -> Rect {
        let side = |length| i32::try_from(length).unwrap_or(i32::MAX);
        Rect { left: 0, top: 0, right: side(self.width), bottom: side(self.height) }
    }
}

impl Rect {
    /// Zero when the edges are crossed.
    pub fn width(&self) -> u32 {
        self.right.max(self.left).abs_diff(self.left)
    }

    /// Zero when the edges are crossed.
    pub fn height(&self) -> u32 {
        self.bottom.max(self.top).abs_diff(self.top)
    }

    pub fn area(&self) -> u64 {
        u64::from(self.width()) * u64::from(self.height())
    }

    /// What the two have in common, if anything.
    pub fn intersection(&self, other: &Self) -> Option<Self> {
        let common = Self {
            left: self.left.max(other.left),
            top: self.top.max(other.top),
            right: self.right.min(other.right),
            bottom: self.bottom.min(other.bottom),
        };
        (common.area() > 0).then_some(common)
    }
}
