//! The keyboard and the system bars, which a dump leaves out although they take touches from the app.

use crate::dump::read_bounds;
use crate::{Rect, Window, WindowKind};

/// Dumps that one window, on every version.
pub(super) const KEYBOARD_COMMAND: &str = "dumpsys window InputMethod";

/// The names of insets from Android 14, and from 11 to 13.
const KEYBOARD: [&str; 2] = ["ime", "ITYPE_IME"];
const STATUS_BAR: [&str; 2] = ["statusBars", "ITYPE_STATUS_BAR"];
const NAVIGATION_BAR: [&str; 3] = ["navigationBars", "ITYPE_NAVIGATION_BAR", "ITYPE_EXTRA_NAVIGATION_BAR"];
const TAPPABLE: [&str; 2] = ["tappableElement", "ITYPE_BOTTOM_TAPPABLE_ELEMENT"];

/// What the window manager's dumps say lies over the app.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Covers {
    keyboard: Option<Rect>,
    bars: Vec<Rect>,
}

impl Covers {
    /// `lines` are trimmed, and of the default display. Android 10 has its bars in neither form.
    pub(super) fn parse(lines: &[&str], screen: Rect) -> Self {
        // The strip of gesture navigation lets taps through, and so is not tappable.
        let takes_taps = |bar: &Rect| insets(lines, &TAPPABLE).any(|part| part.intersection(bar).is_some());
        let listed = ["StatusBar", "NavigationBar"].map(|title| showing(lines, title).and_then(frame));
        let mut bars: Vec<_> = insets(lines, &STATUS_BAR)
            .chain(insets(lines, &NAVIGATION_BAR).filter(takes_taps))
            .chain(listed.into_iter().flatten())
            .filter_map(|bar| bar.intersection(&screen))
            // Up to Android 10, the status bar's window grows to hold the shade and notices.
            .filter(|bar| bar.area() < screen.area() / 4)
            .collect();
        bars.dedup();
        Self { keyboard: insets(lines, &KEYBOARD).next(), bars }
    }

    /// Takes the keyboard's place from its own window, since a floating one leaves next to no inset.
    pub(super) fn place_keyboard(&mut self, dump: &str, screen: Rect) {
        let lines: Vec<_> = dump.lines().map(str::trim).collect();
        if let Some(window) = showing(&lines, "InputMethod") {
            let lower_half = Rect { top: screen.bottom / 2, ..screen };
            let place = touchable_region(window).or_else(|| content(window)).or(self.keyboard);
            self.keyboard = Some(place.unwrap_or(lower_half));
        }
    }

    /// Puts them on top of a dump's windows, unless it has windows of their kinds, as it does of the shade.
    pub(super) fn lay_over(self, windows: &mut Vec<Window>, screen: Rect) {
        let keyboard = self.keyboard.map(|bounds| (WindowKind::Keyboard, bounds));
        let covers: Vec<_> = keyboard
            .into_iter()
            .chain(self.bars.into_iter().map(|bounds| (WindowKind::System, bounds)))
            .filter(|(kind, _)| windows.iter().all(|window| window.kind != *kind))
            .filter_map(|(kind, bounds)| {
                Some(Window { kind, bounds: bounds.intersection(&screen)?, ..Window::default() })
            })
            .collect();
        windows.splice(..0, covers);
    }
}

/// The frames of the visible insets that have one of these types.
fn insets<'a>(lines: &'a [&str], types: &'a [&str]) -> impl Iterator<Item = Rect> + 'a {
    lines.chunks(1).filter(|line| line[0].starts_with("InsetsSource ")).filter_map(|line| {
        let is_wanted = types.contains(&value(line, "type=")?) && value(line, "visible=")? == "true";
        read_bounds(value(line, "frame=")?).filter(|frame| is_wanted && frame.area() > 0)
    })
}

