//! Which nodes a selector means, in Maestro's order.

use std::fmt;

use tapgate_flows::{Relation, Selector, State, Trait};
use tapgate_host_api::host::scene::Abilities;
use tapgate_host_api::text::quoted;
use tapgate_host_api::{Rect, Screen, Traits};

use crate::failure::{Failure, Result};
use crate::pattern::Pattern;

/// In UTF-16 units.
const LONG_TEXT: usize = 200;

/// A selector with its values filled in.
pub struct Query {
    /// For all but the texts and the relations.
    selector: Selector,
    text: Option<Pattern>,
    id: Option<Pattern>,
    pub index: Option<i64>,
    relations: Vec<(Relation, Query)>,
}

/// The nodes of a screen that Maestro would have in its tree.
struct Tree<'a> {
    screen: &'a Screen,
    is_there: Vec<bool>,
}

impl Query {
    pub fn new(selector: &Selector, fill: &mut dyn FnMut(&str) -> Result<String>) -> Result<Self> {
        let [text, id, index] = [&selector.text, &selector.id, &selector.index]
            .map(|part| part.as_deref().map(&mut *fill).transpose());
        let index = index?.map(|index| {
            let number = index.trim().parse::<f64>().map(|number| number as i64);
            number.map_err(|_| {
                Failure::broken(format!("`index` is {}, and has to be a number.", quoted(&index)))
            })
        });
        let relations =
            selector.relations.iter().map(|(relation, other)| Ok((*relation, Self::new(other, fill)?)));
        Ok(Self {
            relations: relations.collect::<Result<_>>()?,
            selector: Selector { relations: Vec::new(), ..selector.clone() },
            text: text?.map(Pattern::new),
            id: id?.map(Pattern::new),
            index: index.transpose()?,
        })
    }

    pub fn text(&self) -> Option<&str> {
        self.text.as_ref().map(|text| text.written.as_str())
    }

    /// The first is the one that Maestro takes.
    pub fn matches(&self, screen: &Screen) -> Vec<usize> {
        let tree = Tree::of(screen);
        self.select(&tree, &self.scope(&tree))
    }

    /// A toast has only its text.
    pub fn toast<'a>(&self, screen: &'a Screen) -> Option<&'a String> {
        let is_only_text =
            self.selector == Selector { text: self.selector.text.clone(), ..Selector::default() };
        let text = self.text.as_ref().filter(|_| is_only_text && self.relations.is_empty())?;
        screen.snapshot().toasts.iter().find(|toast| text.fits_label(toast))
    }

    /// All nodes, or with `childOf` the first match of that and all inside it.
    fn scope(&self, tree: &Tree) -> Vec<usize> {
        let parent = self.relations.iter().find(|(relation, _)| *relation == Relation::ChildOf);
        let range = parent.map_or(0..tree.is_there.len(), |(_, parent)| {
            parent.select(tree, &parent.scope(tree)).first().map_or(0..0, |node| tree.screen.subtree(*node))
        });
        range.filter(|node| tree.is_there[*node]).collect()
    }

    /// `nodes` are in the order of the tree.
    fn select(&self, tree: &Tree, nodes: &[usize]) -> Vec<usize> {
        let mut found = if self.has_own_marks() { self.innermost(tree, nodes) } else { nodes.to_vec() };
        found.retain(|node| nodes.binary_search(node).is_ok());
        self.narrow(tree, nodes, found)
    }

    fn narrow(&self, tree: &Tree, nodes: &[usize], mut found: Vec<usize>) -> Vec<usize> {
        for (relation, other) in self.relations.iter().filter(|(relation, _)| *relation != Relation::ChildOf)
        {
            if *relation == Relation::ContainsDescendant {
                let holders = other.holders(tree, nodes);
                found.retain(|node| holders[*node]);
                continue;
            }
            let others = other.select(tree, nodes);
            found.retain(|node| others.iter().any(|other| tree.relates(*node, *relation, *other)));
        }
        let Some(index) = self.index else {
            found.sort_by_key(|node| !tree.screen.nodes()[*node].has(Traits::CLICKABLE));
            return found;
        };
        found.sort_by_key(|node| (tree.bounds(*node).top, tree.bounds(*node).left));
        let place = usize::try_from(if index < 0 { found.len() as i64 + index } else { index });
        place.ok().and_then(|place| found.get(place)).copied().into_iter().collect()
    }

    /// For each node, whether a match lies inside it. Maestro judges each descendant as if it were alone on the screen.
    fn holders(&self, tree: &Tree, nodes: &[usize]) -> Vec<bool> {
        let (marked, mut holders) =
            (self.has_own_marks().then(|| self.innermost(tree, nodes)), vec![false; tree.is_there.len()]);
        for &node in marked.as_deref().unwrap_or(nodes) {
            let inside: Vec<usize> =
                tree.screen.subtree(node).filter(|inner| tree.is_there[*inner]).collect();
            let is_beside = |(relation, _): &(Relation, Query)| {
                ![Relation::ContainsChild, Relation::ContainsDescendant, Relation::ChildOf].contains(relation)
            };
            if !self.relations.iter().any(is_beside) && !self.narrow(tree, &inside, vec![node]).is_empty() {
                tree.screen.ancestry(node).skip(1).for_each(|outer| holders[outer] = true);
            }
        }
        holders
    }

    /// Those that fit, and hold no other that does.
    fn innermost(&self, tree: &Tree, nodes: &[usize]) -> Vec<usize> {
        let fitting: Vec<usize> = nodes.iter().copied().filter(|node| self.fits(tree, *node)).collect();
        let holds_next = |place: usize| {
            fitting.get(place + 1).is_some_and(|next| tree.screen.subtree(fitting[place]).contains(next))
        };
        (0..fitting.len()).filter(|place| !holds_next(*place)).map(|place| fitting[place]).collect()
    }

    fn has_own_marks(&self) -> bool {
        let Selector { text, id, width, height, traits, states, .. } = &self.selector;
        text.is_some()
            || id.is_some()
            || width.is_some()
            || height.is_some()
            || !traits.is_empty()
            || !states.is_empty()
    }

    fn fits(&self, tree: &Tree, place: usize) -> bool {
        let (node, bounds, selector) = (&tree.screen.nodes()[place], tree.bounds(place), &self.selector);
        let error = tree.screen.detail(place).map(|detail| &detail.error).filter(|error| !error.is_empty());
        let is_about = |wanted: Option<i32>, length: i32| {
            wanted.is_none_or(|wanted| wanted.abs_diff(length) as i64 <= selector.tolerance.into())
        };
        let has_state = |(state, wanted): &(State, bool)| {
            *wanted
                == node.has(match state {
                    State::Enabled => Traits::ENABLED,
                    State::Selected => Traits::SELECTED,
                    State::Checked => Traits::CHECKED,
                    State::Focused => Traits::FOCUSED,
                })
        };
        let has_trait = |wanted: &Trait| match wanted {
            // On Android every node has a text, if only an empty one.
            Trait::Text => true,
            Trait::Square => (1.0 - bounds.width() as f32 / bounds.height() as f32).abs() < 0.03,
            Trait::LongText => node.text.encode_utf16().count() > LONG_TEXT,
        };
        selector.states.iter().all(has_state)
            && selector.traits.iter().all(has_trait)
            && is_about(selector.width, bounds.width())
            && is_about(selector.height, bounds.height())
            && self.id.as_ref().is_none_or(|id| {
                id.fits(&node.id) || node.id.rsplit_once('/').is_some_and(|(_, short)| id.fits(short))
            })
            && self.text.as_ref().is_none_or(|text| {
                [&node.text, &node.hint, &node.description]
                    .into_iter()
                    .chain(error)
                    .any(|label| text.fits_label(label))
            })
    }
}

