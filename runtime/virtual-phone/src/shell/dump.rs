//! `uiautomator dump`, as API 34 has it.

use super::{Mode, Reply};
use crate::model::{Flag, Window, edges};
use crate::phone::State;

const FLAGS: [(&str, Flag); 10] = [
    ("checkable", Flag::Checkable),
    ("checked", Flag::Checked),
    ("clickable", Flag::Clickable),
    ("enabled", Flag::Enabled),
    ("focusable", Flag::Focusable),
    ("focused", Flag::Focused),
    ("scrollable", Flag::Scrollable),
    ("long-clickable", Flag::LongClickable),
    ("password", Flag::Password),
    ("selected", Flag::Selected),
];

pub fn run(state: &mut State, arguments: &[&str], mode: Mode) -> Reply {
    if state.helper.is_some() {
        return Reply::error(137, "Killed ");
    }
    let Some(active) = state.model.ui.active_window().filter(|_| !state.model.is_frozen()) else {
        return Reply::error(0, "ERROR: null root node returned by UiTestAutomationBridge.");
    };
    let nodes = children(&active, None);
    let xml = format!(
        "<?xml version='1.0' encoding='UTF-8' standalone='yes' ?><hierarchy rotation=\"0\">{nodes}</hierarchy>"
    );
    let path = *arguments.iter().find(|word| !word.starts_with('-')).unwrap_or(&"/sdcard/window_dump.xml");
    let success = format!("UI hierchary dumped to: {path}\n");
    match (path, mode) {
        ("/dev/tty", Mode::Terminal) => return Reply::output(xml + &success),
        // There is no terminal to open, yet the dump claims success.
        ("/dev/tty", Mode::Raw) => {}
        _ => drop(state.files.insert(path.to_owned(), xml.into_bytes())),
    }
    Reply::output(success)
}

fn children(window: &Window, parent: Option<usize>) -> String {
    let mut xml = String::new();
    for (place, node) in window.nodes.iter().enumerate().filter(|(_, node)| node.parent == parent) {
        let view = &node.view;
        xml += &format!(
            r#"<node index="{}" text="{}" resource-id="{}" class="{}" package="{}" content-desc="{}""#,
            node.index,
            escape(&view.text),
            escape(&window.id_of(view)),
            escape(view.class()),
            escape(&window.package),
            escape(&view.description),
        );
        xml.extend(FLAGS.map(|(name, flag)| format!(r#" {name}="{}""#, view.flags() & flag as u16 != 0)));
        let [left, top, right, bottom] = edges(node.visible);
        xml += &format!(r#" bounds="[{left},{top}][{right},{bottom}]""#);
        if view.drawing_order > 0 {
            xml += &format!(r#" drawing-order="{}""#, view.drawing_order);
        }
        let inside = children(window, Some(place));
        xml += &if inside.is_empty() { " />".to_owned() } else { format!(">{inside}</node>") };
    }
    xml
}

fn escape(text: &str) -> String {
    let escaped = text.chars().map(|character| match character {
        '&' => "&amp;".into(),
        '<' => "&lt;".into(),
        '>' => "&gt;".into(),
        '"' => "&quot;".into(),
        '\t' | '\n' | '\r' => format!("&#{};", character as u32),
        _ if character.is_control() => ".".into(),
        _ => character.to_string(),
    });
    escaped.collect()
}
