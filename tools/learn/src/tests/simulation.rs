//! An app of list pages, with one path through it, that knows which taps were wrong.

use serde_json::Value;
use tapgate_host_api::host::screen::{Snapshot, Window, WindowKind};
use tapgate_host_api::{Display, Node, Rect, Result, Screen, Traits};

use crate::control::Trace;
use crate::map::Place;
use crate::travel::Device;

const WORDS: [&str; 12] = [
    "Network", "Sound", "Display", "Privacy", "Storage", "Account", "Battery", "Apps", "Data", "Voice",
    "Home", "Time",
];
const ROW_HEIGHT: i32 = 200;

/// SplitMix64.
pub struct Random(pub u64);

#[derive(Clone)]
pub struct Row {
    label: String,
    summary: String,
    is_on_path: bool,
}

pub struct Page {
    pub title: String,
    pub rows: Vec<Row>,
    /// It opens over the page, with a button that is labelled like the row on the path.
    dialog: Option<Dialog>,
}

#[derive(Clone, Copy)]
enum Dialog {
    /// As the shell driver shows one.
    Alone,
    /// As the helper does, with the page under it.
    OverThePage,
    /// Drawn in the page's own window.
    Sheet,
}

#[derive(Clone, Copy)]
pub enum Change {
    Shuffle,
    AddRows,
    AddLookalike,
    RenameAny,
    RemoveAny,
    DuplicateAny,
    RenameTarget,
    RemoveTarget,
    DuplicateTarget,
    Dialog,
}

pub struct App {
    pub pages: Vec<Page>,
    pub path: Vec<String>,
    pub can_finish: bool,
    pub wrong_taps: u32,
    page: usize,
    scroll: usize,
    rows_in_view: usize,
}

impl Random {
    pub fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ (mixed >> 31)) % limit as u64) as usize
    }

    fn shuffle<T>(&mut self, items: &mut [T]) {
        (1..items.len()).for_each(|place| items.swap(place, self.below(place + 1)));
    }
}

impl Change {
    pub const ALL: [Self; 10] = [
        Self::Shuffle,
        Self::AddRows,
        Self::AddLookalike,
        Self::RenameAny,
        Self::RemoveAny,
        Self::DuplicateAny,
        Self::RenameTarget,
        Self::RemoveTarget,
        Self::DuplicateTarget,
        Self::Dialog,
    ];
}

impl Row {
    pub fn leading_nowhere(label: String) -> Self {
        Self { label, summary: "Off".into(), is_on_path: false }
    }
}

impl App {
    pub fn new(random: &mut Random) -> Self {
        let mut labels: Vec<String> =
            WORDS.iter().flat_map(|first| WORDS.map(|second| format!("{first} {second}"))).collect();
        random.shuffle(&mut labels);
        let (mut pages, mut path) = (Vec::new(), Vec::<String>::new());
        for _ in 0..3 + random.below(3) {
            let mut rows: Vec<Row> = labels.drain(..4 + random.below(20)).map(Row::leading_nowhere).collect();
            let target = random.below(rows.len());
            rows[target].is_on_path = true;
            let title = path.last().map_or("Settings", |label| label).into();
            path.push(rows[target].label.clone());
            pages.push(Page { title, rows, dialog: None });
        }
        path.pop();
        Self { pages, path, can_finish: true, wrong_taps: 0, page: 0, scroll: 0, rows_in_view: 9 }
    }

    /// At the first page, on a phone of another size.
    pub fn restart(&mut self, random: &mut Random) {
        (self.page, self.scroll, self.rows_in_view) = (0, 0, 4 + random.below(8));
    }

    pub fn is_at_end(&self) -> bool {
        self.page == self.path.len()
    }

    pub fn change(&mut self, change: Change, random: &mut Random) {
        let number = random.below(self.path.len());
        let (Page { rows, dialog, .. }, label) = (&mut self.pages[number], &self.path[number]);
        let any = random.below(rows.len());
        let target = rows.iter().position(|row| row.is_on_path).unwrap_or(any);
        let lookalike = Row { summary: label.clone(), ..Row::leading_nowhere(format!("{label} options")) };
        let chosen = match change {
            Change::RenameAny | Change::RemoveAny | Change::DuplicateAny => any,
            _ => target,
        };
        let was_on_path = rows[chosen].is_on_path;
        match change {
            Change::Shuffle => return random.shuffle(rows),
            Change::AddRows => {
                return (0..12).for_each(|new| rows.insert(0, Row::leading_nowhere(format!("New {new}"))));
            }
            Change::AddLookalike => return rows.insert(any, lookalike),
            Change::RenameAny | Change::RenameTarget => rows[chosen] = lookalike,
            Change::RemoveAny | Change::RemoveTarget => drop(rows.remove(chosen)),
            Change::DuplicateAny | Change::DuplicateTarget => rows.insert(any, rows[chosen].clone()),
            Change::Dialog => {
                *dialog = Some([Dialog::Alone, Dialog::OverThePage, Dialog::Sheet][random.below(3)])
            }
        }
        self.can_finish &= !was_on_path && dialog.is_none();
    }

