//! The rules that every tree keeps, whichever driver read it.

use crate::{Error, Foreground, Node, NodeFlags, Result, Window, WindowKind};

/// The largest real screens, long web pages, have a few thousand nodes and are under a hundred deep.
pub(crate) const MAX_NODES: usize = 50_000;
pub(crate) const MAX_DEPTH: u16 = 1_000;
/// A busy desktop mode has a few dozen.
pub(crate) const MAX_WINDOWS: usize = 1_000;

pub(crate) const BULLET: char = '•';

/// Adds nodes to a tree's windows, one window after another.
#[derive(Default)]
pub(crate) struct NodeIntake {
    windows: usize,
    total: usize,
    /// Of the present window's nodes.
    depths: Vec<u16>,
}

impl NodeIntake {
    pub(crate) fn begin_window(&mut self) -> Result<()> {
        self.windows += 1;
        self.depths.clear();
        if self.windows > MAX_WINDOWS { Err(too_large()) } else { Ok(()) }
    }

    /// Gives the node's place in the window.
    pub(crate) fn add(&mut self, window: &mut Window, mut node: Node) -> Result<u32> {
        let depth =
            node.parent.map_or(Some(0), |parent| self.depths.get(parent as usize).map(|depth| depth + 1));
        let depth = depth.ok_or_else(|| malformed("a node comes before its parent"))?;
        self.total += 1;
        if self.total > MAX_NODES || depth > MAX_DEPTH {
            return Err(too_large());
        }
        if node.flags.contains(NodeFlags::PASSWORD) {
            node.text = conceal(&node.text);
        }
        self.depths.push(depth);
        window.nodes.push(node);
        Ok(window.nodes.len() as u32 - 1)
    }
}

/// The app whose window has the user's attention.
pub(crate) fn foreground(windows: &[Window]) -> Option<Foreground> {
    // A finger on the keyboard makes it the active window for a moment.
    let named =
        || windows.iter().filter(|window| !window.package.is_empty() && window.kind != WindowKind::Keyboard);
    let window = named().find(|window| window.active);
    let window = window.or_else(|| named().find(|window| window.kind == WindowKind::Application))?;
    Some(Foreground { package: window.package.clone(), activity: None })
}

pub(crate) fn malformed(reason: &str) -> Error {
    Error::unreadable(format!(
        "The phone's UI tree cannot be read ({reason}). Try again, or take a screenshot."
    ))
}

pub(crate) fn too_large() -> Error {
    Error::unreadable("The screen's UI tree is too large to read. Take a screenshot instead.")
}

/// Android shows the last character typed for a moment. Longer text with no bullet is a hint or a leak.
fn conceal(text: &str) -> String {
    let length = text.chars().count();
    std::iter::repeat_n(BULLET, if length == 1 || text.contains(BULLET) { length } else { 0 }).collect()
}
