//! Where a finger has to land to reach a view, and which view a finger reaches.

use crate::layout::{Role, View};
use crate::obstacles::Obstacle;
use crate::order::Standing;
use crate::{Layout, Rect, WindowKind};

/// Room enough for a touch, in slivers. More makes it no safer.
const ROOMY: i32 = 6;

/// A control that is larger than this many hundredths of its window is a page, and no label stands for all of it.
const LARGEST_ROW: i64 = 25;

/// Why a view cannot be touched.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blocked {
    OffScreen,
    /// Too little of it is on the screen.
    Sliver,
    Keyboard,
    /// It is under the status bar or the navigation bar.
    Bar,
    /// This window is in front.
    Window(usize),
    /// This view is in front.
    Covered(usize),
    /// This view lies in the same place, and the tree does not say which of the two would take the touch.
    Unsure(usize),
}

impl Layout {
    /// A point at which a touch goes to this view or, for a label, to the control that it names.
    pub fn touch_point(&self, target: usize) -> Result<(i32, i32), Blocked> {
        let control = self.control_of(target);
        let holder = control.unwrap_or(target);
        let mut outer = self.obstacles(holder);
        if control.is_none() && self.views[target].role == Role::Plain {
            self.adapt_to_plain_label(target, &mut outer);
        }
        let inner = self.takers_inside(holder);
        let aims = [Some(target), control.filter(|control| *control != target && self.is_row(*control))];
        let aims = aims.into_iter().flatten().map(|aim| self.views[aim].area.within(self.views[holder].area));
        let attempt = |farthest: Standing, least: i32, spared: Option<usize>| {
            let outer =
                outer.iter().filter(|obstacle| obstacle.standing <= farthest).map(|obstacle| obstacle.area);
            let inner = inner.iter().filter(|view| Some(**view) != spared).map(|view| self.views[*view].area);
            let holes = outer.chain(inner);
            aims.clone().find_map(|aim| self.best_point(aim, aim.without(holes.clone(), least)))
        };
        let stand_in = inner.iter().copied().find(|inner| self.stands_in_for(*inner, holder));
        attempt(Standing::LikelyBehind, 2 * self.sliver, None)
            .or_else(|| attempt(Standing::Unknown, self.sliver, None))
            .or_else(|| stand_in.and_then(|_| attempt(Standing::Unknown, self.sliver, stand_in)))
            .ok_or_else(|| self.blame(target, &outer, &inner))
    }

    /// The largest part of the view that nothing outside it is in front of: where a stroke on it can start.
    pub fn free_area(&self, target: usize) -> Result<Rect, Blocked> {
        let obstacles = self.obstacles(target);
        let holes = obstacles.iter().filter(|obstacle| obstacle.standing <= Standing::Unknown);
        let pieces = self.views[target].area.without(holes.map(|obstacle| obstacle.area), self.sliver);
        pieces.into_iter().max_by_key(|piece| piece.size()).ok_or_else(|| self.blame(target, &obstacles, &[]))
    }

    /// The largest part of the display that the keyboard leaves.
    pub fn area_beside_keyboard(&self) -> Rect {
        let keys = self.covers.iter().filter(|cover| cover.kind == WindowKind::Keyboard);
        let pieces = self.display.without(keys.map(|cover| cover.area), self.sliver);
        pieces.into_iter().max_by_key(|piece| piece.size()).unwrap_or(self.display)
    }

    /// The views that could take a touch at this point, the likeliest first. There are several only where the
    /// tree does not say which is in front.
    pub fn takers_at(&self, point: (i32, i32)) -> Vec<usize> {
        let under: Vec<usize> =
            self.views_at(point).filter(|view| self.views[*view].role != Role::Plain).collect();
        let beats = |other: usize, view: usize| {
            !self.is_inside(view, other)
                && !self.views[other].unseen
                && (self.is_inside(other, view) || self.standing(view, other) == Standing::InFront)
        };
        let is_beaten = |view: usize| under.iter().any(|other| beats(*other, view));
        let seen = under.iter().rev().copied().filter(|view| !self.views[*view].unseen);
        let takers: Vec<usize> = seen.clone().filter(|view| !is_beaten(*view)).collect();
        // Inferences can go round in a circle.
        if takers.is_empty() { seen.collect() } else { takers }
    }

