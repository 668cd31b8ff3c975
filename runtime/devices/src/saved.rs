//! Screens that were saved as `uiautomator` dumps.

use serde_json::{Value, json};
use tapgate_android::{Tree, parse_dump};
use tapgate_home::{Error, Result};
use tapgate_sandbox::wit::types::Rect;

use super::snapshot;

/// The window in front as compact JSON: its package, its bounds, and for each node its parent, its five texts,
/// its bounds and the bits of its traits.
pub fn read_saved_dump(dump: &[u8]) -> Result<Value> {
    let mut windows = parse_dump(dump)?;
    let front = windows.iter().position(|window| window.active).unwrap_or(0);
    windows = windows.into_iter().skip(front).take(1).collect();
    let screen = snapshot::of(Tree { windows, ..Tree::default() });
    let window =
        screen.windows.first().ok_or_else(|| Error::invalid("It holds no window. Dump the screen again."))?;
    let edges = |Rect { left, top, right, bottom }: Rect| [left, top, right, bottom];
    let nodes = screen.nodes.iter().map(|node| {
        let texts = [&node.class, &node.id, &node.text, &node.description, &node.hint];
        json!([node.parent, texts, edges(node.bounds), node.traits.as_array()[0]])
    });
    Ok(json!([window.package, edges(window.bounds), Value::from_iter(nodes)]))
}
