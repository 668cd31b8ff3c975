//! Naming a control so that it can be found again. Unlike a caller's target, a name has to fit exactly:
//! nobody looks at the screen before a replayed tap.

use serde::{Deserialize, Serialize};
use tapgate_host_api::text::{folded, quoted};
use tapgate_host_api::{Element, Screen, Traits};

use tapgate_recognition::hash;
use tapgate_recognition::page::{in_front, list_around};

use crate::counts::without_counts;

/// The id of a row's title on Android's own pages of settings.
pub const PREFERENCE_TITLE: &str = "android:id/title";

/// A title and a summary.
const MOST_LABELS_OF_A_SETTING: usize = 2;
const LONGEST_WORDING: usize = 40;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Name {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    /// The label of the row that it belongs to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub near: Option<String>,
}

impl Name {
    /// The name that fits this element and no other on the screen, if there is one.
    pub fn of(screen: &Screen, element: &Element) -> Option<Self> {
        let plain = Self::describing(screen, element);
        let narrowed = Self { near: neighbour(screen, element).map(Into::into), ..plain.clone() };
        [plain, narrowed].into_iter().find(|name| name.find(screen) == [element.node])
    }

    /// The elements that it fits.
    pub fn find(&self, screen: &Screen) -> Vec<usize> {
        self.find_by(screen, folded)
    }

    /// The elements that it fits once `form` has been applied to both labels.
    pub fn find_by(&self, screen: &Screen, form: impl Fn(&str) -> String) -> Vec<usize> {
        let nodes = screen.nodes();
        let same = |label: &str, wanted: &str| form(label) == form(wanted);
        let ways = |element: &Element| match &self.label {
            Some(wanted) => caption(screen, element)
                .map_or(0, |node| nodes[node].labels().filter(|label| same(label, wanted)).count()),
            None => usize::from(self.id.is_some()),
        };
        let fits = |element: &&Element| {
            let mut parts = element.labelled.iter().chain([&element.node]).map(|part| &nodes[*part]);
            let is_near = |near: &String| neighbour(screen, element).is_some_and(|label| same(label, near));
            ways(element) > 0
                && self.id.as_ref().is_none_or(|id| parts.any(|part| part.short_id() == id || part.id == *id))
                && self.near.as_ref().is_none_or(is_near)
        };
        let fitting: Vec<&Element> = controls(screen).filter(fits).collect();
        // As for any target, a fit in both text and description beats a fit in one.
        let most = fitting.iter().map(|element| ways(element)).max();
        fitting
            .into_iter()
            .filter(|element| Some(ways(element)) == most)
            .map(|element| element.node)
            .collect()
    }

    pub fn describing(screen: &Screen, element: &Element) -> Self {
        let node = &screen.nodes()[element.node];
        let id = Some(node.short_id()).filter(|id| !id.is_empty());
        // What a field holds is not its name, and some drivers give its hint only while it is empty.
        let caption = caption(screen, element).filter(|_| !node.has(Traits::EDITABLE) || id.is_none());
        let label = caption.and_then(|caption| {
            let caption = &screen.nodes()[caption];
            if node.has(Traits::EDITABLE) { caption.labels().last() } else { caption.labels().next() }
        });
        Self {
            label: label.filter(|_| !node.has(Traits::PASSWORD) || !node.hint.is_empty()).map(Into::into),
            id: id.map(Into::into),
            near: row_label(screen, element).map(Into::into),
        }
    }
}

impl std::fmt::Display for Name {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let id = || format!("id {}", quoted(self.id.as_deref().unwrap_or_default()));
        formatter.write_str(&self.label.as_deref().map_or_else(id, quoted))?;
        self.near.iter().try_for_each(|near| write!(formatter, " near {}", quoted(near)))
    }
}

/// A name as the map keeps it: hashed, since a row's label may be a message.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trace {
    label: u32,
    rest: u32,
}

impl Trace {
    pub fn of(screen: &Screen, element: &Element) -> Self {
        Self::hashing(screen, element, without_counts)
    }

    /// Version 0.1.0 kept the counts in.
    pub fn find(self, screen: &Screen) -> Vec<usize> {
        let fits = |element: &&Element| {
            [without_counts, folded].into_iter().any(|form| Self::hashing(screen, element, form) == self)
        };
        controls(screen).filter(fits).map(|element| element.node).collect()
    }

