//! What an action says of an app that is silent, frozen or gone.

use serde_json::json;
use tapgate_virtual_phone::Fault;

use crate::support::{Fixture, assert_mentions, with_each_driver};
use crate::testers_job::APK;

#[test]
fn a_change_is_seen_without_any_event() {
    let Fixture { home, phone, .. } = &Fixture::writable();
    let mut client = home.client();
    phone.set_fault(Fault::NoEvents, true);
    // Longer than a test waits for an answer, so sleeping to the time-out fails it.
    let waiting = client.begin_call("wait_for", json!({"label": "Bluetooth", "timeout_ms": 280_000}));
    assert_mentions(&client.succeeds("tap", json!({"label": "Settings"})), &["Network & internet"]);
    let answer = client.answer(waiting);
    assert!(answer.text.starts_with("Found"), "{answer:?}");
}

#[test]
fn an_action_says_that_the_app_stopped_responding() {
    let Fixture { home, phone, .. } = &Fixture::writable();
    let mut client = home.client();
    phone.launch("dev.tapgate.settings");
    phone.set_fault(Fault::AppFreezesAfterInput, true);
    assert_mentions(&client.succeeds("tap", json!({"label": "Battery"})), &["Tapped", "not responding"]);
    phone.take_events();
    assert_mentions(&client.fails("tap", json!({"label": "Battery"})), &["not responding"]);
    let gone = json!({"label": "Battery", "gone": true, "timeout_ms": 0});
    assert_mentions(&client.fails("wait_for", gone), &["not responding"]);
    assert_eq!((phone.take_events(), phone.helpers_running()), (vec![], 1));
    phone.thaw();
    assert_mentions(&client.succeeds("screen", json!({})), &["Battery"]);
}

#[test]
fn an_action_says_that_the_app_crashed_and_a_later_one_does_not() {
    with_each_driver(|Fixture { home, .. }, client| {
        let config = std::fs::read_to_string(home.path().join("config.toml")).unwrap();
        let work = home.allow_folder(&[("app.apk", APK)]);
        home.answering(client, "install_app", json!({"path": work.path().join("app.apk")}), "yes");
        home.configure(&config);
        client.succeeds("launch_app", json!({"app": "dev.tapgate.crashy"}));
        assert_mentions(&client.succeeds("tap", json!({"label": "Crash"})), &["dev.tapgate.crashy crashed"]);
        for (tool, arguments) in
            [("launch_app", json!({"app": "dev.tapgate.crashy"})), ("press_key", json!({"key": "home"}))]
        {
            let answer = client.succeeds(tool, arguments);
            assert!(!answer.contains("crashed"), "{answer}");
        }
    });
}
