//! Which element of a new tree is which of the last one. In doubt it is a new one: a stale ref is then
//! refused, which is safe, where a wrong match would tap something else.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use tapgate_sandbox::wit::scene::Layer;
use tapgate_sandbox::wit::screen::{Node, Traits, WindowKind};

use crate::reading::{Reading, view_facts};

/// What each label and control of a tree is known by.
pub(crate) struct Fingerprints {
    prints: Vec<Print>,
    activity: Option<String>,
}

struct Print {
    node: usize,
    key: u64,
    part: Part,
}

#[derive(Clone, Copy, PartialEq)]
enum Part {
    /// A label that stays put when the screen scrolls, such as its title.
    Landmark,
    Content,
    /// In a system bar or the keyboard.
    Aside,
}

#[derive(Default)]
pub(crate) struct RefTable {
    refs: HashMap<u64, (u64, Part)>,
    activity: Option<String>,
}

impl RefTable {
    /// The ref of each node that has one.
    pub fn assign(&mut self, new: Fingerprints, mut fresh: impl FnMut() -> u64) -> Vec<(usize, u64)> {
        // A dark screen hides its elements without ending them.
        if new.prints.is_empty() {
            return Vec::new();
        }
        if self.is_another_screen(&new) {
            self.refs.clear();
        }
        let number = |print: &Print| self.refs.get(&print.key).map(|(number, _)| *number);
        let assigned: Vec<(usize, u64)> =
            new.prints.iter().map(|print| (print.node, number(print).unwrap_or_else(&mut fresh))).collect();
        self.refs = new
            .prints
            .iter()
            .zip(&assigned)
            .map(|(print, (_, number))| (print.key, (*number, print.part)))
            .collect();
        self.activity = new.activity;
        assigned
    }

    /// Two pages of an app share their toolbar, but "Navigate up" on one is not that of the other.
    fn is_another_screen(&self, new: &Fingerprints) -> bool {
        if matches!((&self.activity, &new.activity), (Some(old), Some(new)) if old != new) {
            return true;
        }
        let had = |wanted: fn(Part) -> bool| self.refs.values().filter(|(_, part)| wanted(*part)).count();
        let kept = |wanted: fn(Part) -> bool| {
            new.prints.iter().filter(|print| wanted(print.part) && self.refs.contains_key(&print.key)).count()
        };
        let landmark = |part| part == Part::Landmark;
        let any = |part| part != Part::Aside;
        kept(landmark) < had(landmark) && 2 * kept(any) < had(any)
    }
}

impl Fingerprints {
    pub fn of(snapshot: &Reading) -> Self {
        let nodes = &snapshot.nodes;
        let names = names(nodes);
        let mut paths: Vec<(u64, bool)> = Vec::with_capacity(nodes.len());
        let mut prints = Vec::new();
        for (place, node) in nodes.iter().enumerate() {
            let window = &snapshot.windows[node.window as usize];
            let (above, scrolled) = match parent(node) {
                Some(parent) => {
                    let outer = &nodes[parent];
                    // Lists reuse their rows' views, so all that is in a row is known by the row's first label.
                    let row = names[place][0].filter(|_| holds_rows(outer));
                    (hash((paths[parent].0, &outer.description, row)), paths[parent].1 || is_list(outer))
                }
                None => (hash(&window.package), false),
            };
            paths.push((hash((above, &node.class, &node.id)), scrolled));
            if window.kind != WindowKind::Keyboard && needs_ref(node, &snapshot.extras.layers[place]) {
                let part = match () {
                    () if window.kind == WindowKind::System && !window.active => Part::Aside,
                    () if !scrolled && label(node).is_some() => Part::Landmark,
                    () => Part::Content,
                };
                prints.push(Print { node: place, key: hash((paths[place].0, names[place][0])), part });
            }
        }
        // A bare switch, or one of several "Delete" buttons, is known by the nearest other label.
        let nameless = |node: usize| {
            names[node][0].is_none() && !nodes[node].traits.intersects(Traits::EDITABLE | Traits::SCROLLABLE)
        };
        tell_apart(&mut prints, nameless, |node| {
            let mut around = std::iter::successors(parent(&nodes[node]), |outer| parent(&nodes[*outer]));
            hash(around.find_map(|outer| {
                names[outer].into_iter().flatten().find(|name| Some(*name) != names[node][0])
            }))
        });
        let place = |node: usize| hash((nodes[node].bounds.left, nodes[node].bounds.top));
        tell_apart(&mut prints, |_| false, place);
        tell_apart(&mut prints, |_| false, hash);
        Self { prints, activity: snapshot.app.as_ref().and_then(|app| app.activity.clone()) }
    }
}

/// Adds a `detail` to the keys that several nodes share, and to those that are `vague` even alone.
fn tell_apart(prints: &mut [Print], vague: impl Fn(usize) -> bool, detail: impl Fn(usize) -> u64) {
    let mut counts: HashMap<u64, u32> = HashMap::with_capacity(prints.len());
    for print in &*prints {
        *counts.entry(print.key).or_default() += 1;
    }
    for print in prints.iter_mut().filter(|print| counts[&print.key] > 1 || vague(print.node)) {
        print.key = hash((print.key, detail(print.node)));
    }
}

