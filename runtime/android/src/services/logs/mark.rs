//! A place in the log. A phone's clock can be set back or change its zone, so a mark remembers the last few
//! entries themselves, and goes by time only when they have all been dropped.

use std::fmt;
use std::str::FromStr;

use super::LogEntry;
use crate::Error;

/// It prints as one word, and parses back. The default is before everything.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LogMark {
    /// The digits of the last entry's time.
    time: String,
    anchors: Vec<u32>,
}

/// Android prunes a talkative app's lines first, so one entry would not do.
pub(super) const ANCHORS: usize = 4;

impl LogMark {
    pub(super) fn after(entries: &[LogEntry]) -> Self {
        Self {
            time: entries.last().map(digits).unwrap_or_default(),
            anchors: entries.iter().rev().take(ANCHORS).map(fingerprint).collect(),
        }
    }

    /// The place of the first entry that came after the mark.
    pub(super) fn place_in(&self, entries: &[LogEntry]) -> usize {
        let find = |anchor: &u32| entries.iter().rposition(|entry| fingerprint(entry) == *anchor);
        if let Some(place) = self.anchors.iter().find_map(find) {
            return place + 1;
        }
        // A log that ends before the mark has been restarted under an earlier clock, and is all new.
        entries.iter().position(|entry| digits(entry) > self.time).unwrap_or(0)
    }
}

impl fmt::Display for LogMark {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "m{}", self.time)?;
        self.anchors.iter().try_for_each(|anchor| write!(formatter, "-{anchor:x}"))
    }
}

impl FromStr for LogMark {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let parse = || {
            let mut parts = text.strip_prefix('m')?.splitn(ANCHORS + 1, '-');
            let time = parts.next().filter(|time| time.bytes().all(|byte| byte.is_ascii_digit()))?.to_owned();
            Some(Self {
                time,
                anchors: parts.map(|anchor| u32::from_str_radix(anchor, 16).ok()).collect::<Option<_>>()?,
            })
        };
        parse().ok_or_else(|| {
            Error::failed("That is not a log mark. Give one that an earlier reading returned.")
        })
    }
}

fn digits(entry: &LogEntry) -> String {
    entry.time.chars().filter(char::is_ascii_digit).collect()
}

/// Of the time it takes only the seconds, which no zone changes.
fn fingerprint(entry: &LogEntry) -> u32 {
    let mut sum = flate2::Crc::new();
    sum.update(entry.time.rsplit(':').next().unwrap_or_default().as_bytes());
    sum.update(&entry.pid.to_le_bytes());
    sum.update(entry.message.as_bytes());
    sum.sum()
}

#[cfg(test)]
mod tests {
    use super::super::entry::parse;
    use super::*;

    /// Each entry is a date, an hour and a message.
    fn log(entries: &[(&str, u8, &str)]) -> Vec<LogEntry> {
        parse(
            &entries
                .iter()
                .map(|(date, hour, text)| format!("{date} {hour:02}:00:00.1 1 1 I t: {text}\n"))
                .collect::<String>(),
        )
    }

    #[test]
    fn outlasts_changes_of_the_clock() {
        let (day, next) = ("2025-12-31", "2026-01-01");
        let mark = LogMark::after(&log(&[(day, 8, "a"), (day, 9, "b")]));
        for (entries, place) in [
            (&[(day, 9, "b"), ("1970-01-01", 0, "set back")][..], 1),
            (&[(day, 11, "a"), (day, 12, "b"), (day, 13, "another zone")], 2),
            (&[(day, 8, "a"), (day, 1, "pruned")], 1),
            (&[(day, 2, "an old crash"), (next, 0, "rolled over")], 1),
            (&[("1970-01-01", 0, "restarted")], 0),
        ] {
            assert_eq!(mark.place_in(&log(entries)), place, "{entries:?}");
        }
    }
}
