//! What the phone shows, and what input does to it. Knows no protocol.

mod field;
mod game;
mod log;
mod pages;
mod playground;
mod system;
#[cfg(test)]
mod tests;
mod ui;
mod view;

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use embedded_graphics::prelude::Point;

pub use log::Entry;
use playground::Contact;
pub use system::System;
pub use ui::{App, Ui};
pub use view::{Flag, Node, SCREEN, Style, Widget, Window, area, edges};

pub mod key {
    pub const HOME: u32 = 3;
    pub const BACK: u32 = 4;
    pub const LEFT: u32 = 21;
    pub const RIGHT: u32 = 22;
    pub const POWER: u32 = 26;
    pub const A: u32 = 29;
    pub const SPACE: u32 = 62;
    pub const ENTER: u32 = 66;
    pub const DEL: u32 = 67;
    pub const FORWARD_DEL: u32 = 112;
    pub const CTRL_LEFT: u32 = 113;
    pub const MOVE_HOME: u32 = 122;
    pub const MOVE_END: u32 = 123;
    pub const SLEEP: u32 = 223;
    pub const WAKEUP: u32 = 224;
    /// The bit in a key's meta state.
    pub const CTRL_ON: u32 = 0x1000;
}

/// The actions of a `MotionEvent` that do more than move the fingers.
pub mod motion {
    pub const DOWN: u32 = 0;
    pub const UP: u32 = 1;
    pub const CANCEL: u32 = 3;
    pub const POINTER_DOWN: u32 = 5;
    pub const POINTER_UP: u32 = 6;
}

/// Nobody takes the events of a demo phone, so they must not pile up.
const EVENT_LIMIT: usize = 1000;
/// Android's defaults: 8 dp at this density, and the long-press time-out.
const TOUCH_SLOP: u32 = 21;
const LONG_PRESS: Duration = Duration::from_millis(400);

/// Something that changed or touched the phone. It reads the same whichever driver did it.
#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    Tap {
        x: i32,
        y: i32,
        /// The label of the control that was hit. A field's label is its hint.
        hit: Option<String>,
    },
    LongPress {
        x: i32,
        y: i32,
    },
    Swipe {
        from: (i32, i32),
        to: (i32, i32),
    },
    MultiTouch {
        /// Each finger's start and end.
        paths: Vec<((i32, i32), (i32, i32))>,
    },
    Key(u32),
    /// What was typed. Drivers split and replace text in different ways, so an unbroken run of typing is
    /// one event, and selecting or emptying a field counts as typing nothing. When the helper replaces
    /// text with more of the same, only the addition shows: the phone cannot tell that from typing.
    Text(String),
    Launch(String),
    Stop(String),
    Open(String),
    Clipboard(String),
    TrackballPress,
    TrackballRoll {
        dx: i32,
        dy: i32,
    },
    OpenShade,
    /// Also for rotation (`user_rotation`), dark mode (`ui_night_mode`), Wi-Fi and airplane mode.
    Setting {
        table: String,
        key: String,
        /// `None` when it was deleted.
        value: Option<String>,
    },
    Locales {
        package: String,
        locales: String,
    },
    Install {
        package: String,
        files: usize,
    },
    Uninstall(String),
    Clear(String),
    Permission {
        package: String,
        permission: String,
        granted: bool,
    },
    /// A file got this name in shared storage.
    FileWritten(String),
    FileRemoved(String),
    RecordingStarted,
    RecordingStopped,
}

#[derive(Default)]
pub struct Model {
    pub ui: Ui,
    pub clipboard: String,
    pub system: System,
    /// The package of an app that is not responding.
    pub frozen: Option<String>,
    /// Which element each input reached. Only a phone with the playground keeps this.
    pub touches: Option<Vec<String>>,
    /// During a transition, the screen that is still up and when it goes.
    pub leaving: Option<(Ui, Instant)>,
    touch: Option<Touch>,
    events: VecDeque<Event>,
}

