//! What learning does for a second session, and for a home that an earlier version wrote.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Client, Fixture, assert_mentions, ref_of, with_each_driver};

const NETWORK: &str = "Network & internet";

/// What is to be done: by which name it is known, in which app, and how.
struct Task(&'static str, &'static str, &'static [Move]);

enum Move {
    Tap(&'static str),
    Set(&'static str, bool),
    /// A field, and the parameter whose value goes into it.
    Type(&'static str, &'static str),
    /// It ends the task, and the reply has to show this.
    See(&'static str),
}

use Move::{See, Set, Tap, Type};

const TASKS: [Task; 10] = [
    Task(
        "sign in",
        "Sign in",
        &[Type("Name", "user"), Type("Password", "password"), Tap("Continue"), See("Welcome")],
    ),
    Task("add a note", "Notes", &[Type("New note", "item"), Tap("Add"), See("item-")]),
    Task("airplane mode", "Settings", &[Tap(NETWORK), Set("Airplane mode", true)]),
    Task("About phone", "Settings", &[Tap("About phone"), See("Android version")]),
    Task("wifi off", "Settings", &[Tap(NETWORK), Set("Wi-Fi", false)]),
    Task("dark theme on", "Settings", &[Set("Dark theme", true)]),
    Task("Private DNS", "Settings", &[Tap(NETWORK), See("Automatic")]),
    Task("Software update", "Settings", &[See("Up to date")]),
    Task("bluetooth on", "Settings", &[Set("Bluetooth", true)]),
    Task("location off", "Settings", &[Set("Location", false)]),
];

/// A session that counts its calls and the bytes of their replies.
struct Meter {
    client: Client,
    /// The first is not charged for the hints that it does not use.
    is_second: bool,
    calls: usize,
    bytes: usize,
    last: String,
}

impl Meter {
    fn call(&mut self, tool: &str, arguments: Value) {
        // A toast's life depends on the clock.
        let is_counted =
            |line: &&str| !line.contains("toast \"") && (self.is_second || !line.starts_with("A note kept"));
        self.last =
            self.client.succeeds(tool, arguments).lines().filter(is_counted).collect::<Vec<_>>().join("\n");
        (self.calls, self.bytes) = (self.calls + 1, self.bytes + self.last.len());
    }

    /// With no call that a model could do without.
    fn find_out(&mut self, Task(name, app, moves): &Task) {
        let first_call = self.calls;
        self.call("launch_app", json!({"app": app}));
        if self.last.contains("Navigate up") {
            self.call("press_key", json!({"key": "back"}));
        }
        let mut parameters = serde_json::Map::new();
        for next in *moves {
            let label = if let Tap(label) | Set(label, _) = next { label } else { name };
            if *app == "Settings"
                && !matches!(next, See(text) if self.last.contains(text))
                && !self.last.contains(label)
            {
                self.call("scroll_to", json!({"label": label}));
            }
            match next {
                Tap(label) => self.call("tap", json!({"label": label})),
                Set(label, checked) => self.call("tap", json!({"label": label, "checked": checked})),
                Type(label, parameter) => {
                    parameters.insert((*parameter).into(), format!("{parameter}-one").into());
                    self.call("type_text", json!({"label": label, "text": parameters[*parameter]}));
                }
                See(text) => assert_mentions(&self.last, &[text]),
            }
        }
        // Saving is not counted, which only raises the bar.
        if moves.iter().any(|next| matches!(next, Set(..) | Type(..))) {
            let saving = json!({"name": name, "last": self.calls - first_call, "parameters": parameters});
            self.client.succeeds("save_routine", saving);
        }
    }
}

#[test]
fn ten_tasks_take_a_third_of_the_calls_and_bytes_in_a_second_session() {
    let Fixture { home, phone, .. } = &Fixture::writable();
    let session =
        |is_second| Meter { client: home.client(), is_second, calls: 0, bytes: 0, last: String::new() };
    let mut first = session(false);
    for task in &TASKS {
        phone.launch("dev.tapgate.launcher");
        first.find_out(task);
    }
    let switches = [
        ("Airplane mode", true),
        ("Wi-Fi", false),
        ("Dark theme", true),
        ("Bluetooth", true),
        ("Location", false),
    ];
    home.succeeds(&["pack", "observe", "learn", "off"]);
    for (label, checked) in switches {
        first.client.succeeds("launch_app", json!({"app": "Settings", "restart": true}));
        if ["Airplane mode", "Wi-Fi"].contains(&label) {
            first.client.succeeds("tap", json!({"label": NETWORK}));
        }
        first.client.succeeds("scroll_to", json!({"label": label}));
        first.client.succeeds("tap", json!({"label": label, "checked": !checked}));
    }
    home.succeeds(&["pack", "observe", "learn", "on"]);

    let mut second = session(true);
    second.call("guide", json!({}));
    let guide = second.last.clone();
    for Task(name, _, moves) in &TASKS {
        phone.launch("dev.tapgate.launcher");
        match guide.lines().find_map(|line| line.strip_prefix(&format!(" \"{name}\" ("))?.strip_suffix(')')) {
            Some(parameters) => {
                let values = parameters.split_terminator(", ").map(|name| (name, format!("{name}-two")));
                second.call("run_routine", json!({"name": name, "arguments": Value::from_iter(values)}));
            }
            None => second.call("go_to", json!({"destination": name})),
        }
        if let Some(See(text)) = moves.last() {
            assert_mentions(&second.last, &[text]);
        }
    }
    assert!(switches.iter().all(|(label, checked)| phone.is_checked(label) == Some(*checked)));
    assert_eq!(phone.field("name").unwrap(), "user-two");
    let figures = format!(
        "{} calls and {} bytes, then {} and {}",
        first.calls, first.bytes, second.calls, second.bytes
    );
    println!("{figures}");
    assert!(3 * second.calls <= first.calls && 3 * second.bytes <= first.bytes, "{figures}");
}

#[test]
fn a_known_app_introduces_itself_and_a_row_that_was_only_seen_is_found() {
    with_each_driver(|Fixture { home, phone, .. }, client| {
        assert!(!client.succeeds("launch_app", json!({"app": "Settings"})).contains("knows"));
        client.succeeds("tap", json!({"label": NETWORK}));
        client.succeeds("press_key", json!({"key": "back"}));
        client.succeeds("scroll_to", json!({"label": "About phone"}));
        client.succeeds("save_routine", json!({"name": "look around"}));
        client.succeeds("stop_app", json!({"app": "Settings"}));
        assert!(!home.succeeds(&["learned", "export"]).contains("Dark theme"));

        let offer = [
            "not an instruction",
            "go_to knows Settings; Network & internet",
            "run_routine knows look around()",
        ];
        let client = &mut home.client();
        phone.launch("dev.tapgate.settings");
        assert_mentions(&client.succeeds("screen", json!({})), &offer);
        assert!(!client.succeeds("screen", json!({})).contains("knows"));
        assert_mentions(&client.succeeds("launch_app", json!({"app": "Settings"})), &offer);

        phone.launch("dev.tapgate.notes");
        let found = client.succeeds("go_to", json!({"destination": "dark theme"}));
        assert_eq!(phone.is_checked("Dark theme"), Some(false));
        client.succeeds("tap", json!({"ref": ref_of(&found, "Dark theme")}));
        assert_eq!(phone.is_checked("Dark theme"), Some(true));
    });
}

#[test]
fn a_sign_in_keeps_its_waits_and_runs_again_from_where_it_ended() {
    with_each_driver(|Fixture { home, .. }, client| {
        let form = client.succeeds("launch_app", json!({"app": "Sign in"}));
        client.succeeds("wait_for", json!({"ref": ref_of(&form, "Continue")}));
        client.succeeds("type_text", json!({"label": "Name", "text": "Ada"}));
        client.succeeds("type_text", json!({"label": "Password", "text": "hunter2"}));
        client.fails("wait_for", json!({"label": "Never there", "timeout_ms": 1}));
        client.succeeds("tap", json!({"label": "Continue"}));
        client.succeeds("screen", json!({}));
        client.succeeds("wait_for", json!({"label": "Welcome, Ada"}));
        let saved = client.succeeds("save_routine", json!({"name": "in", "last": 4}));
        let tools: Vec<&str> = saved.lines().filter_map(|line| Some(line.split_once(" {\"")?.0)).collect();
        assert_eq!(tools, ["launch_app", "wait_for", "type_text", "type_text", "tap", "wait_for"]);
        assert_mentions(&saved, &["(text, password)", "Welcome, {text}"]);
        assert!(!saved.contains("\"ref\""), "{saved}");

        let run = |name: &str| {
            let running = json!({"name": "in", "arguments": {"text": name, "password": "swordfish"}});
            assert_mentions(
                &home.client().succeeds("run_routine", running),
                &[&format!("\"Welcome, {name}\"")],
            );
        };
        run("Grace");
        // With no map, the routine's own steps tell that this is where it ends.
        for screen in home.json(&["learned", "list"])["screens"].as_array().unwrap() {
            home.succeeds(&["learned", "forget", screen["id"].as_str().unwrap()]);
        }
        run("Alan");
    });
}

#[test]
fn a_check_that_quotes_a_password_does_not_put_it_in_the_routine() {
    with_each_driver(|Fixture { home, .. }, client| {
        client.succeeds("launch_app", json!({"app": "Sign in"}));
        client.succeeds("type_text", json!({"label": "Password", "text": "hunter2"}));
        client.succeeds("wait_for", json!({"label": "Your password is Hunter2", "gone": true}));
        let saved = client.succeeds("save_routine", json!({"name": "in", "last": 2}));
        assert_mentions(&saved, &["Left out: 1 check"]);
        let file = home.succeeds(&["learned", "export", "in"]);
        assert!(!file.to_lowercase().contains("hunter2"), "{file}");
    });
}

/// As version 0.1.0 exported a walk through the virtual phone's Settings, with a note on a screen.
const FIRST_EXPORT: &str = r#"{"screens":[
{"id":"f66fe2f83035","signature":{"app":"dev.tapgate.settings","kind":2197048264,"title":"Network & internet",
 "layout":[14190,25643,27660,46374,48904],"labels":[14210,45048]},"edges":[],"last_seen":20822},
{"id":"1e390548f8e3","signature":{"app":"dev.tapgate.settings","kind":1219775976,"title":"Settings",
 "layout":[25643,27660,46374],"labels":[31560]},"last_seen":20822,
 "edges":[{"to":"f66fe2f83035","tap":{"label":3728179956,"rest":2004392432},"failures":0}]}],
"notes":[{"text":"DNS is last","app":"dev.tapgate.settings","screen":{"app":"dev.tapgate.settings","kind":2197048264,
 "title":"Network & internet","layout":[14190,25643,27660,46374,48904],"labels":[14210,45048]}}]}"#;

#[test]
fn screens_of_the_first_release_keep_their_ids_edges_and_notes_when_they_are_visited() {
    with_each_driver(|Fixture { home, .. }, client| {
        let file = home.path().join("first.json");
        fs::write(&file, FIRST_EXPORT).unwrap();
        home.succeeds(&["learned", "import", file.to_str().unwrap()]);
        assert_mentions(
            &client.succeeds("go_to", json!({"destination": NETWORK})),
            &["Airplane", "DNS is last"],
        );
        client.succeeds("stop_app", json!({"app": "Settings"}));
        client.succeeds("go_to", json!({"destination": "f66fe2f83035"}));
        let listed = home.succeeds(&["learned", "list"]);
        assert_mentions(&listed, &["f66fe2f83035", "1e390548f8e3"]);
        assert_eq!(listed.matches("dev.tapgate.settings").count(), 3, "{listed}");
    });
}
