//! The owner's restrictions, on a disk that takes nothing more.

use std::fs;
use std::path::PathBuf;

use serde_json::json;

use super::press;
use crate::support::{Client, DRIVERS, Fixture, Home, SERIAL, SmallDisk, assert_mentions, eventually};

/// Runs a test with writes on and a client connected. It gets the file that fills the disk.
fn on_a_full_disk(driver: &str, test: impl FnOnce(&Fixture, &mut Client, PathBuf)) {
    let fixture = Fixture::new();
    let (home, disk) = (&fixture.home, SmallDisk::at(fixture.home.path(), 200));
    home.prepare();
    home.configure_quietly(&format!("driver = \"{driver}\""));
    home.succeeds(&["writes", "on"]);
    home.token("web");
    let mut client = home.client();
    client.succeeds("tap", json!({"label": "Settings"}));
    home.succeeds(&["activity"]);
    test(&fixture, &mut client, disk.fill(0));
    home.succeeds(&["stop"]);
}

#[track_caller]
fn restrict(home: &Home, command: &[&str]) {
    let output = home.run(command);
    assert_eq!(output.status, 0, "{output:?}");
    assert_mentions(&output.stderr, &["in force but not saved", "Make room"]);
}

#[test]
#[ignore = "needs root on Linux, to mount a small tmpfs"]
fn each_restriction_holds_at_once_and_is_saved_when_there_is_room() {
    for driver in DRIVERS {
        on_a_full_disk(driver, |Fixture { home, phone, .. }, client, filler| {
            client.succeeds("press_key", press(24));
            assert_mentions(&home.succeeds(&["activity"]), &["press_key"]);
            phone.take_events();
            let tap = || json!({"label": "Bluetooth"});
            for (command, tool, arguments, cause) in [
                (&["app", "block", &phone.package()][..], "tap", tap(), "blocked"),
                (&["permit", "press_key", "deny"], "press_key", press(24), "denied"),
                (&["pause", "--device", SERIAL], "launch_app", json!({"app": "dev.tapgate.notes"}), "paused"),
                (&["pause"], "tap", tap(), "paused"),
                (&["writes", "off"], "tap", tap(), "write tools are off"),
                (&["pack", "disable", "apps"], "list_apps", json!({}), "disable"),
            ] {
                restrict(home, command);
                assert_mentions(&client.fails(tool, arguments), &[cause]);
            }
            restrict(home, &["token", "revoke", "web"]);
            assert_eq!((home.json(&["token", "list"]), phone.take_events()), (json!([]), vec![]));
            for loosening in [&["resume"][..], &["writes", "on"], &["permit", "press_key", "ask"]] {
                assert_mentions(&home.fails(loosening), &["Nothing was changed"]);
            }
            assert_mentions(&home.run(&["status"]).stderr, &["7 restrictions"]);

            let (permissions, log) = (home.json(&["permissions"]), home.json(&["activity"]));
            fs::remove_file(filler).unwrap();
            eventually("all is saved", || home.run(&["permissions"]).stderr.is_empty());
            #[cfg(unix)]
            super::brakes::signal(&crate::packs::host_id(home), libc::SIGKILL);
            eventually("a new host answers", || home.run(&["status"]).status == 0);
            assert_eq!((home.json(&["permissions"]), home.json(&["activity"])), (permissions, log));
        });
    }
}

#[test]
#[ignore = "needs root on Linux, to mount a small tmpfs"]
fn a_restriction_outlasts_a_stop_while_the_disk_is_still_full() {
    on_a_full_disk("helper", |Fixture { home, .. }, client, _| {
        restrict(home, &["pause"]);
        home.succeeds(&["stop"]);
        assert_mentions(&client.fails("press_key", press(24)), &["paused"]);
    });
}

#[test]
#[ignore = "needs root on Linux, to mount a small tmpfs"]
fn writes_stop_before_one_would_go_unlogged() {
    on_a_full_disk("helper", |Fixture { home, .. }, client, filler| {
        client.succeeds("press_key", press(24));
        (0..2000).for_each(|_| drop(client.fails("job", json!({"id": "none"}))));
        assert_mentions(&home.run(&["activity"]).stderr, &["activity is not saved"]);
        assert_mentions(&client.fails("press_key", press(25)), &["activity log", "make room"]);
        client.succeeds("screen", json!({}));
        fs::remove_file(filler).unwrap();
        assert_mentions(&home.succeeds(&["activity", "-n", "3000"]), &["press_key"]);
        client.succeeds("press_key", press(25));
    });
}
