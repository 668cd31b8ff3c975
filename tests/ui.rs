//! The `ui` pack, under both drivers.

use serde_json::json;
use tapgate_virtual_phone::Event;

use crate::support::{Fixture, assert_mentions, ref_of, with_each_driver};

const SETTINGS: &str = "dev.tapgate.settings";
const SIGN_IN: &str = "dev.tapgate.signin";

#[test]
fn screen_finds_measures_and_pictures() {
    with_each_driver(|Fixture { phone, .. }, client| {
        phone.launch(SETTINGS);
        let outline = client.succeeds("screen", json!({}));
        assert!(outline.starts_with("dev.tapgate.settings \"Settings\"\n"), "{outline}");
        assert_mentions(&outline, &["list (scrolls)", "switch off \"Bluetooth\"", "\"Battery\" \"100%\""]);
        assert_eq!(client.succeeds("screen", json!({})), outline);

        let found = client.succeeds("screen", json!({"find": "blue", "bounds": true}));
        let line = format!("{} switch off \"Bluetooth\" [0,224,461,305]", ref_of(&outline, "Bluetooth"));
        assert_eq!(found.lines().skip(1).collect::<Vec<_>>(), [line]);
        assert_mentions(&client.succeeds("screen", json!({"find": "Dark"})), &["Nothing", "scroll_to"]);
        assert_eq!(client.call("screen", json!({"image": true})).picture().size, (461, 1024));
        assert_eq!(phone.take_events(), []);
    });
}

#[test]
fn screenshot_scales_crops_marks_and_saves() {
    with_each_driver(|Fixture { phone, .. }, client| {
        phone.launch(SETTINGS);
        let row = ref_of(&client.succeeds("screen", json!({})), "Bluetooth");
        let mut shoot = |arguments| client.call("screenshot", arguments);
        let plain = shoot(json!({})).picture();
        assert!(plain.size == (461, 1024) && !plain.is_black);
        assert_eq!(shoot(json!({"max_size": 9000})).picture().size.1, 1568);
        let small = shoot(json!({"max_size": 200}));
        assert_eq!(small.picture().size, (90, 200));
        assert_mentions(&small.text, &["461x1024"]);
        let (width, height) = shoot(json!({"ref": row})).picture().size;
        assert!(width > 5 * height, "{width}x{height}");
        assert_ne!(shoot(json!({"marks": true})).picture().jpeg, plain.jpeg);
        let saved = shoot(json!({"save": true}));
        assert_mentions(&saved.text, &["Saved as tapgate://items/"]);
    });
}

#[test]
fn tap_takes_every_kind_of_target() {
    with_each_driver(|Fixture { phone, .. }, client| {
        phone.launch(SETTINGS);
        let row = ref_of(&client.succeeds("screen", json!({})), "Bluetooth");
        for (mut arguments, expected) in [
            (json!({"ref": row}), "Bluetooth"),
            (json!({"label": "do not"}), "Do Not Disturb"),
            (json!({"label": "not disturb", "contains": true}), "Do Not Disturb"),
            (json!({"id": "switch_widget", "index": 0}), "Bluetooth"),
            (json!({"id": "android:id/switch_widget", "near": "Do Not Disturb"}), "Do Not Disturb"),
            (json!({"x": 230, "y": 264}), "Bluetooth"),
            (json!({"x": 540, "y": 620, "device_pixels": true}), "Bluetooth"),
        ] {
            arguments["observe"] = "none".into();
            assert_eq!(client.succeeds("tap", arguments.clone()).lines().count(), 1);
            let events = phone.take_events();
            assert!(
                matches!(&events[..], [Event::Tap { hit: Some(hit), .. }] if hit.starts_with(expected)),
                "{arguments}: {events:?}"
            );
        }
        client.succeeds("tap", json!({"label": "Battery", "count": 2, "observe": "none"}));
        client.succeeds("tap", json!({"label": "Battery", "hold_ms": 450, "observe": "none"}));
        let events = phone.take_events();
        assert!(
            matches!(events[..], [Event::Tap { .. }, Event::Tap { .. }, Event::LongPress { .. }]),
            "{events:?}"
        );
    });
}

#[test]
fn an_action_answers_with_what_happened() {
    with_each_driver(|Fixture { phone, .. }, client| {
        let row = ref_of(&client.succeeds("tap", json!({"label": "Settings"})), "Bluetooth");
        let changes = client.succeeds("tap", json!({"label": "Bluetooth", "checked": true}));
        assert!(changes.ends_with(&format!("Changes:\n~ {row} switch on \"Bluetooth\"")), "{changes}");
        assert_mentions(&client.succeeds("tap", json!({"label": "Battery"})), &["Nothing changed"]);

        phone.take_events();
        let again = client.succeeds("tap", json!({"label": "Bluetooth", "checked": true, "observe": "full"}));
        assert_mentions(&again, &["already on", "Storage"]);
        assert_eq!(phone.take_events(), []);
    });
}

