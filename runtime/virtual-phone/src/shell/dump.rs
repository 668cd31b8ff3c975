//! `uiautomator dump`, as API 34 has it.

use super::Reply;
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

pub fn run(state: &mut State, arguments: &[&str]) -> Reply {
    if state.helper.is_some() {
        return Reply::error(137, "Killed ");
    }
    let Some(active) = state.model.ui.active_window() else {
        return Reply::error(0, "ERROR: null root node returned by UiTestAutomationBridge.");
    };
    let root = if arguments.contains(&"--windows") {
        displays(&state.model.ui.windows())
    } else {
        hierarchy(&active)
    };
    let xml = format!("<?xml version='1.0' encoding='UTF-8' standalone='yes' ?>{root}");
    let path = arguments.iter().find(|word| !word.starts_with('-')).unwrap_or(&"/sdcard/window_dump.xml");
    // No device file opens on a raw stream, yet the dump claims success.
    if !path.starts_with("/dev/") {
        state.files.insert((*path).to_owned(), xml.into_bytes());
    }
    Reply::lines([format!("UI hierchary dumped to: {path}")])
}

fn displays(windows: &[Window]) -> String {
    let elements = windows.iter().enumerate().map(|(index, window)| {
        let Window { title, active, .. } = window;
        let (bounds, layer) = (bounds(edges(window.bounds)), windows.len() - 1 - index);
        let kind = if window.is_system() { "TYPE_SYSTEM" } else { "TYPE_APPLICATION" };
        format!(
            "<window index=\"{index}\" title=\"{title}\" bounds=\"{bounds}\" active=\"{active}\" \
             focused=\"{active}\" accessibility-focused=\"false\" id=\"{index}\" layer=\"{layer}\" \
             type=\"{kind}\">{}</window>",
            hierarchy(window)
        )
    });
    format!("<displays><display id=\"0\">{}</display></displays>", elements.collect::<String>())
}

fn hierarchy(window: &Window) -> String {
    format!("<hierarchy rotation=\"0\">{}</hierarchy>", children(window, None))
}

fn children(window: &Window, parent: Option<usize>) -> String {
    let mut xml = String::new();
    for (place, node) in window.nodes.iter().enumerate().filter(|(_, node)| node.parent == parent) {
        let view = &node.view;
        xml += &format!(
            r#"<node index="{}" text="{}" resource-id="{}" class="{}" package="{}" content-desc="{}""#,
            node.index,
            escape(&view.text),
            window.id_of(view),
            view.class(),
            window.package,
            escape(view.description),
        );
        xml.extend(FLAGS.map(|(name, flag)| format!(r#" {name}="{}""#, view.flags() & flag as u16 != 0)));
        xml += &format!(r#" bounds="{}""#, bounds(edges(node.visible)));
        let inside = children(window, Some(place));
        xml += &if inside.is_empty() { " />".to_owned() } else { format!(">{inside}</node>") };
    }
    xml
}

fn bounds([left, top, right, bottom]: [i32; 4]) -> String {
    format!("[{left},{top}][{right},{bottom}]")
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
