//! What the owner does on the page, in Chromium.

use std::fs;

use serde_json::json;

use super::browser::Browser;
use crate::authoring::text;
use crate::support::{Client, Era, Fixture, Home, PROGRAM, SERIAL, assert_mentions};

const HOSTILE: &str = "<img src=x onerror=alert(1)><b>";

#[test]
#[ignore = "needs Chromium and Node.js 26"]
fn a_pack_and_its_upgrade_are_reviewed_and_approved() {
    let Fixture { home, .. } = &Fixture::new();
    let (mut browser, mut client) = (Browser::at(home, "packs"), home.client());
    install(home, &[]);
    client.fails("greeter_hello", json!({}));
    browser.click("link", "Review greeter");
    browser.see("Say hi.");
    browser.click("button", "Approve greeter 1.0.0");
    browser.see("Approved greeter");
    assert_mentions(&client.succeeds("greeter_hello", json!({})), &["Hello."]);

    install(home, &[("1.0.0\\", "1.1.0\\"), ("Say hi.", "<b>Hey.")]);
    browser.see("has a new description");
    browser.see("<b>Hey.");
    assert_eq!(browser.step(&["count", "b"]), 0);
    browser.picture("pack");
    browser.click("button", "Approve greeter 1.1.0");
    browser.see("Approved greeter 1.1.0");
    assert_mentions(&home.succeeds(&["pack", "list"]), &["1.1.0"]);
}

