//! What Android keeps besides the screen: settings, the log, notifications and the package manager's records.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::time::UNIX_EPOCH;

use super::ui::Happening;
use super::{App, Event, Model};

/// Like Android, the phone forgets its oldest lines and notifications.
const LOG_LIMIT: usize = 5000;
const NOTIFICATION_LIMIT: usize = 50;

/// The settings that a switch in the Settings app shows, with their values for off and on.
const SWITCHED: [(&str, &str, &str, [&str; 2]); 3] = [
    ("global", "wifi_on", "Wi-Fi", ["0", "1"]),
    ("global", "airplane_mode_on", "Airplane mode", ["0", "1"]),
    ("secure", "ui_night_mode", "Dark theme", ["1", "2"]),
];
const DEFAULTS: [(&str, &str, &str); 9] = [
    ("system", "accelerometer_rotation", "1"),
    ("system", "user_rotation", "0"),
    ("system", "screen_brightness", "128"),
    ("system", "screen_off_timeout", "30000"),
    ("system", "font_scale", "1.0"),
    ("global", "stay_on_while_plugged_in", "0"),
    ("global", "window_animation_scale", "1.0"),
    ("global", "transition_animation_scale", "1.0"),
    ("global", "animator_duration_scale", "1.0"),
];

pub struct System {
    pub battery: u8,
    /// As `logcat -v threadtime -v uid -v year -v usec` prints them.
    pub log: VecDeque<String>,
    /// The crash buffer, as `logcat -v threadtime -v epoch` prints it.
    pub crashes: VecDeque<String>,
    /// Each one's number, package, title and text.
    pub notifications: VecDeque<(u32, [String; 3])>,
    /// Packages with their permissions.
    pub grants: BTreeSet<(String, String)>,
    pub locales: BTreeMap<String, String>,
    /// For each file of an install session, whether it is a zip.
    pub sessions: BTreeMap<String, Vec<bool>>,
    settings: BTreeMap<(String, String), String>,
    ticks: u32,
}

impl Default for System {
    fn default() -> Self {
        Self {
            battery: 100,
            log: VecDeque::new(),
            crashes: VecDeque::new(),
            notifications: VecDeque::new(),
            grants: BTreeSet::new(),
            locales: BTreeMap::new(),
            sessions: BTreeMap::new(),
            settings: DEFAULTS.map(|(table, key, value)| ((table.into(), key.into()), value.into())).into(),
            ticks: 0,
        }
    }
}

impl System {
    /// Stands for time: it goes up whenever it is read.
    pub fn tick(&mut self) -> u32 {
        self.ticks += 1;
        self.ticks
    }

    /// Seconds since 1970. Only crashes go by real time, so that they grow old.
    pub fn now() -> String {
        format!("{:.6}", UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64())
    }

    pub fn log(&mut self, app: Option<App>, level: char, tag: &str, message: &str) {
        let (uid, pid) = app.map_or((1000, 600), |app| (app.uid(), app.pid()));
        let tick = self.tick();
        let time = format!("2025-01-01 09:30:{:02}.{:06}", tick / 1_000_000, tick % 1_000_000);
        self.log.extend(
            message.lines().map(|line| format!("{time} {uid:5} {pid:5} {pid:5} {level} {tag:8}: {line}")),
        );
        self.log.drain(..self.log.len().saturating_sub(LOG_LIMIT));
    }

    pub fn notify(&mut self, package: &str, title: &str, text: &str) {
        let number = self.tick();
        self.notifications.push_front((number, [package, title, text].map(str::to_owned)));
        self.notifications.truncate(NOTIFICATION_LIMIT);
    }

    pub fn shade(&self) -> Vec<String> {
        self.notifications.iter().map(|(_, [_, title, text])| format!("{title}: {text}")).collect()
    }
}

impl Model {
    pub fn installed(&self, package: &str) -> Option<App> {
        App::with_package(package).filter(|app| self.ui.installed.contains(app))
    }

    pub fn setting(&self, table: &str, key: &str) -> Option<String> {
        match switched(table, key) {
            Some((label, values)) => Some(values[usize::from(self.ui.switches[label])].to_owned()),
            None => self.system.settings.get(&(table.into(), key.into())).cloned(),
        }
    }

    pub fn set_setting(&mut self, table: &str, key: &str, value: Option<&str>) {
        let name = (table.to_owned(), key.to_owned());
        match (switched(table, key), value) {
            (Some((label, [_, on])), _) => drop(self.ui.switches.insert(label, value == Some(on))),
            (None, Some(value)) => drop(self.system.settings.insert(name, value.into())),
            (None, None) => drop(self.system.settings.remove(&name)),
        }
        self.record(Event::Setting { table: table.into(), key: key.into(), value: value.map(Into::into) });
    }

    pub fn open_shade(&mut self) {
        self.ui.shade = Some(self.system.shade());
        self.record(Event::OpenShade);
    }

    /// Forgets all that an app has saved or been granted.
    pub fn clear(&mut self, app: App) {
        self.ui.stop(app);
        self.ui.notes.retain(|_| app != App::Notes);
        self.system.grants.retain(|(package, _)| package != app.package());
        self.system.notifications.retain(|(_, [package, ..])| package != app.package());
    }

    pub fn note_deeds(&mut self) {
        for happening in std::mem::take(&mut self.ui.happenings) {
            match happening {
                Happening::NoteAdded(note) => {
                    self.system.log(Some(App::Notes), 'I', "Notes", &format!("Added a note: {note}"));
                    self.system.notify(App::Notes.package(), "Note added", &note);
                }
                Happening::Crashed(app) => {
                    let (package, pid) = (app.package(), app.pid());
                    let trace = format!(
                        "FATAL EXCEPTION: main\nProcess: {package}, PID: {pid}\njava.lang.IllegalStateException: \
                         Crash was pressed\n\tat {package}.MainActivity.onClick(MainActivity.java:12)"
                    );
                    self.system.log(Some(app), 'E', "AndroidRuntime", &trace);
                    let (crashes, now) = (&mut self.system.crashes, System::now());
                    crashes.extend(
                        trace.lines().map(|line| format!("{now} {pid} {pid} E AndroidRuntime: {line}")),
                    );
                    crashes.drain(..crashes.len().saturating_sub(LOG_LIMIT));
                }
            }
        }
    }
}

fn switched(table: &str, key: &str) -> Option<(&'static str, [&'static str; 2])> {
    SWITCHED.into_iter().find(|row| (row.0, row.1) == (table, key)).map(|(.., label, values)| (label, values))
}
