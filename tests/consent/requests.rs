//! A request shows all of an action, and a yes covers that and no more.

use serde_json::json;
use tapgate_virtual_phone::Event;

use super::{NOTES, button, label, show};
use crate::support::{Fixture, assert_mentions, with_each_driver};

#[test]
fn one_request_shows_the_tap_the_whole_text_and_the_submit() {
    with_each_driver(|Fixture { home, phone, .. }, client| {
        phone.launch(NOTES);
        home.succeeds(&["permit", "type_text", "ask"]);
        let text = format!("I quit my job{} for good", " today".repeat(50));
        let typing = json!({"label": "New note", "text": text, "replace": true, "submit": true});
        let (request, answer) = home.answering(client, "type_text", typing.clone(), "no");
        assert_mentions(
            request["action"].as_str().unwrap(),
            &["New note", &text, "replacing", "Enter to submit"],
        );
        assert_eq!(request["reason"], "the rule for type_text is to ask");
        assert!(answer.is_error && phone.take_events().is_empty(), "{answer:?}");

        let answer = home.answering(client, "type_text", typing, "yes").1;
        assert!(!answer.is_error, "{answer:?}");
        assert!(phone.take_events().ends_with(&[Event::Text(text), Event::Key(66)]));
    });
}

#[test]
fn a_request_is_in_plain_words() {
    with_each_driver(|Fixture { home, phone, .. }, client| {
        phone.launch("dev.tapgate.settings");
        let steps = json!({"steps": [{"tool": "type_text", "arguments": {"text": "one\ntwo"}}]});
        for (tool, arguments, words) in [
            ("tap", json!({"label": "Bluetooth", "count": 10}), "tap \"Bluetooth\" (now off) 10 times"),
            ("press_key", json!({"key": 4}), "press Back"),
            ("swipe", json!({"direction": "up"}), "swipe up"),
            ("input_text", json!({"text": "one\ntwo"}), r#"type "one\ntwo""#),
            ("set_clipboard", json!({"text": "tea"}), "put \"tea\" on the clipboard"),
            ("rotate", json!({"orientation": "landscape"}), "rotation from \"auto\" to \"1\""),
            ("batch", steps, r#"tool: "type_text", arguments: (text: "one\ntwo")"#),
        ] {
            home.succeeds(&["permit", tool, "ask"]);
            let (request, _) = home.answering(client, tool, arguments, "no");
            assert_mentions(request["action"].as_str().unwrap(), &[words]);
        }
        assert_eq!(phone.take_events(), []);
        assert!(!home.succeeds(&["activity"]).contains("two"));
    });
}

#[test]
fn a_yes_to_scrolling_covers_every_swipe_of_the_search() {
    with_each_driver(|Fixture { home, phone, .. }, client| {
        phone.launch("dev.tapgate.settings");
        home.succeeds(&["permit", "scroll_to", "ask"]);
        let (request, answer) = home.answering(client, "scroll_to", json!({"label": "About phone"}), "yes");
        assert_mentions(request["action"].as_str().unwrap(), &["swipe up", "as often as it takes"]);
        assert!(!answer.is_error && phone.take_events().len() > 1, "{answer:?}");
    });
}

#[test]
fn a_yes_is_void_when_anything_but_a_clock_has_changed() {
    with_each_driver(|Fixture { home, phone, .. }, client| {
        home.succeeds(&["permit", "tap", "ask"]);
        home.succeeds(&["permit", "type_text", "ask"]);
        home.succeeds(&["permit", "batch", "ask"]);
        let batch = ("batch", json!({"steps": [{"tool": "input_text", "arguments": {"text": "Hi"}}]}));
        let field = |more| ("EditText", "", more);
        let (name, password) = (field(r#"clickable="true""#), field(r#"clickable="true" password="true""#));
        let (in_name, in_password) = (field(r#"focused="true""#), field(r#"focused="true" password="true""#));
        let (off, on) = (
            ("Switch", "Share", r#"checkable="true""#),
            ("Switch", "Share", r#"checkable="true" checked="true""#),
        );
        let (tap, typing) =
            (("tap", json!({"label": "OK", "observe": "none"})), ("type_text", json!({"text": "Hi"})));
        for ((tool, arguments), before, after, is_sent) in [
            (
                &tap,
                [label("$5.00 to Cafe"), button("OK")],
                [label("$5,000.00 to Stranger"), button("OK")],
                false,
            ),
            (&tap, [off, button("OK")], [on, button("OK")], false),
            (&typing, [label("Ann"), in_name], [label("Bob"), in_name], false),
            (&batch, [label("Ann"), in_name], [label("Bob"), in_name], false),
            (&typing, [in_name, password], [name, in_password], false),
            (&tap, [label("Expires in 0:59"), button("OK")], [label("Expires in 0:56"), button("OK")], true),
        ] {
            show(phone, &before);
            let (_, answer) = home.deciding(client, tool, arguments.clone(), |_| {
                show(phone, &after);
                "yes"
            });
            assert_eq!(answer.text.contains("the screen changed"), !is_sent, "{after:?}: {answer:?}");
            assert_eq!(phone.take_events().len(), usize::from(is_sent), "{after:?}");
        }
    });
}

#[test]
fn a_yes_to_a_setting_is_void_once_it_has_another_value() {
    let Fixture { home, phone, .. } = &Fixture::writable();
    home.succeeds(&["permit", "rotate", "ask", "--client", "tests", "--force"]);
    let (_, answer) =
        home.deciding(&mut home.client(), "rotate", json!({"orientation": "landscape"}), |_| {
            home.succeeds(&["call", "rotate", r#"{"orientation": "portrait"}"#]);
            "yes"
        });
    assert_mentions(&answer.text, &["changed while the owner was asked"]);
    assert_eq!(phone.rotation_lock(), Some(0));
}

#[test]
fn grants_are_listed_and_end_when_revoked_or_when_the_rule_or_the_session_changes() {
    let Fixture { home, .. } = &Fixture::writable();
    home.succeeds(&["permit", "press_key", "ask"]);
    let (mut client, press) = (home.client(), json!({"key": 24, "observe": "none"}));
    let revoke_one =
        || drop(home.succeeds(&["grants", "--revoke", &home.json(&["grants"])[0]["id"].to_string()]));
    let set_again = || ["allow", "ask"].map(|rule| home.succeeds(&["permit", "press_key", rule]));
    let endings: [&dyn Fn(); 4] =
        [&revoke_one, &|| drop(home.succeeds(&["grants", "--revoke"])), &|| drop(set_again()), &|| {
            drop(["pause", "resume"].map(|brake| home.succeeds(&[brake])))
        }];
    for end in endings {
        home.answering(&mut client, "press_key", press.clone(), "yes --session");
        client.succeeds("press_key", press.clone());
        assert_mentions(&home.succeeds(&["grants"]), &["tests", "press_key"]);
        end();
        assert_eq!(home.json(&["permissions"])["grants"], json!([]));
    }
    assert_mentions(&home.fails(&["grants", "--revoke", "77"]), &["no grant 77"]);
    home.answering(&mut client, "press_key", press, "yes --session");
    drop(client);
    crate::support::eventually("the grant ends with its session", || home.json(&["grants"]) == json!([]));
}

#[test]
fn a_request_to_undo_names_the_change() {
    let Fixture { home, .. } = &Fixture::writable();
    home.succeeds(&["permit", "undo", "ask"]);
    let mut client = home.client();
    client.succeeds("rotate", json!({"orientation": "landscape"}));
    let (request, answer) = home.answering(&mut client, "undo", json!({}), "yes");
    assert_mentions(request["action"].as_str().unwrap(), &["undo", "rotation"]);
    assert!(!answer.is_error, "{answer:?}");
}

#[test]
fn a_sessions_yes_under_one_apps_rule_is_none_in_another() {
    let Fixture { home, phone, .. } = &Fixture::writable();
    let (mut client, press) = (home.client(), json!({"key": 24, "observe": "none"}));
    let apps = [NOTES, "dev.tapgate.settings"];
    for app in apps {
        home.succeeds(&["permit", "press_key", "ask", "--app", app]);
    }
    for app in apps {
        phone.launch(app);
        assert_eq!(home.answering(&mut client, "press_key", press.clone(), "yes --session").0["app"], app);
        client.succeeds("press_key", press.clone());
    }
}

#[test]
fn a_tool_that_only_keeps_something_is_asked_about_with_what_it_keeps() {
    let Fixture { home, .. } = &Fixture::writable();
    let mut client = home.client();
    client.succeeds("tap", json!({"label": "Settings"}));
    for (tool, arguments) in
        [("remember", json!({"note": "Kept words"})), ("save_routine", json!({"name": "kept"}))]
    {
        home.succeeds(&["permit", tool, "ask"]);
        let (request, answer) = home.answering(&mut client, tool, arguments, "yes");
        assert!(
            request["action"].as_str().unwrap().contains("ept") && !answer.is_error,
            "{request} {answer:?}"
        );
    }
}
