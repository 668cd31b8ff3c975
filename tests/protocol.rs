//! MCP over `tapgate stdio`: both eras, the tool list, bad frames, and a host that goes away.

use std::io::Write;
use std::process::Stdio;

use serde_json::{Value, json};
use tapgate_virtual_phone::{Event, VirtualServer};

use crate::support::{Client, Era, Fixture, assert_mentions, eventually};

const ERAS: [Era; 2] = [Era::Sessions, Era::Stateless];

#[test]
fn both_eras_operate_the_phone_and_survive_a_restart_of_the_host() {
    for era in ERAS {
        let Fixture { home, phone, .. } = &Fixture::writable();
        let mut client = Client::start(&mut home.command(&["stdio"]), era);
        assert!(client.server["capabilities"]["tools"].is_object(), "{}", client.server);
        assert_mentions(&client.succeeds("tap", json!({"label": "Settings"})), &["Network & internet"]);

        let waiting = client.begin_call("wait_for", json!({"label": "Never", "timeout_ms": 60_000}));
        client.tools();
        home.succeeds(&["stop"]);
        assert_mentions(&client.answer(waiting).text, &["host stopped", "before you repeat"]);
        client.succeeds("tap", json!({"label": "Bluetooth"}));
        assert_eq!(phone.is_checked("Bluetooth"), Some(true));
    }
}

#[test]
fn the_tool_list_suits_every_client() {
    let Fixture { home, .. } = &Fixture::new();
    let tools = home.client().tools();
    assert!(tools.len() <= 25 && json!(tools).to_string().len() <= 16_000);
    let names: Vec<&str> = tools.iter().map(|tool| tool["name"].as_str().unwrap()).collect();
    let promised = "devices list_tools call_tool batch job screen screenshot tap swipe scroll_to type_text \
                    scroll hide_keyboard set_value press_key wait_for list_apps launch_app stop_app open_url";
    assert!(promised.split(' ').all(|name| names.contains(&name)), "{names:?}");
    assert!(!names.contains(&"pinch"));

    for tool in home.json(&["tools"]).as_array().unwrap() {
        let (name, schema) = (tool["name"].as_str().unwrap(), &tool["input_schema"]);
        assert!(name.len() <= 48 && name.starts_with(|first: char| first.is_ascii_lowercase()), "{name}");
        assert!(name.chars().all(|letter| matches!(letter, 'a'..='z' | '0'..='9' | '_')), "{name}");
        assert_ne!(tool["description"], "", "{name}");
        assert!(schema["type"] == "object" && schema["properties"].is_object(), "{name}");
        assert!(["anyOf", "oneOf", "allOf"].iter().all(|key| schema.get(key).is_none()), "{name}");
        assert_portable(name, schema);
    }
}

fn assert_portable(tool: &str, schema: &Value) {
    assert!(schema.is_object() && schema.get("$ref").is_none(), "{tool}: {schema}");
    assert!(!schema["type"].is_array() && schema.get("format").is_none(), "{tool}: {schema}");
    assert_eq!(schema["type"] == "array", schema.get("items").is_some(), "{tool}: {schema}");
    let properties = schema["properties"].as_object().into_iter().flat_map(|properties| properties.values());
    let choices = schema["anyOf"].as_array().into_iter().flatten();
    properties.chain(choices).chain(schema.get("items")).for_each(|inner| assert_portable(tool, inner));
}

#[test]
fn a_shim_lists_the_packs_that_it_was_given() {
    let Fixture { home, .. } = &Fixture::new();
    let tools = Client::start(&mut home.command(&["stdio", "--tools", "apps"]), Era::Sessions).tools();
    let has = |name: &str| tools.iter().any(|tool| tool["name"] == name);
    assert!(has("launch_app") && !has("tap"));
    assert_mentions(&home.fails(&["stdio", "--tools", "aps"]), &["aps", "apps"]);
}

