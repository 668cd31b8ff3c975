//! What only the helper can do, and what happens without it.

use serde_json::{Value, json};
use tapgate_virtual_phone::{Event, Fault};

use crate::support::{Fixture, Home, assert_mentions, eventually};

const UNICODE: &str = "你好 שלום 🙂";

#[test]
fn the_helper_types_any_text_and_moves_several_fingers() {
    let Fixture { home, phone, .. } = &Fixture::writable();
    phone.launch("dev.tapgate.notes");
    let mut client = home.client();
    assert_mentions(&client.succeeds("type_text", json!({"label": "New note", "text": UNICODE})), &[UNICODE]);
    assert_eq!((phone.field("note").unwrap(), phone.clipboard()), (UNICODE.into(), String::new()));
    assert_mentions(&client.succeeds("tap", json!({"label": "Add"})), &["toast \"Note added\""]);

    phone.take_events();
    let mut paths = |tool: &str, mut arguments: Value| {
        (arguments["duration_ms"], arguments["observe"]) = (50.into(), "none".into());
        client.succeeds("call_tool", json!({"name": tool, "arguments": arguments}));
        match &phone.take_events()[..] {
            [Event::MultiTouch { paths }] => paths.clone(),
            other => panic!("{other:?}"),
        }
    };
    assert_eq!(paths("pinch", json!({"scale": 2})), [((540, 720), (540, 240)), ((540, 1680), (540, 2160))]);
    let around = json!({"scale": 0.5, "x": 500, "y": 100, "device_pixels": true});
    assert_eq!(paths("pinch", around), [((100, 100), (300, 100)), ((900, 100), (700, 100))]);
    assert_eq!(paths("pinch", json!({"scale": 2, "label": "Search"})).len(), 2);
    let finger = |x: i32| json!([{"x": x, "y": 900}, {"x": x, "y": 500, "at_ms": 40}]);
    let two = json!({"paths": [finger(100), finger(300)], "device_pixels": true});
    assert_eq!(paths("gesture", two), [((100, 900), (100, 500)), ((300, 900), (300, 500))]);
}

#[test]
fn where_the_helper_cannot_start_the_shell_driver_serves_and_says_what_it_lacks() {
    let Fixture { home, phone, .. } = &Fixture::writable();
    phone.set_fault(Fault::NoHelper, true);
    let mut client = home.client();
    client.succeeds("tap", json!({"label": "Notes"}));
    client.succeeds("tap", json!({"label": "New note"}));
    let driver = driver(home);
    assert_eq!(driver["name"], "shell");
    assert_mentions(&home.succeeds(&["status"]), &[driver["reason"].as_str().unwrap()]);

    phone.take_events();
    assert_mentions(&client.fails("type_text", json!({"text": UNICODE})), &["Nothing was typed", "helper"]);
    assert_mentions(&client.fails("pinch", json!({"scale": 2})), &["helper"]);
    assert_mentions(&client.fails("get_clipboard", json!({})), &["helper"]);
    assert_eq!(phone.take_events(), []);
    assert_mentions(&home.fails(&["doctor", "--phone"]), &["PROBLEM"]);
}

#[test]
fn the_helper_leaves_when_idle_or_unwanted_and_leaves_only_its_jar() {
    let Fixture { home, phone, .. } = &Fixture::new();
    let mut client = home.client();
    let leaves = || eventually("the helper leaves", || phone.helpers_running() == 0);
    home.configure("helper_idle_seconds = 1");
    client.succeeds("screen", json!({}));
    leaves();
    for dismiss in
        [&(|| home.configure("driver = \"shell\"")) as &dyn Fn(), &|| drop(home.succeeds(&["stop"]))]
    {
        home.configure("");
        client.succeeds("screen", json!({}));
        assert_eq!(phone.helpers_running(), 1);
        dismiss();
        home.succeeds(&["devices"]);
        leaves();
    }
    assert!(matches!(&phone.files()[..], [jar] if jar.ends_with(".jar")), "{:?}", phone.files());
}

#[test]
fn a_helper_that_dies_costs_one_call_at_most_and_repeats_nothing() {
    let Fixture { home, phone, .. } = &Fixture::writable();
    phone.launch("dev.tapgate.settings");
    let mut client = home.client();
    phone.set_fault(Fault::HelperDiesAfterInput, true);
    assert_mentions(&client.fails("tap", json!({"label": "Bluetooth"})), &["may"]);
    assert_mentions(&client.succeeds("screen", json!({})), &["switch on \"Bluetooth\""]);
    assert_eq!(phone.take_events().len(), 1);

    phone.kill_helper();
    assert_mentions(&client.succeeds("screen", json!({})), &["Bluetooth"]);
}

#[test]
fn a_helper_that_hangs_gives_way_to_the_shell_driver() {
    let Fixture { home, phone, .. } = &Fixture::new();
    let mut client = home.client();
    client.succeeds("screen", json!({}));
    phone.set_fault(Fault::HelperHangs, true);
    assert_mentions(&client.succeeds("screen", json!({})), &["Notes"]);
    assert_eq!(driver(home)["name"], "shell");
}

#[test]
fn doctor_compares_the_drivers_harmlessly_and_prints_nothing_private() {
    let Fixture { home, phone, .. } = &Fixture::new();
    phone.launch("dev.tapgate.settings");
    home.succeeds(&["call", "screen"]);
    let report = home.succeeds(&["doctor", "--phone"]);
    assert_mentions(&report, &["shell", "helper", "answers agree"]);
    assert!(!report.contains("virtual-1") && !report.contains("Bluetooth"), "{report}");
    assert_eq!(phone.take_events(), []);
}

fn driver(home: &Home) -> Value {
    home.json(&["devices"])[0]["driver"].take()
}
