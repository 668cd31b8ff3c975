//! Between the driver's types and the WIT's.

use tapgate_android as android;
use tapgate_sandbox::wit::screen::{Node, Snapshot, Traits, Window, WindowKind};
use tapgate_sandbox::wit::types::{Display, ForegroundApp, Point, Rect};

/// `Into`, for two types that are both another crate's.
pub(crate) trait Convert<T> {
    fn convert(self) -> T;
}

macro_rules! same_fields {
    ($($from:ty => $to:path { $($field:ident),* })*) => {$(
        impl Convert<$to> for $from {
            fn convert(self) -> $to {
                $to { $($field: self.$field),* }
            }
        }
    )*};
}

same_fields! {
    android::Display => Display { width, height, rotation, awake, locked }
    android::Foreground => ForegroundApp { package, activity }
    android::Rect => Rect { left, top, right, bottom }
    Rect => android::Rect { left, top, right, bottom }
    Point => android::Point { x, y }
}

const TRAITS: [(android::NodeFlags, Traits); 11] = [
    (android::NodeFlags::CHECKABLE, Traits::CHECKABLE),
    (android::NodeFlags::CHECKED, Traits::CHECKED),
    (android::NodeFlags::CLICKABLE, Traits::CLICKABLE),
    (android::NodeFlags::LONG_CLICKABLE, Traits::LONG_CLICKABLE),
    (android::NodeFlags::ENABLED, Traits::ENABLED),
    (android::NodeFlags::FOCUSABLE, Traits::FOCUSABLE),
    (android::NodeFlags::FOCUSED, Traits::FOCUSED),
    (android::NodeFlags::SCROLLABLE, Traits::SCROLLABLE),
    (android::NodeFlags::SELECTED, Traits::SELECTED),
    (android::NodeFlags::EDITABLE, Traits::EDITABLE),
    (android::NodeFlags::PASSWORD, Traits::PASSWORD),
];

/// The tree with no refs yet, and without the branches that take up no room, as most of a long web page does.
pub(super) fn of(tree: android::Tree) -> Snapshot {
    let mut nodes = Vec::new();
    let mut windows = Vec::new();
    for (place, window) in (0..).zip(tree.windows) {
        let shown = shown(&window.nodes);
        let mut places: Vec<u32> = Vec::with_capacity(shown.len());
        for (node, shown) in window.nodes.into_iter().zip(shown) {
            places.push(nodes.len() as u32);
            if shown {
                let android::Node { parent, class, id, text, description, hint, bounds, flags } = node;
                let parent = parent.and_then(|parent| places.get(parent as usize).copied());
                let traits = TRAITS
                    .iter()
                    .filter(|(flag, _)| flags.contains(*flag))
                    .fold(Traits::empty(), |all, (_, one)| all | *one);
                nodes.push(Node {
                    window: place,
                    parent,
                    ref_: None,
                    class,
                    id,
                    text,
                    description,
                    hint,
                    bounds: bounds.convert(),
                    traits,
                });
            }
        }
        let kind = match window.kind {
            android::WindowKind::Application => WindowKind::Application,
            android::WindowKind::Keyboard => WindowKind::Keyboard,
            android::WindowKind::System => WindowKind::System,
            android::WindowKind::Overlay => WindowKind::Overlay,
        };
        windows.push(Window {
            kind,
            package: window.package,
            title: window.title,
            bounds: window.bounds.convert(),
            active: window.active,
        });
    }
    let app = tree.foreground.map(Convert::convert);
    Snapshot {
        display: tree.display.convert(),
        app,
        windows,
        nodes,
        toasts: tree.toasts,
        version: tree.version,
    }
}

/// For each node, whether it or anything inside it has an area.
fn shown(nodes: &[android::Node]) -> Vec<bool> {
    let mut shown = vec![false; nodes.len()];
    for (place, node) in nodes.iter().enumerate().rev() {
        shown[place] |= node.bounds.right > node.bounds.left && node.bounds.bottom > node.bounds.top;
        if let Some(parent) = node.parent.filter(|_| shown[place]) {
            shown[parent as usize] = true;
        }
    }
    shown
}
