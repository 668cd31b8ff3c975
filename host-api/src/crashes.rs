//! Crashes and log lines in words, and watching an app for a crash. Needs `uses(logs)`.

use crate::host::logs::{self, Crash, CrashKind, Entry, Query};
use crate::text::is_hidden;
use crate::{Error, Result};

/// Room for a long trace with its causes.
const TRACE_BYTES: u32 = 32_000;

/// Notices the crashes and ANRs that happen after it has begun.
pub struct CrashWatch {
    since: String,
}

impl CrashWatch {
    pub fn begin() -> Result<Self> {
        Ok(Self { since: logs::mark()? })
    }

    /// Where the log ended then.
    pub fn mark(&self) -> &str {
        &self.since
    }

    /// The first of this app's, as an error that holds its trace.
    pub fn find(&self, app: &str) -> Result<Option<Error>> {
        let since = Some(self.since.clone());
        let (crashes, _) =
            logs::crashes(&Query { package: Some(app.into()), pattern: None, since, budget: TRACE_BYTES })?;
        Ok(crashes.first().map(|crash| {
            let happened = if crash.kind == CrashKind::Anr { "stopped responding" } else { "crashed" };
            Error::failed(format!("{app} {happened}. {}", crash.report()))
        }))
    }
}

impl Entry {
    pub fn line(&self) -> String {
        let Self { time, pid, level, tag, message, .. } = self;
        let letter = char::from(b"VDIWEF"[*level as usize]);
        plain(&format!("{} {pid} {letter} {tag}: {message}", short(time)))
    }
}

impl Crash {
    /// A heading, and then the trace.
    pub fn report(&self) -> String {
        let Self { kind, time, package, pid, summary, lines } = self;
        let kind = match kind {
            CrashKind::Java => "Java crash",
            CrashKind::Native => "Native crash",
            CrashKind::Anr => "ANR",
        };
        let process = package.as_deref().unwrap_or("a system process");
        let pid = pid.map(|pid| format!(" (pid {pid})")).unwrap_or_default();
        let heading = plain(&format!("{kind} in {process}{pid} at {}: {summary}", short(time)));
        lines.iter().fold(heading, |report, line| report + "\n  " + &plain(&line.message))
    }
}

/// `01-31 09:30:00.123`, from a time with the year and microseconds.
fn short(time: &str) -> &str {
    time.get(5..23).unwrap_or(time)
}

/// An app chooses what it logs, which must not start a line of its own or drive a terminal.
fn plain(text: &str) -> String {
    let is_control = |character: char| character.is_control() || matches!(character, '\u{2028}' | '\u{2029}');
    text.replace(is_hidden, "").replace(is_control, " ")
}
