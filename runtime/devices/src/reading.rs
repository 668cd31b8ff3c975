//! One reading of a screen, as the host keeps it.

use std::sync::OnceLock;

use tapgate_reach::{Layout, ViewFacts, WindowFacts};
use tapgate_sandbox::wit::scene::{self, Abilities, Extras, Layer};
use tapgate_sandbox::wit::screen::{Node, Snapshot, Traits, Window, WindowKind};

use crate::drawn::Backdrop;
use crate::snapshot::Convert;

pub struct Reading {
    pub snapshot: Snapshot,
    pub extras: Extras,
    /// Only where the tree was not enough.
    pub backdrop: Option<Backdrop>,
    /// Most readings are never touched.
    layout: OnceLock<Layout>,
}

impl Reading {
    /// With no refs.
    pub fn of(tree: tapgate_android::Tree) -> Self {
        crate::snapshot::of(tree)
    }

    pub fn new(snapshot: Snapshot, extras: Extras) -> Self {
        Self { snapshot, extras, backdrop: None, layout: OnceLock::new() }
    }

    pub fn for_pack(&self) -> scene::Reading {
        scene::Reading { snapshot: self.snapshot.clone(), extras: self.extras.clone() }
    }

    /// The package of each window that is an app's.
    pub fn apps(&self) -> impl Iterator<Item = &str> {
        let is_an_apps = |kind| matches!(kind, WindowKind::Application | WindowKind::Overlay);
        self.windows
            .iter()
            .filter(move |window| is_an_apps(window.kind))
            .map(|window| window.package.as_str())
    }

    pub fn app_in_front(&self) -> Option<&str> {
        let active = self.windows.iter().find(|window| window.active).map(|window| window.package.as_str());
        active.or(self.app.as_ref().map(|app| app.package.as_str()))
    }

    /// The node, and then each one around it.
    pub fn ancestry(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |node| self.nodes[*node].parent.map(|parent| parent as usize))
    }

    /// The node, and all that is inside it.
    pub(crate) fn subtree(&self, node: usize) -> impl Iterator<Item = usize> {
        (node..self.nodes.len()).take_while(move |inner| self.ancestry(*inner).any(|outer| outer == node))
    }

    /// What is pressed with a control. A button inside a row is pressed by itself, and not with the row.
    pub(crate) fn parts(&self, control: usize) -> impl Iterator<Item = usize> {
        let takes =
            move |node: &usize| *node == control || self.nodes[*node].traits.contains(Traits::CLICKABLE);
        self.subtree(control).filter(move |node| self.ancestry(*node).find(takes) == Some(control))
    }

    pub fn is_field(&self, node: usize) -> bool {
        self.nodes[node].traits.contains(Traits::EDITABLE)
    }

    /// A window behind a dialog keeps a focus of its own.
    pub fn focused_field(&self) -> Option<usize> {
        let has_focus = |node: &usize| self.nodes[*node].traits.contains(Traits::EDITABLE | Traits::FOCUSED);
        (0..self.nodes.len())
            .filter(has_focus)
            .min_by_key(|node| !self.windows[self.nodes[*node].window as usize].active)
    }

    pub fn layout(&self) -> &Layout {
        self.layout.get_or_init(|| {
            let (right, bottom) = (self.display.width.cast_signed(), self.display.height.cast_signed());
            let windows: Vec<_> = self.windows.iter().map(window_facts).collect();
            let views = self.nodes.iter().zip(&self.extras.layers);
            let views: Vec<_> = views.map(|(node, layer)| view_facts(node, layer)).collect();
            Layout::new(tapgate_reach::Rect { left: 0, top: 0, right, bottom }, &windows, &views)
        })
    }
}

impl std::ops::Deref for Reading {
    type Target = Snapshot;

    fn deref(&self) -> &Snapshot {
        &self.snapshot
    }
}

pub(crate) fn view_facts<'a>(node: &'a Node, layer: &Layer) -> ViewFacts<'a> {
    ViewFacts {
        window: node.window as usize,
        parent: node.parent.map(|parent| parent as usize),
        bounds: node.bounds.convert(),
        class: &node.class,
        id: &node.id,
        text: &node.text,
        description: &node.description,
        drawing_order: layer.drawing_order,
        takes_taps: node.traits.intersects(Traits::CLICKABLE | Traits::LONG_CLICKABLE | Traits::EDITABLE)
            || layer.abilities.intersects(Abilities::ADJUSTABLE | Abilities::INTERCEPTS),
        scrollable: node.traits.contains(Traits::SCROLLABLE),
        unseen: layer.abilities.contains(Abilities::UNSEEN),
    }
}

fn window_facts(window: &Window) -> WindowFacts<'_> {
    let kind = match window.kind {
        WindowKind::Application => tapgate_reach::WindowKind::Application,
        WindowKind::Keyboard => tapgate_reach::WindowKind::Keyboard,
        WindowKind::System | WindowKind::Overlay => tapgate_reach::WindowKind::Other,
    };
    WindowFacts { kind, package: &window.package, bounds: window.bounds.convert(), active: window.active }
}
