//! Blocks over real adbd, on a phone whose window manager names no app.

use serde_json::json;

use crate::support::assert_mentions;
use crate::support::rig::{RigPhone, on_rig, rig_home};

#[test]
#[ignore = "needs the rig"]
fn an_app_is_blocked_by_name_and_a_window_that_may_have_it_beside_it_is_not_pictured() {
    on_rig(&[], || {
        let (phone, home) = (RigPhone::reset(1), rig_home("shell"));
        let mut client = home.client();
        assert_mentions(&home.fails(&["app", "block", "com.example.Bank"]), &["Closest: com.example.bank"]);
        assert_mentions(&home.succeeds(&["app", "block", "Bank"]), &["com.example.bank is blocked"]);
        client.succeeds("screenshot", json!({}));
        phone.show("screens/mediaphone-delete-dialog");
        client.succeeds("screen", json!({}));
        assert_mentions(&client.fails("screenshot", json!({})), &["beside the window"]);
        assert_mentions(&client.fails("input_tap", json!({"x": 5, "y": 300})), &["outside the window"]);
        assert!(phone.take_hits().is_empty());
    });
}
