//! The tools that a tester has beside the flows.

use serde_json::json;

use super::{PLAYGROUND, Workspace};
use crate::support::{assert_mentions, link_in};

#[test]
fn an_assertion_checks_presence_text_count_and_state() {
    let workspace = Workspace::new();
    let mut client = workspace.fixture.home.client();
    client.succeeds("launch_app", json!({"app": PLAYGROUND}));
    client.succeeds("tap", json!({"label": "States"}));
    for holds in [
        json!({"label": "Sound"}),
        json!({"present": "Sound"}),
        json!({"label": "Count", "absent": true}),
        json!({"text": "Week"}),
        json!({"pattern": "^(Day|Week|Month)$", "count": 3}),
        json!({"label": "Send", "count": 2}),
        json!({"label": "Send", "state": "disabled", "count": 1}),
    ] {
        client.succeeds("assert", holds);
    }
    for (mut fails, said) in [
        (json!({"label": "Count"}), "The screen now:"),
        (json!({"absent": "Sound"}), "It found 1 such element, and not 0."),
        (json!({"label": "Week", "text": "week"}), "text fits \"week\""),
        (json!({"label": "Send", "count": 1}), "It found 2 such elements"),
        (json!({"label": "Send", "state": "enabled"}), "It is not enabled"),
        (json!({"pattern": "("}), "no regular expression"),
        (json!({"count": 1}), "label"),
    ] {
        fails["timeout_ms"] = 0.into();
        assert_mentions(&client.fails("assert", fails), &[said]);
    }
}

#[test]
fn a_difference_from_a_baseline_is_named_by_element_and_drawn() {
    let workspace = Workspace::new();
    workspace.flow("shot.yaml", "- tapOn: Counter\n- takeScreenshot: counter");
    workspace.test("shot.yaml", 0);
    workspace.fixture.home.configure_quietly(&format!("allowed_folders = [{}]", json!(workspace.path(""))));
    let mut client = workspace.fixture.home.client();
    let saved = link_in(&client.succeeds("screenshot", json!({"save": true})));
    let baselines = [json!(saved), json!(workspace.path("counter.png"))];
    for baseline in &baselines {
        client.succeeds("compare_screenshot", json!({"baseline": baseline}));
    }
    client.succeeds("tap", json!({"label": "Increase"}));
    for baseline in &baselines {
        let result = client.finish("compare_screenshot", json!({"baseline": baseline}));
        assert!(result.is_error && result.result["content"][1]["mimeType"] == "image/png");
        assert_mentions(&result.text, &["\"Count: 1\""]);
        assert!(!result.text.contains("Decrease"), "{}", result.text);
        client.succeeds("compare_screenshot", json!({"baseline": baseline, "mask": ["Count"]}));
        client.succeeds("compare_screenshot", json!({"baseline": baseline, "threshold": 95}));
    }
    assert_mentions(
        &client.fails("compare_screenshot", json!({"baseline": workspace.path("shot.yaml")})),
        &["no PNG or JPEG"],
    );
}

#[test]
fn an_app_is_launched_with_arguments_permissions_a_location_and_media() {
    let workspace = Workspace::new();
    let (home, mut client) = (&workspace.fixture.home, workspace.fixture.home.client());
    workspace.write("cat's.png", "a picture");
    home.configure_quietly(&format!("ask_seconds = 1\nallowed_folders = [{}]", json!(workspace.path(""))));
    let calls = [
        ("set_location", json!({"latitude": -33.5, "longitude": 151.25}), "set_location"),
        ("add_media", json!({"path": workspace.path("cat's.png")}), "add_media"),
        (
            "launch_app",
            json!({"app": PLAYGROUND, "permissions": {"all": true, "location": false}, "arguments": {"n": 3, "s": "a'; b"}}),
            "grant_permission",
        ),
    ];
    for (tool, arguments, rule) in calls {
        assert_mentions(&client.fails(tool, arguments.clone()), &[&format!("the rule for {rule} is to ask")]);
        home.succeeds(&["permit", rule, "allow"]);
        client.succeeds(tool, arguments);
    }
    assert_mentions(
        &client.succeeds("add_media", json!({"path": workspace.path("cat's.png")})),
        &["/sdcard/Pictures/cat's (1).png"],
    );
    assert_mentions(&client.succeeds("tap", json!({"label": "Intent"})), &["n is the int 3", "a'; b"]);
    client.succeeds("press_key", json!({"key": "back"}));
    assert_mentions(&client.succeeds("tap", json!({"label": "Phone"})), &["-33.5", "cat's.png"]);
    let is_granted =
        |name: &str| workspace.fixture.phone.is_granted(PLAYGROUND, &format!("android.permission.{name}"));
    assert_eq!([is_granted("CAMERA"), is_granted("ACCESS_FINE_LOCATION")], [true, false]);
    client.succeeds("set_location", json!({"reset": true}));
    assert!(!client.succeeds("screen", json!({})).contains("-33.5"));
    assert_mentions(
        &client.fails("set_location", json!({"latitude": 91, "longitude": 0})),
        &["from -90 to 90"],
    );
}
