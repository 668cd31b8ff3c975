//! The screen as a few lines of text.

use std::fmt::Write as _;

use crate::host::scene::Range;
use crate::host::screen::WindowKind;
use crate::text::{normalized, push_quoted, quoted};
use crate::{Element, Node, Screen, Space, Traits};

/// More than a screen can show, so only a document in a single view is cut, before it drowns the controls.
/// `screen {find}` gives a label whole.
const LONGEST_LABEL: usize = 4000;

/// Ids, packages and toasts are far shorter, unless they are junk.
const LONGEST_WORD: usize = 200;

/// About 12,000 tokens, half of what the strictest client takes in one result.
const MOST_BYTES: usize = 48_000;

/// Deeper nesting costs more than it tells.
const DEEPEST_INDENT: usize = 6;

const TITLE_WITHIN_ELEMENTS: usize = 4;
const LONGEST_TITLE: usize = 60;

/// What Android says of any switch or tab, which the line has in other words.
const PLAIN_STATES: [&str; 8] =
    ["on", "off", "checked", "not checked", "ticked", "not ticked", "selected", "not selected"];

/// What a line holds besides the usual.
#[derive(Clone, Copy, Debug, Default)]
pub struct Detail {
    /// `[left,top,right,bottom]` in screenshot pixels.
    pub bounds: bool,
    pub whole_labels: bool,
}

impl Screen {
    /// Every label, and every control with its state, in reading order.
    pub fn outline(&self, detail: Detail) -> String {
        let title = self.title().filter(|_| !detail.bounds).map(|element| element.node);
        let mut outline = self.heading();
        let mut windows: Vec<_> = self.snapshot().windows.iter().enumerate().collect();
        windows.sort_by_key(|(_, window)| (!window.active, window.is_bar()));
        for (rank, (place, window)) in windows.into_iter().enumerate() {
            let in_window = |element: &&Element| self.nodes()[element.node].window as usize == place;
            let elements: Vec<&Element> = self.elements().iter().filter(in_window).collect();
            if window.kind == WindowKind::Keyboard {
                outline.push_str("\nkeyboard shown");
                if self.keyboard_covers_more() {
                    outline.push_str(", over more (`hide_keyboard`)");
                }
            } else if rank > 0 && !elements.is_empty() {
                outline.push_str("\nwindow ");
                push_word(&mut outline, &window.package);
            }
            // A bar's clock and icons are not worth a line each.
            let (status, lines): (Vec<_>, Vec<_>) = elements
                .into_iter()
                .partition(|element| rank > 0 && window.is_bar() && !self.nodes()[element.node].is_control());
            for element in status {
                self.push_labels(&mut outline, element, detail);
            }
            for element in
                lines.into_iter().filter(|element| Some(element.node) != title && !element.is_container)
            {
                if outline.len() > MOST_BYTES {
                    outline.push_str("\nThe rest is too long to show. Search it with `screen {find}`.");
                    return outline;
                }
                outline.push('\n');
                outline.extend(std::iter::repeat_n(' ', element.depth.min(DEEPEST_INDENT)));
                self.push_line(&mut outline, element, detail);
            }
        }
        for toast in &self.snapshot().toasts {
            outline.push_str("\ntoast ");
            push_quoted(&mut outline, toast, LONGEST_WORD);
        }
        if self.has_picture_text() {
            outline.push_str("\n(ocr) is text read from the picture, which may be misread.");
        } else if self.display().awake && !self.has_labels() && self.frozen_app().is_none() {
            outline.push_str(
                "\nThis screen has no labels (a game, a canvas or a page still loading). Use `screenshot`.",
            );
        }
        // Much of an ordinary page may be empty, and that is no reason to advise anything.
        let is_wanted =
            !self.has_labels() || self.backdrop.as_ref().is_some_and(|backdrop| backdrop.was_asked_for);
        if let Some(why) = self.why_unread().filter(|_| is_wanted) {
            outline.push('\n');
            outline.push_str(why);
        }
        outline
    }

    /// The app and the title, and whether the app is frozen or the phone sleeps or is locked.
    pub fn heading(&self) -> String {
        let mut heading = String::new();
        push_word(&mut heading, self.app().unwrap_or_default());
        if let Some(title) = self.title() {
            self.push_labels(&mut heading, title, Detail::default());
        }
        if let Some(app) = self.frozen_app() {
            heading.push('\n');
            if app.is_empty() {
                heading.push_str("The app")
            } else {
                push_word(&mut heading, app)
            }
            heading.push_str(" is not responding. Wait and look again, or use `stop_app`.");
        }
        let state = match (self.display().awake, self.display().locked) {
            (true, false) => return heading.trim_start().to_owned(),
            (false, false) => {
                "The phone is asleep. Any action wakes it, such as `press_key {key: \"wakeup\"}`."
            }
            (false, true) => {
                "The phone is asleep and locked. `press_key {key: \"wakeup\"}` shows the lock screen."
            }
            (true, true) => "The phone is locked. Swipe up, or ask its owner to unlock it.",
        };
        format!("{heading}\n{state}").trim_start().to_owned()
    }

