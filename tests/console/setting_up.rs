//! Permissions, packs, servers and clients, in Chromium.

use std::fs;

use serde_json::{Value, json};

use super::browser::Browser;
use super::named_client;
use crate::authoring::text;
use crate::packs::{entry, manifest, puppet, save};
use crate::support::http::free_port;
use crate::support::{Fixture, Home, PROGRAM, SERIAL, assert_mentions, eventually};

#[test]
#[ignore = "needs Chromium and Node.js 26"]
fn apps_and_rules_are_picked_and_nothing_binds_more_than_it_says() {
    let Fixture { home, .. } = &Fixture::new();
    let _client = named_client(home, "laptop");
    let permissions = |part: &str| home.json(&["permissions"])[part].take();
    let mut browser = Browser::at(home, "permissions");
    browser.find("#apps [value='dev.tapgate.notes']");
    browser.find("#clients option:text('laptop')");
    assert_eq!(
        browser.read("document.querySelector('[list=tools]').getBoundingClientRect().bottom < innerHeight"),
        true
    );
    browser.click("switch", "Allow writes");
    assert_eq!(permissions("writes"), true);

    browser.fill("Name or package", "Notes");
    browser.press("Add the app");
    browser.fill("Name or package", "org.example.later");
    browser.click("checkbox", "Even if it is not there yet (--force)");
    browser.press("Add the app");
    browser.fill("Tool", "tap");
    browser.press("Add the rule");
    browser.see("Give a client, a phone or an app");
    browser.fill("Client", "laptop");
    browser.step(&["choose", "Phone", SERIAL]);
    browser.press("Add the rule");
    assert_eq!(permissions("narrowed").as_array().unwrap().len(), 1);
    browser.picture("permissions");
    browser.press(&format!("Remove tap for laptop on {SERIAL}"));
    browser.press("Remove dev.tapgate.notes");
    assert_eq!(
        (permissions("narrowed"), permissions("blocked_apps")),
        (json!([]), json!(["org.example.later"]))
    );

    browser.fill("Name or package", "Settings");
    browser.step(&["choose", "List", "allowed, and all others blocked"]);
    for (answer, allowed) in [("no", json!([])), ("yes", json!(["dev.tapgate.settings"]))] {
        assert_mentions(&browser.confirm("Add the app", answer), &["blocks every other app"]);
        assert_eq!(permissions("allowed_apps"), allowed);
    }
    assert_mentions(
        &browser.confirm("Remove dev.tapgate.settings", "yes"),
        &["every app that is not blocked"],
    );

    browser.fill("Find a tool, to set its rule for everyone", "batch");
    browser.find(".tools .row:only-child:has-text('Run tools in order') .badge:text('write')");
    let batch = || {
        permissions("tools").as_array().unwrap().iter().find(|tool| tool["tool"] == "batch").unwrap().clone()
    };
    for rule in ["deny", "allow", "ask"] {
        browser.press(&format!("{rule} batch"));
        assert_eq!(batch()["rule"], rule);
    }
    browser.press("Reset batch");
    browser.miss("Reset");
    browser.assert_focus_is_kept();
    assert_eq!((&batch()["default"], &batch()["effect"]), (&json!(true), &json!("write")));
}

#[test]
#[ignore = "needs Chromium and Node.js 26"]
fn a_pack_is_approved_upgraded_and_withdrawn() {
    let Fixture { home, .. } = &Fixture::new();
    let mut browser = Browser::at(home, "packs");
    install(home, "1.0.0", "Says hi.");
    browser.see("waiting");
    browser.picture("packs");
    browser.click("link", "Review spy");
    browser.click("checkbox", "Also tell it of every action");
    browser.press("Approve spy 1.0.0");
    browser.told("Approved spy");
    assert_eq!(standing(home), json!(["approved", "1.0.0", true]));

    install(home, "1.1.0", "<b>Hey.");
    browser.see("has a new description");
    browser.see("<b>Hey.");
    assert_eq!(browser.count("b"), 0);
    browser.click("switch", "Enabled spy");
    browser.see("This pack is disabled");
    browser.picture("pack");
    browser.click("switch", "Enabled spy");
    browser.press("Approve spy 1.1.0");
    assert_eq!(standing(home), json!(["approved", "1.1.0", false]));
    browser.click("switch", "Tell it of every action");
    for button in ["Roll back", "Revoke", "Remove"] {
        browser.confirm(button, "no");
    }
    assert_eq!(standing(home), json!(["approved", "1.1.0", true]));

    install(home, "1.2.0", "Says hi.");
    browser.confirm("Drop the upgrade", "yes");
    browser.see("spy 1.1.0");
    browser.confirm("Revoke", "yes");
    browser.miss("Revoke");
    browser.assert_focus_is_kept();
    assert_eq!(standing(home), json!(["waiting", "1.1.0", false]));
    browser.click("link", "← All packs");
    browser.click("link", "Review spy");
    browser.confirm("Remove", "yes");
    browser.see("Bundled");
    assert!(!home.succeeds(&["pack", "list"]).contains("spy"));
}

