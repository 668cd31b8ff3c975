//! See [`crate::fuzz`].

use super::{files, info, install_failures, logs, notifications, packages, settings};
use crate::adb::Output;
use crate::complaint::MAX_GIST;

/// How a list of notifications begins.
pub(super) const FIRST_RECORD: &str =
    "Current Notification Manager state:\n  Notification List:\n    NotificationRecord(0x1: pkg=a.b id=1\n";

pub(crate) fn check(output: &Output) {
    let text = output.text();
    info::fuzz::check(&text);
    logs::fuzz::check(&text);

    let records = text.matches("NotificationRecord(").count();
    assert!(notifications::parse(&text).is_none_or(|found| found.len() <= records));
    let found = notifications::parse(&format!("{FIRST_RECORD}{text}")).unwrap_or_default();
    assert_eq!(found.first().map(|first| &*first.package), Some("a.b"), "nothing later hides a notification");

    assert!(settings::read_value(&text).flatten().is_none_or(|value| format!("{value}\n") == text));
    assert!(settings::read_dark_mode(&text).is_none() || text.trim().lines().count() == 1);
    assert!(settings::read_locales(&text).into_iter().flatten().all(|tag| !tag.contains(',')));

    if let Ok(path) = files::read_real_path(&text, &["a", "b"], "a/b") {
        assert!(path == "/sdcard" || path.starts_with("/sdcard/"));
    }

    if let Err(report) = packages::succeeded(output) {
        // No remedy is longer than a gist.
        assert!(install_failures::explain(&report).message.chars().count() <= 2 * MAX_GIST);
    }
}