    pub fn is_labelled(self, label: &str) -> bool {
        self.label == label_hash(label)
    }

    fn hashing(screen: &Screen, element: &Element, form: fn(&str) -> String) -> Self {
        let Name { label, id, near } = Name::describing(screen, element);
        let descriptions = caption(screen, element).map(|node| &screen.nodes()[node].description);
        let twice = label.is_some() && descriptions == label.as_ref();
        let rest = format!("{}|{}|{twice}", id.unwrap_or_default(), near.unwrap_or_default());
        Self { label: short_hash(&form(&label.unwrap_or_default())), rest: short_hash(&rest) }
    }
}

pub fn label_hash(label: &str) -> u32 {
    short_hash(&without_counts(label))
}

/// The label by which a person knows it.
pub fn label_of<'a>(screen: &'a Screen, element: &Element) -> Option<&'a str> {
    screen.nodes()[caption(screen, element)?].labels().next()?.lines().next()
}

/// The labels of the controls that look like part of the app, and not like someone's content: a message or a file
/// comes with a time or a size, or has a menu on a long press.
pub fn steady_labels(screen: &Screen) -> impl Iterator<Item = &str> {
    let is_steady = |element: &&Element| {
        let node = &screen.nodes()[element.node];
        let list = list_around(screen, element.node).map(|list| &screen.nodes()[list]);
        // An old list takes the taps for its rows.
        let is_control = node.traits.intersects(Traits::CLICKABLE | Traits::CHECKABLE)
            || list.is_some_and(|list| list.has(Traits::CLICKABLE) && node.id == PREFERENCE_TITLE);
        let is_like_content =
            element.labelled.len() > MOST_LABELS_OF_A_SETTING || node.has(Traits::LONG_CLICKABLE);
        is_control
            && !node.has(Traits::EDITABLE)
            && (list.is_none() || element.switch.is_some() || !is_like_content)
    };
    controls(screen)
        .filter(is_steady)
        .filter_map(|element| label_of(screen, element))
        .filter(|label| is_wording(label))
}

/// Whether it is short and has no number but a count, as an app's own words are.
pub fn is_wording(label: &str) -> bool {
    let label = without_counts(label);
    label.chars().count() <= LONGEST_WORDING && !label.contains(char::is_numeric) && !label.contains('@')
}

pub fn answers_dialog(screen: &Screen, element: &Element) -> bool {
    let (node, window) = (&screen.nodes()[element.node], screen.window_of(element.node).bounds);
    node.id.starts_with("android:id/button")
        || (node.class.ends_with("Button") && window.left > 0 && window.top > 0)
}

pub fn controls(screen: &Screen) -> impl Iterator<Item = &Element> {
    in_front(screen).filter_map(|node| screen.element_of(node).filter(|element| element.node == node))
}

/// A row's first text: a description of the whole row usually has its state in it.
fn caption(screen: &Screen, element: &Element) -> Option<usize> {
    let with_text = element.labelled.iter().find(|node| !screen.nodes()[**node].text.is_empty());
    with_text.or(element.labelled.first()).copied()
}

/// The first label of the list's row in which this is a lesser part, as a delete button is.
fn row_label<'a>(screen: &'a Screen, element: &Element) -> Option<&'a str> {
    let list =
        list_around(screen, element.node).filter(|list| !screen.nodes()[*list].class.ends_with("WebView"))?;
    let row = screen.ancestry(element.node).take_while(|outer| *outer != list).last()?;
    let first = screen.subtree(row).find(|node| !screen.nodes()[*node].text.is_empty())?;
    let is_apart =
        !screen.subtree(element.node).contains(&first) && !screen.nodes()[first].has(Traits::EDITABLE);
    is_apart.then(|| screen.nodes()[first].text.trim())
}

fn neighbour<'a>(screen: &'a Screen, element: &Element) -> Option<&'a str> {
    let own = screen.subtree(element.node);
    let is_other = |node: &usize| !own.contains(node) && !screen.nodes()[*node].has(Traits::EDITABLE);
    row_label(screen, element).or_else(|| {
        let mut around =
            screen.ancestry(element.node).flat_map(|outer| screen.subtree(outer)).filter(is_other);
        around.find_map(|node| screen.nodes()[node].labels().next())
    })
}

fn short_hash(text: &str) -> u32 {
    (hash(&folded(text)) >> 16) as u32
}
