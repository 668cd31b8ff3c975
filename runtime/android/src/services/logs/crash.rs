//! Crashes, gathered from the lines that Android logs for each.

use std::collections::HashMap;

use super::owners::{crashed_process, package_of};
use super::{LogEntry, LogLevel};
use crate::apps::is_package;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Crash {
    pub kind: CrashKind,
    pub time: String,
    /// Absent for a process that is no app's.
    pub package: Option<String>,
    pub pid: Option<u32>,
    /// The exception, the signal, or what the app failed to answer.
    pub summary: String,
    pub lines: Vec<LogEntry>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CrashKind {
    Java,
    Native,
    /// The app stopped responding.
    Anr,
}

pub(super) fn gather(entries: Vec<LogEntry>) -> Vec<Crash> {
    let mut reports: Vec<(CrashKind, Vec<LogEntry>)> = Vec::new();
    // Reports can interleave, but one thread writes each, under one tag.
    let mut open = HashMap::<_, usize>::new();
    for entry in entries.into_iter().filter(|entry| entry.level >= LogLevel::Error) {
        let writer = (entry.pid, entry.tid, entry.tag.clone());
        if let Some(kind) = beginning(&entry) {
            open.insert(writer, reports.len());
            reports.push((kind, vec![entry]));
        } else if let Some(&place) = open.get(&writer) {
            let (kind, lines) = &mut reports[place];
            // The activity manager goes on to other matters, but writes this report at one moment.
            if *kind != CrashKind::Anr || lines[0].time == entry.time {
                lines.push(entry);
            }
        }
    }
    let mut crashes: Vec<Crash> = Vec::new();
    for crash in reports.into_iter().map(|(kind, lines)| describe(kind, lines)) {
        // The dying process logs its signal, and then another logs the details.
        let is_signal = |earlier: &&mut Crash| {
            earlier.pid == crash.pid && earlier.lines.last().is_some_and(|line| line.tag == "libc")
        };
        match crashes
            .iter_mut()
            .rev()
            .take(OVERLAPPING)
            .find(is_signal)
            .filter(|_| crash.kind == CrashKind::Native)
        {
            Some(signal) => {
                signal.package = signal.package.take().or(crash.package);
                signal.lines.extend(crash.lines);
            }
            None => crashes.push(crash),
        }
    }
    crashes
}

/// How many other crashes may come between a signal and its details, which follow within seconds.
const OVERLAPPING: usize = 16;

fn beginning(entry: &LogEntry) -> Option<CrashKind> {
    let begins = |start| entry.message.starts_with(start);
    match entry.tag.as_str() {
        "AndroidRuntime" if begins("FATAL EXCEPTION") || begins("*** FATAL EXCEPTION") => {
            Some(CrashKind::Java)
        }
        "libc" if begins("Fatal signal") => Some(CrashKind::Native),
        "DEBUG" if begins("*** *** ***") => Some(CrashKind::Native),
        "ActivityManager" if begins("ANR in ") && !entry.is_from_an_app() => Some(CrashKind::Anr),
        _ => None,
    }
}

/// `lines` is never empty.
fn describe(kind: CrashKind, lines: Vec<LogEntry>) -> Crash {
    let first = &lines[0];
    let after = |start| lines.iter().find_map(|line| line.message.strip_prefix(start));
    let number = |text: &str| text.split(',').next()?.parse().ok();
    let (process, pid, summary) = match kind {
        CrashKind::Java => {
            let mut messages = lines[1..].iter().map(|line| line.message.as_str());
            let exception =
                messages.find(|text| !text.starts_with("Process: ") && !text.starts_with("PID: "));
            (lines.iter().find_map(crashed_process), Some(first.pid), exception)
        }
        CrashKind::Native if first.tag == "libc" => (None, Some(first.pid), None),
        CrashKind::Native => {
            let process =
                after("pid: ").and_then(|line| Some(line.split_once(">>> ")?.1.split_once(" <<<")?.0));
            let signal =
                lines.iter().map(|line| line.message.as_str()).find(|text| text.starts_with("signal "));
            (process, after("pid: ").and_then(number), signal)
        }
        CrashKind::Anr => (
            after("ANR in ").and_then(|rest| rest.split(' ').next()),
            after("PID: ").and_then(number),
            after("Reason: "),
        ),
    };
    let named = process.map(package_of).filter(|name| name.contains('.') && is_package(name));
    let writer = first.package.as_deref().filter(|_| kind != CrashKind::Anr);
    Crash {
        kind,
        time: first.time.clone(),
        package: writer.or(named).map(str::to_owned),
        pid,
        summary: summary.unwrap_or(&first.message).to_owned(),
        lines,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn interleaved_reports_are_one_entry_each() {
        let lines = [
            "1 5 5 E AndroidRuntime: FATAL EXCEPTION: main",
            "1 6 7 F libc: Fatal signal 11 (SIGSEGV)",
            "1 5 5 E AndroidRuntime: Process: a.java:sync, PID: 5",
            "1 1 2 E ActivityManager: ANR in a.slow (a.slow/.Main)",
            "1 1 2 E ActivityManager: Reason: Input",
            "1 5 5 E AndroidRuntime: java.lang.Error: boom",
            "2 9 9 F DEBUG: *** *** *** ***",
            "2 9 9 F DEBUG: pid: 6, tid: 7, name: x  >>> a.native <<<",
            "3 1 2 E ActivityManager: Something else",
        ];
        let crashes = gather(super::super::entry::parse(
            &lines.map(|line| format!("01-02 03:04:05.{line}\n")).concat(),
        ));
        let found: Vec<_> = crashes
            .iter()
            .map(|crash| (crash.kind, crash.package.as_deref().unwrap(), &*crash.summary, crash.lines.len()))
            .collect();
        assert_eq!(
            found,
            [
                (CrashKind::Java, "a.java", "java.lang.Error: boom", 3),
                (CrashKind::Native, "a.native", "Fatal signal 11 (SIGSEGV)", 3),
                (CrashKind::Anr, "a.slow", "Input", 2),
            ]
        );
    }
}
