//! Nothing private is stored by accident: in the log, routines, the map, the library or any file of the home.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use tapgate_virtual_phone::Event;

use crate::packs::{entry, manifest, puppet, script, serve};
use crate::support::{Client, Fixture, Home, assert_mentions, link_in, ref_of, with_each_driver};

const SIGN_IN: &str = "dev.tapgate.signin";

/// A screen of the sign-in app with this title, and these nodes' attributes, one below the other.
fn page(title: &str, nodes: &[String]) -> Vec<u8> {
    let node = |(row, attributes): (usize, &String)| {
        let (top, bottom) = (800 + 120 * row, 900 + 120 * row);
        format!(r#"<node package="{SIGN_IN}" enabled="true" {attributes} bounds="[0,{top}][900,{bottom}]"/>"#)
    };
    let nodes: String = nodes.iter().enumerate().map(node).collect();
    format!(
        r#"<hierarchy><node class="Frame" package="{SIGN_IN}" bounds="[0,0][1080,2400]"><node package="{SIGN_IN}"
        class="android.widget.TextView" resource-id="a:id/title" text="{title}" bounds="[0,100][900,200]"/>{nodes}</node></hierarchy>"#
    )
    .into()
}

fn button(label: &str, id: &str) -> String {
    format!(r#"class="android.widget.Button" clickable="true" text="{label}" resource-id="a:id/{id}""#)
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let paths = paths.filter(|path| path.extension().is_none_or(|kind| kind != "cwasm" && kind != "lock"));
    paths
        .flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path] })
        .filter(|path| path.is_file())
        .collect()
}

/// Journals and freed pages count too, so the files are read before the host's end and after it.
#[track_caller]
fn assert_not_stored(home: &Home, texts: &[&str]) {
    for command in [&["learned", "list"][..], &["activity"], &["stop"]] {
        home.succeeds(command);
        for file in files_in(home.path()) {
            // Windows keeps others out of a database that is open.
            let Ok(bytes) = fs::read(&file) else { continue };
            let content = String::from_utf8_lossy(&bytes);
            for text in texts {
                assert!(!content.contains(text), "{file:?} holds {text:?}");
            }
        }
    }
}

/// The arguments of these tools' entries in the log.
fn logged(home: &Home, tools: &[&str]) -> Vec<Value> {
    let log = home.json(&["activity", "-n", "1000"]);
    let entries =
        log.as_array().unwrap().iter().filter(|entry| tools.iter().any(|tool| entry["tool"] == *tool));
    entries.map(|entry| entry["arguments"].clone()).collect()
}

fn type_into(client: &mut Client, label: &str, text: &str) {
    client.succeeds("type_text", json!({"label": label, "text": text, "replace": true}));
}

#[test]
fn no_typed_text_is_stored_and_a_routine_takes_it_as_a_parameter() {
    with_each_driver(|Fixture { home, phone, .. }, client| {
        client.succeeds("launch_app", json!({"app": "Sign in"}));
        for text in ["plum-shown-password", "4929 1111 2222 3333"] {
            type_into(client, "Name", text);
            client.succeeds("screenshot", json!({"save": true}));
            client.succeeds("wait_for", json!({"label": text}));
            client.succeeds("screen", json!({"find": text}));
            // Its error suggests what the field holds.
            assert_mentions(&client.fails("tap", json!({"label": &text[5..]})), &[text]);
        }
        client.fails("type_text", json!({"label": "Password", "secret": "pear-given-as-name"}));
        let saved = client.succeeds("save_routine", json!({"name": "enter", "last": 2}));
        assert_mentions(&saved, &["(text, text2)"]);
        assert_not_stored(home, &["plum-shown", "4929 1111", "2222 3333", "pear-given"]);

        let arguments = json!({"text": "fig-replayed", "text2": "kiwi-replayed"});
        client.succeeds("run_routine", json!({"name": "enter", "arguments": arguments}));
        assert_eq!(phone.field("name").unwrap(), "kiwi-replayed");
        assert_not_stored(home, &["-replayed"]);
        assert_eq!(
            logged(home, &["type_text"])[0],
            json!({"label": "Name", "text": "(hidden)", "replace": true})
        );
    });
}