#[test]
#[ignore = "needs Chromium and Node.js 26"]
fn a_server_is_written_at_once_and_one_that_hangs_holds_nothing_up() {
    let (Fixture { home, .. }, other) = (&Fixture::new(), Fixture::new());
    let file = || fs::read_to_string(home.path().join("mcp.json")).unwrap();
    let mut browser = Browser::at(home, "servers");
    browser.fill("mcp.json", r#"{"mcpServers": {"a": {"command": "x", "args": 1}}}"#);
    browser.see("mcpServers.a.args");
    browser.confirm("Discard the edits", "yes");
    browser.miss("mcpServers.a.args");

    // It never answers, and ends when the file is there. Nothing else would end the wait for it.
    let over = home.path().join("over");
    let waits = ["-c", r#"until [ -e "$0" ]; do sleep 0.1; done"#, text(&over)];
    let servers = json!({"mcpServers": {"mute": {"command": "sh", "args": waits, "timeoutSeconds": 3600}}});
    browser.fill("mcp.json", &format!("// Mine\n{servers}"));
    browser.click("link", "Packs");
    browser.click("link", "Servers not saved");
    assert_eq!(browser.read("dispatchEvent(new Event('beforeunload', { cancelable: true }))"), false);
    browser.press("Save and apply");
    browser.see("starting");
    assert_mentions(&file(), &["// Mine", "mute"]);

    let variables =
        format!("TAPGATE_HOME={}\nADB_SERVER_SOCKET=tcp:{}", text(other.home.path()), other.server.address());
    browser.fill("Name", "ui");
    browser.fill("Program or URL", PROGRAM);
    browser.fill("Arguments, one a line", "stdio");
    browser.fill("Variables or headers, as NAME=value", &variables);
    browser.press("Add to the file");
    browser.see("is a pack's name");
    browser.fill("Name", "second");
    browser.press("Add to the file");
    assert_mentions(&file(), &["// Mine", "second"]);
    assert!(!file().contains("\"ui\""));

    browser.press("Test mute");
    browser.see("Starting a copy of mute");
    browser.press("Test second");
    let tested = "section:has(textarea[aria-label]) .badges:has-text('second__screen')";
    browser.find(tested);
    fs::write(over, "").unwrap();
    browser.see("failed");
    browser.press("Restart second");
    assert_eq!(browser.count(tested), 1);
    browser.picture("servers");
    assert_mentions(&home.succeeds(&["tools"]), &["second__screen"]);

    fs::write(home.path().join("mcp.json"), json!({"mcpServers": {"ui": {"command": "sh"}}}).to_string())
        .unwrap();
    home.run(&["server", "restart"]);
    browser.find(".row:has-text('failed'):has-text('Choose another')");
}

#[test]
#[ignore = "needs Chromium and Node.js 26"]
fn only_a_token_that_works_is_offered() {
    let Fixture { home, .. } = &Fixture::new();
    home.configure_quietly(&format!("[http]\nport = {}", free_port()));
    let mut browser = Browser::at(home, "clients");
    browser.click("switch", "Serve HTTP");
    for client in ["editor", "laptop"] {
        browser.fill("Client's name", client);
        browser.press("Create a token");
        browser.see(&format!("The token of {client}"));
    }
    browser.picture("clients");
    let [token, configuration] = ["the token", "the HTTP configuration"].map(|what| {
        browser.press(&format!("Copy {what}"));
        browser.read("navigator.clipboard.readText()").as_str().unwrap().to_owned()
    });
    assert_mentions(&configuration, &[&format!("Bearer {token}")]);
    home.succeeds(&["token", "revoke", "laptop"]);
    browser.miss(&token);

    browser.confirm("Rotate editor", "yes");
    browser.see("The token of editor");
    browser.confirm("Revoke editor", "yes");
    eventually("no token is offered", || browser.count("[aria-label='Copy the token']") == 0);
    assert_eq!(home.json(&["token", "list"]), json!([]));
}

/// A version of a pack that has an observer.
pub fn install(home: &Home, version: &str, description: &str) {
    let mut pack = manifest("spy", version, &[entry("hello", "read", &[])]);
    pack["tools"][0]["description"] = description.into();
    pack["observer"] = entry("watch", "read", &["observe", "state"]);
    home.succeeds(&["pack", "install", &save(home, &puppet(&pack))]);
}

/// Its state, its version, and whether it is told of every action.
pub fn standing(home: &Home) -> Value {
    let summary = home.json(&["pack", "show", "spy"])["summary"].take();
    json!([summary["state"], summary["version"], summary["observes"]])
}
