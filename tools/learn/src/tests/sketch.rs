//! An app of drawn pages that records its taps, and a map that learns from them as the observer's does.

use serde_json::Value;
use tapgate_host_api::host::screen::{Snapshot, Window, WindowKind};
use tapgate_host_api::{Display, Node, Rect, Result, Screen, Traits};
use tapgate_recognition::Signature;

use crate::control::{Name, Trace};
use crate::map::{Map, Place};
use crate::moves::{Mover, Places, Tap, Way};
use crate::store::key;
use crate::travel::Device;

/// Each node, with the page that a tap on it opens.
#[derive(Clone)]
pub struct Page(Vec<(Node, Option<usize>)>);

#[derive(Default)]
pub struct Sketch {
    pub pages: Vec<Page>,
    /// The pages that back would return through, and the one in front.
    pub stack: Vec<usize>,
    /// The label of each tap, and the name of each other call.
    pub done: Vec<String>,
}

#[derive(Default)]
pub struct Learner {
    pub map: Map,
    pub mover: Mover,
}

pub const TAPPABLE: Traits = Traits::CLICKABLE;
pub const PLAIN: Traits = Traits::empty();

impl Page {
    pub fn titled(title: &str) -> Self {
        Self::within([0, 0, 1000, 2000], ("title", title))
    }

    /// Each button has an id, a label and the page that it opens. They stand in a row.
    pub fn dialog(title: &str, buttons: &[(&str, &str, usize)]) -> Self {
        let mut page = Self::within([100, 700, 900, 1300], ("alertTitle", title));
        for (left, (id, label, opens)) in (300..).step_by(250).zip(buttons) {
            page.add(0, ("Button", id, label), [left, 1150, left + 200, 1250], TAPPABLE, Some(*opens));
        }
        page
    }

    /// Gives its place. A label that starts with `~` is a description.
    pub fn add(
        &mut self,
        parent: u32,
        (class, id, label): (&str, &str, &str),
        [left, top, right, bottom]: [i32; 4],
        traits: Traits,
        opens: Option<usize>,
    ) -> u32 {
        let (text, description) =
            label.strip_prefix('~').map_or((label, ""), |description| ("", description));
        let node = Node {
            window: 0,
            parent: (!self.0.is_empty()).then_some(parent),
            ref_: Some(self.0.len() as u64),
            class: format!("android.widget.{class}"),
            id: id.into(),
            text: text.into(),
            description: description.into(),
            hint: String::new(),
            bounds: Rect { left, top, right, bottom },
            traits: traits | Traits::ENABLED,
        };
        self.0.push((node, opens));
        self.0.len() as u32 - 1
    }

    pub fn with_up(mut self) -> Self {
        self.add(0, ("ImageButton", "", "~Up"), [0, 30, 120, 140], TAPPABLE, None);
        self
    }

    pub fn with_rows(mut self, rows: &[(&str, usize)]) -> Self {
        let list = self.add(0, ("RecyclerView", "list", ""), [0, 300, 1000, 900], PLAIN, None);
        for (top, (label, opens)) in (300..).step_by(150).zip(rows) {
            let row =
                self.add(list, ("LinearLayout", "", ""), [0, top, 1000, top + 150], TAPPABLE, Some(*opens));
            self.add(row, ("TextView", "name", label), [50, top, 900, top + 150], PLAIN, None);
        }
        self
    }

    /// Controls side by side at this height, of which one may be selected.
    pub fn with_strip(mut self, top: i32, items: &[(&str, usize)], chosen: Option<usize>) -> Self {
        let strip = self.add(0, ("LinearLayout", "", ""), [0, top, 1000, top + 150], PLAIN, None);
        for (place, (label, opens)) in items.iter().enumerate() {
            let traits = if chosen == Some(place) { TAPPABLE | Traits::SELECTED } else { TAPPABLE };
            let left = 330 * place as i32;
            self.add(
                strip,
                ("TextView", "", label),
                [left, top, left + 330, top + 150],
                traits,
                Some(*opens),
            );
        }
        self
    }