impl<'a> Tree<'a> {
    fn of(screen: &'a Screen) -> Self {
        let (nodes, display) = (screen.nodes(), screen.display().bounds());
        let mut is_seen = Vec::with_capacity(nodes.len());
        for (place, node) in nodes.iter().enumerate() {
            let is_ours = node.is_link() || node.is_picture_text();
            is_seen.push(
                !is_ours
                    && !screen.abilities(place).contains(Abilities::UNSEEN)
                    && node.parent().is_none_or(|parent| is_seen[parent]),
            );
        }
        // A node with no area stays only for the sake of what is inside it.
        let mut is_there = vec![false; nodes.len()];
        for (place, node) in nodes.iter().enumerate().rev() {
            is_there[place] =
                is_seen[place] && (is_there[place] || node.bounds.intersection(display).area() > 0);
            if let Some(parent) = node.parent() {
                is_there[parent] |= is_there[place];
            }
        }
        Self { screen, is_there }
    }

    fn bounds(&self, node: usize) -> Rect {
        shown_bounds(self.screen, node)
    }

    /// Maestro compares only the top left corners, and takes no account of distance.
    fn relates(&self, node: usize, relation: Relation, other: usize) -> bool {
        let (mine, theirs) = (self.bounds(node), self.bounds(other));
        match relation {
            Relation::Below => mine.top > theirs.top,
            Relation::Above => mine.top < theirs.top,
            Relation::LeftOf => mine.left < theirs.left,
            Relation::RightOf => mine.left > theirs.left,
            _ => self.screen.nodes()[other].parent() == Some(node),
        }
    }
}

pub fn shown_bounds(screen: &Screen, node: usize) -> Rect {
    screen.nodes()[node].bounds.intersection(screen.display().bounds())
}

impl fmt::Display for Query {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Selector { width, height, traits, states, .. } = &self.selector;
        let key = |name: &dyn fmt::Debug| format!("{name:?}").to_lowercase();
        let texts = [("text", &self.text), ("id", &self.id)];
        let texts = texts
            .into_iter()
            .filter_map(|(key, pattern)| Some(format!("{key}: {}", quoted(&pattern.as_ref()?.written))));
        let numbers =
            [("width", width.map(i64::from)), ("height", height.map(i64::from)), ("index", self.index)];
        let parts = texts
            .chain(numbers.into_iter().filter_map(|(key, number)| Some(format!("{key}: {}", number?))))
            .chain(traits.iter().map(|one| key(one)))
            .chain(states.iter().map(|(state, wanted)| format!("{}: {wanted}", key(state))))
            .chain(self.relations.iter().map(|(relation, other)| format!("{relation:?}: {other}")));
        write!(formatter, "{{{}}}", Vec::from_iter(parts).join(", "))
    }
}
