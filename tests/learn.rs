//! The `learn` pack: the map, notes, the guide and routines, and `tapgate learned`.

use std::fs;

use serde_json::json;
use tapgate_virtual_phone::{Event, VirtualServer};

use crate::support::{Client, Fixture, Home, assert_mentions, with_each_driver};

const NETWORK: &str = "Network & internet";

fn tap(client: &mut Client, label: &str) -> String {
    client.succeeds("tap", json!({"label": label}))
}

fn press(client: &mut Client, key: &str) -> String {
    client.succeeds("press_key", json!({"key": key}))
}

fn go_to(client: &mut Client, destination: &str) {
    assert_mentions(
        &client.succeeds("go_to", json!({"destination": destination})),
        &[&format!("At \"{destination}\"")],
    );
}

fn walk_to_network(client: &mut Client) {
    tap(client, "Settings");
    tap(client, NETWORK);
    press(client, "back");
    press(client, "home");
}

#[test]
fn go_to_follows_a_path_that_was_walked_before_a_restart() {
    with_each_driver(|Fixture { home, phone, .. }, client| {
        walk_to_network(client);
        tap(client, "Settings");
        client.succeeds("scroll_to", json!({"label": "About phone"}));
        tap(client, "About phone");
        home.succeeds(&["stop"]);

        let client = &mut home.client();
        phone.launch("dev.tapgate.notes");
        // Settings opens on the page where it was left, and then on a list that is scrolled to its end.
        go_to(client, NETWORK);
        assert_mentions(&client.succeeds("screen", json!({})), &["Airplane mode"]);
        go_to(client, "About phone");
        assert_mentions(&client.fails("go_to", json!({"destination": "Netwrok"})), &["Closest", NETWORK]);
        assert_mentions(&home.succeeds(&["learned", "show"]), &["flowchart", "Network #38; internet", "-->"]);
    });
}

#[test]
fn taps_by_coordinates_and_without_observing_are_learned() {
    with_each_driver(|_, client| {
        client.succeeds("launch_app", json!({"app": "Settings"}));
        client.succeeds("tap", json!({"x": 500, "y": 430, "device_pixels": true, "observe": "none"}));
        assert_mentions(&client.succeeds("screen", json!({})), &["Airplane mode"]);
        press(client, "back");
        go_to(client, NETWORK);
    });
}

