//! What Android keeps besides the screen: settings, the log, notifications and the package manager's records.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::time::UNIX_EPOCH;

use super::ui::Happening;
use super::{App, Entry, Event, Model};

/// Like Android, the phone forgets its oldest notifications.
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
    pub log: VecDeque<Entry>,
    /// Each one's number, package, title and text.
    pub notifications: VecDeque<(u32, [String; 3])>,
    /// Packages with their permissions.
    pub grants: BTreeSet<(String, String)>,
    /// The mode of each package's app ops.
    pub app_ops: BTreeMap<(String, String), String>,
    /// Whether each is enabled, and its latitude and longitude.
    pub test_providers: BTreeMap<String, (bool, Option<(f64, f64)>)>,
    /// The paths that the media scanner has found.
    pub media: BTreeSet<String>,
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
            app_ops: BTreeMap::new(),
            test_providers: BTreeMap::new(),
            media: BTreeSet::new(),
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

    /// Seconds since 1970.
    pub fn now() -> String {
        format!("{:.6}", UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64())
    }

    pub fn allows(&self, package: &str, op: &str) -> bool {
        self.app_ops.get(&(package.into(), op.into())).is_some_and(|mode| mode == "allow")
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
        self.frozen.take_if(|frozen| frozen == app.package());
        if app == App::Playground {
            self.ui.playground.disk = Default::default();
        }
        self.system.app_ops.retain(|(package, _), _| package != app.package());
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
                Happening::Crashed(app) => self.system.log_crash(app),
                Happening::Froze(app) => {
                    self.freeze();
                    self.system.log_anr(app);
                }
                Happening::Said(app, line) => self.system.log(Some(app), 'I', app.label(), &line),
            }
        }
        if self.ui.playground.is_running() {
            self.ui.playground.facts = self.facts();
        }
    }

    /// What the playground can learn of the phone.
    fn facts(&self) -> Vec<String> {
        let (system, package) = (&self.system, App::Playground.package());
        let list = |names: Vec<&str>| if names.is_empty() { "none".into() } else { names.join(" ") };
        let granted = system.grants.iter().filter(|grant| grant.0 == package);
        let location = system.test_providers.values().find_map(|&(enabled, at)| at.filter(|_| enabled));
        let switch = |on| if on { "on" } else { "off" };
        let turns = self.setting("system", "accelerometer_rotation").filter(|auto| auto == "0");
        vec![
            format!("Granted: {}", list(granted.filter_map(|grant| grant.1.rsplit('.').next()).collect())),
            format!("All files: {}", switch(system.allows(package, "MANAGE_EXTERNAL_STORAGE"))),
            format!(
                "Location: {}",
                location.map_or("none".into(), |(north, east)| format!("{north:.4} {east:.4}"))
            ),
            format!(
                "Media: {}",
                list(system.media.iter().filter_map(|path| path.rsplit('/').next()).collect())
            ),
            format!(
                "Rotation: {}",
                turns.and(self.setting("system", "user_rotation")).unwrap_or("auto".into())
            ),
            format!("Airplane mode: {}", switch(self.ui.switches["Airplane mode"])),
            format!("Dark mode: {}", switch(self.ui.switches["Dark theme"])),
            format!("Clipboard: {}", self.clipboard),
        ]
    }
}

fn switched(table: &str, key: &str) -> Option<(&'static str, [&'static str; 2])> {
    SWITCHED.into_iter().find(|row| (row.0, row.1) == (table, key)).map(|(.., label, values)| (label, values))
}
