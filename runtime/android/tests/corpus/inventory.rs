//! Every capture of a command is accounted for, so that a new one cannot go unread.

use crate::Corpus;

/// Folders whose every file a test of this binary hands to its parser.
const READ_WHOLE: [&str; 4] = ["dumpsys-package", "getprop", "logcat", "surfaceflinger"];

/// Files that a test names, each with what it should find there.
const READ_BY_NAME: [(&str, &[&str]); 9] = [
    ("adb-devices", &["odd-lines", "two-emulators"]),
    ("am-start", &["ok-api36", "unresolved-api30", "unresolved-api36", "class-missing"]),
    ("dumpsys-battery", &["no-battery", "old", "with-dock"]),
    ("dumpsys-display", &["viewports-two"]),
    ("dumpsys-notification", &["one-record"]),
    (
        "dumpsys-window",
        &[
            "displays-old",
            "displays-api36-head",
            "tv-current-app-extraction-atv-launcher",
            "tv-current-app-extraction-intent-with-no-activity",
            "tv-current-app-extraction-sony-picture-off",
            "windows-api26",
            "windows-api27",
            "windows-api28",
            "windows-api29",
            "windows-api30",
            "windows-api31",
            "windows-api32",
            "windows-api33",
            "windows-api34",
            "windows-api35",
            "windows-api36",
            "windows-popup",
        ],
    ),
    ("pm", &["list-packages", "resolve-activity-chooser"]),
    ("uiautomator", &["miui-noise-before-xml"]),
    ("wm", &["size-override", "size-override-old", "density-override"]),
];

/// How their paths begin, and why tapgate never runs that command.
const NEVER_RUN: [(&str, &str); 5] = [
    ("am-start/monkey-", "`monkey` turns auto-rotation on, so apps are launched with `am start`"),
    (
        "dumpsys-activity/resumed-",
        "the app in front comes from `dumpsys window`, which also gives the display",
    ),
    (
        "dumpsys-activity/tv-hdmi-input-",
        "`dumpsys activity starter` tells a television's input, which no tool needs",
    ),
    ("dumpsys-power/", "whether the screen is on comes from `dumpsys window` too"),
    (
        "ls/",
        "folders are listed over adb's sync protocol, whose answers are binary and the same on every phone",
    ),
];

#[test]
fn every_capture_is_parsed_or_of_a_command_that_is_never_run() {
    let Some(corpus) = Corpus::find() else { return };
    let is_accounted_for = |name: &String| {
        let (folder, file) = name.split_once('/').unwrap_or_default();
        READ_WHOLE.contains(&folder)
            || READ_BY_NAME.iter().any(|(read, files)| *read == folder && files.contains(&file))
            || NEVER_RUN.iter().any(|(start, _)| name.starts_with(start))
    };
    let names = corpus.files("commands").into_iter().map(|path| {
        path.strip_prefix(corpus.0.join("commands"))
            .unwrap()
            .with_extension("")
            .to_string_lossy()
            .replace('\\', "/")
    });
    let (accounted_for, unread): (Vec<String>, Vec<String>) = names.partition(is_accounted_for);
    assert!(!accounted_for.is_empty() && unread.is_empty(), "no test reads {unread:#?}");
}
