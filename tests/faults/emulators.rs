//! Emulators come back on whatever port is free.

use serde_json::{Value, json};
use tapgate_virtual_phone::{Event, VirtualPhone};

use super::press;
use crate::support::{Client, Fixture, SERIAL, assert_mentions, eventually, with_each_driver};

const PORTS: [&str; 3] = ["emulator-5554", "emulator-5556", "emulator-5558"];

fn on(device: &str, mut arguments: Value) -> Value {
    arguments["device"] = device.into();
    arguments
}

/// Starts an emulator in place of whatever has that serial, and waits until the host knows it by `id`.
#[track_caller]
fn start(Fixture { home, server, .. }: &Fixture, serial: &str, avd: &str, id: &str) -> VirtualPhone {
    server.detach(serial);
    let phone = server.attach_emulator(serial, avd);
    let id = format!("{}/{id}", server.address());
    let is_it = |device: &Value| device["serial"] == serial && device["id"] == id;
    eventually("it is listed", || home.json(&["devices"]).as_array().unwrap().iter().any(is_it));
    phone
}

#[track_caller]
fn assert_refused(client: &mut Client, device: &str, cause: &str) {
    assert_mentions(&client.fails("press_key", on(device, press(24))), &[cause]);
}

#[test]
fn an_emulator_keeps_its_pause_and_rules_on_another_port_and_leaves_none_behind() {
    with_each_driver(|fixture @ Fixture { home, server, .. }, client| {
        start(fixture, PORTS[0], "Bank", "avd:Bank");
        home.succeeds(&["permit", "press_key", "deny", "--device", PORTS[0]]);
        home.succeeds(&["pause", "--device", PORTS[0]]);
        let games = start(fixture, PORTS[0], "Games", "avd:Games");
        let bank = start(fixture, PORTS[1], "Bank", "avd:Bank");
        assert_refused(client, PORTS[1], "paused");
        client.succeeds("press_key", on(PORTS[0], press(24)));
        assert_eq!((bank.take_events(), games.take_events()), (vec![], vec![Event::Key(24)]));

        server.detach(PORTS[1]);
        home.succeeds(&["stop"]);
        home.succeeds(&["resume", "--device", "Bank"]);
        start(fixture, PORTS[2], "Bank", "avd:Bank");
        assert_refused(client, "Bank", "denied");
    });
}

#[test]
fn a_second_emulator_of_one_avd_is_another_phone_that_starts_with_its_restrictions() {
    with_each_driver(|fixture @ Fixture { home, server, .. }, client| {
        let first = start(fixture, PORTS[1], "Pixel", "avd:Pixel");
        home.succeeds(&["pause", "--device", PORTS[1]]);
        let second = start(fixture, PORTS[0], "Pixel", "avd:Pixel@emulator-5554");
        assert_refused(client, PORTS[0], "paused");
        home.succeeds(&["resume", "--device", PORTS[0]]);
        home.succeeds(&["stop"]);
        client.succeeds("press_key", on(PORTS[0], press(24)));
        assert_refused(client, PORTS[1], "paused");
        assert_eq!((first.take_events(), second.take_events()), (vec![], vec![Event::Key(24)]));

        // Found alone, it may be either.
        home.succeeds(&["resume"]);
        home.succeeds(&["permit", "press_key", "deny", "--device", PORTS[0]]);
        server.detach(PORTS[1]);
        start(fixture, PORTS[0], "Pixel", "avd:Pixel");
        assert_refused(client, PORTS[0], "denied");
    });
}

/// The first release knew an emulator by its serial, as it does this phone that has no AVD and no hardware serial.
#[test]
fn what_was_stored_under_an_emulators_serial_passes_to_its_avd() {
    with_each_driver(|fixture @ Fixture { home, server, .. }, client| {
        server.attach(PORTS[0]);
        eventually("it is listed", || home.succeeds(&["devices"]).contains(PORTS[0]));
        client.succeeds("remember", on(PORTS[0], json!({"note": "Bluetooth is flaky"})));
        for change in [&["permit", "press_key", "deny"][..], &["permit", "tap", "allow"], &["pause"]] {
            home.succeeds(&[change, &["--device", PORTS[0]]].concat());
        }
        home.succeeds(&["devices", "name", PORTS[0], "desk"]);
        start(fixture, PORTS[1], "Pixel", "avd:Pixel");
        home.succeeds(&["permit", "press_key", "ask", "--device", PORTS[1]]);
        server.detach(PORTS[1]);
        home.succeeds(&["stop"]);

        start(fixture, PORTS[0], "Pixel", "avd:Pixel");
        start(fixture, PORTS[0], "Other", "avd:Other");
        start(fixture, PORTS[2], "Pixel", "avd:Pixel");
        assert_refused(client, "desk", "paused");
        home.succeeds(&["resume", "--device", "desk"]);
        assert_refused(client, PORTS[2], "denied");
        let rules = home.json(&["permissions"])["narrowed"].take();
        assert_eq!(
            rules.as_array().unwrap().iter().map(|rule| &rule["device"]).collect::<Vec<_>>(),
            [&json!(format!("{}/avd:Pixel", server.address())); 2]
        );
        let knows_note =
            |client: &mut Client| client.succeeds("guide", on(PORTS[2], json!({}))).contains("is flaky");
        assert!(knows_note(client));
        home.succeeds(&["undo"]);
        assert!(!knows_note(client));
        for untouched in [PORTS[0], SERIAL] {
            client.succeeds("press_key", on(untouched, press(24)));
        }
    });
}