#[test]
fn a_malformed_frame_is_answered_and_the_connection_lives_on() {
    let Fixture { home, .. } = &Fixture::new();
    let call = |parameters: Value| {
        json!({"jsonrpc": "2.0", "id": "x", "method": "tools/call", "params": parameters}).to_string()
    };
    for era in ERAS {
        let mut client = Client::start(&mut home.command(&["stdio"]), era);
        for (frame, named) in [
            (b"{\"jsonrpc\":".to_vec(), "not JSON"),
            (b"\xff\xfe".to_vec(), "not JSON"),
            (b"[]".to_vec(), "one JSON object"),
            (br#"{"id": "x", "method": "ping"}"#.to_vec(), "`jsonrpc`"),
            (br#"{"jsonrpc": "2.0", "id": "x"}"#.to_vec(), "`method`"),
            (br#"{"jsonrpc": "2.0", "id": [], "method": "ping"}"#.to_vec(), "`id`"),
            (call(json!({})).into(), "`params.name`"),
            (call(json!([1])).into(), "`params.name`"),
            (call(json!({"name": "tap", "arguments": 3})).into(), "`params.arguments`"),
            (vec![b'a'; 5 << 20], "4 MiB"),
        ] {
            client.send_line(&frame);
            assert_mentions(&client.receive(|message| message.get("error").is_some()).to_string(), &[named]);
        }
        let unknown = client.begin("no/such", json!({}));
        assert_eq!(client.response(unknown)["error"]["code"], -32601);
        assert_mentions(&client.succeeds("screen", json!({})), &["Settings"]);
    }
}

#[test]
fn a_script_saved_on_windows_gets_its_answers_after_closing_stdin() {
    let Fixture { home, .. } = &Fixture::new();
    let hello = json!({
        "protocolVersion": "2024-11-05", "capabilities": {}, "clientInfo": {"name": "script", "version": "1"},
    });
    let script = format!(
        "\u{feff}{}\r\n\r\n{}",
        json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}),
        json!({"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": {"name": "screen"}}),
    );
    let mut shim = home.command(&["stdio"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    shim.stdin.take().unwrap().write_all(script.as_bytes()).unwrap();
    let output = shim.wait_with_output().unwrap();
    let answers = String::from_utf8(output.stdout).unwrap();
    assert!(output.status.success() && answers.lines().count() == 2, "{answers}");
    assert_mentions(&answers, &["2024-11-05", "dev.tapgate.launcher"]);
}

#[test]
fn a_cancelled_call_goes_no_further() {
    for era in ERAS {
        let Fixture { home, phone, .. } = &Fixture::writable();
        let mut client = Client::start(&mut home.command(&["stdio"]), era);
        let steps = json!([
            {"tool": "press_key", "arguments": {"key": "tab", "observe": "none"}},
            {"tool": "wait_for", "arguments": {"label": "Bluetooth", "timeout_ms": 60_000}},
            {"tool": "tap", "arguments": {"label": "Bluetooth"}},
        ]);
        let id = client.begin_call("batch", json!({"steps": steps}));
        eventually("the first step runs", || phone.take_events() == [Event::Key(61)]);
        client.notify("notifications/cancelled", json!({"requestId": id}));
        eventually("the call is logged as cancelled", || home.succeeds(&["activity"]).contains("cancelled"));
        client.succeeds("tap", json!({"label": "Settings"}));
        assert_eq!(phone.is_checked("Bluetooth"), Some(false));
    }
}

#[test]
fn each_shim_keeps_its_own_environment() {
    let Fixture { home, server, .. } = &Fixture::new();
    server.attach("second").launch("dev.tapgate.notes");
    let elsewhere = VirtualServer::start().unwrap();
    elsewhere.attach("far").launch("dev.tapgate.signin");
    let start =
        |name: &str, value: &str| Client::start(home.command(&["stdio"]).env(name, value), Era::Sessions);
    // The first one starts the host.
    let mut far = start("ADB_SERVER_SOCKET", &format!("tcp:{}", elsewhere.address()));
    let mut second = start("ANDROID_SERIAL", "second");
    assert_mentions(&far.succeeds("screen", json!({})), &["dev.tapgate.signin"]);
    assert_mentions(&second.succeeds("screen", json!({})), &["dev.tapgate.notes"]);
    assert_mentions(&home.client().fails("screen", json!({})), &["Several phones", "virtual-1", "second"]);

    home.configure(&format!("adb_server = \"{}\"", elsewhere.address()));
    let mut configured =
        Client::start(home.command(&["stdio"]).env_remove("ADB_SERVER_SOCKET"), Era::Sessions);
    assert_mentions(&configured.succeeds("screen", json!({})), &["dev.tapgate.signin"]);
    assert_mentions(&second.succeeds("screen", json!({})), &["dev.tapgate.notes"]);
}
