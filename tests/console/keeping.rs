//! What has been learned, and the library, in Chromium.

use std::fs;

use serde_json::json;

use super::HOSTILE;
use super::browser::Browser;
use crate::authoring::text;
use crate::support::{Fixture, Home, eventually};

#[test]
#[ignore = "needs Chromium and Node.js 26"]
fn what_is_learned_follows_the_commands_and_is_forgotten_piece_by_piece() {
    let Fixture { home, .. } = &Fixture::writable();
    let mut browser = Browser::at(home, "learned");
    browser.see("Nothing has been learned");
    learn(home);
    browser.find(".map text:text('Network & internet')");
    browser.see(HOSTILE);
    browser.see("launch_app");
    let file = home.path().join("learned.json");
    home.succeeds(&["learned", "export", "-o", text(&file)]);
    home.succeeds(&["learned", "forget", "--all"]);
    browser.see("Nothing has been learned");
    home.succeeds(&["learned", "import", text(&file)]);

    browser.step(&["click on", "section:has(h2:text('dev.tapgate.settings')) summary"]);
    browser.picture("learned");
    browser.confirm("Forget the screen Network & internet", "yes");
    browser.find("main:has(.map text:text('Settings')):not(:has(.map text:text('Network & internet')))");
    browser.confirm("Forget this note", "yes");
    browser.miss(HOSTILE);
    browser.confirm("Forget look", "yes");
    browser.miss("launch_app");
    assert!(!home.succeeds(&["learned", "list"]).contains("look"));
}

#[test]
#[ignore = "needs Chromium and Node.js 26"]
fn an_app_is_forgotten_with_its_routines() {
    let Fixture { home, .. } = &Fixture::writable();
    learn(home);
    let mut browser = Browser::at(home, "learned");
    browser.confirm("Forget all about dev.tapgate.settings", "yes");
    let left = home.succeeds(&["learned", "list"]);
    assert!(!left.contains("look") && !left.contains("dev.tapgate.settings"), "{left}");
    browser.miss("launch_app");
}

#[test]
#[ignore = "needs Chromium and Node.js 26"]
fn the_library_keeps_its_place_and_follows_every_change() {
    let Fixture { home, .. } = &Fixture::writable();
    let (mut browser, mut client) = (Browser::at(home, "library"), home.client());
    browser.see("Nothing is here");
    let notes = tempfile::tempdir().unwrap();
    for number in 0..60 {
        fs::write(notes.path().join(format!("{number}.txt")), format!("pebble {number}")).unwrap();
    }
    home.succeeds(&["library", "import", text(notes.path())]);
    let bundle =
        |number| json!({"tool": "create_bundle", "arguments": {"name": format!("Release {number}")}});
    for numbers in [0..69, 69..138] {
        client.succeeds("batch", json!({"steps": Vec::from_iter(numbers.map(bundle))}));
    }
    client.succeeds("screenshot", json!({"save": true}));
    browser.find(".tile img");
    assert_eq!(
        browser.read("document.querySelector('.tile').getBoundingClientRect().bottom < innerHeight"),
        true
    );
    browser.picture("library");
    browser.step(&["choose", "Bundle", "Release 137"]);
    browser.see("Nothing matches");
    browser.step(&["choose", "Bundle", "Everything"]);

    let search = "Search names, tags and text, or give an id or a link";
    browser.fill(search, "pebble");
    browser.find(".tiles:not(:has(img))");
    browser.press("Show more");
    browser.step(&["hover", ".tile:nth-child(60)"]);
    let place = "[document.querySelector('[type=search]')?.value, document.querySelectorAll('.tile').length, scrollY]";
    let before = browser.read(place);
    for way_back in [&["back"][..], &["click", "link", "← Back to the library"]] {
        browser.step(&["click on", ".tile:nth-child(60)"]);
        browser.find(".preview pre");
        browser.step(way_back);
        eventually("the list is as it was", || browser.read(place) == before);
    }

    let found = home.json(&["library", "search"]);
    let shot = found.as_array().unwrap().iter().find(|item| item["kind"] == "screenshot").unwrap();
    let id = shot["id"].as_str().unwrap();
    for wanted in [id, shot["link"].as_str().unwrap()] {
        browser.fill(search, "boulder");
        browser.see("Nothing matches");
        browser.fill(search, wanted);
        browser.find(".tile:only-child img");
    }
    browser.step(&["click on", ".tile"]);
    browser.find(".preview img");
    for tag in ["grey", "round"] {
        browser.fill("Tag", tag);
        browser.press("Add the tag");
    }
    browser.picture("item");
    browser.press("Untag grey");
    browser.miss("Untag grey");
    browser.see("Untag round");

    browser.step(&["tab", &format!("library/{id}")]);
    browser.confirm("Delete", "yes");
    browser.find(".tile");
    browser.step(&["close"]);
    browser.find("main:has([role=alert]):not(:has(img, form))");
}

/// Two screens of Settings, a routine that goes through them, and a note.
fn learn(home: &Home) {
    let mut client = home.client();
    for label in ["Settings", "Network & internet"] {
        client.succeeds("tap", json!({"label": label}));
    }
    client.succeeds("save_routine", json!({"name": "look"}));
    client.succeeds("remember", json!({"note": HOSTILE, "about": "device"}));
}
