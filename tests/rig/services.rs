//! The `airi`, `device` and `debug` packs over real adbd, on real phones' reports.

use serde_json::json;

use crate::support::assert_mentions;
use crate::support::rig::{RigPhone, on_rig, rig_home};

#[test]
#[ignore = "needs the rig"]
fn reports_and_settings_pass_through_real_adbd() {
    for api in ["24", "34"] {
        on_rig(&["--api", api], || {
            let (phone, home) = (RigPhone::reset(1), rig_home("shell"));
            let mut client = home.client();
            for (tool, arguments, expected) in [
                ("device_info", json!({}), "Rig Phone"),
                ("battery", json!({}), "80%"),
                ("notifications", json!({}), "\"Keep Screen Awake\""),
                ("logs", json!({"pattern": "ANR in"}), "E ActivityManager: ANR in"),
                ("crashes", json!({}), "ANR in name.mlopatkin.shuttle"),
                ("utils_top_activity", json!({}), "nexuslauncher/.MainActivity - 4242"),
                ("utils_uid", json!({"package_name": "com.example.bank"}), "10100"),
                ("cpu_times", json!({}), "guest_nice: "),
                ("wm_density", json!({}), "420"),
                ("set_setting", json!({"name": "brightness", "value": 40}), "It was 120"),
                ("get_setting", json!({"name": "brightness"}), "40"),
                ("rotate", json!({"orientation": "landscape", "observe": "none"}), "Locked"),
            ] {
                assert_mentions(&client.succeeds(tool, arguments), &[expected]);
            }
            assert_eq!(phone.state()["settings"]["system user_rotation"], "1");
            let nodes = |xml: &str| tapgate_android::parse_dump(xml.as_bytes()).unwrap().remove(0).nodes;
            assert_eq!(nodes(&client.succeeds("ui_get_hierarchy", json!({}))), nodes(&phone.tree()));
        });
    }
}
