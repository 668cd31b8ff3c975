//! The phone in its owner's hands, without a browser: a takeover, and `ask_owner`.

use std::fs;
use std::process::Stdio;

use serde_json::json;

use super::Page;
use crate::support::{Client, Era, Fixture, SERIAL, assert_mentions, eventually, with_each_driver};

#[test]
fn what_the_owner_types_reaches_the_phone_and_nothing_else() {
    with_each_driver(|Fixture { home, phone, .. }, client| {
        // An action that nobody has looked after yet, which an observer would be told the end of.
        client.succeeds("launch_app", json!({"app": "Notes", "observe": "none"}));
        let page = Page::open(home);
        let typing = json!({"do": "input", "device": SERIAL, "input": {"text": "quince"}});
        assert_eq!(page.post("operate", &typing, &[]).status(), 422);
        page.ask(json!({"do": "take_over", "device": SERIAL}));
        page.ask(
            json!({"do": "input", "device": SERIAL, "input": {"tap": {"at": [400, 625], "hold_ms": 0}}}),
        );
        page.ask(typing);
        assert_eq!(phone.field("note").as_deref(), Some("quince"));
        for (tool, arguments) in
            [("screen", json!({})), ("screenshot", json!({})), ("tap", json!({"x": 9, "y": 9}))]
        {
            assert_mentions(&client.fails(tool, arguments), &["its owner is using it"]);
        }
        page.ask(json!({"do": "hand_back", "device": SERIAL}));
        assert_mentions(&client.succeeds("screen", json!({})), &["quince"]);

        assert_eq!(
            home.json(&["learned", "list"])["screens"],
            json!([]),
            "the observer was shown the screen"
        );
        let log = fs::read_to_string(home.path().join("host.log")).unwrap_or_default();
        let activity = home.succeeds(&["activity"]);
        assert_mentions(&activity, &["console take over", "console hand back"]);
        assert!(!(activity + &log).contains("quince"));
    });
}

#[test]
fn the_phones_own_log_of_what_the_shell_driver_typed_is_left_out() {
    let Fixture { home, phone, .. } = &Fixture::writable();
    for command in ["input text quince", "getprop"] {
        phone.log("", 'I', "adbd", &format!("adbd service requested 'shell,v2,raw:{command}'"));
    }
    let log = home.client().succeeds("logs", json!({}));
    assert!(log.contains("getprop") && !log.contains("quince"), "{log}");
}

#[test]
fn a_recording_is_discarded_when_the_phone_goes_to_its_owner() {
    let Fixture { home, phone, .. } = &Fixture::new();
    let (page, mut client) = (Page::open(home), home.client());
    client.succeeds("start_recording", json!({}));
    page.ask(json!({"do": "take_over", "device": SERIAL}));
    eventually("the takeover ended the recording", || !phone.is_recording());
    page.ask(json!({"do": "hand_back", "device": SERIAL}));
    assert_mentions(&client.fails("stop_recording", json!({})), &["not being recorded", "goes to its owner"]);

    client.succeeds("start_recording", json!({}));
    home.deciding(&mut client, "ask_owner", json!({"message": "Please sign in."}), |_| {
        eventually("the handover ended the recording", || !phone.is_recording());
        "yes"
    });
    assert_mentions(&client.fails("stop_recording", json!({})), &["not being recorded"]);
}

#[test]
fn a_batch_that_asks_first_does_not_look_at_a_phone_that_is_taken_over() {
    let Fixture { home, phone, .. } = &Fixture::writable();
    home.succeeds(&["permit", "batch", "ask"]);
    Page::open(home).ask(json!({"do": "take_over", "device": SERIAL}));
    let steps = json!({"steps": [{"tool": "tap", "arguments": {"label": "Settings"}}]});
    let (_, refused) = home.deciding(&mut home.client(), "batch", steps, |_| {
        phone.launch("dev.tapgate.notes");
        "yes"
    });
    // Had it looked, it would say that the screen changed.
    assert_mentions(&refused.text, &["its owner is using it"]);
}

