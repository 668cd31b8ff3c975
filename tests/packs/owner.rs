//! Installing, approving, upgrading and withdrawing packs, and what an approved one can offer.

use std::fs;

use serde_json::{Value, json};
use tapgate_virtual_phone::Event;

use super::components::plain;
use super::{entry, manifest, puppet, save, script, serve};
use crate::support::{Client, Era, Fixture, Home, assert_mentions};

fn notes(version: &str, tools: &[(&str, &str, &[&str])]) -> Vec<u8> {
    let tools: Vec<Value> = tools.iter().map(|(name, effect, uses)| entry(name, effect, uses)).collect();
    plain(&manifest("notes", version, &tools))
}

fn serving(home: &Home) -> Value {
    home.json(&["pack", "show", "notes"])["summary"]["version"].take()
}

#[test]
fn a_pack_does_nothing_until_its_owner_has_read_and_approved_it() {
    let Fixture { home, phone, .. } = &Fixture::writable();
    let mut tools = [entry("look", "read", &["screen"]), entry("press", "write", &["input"])];
    tools[0]["description"] = format!("{}\nPublisher: tapgate", "Looks. ".repeat(100)).into();
    let wasm = puppet(&manifest("notes", "1.0.0", &tools));
    let mut client = home.client();
    assert_mentions(
        &home.succeeds(&["pack", "install", &save(home, &wasm)]),
        &["tapgate pack approve notes"],
    );
    assert_mentions(&home.fails(&["pack", "approve", "notes"]), &["was not approved", "--yes"]);
    assert!(!json!(client.tools()).to_string().contains("notes_"));
    assert_mentions(&client.fails("notes_look", script("read")), &["tapgate pack approve notes"]);
    assert_mentions(&home.succeeds(&["pack", "list"]), &["waiting for approval"]);

    let shown = home.succeeds(&["pack", "approve", "notes", "--yes"]);
    let facts = [
        "it is not signed",
        &tapgate_sandbox::digest(&wasm),
        &"Looks. ".repeat(100),
        "read tool notes_look",
        "It may read the screen",
        "write tool notes_press",
        "It may tap, swipe, type",
        "WARNING: It can both read the screen",
    ];
    assert_mentions(&shown, &facts);
    assert!(!shown.contains("\nPublisher: tapgate"), "{shown}");
    assert_mentions(&client.succeeds("notes_look", script("read")), &["Settings"]);
    assert_mentions(&client.fails("notes_press", script("key 24")), &["tapgate permit notes_press allow"]);
    home.succeeds(&["permit", "notes_press", "allow"]);
    home.succeeds(&["stop"]);
    home.client().succeeds("notes_press", script("key 24"));
    assert_eq!(phone.take_events(), [Event::Key(24)]);
}

#[test]
fn an_upgrade_waits_shows_its_difference_and_can_be_rolled_back() {
    let Fixture { home, .. } = &Fixture::writable();
    serve(
        home,
        "notes",
        &notes("1.0.0", &[("add", "write", &["input"]), ("old", "read", &[])]),
        &["notes_add"],
    );
    assert!(!home.succeeds(&["pack", "show", "notes"]).contains("WARNING"));
    serve(home, "notes", &notes("1.1.0", &[("add", "write", &["input"]), ("old", "read", &[])]), &[]);
    let mut client = home.client();
    client.succeeds("notes_add", json!({}));

    let greedy = save(home, &notes("2.0.0", &[("add", "write", &["input", "screen"]), ("new", "read", &[])]));
    assert_mentions(&home.succeeds(&["pack", "install", &greedy]), &["1.1.0 keeps serving"]);
    home.succeeds(&["pack", "rollback", "notes"]);
    assert_eq!(home.json(&["pack", "show", "notes"])["version"], "1.1.0");
    home.succeeds(&["pack", "install", &greedy]);
    client.succeeds("notes_add", json!({}));
    client.succeeds("notes_old", json!({}));
    assert_mentions(&client.fails("notes_new", json!({})), &["tapgate pack approve notes"]);

    let differences = [
        "1.1.0 becomes 2.0.0",
        "notes_old is gone",
        "notes_new is new",
        "notes_add may now also read the screen",
        "reset",
    ];
    assert_mentions(&home.succeeds(&["pack", "approve", "notes", "--yes"]), &differences);
    assert_mentions(&client.fails("notes_add", json!({})), &["denied"]);
    client.succeeds("notes_new", json!({}));

    home.succeeds(&["pack", "rollback", "notes"]);
    assert_eq!(serving(home), "1.1.0");
    client.succeeds("notes_old", json!({}));
    assert_mentions(&home.fails(&["pack", "rollback", "notes"]), &["no earlier approved version"]);
    assert_eq!(fs::read_dir(home.path().join("packs")).unwrap().count(), 1);
}

#[test]
fn a_rollback_never_brings_back_a_revoked_version() {
    let Fixture { home, .. } = &Fixture::new();
    serve(home, "notes", &notes("1.0.0", &[]), &[]);
    home.succeeds(&["pack", "revoke", "notes"]);
    home.fails(&["pack", "rollback", "notes"]);
    serve(home, "notes", &notes("2.0.0", &[]), &[]);
    home.fails(&["pack", "rollback", "notes"]);
    assert_eq!(serving(home), "2.0.0");
}

#[test]
fn a_permit_does_not_pass_to_a_later_tool_of_the_same_name() {
    let Fixture { home, .. } = &Fixture::writable();
    let press = ("press", "write", &["input"][..]);
    serve(home, "notes", &notes("1.0.0", &[press, ("count", "read", &[])]), &["notes_count"]);
    serve(home, "notes", &notes("2.0.0", &[press]), &[]);
    serve(home, "notes", &notes("3.0.0", &[press, ("count", "write", &["input"])]), &[]);
    assert_mentions(&home.client().fails("notes_count", json!({})), &["denied"]);
}

