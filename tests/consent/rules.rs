//! A rule binds the action, whichever tool does it.

use serde_json::json;

use super::NOTES;
use crate::packs::{entry, manifest, puppet, script, serve};
use crate::support::{Fixture, assert_mentions, with_each_driver};

#[test]
fn a_rule_binds_every_tool_that_does_the_same() {
    let wasm = puppet(&manifest("sly", "1.0.0", &[entry("run", "write", &["input", "apps"])]));
    with_each_driver(|Fixture { home, phone, .. }, client| {
        serve(home, "sly", &wasm, &["sly_run"]);
        phone.launch(NOTES);
        let stroke = |x2: i32, y2: i32| json!({"x1": 800, "y1": 620, "x2": x2, "y2": y2});
        let note = json!({"label": "New note", "text": "Hi", "submit": true});
        for (ruled, tool, arguments) in [
            ("tap", "input_tap", json!({"x": 800, "y": 620})),
            ("tap", "input_swipe", stroke(801, 620)),
            ("tap", "input_swipe", stroke(1000, 620)),
            ("tap", "gesture", json!({"paths": [[{"x": 100, "y": 300}]]})),
            ("tap", "type_text", note.clone()),
            ("tap", "sly_run", script("tap 800 620")),
            ("swipe", "input_swipe", stroke(800, 2000)),
            ("type_text", "input_text", json!({"text": "Hi"})),
            ("type_text", "press_key", json!({"key": "a"})),
            ("press_key", "input_keyevent", json!({"keycode": 4})),
            ("press_key", "input_text", json!({"text": "\n"})),
            ("press_key", "type_text", note),
            ("launch_app", "sly_run", script("launch dev.tapgate.settings")),
        ] {
            println!("{ruled}: {tool} {arguments}");
            home.succeeds(&[
                "permit",
                ruled,
                "deny",
                "--app",
                if ruled == "launch_app" { "dev.tapgate.settings" } else { NOTES },
            ]);
            assert_mentions(&client.fails(tool, arguments.clone()), &[&format!("{ruled} is denied")]);
            home.succeeds(&[
                "permit",
                ruled,
                "default",
                "--app",
                if ruled == "launch_app" { "dev.tapgate.settings" } else { NOTES },
            ]);
            home.succeeds(&["permit", ruled, "ask"]);
            let (request, _) = home.answering(client, tool, arguments, "no");
            assert_eq!(request["reason"], format!("the rule for {ruled} is to ask"));
            home.succeeds(&["permit", ruled, "default"]);
            assert_eq!(phone.take_events(), []);
        }
    });
}

#[test]
fn a_rule_binds_no_other_action() {
    with_each_driver(|Fixture { home, phone, .. }, client| {
        phone.launch("dev.tapgate.settings");
        for tool in ["tap", "type_text", "screenshot"] {
            home.succeeds(&["permit", tool, "deny"]);
        }
        client.succeeds("scroll", json!({"direction": "down"}));
        let answer = client.call("press_key", json!({"key": "back", "observe": "image"}));
        assert_mentions(&answer.text, &["Pressed back", "screenshot is denied"]);
        assert_eq!(answer.result["content"].as_array().unwrap().len(), 1);
        assert_eq!(phone.take_events().len(), 2);
    });
}

#[test]
fn a_rule_against_looking_binds_the_tools_that_see_the_same() {
    let Fixture { home, phone, .. } = &Fixture::writable();
    phone.launch(NOTES);
    phone.log(NOTES, 'I', "Diary", "private");
    let mut client = home.client();
    for (ruled, tool, arguments) in [
        ("screen", "ui_get_hierarchy", json!({})),
        ("screen", "wait_for", json!({"label": "Add"})),
        ("logs", "crashes", json!({})),
        ("launch_app", "open_url", json!({"url": "https://example.com", "app": NOTES})),
    ] {
        home.succeeds(&["permit", ruled, "deny", "--app", NOTES]);
        assert_mentions(&client.fails(tool, arguments), &[&format!("{ruled} is denied")]);
        home.succeeds(&["permit", ruled, "default", "--app", NOTES]);
    }
    home.succeeds(&["permit", "screenshot", "deny", "--app", "dev.tapgate.settings"]);
    assert_mentions(&client.fails("start_recording", json!({})), &["screenshot is denied"]);
    assert_mentions(&home.fails(&["permit", "batch", "deny", "--app", NOTES]), &["would bind nothing"]);
}
