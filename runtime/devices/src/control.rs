//! What the owner points at while they teach a routine, in the terms by which its steps find a control again.

use serde::{Deserialize, Serialize};
use tapgate_home::Result;
use tapgate_sandbox::wit::screen::{Traits, WindowKind};
use tapgate_sandbox::wit::types::Point;

use crate::choosing::Wanted;
use crate::fleet::Phones;
use crate::keys::own_id;
use crate::reading::Reading;
use crate::touch::{Touch, labels};

/// It never holds a field's text, or says which key a key is.
#[derive(Default, Serialize, Deserialize)]
pub struct Control {
    pub app: Option<String>,
    pub kind: Kind,
    pub label: Option<String>,
    pub id: Option<String>,
    /// The label beside it, where another control has the same name.
    pub near: Option<String>,
    /// The state of its switch.
    pub checked: Option<bool>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    #[default]
    Other,
    Field,
    /// A key of the phone's keyboard. The name is that of the field which it types into.
    Keyboard,
    /// A key of an app's own pad.
    Pad,
}

impl Phones {
    /// What is at a point, or with none the field that has the focus. No client's refs change.
    pub async fn control(&self, device: &str, at: Option<(i32, i32)>) -> Result<Control> {
        let link = self.link(Some(&Wanted::written(device))).await?;
        Ok(Control::of(&Reading::of(link.driver.tree().await?), at.map(|(x, y)| Point { x, y })))
    }
}

impl Control {
    fn of(screen: &Reading, at: Option<Point>) -> Self {
        let is_on_keyboard = |Point { x, y }| {
            let mut keyboards = screen.windows.iter().filter(|window| window.kind == WindowKind::Keyboard);
            keyboards.any(|window| {
                let bounds = window.bounds;
                (bounds.left..bounds.right).contains(&x) && (bounds.top..bounds.bottom).contains(&y)
            })
        };
        let (kind, node) = match at {
            None => (Kind::Field, screen.focused_field()),
            Some(at) if is_on_keyboard(at) => (Kind::Keyboard, screen.focused_field()),
            Some(at) if Touch::At(at).enters_character(screen) => (Kind::Pad, None),
            Some(at) => match Touch::At(at).control(screen) {
                Some(node) if screen.is_field(node) => (Kind::Field, Some(node)),
                node => (Kind::Other, node),
            },
        };
        let app = screen.app_in_front().map(Into::into);
        let Some(node) = node else { return Self { app, kind, ..Self::default() } };
        let (label, id) = name(screen, node);
        let is_twin = |other: usize| {
            other != node
                && screen.nodes[other].traits.intersects(Traits::CLICKABLE | Traits::EDITABLE)
                && name(screen, other) == (label, id)
        };
        let switch = screen
            .parts(node)
            .map(|part| &screen.nodes[part])
            .find(|part| part.traits.contains(Traits::CHECKABLE) && !part.class.ends_with("RadioButton"));
        Self {
            app,
            kind,
            label: label.map(Into::into),
            id: id.map(Into::into),
            near: neighbour(screen, node).filter(|_| (0..screen.nodes.len()).any(is_twin)).map(Into::into),
            checked: switch.map(|switch| switch.traits.contains(Traits::CHECKED)),
        }
    }
}

/// A label and an id. A row goes by its first text, since a description of the whole often holds its state.
fn name(screen: &Reading, node: usize) -> (Option<&str>, Option<&str>) {
    let id = Some(own_id(&screen.nodes[node].id)).filter(|id| !id.is_empty());
    let parts = || screen.parts(node).filter(|part| *part == node || !screen.is_field(*part));
    let caption = parts().find(|part| !screen.nodes[*part].text.is_empty()).into_iter().chain(parts());
    let label = caption.flat_map(|part| labels(&screen.nodes[part])).next();
    // Some drivers give a field's hint only while it is empty.
    (label.filter(|_| id.is_none() || !screen.is_field(node)), id)
}

fn neighbour(screen: &Reading, node: usize) -> Option<&str> {
    let is_other =
        |other: &usize| !screen.is_field(*other) && screen.ancestry(*other).all(|outer| outer != node);
    let mut around = screen.ancestry(node).flat_map(|outer| screen.subtree(outer)).filter(is_other);
    around.find_map(|other| labels(&screen.nodes[other]).next())
}