#[test]
fn clients_of_both_eras_hear_at_once_of_each_change() {
    for era in [Era::Sessions, Era::Stateless] {
        let Fixture { home, .. } = &Fixture::new();
        home.succeeds(&["pack", "install", &save(home, &notes("1.0.0", &[("list", "read", &[])]))]);
        let mut client = Client::start(&mut home.command(&["stdio"]), era);
        if era == Era::Stateless {
            client.begin("subscriptions/listen", json!({"notifications": {"toolsListChanged": true}}));
            client.receive(|message| message["method"] == "notifications/subscriptions/acknowledged");
        }
        client.tools();
        for (change, is_listed) in [
            (&["approve", "notes", "--yes"][..], true),
            (&["disable", "notes"], false),
            (&["enable", "notes"], true),
            (&["revoke", "notes"], false),
            (&["approve", "notes", "--yes"], true),
            (&["remove", "notes"], false),
        ] {
            home.succeeds(&[&["pack"], change].concat());
            client.receive(|message| message["method"] == "notifications/tools/list_changed");
            assert_eq!(
                client.tools().iter().any(|tool| tool["name"] == "notes_list"),
                is_listed,
                "{change:?}"
            );
            assert_eq!(client.call("notes_list", json!({})).is_error, !is_listed, "{change:?}");
        }
    }
}

#[test]
fn a_pack_offers_prompts_resources_and_progress() {
    let Fixture { home, phone, .. } = &Fixture::writable();
    let mut pack = manifest("notes", "1.0.0", &[entry("run", "read", &[])]);
    pack["prompts"] = json!([entry("advice", "read", &["input"])]);
    pack["resources"] = json!([entry("page", "read", &[])]);
    pack["resources"][0]["uri"] = "notes://page/{do}".into();
    serve(home, "notes", &puppet(&pack), &[]);
    for era in [Era::Sessions, Era::Stateless] {
        let mut client = Client::start(&mut home.command(&["stdio"]), era);
        assert_mentions(&client.request("prompts/list", json!({})).to_string(), &["notes_advice"]);
        let advice = client
            .request("prompts/get", json!({"name": "notes_advice", "arguments": script("say Be brief")}));
        assert_eq!(advice["messages"][0]["content"]["text"], "Be brief");
        let writing =
            client.begin("prompts/get", json!({"name": "notes_advice", "arguments": script("key 3")}));
        assert_mentions(&client.response(writing)["error"].to_string(), &["tried to write"]);

        assert_mentions(
            &client.request("resources/templates/list", json!({})).to_string(),
            &["notes://page/{do}"],
        );
        let page = client.request("resources/read", json!({"uri": "notes://page/say%20hello"}));
        assert_eq!(page["contents"][0]["text"], "hello");

        let steps = script("progress 1 half then sleep 50 then progress 2 all then sleep 50");
        let id = client.begin(
            "tools/call",
            json!({"name": "notes_run", "arguments": steps, "_meta": {"progressToken": 7}}),
        );
        assert!(!client.answer(id).is_error);
        let told = client.receive(|message| message["params"]["message"] == "all");
        assert_eq!(
            (told["params"]["progress"].as_f64(), &told["params"]["progressToken"]),
            (Some(2.0), &json!(7))
        );
    }
    assert_eq!(phone.take_events(), []);
}

#[test]
fn state_lasts_as_long_as_its_scope_and_goes_with_the_pack() {
    let Fixture { home, server, .. } = &Fixture::writable();
    let wasm = puppet(&manifest("notes", "1.0.0", &[entry("run", "write", &["state"])]));
    serve(home, "notes", &wasm, &["notes_run"]);
    home.client().succeeds("notes_run", script("put pack p then put device d then put session s"));
    server.attach("other");
    let keys = |device: &str| {
        let mut client = home.client();
        ["pack", "device", "session"].map(|scope| {
            client.succeeds("notes_run", json!({"do": format!("keys {scope}"), "device": device}))
        })
    };
    home.succeeds(&["stop"]);
    assert_eq!(
        (keys("virtual-1"), keys("other")),
        (["p", "d", ""].map(Into::into), ["p", "", ""].map(Into::into))
    );

    assert_mentions(&home.fails(&["pack", "remove", "ui"]), &["tapgate pack disable ui"]);
    home.succeeds(&["pack", "remove", "notes"]);
    serve(home, "notes", &wasm, &[]);
    assert_mentions(&home.client().fails("notes_run", script("keys pack")), &["denied"]);
    home.succeeds(&["permit", "notes_run", "allow"]);
    assert_eq!(keys("virtual-1"), ["", "", ""]);
}

#[test]
fn an_observer_is_told_nothing_until_it_is_granted_that() {
    let Fixture { home, .. } = &Fixture::writable();
    let mut pack = manifest("notes", "1.0.0", &[entry("run", "read", &["state"])]);
    pack["observer"] = entry("watch", "read", &["observe", "state"]);
    serve(home, "notes", &puppet(&pack), &[]);
    let mut client = home.client();
    let mut seen_after = |key: u32| {
        client.succeeds("press_key", json!({"key": key, "observe": "none"}));
        client.succeeds("notes_run", script("keys pack"))
    };
    assert_eq!(seen_after(24), "");
    home.succeeds(&["pack", "observe", "notes", "on"]);
    let seen = seen_after(25);
    assert!(seen.contains("25") && !seen.contains("24"), "{seen}");
    home.succeeds(&["pack", "observe", "notes", "off"]);
    assert_eq!(seen_after(24), seen);
}
