//! The `debug` pack's logs, crashes and package operations.

use std::fs;
use std::path::Path;

use serde_json::json;

use crate::support::{Fixture, assert_mentions};

const NOTES: &str = "dev.tapgate.notes";
const SIGN_IN: &str = "dev.tapgate.signin";
const CAMERA: &str = "android.permission.CAMERA";

#[test]
fn logs_are_narrowed_and_stay_within_their_budget() {
    let Fixture { home, phone, .. } = &Fixture::writable();
    let mut client = home.client();
    phone.log(NOTES, 'D', "Sync", "one \u{1b}[2J");
    phone.log(NOTES, 'E', "Sync", "two Failed");
    phone.log(SIGN_IN, 'E', "Auth", "three");
    phone.log("", 'I', "ActivityManager", &format!("four {NOTES}"));
    for (arguments, expected) in [
        (json!({}), "one two three four"),
        (json!({"app": "notes"}), "one two four"),
        (json!({"level": "warning"}), "two three"),
        (json!({"pattern": "failed$|^auth"}), "two three"),
        (json!({"app": "notes", "level": "error", "pattern": "sync"}), "two"),
    ] {
        assert_eq!(first_words(&client.succeeds("logs", arguments.clone())), expected, "{arguments}");
    }
    let all = client.succeeds("logs", json!({}));
    assert!(all.starts_with("01-01 09:30:00.000 4230 D Sync: one  [2J\n"), "{all}");
    let since = json!({"since": all.rsplit_once("Mark: ").unwrap().1});
    assert_mentions(&client.succeeds("logs", since.clone()), &["No lines match."]);
    phone.log(NOTES, 'I', "Sync", "five");
    assert_eq!(first_words(&client.succeeds("logs", since)), "five");

    (0..1000).for_each(|number| phone.log(NOTES, 'I', "Flood", &format!("line {number}")));
    let newest = client.succeeds("logs", json!({"max_bytes": 1000}));
    assert!(newest.len() <= 1100 && newest.contains("line 999") && newest.contains("left out"), "{newest}");
    assert_mentions(&client.fails("logs", json!({"pattern": "a("})), &["`pattern`", "unclosed group"]);
    assert_mentions(&client.fails("logs", json!({"since": "yesterday"})), &["`since`", "mark"]);
}

#[test]
fn each_crash_is_one_entry() {
    let Fixture { home, phone, .. } = &Fixture::writable();
    let mut client = home.client();
    assert_mentions(&client.succeeds("crashes", json!({})), &["No crashes match."]);
    phone.log(NOTES, 'E', "AndroidRuntime", &java_crash(NOTES));
    phone.log(SIGN_IN, 'F', "libc", "Fatal signal 11 (SIGSEGV)");
    phone.log("", 'E', "ActivityManager", &format!("ANR in {SIGN_IN}\nPID: 4220\nReason: Input timed out"));
    let all = client.succeeds("crashes", json!({}));
    assert_eq!(all.lines().filter(|line| !line.starts_with(' ')).count(), 4, "{all}");
    let java = "Java crash in dev.tapgate.notes (pid 4230) at 01-01 09:30:00.000: java.lang.Error: boom";
    assert_mentions(
        &all,
        &[java, "at Main.run", "Native crash in dev.tapgate.signin", "ANR in dev.tapgate.signin"],
    );
    for narrowing in [json!({"app": "notes"}), json!({"pattern": "main\\.run"})] {
        let found = client.succeeds("crashes", narrowing);
        assert!(found.starts_with(java) && !found.contains(SIGN_IN), "{found}");
    }
}

#[test]
fn logs_hold_no_blocked_app_and_no_secret() {
    for hiding in [&["app", "block", NOTES][..], &["app", "allow", SIGN_IN]] {
        let Fixture { home, phone, .. } = &Fixture::writable();
        home.keep_secret(SIGN_IN, "hunter22");
        home.succeeds(hiding);
        phone.log(NOTES, 'I', "Diary", "private");
        phone.log(NOTES, 'E', "AndroidRuntime", &java_crash(NOTES));
        phone.log(
            "",
            'I',
            "ActivityManager",
            &format!("Displayed {NOTES}/.Main\nKilled 4230 (v.tapgate.notes)"),
        );
        phone.log("", 'E', "ActivityManager", &format!("ANR in {SIGN_IN}\n5% 4230/{NOTES}"));
        phone.log(SIGN_IN, 'I', "Auth", "password hunter22");
        let mut client = home.client();
        let (log, crashes) = (client.succeeds("logs", json!({})), client.succeeds("crashes", json!({})));
        assert_eq!(first_words(&log), "ANR password");
        assert!(log.contains("password ••••••••"), "{log}");
        assert!(crashes.starts_with("ANR in") && !crashes.contains("notes"), "{crashes}");
        assert_mentions(&client.succeeds("logs", json!({"pattern": "hunt"})), &["No lines match."]);
        client.fails("logs", json!({"app": NOTES}));
    }
}