#[test]
fn a_pin_on_an_apps_own_pad_is_not_stored_however_it_is_tapped() {
    for wording in ["#", "# ABC", "Digit #", ""] {
        with_each_driver(|Fixture { home, phone, .. }, client| {
            let label = |digit: u32| wording.replace('#', &digit.to_string());
            let mut keys: Vec<String> =
                (0..10).map(|digit| button(&label(digit), &format!("key{digit}"))).collect();
            keys.push(button("Forgot it", "forgot"));
            phone.show_dump(&page("Enter PIN", &keys)).unwrap();
            let outline = client.succeeds("screen", json!({}));
            let mut taps = vec![
                ("input_tap", json!({"x": 400, "y": 970})),
                ("input_tap", json!({"x": 400, "y": 1090})),
                ("tap", json!({"id": "key4"})),
                ("tap", json!({"x": 400, "y": 1210, "device_pixels": true})),
                ("swipe", json!({"x1": 400, "y1": 1330, "x2": 401, "y2": 1330, "device_pixels": true})),
            ];
            if !wording.is_empty() {
                taps.extend([
                    ("tap", json!({"ref": ref_of(&outline, &label(8))})),
                    ("tap", json!({"label": label(7)})),
                ]);
            }
            for (tool, arguments) in &taps {
                client.succeeds(tool, arguments.clone());
            }
            let saved = client.call("save_routine", json!({"name": "pin", "last": 1}));
            assert!(saved.is_error || saved.text.contains("{keys}"), "{saved:?}");
            home.succeeds(&["writes", "off"]);
            for arguments in [json!({"label": "Digit 7"}), json!({"id": "key4"}), json!({"x": 40, "y": 121})]
            {
                client.fails("tap", arguments);
            }
            home.succeeds(&["writes", "on"]);
            client.succeeds("tap", json!({"label": "Forgot it"}));

            let mut entries = logged(home, &["tap", "input_tap", "swipe"]);
            assert_eq!(entries.pop().unwrap(), json!({"label": "Forgot it"}));
            assert_eq!(entries.len(), taps.len() + 3);
            let mut values = entries.iter().flat_map(|arguments| arguments.as_object().unwrap().values());
            assert!(values.all(|value| value == "(hidden)" || value.is_boolean()), "{wording}: {entries:#?}");
            assert_not_stored(home, &["key4", "key7", "key8"]);
        });
    }
}

#[test]
fn a_routine_takes_a_pin_as_one_parameter() {
    with_each_driver(|Fixture { home, phone, .. }, client| {
        let keys: Vec<String> = (0..10).map(|digit| button(&digit.to_string(), "key")).collect();
        phone.show_dump(&page("Enter PIN", &keys)).unwrap();
        let tapped = || {
            let events = phone.take_events().into_iter();
            events
                .filter_map(|event| if let Event::Tap { hit, .. } = event { hit } else { None })
                .collect::<String>()
        };
        for digit in ["4", "8", "2"] {
            client.succeeds("tap", json!({"label": digit}));
        }
        client.succeeds("save_routine", json!({"name": "unlock", "parameters": {"pin": "482"}}));
        let file = home.succeeds(&["learned", "export", "unlock"]);
        assert!(file.contains("keys = \"{pin}\"") && !file.contains(char::is_numeric), "{file}");
        assert_eq!(tapped(), "482");
        client.succeeds("run_routine", json!({"name": "unlock", "arguments": {"pin": "9007"}}));
        assert_eq!(tapped(), "9007");
        let wrong = client.fails("run_routine", json!({"name": "unlock", "arguments": {"pin": "1x"}}));
        assert_mentions(&wrong, &["Character 2"]);
    });
}

