//! Which control a plain label names.

use crate::{Rect, Screen, Traits};

impl Screen {
    /// The slider, picker or dropdown that this node is, or is a part of.
    pub fn value_holder(&self, node: usize) -> Option<usize> {
        self.ancestry(node).find(|outer| {
            let class = &self.nodes()[*outer].class;
            self.is_slider(*outer)
                || class.ends_with("RatingBar")
                || class.ends_with("NumberPicker")
                || class.ends_with("Spinner")
        })
    }

    /// The `usable` element that a plain caption names: the one beside it, or else the one just under it.
    pub(crate) fn captioned_by(&self, caption: usize, usable: impl Fn(&usize) -> bool) -> Option<usize> {
        let element = self.element_of(caption)?.node;
        let window = self.nodes()[caption].window;
        let all = self.elements().iter().map(|element| element.node);
        let controls: Vec<usize> =
            all.filter(|node| self.nodes()[*node].window == window && usable(node)).collect();
        if self.is_control(element) {
            // A settings row with its title and its slider inside it.
            let mut inside = controls.into_iter().filter(|control| self.subtree(element).contains(control));
            return inside
                .next()
                .filter(|_| !self.nodes()[element].has(Traits::EDITABLE) && inside.next().is_none());
        }
        self.control_beside(caption, &controls).or_else(|| self.control_under(caption, &controls))
    }

    /// The nearest one on the same line, after the caption if there is one there.
    fn control_beside(&self, caption: usize, controls: &[usize]) -> Option<usize> {
        let own = self.nodes()[caption].bounds;
        let reads_leftwards = self.nodes()[caption].labels().any(|label| label.contains(is_right_to_left));
        let level = controls.iter().map(|control| (*control, self.nodes()[*control].bounds));
        let level = level.filter(|(_, other)| 2 * other.intersection(own).height() > own.height());
        let rank = |other: Rect| {
            let (between, is_before) =
                (other.intersection(own), (other.center().x < own.center().x) != reads_leftwards);
            (is_before && between.width() == 0, between.left.saturating_sub(between.right))
        };
        level.min_by_key(|(_, other)| rank(*other)).map(|(control, _)| control)
    }

    /// Unless another label stands between, or the caption is a footnote of the control above it.
    fn control_under(&self, caption: usize, controls: &[usize]) -> Option<usize> {
        let (control, gap) = self.next_in_column(caption, true)?;
        let is_footnote = self.next_in_column(caption, false).is_some_and(|(above, other)| {
            let has_own_caption =
                self.next_in_column(above, false).is_some_and(|(label, _)| !self.is_control(label));
            controls.contains(&above) && (other < gap || (other == gap && !has_own_caption))
        });
        let is_close = gap < 2 * self.nodes()[caption].bounds.height();
        (controls.contains(&control) && is_close && !is_footnote).then_some(control)
    }

    /// The nearest element straight below or above, and the gap to it.
    fn next_in_column(&self, node: usize, below: bool) -> Option<(usize, i32)> {
        let own = self.nodes()[node].bounds;
        let gap_to = |other: usize| {
            let bounds = self.nodes()[other].bounds;
            let is_that_way =
                if below { bounds.top > own.center().y } else { bounds.bottom < own.center().y };
            let between = bounds.intersection(own);
            let is_in_column = between.width() > 0 && self.nodes()[other].window == self.nodes()[node].window;
            (is_that_way && is_in_column)
                .then(|| (other, between.top.saturating_sub(between.bottom), between.width()))
        };
        let others = self.elements().iter().filter(|element| !element.is_container);
        let nearest =
            others.filter_map(|element| gap_to(element.node)).min_by_key(|(_, gap, shared)| (*gap, -shared));
        nearest.map(|(other, gap, _)| (other, gap))
    }
}

fn is_right_to_left(character: char) -> bool {
    ('\u{590}'..='\u{8ff}').contains(&character)
}