/// The lines about the window with this title, if it is on the screen.
fn showing<'a>(lines: &'a [&'a str], title: &str) -> Option<&'a [&'a str]> {
    let ending = format!(" {title}}}:");
    windows(lines).find(|window| window[0].ends_with(&ending) && is_showing(window))
}

/// The lines about each window.
pub(super) fn windows<'a>(lines: &'a [&'a str]) -> impl Iterator<Item = &'a [&'a str]> {
    lines.chunk_by(|_, next| !next.starts_with("Window #"))
}

pub(super) fn is_showing(window: &[&str]) -> bool {
    // Each version has only some of these.
    let denies = |name| value(window, name) == Some("false");
    value(window, "mViewVisibility=").is_none_or(|visibility| visibility == "0x0")
        && !["mHasSurface=", "isVisible=", "mPolicyVisibility="].into_iter().any(denies)
}

/// The bounds of `SkRegion((left,top,right,bottom)…)`. They are empty for a window that takes no touches.
fn touchable_region(window: &[&str]) -> Option<Rect> {
    let parts = value(window, "region=SkRegion(")?.strip_suffix(')')?.split_terminator(')');
    let parts = parts.map(|part| read_bounds(part.strip_prefix('(')?)).collect::<Option<Vec<_>>>()?;
    let enclose = |all: Rect, part: Rect| Rect {
        left: all.left.min(part.left),
        top: all.top.min(part.top),
        right: all.right.max(part.right),
        bottom: all.bottom.max(part.bottom),
    };
    Some(parts.into_iter().reduce(enclose).unwrap_or_default())
}

/// A keyboard's frame is as tall as the screen, and its keys begin at its content's inset.
fn content(window: &[&str]) -> Option<Rect> {
    let (frame, inset) = (frame(window)?, read_bounds(value(window, "mGivenContentInsets=")?)?);
    Some(Rect { top: frame.top.saturating_add(inset.top), ..frame })
}

pub(super) fn frame(window: &[&str]) -> Option<Rect> {
    read_bounds(value(window, "mFrame=").or_else(|| value(window, "frame="))?)
}

/// The rest of the first word that starts with `name`.
pub(super) fn value<'a>(lines: &[&'a str], name: &str) -> Option<&'a str> {
    lines.iter().flat_map(|line| line.split(' ')).find_map(|word| word.strip_prefix(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    const SCREEN: Rect = Rect { left: 0, top: 0, right: 1000, bottom: 2000 };

    /// `expected` is the windows above the app's.
    #[track_caller]
    fn check(state: &str, keyboard: &str, expected: &str) {
        let mut covers = Covers::parse(&state.lines().collect::<Vec<_>>(), SCREEN);
        covers.place_keyboard(&format!("  Window #3 Window{{f5 u0 InputMethod}}:\n{keyboard}"), SCREEN);
        let mut windows = vec![Window::default()];
        covers.lay_over(&mut windows, SCREEN);
        assert_eq!(windows.pop(), Some(Window::default()));
        let describe = |Window { kind, bounds: Rect { left, top, right, bottom }, .. }| {
            format!("{kind:?} {left},{top},{right},{bottom}")
        };
        assert_eq!(windows.into_iter().map(describe).collect::<Vec<_>>().join(" | "), expected);
    }

    const HIDDEN: &str = "mViewVisibility=0x8 mHaveFrame=true";

    #[test]
    fn finds_where_the_keyboard_takes_touches() {
        let frame = "mGivenContentInsets=[0,1100][0,0]\nFrames: parent=[0,0][9,9] frame=[0,60][1000,2000]";
        let floating = "touchable region=SkRegion((300,900,800,1500)(0,1900,1000,2100))";
        check("", &format!("{frame}\n{floating}"), "Keyboard 0,900,1000,2000");
        check("", frame, "Keyboard 0,1160,1000,2000");
        check("", "mViewVisibility=0x0", "Keyboard 0,1000,1000,2000");
        check("", &format!("{frame}\ntouchable region=SkRegion()"), "");
        check("", &format!("{frame}\n{HIDDEN}"), "");
        check("", &format!("{frame}\nisVisible=false"), "");
        let inset = "InsetsSource id=3 type=ime frame=[0,1300][1000,2000] visibleFrame=[0,1][2,3] visible=";
        check(&format!("{inset}true"), "", "Keyboard 0,1300,1000,2000");
        check(&format!("{inset}false"), HIDDEN, "");
    }

    #[test]
    fn finds_the_bars_that_take_touches() {
        let bars = "InsetsSource type=ITYPE_STATUS_BAR frame=[0,0][1000,60] visible=true\n\
                    InsetsSource id=b1 type=navigationBars frame=[0,1900][1000,2000] visible=true flags=\n";
        check(bars, HIDDEN, "System 0,0,1000,60");
        let buttons =
            format!("{bars}InsetsSource type=tappableElement frame=[0,1900][1000,2000] visible=true");
        check(&buttons, HIDDEN, "System 0,0,1000,60 | System 0,1900,1000,2000");
        check(&bars.replace("true", "false"), HIDDEN, "");
        let listed = "Window #0 Window{a7 u0 NavigationBar}:\nmFrame=[0,1900][1000,2000] last=[0,0][0,0]\n\
                      Window #1 Window{6b u0 StatusBar}:\nmFrame=[0,0][1000,2000]";
        check(listed, HIDDEN, "System 0,1900,1000,2000");
    }
}