    fn within(bounds: [i32; 4], (id, title): (&str, &str)) -> Self {
        let mut page = Self(Vec::new());
        page.add(0, ("FrameLayout", "content", ""), bounds, PLAIN, None);
        page.add(0, ("TextView", id, title), [200, bounds[1] + 50, 700, bounds[1] + 150], PLAIN, None);
        page
    }
}

impl Sketch {
    pub fn of(pages: Vec<Page>) -> Self {
        Self { pages, stack: vec![0], done: Vec::new() }
    }

    /// As if the user had left it so.
    pub fn leave_on(&mut self, stack: &[usize]) {
        (self.stack, self.done) = (stack.into(), Vec::new());
    }

    pub fn page(&self) -> usize {
        *self.stack.last().unwrap()
    }

    pub fn screen(&self) -> Screen {
        let nodes: Vec<Node> = self.pages[self.page()].0.iter().map(|(node, _)| node.clone()).collect();
        let (package, title, bounds) = ("app".into(), String::new(), nodes[0].bounds);
        let windows = vec![Window { kind: WindowKind::Application, package, title, bounds, active: true }];
        let display = Display { width: 1000, height: 2000, rotation: 0, awake: true, locked: false };
        Screen::new(Snapshot { display, app: None, windows, nodes, toasts: Vec::new(), version: 0 })
    }

    fn tap(&mut self, node: usize) {
        let screen = self.screen();
        let label = screen.subtree(node).find_map(|node| screen.nodes()[node].labels().next());
        self.done.push(label.unwrap_or_default().into());
        self.stack.extend(self.pages[self.page()].0[node].1);
    }
}

impl Learner {
    /// Taps each label in turn. Gives the id of the screen that it ends on.
    pub fn walk(&mut self, app: &mut Sketch, labels: &[&str]) -> String {
        for label in labels {
            let (screen, from) = (app.screen(), self.look(app));
            let node = Name { label: Some((*label).into()), ..Name::default() }.find(&screen)[0];
            let tap = Tap::on(&screen, screen.element_of(node).unwrap(), false, false, |_| false);
            self.mover.leave(Some(from), tap.map_or(Way::Other, |tap| Way::Tap(tap.into())));
            app.tap(node);
        }
        self.look(app).0.rsplit('/').next().unwrap().into()
    }

    fn look(&mut self, app: &Sketch) -> (String, Signature) {
        let signature = Signature::of(&app.screen()).unwrap();
        (self.mover.arrive(&mut self.map, &signature, &[]).unwrap().key, signature)
    }
}

impl Places for Map {
    fn visit(&mut self, capture: &Signature, controls: &[u32]) -> Result<(Place, bool)> {
        let mut place = self.locate(capture).cloned().unwrap_or_else(|| Place::new(capture.clone()));
        place.visit(capture, controls);
        let is_news = self.0.insert(place.id.clone(), place.clone()).is_none();
        Ok((place, is_news))
    }

    fn update(&mut self, wanted: &str, edit: impl FnOnce(&mut Place)) -> Result<()> {
        edit(self.0.values_mut().find(|place| key(place) == wanted).unwrap());
        Ok(())
    }
}

impl Device for Sketch {
    fn look(&mut self) -> Result<Screen> {
        Ok(self.screen())
    }

    fn wait(&mut self, _: &Screen) -> Result<()> {
        Ok(())
    }

    fn call(&mut self, tool: &str, arguments: Value) -> Result<()> {
        if tool == "tap" {
            self.tap(arguments["ref"].as_str().unwrap()[1..].parse().unwrap());
            return Ok(());
        }
        self.done.push(tool.into());
        if tool == "press_key" && self.stack.len() > 1 {
            self.stack.pop();
        }
        Ok(())
    }

    fn can_launch(&mut self, _: &str) -> Result<bool> {
        Ok(true)
    }

    fn would_ask(&mut self, _: &Screen, _: usize) -> Result<bool> {
        Ok(false)
    }

    fn demote(&mut self, _: &Place, _: Trace) -> Result<()> {
        Ok(())
    }
}
