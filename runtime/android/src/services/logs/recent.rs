//! Whether an app has just crashed, from the crash buffer alone.

use std::time::Duration;

use super::crash::{self, Crash};
use super::entry;
use crate::ANSWER_LIMIT;

/// The shell's own variable gives the phone's clock to the microsecond, which `date` cannot on Android 7.
/// A native crash takes a few hundred entries.
pub(super) const COMMAND: &str = "echo $EPOCHREALTIME; logcat -b crash -v threadtime -v epoch -d -t 1000";

/// The kernel keeps this many of the last characters of an app's process name.
const SHORT_NAME: usize = 15;

/// `None` if the answer lacks the time.
pub(super) fn has_crashed(answer: &str, package: &str, within: Duration) -> Option<bool> {
    let mut lines = answer.lines();
    let now: f64 = lines.next()?.trim().parse().ok()?;
    // What is dated later than the reading was logged before the clock was set back.
    let recent = now - within.as_secs_f64()..=now + ANSWER_LIMIT.as_secs_f64();
    let entries = lines.filter_map(|line| {
        let (time, rest) = line.trim_start().split_once(' ')?;
        recent.contains(&time.parse::<f64>().ok()?).then(|| entry::after_time(time.to_owned(), rest))?
    });
    Some(crash::gather(entries.collect()).iter().any(|crash| is_of(crash, package)))
}

fn is_of(crash: &Crash, package: &str) -> bool {
    // The details of a native crash, which name the app in full, come a moment after its signal.
    let signalled = || crash.summary.rsplit_once(", pid ")?.1.split_once(" (")?.1.strip_suffix(')');
    match &crash.package {
        Some(named) => named == package,
        None => signalled() == package.get(package.len().saturating_sub(SHORT_NAME)..),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Asks at 1000.5 about the last two seconds.
    #[track_caller]
    fn check(time: &str, lines: &[&str], expected: bool) {
        let log: String = lines.iter().map(|line| format!("     {time}  7  7 {line}\n")).collect();
        let answer = format!("1000.500000\n--------- beginning of crash\n{log}");
        assert_eq!(has_crashed(&answer, "com.example.notebook", Duration::from_secs(2)), Some(expected));
    }

    #[test]
    fn counts_only_that_apps_recent_crashes() {
        let fatal = "E AndroidRuntime: FATAL EXCEPTION: main";
        let own = [fatal, "E AndroidRuntime: Process: com.example.notebook:sync, PID: 7"];
        check("999.000", &own, true);
        check("998.400", &own, false);
        check("5000.000", &own, false);
        check("08-05 22:58:11.751", &own, false);
        check("999.000", &[fatal, "E AndroidRuntime: Process: com.example.notebook2, PID: 7"], false);
        check(
            "999.000",
            &["F libc: Fatal signal 6 (SIGABRT) in tid 8 (Render), pid 7 (xample.notebook)"],
            true,
        );
        check("999.000", &["F libc: Fatal signal 6 (SIGABRT) in tid 8 (Render), pid 7 (book)"], false);
        check(
            "999.000",
            &["F DEBUG: *** *** ***", "F DEBUG: pid: 6, tid: 6  >>> com.example.notebook <<<"],
            true,
        );
        assert_eq!(has_crashed("\n", "a.b", Duration::MAX), None);
    }
}
