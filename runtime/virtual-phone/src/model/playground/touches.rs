//! Which element each input reached, in words that are the same however an engine delivers the input.

use embedded_graphics::prelude::Point;

use crate::model::{Event, Model, Widget, key};

/// These only edit a field, or get the phone ready.
const UNNOTED_KEYS: [u32; 7] =
    [key::A, key::CTRL_LEFT, key::DEL, key::FORWARD_DEL, key::MOVE_HOME, key::MOVE_END, key::WAKEUP];

impl Model {
    /// Before the touch has its effect.
    pub(in crate::model) fn note_press(&mut self, verb: &str, at: Point) {
        let line = format!("{verb} {}", self.element_at(at).escape_debug());
        self.touches.iter_mut().for_each(|touches| touches.push(line.clone()));
    }

    /// A run of like swipes is one line, since a search that times out makes as many as it has time for.
    pub(in crate::model) fn note_swipe(&mut self, from: Point, to: Point) {
        let directions = match from.x.abs_diff(to.x) > from.y.abs_diff(to.y) {
            true => (from.x > to.x, "left", "right"),
            false => (from.y > to.y, "up", "down"),
        };
        let nodes = self.ui.active_window().map(|window| window.nodes).unwrap_or_default();
        let is_list = nodes
            .iter()
            .any(|node| matches!(node.view.widget, Widget::List { .. }) && node.visible.contains(from));
        let element = if is_list { "the list".into() } else { self.element_at(from) };
        let line = format!("swipe {} on {element}", if directions.0 { directions.1 } else { directions.2 });
        self.replace_or_note(&line, line.clone());
    }

    /// After it has had its effect. A run of edits is one line, with the text that it left.
    pub(in crate::model) fn note_typing(&mut self, event: &Event) {
        let field = self.ui.focused_field_mut();
        let field =
            field.map(|field| (field.id, std::mem::take(&mut field.is_edited).then(|| field.text.clone())));
        if let (Event::Key(code), Some(touches)) = (event, &mut self.touches)
            && !UNNOTED_KEYS.contains(code)
        {
            touches
                .push(field.as_ref().map_or(format!("key {code}"), |(id, _)| format!("key {code} in {id}")));
        }
        if let Some((id, Some(text))) = field {
            let start = format!("text in {id}");
            self.replace_or_note(
                &start,
                if id == "random" { start.clone() } else { format!("{start}: {text:?}") },
            );
        }
    }

    fn replace_or_note(&mut self, start: &str, line: String) {
        if let Some(touches) = &mut self.touches {
            touches.pop_if(|last| last.starts_with(start));
            touches.push(line);
        }
    }

    /// The control there, or else the text.
    fn element_at(&self, at: Point) -> String {
        let window = self.ui.windows().into_iter().find(|window| window.bounds.contains(at));
        let named = window.and_then(|window| {
            let mut texts =
                window.nodes.iter().filter(|node| node.visible.contains(at) && !node.view.text.is_empty());
            let text = texts.next_back().map(|node| format!("the text {}", node.view.text));
            window.control_at(at).map(|(name, _)| name).or(text)
        });
        named.unwrap_or("nothing".into())
    }
}
