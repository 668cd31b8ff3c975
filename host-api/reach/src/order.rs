//! Which of two views is in front.
//!
//! The helper, and a dump from Android 16, give each view's drawing order. An older dump lists siblings by
//! their places on the screen, and a web page in the order of its source, so there it is inferred or unknown.

use crate::Layout;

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
            return self.infer_front_on_web(web, early, late);
        }
        let (first, second) = (self.views[early_branch].area, self.views[late_branch].area);
        // Siblings in one place are listed as they are drawn, and a small thing lies on a large one.
        if first.contains(second) {
            return Some(late);
        }
        let scrolls =
            |view: usize, branch| self.views[view].scroller.is_some_and(|scroller| scroller >= branch);
        match (scrolls(early, early_branch), scrolls(late, late_branch)) {
            // A scrim or a page. A list of that size may as well have a button floating over it.
            _ if second.contains(first) => {
                let is_list = self.views[late_branch].scroller == Some(late_branch);
                (self.fills_window(late_branch, 50) && !is_list).then_some(late)
            }
            // Content scrolls under bars.
            (true, false) => Some(late),
            (false, true) => Some(early),
            _ => None,
        }
    }

    /// A fixed header comes before what it covers and a banner after, so the source's order alone says nothing.
    fn infer_front_on_web(&self, web: usize, early: usize, late: usize) -> Option<usize> {
        let (first, second) = (&self.views[early], &self.views[late]);
        let is_backdrop = |area: crate::Rect| area.fills(70, self.views[web].area);
        match () {
            () if is_backdrop(first.area) || is_backdrop(second.area) => Some(late),
            // The box of a link that wraps takes in its neighbours in the paragraph.
            () if first.parent != second.parent => None,
            () if first.area.contains(second.area) => Some(late),
            () => second.area.contains(first.area).then_some(early),
        }
    }
}
