//! The `apps` pack, under both drivers.

use serde_json::json;
use tapgate_virtual_phone::Event;

use crate::support::{Fixture, assert_mentions, with_each_driver};

const NOTES: &str = "dev.tapgate.notes";

#[test]
fn apps_are_listed_launched_and_stopped_by_name() {
    with_each_driver(|Fixture { phone, .. }, client| {
        assert_mentions(&client.succeeds("list_apps", json!({})), &[NOTES, "dev.tapgate.signin"]);
        assert_mentions(&client.succeeds("list_apps", json!({"all": true})), &["dev.tapgate.launcher"]);
        assert_eq!(client.succeeds("list_apps", json!({"app": "sign in"})).lines().count(), 1);
        assert_mentions(&client.fails("launch_app", json!({"app": "Ntoes"})), &["`app`", NOTES, "list_apps"]);
        assert_mentions(&client.fails("stop_app", json!({"app": "tapgate"})), &["4 apps", NOTES]);

        assert_mentions(&client.succeeds("launch_app", json!({"app": "notes"})), &["New note"]);
        assert_mentions(&client.succeeds("stop_app", json!({"app": NOTES})), &["dev.tapgate.launcher"]);
        assert_eq!(phone.take_events(), [Event::Launch(NOTES.into()), Event::Stop(NOTES.into())]);
    });
}

#[test]
fn an_app_is_restarted_and_an_action_can_answer_with_a_picture() {
    with_each_driver(|Fixture { phone, .. }, client| {
        phone.launch(NOTES);
        let answer = client.call("launch_app", json!({"app": "Notes", "restart": true, "observe": "image"}));
        assert_mentions(&answer.text, &["Restarted"]);
        assert_eq!(answer.picture().size, (461, 1024));
        assert_eq!(phone.take_events(), [Event::Stop(NOTES.into()), Event::Launch(NOTES.into())]);
    });
}

#[test]
fn a_link_opens_in_the_named_app_or_not_at_all() {
    let Fixture { home, phone, .. } = &Fixture::writable();
    let (mut client, url) = (home.client(), "https://example.com/");
    assert_mentions(
        &client.fails("open_url", json!({"url": url, "app": "Settings"})),
        &["dev.tapgate.settings"],
    );
    assert_eq!(phone.take_events(), []);
    client.succeeds("open_url", json!({"url": url, "app": "Notes"}));
    assert_eq!(phone.take_events(), [Event::Open(url.into())]);
}

#[test]
fn only_web_links_open_until_the_owner_adds_a_scheme() {
    let Fixture { home, phone, .. } = &Fixture::writable();
    let mut client = home.client();
    for url in ["tel:123", " TEL:123", "sms:1", "intent://a#Intent;end", "file:///sdcard/a"] {
        assert_mentions(&client.fails("open_url", json!({"url": url})), &["link_schemes"]);
    }
    assert_mentions(&client.fails("open_url", json!({"url": "example.com"})), &["http"]);
    let link = "https://example.com/?a=1&b='2'#c";
    assert_mentions(&client.succeeds("open_url", json!({"url": link})), &[link]);
    home.configure("link_schemes = [\"tel\"]");
    // It now reaches the phone, which has no dialer.
    assert_mentions(&client.fails("open_url", json!({"url": "tel:123"})), &["No app on the phone"]);
    assert_eq!(phone.take_events(), [Event::Open(link.into())]);
}
