//! Saying why a target is not there, and what to try.

use super::{Target, Wanted, anchors};
use crate::Screen;
use crate::text::{closest, normalized, quoted};

const SUGGESTIONS: usize = 3;

impl Target {
    /// Why nothing matches, what comes closest, and whether scrolling may bring it.
    pub fn explain_absence(&self, screen: &Screen) -> String {
        let mut explanation = self.explain_absence_here(screen);
        if self.covered_match(screen).is_none() {
            explanation.extend(
                screen
                    .keyboard_covers_more()
                    .then_some(" It may be under the keyboard: try `hide_keyboard`."),
            );
            explanation.extend(screen.more_to_scroll().filter(|_| self.r#ref.is_none()));
        }
        explanation
    }

    /// As [`Self::explain_absence`], for a caller that has scrolled already.
    pub fn explain_absence_here(&self, screen: &Screen) -> String {
        let count = self.candidates(screen, Wanted::Anything).map_or(0, |candidates| candidates.len());
        let missing_anchor = self.near.as_ref().filter(|near| anchors(screen, near).is_empty());
        let covered = self.covered_match(screen).filter(|_| count == 0);
        match (self, missing_anchor, covered) {
            _ if screen.frozen_app().is_some() => format!("{self} cannot be looked for."),
            (_, _, Some(node)) => {
                let holders = self.label.as_ref().and_then(|label| holders(screen, label));
                screen.explain_cover(node) + &holders.unwrap_or_default()
            }
            (_, Some(near), _) if count > 0 => no_label(screen, near),
            (Self { index: Some(index), .. }, ..) if count > 0 => {
                format!("`index` is {index}, but it counts from 0 and there are fewer matches for {self}.")
            }
            (Self { r#ref: Some(_), label: None, id: None, .. }, ..) => {
                format!("{self} is not on the screen now. Use a ref from the present screen.")
            }
            (Self { r#ref: None, label: Some(label), id: None, .. }, ..) => no_label(screen, label),
            _ => format!("No element matches {self}."),
        }
    }
}

fn no_label(screen: &Screen, label: &str) -> String {
    let alike = || {
        let labels = labelled(screen).filter_map(|node| Some((screen.nodes()[node].labels().next()?, node)));
        names(screen, closest(label, labels, SUGGESTIONS)).map(|names| format!(" Closest: {names}."))
    };
    format!(
        "No element is labelled {}.{}",
        quoted(label),
        holders(screen, label).or_else(alike).unwrap_or_default()
    )
}

/// The labels of which the caller's words are a part. They may well mean something else.
fn holders(screen: &Screen, label: &str) -> Option<String> {
    let wanted = normalized(label);
    let holds =
        |node: &usize| screen.nodes()[*node].labels().any(|label| normalized(label).contains(&wanted));
    let names = names(screen, labelled(screen).filter(holds).take(SUGGESTIONS).collect())?;
    Some(format!(" These only hold it: {names}. If you mean one, give its `ref`, or add `contains: true`."))
}

fn labelled(screen: &Screen) -> impl Iterator<Item = usize> {
    screen.elements().iter().flat_map(|element| &element.labelled).copied()
}

fn names(screen: &Screen, nodes: Vec<usize>) -> Option<String> {
    let names: Vec<String> = nodes.into_iter().map(|node| screen.name(node)).collect();
    (!names.is_empty()).then(|| names.join(", "))
}
