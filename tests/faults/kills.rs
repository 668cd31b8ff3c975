//! The host is killed in the middle of the owner's changes.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::process::Stdio;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tapgate_virtual_phone::Event;

use crate::packs::{entry, host_id, manifest, plain, save};
use crate::support::{Client, Fixture, Home};

const KILLS: usize = 200;
const SEED: u64 = 1;
const KINDS: u64 = 7;

/// All that the changes touch.
#[derive(Clone, Debug, Default, PartialEq)]
struct State {
    writes: bool,
    /// For `press_key`.
    rule: String,
    /// The pack's versions.
    serving: Option<String>,
    waiting: Option<String>,
    /// Each item's tags, by its name.
    items: BTreeMap<String, Vec<String>>,
}

#[test]
fn a_killed_host_loses_nothing_acknowledged_and_allows_nothing_more() {
    let fixture = Fixture::new();
    let (home, mut random, mut client) = (&fixture.home, Random(SEED), fixture.home.client());
    let mut state = State::read(home);
    // How long each command takes when it is left alone, so that the kills fall within it on any machine.
    let mut durations: HashMap<String, Duration> = HashMap::new();
    let (mut kills, mut cut_short) = (0, 0);
    for step in 0.. {
        let (command, expected) = state.change(home, random.below(KINDS), step);
        let arguments: Vec<&str> = command.iter().map(String::as_str).collect();
        let (host, share) = (host_id(home).as_i64().unwrap(), 300 + random.below(800));
        let began = Instant::now();
        let mut changing =
            home.command(&arguments).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        let usual = durations.get(&arguments[..2].concat()).copied();
        if let Some(usual) = usual {
            std::thread::sleep(usual * share as u32 / 1000);
            #[expect(unsafe_code, reason = "the `kill` program would take longer than the change")]
            let sent = unsafe { libc::kill(host as i32, libc::SIGKILL) };
            assert_eq!(sent, 0);
            kills += 1;
        }
        let is_acknowledged = changing.wait().unwrap().success();
        durations.entry(arguments[..2].concat()).or_insert(began.elapsed());
        assert!(is_acknowledged || usual.is_some(), "{command:?} failed by itself");
        cut_short += usize::from(!is_acknowledged);

        let found = State::read(home);
        assert!(
            found == expected || (!is_acknowledged && found == state),
            "step {step}, {command:?}, acknowledged: {is_acknowledged}\nbefore: {state:?}\nafter: {found:?}"
        );
        state = found;
        state.check_calls(&fixture, &mut client);
        if kills == KILLS {
            break;
        }
    }
    println!("{cut_short} of {KILLS} kills cut a command short.");
    assert!(cut_short > 0);

    let folder = tempfile::tempdir().unwrap();
    for item in listed_items(home) {
        home.succeeds(&[
            "library",
            "export",
            item["link"].as_str().unwrap(),
            "--folder",
            folder.path().to_str().unwrap(),
        ]);
    }
    assert!(state.items.keys().all(|name| fs::read(folder.path().join(name)).unwrap() == content(name)));
    let count = |folder| fs::read_dir(home.path().join(folder)).unwrap().count();
    assert_eq!((count("library/files"), count("library/incoming")), (state.items.len(), 0));
}

impl State {
    fn read(home: &Home) -> Self {
        let text = |value: &Value| value.as_str().map(String::from);
        let find = |list: &Value, key: &str, name: &str| {
            list.as_array().unwrap().iter().find(|one| one[key] == name).cloned().unwrap_or_default()
        };
        let (permissions, pack) =
            (home.json(&["permissions"]), find(&home.json(&["pack", "list"]), "name", "guest"));
        let item = |item: Value| {
            (text(&item["name"]).unwrap(), serde_json::from_value(item["tags"].clone()).unwrap())
        };
        Self {
            writes: permissions["writes"] == true,
            rule: text(&find(&permissions["tools"], "tool", "press_key")["rule"]).unwrap(),
            serving: text(&pack["version"]).filter(|_| pack["state"] == "approved"),
            waiting: text(&pack[if pack["state"] == "waiting" { "version" } else { "upgrade" }]),
            items: listed_items(home).into_iter().map(item).collect(),
        }
    }

    /// A command of this kind, or else an import, and the state after it.
    fn change(&self, home: &Home, kind: u64, step: usize) -> (Vec<String>, Self) {
        let mut after = self.clone();
        let words = |line: String| line.split(' ').map(String::from).collect::<Vec<_>>();
        let with_path = |line: &str, path: String| [words(line.into()), vec![path]].concat();
        let command = match kind {
            0 => {
                after.writes ^= true;
                words(format!("writes {}", if after.writes { "on" } else { "off" }))
            }
            1 => {
                after.rule = if self.rule == "allow" { "deny" } else { "allow" }.into();
                words(format!("permit press_key {}", after.rule))
            }
            2 | 3 if self.waiting.is_some() => {
                after.serving = after.waiting.take();
                words("pack approve guest --yes".into())
            }
            4 if self.serving.is_some() => {
                let revoked = after.serving.take();
                after.waiting = after.waiting.or(revoked);
                words("pack revoke guest".into())
            }
            2..=4 => {
                let version = after.waiting.insert(format!("1.0.{step}"));
                with_path(
                    "pack install",
                    save(home, &plain(&manifest("guest", version, &[entry("run", "read", &[])]))),
                )
            }
            5 if let Some(item) = listed_items(home).iter().find(|item| item["tags"] == json!([])) => {
                after.items.insert(item["name"].as_str().unwrap().into(), vec!["seen".into()]);
                words(format!("library tag {} --add seen", item["link"].as_str().unwrap()))
            }
            // Two files, which arrive together or not at all.
            _ => {
                let folder = home.path().join(format!("exports/{step}"));
                fs::create_dir_all(&folder).unwrap();
                for name in ["a", "b"].map(|name| format!("{step}{name}.bin")) {
                    fs::write(folder.join(&name), content(&name)).unwrap();
                    after.items.insert(name, Vec::new());
                }
                with_path("library import", folder.to_str().unwrap().into())
            }
        };
        (command, after)
    }

    /// The client has been connected since before the first kill, and none of its calls was in flight during one.
    fn check_calls(&self, Fixture { phone, .. }: &Fixture, client: &mut Client) {
        let may_press = self.writes && self.rule == "allow";
        let pressed = client.call("press_key", json!({"key": 24, "observe": "none"}));
        assert_eq!(!pressed.is_error, may_press, "{pressed:?} in {self:?}");
        assert_eq!(phone.take_events(), Vec::from_iter(may_press.then_some(Event::Key(24))));
        let ran = client.call("guest_run", json!({}));
        assert_eq!(!ran.is_error, self.serving.is_some(), "{ran:?} in {self:?}");
    }
}

fn listed_items(home: &Home) -> Vec<Value> {
    serde_json::from_value(home.json(&["library", "list", "-n", "1000"])).unwrap()
}

fn content(name: &str) -> Vec<u8> {
    name.repeat(20_000).into_bytes()
}

/// Knuth's linear congruential generator, so that the seed gives the same run everywhere.
struct Random(u64);

impl Random {
    fn below(&mut self, bound: u64) -> u64 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) % bound
    }
}
