//! Lines of logcat's `threadtime` and `time` formats, with or without the year and the uid.

use std::fmt;

use crate::services::info::UIDS_PER_USER;

/// One line. A message of several lines is several entries.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LogEntry {
    /// By the phone's clock and zone, as it printed it.
    pub time: String,
    /// Absent where the phone gave none, or the name of a system account.
    pub uid: Option<u32>,
    pub pid: u32,
    pub tid: Option<u32>,
    pub level: LogLevel,
    pub tag: String,
    pub message: String,
    /// The app that wrote it, where that can be told. The system's lines about an app are the system's.
    pub package: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum LogLevel {
    Verbose,
    Debug,
    Info,
    Warning,
    Error,
    Fatal,
}

/// Apps' uids begin here, within each user's range.
pub(super) const FIRST_APP_UID: u32 = 10_000;

impl LogLevel {
    pub fn letter(self) -> char {
        char::from(b"VDIWEF"[self as usize])
    }

    fn from_letter(letter: &str) -> Option<Self> {
        let all = [Self::Verbose, Self::Debug, Self::Info, Self::Warning, Self::Error, Self::Fatal];
        all.into_iter().find(|level| letter.chars().eq([level.letter()]))
    }
}

impl LogEntry {
    /// At least the bytes of its printed line.
    pub(super) fn size(&self) -> usize {
        /// A pid of seven digits, the level, what parts them and the line's end.
        const REST: usize = 14;
        self.time.len() + self.tag.len() + self.message.len() + REST
    }
}

impl fmt::Display for LogEntry {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self { time, pid, level, tag, message, .. } = self;
        write!(formatter, "{time} {pid} {} {tag}: {message}", level.letter())
    }
}

/// Passes over what is no entry, such as the lines between buffers.
pub(super) fn parse(log: &str) -> Vec<LogEntry> {
    log.lines().filter_map(parse_line).collect()
}

fn parse_line(line: &str) -> Option<LogEntry> {
    let (date, rest) = line.split_once(' ')?;
    let (clock, rest) = rest.split_once(' ')?;
    let is_stamp = |text: &str, marks: &str| {
        text.len() >= 5 && text.chars().all(|c| c.is_ascii_digit() || marks.contains(c))
    };
    if !is_stamp(date, "-") || !is_stamp(clock, ":.") {
        return None;
    }
    after_time(format!("{date} {clock}"), rest)
}

/// Reads the `rest` of a line, which follows its time.
pub(super) fn after_time(time: String, rest: &str) -> Option<LogEntry> {
    let entry = |uid, pid, tid, level, tag: &str, message: &str| LogEntry {
        time,
        uid,
        pid,
        tid,
        level,
        tag: tag.trim().to_owned(),
        message: message.strip_prefix(' ').unwrap_or(message).to_owned(),
        package: None,
    };
    if let Some((level, rest)) =
        rest.split_once('/').and_then(|(letter, rest)| Some((LogLevel::from_letter(letter)?, rest)))
    {
        let (head, message) = rest.split_once("):")?;
        let (tag, pid) = head.rsplit_once('(')?;
        return Some(entry(None, pid.trim().parse().ok()?, None, level, tag, message));
    }
    let (mut ids, mut rest) = (Vec::new(), rest);
    let level = loop {
        let word;
        (word, rest) = rest.trim_start().split_once(' ')?;
        match LogLevel::from_letter(word) {
            Some(level) => break level,
            // Android 7 joins the uid to the pid with a colon.
            None => ids.extend(word.split_terminator(':')),
        }
    };
    let (tag, message) =
        rest.split_once(": ").map(|(tag, _)| (tag, &rest[tag.len() + 1..])).or(rest.split_once(':'))?;
    let (uid, pid, tid) = match ids[..] {
        [pid, tid] => (None, pid, tid),
        [account, pid, tid] => (uid(account), pid, tid),
        _ => return None,
    };
    Some(entry(uid, pid.parse().ok()?, Some(tid.parse().ok()?), level, tag, message))
}

/// logcat prints an account's name where it is short, such as `u0_a7`.
fn uid(account: &str) -> Option<u32> {
    account.parse().ok().or_else(|| {
        let (user, app) = account.strip_prefix('u')?.split_once("_a")?;
        Some(
            u32::from(user.parse::<u8>().ok()?) * UIDS_PER_USER
                + FIRST_APP_UID
                + u32::from(app.parse::<u16>().ok()?),
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_every_form() {
        for (rest, uid) in [
            ("   7    8 W a:b  :  x: y", None),
            ("10123    7    8 W a:b:  x: y", Some(10_123)),
            ("u0_a7:    7    8 W a:b:  x: y", Some(10_007)),
            (" logd    7    8 W a:b:  x: y", None),
            ("W/a:b (    7):  x: y", None),
        ] {
            let entry = parse_line(&format!("01-02 03:04:05.678 {rest}")).unwrap();
            assert_eq!((entry.to_string().as_str(), entry.uid), ("01-02 03:04:05.678 7 W a:b:  x: y", uid));
        }
    }
}
