//! The XML that `uiautomator dump` writes.

use std::borrow::Cow;
use std::cmp::Reverse;

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use crate::nodes::{NodeIntake, malformed, too_large};
use crate::{Node, NodeFlags, Rect, Result, Window, WindowKind};

/// A node takes about 400 bytes, so this is past the limit on nodes.
const MAX_BYTES: usize = 32 << 20;

/// Reads a dump, with any noise around it, into windows, topmost first. The root is `<hierarchy>`, with
/// one window or several, or the `<displays>` of `--windows`, of which the default display is taken.
pub fn parse_dump(output: &[u8]) -> Result<Vec<Window>> {
    if output.len() > MAX_BYTES {
        return Err(too_large());
    }
    let start = find_root(output).ok_or_else(|| malformed("the output holds no dump"))?;
    let xml = String::from_utf8_lossy(&output[start..]);
    let mut reader = Reader::from_str(&xml);
    let mut dump = Dump::default();
    loop {
        match reader.read_event().map_err(|_| malformed("its XML is broken"))? {
            Event::Start(element) => {
                let scope = dump.enter(&element)?;
                dump.scopes.push(scope);
            }
            Event::Empty(element) => drop(dump.enter(&element)?),
            Event::End(_) => drop(dump.scopes.pop()),
            Event::Eof => return Err(malformed("it was cut short")),
            _ => {}
        }
        if dump.scopes.is_empty() {
            return Ok(dump.finish());
        }
    }
}

pub(crate) fn find_root(output: &[u8]) -> Option<usize> {
    memchr::memchr_iter(b'<', output).find(|&start| {
        [&b"<hierarchy"[..], b"<displays"].iter().any(|root| output[start..].starts_with(root))
    })
}

#[derive(Default)]
struct Dump {
    /// One for each element that is open.
    scopes: Vec<Scope>,
    /// With the layer of those that the dump describes.
    windows: Vec<(Option<i32>, Window)>,
    intake: NodeIntake,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Scope {
    /// A node here begins a window.
    #[default]
    Top,
    OtherDisplay,
    Window,
    Node(u32),
}

impl Dump {
    fn enter(&mut self, element: &BytesStart) -> Result<Scope> {
        let scope = self.scopes.last().copied().unwrap_or_default();
        match (element.name().0, scope) {
            (_, Scope::OtherDisplay) => Ok(scope),
            ("display", Scope::Top) => {
                let mut inner = scope;
                each_attribute(element, |name, value| {
                    if name == "id" && value != "0" {
                        inner = Scope::OtherDisplay;
                    }
                })?;
                Ok(inner)
            }
            ("window", Scope::Top) => {
                self.intake.begin_window()?;
                self.windows.push(read_window(element)?);
                Ok(Scope::Window)
            }
            ("node", _) => self.add_node(element, scope),
            _ => Ok(scope),
        }
    }

    fn add_node(&mut self, element: &BytesStart, scope: Scope) -> Result<Scope> {
        let (mut node, package) = read_node(element)?;
        if let Scope::Node(parent) = scope {
            node.parent = Some(parent);
        }
        if scope == Scope::Top {
            self.intake.begin_window()?;
            self.windows.push((
                None,
                Window { kind: guess_kind(&package), bounds: node.bounds, ..Window::default() },
            ));
        }
        let (_, window) = self.windows.last_mut().ok_or_else(|| malformed("a node is in no window"))?;
        if window.package.is_empty() {
            window.package = package.into_owned();
        }
        self.intake.add(window, node).map(Scope::Node)
    }

    fn finish(mut self) -> Vec<Window> {
        // Bare roots come in no known order, but bars and keyboards lie over apps, and small windows over large ones.
        self.windows.sort_by_key(|(layer, window)| {
            (Reverse(*layer), window.kind == WindowKind::Application, window.bounds.area())
        });
        let mut windows: Vec<_> = self.windows.into_iter().map(|(_, window)| window).collect();
        if !windows.iter().any(|window| window.active) {
            let rank = |window: &&mut Window| (window.kind == WindowKind::Application, window.bounds.area());
            if let Some(main) = windows.iter_mut().max_by_key(rank) {
                main.active = true;
            }
        }
        windows
    }
}

fn read_window(element: &BytesStart) -> Result<(Option<i32>, Window)> {
    let (mut layer, mut window) = (None, Window::default());
    each_attribute(element, |name, value| match name {
        "title" => window.title = unescape(&value),
        "bounds" => window.bounds = read_bounds(&value).unwrap_or_default(),
        "active" => window.active = value == "true",
        "layer" => layer = value.parse().ok(),
        "type" => {
            window.kind = match &*value {
                "TYPE_APPLICATION" => WindowKind::Application,
                "TYPE_INPUT_METHOD" => WindowKind::Keyboard,
                overlay if overlay.ends_with("_OVERLAY") => WindowKind::Overlay,
                _ => WindowKind::System,
            }
        }
        _ => {}
    })?;
    Ok((layer, window))
}

/// Gives the node's package too.
fn read_node<'a>(element: &'a BytesStart) -> Result<(Node, Cow<'a, str>)> {
    let (mut node, mut package) = (Node::default(), Cow::default());
    each_attribute(element, |name, value| match name {
        "text" => node.text = unescape(&value),
        "resource-id" => node.id = unescape(&value),
        "class" => node.class = unescape(&value),
        "content-desc" => node.description = unescape(&value),
        "hint" => node.hint = unescape(&value),
        "drawing-order" => node.drawing_order = value.parse().unwrap_or_default(),
        "package" => package = value,
        "bounds" => node.bounds = read_bounds(&value).unwrap_or_default(),
        _ if value == "true" => node.flags |= flag(name),
        _ => {}
    })?;
    // Apps' subclasses mostly report the framework's class, and otherwise keep its name as their ending.
    if ["EditText", "AutoCompleteTextView", "SearchAutoComplete"]
        .iter()
        .any(|name| node.class.ends_with(name))
    {
        node.flags |= NodeFlags::EDITABLE;
    }
    if node.text == node.hint {
        node.text.clear();
    }
    Ok((node, package))
}

