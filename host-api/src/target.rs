//! Finding the element that a caller means. A tie is refused, never guessed.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::text::{closest, folded, quoted};
use crate::{Detail, Error, Node, Rect, Result, Screen, Traits};

const SUGGESTIONS: usize = 3;
const CANDIDATES_SHOWN: usize = 12;

/// Flatten this into a tool's arguments.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
pub struct Target {
    /// Such as e12
    pub r#ref: Option<String>,
    /// Text, description or hint
    pub label: Option<String>,
    /// Resource id
    pub id: Option<String>,
    /// Picks the match nearest this label
    pub near: Option<String>,
    /// Picks among matches, from 0
    pub index: Option<u32>,
}

/// The kind of element that a tool can use. Matches of that kind beat all others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wanted {
    Anything,
    Field,
    Switch,
}

/// How well a label fits. Later is better.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    /// The id of a control that has no label, which is what its line shows.
    Id,
    Partial,
    Exact,
}

impl Target {
    pub fn is_given(&self) -> bool {
        self.r#ref.is_some()
            || self.label.is_some()
            || self.id.is_some()
            || self.near.is_some()
            || self.index.is_some()
    }

    /// Refuses a target that no screen could match.
    pub fn check(&self) -> Result<()> {
        self.ref_number()?;
        let given = [("label", &self.label), ("id", &self.id), ("near", &self.near)];
        if let Some((name, _)) =
            given.iter().find(|(_, text)| text.as_ref().is_some_and(|text| folded(text).is_empty()))
        {
            return Err(Error::invalid(format!("`{name}` is empty. Give some text, or leave it out.")));
        }
        if self.r#ref.is_none() && self.label.is_none() && self.id.is_none() {
            return Err(Error::invalid("No target: give `ref`, `label` or `id`. `screen` shows them."));
        }
        Ok(())
    }

    /// The one node that is meant.
    pub fn find(&self, screen: &Screen, wanted: Wanted) -> Result<usize> {
        match self.matches(screen, wanted)?[..] {
            [node] => Ok(node),
            [] => Err(Error::failed(self.explain_absence(screen))),
            ref several => {
                let detail = Detail { bounds: true, whole_labels: false };
                let lines: Vec<String> =
                    several.iter().take(CANDIDATES_SHOWN).map(|node| screen.line(*node, detail)).collect();
                Err(Error::failed(format!(
                    "{} elements match {self}. Choose one by `ref`, or add `near` or `index`:\n{}",
                    several.len(),
                    lines.join("\n")
                )))
            }
        }
    }

    /// The best matches, in reading order.
    pub fn matches(&self, screen: &Screen, wanted: Wanted) -> Result<Vec<usize>> {
        self.check()?;
        let mut matches = self.candidates(screen, wanted)?;
        if let Some(near) = &self.near {
            let anchors = best_labelled(screen, 0..screen.nodes().len(), near);
            let distance = |node: &usize| anchors.iter().map(|anchor| distance(screen, *node, *anchor)).min();
            let least = matches.iter().filter_map(distance).min();
            matches.retain(|node| least.is_some() && distance(node) == least);
        }
        Ok(match self.index {
            Some(index) => matches.get(index as usize).copied().into_iter().collect(),
            None => matches,
        })
    }

    /// Why nothing matches, and what comes closest.
    pub fn explain_absence(&self, screen: &Screen) -> String {
        let count = self.candidates(screen, Wanted::Anything).map_or(0, |candidates| candidates.len());
        let missing_anchor = |near: &&String| best_labelled(screen, 0..screen.nodes().len(), near).is_empty();
        match (self, self.near.as_ref().filter(missing_anchor)) {
            (_, Some(near)) if count > 0 => no_label(screen, near),
            (Self { index: Some(index), .. }, _) if count > 0 => {
                format!("`index` is {index}, but it counts from 0 and there are fewer matches for {self}.")
            }
            (Self { r#ref: Some(_), label: None, id: None, .. }, _) => {
                format!("{self} is not on the screen now. Use a ref from the present screen.")
            }
            (Self { r#ref: None, label: Some(label), id: None, .. }, _) => no_label(screen, label),
            _ => format!("No element matches {self}."),
        }
    }

    fn candidates(&self, screen: &Screen, wanted: Wanted) -> Result<Vec<usize>> {
        let number = self.ref_number()?;
        let nodes = screen.nodes();
        // A row's ref, its title's label and its switch's id all name one element.
        let parts = |node: usize| {
            let element = screen.element_of(node).into_iter();
            element
                .flat_map(|element| [element.node].into_iter().chain(element.switch))
                .chain([node])
                .map(|part| &nodes[part])
        };
        let has_id = |node: &Node, id: &str| node.id == id || node.short_id() == id.trim_start_matches('#');
        let fits = |node: &usize| {
            screen.shows(*node)
                && match (&self.label, number, &self.id) {
                    (None, Some(number), None) => nodes[*node].ref_ == Some(number),
                    (None, None, Some(id)) => has_id(&nodes[*node], id),
                    (_, number, id) => {
                        number.is_none_or(|number| parts(*node).any(|part| part.ref_ == Some(number)))
                            && id.as_ref().is_none_or(|id| parts(*node).any(|part| has_id(part, id)))
                    }
                }
        };
        let usable = |node: &usize| match wanted {
            Wanted::Anything => true,
            Wanted::Field => parts(*node).any(|part| part.has(Traits::EDITABLE)),
            Wanted::Switch => screen.switch_for(*node).is_some(),
        };
        let fitting = (0..nodes.len()).filter(fits);
        let mut best = match &self.label {
            Some(label) => best_labelled(screen, fitting, label),
            None => one_per_element(screen, fitting),
        };
        if best.iter().any(usable) {
            best.retain(usable);
        } else if let (Some(label), Wanted::Field) = (&self.label, wanted) {
            // A caption "Email" must not hide the field hinted "Email address".
            let fields = best_labelled(screen, (0..nodes.len()).filter(fits).filter(usable), label);
            let captioned: Vec<usize> = best.iter().filter_map(|node| field_after(screen, *node)).collect();
            best = [fields, captioned].into_iter().find(|found| !found.is_empty()).unwrap_or(best);
        }
        if wanted == Wanted::Anything {
            // One touch reaches both of two elements that lie on each other, and the later one is on top.
            best.reverse();
            best.dedup_by_key(|node| (nodes[*node].window, nodes[*node].bounds));
            best.reverse();
        }
        if wanted == Wanted::Switch {
            // A row's title and its switch's description are two ways to one switch.
            best.dedup_by(|a, b| {
                screen.switch_for(*a).is_some() && screen.switch_for(*a) == screen.switch_for(*b)
            });
        }
        Ok(best)
    }

    fn ref_number(&self) -> Result<Option<u64>> {
        let parse = |text: &String| {
            text.trim().strip_prefix('e').and_then(|digits| digits.parse().ok()).ok_or_else(|| {
                Error::invalid(format!(
                    "`ref` must look like e12, not {}. `screen` shows the refs.",
                    quoted(text)
                ))
            })
        };
        self.r#ref.as_ref().map(parse).transpose()
    }
}

impl std::fmt::Display for Target {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let parts = [
            self.r#ref.as_ref().map(|name| format!("ref {}", name.trim())),
            self.label.as_deref().map(quoted),
            self.id.as_deref().map(|id| format!("id {}", quoted(id))),
            self.near.as_deref().map(|near| format!("near {}", quoted(near))),
        ];
        formatter.write_str(&parts.into_iter().flatten().collect::<Vec<_>>().join(" "))
    }
}

/// Of the elements that these nodes label, the ones that fit `label` best, each as its best node.
fn best_labelled(screen: &Screen, nodes: impl Iterator<Item = usize>, label: &str) -> Vec<usize> {
    let wanted = folded(label);
    let fits: Vec<(usize, [Option<Fit>; 3])> = nodes
        .filter(|node| screen.element_of(*node).is_some())
        .map(|node| (node, fits_of(screen, node, &wanted)))
        .filter(|(_, fits)| fits.iter().any(Option::is_some))
        .collect();
    let best = fits.iter().flat_map(|(_, fits)| *fits).max().flatten();

    // Each element's first best node, and which of text, description and hint fit that well.
    let mut elements = std::collections::BTreeMap::<usize, (usize, u8)>::new();
    for (node, fits) in fits.iter().filter(|(_, fits)| fits.contains(&best)) {
        let element = screen.element_of(*node).map_or(*node, |element| element.node);
        let ways = fits.iter().fold(0, |ways, fit| ways << 1 | u8::from(*fit == best));
        elements.entry(element).or_insert((*node, 0)).1 |= ways;
    }
    let most = elements.values().map(|(_, ways)| ways.count_ones()).max();
    elements.into_values().filter(|(_, ways)| Some(ways.count_ones()) == most).map(|(node, _)| node).collect()
}

fn fits_of(screen: &Screen, place: usize, wanted: &str) -> [Option<Fit>; 3] {
    let node = &screen.nodes()[place];
    let text = if node.has(Traits::PASSWORD) { "" } else { &node.text };
    let mut fits = [text, &node.description, &node.hint].map(|label| fit(label, wanted));
    let shows_id = node.has(Traits::EDITABLE)
        || screen.element_of(place).is_some_and(|element| element.labelled.is_empty());
    if shows_id
        && fits == [None; 3]
        && fit(&node.short_id().replace('_', " "), &wanted.replace('_', " ")).is_some()
    {
        fits[0] = Some(Fit::Id);
    }
    fits
}

fn fit(label: &str, wanted: &str) -> Option<Fit> {
    if label.is_empty() {
        return None;
    }
    let label = folded(label);
    // A part has to start a word: "OK" is not in "Bookmarks". Scripts without spaces have no such edge.
    let in_word = |character: char| character.is_ascii_digit() || character.is_lowercase();
    let starts_word = |start: usize| !(label[..start].ends_with(in_word) && wanted.starts_with(in_word));
    if label == wanted {
        Some(Fit::Exact)
    } else {
        label.match_indices(wanted).any(|(start, _)| starts_word(start)).then_some(Fit::Partial)
    }
}

/// The field that a plain caption names: the next element, if that is close and no field before it is as close.
fn field_after(screen: &Screen, caption: usize) -> Option<usize> {
    let place = screen.elements().iter().position(|element| element.node == caption)?;
    let caption = &screen.nodes()[caption];
    let field_at = |place: usize| {
        let node = screen.elements().get(place)?.node;
        let between = screen.nodes()[node].bounds.intersection(caption.bounds);
        screen.nodes()[node].has(Traits::EDITABLE).then(|| (node, between.top.saturating_sub(between.bottom)))
    };
    let (field, gap) = field_at(place + 1)?;
    let is_nearest = place.checked_sub(1).and_then(field_at).is_none_or(|(_, other)| gap < other);
    (!caption.is_control() && gap < caption.bounds.height() && is_nearest).then_some(field)
}

fn one_per_element(screen: &Screen, nodes: impl Iterator<Item = usize>) -> Vec<usize> {
    let mut seen = std::collections::HashSet::new();
    nodes.filter(|node| seen.insert(screen.element_of(*node).map_or(*node, |element| element.node))).collect()
}

/// Sharing a row counts for most, then standing level, then the gap.
fn distance(screen: &Screen, node: usize, anchor: usize) -> (usize, i32, i32) {
    let levels = screen.ancestry(anchor).position(|outer| screen.subtree(outer).contains(&node));
    let (a, b): (Rect, Rect) = (screen.nodes()[node].bounds, screen.nodes()[anchor].bounds);
    // Rectangles that only touch are further apart than ones that overlap.
    let gap = |start: i32, end: i32| start.saturating_sub(end).max(-1);
    let between = a.intersection(b);
    (levels.unwrap_or(usize::MAX), gap(between.top, between.bottom), gap(between.left, between.right))
}

fn no_label(screen: &Screen, label: &str) -> String {
    let labelled = screen.elements().iter().flat_map(|element| &element.labelled);
    let labels = labelled.filter_map(|node| Some((screen.nodes()[*node].labels().next()?, *node)));
    let names: Vec<String> =
        closest(label, labels, SUGGESTIONS).into_iter().map(|node| screen.name(node)).collect();
    let closest = if names.is_empty() { String::new() } else { format!(" Closest: {}.", names.join(", ")) };
    format!("No element is labelled {}.{closest}", quoted(label))
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::testing::screen;

    const SKETCH: &str = "
FrameLayout
 TextView clickable text=Settings desc=Settings
 TextView clickable text=Settings desc=Predicted:_Settings
 TextView clickable text=Bookmarks
 LinearLayout clickable
  TextView text=Wi-Fi
  Button clickable text=Forget
 LinearLayout clickable
  TextView text=Wi-Fi_calling
  Button clickable text=Forget
 TextView text=Email
 EditText editable id=mail hint=Email_address
 EditText editable password id=user_password
 TextView clickable text=打开设置页";

    #[track_caller]
    fn check(target: Value, wanted: Wanted, expected: &str) {
        let screen = screen(SKETCH);
        let target: Target = serde_json::from_value(target).unwrap();
        let found = target.find(&screen, wanted).map_or_else(|error| error.message, |node| screen.name(node));
        assert!(found.starts_with(expected), "{found}");
    }

    #[test]
    fn exact_beats_partial_and_both_beats_one() {
        check(json!({"label": "wi-fi"}), Wanted::Anything, "e4 \"Wi-Fi\"");
        check(json!({"label": "Settings"}), Wanted::Anything, "e1 ");
        check(json!({"label": "calling"}), Wanted::Anything, "e7 ");
        check(json!({"label": "设置"}), Wanted::Anything, "e13 ");
    }

    #[test]
    fn a_part_starts_a_word() {
        check(json!({"label": "OK"}), Wanted::Anything, "No element is labelled \"OK\".");
    }

    #[test]
    fn a_tie_is_refused_until_narrowed() {
        check(json!({"label": "Forget"}), Wanted::Anything, "2 elements match \"Forget\"");
        check(json!({"label": "Forget", "near": "Wi-Fi calling"}), Wanted::Anything, "e9 ");
        check(json!({"label": "Forget", "index": 0}), Wanted::Anything, "e6 ");
        check(json!({"label": "Forget", "index": 2}), Wanted::Anything, "`index` is 2");
        check(
            json!({"label": "Forget", "near": "Nowhere"}),
            Wanted::Anything,
            "No element is labelled \"Nowhere\"",
        );
    }

    #[test]
    fn typing_prefers_fields_and_knows_them_by_id() {
        check(json!({"label": "Email"}), Wanted::Anything, "e10 ");
        check(json!({"label": "Email"}), Wanted::Field, "e11 ");
        check(json!({"label": "Password"}), Wanted::Field, "e12 #user_password");
        check(json!({"id": "app:id/mail"}), Wanted::Field, "e11 ");
    }

    #[test]
    fn a_caption_names_the_field_under_it_and_a_footnote_does_not() {
        let screen = screen(
            "FrameLayout
 TextView text=Port at=0,0,500,50
 EditText editable at=0,60,500,160
 TextView text=Optional at=0,165,500,215
 EditText editable at=0,250,500,350",
        );
        let find = |label: &str| {
            Target { label: Some(label.into()), ..Target::default() }.find(&screen, Wanted::Field)
        };
        assert_eq!((find("Port"), find("Optional")), (Ok(2), Ok(3)));
    }

    #[test]
    fn two_elements_in_one_place_are_no_tie() {
        let screen =
            screen("FrameLayout\n View desc=Sort at=0,0,90,90\n View clickable desc=Sort at=0,0,90,90");
        let target = Target { label: Some("Sort".into()), ..Target::default() };
        assert_eq!(target.find(&screen, Wanted::Anything), Ok(2));
    }

    #[test]
    fn refs_are_checked_against_the_label_given_with_them() {
        check(json!({"ref": "e4", "label": "Wi-Fi"}), Wanted::Anything, "e4 ");
        check(json!({"ref": "e3", "label": "Wi-Fi"}), Wanted::Anything, "No element matches ref e3");
    }

    #[test]
    fn misses_say_what_to_do() {
        check(
            json!({"label": "Wifi"}),
            Wanted::Anything,
            "No element is labelled \"Wifi\". Closest: e4 \"Wi-Fi\", e7 \"Wi-Fi calling\".",
        );
        check(json!({"ref": "e99"}), Wanted::Anything, "ref e99 is not on the screen now.");
        check(json!({"ref": "seven"}), Wanted::Anything, "`ref` must look like e12");
        check(json!({"label": " "}), Wanted::Anything, "`label` is empty");
        check(json!({"index": 1}), Wanted::Anything, "No target");
    }
}
