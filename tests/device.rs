//! The `device` pack.

use serde_json::json;
use tapgate_virtual_phone::Event;

use crate::support::{Fixture, SERIAL, assert_mentions, with_each_driver};

const NOTES: &str = "dev.tapgate.notes";
const SIGN_IN: &str = "dev.tapgate.signin";

#[test]
fn the_phone_describes_itself_and_opens_its_shade() {
    with_each_driver(|Fixture { phone, .. }, client| {
        phone.launch(NOTES);
        phone.set_battery(41);
        let facts =
            ["Virtual Phone", "API level: \"34\"", "1080x2400 device pixels at 420 dpi", "on, unlocked"];
        assert_mentions(&client.succeeds("device_info", json!({})), &facts);
        assert_eq!(
            client.succeeds("battery", json!({})),
            "41%, charging, on USB power, health good, 25.0 °C, 4200 mV"
        );
        assert_mentions(&client.succeeds("foreground_app", json!({})), &[NOTES, "version \"1.0\""]);

        phone.notify(NOTES, "Reminder", "Buy milk");
        assert_mentions(&client.succeeds("open_notifications", json!({})), &["Reminder: Buy milk"]);
        assert_eq!(phone.take_events(), [Event::OpenShade]);
        phone.lock();
        assert_mentions(&client.succeeds("device_info", json!({})), &["on, locked"]);
    });
}

#[test]
fn notifications_are_listed_and_waited_for() {
    let Fixture { home, phone, .. } = &Fixture::writable();
    let mut client = home.client();
    phone.notify(NOTES, "Reminder", "Buy \"milk\"\nand eggs");
    let reminder = r#"dev.tapgate.notes "Reminder" "Buy \"milk\"\nand eggs""#;
    assert_eq!(client.succeeds("notifications", json!({})), reminder);
    assert_eq!(client.succeeds("wait_for_notification", json!({"text": "MILK"})), reminder);
    for old in [json!({"timeout_ms": 0}), json!({"text": "milk", "new": true, "timeout_ms": 0})] {
        assert_mentions(&client.fails("wait_for_notification", old), &["`timeout_ms`"]);
    }
    let waiting = client.begin_call("wait_for_notification", json!({"app": "sign in", "timeout_ms": 60_000}));
    assert_eq!(client.succeeds("notifications", json!({"app": SIGN_IN})), "There is no such notification.");
    phone.notify(SIGN_IN, "Code", "4711");
    assert_eq!(client.answer(waiting).text, "dev.tapgate.signin \"Code\" \"4711\"");
}

#[test]
fn notifications_hold_no_blocked_app_and_no_secret() {
    let Fixture { home, phone, .. } = &Fixture::writable();
    home.keep_secret(SIGN_IN, "hunter22");
    home.succeeds(&["app", "block", NOTES]);
    phone.notify(NOTES, "Diary", "private");
    phone.notify(SIGN_IN, "Saved", "hunter22");
    let mut client = home.client();
    assert_eq!(client.succeeds("notifications", json!({})), "dev.tapgate.signin \"Saved\" \"••••••••\"");
    client.fails("wait_for_notification", json!({"text": "hunter", "timeout_ms": 0}));
    assert_mentions(&client.fails("open_notifications", json!({})), &["blocked"]);
    client.fails("set_app_locale", json!({"app": NOTES, "locale": "fr"}));
    assert_eq!(phone.take_events(), []);
}

