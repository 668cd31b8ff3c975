//! From nodes to the things that a person would point at.

use crate::{Screen, Traits};

/// A tappable thing with more labels than this is a page or a panel, not a row or a card.
const MOST_LABELS_IN_A_ROW: usize = 8;

/// A control with the labels inside it, or a label by itself: one line of an outline.
#[derive(Debug)]
pub struct Element {
    pub node: usize,
    /// The nodes whose labels it shows.
    pub labelled: Vec<usize>,
    /// The node that is on or off: its own, or a row's one switch that takes no taps itself.
    pub switch: Option<usize>,
    /// How many controls it lies inside, not counting mere containers.
    pub depth: usize,
    /// It has no label, and is little more than the elements inside it. The outline leaves it out.
    pub is_container: bool,
}

#[derive(Default)]
pub(crate) struct Elements {
    pub all: Vec<Element>,
    /// For each node, the element that shows it.
    pub shown_by: Vec<Option<usize>>,
    pub covered: Vec<usize>,
    /// For each element, the control that it lies in.
    outers: Vec<Option<usize>>,
}

impl Elements {
    pub fn of(screen: &Screen) -> Self {
        let count = screen.nodes().len();
        let mut elements = Self { shown_by: vec![None; count], ..Self::default() };
        // For each node, the nearest control around it, and whether that control takes in its labels.
        let mut around: Vec<Option<(usize, bool)>> = vec![None; count];
        for (place, node) in screen.nodes().iter().enumerate() {
            let outer = node.parent().and_then(|parent| around[parent]);
            around[place] = outer;
            let (is_control, labelled) = (screen.is_control(place), node.labels().next().is_some());
            if !(is_control || labelled) || !screen.takes_room(place) {
                continue;
            }
            let switch = node.has(Traits::CHECKABLE).then_some(place);
            let joins = |row: &usize| {
                !node.takes_touches()
                    && !screen.is_slider(place)
                    && (switch.is_none() || elements.all[*row].switch.is_none())
            };
            let row = outer.and_then(|(element, is_row)| is_row.then_some(element)).filter(joins);
            // What shows of a row is still known by its label, and text goes to the focused field wherever it is.
            let is_kept = row.is_some_and(|row| screen.layout().is_row(elements.all[row].node))
                || (node.has(Traits::EDITABLE | Traits::FOCUSED) && screen.is_under_keyboard(place));
            if !is_kept && screen.layout().is_hidden(place) {
                elements.covered.push(place);
                continue;
            }
            let element = match row {
                Some(row) if labelled || switch.is_some() => row,
                Some(_) => continue,
                None => elements.begin(place, outer.map(|(element, _)| element)),
            };
            if row.is_none() && is_control {
                around[place] = Some((element, takes_in_labels(screen, place)));
            }
            elements.shown_by[place] = Some(element);
            let element = &mut elements.all[element];
            element.switch = element.switch.or(switch);
            element.labelled.extend(labelled.then_some(place));
        }
        elements.fold_containers(screen);
        elements
    }

    fn begin(&mut self, node: usize, outer: Option<usize>) -> usize {
        self.all.push(Element { node, labelled: Vec::new(), switch: None, depth: 0, is_container: false });
        self.outers.push(outer);
        self.all.len() - 1
    }

    fn fold_containers(&mut self, screen: &Screen) {
        let size = |element: &Element| screen.nodes()[element.node].bounds.area();
        let mut held = vec![0_i64; self.all.len()];
        for (element, outer) in self.all.iter().zip(&self.outers) {
            outer.iter().for_each(|outer| held[*outer] = held[*outer].saturating_add(size(element)));
        }
        for (place, held) in held.into_iter().enumerate() {
            let outer = self.outers[place].map(|outer| &self.all[outer]);
            let depth = outer.map_or(0, |outer| outer.depth + usize::from(!outer.is_container));
            let element = &mut self.all[place];
            let node = &screen.nodes()[element.node];
            let is_bare = held > 0
                && element.labelled.is_empty()
                && element.switch.is_none()
                && !node.is_list()
                && !node.has(Traits::EDITABLE)
                && screen.value_holder(element.node) != Some(element.node);
            // A picture with a small button in its corner is a target of its own.
            let is_mostly_others = held >= size(element) / 2 || !screen.layout().is_row(element.node);
            (element.depth, element.is_container) = (depth, is_bare && is_mostly_others);
        }
    }
}

fn takes_in_labels(screen: &Screen, control: usize) -> bool {
    // A form's root may have the focus, and is no row for that.
    let only_has_focus =
        !screen.nodes()[control].takes_touches() && !screen.nodes()[control].has(Traits::CHECKABLE);
    let mut labels = 0;
    screen.subtree(control).filter(|node| screen.takes_room(*node)).all(|node| {
        let node = &screen.nodes()[node];
        labels += usize::from(node.labels().next().is_some());
        labels <= MOST_LABELS_IN_A_ROW && !node.is_list() && !(only_has_focus && node.has(Traits::EDITABLE))
    })
}
