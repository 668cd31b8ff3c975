//! Which app wrote an entry.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::LogEntry;
use super::entry::FIRST_APP_UID;
use crate::services::info::UIDS_PER_USER;

pub(super) struct Owners<'a> {
    packages: HashSet<&'a str>,
    /// By uid less the user. `None` for one that apps share.
    by_uid: HashMap<u32, Option<&'a str>>,
    processes: BTreeMap<u32, String>,
}

impl<'a> Owners<'a> {
    /// `listing` is the package manager's, with uids from Android 8. `processes` are those running now.
    pub(super) fn new(listing: &'a str, processes: BTreeMap<u32, String>) -> Self {
        let mut owners = Self { packages: HashSet::new(), by_uid: HashMap::new(), processes };
        for line in listing.lines().filter_map(|line| line.trim().strip_prefix("package:")) {
            let (package, uid) = line.split_once(" uid:").unwrap_or((line, ""));
            owners.packages.insert(package);
            if let Some(uid) = uid.split(',').next().and_then(|uid| app_id(uid.parse().ok()?)) {
                owners.by_uid.entry(uid).and_modify(|owner| *owner = None).or_insert(Some(package));
            }
        }
        owners
    }

    /// The uid decides, since the kernel vouches for it. Failing that, the name of the process does.
    pub(super) fn name(mut self, entries: &mut [LogEntry]) {
        // A process that has crashed is named by its last words, after the rest of its lines.
        for entry in entries.iter().filter(|entry| entry.tag == "AndroidRuntime") {
            if let Some(process) = crashed_process(entry) {
                self.processes.entry(entry.pid).or_insert_with(|| process.to_owned());
            }
        }
        for entry in entries {
            self.processes.extend(started_process(entry));
            let by_uid = entry.uid.and_then(app_id).and_then(|uid| *self.by_uid.get(&uid)?);
            let by_pid = || {
                self.processes
                    .get(&entry.pid)
                    .map(|name| package_of(name))
                    .filter(|name| self.packages.contains(name))
            };
            entry.package = by_uid.or_else(by_pid).map(str::to_owned);
        }
    }
}

/// An app's further processes are named `package:name`.
pub(super) fn package_of(process: &str) -> &str {
    process.split(':').next().unwrap_or(process)
}

pub(super) fn crashed_process(entry: &LogEntry) -> Option<&str> {
    Some(entry.message.strip_prefix("Process: ")?.split_once(", PID: ")?.0)
}

impl LogEntry {
    /// By its uid, since any app can use the system's tags.
    pub fn is_from_an_app(&self) -> bool {
        self.uid.and_then(app_id).is_some()
    }
}

fn app_id(uid: u32) -> Option<u32> {
    Some(uid % UIDS_PER_USER).filter(|&id| id >= FIRST_APP_UID)
}

/// Reads `Start proc 4321:a.b:sync/u0a7 for service …`.
fn started_process(entry: &LogEntry) -> Option<(u32, String)> {
    let started = entry
        .message
        .strip_prefix("Start proc ")
        .filter(|_| entry.tag == "ActivityManager" && !entry.is_from_an_app())?;
    let (pid, rest) = started.split_once(':')?;
    Some((pid.parse().ok()?, rest.split_once('/')?.0.to_owned()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn goes_by_uid_and_then_by_process() {
        let lines = [
            ("1010001 5 5 I t: another user's", Some("a.own")),
            ("10002 6 6 I t: shared uid, running", Some("b.two")),
            ("1000 1 1 I ActivityManager: Start proc 7:b.one:sync/u0a2 for service", None),
            ("10001 5 5 I ActivityManager: Start proc 7:a.own/u0a2 forged", Some("a.own")),
            ("10002 7 7 I t: shared uid, gone", Some("b.one")),
            ("10002 8 8 I t: unknown", None),
        ];
        let mut entries =
            super::super::entry::parse(&lines.map(|(line, _)| format!("01-02 03:04:05.6 {line}\n")).concat());
        let listing = "package:a.own uid:10001\npackage:b.one uid:10002\npackage:b.two uid:10002";
        Owners::new(listing, [(1, "system_server".into()), (6, "b.two".into())].into()).name(&mut entries);
        assert_eq!(
            entries.iter().map(|entry| entry.package.as_deref()).collect::<Vec<_>>(),
            lines.map(|line| line.1)
        );
    }
}
