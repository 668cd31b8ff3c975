//! Which of two views is in front.
//!
//! The helper, and a dump from Android 16, give each view's drawing order. An older dump lists siblings by
//! their places on the screen, and a web page in the order of its source, so there it is inferred or unknown.

use crate::Layout;
use crate::layout::{Role, View};

/// Where another view stands, as seen from a target. Later is farther back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Standing {
    InFront,
    Unknown,
    /// Inferred, so a touch still keeps clear of it where it can.
    LikelyBehind,
    Behind,
}

impl Layout {
    /// Of two views of one window, neither of which holds the other.
    pub(crate) fn standing(&self, target: usize, other: usize) -> Standing {
        let (mine, theirs) = (self.branch(target, other), self.branch(other, target));
        let (my_order, their_order) = (self.views[mine].order, self.views[theirs].order);
        if my_order != their_order {
            return if their_order > my_order { Standing::InFront } else { Standing::Behind };
        }
        let front = if target < other {
            self.infer_front((target, mine), (other, theirs))
        } else {
            self.infer_front((other, theirs), (target, mine))
        };
        match front {
            Some(front) if front == other => Standing::InFront,
            Some(_) => Standing::LikelyBehind,
            None => Standing::Unknown,
        }
    }

    /// The outermost view around `view` that does not hold `other`.
    pub(crate) fn branch(&self, view: usize, other: usize) -> usize {
        self.ancestry(view).take_while(|outer| !self.is_inside(other, *outer)).last().unwrap_or(view)
    }

    /// Each view comes with its branch.
    fn infer_front(
        &self,
        (early, early_branch): (usize, usize),
        (late, late_branch): (usize, usize),
    ) -> Option<usize> {
        if let Some(web) = self.views[early_branch].web {
            return self.infer_front_on_web(web, self.views[early_branch].parent.unwrap_or(web), early, late);
        }
        let (first, second) = (self.views[early_branch].area, self.views[late_branch].area);
        let is_large = |view: usize| self.fills_window(view, 50);
        let is_bar = |branch: usize| !self.fills_window(branch, 35);
        let scrolls =
            |view: usize, branch| self.views[view].scroller.is_some_and(|scroller| scroller >= branch);
        match () {
            () if self.drawer_over(late_branch) == Some(early_branch) => Some(early),
            () if self.drawer_over(early_branch) == Some(late_branch) => Some(late),
            () if self.is_trailing_barrier(late, late_branch) => Some(early),
            // Siblings in one place are listed as they are drawn.
            () if first == second => Some(late),
            // A small thing lies on a large one. But of two pages, or a page and a scrim, the one that reaches under the bars is listed
            // first wherever it is drawn.
            () if first.contains(second) => {
                let is_inset =
                    first.top <= self.windows[self.views[early].window].top && second.top > first.top;
                let is_a_page_too = is_inset
                    && second.fills(80, first)
                    && is_large(late_branch)
                    && (self.is_filled(late_branch)
                        || (early_branch..self.views[early_branch].end).any(|view| self.is_scrim(view)));
                // Two floating controls of about one size.
                let are_peers = !is_large(early_branch)
                    && !scrolls(early, early_branch)
                    && [early, late].iter().all(|view| self.views[*view].role == Role::Control)
                    && self.views[late].area.fills(40, self.views[early].area);
                (!is_a_page_too && !are_peers).then_some(late)
            }
            // A scrim, or a page over a page. Anything else that large may have the small thing floating over it.
            () if second.contains(first) => {
                let is_scrim = self.views[late].role == Role::Control && is_large(late);
                (is_scrim || is_large(early_branch)).then_some(late)
            }
            // Content scrolls under bars.
            () if scrolls(early, early_branch) && !scrolls(late, late_branch) && is_bar(late_branch) => {
                Some(late)
            }
            () if scrolls(late, late_branch) && !scrolls(early, early_branch) && is_bar(early_branch) => {
                Some(early)
            }
            () => None,
        }
    }

    fn is_scrim(&self, view: usize) -> bool {
        self.views[view].role == Role::Control && self.fills_window(view, 80)
    }

    /// Flutter lists a dialog's barrier after the dialog, and leaves out what is behind the barrier.
    fn is_trailing_barrier(&self, view: usize, branch: usize) -> bool {
        let barrier = &self.views[view];
        self.views[branch].parent.map(|parent| &self.views[parent]).is_some_and(|parent| {
            parent.is_bare_view
                && barrier.role == Role::Control
                && self.fills_window(view, 50)
                && !self.views[view + 1..parent.end].iter().any(View::has_labels)
        })
    }

    /// A fixed header comes before what it covers and a banner after, so the source's order alone says nothing.
    fn infer_front_on_web(&self, web: usize, group: usize, early: usize, late: usize) -> Option<usize> {
        let (first, second) = (&self.views[early], &self.views[late]);
        let is_large = |view: &View| view.area.fills(70, self.views[web].area);
        let is_scrim = is_large(second) && second.role == Role::Control && !second.holds_labels;
        match () {
            () if is_scrim || (is_large(first) && !is_large(second)) => Some(late),
            // Within one card or paragraph, the box of a link takes in the buttons and links beside its words.
            () if is_large(second) || (first.parent != second.parent && is_large(&self.views[group])) => None,
            () if first.area.contains(second.area) => Some(late),
            () => second.area.contains(first.area).then_some(early),
        }
    }
}
