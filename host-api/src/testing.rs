//! Screens for tests, sketched as indented lines: a class, then traits and `key=value` pairs.

use crate::host::scene::{Detail, Extras, Range};
use crate::host::screen::{Snapshot, Window, WindowKind};
use crate::{Display, Node, Rect, Screen, Traits};

pub(crate) fn screen(sketch: &str) -> Screen {
    let detail = |(node, line): (u32, &str)| {
        let value = |key| {
            line.split_whitespace().find_map(|word| word.strip_prefix(key)).map(|text| text.replace('_', " "))
        };
        let range = value("range=").map(|numbers| {
            let numbers: Vec<f32> = numbers.split(',').map(|number| number.parse().unwrap()).collect();
            Range { min: numbers[0], max: numbers[1], value: numbers[2], is_whole: true }
        });
        Detail {
            node,
            state: value("state=").unwrap_or_default(),
            error: value("error=").unwrap_or_default(),
            range,
        }
    };
    let details = (0..).zip(sketch.trim().lines()).map(detail).collect();
    Screen::with_extras(snapshot(sketch), Some(Extras { layers: Vec::new(), details, frozen: None }))
}

/// Each node's ref is its line number, from 0, and it lies below the line before unless `at` says otherwise.
/// A parent grows down to hold its children.
pub(crate) fn snapshot(sketch: &str) -> Snapshot {
    let display = Display { width: 1080, height: 2400, rotation: 0, awake: true, locked: false };
    let mut nodes = Vec::new();
    let mut ancestors: Vec<u32> = Vec::new();
    for (place, line) in (0..).zip(sketch.trim().lines()) {
        ancestors.truncate(line.len() - line.trim_start().len());
        let mut words = line.split_whitespace();
        let top = place as i32 * 100;
        let mut node = Node {
            window: 0,
            parent: ancestors.last().copied(),
            ref_: Some(u64::from(place)),
            class: format!("android.widget.{}", words.next().unwrap()),
            id: String::new(),
            text: String::new(),
            description: String::new(),
            hint: String::new(),
            bounds: Rect { left: 0, top, right: 1080, bottom: top + 100 },
            traits: Traits::ENABLED,
        };
        for word in words {
            match word.split_once('=') {
                Some(("id", id)) => node.id = format!("app:id/{id}"),
                Some(("text", text)) => node.text = text.replace('_', " "),
                Some(("desc", text)) => node.description = text.replace('_', " "),
                Some(("hint", text)) => node.hint = text.replace('_', " "),
                Some(("range" | "state" | "error", _)) => {}
                Some((_, edges)) => {
                    let edges: Vec<i32> = edges.split(',').map(|edge| edge.parse().unwrap()).collect();
                    node.bounds = Rect { left: edges[0], top: edges[1], right: edges[2], bottom: edges[3] };
                }
                None if word == "disabled" => node.traits.remove(Traits::ENABLED),
                None => node.traits |= Traits::from_name(&word.to_uppercase()).unwrap(),
            }
        }
        for outer in &ancestors {
            let outer: &mut Node = &mut nodes[*outer as usize];
            outer.bounds.bottom = outer.bounds.bottom.max(node.bounds.bottom);
        }
        ancestors.push(place);
        nodes.push(node);
    }
    let window = Window {
        kind: WindowKind::Application,
        package: "app".into(),
        title: String::new(),
        bounds: display.bounds(),
        active: true,
    };
    Snapshot { display, app: None, windows: vec![window], nodes, toasts: Vec::new(), version: 0 }
}
