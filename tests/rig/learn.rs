//! Learning on captures from real phones.

use serde_json::json;

use super::corpus::captures;
use crate::support::assert_mentions;
use crate::support::rig::{RigPhone, on_rig, rig_home, shared};

/// The starts of the names of captures that show one screen. The grouping is model-labelled.
const SAME_SCREEN: [&[&str]; 10] = [
    &["same-network-settings/", "settings-airplane/03", "settings-airplane/04", "settings-wifi/01"],
    &["same-clock-timer/", "clock/03"],
    &["same-coloros-weather/", "coloros-weather-notes/02"],
    &["same-compose-triage/", "compose-form-scrolled"],
    &["settings-vivo-zh/"],
    &["settings-wifi/02", "settings-wifi/03"],
    &["coloros-weather-notes/01", "coloros-weather-notes/03"],
    &["coloros-weather-notes/05", "coloros-weather-notes/06", "coloros-weather-notes/07"],
    &["youtube/01", "youtube/02", "youtube-results-ad"],
    &["chrome-help-webview/"],
];

#[test]
#[ignore = "needs ../shared"]
fn captures_of_one_screen_are_recognised_and_different_ones_kept_apart() {
    on_rig(&[], || {
        let mut files = captures(&shared().unwrap().join("corpus"));
        files.retain(|file| !file.components().any(|part| part.as_os_str() == "commands"));
        files.sort();
        let names: Vec<&str> = files.iter().map(|file| file.to_str().unwrap()).collect();
        let printed = rig_home("shell").succeeds(&[&["learned", "identify"], &names[..]].concat());
        let found: Vec<(&str, &str)> = printed.lines().map(|line| line.split_once('\t').unwrap()).collect();
        let group = |file: &str| {
            SAME_SCREEN
                .iter()
                .position(|starts| starts.iter().any(|start| file.contains(&format!("/{start}"))))
        };
        let (mut same, mut split, mut merged) = (0, Vec::new(), Vec::new());
        for (place, (id, file)) in found.iter().enumerate() {
            for (other_id, other) in &found[..place] {
                let is_same = group(file).is_some() && group(file) == group(other);
                same += usize::from(is_same);
                split.extend((is_same && id != other_id).then_some((file, other)));
                merged.extend((!is_same && id == other_id).then_some((file, other)));
            }
        }
        // Two pages of one launcher differ only in their icons.
        assert!(merged.iter().all(|(file, _)| file.contains("launcher-miui-")), "merged: {merged:#?}");
        assert!(split.len() * 100 <= same * 15, "of {same} pairs, these were split: {split:#?}");
    });
}

#[test]
#[ignore = "needs ../shared"]
fn one_walk_is_enough_for_go_to_and_a_routine_after_a_restart() {
    on_rig(&[], || {
        let (home, phone) = (rig_home("shell"), RigPhone::reset(1));
        let mut client = home.client();
        for label in ["Settings", "Network & internet", "Internet"] {
            client.succeeds("tap", json!({"label": label}));
        }
        client.succeeds("launch_app", json!({"app": "com.example.bank"}));
        client.succeeds("type_text", json!({"id": "user", "text": "ada"}));
        client.succeeds("save_routine", json!({"name": "user", "last": 2, "parameters": {"who": "ada"}}));
        home.succeeds(&["stop"]);

        let mut client = home.client();
        for start in ["traces/settings-airplane/01", "traces/clock/02", "traces/settings-airplane/02"] {
            phone.show(start);
            client.succeeds("go_to", json!({"destination": "Internet"}));
            assert_eq!(phone.state()["screen"], "traces/settings-wifi/02");
        }
        client.succeeds("run_routine", json!({"name": "user", "arguments": {"who": "grace"}}));
        assert_mentions(&phone.tree(), &["text=\"grace\""]);
    });
}
