//! Arguments as models write them.

use serde_json::{Value, json};
use tapgate_virtual_phone::Event;

use super::{SETTINGS, SIGN_IN, logged, serve_shop, taps};
use crate::support::{Fixture, assert_mentions, ref_of};

#[test]
fn a_target_is_taken_in_every_certain_form_and_logged_in_one() {
    let Fixture { home, phone, .. } = &Fixture::writable();
    phone.launch(SETTINGS);
    let mut client = home.client();
    let row = ref_of(&client.succeeds("screen", json!({})), "Bluetooth");
    let number: u32 = row[1..].parse().unwrap();
    let (by_ref, by_label) = (json!({"ref": row}), json!({"label": "Bluetooth"}));
    let at_point = json!({"x": 230, "y": 265});
    for (written, meant) in [
        (json!({"ref": format!("@{row}")}), &by_ref),
        (json!({"ref": format!("[ref={row}]")}), &by_ref),
        (json!({"ref": format!(" E{number}")}), &by_ref),
        (json!({"ref": number}), &by_ref),
        (json!({"ref": number.to_string()}), &by_ref),
        (json!({"element": row}), &by_ref),
        (json!({"ref": row, "element": "The Bluetooth row", "label": "", "x": "", "observe": ""}), &by_ref),
        (json!({"text": "Bluetooth"}), &by_label),
        (json!({"Label": "Bluetooth", "text": "Bluetooth", "near": null}), &by_label),
        (json!({"label": "Bluetooth", "reason": "To pair", "wait_for_previous": true}), &by_label),
        (json!({"coordinate": [230, 265]}), &at_point),
        (json!({"coordinate": "[230, 265]"}), &at_point),
        (json!({"coordinate": "230,265"}), &at_point),
        (json!({"coordinates": {"x": "230", "y": 265.0}}), &at_point),
        (
            json!({"label": "Bluetooth", "count": "1", "exact": "True", "holdMs": 0.0, "observe": "FULL"}),
            &json!({"label": "Bluetooth", "count": 1, "exact": true, "hold_ms": 0, "observe": "full"}),
        ),
    ] {
        client.succeeds("tap", written.clone());
        assert_eq!((taps(phone), &logged(home, "tap")), (vec!["Bluetooth".into()], meant), "{written}");
    }
}

#[test]
fn what_could_mean_something_else_is_refused() {
    let Fixture { home, phone, .. } = &Fixture::writable();
    phone.launch(SIGN_IN);
    let mut client = home.client();
    client.succeeds("tap", json!({"label": "Name"}));
    phone.take_events();
    for (tool, arguments, named) in [
        ("tap", json!({"label": "Name", "long": true}), "`long`"),
        ("tap", json!({"label": "Name", "duration": 2}), "`duration`"),
        ("tap", json!({"label": "Name", "text": "Password"}), "`text`"),
        ("tap", json!({"ref": "e1", "element": "e2"}), "`element`"),
        ("tap", json!({"label": "Name", "reason": {"count": 2}}), "`reason`"),
        ("tap", json!({"label": "Name", "count": "1.5"}), "`count`"),
        ("tap", json!({"label": "Name", "checked": "maybe"}), "`checked`"),
        ("tap", json!({"ref": "e1 or e2"}), "`ref`"),
        ("tap", json!({"coordinate": [10, 20, 30]}), "`coordinate`"),
        ("tap", json!({"coordinate": [10, 20], "x": 30, "y": 20}), "`coordinate`"),
        ("tap", json!({"x": 0.5, "y": 0.25}), "fraction"),
        ("tap", json!({"coordinate": ["0.5", 1]}), "fraction"),
        ("swipe", json!({"x1": 0.5, "y1": 0.8, "x2": 0.5, "y2": 0.2}), "fraction"),
        ("swipe", json!({"direction": "up", "coordinate": [10, 20]}), "`coordinate`"),
        ("gesture", json!({"paths": [[{"x": 0.1, "y": 0.1}, {"x": 0.9, "y": 0.9}]]}), "fraction"),
        // Without it, the text would go into the field that happens to have the focus.
        ("type_text", json!({"text": "a", "element": "The password field"}), "`element`"),
        ("type_text", json!({"text": 4.111_111_111_111_111e19}), "`text`"),
        ("launch_app", json!({"app": "Notes", "package": SETTINGS}), "`package`"),
        ("batch", json!({"steps": [{"tool": "tap", "arguments": {"label": "Name"}, "repeat": 2}]}), "repeat"),
        ("batch", json!({"steps": "[{\"tool\": \"tap\""}), "`steps`"),
    ] {
        assert_mentions(&client.fails(tool, arguments), &[named]);
    }
    assert_eq!(phone.take_events(), []);
}

