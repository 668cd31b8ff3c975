//! The commands, their exit statuses and the host behind them.

use std::fs;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::{Client, Era, Fixture, Output, SERIAL, assert_mentions, eventually};

#[test]
fn the_demo_runs_in_a_home_of_its_own_and_saves_a_picture() {
    let Fixture { home, phone, .. } = &Fixture::new();
    let picture = home.path().join("demo.jpg");
    let printed = home.succeeds(&["demo", "--output", picture.to_str().unwrap()]);
    assert_mentions(&printed, &["> tap", "你好", "Welcome, Ada", "switch on \"Dark theme\""]);
    assert!(fs::read(picture).unwrap().starts_with(b"\xff\xd8"));
    assert!(phone.take_events().is_empty() && !home.path().join("tapgate.db").exists());
}

#[test]
fn virtual_mode_sees_no_real_phone_and_leaves_the_real_switch_off() {
    let Fixture { home, phone, .. } = &Fixture::new();
    home.prepare_virtual();
    let mut command = home.command(&["stdio", "--virtual"]);
    let mut client = Client::start(command.env("ANDROID_SERIAL", "real"), Era::Sessions);
    assert_mentions(&client.succeeds("tap", json!({"label": "Settings"})), &["Bluetooth"]);
    assert_mentions(&home.succeeds(&["activity", "--virtual"]), &["tap"]);
    assert_eq!(phone.take_events(), []);
    assert_eq!(home.json(&["status"])["writes"], false);
}

#[test]
fn exit_statuses_tell_done_from_refused_from_wrong_usage() {
    let Fixture { home, .. } = &Fixture::new();
    for (arguments, status) in [
        (&["call", "screen"][..], 0),
        (&["doctor"], 0),
        (&["call", "tap", r#"{"label": "Notes"}"#], 1),
        (&["call", "no_such_tool"], 1),
        (&["pause", "--device", "nope"], 1),
        (&["call", "tap", "{label"], 2),
        (&["call", "tap", "[]"], 2),
        (&["writes", "maybe"], 2),
        (&["permit", "tap"], 2),
        (&[], 2),
        (&["stop"], 0),
        (&["stop"], 0),
    ] {
        assert_eq!(home.run(arguments).status, status, "{arguments:?}");
    }
}

#[test]
fn listings_come_as_text_or_json() {
    let Fixture { home, .. } = &Fixture::new();
    let picture = home.path().join("shot.jpg");
    home.succeeds(&["call", "screenshot", "--output", picture.to_str().unwrap()]);
    assert_eq!(fs::read(picture).unwrap(), home.client().call("screenshot", json!({})).picture().jpeg);
    for (command, pointer, expected) in [
        (&["status"][..], "/devices/0/serial", SERIAL),
        (&["devices"], "/0/driver/name", "helper"),
        (&["activity"], "/0/tool", "screenshot"),
        (&["permissions"], "/tools/0/rule", "allow"),
        (&["tools"], "/0/pack", "host"),
        (&["call", "screenshot"], "/content/1/mimeType", "image/jpeg"),
    ] {
        assert_eq!(home.json(command).pointer(pointer), Some(&expected.into()), "{command:?}");
        assert_mentions(&home.succeeds(command), &[expected]);
    }
}

#[test]
fn a_broken_config_or_variable_is_named_and_the_host_lives_on() {
    let Fixture { home, .. } = &Fixture::new();
    home.configure("\ndriver = \"fast\"");
    let mut client = home.client();
    assert_mentions(&client.fails("screen", json!({})), &["config.toml", "line 2", "`driver`", "Correct"]);
    let status: Value = serde_json::from_str(&home.fails(&["status", "--json"])).unwrap();
    home.succeeds(&["writes", "off"]);
    home.configure("\u{feff}driver = \"shell\"\r\n");
    client.succeeds("screen", json!({}));

    let output = Output::of(home.command(&["devices"]).env("ADB_SERVER_SOCKET", "tcp:a:b"));
    assert!(output.status == 1 && output.stderr.contains("ADB_SERVER_SOCKET"), "{output:?}");
    assert_eq!(home.json(&["status"])["pid"], status["pid"]);
}

#[test]
fn serve_takes_over_and_a_shim_survives_its_being_killed() {
    let Fixture { home, .. } = &Fixture::new();
    let mut client = home.client();
    let mut host = home.command(&["serve"]).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    eventually("it is the host", || {
        home.run(&["status"]).stdout.contains(&format!("process {})", host.id()))
    });
    assert_mentions(&home.fails(&["serve"]), &["tapgate stop"]);

    let waiting = client.begin_call("wait_for", json!({"label": "Never", "timeout_ms": 60_000}));
    client.tools();
    host.kill().unwrap();
    host.wait().unwrap();
    assert_mentions(&client.answer(waiting).text, &["host stopped during this call"]);
    client.succeeds("screen", json!({}));
}

#[cfg(unix)]
#[test]
fn the_home_is_its_owners_alone() {
    use std::os::unix::fs::PermissionsExt;

    let Fixture { home, .. } = &Fixture::new();
    fs::set_permissions(home.path(), fs::Permissions::from_mode(0o755)).unwrap();
    home.succeeds(&["status"]);
    assert_eq!(home.path().metadata().unwrap().permissions().mode() & 0o777, 0o700);
}
