//! Everything that lies in the same place as a view, and what that means for seeing it.

use crate::layout::{Role, View};
use crate::order::Standing;
use crate::{Blocked, Layout, Rect, WindowKind};

pub(crate) struct Obstacle {
    pub area: Rect,
    pub standing: Standing,
    /// If it is in front.
    pub hides: bool,
    /// `None` for a window.
    pub view: Option<usize>,
    pub blocked: Blocked,
}

impl Layout {
    /// Whether nothing of the view can be seen, or only a sliver that is left over from scrolling or covering.
    pub fn is_hidden(&self, view: usize) -> bool {
        let View { area, unseen, .. } = self.views[view];
        if unseen || area.is_empty() || self.is_scrolled_to_a_sliver(view) {
            return true;
        }
        let obstacles = self.obstacles(view);
        let mut hiding = obstacles
            .iter()
            .filter(|obstacle| obstacle.hides && obstacle.standing == Standing::InFront)
            .peekable();
        hiding.peek().is_some()
            && area
                .without(hiding.map(|obstacle| obstacle.area), self.sliver.min(area.narrowest()))
                .is_empty()
    }

    /// The windows, and the views outside this one, that take touches or hide things where it lies.
    pub(crate) fn obstacles(&self, target: usize) -> Vec<Obstacle> {
        let View { area, window, .. } = self.views[target];
        let covers = self.covers.iter().filter(|cover| cover.over == window && cover.area.meets(area));
        let mut obstacles: Vec<Obstacle> = covers
            .map(|cover| Obstacle {
                area: cover.area,
                standing: Standing::InFront,
                hides: cover.hides,
                view: None,
                blocked: match cover.kind {
                    WindowKind::Keyboard => Blocked::Keyboard,
                    _ => cover.window.map_or(Blocked::Bar, Blocked::Window),
                },
            })
            .collect();
        for branch in self.ancestry(target).filter(|branch| self.views[*branch].is_crowded) {
            if let Some(drawer) = self.drawer_over(branch) {
                let (view, blocked) = (Some(drawer), Blocked::Covered(drawer));
                obstacles.push(Obstacle { area, standing: Standing::InFront, hides: true, view, blocked });
            }
            let siblings = self.views[branch].parent.into_iter().flat_map(|parent| self.children(parent));
            for sibling in siblings.filter(|sibling| *sibling != branch) {
                self.gather(target, sibling, &mut obstacles);
            }
        }
        obstacles
    }

    fn gather(&self, target: usize, sibling: usize, obstacles: &mut Vec<Obstacle>) {
        let area = self.views[target].area;
        let mut place = sibling;
        while place < self.views[sibling].end {
            let other = &self.views[place];
            if !other.extent.meets(area) {
                place = other.end;
                continue;
            }
            // A web page's groups have no shape of their own.
            let may_be_panel = other.holds_labels && other.web.is_none();
            if other.area.meets(area) && (other.role != Role::Plain || may_be_panel) {
                let standing = self.standing(target, place);
                let hides = standing == Standing::InFront
                    && !self.catches_taps_for(place, target)
                    && self.is_opaque(place);
                if hides || other.role != Role::Plain {
                    let blocked = if standing == Standing::InFront {
                        Blocked::Covered(place)
                    } else {
                        Blocked::Unsure(place)
                    };
                    obstacles.push(Obstacle {
                        area: other.area,
                        standing,
                        hides,
                        view: Some(place),
                        blocked,
                    });
                }
            }
            place += 1;
        }
    }

    fn is_scrolled_to_a_sliver(&self, view: usize) -> bool {
        let View { area, parent, .. } = self.views[view];
        let Some(scroller) = parent.and_then(|parent| self.views[parent].scroller) else { return false };
        let frame = self.views[scroller].area;
        let is_near = |edge: i32, other: i32| edge.abs_diff(other) < self.sliver.unsigned_abs();
        is_near(area.top, frame.bottom)
            || is_near(area.bottom, frame.top)
            || is_near(area.left, frame.right)
            || is_near(area.right, frame.left)
    }
}
