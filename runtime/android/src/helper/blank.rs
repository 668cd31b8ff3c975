//! Telling an app that has yet to describe its screen from one that never will.
//!
//! Flutter builds its nodes only once an accessibility client has connected, so a new helper's first tree of
//! it is empty. A game's always is.

use std::collections::HashSet;

use parking_lot::Mutex;

use crate::{Node, NodeFlags, Tree, Window};

/// The apps that stayed blank when they were waited for. It outlasts each helper.
#[derive(Default)]
pub(super) struct BlankApps(Mutex<HashSet<String>>);

impl BlankApps {
    /// Whether the app in front is blank, and not known to stay so.
    pub(super) fn may_fill(&self, tree: &Tree) -> bool {
        active(tree).is_some_and(|window| is_blank(window) && !self.0.lock().contains(&window.package))
    }

    pub(super) fn note_still_blank(&self, tree: &Tree) {
        self.0.lock().extend(active(tree).map(|window| window.package.clone()));
    }

    /// An app that was only slow to start is waited for again next time.
    pub(super) fn note_if_filled(&self, tree: &Tree) {
        if let Some(window) = active(tree).filter(|window| !is_blank(window)) {
            self.0.lock().remove(&window.package);
        }
    }
}

fn active(tree: &Tree) -> Option<&Window> {
    tree.windows.iter().find(|window| window.active && !window.nodes.is_empty())
}

fn is_blank(window: &Window) -> bool {
    let is_bare = |node: &Node| {
        node.text.is_empty()
            && node.description.is_empty()
            && !node.flags.intersects(NodeFlags::CLICKABLE | NodeFlags::EDITABLE | NodeFlags::SCROLLABLE)
    };
    window.nodes.iter().all(is_bare)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tree(package: &str, text: &str) -> Tree {
        let nodes = vec![Node { text: text.to_owned(), ..Node::default() }];
        let window = Window { package: package.to_owned(), active: true, nodes, ..Window::default() };
        Tree { windows: vec![window], ..Tree::default() }
    }

    #[test]
    fn an_app_that_stays_blank_is_waited_for_once() {
        let (apps, game) = (BlankApps::default(), tree("a.game", ""));
        assert!(apps.may_fill(&game) && !apps.may_fill(&tree("a.game", "Play")));
        apps.note_still_blank(&game);
        apps.note_if_filled(&game);
        assert!(!apps.may_fill(&game) && apps.may_fill(&tree("a.other", "")));
        apps.note_if_filled(&tree("a.game", "Play"));
        assert!(apps.may_fill(&game));
    }
}
