//! What holds on every page, in Chromium: getting in, the host's state, errors and text.

use std::fs;

use serde_json::json;

use super::browser::Browser;
use super::{HOSTILE, named_client};
use crate::authoring::text;
use crate::support::{Fixture, SERIAL, assert_mentions};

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
    browser.step(&["find", "td strong"]);
    browser.see(&format!("</code>{HOSTILE}"));
    assert_eq!(browser.step(&["count", "b, img[src=x]"]), 0);
}

#[test]
#[ignore = "needs Chromium and Node.js 26"]
fn a_phone_is_paused_once_and_the_sidebar_says_so() {
    let Fixture { home, .. } = &Fixture::new();
    let (mut browser, mut client) = (Browser::at(home, "phones"), home.client());
    browser.see("Assistants may only look.");
    browser.click("switch", "Writes");
    browser.see("Assistants may tap");
    browser.press(&format!("Pause {SERIAL}"));
    browser.see("Every phone is paused");
    assert_mentions(&client.fails("press_key", json!({"key": "home"})), &["paused"]);
    // The button has kept the focus.
    browser.step(&["press", "Enter"]);
    browser.see("Assistants may tap");
    client.succeeds("press_key", json!({"key": "home"}));
    for (device, button) in
        [(&["--device", SERIAL][..], format!("Resume {SERIAL}")), (&[], "Resume all".into())]
    {
        home.succeeds(&[&["pause"], device].concat());
        browser.press(&button);
        assert_eq!(home.json(&["status"])["paused"], json!([]));
    }

    // Not every device counts its clicks, so the place of one is covered for a moment.
    let covering = "document.querySelector('.skip').dispatchEvent(new MouseEvent('click', \
        { bubbles: true, detail: 1, clientX: 600, clientY: 300 })); document.elementFromPoint(600, 300).className";
    assert_eq!(browser.read(covering), "shield");
    browser.step(&["focus", "button", "Skip to the page"]);
    browser.press("Skip to the page");
    browser.assert_focus_is_kept();
}

#[cfg(unix)]
#[test]
#[ignore = "needs Chromium and Node.js 26"]
fn a_host_that_is_suspended_or_stopped_is_not_shown_as_ready() {
    let Fixture { home, .. } = &Fixture::new();
    let mut browser = Browser::at(home, "phones");
    browser.see("ready");
    let suspended = crate::faults::brakes::Suspended::host_of(home);
    browser.see("The host is not answering");
    browser.miss("ready");
    drop(suspended);
    browser.see("ready");
    home.succeeds(&["stop"]);
    browser.see("The host has stopped. Run `tapgate console` for");
    browser.miss("ready");
}

#[test]
#[ignore = "needs Chromium and Node.js 26"]
fn errors_stay_with_their_cause_and_any_address_or_tab_gets_in() {
    let Fixture { home, .. } = &Fixture::new();
    let mut browser = Browser::at(home, "permissions");
    browser.fill("Name or package", "Nowhere");
    browser.press("Add the app");
    browser.see("No installed app is called");
    browser.fill("Name or package", "Notes");
    assert_eq!(browser.count("[role=alert]"), 0);

    // With a broken file, the switch fails.
    browser.click("link", "Clients");
    for way_out in [("button", "Close"), ("link", "Requests")] {
        home.configure("driver = ");
        browser.click("switch", "Serve HTTP");
        assert_eq!(browser.count(".notice.bad"), 1);
        home.configure_quietly("");
        browser.click(way_out.0, way_out.1);
        browser.find("body:not(:has(.notice))");
    }
    browser.see("Nothing is waiting");
    browser.picture("no-requests");

    browser.click("link", "Library");
    browser.see("Nothing is here");
    browser.step(&["go", "activity/100%"]);
    browser.see("Search the log");
    browser.step(&["reload"]);
    browser.see("Search the log");
    browser.step(&["tab", "packs/ui"]);
    browser.see("bundled with tapgate");
}

#[test]
#[ignore = "needs Chromium and Node.js 26"]
fn the_virtual_phones_console_says_how_to_reach_it() {
    let Fixture { home, .. } = &Fixture::new();
    home.prepare_virtual();
    let link = home.succeeds(&["console", "--print", "--virtual"]);
    let mut browser = Browser::blank();
    browser.step(&["open", &format!("{}/clients", link.trim())]);
    browser.see("tapgate setup CLIENT --virtual");
    browser.press("Copy the stdio configuration");
    assert_mentions(
        browser.read("navigator.clipboard.readText()").as_str().unwrap(),
        &[r#"["stdio","--virtual"]"#],
    );

    let mut stranger = Browser::blank();
    stranger.step(&["open", link.trim()]);
    stranger.see("Run `tapgate console --virtual`");
    home.succeeds(&["stop", "--virtual"]);
    browser.see("Run `tapgate console --virtual`");
}