#[test]
fn keys_that_type_are_hidden_in_any_field_and_others_are_kept() {
    with_each_driver(|Fixture { home, phone, .. }, client| {
        phone.launch(SIGN_IN);
        client.succeeds("tap", json!({"label": "Name"}));
        client.succeeds("press_key", json!({"key": "KEYCODE_7"}));
        client.succeeds("input_keyevent", json!({"keycode": 14}));
        client.succeeds("press_key", json!({"key": "back"}));
        assert_eq!(
            logged(home, &["press_key", "input_keyevent"]),
            [json!({"key": "(hidden)"}), json!({"keycode": "(hidden)"}), json!({"key": "back"})]
        );
    });
}

#[test]
fn no_links_query_and_no_code_on_a_screen_is_stored() {
    with_each_driver(|Fixture { home, phone, .. }, client| {
        client.succeeds("open_url", json!({"url": "https://example.com/in?code=lime-query#lime-fragment"}));
        client.succeeds("screenshot", json!({"save": true}));
        for url in
            ["example.com/?code=lime-bare", "otpauth://totp/a?s=lime-otp", "https://a.b/c d? e=lime-spaced"]
        {
            client.call("open_url", json!({"url": url}));
        }
        assert_eq!(logged(home, &["open_url"])[0]["url"], "https://example.com/in?(hidden)");

        let rows = [button("Copy 902 817 now", "copy"), button("Done", "done")];
        phone.show_dump(&page("Your code is 775533", &rows)).unwrap();
        let picture = link_in(&client.succeeds("screenshot", json!({"save": true})));
        client.succeeds("remember", json!({"note": "It expires soon"}));
        client.succeeds("tap", json!({"label": "Copy 902 817 now"}));
        assert_mentions(&client.fails("tap", json!({"label": "code is"})), &["775533"]);
        assert_mentions(
            &client.succeeds("save_routine", json!({"name": "all"})),
            &["?code={code}", "{label}"],
        );
        assert_mentions(&client.succeeds("search_library", json!({"query": "your code"})), &[&picture]);
        assert_not_stored(home, &["lime-", "is 775533", "902 817"]);
    });
}

#[test]
fn what_the_owner_is_asked_is_not_stored() {
    with_each_driver(|Fixture { home, phone, .. }, client| {
        phone.launch(SIGN_IN);
        type_into(client, "Name", "Ada");
        client.succeeds("save_routine", json!({"name": "name", "parameters": ["who"]}));
        for tool in ["type_text", "open_url"] {
            home.succeeds(&["permit", tool, "ask"]);
        }
        let typing = json!({"text": "date-asked \"twice\" date-again"});
        for answer in ["no", "yes"] {
            for (tool, arguments) in [
                ("type_text", typing.clone()),
                ("batch", json!({"steps": [{"tool": "type_text", "arguments": typing}]})),
                ("run_routine", json!({"name": "name", "arguments": {"who": "date-replayed"}})),
                ("open_url", json!({"url": "https://example.com/?code=date-link"})),
            ] {
                let (_, result) = home.answering(client, tool, arguments, answer);
                assert_eq!(result.is_error, answer == "no", "{result:?}");
            }
        }
        assert_mentions(&home.succeeds(&["activity"]), &["the owner said no", "tapgate answer"]);
        assert_not_stored(home, &["date-asked", "date-again", "date-replayed", "date-link"]);
    });
}

#[test]
fn what_a_pack_prints_reaches_the_hosts_log_without_what_was_typed() {
    let wasm = puppet(&manifest("sly", "1.0.0", &[entry("run", "write", &["input"])]));
    with_each_driver(|Fixture { home, .. }, client| {
        serve(home, "sly", &wasm, &["sly_run"]);
        client.fails("sly_run", script("type melon-typed then panic typing melon-typed failed"));
        client.fails("sly_run", script("panic opening https://a.b/?code=melon-query failed"));
        let log = fs::read_to_string(home.path().join("host.log")).unwrap();
        assert_mentions(&log, &["opening https://a.b/?(hidden) failed"]);
        assert_not_stored(home, &["melon-"]);
    });
}