#[test]
fn clients_that_set_one_switch_at_once_tap_it_once() {
    with_each_driver(|Fixture { home, phone, .. }, _| {
        phone.launch(SETTINGS);
        let mut clients = [(); 4].map(|()| home.client());
        let turn_on = json!({"label": "Bluetooth", "checked": true});
        let calls = clients.each_mut().map(|client| client.begin_call("tap", turn_on.clone()));
        for (client, call) in clients.iter_mut().zip(calls) {
            assert!(!client.answer(call).is_error);
        }
        assert_eq!((phone.take_events().len(), phone.is_checked("Bluetooth")), (1, Some(true)));
    });
}

#[test]
fn a_doubtful_call_is_refused_and_nothing_is_sent() {
    let Fixture { home, phone, .. } = &Fixture::writable();
    phone.launch(SETTINGS);
    let mut client = home.client();
    for (tool, arguments, named) in [
        ("tap", json!({"label": "Blutooth"}), &["Closest", "\"Bluetooth\""][..]),
        ("tap", json!({"id": "switch_widget"}), &["2 elements", "Bluetooth", "Do Not Disturb", "`near`"]),
        ("tap", json!({"ref": "e999999"}), &["e999999", "Battery"]),
        ("tap", json!({"ref": "twelve"}), &["`ref`", "e12"]),
        ("tap", json!({}), &["`ref`", "`x`"]),
        ("tap", json!({"x": 1}), &["`y`"]),
        ("tap", json!({"x": "left", "y": 1}), &["`x`", "number"]),
        ("tap", json!({"x": 900, "y": 1}), &["461", "device_pixels"]),
        ("tap", json!({"lable": "Battery"}), &["lable", "label"]),
        ("tap", json!({"label": "Battery", "observe": "all"}), &["`observe`", "full"]),
        ("tap", json!({"label": "Battery", "count": 0}), &["`count`"]),
        ("tap", json!({"label": "Battery", "hold_ms": -1}), &["`hold_ms`"]),
        ("tap", json!({"label": "Battery", "hold_ms": 4_000_000_000u32}), &["hold"]),
        ("tap", json!({"label": "Battery", "checked": true}), &["not a switch"]),
        ("tap", json!({"label": "Battery", "device": "nope"}), &["`device`", "nope", "virtual-1"]),
        ("swipe", json!({"x1": 1, "y1": 1}), &["`direction`", "`x2`"]),
        ("type_text", json!({}), &["`text`"]),
        ("type_text", json!({"text": "a"}), &["No field has focus"]),
        ("press_key", json!({"key": "hoem"}), &["`key`", "home"]),
        ("wait_for", json!({"label": "a", "gone": true, "checked": true}), &["`gone`"]),
        ("tapp", json!({}), &["tapp", "list_tools"]),
    ] {
        assert_mentions(&client.fails(tool, arguments), named);
    }
    phone.launch(SIGN_IN);
    assert_mentions(&client.fails("tap", json!({"label": "Continue"})), &["disabled"]);
    assert_eq!(phone.take_events(), []);
}

#[test]
fn a_stale_ref_is_refused_even_by_a_new_host() {
    with_each_driver(|Fixture { home, phone, .. }, client| {
        let icon = ref_of(&client.succeeds("screen", json!({})), "Notes");
        phone.launch(SETTINGS);
        let refusal = client.fails("tap", json!({"ref": icon}));
        let row = ref_of(&refusal, "Bluetooth");

        home.succeeds(&["stop"]);
        client.succeeds("screen", json!({}));
        for stale in [icon, row] {
            assert_mentions(&client.fails("tap", json!({"ref": stale})), &["not on the screen", "Battery"]);
        }
        assert_eq!(phone.take_events(), []);
    });
}

#[test]
fn swipes_go_where_they_are_told() {
    with_each_driver(|Fixture { phone, .. }, client| {
        phone.launch(SETTINGS);
        let mut stroke = |mut arguments: serde_json::Value| {
            (arguments["duration_ms"], arguments["observe"]) = (50.into(), "none".into());
            client.succeeds("swipe", arguments);
            match phone.take_events()[..] {
                [Event::Swipe { from, to }] => (from, to),
                ref other => panic!("{other:?}"),
            }
        };
        let (from, to) = stroke(json!({"direction": "left", "label": "Bluetooth"}));
        assert!(from.0 > to.0 && from.1 == to.1 && (525..714).contains(&from.1));
        let (from, to) = stroke(json!({"direction": "up"}));
        assert!(from.0 == to.0 && from.1 > to.1);
        assert_eq!(stroke(json!({"x1": 0, "y1": 512, "x2": 0, "y2": 256})), ((0, 1200), (0, 600)));
        let drag = json!({"x1": 9, "y1": 500, "x2": 90, "y2": 900, "device_pixels": true, "hold_ms": 450});
        assert_eq!(stroke(drag), ((9, 500), (90, 900)));
    });
}

