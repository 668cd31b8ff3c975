//! While clients can only look, that means the screen.

use serde_json::json;

use super::NOTES;
use crate::support::{Fixture, SERIAL, assert_mentions, with_each_driver};

#[test]
fn more_than_the_screen_is_read_only_with_a_yes_or_a_rule_while_writes_are_off_or_paused() {
    with_each_driver(|Fixture { home, phone, .. }, client| {
        phone.put_file("/sdcard/DCIM/a.jpg", b"private");
        phone.notify(NOTES, "Ann", "private");
        let reads = [
            ("pull_file", json!({"path": "/sdcard/DCIM/a.jpg"}), "/sdcard/DCIM/a.jpg"),
            ("list_files", json!({"path": "/sdcard/DCIM"}), "/sdcard/DCIM"),
            ("get_clipboard", json!({}), "the clipboard"),
            ("notifications", json!({}), "the notifications"),
            ("logs", json!({}), "logs"),
            ("crashes", json!({}), "logs"),
        ];
        let brakes: [[&[&str]; 2]; 2] =
            [[&["writes", "off"], &["writes", "on"]], [&["pause", "--device", SERIAL], &["resume"]]];
        for [brake, release] in brakes {
            home.succeeds(brake);
            client.succeeds("screen", json!({}));
            client.succeeds("screenshot", json!({}));
            for (tool, arguments, words) in &reads {
                let (request, answer) = home.answering(client, tool, arguments.clone(), "no");
                assert_mentions(request["action"].as_str().unwrap(), &[words]);
                assert!(answer.is_error && !answer.text.contains("private"), "{answer:?}");
            }
            assert_mentions(&home.answering(client, "notifications", json!({}), "yes").1.text, &["private"]);
            home.succeeds(release);
            client.succeeds("notifications", json!({}));
        }
        assert_eq!(home.json(&["library", "search"]), json!([]));
        home.succeeds(&["writes", "off"]);
        home.succeeds(&["permit", "notifications", "allow"]);
        client.succeeds("notifications", json!({}));
    });
}
