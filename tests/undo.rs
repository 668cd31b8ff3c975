//! The undo stack.

use serde_json::{Value, json};

use crate::support::{Client, Era, Fixture, Home, assert_mentions, link_in};

fn latest_item(home: &Home) -> Value {
    home.json(&["library", "list"])[0].clone()
}

#[test]
fn every_change_of_the_library_is_undone_in_turn_after_a_restart() {
    let Fixture { home, .. } = &Fixture::writable();
    let folder = home.allow_folder(&[("granite.txt", b"hard")]);
    let item = link_in(&home.succeeds(&["library", "import", folder.path().to_str().unwrap()]));
    let mut client = home.client();
    client.succeeds("create_bundle", json!({"name": "Rocks"}));
    client.succeeds("tag_items", json!({"items": [item], "tags": ["igneous"]}));
    client.succeeds("move_items", json!({"items": [item], "bundle": "Rocks"}));
    drop(client);
    home.succeeds(&["stop"]);

    assert_eq!(home.succeeds(&["undo"]).trim(), "Undid MCP: Moved 1 item into 'Rocks'");
    assert_eq!(latest_item(home)["bundle"], Value::Null);
    assert_mentions(&home.client().succeeds("undo", json!({})), &["Changed the tags of 1 item"]);
    assert_eq!(home.json(&["library", "search", "igneous"]), json!([]));
    assert_mentions(&home.succeeds(&["undo"]), &["Created bundle 'Rocks'"]);
    assert_eq!(home.json(&["library", "bundles"]), json!([]));
    assert_mentions(&home.succeeds(&["undo"]), &["CLI: Imported 1 file"]);
    assert_eq!(latest_item(home), Value::Null);
    assert_mentions(&home.fails(&["undo"]), &["nothing to undo"]);
}

#[test]
fn a_client_undoes_only_its_own_changes_as_a_write_and_only_if_nothing_has_changed() {
    let Fixture { home, .. } = &Fixture::writable();
    let mut client = home.client();
    let mut other = Client::start(&mut home.command(&["stdio", "--client", "other"]), Era::Sessions);
    let item = link_in(&client.succeeds("screenshot", json!({"save": true})));
    client.succeeds("tag_items", json!({"items": [item], "tags": ["first"]}));
    let id = home.json(&["undo", "--list"])[0]["id"].clone();
    assert_mentions(&other.fails("undo", json!({})), &["nothing to undo"]);
    assert_mentions(&other.fails("undo", json!({"id": id})), &["no entry"]);

    home.succeeds(&["library", "tag", &item, "--add", "second"]);
    assert_mentions(&client.fails("undo", json!({})), &["changed since"]);
    assert_mentions(&home.fails(&["undo", &id.to_string()]), &["changed since", "--forget"]);
    assert_eq!(latest_item(home)["tags"], json!(["first", "second"]));
    home.succeeds(&["writes", "off"]);
    home.succeeds(&["undo"]);
    assert_mentions(&client.fails("undo", json!({})), &["writes on"]);
    home.succeeds(&["writes", "on"]);
    client.succeeds("undo", json!({}));
    assert_eq!(latest_item(home)["tags"], json!([]));
}

#[test]
fn a_pushed_file_is_removed_unless_it_has_changed_or_the_phone_is_paused() {
    let Fixture { home, phone, .. } = &Fixture::writable();
    let folder = home.allow_folder(&[("note.txt", b"ours")]);
    let mut client = home.client();
    let (_, pushed) =
        home.deciding(&mut client, "push_file", json!({"path": folder.path().join("note.txt")}), |action| {
            assert_mentions(action, &["note.txt", "1 file, 4 bytes", "/sdcard/Download/note.txt"]);
            "yes"
        });
    assert!(!pushed.is_error, "{pushed:?}");
    phone.put_file("/sdcard/Download/note.txt", b"mine");
    assert_mentions(&client.fails("undo", json!({})), &["changed"]);
    phone.put_file("/sdcard/Download/note.txt", b"ours");
    home.succeeds(&["pause", "--device", crate::support::SERIAL]);
    assert_mentions(&client.fails("undo", json!({})), &["paused"]);
    home.succeeds(&["resume"]);
    client.succeeds("undo", json!({}));
    assert_eq!(phone.file("/sdcard/Download/note.txt"), None);
}

#[test]
fn the_activity_log_marks_what_cannot_be_undone() {
    let Fixture { home, .. } = &Fixture::writable();
    let mut client = home.client();
    client.succeeds("screen", json!({}));
    client.succeeds("create_bundle", json!({"name": "Rocks"}));
    client.fails("move_items", json!({"items": ["i99"]}));
    client.succeeds("tap", json!({"label": "Settings"}));
    let activity = home.json(&["activity"]);
    let marked = activity.as_array().unwrap().iter().filter(|entry| entry["irreversible"] == true);
    assert_eq!(marked.map(|entry| &entry["tool"]).collect::<Vec<_>>(), ["tap"]);
    assert_mentions(&home.succeeds(&["activity"]), &["cannot be undone"]);
}