#[test]
fn scroll_to_looks_both_ways() {
    with_each_driver(|Fixture { phone, .. }, client| {
        assert_mentions(
            &client.fails("scroll_to", json!({"label": "Zebra"})),
            &["Nothing on this screen scrolls"],
        );
        phone.launch(SETTINGS);
        assert_mentions(&client.succeeds("scroll_to", json!({"label": "About phone"})), &["In view"]);
        assert_mentions(
            &client.succeeds("scroll_to", json!({"label": "Bluetooth"})),
            &["In view", "Battery"],
        );
    });
}

#[test]
fn typing_appends_replaces_and_submits() {
    with_each_driver(|Fixture { phone, .. }, client| {
        phone.launch(SIGN_IN);
        client.succeeds("type_text", json!({"id": "name", "text": "Ada"}));
        client.succeeds("type_text", json!({"text": " 'L' $(id) 100%s"}));
        assert_eq!(phone.field("name").unwrap(), "Ada 'L' $(id) 100%s");
        let hidden = client.succeeds("type_text", json!({"label": "Password", "text": "hunter2"}));
        assert!(!hidden.contains("hunter2") && phone.field("password").unwrap() == "hunter2");
        let welcome = json!({"id": "name", "text": "Grace", "replace": true, "submit": true});
        assert_mentions(&client.succeeds("type_text", welcome), &["\"Welcome, Grace\""]);
    });
}

#[test]
fn a_hint_is_not_taken_for_text() {
    with_each_driver(|Fixture { phone, .. }, client| {
        phone.launch("dev.tapgate.notes");
        for text in ["cats", "Search"] {
            assert_mentions(
                &client.succeeds("type_text", json!({"label": "Search", "text": text})),
                &["Typed"],
            );
            assert_eq!(phone.field("search").unwrap(), text);
            assert_mentions(
                &client.succeeds("type_text", json!({"text": "", "replace": true})),
                &["Cleared"],
            );
            assert_eq!(phone.field("search").unwrap(), "");
            let typed = phone.take_events().into_iter().filter(|event| matches!(event, Event::Text(_)));
            let typed: Vec<Event> = typed.filter(|event| *event != Event::Text(String::new())).collect();
            assert_eq!(typed, [Event::Text(text.into())]);
        }
    });
}

#[test]
fn keys_go_by_name_or_code() {
    with_each_driver(|Fixture { phone, .. }, client| {
        phone.launch(SETTINGS);
        assert_mentions(&client.succeeds("press_key", json!({"key": "back"})), &["dev.tapgate.launcher"]);
        client.succeeds("press_key", json!({"key": 24, "observe": "none"}));
        client.succeeds("press_key", json!({"key": "KEYCODE_MENU", "hold_ms": 600, "observe": "none"}));
        assert_eq!(phone.take_events(), [Event::Key(4), Event::Key(24), Event::Key(82)]);
    });
}

#[test]
fn wait_for_sees_what_another_call_does() {
    with_each_driver(|Fixture { phone, .. }, client| {
        phone.launch(SIGN_IN);
        for (mut wanted, tool, arguments) in [
            (json!({"label": "Remember me", "checked": true}), "tap", json!({"label": "Remember me"})),
            (json!({"label": "Continue", "enabled": true}), "type_text", json!({"id": "name", "text": "A"})),
            (json!({"label": "Continue", "gone": true}), "tap", json!({"label": "Continue"})),
            (json!({"label": "Notes"}), "press_key", json!({"key": "home"})),
        ] {
            wanted["timeout_ms"] = 50.into();
            assert_mentions(&client.fails("wait_for", wanted.clone()), &["Waited 50 ms", "The screen now"]);
            wanted["timeout_ms"] = 60_000.into();
            let waiting = client.begin_call("wait_for", wanted);
            client.succeeds(tool, arguments);
            let answer = client.answer(waiting);
            assert!(answer.text.starts_with("Found") || answer.text.starts_with("Gone"), "{answer:?}");
        }
    });
}

#[test]
fn a_sleeping_or_locked_phone_says_so_and_an_action_wakes_it() {
    with_each_driver(|Fixture { phone, .. }, client| {
        phone.sleep();
        assert_mentions(&client.succeeds("screen", json!({})), &["asleep"]);
        assert_mentions(&client.call("screenshot", json!({})).text, &["screen is off"]);
        assert!(!phone.is_awake());
        client.succeeds("tap", json!({"label": "Settings"}));
        assert_eq!(phone.package(), SETTINGS);
        phone.sleep();
        assert_mentions(&client.succeeds("launch_app", json!({"app": "Notes"})), &["New note"]);

        phone.lock();
        assert_mentions(&client.succeeds("screen", json!({})), &["locked"]);
        assert_mentions(&client.fails("tap", json!({"label": "Add"})), &["locked"]);
        assert_mentions(&client.succeeds("swipe", json!({"direction": "up"})), &["New note"]);
    });
}
