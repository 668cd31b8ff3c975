//! An app on which every step of a flow has a visible effect. This is its state and what its controls do.

mod pages;
mod touches;

use std::time::{Duration, Instant};

use embedded_graphics::prelude::Point;

use super::ui::{Action, App, Happening, Ui};
use super::view::Widget;
pub use pages::{KEYBOARD, app, keyboard};

/// How long the page "Late" takes to load.
const LOADING: Duration = Duration::from_millis(1500);
/// Android's time-out between the taps of a double tap.
const DOUBLE_TAP: Duration = Duration::from_millis(300);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Screen {
    #[default]
    Home,
    Counter,
    Shop,
    Grid,
    States,
    Texts,
    Form,
    List,
    Cards,
    Pad,
    Late,
    Draft,
    Covered,
    Phone,
    Intent,
    Trouble,
}

const PAGES: [Screen; 15] = {
    use Screen::*;
    [Counter, Shop, Grid, States, Texts, Form, List, Cards, Pad, Late, Draft, Covered, Phone, Intent, Trouble]
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Press {
    Open(Screen),
    /// Shows the control's name in the status line.
    Pick,
    Add(i32),
    Save,
    Hold,
    Twice,
    Flip(usize),
    Select(&'static str),
    Locate,
    Ask,
    Dismiss,
    Freeze,
}

#[derive(Clone, Default, PartialEq)]
pub struct Playground {
    /// What it reads from the system, for the page "Phone".
    pub facts: Vec<String>,
    /// Android keeps this when it kills the process, and drops it on a stop.
    task: Option<Screen>,
    process: Option<Process>,
    pub(super) disk: Disk,
}

#[derive(Clone, Default, PartialEq)]
pub(super) struct Disk {
    starts: u32,
    saved: i32,
}

#[derive(Clone, Default, PartialEq)]
struct Process {
    intent: Vec<String>,
    status: String,
    count: i32,
    holds: u32,
    double_taps: u32,
    first_tap: Option<Instant>,
    flipped: [bool; 3],
    tab: Option<&'static str>,
    loaded_at: Option<Instant>,
    has_keyboard: bool,
    has_dialog: bool,
    lacks_name: bool,
    banner_is_gone: bool,
    /// It stays until the next tap, so that no test has to be quick.
    toast: Option<&'static str>,
}

/// A finger that did not move.
pub struct Contact {
    pub at: Point,
    pub down: Instant,
    pub up: Instant,
    pub is_long: bool,
}

impl Playground {
    pub fn is_running(&self) -> bool {
        self.process.is_some()
    }

    /// What a transition leads to.
    pub fn place(&self) -> (Screen, bool) {
        (self.task.unwrap_or_default(), self.process.as_ref().is_some_and(|process| process.has_dialog))
    }

    pub fn toast(&self) -> Option<&'static str> {
        self.process.as_ref()?.toast
    }

    /// When the screen will change of itself.
    pub fn deadline(&self) -> Option<Instant> {
        self.process.as_ref()?.loaded_at
    }

    pub fn pass_time(&mut self) {
        if let Some(process) = &mut self.process {
            process.loaded_at.take_if(|time| *time <= Instant::now());
        }
    }

    pub(super) fn stop(&mut self) {
        (self.task, self.process) = (None, None);
    }

    fn process(&mut self) -> &mut Process {
        self.process.get_or_insert_default()
    }
}

impl Ui {
    /// As on Android, a launcher's intent only brings up a task that exists, so its extras are lost.
    pub(super) fn start_playground(&mut self, extras: Vec<String>, link: Option<&str>) {
        if !self.playground.is_running() {
            self.playground.disk.starts += 1;
            self.say("Started".into());
        }
        let is_new = self.playground.task.is_none();
        self.playground.task.get_or_insert_default();
        let process = self.playground.process();
        if let Some(link) = link {
            process.intent = [format!("Link: {link}")].into_iter().chain(extras).collect();
            let host = link.split(['/', '?']).nth(2).unwrap_or_default();
            let page = PAGES.into_iter().find(|page| format!("{page:?}").eq_ignore_ascii_case(host));
            self.open_page(page.unwrap_or_default());
        } else if is_new {
            process.intent = extras;
        }
    }

    /// `am kill`, which spares the app in front.
    pub fn kill_playground(&mut self) {
        if self.app != App::Playground {
            self.playground.process = None;
        }
    }

    pub fn has_keyboard(&self) -> bool {
        let is_wanted = self.playground.process.as_ref().is_some_and(|process| process.has_keyboard);
        is_wanted && self.app == App::Playground && self.focused_field().is_some()
    }

    /// Gives the name of the control that was hit.
    pub(super) fn press_playground(&mut self, contact: &Contact) -> Option<String> {
        if self.has_keyboard() && keyboard().bounds.contains(contact.at) {
            return None;
        }
        self.playground.process().toast = None;
        match self.active_window()?.control_at(contact.at)? {
            (name, Action::Play(press)) => {
                self.press(press, &name, contact);
                Some(name)
            }
            (_, action) => {
                self.playground.process().has_keyboard |= matches!(action, Action::Focus(_));
                self.tap(contact.at)
            }
        }
    }

    pub(super) fn swipe_playground(&mut self, from: Point, to: Point) {
        let distance = match self.playground.place().0 {
            Screen::Cards => from.x.saturating_sub(to.x),
            Screen::Pad => {
                return self.set_status(format!("Swipe {},{} to {},{}", from.x, from.y, to.x, to.y));
            }
            _ => from.y.saturating_sub(to.y),
        };
        for node in app(self).nodes {
            if let Widget::List { range } = node.view.widget
                && node.visible.contains(from)
            {
                self.task_mut().scroll = self.task().scroll.saturating_add(distance).clamp(0, range);
            }
        }
    }

    pub(super) fn back_in_playground(&mut self) {
        let had_keyboard = self.has_keyboard();
        match self.playground.place() {
            _ if had_keyboard => self.playground.process().has_keyboard = false,
            (_, true) => self.playground.process().has_dialog = false,
            (Screen::Home, _) => self.app = App::Launcher,
            _ => self.open_page(Screen::Home),
        }
    }

    pub(super) fn submit_form(&mut self) {
        let (name, pin) = (self.text_of("user").to_owned(), self.text_of("pin").to_owned());
        self.playground.process().lacks_name = name.is_empty();
        if !name.is_empty() {
            self.set_status(if pin == "1234" { format!("Hello, {name}") } else { "Wrong PIN".into() });
        }
    }

    fn press(&mut self, press: Press, name: &str, contact: &Contact) {
        self.say(format!("Pressed {name}"));
        let process = self.playground.process();
        match press {
            Press::Open(screen) => self.open_page(screen),
            Press::Pick => {
                process.has_dialog = false;
                self.set_status(format!("Chose {name}"));
            }
            Press::Add(step) => process.count += step,
            Press::Save => {
                process.toast = Some("Count saved");
                self.playground.disk.saved = self.playground.process().count;
            }
            Press::Hold => process.holds += u32::from(contact.is_long),
            Press::Twice => match process.first_tap.take() {
                Some(up) if contact.down.duration_since(up) <= DOUBLE_TAP => process.double_taps += 1,
                _ => process.first_tap = Some(contact.up),
            },
            Press::Flip(place) => process.flipped[place] ^= true,
            Press::Select(tab) => process.tab = Some(tab),
            Press::Locate => {
                let verb = if contact.is_long { "Hold" } else { "Tap" };
                self.set_status(format!("{verb} at {},{}", contact.at.x, contact.at.y));
            }
            Press::Ask => process.has_dialog = true,
            Press::Dismiss => process.banner_is_gone = true,
            Press::Freeze => self.happenings.push(Happening::Froze(App::Playground)),
        }
    }

    fn open_page(&mut self, screen: Screen) {
        *self.task_mut() = Default::default();
        self.playground.task = Some(screen);
        let process = self.playground.process();
        process.loaded_at = (screen == Screen::Late).then(|| Instant::now() + LOADING);
        (process.status, process.has_dialog) = (String::new(), false);
        self.say(format!("Showing {screen:?}"));
    }

    fn set_status(&mut self, status: String) {
        self.playground.process().status = status;
    }

    fn say(&mut self, line: String) {
        self.happenings.push(Happening::Said(App::Playground, line));
    }
}
