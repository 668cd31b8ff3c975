//! What one window takes from the windows below it.

use crate::{Rect, ViewFacts, takes_touches};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WindowKind {
    Application,
    Keyboard,
    /// The system's bars and panels, and overlays.
    Other,
}

#[derive(Clone, Copy, Debug)]
pub struct WindowFacts<'a> {
    pub kind: WindowKind,
    pub package: &'a str,
    pub bounds: Rect,
    pub active: bool,
}

/// A part of the display whose touches never reach the window `over`.
pub(crate) struct Cover {
    pub area: Rect,
    pub over: usize,
    /// `None` for a system bar that the tree knows only by the background that the app draws for it.
    pub window: Option<usize>,
    pub kind: WindowKind,
    pub hides: bool,
}

/// An app draws these under the system's bars.
const BAR_BACKGROUNDS: [&str; 2] = ["android:id/statusBarBackground", "android:id/navigationBarBackground"];

pub(crate) fn covers(display: Rect, windows: &[WindowFacts], views: &[ViewFacts]) -> Vec<Cover> {
    let bars = views.iter().filter(|view| BAR_BACKGROUNDS.contains(&view.id));
    let mut covers: Vec<Cover> = bars
        .map(|bar| Cover {
            area: bar.bounds,
            over: bar.window,
            window: None,
            kind: WindowKind::Other,
            hides: false,
        })
        .collect();
    for (place, window) in windows.iter().enumerate().take(windows.len().saturating_sub(1)) {
        let own = views.iter().filter(|view| view.window == place);
        let is_large = window.bounds.fills(33, display);
        let (areas, hides) = match window.kind {
            WindowKind::Keyboard => (vec![keys(display, window.bounds, own)], true),
            // A screen filter or an edge panel's handle spans the display and lets nearly everything through.
            WindowKind::Other if is_large && !window.active => {
                (own.filter(|view| takes_touches(view)).map(|view| view.bounds).collect(), false)
            }
            // An app may show through a bar.
            kind => (vec![window.bounds], kind == WindowKind::Application || window.active),
        };
        for (over, lower) in windows.iter().enumerate().skip(place + 1) {
            let cover = |area| Cover { area, over, window: Some(place), kind: window.kind, hides };
            if is_dialog_of(window, lower) {
                covers.push(cover(lower.bounds));
            } else {
                covers.extend(areas.iter().copied().filter(|area| area.meets(lower.bounds)).map(cover));
            }
        }
    }
    covers
}

/// A touch outside a dialog or a menu goes to that, and closes it.
fn is_dialog_of(upper: &WindowFacts, lower: &WindowFacts) -> bool {
    upper.active
        && [upper.kind, lower.kind] == [WindowKind::Application; 2]
        && upper.package == lower.package
        && lower.bounds.contains(upper.bounds)
}

/// A keyboard's window may claim the whole display. Then its keys say where it is, or else it has the lower half.
fn keys<'a>(display: Rect, window: Rect, views: impl Iterator<Item = &'a ViewFacts<'a>>) -> Rect {
    if !window.fills(75, display) {
        return window;
    }
    let keys = views.filter(|key| !key.text.is_empty() || !key.description.is_empty());
    Rect { top: keys.map(|key| key.bounds.top).min().unwrap_or(display.center().1), ..window }
}
