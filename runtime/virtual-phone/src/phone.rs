//! One phone, shared between its connections and whoever set it up.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{BuildHasher, RandomState};
use std::io;
use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::sync::watch;

use crate::costs;
use crate::model::{App, Event, Model};

/// A handle on one phone. Clones share it.
#[derive(Clone)]
pub struct VirtualPhone {
    state: Arc<Watched<State>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fault {
    /// `app_process` aborts.
    NoHelper,
    /// A running helper stops answering. The shell works.
    HelperHangs,
    /// The helper performs the next input, then exits without replying. That clears the fault.
    HelperDiesAfterInput,
    /// The helper performs the next input, and the app in front then freezes. That clears the fault.
    AppFreezesAfterInput,
    /// The screen changes without a change event, as Compose's and Chromium's do.
    NoEvents,
    /// A new helper's first tree has only the app's root, as with Flutter.
    BlankFirstTree,
    /// The method that the helper sends touches and keys with is missing. `input` works.
    NoInjection,
    /// The helper never answers a request for keys, as while a frozen app has the focus, but answers the rest.
    KeysStall,
    /// Nothing answers until this is cleared.
    Hung,
}

impl VirtualPhone {
    /// What changed or touched the phone since the last call: the latest thousand, oldest first.
    pub fn take_events(&self) -> Vec<Event> {
        self.update(|state| state.model.take_events())
    }

    /// Which element each touch, key and text has reached since the last call, as in `tap Pay`, `key 66 in user`
    /// and `text in user: "Ada"`. Only a phone with the playground keeps this record.
    pub fn take_touches(&self) -> Vec<String> {
        self.update(|state| state.model.touches.as_mut().map(std::mem::take).unwrap_or_default())
    }

    /// Makes it a new phone with the playground. Its connections, its helper and its costs stay.
    pub fn reset_with_playground(&self) {
        self.update(|state| {
            state.model = Model::with_playground();
            state.files.retain(|path, _| !path.starts_with("/sdcard/"));
        });
    }

    /// From now on commands, the helper's work and screen transitions take the time that the rig calls typical.
    pub fn model_costs(&self) {
        self.update(|state| state.has_costs = true);
    }

    /// The package in the foreground.
    pub fn package(&self) -> String {
        self.read(|state| state.model.ui.package().to_owned())
    }

    /// The true text of the field with this short id, such as `name`, on show or not.
    pub fn field(&self, id: &str) -> Option<String> {
        self.read(|state| state.model.ui.field(id).map(|field| field.text.clone()))
    }

    /// The state of the switch or checkbox with this label, on show or not.
    pub fn is_checked(&self, label: &str) -> Option<bool> {
        self.read(|state| state.model.ui.switches.get(label).copied())
    }

    /// Opens an app as the user would, with no event.
    ///
    /// # Panics
    /// If the phone has no such package.
    pub fn launch(&self, package: &str) {
        let app = App::with_package(package).unwrap_or_else(|| panic!("the phone has no app {package}"));
        self.update(|state| state.model.ui.bring_up(app));
    }

    /// Shows a saved `uiautomator dump` as the screen, until an app is launched or Home is pressed. Taps on it
    /// are recorded, and change nothing.
    pub fn show_dump(&self, xml: &[u8]) -> io::Result<()> {
        let windows = tapgate_android::parse_dump(xml).ok().filter(|windows| !windows.is_empty());
        let windows = windows.ok_or_else(|| {
            let message =
                "this is not a screen's XML. Save one with `adb exec-out uiautomator dump /dev/tty`";
            io::Error::new(io::ErrorKind::InvalidData, message)
        })?;
        self.update(|state| state.model.ui.saved = Some(windows.into()));
        Ok(())
    }

    /// Pulls the notification shade down. Back closes it.
    pub fn open_shade(&self) {
        self.update(|state| state.model.ui.shade = Some(state.model.system.shade()));
    }

    pub fn setting(&self, table: &str, key: &str) -> Option<String> {
        self.read(|state| state.model.setting(table, key))
    }

    /// The quarter turns at which rotation is locked, if it is. The apps are all upright only, so nothing turns.
    pub fn rotation_lock(&self) -> Option<u8> {
        self.setting("system", "accelerometer_rotation").filter(|auto| auto == "0")?;
        self.setting("system", "user_rotation")?.parse().ok()
    }

    /// Language tags, with commas between them.
    pub fn locales(&self, package: &str) -> String {
        self.read(|state| state.model.system.locales.get(package).cloned().unwrap_or_default())
    }

    pub fn set_battery(&self, percent: u8) {
        self.update(|state| state.model.system.battery = percent);
    }

    pub fn is_installed(&self, package: &str) -> bool {
        self.read(|state| state.model.installed(package).is_some())
    }

    pub fn is_granted(&self, package: &str, permission: &str) -> bool {
        self.read(|state| state.model.system.grants.contains(&(package.into(), permission.into())))
    }

    /// Those that were neither committed nor abandoned.
    pub fn install_sessions(&self) -> usize {
        self.read(|state| state.model.system.sessions.len())
    }

    /// Logs a line as that app, or as the system if it is none of the phone's. `level` is a letter such as `I`.
    pub fn log(&self, package: &str, level: char, tag: &str, message: &str) {
        self.update(|state| state.model.system.log(App::with_package(package), level, tag, message));
    }