    /// The line of the element that shows this node.
    pub fn line(&self, node: usize, detail: Detail) -> String {
        let mut line = String::new();
        let alone = Element { node, labelled: Vec::new(), switch: None, depth: 0, is_container: false };
        self.push_line(&mut line, self.element_of(node).unwrap_or(&alone), detail);
        line.trim_start().to_owned()
    }

    /// The ref and the node's own label: enough to tell which one is meant.
    pub fn name(&self, node: usize) -> String {
        let shown = self.element_of(node);
        let labelled = shown.into_iter().flat_map(|element| &element.labelled);
        let label = [&node].into_iter().chain(labelled).find_map(|node| self.nodes()[*node].caption());
        let mut name = String::new();
        if let Some(number) = self.nodes()[shown.map_or(node, |element| element.node)].ref_ {
            let _ = write!(name, "e{number}");
        }
        match label {
            Some(label) => {
                name.push(' ');
                push_quoted(&mut name, label, LONGEST_TITLE);
            }
            None => push_id(&mut name, &self.nodes()[node]),
        }
        name.trim_start().to_owned()
    }

    /// A short plain label at the head of the active window, outside any list of rows.
    fn title(&self) -> Option<&Element> {
        let active = self.elements().iter().filter(|element| self.window_of(element.node).active);
        let first = active.take(TITLE_WITHIN_ELEMENTS).find(|element| {
            let node = &self.nodes()[element.node];
            !self.is_control(element.node) && role(node).is_none()
        })?;
        let node = &self.nodes()[first.node];
        let window = self.window_of(first.node).bounds;
        let in_rows = self.ancestry(first.node).any(|outer| {
            let outer = &self.nodes()[outer];
            outer.is_list() && !outer.class.ends_with("ScrollView")
        });
        let short = node.labels().all(|label| label.chars().count() <= LONGEST_TITLE);
        (short && !in_rows && node.bounds.top < window.at(0.0, 0.25).y).then_some(first)
    }

    fn push_line(&self, line: &mut String, element: &Element, detail: Detail) {
        let node = &self.nodes()[element.node];
        let switch = element.switch.map(|switch| &self.nodes()[switch]);
        if let Some(number) = node.ref_ {
            let _ = write!(line, "e{number}");
        }
        let words = [
            if self.is_slider(element.node) { Some("slider") } else { role(switch.unwrap_or(node)) },
            switch.map(|switch| if switch.has(Traits::CHECKED) { "on" } else { "off" }),
            ((self.is_control(element.node) || role(node).is_some()) && !node.has(Traits::ENABLED))
                .then_some("disabled"),
            node.has(Traits::SELECTED).then_some("selected"),
            node.has(Traits::FOCUSED).then_some("focused"),
        ];
        for word in words.into_iter().flatten() {
            line.push(' ');
            line.push_str(word);
        }
        if node.has(Traits::EDITABLE) {
            self.push_field(line, element, detail);
        } else if !element.labelled.is_empty() {
            self.push_labels(line, element, detail);
        } else if !node.is_list() {
            push_id(line, node);
        }
        if node.is_picture_text() {
            line.push_str(" (ocr)");
        }
        self.push_details(line, element);
        self.push_secrets(line, element.node);
        if node.has(Traits::SCROLLABLE) && role(node) != Some("picker") {
            line.push_str(" (scrolls)");
        }
        let mut inside = self.subtree(element.node).skip(1);
        if role(node) == Some("web") && inside.all(|inner| self.element_of(inner).is_none()) {
            line.push_str(" (unreadable or still loading; use `screenshot`)");
        }
        // With neither label nor id, its place is all that tells a control from its neighbours.
        let nameless = element.labelled.is_empty() && node.id.is_empty() && !node.is_list();
        let bounds = Space::Picture(self.display()).of_rect(node.bounds);
        if detail.bounds {
            let _ = write!(line, " [{},{},{},{}]", bounds.left, bounds.top, bounds.right, bounds.bottom);
        } else if nameless {
            let _ = write!(line, " at {},{}", bounds.center().x, bounds.center().y);
        }
    }

    /// A slider's value, and what the app says of its state and of what is wrong with it.
    fn push_details(&self, line: &mut String, element: &Element) {
        let own = self.detail(element.node);
        let range = own.and_then(|detail| detail.range).filter(|_| self.is_slider(element.node));
        if let Some(Range { min, max, value, .. }) = range {
            let _ = write!(line, " = {value} ({min} to {max})");
        }
        let inner = element.labelled.iter().chain(&element.switch).filter(|inner| **inner != element.node);
        let details = || own.into_iter().chain(inner.clone().filter_map(|inner| self.detail(*inner)));
        let is_news = |state: &&str| {
            let state = state.to_lowercase();
            // Without a switch, "on" and "off" are all that says so.
            let is_repeated = PLAIN_STATES.contains(&state.as_str())
                && (element.switch.is_some() || state.ends_with("selected"));
            !(state.is_empty() || is_repeated || (range.is_some() && state.contains('%')))
        };
        let state = details().map(|detail| detail.state.trim()).find(is_news);
        let error = details().map(|detail| detail.error.trim()).find(|error| !error.is_empty());
        for (word, text) in [(" state ", state), (" error ", error)] {
            if let Some(text) = text {
                line.push_str(word);
                push_quoted(line, text, LONGEST_WORD);
            }
        }
    }

