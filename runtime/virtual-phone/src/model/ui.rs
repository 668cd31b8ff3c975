//! The apps' state, and what their controls do.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use embedded_graphics::prelude::Point;
use embedded_graphics::primitives::Rectangle;

use super::field::Field;
use super::playground::{self, Playground, Press};
use super::view::{SCREEN, SYSTEM_UI, Widget, Window, area};
use super::{key, pages};

const TOAST_LIFE: Duration = Duration::from_secs(4);
/// Of a saved screen: that of a 4K panel, which bounds a picture's memory.
const LONGEST_SIDE: i32 = 4096;
/// How far up a swipe must go to dismiss the lock screen.
const UNLOCK_DISTANCE: i32 = 200;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum App {
    Launcher,
    Settings,
    SignIn,
    Notes,
    /// What any zip installs.
    Crashy,
    Game,
    /// Only on phones that were attached with it.
    Playground,
}

impl App {
    pub const ALL: [Self; 7] = [
        Self::Launcher,
        Self::Settings,
        Self::SignIn,
        Self::Notes,
        Self::Crashy,
        Self::Game,
        Self::Playground,
    ];

    pub fn with_package(package: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|app| app.package() == package)
    }

    pub fn package(self) -> &'static str {
        [
            "dev.tapgate.launcher",
            "dev.tapgate.settings",
            "dev.tapgate.signin",
            "dev.tapgate.notes",
            "dev.tapgate.crashy",
            "dev.tapgate.game",
            "dev.tapgate.playground",
        ][self as usize]
    }

    pub fn uid(self) -> u32 {
        10_100 + self as u32
    }

    pub fn pid(self) -> u32 {
        4200 + 10 * self as u32
    }

    /// The class name, less the package.
    pub fn activity(self) -> &'static str {
        [
            ".Launcher",
            ".Settings",
            ".SignInActivity",
            ".Shell$HomeActivity",
            ".MainActivity",
            ".GameActivity",
            ".MainActivity",
        ][self as usize]
    }

    pub fn label(self) -> &'static str {
        ["Launcher", "Settings", "Sign in", "Notes", "Crashy", "Game", "Playground"][self as usize]
    }
}

/// A page that lies above its app's first one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Page {
    Network,
    About,
    Welcome,
    Mine,
    Levels,
    Shop,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Launch(App),
    Show(Page),
    Back,
    Toggle(&'static str),
    Focus(&'static str),
    Submit,
    Crash,
    Score,
    Play(Press),
    /// The control takes a tap and leads nowhere.
    Nothing,
}

#[derive(Clone, PartialEq)]
pub enum Happening {
    NoteAdded(String),
    Crashed(App),
    Froze(App),
    Said(App, String),
}

/// Where the user left an app.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Task {
    pub page: Option<Page>,
    /// Of the first page's list, in pixels.
    pub scroll: i32,
    pub focus: Option<&'static str>,
    pub score: u32,
}

#[derive(Clone, PartialEq)]
pub struct Ui {
    pub awake: bool,
    pub locked: bool,
    pub app: App,
    pub switches: BTreeMap<&'static str, bool>,
    pub notes: Vec<String>,
    pub link: Option<String>,
    pub installed: Vec<App>,
    /// A dump that is shown in place of the app.
    pub saved: Option<Arc<[tapgate_android::Window]>>,
    /// While the notification shade is down, the texts on it.
    pub shade: Option<Vec<String>>,
    pub playground: Playground,
    /// What apps have done, until the system takes note of it.
    pub(super) happenings: Vec<Happening>,
    tasks: [Task; App::ALL.len()],
    fields: [Field; 7],
    toast: Option<(&'static str, Instant)>,
}

impl Default for Ui {
    fn default() -> Self {
        Self {
            awake: true,
            locked: false,
            app: App::Launcher,
            switches: pages::SWITCHES.into(),
            notes: Vec::new(),
            link: None,
            installed: vec![App::Launcher, App::Settings, App::SignIn, App::Notes, App::Game],
            saved: None,
            shade: None,
            playground: Playground::default(),
            happenings: Vec::new(),
            tasks: Default::default(),
            fields: [
                Field::new(App::SignIn, "name", "Name"),
                Field::new(App::SignIn, "password", "Password"),
                Field::new(App::Notes, "search", "Search"),
                Field::new(App::Notes, "note", "New note"),
                Field::new(App::Playground, "user", "User name"),
                Field::new(App::Playground, "pin", "PIN"),
                Field::new(App::Playground, "random", "Anything"),
            ],
            toast: None,
        }
    }
}

impl Ui {
    pub fn is_in_use(&self) -> bool {
        self.awake && !self.locked
    }

    pub fn package(&self) -> &str {
        if self.locked || self.shade.is_some() {
            return SYSTEM_UI;
        }
        let saved = self.saved.iter().flat_map(|windows| windows.iter()).find(|window| window.active);
        saved.map_or(self.app.package(), |window| &window.package)
    }

    /// A saved screen has its own size, unless it is only a dialog.
    pub fn screen(&self) -> Rectangle {
        let bounds = || self.saved.iter().flat_map(|windows| windows.iter()).map(|window| window.bounds);
        let is_whole = bounds().any(|bounds| (bounds.left, bounds.top) == (0, 0) && bounds.area() > 0);
        let least = if is_whole { Point::zero() } else { Point::zero() + SCREEN.size };
        let corner = bounds().fold(least, |corner, at| corner.component_max(Point::new(at.right, at.bottom)));
        area(0, 0, corner.x.min(LONGEST_SIDE), corner.y.min(LONGEST_SIDE))
    }

