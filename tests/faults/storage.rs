//! A full disk, a database that cannot be trusted, and the homes of released versions.

use std::fs;
use std::path::Path;

use serde_json::json;

use crate::support::{Fixture, Home, SmallDisk, assert_mentions};

#[test]
#[ignore = "needs root on Linux, to mount a small tmpfs"]
fn on_a_full_disk_nothing_is_acknowledged_that_was_not_kept() {
    let Fixture { home, .. } = &Fixture::new();
    let disk = SmallDisk::at(home.path(), 200);
    home.prepare();
    home.succeeds(&["permit", "tap", "deny"]);
    let mut client = home.client();
    let (before, filler) = (home.json(&["permissions"]), disk.fill(0));
    for change in [&["writes", "on"][..], &["permit", "tap", "allow"], &["token", "create", "late"]] {
        assert_mentions(&home.fails(change), &["Nothing was changed", "space"]);
    }
    assert_mentions(&client.succeeds("screen", json!({})), &["Settings"]);
    assert_mentions(&client.fails("screenshot", json!({"save": true})), &["space"]);
    assert_eq!(home.json(&["permissions"]), before);
    home.succeeds(&["stop"]);
    assert_eq!(home.json(&["permissions"]), before);

    fs::remove_file(filler).unwrap();
    home.succeeds(&["writes", "on"]);
    client.succeeds("screenshot", json!({"save": true}));
    assert_mentions(&client.fails("tap", json!({"label": "Settings"})), &["refused"]);
    home.succeeds(&["stop"]);
}

#[test]
fn a_damaged_or_newer_database_is_refused_and_left_untouched() {
    const PAGE: usize = 4096;
    const FORMAT_VERSION: usize = 63;
    let Fixture { home, .. } = &Fixture::writable();
    home.succeeds(&["call", "screenshot", r#"{"save": true}"#]);
    for (file, command) in [("tapgate.db", &["status"][..]), ("library/index.db", &["library", "list"])] {
        home.succeeds(&["stop"]);
        let path = home.path().join(file);
        let whole = fs::read(&path).unwrap();
        let with = |range: std::ops::Range<usize>| {
            let mut bytes = whole.clone();
            bytes[range].fill(99);
            bytes
        };
        let mut cases = vec![
            (with(FORMAT_VERSION..FORMAT_VERSION + 1), "newer tapgate"),
            (Vec::new(), "backup"),
            (with(0..PAGE), "backup"),
            (with(PAGE..whole.len()), "backup"),
            (whole[..whole.len() / 2].to_vec(), "backup"),
        ];
        // Also where nothing is read at the start.
        cases.extend((file == "tapgate.db").then(|| (with(whole.len() - PAGE..whole.len()), "backup")));
        for (bytes, remedy) in cases {
            fs::write(&path, &bytes).unwrap();
            let name = path.file_name().unwrap().to_str().unwrap();
            assert_mentions(&home.fails(command), &[name, "left as it is", remedy]);
            assert_mentions(&home.fails(&["doctor"]), &[name]);
            home.succeeds(&["stop"]);
            assert!(fs::read(&path).unwrap() == bytes, "{file} was changed");
        }
        fs::write(&path, whole).unwrap();
        home.succeeds(command);
    }
}

/// `tests/homes/README.md` says what it holds.
#[test]
fn a_home_that_the_first_release_wrote_opens_whole() {
    let Fixture { home, phone, .. } = &Fixture::new();
    copy(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/homes/0.1.0"), home.path());
    let lists = |command: &[&str], parts: &[&str]| assert_mentions(&home.succeeds(command), parts);
    lists(&["devices"], &["kitchen"]);
    lists(&["disconnect", "192.0.2.1:5555"], &["forgotten"]);
    lists(&["permissions"], &["com.example.bank", "nightly"]);
    lists(&["token", "list"], &["assistant"]);
    lists(&["secret", "list"], &["password", "dev.tapgate.signin"]);
    lists(&["activity"], &["save_routine", "tapgate pack approve"]);
    lists(&["server", "list"], &["files"]);
    lists(&["pack", "show", "old"], &["1.1.0"]);
    lists(&["library", "search", "Bluetooth", "--bundle", "Release/Crashes"], &["tapgate://", "flaky"]);
    check_tools(home);
    assert_eq!(phone.field("password").as_deref(), Some("correct horse"));
    lists(&["undo"], &["Release/Crashes"]);
}

fn check_tools(home: &Home) {
    let mut client = home.client();
    assert_eq!(client.succeeds("old_run", json!({"do": "get pack kept"})), "kept");
    assert_mentions(&client.fails("swipe", json!({"direction": "up"})), &["refused"]);
    assert_mentions(&client.succeeds("guide", json!({})), &["Bluetooth is flaky"]);
    client.succeeds("get_thumbnail", json!({"item": home.json(&["library", "list"])[0]["link"]}));
    assert_mentions(&client.succeeds("go_to", json!({"destination": "Network & internet"})), &["Airplane"]);
    client.succeeds("press_key", json!({"key": "home"}));
    assert_mentions(&client.succeeds("run_routine", json!({"name": "network"})), &["Airplane"]);
    client.succeeds("launch_app", json!({"app": "dev.tapgate.signin"}));
    client.succeeds("type_text", json!({"id": "password", "secret": "password"}));
}

fn copy(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        let target = to.join(entry.file_name());
        if entry.path().is_dir() {
            copy(&entry.path(), &target);
        } else {
            fs::copy(entry.path(), target).unwrap();
        }
    }
}