#[test]
#[ignore = "needs Chromium and Node.js 26"]
fn calls_show_at_once_and_requests_are_answered() {
    let Fixture { home, phone, .. } = &Fixture::writable();
    let (mut browser, mut client) = (Browser::at(home, "phones"), named_client(home, "assistant"));
    browser.step(&["find", ".phone img"]);
    client.succeeds("tap", json!({"label": "Settings"}));
    client.succeeds("tap", json!({"label": "Battery"}));
    browser.see(r#"{"label":"Battery"}"#);
    browser.step(&["find", ".phone .tap"]);

    browser.click("link", "Permissions");
    browser.click("button", "ask tap");
    browser.step(&["find", "[aria-label='ask tap'][aria-pressed=true]"]);
    browser.picture("permissions");
    browser.click("link", "Phones");
    let before = phone.is_checked("Bluetooth");
    for (answer, is_refused) in [("Deny", true), ("Allow once", false)] {
        let call = client.begin_call("tap", json!({"label": "Bluetooth"}));
        browser.see("s to answer");
        browser.step(&["find", ".request img"]);
        browser.picture("phones");
        browser.click("button", answer);
        browser.step(&["miss", "s to answer"]);
        let result = client.answer(call);
        // On a busy machine the call has become a job meanwhile.
        let result = client.outcome(result);
        assert_eq!(result.is_error, is_refused, "{}", result.text);
        assert_eq!(phone.is_checked("Bluetooth") == before, is_refused);
    }
}

#[test]
#[ignore = "needs Chromium and Node.js 26"]
fn a_phone_is_paused_and_resumed_by_keyboard() {
    let Fixture { home, .. } = &Fixture::writable();
    let (mut browser, mut client) = (Browser::at(home, "phones"), home.client());
    browser.step(&["reload"]);
    browser.step(&["focus", "button", &format!("Pause {SERIAL}")]);
    browser.step(&["press", "Enter"]);
    browser.step(&["find", "button:text-is('Resume')"]);
    assert_mentions(&client.fails("press_key", json!({"key": "home"})), &["paused"]);
    browser.step(&["press", "Enter"]);
    browser.step(&["find", "button:text-is('Pause')"]);
    client.succeeds("press_key", json!({"key": "home"}));
    home.succeeds(&["stop"]);
    browser.see("The host has stopped");
}

#[test]
#[ignore = "needs Chromium and Node.js 26"]
fn a_reload_at_any_moment_keeps_access() {
    for (path, way) in
        [("/main.js", "out"), ("/api/enter", "out"), ("/api/enter", "back"), ("/api/operate", "out")]
    {
        // A host of its own, so that the tab holds no earlier token.
        let Fixture { home, .. } = &Fixture::new();
        let mut browser = Browser::blank();
        browser.step(&["interrupt", &format!("{}/library", super::link(home)), path, way]);
        browser.see("Nothing is here");
    }
}

#[test]
#[ignore = "needs Chromium and Node.js 26"]
fn the_file_that_the_browser_is_handed_leads_into_the_console() {
    let Fixture { home, .. } = &Fixture::new();
    // With no PATH, the developer's own browser stays shut.
    assert!(home.command(&["console"]).env("PATH", "").output().unwrap().status.success());
    let file = fs::read_dir(home.path().join("links")).unwrap().next().unwrap().unwrap().path();
    let mut browser = Browser::blank();
    browser.step(&["open", &format!("file://{}", text(&file))]);
    browser.step(&["find", ".phone img"]);
}

#[test]
#[ignore = "needs Chromium and Node.js 26"]
fn the_library_shows_a_capture_and_a_change_to_it_is_undone() {
    let Fixture { home, .. } = &Fixture::writable();
    let (mut browser, mut client) = (Browser::at(home, "library"), home.client());
    browser.see("Nothing is here");
    client.succeeds("screenshot", json!({"save": true}));
    browser.step(&["find", ".tile img"]);
    client.succeeds("create_bundle", json!({"name": "Rocks"}));
    browser.see("Rocks");
    browser.picture("library");
    browser.step(&["open", &format!("{}/library/{}", super::link(home), screenshot_id(home))]);
    browser.step(&["find", ".preview img"]);

    browser.click("link", "Activity");
    let label = home.json(&["undo", "--list"])[0]["label"].as_str().unwrap().to_owned();
    browser.see(&label);
    browser.picture("activity");
    browser.click("button", &format!("Undo {label}"));
    browser.see("Undid");
    assert_eq!(home.json(&["library", "bundles"]), json!([]));
}

#[test]
#[ignore = "needs Chromium and Node.js 26"]
fn hostile_text_stays_text() {
    let Fixture { home, phone, .. } = &Fixture::writable();
    let label = HOSTILE.replace('<', "&lt;");
    let node = format!(
        r#"<node text="{label}" package="a.b" clickable="true" enabled="true" bounds="[0,0][900,900]"/>"#
    );
    phone.show_dump(format!(r#"<hierarchy rotation="0">{node}</hierarchy>"#).as_bytes()).unwrap();
    home.succeeds(&["permit", "tap", "ask"]);
    let (mut browser, mut client) = (Browser::at(home, "phones"), named_client(home, HOSTILE));
    client.fails("launch_app", json!({"app": format!("</code>{HOSTILE}")}));
    client.begin_call("tap", json!({"label": "onerror", "contains": true}));
    browser.see(&format!("Allow it to tap \"{HOSTILE}\""));
    browser.see(&format!("</code>{HOSTILE}"));
    assert_eq!(browser.step(&["count", "b, img[src=x]"]), 0);
    browser.click("link", "Activity");
    browser.step(&["find", "td code"]);
    browser.see(&format!("</code>{HOSTILE}"));
    assert_eq!(browser.step(&["count", "b, img[src=x]"]), 0);
}

#[test]
#[ignore = "needs Chromium and Node.js 26"]
fn a_server_is_added_tested_and_saved_and_a_token_is_made() {
    let (Fixture { home, .. }, other) = (&Fixture::new(), Fixture::new());
    let mut browser = Browser::at(home, "servers");
    browser.step(&["fill", "mcp.json", r#"{"mcpServers": {"a": {"command": "x", "args": 1}}}"#]);
    browser.see("mcpServers.a.args");
    browser.step(&["fill", "mcp.json", "// Mine\n{}"]);
    let variables =
        format!("TAPGATE_HOME={}\nADB_SERVER_SOCKET=tcp:{}", text(other.home.path()), other.server.address());
    browser.step(&["fill", "Name", "second"]);
    browser.step(&["fill", "Program or URL", PROGRAM]);
    browser.step(&["fill", "Arguments, one a line", "stdio"]);
    browser.step(&["fill", "Variables or headers, as NAME=value", &variables]);
    browser.click("button", "Add to the file");
    browser.click("button", "Test second");
    browser.see("second__screen");
    browser.click("button", "Save and apply");
    browser.see("Saved mcp.json");
    browser.picture("servers");
    assert_mentions(&fs::read_to_string(home.path().join("mcp.json")).unwrap(), &["// Mine", "second"]);
    assert_mentions(&home.succeeds(&["tools"]), &["second__screen"]);

    browser.click("link", "Clients");
    browser.step(&["fill", "Client's name", "editor"]);
    browser.click("button", "Create a token");
    browser.see("shown only now");
    browser.picture("clients");
    assert_mentions(&home.succeeds(&["token", "list"]), &["editor"]);
}

#[test]
#[ignore = "needs Chromium and Node.js 26"]
fn the_map_grows_with_its_notes_and_routines() {
    let Fixture { home, .. } = &Fixture::writable();
    let (mut browser, mut client) = (Browser::at(home, "learned"), home.client());
    browser.see("Nothing has been learned");
    for label in ["Settings", "Network & internet"] {
        client.succeeds("tap", json!({"label": label}));
    }
    client.succeeds("save_routine", json!({"name": "look"}));
    client.succeeds("remember", json!({"note": HOSTILE}));
    browser.step(&["find", ".map text:text('Network & internet')"]);
    browser.see(HOSTILE);
    browser.see("launch_app");
    browser.picture("learned");
    browser.click("button", "Forget look");
    browser.step(&["miss", "launch_app"]);
    assert!(!home.succeeds(&["learned", "list"]).contains("look"));
}

fn named_client(home: &Home, name: &str) -> Client {
    Client::start(&mut home.command(&["stdio", "--client", name]), Era::Sessions)
}

/// Each change keeps the manifest's length.
fn install(home: &Home, changes: &[(&str, &str)]) {
    let source = include_str!("../distribution/greeter.wat").to_owned();
    let source = changes.iter().fold(source, |source, (old, new)| source.replace(old, new));
    let path = home.path().join("greeter.wasm");
    fs::write(&path, wat::parse_str(source).unwrap()).unwrap();
    home.succeeds(&["pack", "install", text(&path)]);
}

fn screenshot_id(home: &Home) -> String {
    let items = home.json(&["library", "search"]);
    let found = items.as_array().unwrap().iter().find(|item| item["kind"] == "screenshot");
    found.unwrap()["id"].as_str().unwrap().into()
}