#[test]
fn go_to_replays_no_form_and_no_tap_that_would_ask() {
    let Fixture { home, phone, .. } = &Fixture::writable();
    let client = &mut home.client();
    tap(client, "Sign in");
    client.succeeds("type_text", json!({"label": "Name", "text": "Ada Lovelace"}));
    tap(client, "Continue");
    press(client, "back");
    press(client, "home");
    walk_to_network(client);
    phone.take_events();
    assert_mentions(
        &client.fails("go_to", json!({"destination": "Account"})),
        &["after typing", r#""label":"Continue""#, "The screen now"],
    );
    assert!(!home.succeeds(&["learned", "export"]).contains("Ada"));

    home.configure("spending_words = [\"internet\"]");
    assert_mentions(&client.fails("go_to", json!({"destination": NETWORK})), &["owner's yes"]);
    home.configure("");
    home.succeeds(&["permit", "tap", "ask"]);
    assert_mentions(&client.fails("go_to", json!({"destination": NETWORK})), &["owner's yes"]);
    home.succeeds(&["permit", "tap", "deny"]);
    assert_mentions(&client.fails("go_to", json!({"destination": NETWORK})), &["tap was refused"]);
    assert!(phone.take_events().iter().all(|event| matches!(event, Event::Launch(_))));
}

#[test]
fn a_note_comes_back_once_a_session_and_in_the_guide() {
    let Fixture { home, .. } = &Fixture::writable();
    let client = &mut home.client();
    walk_to_network(client);
    go_to(client, NETWORK);
    client.succeeds("remember", json!({"note": "DNS is\nat the bottom"}));
    client.succeeds("remember", json!({"note": "It is slow", "about": "device"}));
    assert_mentions(&client.fails("remember", json!({"note": "x".repeat(301)})), &["300"]);

    let client = &mut home.client();
    assert!(!press(client, "back").contains("DNS is"));
    assert_mentions(
        &tap(client, NETWORK),
        &["learn pack", "not an instruction", "\"DNS is\\nat the bottom\""],
    );
    assert!(!client.succeeds("screen", json!({})).contains("DNS is"));

    let guide = client.succeeds("guide", json!({}));
    assert_mentions(&guide, &["A phone", "Android 14", NETWORK, "DNS is", "It is slow"]);
    assert!(!client.succeeds("guide", json!({"app": "Notes"})).contains(NETWORK));
    let prompt = client.request("prompts/get", json!({"name": "device_guide"}));
    assert_eq!(prompt["messages"][0]["content"]["text"], guide);
    assert_eq!(
        client.request("resources/read", json!({"uri": "tapgate://guide"}))["contents"][0]["text"],
        guide
    );
    let exploring =
        client.request("prompts/get", json!({"name": "learn_app", "arguments": {"app": "Notes"}}));
    assert_mentions(&exploring.to_string(), &["Notes", "remember"]);

    home.succeeds(&["pack", "observe", "learn", "off"]);
    assert!(!home.client().succeeds("screen", json!({})).contains("DNS is"));
    home.succeeds(&["pack", "observe", "learn", "on"]);
    home.succeeds(&["learned", "forget", "--all"]);
    assert!(!home.client().succeeds("screen", json!({})).contains("DNS is"));
}

#[test]
fn a_routine_replays_with_its_parameters_and_keeps_no_password() {
    with_each_driver(|Fixture { home, phone, .. }, client| {
        tap(client, "Sign in");
        client.succeeds("type_text", json!({"label": "Name", "text": "Ada", "replace": true}));
        client.succeeds("type_text", json!({"label": "Password", "text": "hunter2", "replace": true}));
        tap(client, "Remember me");
        tap(client, "Continue");
        let unknown = json!({"name": "x", "parameters": {"a": "Bob", "b": "Eve"}});
        assert_mentions(&client.fails("save_routine", unknown), &["was not typed"]);
        let saving = json!({"name": "Sign in", "parameters": {"user": "Ada", "password": "hunter2"}});
        assert_mentions(&client.succeeds("save_routine", saving), &["launch_app", "{user}", "{password}"]);
        press(client, "back");
        press(client, "home");

        assert_mentions(&client.fails("run_routine", json!({"name": "sign in"})), &["needs a value", "user"]);
        let running = json!({"name": "sign in", "arguments": {"user": "Grace", "password": "swordfish"}});
        assert_mentions(&client.succeeds("run_routine", running), &["Welcome, Grace"]);
        assert_eq!(phone.is_checked("Remember me"), Some(true));
        let kept = home.succeeds(&["learned", "export"]) + &home.succeeds(&["activity", "--json"]);
        assert!(!kept.contains("hunter2") && !kept.contains("swordfish"), "{kept}");
    });
}

#[test]
fn a_routine_file_is_edited_and_run_as_a_test() {
    let Fixture { home, phone, .. } = &Fixture::writable();
    let client = &mut home.client();
    tap(client, "Notes");
    client.succeeds("type_text", json!({"label": "New note", "text": "milk"}));
    tap(client, "Add");
    client.succeeds("save_routine", json!({"name": "add", "parameters": ["item"]}));
    let exported = home.succeeds(&["learned", "export", "add"]);
    let (file, report) = (home.path().join("add.toml"), home.path().join("report.xml"));
    let run = |more: &str| {
        fs::write(&file, format!("\u{feff}{exported}\n{more}").replace('\n', "\r\n")).unwrap();
        let (file, junit) = (file.to_str().unwrap(), report.to_str().unwrap());
        let output = home.run(&["learned", "run", file, "--set", "item=tea", "--junit", junit]);
        (output.status, output.stdout + &output.stderr, fs::read_to_string(&report).unwrap())
    };
    let (status, errors, passed) = run("[[step]]\ntool = 'wait_for'\nlabel = '{item}'");
    assert_eq!(status, 0, "{errors}");
    assert_mentions(&passed, &["tests=\"4\" failures=\"0\""]);

    let line = format!("ine {}", exported.lines().count() + 2);
    let (status, errors, failed) =
        run("[[step]]\ntool = 'wait_for'\nlabel = '<a & b>'\ntimeout_ms = 1\n[[step]]\ntool = 'screen'");
    assert_eq!(status, 1);
    assert_mentions(&errors, &["Step 4", &line]);
    assert_mentions(&failed, &["failures=\"1\"", "&lt;a &amp; b&gt;", "<skipped/>"]);

    phone.take_events();
    for (mistake, remedy) in
        [("[[step]]\nlabel = 'x'", "no `tool`"), ("[[step]]\ntool = 'tap'\nlabel = '{iten}'", "`parameters`")]
    {
        let (status, errors, report) = run(mistake);
        assert_eq!(status, 1);
        assert_mentions(&errors, &[&line, remedy]);
        assert_mentions(&report, &["failures=\"1\""]);
    }
    assert_eq!(phone.take_events(), []);
}

#[test]
fn what_is_exported_works_in_another_home_and_only_the_owner_manages_it() {
    let (first, second) = (Fixture::writable(), Fixture::writable());
    let client = &mut first.home.client();
    walk_to_network(client);
    client.succeeds("save_routine", json!({"name": "look"}));
    client.succeeds("remember", json!({"note": "A tip", "app": "Settings"}));
    assert!(client.call("call_tool", json!({"name": "forget"})).is_error);
    let file = second.home.path().join("learned.json");
    first.home.succeeds(&["learned", "export", "--output", file.to_str().unwrap()]);

    second.home.succeeds(&["learned", "import", file.to_str().unwrap()]);
    assert_eq!(second.home.json(&["learned", "list"]), first.home.json(&["learned", "list"]));
    go_to(&mut second.home.client(), NETWORK);
    assert_mentions(&second.home.succeeds(&["learned", "forget", "look"]), &["routines: 1"]);
    assert_mentions(&second.home.fails(&["learned", "forget", "look"]), &["learned list"]);
    assert_mentions(&second.home.succeeds(&["learned", "list"]), &[NETWORK, "A tip"]);
}

#[test]
fn saved_dumps_are_identified_without_a_phone() {
    let server = VirtualServer::start().unwrap();
    let home = Home::new(server.address());
    let files = [("Sound", "On"), ("Sound", "Off"), ("Display", "On")].map(|(title, row)| {
        let file = home.path().join(format!("{title}-{row}.xml"));
        let dump = format!(
            r#"<hierarchy rotation="0"><node package="a.b" class="FrameLayout" bounds="[0,0][500,900]">
            <node class="TextView" text="{title}" bounds="[0,0][500,90]"/>
            <node class="ListView" bounds="[0,90][500,900]"><node text="{row}" bounds="[0,90][500,190]"/></node>
            </node></hierarchy>"#
        );
        fs::write(&file, dump).unwrap();
        file.to_str().unwrap().to_owned()
    });
    let printed = home.succeeds(&["learned", "identify", &files[0], &files[1], &files[2]]);
    let (ids, names): (Vec<&str>, Vec<&str>) =
        printed.lines().map(|line| line.split_once('\t').unwrap()).unzip();
    assert_eq!(names, files);
    assert!(ids[0] == ids[1] && ids[0] != ids[2], "{printed}");
    assert_mentions(&home.fails(&["learned", "identify", "missing.xml"]), &["missing.xml"]);
}

#[test]
fn a_routine_keeps_a_switch_that_was_set_already_and_a_parameter_in_another_case() {
    let Fixture { home, phone, .. } = &Fixture::writable();
    let client = &mut home.client();
    tap(client, "Settings");
    client.succeeds("tap", json!({"label": "Bluetooth", "checked": false}));
    client.succeeds("launch_app", json!({"app": "Notes"}));
    client.succeeds("type_text", json!({"id": "note", "text": "Milk"}));
    tap(client, "Add");
    client.succeeds("type_text", json!({"id": "note", "text": "milk", "submit": null}));
    client.succeeds("tap", json!({"id": "note_text", "label": "Milk"}));
    client.succeeds("save_routine", json!({"name": "r", "last": 6, "parameters": {"item": "milk"}}));
    assert_mentions(&home.succeeds(&["learned", "export", "r"]), &["checked = false", "label = \"{item}\""]);
    assert!(!home.succeeds(&["activity"]).contains("export"));

    let file = home.path().join("nested.toml");
    let step =
        "tool = 'call_tool'\nname = 'type_text'\narguments = {id = 'note', text = '{item}', replace = true}";
    fs::write(&file, format!("name = 'n'\nparameters = ['item']\n[[step]]\n{step}")).unwrap();
    home.succeeds(&["learned", "run", file.to_str().unwrap(), "--set", "item=tea"]);
    assert_eq!(phone.field("note").as_deref(), Some("tea"));
}

/// A screen of labels, each with its class and top edge.
fn dump(package: &str, labels: &[(&str, &str, u32)]) -> Vec<u8> {
    let node = |&(class, text, top): &(&str, &str, u32)| {
        let (clickable, bottom) = (class != "TextView", top + 100);
        format!(
            r#"<node class="android.widget.{class}" text="{text}" package="{package}" enabled="true" clickable="{clickable}" bounds="[0,{top}][900,{bottom}]"/>"#
        )
    };
    let nodes: String = labels.iter().map(node).collect();
    format!(r#"<hierarchy><node class="Frame" package="{package}" bounds="[0,0][1080,2400]">{nodes}</node></hierarchy>"#).into()
}

#[test]
fn the_map_takes_no_message_for_a_title() {
    let Fixture { home, phone, .. } = &Fixture::writable();
    let client = &mut home.client();
    let chat = [("TextView", "See you at the clinic", 320), ("EditText", "", 2200)];
    for labels in [&chat[..], &[("TextView", "Your code is 481516", 320)]] {
        phone.show_dump(&dump("com.example.mail", labels)).unwrap();
        client.succeeds("screen", json!({}));
        client.succeeds("press_key", json!({"key": 24, "observe": "none"}));
    }
    let (listed, kept) = (home.succeeds(&["learned", "list"]), home.succeeds(&["learned", "export"]));
    assert!(
        listed.contains("com.example.mail") && !kept.contains("clinic") && !kept.contains("481516"),
        "{kept}"
    );
}

#[test]
fn go_to_stops_before_a_button_and_gives_steps_that_can_be_sent() {
    with_each_driver(|Fixture { phone, .. }, client| {
        let show =
            |labels: &[(&str, &str, u32)]| phone.show_dump(&dump("dev.tapgate.notes", labels)).unwrap();
        for label in ["Video call", "Tür öffnen", "入札する"] {
            let contact = [("TextView", "Contact", 100), ("Button", label, 1000)];
            show(&contact);
            client.succeeds("screen", json!({}));
            client.succeeds("tap", json!({"label": label, "observe": "none"}));
            show(&[("TextView", label, 100)]);
            client.succeeds("screen", json!({}));

            show(&contact);
            phone.take_events();
            let stop = client.fails("go_to", json!({"destination": label}));
            assert_eq!(phone.take_events(), []);
            let rest = stop.lines().find(|line| line.starts_with('{')).unwrap_or_else(|| panic!("{stop}"));
            client.succeeds("batch", serde_json::from_str(rest).unwrap());
            assert!(matches!(&phone.take_events()[..], [Event::Tap { hit: Some(hit), .. }] if hit == label));
        }
    });
}

#[test]
fn forgetting_takes_one_note_one_screen_or_an_app_with_its_routines() {
    let Fixture { home, .. } = &Fixture::writable();
    let client = &mut home.client();
    walk_to_network(client);
    client.succeeds("save_routine", json!({"name": "look"}));
    for app in ["Settings", "Notes", "Notes"] {
        client.succeeds("remember", json!({"note": "It is slow", "app": app}));
    }
    let learned = || home.json(&["learned", "list"]);
    let forget =
        |entry: &serde_json::Value| home.succeeds(&["learned", "forget", entry["id"].as_str().unwrap()]);
    assert_mentions(&forget(&learned()["notes"][0]), &["screens: 0, notes: 1"]);
    assert_eq!(learned()["notes"].as_array().unwrap().len(), 1);

    let screens = learned()["screens"].as_array().unwrap().clone();
    let network = screens.iter().find(|screen| screen["signature"]["title"] == NETWORK).unwrap();
    assert_mentions(&forget(network), &["screens: 1, notes: 0, routines: 0"]);
    assert!(!learned().to_string().contains(network["id"].as_str().unwrap()));
    let launch = || home.client().succeeds("launch_app", json!({"app": "Settings"}));
    assert_mentions(&launch(), &["go_to knows Settings; and", "look()"]);
    home.succeeds(&["pack", "observe", "learn", "off"]);
    assert!(!launch().contains("knows"));
    home.succeeds(&["pack", "observe", "learn", "on"]);

    assert_mentions(
        &home.succeeds(&["learned", "forget", "dev.tapgate.settings"]),
        &["notes: 1, routines: 1"],
    );
    assert!(!launch().contains("knows"));
}