/// Whether the virtual keyboard's character map has all of `text`.
pub fn can_type(text: &str) -> bool {
    text.chars().all(|character| matches!(character, ' '..='~' | '\n' | '\t'))
}

impl Model {
    pub fn with_playground() -> Self {
        let mut model = Self { touches: Some(Vec::new()), ..Self::default() };
        model.ui.installed.push(App::Playground);
        model
    }

    /// What the eye sees.
    pub fn shown(&self) -> &Ui {
        self.leaving.as_ref().map_or(&self.ui, |(ui, _)| ui)
    }

    /// When the screen will next change of itself.
    pub fn deadline(&self) -> Option<Instant> {
        self.leaving.as_ref().map(|&(_, end)| end).into_iter().chain(self.ui.playground.deadline()).min()
    }

    pub fn take_events(&mut self) -> Vec<Event> {
        self.events.drain(..).collect()
    }

    pub fn freeze(&mut self) {
        self.frozen = Some(self.ui.package().to_owned());
    }

    /// Whether the app in front is not responding.
    pub fn is_frozen(&self) -> bool {
        self.frozen.as_deref() == Some(self.ui.package())
    }

    /// Takes one `MotionEvent`, and says whether it fits the fingers that are down, as Android checks.
    /// Nothing waits for `time` to come.
    pub fn motion(&mut self, time: Duration, action: u32, pointers: &[(u8, Point)]) -> bool {
        let (action, index) = (action & 0xff, (action >> 8) as usize);
        if action == motion::DOWN {
            self.touch = Some(Touch { began: time, fingers: Vec::new() });
        }
        let (Some(touch), Some(&(id, at))) = (&mut self.touch, pointers.get(index)) else { return false };
        if matches!(action, motion::DOWN | motion::POINTER_DOWN) {
            touch.fingers.push(Finger { id: Some(id), from: at, to: at, moved: false });
        }
        if touch.fingers.iter().filter(|finger| finger.id.is_some()).count() != pointers.len() {
            return false;
        }
        for &(pointer, at) in pointers {
            let Some(finger) = touch.fingers.iter_mut().find(|finger| finger.id == Some(pointer)) else {
                return false;
            };
            finger.to = at;
            finger.moved |= at.x.abs_diff(finger.from.x).max(at.y.abs_diff(finger.from.y)) > TOUCH_SLOP;
            finger.id.take_if(|_| action == motion::POINTER_UP && pointer == id);
        }
        let ended = self.touch.take_if(|_| matches!(action, motion::UP | motion::CANCEL));
        if let Some(touch) = ended.filter(|_| action == motion::UP && self.ui.awake && !self.is_frozen()) {
            self.finish(&touch.fingers, touch.began, time);
        }
        true
    }

    /// One finger from `from` to `to`.
    pub fn stroke(&mut self, from: Point, to: Point, duration: Duration) {
        self.motion(Duration::ZERO, motion::DOWN, &[(0, from)]);
        self.motion(duration, motion::UP, &[(0, to)]);
    }

    pub fn key(&mut self, code: u32, meta: u32) {
        if self.is_frozen() && !matches!(code, key::HOME | key::POWER | key::SLEEP | key::WAKEUP) {
            return;
        }
        let control = meta & key::CTRL_ON != 0;
        let (awake, in_use) = (self.ui.awake, self.ui.is_in_use());
        let mut event = Event::Key(code);
        match (code, self.ui.focused_field_mut()) {
            (key::POWER, _) => self.ui.awake = !self.ui.awake,
            (key::SLEEP, _) => self.ui.awake = false,
            (key::WAKEUP, _) => self.ui.awake = true,
            (key::CTRL_LEFT, _) if control => return,
            (key::ENTER, Some(_)) => self.ui.submit(),
            (key::HOME, _) if in_use => self.ui.bring_up(App::Launcher),
            (key::BACK, _) if in_use => self.ui.back(),
            (key::A, Some(field)) if control => {
                field.selection = 0..field.text.len();
                field.all_selected = true;
                event = Event::Text(String::new());
            }
            (key::DEL | key::FORWARD_DEL, Some(field)) if field.all_selected => {
                field.insert("");
                event = Event::Text(String::new());
            }
            (_, Some(field)) => field.edit(code),
            _ if !awake => return,
            _ => {}
        }
        self.record(event);
    }

