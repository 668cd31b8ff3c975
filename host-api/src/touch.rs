//! Where a finger has to land to reach a node. The rules are `tapgate-reach`'s.

use tapgate_reach::{Blocked, Layout, ViewFacts, WindowFacts};

use crate::host::scene::{Abilities, Extras};
use crate::host::screen::{Snapshot, Window, WindowKind};
use crate::text::quoted;
use crate::{Error, Point, Rect, Result, Screen, Traits};

impl Screen {
    /// A point at which a touch goes to the node or, for a label, to the control that it names.
    pub fn touch_point(&self, node: usize) -> Result<Point> {
        let (x, y) = self.layout().touch_point(node).map_err(|blocked| self.refusal(node, blocked))?;
        Ok(Point { x, y })
    }

    /// The largest part of the node that nothing outside it is in front of.
    pub fn reachable_area(&self, node: usize) -> Result<Rect> {
        self.layout().free_area(node).map(Rect::from).map_err(|blocked| self.refusal(node, blocked))
    }

    /// The largest part of the display that the keyboard leaves.
    pub fn area_beside_keyboard(&self) -> Rect {
        self.layout().area_beside_keyboard().into()
    }

    pub fn is_under_keyboard(&self, node: usize) -> bool {
        self.keyboard().is_some() && self.layout().free_area(node) == Err(Blocked::Keyboard)
    }

    /// Whether hiding the keyboard would show more. Android may give only the places of what is under it.
    pub fn keyboard_covers_more(&self) -> bool {
        let unseen =
            (0..self.nodes().len()).filter(|node| self.abilities(*node).contains(Abilities::INTERCEPTS));
        self.keyboard().is_some()
            && self.covered().iter().copied().chain(unseen).any(|node| self.is_under_keyboard(node))
    }

    /// What is in the way of a node that is hidden.
    pub(crate) fn explain_cover(&self, node: usize) -> String {
        self.refusal(node, self.layout().free_area(node).err().unwrap_or(Blocked::Sliver)).message
    }

    fn refusal(&self, node: usize, blocked: Blocked) -> Error {
        let other = |other: usize| {
            let shown = self.subtree(other).find(|inner| self.element_of(*inner).is_some());
            match shown {
                Some(shown) if shown == other => self.name(shown),
                Some(shown) => format!("the panel that holds {}", self.name(shown)),
                None => "something with no label".into(),
            }
        };
        let trouble = match blocked {
            Blocked::OffScreen => "is off the screen. Use `scroll_to` first.".into(),
            Blocked::Sliver => "shows only as a sliver, too thin to touch. Use `scroll_to` first.".into(),
            Blocked::Keyboard => "is under the keyboard. Use `hide_keyboard` first.".into(),
            Blocked::Window(window) if !self.snapshot().windows[window].is_bar() => format!(
                "is covered by another window, of {}. Close that first.",
                quoted(&self.snapshot().windows[window].package)
            ),
            Blocked::Bar | Blocked::Window(_) => {
                "is under a bar of the system. Use `scroll_to` first.".into()
            }
            Blocked::Covered(cover) => {
                format!("is covered by {}. Close that, or scroll it clear with `scroll_to`.", other(cover))
            }
            Blocked::Unsure(rival) => format!(
                "lies in the same place as {}, and the screen's tree does not say which would take the touch. \
                 Look at a `screenshot`, and use x,y.",
                other(rival)
            ),
        };
        Error::failed(format!("{} {trouble}", self.name(node)))
    }
}

pub(crate) fn layout(snapshot: &Snapshot, extras: &Extras) -> Layout {
    let views = snapshot.nodes.iter().zip(&extras.layers).map(|(node, layer)| ViewFacts {
        window: node.window as usize,
        parent: node.parent(),
        bounds: node.bounds.into(),
        class: &node.class,
        id: &node.id,
        text: &node.text,
        description: &node.description,
        drawing_order: layer.drawing_order,
        takes_taps: node.traits.intersects(Traits::CLICKABLE | Traits::LONG_CLICKABLE | Traits::EDITABLE)
            || layer.abilities.intersects(Abilities::ADJUSTABLE | Abilities::INTERCEPTS),
        scrollable: node.has(Traits::SCROLLABLE),
        unseen: layer.abilities.contains(Abilities::UNSEEN),
    });
    let windows: Vec<_> = snapshot.windows.iter().map(window_facts).collect();
    Layout::new(snapshot.display.bounds().into(), &windows, &views.collect::<Vec<_>>())
}

fn window_facts(window: &Window) -> WindowFacts<'_> {
    let kind = match window.kind {
        WindowKind::Application => tapgate_reach::WindowKind::Application,
        WindowKind::Keyboard => tapgate_reach::WindowKind::Keyboard,
        WindowKind::System | WindowKind::Overlay => tapgate_reach::WindowKind::Other,
    };
    WindowFacts { kind, package: &window.package, bounds: window.bounds.into(), active: window.active }
}

impl From<Rect> for tapgate_reach::Rect {
    fn from(Rect { left, top, right, bottom }: Rect) -> Self {
        Self { left, top, right, bottom }
    }
}

impl From<tapgate_reach::Rect> for Rect {
    fn from(tapgate_reach::Rect { left, top, right, bottom }: tapgate_reach::Rect) -> Self {
        Self { left, top, right, bottom }
    }
}

#[cfg(test)]
mod tests {
    use crate::host::screen::{Window, WindowKind};
    use crate::testing::{screen, snapshot};
    use crate::{Point, Rect, Screen};

    #[test]
    fn a_row_is_tapped_beside_the_button_in_its_middle() {
        let screen =
            screen("LinearLayout clickable at=0,0,1000,200\n Button clickable text=Buy at=400,0,600,200");
        assert_eq!(screen.touch_point(0), Ok(Point { x: 200, y: 100 }));
        assert_eq!(screen.touch_point(1), Ok(Point { x: 500, y: 100 }));
    }

    #[test]
    fn the_keyboard_is_never_tapped_in_place_of_what_it_covers() {
        let mut snapshot = snapshot(
            "Button clickable text=Half at=0,1500,100,1700\nButton clickable text=Under at=0,1800,100,1900",
        );
        let bounds = Rect { left: 0, top: 1600, right: 1080, bottom: 2400 };
        let keyboard =
            Window { kind: WindowKind::Keyboard, bounds, active: false, ..snapshot.windows[0].clone() };
        snapshot.windows.insert(0, keyboard);
        snapshot.nodes.iter_mut().for_each(|node| node.window = 1);
        let screen = Screen::new(snapshot);
        assert_eq!(screen.touch_point(0), Ok(Point { x: 50, y: 1550 }));
        assert!(screen.touch_point(1).unwrap_err().message.contains("under the keyboard"));
    }
}