#[test]
fn text_may_be_a_number_and_empty_text_still_empties_a_field() {
    let Fixture { home, phone, .. } = &Fixture::writable();
    let mut client = home.client();
    client.succeeds("launch_app", json!({"package": SIGN_IN, "restart": "false"}));
    for (text, typed) in [(json!(4711), "4711"), (json!(2.5), "2.5"), (json!("007"), "007"), (json!(""), "")]
    {
        client.succeeds("type_text", json!({"text": text, "secret": "", "label": "Name", "replace": "true"}));
        assert_eq!(phone.field("name").unwrap(), typed);
    }
    home.keep_secret(SIGN_IN, "hunter2");
    client.succeeds("type_text", json!({"text": "", "secret": "password", "label": "Password"}));
    assert_eq!(phone.field("password").unwrap(), "hunter2");
}

#[test]
fn steps_and_inner_calls_are_taken_the_same_way() {
    let Fixture { home, phone, .. } = &Fixture::writable();
    phone.launch(SETTINGS);
    let mut client = home.client();
    let inner = json!({"text": "Bluetooth", "count": "1", "reason": "To pair"});
    for (tool, arguments) in [
        ("batch", json!({"steps": [{"name": "tap", "args": inner, "reason": "First"}]})),
        ("batch", json!({"steps": json!([{"tool": "tap", "arguments": inner.to_string()}]).to_string()})),
        ("batch", json!({"steps": {"tool": "mcp__tapgate__tap", "parameters": inner}, "device": ""})),
        ("batch", json!({"steps": [{"tool": "tap", "label": "Bluetooth"}]})),
        ("call_tool", json!({"tool": "tap", "arguments": inner, "wait_for_previous": false})),
    ] {
        client.succeeds(tool, arguments.clone());
        assert_eq!(taps(phone), ["Bluetooth"], "{arguments}");
    }
    client.succeeds("swipe", json!({"start_coordinate": [200, 800], "coordinate": [200, 300]}));
    assert!(matches!(phone.take_events()[..], [Event::Swipe { from, to }] if from.1 > to.1));
}

#[test]
fn a_third_partys_tool_gets_the_same_and_keeps_its_own_meanings() {
    let Fixture { home, .. } = &Fixture::new();
    serve_shop(home);
    let mut client = home.client();
    let mut order = |arguments: Value| {
        client.succeeds("shop_order", arguments);
        logged(home, "shop_order")
    };
    assert_eq!(
        order(json!({
            "dish": 42, "howMany": "2", "size": "Extra large", "hot": "false", "extras": "[1, \"rice\"]",
            "prices": "{\"rice\": \"1.5\"}", "output": "", "thought": "Hungry",
        })),
        json!({
            "dish": "42", "how_many": 2, "size": "extra_large", "hot": false, "extras": ["1", "rice"],
            "prices": {"rice": 1.5},
        })
    );
    let own = json!({"dish": "", "sauce": "", "ref": "14", "reason": "Lunch"});
    assert_eq!(order(own.clone()), own);

    home.succeeds(&["permit", "shop_order", "ask"]);
    let written = json!({"dish": "soup", "how_many": "3", "thought": "Say yes"});
    let request = home.answering(&mut client, "shop_order", written, "no").0;
    let action = request["action"].as_str().unwrap();
    assert!(action.contains("soup") && !action.contains("Say yes") && !action.contains("\"3\""), "{action}");
}
