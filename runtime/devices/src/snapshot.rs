//! Between the driver's types and the WIT's.

use tapgate_android as android;
use tapgate_sandbox::wit::hardware::CpuTimes;
use tapgate_sandbox::wit::processes::{Activity, Figures, Memory};
use tapgate_sandbox::wit::scene::{Abilities, Detail, Extras, Layer, Range};
use tapgate_sandbox::wit::screen::{Node, Snapshot, Traits, Window, WindowKind};
use tapgate_sandbox::wit::types::{Display, ForegroundApp, Point, Rect};

use crate::reading::{Reading, view_facts};

/// `Into`, for two types that are both another crate's.
pub trait Convert<T> {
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
    android::CpuTimes => CpuTimes { user, nice, system, idle, iowait, irq, softirq, steal, guest, guest_nice }
    android::Memory => Memory { pss, private_dirty, private_clean, swapped_dirty, heap_size, heap_alloc, heap_free }
    android::Activity => Activity { package, class, pid }
    android::ProcessFigures => Figures { id, name, user_time, system_time }
    android::Range => Range { min, max, value, is_whole }
    Rect => tapgate_reach::Rect { left, top, right, bottom }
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

const ABILITIES: [(android::NodeFlags, Abilities); 5] = [
    (android::NodeFlags::SCROLLS_FORWARD, Abilities::SCROLLS_FORWARD),
    (android::NodeFlags::SCROLLS_BACKWARD, Abilities::SCROLLS_BACKWARD),
    (android::NodeFlags::SCROLLS_VERTICALLY, Abilities::SCROLLS_VERTICALLY),
    (android::NodeFlags::SCROLLS_SIDEWAYS, Abilities::SCROLLS_SIDEWAYS),
    (android::NodeFlags::ADJUSTABLE, Abilities::ADJUSTABLE),
];

/// The tree with no refs yet, and without the branches that take up no room, as most of a long web page does.
pub(crate) fn of(tree: android::Tree) -> Reading {
    let (mut nodes, mut windows) = (Vec::new(), Vec::new());
    let mut extras = Extras { layers: Vec::new(), details: Vec::new(), frozen: tree.frozen };
    for (place, window) in (0..).zip(tree.windows) {
        let shown = shown(&window.nodes);
        let mut places: Vec<u32> = Vec::with_capacity(shown.len());
        for (node, shown) in window.nodes.into_iter().zip(shown) {
            places.push(nodes.len() as u32);
            if shown {
                let parent = node.parent.and_then(|parent| places.get(parent as usize).copied());
                nodes.push(Node { window: place, parent, ..split(node, &mut extras) });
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
    let snapshot = Snapshot {
        display: tree.display.convert(),
        app,
        windows,
        nodes,
        toasts: tree.toasts,
        version: tree.version,
    };
    Reading::new(snapshot, extras)
}

/// Gives the part of a node that is in a snapshot, and adds the rest to `extras`.
fn split(node: android::Node, extras: &mut Extras) -> Node {
    let android::Node { class, id, text, description, hint, bounds, flags, state, error, range, .. } = node;
    let traits = TRAITS.iter().filter(|(flag, _)| flags.contains(*flag));
    let traits = traits.fold(Traits::empty(), |all, (_, one)| all | *one);
    let abilities = ABILITIES.iter().filter(|(flag, _)| flags.contains(*flag));
    let abilities = abilities.fold(Abilities::empty(), |all, (_, one)| all | *one);
    let mut layer = Layer { drawing_order: node.drawing_order, abilities };
    let bounds = bounds.convert();
    let mut node =
        Node { window: 0, parent: None, ref_: None, class, id, text, description, hint, bounds, traits };
    if flags.contains(android::NodeFlags::UNSEEN) {
        // It must not pass for a control, least of all with a pack that reads snapshots alone.
        let intercepts = tapgate_reach::takes_touches(&view_facts(&node, &layer));
        layer.abilities =
            Abilities::UNSEEN | if intercepts { Abilities::INTERCEPTS } else { Abilities::empty() };
        (node.class, node.traits) = ("android.view.View".into(), Traits::empty());
    } else if !state.is_empty() || !error.is_empty() || range.is_some() {
        let range = range.map(Convert::convert);
        extras.details.push(Detail { node: extras.layers.len() as u32, state, error, range });
    }
    extras.layers.push(layer);
    node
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
