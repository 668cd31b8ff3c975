//! A saved dump, in the form in which the host hands it over.

use tapgate_host_api::host::screen::{Snapshot, Window, WindowKind};
use tapgate_host_api::{Display, Node, Rect, Screen, Traits};

use crate::Signature;

/// The active window's package, bounds and nodes.
pub type Saved = (String, [i32; 4], Vec<SavedNode>);

/// Its parent, its class, id, text, description and hint, its bounds and its traits.
type SavedNode = (Option<u32>, [String; 5], [i32; 4], u16);

impl Signature {
    pub fn of_saved((package, bounds, nodes): Saved) -> Option<Self> {
        let rect = |[left, top, right, bottom]: [i32; 4]| Rect { left, top, right, bottom };
        let nodes =
            nodes.into_iter().map(|(parent, [class, id, text, description, hint], bounds, traits)| {
                let (bounds, traits) = (rect(bounds), Traits::from_bits_truncate(traits));
                Node { window: 0, parent, ref_: None, class, id, text, description, hint, bounds, traits }
            });
        let bounds = rect(bounds);
        let (width, height) = (bounds.right.unsigned_abs(), bounds.bottom.unsigned_abs());
        let window =
            Window { kind: WindowKind::Application, package, title: String::new(), bounds, active: true };
        Self::of(&Screen::new(Snapshot {
            display: Display { width, height, rotation: 0, awake: true, locked: false },
            app: None,
            windows: vec![window],
            nodes: nodes.collect(),
            toasts: Vec::new(),
            version: 0,
        }))
    }
}
