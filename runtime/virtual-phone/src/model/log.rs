//! The log, and what Android writes to it when an app crashes or stops responding.

use std::time::{Duration, UNIX_EPOCH};

use super::{App, System};

/// Like Android, the phone forgets its oldest lines.
const LIMIT: usize = 5000;
/// An app's `ApplicationInfo.flags`, which the events buffer repeats.
const FLAGS: u32 = 952_745_542;

pub struct Entry {
    pub buffer: &'static str,
    /// Since 1970. Only `-v epoch` shows it, so that crashes grow old and the rest reads the same in each run.
    pub time: Duration,
    pub tick: u32,
    pub uid: u32,
    pub pid: u32,
    pub level: char,
    pub tag: String,
    pub message: String,
}

impl System {
    /// To the main buffer, as that app or as the system.
    pub fn log(&mut self, app: Option<App>, level: char, tag: &str, message: &str) {
        self.write("main", app, level, tag, message);
    }

    pub(super) fn log_crash(&mut self, app: App) {
        let (package, pid) = (app.package(), app.pid());
        let (exception, message) = ("java.lang.IllegalStateException", "Crash was pressed");
        let trace = format!(
            "FATAL EXCEPTION: main\nProcess: {package}, PID: {pid}\n{exception}: {message}\n\
             \tat {package}.MainActivity.onClick(MainActivity.java:12)"
        );
        self.write("crash", Some(app), 'E', "AndroidRuntime", &trace);
        let event = format!("[{pid},0,{package},{FLAGS},{exception},{message},MainActivity.java,12,0]");
        self.write("events", None, 'I', "am_crash", &event);
    }

    /// Android waits five seconds before it says so, and this phone does not.
    pub(super) fn log_anr(&mut self, app: App) {
        let (package, pid, activity) = (app.package(), app.pid(), app.activity());
        let reason = format!(
            "Input dispatching timed out (5c1f0e2 {package}/{package}{activity} (server) is not responding. \
             Waited 5001ms for MotionEvent)"
        );
        self.write("events", None, 'I', "am_anr", &format!("[0,{pid},{package},{FLAGS},{reason}]"));
        let report = format!(
            "ANR in {package} ({package}/{activity})\nPID: {pid}\nReason: {reason}\nLoad: 0.86 / 0.95 / 0.78"
        );
        self.write("system", None, 'E', "ActivityManager", &report);
    }

    fn write(&mut self, buffer: &'static str, app: Option<App>, level: char, tag: &str, message: &str) {
        let (uid, pid) = app.map_or((1000, 600), |app| (app.uid(), app.pid()));
        let (tick, time) = (self.tick(), UNIX_EPOCH.elapsed().unwrap_or_default());
        let entry =
            |line: &str| Entry { buffer, time, tick, uid, pid, level, tag: tag.into(), message: line.into() };
        self.log.extend(message.lines().map(entry));
        self.log.drain(..self.log.len().saturating_sub(LIMIT));
    }
}