#[test]
fn settings_change_and_read_back() {
    let Fixture { home, phone, .. } = &Fixture::writable();
    let mut client = home.client();
    for (name, value, shown, table, key, stored) in [
        ("brightness", json!(40), "40", "system", "screen_brightness", "40"),
        ("auto_brightness", json!(true), "on", "system", "screen_brightness_mode", "1"),
        ("screen_timeout_ms", json!("60000"), "60000", "system", "screen_off_timeout", "60000"),
        ("font_scale", json!(1.3), "1.3", "system", "font_scale", "1.3"),
        ("animation_scale", json!(0), "0.0", "global", "animator_duration_scale", "0.0"),
        ("dark_mode", json!("On"), "on", "secure", "ui_night_mode", "2"),
        ("wifi", json!("off"), "off", "global", "wifi_on", "0"),
        ("airplane_mode", json!("on"), "on", "global", "airplane_mode_on", "1"),
    ] {
        client.succeeds("set_setting", json!({"name": name, "value": value}));
        assert_eq!(phone.setting(table, key).as_deref(), Some(stored));
        assert_eq!(client.succeeds("get_setting", json!({"name": name})), format!("{name}: {shown}"));
    }
    assert_mentions(&client.succeeds("get_setting", json!({})), &["brightness: 40", "show_touches: off"]);

    client.succeeds("rotate", json!({"orientation": "landscape"}));
    assert_eq!(phone.rotation_lock(), Some(1));
    client.succeeds("rotate", json!({"orientation": "auto", "observe": "none"}));
    assert_eq!(phone.rotation_lock(), None);
    client.succeeds("keep_awake", json!({}));
    assert_eq!(phone.setting("global", "stay_on_while_plugged_in").unwrap(), "7");
    client.succeeds("set_app_locale", json!({"app": "notes", "locale": "zh_CN"}));
    assert_eq!(phone.locales(NOTES), "zh-CN");
    client.succeeds("set_app_locale", json!({"app": "notes", "locale": "system"}));
    assert_eq!(phone.locales(NOTES), "");

    phone.take_events();
    assert_mentions(&client.fails("set_setting", json!({"name": "brightness", "value": 900})), &["1 to 255"]);
    assert_mentions(&client.fails("set_setting", json!({"name": "adb_enabled", "value": 0})), &["name"]);
    assert_mentions(
        &client.fails("set_app_locale", json!({"app": NOTES, "locale": "f r"})),
        &["language tag"],
    );
    assert_eq!(phone.take_events(), []);
}

#[test]
fn cutting_a_wireless_link_asks_first() {
    let Fixture { home, server, phone } = &Fixture::writable();
    server.attach_route("127.0.0.1:5555", phone);
    server.detach(SERIAL);
    let mut client = home.client();
    for (name, value) in [("wifi", "off"), ("airplane_mode", "on")] {
        let (request, answer) =
            home.answering(&mut client, "set_setting", json!({"name": name, "value": value}), "no");
        assert_mentions(request["action"].as_str().unwrap(), &[name, "cut the link"]);
        assert!(answer.is_error && phone.take_events().is_empty());
    }
    client.succeeds("set_setting", json!({"name": "wifi", "value": "on"}));
    home.answering(&mut client, "set_setting", json!({"name": "wifi", "value": "off"}), "yes");
    assert_eq!(phone.is_checked("Wi-Fi"), Some(false));
}

#[test]
fn settings_are_undone_unless_they_have_changed_since() {
    let Fixture { home, phone, .. } = &Fixture::writable();
    let mut client = home.client();
    let all = client.succeeds("get_setting", json!({}));
    let changes = [
        ("set_setting", json!({"name": "animation_scale", "value": 0})),
        ("set_setting", json!({"name": "show_touches", "value": "on"})),
        ("set_setting", json!({"name": "dark_mode", "value": "on"})),
        ("keep_awake", json!({})),
        ("set_app_locale", json!({"app": NOTES, "locale": "fr"})),
        ("rotate", json!({"orientation": "landscape", "observe": "none"})),
    ];
    for (tool, arguments) in &changes {
        client.succeeds(tool, arguments.clone());
    }
    assert_mentions(&client.succeeds("undo", json!({})), &["Set rotation"]);
    home.succeeds(&["stop"]);
    for _ in 1..changes.len() {
        home.succeeds(&["undo"]);
    }
    assert_eq!(home.client().succeeds("get_setting", json!({})), all);
    assert_eq!((phone.locales(NOTES), phone.setting("system", "show_touches")), (String::new(), None));

    let mut client = home.client();
    client.succeeds("set_setting", json!({"name": "brightness", "value": 40}));
    home.succeeds(&["call", "set_setting", r#"{"name": "brightness", "value": 50}"#]);
    assert_mentions(&client.fails("undo", json!({})), &["changed since"]);
    assert_eq!(phone.setting("system", "screen_brightness").unwrap(), "50");
}