    /// A row's ref is its place in the page, from 100.
    pub fn screen(&self) -> Screen {
        let page = &self.pages[self.page];
        let bottom = 300 + self.rows_in_view as i32 * ROW_HEIGHT;
        let display = Display { width: 1080, height: bottom as u32, rotation: 0, awake: true, locked: false };
        let mut nodes: Vec<Node> = Vec::new();
        let mut add = |window, parent, (class, id, text): (&str, &str, &str), (top, bottom), traits, ref_| {
            let (class, id, text, bounds) =
                (class.into(), id.into(), text.into(), Rect { left: 0, top, right: 1080, bottom });
            let (description, hint, traits) = (String::new(), String::new(), traits | Traits::ENABLED);
            nodes.push(Node { window, parent, ref_, class, id, text, description, hint, bounds, traits });
            Some(nodes.len() as u32 - 1)
        };
        let (plain, tappable) = (Traits::empty(), Traits::CLICKABLE);
        let bait = ("TextView", "", self.path.get(self.page).map_or("", |label| label));
        let has_own_window = matches!(page.dialog, Some(Dialog::Alone | Dialog::OverThePage));
        if has_own_window {
            let root = add(0, None, ("FrameLayout", "panel", ""), (0, bottom), plain, None);
            add(0, root, ("TextView", "alertTitle", "Rate this app"), (100, 200), plain, None);
            add(0, root, bait, (400, 500), tappable, Some(2));
        }
        let window = u32::from(has_own_window);
        if !matches!(page.dialog, Some(Dialog::Alone)) {
            let root = add(window, None, ("FrameLayout", "content", ""), (0, bottom), plain, None);
            add(window, root, ("TextView", "title", &page.title), (100, 200), plain, None);
            let scrolls = if page.rows.len() > self.rows_in_view { Traits::SCROLLABLE } else { plain };
            let list = add(window, root, ("RecyclerView", "list", ""), (300, bottom), scrolls, Some(1));
            for (slot, (place, row)) in (0..).zip(self.in_view()) {
                let top = 300 + slot * ROW_HEIGHT;
                let outer = add(
                    window,
                    list,
                    ("LinearLayout", "", ""),
                    (top, top + ROW_HEIGHT),
                    tappable,
                    Some(100 + place as u64),
                );
                add(
                    window,
                    outer,
                    ("TextView", "android:id/title", &row.label),
                    (top, top + 100),
                    plain,
                    None,
                );
                add(
                    window,
                    outer,
                    ("TextView", "android:id/summary", &row.summary),
                    (top + 100, top + 200),
                    plain,
                    None,
                );
            }
            if let Some(Dialog::Sheet) = page.dialog {
                let scrim = add(window, root, ("View", "", ""), (0, bottom), tappable, Some(3));
                add(window, scrim, ("Button", "", "Not now"), (bottom - 100, bottom), tappable, Some(4));
            }
        }
        let windows = (0..=window).map(|place| Window {
            kind: WindowKind::Application,
            package: "app".into(),
            title: String::new(),
            bounds: display.bounds(),
            active: place == 0,
        });
        Screen::new(Snapshot {
            display,
            app: None,
            windows: windows.collect(),
            nodes,
            toasts: Vec::new(),
            version: 0,
        })
    }

    fn in_view(&self) -> impl Iterator<Item = (usize, &Row)> {
        self.pages[self.page].rows.iter().enumerate().skip(self.scroll).take(self.rows_in_view)
    }
}

impl Device for App {
    fn look(&mut self) -> Result<Screen> {
        Ok(self.screen())
    }

    fn wait(&mut self, _: &Screen) -> Result<()> {
        Ok(())
    }

    fn call(&mut self, tool: &str, arguments: Value) -> Result<()> {
        let (page, stride) = (&self.pages[self.page], self.rows_in_view * 2 / 3);
        match (tool, arguments["direction"].as_str()) {
            ("swipe", _) if page.dialog.is_some() => {}
            ("swipe", Some("up")) => {
                self.scroll = (self.scroll + stride).min(page.rows.len() - self.rows_in_view)
            }
            ("swipe", _) => self.scroll = self.scroll.saturating_sub(stride),
            _ => {
                // With two copies in view, tapping either is a guess.
                let right: Vec<String> = self
                    .in_view()
                    .filter(|(_, row)| row.is_on_path)
                    .map(|(place, _)| format!("e{}", 100 + place))
                    .collect();
                if page.dialog.is_none() && matches!(&right[..], [only] if arguments["ref"] == **only) {
                    (self.page, self.scroll) = (self.page + 1, 0);
                } else {
                    self.wrong_taps += 1;
                }
            }
        }
        Ok(())
    }

    fn can_launch(&mut self, _: &str) -> Result<bool> {
        Ok(false)
    }

    fn would_ask(&mut self, _: &Screen, _: usize) -> Result<bool> {
        Ok(false)
    }

    fn demote(&mut self, _: &Place, _: Trace) -> Result<()> {
        Ok(())
    }
}
