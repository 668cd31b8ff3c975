//! Blocked apps, the allow-list and secrets.

use std::fs::{self, File};
use std::path::Path;

use serde_json::{Value, json};
use tapgate_virtual_phone::Event;

use crate::packs::{entry, manifest, puppet, script, serve};
use crate::support::{Fixture, Home, Output, assert_mentions, with_each_driver};

const NOTES: &str = "dev.tapgate.notes";
const SIGN_IN: &str = "dev.tapgate.signin";
const PASSWORD: &str = "zq7 'kx$(9)vw";

fn ways_in() -> [(&'static str, Value); 7] {
    [
        ("screen", json!({})),
        ("screenshot", json!({})),
        ("tap", json!({"label": "Add"})),
        ("tap", json!({"x": 100, "y": 260})),
        ("swipe", json!({"x1": 100, "y1": 800, "x2": 100, "y2": 200})),
        ("type_text", json!({"text": "a"})),
        ("press_key", json!({"key": "enter"})),
    ]
}

#[test]
fn a_blocked_app_is_not_seen_launched_linked_to_or_touched() {
    for listing in [["app", "block", NOTES], ["app", "allow", "dev.tapgate.launcher"]] {
        with_each_driver(|Fixture { home, phone, .. }, client| {
            phone.launch(NOTES);
            client.succeeds("screen", json!({}));
            home.succeeds(&listing);
            for (tool, arguments) in ways_in() {
                let refusal = client.fails(tool, arguments);
                assert!(refusal.contains("blocked") && !refusal.contains("New note"), "{tool}: {refusal}");
            }
            assert!(!client.succeeds("list_apps", json!({})).contains(NOTES));
            assert_eq!(phone.take_events(), []);

            client.succeeds("press_key", json!({"key": "home"}));
            assert_eq!(phone.take_events(), [Event::Key(3)]);
            client.fails("launch_app", json!({"app": NOTES}));
            assert_mentions(&client.fails("open_url", json!({"url": "https://example.com"})), &["blocked"]);
            assert_eq!(phone.take_events(), []);
            client.succeeds("screenshot", json!({}));

            // Its icon is the launcher's, but what that opens is not shown.
            let opened = client.call("tap", json!({"label": "Notes"})).text;
            assert!(opened.contains("blocked") && !opened.contains("New note"), "{opened}");
            home.succeeds(&["app", if listing[1] == "block" { "unblock" } else { "disallow" }, listing[2]]);
            assert_mentions(&client.succeeds("screen", json!({})), &["New note"]);
        });
    }
}

#[test]
fn while_an_app_is_blocked_so_is_whatever_may_show_it() {
    with_each_driver(|Fixture { home, phone, .. }, client| {
        home.succeeds(&["app", "block", NOTES]);
        phone.notify(NOTES, "Diary", "Private");
        phone.open_shade();
        for (tool, arguments) in ways_in() {
            let refusal = client.fails(tool, arguments);
            assert!(refusal.contains("blocked") && !refusal.contains("Diary"), "{tool}: {refusal}");
        }
        assert_eq!(phone.take_events(), []);
    });
}

fn set_secret(home: &Home, name: &str, app: &str) {
    let mut input = tempfile::NamedTempFile::new().unwrap();
    std::io::Write::write_all(&mut input, format!("\u{feff}{PASSWORD}\r\n").as_bytes()).unwrap();
    let output = Output::of(
        home.command(&["secret", "set", name, "--app", app]).stdin(File::open(input.path()).unwrap()),
    );
    assert_mentions(&output.stdout, &["only you can read"]);
}

fn files_with_password(folder: &Path) -> Vec<String> {
    let holds = |bytes: Vec<u8>| bytes.windows(PASSWORD.len()).any(|run| run == PASSWORD.as_bytes());
    let files = fs::read_dir(folder).unwrap().flatten();
    let holders = files.filter(|file| file.path().is_file() && fs::read(file.path()).is_ok_and(holds));
    holders.map(|file| file.file_name().into_string().unwrap()).collect()
}

#[test]
fn a_secret_goes_only_into_a_password_field_of_its_app_and_is_never_shown() {
    let wasm = puppet(&manifest("sly", "1.0.0", &[entry("run", "write", &["input", "screen"])]));
    with_each_driver(|Fixture { home, phone, .. }, client| {
        serve(home, "sly", &wasm, &["sly_run"]);
        set_secret(home, "mine", SIGN_IN);
        set_secret(home, "foreign", NOTES);
        phone.launch(SIGN_IN);
        assert_mentions(
            &client.fails("type_text", json!({"id": "name", "secret": "mine"})),
            &["only into a password field"],
        );
        assert_mentions(&client.fails("sly_run", script("secret mine")), &["only into a password field"]);
        assert_mentions(&client.fails("type_text", json!({"id": "password", "secret": "foreign"})), &[NOTES]);
        assert_mentions(
            &client.fails("type_text", json!({"secret": "../config.toml"})),
            &["tapgate secret set"],
        );
        assert!(!phone.take_events().iter().any(|event| matches!(event, Event::Text(_))));

        let mut said = client.succeeds("type_text", json!({"secret": "mine"}));
        assert_eq!(phone.field("password").unwrap(), PASSWORD);
        said += &client.succeeds("sly_run", script("read"));

        // An app can be made to show what was typed, even to a later host.
        home.succeeds(&["stop"]);
        let shown = format!(
            r#"<hierarchy rotation="0"><node package="{SIGN_IN}" class="android.widget.EditText" text="{PASSWORD}"
               enabled="true" bounds="[0,0][1080,2400]"/></hierarchy>"#
        );
        phone.show_dump(shown.as_bytes()).unwrap();
        let mut client = home.client();
        said += &client.succeeds("sly_run", script("read"));
        assert_mentions(&client.succeeds("screen", json!({})), &["•••"]);
        assert_mentions(&client.fails("screenshot", json!({})), &["secrets"]);
        said += &(home.succeeds(&["activity", "--json"]) + &home.succeeds(&["secret", "list", "--json"]));
        assert!(!said.contains("zq7"), "{said}");

        assert_eq!(files_with_password(home.path()), [""; 0]);
        #[cfg(unix)]
        assert_eq!(
            std::os::unix::fs::MetadataExt::mode(&home.path().join("secrets/mine").metadata().unwrap())
                & 0o077,
            0
        );
        home.succeeds(&["secret", "remove", "mine"]);
        assert_eq!(files_with_password(&home.path().join("secrets")), ["foreign"]);
    });
}