#[test]
fn a_clients_prompt_ends_no_takeover() {
    let Fixture { home, .. } = &Fixture::new();
    let offer = json!({"elicitation": {"form": {}}});
    let mut client = Client::with_capabilities(&mut home.command(&["stdio"]), Era::Sessions, &offer);
    Page::open(home).ask(json!({"do": "take_over", "device": SERIAL}));
    let call = client.begin_call("ask_owner", json!({"message": "Are you done?"}));
    let prompt = client.receive(|message| message["method"] == "elicitation/create");
    client.send(json!({"id": prompt["id"], "result": {"action": "accept", "content": {"allow": true}}}));
    let result = client.answer(call);
    assert_mentions(&client.outcome(result).text, &["its owner is using it"]);
    assert_mentions(&client.fails("screen", json!({})), &["its owner is using it"]);
}

#[test]
fn a_takeover_outlasts_the_host_and_ends_no_pause() {
    let Fixture { home, .. } = &Fixture::writable();
    let operate = |operation: &str| Page::open(home).ask(json!({"do": operation, "device": SERIAL}));
    let pressing = ["call", "press_key", r#"{"key": "home"}"#];
    for operation in ["pause", "take_over", "hand_back"] {
        operate(operation);
    }
    assert_mentions(&home.fails(&pressing), &["the phone is paused. Its owner"]);
    for resuming in [&["resume"][..], &["resume", "--device", SERIAL]] {
        operate("take_over");
        operate("resume");
        home.succeeds(&["stop"]);
        assert_mentions(&home.succeeds(&["devices"]), &["taken over"]);
        assert_mentions(&home.fails(&pressing), &["its owner is using it"]);
        home.succeeds(resuming);
        home.succeeds(&pressing);
    }
}

#[test]
fn ask_owner_works_with_only_the_command_line() {
    let Fixture { home, phone, .. } = &Fixture::new();
    let mut other = home.client();
    assert!(other.tools().iter().all(|tool| tool["name"] != "ask_owner"));
    assert!(other.succeeds("list_tools", json!({"query": "captcha"})).starts_with("ask_owner"));

    let mut asking = home.command(&["call", "ask_owner", "--message", "Open \"Notes\".\nIt asks because"]);
    let asking = asking.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let id = home.waiting_request()["id"].take();
    assert_mentions(
        &home.succeeds(&["requests"]),
        &[r#"In the assistant's words: "Open \"Notes\".\nIt asks because"."#],
    );
    assert_mentions(&other.fails("screen", json!({})), &["its owner is using it"]);
    phone.launch("dev.tapgate.notes");
    assert_mentions(&home.succeeds(&["answer", id.as_str().unwrap(), "yes"]), &["has the phone again"]);
    let output = asking.wait_with_output().unwrap();
    assert!(output.status.success());
    assert_mentions(&String::from_utf8_lossy(&output.stdout), &["The owner is done.", "New note"]);
    other.succeeds("screen", json!({}));
}

#[test]
fn ask_owner_gives_the_phone_back_however_it_ends() {
    let Fixture { home, .. } = &Fixture::new();
    let (mut client, mut other) = (home.client(), home.client());
    let asking = || json!({"message": "Solve the captcha."});
    assert_mentions(&client.fails("ask_owner", json!({"message": " "})), &["`message` is empty"]);
    assert_mentions(&client.fails("ask_owner", json!({"message": "x".repeat(501)})), &["message", "500"]);
    other.succeeds("devices", json!({"reserve": true}));
    assert_mentions(&client.fails("ask_owner", asking()), &["reserved"]);
    other.succeeds("devices", json!({"reserve": false}));

    let (_, refused) = home.answering(&mut client, "ask_owner", asking(), "no");
    assert!(refused.is_error && refused.text.contains("said no"), "{refused:?}");
    other.succeeds("screen", json!({}));
    home.configure_quietly("ask_seconds = 1");
    assert_mentions(&client.fails("ask_owner", asking()), &["did not finish in time"]);
    other.succeeds("screen", json!({}));
}

#[test]
fn a_phone_that_is_taken_over_leaves_its_tests_to_the_other() {
    let workspace = crate::suites::Workspace::new();
    workspace.fixture.server.attach_playground("other");
    ["a.yaml", "b.yaml", "c.yaml"].iter().for_each(|name| workspace.flow(name, ""));
    Page::open(&workspace.fixture.home).ask(json!({"do": "take_over", "device": SERIAL}));
    for devices in ["all", &format!("other,{SERIAL}")] {
        assert_mentions(&workspace.test(&format!(". --devices {devices}"), 0), &["3 passed, 0 failed"]);
    }
}