    /// What `type_text` takes as `secret` for this field.
    fn push_secrets(&self, line: &mut String, node: usize) {
        let takes_them = self.nodes()[node].has(Traits::EDITABLE | Traits::PASSWORD)
            && self.app() == Some(&self.window_of(node).package);
        if takes_them && !self.secrets.is_empty() {
            let names: Vec<String> = self.secrets.iter().map(|name| quoted(name)).collect();
            let _ = write!(line, " (secret: {})", names.join(" or "));
        }
    }

    /// Its names, then `=` and what it holds.
    fn push_field(&self, line: &mut String, element: &Element, detail: Detail) {
        let node = &self.nodes()[element.node];
        let inner = element.labelled.iter().filter(|inner| **inner != element.node);
        let names = [node.description.trim(), node.hint.trim()].into_iter().filter(|name| !name.is_empty());
        let start = line.len();
        push_distinct(line, names.chain(inner.flat_map(|inner| self.nodes()[*inner].labels())), detail);
        let named = line.len() > start;
        if !named {
            push_id(line, node);
        }
        if !node.text.is_empty() {
            // Without a hint of its own, the text may well be the hint.
            line.push_str(if named { " =" } else { "" });
            push_distinct(line, [node.text.as_str()].into_iter(), detail);
        }
    }

    fn push_labels(&self, line: &mut String, element: &Element, detail: Detail) {
        push_distinct(line, element.labelled.iter().flat_map(|node| self.nodes()[*node].labels()), detail);
    }
}

impl Node {
    /// What it is called. A field's text is not its name, and may be private.
    fn caption(&self) -> Option<&str> {
        self.labels().find(|label| !self.has(Traits::EDITABLE) || *label != self.text.trim())
    }

    /// Whether a label, or the id shown in place of one, holds `wanted`, which is normalized.
    pub fn mentions(&self, wanted: &str) -> bool {
        self.labels().chain([self.short_id()]).any(|label| normalized(label).contains(wanted))
    }
}

fn role(node: &Node) -> Option<&'static str> {
    let class = |ending: &str| node.class.ends_with(ending);
    Some(match () {
        () if node.has(Traits::EDITABLE | Traits::PASSWORD) => "field password",
        () if node.has(Traits::EDITABLE) => "field",
        () if node.has(Traits::CHECKABLE) && class("RadioButton") => "radio",
        () if node.has(Traits::CHECKABLE) && (class("CheckBox") || class("CheckedTextView")) => "checkbox",
        () if node.has(Traits::CHECKABLE) => "switch",
        () if class("SeekBar") => "slider",
        () if node.is_link() => "link",
        () if class("NumberPicker") => "picker",
        () if class("Spinner") => "dropdown",
        () if class("WebView") => "web",
        () if node.is_list() => "list",
        () if class("Button") => "button",
        () => return None,
    })
}

/// Appends each label unless another one that is shown whole already says it.
fn push_distinct<'a>(line: &mut String, labels: impl Iterator<Item = &'a str>, detail: Detail) {
    let limit = if detail.whole_labels { usize::MAX } else { LONGEST_LABEL };
    let mut labels: Vec<&str> = labels.collect();
    // A web page describes a link by its parts, strung together.
    if labels.len() > 2 && labels[0].len() <= limit && labels[0] == labels[1..].join(" ") {
        labels.truncate(1);
    }
    for (place, label) in labels.iter().enumerate() {
        let repeated = labels[..place].contains(label)
            || labels.iter().any(|other| {
                other.len() > label.len() && other.chars().count() <= limit && says(other, label)
            });
        if !repeated {
            line.push(' ');
            push_quoted(line, label, limit);
        }
    }
}

/// Whether `part` is a whole phrase of `label`, as in a description that sums up its row: "Wi-Fi, connected".
fn says(label: &str, part: &str) -> bool {
    let is_break = |character: char| matches!(character, ',' | '\n' | '，' | ';' | '|' | '·');
    label.match_indices(part).any(|(start, _)| {
        let before = label[..start].trim_end_matches(' ');
        let after = label[start + part.len()..].trim_start_matches(' ');
        (before.is_empty() || before.ends_with(is_break)) && (after.is_empty() || after.starts_with(is_break))
    })
}

fn push_id(line: &mut String, node: &Node) {
    if !node.id.is_empty() {
        line.push_str(" #");
        push_word(line, node.short_id());
    }
}

/// Web pages and Compose choose ids freely, so an odd one is quoted like a label.
fn push_word(line: &mut String, word: &str) {
    let plain = |character: char| character.is_ascii_alphanumeric() || "_.-".contains(character);
    if word.len() <= LONGEST_WORD && word.chars().all(plain) {
        line.push_str(word);
    } else {
        push_quoted(line, word, LONGEST_WORD);
    }
}

#[cfg(test)]
mod tests;
