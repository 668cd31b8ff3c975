//! What a touch or a key would press, judged on a tree.

use tapgate_sandbox::wit::screen::{Node, Snapshot, Traits, WindowKind};
use tapgate_sandbox::wit::types::Point;

use crate::text::{folded, quoted};

/// A longer text is a message that speaks of money, and no button that spends it.
const LONGEST_BUTTON_LABEL: usize = 60;

/// A control with more labels is a panel, and only the label under the finger says what is pressed.
const MOST_LABELS: usize = 8;

#[derive(Clone, Copy)]
pub(super) enum Touch {
    At(Point),
    /// By the enter or the centre key.
    Focused,
}

impl Touch {
    /// The control that takes it, or else the label that is there.
    pub fn control(self, snapshot: &Snapshot) -> Option<usize> {
        let takes_touch = |node: &Node| {
            node.traits.intersects(Traits::CLICKABLE | Traits::LONG_CLICKABLE | Traits::EDITABLE)
        };
        let under = self.under(snapshot);
        let last = |wanted: &dyn Fn(&Node) -> bool| {
            under.iter().copied().rfind(|node| wanted(&snapshot.nodes[*node]))
        };
        last(&takes_touch).or_else(|| last(&|node| labels(node).next().is_some()))
    }

    /// What a person would read on the thing that is pressed.
    pub fn labels(self, snapshot: &Snapshot) -> Vec<&str> {
        let Some(control) = self.control(snapshot) else { return Vec::new() };
        let nodes = &snapshot.nodes;
        let is_inside = |node: usize| {
            std::iter::successors(Some(node), |node| nodes[*node].parent.map(|parent| parent as usize))
                .any(|outer| outer == control)
        };
        let inside: Vec<usize> = (control..nodes.len()).take_while(|node| is_inside(*node)).collect();
        // A button inside a row is pressed by itself, and not with the row.
        let own = |node: &usize| {
            let mut between =
                std::iter::successors(Some(*node), |node| nodes[*node].parent.map(|parent| parent as usize));
            between.find(|outer| *outer == control || nodes[*outer].traits.contains(Traits::CLICKABLE))
                == Some(control)
        };
        let all: Vec<&str> =
            inside.iter().filter(|node| own(node)).flat_map(|node| labels(&nodes[*node])).collect();
        let under_finger = self
            .under(snapshot)
            .into_iter()
            .filter(|node| *node >= control)
            .flat_map(|node| labels(&nodes[node]));
        if all.is_empty() || all.len() > MOST_LABELS { under_finger.collect() } else { all }
    }

    pub fn name(self, snapshot: &Snapshot) -> String {
        let mut labels = self.labels(snapshot);
        labels.dedup();
        let short = |label: &str| quoted(&label.chars().take(LONGEST_BUTTON_LABEL).collect::<String>());
        let id =
            self.control(snapshot).map(|node| snapshot.nodes[node].id.as_str()).filter(|id| !id.is_empty());
        match (&labels[..], id, self) {
            ([], Some(id), _) => format!("the unlabelled {}", short(id)),
            ([], None, Self::At(Point { x, y })) => format!("the unlabelled point {x},{y}"),
            ([], None, Self::Focused) => "whatever has focus".into(),
            _ => labels.into_iter().take(MOST_LABELS).map(short).collect::<Vec<_>>().join(" "),
        }
    }

    pub fn spends(self, snapshot: &Snapshot, words: &[String]) -> bool {
        let is_field =
            self.control(snapshot).is_some_and(|node| snapshot.nodes[node].traits.contains(Traits::EDITABLE));
        let labels =
            self.labels(snapshot).into_iter().filter(|label| label.chars().count() <= LONGEST_BUTTON_LABEL);
        !is_field && labels.map(folded).any(|label| words.iter().any(|word| has_word(&label, &folded(word))))
    }

    /// The nodes that it lands on in the topmost window that has a control or a label there, outermost first.
    pub fn under(self, snapshot: &Snapshot) -> Vec<usize> {
        let is_under = |node: &Node| match self {
            Self::At(Point { x, y }) => {
                (node.bounds.left..node.bounds.right).contains(&x)
                    && (node.bounds.top..node.bounds.bottom).contains(&y)
            }
            Self::Focused => node.traits.contains(Traits::FOCUSED),
        };
        let under = || (0..snapshot.nodes.len()).filter(|node| is_under(&snapshot.nodes[*node]));
        let stops = |node: &Node| {
            node.traits.contains(Traits::CLICKABLE)
                || snapshot.windows[node.window as usize].kind == WindowKind::Application
        };
        let window =
            under().map(|node| &snapshot.nodes[node]).find(|node| stops(node)).map(|node| node.window);
        under().filter(|node| Some(snapshot.nodes[*node].window) == window).collect()
    }
}

/// A field's text is not its label, and may be private.
fn labels(node: &Node) -> impl Iterator<Item = &str> {
    let text = if node.traits.contains(Traits::EDITABLE) { "" } else { &node.text };
    [text, &node.description, &node.hint].into_iter().map(str::trim).filter(|label| !label.is_empty())
}

/// "pay" is not in "display". Scripts without spaces have no such edges.
fn has_word(label: &str, word: &str) -> bool {
    let stands_alone = |start: usize| {
        let joined_before =
            label[..start].ends_with(char::is_lowercase) && word.starts_with(char::is_lowercase);
        let joined_after =
            label[start + word.len()..].starts_with(char::is_lowercase) && word.ends_with(char::is_lowercase);
        !joined_before && !joined_after
    };
    !word.is_empty() && label.match_indices(word).any(|(start, _)| stands_alone(start))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_spending_word_counts_only_as_a_word() {
        for (label, word, expected) in [
            ("pay $5", "pay", true),
            ("display", "pay", false),
            ("payments", "pay", false),
            ("立即支付", "支付", true),
            ("ok", "", false),
        ] {
            assert_eq!(has_word(label, word), expected, "{word} in {label}");
        }
    }
}