    pub fn notify(&self, package: &str, title: &str, text: &str) {
        self.update(|state| state.model.system.notify(package, title, text));
    }

    /// Turns the screen off without locking it.
    pub fn sleep(&self) {
        self.update(|state| state.model.ui.awake = false);
    }

    /// Shows the lock screen, which a swipe up dismisses.
    pub fn lock(&self) {
        self.update(|state| state.model.ui.locked = true);
    }

    pub fn is_awake(&self) -> bool {
        self.read(|state| state.model.ui.awake)
    }

    /// Freezes the app in front until [`Self::thaw`], or until it is stopped. It gives no nodes, and touches,
    /// text and every key but the system's own are lost on it.
    pub fn freeze(&self) {
        self.update(|state| state.model.freeze());
    }

    pub fn thaw(&self) {
        self.update(|state| state.model.frozen = None);
    }

    pub fn set_fault(&self, fault: Fault, on: bool) {
        self.update(|state| if on { state.faults.insert(fault) } else { state.faults.remove(&fault) });
    }

    /// At most one: as on Android, a second helper finds the automation slot taken.
    pub fn helpers_running(&self) -> usize {
        self.read(|state| usize::from(state.helper.is_some()))
    }

    pub fn kill_helper(&self) {
        self.update(|state| state.helper = None);
    }

    /// The path of every file that was pushed or written and is still there.
    pub fn files(&self) -> Vec<String> {
        self.read(|state| state.files.keys().cloned().collect())
    }

    /// A file's content, by a path such as `/sdcard/Download/a.txt`.
    pub fn file(&self, path: &str) -> Option<Vec<u8>> {
        self.read(|state| state.files.get(path).cloned())
    }

    /// Writes a file as an app would, with no event.
    pub fn put_file(&self, path: &str, content: &[u8]) {
        self.update(|state| state.files.insert(path.to_owned(), content.to_vec()));
    }

    pub fn is_recording(&self) -> bool {
        self.read(|state| state.recorders > 0)
    }

    pub fn clipboard(&self) -> String {
        self.read(|state| state.model.clipboard.clone())
    }

    pub(crate) fn new(serial: &str) -> Self {
        let state = State {
            serial: serial.to_owned(),
            boot: RandomState::new().hash_one(serial),
            ..State::default()
        };
        Self { state: Arc::new(Watched::new(state)) }
    }

    pub(crate) fn read<T>(&self, read: impl FnOnce(&State) -> T) -> T {
        self.state.read(read)
    }

    pub(crate) fn update<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        self.state.update(|state| {
            let before = state.model.ui.clone();
            state.model.ui.playground.pass_time();
            let has_arrived = state.model.leaving.take_if(|(_, end)| *end <= Instant::now()).is_some();
            let result = change(state);
            state.model.note_deeds();
            let has_changed = has_arrived || state.model.ui != before;
            state.changes += u64::from(has_changed && !state.faults.contains(&Fault::NoEvents));
            result
        })
    }

    pub(crate) async fn until(&self, condition: impl FnMut(&State) -> bool) {
        self.state.until(condition).await;
    }

    pub(crate) async fn until_responsive(&self) {
        self.until(|state| !state.faults.contains(&Fault::Hung)).await;
    }
}

#[derive(Default)]
pub(crate) struct State {
    pub serial: String,
    /// An emulator's.
    pub avd: Option<String>,
    /// Tells apart two phones that share a serial.
    pub boot: u64,
    pub model: Model,
    /// Goes up whenever the screen changes, as accessibility events would.
    pub changes: u64,
    pub files: BTreeMap<String, Vec<u8>>,
    pub faults: BTreeSet<Fault>,
    /// The number of the helper that holds the automation slot.
    pub helper: Option<u32>,
    pub helpers_started: u32,
    /// The number of the last helper that gave a tree.
    pub last_reader: Option<u32>,
    pub recorders: u32,
    pub has_costs: bool,
}

impl State {
    /// Runs a step, and starts a transition after `delay` if it leads to another screen.
    pub fn step<T>(&mut self, delay: Duration, step: impl FnOnce(&mut Self) -> T) -> T {
        let before = self.has_costs.then(|| self.model.ui.clone());
        let result = step(self);
        match before {
            Some(before) if self.model.ui.has_moved_from(&before) => {
                let shown = self.model.leaving.take().map_or(before, |(shown, _)| shown);
                self.model.leaving = Some((shown, Instant::now() + delay + costs::TRANSITION));
            }
            Some(before) if before.app != self.model.ui.app => self.model.leaving = None,
            _ => {}
        }
        result
    }
}

/// Shared state that tasks can wait on.
#[derive(Default)]
pub(crate) struct Watched<T>(watch::Sender<T>);

impl<T> Watched<T> {
    pub fn new(value: T) -> Self {
        Self(watch::Sender::new(value))
    }

    pub fn read<R>(&self, read: impl FnOnce(&T) -> R) -> R {
        read(&self.0.borrow())
    }

    pub fn update<R>(&self, change: impl FnOnce(&mut T) -> R) -> R {
        let mut result = None;
        self.0.send_modify(|value| result = Some(change(value)));
        result.expect("send_modify runs its closure")
    }

    pub async fn until(&self, condition: impl FnMut(&T) -> bool) {
        self.0.subscribe().wait_for(condition).await.expect("the sender is borrowed, so it is alive");
    }
}
