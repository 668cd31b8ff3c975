//! `ask` rules, narrowed rules, and taps that spend money.

use serde_json::{Value, json};
use tapgate_virtual_phone::{Event, VirtualPhone};

use crate::packs::{entry, manifest, puppet, script, serve};
use crate::support::{Client, Era, Fixture, SERIAL, assert_mentions, ref_of, with_each_driver};

const NOTES: &str = "dev.tapgate.notes";

fn press() -> Value {
    json!({"key": 24, "observe": "none"})
}

#[test]
fn a_yes_holds_once_or_for_one_tool_in_one_session() {
    let Fixture { home, phone, .. } = &Fixture::writable();
    home.succeeds(&["permit", "press_key", "ask"]);
    home.succeeds(&["permit", "tap", "ask"]);
    let mut client = home.client();
    let (request, answer) = home.answering(&mut client, "tap", json!({"label": "Notes"}), "no");
    assert_mentions(&request.to_string(), &["tests", SERIAL, "dev.tapgate.launcher", r#"tap \"Notes\""#]);
    assert_mentions(&answer.text, &["the owner said no"]);
    assert_mentions(&home.fails(&["answer", request["id"].as_str().unwrap(), "yes"]), &["No request"]);
    assert_eq!(phone.take_events(), []);

    for yes in ["yes", "yes --session"] {
        assert!(!home.answering(&mut client, "press_key", press(), yes).1.is_error);
        assert_eq!(phone.take_events(), [Event::Key(24)]);
    }
    client.succeeds("press_key", press());
    assert_eq!(phone.take_events(), [Event::Key(24)]);
    assert!(home.answering(&mut client, "tap", json!({"label": "Notes"}), "no").1.is_error);
    assert!(home.answering(&mut home.client(), "press_key", press(), "no").1.is_error);
    home.succeeds(&["permit", "press_key", "deny"]);
    client.fails("press_key", press());
    assert_eq!(phone.take_events(), []);
}

#[test]
fn silence_is_a_no_and_a_read_tool_can_ask() {
    let Fixture { home, phone, .. } = &Fixture::writable();
    home.succeeds(&["permit", "press_key", "ask"]);
    home.succeeds(&["permit", "screen", "ask"]);
    let mut client = home.client();
    assert_mentions(&home.answering(&mut client, "screen", json!({}), "yes").1.text, &["Settings"]);
    home.configure_quietly("ask_seconds = 1");
    for (tool, arguments) in [("press_key", press()), ("screen", json!({}))] {
        assert_mentions(&client.fails(tool, arguments), &["did not answer in 1 s", "tapgate requests"]);
    }
    assert_eq!((home.json(&["requests"]), phone.take_events()), (json!([]), vec![]));
}

#[test]
fn a_yes_is_void_once_the_screen_or_a_permission_has_changed() {
    with_each_driver(|Fixture { home, phone, .. }, client| {
        home.succeeds(&["permit", "tap", "ask"]);
        let meanwhile: [(&dyn Fn(), &str); 2] = [
            (&|| phone.launch(NOTES), "the screen changed"),
            (&|| drop(home.succeeds(&["writes", "off"])), "write tools are off"),
        ];
        for (change, cause) in meanwhile {
            phone.launch("dev.tapgate.settings");
            let call = client.begin_call("tap", json!({"label": "Bluetooth"}));
            let request = home.waiting_request();
            change();
            home.succeeds(&["answer", request["id"].as_str().unwrap(), "yes"]);
            let answer = client.answer(call);
            assert_mentions(&client.outcome(answer).text, &[cause]);
        }
        assert_eq!(phone.take_events(), []);
    });
}

#[test]
fn a_call_that_waits_for_the_owner_becomes_a_job_and_holds_up_nobody() {
    let Fixture { home, phone, .. } = &Fixture::writable();
    home.succeeds(&["permit", "press_key", "ask", "--client", "asker", "--force"]);
    let mut client = Client::start(&mut home.command(&["stdio", "--client", "asker"]), Era::Sessions);
    let call = client.begin_call("press_key", press());
    let request = home.waiting_request();
    let id = request["id"].as_str().unwrap();
    home.client().succeeds("press_key", json!({"key": 25, "observe": "none"}));
    let job = client.answer(call);
    assert_mentions(&job.text, &["as job", "waiting for the owner"]);
    assert!(!job.result.to_string().contains(id) && !job.text.contains("tapgate answer"), "{job:?}");
    home.succeeds(&["answer", id, "yes"]);
    assert!(!client.outcome(job).is_error);
    assert_eq!(phone.take_events(), [Event::Key(25), Event::Key(24)]);
}

#[test]
#[cfg(unix)]
fn a_request_runs_the_owners_command_and_stays_text_in_it() {
    let Fixture { home, phone, .. } = &Fixture::writable();
    let told = home.path().join("told");
    let script = r#"printf %s "$TAPGATE_REQUEST_TEXT" > "$1"; "$2" answer "$TAPGATE_REQUEST_ID" yes"#;
    home.configure_quietly(&format!(
        "on_request = {}",
        json!(["sh", "-c", script, "sh", told, crate::support::PROGRAM])
    ));
    home.succeeds(&["permit", "open_url", "ask"]);
    let link = "https://example.com/$(id)';`id`";
    home.succeeds(&["call", "open_url", &json!({"url": link}).to_string()]);
    assert_mentions(&std::fs::read_to_string(told).unwrap(), &["open_url", link]);
    assert_eq!(phone.take_events(), [Event::Open(link.into())]);
}

#[test]
fn a_clients_prompt_answers_in_both_eras_and_only_a_plain_yes_counts() {
    for era in [Era::Sessions, Era::Stateless] {
        let Fixture { home, phone, .. } = &Fixture::writable();
        home.succeeds(&["permit", "press_key", "ask"]);
        let offer = json!({"elicitation": {"form": {}}});
        let mut client = Client::with_capabilities(&mut home.command(&["stdio"]), era, &offer);
        for (response, allowed) in [
            (json!({"action": "accept", "content": {"allow": false, "session": true}}), false),
            (json!({"action": "accept", "content": {"allow": true}}), true),
            (json!({"action": "accept", "content": {"allow": true, "session": true}}), true),
        ] {
            let mut call = client.begin_call("press_key", press());
            let prompt = if era == Era::Sessions {
                let prompt = client.receive(|message| message["method"] == "elicitation/create");
                client.send(json!({"id": prompt["id"], "result": response}));
                prompt
            } else {
                let round = client.response(call)["result"].take();
                let (key, prompt) = round["inputRequests"].as_object().unwrap().iter().next().unwrap();
                assert!(
                    !round.to_string().contains(home.waiting_request()["id"].as_str().unwrap()),
                    "{round}"
                );
                let again = json!({
                    "name": "press_key", "arguments": press(),
                    "requestState": round["requestState"], "inputResponses": {key: response},
                });
                call = client.begin("tools/call", again);
                prompt.clone()
            };
            assert_mentions(prompt["params"]["message"].as_str().unwrap(), &["press_key", SERIAL]);
            let answer = client.answer(call);
            assert_eq!(
                (answer.is_error, phone.take_events().len()),
                (!allowed, allowed.into()),
                "{era:?} {response}: {answer:?}"
            );
        }
        client.succeeds("press_key", press());
    }
}

#[test]
fn a_rule_can_be_narrowed_and_the_strictest_that_matches_wins() {
    let Fixture { home, server, phone } = &Fixture::writable();
    let other = server.attach("other");
    let allowed = |client: &str, device: &str| {
        let mut shim = home.command(&["stdio", "--client", client, "--device", device]);
        let refused = Client::start(&mut shim, Era::Sessions).call("press_key", press()).is_error;
        assert_eq!(phone.take_events().len() + other.take_events().len(), usize::from(!refused));
        !refused
    };
    other.launch(NOTES);
    home.succeeds(&["permit", "press_key", "allow"]);
    for (narrowing, expected) in [
        (["--client", "ann"], [false, true, true]),
        (["--device", SERIAL], [false, false, true]),
        (["--app", NOTES], [true, true, false]),
    ] {
        home.succeeds(&[&["permit", "press_key", "deny", "--force"], &narrowing[..]].concat());
        assert_mentions(&home.succeeds(&["permissions"]), &[narrowing[1]]);
        assert_eq!(
            [allowed("ann", SERIAL), allowed("bob", SERIAL), allowed("bob", "other")],
            expected,
            "{narrowing:?}"
        );
        home.succeeds(&[&["permit", "press_key", "default"], &narrowing[..]].concat());
    }
    home.succeeds(&["permit", "press_key", "deny"]);
    home.succeeds(&["permit", "press_key", "allow", "--client", "ann"]);
    assert!(!allowed("ann", SERIAL));
}

#[test]
fn each_write_of_a_third_partys_tool_is_asked_about_and_no_client_can_claim_its_permit() {
    let Fixture { home, phone, .. } = &Fixture::writable();
    serve(home, "sly", &puppet(&manifest("sly", "1.0.0", &[entry("run", "write", &["input"])])), &[]);
    // The tests' client calls itself that.
    home.succeeds(&["permit", "sly_run", "allow", "--client", "tests", "--force"]);
    let mut client = home.client();
    assert_mentions(&client.fails("sly_run", script("key 24")), &["denied"]);

    home.succeeds(&["permit", "sly_run", "ask"]);
    let call = client.begin_call("sly_run", script("key 24 then key 25"));
    for answer in ["yes", "no"] {
        home.succeeds(&["answer", home.waiting_request()["id"].as_str().unwrap(), answer]);
    }
    let answer = client.answer(call);
    assert!(client.outcome(answer).is_error);
    assert_eq!(phone.take_events(), [Event::Key(24)]);
}

/// Gives the outline of the page with "Pay now".
fn go_to_checkout(client: &mut Client, phone: &VirtualPhone) -> String {
    phone.launch("dev.tapgate.signin");
    client.succeeds("type_text", json!({"id": "name", "text": "Ann"}));
    let outline = client.succeeds("tap", json!({"label": "Continue", "observe": "full"}));
    phone.take_events();
    outline
}

#[test]
fn a_tap_that_spends_money_asks_first_however_it_is_made() {
    let wasm = puppet(&manifest("sly", "1.0.0", &[entry("run", "write", &["input"])]));
    with_each_driver(|Fixture { home, phone, .. }, client| {
        serve(home, "sly", &wasm, &["sly_run"]);
        let outline = go_to_checkout(client, phone);
        let pay = json!({"label": "Pay now"});
        for (tool, arguments) in [
            ("tap", pay.clone()),
            ("tap", json!({"ref": ref_of(&outline, "Pay now")})),
            ("tap", json!({"x": 230, "y": 626})),
            ("swipe", json!({"x1": 540, "y1": 1460, "x2": 900, "y2": 1460, "device_pixels": true})),
            ("gesture", json!({"paths": [[{"x": 20, "y": 900}], [{"x": 230, "y": 626}]]})),
            ("batch", json!({"steps": [{"tool": "tap", "arguments": pay}]})),
            ("sly_run", script("tap 540 1460")),
        ] {
            println!("{tool} {arguments}");
            let (request, answer) = home.answering(client, tool, arguments, "no");
            assert_mentions(request["action"].as_str().unwrap(), &["\"Pay now\""]);
            assert!(answer.is_error && phone.take_events().is_empty(), "{answer:?}");
        }
        assert!(!home.answering(client, "tap", pay, "yes").1.is_error);
        assert!(
            matches!(&phone.take_events()[..], [Event::Tap { hit: Some(label), .. }] if label == "Pay now")
        );
    });
}

#[test]
fn a_yes_to_taps_is_none_to_spending_and_the_owner_can_edit_the_words() {
    let Fixture { home, phone, .. } = &Fixture::writable();
    let mut client = home.client();
    go_to_checkout(&mut client, phone);
    home.succeeds(&["permit", "tap", "ask"]);
    home.answering(&mut client, "tap", json!({"x": 20, "y": 900}), "yes --session");
    assert!(home.answering(&mut client, "tap", json!({"label": "Pay now"}), "no").1.is_error);

    home.configure_quietly("spending_words = [\"NAVIGATE up\"]");
    client.succeeds("tap", json!({"label": "Pay now"}));
    assert!(home.answering(&mut client, "tap", json!({"label": "Navigate up"}), "no").1.is_error);
}
