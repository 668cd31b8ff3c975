//! Several phones, odd ones, and none.

use serde_json::json;
use tapgate_virtual_phone::{Fault, VirtualServer};

use crate::support::{Client, Era, Fixture, Home, SERIAL, assert_mentions, eventually};

const WIRELESS: &str = "adb-R5 (2)._adb-tls-connect._tcp";

#[test]
fn a_phone_is_chosen_by_call_by_session_or_by_name() {
    let Fixture { home, server, .. } = &Fixture::new();
    server.attach(WIRELESS).launch("dev.tapgate.notes");
    let (mut first, mut second) = (home.client(), home.client());
    assert_mentions(&first.fails("screen", json!({})), &["Several phones", "`device`", SERIAL, WIRELESS]);
    assert_mentions(&first.succeeds("devices", json!({"use": WIRELESS})), &["chosen"]);
    assert_mentions(&first.succeeds("screen", json!({})), &["dev.tapgate.notes"]);
    assert_mentions(&first.succeeds("screen", json!({"device": SERIAL})), &["dev.tapgate.launcher"]);
    assert_mentions(&first.fails("devices", json!({"use": "nope"})), &["nope", SERIAL]);
    second.fails("screen", json!({}));
    let batch = json!({"device": WIRELESS, "steps": [{"tool": "screen"}]});
    assert_mentions(&second.succeeds("batch", batch), &["dev.tapgate.notes"]);

    home.succeeds(&["devices", "name", WIRELESS, "kitchen"]);
    home.succeeds(&["stop"]);
    let mut named = Client::start(&mut home.command(&["stdio", "--device", "kitchen"]), Era::Stateless);
    assert_mentions(&named.succeeds("screen", json!({})), &["dev.tapgate.notes"]);
    home.succeeds(&["call", "devices", r#"{"use": "kitchen"}"#]);
    assert_mentions(&home.succeeds(&["call", "screen"]), &["dev.tapgate.notes"]);
}

#[test]
fn two_routes_are_one_phone_that_outlasts_either() {
    let Fixture { home, server, phone } = &Fixture::new();
    server.attach_route(WIRELESS, phone);
    let devices = home.json(&["devices"]);
    assert_eq!(devices.as_array().unwrap().len(), 1);
    assert!(devices[0]["serial"] == SERIAL && devices[0]["other_routes"] == json!([WIRELESS]), "{devices}");
    let mut client = home.client();
    let outline = client.succeeds("screen", json!({}));
    server.detach(SERIAL);
    eventually("the other route is in use", || home.json(&["devices"])[0]["serial"] == WIRELESS);
    assert_eq!(client.succeeds("screen", json!({"device": SERIAL})), outline);
}

#[test]
fn odd_devices_hide_no_other_and_each_has_a_remedy() {
    let Fixture { home, server, .. } = &Fixture::new();
    server.list_only("A1 unauthorized usb:1-1 transport_id:90");
    server.list_only("B2 no permissions (user in plugdev group); see [http://example.com/a.html]");
    server.list_only("192.0.2.1:5555 offline product:An Emulator - 480 x 800");
    let devices = home.json(&["devices"]);
    let devices = devices.as_array().unwrap();
    assert_eq!(devices.len(), 4);
    assert!(devices.iter().all(|device| (device["state"] == "ready") == device["remedy"].is_null()));
    let mut client = home.client();
    assert_mentions(&client.succeeds("devices", json!({})), &["unauthorized", "no permissions", "offline"]);
    client.succeeds("screen", json!({}));
    assert_mentions(&client.fails("screen", json!({"device": "A1"})), &["debugging"]);
}

#[test]
fn a_hung_phone_is_an_error_that_delays_no_other_and_passes() {
    let Fixture { home, server, phone } = &Fixture::writable();
    server.attach("other");
    let mut client = home.client();
    client.succeeds("screen", json!({"device": SERIAL}));
    phone.set_fault(Fault::Hung, true);
    let stuck = [("screen", json!({})), ("screenshot", json!({})), ("tap", json!({"label": "Notes"}))].map(
        |(tool, mut arguments)| {
            arguments["device"] = SERIAL.into();
            client.begin_call(tool, arguments)
        },
    );
    let free = client.begin_call("tap", json!({"label": "Settings", "device": "other"}));
    let first = client.receive(|message| message.get("result").is_some());
    assert!(first["id"] == free && first["result"]["isError"] != true, "{first}");
    for call in stuck {
        let answer = client.answer(call);
        assert!(answer.is_error && answer.text.contains("answer"), "{answer:?}");
    }
    phone.set_fault(Fault::Hung, false);
    client.succeeds("screen", json!({"device": SERIAL}));
    assert_eq!(phone.take_events(), []);
}

#[test]
fn a_phone_is_paired_and_connected_where_there_was_none() {
    let server = VirtualServer::start().unwrap();
    let home = Home::new(server.address());
    let mut client = home.client();
    assert_mentions(&client.fails("screen", json!({})), &["No phone", "tapgate connect", "--virtual"]);
    assert_mentions(&home.fails(&["doctor"]), &["No phone"]);

    let address = "192.0.2.1:5555";
    server.offer(address, "123456");
    assert_mentions(&home.fails(&["pair", address, "654321"]), &["code"]);
    home.succeeds(&["pair", address, "123456"]);
    assert_mentions(&home.fails(&["connect", "192.0.2.2"]), &["192.0.2.2:5555"]);
    assert_mentions(&home.succeeds(&["connect", "192.0.2.1"]), &[address]);
    client.succeeds("screen", json!({}));
    assert!(!home.succeeds(&["activity"]).contains("123456"));
}

#[test]
fn without_adb_the_tools_are_listed_and_calls_say_what_to_do() {
    let Fixture { home, server, .. } = Fixture::new();
    drop(server);
    home.configure("adb_path = \"/no/such/adb\"");
    let mut client = home.client();
    assert!(!client.tools().is_empty());
    assert_mentions(&client.fails("screen", json!({})), &["adb server", "/no/such/adb"]);
    assert_mentions(&home.fails(&["doctor"]), &["PROBLEM", "/no/such/adb"]);
}
