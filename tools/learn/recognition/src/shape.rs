//! Telling a page that one browses from what an app shows during or after a deed.

use serde::{Deserialize, Serialize};
use tapgate_host_api::{Node, Screen, Traits};

use crate::page::{is_corner_icon, is_floating, is_icon};

/// The icon for hanging up lies below this part of the window's height.
const LOW: f64 = 2.0 / 3.0;

/// The ends of the classes that draw a camera's picture.
const VIDEO_CLASSES: [&str; 3] = ["SurfaceView", "TextureView", "Renderer"];

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Shape {
    /// It has a list or a field. Version 0.1.0 stored no shape.
    #[default]
    Browsable,
    /// It has neither, and nothing marks it as an outcome.
    Plain,
    /// It has a button, such as "End" or "Done", and no icon in a top corner to leave it by.
    DeadEnd,
    /// It is a notice in a dialog, or it has what a call has: an icon low down, a clock or a video.
    Outcome,
}

impl Shape {
    pub(crate) fn of(screen: &Screen, front: &[usize], has_tabs: bool) -> Self {
        let (nodes, is_floating) = (screen.nodes(), is_floating(screen));
        let any =
            |test: &dyn Fn(usize, &Node) -> bool| front.iter().any(|place| test(*place, &nodes[*place]));
        let is_button = |node: &Node| node.has(Traits::CLICKABLE) && !node.has(Traits::CHECKABLE);
        // Any dialog's message lies in a ScrollView.
        let is_for_browsing = |_, node: &Node| {
            if node.class.ends_with("ScrollView") {
                !is_floating
            } else {
                node.is_list() || node.has(Traits::EDITABLE)
            }
        };
        let is_of_a_call = |place, node: &Node| {
            let is_low = node.bounds.center().y > screen.window_of(place).bounds.at(0.0, LOW).y;
            (node.has(Traits::CLICKABLE) && is_low && is_icon(screen, place))
                || is_clock(&node.text)
                || VIDEO_CLASSES.iter().any(|class| node.class.ends_with(class))
        };
        if any(&is_for_browsing) {
            Self::Browsable
        } else if has_tabs {
            Self::Plain
        } else if is_floating || any(&is_of_a_call) {
            Self::Outcome
        } else if any(&|_, node| is_button(node))
            && !any(&|place, node| is_button(node) && is_corner_icon(screen, place))
        {
            Self::DeadEnd
        } else {
            Self::Plain
        }
    }

    pub(crate) fn is_browsable(&self) -> bool {
        *self == Self::Browsable
    }
}

fn is_clock(text: &str) -> bool {
    text.contains(':') && text.split(':').all(|part| !part.is_empty() && part.chars().all(char::is_numeric))
}
