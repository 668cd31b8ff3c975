//! The `airi` pack, as a user of airi-android would start it.

use serde_json::{Value, json};
use tapgate_virtual_phone::Event;

use crate::support::{Client, DRIVERS, Era, Fixture, assert_mentions};

const NOTES: &str = "dev.tapgate.notes";
const SIGN_IN: &str = "dev.tapgate.signin";

/// Each tool, with its parameters. One with `=` has that default.
const SIGNATURES: [&str; 26] = [
    "device_connect host port",
    "device_reset",
    "input_tap x y",
    "input_swipe x1 y1 x2 y2 duration=500",
    "input_text text",
    "input_keyevent keycode longpress=false",
    "input_press",
    "input_roll dx dy",
    "utils_top_activity",
    "utils_top_activities",
    "utils_meminfo package_name",
    "utils_pid package_name",
    "utils_uid package_name",
    "utils_tids pid",
    "utils_package_version package_name",
    "cpu_times",
    "cpu_percent interval=1.0",
    "cpu_count",
    "cpu_total",
    "cpu_process pid",
    "cpu_threads pid",
    "battery_level",
    "battery_stats",
    "wm_size",
    "wm_density",
    "ui_get_hierarchy",
];

#[test]
fn the_tools_are_listed_only_on_request_and_with_their_parameters() {
    let fixture = Fixture::new();
    let signature = |tool: &Value| {
        let schema = &tool["inputSchema"];
        let parameters =
            schema["properties"].as_object().unwrap().iter().filter(|(name, _)| *name != "device");
        parameters.fold(tool["name"].as_str().unwrap().to_owned(), |line, (name, property)| {
            if schema["required"].as_array().is_some_and(|required| required.contains(&json!(name))) {
                format!("{line} {name}")
            } else {
                format!("{line} {name}={}", property.get("default").unwrap_or(&json!(false)))
            }
        })
    };
    let listed: Vec<String> = client(&fixture).tools().iter().map(signature).collect();
    let by_default: Vec<String> = fixture.home.client().tools().iter().map(signature).collect();
    for wanted in SIGNATURES.map(String::from) {
        assert!(listed.contains(&wanted) && !by_default.contains(&wanted), "{wanted} in {listed:#?}");
    }
}

#[test]
fn figures_come_in_the_same_shapes() {
    let fixture = Fixture::new();
    let client = &mut client(&fixture);
    fixture.phone.launch(NOTES);
    fixture.phone.set_battery(41);
    let (notes, absent) = (json!({"package_name": NOTES}), json!({"package_name": "com.example.absent"}));
    let (none, process) = (json!({}), json!({"pid": 4230}));
    let activity = "dev.tapgate.notes/.Shell$HomeActivity - 4230";
    for (tool, arguments, expected) in [
        ("utils_top_activity", &none, &[activity][..]),
        ("utils_top_activities", &none, &[activity]),
        ("utils_pid", &notes, &["4230"]),
        ("utils_pid", &absent, &[]),
        ("utils_uid", &notes, &["10103"]),
        ("utils_uid", &absent, &[]),
        ("utils_tids", &process, &["4230", "4231"]),
        ("utils_package_version", &notes, &["1.0"]),
        ("utils_package_version", &absent, &[]),
        ("cpu_percent", &json!({"interval": 0.01}), &["25.0"]),
        ("cpu_count", &none, &["8"]),
        ("cpu_process", &process, &["name: (v.tapgate.notes), utime: 120, stime: 30"]),
        ("battery_level", &none, &["41"]),
        ("wm_size", &none, &["1080", "2400"]),
        ("wm_density", &none, &["420"]),
    ] {
        assert_eq!(blocks(client, tool, arguments), expected, "{tool} {arguments}");
    }
    for tool in ["cpu_times", "cpu_total"] {
        assert_mentions(
            &client.succeeds(tool, json!({})),
            &["user: ", ", stealstolen: 0, guest: 0, guest_nice: 0"],
        );
    }
    let mut parsed = |tool, arguments: &Value| {
        serde_json::from_str::<Value>(&client.succeeds(tool, arguments.clone())).unwrap()
    };
    assert_eq!(
        parsed("utils_meminfo", &notes),
        json!({"pss": 48000, "private_dirty": 30000, "private_clean": 9000, "swapped_dirty": 100,
               "heap_size": 24000, "heap_alloc": 16000, "heap_free": 8000})
    );
    assert_eq!(
        parsed("cpu_threads", &process)["4231"],
        json!({"name": "(Signal Catcher)", "utime": 120, "stime": 30})
    );
    assert_eq!(parsed("battery_stats", &none)["bt"], json!([{"uid": 0, "values": ["0", "1000", "1000"]}]));

    assert_mentions(&client.fails("utils_meminfo", absent), &["not running"]);
    assert_mentions(&client.fails("cpu_process", json!({"pid": 9})), &["No process"]);
    assert_mentions(
        &client.fails("utils_pid", json!({"package_name": "a; echo b"})),
        &["not a package name"],
    );
    assert_mentions(&client.fails("input_press", none), &["tapgate writes on"]);
    assert_eq!(fixture.phone.take_events(), []);
}

