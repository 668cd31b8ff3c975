//! See [`crate::fuzz`].

use super::{LogLevel, LogMark, Owners, crash, entry};

/// Linux's highest.
const MAX_PID: u32 = 1 << 22;

pub(crate) fn check(text: &str) {
    let mut entries = entry::parse(text);
    Owners::new(text, [(1, "a".to_owned())].into()).name(&mut entries);
    for entry in entries.iter().filter(|entry| entry.pid <= MAX_PID) {
        assert!(entry.to_string().len() < entry.size(), "a budget counts all that is printed");
    }

    let mark = LogMark::after(&entries);
    assert_eq!(mark.to_string().parse().as_ref(), Ok(&mark));
    assert_eq!(mark.place_in(&entries), entries.len());
    assert!(
        text.lines()
            .next()
            .and_then(|line| line.parse::<LogMark>().ok())
            .is_none_or(|mark| mark.place_in(&entries) <= entries.len())
    );

    let errors = entries.iter().filter(|entry| entry.level >= LogLevel::Error).count();
    let crashes = crash::gather(entries);
    assert!(crashes.iter().all(|crash| !crash.lines.is_empty()));
    assert!(
        crashes.iter().map(|crash| crash.lines.len()).sum::<usize>() <= errors,
        "no line is in two crashes"
    );
}