fn flag(attribute: &str) -> NodeFlags {
    match attribute {
        "checkable" => NodeFlags::CHECKABLE,
        "checked" => NodeFlags::CHECKED,
        "clickable" => NodeFlags::CLICKABLE,
        "long-clickable" => NodeFlags::LONG_CLICKABLE,
        "enabled" => NodeFlags::ENABLED,
        "focusable" => NodeFlags::FOCUSABLE,
        "focused" => NodeFlags::FOCUSED,
        "scrollable" => NodeFlags::SCROLLABLE,
        "selected" => NodeFlags::SELECTED,
        "password" => NodeFlags::PASSWORD,
        _ => NodeFlags::empty(),
    }
}

fn guess_kind(package: &str) -> WindowKind {
    match package {
        "com.android.systemui" => WindowKind::System,
        _ if package.contains(".inputmethod") => WindowKind::Keyboard,
        _ => WindowKind::Application,
    }
}

fn each_attribute<'a>(element: &'a BytesStart, mut visit: impl FnMut(&str, Cow<'a, str>)) -> Result<()> {
    // The check for duplicates is quadratic, and a duplicate does no harm.
    for attribute in element.attributes().with_checks(false) {
        let attribute = attribute.map_err(|_| malformed("an attribute is broken"))?;
        visit(attribute.key.0, attribute.value);
    }
    Ok(())
}

/// One label with a reference that XML forbids, such as half a surrogate pair, must not cost the screen.
fn unescape(value: &str) -> String {
    quick_xml::escape::unescape(value).map_or_else(|_| value.to_owned(), Cow::into_owned)
}

/// Reads `[left,top][right,bottom]`.
pub(crate) fn read_bounds(text: &str) -> Option<Rect> {
    let mut numbers = text.split(['[', ',', ']']).filter(|part| !part.is_empty());
    let mut next = || numbers.next()?.parse().ok();
    Some(Rect { left: next()?, top: next()?, right: next()?, bottom: next()? })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::rect;

    /// Windows as `Kind package[*]: parent>text …`, where the star marks the active one.
    #[track_caller]
    fn check(output: &str, expected: &str) {
        let describe = |window: &Window| {
            let nodes = window.nodes.iter().map(|node| match node.parent {
                Some(parent) => format!(" {parent}>{}", node.text),
                None => format!(" >{}", node.text),
            });
            let star = if window.active { "*" } else { "" };
            format!("{:?} {}{star}:{}", window.kind, window.package, nodes.collect::<String>())
        };
        match parse_dump(output.as_bytes()) {
            Ok(windows) => assert_eq!(windows.iter().map(describe).collect::<Vec<_>>().join(" | "), expected),
            Err(error) => assert!(!expected.is_empty() && error.message.contains(expected), "{error}"),
        }
    }

    fn single(attributes: &str) -> String {
        format!("<hierarchy><node package='p' {attributes}/></hierarchy>")
    }

    #[test]
    fn reads_through_noise() {
        check(
            "at a.B.<init>(B.java)\r\n<?xml version='1.0' ?><hierarchy rotation='0'><node package='p' text='a'>\
             <node text='b &amp; &#10;c'><node text='&#55357;'/></node><node text='e'/></node></hierarchy>UI <",
            "Application p*: >a 0>b & \nc 1>&#55357; 0>e",
        );
        check("<hierarchy rotation='0'/>", "");
        check("ERROR: could not get idle state.", "holds no dump");
        check("<hierarchy><node text='a'>", "cut short");
        check(&format!("<hierarchy>{}", "<node>".repeat(2000)), "too large");
        check(&format!("<displays>{}", "<window/>".repeat(2000)), "too large");
    }

    #[test]
    fn orders_windows() {
        check(
            "<hierarchy><node package='p' bounds='[0,0][9,9]'/><node package='com.android.systemui'/></hierarchy>",
            "System com.android.systemui: > | Application p*: >",
        );
        check(
            "<displays><display id='0'>\
             <window layer='0' active='true' type='TYPE_APPLICATION'><hierarchy><node package='p'/></hierarchy></window>\
             <window layer='1' type='TYPE_INPUT_METHOD'><hierarchy><node package='k'/></hierarchy></window>\
             </display><display id='2'><window><hierarchy><node package='x'/></hierarchy></window></display></displays>",
            "Keyboard k: > | Application p*: >",
        );
    }

    #[test]
    fn hints_and_passwords_are_not_text() {
        check(&single("text='Search' hint='Search'"), "Application p*: >");
        check(&single("text='cats' hint='Search'"), "Application p*: >cats");
        check(&single("text='••x' password='true'"), "Application p*: >•••");
        check(&single("text='x' password='true'"), "Application p*: >•");
        check(&single("text='hunter2' password='true'"), "Application p*: >");
    }

    #[test]
    fn reads_flags_and_bounds() {
        let dump = single(
            "class='android.widget.EditText' focused='true' checked='false' drawing-order='3' bounds='[-1,2][3,4]'",
        );
        let node = &parse_dump(dump.as_bytes()).unwrap()[0].nodes[0];
        assert_eq!((node.flags, node.bounds), (NodeFlags::EDITABLE | NodeFlags::FOCUSED, rect(-1, 2, 3, 4)));
        assert_eq!(node.drawing_order, 3);
    }
}