    pub fn with_icons(&self) -> impl Iterator<Item = App> {
        self.installed.iter().copied().filter(|&app| app != App::Launcher)
    }

    pub fn bring_up(&mut self, app: App) {
        self.start(app, Vec::new(), None);
    }

    /// Only the playground looks at its intent.
    pub(super) fn start(&mut self, app: App, extras: Vec<String>, link: Option<&str>) {
        (self.app, self.saved, self.shade) = (app, None, None);
        if app == App::Playground {
            self.start_playground(extras, link);
        }
    }

    /// Whether going from that screen to this one takes a transition. An app that dies is gone at once.
    pub fn has_moved_from(&self, before: &Self) -> bool {
        let place = |ui: &Self| (ui.app, ui.task().page, ui.playground.place());
        place(self) != place(before) && (self.playground.is_running() || !before.playground.is_running())
    }

    /// Topmost first.
    pub fn windows(&self) -> Vec<Window> {
        match (self.awake, self.locked) {
            (false, _) => Vec::new(),
            (true, true) => vec![pages::lock_screen()],
            _ if let Some(texts) = &self.shade => vec![pages::shade(texts)],
            _ if let Some(windows) = &self.saved => windows.iter().map(Window::saved).collect(),
            _ if self.has_keyboard() => vec![pages::status_bar(), playground::keyboard(), pages::app(self)],
            (true, false) => vec![pages::status_bar(), pages::app(self)],
        }
    }

    pub fn active_window(&self) -> Option<Window> {
        self.windows().into_iter().find(|window| window.active)
    }

    pub fn recent_toasts(&self) -> Vec<&'static str> {
        let toasts = self.toast.iter().filter(|(_, shown)| shown.elapsed() < TOAST_LIFE);
        toasts.map(|&(text, _)| text).chain(self.playground.toast()).collect()
    }

    pub fn task(&self) -> Task {
        self.tasks[self.app as usize]
    }

    pub fn field(&self, id: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.id == id)
    }

    pub fn text_of(&self, id: &str) -> &str {
        self.field(id).map_or("", |field| &field.text)
    }

    pub fn focused_field(&self) -> Option<&Field> {
        self.field(self.focus()?)
    }

    pub(super) fn focused_field_mut(&mut self) -> Option<&mut Field> {
        self.field_mut(self.focus()?)
    }

    /// Gives the label of the control that was hit.
    pub(super) fn tap(&mut self, at: Point) -> Option<String> {
        let (label, action) = self.active_window()?.control_at(at)?;
        match action {
            Action::Launch(app) => self.bring_up(app),
            Action::Show(page) => self.show(page),
            Action::Back => self.back(),
            Action::Toggle(label) => *self.switches.entry(label).or_default() ^= true,
            Action::Focus(id) => {
                self.task_mut().focus = Some(id);
                self.field_mut(id)?.edit(key::MOVE_END);
            }
            Action::Submit => self.press_button(),
            Action::Crash => {
                self.happenings.push(Happening::Crashed(self.app));
                self.stop(self.app);
            }
            Action::Score => self.task_mut().score += 1,
            Action::Play(_) | Action::Nothing => {}
        }
        Some(label)
    }

    pub(super) fn swipe(&mut self, from: Point, to: Point) {
        let rise = from.y.saturating_sub(to.y);
        if self.locked {
            self.locked = rise < UNLOCK_DISTANCE;
            return;
        }
        if self.app == App::Playground {
            return self.swipe_playground(from, to);
        }
        for node in pages::app(self).drawn() {
            if let Widget::List { range: range @ 1.. } = node.view.widget
                && node.visible.contains(from)
            {
                self.task_mut().scroll = self.task().scroll.saturating_add(rise).clamp(0, range);
            }
        }
    }

    pub(super) fn back(&mut self) {
        if self.app == App::Playground && self.shade.is_none() {
            self.back_in_playground();
        } else if self.shade.take().is_none() && self.task_mut().page.take().is_none() {
            self.app = App::Launcher;
        }
    }

    /// Enter in the focused field.
    pub(super) fn submit(&mut self) {
        if self.focus() != Some("search") {
            self.press_button();
        }
    }

    /// Forgets what an app has not saved.
    pub(super) fn stop(&mut self, app: App) {
        self.tasks[app as usize] = Task::default();
        for field in self.fields.iter_mut().filter(|field| field.app == app) {
            field.set("", 0);
            field.is_edited = false;
        }
        if app == App::Playground {
            self.playground.stop();
        }
        self.link.take_if(|_| app == App::Notes);
        if self.app == app {
            self.app = App::Launcher;
        }
    }

    fn press_button(&mut self) {
        if self.app == App::Playground {
            self.submit_form();
        } else if self.app == App::SignIn && !self.text_of("name").is_empty() {
            self.show(Page::Welcome);
        } else if self.app == App::Notes
            && let Some(field) = self.field_mut("note").filter(|field| !field.text.is_empty())
        {
            let note = field.text.clone();
            field.set("", 0);
            self.happenings.push(Happening::NoteAdded(note.clone()));
            self.notes.push(note);
            self.toast = Some(("Note added", Instant::now()));
        }
    }

    fn show(&mut self, page: Page) {
        *self.task_mut() = Task { page: Some(page), focus: None, ..self.task() };
    }

    fn focus(&self) -> Option<&'static str> {
        self.task().focus.filter(|_| self.is_in_use() && self.saved.is_none() && self.shade.is_none())
    }

    pub(super) fn task_mut(&mut self) -> &mut Task {
        &mut self.tasks[self.app as usize]
    }

    fn field_mut(&mut self, id: &str) -> Option<&mut Field> {
        self.fields.iter_mut().find(|field| field.id == id)
    }
}
