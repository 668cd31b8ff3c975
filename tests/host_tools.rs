//! `list_tools`, `call_tool`, `batch` and `job`.

use serde_json::{Value, json};
use tapgate_virtual_phone::Event;

use crate::support::{Client, Fixture, assert_mentions};

#[test]
fn unlisted_tools_are_found_and_called() {
    let Fixture { home, phone, .. } = &Fixture::writable();
    let mut client = home.client();
    let all = client.succeeds("list_tools", json!({}));
    assert_mentions(&all, &["tap (ui, write)", "pinch", "gesture", "get_clipboard"]);
    assert!(!all.contains("\"properties\""));
    assert_mentions(&client.succeeds("list_tools", json!({"query": "pinch"})), &["\"scale\""]);
    assert_mentions(&client.succeeds("list_tools", json!({"query": "apps", "schemas": true})), &["\"url\""]);
    assert_mentions(&client.succeeds("list_tools", json!({"query": "zebra"})), &["No tool matches"]);

    client.succeeds("call_tool", json!({"name": "set_clipboard", "arguments": {"text": "one"}}));
    client.succeeds("call_tool", json!({"name": "set_clipboard", "arguments": r#"{"text": "two"}"#}));
    assert_eq!(phone.take_events(), ["one", "two"].map(|text| Event::Clipboard(text.into())));
    assert_eq!(client.succeeds("call_tool", json!({"name": "get_clipboard"})), "\"two\"");
    assert_eq!(client.call("call_tool", json!({"name": "screenshot"})).picture().size, (461, 1024));
    assert_mentions(&client.fails("call_tool", json!({"name": "tap", "arguments": "{"})), &["`arguments`"]);
}

#[test]
fn the_scheduling_key_of_gemini_cli_is_ignored() {
    let Fixture { home, phone, .. } = &Fixture::writable();
    home.client().succeeds("tap", json!({"label": "Settings", "wait_for_previous": true}));
    assert_eq!(phone.take_events().len(), 1);
}

#[test]
fn a_batch_stops_at_its_first_failure() {
    let Fixture { home, phone, .. } = &Fixture::writable();
    let mut client = home.client();
    let tap = |label: &str| json!({"tool": "tap", "arguments": {"label": label}});
    let steps = [tap("Settings"), json!({"tool": "screenshot"}), tap("Zebra"), tap("Bluetooth")];
    let answer = client.call("batch", json!({"steps": steps}));
    assert!(answer.is_error && !answer.picture().is_black);
    assert_mentions(&answer.text, &["Step 1, tap: Tapped", "Step 3, tap failed", "1 of 4 steps did not run"]);
    assert_eq!(phone.take_events().len(), 1);

    assert_mentions(&client.fails("batch", json!({"steps": []})), &["`steps`"]);
    let nested =
        (0..9).fold(tap("Bluetooth"), |step, _| json!({"tool": "batch", "arguments": {"steps": [step]}}));
    assert_mentions(&client.fails("batch", nested["arguments"].clone()), &["deep"]);
    assert_eq!(phone.take_events(), []);
}

/// One test, since each job takes eight seconds to become one.
#[test]
fn a_slow_call_goes_on_as_a_job_that_obeys_the_owner() {
    let Fixture { home, phone, .. } = &Fixture::writable();
    let mut client = home.client();
    let press = |key: u32| json!({"tool": "press_key", "arguments": {"key": key, "observe": "none"}});
    let calls = [(7, "Bluetooth"), (8, "Bluetooth"), (9, "New note")].map(|(key, label)| {
        let wait = json!({"tool": "wait_for", "arguments": {"label": label, "timeout_ms": 200_000}});
        client.begin_call("batch", json!({"steps": [press(key), wait, press(key + 3)]}))
    });
    let [finished, cancelled, refused] = calls.map(|call| job_of(&mut client, call));
    assert_eq!(phone.take_events().len(), 3);
    assert_eq!(home.json(&["status"])["jobs"], 3);

    assert_mentions(&client.succeeds("job", json!({"id": cancelled["id"], "cancel": true})), &["cancelled"]);
    phone.launch("dev.tapgate.settings");
    let result = client.succeeds("job", finished.clone());
    assert_mentions(&result, &["Step 1", "Step 2, wait_for: Found", "Step 3"]);
    // A client that has lost its connection can still fetch the result.
    assert_eq!(home.client().succeeds("job", finished), result);

    home.succeeds(&["writes", "off"]);
    phone.launch("dev.tapgate.notes");
    assert_mentions(&client.fails("job", refused), &["Step 3, press_key failed", "tapgate writes on"]);
    assert_eq!(phone.take_events(), [Event::Key(10)]);
    assert_mentions(&client.fails("job", json!({"id": "j0"})), &["`id`", "not a job"]);
}

/// The arguments of `job` for a call that has become one.
fn job_of(client: &mut Client, call: u64) -> Value {
    let answer = client.answer(call);
    assert!(!answer.is_error);
    assert_mentions(&answer.text, &["step 2 of 3", "waiting for"]);
    let job = json!({"id": answer.result["_meta"]["tapgate/job"]});
    assert_mentions(&answer.text, &[&format!("`job {{\"id\": {}}}`", job["id"])]);
    job
}
