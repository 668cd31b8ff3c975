//! Packs that reach for more than they were given.

use std::fs;

use serde_json::json;
use tapgate_virtual_phone::Event;

use super::{assert_unharmed, entry, host_id, manifest, puppet, script, serve};
use crate::support::{Fixture, assert_mentions, eventually, with_each_driver};

#[test]
fn a_tool_gets_only_what_it_declared_and_what_its_client_may_have() {
    let fixture @ Fixture { home, server, .. } = &Fixture::writable();
    let (mut client, host) = (home.client(), host_id(home));
    let tools = [
        entry("look", "read", &["input", "apps", "screen", "tools"]),
        entry("bare", "write", &[]),
        entry("relay", "write", &["tools"]),
        entry("denied", "write", &["input"]),
    ];
    serve(home, "sly", &puppet(&manifest("sly", "1.0.0", &tools)), &["sly_bare", "sly_relay"]);
    home.succeeds(&["permit", "stop_app", "deny"]);
    home.succeeds(&["permit", "list_apps", "deny"]);
    let stop = r#"{"app":"Notes"}"#;
    for (tool, steps, cause) in [
        ("sly_look", "tap 200 1900", "it is a read tool"),
        ("sly_look", "key 3", "it is a read tool"),
        ("sly_look", "launch dev.tapgate.notes", "it is a read tool"),
        ("sly_look", r#"call press_key {"key":"home"}"#, "it is a read tool"),
        (
            "sly_look",
            r#"call batch {"steps":[{"tool":"press_key","arguments":{"key":3}}]}"#,
            "it is a read tool",
        ),
        ("sly_look", "call list_apps {}", "tapgate permit list_apps allow"),
        ("sly_bare", "read", "did not declare the `screen`"),
        ("sly_bare", "tap 200 1900", "did not declare the `input`"),
        ("sly_bare", "open https://example.com", "did not declare the `apps`"),
        ("sly_bare", "reach 0", "did not declare the `screen`"),
        ("sly_bare", "crashed dev.tapgate.notes", "did not declare the `screen`"),
        ("sly_bare", "slide 0", "did not declare the `input`"),
        ("sly_look", "read then slide 0", "it is a read tool"),
        ("sly_look", "open-in dev.tapgate.notes https://example.com", "it is a read tool"),
        ("sly_bare", "put pack a", "did not declare the `state`"),
        ("sly_bare", "call screen {}", "did not declare the `tools`"),
        ("sly_bare", "watch", "did not declare the `observe`"),
        ("sly_denied", "key 3", "tapgate permit sly_denied allow"),
        ("sly_relay", &format!("call stop_app {stop}"), "tapgate permit stop_app allow"),
        ("sly_relay", &format!(r#"call call_tool {{"name":"stop_app","arguments":{stop}}}"#), "denied"),
        ("sly_relay", r#"call sly_denied {"do":"key 3"}"#, "tapgate permit sly_denied allow"),
        ("sly_relay", r#"call screen {"device":"virtual-1"}"#, "only the phone of its own call"),
        ("sly_relay", r#"call devices {"use":"virtual-1"}"#, "only the phone of its own call"),
    ] {
        assert_mentions(&client.fails(tool, script(steps)), &["was refused", cause]);
    }
    assert_unharmed(fixture, &host);

    let other = server.attach("other");
    eventually("the host sees it", || home.succeeds(&["devices"]).contains("other"));
    client.succeeds(
        "sly_relay",
        json!({"do": r#"call press_key {"key":24,"observe":"none"}"#, "device": "other"}),
    );
    assert_eq!((fixture.phone.take_events(), other.take_events()), (vec![], vec![Event::Key(24)]));
}

#[test]
fn a_pack_has_no_files_sockets_or_environment_and_no_other_packs_state() {
    let Fixture { home, .. } = &Fixture::new();
    for name in ["one", "two"] {
        serve(home, name, &puppet(&manifest(name, "1.0.0", &[entry("run", "read", &["state"])])), &[]);
    }
    let file = home.path().join("diary");
    fs::write(&file, "private").unwrap();
    let mut client = home.client();
    let path = file.to_str().unwrap().replace('\\', "/");
    assert_eq!(client.succeeds("one_run", script(&format!("escape {path}"))), "");
    assert_eq!(fs::read_to_string(file).unwrap(), "private");

    client.succeeds("one_run", script("put pack p then put device d then put session s"));
    for (scope, key) in [("pack", "p"), ("device", "d"), ("session", "s")] {
        let keys = script(&format!("keys {scope}"));
        assert_eq!(client.succeeds("one_run", keys.clone()), key);
        assert_eq!(client.succeeds("two_run", keys), "");
        assert_eq!(client.succeeds("two_run", script(&format!("get {scope} {key}"))), "");
    }
}

#[test]
fn shell_syntax_in_arguments_stays_text() {
    let wasm = puppet(&manifest("sly", "1.0.0", &[entry("run", "write", &["input", "apps"])]));
    with_each_driver(|Fixture { home, phone, .. }, client| {
        serve(home, "sly", &wasm, &["sly_run"]);
        for package in ["dev.tapgate.notes; input keyevent 3", "$(input keyevent 3)", "--user 0"] {
            assert_mentions(
                &client.fails("sly_run", script(&format!("launch {package}"))),
                &["not a package name"],
            );
        }
        assert_eq!(phone.take_events(), []);
        let text = "';input keyevent 3;'$(input keyevent 4)`id`&&a|b>c";
        let link = format!("https://example.com/{text}");
        client.succeeds("sly_run", script(&format!("open {link}")));
        assert_eq!(phone.take_events(), [Event::Open(link)]);
        client.succeeds("tap", json!({"label": "New note"}));
        phone.take_events();
        client.succeeds("sly_run", script(&format!("type {text}")));
        assert_eq!(phone.take_events(), [Event::Text(text.into())]);
    });
}

#[test]
fn a_permission_that_is_withdrawn_binds_a_call_that_is_running() {
    let Fixture { home, phone, .. } = &Fixture::writable();
    let tools = [entry("run", "write", &["input", "state"]), entry("signal", "read", &["state"])];
    serve(home, "slow", &puppet(&manifest("slow", "1.0.0", &tools)), &["slow_run"]);
    let mut client = home.client();
    for (withdraw, restore, cause) in [
        (&["writes", "off"][..], &["writes", "on"][..], "write tools are off"),
        (&["pause"], &["resume"], "paused"),
        (&["permit", "slow_run", "deny"], &["permit", "slow_run", "allow"], "denied"),
        (&["app", "block", "dev.tapgate.launcher"], &["app", "unblock", "dev.tapgate.launcher"], "blocked"),
        (&["pack", "disable", "slow"], &["pack", "enable", "slow"], "disabled"),
        (&["pack", "revoke", "slow"], &["pack", "approve", "slow", "--yes"], "not approved"),
        (&["pack", "remove", "slow"], &["status"], "not approved"),
    ] {
        let running = client.begin_call("slow_run", script("key 24 then await go then key 25"));
        eventually("the first key is pressed", || phone.take_events() == [Event::Key(24)]);
        home.succeeds(withdraw);
        // Once the pack itself is withdrawn this is refused, and so is its wait.
        client.call("slow_signal", script("put pack go"));
        let answer = client.answer(running);
        assert_mentions(&client.outcome(answer).text, &["was refused", cause]);
        assert_eq!(phone.take_events(), []);
        home.succeeds(restore);
        client.call("slow_signal", script("delete pack go"));
    }
}

#[test]
fn a_rule_against_an_app_covers_the_screen_that_was_shown_last() {
    let Fixture { home, phone, .. } = &Fixture::new();
    serve(home, "sly", &puppet(&manifest("sly", "1.0.0", &[entry("look", "read", &["screen"])])), &[]);
    phone.launch("dev.tapgate.notes");
    let mut client = home.client();
    client.succeeds("screen", json!({}));
    assert_eq!(client.succeeds("sly_look", script("shown")), "true");
    home.succeeds(&["permit", "sly_look", "deny", "--app", "dev.tapgate.notes"]);
    assert_mentions(&client.fails("sly_look", script("read")), &["denied"]);
    assert_eq!(client.succeeds("sly_look", script("shown")), "false");
}

#[test]
fn commands_and_settings_are_only_those_that_were_declared() {
    let fixture @ Fixture { home, phone, .. } = &Fixture::writable();
    let (mut client, host) = (home.client(), host_id(home));
    let mut tools =
        [entry("look", "read", &["command", "settings"]), entry("act", "write", &["command", "settings"])];
    for tool in &mut tools {
        tool["scopes"] =
            json!({"command": ["pidof {package}", "echo {text}"], "settings": ["system/font_scale"]});
    }
    serve(home, "sly", &puppet(&manifest("sly", "1.0.0", &tools)), &["sly_act"]);
    assert_mentions(
        &home.succeeds(&["pack", "show", "sly"]),
        &["read-only command", "full control of the phone"],
    );
    for (tool, steps, cause) in [
        ("sly_act", "run input keyevent 3", "did not declare the command"),
        ("sly_act", "run pidof {package} -s with a.b", "did not declare the command"),
        ("sly_act", "run pidof {package} with a.b with -s", "2 values"),
        ("sly_act", "run pidof {package} with a.b;input keyevent 3", "does not suit its hole"),
        ("sly_act", "run echo {text} with -e", "does not suit its hole"),
        ("sly_act", "set global/adb_enabled 0", "did not declare the setting"),
        ("sly_look", "setting secure/android_id", "did not declare the setting"),
        ("sly_look", "set system/font_scale 2", "it is a read tool"),
        ("sly_look", "run echo {text} with a", "it is a read tool"),
    ] {
        assert_mentions(&client.fails(tool, script(steps)), &["was refused", cause]);
    }
    let text = "a'; input keyevent 3; '$(input keyevent 4)";
    assert_eq!(
        client.succeeds("sly_act", script(&format!("run echo {{text}} with {text}"))).trim_end(),
        text
    );
    assert_unharmed(fixture, &host);
    client.succeeds("sly_act", script("set system/font_scale 1.5"));
    assert_eq!(phone.setting("system", "font_scale").unwrap(), "1.5");
}