    /// Types key by key, so a line break presses Enter.
    pub fn type_text(&mut self, text: &str) {
        if !self.ui.awake || self.is_frozen() {
            return;
        }
        for character in text.chars() {
            match self.ui.focused_field_mut() {
                Some(_) if character == '\n' => self.ui.submit(),
                Some(field) => field.insert(character.encode_utf8(&mut [0; 4])),
                None => {}
            }
        }
        self.record(Event::Text(text.to_owned()));
    }

    /// Says whether a field had the focus. `cursor` counts UTF-16 units.
    pub fn set_text(&mut self, text: &str, cursor: usize) -> bool {
        let Some(field) = self.ui.focused_field_mut() else { return false };
        let typed = field.set(text, cursor).to_owned();
        self.record(Event::Text(typed));
        true
    }

    pub fn set_clipboard(&mut self, text: String) {
        self.clipboard.clone_from(&text);
        self.record(Event::Clipboard(text));
    }

    pub fn launch(&mut self, app: App, extras: Vec<String>) {
        self.ui.start(app, extras, None);
        self.record(Event::Launch(app.package().to_owned()));
    }

    pub fn stop(&mut self, package: &str) {
        if let Some(app) = App::with_package(package) {
            self.ui.stop(app);
        }
        self.frozen.take_if(|frozen| frozen == package);
        self.record(Event::Stop(package.to_owned()));
    }

    pub fn open(&mut self, app: App, extras: Vec<String>, link: &str) {
        self.ui.start(app, extras, Some(link));
        if app == App::Notes {
            self.ui.link = Some(link.to_owned());
        }
        self.record(Event::Open(link.to_owned()));
    }

    fn finish(&mut self, fingers: &[Finger], began: Duration, ended: Duration) {
        let event = match *fingers {
            [Finger { from, to, moved: true, .. }] => {
                self.note_swipe(from, to);
                self.ui.swipe(from, to);
                Event::Swipe { from: from.into(), to: to.into() }
            }
            [Finger { from: at @ Point { x, y }, .. }] => {
                let (now, is_long) = (Instant::now(), ended.saturating_sub(began) >= LONG_PRESS);
                self.note_press(if is_long { "hold" } else { "tap" }, at);
                let hit = if self.ui.package() == App::Playground.package() {
                    self.ui.press_playground(&Contact { at, down: now + began, up: now + ended, is_long })
                } else if is_long {
                    None
                } else {
                    self.ui.tap(at)
                };
                if is_long { Event::LongPress { x, y } } else { Event::Tap { x, y, hit } }
            }
            _ => Event::MultiTouch {
                paths: fingers.iter().map(|finger| (finger.from.into(), finger.to.into())).collect(),
            },
        };
        self.record(event);
    }

    pub fn record(&mut self, event: Event) {
        self.note_typing(&event);
        match (self.events.back_mut(), event) {
            (Some(Event::Text(earlier)), Event::Text(text)) => earlier.push_str(&text),
            (_, event) => self.events.push_back(event),
        }
        if self.events.len() > EVENT_LIMIT {
            self.events.pop_front();
        }
    }
}

struct Touch {
    began: Duration,
    fingers: Vec<Finger>,
}

struct Finger {
    /// Gone once the finger has lifted, since a later one may take its id.
    id: Option<u8>,
    from: Point,
    to: Point,
    moved: bool,
}
