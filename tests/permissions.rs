//! The write switch, pauses and rules.

use serde_json::{Value, json};
use tapgate_virtual_phone::Event;

use crate::support::{Client, Fixture, SERIAL, assert_mentions, eventually};

#[test]
fn with_writes_off_nothing_reaches_the_phone_by_any_route() {
    let Fixture { home, phone, .. } = &Fixture::new();
    let mut client = home.client();
    phone.sleep();
    for (tool, arguments) in [
        ("tap", json!({"label": "Settings"})),
        ("swipe", json!({"direction": "up"})),
        ("scroll_to", json!({"label": "About"})),
        ("type_text", json!({"text": "a"})),
        ("press_key", json!({"key": "home"})),
        ("pinch", json!({"scale": 2})),
        ("gesture", json!({"paths": [[{"x": 1, "y": 1}]]})),
        ("set_clipboard", json!({"text": "a"})),
        ("launch_app", json!({"app": "Notes"})),
        ("stop_app", json!({"app": "Notes"})),
        ("open_url", json!({"url": "https://example.com"})),
    ] {
        assert_refused_everywhere(&mut client, tool, &arguments, "tapgate writes on");
    }
    client.succeeds("screen", json!({}));
    assert!(phone.take_events().is_empty() && !phone.is_awake());
}

#[test]
fn each_switch_binds_a_connected_client_and_outlasts_the_host() {
    let Fixture { home, phone, .. } = &Fixture::writable();
    let mut client = home.client();
    let press = json!({"key": 24, "observe": "none"});
    for (forbid, allow, remedy) in [
        (&["writes", "off"][..], &["writes", "on"][..], "tapgate writes on"),
        (&["pause"], &["resume"], "tapgate resume"),
        (&["pause", "--device", SERIAL], &["resume", "--device", SERIAL], "tapgate resume"),
        (
            &["permit", "press_key", "deny"],
            &["permit", "press_key", "allow"],
            "tapgate permit press_key allow",
        ),
    ] {
        home.succeeds(forbid);
        assert_refused_everywhere(&mut client, "press_key", &press, remedy);
        home.succeeds(&["stop"]);
        assert_refused_everywhere(&mut client, "press_key", &press, remedy);
        client.succeeds("screen", json!({}));
        assert_eq!(phone.take_events(), []);

        home.succeeds(allow);
        client.succeeds("press_key", press.clone());
        assert_eq!(phone.take_events(), [Event::Key(24)]);
    }
}

#[test]
fn turning_writes_off_stops_a_tool_that_is_running() {
    let Fixture { home, phone, .. } = &Fixture::writable();
    phone.launch("dev.tapgate.settings");
    let mut client = home.client();
    let scrolling = client.begin_call("scroll_to", json!({"label": "Zebra"}));
    eventually("it swipes", || !phone.take_events().is_empty());
    home.succeeds(&["writes", "off"]);
    assert_mentions(&client.answer(scrolling).text, &["tapgate writes on"]);
}

#[test]
fn a_pause_holds_for_its_phone_on_every_route_and_for_no_other() {
    let Fixture { home, server, phone } = &Fixture::writable();
    server.attach_route("192.0.2.1:5555", phone);
    let other = server.attach("other");
    home.succeeds(&["pause", "--device", SERIAL]);
    let mut client = home.client();
    let press = |device: &str| json!({"key": 24, "observe": "none", "device": device});
    assert_mentions(&client.fails("press_key", press("192.0.2.1:5555")), &["paused"]);
    client.succeeds("press_key", press("other"));
    assert_eq!((phone.take_events(), other.take_events()), (vec![], vec![Event::Key(24)]));
}

#[test]
fn a_read_tool_can_be_denied_and_put_back() {
    let Fixture { home, .. } = &Fixture::new();
    let rule = || {
        let permissions = home.json(&["permissions"]);
        permissions["tools"].as_array().unwrap().iter().find(|tool| tool["tool"] == "screen").unwrap()["rule"]
            .clone()
    };
    home.succeeds(&["permit", "screen", "deny"]);
    assert_eq!(rule(), "deny");
    assert_refused_everywhere(&mut home.client(), "screen", &json!({}), "tapgate permit screen allow");
    home.succeeds(&["permit", "screen", "default"]);
    assert_eq!(rule(), "allow");
    assert_mentions(&home.fails(&["permit", "scren", "deny"]), &["scren", "screen"]);
}

#[track_caller]
fn assert_refused_everywhere(client: &mut Client, tool: &str, arguments: &Value, remedy: &str) {
    let by_name = json!({"name": tool, "arguments": arguments.to_string()});
    for (route, arguments) in [
        (tool, arguments.clone()),
        ("call_tool", json!({"name": tool, "arguments": arguments})),
        ("batch", json!({"steps": [{"tool": tool, "arguments": arguments}]})),
        ("batch", json!({"steps": [{"tool": "call_tool", "arguments": by_name}]})),
    ] {
        assert_mentions(&client.fails(route, arguments), &[remedy]);
    }
}
