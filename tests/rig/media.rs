//! What Android must be told for a pushed picture to show, and for a foldable to be recorded.

use serde_json::{Value, json};

use crate::support::rig::{RigPhone, on_rig, rig_home};

/// The arguments of each run of `program` since the last events.
fn runs_of(phone: &RigPhone, program: &str) -> Vec<String> {
    let line = |event: &Value| {
        event["argv"]
            .as_array()
            .unwrap()
            .iter()
            .map(|word| word.as_str().unwrap())
            .collect::<Vec<_>>()
            .join(" ")
    };
    phone.take_events("command").iter().map(line).filter(|line| line.starts_with(program)).collect()
}

#[test]
#[ignore = "needs the rig"]
fn media_store_is_told_of_a_pushed_file_and_of_its_undoing() {
    for api in ["24", "34"] {
        on_rig(&["--api", api], || {
            let (phone, home) = (RigPhone::reset(1), rig_home("shell"));
            let folder = home.allow_folder(&[("it's #1?é.jpg", b"picture")]);
            home.succeeds(&["permit", "push_file", "allow"]);
            let push = json!({"path": folder.path().join("it's #1?é.jpg"), "to": "DCIM/"});
            let scan = "am broadcast -a android.intent.action.MEDIA_SCANNER_SCAN_FILE \
                        -d file:///sdcard/DCIM/it%27s%20%231%3F%C3%A9.jpg";
            home.succeeds(&["call", "push_file", &push.to_string()]);
            assert_eq!(runs_of(&phone, "am broadcast"), [scan]);
            home.succeeds(&["undo"]);
            assert_eq!(runs_of(&phone, "am broadcast"), [scan]);
        });
    }
}

#[test]
#[ignore = "needs the rig"]
fn a_foldable_is_recorded_on_the_panel_in_use_where_android_allows_a_choice() {
    for (api, can_choose) in [("29", false), ("34", true)] {
        on_rig(&["--api", api], || {
            let (phone, home) = (RigPhone::reset(1), rig_home("shell"));
            let viewports = phone.adb(&["shell", "dumpsys", "display"]).stdout;
            let panel = viewports.split_once("local:").unwrap().1.split_once('\'').unwrap().0;
            for quirks in [&[][..], &["foldable"]] {
                phone.set_quirks(quirks);
                home.succeeds(&["call", "start_recording"]);
                home.succeeds(&["call", "stop_recording"]);
                let [run] = &runs_of(&phone, "screenrecord")[..] else { panic!("one recorder ran") };
                let chosen = run.split_once("--display-id ").and_then(|(_, rest)| rest.split(' ').next());
                assert_eq!(chosen, (can_choose && !quirks.is_empty()).then_some(panel), "{run}");
            }
        });
    }
}