#[test]
fn a_rule_for_one_app_holds_for_the_whole_log() {
    let Fixture { home, phone, .. } = &Fixture::writable();
    home.succeeds(&["permit", "logs", "deny", "--app", NOTES]);
    phone.log(NOTES, 'I', "Diary", "private");
    phone.log(SIGN_IN, 'I', "Auth", "public");
    assert_eq!(first_words(&home.client().succeeds("logs", json!({}))), "public");
}

#[test]
fn erasing_is_denied_until_the_owner_permits_it() {
    let Fixture { home, phone, .. } = &Fixture::writable();
    let mut client = home.client();
    assert_mentions(&client.succeeds("memory", json!({"app": "notes"})), &[NOTES, "46.9 MB"]);
    for tool in ["clear_app", "uninstall_app"] {
        let remedy = format!("tapgate permit {tool} allow");
        assert_mentions(&client.fails(tool, json!({"app": NOTES})), &[&remedy]);
        home.succeeds(&["permit", tool, "allow"]);
        assert_mentions(&client.fails(tool, json!({"app": "note"})), &["part of a name"]);
        home.succeeds(&["app", "block", NOTES]);
        client.fails(tool, json!({"app": NOTES}));
        home.succeeds(&["app", "unblock", NOTES]);
        assert_eq!(phone.take_events(), []);
        client.succeeds(tool, json!({"app": "Notes"}));
        assert_eq!(phone.take_events().len(), 1);
        assert_eq!(phone.is_installed(NOTES), tool == "clear_app");
    }
    assert_mentions(&client.fails("uninstall_app", json!({"app": "Settings"})), &["part of the system"]);
}

#[test]
fn a_grant_asks_first() {
    let Fixture { home, phone, .. } = &Fixture::writable();
    let mut client = home.client();
    let camera = json!({"app": "notes", "permission": "camera"});
    for word in ["no", "yes"] {
        let (request, _) = home.answering(&mut client, "grant_permission", camera.clone(), word);
        assert_eq!((&request["action"], &request["app"]), (&json!(format!("grant {CAMERA}")), &json!(NOTES)));
        assert_eq!(phone.is_granted(NOTES, CAMERA), word == "yes");
    }
    home.succeeds(&["permit", "grant_permission", "allow"]);
    client.succeeds("grant_permission", json!({"app": NOTES, "permission": CAMERA, "revoke": true}));
    assert!(!phone.is_granted(NOTES, CAMERA));
    assert_mentions(
        &client.fails("grant_permission", json!({"app": NOTES, "permission": "CAMRA"})),
        &[CAMERA],
    );
}

#[test]
fn a_grant_is_undone_unless_it_has_changed_since() {
    let Fixture { home, phone, .. } = &Fixture::writable();
    home.succeeds(&["permit", "grant_permission", "allow"]);
    home.succeeds(&["permit", "clear_app", "allow"]);
    let (mut client, camera) = (home.client(), json!({"app": NOTES, "permission": CAMERA}));
    client.succeeds("grant_permission", camera.clone());
    assert_mentions(&client.succeeds("undo", json!({})), &["Granted", CAMERA]);
    assert!(!phone.is_granted(NOTES, CAMERA));
    client.succeeds("grant_permission", camera);
    client.succeeds("clear_app", json!({"app": NOTES}));
    assert_mentions(&client.fails("undo", json!({})), &["changed since"]);
}

#[test]
fn logs_and_crashes_are_saved_uncut_with_writes_off() {
    let Fixture { home, phone, .. } = &Fixture::new();
    let mut client = home.client();
    phone.log(NOTES, 'I', "Sync", "earliest");
    phone.log(NOTES, 'E', "AndroidRuntime", &java_crash(NOTES));
    for (tool, cut) in [("logs", "earliest"), ("crashes", "at Main.run")] {
        home.succeeds(&["permit", tool, "allow"]);
        let shown = client.succeeds(tool, json!({"app": "notes", "max_bytes": 100, "save": true}));
        assert!(shown.contains("Saved as tapgate://items/") && !shown.contains(cut), "{shown}");
    }
    let saved = texts_under(&home.path().join("library"));
    assert_eq!(saved.iter().filter(|text| text.contains("earliest")).count(), 2, "{saved:#?}");
    assert!(saved.iter().any(|text| text.starts_with("Java crash") && text.contains("at Main.run")));
}

fn texts_under(path: &Path) -> Vec<String> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| texts_under(&entry.unwrap().path())).collect(),
        Err(_) => fs::read_to_string(path).into_iter().collect(),
    }
}

fn java_crash(package: &str) -> String {
    format!(
        "FATAL EXCEPTION: main\nProcess: {package}, PID: 4230\njava.lang.Error: boom\n\tat Main.run(Main.java:1)"
    )
}

/// Of each logged message.
fn first_words(log: &str) -> String {
    let lines = log.lines().filter(|line| line.starts_with("01-01"));
    lines.filter_map(|line| line.split_once(": ")?.1.split(' ').next()).collect::<Vec<_>>().join(" ")
}
