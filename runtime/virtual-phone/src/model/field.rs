//! A one-line text field.

use std::ops::Range;

use embedded_graphics::primitives::Rectangle;

use super::key;
use super::ui::{Action, App};
use super::view::{View, Widget};

#[derive(Clone, PartialEq)]
pub struct Field {
    pub app: App,
    pub id: &'static str,
    pub text: String,
    /// In bytes. An empty selection is the cursor.
    pub selection: Range<usize>,
    /// Ctrl+A came last, which the selection cannot tell in an empty field.
    pub all_selected: bool,
    /// The text has changed since the record of touches last looked.
    pub is_edited: bool,
    hint: &'static str,
}

impl Field {
    pub fn new(app: App, id: &'static str, hint: &'static str) -> Self {
        Self { app, id, hint, text: String::new(), selection: 0..0, all_selected: false, is_edited: false }
    }

    pub fn view(&self, bounds: Rectangle, focused: bool) -> View {
        let (password, empty) = (matches!(self.id, "password" | "pin"), self.text.is_empty());
        let mask =
            |text: &str| if password { "•".repeat(text.encode_utf16().count()) } else { text.to_owned() };
        let cursor = focused.then(|| mask(&self.text[..self.selection.end]).chars().count());
        View::new(Widget::Field { hint: self.hint, password, empty, cursor }, self.id, bounds)
            .text(if empty { self.hint.to_owned() } else { mask(&self.text) })
            .on_tap(Action::Focus(self.id))
    }

    pub fn insert(&mut self, text: &str) {
        self.is_edited |= self.text[self.selection.clone()] != *text;
        self.text.replace_range(self.selection.clone(), text);
        self.place_cursor(self.selection.start + text.len());
    }

    /// Replaces the whole text, and gives the part that a person would have typed to get there.
    pub fn set<'a>(&mut self, text: &'a str, cursor_units: usize) -> &'a str {
        let (before, after) = (&self.text[..self.selection.start], &self.text[self.selection.end..]);
        let typed = text.strip_prefix(before).and_then(|rest| rest.strip_suffix(after)).unwrap_or(text);
        self.is_edited |= self.text != text;
        text.clone_into(&mut self.text);
        let mut units = 0;
        let past_cursor = text.find(|character: char| {
            units += character.len_utf16();
            units > cursor_units
        });
        self.place_cursor(past_cursor.unwrap_or(text.len()));
        typed
    }

    pub fn edit(&mut self, code: u32) {
        let Range { start, end } = self.selection;
        let previous = start - self.text[..start].chars().next_back().map_or(0, char::len_utf8);
        let next = end + self.text[end..].chars().next().map_or(0, char::len_utf8);
        match code {
            key::SPACE => self.insert(" "),
            key::MOVE_HOME => self.place_cursor(0),
            key::MOVE_END => self.place_cursor(self.text.len()),
            key::LEFT => self.place_cursor(previous),
            key::RIGHT => self.place_cursor(next),
            key::DEL | key::FORWARD_DEL => {
                self.selection = if code == key::DEL { previous..end } else { start..next };
                self.insert("");
            }
            _ => {}
        }
    }

    fn place_cursor(&mut self, at: usize) {
        self.selection = at..at;
        self.all_selected = false;
    }
}
