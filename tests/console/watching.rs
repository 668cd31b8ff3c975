//! Requests and the activity log, in Chromium.

use serde_json::json;

use super::browser::Browser;
use super::named_client;
use crate::support::{Fixture, SERIAL, assert_mentions, eventually};

#[test]
#[ignore = "needs Chromium and Node.js 26"]
fn each_request_gets_its_own_answer_and_a_yes_that_fails_says_so() {
    let Fixture { home, phone, .. } = &Fixture::writable();
    home.configure_quietly("ask_seconds = 600");
    let (mut browser, mut client) = (Browser::at(home, "phones"), named_client(home, "assistant"));
    client.succeeds("tap", json!({"label": "Settings"}));
    client.succeeds("tap", json!({"label": "Battery"}));
    browser.see("label “Battery”");
    browser.find(".phone .tap");
    client.succeeds("tap", json!({"label": "Network & internet"}));
    browser.find(".phone:has(.box):not(:has(.tap))");
    client.succeeds("press_key", json!({"key": "back"}));

    home.succeeds(&["permit", "tap", "ask"]);
    let mut calls = Vec::new();
    for waiting in 1..=2 {
        calls.push(client.begin_call("tap", json!({"label": "Bluetooth"})));
        browser.find(&format!(".request:nth-of-type({waiting}) .tap"));
    }
    browser.picture("phones");
    browser.click("link", "Requests 2");
    browser.picture("requests");
    browser.press("Deny");
    browser.find("main:has(.request):not(:has(.request + .request))");
    browser.assert_focus_is_kept();
    browser.press("Allow once");
    for (call, is_refused) in calls.into_iter().zip([true, false]) {
        let result = client.answer(call);
        assert_eq!(client.outcome(result).is_error, is_refused);
    }
    assert_eq!(phone.is_checked("Bluetooth"), Some(true));

    client.begin_call("tap", json!({"label": "Bluetooth"}));
    browser.see("s to answer");
    phone.launch("dev.tapgate.notes");
    browser.press("Allow for this session");
    browser.told("but it was then refused. tap was refused: the screen changed");
    browser.click("link", "Phones");
    browser.find(".reason:has-text('the owner said no')");

    browser.click("link", "Permissions");
    browser.press("Revoke tap for assistant");
    browser.see("Nothing is.");
    browser.assert_focus_is_kept();
    assert_eq!(home.json(&["grants"]), json!([]));
}

#[test]
#[ignore = "needs Chromium and Node.js 26"]
fn the_log_is_searched_and_holds_still_while_it_is_read() {
    let Fixture { home, .. } = &Fixture::writable();
    home.succeeds(&["app", "block", "Notes"]);
    let mut client = named_client(home, "assistant");
    client.fails("launch_app", json!({"app": "Notes"}));
    for _ in 0..2 {
        client.succeeds("batch", json!({"steps": vec![json!({"tool": "devices"}); 60]}));
    }
    let mut browser = Browser::at(home, "activity");
    browser.find("tbody tr:nth-child(100)");
    assert_eq!(browser.count("td:has-text('launch_app')"), 0);
    browser.fill("Search the log", "NOTES launch");
    browser.find("tbody tr:only-child:has-text('launch_app app “Notes”'):has-text('is blocked') .badge:text('refused')");
    browser.step(&["choose", "Outcome", "failed"]);
    browser.see("No call matches");
    browser.step(&["choose", "Outcome", "any"]);
    browser.fill("Search the log", "");
    browser.step(&["choose", "Client", "owner"]);
    browser.find("tbody:has-text('tapgate writes'):not(:has-text('assistant'))");
    browser.step(&["choose", "Client", "any"]);
    browser.press("Show more calls");
    browser.see("launch_app");

    browser.read("scrollTo(0, 0)");
    browser.step(&["hover", "tbody tr:nth-child(3)"]);
    browser.read(
        "getSelection().selectAllChildren(window.row = document.querySelector('tbody tr:nth-child(3)'))",
    );
    let reading = "[row.isConnected, row.getBoundingClientRect().top, String(getSelection())]";
    let before = browser.read(reading);
    client.succeeds("list_apps", json!({}));
    browser.see("Show the new calls");
    assert_eq!(browser.read(reading), before);
    browser.press("Show the new calls");
    browser.see("list_apps");
    assert_eq!(browser.read("row.isConnected"), true);
}

#[test]
#[ignore = "needs Chromium and Node.js 26"]
fn a_change_is_told_in_words_and_undone_alone() {
    let Fixture { home, phone, .. } = &Fixture::writable();
    let mut client = home.client();
    for value in 1..=7 {
        client.succeeds("set_setting", json!({"name": "brightness", "value": value}));
    }
    client.fails("tap", json!({"label": "Nowhere"}));
    let mut browser = Browser::at(home, "activity");
    browser.find(&format!(".row:has-text('Changed screen brightness from 6 to 7'):has-text('{SERIAL}')"));
    browser.picture("activity");
    browser.press("Undo Changed screen brightness from 6 to 7");
    browser.told("Undid");
    assert_eq!(phone.setting("system", "screen_brightness").as_deref(), Some("6"));
    browser.press("Show more changes");
    assert_mentions(
        &browser.confirm("Forget Changed screen brightness from 1 to 2", "yes"),
        &["Keep this change"],
    );
    eventually("five are left", || browser.count(".row") == 5);
    assert_eq!(home.json(&["undo", "--list"]).as_array().unwrap().len(), 5);
}
