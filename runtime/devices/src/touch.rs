//! What a touch or a key would press, judged on a tree.

use tapgate_sandbox::wit::screen::{Node, Traits, WindowKind};
use tapgate_sandbox::wit::types::Point;
use tapgate_shared::text::push_quoted;

use crate::reading::Reading;

/// A few paragraphs. Past it a label is cut, with a sign.
const LONGEST_NAME: usize = 1000;

/// A control with more labels is a panel, and only the label under the finger says what is pressed.
const MOST_LABELS: usize = 8;

#[derive(Clone, Copy)]
pub enum Touch {
    At(Point),
    /// By the enter or the centre key.
    Focused,
}

impl Touch {
    /// The control that takes it, or else the label that is there.
    pub fn control(self, reading: &Reading) -> Option<usize> {
        self.controls(reading).first().copied()
    }

    /// What a person would read on the thing that is pressed.
    pub fn labels(self, reading: &Reading) -> Vec<&str> {
        self.control(reading).map_or_else(Vec::new, |control| self.labels_of(control, reading))
    }

    pub fn name(self, reading: &Reading) -> String {
        let mut labels = self.labels(reading);
        labels.dedup();
        let id =
            self.control(reading).map(|node| reading.nodes[node].id.as_str()).filter(|id| !id.is_empty());
        match (&labels[..], id, self) {
            ([], Some(id), _) => format!("the unlabelled {}", Self::label(id)),
            ([], None, Self::At(Point { x, y })) => format!("the unlabelled point {x},{y}"),
            ([], None, Self::Focused) => "whatever has focus".into(),
            _ => labels.into_iter().map(Self::label).collect::<Vec<_>>().join(" "),
        }
    }

    /// As [`Self::name`], for a touch on this node.
    pub fn name_of(reading: &Reading, node: usize) -> String {
        let labels = Self::Focused.labels_of(node, reading).into_iter().map(Self::label);
        Some(labels.collect::<Vec<_>>().join(" "))
            .filter(|name| !name.is_empty())
            .unwrap_or_else(|| "unlabelled".into())
    }

    /// A label as the owner is shown it.
    pub fn label(label: &str) -> String {
        let mut shown = String::new();
        push_quoted(&mut shown, label, LONGEST_NAME);
        shown
    }

    /// Each thing that it may press, the likeliest first.
    pub fn controls(self, reading: &Reading) -> Vec<usize> {
        let mut controls = match self {
            Self::At(Point { x, y }) => reading.layout().takers_at((x, y)),
            Self::Focused => self.under(reading).last().copied().into_iter().collect(),
        };
        let takes_taps = Traits::CLICKABLE | Traits::LONG_CLICKABLE | Traits::EDITABLE;
        controls.retain(|node| reading.nodes[*node].traits.intersects(takes_taps));
        if controls.is_empty() {
            let is_labelled = |node: &usize| labels(&reading.nodes[*node]).next().is_some();
            controls.extend(self.under(reading).into_iter().rfind(is_labelled));
        }
        controls
    }

    pub fn labels_of(self, control: usize, reading: &Reading) -> Vec<&str> {
        let nodes = &reading.nodes;
        let all: Vec<&str> = reading.parts(control).flat_map(|node| labels(&nodes[node])).collect();
        if !all.is_empty() && all.len() <= MOST_LABELS {
            return all;
        }
        let is_around = |node: &usize| reading.ancestry(control).skip(1).any(|outer| outer == *node);
        let under_finger = self.under(reading).into_iter().filter(|node| !is_around(node));
        under_finger.flat_map(|node| labels(&nodes[node])).collect()
    }

    /// The nodes that can be seen where it lands, outermost first.
    fn under(self, reading: &Reading) -> Vec<usize> {
        match self {
            Self::At(Point { x, y }) => {
                let layout = reading.layout();
                layout.views_at((x, y)).filter(|node| !layout.is_hidden(*node)).collect()
            }
            Self::Focused => {
                let nodes = &reading.nodes;
                let focused =
                    || (0..nodes.len()).filter(|node| nodes[*node].traits.contains(Traits::FOCUSED));
                let stops = |node: &Node| {
                    node.traits.contains(Traits::CLICKABLE)
                        || reading.windows[node.window as usize].kind == WindowKind::Application
                };
                let window =
                    focused().map(|node| &nodes[node]).find(|node| stops(node)).map(|node| node.window);
                focused().filter(|node| Some(nodes[*node].window) == window).collect()
            }
        }
    }
}

/// A field's text is not its label, and may be private.
pub(crate) fn labels(node: &Node) -> impl Iterator<Item = &str> {
    let text = if node.traits.contains(Traits::EDITABLE) { "" } else { &node.text };
    [text, &node.description, &node.hint].into_iter().map(str::trim).filter(|label| !label.is_empty())
}
