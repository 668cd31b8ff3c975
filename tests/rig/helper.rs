//! The helper's own Java, on the rig.

use std::fs;
use std::process::Command;

use serde_json::json;

use super::field_faults::{Check, SIGN_IN, Scene};
use crate::support::{assert_mentions, eventually};

pub(super) const CHECKS: [Check; 5] = [
    any_script_is_typed,
    an_animated_screen_is_read,
    a_missing_tree_is_never_an_old_screen,
    the_automation_slot_is_released_when_idle,
    being_killed_costs_one_call_at_most,
];

fn any_script_is_typed(Scene { client, phone, .. }: &mut Scene) {
    phone.show(SIGN_IN);
    client.succeeds("type_text", json!({"id": "user", "text": "你好 שלום 🙂"}));
    assert_eq!(phone.state()["field"], "你好 שלום 🙂");
}

fn an_animated_screen_is_read(Scene { client, phone, .. }: &mut Scene) {
    phone.set_quirks(&["never_idle"]);
    assert_mentions(&client.succeeds("screen", json!({})), &["Chrome"]);
    assert_mentions(&client.succeeds("tap", json!({"label": "Settings"})), &["Network & internet"]);
}

fn a_missing_tree_is_never_an_old_screen(Scene { client, phone, .. }: &mut Scene) {
    phone.set_quirks(&["null_root"]);
    assert!(!client.fails("screen", json!({})).contains("Chrome"));
}

fn the_automation_slot_is_released_when_idle(Scene { client, home, phone }: &mut Scene) {
    let can_dump = || phone.adb(&["exec-out", "uiautomator dump /dev/tty"]).stdout.contains("<hierarchy");
    assert!(!can_dump());
    home.configure("helper_idle_seconds = 1");
    client.succeeds("screen", json!({}));
    eventually("the helper leaves", || phone.state()["residents"] == 0);
    assert!(can_dump());
}

fn being_killed_costs_one_call_at_most(Scene { client, home, phone }: &mut Scene) {
    home.configure_quietly("spending_words = []");
    phone.show(SIGN_IN);
    let tapping = client.begin_call("tap", json!({"label": "Pay now", "count": 10}));
    let mut taps = 0;
    eventually("the first tap lands", || {
        taps += phone.take_hits().len();
        taps > 0
    });
    assert!(Command::new("kill").args(["-KILL", &helper_process()]).status().unwrap().success());
    client.answer(tapping);
    assert_mentions(&client.succeeds("tap", json!({"label": "Remember me"})), &["checkbox on"]);
    // The ten, or fewer, and the last one.
    assert!(taps + phone.take_hits().len() <= 11);
}

/// The rig has a process namespace of its own, so the only JVM is the helper that this test started.
fn helper_process() -> String {
    let mut processes = fs::read_dir("/proc").unwrap().map(|entry| entry.unwrap());
    let java =
        processes.find(|entry| fs::read(entry.path().join("comm")).is_ok_and(|name| name == b"java\n"));
    java.unwrap().file_name().into_string().unwrap()
}
