//! "Install this build, reproduce the crash, and give me a folder with the screenshots, the recording and the log."

use std::fs;

use serde_json::{Value, json};
use tapgate_virtual_phone::Event;

use crate::support::{Client, Fixture, assert_mentions, eventually, link_in};

const CRASHY: &str = "dev.tapgate.crashy";
pub const APK: &[u8] = b"PK\x03\x04 a build";

/// As a client that sees only the default tools has to call it.
#[track_caller]
fn unlisted(client: &mut Client, name: &str, arguments: Value) -> String {
    client.succeeds("call_tool", json!({"name": name, "arguments": arguments}))
}

#[test]
fn from_a_build_to_a_folder_of_evidence() {
    let Fixture { home, phone, .. } = &Fixture::writable();
    let work = home.allow_folder(&[("app-debug.apk", APK)]);
    let client = &mut home.client();
    let install = json!({"name": "install_app", "arguments": {"path": work.path().join("app-debug.apk")}});
    let (_, installed) = home.deciding(client, "call_tool", install, |action| {
        assert_mentions(action, &["install", "app-debug.apk", "1 file, 12 bytes"]);
        assert!(!phone.is_installed(CRASHY));
        "yes"
    });
    assert_mentions(&installed.text, &["Installed dev.tapgate.crashy"]);

    unlisted(client, "start_recording", json!({}));
    client.succeeds("launch_app", json!({"app": CRASHY}));
    let before = client.succeeds("screenshot", json!({"save": true}));
    client.succeeds("tap", json!({"label": "Crash"}));
    let after = client.succeeds("screenshot", json!({"save": true}));
    let video = unlisted(client, "stop_recording", json!({}));
    let crash = unlisted(client, "crashes", json!({"app": CRASHY, "save": true}));
    let items = [before, after, video, crash].map(|result| link_in(&result));
    let bundle = link_in(&unlisted(client, "create_bundle", json!({"name": "Crash on tap"})));
    unlisted(client, "move_items", json!({"items": items, "bundle": bundle}));
    unlisted(client, "export_items", json!({"items": [bundle], "folder": work.path()}));

    let files: Vec<_> =
        fs::read_dir(work.path().join("Crash on tap")).unwrap().map(|entry| entry.unwrap().path()).collect();
    let holding = |part: &[u8]| {
        let contents = files.iter().map(|file| fs::read(file).unwrap());
        contents.filter(|content| content.windows(part.len()).any(|window| window == part)).count()
    };
    // Two pictures with their trees, the video, and the crash with its log.
    assert_eq!(files.len(), 7, "{files:#?}");
    assert_eq!(
        [holding(b"JFIF"), holding(b"\"nodes\""), holding(b"moov"), holding(b"Exception")],
        [2, 2, 1, 2]
    );
    assert!(!phone.is_recording());
}

#[test]
fn splits_install_from_a_folder_or_the_library_and_one_yes_can_last_the_session() {
    let Fixture { home, phone, .. } = &Fixture::writable();
    let builds = home.allow_folder(&[
        ("app/base.apk", APK),
        ("app/zh.apk", APK),
        ("app/notes.txt", b"x"),
        ("bad.apk", b"no zip"),
    ]);
    let (client, app) = (&mut home.client(), builds.path().join("app"));
    let (_, swapped) = home.deciding(client, "install_app", json!({"path": app}), |_| {
        fs::write(app.join("zh.apk"), b"PK another build").unwrap();
        "yes"
    });
    assert!(swapped.text.contains("changed meanwhile") && !phone.is_installed(CRASHY), "{swapped:?}");
    assert!(!home.answering(client, "install_app", json!({"path": app}), "yes --session").1.is_error);

    let bundle = link_in(&home.succeeds(&["library", "create-bundle", "Build"]));
    home.succeeds(&["library", "import", app.to_str().unwrap(), "--bundle", "Build"]);
    client.succeeds("install_app", json!({"item": bundle}));
    client.succeeds("install_app", json!({"path": app.join("base.apk"), "splits": [app.join("zh.apk")]}));
    let installs =
        phone.take_events().into_iter().filter(|event| matches!(event, Event::Install { files: 2, .. }));
    assert_eq!(installs.count(), 3);
    assert_mentions(
        &client.fails("install_app", json!({"path": builds.path().join("bad.apk")})),
        &["NOT_APK"],
    );
    assert_mentions(&client.fails("install_app", json!({"path": app.join("notes.txt")})), &["no .apk file"]);
    assert_mentions(
        &client.fails("install_app", json!({"path": home.path().join("x.apk")})),
        &["allowed_folders"],
    );
    assert_eq!(phone.install_sessions(), 0);
}

#[test]
fn a_recording_ends_with_a_block_or_with_the_host() {
    let Fixture { home, phone, .. } = &Fixture::new();
    let mut client = home.client();
    client.succeeds("start_recording", json!({}));
    assert_mentions(&client.fails("start_recording", json!({})), &["already"]);
    home.succeeds(&["app", "block", "dev.tapgate.settings"]);
    eventually("the block ended the recording", || !phone.is_recording());
    assert_mentions(&client.fails("start_recording", json!({})), &["blocked"]);
    home.succeeds(&["app", "unblock", "dev.tapgate.settings"]);
    assert_mentions(&client.fails("stop_recording", json!({})), &["not being recorded"]);

    client.succeeds("start_recording", json!({}));
    assert!(phone.is_recording());
    home.succeeds(&["stop"]);
    eventually("the host's end ended the recording", || !phone.is_recording());
}
