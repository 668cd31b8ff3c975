//! What each step takes on a phone with modelled costs: the rig's "typical" table.

use std::time::Duration;

/// Each of Android's own commands.
pub const COMMAND: Duration = Duration::from_millis(20);
// These three come on top.
pub const INPUT: Duration = Duration::from_millis(60);
pub const DUMP: Duration = Duration::from_secs(2);
pub const SCREENCAP: Duration = Duration::from_millis(250);

pub const HELPER_START: Duration = Duration::from_millis(500);
/// For a gesture or a key, on top of the time that it is held.
pub const HELPER_INPUT: Duration = Duration::from_millis(5);
pub const HELPER_TREE: Duration = Duration::from_millis(100);
pub const HELPER_FRAME: Duration = Duration::from_millis(60);

/// The old screen stays up for this long.
pub const TRANSITION: Duration = Duration::from_millis(300);

/// What a command line's words cost, apart from any transition that they wait for.
pub fn of_command(words: &[&str]) -> Duration {
    match words {
        ["input", "swipe" | "draganddrop", rest @ ..] => {
            COMMAND + INPUT + Duration::from_millis(rest.get(4).and_then(|ms| ms.parse().ok()).unwrap_or(300))
        }
        ["input", ..] => COMMAND + INPUT,
        ["cmd", "input", ..] => of_command(&words[1..]),
        ["uiautomator", ..] => COMMAND + DUMP,
        ["screencap", ..] => COMMAND + SCREENCAP,
        ["app_process", ..] => HELPER_START,
        [
            "am" | "appops" | "cmd" | "dumpsys" | "getprop" | "logcat" | "pm" | "settings" | "svc" | "wm",
            ..,
        ] => COMMAND,
        _ => Duration::ZERO,
    }
}
