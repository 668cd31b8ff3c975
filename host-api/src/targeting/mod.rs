//! Finding the element that a caller means. A tie is refused, never guessed.

mod absence;

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::matching::{Fit, Pattern, Strictness};
use crate::text::{normalized, quoted};
use crate::{Detail, Error, Node, Rect, Result, Screen, Traits};

const CANDIDATES_SHOWN: usize = 12;

/// Flatten this into a tool's arguments.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
pub struct Target {
    /// Such as e12
    pub r#ref: Option<String>,
    /// Its text, or the first words
    pub label: Option<String>,
    /// Resource id
    pub id: Option<String>,
    /// Picks the match nearest this label
    pub near: Option<String>,
    /// Picks among matches, from 0
    pub index: Option<u32>,
    /// Only the whole label
    #[serde(default)]
    pub exact: bool,
    /// Any part of a label
    #[serde(default)]
    pub contains: bool,
}

/// The kind of element that a tool can use. Matches of that kind beat all others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wanted {
    Anything,
    Field,
    Switch,
    /// A slider, a picker or a dropdown.
    Value,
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
            given.iter().find(|(_, text)| text.as_ref().is_some_and(|text| normalized(text).is_empty()))
        {
            return Err(Error::invalid(format!("`{name}` is empty. Give some text, or leave it out.")));
        }
        if self.r#ref.is_none() && self.label.is_none() && self.id.is_none() {
            return Err(Error::invalid("No target: give `ref`, `label` or `id`. `screen` shows them."));
        }
        if self.exact && self.contains {
            return Err(Error::invalid("`exact` cannot go with `contains`. Leave one out."));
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

    /// The best matches that can be seen, in reading order.
    pub fn matches(&self, screen: &Screen, wanted: Wanted) -> Result<Vec<usize>> {
        self.check()?;
        let mut matches = self.candidates(screen, wanted)?;
        if let Some(near) = &self.near {
            let anchors = anchors(screen, near);
            let distance = |node: &usize| {
                let possible = anchors.iter().filter(|anchor| !is_in_another_row(screen, *node, **anchor));
                possible.map(|anchor| distance(screen, *node, *anchor)).min()
            };
            let least = matches.iter().filter_map(distance).min();
            matches.retain(|node| least.is_some() && distance(node) == least);
        }
        Ok(match self.index {
            Some(index) => matches.get(index as usize).copied().into_iter().collect(),
            None => matches,
        })
    }

    /// The best match among the nodes that are wholly covered.
    pub fn covered_match(&self, screen: &Screen) -> Option<usize> {
        self.covered_fit(screen).map(|(_, node)| node)
    }

    /// What `label` has to fit.
    pub fn pattern(&self) -> Option<Pattern> {
        let strictness = match self {
            Self { exact: true, .. } => Strictness::Exact,
            Self { contains: true, .. } => Strictness::Contains,
            _ => Strictness::Start,
        };
        self.label.as_ref().map(|label| Pattern::new(label, strictness))
    }

    fn candidates(&self, screen: &Screen, wanted: Wanted) -> Result<Vec<usize>> {
        let (nodes, number) = (screen.nodes(), self.ref_number()?);
        let named = || (0..nodes.len()).filter(move |node| self.names(screen, *node, number));
        let usable = |node: &usize| match wanted {
            Wanted::Anything => true,
            Wanted::Field => parts(screen, *node).any(|part| part.has(Traits::EDITABLE)),
            Wanted::Switch => screen.switch_for(*node).is_some(),
            Wanted::Value => screen.value_holder(*node).is_some(),
        };
        let Some(pattern) = self.pattern() else {
            let shown = one_per_element(screen, named().filter(|node| screen.shows(*node)));
            return Ok(without_twins(screen, preferring(shown, usable), wanted));
        };
        let (fit, best) = best_labelled(screen, named(), &pattern);
        // "Save draft" does not stand in for a "Save" that is under the keyboard, nor Android's key for a tab.
        let fit = fit.filter(|_| !best.iter().any(|node| screen.window_of(*node).is_bar()));
        if fit < Some(Fit::Exact) && self.covered_fit(screen).is_some_and(|(covered, _)| Some(covered) > fit)
        {
            return Ok(Vec::new());
        }
        let mut found: Vec<usize> = best.iter().copied().filter(usable).collect();
        if matches!(wanted, Wanted::Field | Wanted::Value) {
            // A field that merely holds the words must not win over the field that has them as its caption.
            let is_named =
                |node: &usize| pattern.fits(&nodes[*node].hint) || pattern.fits(&nodes[*node].description);
            if !found.iter().any(is_named) {
                found.extend(best.iter().filter_map(|node| screen.captioned_by(*node, usable)));
                found.sort_unstable();
            }
            // Nor may a heading "Email" hide the field hinted "Email address".
            if found.is_empty() {
                found = best_labelled(screen, named().filter(usable), &pattern).1;
            }
        }
        Ok(without_twins(screen, if found.is_empty() { best } else { found }, wanted))
    }

    fn covered_fit(&self, screen: &Screen) -> Option<(Fit, usize)> {
        let (number, pattern) = (self.ref_number().ok()?, self.pattern());
        let covered = screen.covered().iter().rev().copied().filter(|node| self.names(screen, *node, number));
        let fit = |node: usize| match &pattern {
            Some(pattern) => fits_of(screen, node, pattern).into_iter().max().flatten(),
            None => Some(Fit::Exact),
        };
        covered.filter_map(|node| Some((fit(node)?, node))).max_by_key(|(fit, _)| *fit)
    }

    /// Whether the node agrees with `ref` and `id`.
    fn names(&self, screen: &Screen, node: usize, number: Option<u64>) -> bool {
        let has_id = |node: &Node, id: &str| node.id == id || node.short_id() == id.trim_start_matches('#');
        match (&self.label, number, &self.id) {
            (None, Some(number), None) => screen.nodes()[node].ref_ == Some(number),
            (None, None, Some(id)) => has_id(&screen.nodes()[node], id),
            (_, number, id) => {
                number.is_none_or(|number| parts(screen, node).any(|part| part.ref_ == Some(number)))
                    && id.as_ref().is_none_or(|id| parts(screen, node).any(|part| has_id(part, id)))
            }
        }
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

/// The elements that `near` names.
fn anchors(screen: &Screen, near: &str) -> Vec<usize> {
    best_labelled(screen, 0..screen.nodes().len(), &Pattern::new(near, Strictness::Start)).1
}

/// A row's ref, its title's label and its switch's id all name one element.
fn parts(screen: &Screen, node: usize) -> impl Iterator<Item = &Node> {
    let element = screen.element_of(node).into_iter();
    let parts = element.flat_map(|element| [element.node].into_iter().chain(element.switch));
    parts.chain([node]).map(|part| &screen.nodes()[part])
}

/// Of the elements that these nodes label, the ones that fit best, each as its best node, and how well.
fn best_labelled(
    screen: &Screen,
    nodes: impl Iterator<Item = usize>,
    pattern: &Pattern,
) -> (Option<Fit>, Vec<usize>) {
    let fits: Vec<(usize, [Option<Fit>; 3])> = nodes
        .filter(|node| screen.element_of(*node).is_some())
        .map(|node| (node, fits_of(screen, node, pattern)))
        .filter(|(_, fits)| fits.iter().any(Option::is_some))
        .collect();
    // The app's own "Home" comes before Android's key, however well that fits.
    let fits = preferring(fits, |(node, _)| !screen.window_of(*node).is_bar());
    let best = fits.iter().flat_map(|(_, fits)| *fits).max().flatten();

    // Each element's first best node, and which of text, description and hint fit that well.
    let mut elements = BTreeMap::<usize, (usize, u8)>::new();
    for (node, fits) in fits.iter().filter(|(_, fits)| fits.contains(&best)) {
        let element = screen.element_of(*node).map_or(*node, |element| element.node);
        let ways = fits.iter().fold(0, |ways, fit| ways << 1 | u8::from(*fit == best));
        elements.entry(element).or_insert((*node, 0)).1 |= ways;
    }
    let most = elements.values().map(|(_, ways)| ways.count_ones()).max();
    let best_nodes = elements.into_values().filter(|(_, ways)| Some(ways.count_ones()) == most);
    (best, best_nodes.map(|(node, _)| node).collect())
}

fn fits_of(screen: &Screen, place: usize, pattern: &Pattern) -> [Option<Fit>; 3] {
    let node = &screen.nodes()[place];
    let text = if node.has(Traits::PASSWORD) { "" } else { &node.text };
    let mut fits = [text, &node.description, &node.hint].map(|label| pattern.fit(label));
    // "Battery" is a row that has scrolled away, and not the status bar's "Battery 80 percent".
    if screen.window_of(place).is_bar() {
        return fits.map(|fit| fit.filter(|fit| *fit == Fit::Exact || pattern.takes_any_part()));
    }
    let is_field = node.has(Traits::EDITABLE);
    let shows_id = is_field || screen.element_of(place).is_some_and(|element| element.labelled.is_empty());
    if shows_id && fits == [None; 3] && pattern.fits_id(node.short_id(), is_field) {
        fits[0] = Some(Fit::Id);
    }
    fits
}

/// Those that are `wanted`, or all if none is.
fn preferring<T>(mut items: Vec<T>, wanted: impl Fn(&T) -> bool) -> Vec<T> {
    if items.iter().any(&wanted) {
        items.retain(wanted);
    }
    items
}

/// Keeps one of several ways to the same thing.
fn without_twins(screen: &Screen, mut found: Vec<usize>, wanted: Wanted) -> Vec<usize> {
    let nodes = screen.nodes();
    match wanted {
        // One touch reaches both of two elements that lie on each other, or a link and a text that is all link.
        Wanted::Anything => {
            found.reverse();
            found.dedup_by(|earlier, later| {
                let (outer, inner) = (&nodes[*earlier], &nodes[*later]);
                let is_its_link =
                    inner.is_link() && inner.parent() == Some(*earlier) && inner.text == outer.text;
                let is_twin = (outer.window, outer.bounds) == (inner.window, inner.bounds);
                if is_twin && screen.touch_point(*later).is_err() {
                    std::mem::swap(earlier, later);
                }
                is_its_link || is_twin
            });
            found.reverse();
        }
        // A row's title and its switch's description are two ways to one switch.
        Wanted::Switch => found.dedup_by_key(|node| screen.switch_for(*node).unwrap_or(*node)),
        Wanted::Value => found.dedup_by_key(|node| screen.value_holder(*node).unwrap_or(*node)),
        Wanted::Field => found.dedup(),
    }
    found
}

fn one_per_element(screen: &Screen, nodes: impl Iterator<Item = usize>) -> Vec<usize> {
    let mut seen = std::collections::HashSet::new();
    nodes.filter(|node| seen.insert(screen.element_of(*node).map_or(*node, |element| element.node))).collect()
}

/// Whether the node goes with another label than the anchor: one in its own row of a list, or one on its own line
/// when the anchor is far off.
fn is_in_another_row(screen: &Screen, node: usize, anchor: usize) -> bool {
    let nodes = screen.nodes();
    let row_of = |node: usize, other: usize| {
        screen.ancestry(node).take_while(|outer| !screen.subtree(*outer).contains(&other)).last()
    };
    let Some((own, other)) = row_of(node, anchor).zip(row_of(anchor, node)) else { return false };
    let element = screen.element_of(node).map_or(node, |element| element.node);
    let is_other_label =
        |label: &usize| !screen.subtree(element).contains(label) && !nodes[*label].text.is_empty();
    let are_like_rows = nodes[own]
        .parent()
        .is_some_and(|list| nodes[list].is_list() && !nodes[list].class.ends_with("WebView"))
        && (&nodes[own].class, &nodes[own].id) == (&nodes[other].class, &nodes[other].id);
    let is_level = |label: usize| {
        nodes[label].bounds.intersection(nodes[node].bounds).height() > 0 && !nodes[label].is_control()
    };
    let is_far = distance(screen, node, anchor).1 > screen.display().bounds().height() / 4;
    (are_like_rows && screen.subtree(own).any(|label| is_other_label(&label)))
        || (is_far && (0..nodes.len()).filter(is_other_label).any(is_level))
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

#[cfg(test)]
mod tests;
