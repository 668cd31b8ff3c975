//! Faults that users of other Android tools have reported, each as a screen with one call and its right result.

use std::process::Command;

use serde_json::json;

use crate::support::rig::{HELPER, RigPhone, on_rig, rig_home, shared};
use crate::support::{DRIVERS, Output, PROGRAM, assert_mentions};

#[test]
#[ignore = "needs ../shared"]
fn every_reported_case_goes_right() {
    let Some(shared) = shared() else { return };
    let mut cases = Command::new(shared.join("cases/run"));
    cases.env("TAPGATE", PROGRAM).env("RIG_OWN_HELPER", HELPER);
    let mut output = Output::of(&mut cases);
    // A case's app reacts from a thread. A busy machine can hold that up past a dump, which on the rig waits for nothing.
    if output.status != 0 && output.stdout.lines().all(|line| !line.starts_with("helper ")) {
        output = Output::of(&mut cases);
    }
    assert!(output.status == 0 && output.stdout.contains("cases right with both drivers"), "{output:#?}");
}

#[test]
#[ignore = "needs ../shared"]
fn a_caption_leads_to_its_field_under_the_keyboard() {
    on_rig(&["--app-process", HELPER], || {
        for driver in DRIVERS {
            let (home, phone) = (rig_home(driver), RigPhone::reset(1));
            phone.show("screens/firetv-form");
            home.client().succeeds("type_text", json!({"label": "Server Port", "text": "1"}));
            assert_eq!(phone.state()["field"], "30001", "{driver}");
        }
    });
}

#[test]
#[ignore = "needs ../shared"]
fn the_keyboard_is_hidden_only_when_it_shows() {
    on_rig(&["--app-process", HELPER], || {
        for driver in DRIVERS {
            let (home, phone) = (rig_home(driver), RigPhone::reset(1));
            let mut client = home.client();
            phone.show("screens/firetv-form");
            assert_mentions(&client.fails("tap", json!({"label": "Save Profile"})), &["`hide_keyboard`"]);
            assert_mentions(&client.succeeds("hide_keyboard", json!({})), &["Hid", "Save Profile"]);
            assert_mentions(&client.succeeds("hide_keyboard", json!({})), &["No keyboard"]);
            assert_eq!(phone.take_events("key").len(), 1, "{driver}");
            home.succeeds(&["stop"]);
        }
    });
}
