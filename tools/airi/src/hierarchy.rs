//! The screen in the XML of `uiautomator dump`, written from the tree that the host has vetted.

use tapgate_host_api::{Error, Node, Phone, Rect, Reply, Result, Traits, tool};

const TRAITS: [(&str, Traits); 10] = [
    ("checkable", Traits::CHECKABLE),
    ("checked", Traits::CHECKED),
    ("clickable", Traits::CLICKABLE),
    ("enabled", Traits::ENABLED),
    ("focusable", Traits::FOCUSABLE),
    ("focused", Traits::FOCUSED),
    ("scrollable", Traits::SCROLLABLE),
    ("long-clickable", Traits::LONG_CLICKABLE),
    ("password", Traits::PASSWORD),
    ("selected", Traits::SELECTED),
];

/// Get the active window's views as uiautomator's XML, with bounds in device pixels.
#[tool(read, uses(screen), unlisted)]
fn ui_get_hierarchy(phone: &Phone) -> Result<Reply> {
    let screen = phone.screen()?;
    if !screen.display().awake {
        return Err(Error::failed("The screen is off. Turn it on with `input_keyevent` and keycode 224."));
    }
    let windows = &screen.snapshot().windows;
    let active = windows.iter().position(|window| window.active).unwrap_or_default();
    let mut xml = format!(
        "<?xml version='1.0' encoding='UTF-8' standalone='yes' ?><hierarchy rotation=\"{}\">",
        screen.display().rotation
    );
    // The open elements, from the root, each with the number of its children so far.
    let mut open: Vec<(Option<usize>, usize)> = vec![(None, 0)];
    for (place, node) in screen.nodes().iter().enumerate().filter(|(_, node)| node.window as usize == active)
    {
        while open.pop_if(|(element, _)| element.is_some() && *element != node.parent()).is_some() {
            xml.push_str("</node>");
        }
        let index = open.last_mut().map_or(0, |(_, children)| std::mem::replace(children, *children + 1));
        push_node(&mut xml, node, index, &screen.window_of(place).package);
        if screen.subtree(place).len() > 1 {
            xml.push('>');
            open.push((Some(place), 0));
        } else {
            xml.push_str(" />");
        }
    }
    Ok(Reply::text(xml + &"</node>".repeat(open.len() - 1) + "</hierarchy>"))
}

fn push_node(xml: &mut String, node: &Node, index: usize, package: &str) {
    xml.push_str(&format!("<node index=\"{index}\""));
    push_attribute(xml, "text", &node.text);
    push_attribute(xml, "resource-id", &node.id);
    push_attribute(xml, "class", &node.class);
    push_attribute(xml, "package", package);
    push_attribute(xml, "content-desc", &node.description);
    for (name, wanted) in TRAITS {
        push_attribute(xml, name, &node.has(wanted).to_string());
    }
    let Rect { left, top, right, bottom } = node.bounds;
    push_attribute(xml, "bounds", &format!("[{left},{top}][{right},{bottom}]"));
    if !node.hint.is_empty() {
        push_attribute(xml, "hint", &node.hint);
    }
}

fn push_attribute(xml: &mut String, name: &str, value: &str) {
    xml.extend([" ", name, "=\""]);
    for character in value.chars() {
        match character {
            '&' => xml.push_str("&amp;"),
            '<' => xml.push_str("&lt;"),
            '>' => xml.push_str("&gt;"),
            '"' => xml.push_str("&quot;"),
            '\t' | '\n' | '\r' => xml.push_str(&format!("&#{};", u32::from(character))),
            // XML cannot hold these at all.
            _ if character.is_control() || matches!(character, '\u{fffe}' | '\u{ffff}') => xml.push('.'),
            _ => xml.push(character),
        }
    }
    xml.push('"');
}
