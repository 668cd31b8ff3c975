//! Views, and the tree that accessibility makes of them.

use std::collections::HashMap;

use embedded_graphics::prelude::{Point, Size};
use embedded_graphics::primitives::Rectangle;
use tapgate_android::{NodeFlags, Rect};

use super::playground::{KEYBOARD, Press};
use super::ui::{Action, App};

pub const SCREEN: Rectangle = area(0, 0, 1080, 2400);
pub const SYSTEM_UI: &str = "com.android.systemui";

pub const fn area(left: i32, top: i32, width: i32, height: i32) -> Rectangle {
    Rectangle::new(Point::new(left, top), Size::new(width as u32, height as u32))
}

/// Left, top, right and bottom.
pub fn edges(rectangle: Rectangle) -> [i32; 4] {
    let (start, end) = (rectangle.top_left, rectangle.top_left + rectangle.size);
    [start.x, start.y, end.x, end.y]
}

pub struct Window {
    pub package: String,
    pub title: String,
    pub active: bool,
    pub bounds: Rectangle,
    /// The views that show, parents first.
    pub nodes: Vec<Node>,
    /// What an app draws for itself in place of those, and keeps from accessibility.
    canvas: Option<Vec<Node>>,
}

pub struct Node {
    pub parent: Option<usize>,
    /// Its place among all of its parent's children, hidden ones included.
    pub index: usize,
    /// Its bounds, clipped by its parents.
    pub visible: Rectangle,
    pub view: View,
}

pub struct View {
    pub widget: Widget,
    pub bounds: Rectangle,
    pub text: String,
    pub description: String,
    pub error: &'static str,
    /// What a record calls it, where its label does not tell it from others.
    name: String,
    id: String,
    /// Only a saved view has these.
    saved_class: String,
    saved_hint: String,
    /// Among its siblings, or 0 for unknown.
    pub drawing_order: u32,
    action: Option<Action>,
    children: Vec<View>,
}

#[derive(Clone, Copy)]
pub enum Widget {
    Frame,
    Surface,
    /// It never stops moving.
    Firefly,
    Row,
    /// From a saved dump.
    Saved {
        flags: u16,
    },
    /// `range` is how far it can scroll.
    List {
        range: i32,
    },
    Text(Style),
    Icon(App),
    Up,
    Battery,
    Switch {
        on: bool,
    },
    CheckBox {
        on: bool,
    },
    Button {
        enabled: bool,
    },
    Tab {
        selected: bool,
    },
    /// The focused field has a cursor, which counts the characters on show.
    Field {
        hint: &'static str,
        password: bool,
        empty: bool,
        cursor: Option<usize>,
    },
}

#[derive(Clone, Copy)]
pub enum Style {
    Clock,
    Heading,
    Title,
    Summary,
    Caption,
}

/// The helper protocol's bits.
#[derive(Clone, Copy)]
pub enum Flag {
    Checkable = 1,
    Checked = 2,
    Clickable = 4,
    LongClickable = 8,
    Enabled = 16,
    Focusable = 32,
    Focused = 64,
    Scrollable = 128,
    Selected = 256,
    Editable = 512,
    Password = 1024,
    ShowingHint = 2048,
}

impl Window {
    pub(super) fn new(
        package: &'static str,
        title: &'static str,
        bounds: Rectangle,
        views: Vec<View>,
    ) -> Self {
        let mut window = Self {
            package: package.into(),
            title: title.into(),
            active: bounds == SCREEN,
            bounds,
            nodes: Vec::new(),
            canvas: None,
        };
        let content = View::new(Widget::Frame, "android:id/content", bounds).holding(views);
        window.add(View::new(Widget::Frame, "", bounds).holding(vec![content]), None, 0);
        window
    }

    /// Its controls take taps, which lead nowhere.
    pub(super) fn saved(window: &tapgate_android::Window) -> Self {
        let rectangle = |rect: Rect| area(rect.left, rect.top, rect.width() as i32, rect.height() as i32);
        let mut children = HashMap::new();
        let nodes = window.nodes.iter().map(|node| {
            let view = View {
                id: node.id.clone(),
                text: node.text.clone(),
                description: node.description.clone(),
                saved_class: node.class.clone(),
                saved_hint: node.hint.clone(),
                drawing_order: node.drawing_order,
                action: node.flags.contains(NodeFlags::CLICKABLE).then_some(Action::Nothing),
                ..View::new(Widget::Saved { flags: node.flags.bits() as u16 }, "", rectangle(node.bounds))
            };
            let index = *children.entry(node.parent).and_modify(|index| *index += 1).or_insert(0);
            Node { parent: node.parent.map(|parent| parent as usize), index, visible: view.bounds, view }
        });
        Self {
            package: window.package.clone(),
            title: window.title.clone(),
            active: window.active,
            bounds: rectangle(window.bounds),
            nodes: nodes.collect(),
            canvas: None,
        }
    }

    /// The same to the eye and the finger, with one bare surface for its tree.
    pub(super) fn without_tree(mut self) -> Self {
        self.canvas = Some(std::mem::take(&mut self.nodes));
        let surface = View::new(Widget::Surface, "", self.bounds);
        self.add(View::new(Widget::Frame, "", self.bounds).holding(vec![surface]), None, 0);
        self
    }

