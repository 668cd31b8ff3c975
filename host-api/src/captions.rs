//! Which control a plain label names.

use crate::{Screen, Traits};

impl Screen {
    /// The slider, picker or dropdown that this node is, or is a part of.
    pub fn value_holder(&self, node: usize) -> Option<usize> {
        self.ancestry(node).find(|outer| {
            let class = &self.nodes()[*outer].class;
            self.is_slider(*outer) || class.ends_with("NumberPicker") || class.ends_with("Spinner")
        })
    }

    /// The element after a plain caption, if it is `usable` and close, and the caption is no footnote of the
    /// one before.
    pub(crate) fn captioned_by(&self, caption: usize, usable: impl Fn(&usize) -> bool) -> Option<usize> {
        let place = self.elements().iter().position(|element| element.labelled.contains(&caption))?;
        let element = self.elements()[place].node;
        let bounds = self.nodes()[caption].bounds;
        let gap_to = |place: usize| {
            let node = Some(self.elements().get(place)?.node).filter(&usable)?;
            let between = self.nodes()[node].bounds.intersection(bounds);
            Some((node, between.top.saturating_sub(between.bottom)))
        };
        let (control, gap) = gap_to(place + 1)?;
        if self.is_control(element) {
            // A settings row with its title and its slider inside it.
            let is_row =
                !self.nodes()[element].has(Traits::EDITABLE) && self.subtree(element).contains(&control);
            return is_row.then_some(control);
        }
        let is_plain = |place: usize| !self.is_control(self.elements()[place].node);
        let is_nearest = place.checked_sub(1).and_then(gap_to).is_none_or(|(_, other)| {
            gap < other || (gap == other && place.checked_sub(2).is_some_and(is_plain))
        });
        (gap < bounds.height() && is_nearest).then_some(control)
    }
}