#[test]
fn input_is_in_the_pixels_of_the_hierarchy() {
    for driver in DRIVERS {
        let fixture = Fixture::writable();
        fixture.home.configure(&format!("driver = \"{driver}\""));
        let (client, phone) = (&mut client(&fixture), &fixture.phone);
        phone.launch(SIGN_IN);
        let field = |client: &mut Client| {
            let xml = client.succeeds("ui_get_hierarchy", json!({}));
            assert_eq!(
                xml.matches("<node ").count(),
                xml.matches("</node>").count() + xml.matches(" />").count()
            );
            let mut nodes = tapgate_android::parse_dump(xml.as_bytes()).unwrap().remove(0).nodes.into_iter();
            nodes.find(|node| node.id.ends_with("/name")).unwrap()
        };
        let bounds = field(client).bounds;
        let text = "<a b=\"$(c)\"> & 'd'";
        assert!(
            blocks(client, "input_tap", &json!({"x": bounds.right - 5, "y": bounds.bottom - 5})).is_empty()
        );
        client.succeeds("input_text", json!({"text": text}));
        assert_eq!((field(client).text.as_str(), phone.field("name").as_deref()), (text, Some(text)));
        assert!(!fixture.home.succeeds(&["activity"]).contains("$(c)"));

        phone.take_events();
        client.succeeds("input_swipe", json!({"x1": 1000, "y1": 1400, "x2": 100, "y2": 1300}));
        client.succeeds("input_keyevent", json!({"keycode": 24}));
        client.succeeds("input_keyevent", json!({"keycode": 25, "longpress": true}));
        client.succeeds("input_press", json!({}));
        client.succeeds("input_roll", json!({"dx": -1, "dy": 2}));
        assert_mentions(&client.fails("input_tap", json!({"x": 1080, "y": 5})), &["off the screen"]);
        let mut events = phone.take_events();
        // A key that is held repeats.
        events.dedup();
        let swipe = Event::Swipe { from: (1000, 1400), to: (100, 1300) };
        let roll = Event::TrackballRoll { dx: -1, dy: 2 };
        assert_eq!(events, [swipe, Event::Key(24), Event::Key(25), Event::TrackballPress, roll]);
    }
}

#[test]
fn a_phone_is_connected_once_the_owner_agrees_and_used_until_reset() {
    let fixture = Fixture::writable();
    let (client, home) = (&mut client(&fixture), &fixture.home);
    // Only the virtual adb server is told this address, and it dials nothing.
    fixture.server.offer("127.0.0.1:5555", "123456").set_battery(7);
    let address = json!({"host": "127.0.0.1", "port": 5555});
    let (request, answer) = home.answering(client, "device_connect", address.clone(), "no");
    assert_mentions(request["action"].as_str().unwrap(), &["attach the phone at 127.0.0.1:5555"]);
    assert!(answer.is_error && client.succeeds("battery_level", json!({})) == "100");

    assert!(!home.answering(client, "device_connect", address, "yes").1.is_error);
    assert_eq!(client.succeeds("battery_level", json!({})), "7");
    client.succeeds("device_reset", json!({}));
    assert_mentions(&client.fails("battery_level", json!({})), &["Several phones"]);
}

#[test]
fn a_blocked_app_is_in_no_figure() {
    let fixture = Fixture::new();
    let client = &mut client(&fixture);
    fixture.phone.launch(NOTES);
    assert_mentions(&client.succeeds("battery_stats", json!({})), &[NOTES, "10103"]);
    fixture.home.succeeds(&["app", "block", NOTES]);
    for tool in ["utils_meminfo", "utils_pid", "utils_uid", "utils_package_version"] {
        assert_mentions(&client.fails(tool, json!({"package_name": NOTES})), &["blocked"]);
    }
    for tool in ["utils_tids", "cpu_process", "cpu_threads"] {
        assert_mentions(&client.fails(tool, json!({"pid": 4230})), &["blocked"]);
        client.succeeds(tool, json!({"pid": 4220}));
    }
    for tool in ["utils_top_activity", "ui_get_hierarchy"] {
        assert_mentions(&client.fails(tool, json!({})), &["blocked"]);
    }
    assert_eq!(client.succeeds("utils_top_activities", json!({})), "");
    let statistics = client.succeeds("battery_stats", json!({}));
    assert!(statistics.contains(SIGN_IN) && !statistics.contains(NOTES) && !statistics.contains("10103"));
}

/// It finds the adb server as airi-android does.
fn client(Fixture { home, server, .. }: &Fixture) -> Client {
    let mut command = home.command(&["stdio", "--tools", "airi"]);
    command.env_remove("ADB_SERVER_SOCKET");
    command
        .env("ADB_HOST", server.address().ip().to_string())
        .env("ADB_PORT", server.address().port().to_string());
    Client::start(&mut command, Era::Sessions)
}

#[track_caller]
fn blocks(client: &mut Client, tool: &str, arguments: &Value) -> Vec<String> {
    let answer = client.call(tool, arguments.clone());
    assert!(!answer.is_error, "{tool}: {}", answer.text);
    answer.result["content"]
        .as_array()
        .unwrap()
        .iter()
        .map(|block| block["text"].as_str().unwrap().into())
        .collect()
}