    /// The views at this point that no other window is in front of, outermost first.
    pub fn views_at(&self, point: (i32, i32)) -> impl Iterator<Item = usize> {
        let covers = self.covers.iter().filter(|cover| cover.window.is_some() && cover.area.holds(point));
        let covered: Vec<usize> = covers.map(|cover| cover.over).collect();
        let is_there = move |view: &View| view.area.holds(point) && !covered.contains(&view.window);
        self.views.iter().enumerate().filter(move |(_, view)| is_there(view)).map(|(place, _)| place)
    }

    /// Whether a label inside this control stands for all of it.
    pub fn is_row(&self, control: usize) -> bool {
        !self.fills_window(control, LARGEST_ROW)
    }

    /// The control that gets a touch on this view: itself, or the one around it.
    pub fn control_of(&self, view: usize) -> Option<usize> {
        let taker = self.ancestry(view).find(|outer| self.views[*outer].role != Role::Plain)?;
        (self.views[taker].role == Role::Control).then_some(taker)
    }

    /// A touch passes through a plain label, to a sheet that catches it for the label or to a control behind.
    fn adapt_to_plain_label(&self, label: usize, obstacles: &mut Vec<Obstacle>) {
        obstacles.retain(|obstacle| obstacle.view.is_none_or(|view| !self.catches_taps_for(view, label)));
        for obstacle in obstacles.iter_mut().filter(|obstacle| obstacle.standing > Standing::Unknown) {
            let Some(view) = obstacle.view else { continue };
            let branch = self.branch(label, view);
            let is_shielded =
                self.ancestry(label).any(|outer| outer >= branch && self.views[outer].role != Role::Plain);
            if !is_shielded && self.views[view].role == Role::Control && self.views[view].has_labels() {
                obstacle.standing = Standing::Unknown;
            }
        }
    }

    fn takers_inside(&self, view: usize) -> Vec<usize> {
        (view + 1..self.views[view].end).filter(|inner| self.views[*inner].role != Role::Plain).collect()
    }

    /// Toolkits often make one control of two views, an outer one that is named and an inner one that is touched.
    fn stands_in_for(&self, inner: usize, outer: usize) -> bool {
        let (inner, outer) = (&self.views[inner], &self.views[outer]);
        let is_same_thing =
            !inner.has_labels() || outer.label.is_none() || inner.label == outer.label || inner.web.is_some();
        inner.role == Role::Control && !inner.unseen && inner.area.fills(80, outer.area) && is_same_thing
    }

    /// The middle of `aim` if there is room around that, or else the middle of the roomiest piece.
    fn best_point(&self, aim: Rect, pieces: Vec<Rect>) -> Option<(i32, i32)> {
        let (x, y) = aim.center();
        let room = ROOMY * self.sliver / 2;
        let middle =
            Rect { left: x - room, top: y - room, right: x + room + 1, bottom: y + room + 1 }.within(aim);
        if pieces.iter().any(|piece| piece.contains(middle)) {
            return Some((x, y));
        }
        let roominess = |piece: &Rect| (piece.narrowest().min(ROOMY * self.sliver), piece.size());
        pieces.into_iter().rev().max_by_key(roominess).map(Rect::center)
    }

    /// The obstacle that the caller most needs to hear of: the one that covers most, and then a sure one.
    fn blame(&self, target: usize, outer: &[Obstacle], inner: &[usize]) -> Blocked {
        let area = self.views[target].area;
        if area.is_empty() {
            return Blocked::OffScreen;
        }
        let outer = outer.iter().filter(|obstacle| obstacle.standing <= Standing::Unknown);
        let inner = inner.iter().map(|view| (self.views[*view].area, Blocked::Covered(*view)));
        let all = outer.map(|obstacle| (obstacle.area, obstacle.blocked)).chain(inner);
        let weight = |(other, blocked): &(Rect, Blocked)| {
            let is_sure = !matches!(blocked, Blocked::Unsure(_));
            (other.within(area).size(), *blocked == Blocked::Keyboard, is_sure, -other.size())
        };
        match all.filter(|(other, _)| other.meets(area)).max_by_key(weight) {
            Some((_, blocked)) if area.narrowest() >= self.sliver => blocked,
            _ => Blocked::Sliver,
        }
    }
}