    /// The views that can be seen and touched.
    pub fn drawn(&self) -> &[Node] {
        self.canvas.as_ref().unwrap_or(&self.nodes)
    }

    pub fn is_system(&self) -> bool {
        self.package == SYSTEM_UI
    }

    pub fn is_keyboard(&self) -> bool {
        self.package == KEYBOARD
    }

    /// The whole resource id.
    pub fn id_of(&self, view: &View) -> String {
        if view.id.is_empty() || matches!(view.widget, Widget::Saved { .. }) || view.id.contains(':') {
            view.id.clone()
        } else {
            format!("{}:id/{}", self.package, view.id)
        }
    }

    /// The label and the action of the innermost control there. A row goes by its first text on show.
    pub(super) fn control_at(&self, at: Point) -> Option<(String, Action)> {
        let nodes = self.drawn();
        let place = nodes.iter().rposition(|node| node.view.action.is_some() && node.visible.contains(at))?;
        let control = &nodes[place];
        let label = nodes[place..]
            .iter()
            .take_while(|node| control.visible.contains(node.visible.top_left))
            .flat_map(|Node { view, .. }| [&view.name, view.hint(), &view.text, &view.description])
            .find(|label| !label.is_empty());
        Some((label.unwrap_or_default().to_owned(), control.view.action?))
    }

    fn add(&mut self, mut view: View, parent: Option<usize>, index: usize) {
        let visible =
            view.bounds.intersection(parent.map_or(&self.bounds, |parent| &self.nodes[parent].visible));
        if visible.is_zero_sized() {
            return;
        }
        let (place, children) = (self.nodes.len(), std::mem::take(&mut view.children));
        self.nodes.push(Node { parent, index, visible, view });
        for (index, child) in children.into_iter().enumerate() {
            self.add(child, Some(place), index);
        }
    }
}

impl View {
    pub(super) fn new(widget: Widget, id: &'static str, bounds: Rectangle) -> Self {
        Self {
            widget,
            id: id.into(),
            bounds,
            text: String::new(),
            description: String::new(),
            error: "",
            name: String::new(),
            saved_class: String::new(),
            saved_hint: String::new(),
            drawing_order: 0,
            action: None,
            children: Vec::new(),
        }
    }

    pub(super) fn text(self, text: impl Into<String>) -> Self {
        Self { text: text.into(), ..self }
    }

    pub(super) fn described(self, description: &'static str) -> Self {
        Self { description: description.into(), ..self }
    }

    pub(super) fn named(self, name: &str) -> Self {
        Self { name: name.into(), ..self }
    }

    pub(super) fn on_tap(self, action: Action) -> Self {
        Self { action: Some(action), ..self }
    }

    pub(super) fn holding(self, children: Vec<View>) -> Self {
        Self { children, ..self }
    }

    pub fn class(&self) -> &str {
        match self.widget {
            Widget::Saved { .. } => &self.saved_class,
            Widget::Frame => "android.widget.FrameLayout",
            Widget::Surface | Widget::Firefly => "android.view.SurfaceView",
            Widget::Row => "android.widget.LinearLayout",
            Widget::List { .. } => "androidx.recyclerview.widget.RecyclerView",
            Widget::Text(_) | Widget::Icon(_) | Widget::Tab { .. } => "android.widget.TextView",
            Widget::Up => "android.widget.ImageButton",
            Widget::Battery => "android.widget.ImageView",
            Widget::Switch { .. } => "android.widget.Switch",
            Widget::CheckBox { .. } => "android.widget.CheckBox",
            Widget::Button { .. } => "android.widget.Button",
            Widget::Field { .. } => "android.widget.EditText",
        }
    }

    pub fn hint(&self) -> &str {
        if let Widget::Field { hint, .. } = self.widget { hint } else { &self.saved_hint }
    }

    pub fn flags(&self) -> u16 {
        use Widget::{Button, CheckBox, Field, Icon, List, Switch};
        let widget = self.widget;
        if let Widget::Saved { flags } = widget {
            return flags;
        }
        [
            (Flag::Checkable, matches!(widget, Switch { .. } | CheckBox { .. })),
            (Flag::Checked, matches!(widget, Switch { on: true } | CheckBox { on: true })),
            (Flag::Clickable, self.action.is_some()),
            (
                Flag::LongClickable,
                matches!(widget, Icon(_) | Field { .. }) || self.action == Some(Action::Play(Press::Hold)),
            ),
            (Flag::Enabled, !matches!(widget, Button { enabled: false })),
            (Flag::Focusable, self.action.is_some()),
            (Flag::Focused, matches!(widget, Field { cursor: Some(_), .. })),
            (Flag::Scrollable, matches!(widget, List { range: 1.. })),
            (Flag::Selected, matches!(widget, Widget::Tab { selected: true })),
            (Flag::Editable, matches!(widget, Field { .. })),
            (Flag::Password, matches!(widget, Field { password: true, .. })),
            (Flag::ShowingHint, matches!(widget, Field { empty: true, .. })),
        ]
        .into_iter()
        .map(|(flag, set)| if set { flag as u16 } else { 0 })
        .sum()
    }
}
