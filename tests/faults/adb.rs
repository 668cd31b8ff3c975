//! The adb server restarts, or a phone drops out.

use serde_json::json;
use tapgate_virtual_phone::{Event, Fault, VirtualServer};

use crate::support::{DRIVERS, Fixture, SERIAL, assert_mentions, eventually, with_each_driver};

#[test]
fn calls_go_on_once_the_adb_server_has_restarted() {
    for driver in DRIVERS {
        let Fixture { home, server, phone } = Fixture::writable();
        home.configure_quietly(&format!("driver = \"{driver}\"\nadb_path = \"/no/such/adb\""));
        let mut client = home.client();
        client.succeeds("tap", json!({"label": "Settings"}));
        let port = server.address().port();
        drop(server);
        assert_mentions(&client.fails("screen", json!({})), &["adb"]);

        let server = VirtualServer::start_at(port).unwrap();
        server.attach_route(SERIAL, &phone);
        client.succeeds("tap", json!({"label": "Bluetooth"}));
        assert_eq!(phone.is_checked("Bluetooth"), Some(true));
        assert_eq!(home.json(&["devices"])[0]["driver"]["name"], driver);
    }
}

#[test]
fn a_phone_that_drops_out_in_mid_call_fails_that_call_and_repeats_nothing() {
    with_each_driver(|Fixture { home, server, phone }, client| {
        let key = |key| json!({"tool": "press_key", "arguments": {"key": key, "observe": "none"}});
        let wait = json!({"tool": "wait_for", "arguments": {"label": "Never", "timeout_ms": 60_000}});
        let call = client.begin_call("batch", json!({"steps": [key(24), wait, key(25)]}));
        eventually("the first step landed", || phone.take_events() == [Event::Key(24)]);
        phone.set_fault(Fault::Hung, true);
        server.detach(SERIAL);
        let answer = client.answer(call);
        let answer = client.outcome(answer);
        assert!(answer.is_error && !answer.text.contains("Never"), "{answer:?}");

        phone.set_fault(Fault::Hung, false);
        server.attach_route(SERIAL, phone);
        eventually("it is listed", || home.json(&["devices"])[0]["state"] == "ready");
        client.succeeds("press_key", json!({"key": 164, "observe": "none"}));
        assert_eq!(phone.take_events(), [Event::Key(164)]);
    });
}
