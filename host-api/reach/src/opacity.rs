//! Whether a view hides what is behind it. No tree says so, and a list or a touch target is often transparent,
//! so this asks for evidence. A miss leaves a covered line in the outline; it never sends a touch astray.

use crate::layout::{Role, View};
use crate::order::Standing;
use crate::{Layout, Rect};

/// A group is a page or a panel when things that take touches fill this much of it, in hundredths. A page has
/// more margins and headings than a bar has.
const FILL_OF_A_PAGE: u32 = 60;
const FILL_OF_A_PANEL: u32 = 85;

/// The fill is sampled on a grid of this many points each way.
const GRID: i32 = 8;

impl Layout {
    pub(crate) fn is_opaque(&self, view: usize) -> bool {
        let facts = &self.views[view];
        *facts.is_opaque.get_or_init(|| match facts.role {
            _ if facts.unseen => false,
            Role::Control => {
                // A sheet over a whole video has a description too.
                let is_drawn = facts.has_text
                    || facts.holds_labels
                    || (facts.has_labels() && !self.fills_window(view, 25));
                is_drawn || self.buries(view, 1)
            }
            // An empty list shows the message behind it, which may be a control.
            Role::Scroller => facts.holds_labels && self.buries(view, 2),
            Role::Toolbar => false,
            Role::Plain => {
                // A lone control hides no more than its own place.
                let mut labelled = self.views[view..facts.end].iter().filter(|inner| inner.label.is_some());
                (labelled.nth(1).is_some() && self.is_filled(view))
                    || self.is_banner(view)
                    || self.replaces_title(view)
            }
        })
    }

    /// Whether `control` is a transparent sheet that takes the taps for the card in which `target` lies.
    pub(crate) fn catches_taps_for(&self, control: usize, target: usize) -> bool {
        let View { role, has_text, holds_labels, unseen, area, parent, .. } = self.views[control];
        let fits =
            |card: usize| area.fills(80, self.views[card].area) && self.views[card].area.fills(80, area);
        role == Role::Control
            && !(has_text || holds_labels || unseen)
            && !self.fills_window(control, 50)
            && parent.is_some_and(|parent| {
                self.is_inside(target, parent) && (fits(parent) || fits(self.branch(target, control)))
            })
    }

    /// The open drawer beside this child of a drawer layout. Its scrim is painted, and is in no tree.
    pub(crate) fn drawer_over(&self, content: usize) -> Option<usize> {
        let page = self.views[content].area;
        let parent = self.views[content].parent.filter(|parent| self.views[*parent].holds_drawers)?;
        self.children(parent).find(|drawer| {
            let View { area, unseen, .. } = self.views[*drawer];
            !unseen
                && area.width() < page.width()
                && area.within(page).fills(30, page)
                && (area.left <= page.left || area.right >= page.right)
        })
    }

    /// No app leaves a control in sight and out of reach, so what takes its touches hides it too.
    fn buries(&self, view: usize, count: usize) -> bool {
        let View { area, window, .. } = self.views[view];
        let mut buried = self.views.iter().enumerate().filter(|(place, other)| {
            (other.role, other.window) == (Role::Control, window)
                && other.has_labels()
                && area.contains(other.area)
                && !self.is_inside(*place, view)
                && !self.is_inside(view, *place)
                && self.standing(*place, view) == Standing::InFront
        });
        buried.nth(count - 1).is_some()
    }

    pub(crate) fn is_filled(&self, group: usize) -> bool {
        *self.views[group].is_filled.get_or_init(|| self.measure_fill(group))
    }

    fn measure_fill(&self, group: usize) -> bool {
        let View { area, end, .. } = self.views[group];
        let along = |start: i32, length: i32, step: i32| start + length * (2 * step + 1) / (2 * GRID);
        let point = |cell: i32| {
            (along(area.left, area.width(), cell % GRID), along(area.top, area.height(), cell / GRID))
        };
        let cells = |taken: Rect| {
            (0..GRID * GRID).filter(|cell| taken.holds(point(*cell))).fold(0_u64, |all, cell| all | 1 << cell)
        };
        let takers = self.views[group..end].iter().filter(|inner| inner.role != Role::Plain && !inner.unseen);
        let filled = takers.fold(0, |all, inner| all | cells(inner.area));
        let least = if self.fills_window(group, 40) { FILL_OF_A_PAGE } else { FILL_OF_A_PANEL };
        filled.count_ones() * 100 >= least * u64::BITS
    }

    /// A snackbar or a bar of totals: low, as wide as the window, and written on from side to side.
    fn is_banner(&self, group: usize) -> bool {
        let View { area, end, window, .. } = self.views[group];
        let inner = self.views[group + 1..end].iter().filter(|inner| inner.label.is_some());
        let written = inner.clone().fold(Rect::default(), |all, inner| all.around(inner.area));
        let is_wide = |part: Rect, whole: Rect, percent: i32| part.width() >= whole.width() / 100 * percent;
        !self.fills_window(group, 15)
            && is_wide(area, self.windows[window], 85)
            && is_wide(written, area, 60)
            && written.fills(30, area)
            && inner.clone().any(|inner| inner.has_text && inner.role == Role::Plain)
    }

    /// Two pages of plain text take few touches, but each has its title at the same height.
    fn replaces_title(&self, page: usize) -> bool {
        let title = |page: usize| {
            let mut inner = self.views[page..self.views[page].end].iter();
            let first = inner.find(|view| view.has_text && !view.area.is_empty())?;
            (first.role == Role::Plain && first.scroller.is_none()).then_some(first.area)
        };
        let is_level = |(one, other): (Rect, Rect)| one.within(other).height() > 0;
        let View { parent, area, .. } = self.views[page];
        let mut twins = parent.into_iter().flat_map(|parent| self.children(parent));
        self.fills_window(page, 70)
            && self.views[page..self.views[page].end]
                .iter()
                .filter(|inner| inner.label.is_some())
                .nth(1)
                .is_some()
            && twins.any(|twin| {
                twin != page
                    && self.views[twin].area == area
                    && title(twin).zip(title(page)).is_some_and(is_level)
            })
    }
}
