//! The activity log: what it keeps, and what it must not.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Client, Era, Fixture, SERIAL, with_each_driver};

const PASSWORD: &str = "hunter2-xyzzy";

#[test]
fn calls_and_changes_are_logged_and_outlast_the_host() {
    let Fixture { home, phone, .. } = &Fixture::new();
    phone.launch("dev.tapgate.signin");
    let mut client = Client::start(&mut home.command(&["stdio", "--client", "desk"]), Era::Stateless);
    let typing = json!({"label": "Name", "text": "Ada"});
    client.fails("type_text", typing.clone());
    home.succeeds(&["writes", "on"]);
    client.succeeds("type_text", typing);
    home.succeeds(&["stop"]);

    let log = home.json(&["activity"]);
    let [refused, switch, done] = &log.as_array().unwrap()[..] else { panic!("{log:#}") };
    assert!(
        refused["outcome"] == "refused" && switch["tool"].as_str().unwrap().contains("writes"),
        "{log:#}"
    );
    assert!(done["client"] == "desk" && done["device"] == SERIAL && done["outcome"] == "done", "{done}");
    assert_eq!(done["arguments"], json!({"label": "Name", "text": "(hidden)"}));
    assert_eq!(home.json(&["activity", "-n", "1"]), json!([done]));
}

#[test]
fn no_route_leaves_a_password_in_the_home() {
    with_each_driver(|Fixture { home, phone, .. }, client| {
        phone.launch("dev.tapgate.signin");
        let typing = json!({"label": "Password", "text": PASSWORD, "replace": true, "observe": "none"});
        let attempts = [
            ("type_text", typing.clone()),
            ("type_text", json!({"label": "Nowhere", "text": PASSWORD})),
            ("type_text", json!({"txt": PASSWORD})),
            ("type_text", json!({"text": [PASSWORD]})),
            ("type_text", json!({"text": "a", "submit": PASSWORD})),
            ("type_txt", json!({"text": PASSWORD})),
            ("set_clipboard", json!({"text": PASSWORD})),
            ("open_url", json!({"url": format!("ftp://ada:{PASSWORD}@example.com/?token={PASSWORD}")})),
            ("call_tool", json!({"name": "type_text", "arguments": typing})),
            ("call_tool", json!({"name": "type_text", "arguments": typing.to_string()})),
            ("call_tool", json!({"name": "type_text", "arguments": format!("{{\"text\": \"{PASSWORD}")})),
            ("batch", json!({"steps": [{"tool": "type_text", "arguments": typing}]})),
            ("batch", json!({"steps": [{"tool": "type_text", "text": PASSWORD, "replace": true}]})),
        ];
        for switch in ["on", "off"] {
            home.succeeds(&["writes", switch]);
            for (tool, arguments) in &attempts {
                client.call(tool, arguments.clone());
            }
        }
        assert_eq!(phone.field("password").unwrap(), PASSWORD);
        let log = home.json(&["activity"]);
        let entries = log.as_array().unwrap();
        let leaks: Vec<&Value> =
            entries.iter().filter(|entry| entry.to_string().contains(PASSWORD)).collect();
        assert!(entries.len() > 2 * attempts.len() && leaks.is_empty(), "{leaks:#?}");

        home.succeeds(&["stop"]);
        let files = fs::read_dir(home.path()).unwrap().map(|entry| entry.unwrap().path());
        for file in files.filter(|path| path.is_file()) {
            assert!(!String::from_utf8_lossy(&fs::read(&file).unwrap()).contains(PASSWORD), "{file:?}");
        }
    });
}

#[test]
fn a_password_is_not_spelled_out_by_its_keys() {
    with_each_driver(|Fixture { home, phone, .. }, client| {
        phone.launch("dev.tapgate.signin");
        client.succeeds("tap", json!({"label": "Password"}));
        client.succeeds("press_key", json!({"key": "KEYCODE_Q", "observe": "none"}));
        let log = home.succeeds(&["activity"]);
        assert!(log.contains("press_key") && !log.contains("KEYCODE_Q"), "{log}");
    });
}