/// The first two different labels of each node and what it holds. A list is not named by its passing rows.
fn names(nodes: &[Node]) -> Vec<[Option<u64>; 2]> {
    let mut names = vec![[None; 2]; nodes.len()];
    let put_first = |first: [Option<u64>; 2], rest: [Option<u64>; 2]| {
        let mut all = first.into_iter().chain(rest).flatten();
        let first = all.next();
        [first, all.find(|name| Some(*name) != first)]
    };
    for (place, node) in nodes.iter().enumerate().rev() {
        let inner = if is_list(node) { [None; 2] } else { names[place] };
        names[place] = put_first([label(node), None], inner);
        if let Some(parent) = parent(node) {
            names[parent] = put_first(names[place], names[parent]);
        }
    }
    names
}

/// What a field holds is not its name.
fn label(node: &Node) -> Option<u64> {
    let text = if node.traits.contains(Traits::EDITABLE) { "" } else { &node.text };
    let labels = [text, &node.description, &node.hint];
    labels.iter().any(|label| !label.is_empty()).then(|| hash(labels))
}

fn needs_ref(node: &Node, layer: &Layer) -> bool {
    let facts = view_facts(node, layer);
    node.traits.intersects(Traits::CHECKABLE | Traits::SCROLLABLE | Traits::FOCUSED)
        || label(node).is_some()
        || (!facts.unseen && (facts.takes_taps || node.class.ends_with("SeekBar")))
}

fn is_list(node: &Node) -> bool {
    node.traits.contains(Traits::SCROLLABLE) && !node.traits.contains(Traits::EDITABLE)
}

fn holds_rows(node: &Node) -> bool {
    is_list(node) && !["ScrollView", "WebView", "ViewPager"].iter().any(|class| node.class.ends_with(class))
}

fn parent(node: &Node) -> Option<usize> {
    node.parent.map(|parent| parent as usize)
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

#[cfg(test)]
mod tests {
    use tapgate_android::{Tree, parse_dump};

    use super::*;

    /// A page with a title, a back button and a list whose rows each have a switch and a "Delete" button.
    fn page(title: &str, rows: &[&str]) -> Reading {
        let node = |class: &str, more: &str, inner: &str| {
            format!(r#"<node class="{class}" bounds="[0,0][9,9]" {more}>{inner}</node>"#)
        };
        let text = |class: &str, text: &str| node(class, &format!(r#"text="{text}""#), "");
        let row = |name: &&str| {
            let switch = node("Switch", r#"checkable="true""#, "");
            node(
                "Row",
                r#"clickable="true""#,
                &[text("Text", name), switch, text("Button", "Delete")].concat(),
            )
        };
        let list = node("List", r#"scrollable="true""#, &rows.iter().map(row).collect::<String>());
        let root = node("Frame", "", &[text("Button", "Back"), text("Text", title), list].concat());
        let windows = parse_dump(format!("<hierarchy>{root}</hierarchy>").as_bytes()).unwrap();
        crate::snapshot::of(Tree { windows, ..Tree::default() })
    }

    /// The refs of each page in turn: back, title, list, then row, name, switch and button for each row.
    fn refs(pages: &[Reading]) -> Vec<Vec<u64>> {
        let (mut table, mut numbers) = (RefTable::default(), 1..);
        let mut assign = |page| table.assign(Fingerprints::of(page), || numbers.next().unwrap());
        pages.iter().map(|page| assign(page).into_iter().map(|(_, number)| number).collect()).collect()
    }

    #[test]
    fn refs_follow_their_row_through_a_scroll() {
        let refs = refs(&[page("Mail", &["Ada", "Bob"]), page("Mail", &["Bob", "Cy"])]);
        assert_eq!(refs[0], [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11]);
        assert_eq!(refs[1], [1, 2, 3, 8, 9, 10, 11, 12, 13, 14, 15]);
    }

    #[test]
    fn a_row_that_takes_the_place_of_another_gets_none_of_its_refs() {
        assert_eq!(refs(&[page("Mail", &["Ada"]), page("Mail", &["Bob"])])[1], [1, 2, 3, 8, 9, 10, 11]);
    }

    #[test]
    fn another_page_keeps_no_ref_and_going_back_revives_none() {
        let refs = refs(&[page("Mail", &["Ada"]), page("Spam", &["Bob"]), page("Mail", &["Ada"])]);
        assert_eq!((refs[1][0], refs[2][0]), (8, 15));
    }

    #[test]
    fn a_changing_label_costs_only_its_own_ref() {
        assert_eq!(refs(&[page("1 new", &["Ada"]), page("2 new", &["Ada"])])[1], [1, 8, 3, 4, 5, 6, 7]);
    }

    #[test]
    fn twins_get_different_refs() {
        assert_eq!(refs(&[page("Mail", &["Ada", "Ada"])])[0], (1..=11).collect::<Vec<_>>());
    }
}
