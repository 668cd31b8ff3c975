//! The display, the lock and the app in front, from the window manager's dumps.
//!
//! They also say whether the phone is awake, which spares `dumpsys power` and its long history of wake locks.

use super::covers::Covers;
use crate::adb::Command;
use crate::apps::is_package;
use crate::complaint::gist;
use crate::{Display, Error, Foreground, Result};

#[derive(Clone, Debug, PartialEq)]
pub(super) struct State {
    pub(super) display: Display,
    pub(super) foreground: Option<Foreground>,
    /// The app that Android's own dialog says is not responding.
    pub(super) frozen: Option<String>,
    pub(super) covers: Covers,
}

const SYSTEM_UI: &str = "com.android.systemui";
/// The shade's window from Android 11, and before.
const SHADE_TITLES: [&str; 2] = [" NotificationShade}", " StatusBar}"];

impl State {
    /// Plain `dumpsys window` is several times the size, and begins with the state at the last hang.
    pub(super) fn command(api: u32) -> Command {
        let command = Command::new("dumpsys window displays; dumpsys window policy");
        // Focus and rotation moved to the displays' section in Android 10.
        if api >= 29 { command } else { command.then("; dumpsys window windows") }
    }

    /// A phone that does not say otherwise is taken to be awake and unlocked.
    pub(super) fn parse(dumps: &str) -> Result<Self> {
        let lines = default_display_lines(dumps);
        // What follows `name` on each line that has it at the start of a word.
        let values = |name: &'static str| {
            lines.iter().filter_map(move |line| {
                let (before, value) = line.split_once(name)?;
                (before.is_empty() || before.ends_with(' ')).then_some(value)
            })
        };
        // Android 9 leaves out the space after some values.
        let switch = |name| values(name).next().map(|value| value.starts_with("true"));
        let component = |name| {
            values(name).flat_map(|value| value.split([' ', '}'])).find_map(Foreground::from_component)
        };

        let (width, height) = values("cur=").find_map(size).ok_or_else(|| {
            Error::failed(format!(
                "Android did not give the display's size ({}). Wait until the phone has finished starting.",
                gist(dumps)
            ))
        })?;
        let interactive = || values("interactiveState=").next().map(|value| !value.contains("SLEEP"));
        let display = Display {
            width,
            height,
            rotation: values("mRotation=").chain(values("r=")).find_map(rotation).unwrap_or_default(),
            awake: switch("mAwake=").or_else(interactive).unwrap_or(true),
            // The keyguard's monitor is told of changes; the delegate only has a copy.
            locked: switch("mIsShowing=").or_else(|| switch("showing=")).unwrap_or(false),
        };
        // A popup has a title in place of a component, and belongs to the focused app. The shade and the lock
        // screen have one too, and cover that app.
        let focus = values("mCurrentFocus=").next().unwrap_or_default();
        let is_covered = SHADE_TITLES.iter().any(|title| focus.ends_with(title))
            || display.locked && !focus.contains("PopupWindow");
        let foreground = component("mCurrentFocus=")
            .or_else(|| is_covered.then(|| Foreground { package: SYSTEM_UI.to_owned(), activity: None }))
            .or_else(|| component("mFocusedApp="));
        // The dialog's title names a process, which is the package or `package:name`.
        let frozen = focus.split_once(" Application Not Responding: ").map(|(_, process)| {
            process.split([':', '}']).next().filter(|name| is_package(name)).unwrap_or_default().to_owned()
        });
        Ok(Self { display, foreground, frozen, covers: Covers::parse(&lines, display.bounds()) })
    }
}

fn default_display_lines(dumps: &str) -> Vec<&str> {
    let mut is_default = true;
    let lines = dumps.lines().map(str::trim).filter(|line| {
        if let Some(id) = line.strip_prefix("Display: mDisplayId=") {
            is_default = first_word(id) == "0";
        }
        is_default |= line.starts_with("WINDOW MANAGER ");
        is_default
    });
    lines.collect()
}

fn first_word(text: &str) -> &str {
    text.split([' ', '}']).next().unwrap_or(text)
}

fn size(value: &str) -> Option<(u32, u32)> {
    let (width, height) = first_word(value).split_once('x')?;
    let side = |text: &str| text.parse().ok().filter(|&side: &u16| side > 0).map(u32::from);
    Some((side(width)?, side(height)?))
}

fn rotation(value: &str) -> Option<u8> {
    match first_word(value) {
        "0" | "ROTATION_0" => Some(0),
        "1" | "ROTATION_90" => Some(1),
        "2" | "ROTATION_180" => Some(2),
        "3" | "ROTATION_270" => Some(3),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(lines: &str, expected: &str) {
        let dumps = format!(
            "Display: mDisplayId=2\n cur=1x1 mAwake=false\n mCurrentFocus=Window{{1 u0 cast.app/.Cast}}\n\
             Display: mDisplayId=0 (organized)\n  init=720x1600 cur=1600x720 app=1500x720\n{lines}"
        );
        let State { display, foreground, frozen, .. } = State::parse(&dumps).unwrap();
        assert_eq!((display.width, display.height), (1600, 720));
        let facts = [
            (display.rotation > 0).then(|| format!("turned {}", display.rotation)),
            (!display.awake).then(|| "asleep".to_owned()),
            display.locked.then(|| "locked".to_owned()),
            foreground.and_then(|foreground| foreground.activity),
            frozen.map(|package| format!("{package} frozen")),
        ];
        assert_eq!(facts.into_iter().flatten().collect::<Vec<_>>().join(", "), expected);
    }

    #[test]
    fn reads_sleep_and_lock() {
        check("", "");
        check("mAwake=truemScreenOnEarly=true\ninteractiveState=2", "");
        check(
            "mAwake=false mScreenOnEarly=false\nshowing=true\nshowingAndNotOccluded=false",
            "asleep, locked",
        );
        check("interactiveState=INTERACTIVE_STATE_GOING_TO_SLEEP", "asleep");
        check("showing=true\nKeyguardStateMonitor\n mIsShowing=false", "");
        check("Display: mDisplayId=5\nWINDOW MANAGER POLICY STATE\n showing=true", "locked");
    }

    #[test]
    fn reads_rotation() {
        check("mDisplayFrozen=false  mRotation=3 mAltOrientation=false", "turned 3");
        check("a={ mRotation=undefined}\nb={ mDisplayRotation=ROTATION_0 mRotation=ROTATION_90}", "turned 1");
        check("DisplayFrames w=1600 h=720 r=1", "turned 1");
    }

    #[test]
    fn reads_the_foreground() {
        let app = "mFocusedApp=ActivityRecord{12 u0 a.b/.Behind} t4}";
        check(&format!("mCurrentFocus=Window{{c0 u0 a.b/a.b.Shell$Home}}\n{app}"), "a.b.Shell$Home");
        check(&format!("mCurrentFocus=Window{{c0 u0 PopupWindow:9f}}\n{app}"), "a.b.Behind");
        check("mCurrentFocus=Window{c0 u0 Application Not Responding: a.b:ui}", "a.b frozen");
        check("mCurrentFocus=null\nmFocusedApp=null", "");
        assert!(State::parse("Can't find service: window").is_err());
    }
}
